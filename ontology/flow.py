"""A flow: what the speakers of a dialog mean, before it has words in any language."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from ontology.acts import Intent
from ontology.description import Description
from ontology.dialog import ApiCall, Goal, State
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


class Purpose(Enum):
    """Why a move is made, where its intent and its contents leave that open."""

    # The shopper's.
    FURTHER_SEARCH = auto()
    REPETITION = auto()
    CHANGE_OF_MIND = auto()
    CORRECTION = auto()
    AGREEMENT = auto()
    LEAVING = auto()
    GIVING_UP = auto()
    # The assistant's.
    NOT_UNDERSTOOD = auto()
    CONFIRMATION = auto()
    WHICH_SEVERAL = auto()
    REFINED_SEARCH = auto()
    SIMILAR_ITEMS = auto()
    OFFER_AGAIN = auto()
    OUT_OF_SIGHT = auto()


class Reaction(Enum):
    """What the shopper reacts to, as it starts to speak."""

    ARRIVAL = auto()
    NEW_VIEW = auto()
    OFFER = auto()
    FACTS = auto()
    PURCHASE = auto()
    NOTHING_FOUND = auto()
    RIGHT_GUESS = auto()
    WRONG_GUESS = auto()
    WRONG_REPLY = auto()
    NO_ANSWER = auto()
    NONSENSE = auto()
    NOT_UNDERSTOOD = auto()
    NEVER_UNDERSTOOD = auto()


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
    purpose: Purpose | None = None
    targets: tuple[Reference, ...] = ()
    options: tuple[Reference, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    requested: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    matched: bool = False
    reaction: Reaction | None = None
    topic: str | None = None  # the sort of thing that constraints without a noun are about
    restates: bool = False  # the assistant must say the constraints, which it may otherwise leave out

    @property
    def objects(self) -> tuple[int, ...]:
        objects: tuple[int, ...] = ()
        for target in self.targets:
            objects += target.objects
        return objects

    def as_heard(self) -> Heard:
        descriptions = tuple([target.description for target in self.targets])
        return Heard(self.intent, descriptions, self.constraints, self.requested, self.dropped)


class FlowTurn(NamedTuple):
    """A `Turn` with moves in place of utterances."""

    view: str
    goal: int
    user: Move
    assistant: Move
    call: ApiCall | None
    state: State
    heard: Move | None


class Flow(NamedTuple):
    scene: str
    style: str
    goals: tuple[Goal, ...]
    turns: tuple[FlowTurn, ...]
