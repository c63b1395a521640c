"""What a speaker means to say, before it has words."""

from dataclasses import dataclass
from typing import NamedTuple

from ontology.acts import Intent
from ontology.description import Description
from ontology.slots import Attribute, Constraint


class Reference(NamedTuple):
    description: Description
    objects: tuple[int, ...]
    candidates: tuple[int, ...] = ()
    anchor: "Reference | None" = None


class Fact(NamedTuple):
    slot: str
    value: Attribute | None  # None if the catalog does not say
    objects: tuple[int, ...]


class Heard(NamedTuple):
    """A shopper's move as the assistant gets it: descriptions, without the objects behind them."""

    intent: Intent
    descriptions: tuple[Description, ...]
    constraints: tuple[Constraint, ...]
    requested: tuple[str, ...]
    dropped: tuple[str, ...]


@dataclass(slots=True)
class Move:
    intent: Intent
    rule: str  # the grammar rule that words it
    targets: tuple[Reference, ...] = ()
    options: tuple[Reference, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    requested: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    matched: bool = False

    @property
    def objects(self) -> tuple[int, ...]:
        objects: tuple[int, ...] = ()
        for target in self.targets:
            objects += target.objects
        return objects

    def as_heard(self) -> Heard:
        descriptions = tuple([target.description for target in self.targets])
        return Heard(self.intent, descriptions, self.constraints, self.requested, self.dropped)
