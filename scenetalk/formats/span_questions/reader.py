"""Reading passages with their questions from FriendsQA's JSON, or from SQuAD's as `qa generate` writes it."""

import re
from bisect import bisect
from collections import Counter
from pathlib import Path

from pydantic import AliasChoices, Field

from ontology.questions import KINDS, Answer, Kind, Line, Passage, Question
from ontology.records import InputError, parse_record
from scenetalk.formats.simmc.files import Foreign, read_json
from scenetalk.formats.span_questions.writer import UTTERANCES, Context, context_of

MAX_FILE_BYTES = 2**28
_KIND_IN_ID = re.compile(rf"_({'|'.join(KINDS)})(?:_paraphrased)?$")
_KIND_IN_TEXT = re.compile(rf"\b({'|'.join(KINDS)})\b")


class _Utterance(Foreign):
    speakers: tuple[str, ...] = Field(min_length=1)
    utterance: str


class _TokenAnswer(Foreign):
    answer_text: str
    utterance_id: int = Field(ge=0)
    inner_start: int
    inner_end: int
    is_speaker: bool = False


class _OffsetAnswer(Foreign):
    text: str
    answer_start: int = Field(ge=0)


class _Question(Foreign):
    id: str
    question: str


class _TokenQuestion(_Question):
    answers: tuple[_TokenAnswer, ...] = Field(min_length=1)


class _OffsetQuestion(_Question):
    answers: tuple[_OffsetAnswer, ...] = Field(min_length=1)


class _FriendsParagraph(Foreign):
    utterances: tuple[_Utterance, ...] = Field(validation_alias=AliasChoices(UTTERANCES, "utterances"))
    qas: tuple[_TokenQuestion, ...]


class _SquadParagraph(Foreign):
    context: str
    qas: tuple[_OffsetQuestion, ...]


def read_passages(path: Path) -> list[Passage]:
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a file of questions, such as one that `qa generate` wrote")
    match read_json(path, MAX_FILE_BYTES):
        case {"data": list(entries)}:
            passages = [passage for number, entry in enumerate(entries, 1) for passage in _read(entry, path, number)]
        case _:
            raise InputError(f'{path}: has no list under "data"; name a file of questions in FriendsQA\'s format')
    ids = Counter(question.id for passage in passages for question in passage.questions)
    if not ids:
        raise InputError(f"{path}: holds no question; name the file of another split")
    if repeated := [id_ for id_, count in ids.items() if count > 1]:
        raise InputError(f'{path}: has the question "{repeated[0]}" twice; give each its own id')
    return passages


def _read(entry: object, path: Path, number: int) -> list[Passage]:
    match entry:
        case {"title": str(title), "paragraphs": list(paragraphs)}:
            return [_passage(title, paragraph, f"{path}, dialog {number} ({title})") for paragraph in paragraphs]
    raise InputError(f'{path}, dialog {number}: give it a "title" and a list of "paragraphs"')


def _passage(title: str, paragraph: object, place: str) -> Passage:
    if isinstance(paragraph, dict) and "context" in paragraph:
        squad = parse_record(_SquadParagraph, paragraph, place)
        rows = [row.partition(": ") for row in squad.context.split("\n")]
        if not all(colon for _, colon, _ in rows):
            raise InputError(f"{place}: its context is no dialog; write each utterance as a line, `Speaker: words`")
        lines = [Line(speakers=tuple(speakers.split(", ")), text=text) for speakers, _, text in rows]
        context = context_of(lines)
        questions = [_question(each, [_at_offset(one, context) for one in each.answers]) for each in squad.qas]
    else:
        friends = parse_record(_FriendsParagraph, paragraph, place)
        lines = [Line(speakers=each.speakers, text=each.utterance) for each in friends.utterances]
        questions = [_question(each, [_at_tokens(one, lines) for one in each.answers]) for each in friends.qas]
    return parse_record(Passage, {"title": title, "lines": lines, "questions": questions}, place)


def _question(question: _Question, answers: list[Answer]) -> Question:
    return Question(id=question.id, kind=_kind(question), text=question.question, answers=tuple(answers))


def _kind(question: _Question) -> Kind:
    """The id comes first, since one FriendsQA question in sixteen does not have the word."""
    found = _KIND_IN_ID.search(question.id.lower()) or _KIND_IN_TEXT.search(question.question.lower())
    return next((kind for kind in KINDS if found and found[1] == kind), "what")


def _at_tokens(answer: _TokenAnswer, lines: list[Line]) -> Answer:
    if answer.is_speaker or answer.utterance_id >= len(lines):  # the passage refuses a line that it lacks
        return Answer(utterance=answer.utterance_id, text=answer.answer_text, span=None)
    tokens = lines[answer.utterance_id].text.split(" ")
    start, end = (
        sum(len(token) + 1 for token in tokens[:count]) for count in (answer.inner_start, answer.inner_end + 1)
    )
    return Answer(utterance=answer.utterance_id, text=answer.answer_text, span=(start, end - 1))


def _at_offset(answer: _OffsetAnswer, context: Context) -> Answer:
    utterance = bisect(context.line_starts, answer.answer_start) - 1
    start = answer.answer_start - context.text_starts[utterance]
    return Answer(utterance=utterance, text=answer.text, span=(start, start + len(answer.text)) if start >= 0 else None)
