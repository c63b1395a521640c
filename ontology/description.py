"""A description: the meaning of a mention, apart from its words. docs/labels.md says what each part picks out."""

from enum import StrEnum
from typing import Literal

from pydantic import Field

from ontology.records import Record

Side = Literal["left", "right", "middle"]
Tier = Literal["top", "bottom"]
Pose = Literal["hanging", "folded"]
Zone = Literal["front", "back"]
End = Literal["left", "right", "top", "bottom", "near", "far"]
Relation = Literal["left_of", "right_of", "next_to", "above", "below", "behind", "in_front_of"]
Recall = Literal["pronoun", "shown", "asked", "mentioned", "carted", "other"]
Look = tuple[tuple[str, str], ...]  # visible slots and their values
MOST_COUNTED = 3
HIGHEST_LEVEL = 4
LONG_AGO = 3  # turns; to think back so far is one more step


class MentionKind(StrEnum):
    LOOK = "look"
    FIXTURE = "fixture"
    ORDER = "order"
    DEPTH = "depth"
    ANCHOR = "anchor"
    HISTORY = "history"
    HISTORY_ANCHOR = "history_anchor"
    POINTING = "pointing"


class Description(Record):
    count: int | None = Field(
        1, ge=1, le=MOST_COUNTED, description="How many objects; None for a plural with no number."
    )
    look: Look = Field((), description="Visible slots and their values.")
    without: tuple[str, str] | None = Field(None, description="A visible slot, and a value that the object lacks.")
    every: bool = Field(False, description="It means all that fit, however many, as in 'which of the red ones'.")
    pair: bool = Field(False, description="It has no noun, and is worded for an item that comes as a pair.")
    pose: Pose | None = None
    fixture: str | None = None
    at: Side | Zone | None = Field(None, description="Where its fixture is, as in 'the left rack'.")
    tier: Tier | None = Field(None, description="Its row or shelf.")
    landmark: str | None = None
    side: Side | None = None
    zone: Zone | None = Field(None, description="How far into the room it is.")
    end: End | None = Field(None, description="Where counting starts.")
    rank: int | None = Field(None, ge=1, le=3, description="Counted from `end`, or among the objects shown.")
    relation: Relation | None = None
    anchor: "Description | None" = None
    history: Recall | None = None
    pointing: bool = False

    @property
    def says_where(self) -> bool:
        is_in_a_region = bool(self.pose or self.fixture or self.tier or self.landmark or self.side or self.zone)
        return is_in_a_region or bool(self.end or self.relation)

    @property
    def steps(self) -> int:
        """How many times a listener must look or think back."""
        is_placed = bool(self.fixture or self.tier or self.landmark or self.side or self.zone)
        own = is_placed + bool(self.rank) + bool(self.without) + self.every + (self.history not in (None, "pronoun"))
        return 1 + own + (self.anchor.steps if self.anchor else 0)

    @property
    def kind(self) -> MentionKind:
        if self.pointing:
            return MentionKind.POINTING
        if self.anchor is not None:
            return MentionKind.HISTORY_ANCHOR if self.anchor.history else MentionKind.ANCHOR
        if self.history:
            return MentionKind.HISTORY
        if self.zone or self.end in ("near", "far"):
            return MentionKind.DEPTH
        if self.end or self.side:
            return MentionKind.ORDER
        return MentionKind.FIXTURE if self.fixture or self.tier or self.landmark else MentionKind.LOOK
