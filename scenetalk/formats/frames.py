"""A turn's labels as flat slots and object ids, the form in which dialog benchmarks state them."""

from collections.abc import Iterable, Sequence
from typing import Any

from ontology.acts import Intent
from ontology.dialog import Dialog, SlotValue, Turn, Utterance
from ontology.slots import Attribute, Constraint

SEARCHES = (Intent.REQUEST_GET, Intent.INFORM_REFINE)
Condition = Constraint | SlotValue


def user_conditions(turn: Turn) -> Sequence[Condition]:
    """A search carries all that it asks for so far; any other request, only what it says."""
    return turn.state.constraints if turn.user.intent in SEARCHES else turn.user.values


def clear_objects(utterance: Utterance) -> list[int]:
    """The targets that a listener can pick out."""
    clear = (mention for mention in utterance.mentions if mention.role == "target" and not mention.candidates)
    return list(dict.fromkeys(object_id for mention in clear for object_id in mention.objects))


def heard_field(turn: Turn, name: str) -> dict[str, str]:
    """What an export adds to the shopper's words: nothing, unless noise garbled them."""
    return {name: turn.heard.text} if turn.heard else {}


def twin_field(dialog: Dialog) -> dict[str, Any]:
    """What an export adds to a dialog's record: nothing, unless it is a twin."""
    return {} if dialog.twin_of is None else {"twin_of": dialog.twin_of}


def candidates(utterance: Utterance) -> list[int]:
    mention = utterance.ambiguous_mention
    return list(mention.candidates) if mention else []


def requested_slots(utterance: Utterance) -> list[str]:
    return list(dict.fromkeys(name.slot for name in utterance.requested))


def attribute_text(value: Attribute) -> str:
    if isinstance(value, tuple):
        return ", ".join(value)
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


def condition_text(condition: Condition) -> str:
    """'red', 'cheap', 'at most 49.99'."""
    bound = "" if condition.operator in ("is", "grade") else condition.operator.replace("_", " ") + " "
    return bound + attribute_text(condition.value)


def by_slot(conditions: Iterable[Condition]) -> dict[str, list[Condition]]:
    """Each slot's conditions, without those that are said twice."""
    slots: dict[str, dict[str, Condition]] = {}
    for condition in conditions:
        slots.setdefault(condition.slot, {})[condition_text(condition)] = condition
    return {slot: list(distinct.values()) for slot, distinct in slots.items()}
