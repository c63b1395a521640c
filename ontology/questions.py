"""Span questions about a dialog, after FriendsQA, and how the text of two answers is compared."""

import re
import string
from collections import Counter
from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from ontology.dialog import Dialog, Span
from ontology.records import Record

Kind = Literal["what", "where", "who", "when", "why", "how"]
KINDS: tuple[Kind, ...] = get_args(Kind)
SHOPPER, ASSISTANT = "Shopper", "Assistant"

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation.replace("_", ""))
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")


class Line(Record):
    """One utterance of a passage."""

    speakers: tuple[str, ...] = Field(min_length=1)
    text: str


class Answer(Record):
    utterance: int = Field(ge=0, description="A position in the passage's lines.")
    text: str
    span: Span | None = Field(description="Characters of that line, or None if the answer is its speaker.")


class Question(Record):
    id: str
    kind: Kind
    text: str
    answers: tuple[Answer, ...] = Field(min_length=1)


class Passage(Record):
    title: str
    lines: tuple[Line, ...]
    questions: tuple[Question, ...] = ()

    @model_validator(mode="after")
    def _answers_are_in_the_lines(self) -> Self:
        for question in self.questions:
            for answer in question.answers:
                if not self.holds(answer):
                    raise ValueError(f"{question.id}: {answer.text!r} is not where the answer says; correct its place")
        return self

    def holds(self, answer: Answer) -> bool:
        if answer.utterance >= len(self.lines):
            return False
        line = self.lines[answer.utterance]
        if answer.span is None:
            return answer.text in line.speakers
        start, end = answer.span
        return 0 <= start < end <= len(line.text) and line.text[start:end] == answer.text and not answer.text.isspace()

    def span_answer(self, utterance: int, span: Span) -> Answer:
        return Answer(utterance=utterance, text=self.lines[utterance].text[slice(*span)], span=span)

    def speaker_answer(self, utterance: int) -> Answer:
        return Answer(utterance=utterance, text=self.lines[utterance].speakers[0], span=None)


def passage_of(dialog: Dialog) -> Passage:
    """Turn N becomes lines 2N, the shopper's, and 2N + 1, the assistant's."""
    lines = (
        Line(speakers=(speaker,), text=utterance.text)
        for turn in dialog.turns
        for speaker, utterance in ((SHOPPER, turn.user), (ASSISTANT, turn.assistant))
    )
    return Passage(title=f"d{dialog.id:06d}", lines=tuple(lines))


def question_id(title: str, kind: Kind, *, paraphrased: bool = False) -> str:
    return f"{title}_{kind.title()}{'_Paraphrased' if paraphrased else ''}"


def normalized(text: str) -> str:
    """FriendsQA's rule. An underscore becomes a space last, since its scripts join the words of a name with one."""
    words = _ARTICLE.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()
    return " ".join(words).replace("_", " ")


def exact_match(predicted: str, gold: str) -> bool:
    return normalized(predicted) == normalized(gold)


def token_f1(predicted: str, gold: str) -> float:
    """From 0 to 1. Two texts with no word at all score 0, as in FriendsQA, though they match exactly."""
    given, wanted = Counter(normalized(predicted).split()), Counter(normalized(gold).split())
    shared = (given & wanted).total()
    return 2 * shared / (given.total() + wanted.total()) if shared else 0.0
