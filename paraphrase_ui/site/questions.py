"""The question task's page data and calls. A browser names words by number, so it never counts characters."""

from collections.abc import Sequence

from flask import Blueprint, abort
from pydantic import Field, NonNegativeInt

from ontology.questions import KINDS, Answer, Kind, Passage, Question, question_id
from ontology.records import Record
from paraphrase_ui.questions.rules import LEAST_KINDS, WORD, Response, answering_problems, asking_problems, set_problems
from paraphrase_ui.questions.work import QuestionWork
from paraphrase_ui.site.context import MOST_CHARACTERS, Typed, body, own_task, work_of
from paraphrase_ui.site.page_data import PageData
from paraphrase_ui.study.plan import Round
from paraphrase_ui.study.work import Lease

MOST_SELECTIONS = 200  # far more than may be kept, so that a worker who has too many is told so in plain words

pages = Blueprint("questions", __name__)


class Selection(Record):
    line: NonNegativeInt
    words: tuple[NonNegativeInt, NonNegativeInt] | None = Field(description="First and last; None for the speaker.")


class Entry(Record):
    """What a worker entered for one question. The last two are of the second round."""

    text: Typed
    answers: tuple[Selection, ...] = Field((), max_length=MOST_SELECTIONS)
    paraphrase: Typed = ""
    unanswerable: bool = False


class Entries(Record):
    questions: dict[Kind, Entry]


def question_data(task: Lease) -> PageData:
    """It holds no answer. A line's `pieces` are its words, at the odd places, and what lies between them."""
    passage = work_of(QuestionWork).passage(task)
    asked = {question.kind: question.text for question in passage.questions} or dict.fromkeys(KINDS, "")
    return {
        "lines": [{"speaker": line.speakers[0], "pieces": WORD.split(line.text)} for line in passage.lines],
        "questions": [{"kind": kind, "text": text} for kind, text in asked.items()],
        "needed": len(passage.questions) or LEAST_KINDS,
        "most_characters": MOST_CHARACTERS,
    }


@pages.post("/<any(ask, answer):round_>/tasks/<task_id>/check")
def check(round_: Round, task_id: str) -> PageData:
    task, _ = own_task(round_, task_id)
    passage, entries = work_of(QuestionWork).passage(task), body(Entries).questions
    return {"problems": {kind: _problems(passage, kind, entry) for kind, entry in entries.items()}}


def store_questions(task: Lease) -> None:
    work = work_of(QuestionWork)
    passage = work.passage(task)
    entries = _accepted_entries(passage)
    questions = tuple(
        Question(id=question_id(passage.title, kind), kind=kind, text=entry.text, answers=_answers(passage, entry))
        for kind in KINDS
        if (entry := entries.get(kind))
    )
    if problems := list(set_problems(questions)):
        abort(422, " ".join(problems))
    work.store_questions(task, Passage(title=passage.title, lines=passage.lines, questions=questions))


def store_responses(task: Lease) -> None:
    work = work_of(QuestionWork)
    passage = work.passage(task)
    entries = _accepted_entries(passage)
    if len(entries) < len(passage.questions):
        abort(422, "Please answer every question, or say that it has no answer.")
    responses = {asked.kind: _response(passage, asked, entries[asked.kind]) for asked in passage.questions}
    work.store_responses(task, responses)


def _accepted_entries(passage: Passage) -> dict[Kind, Entry]:
    entries = body(Entries).questions
    for kind, entry in entries.items():
        if problems := _problems(passage, kind, entry):
            abort(422, f"The {kind} question: {' '.join(problems)}")
    return entries


def _problems(passage: Passage, kind: Kind, entry: Entry) -> Sequence[str]:
    if not passage.questions:
        return list(asking_problems(passage, kind, entry.text, _answers(passage, entry)))
    asked = next((each for each in passage.questions if each.kind == kind), None)
    if asked is None:
        abort(400, f"This conversation has no {kind} question.")
    return [] if entry.unanswerable else list(answering_problems(passage, asked, _response(passage, asked, entry)))


def _response(passage: Passage, asked: Question, entry: Entry) -> Response:
    if entry.unanswerable:
        return Response(text=asked.text, paraphrase="", answers=())
    return Response(text=entry.text, paraphrase=entry.paraphrase, answers=_answers(passage, entry))


def _answers(passage: Passage, entry: Entry) -> tuple[Answer, ...]:
    return tuple(_answer(passage, selection) for selection in dict.fromkeys(entry.answers))


def _answer(passage: Passage, selection: Selection) -> Answer:
    if selection.line >= len(passage.lines):
        abort(400, "The conversation has no such line.")
    if selection.words is None:
        return passage.speaker_answer(selection.line)
    words, (first, last) = list(WORD.finditer(passage.lines[selection.line].text)), selection.words
    if not first <= last < len(words):
        abort(400, f"Line {selection.line + 1} has no such words.")
    return passage.span_answer(selection.line, (words[first].start(), words[last].end()))
