"""What the assistant heard, against what the shopper said."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ontology.description import Description
from ontology.dialog import Label, Mention, SlotValue, Turn, Utterance, span_of
from ontology.domain import Domain
from scenetalk.evaluation.check.mentions import same_objects
from scenetalk.evaluation.check.resolver import Context, resolve
from scenetalk.evaluation.check.truth import Unsayable

Slip = tuple[tuple[str, ...], tuple[str, ...]]  # the words for what was said, and for what was heard
SIDES = ({"left", "right"}, {"left_of", "right_of"})


def hearing_faults(turn: Turn, context: Context) -> Iterator[str]:
    said, heard = turn.user, turn.heard
    if heard is None:
        return
    if _frame(said) != _frame(heard):
        yield "heard: it differs from what was said in more than visible values and sides"
        return
    all_slips = []
    for before, after in zip(said.labels, heard.labels, strict=True):
        slips = list(_slips(before, after, context.domain))
        words = heard.text[slice(*span_of(after))]
        says_each = all(re.search(_any_of(new), words, re.IGNORECASE) for _, new in slips)
        if not says_each or not _sounds_like(words, said.text[slice(*span_of(before))], slips):
            yield f'heard: "{words}" does not say what its label does'
        all_slips += slips
    if not all_slips or heard.text == said.text:
        yield "heard: nothing in it is garbled"
    elif not _sounds_like(heard.text, said.text, all_slips):
        yield "heard: its text differs from what was said in more than its labels do"
    for mention in heard.mentions:
        taken = _taken_for(mention.description, context) if mention.role == "target" else []
        if not same_objects(mention.objects, taken) or mention.candidates:
            yield f'heard: "{heard.text[slice(*span_of(mention))]}" picks out {taken}, not {list(mention.objects)}'
    if list(heard.objects) != [each for mention in heard.mentions for each in mention.objects]:
        yield "heard: its objects are not those of its targets"
    if turn.call and not all(mention.objects for mention in heard.mentions if mention.role == "target"):
        yield "the assistant serves a request in which it heard no clear object"


def understood(request: Utterance, last: Turn) -> Utterance:
    """The request as the assistant took it. If `last` is its answer, that stands in for the ambiguous mention."""
    if last.heard is None or last.user is request:
        return last.heard or request
    clear = [each for one in request.mentions if one.role == "target" and not one.candidates for each in one.objects]
    return request.model_copy(update={"objects": (*clear, *last.heard.objects)})


def _taken_for(description: Description, context: Context) -> list[int]:
    with suppress(Unsayable):
        fitting = resolve(description, context)
        clear = len(fitting) in ((description.count,) if description.count else (2, 3))
        if clear and all(each in context.plain or each in context.earlier for each in fitting):
            return fitting
    return []


def _frame(utterance: Utterance) -> object:
    """All that noise leaves alone, but for the values that no one can see."""
    mentions = [(mention.kind, mention.role, _outline(mention.description)) for mention in utterance.mentions]
    values = [(value.slot, value.operator, value.objects) for value in utterance.values]
    names = [[name.slot for name in names] for names in (utterance.requested, utterance.dropped)]
    return utterance.intent, utterance.families, mentions, values, names


def _outline(description: Description) -> object:
    parts = dict(description) | {
        "look": [slot for slot, _ in description.look],
        "anchor": description.anchor and _outline(description.anchor),
    }
    for part in ("at", "side", "end", "relation"):
        parts[part] = next((pair for pair in SIDES if parts[part] in pair), parts[part])
    return parts


def _slips(said: Label, heard: Label, domain: Domain) -> Iterator[Slip]:
    if isinstance(said, Mention) and isinstance(heard, Mention):
        yield from _description_slips(said.description, heard.description, domain)
    elif isinstance(said, SlotValue) and isinstance(heard, SlotValue) and said.value != heard.value:
        yield _words(said.slot, said.value, domain), _words(heard.slot, heard.value, domain)


def _description_slips(said: Description, heard: Description, domain: Domain) -> Iterator[Slip]:
    for (slot, old), (_, new) in zip(said.look, heard.look, strict=True):
        if old != new:
            yield _words(slot, old, domain), _words(slot, new, domain)
    for before, after in ((getattr(said, part), getattr(heard, part)) for part in ("at", "side", "end", "relation")):
        if before and after and before != after:
            yield (before.removesuffix("_of"),), (after.removesuffix("_of"),)
    if said.anchor and heard.anchor:
        yield from _description_slips(said.anchor, heard.anchor, domain)


def _words(name: str, value: object, domain: Domain) -> tuple[str, ...]:
    """None for a hidden value, which so can never be misheard."""
    slot = domain.slots[name]
    return (
        (*slot.words_for(str(value)), *slot.plurals_for(str(value)), *slot.words_after(str(value)))
        if slot.visible
        else ()
    )


def _any_of(phrases: tuple[str, ...]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(phrases, key=len, reverse=True)))})" if phrases else "(?!)"


def _sounds_like(heard: str, said: str, slips: list[Slip]) -> bool:
    """Whether the two differ only where `said` has the words of a slip, and in "a" for "an"."""
    stand_ins: dict[str, tuple[str, ...]] = {"a": ("an",), "an": ("a",)}
    for old, new in slips:
        for phrase in map(str.lower, old):
            stand_ins[phrase] = (*stand_ins.get(phrase, ()), *new)
    pieces = re.split(rf"\b({_any_of(tuple(stand_ins))})(?=most\b|\b)", said.lower())
    pattern = "".join(
        _any_of((piece, *stand_ins[piece])) if place % 2 else re.escape(piece) for place, piece in enumerate(pieces)
    )
    return re.fullmatch(pattern, heard, re.IGNORECASE) is not None
