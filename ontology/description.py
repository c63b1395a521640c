"""A description: the meaning of a mention, apart from its words. docs/labels.md says what each part picks out."""

from enum import StrEnum
from typing import Literal

from pydantic import Field

from ontology.records import Record

Side = Literal["left", "right"]
End = Literal["left", "right", "top", "bottom", "near", "far"]
Relation = Literal["left_of", "right_of", "next_to", "above", "below", "behind", "in_front_of"]
Recall = Literal["pronoun", "shown", "asked", "mentioned", "carted"]
Look = tuple[tuple[str, str], ...]  # visible slots and their values
MOST_COUNTED = 3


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
    pair: bool = Field(False, description="It has no noun, and is worded for an item that comes as a pair.")
    fixture: str | None = None
    landmark: str | None = None
    side: Side | None = None
    end: End | None = Field(None, description="Where counting starts.")
    rank: int | None = Field(None, ge=1, le=3, description="Counted from `end`, or among the objects shown.")
    relation: Relation | None = None
    anchor: "Description | None" = None
    history: Recall | None = None
    pointing: bool = False

    @property
    def kind(self) -> MentionKind:
        if self.pointing:
            return MentionKind.POINTING
        if self.anchor is not None:
            return MentionKind.HISTORY_ANCHOR if self.anchor.history else MentionKind.ANCHOR
        if self.history:
            return MentionKind.HISTORY
        if self.end in ("near", "far"):
            return MentionKind.DEPTH
        if self.end or self.side:
            return MentionKind.ORDER
        return MentionKind.FIXTURE if self.fixture or self.landmark else MentionKind.LOOK
