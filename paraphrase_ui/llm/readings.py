"""A reading of a line: the one that its labels call for, and how a reader's differs from that."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ontology.acts import Intent
from ontology.dialog import Dialog, Turn, Utterance
from paraphrase_ui.llm.terms import COUNTS, HISTORIES, RECIPIENTS, Terms, Vocabulary

SHOPPER_ACTS = {
    Intent.REQUEST_GET: "search",
    Intent.INFORM_REFINE: "refine",
    Intent.ASK_GET: "ask",
    Intent.INFORM_GET: "similar",
    Intent.REQUEST_COMPARE: "compare",
    Intent.REQUEST_ADD_TO_CART: "buy",
    Intent.INFORM_DISAMBIGUATE: "clarify",
}
ASSISTANT_ACTS = {
    Intent.INFORM_COMPARE: "tell",  # a comparison is facts about several items
    Intent.CONFIRM_ADD_TO_CART: "added",
    Intent.REQUEST_DISAMBIGUATE: "which",
    Intent.REQUEST_REFINE: "narrow",
}
FIELDS = ("wanted", "about", "drops", "complaint", "claims")
_COUNTS = Terms(COUNTS.values())
OPPOSITES = {"lower": "higher", "higher": "lower"}


class Reading(NamedTuple):
    act: str
    items: tuple[Terms, ...]
    fields: Mapping[str, Terms]  # by a name in FIELDS

    def __str__(self) -> str:
        parts = [*(("item", item) for item in self.items), *(part for part in self.fields.items() if part[1])]
        return " | ".join([self.act, *(f"{name}: {', '.join(sorted(terms)) or 'it'}" for name, terms in parts)])


class Expected(NamedTuple):
    required: Reading
    optional: Reading  # what the labels make true as well: another name for the act, and more terms for each part


def expected_of(dialog: Dialog, place: int, vocabulary: Vocabulary) -> Expected:
    turn = dialog.turns[place // 2]
    utterance = turn.assistant if place % 2 else turn.user
    wanted = Terms().union(*(vocabulary.of_value(value) for value in utterance.values if not value.objects))
    fields = {
        "wanted": wanted,
        "about": Terms(vocabulary.names[name.slot] for name in utterance.requested),
        "drops": Terms(vocabulary.names[name.slot] for name in utterance.dropped),
    }
    items = _items(utterance, vocabulary)
    line = Expected(
        Reading("", tuple(own for own, _ in items), fields), Reading("", tuple(more for _, more in items), {})
    )
    return _of_assistant(line, turn, vocabulary) if place % 2 else _of_shopper(line, dialog, place // 2, vocabulary)


def differences(expected: Expected, read: Reading) -> list[str]:
    """In words for the writer; none if the reader recovered the labels."""
    required, optional = expected
    found = []
    if read.act not in (required.act, optional.act):
        found.append(f"A reader took it as “{read.act}” instead of “{required.act}”.")
    items, read_items = list(zip(required.items, optional.items, strict=True)), _mirrored(read.items)
    if len(items) != len(read_items):  # an "it" may be left out or put in
        items, read_items = [item for item in items if item[0]], [item for item in read_items if item - _COUNTS]
    if len(items) != len(read_items):
        return [*found, f"A reader found {len(read_items)} items described instead of {len(items)}."]
    parts = [(*item, read_item) for item, read_item in zip(items, read_items, strict=True)]
    for name in FIELDS:
        own, more, got = (reading.fields.get(name, Terms()) for reading in (required, optional, read))
        parts.append((own, more, got))
    if missed := sorted(term for own, _, got in parts for term in own - got):
        found.append(f"A reader missed: {', '.join(missed)}.")
    if added := sorted(term for own, more, got in parts for term in got - own - more):
        found.append(f"A reader also found: {', '.join(added)}.")
    return found


def _of_shopper(line: Expected, dialog: Dialog, index: int, vocabulary: Vocabulary) -> Expected:
    turn, noun = dialog.turns[index], vocabulary.domain.noun
    goal, former = dialog.goals[turn.goal], dialog.turns[index - 1] if index else None
    act = other_act = SHOPPER_ACTS[turn.user.intent]
    if goal.corrects and act == "ask":
        act = other_act = "correct"
    former_search = former.state.constraints if former else ()
    sort = Terms().union(*(vocabulary.of_value(one) for one in former_search if one.slot == noun))
    names_its_sort = any(value.slot == noun for value in turn.user.values)
    # "Any jackets under $50?" after a search for jackets is how either act is worded.
    if act == "refine" and names_its_sort:
        other_act = "search"
    elif act == "search" and sort & line.required.fields["wanted"]:
        other_act = "refine"
    fields, more = dict(line.required.fields), {"wanted": Terms()}
    if act == "refine" and not names_its_sort:
        more["wanted"] |= sort
    if act == "similar" and not turn.user.requested:
        more["about"] = Terms([vocabulary.names[noun]])
    if goal.need is not None and (recipient := RECIPIENTS.get(dialog.needs[goal.need].for_whom)):
        more["wanted"] |= {recipient}
    if goal.objection and (former is None or former.goal != turn.goal):
        fields["complaint"] = Terms([vocabulary.names[goal.objection.missed.slot]])
    return Expected(line.required._replace(act=act, fields=fields), line.optional._replace(act=other_act, fields=more))


def _of_assistant(line: Expected, turn: Turn, vocabulary: Vocabulary) -> Expected:
    (required, optional), act, call = line, _assistant_act(turn), turn.call
    constraints = (*(call.constraints if call else ()), *(turn.state.constraints if act == "narrow" else ()))
    given = Terms(vocabulary.names[value.slot] for value in turn.assistant.values)
    asked = Terms(vocabulary.names[slot] for slot in (call.slots if call else ()))
    more = {"wanted": Terms().union(*map(vocabulary.of_value, constraints)), "about": given | asked}
    fields = {**required.fields, "about": required.fields["about"] - given}
    if act == "which" and (noun := fields.pop("wanted")):  # "Which jacket?"
        required, optional = required._replace(items=(noun,)), optional._replace(items=(Terms([COUNTS[None]]),))
    other_act = "tell" if act == "offer" and call and call.name == "sift" else act
    return Expected(required._replace(act=act, fields=fields), optional._replace(act=other_act, fields=more))


def _assistant_act(turn: Turn) -> str:
    if turn.asks_to_hear_again:
        return "repeat"
    if turn.assistant.intent in ASSISTANT_ACTS:
        return ASSISTANT_ACTS[turn.assistant.intent]
    if turn.call is None or turn.call.name == "lookup":
        return "tell" if turn.assistant.objects else "sorry"
    if turn.assistant.objects:
        return "offer" if turn.call.found else "nearest"
    return "hidden" if turn.call.found else "sorry"


def _items(utterance: Utterance, vocabulary: Vocabulary) -> list[tuple[Terms, Terms]]:
    """For each thing spoken of, in order: what must be read of it, and what may."""
    items = []
    mentions = sorted((one for one in utterance.mentions if one.role != "anchor"), key=lambda one: one.span or ())
    for objects in dict.fromkeys(mention.objects for mention in mentions):
        descriptions = [mention.description for mention in mentions if mention.objects == objects]
        facts = [value for value in utterance.values if set(value.objects) & set(objects)]
        own = Terms().union(*map(vocabulary.of_description, descriptions), *map(vocabulary.of_value, facts))
        own |= {
            vocabulary.of_conclusion(one.slot, one.sense)
            for one in utterance.conclusions
            if one.sense != "same" and set(one.objects) & set(objects)  # equal values say "same" by themselves
        }
        more = set(_implied(utterance, objects, vocabulary))
        nouns = vocabulary.domain.slots[vocabulary.domain.noun]
        is_pair = any(one.pair or any(nouns.is_pair(value) for _, value in one.look) for one in descriptions)
        if len(objects) > 1 or is_pair:
            more |= {COUNTS[None], COUNTS.get(len(objects), COUNTS[None])}
        if utterance.intent is Intent.CONFIRM_ADD_TO_CART:
            more.add(HISTORIES["carted"])
        items.append((own, Terms(more)))
    return items


def _implied(utterance: Utterance, objects: tuple[int, ...], vocabulary: Vocabulary) -> Iterator[str]:
    """The conclusions about these objects that follow from the line's facts."""
    for fact in (value for value in utterance.values if set(value.objects) & set(objects)):
        others = [one.value for one in utterance.values if one.slot == fact.slot and one.objects and one is not fact]
        numbers = [other for other in others if isinstance(other, float)]
        if (others or len(objects) > 1) and all(other == fact.value for other in others):
            yield vocabulary.of_conclusion(fact.slot, "same")
        elif numbers and isinstance(fact.value, float) and not min(numbers) <= fact.value <= max(numbers):
            yield vocabulary.of_conclusion(fact.slot, "lower" if fact.value < min(numbers) else "higher")


def _mirrored(items: tuple[Terms, ...]) -> list[Terms]:
    """Of two items, to say that one costs more is to say that the other costs less."""
    if len(items) != 2:
        return list(items)
    said = [[term.partition(" ") for term in item if "=" not in term] for item in reversed(items)]
    return [
        item | {f"{OPPOSITES[sense]} {slot}" for sense, _, slot in other if sense in OPPOSITES}
        for item, other in zip(items, said, strict=True)
    ]
