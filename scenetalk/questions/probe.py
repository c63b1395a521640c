"""A question before it has words. One is made only if it has a single reading in its dialog."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from ontology.description import Look
from ontology.questions import Answer
from ontology.slots import Constraint

Occurrence = Literal["", "first", "last"]  # set where the question would otherwise fit several moments
Role = Literal["bought", "suggested"]


class Name(NamedTuple):
    look: Look  # its noun comes last
    role: Role | None = None


class Probe(NamedTuple):
    rule: str  # of the wording, without the kind
    answers: Callable[[], list[Answer]]  # sought only if the probe is drawn; none means that it cannot be asked
    thing: Name | None = None
    wish: tuple[Constraint, ...] = ()
    slot: str = ""
    order: Occurrence = ""
