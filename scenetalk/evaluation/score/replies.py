"""A model's raw reply to one of our prompts, as the fields that the challenge's files would hold.

The answer is what follows the last "Answer:". A reply without one is taken to be all answer.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from ontology.records import InputError, shallow
from scenetalk.evaluation.score.entries import STATE_KEYS
from scenetalk.formats.prompts import AMBIGUOUS, Task
from scenetalk.formats.simmc.retrieval import CANDIDATES
from scenetalk.model_server import answer_in

READ = 20_000  # characters at the end of a reply, after any reasoning

_DELIMITER = re.compile(r"""(?i)(?:\banswers?[*_" ]{0,4}(?:(?:is|are)\b[*_ ]{0,4}:?|[:：=])|\\boxed\b)""")  # noqa: RUF001
_LINE_DELIMITER = re.compile(r"(?im)^[*_#> ]{0,6}(?:final )?(?:answer|assistant)[*_ ]{0,4}:[*_]{0,2}")
_ANSWER_TAGS = re.compile(r"(?is)<answer>(.{0,4000}?)</answer>")
_COUNTED = r"\b(?:image|picture|photo|view|turn|message|step|row|shelf|size)s? ?#?\d+"
_NUMBER = re.compile(rf"(?i){_COUNTED}|(?<![^\W_])(?<![.$€£])(\d{{1,9}})(?![^\W_]|\.\d|%)")
_ASIDE = re.compile(r"\([^()]*\)")
_REASON = re.compile(r"(?i)[.!](?:\s|$)|\b(?:because|since|which|not|rather than)\b")
_LIST_ITEM = re.compile(r"(?m)^\s*(?:[-*•]|\d[.)]) +(?=\S)")
_NOTHING = re.compile(r"(?i)\b(?:none|nothing|no objects?)\b|\[\s*\]")
_UNCLEAR = re.compile(rf"(?i)(?<!not )\b(?:{AMBIGUOUS}|unclear)\b")
_YES_OR_NO = re.compile(r"(?i)\b(yes|no)\b")
_BARE = re.compile(rf"(?i)(?:[\W\d_]|and|none|yes|no|{AMBIGUOUS})++")
_DECIMAL = r"-?\d{1,9}(?:\.\d{1,20})?"
_PLACE = re.compile(rf"{_DECIMAL}(?:\s*,\s*{_DECIMAL})+")
_SHOWN_OBJECTS = re.compile(r"\s?\(objects [\d, ]+\)$")  # as the prompt's earlier replies end


def reply_fields(reply: str, task: Task, cut_off: bool = False) -> dict[str, Any]:
    """No fields if the reply does not answer the question. One that was cut off must have reached its answer."""
    text = answer_in(_ANSWER_TAGS.sub(r"\nAnswer: \1\n\n", reply))[-READ:]
    if task == "response":
        return {"response": _SHOWN_OBJECTS.sub("", _LINE_DELIMITER.split(text)[-1].strip())}
    for answer, delimited in _answers(text, cut_off):
        if fields := _fields(answer, task, delimited):
            return fields
    return {}


def _answers(text: str, cut_off: bool) -> Iterator[tuple[str, bool]]:
    """Where to look, in order, and whether the answer starts right there."""
    _, *delimited = _DELIMITER.split(text)
    yield from ((answer, True) for answer in reversed(delimited))
    # After "Answer: I cannot tell", the numbers of the reasoning are no answer.
    if not cut_off and not re.search(r"(?im)^\W{0,6}(?:final )?answer\W{0,4}:", text):
        if _BARE.fullmatch(last := text.rpartition("\n\n")[2]):
            yield last, False
        yield text, False


def _fields(answer: str, task: Task, delimited: bool) -> dict[str, Any]:
    if task == "dst":
        return _state(answer)
    if task in ("point", "box"):
        return _places(answer.strip().partition("\n\n")[0] if delimited else answer, 2 if task == "point" else 4)
    answer = _first_statement(answer) if delimited else answer
    if task == "disambiguation":
        word = _YES_OR_NO.search(answer)
        return {"disambiguation_label": word[0].lower() == "yes"} if word else {}
    if task == "pairs" and _UNCLEAR.search(answer):
        return {"disambiguation_label": True}
    ids, nothing = _numbers(answer), _NOTHING.search(answer)
    if delimited and nothing and not _numbers(answer[: nothing.start()]):
        ids = []
    if task == "retrieval":
        ranks = {place: rank for rank, place in enumerate(dict.fromkeys(i for i in ids if 1 <= i <= CANDIDATES))}
        return {"scores": [-ranks.get(place, CANDIDATES) for place in range(1, CANDIDATES + 1)]} if ranks else {}
    return {"disambiguation_candidates" if task == "candidates" else "objects": ids} if ids or nothing else {}


def _first_statement(text: str) -> str:
    """Without the reasons that follow it. A list may take a line for each item."""
    first, *rest = re.sub(r"^(?:[*_`]*\s+|[*_`]+$|```\w*)+", "", text).partition("\n\n")[0].split("\n")
    lines = [first, *(line for line in rest if _LIST_ITEM.match(line) or _BARE.fullmatch(line))]
    statement = ", ".join(_REASON.split(_LIST_ITEM.sub("", line))[0] for line in lines)
    plain = _ASIDE.sub("", statement)
    return plain if _numbers(plain) or _NOTHING.search(plain) else statement


def _numbers(text: str) -> list[int]:
    return [int(number) for number in _NUMBER.findall(text) if number]


def _places(text: str, size: int) -> dict[str, Any]:
    """Runs of numbers with commas between them, in whatever brackets: (1, 2), (3, 4) is two points or one box."""
    numbers = [float(number) for run in _PLACE.findall(text) for number in run.split(",")]
    if len(numbers) % size or not (numbers or _NOTHING.search(text)):
        return {}
    return {"places": [numbers[start : start + size] for start in range(0, len(numbers), size)]}


def _state(answer: str) -> dict[str, Any]:
    """The first JSON object that is a state, whatever prose or code fence surrounds it."""
    for opening in re.finditer(r'\{\s*"', answer):
        try:
            found = shallow(json.JSONDecoder().raw_decode(answer, opening.start())[0], "the reply")
        except (ValueError, RecursionError, InputError):
            continue
        if state := {key: found[key] for key in STATE_KEYS if key in found}:
            return state
    return {}
