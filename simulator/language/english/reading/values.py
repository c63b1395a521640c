"""Finding the values of an utterance again: constraints of a search, and facts about the right objects."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ontology.dialog import SlotValue
from ontology.domain import Domain
from ontology.matching import word_values
from ontology.slots import Constraint
from ontology.spreadsheets.quantities import is_money, known_unit
from simulator.language.english.reading.cues import Cue, Reading
from simulator.language.english.reading.lexicon import Sense
from simulator.language.english.reading.words import SIGNS

LOOSE_TWINS = {"under": "at_most", "at_most": "under", "over": "at_least", "at_least": "over"}
LIST_WORDS = frozenset((",", "and", "or", "/", "as", "well", "also", "plus", "in", "a", "an", "size"))


@dataclass(eq=False)
class Said:
    """A value, and the words that say it."""

    value: SlotValue
    cues: list[Cue] = field(default_factory=list)
    fault: str = ""  # "missing", "misplaced" or "bound"


def number_slots(cue: Cue, reading: Reading) -> list[str]:
    """The slots that an amount could belong to, going by its unit and by the slot's name beside it."""
    domain = reading.lexicon.domain
    slots = [
        name for name, slot in domain.slots.items() if slot.kind == "number" and in_unit(cue, name, domain) is not None
    ]
    clause = reading.clauses[cue.start]
    names = [
        name for name in reading.cues if not (name.amount or name.everyday) and reading.clauses[name.start] == clause
    ]
    names = [name for name in names if name.sense("name") and any(sense.slot in slots for sense in name.senses)]
    after = [
        name
        for name in names
        if name.start >= cue.end and reading.words[cue.end : name.start] in ((), ("of",), ("in",))
    ]
    # In "rated 4 priced under $150", "priced" has an amount of its own.
    amounts = {other.start for other in reading.cues if other.amount}
    after = [name for name in after if not (reading.words[name.start].endswith("ed") and name.end in amounts)]
    floor = max((other.end for other in reading.cues if other.amount and other.end <= cue.start), default=0)
    before = [name for name in names if floor <= name.start < cue.end]
    for name in (*after, *reversed(before)):
        return [sense.slot for sense in name.senses if sense.slot in slots]
    return slots


def in_unit(cue: Cue, slot: str, domain: Domain) -> float | None:
    """The cue's amount in the slot's unit; None if it is of another measure."""
    if cue.amount is None:
        return None
    number, given, unit = cue.amount.number, cue.amount.unit, domain.slots[slot].unit
    if cue.amount.may_be_thousands and is_money(unit) and not _has_third_decimals(slot, domain):
        number *= 1000
    if given is None or given.name == unit or (given.name.startswith("pound") and unit in ("£", "lb")):
        return float(number)
    wanted = known_unit(unit)
    if wanted is None or wanted.measure != given.measure:
        return None
    return float(round(number * given.size / wanted.size, 6))


def _has_third_decimals(slot: str, domain: Domain) -> bool:
    values = (item.attributes.get(slot) for item in domain.items.values())
    return any(isinstance(value, float) and round(value, 2) != value for value in values)


def says_number(cue: Cue, slot: str, number: float, reading: Reading) -> bool:
    return in_unit(cue, slot, reading.lexicon.domain) == number and slot in number_slots(cue, reading)


def says(cue: Cue, wanted: SlotValue | Constraint, reading: Reading, at_stake: Iterable[object] = ()) -> bool:
    """Whether the cue says one value. "Under" and "at most" differ only if the number is among those `at_stake`."""
    if not isinstance(wanted.value, float):
        kind = "grade" if wanted.operator == "grade" else "value"
        return any(Sense(kind, part, wanted.slot) in cue.senses for part in word_values(wanted.value))
    same = cue.operator == wanted.operator
    close = LOOSE_TWINS.get(cue.operator) == wanted.operator and wanted.value not in at_stake
    return (same or close) and says_number(cue, wanted.slot, wanted.value, reading)


def find_value(value: SlotValue, cues: Sequence[Cue], reading: Reading, at_stake: Iterable[object] = ()) -> Said:
    """The test of kept values: the first of the cues that say it, or one for each part of a list."""
    if isinstance(value.value, tuple):
        parts = [_find_part(Sense("value", part, value.slot), cues, reading) for part in value.value]
        found = list(dict.fromkeys(cue for part in parts for cue in part))
        return Said(value, found, "" if all(parts) else "missing")
    matches = sorted((cue for cue in cues if says(cue, value, reading, at_stake)), key=lambda cue: cue.everyday)
    if matches:
        return Said(value, matches[:1])
    if isinstance(value.value, float):
        unbound = [cue for cue in cues if says_number(cue, value.slot, value.value, reading)]
        if unbound:
            return Said(value, unbound[:1], "bound")
    return Said(value, [], "missing")


def _find_part(part: Sense, cues: Sequence[Cue], reading: Reading) -> list[Cue]:
    for cue in cues:
        if part in cue.senses:
            return [cue]
    for low, high in pairwise(cues):
        if part.meaning in spanned(low, high, part.slot, reading):
            return [low, high]
    return []


def spanned(low: Cue, high: Cue, slot: str, reading: Reading) -> tuple[str, ...]:
    """The values that a range such as "S through XL" names."""
    scale = reading.lexicon.synonyms(slot).scale
    ends = [scale.index(s.meaning) for cue in (low, high) for s in cue.senses if s.slot == slot and s.meaning in scale]
    between = reading.words[low.end : high.start]
    hyphen = reading.text[reading.tokens[low.end - 1].end : reading.tokens[high.start].start] in ("-", "\u2013")
    return scale[ends[0] : ends[1] + 1] if len(ends) == 2 and (hyphen or SIGNS["range"].is_all_of(between)) else ()


def runs_of(slot: str, cues: Sequence[Cue], reading: Reading) -> list[list[Cue]]:
    """The cues that give values of the slot, with those of one list together."""
    kind = reading.lexicon.domain.slots[slot].kind
    runs: list[list[Cue]] = []
    for cue in cues:
        if (
            kind == "number" and slot in number_slots(cue, reading)
            if cue.amount
            else any(s.kind == "value" and s.slot == slot for s in cue.senses)
        ):
            last = runs[-1][-1] if runs and kind == "list" else None
            if last and (
                LIST_WORDS.issuperset(reading.words[last.end : cue.start]) or spanned(last, cue, slot, reading)
            ):
                runs[-1].append(cue)
            else:
                runs.append([cue])
    return runs
