"""A corpus in any wording: the same dialogs under the same ids, in the words that `--text` chooses."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, get_args

from ontology.dialog import Dialog, Speaker, Turn, Utterance
from ontology.records import InputError
from paraphrase_ui import dialog_key
from paraphrase_ui.checker import Checker
from paraphrase_ui.storage import Paraphrase
from scenetalk.corpus.collected.paraphrases import read_store
from scenetalk.corpus.reader import Corpus

Text = Literal["best", "template", "human", "model"]
Source = Literal["human", "model", "template"]
SPEAKERS: tuple[Speaker, ...] = ("user", "assistant")


class SourcedUtterance(Utterance):
    source: Source = "template"


class _SourcedTurn(Turn):
    user: SourcedUtterance
    assistant: SourcedUtterance


class _SourcedDialog(Dialog):
    turns: tuple[_SourcedTurn, ...]


def source_of(utterance: Utterance) -> Source:
    return utterance.source if isinstance(utterance, SourcedUtterance) else "template"


def source_field(utterance: Utterance, name: str = "source") -> dict[str, Source]:
    """What an export adds to an utterance's record: nothing, unless the export holds paraphrases."""
    return {name: utterance.source} if isinstance(utterance, SourcedUtterance) else {}


def dialog_checker(corpus: Corpus, dialog: Dialog) -> Checker:
    return Checker(dialog, corpus.views_of(dialog), corpus.domains[dialog.domain])


class WordedCorpus(Corpus):
    """`best` keeps every dialog. `human` and `model` keep those of which that source reworded every utterance."""

    def __init__(self, path: Path, text: Text) -> None:
        super().__init__(path)
        self.text = text
        self.selective = text in ("human", "model")
        self.sources: Counter[Source] = Counter()  # of utterances; empty if nothing is reworded
        self.models: set[str] = set()
        self._reworded: dict[int, str] = {}  # as JSON, which takes a tenth of the memory
        self._partly_reworded = 0
        self._dialog_counts: Counter[str] = Counter()
        if text != "template":
            self._reword_all()
        if self.selective and not self._reworded:
            partly = f" (reworded in part: {self._partly_reworded:,})" if self._partly_reworded else ""
            raise InputError(f"{path}: no dialog has {text} text throughout{partly}; collect more, or use --text best")

    def dialogs(self, split: str | None = None) -> Iterator[Dialog]:
        for dialog in super().dialogs(split):
            if dialog.id in self._reworded:
                yield _SourcedDialog.model_validate_json(self._reworded[dialog.id])
            elif not self.selective:
                yield _SourcedDialog.model_validate(dialog.model_dump()) if self._reworded else dialog

    def dialog_counts(self) -> dict[str, int]:
        if self.selective:
            return {split: self._dialog_counts[split] for split in self.splits}
        return {split: sum(scene.dialogs for scene in self.scenes(split)) for split in self.splits}

    def export_kind(self, name: str) -> str:
        """A selection does not share a folder with the whole, whose other files would stay behind."""
        return f"{name} with {self.text} text" if self.selective else name

    def provenance(self) -> tuple[str, ...]:
        """Sentences for the command's summary and for dataset cards."""
        if not self.sources:
            return ()
        counts = ", ".join(f"{source} {self.sources[source]:,}" for source in get_args(Source))
        notes = [f"Utterances by source: {counts}."]
        if self.models:
            notes.append(f"The model text is by {', '.join(sorted(self.models))}.")
        if self._partly_reworded:
            notes.append(f"Dialogs left out because only some of their text is {self.text}: {self._partly_reworded:,}.")
        return tuple(notes)

    def _reword_all(self) -> None:
        with read_store(self) as store:
            stored = {row["dialog"] for row in store.execute("SELECT DISTINCT dialog FROM paraphrases")}
            for dialog in super().dialogs() if stored else ():
                usable = store.usable(dialog_key(dialog)) if dialog.id in stored else []
                self._reword(dialog, [each for each in usable if self.text in ("best", each.source)])
        if not self._reworded:
            self.sources.clear()

    def _reword(self, dialog: Dialog, paraphrases: Sequence[Paraphrase]) -> None:
        """Each utterance comes from the best paraphrase that has it, so one fills the gaps of another."""
        chosen = {
            (turn, speaker): (text, paraphrase)
            for paraphrase in reversed(paraphrases)
            for turn, texts in enumerate(paraphrase.texts)
            for speaker, text in zip(SPEAKERS, texts, strict=True)
            if text is not None
        }
        gaps = len(dialog.turns) * len(SPEAKERS) - len(chosen)
        if self.selective and gaps:
            self._partly_reworded += bool(chosen)
            return
        self.sources["template"] += gaps
        self._dialog_counts[dialog.split] += 1
        if not chosen:
            return
        checker, contents = dialog_checker(self, dialog), dialog.model_dump()
        for (turn, speaker), (text, paraphrase) in chosen.items():
            utterance = checker.relabelled(turn, speaker, text)
            contents["turns"][turn][speaker] = utterance.model_dump() | {"source": paraphrase.source}
            self.sources[paraphrase.source] += 1
            if paraphrase.model:
                self.models.add(paraphrase.model)
        self._reworded[dialog.id] = _SourcedDialog.model_validate(contents).model_dump_json(exclude_defaults=True)
