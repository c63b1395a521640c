"""A line's act and facts, as questions of multiple choice. Nothing in the options shows which of them is the label."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from ontology.acts import Intent
from ontology.dialog import Conclusion, SlotName, SlotValue, Speaker, Turn, Utterance
from ontology.domain import Domain
from ontology.slots import WISH, Attribute, Operator, Slot
from simulator.language import value_words

DECOYS = 2
OTHER, SAME = "None of these", "They are the same"
OFFERS, OFFERS_NEAREST, HAS_NOTHING = "Offers items", "Offers a near match", "Has nothing to point out"
ASKS_AGAIN = "Asks to hear it again"
ACTS: dict[Speaker, dict[Intent, str]] = {
    "user": {
        Intent.REQUEST_GET: "Starts a search",
        Intent.INFORM_REFINE: "Adjusts the search",
        Intent.INFORM_GET: "Wants a similar item",
        Intent.ASK_GET: "Asks for facts",
        Intent.REQUEST_COMPARE: "Asks to compare",
        Intent.REQUEST_ADD_TO_CART: "Buys",
        Intent.INFORM_DISAMBIGUATE: "Says which one",
    },
    "assistant": {
        Intent.INFORM_GET: "Gives facts",
        Intent.INFORM_COMPARE: "Compares",
        Intent.CONFIRM_ADD_TO_CART: "Adds to the cart",
        Intent.REQUEST_DISAMBIGUATE: "Asks which one",
        Intent.REQUEST_REFINE: "Asks what matters",
    },
}
OPPOSITES: dict[Operator, Operator] = {"under": "over", "over": "under", "at_most": "at_least", "at_least": "at_most"}


class Choice(NamedTuple):
    """It is put once for the `line`, or for `each` item that the verifier chose, or with those `items` as options."""

    prompt: str
    about: Literal["line", "each", "items"]
    options: tuple[str, ...]
    right: dict[int | None, set[str]]  # by object if it is about each; never sent to a browser


def item_option(object_id: int) -> str:
    return f"item {object_id}"


def choices_of(turn: Turn, speaker: Speaker, domain: Domain, rng: random.Random) -> Iterator[Choice]:
    said = turn.user if speaker == "user" else turn.assistant
    yield _act(turn, speaker, said)
    for name in dict.fromkeys(value.slot for value in said.values):
        word, values = domain.slots[name].words[0], [value for value in said.values if value.slot == name]
        if wanted := [value for value in values if not value.objects]:
            is_menu = said.intent is Intent.REQUEST_REFINE and any(each.slot == name for each in said.requested)
            prompt = "Which choices are named?" if is_menu else f"Which {word} is sought?"
            yield _wanted(prompt, wanted, said, domain, rng)
        if facts := [value for value in values if value.objects]:
            yield _facts(f"Which {word} is given for this one?", facts, said, domain, rng)
    for prompt, names in (("Which detail is it about?", said.requested), ("What no longer matters?", said.dropped)):
        if names:
            yield _slot_names(prompt, names, domain, rng)
    for conclusion in said.conclusions:
        yield _conclusion(conclusion, domain.slots[conclusion.slot])


def _act(turn: Turn, speaker: Speaker, said: Utterance) -> Choice:
    acts = tuple(ACTS[speaker].values())
    if speaker == "user":
        return Choice("What does the shopper do?", "line", (*acts, OTHER), {None: {ACTS[speaker][said.intent]}})
    if turn.asks_to_hear_again:
        act = ASKS_AGAIN
    elif said.intent is Intent.INFORM_GET and turn.call and turn.call.name != "lookup":
        act = HAS_NOTHING if not said.objects else OFFERS if turn.call.found else OFFERS_NEAREST
    else:
        act = ACTS[speaker][said.intent]
    options = (OFFERS, OFFERS_NEAREST, HAS_NOTHING, *acts, ASKS_AGAIN, OTHER)
    return Choice("What does the assistant do?", "line", options, {None: {act}})


def _wanted(prompt: str, values: Sequence[SlotValue], said: Utterance, domain: Domain, rng: random.Random) -> Choice:
    *first, last = (value_words(value, domain.slots[value.slot]) for value in values)
    options = [", ".join((*first, words)) for words in (last, *_decoys(values[-1], said, domain, rng))]
    return Choice(prompt, "line", _mixed(options), {None: {options[0]}})


def _facts(prompt: str, facts: Sequence[SlotValue], said: Utterance, domain: Domain, rng: random.Random) -> Choice:
    told = {each: value_words(fact, domain.slots[fact.slot]) for fact in facts for each in fact.objects}
    options = _mixed([*told.values(), *_decoys(facts[0], said, domain, rng)])
    return Choice(prompt, "each", options, {each: {told.get(each, OTHER)} for each in said.objects})


def _slot_names(prompt: str, names: Sequence[SlotName], domain: Domain, rng: random.Random) -> Choice:
    *first, last = own = [domain.slots[name.slot].words[0] for name in names]
    words = {slot.words[0] for name, slot in domain.slots.items() if name not in (domain.noun, WISH)}
    others = sorted(word for word in words if not any(_overlap(word, each) for each in own))
    options = [", ".join((*first, word)) for word in (last, *rng.sample(others, min(DECOYS, len(others))))]
    return Choice(prompt, "line", _mixed(options), {None: {options[0]}})


def _conclusion(conclusion: Conclusion, slot: Slot) -> Choice:
    if slot.kind != "number":
        return Choice(f"What is the verdict on {slot.words[0]}?", "line", ("They differ", SAME, OTHER), {None: {SAME}})
    tied = conclusion.sense == "same"
    prompt = f"By the speaker's verdict, which has the {slot.better or 'lower' if tied else conclusion.sense}"
    right = {SAME} if tied else set(map(item_option, conclusion.objects))
    return Choice(f"{prompt} {slot.words[0]}?", "items", (SAME, OTHER), {None: right})


def _overlap(one: str, other: str) -> bool:
    """As "shirt" and "T-shirt" do, or "dark blue" and "light blue"."""
    return not set(re.findall(r"\w+", one.casefold())).isdisjoint(re.findall(r"\w+", other.casefold()))


def _mixed(options: Iterable[str]) -> tuple[str, ...]:
    return (*sorted(set(options), key=lambda option: (option.casefold(), option)), OTHER)


def _decoys(value: SlotValue, said: Utterance, domain: Domain, rng: random.Random) -> list[str]:
    """Of the same kind as the value, and none that a faithful rewording could be taken to say."""
    slot = domain.slots[value.slot]

    def words(other: Attribute, operator: Operator = value.operator) -> str:
        return value_words(value.model_copy(update={"value": other, "operator": operator}), slot)

    if isinstance(value.value, float) and value.operator in OPPOSITES:
        amounts = (value.value, value.value * rng.choice((0.5, 2)))
        return [words(amount, each) for amount in amounts for each in (value.operator, OPPOSITES[value.operator])]
    rivals = sorted({words(other) for other in _rivals(value, domain)})
    if isinstance(value.value, str):
        rivals = [each for each in rivals if f" {each.casefold()}" not in f" {said.text.casefold()}"]
    return rng.sample(rivals, min(DECOYS, len(rivals))) or [f"not {words(value.value)}"]


def _rivals(value: SlotValue, domain: Domain) -> Iterable[Attribute]:
    slot, own = domain.slots[value.slot], value.value
    if value.operator == "grade":
        low, high = slot.grades[str(own)].low, slot.grades[str(own)].high
        return (
            name
            for name, other in slot.grades.items()
            if (low and other.high and other.high <= low) or (high and other.low and other.low >= high)
        )
    held = {item.attributes[value.slot] for item in domain.items.values() if value.slot in item.attributes}
    if isinstance(own, tuple):
        return (other for other in held if isinstance(other, tuple) and set(other) != set(own))
    if not isinstance(own, str):
        return held - {own}
    single = {part for other in held for part in (other if isinstance(other, tuple) else (str(other),))}
    close = {own, *slot.covered_by(own), *(other for group in slot.alike if own in group for other in group)}
    return (
        other
        for other in (single or set(slot.values)) - close
        if own not in slot.covered_by(other) and not _overlap(other, own)
    )
