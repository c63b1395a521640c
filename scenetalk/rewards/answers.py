"""Rewards for one answer each, from the grades of `scenetalk evaluate`."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, get_args

from ontology.dialog import Dialog
from ontology.records import InputError
from scenetalk.corpus.collected.worded import Text, WordedCorpus
from scenetalk.corpus.manifest import PlannedScene
from scenetalk.corpus.reader import CACHED_SCENES
from scenetalk.evaluation.benchmark.exam import Question
from scenetalk.evaluation.benchmark.grading import Grade, grade
from scenetalk.evaluation.score.bleu import RESPONSE
from scenetalk.evaluation.score.replies import reply_fields
from scenetalk.formats.prompts import Prompter, Task
from scenetalk.model_server import Reply
from scenetalk.play.judging import MOST_VALUES
from scenetalk.play.records import LONGEST_TEXT
from simulator import replay
from simulator.language import language_of

Messages = str | Sequence[Mapping[str, Any]]
COLUMNS = ("task", "dialog_id", "turn_id")


class Rewards:
    """Its methods are reward functions, for the rows of `fresh_examples` or of an export of this corpus and `text`.

    TRL keeps a row's own answer from them, so they work it out again from the corpus.
    """

    def __init__(self, corpus: Path | str, text: Text = "best") -> None:
        self._corpus = WordedCorpus(Path(corpus), text)
        self._prompter = Prompter(self._corpus)
        self._dialogs_in = lru_cache(CACHED_SCENES)(self._read_dialogs)

    def correct(self, completions: Sequence[Messages], **columns: Any) -> list[float | None]:
        """1 for the right answer, and 0 for any other. None for a response, which has no one right answer."""
        grades = (self._grade(*each) for each in self._answers(completions, columns))
        return [None if one.right is None else float(one.right) for one in grades]

    def overlap(self, completions: Sequence[Messages], **columns: Any) -> list[float]:
        """From 0 to 1: the F1 of objects or of a state's parts, and the BLEU of a response that keeps the facts."""
        return [self._overlap(*each) for each in self._answers(completions, columns)]

    def readable(self, completions: Sequence[Messages], **columns: Any) -> list[float]:
        """1 if an answer can be read, be it right or wrong."""
        return [float(self._grade(*each).fault is None) for each in self._answers(completions, columns)]

    def _grade(self, question: Question, text: str) -> Grade:
        return grade(self._corpus, question, Reply(text, "finished", 0, 0))

    def _overlap(self, question: Question, text: str) -> float:
        own = self._grade(question, text)
        if own.task == "response":
            if own.fault or not self._keeps_the_facts(question, text):
                return 0.0
            # A short response gets less than 1 even against itself.
            target = question.dialog.turns[question.example.turn].assistant.text
            return min(own.row[0] / min(RESPONSE.row(target, target)[0], 1), 1)
        if own.right or own.fault or own.task in ("disambiguation", "pairs", "retrieval"):
            return float(bool(own.right))
        counts = own.row[1:] if own.task == "dst" else own.row  # right, wanted and given, for each part
        return 2 * sum(counts[::3]) / (sum(counts[1::3]) + sum(counts[2::3]))

    def _keeps_the_facts(self, question: Question, text: str) -> bool:
        """BLEU barely notices two prices swapped, so the live judge must find no more fault than in the target."""
        dialog, domain = question.dialog, self._corpus.domains[question.dialog.domain]
        moments = replay(dialog, self._corpus.views_of(dialog), domain)
        moment = next(islice(moments, 2 * question.example.turn + 1, None))
        response = reply_fields(text, "response")["response"]
        if len(response) > LONGEST_TEXT or language_of(domain).values_in(response) > MOST_VALUES:
            return False
        if not moment.utterance.objects:
            return True
        own, target = (
            language_of(domain).account(words, moment.utterance.objects, moment.ground, moment.in_force)
            for words in (response, moment.utterance.text)
        )
        return own.told >= target.told and own.belied <= target.belied and own.misdescribes <= target.misdescribes

    def _answers(self, completions: Sequence[Messages], columns: Mapping[str, Any]) -> Iterator[tuple[Question, str]]:
        if missing := [name for name in COLUMNS if name not in columns]:
            raise InputError(f"the rows have no column {missing[0]}; keep all that `export --format trl` gives them")
        for place, completion in enumerate(completions):
            task, dialog_id, turn = (columns[name][place] for name in COLUMNS)
            if task not in get_args(Task):
                raise InputError(f"the task {task} has no answer to reward; leave it out, or train in `live_shop`")
            fresh = columns["dialog"][place] if "dialog" in columns else None
            dialog = Dialog.model_validate_json(fresh) if fresh else self._stored(dialog_id)
            prompt = _text_of(columns["prompts"][place]) if "prompts" in columns else None
            if not dialog or turn >= len(dialog.turns) or (prompt and dialog.turns[turn].user.text not in prompt):
                raise InputError(
                    f"{self._corpus.path}: dialog {dialog_id}, turn {turn} is not the one in the row; "
                    "give Rewards the corpus and the `text` that were exported"
                )
            question = Question(self._prompter.example(dialog, turn, task), dialog, dialog.scene, {})
            yield question, _text_of(completion if isinstance(completion, str) else completion[-1:])

    def _stored(self, dialog_id: int) -> Dialog | None:
        scenes = (one for one in self._corpus.manifest.scenes if 0 <= dialog_id - one.first_dialog < one.dialogs)
        return next((self._dialogs_in(scene).get(dialog_id) for scene in scenes), None)

    def _read_dialogs(self, scene: PlannedScene) -> dict[int, Dialog]:
        return {dialog.id: dialog for dialog in self._corpus.dialogs_in(scene)}


def _text_of(messages: Messages) -> str:
    if isinstance(messages, str):
        return messages
    contents = (message.get("content") or "" for message in messages)
    return "\n".join(
        own if isinstance(own, str) else "".join(part.get("text") or "" for part in own) for own in contents
    )
