"""A flow: what the speakers of a dialog mean, before it has words in any language."""

from enum import Enum, auto

from msgspec import Struct

from ontology.acts import Intent
from ontology.description import Description
from ontology.dialog import ApiCall, Goal, Need, Objection, Recipient, Sense, State
from ontology.slots import Attribute, Constraint


class Reference(Struct, frozen=True):
    description: Description
    objects: tuple[int, ...]
    candidates: tuple[int, ...] = ()
    anchor: "Reference | None" = None

    @property
    def anchors(self) -> tuple["Reference", ...]:
        return (self.anchor, *self.anchor.anchors) if self.anchor else ()


class Fact(Struct, frozen=True):
    slot: str
    value: Attribute | None  # None if the catalog does not say
    objects: tuple[int, ...]


class Inference(Struct, frozen=True):
    """A `Conclusion` without words."""

    slot: str
    sense: Sense
    objects: tuple[int, ...]


class Purpose(Enum):
    """Why a move is made, where its intent and its contents leave that open."""

    # The shopper's.
    FURTHER_SEARCH = auto()
    COMPLEMENT = auto()  # a search for what goes with the last purchase
    REPETITION = auto()
    PREFERENCE = auto()  # the answer to a question about what matters
    CHANGE_OF_MIND = auto()
    SPOTTED = auto()  # it is about something that the shopper has just noticed
    COMING_BACK = auto()
    CORRECTION = auto()
    AGREEMENT = auto()
    LEAVING = auto()
    GIVING_UP = auto()
    # The assistant's.
    NOT_UNDERSTOOD = auto()
    CONFIRMATION = auto()
    WHICH_SEVERAL = auto()
    WHICH_FIRST = auto()  # of two mentions
    WHICH_SECOND = auto()
    REFINED_SEARCH = auto()
    SIMILAR_ITEMS = auto()
    OFFER_AGAIN = auto()
    NEAREST = auto()
    SIFTED = auto()
    NO_SUCH_THING = auto()
    OUT_OF_SIGHT = auto()


class Reaction(Enum):
    """What the shopper reacts to, as it starts to speak."""

    ARRIVAL = auto()
    NEW_VIEW = auto()
    OFFER = auto()
    FACTS = auto()
    GOOD_NEWS = auto()
    COMPROMISE = auto()  # it buys what lacks something that it had asked for
    NEED_GIVEN_UP = auto()
    PURCHASE = auto()
    NOTHING_FOUND = auto()
    RIGHT_GUESS = auto()
    WRONG_GUESS = auto()
    WRONG_REPLY = auto()
    NO_ANSWER = auto()
    NONSENSE = auto()
    NOT_UNDERSTOOD = auto()
    NEVER_UNDERSTOOD = auto()


class Heard(Struct, frozen=True):
    """A shopper's move as the assistant gets it: descriptions, without the objects behind them."""

    intent: Intent
    descriptions: tuple[Description, ...]
    constraints: tuple[Constraint, ...]
    requested: tuple[str, ...]
    dropped: tuple[str, ...]


class Move(Struct):
    intent: Intent
    purpose: Purpose | None = None
    targets: tuple[Reference, ...] = ()
    options: tuple[Reference, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    requested: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    inferences: tuple[Inference, ...] = ()
    alternatives: tuple[Constraint, ...] = ()  # that the assistant lets the shopper choose from
    matched: bool = False
    objection: Objection | None = None
    for_whom: Recipient | None = None  # if the shopper says so
    last_try: bool = False  # the shopper says that it will do without if this fails
    reaction: Reaction | None = None
    topic: str | None = None  # the sort of thing that constraints without a noun are about
    turned_down: str | None = None  # the sort of thing that the objection is to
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


class FlowTurn(Struct, frozen=True):
    """A `Turn` with moves in place of utterances."""

    view: str
    goal: int
    user: Move
    assistant: Move
    call: ApiCall | None
    state: State
    heard: Move | None
    level: int


class Flow(Struct, frozen=True):
    scene: str
    style: str
    needs: tuple[Need, ...]
    goals: tuple[Goal, ...]
    turns: tuple[FlowTurn, ...]
