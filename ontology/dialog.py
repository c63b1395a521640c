"""A dialog and its labels. docs/labels.md says how each label follows from the views and the catalog."""

from typing import Literal

from pydantic import Field

from ontology.acts import Intent
from ontology.description import Description, MentionKind
from ontology.records import InputError, Record
from ontology.slots import Attribute, Constraint, Operator

Span = tuple[int, int]  # text[start:end]; a label's span is None if it was not found again in a paraphrase
Speaker = Literal["user", "assistant"]
GoalKind = Literal["browse", "refine", "ask", "similar", "compare", "add_to_cart"]
Outcome = Literal["met", "not_found", "out_of_sight", "nearest", "too_wide", "misheard", "open"]
Recipient = Literal["self", "partner", "parent", "sibling", "friend"]
Sense = Literal["lower", "higher", "same"]


class Mention(Record):
    kind: MentionKind
    role: Literal["target", "anchor", "option"]
    span: Span | None
    description: Description
    objects: tuple[int, ...] = Field(description="What the speaker meant.")
    candidates: tuple[int, ...] = Field((), description="All that fit if the words are ambiguous; otherwise empty.")


class SlotValue(Record):
    """A value that is said: a constraint of a search, or a fact about `objects`."""

    slot: str
    operator: Operator = "is"
    value: Attribute
    span: Span | None
    objects: tuple[int, ...] = ()


class SlotName(Record):
    slot: str
    span: Span | None


class Conclusion(Record):
    """What the facts of a reply come to: that one object's value is the lower or higher, or that all are the same."""

    slot: str
    sense: Sense
    objects: tuple[int, ...]
    span: Span | None


Label = Mention | SlotValue | SlotName


def span_of(label: Label | Conclusion) -> Span:
    """For generated text, in which every label has a span."""
    if label.span is None:
        raise InputError("a label of a generated dialog has no span; `scenetalk check` names the dialog")
    return label.span


class Utterance(Record):
    intent: Intent
    text: str
    objects: tuple[int, ...] = Field((), description="The objects of its target mentions, ambiguous or not.")
    mentions: tuple[Mention, ...] = ()
    values: tuple[SlotValue, ...] = ()
    requested: tuple[SlotName, ...] = Field((), description="Slots asked for, compared, or that must be shared.")
    dropped: tuple[SlotName, ...] = Field((), description="Slots that the shopper stops caring about.")
    conclusions: tuple[Conclusion, ...] = ()
    families: tuple[str, ...] = Field((), description="The phrase families that worded it.")

    @property
    def labels(self) -> tuple[Label, ...]:
        return (*self.mentions, *self.values, *self.requested, *self.dropped)

    def anchor_of(self, mention: Mention) -> Mention | None:
        """An anchor's label comes right after its target's."""
        if mention.description.anchor is None:
            return None
        return self.mentions[next(place for place, other in enumerate(self.mentions) if other is mention) + 1]

    @property
    def ambiguous_mention(self) -> Mention | None:
        """At most one target of an utterance is ambiguous."""
        return next((mention for mention in self.mentions if mention.role == "target" and mention.candidates), None)


class ApiCall(Record):
    """One call that the assistant made to the catalog."""

    name: Literal["search", "similar", "lookup", "sift", "add_to_cart"]
    objects: tuple[int, ...] = ()
    slots: tuple[str, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    found: tuple[int, ...] = Field((), description="Every object that fits: of the view or, for sift, of `objects`.")
    doubtful: tuple[int, ...] = Field((), description="Those that fit but for a wish, which they may or may not meet.")


class State(Record):
    constraints: tuple[Constraint, ...] = Field((), description="All that the current search asks for.")
    cart: tuple[int, ...] = ()


class Turn(Record):
    view: str
    goal: int = Field(description="An index into the dialog's goals.")
    user: Utterance
    assistant: Utterance
    call: ApiCall | None = Field(None, description="None when the assistant asks which object is meant.")
    state: State = Field(description="After the turn.")
    matched: bool = Field(False, description="A fair coin chose between a clear and an ambiguous use of this wording.")
    heard: Utterance | None = Field(None, description="What the assistant heard, if noise garbled the shopper's words.")
    level: int | None = Field(None, description="How hard its mentions are, from 1 to 4; 0 if it has none.")

    @property
    def asks_to_hear_again(self) -> bool:
        return self.heard is not None and self.call is None


class Need(Record):
    """What a shopper is out to get. It tells this bit by bit."""

    musts: tuple[Constraint, ...] = Field((), description="The sort of thing, any wish, and all else that it must be.")
    budget: Constraint | None = None
    likes: tuple[Constraint, ...] = Field((), description="What it would give up if a search failed.")
    to_know: tuple[str, ...] = Field((), description="Slots that it wants to be told before it buys.")
    for_whom: Recipient = "self"
    follows: int | None = Field(None, description="The earlier need whose purchase led to it.")
    caught_its_eye: bool = Field(False, description="It arose from something on the shelf.")

    @property
    def demands(self) -> tuple[Constraint, ...]:
        return (*self.musts, self.budget) if self.budget else self.musts


class Objection(Record):
    """The shopper turns objects down, as it knows that they miss a constraint of its need."""

    objects: tuple[int, ...]
    missed: Constraint


class Goal(Record):
    kind: GoalKind
    outcome: Outcome
    need: int | None = Field(None, description="An index into the dialog's needs; None in corpora of 0.1.0.")
    objection: Objection | None = Field(None, description="With which its request starts.")
    corrects: bool = Field(False, description="It asks the last question again, of the object that was really meant.")


class Dialog(Record):
    id: int
    domain: str
    scene: str
    split: str
    style: str
    needs: tuple[Need, ...] = ()
    goals: tuple[Goal, ...]
    turns: tuple[Turn, ...] = Field(min_length=1)
    twin_of: int | None = Field(
        None,
        description="The dialog that this repeats in a slightly changed scene, where its last turn has another answer.",
        exclude_if=lambda original: original is None,
    )

    @property
    def views(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(turn.view for turn in self.turns))
