"""Result files checked against a corpus, and their good lines put in its store."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ontology.dialog import Dialog
from ontology.records import InputError
from paraphrase_ui import dialog_key
from paraphrase_ui.files import (
    Answer,
    Draft,
    Imported,
    Rejection,
    Unreadable,
    judge,
    line_name,
    parse_line_name,
    parse_task_name,
    read_results,
    store_versions,
    withdraw,
)
from paraphrase_ui.storage import Paraphrase
from scenetalk.corpus.collected.paraphrases import open_store
from scenetalk.corpus.collected.worded import dialog_checker
from scenetalk.corpus.reader import Corpus


@dataclass
class Results:
    """One file, checked and not yet stored."""

    path: Path
    drafts: list[tuple[Paraphrase, Draft]] = field(default_factory=list)
    rejections: list[str] = field(default_factory=list)
    blank: int = 0


def check_results(corpus: Corpus, path: Path, model: str | None) -> Results:
    entries = read_results(path)
    written = [entry for entry in entries if isinstance(entry, Unreadable) or entry.text]
    if not written:
        raise InputError(f"{path}: holds no paraphrases; import it once it is filled in, or the platform's results")
    results = Results(path, blank=len(entries) - len(written))
    reasons: dict[Answer | Unreadable, str] = {}
    by_task: dict[tuple[int, str], list[Answer]] = {}
    for entry in written:
        if isinstance(entry, Unreadable):
            reasons[entry] = entry.reason
        elif task := parse_task_name(entry.task):
            by_task.setdefault(task, []).append(entry)
        else:
            reasons[entry] = f"Its task, {entry.task[:50]!r}, is not a task's name; copy it again from the export."
    named, tasks = {dialog for dialog, _ in by_task}, len(by_task)
    for dialog in corpus.originals():
        if dialog.id in named and (answers := by_task.pop((dialog.id, dialog_key(dialog)), None)):
            for outcome in judge(answers, dialog, dialog_checker(corpus, dialog)):
                if isinstance(outcome, Rejection):
                    reasons[outcome.answer] = outcome.reason
                else:
                    results.drafts.append((_paraphrase(outcome, dialog, model), outcome))
    # One is enough: corpora made from one seed can share a few dialogs, which must not let the wrong file in.
    if foreign := next(iter(by_task.values()), None):
        raise InputError(
            f"{path}: {foreign[0].place}: its task is not from {corpus.path} ({len(by_task):,} of the file's "
            f"{tasks:,} are not); name the corpus that they were exported from, or remove them"
        )
    results.rejections = [f"{path}: {_locate(entry)}: {reasons[entry]}" for entry in written if entry in reasons]
    return results


def store_results(corpus: Corpus, files: Sequence[Results]) -> Counter[str]:
    """Stores all or nothing, file after file. Counts the paraphrases that are new, corrected, known or withdrawn."""
    counts: Counter[str] = Counter()
    # The same words may have come both in a rejected assignment and in one that stands.
    standing = {paraphrase.id for results in files for paraphrase, draft in results.drafts if not draft.withdrawn}
    with open_store(corpus) as store, store.transaction():
        for results in files:
            by_dialog: dict[int, list[Imported]] = {}
            for paraphrase, draft in results.drafts:
                if not draft.withdrawn:
                    by_dialog.setdefault(paraphrase.dialog, []).append(Imported(paraphrase, draft.worker))
                elif paraphrase.id not in standing:
                    withdraw(store, Imported(paraphrase, draft.worker), standing)
                    counts["withdrawn"] += 1
            for versions in by_dialog.values():
                counts.update(store_versions(store, versions))
    return counts


def _paraphrase(draft: Draft, dialog: Dialog, model: str | None) -> Paraphrase:
    return Paraphrase(
        key=dialog_key(dialog),
        dialog=dialog.id,
        source="model" if model else "human",
        route=draft.route,
        model=model,
        texts=draft.texts(len(dialog.turns)),
        proofs=draft.proofs,
    )


def _locate(entry: Answer | Unreadable) -> str:
    if isinstance(entry, Unreadable):
        return entry.place
    task, line = parse_task_name(entry.task), parse_line_name(entry.line)
    parts = (
        entry.place,
        task and f"dialog {task[0]}",
        line_name(*line) if line else f"line {entry.line[:50]!r}",
        entry.worker and f"worker {entry.worker[:64]!r}",
    )
    return ", ".join(part for part in parts if part)
