"""What an entry answers to a task, in a form that can be compared."""

import math
import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from scenetalk.evaluation.score.entries import STATE_KEYS, BenchmarkTask, Form
from scenetalk.evaluation.score.flat_text import slots_through_text
from scenetalk.formats.prompts import AMBIGUOUS

FIELDS: dict[BenchmarkTask, tuple[str, ...]] = {
    "disambiguation": ("disambiguation_label",),
    "candidates": ("disambiguation_candidates",),
    "coref": ("objects",),
    "dst": STATE_KEYS,
    "response": ("response",),
    "retrieval": ("scores",),
    "pairs": ("objects", "disambiguation_label", "disambiguation_candidates"),
}
CHALLENGE_LIST_SLOT = "availableSizes"  # its scorer takes a lone value of this slot for a list of one

_QUOTED = r"""'[^']*'|"[^"]*\""""
_WRITTEN_LIST = re.compile(rf"[\[({{]\s*(?:(?:{_QUOTED})\s*(?:,\s*)?)*[\])}}]|(?:(?:{_QUOTED})\s*(?:,\s*)?)+")


class Unreadable(Exception):
    """A field holds something that is no answer."""


class State(NamedTuple):
    act: frozenset[str] = frozenset()
    slot: frozenset[str] = frozenset()
    request_slot: frozenset[str] = frozenset()
    object: frozenset[str] = frozenset()
    candidate: frozenset[str] = frozenset()


def has_answer(fields: Mapping[str, Any], task: BenchmarkTask) -> bool:
    return any(fields.get(key) is not None for key in FIELDS[task])


def answer(fields: Mapping[str, Any], task: BenchmarkTask, forms: Collection[Form]) -> Any:
    """`forms` are those of both files: slot values are compared as finely as the coarser one can write them."""
    if not has_answer(fields, task):
        raise Unreadable(f"no {FIELDS[task][0]} can be read")
    key = FIELDS[task][0]
    match task, fields.get(key):
        case "disambiguation", label if label in (0, 1, "0", "1"):
            return label in (1, "1")
        case "pairs", _ if fields.get("disambiguation_label") in (1, "1") or fields.get("disambiguation_candidates"):
            return AMBIGUOUS
        case "candidates" | "coref" | "pairs", _:
            return _members(fields, key)
        case "dst", _:
            return State(
                frozenset({str(fields["act"])} if "act" in fields else ()),
                _slots(fields.get("slot_values") or {}, forms),
                _members(fields, "request_slots"),
                _members(fields, "objects"),
                _members(fields, "disambiguation_candidates"),
            )
        case "response", str(response):
            return response
        case "retrieval", list(scores):
            try:
                return [-math.inf if math.isnan(score) else score for score in map(float, scores)]
            except (TypeError, ValueError, OverflowError) as error:
                raise Unreadable("scores must be numbers") from error
    expected = {"disambiguation": "0, 1, true or false", "response": "text", "retrieval": "a list"}
    raise Unreadable(f"{key} must be {expected[task]}")


def _members(fields: Mapping[str, Any], key: str) -> frozenset[str]:
    members = fields.get(key)
    if not isinstance(members, list | None):
        raise Unreadable(f"{key} must be a list")
    return frozenset(str(member).removesuffix(".0") for member in members or ())


def _slots(slot_values: object, forms: Collection[Form]) -> frozenset[str]:
    pairs: list[Any]
    if isinstance(slot_values, dict):
        pairs = slots_through_text(slot_values) if "text" in forms else list(slot_values.items())
    elif isinstance(slot_values, list) and all(isinstance(p, list | tuple) and len(p) == 2 for p in slot_values):
        pairs = slot_values
    else:
        raise Unreadable("slot_values must be an object of slots and values")
    spelled = ((slot, _as_list(slot, value)) for slot, value in pairs)
    return frozenset(f"{slot}={_plain(value) if 'reply' in forms else value}" for slot, value in spelled)


def _as_list(slot: str, value: object) -> object:
    """A list in one order, also if it is written as text. Any other value stays as it is."""
    if isinstance(value, str):
        is_list = slot == CHALLENGE_LIST_SLOT
        if (is_list or value.startswith("[")) and _WRITTEN_LIST.fullmatch(value.strip()):
            value = [quoted[1:-1] for quoted in re.findall(_QUOTED, value)]
        elif is_list:
            value = [value]
    return sorted(value, key=str) if isinstance(value, list) else value


def _plain(value: object) -> list[str]:
    """The chat export writes "50", "S, M" and "coffee table" where SIMMC has 50.0 or "$50", a list and CoffeeTable."""
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    parts = (re.sub(r"[\s$]", "", part) for part in re.split(r",| and ", text.casefold()))
    return sorted(re.sub(r"(?<=\d)\.0+$", "", part) for part in parts)
