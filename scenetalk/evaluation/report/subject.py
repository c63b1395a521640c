"""What a report is about: a corpus, a SIMMC file or live play. In a line, None means that the files do not tell.

The tuples go into the page as arrays, and browser.js names their parts in the same order.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from ontology.dialog import Span

Attributes = list[tuple[str, str]]  # the noun comes first


class Reference(NamedTuple):
    span: Span | None
    kind: str | None
    role: str
    objects: tuple[int, ...]
    candidates: tuple[int, ...]


class ShownUtterance(NamedTuple):
    act: str | None
    text: str | None
    objects: tuple[int, ...] | None
    references: list[Reference]
    slots: list[str]
    slot_spans: list[Span]
    author: str | None  # "human" or "model", for a paraphrase


class Heard(NamedTuple):
    """The user's words after noise."""

    text: str
    changed: list[Span]


class Note(NamedTuple):
    tone: Literal["good", "bad", "plain"]
    text: str


class Scoring(NamedTuple):
    """What came of a live reply."""

    fault: str | None  # stands in for a malformed one
    notes: list[Note]
    reward: int
    ending: Note | None  # of the goal, if this turn is its last


class Round(NamedTuple):
    view: str
    user: ShownUtterance
    assistant: ShownUtterance
    heard: Heard | None = None
    judgement: Scoring | None = None


class Played(NamedTuple):
    """What a live episode has beyond a dialog."""

    seed: int
    reward: int
    farewell: str
    goals: list[tuple[str, str]]  # kind and result
    troubles: list[str]  # the names of the filters that it passes


class Talk(NamedTuple):
    id: int
    domain: str
    split: str
    style: str | None
    views: tuple[str, ...]  # a SIMMC file may name one that its turns never reach
    rounds: list[Round]
    played: Played | None = None


class ShownView(NamedTuple):
    store: str | None
    width: int
    height: int
    objects: list[tuple[int, str, int, int, int, int]]  # id, item, left, top, width, height


@dataclass(frozen=True)
class Subject:
    kind: str
    provenance: str
    notes: tuple[str, ...]
    size: int
    talks: Iterable[Talk]  # can be read once
    shown_view: Callable[[str], ShownView | None]
    picture: Callable[[str], Path | None]
    items: Mapping[str, Mapping[str, Attributes]]  # by domain, then item


def slot_label(slot: str, value: str, objects: Iterable[object] = ()) -> str:
    return "".join([f"#{each} " for each in objects]) + f"{slot} = {value}"
