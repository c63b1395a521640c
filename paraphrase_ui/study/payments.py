"""Prolific's approval and bonus lists. A bonus that is uploaded twice is paid twice, so each line is listed once."""

from collections.abc import Callable, Iterator, Sequence

from paraphrase_ui.study.plan import ROUND_NAMES, money
from paraphrase_ui.study.status import WorkerFigures, study_status
from paraphrase_ui.study.work import Work


def due_lists(workers: Sequence[WorkerFigures]) -> Iterator[tuple[str, list[str]]]:
    """The name and lines of each list that has any. A round that had several studies names each list's own."""
    for round_ in ROUND_NAMES:
        studies: dict[str, list[WorkerFigures]] = {}
        for each in workers:
            if each.round == round_:
                studies.setdefault(each.study, []).append(each)
        for study, members in studies.items():
            name = f"{round_}-{study}" if study and len(studies) > 1 else round_
            if approvals := [each.worker for each in members if each.approve]:
                yield f"{name}-approve.txt", approvals
            if bonuses := [f"{each.worker},{money(each.bonus)}" for each in members if each.bonus]:
                yield f"{name}-bonus.csv", bonuses


def issue_lists(work: Work, write: Callable[[str, bytes], None]) -> list[str]:
    """Writes what is due as a numbered batch of files, records it as paid, and gives their names."""
    with work.store.transaction():
        workers = study_status(work).workers
        batch = int(work.ledger.fact("batches") or 0) + 1
        lists = {f"{batch:03d}-{name}": lines for name, lines in due_lists(workers)}
        for name, lines in lists.items():
            write(name, "".join(f"{line}\n" for line in lines).encode())
        for each in workers:
            if each.approve or each.bonus:
                work.ledger.record_payment(each.id, batch, each.approve, each.bonus)
                work.ledger.end(each.id, "paid off")  # one who was paid for a part must not come back for the whole
        if lists:
            work.ledger.set_fact("batches", str(batch))
    return list(lists)
