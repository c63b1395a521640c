"""A turn as a file of gold or predictions states it, whatever the file's format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

BenchmarkTask = Literal["disambiguation", "candidates", "coref", "dst", "response", "retrieval", "pairs"]
Form = Literal["json", "text", "reply"]
TurnId = tuple[str, str]  # of the dialog and of the turn; as text, since files write 7 or "7"
STATE_KEYS = ("act", "slot_values", "request_slots", "objects")


@dataclass(frozen=True, slots=True)
class Entry:
    place: str
    form: Form
    id: TurnId | None
    fields: Mapping[str, Any]  # under the challenge's names, with its nested annotations laid flat
    groups: Mapping[str, str] = field(default_factory=dict)  # for the breakdown; only our corpora have them
    twin_of: str | None = None  # the original of its dialog, if that is a twin
