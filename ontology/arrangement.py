"""An arrangement: what stands where in one scene. With its seed store, it is all that a picture is made from."""

from typing import Literal

from pydantic import Field

from ontology.records import Record
from ontology.view import Point

EditKind = Literal["swap", "recolor", "look_alike"]


class Placement(Record):
    item: str
    pose: str
    position: Point = Field(description="Of its foot or, if it hangs, of its middle at the height of the rod.")
    turn: float = Field(description="Degrees about the vertical: at 0 its front looks along +z, at 90 along +x.")
    fixture: int = Field(ge=0, description="Counts the fixtures of the store's file from 0.")


class Arrangement(Record):
    store: str
    products: tuple[Placement, ...] = Field(description="An object's id is its index here.")


class Edit(Record):
    """What makes a twin of an arrangement."""

    kind: EditKind
    items: dict[int, str] = Field(description="By object id, the item that takes its place.")
