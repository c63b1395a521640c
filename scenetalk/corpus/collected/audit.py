"""Holding a corpus's stored paraphrases against today's checker, and counting what proved each line."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from ontology.dialog import Dialog, Utterance
from paraphrase_ui.checker import CHECKER_VERSION
from paraphrase_ui.storage import Paraphrase, Proof, Store, by_line
from scenetalk.corpus.collected.paraphrases import TEXT_FILE, read_store
from scenetalk.corpus.collected.worded import SPEAKERS, dialog_checker, paraphrased_dialogs
from scenetalk.corpus.reader import Corpus


class ParaphraseAudit:
    """Covers every line that some export could take. Its lists and counts are whole once `faults` has ended."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self.refused: list[str] = []
        self.orphans: Counter[int] = Counter()
        self.proofs: dict[str, Counter[str]] = {
            "human": Counter(),
            "model": Counter(),
        }  # lines, by what stands for them

    def faults(self) -> Iterator[str]:
        """Damage to the store. A line that is refused today is none, as its stored verdict stands."""
        with read_store(self._corpus) as store:
            for dialog, key in paraphrased_dialogs(self._corpus, store, self.orphans):
                if key:
                    yield from self._dialog_faults(dialog, key, store)

    def _dialog_faults(self, dialog: Dialog, key: str, store: Store) -> Iterator[str]:
        checker = cache(lambda: dialog_checker(self._corpus, dialog))
        originals = [said for turn in dialog.turns for said in (turn.user, turn.assistant)]
        for row, paraphrase in store.usable_rows(key, unread=True):
            if store.written(row["id"]).id != row["id"] or not _fits(paraphrase, originals):
                yield f"{TEXT_FILE}: a paraphrase of dialog {dialog.id} has changed since it was accepted"
                continue
            for line, text in enumerate(by_line(paraphrase.texts)):
                if text is None:
                    continue
                turn, speaker, proof = line // 2, SPEAKERS[line % 2], paraphrase.proofs.get(line)
                # One version gives one verdict, so its own need not be worked out again.
                is_current = proof and proof.checker == CHECKER_VERSION
                problems = () if is_current else checker().check(turn, speaker, text).problems
                if problems:
                    place = f"dialog {dialog.id}, turn {turn}: {speaker}: {paraphrase.source} text"
                    self.refused.append(f"{place} {text!r} would be refused today: {' '.join(problems)}")
                grounds = _grounds(paraphrase, proof, not problems, row["state"] == "verified")
                self.proofs[paraphrase.source][grounds] += 1


def _fits(paraphrase: Paraphrase, originals: list[Utterance]) -> bool:
    lines = by_line(paraphrase.texts)
    return len(lines) == len(originals) and all(
        line not in paraphrase.proofs or paraphrase.proofs[line].fits(originals[line], text)
        for line, text in enumerate(lines)
        if text is not None
    )


def _grounds(paraphrase: Paraphrase, proof: Proof | None, passes_today: bool, verified: bool) -> str:
    if passes_today:
        first = f"checker {CHECKER_VERSION}"
    elif proof is None:
        first = "a verdict of release 0.1.0"
    else:
        first = f"a verdict of checker {proof.checker}" if proof.checker else "your approval"
    if paraphrase.source == "human":
        return f"{first} and a verifier" if verified else f"{first} alone"
    if proof and proof.reader:
        return f"{first} and a blind reading by {proof.reader}"
    return f"{first} alone (exported only with +unread)"
