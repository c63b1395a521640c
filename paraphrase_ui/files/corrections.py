"""Storing imported paraphrases. A writer's new version takes the place of their earlier one, which is kept."""

from collections import Counter
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from paraphrase_ui.storage.store import Paraphrase, Store, by_line

ALIKE = 0.9  # of two versions of a line, such as before and after a typo is mended


class Imported(NamedTuple):
    paraphrase: Paraphrase
    worker: str  # empty if the file names none


class _Earlier(NamedTuple):
    paraphrase: Paraphrase
    workers: set[str]
    first_version: str


def store_versions(store: Store, versions: Sequence[Imported]) -> Counter[str]:
    """One file's paraphrases of one dialog, none of which corrects another. Counts the new, corrected and known."""
    counts: Counter[str] = Counter()
    earlier, in_file = _earlier(store, versions[0].paraphrase.key), {each.paraphrase.id for each in versions}
    kept, corrected = set(), set()
    for version in versions:
        paraphrase, own_id = version.paraphrase, version.paraphrase.id
        if store.execute("SELECT 1 FROM marks WHERE id = :id AND withdrawn", id=own_id):
            counts["known"] += 1
            continue
        olds = [old for old in earlier if old.paraphrase.id not in in_file - {own_id} and _corrects(version, old)]
        for old in reversed(olds):
            paraphrase = _filled(paraphrase, old.paraphrase)
        author = f"{paraphrase.route}:{version.worker}" if version.worker else None
        added = store.add(paraphrase, author, corrects=olds[0].first_version if olds else None)
        replaced = {old.paraphrase.id for old in olds} - {paraphrase.id}
        counts["corrected" if replaced else "new" if added else "known"] += 1
        kept.add(paraphrase.id)
        corrected |= replaced
    for paraphrase_id in corrected - kept:
        store.mark(paraphrase_id, replaced=True)
    for paraphrase_id in kept:  # a writer may go back to an earlier version
        store.execute("UPDATE marks SET replaced = FALSE WHERE id = :id AND replaced", id=paraphrase_id)
    return counts


def withdraw(store: Store, version: Imported, standing: Collection[str]) -> None:
    """For good, along with whatever it corrected itself into, unless the same words stand in another assignment."""
    paraphrase = version.paraphrase
    same = {
        old.paraphrase.id
        for old in _earlier(store, paraphrase.key)
        if _corrects(version, old) and _filled(paraphrase, old.paraphrase).texts == old.paraphrase.texts
    }
    for paraphrase_id in {paraphrase.id, *same}:
        if paraphrase_id not in standing:
            store.mark(paraphrase_id, withdrawn=True)


def _earlier(store: Store, key: str) -> list[_Earlier]:
    """No file corrects what came through the site, or straight from a model."""
    rows = store.execute(
        """SELECT id, coalesce(corrects, id) FROM paraphrase_states WHERE key = :key
        AND route NOT IN ('site', 'llm') AND state NOT IN ('rejected', 'replaced') ORDER BY position""",
        key=key,
    )
    found = []
    for paraphrase_id, first_version in rows:
        authors = store.execute("SELECT worker FROM authors WHERE paraphrase = :id", id=paraphrase_id)
        workers = {author.partition(":")[2] for (author,) in authors} or {""}
        found.append(_Earlier(store.written(paraphrase_id), workers, first_version))
    return found


def _corrects(version: Imported, earlier: _Earlier) -> bool:
    """If the route or the source differs, or the name is new, only much the same words show that the writer is one."""
    new, old, same_name = version.paraphrase, earlier.paraphrase, version.worker in earlier.workers
    if same_name and (new.route, new.model) == (old.route, old.model):
        return True
    if not same_name and "" not in earlier.workers:
        return False
    pairs = [pair for pair in zip(by_line(new.texts), by_line(old.texts), strict=True) if any(pair)]
    alike = sum(a == b or SequenceMatcher(None, a or "", b or "", autojunk=False).ratio() >= ALIKE for a, b in pairs)
    return 2 * alike >= len(pairs)


def _filled(new: Paraphrase, old: Paraphrase) -> Paraphrase:
    """A line that the new version lacks stays as it was."""
    texts = tuple((mine[0] or was[0], mine[1] or was[1]) for mine, was in zip(new.texts, old.texts, strict=True))
    return new.model_copy(update={"texts": texts, "proofs": old.proofs | new.proofs})
