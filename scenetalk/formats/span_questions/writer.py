"""Writing passages with their questions as FriendsQA's JSON and as SQuAD's."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

import orjson

from ontology.dialog import Span
from ontology.questions import Answer, Line, Passage, Question
from scenetalk.corpus.files import atomic_open
from scenetalk.formats.output import Json

AnswerChoice = Literal["all", "shortest", "longest"]
UTTERANCES = "utterances:"  # FriendsQA's key has the colon

# As in FriendsQA, punctuation and endings such as 's and n't are tokens. Numbers and hyphenated words stay whole.
_TOKEN = re.compile(
    r"\w+?(?=n['\u2019]t\b)|n['\u2019]t\b|(?<=\w)['\u2019](?:s|m|d|re|ve|ll)\b|\w+(?:(?:-|(?<=\d)[.,:/](?=\d))\w+)*|\S",
    re.IGNORECASE,
)


class Context(NamedTuple):
    """A passage as one text, with an utterance to a line: `Speaker: words`."""

    text: str
    line_starts: tuple[int, ...]
    text_starts: tuple[int, ...]  # after the speakers


def question_files(out: Path, split: str) -> tuple[Path, Path]:
    return out / f"friendsqa_{split}.json", out / f"squad_{split}.json"


def write_questions(out: Path, split: str, passages: Iterable[Passage], answers: AnswerChoice = "all") -> None:
    """Writes a split's two files in one pass, holding one passage at a time. One with no question is left out."""
    friendsqa_path, squad_path = question_files(out, split)
    with atomic_open(friendsqa_path) as friendsqa, atomic_open(squad_path) as squad:
        friendsqa.write(b'{"version":"2.0","data":[')
        squad.write(b'{"version":"1.1","data":[')
        for position, passage in enumerate(passage for passage in passages if passage.questions):
            gap = b",\n" if position else b"\n"
            friendsqa.write(gap + orjson.dumps(friendsqa_entry(passage, answers)))
            squad.write(gap + orjson.dumps(squad_entry(passage, answers)))
        friendsqa.write(b"\n]}\n")
        squad.write(b"\n]}\n")


def friendsqa_entry(passage: Passage, choice: AnswerChoice = "all") -> Json:
    answers = [answer for question in passage.questions for answer in question.answers]
    spans = [
        _token_spans(line.text, [answer.span for answer in answers if answer.span and answer.utterance == uid])
        for uid, line in enumerate(passage.lines)
    ]
    tokens = [[line.text[start:end] for start, end in own] for line, own in zip(passage.lines, spans, strict=True)]

    def placed(answer: Answer) -> Json:
        text, first, last = answer.text, -1, -1
        if answer.span:
            first, after = (bisect_left(spans[answer.utterance], (edge,)) for edge in answer.span)
            text, last = " ".join(tokens[answer.utterance][first:after]), after - 1
        place = {"utterance_id": answer.utterance, "inner_start": first, "inner_end": last}
        return {"answer_text": text, **place, "is_speaker": answer.span is None}

    utterances = [
        {"uid": uid, "speakers": line.speakers, "utterance": " ".join(tokens[uid])}
        for uid, line in enumerate(passage.lines)
    ]
    qas = [
        {"id": question.id, "question": question.text, "answers": [*map(placed, _chosen(question, choice))]}
        for question in passage.questions
    ]
    return {"title": passage.title, "paragraphs": [{UTTERANCES: utterances, "qas": qas}]}


def squad_entry(passage: Passage, choice: AnswerChoice = "all") -> Json:
    context = context_of(passage.lines)

    def placed(answer: Answer) -> Json:
        if answer.span:
            start = context.text_starts[answer.utterance] + answer.span[0]
        else:
            start = context.text.index(answer.text, context.line_starts[answer.utterance])
        return {"text": context.text[start : start + len(answer.text)], "answer_start": start}

    qas = [
        {"id": question.id, "question": question.text, "answers": [*map(placed, _chosen(question, choice))]}
        for question in passage.questions
    ]
    return {"title": passage.title, "paragraphs": [{"context": context.text, "qas": qas}]}


def context_of(lines: Sequence[Line]) -> Context:
    rows, line_starts, text_starts, start = [], [], [], 0
    for line in lines:
        speakers = f"{', '.join(line.speakers)}: "
        rows.append(speakers + re.sub(r"\s", " ", line.text))  # so that newlines count utterances
        line_starts.append(start)
        text_starts.append(start + len(speakers))
        start += len(rows[-1]) + 1
    return Context("\n".join(rows), tuple(line_starts), tuple(text_starts))


def _token_spans(text: str, answers: Sequence[Span]) -> list[Span]:
    """A token in which an answer starts or ends is cut there, so that every answer is a run of whole tokens."""
    edges = sorted({edge for span in answers for edge in span})
    return [
        piece
        for start, end in map(re.Match.span, _TOKEN.finditer(text))
        for piece in pairwise((start, *(edge for edge in edges if start < edge < end), end))
    ]


def _chosen(question: Question, choice: AnswerChoice) -> Sequence[Answer]:
    if choice == "all":
        return question.answers
    pick = min if choice == "shortest" else max
    return [pick(question.answers, key=lambda answer: (len(answer.text.split()), len(answer.text)))]
