"""What the site refuses of a question, its answers and its paraphrase. Each problem is a sentence for the worker."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations

from ontology.questions import Answer, Kind, Passage, Question, normalized
from ontology.records import Record
from paraphrase_ui.text.characters import has_invisible_characters
from simulator.language import content_words, has_question_word

LEAST_KINDS = 4
LEAST_WORDS = 2
MOST_ANSWERS = 10
COPIED_SHARE = 0.8  # of a question's words, found in order in one line
COPIED_RUN = 16  # words in a row; a question may need the whole name of an item, which can have 14

_LETTERS = r'[^\s.,!?;:"()\u201c\u201d\u2014\u2026]'
WORD = re.compile(rf"({_LETTERS}+(?:(?<=\d)[.,:](?=\d){_LETTERS}+)*)")  # what a worker can select: $1,299.50 is one


class Response(Record):
    """What the second worker made of a question."""

    text: str  # as revised, or else as it was
    paraphrase: str
    answers: tuple[Answer, ...]  # none if they found it unanswerable


def asking_problems(passage: Passage, kind: Kind, text: str, answers: Sequence[Answer]) -> Iterator[str]:
    yield from _question_problems(passage, kind, text)
    yield from _answer_problems(answers, "Select its answer in the conversation.")


def set_problems(questions: Sequence[Question]) -> Iterator[str]:
    if len(questions) < LEAST_KINDS:
        yield f"Write questions of at least {LEAST_KINDS} kinds: you have {len(questions)}."
    for one, other in combinations(questions, 2):
        if sorted(content_words(one.text)) == sorted(content_words(other.text)):
            yield f"Your {one.kind} and {other.kind} questions are the same. Change one of them."


def answering_problems(passage: Passage, question: Question, response: Response) -> Iterator[str]:
    """For a question that the worker did not mark as unanswerable."""
    yield from _answer_problems(response.answers, "Select its answer in the conversation, or say that it has none.")
    if response.text != question.text:
        yield from _question_problems(passage, question.kind, response.text)
    words = set(content_words(response.paraphrase))
    if words and any(words <= set(content_words(text)) for text in (question.text, response.text)):
        yield "Your new wording only repeats the question. Ask the same thing in other words."
    else:
        yield from _wording_problems(passage, response.paraphrase, "new wording")


def _question_problems(passage: Passage, kind: Kind, text: str) -> Iterator[str]:
    if problems := list(_wording_problems(passage, text, "question")):
        yield from problems
    elif not has_question_word(text, kind):
        yield f"A {kind} question needs the word “{kind}”."


def _wording_problems(passage: Passage, text: str, name: str) -> Iterator[str]:
    words = content_words(text)
    if has_invisible_characters(text):
        yield f"Remove the invisible characters: type the {name} instead of pasting it."
    elif len(words) < LEAST_WORDS:
        yield f"Write the {name} as a whole sentence."
    elif (line := _copied_line(passage, words)) is not None:
        yield f"Your {name} copies line {line + 1} of the conversation. Put it in your own words."


def _copied_line(passage: Passage, words: Sequence[str]) -> int | None:
    for number, line in enumerate(passage.lines):
        blocks = SequenceMatcher(None, words, content_words(line.text), autojunk=False).get_matching_blocks()
        runs = [block.size for block in blocks if block.size > 1]  # a long line has many single words by chance
        if sum(runs) / len(words) >= COPIED_SHARE or max(runs, default=0) >= COPIED_RUN:
            return number
    return None


def _answer_problems(answers: Sequence[Answer], if_none: str) -> Iterator[str]:
    if not answers:
        yield if_none
    if len(answers) > MOST_ANSWERS:
        yield f"Select at most {MOST_ANSWERS} answers."
    for answer in answers:
        if not normalized(answer.text).strip():  # no score could tell it from nothing
            yield f"“{answer.text}” is no answer by itself. Select more words, or remove it."
