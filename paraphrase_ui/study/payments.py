"""Prolific's approval and bonus lists. A bonus that is uploaded twice is paid twice, so each line is listed once."""

from collections.abc import Callable, Iterator, Sequence

from paraphrase_ui.study.plan import ROUND_NAMES, money
from paraphrase_ui.study.status import WorkerFigures, study_status
from paraphrase_ui.study.work import Work


def due_lists(workers: Sequence[WorkerFigures]) -> Iterator[tuple[str, list[str]]]:
    """The name and lines of each list that has any. Each round is a study of its own on the platform."""
    for round_ in ROUND_NAMES:
        members = [each for each in workers if each.round == round_]
        if approvals := [each.worker for each in members if each.approve]:
            yield f"{round_}-approve.txt", approvals
        if bonuses := [f"{each.worker},{money(each.bonus)}" for each in members if each.bonus]:
            yield f"{round_}-bonus.csv", bonuses


def issue_lists(work: Work, write: Callable[[str, bytes], None]) -> list[str]:
    """Writes what is due as a numbered batch of files, records it as listed, and gives their names."""
    with work.store.transaction():
        workers = study_status(work).workers
        batch = int(work.ledger.fact("batches") or 0) + 1
        lists = {f"{batch:03d}-{name}": lines for name, lines in due_lists(workers)}
        for name, lines in lists.items():
            write(name, "".join(f"{line}\n" for line in lines).encode())
        for each in workers:
            work.store.execute(
                """UPDATE participants SET approval_listed = approval_listed OR :approve,
                bonus_listed = bonus_listed + :bonus WHERE id = :id""",
                id=each.id,
                approve=each.approve,
                bonus=each.bonus,
            )
        # One who was paid for a part must not come back and be paid for the whole.
        work.store.execute("UPDATE participants SET stage = 'paid off' WHERE stage = 'work' AND bonus_listed")
        if lists:
            work.ledger.set_fact("batches", str(batch))
    return list(lists)
