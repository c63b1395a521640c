"""What the text of a reply says of a search or of its objects."""

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations

from ontology.dialog import SlotValue
from ontology.slots import Constraint
from simulator.language.english.reading.cues import SENTENCE_ENDS, Cue, Reading
from simulator.language.english.reading.values import find_value, in_unit, number_slots, runs_of, says
from simulator.language.english.reading.words import PhraseSet

# The words that may stand between a "not" or a "than" and the value that it is about.
LINKS = frozenset(("a", "an", "the", "be", "made", "out", "of", "from", "by", "in", "size", "come", "cost", "rated"))
LINKS |= {"have", "available", "or", "nor"}
LIKENING = frozenset(("than", "like", "unlike", "except"))
ROUGHLY = frozenset(("about", "around", "roughly", "nearly", "almost", "approximately"))
TURNING = SENTENCE_ENDS | {"but", "only", "though", "however"}
GONE = PhraseSet(["[|is |are ][sold out|out of stock|unavailable|not available|not in stock]"])


class EnglishClaims:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading

    def without_alternatives(self) -> "EnglishClaims":
        """Of "No red coats, but we have blue ones", the part that says what there is none of."""
        denial = next((cue.end for cue in self.reading.of_kind("negation")), len(self.reading.words))
        turn = next((token for token in self.reading.tokens[denial:] if token.word in TURNING), None)
        return EnglishClaims(Reading(self.reading.text[: turn.start], self.reading.lexicon)) if turn else self

    def misquotes(self, constraints: Iterable[Constraint]) -> bool:
        return any(
            _values_of(wanted.slot, self.reading) and not _repeats(self.reading, wanted) for wanted in constraints
        )

    def asks_to_confirm(self, constraints: Sequence[Constraint]) -> bool:
        """It repeats the visible constraints and takes a yes, which "Which coat?" and "Red or blue?" do not."""
        visible = (wanted for wanted in constraints if self.reading.lexicon.domain.slots[wanted.slot].visible)
        if {"what", "which", "how"}.intersection(self.reading.words) or not all(
            _repeats(self.reading, one) for one in visible
        ):
            return False
        values = (cue for wanted in constraints for cue in _values_of(wanted.slot, self.reading) if not cue.amount)
        return all(any(says(cue, wanted, self.reading) for wanted in constraints) for cue in values)

    def tells(self, facts: Sequence[SlotValue]) -> bool:
        """Whether the text has the values of one slot, which are one for each object."""
        cues = [cue for cue in self.reading.cues if not _is_denied(cue, self.reading)]
        # To list the sizes that it comes in is not to say which size it is.
        lists = (
            name for name, slot in self.reading.lexicon.domain.slots.items() if slot.kind == "list" and not slot.visible
        )
        listed = {
            cue for name in lists for run in runs_of(name, cues, self.reading) if len(run) > len(facts) for cue in run
        }
        single = [cue for cue in cues if cue not in listed]
        # A bound beside the very number is a word in another sense, as in "the one below is $20".
        found = (find_value(fact, cues if isinstance(fact.value, tuple) else single, self.reading) for fact in facts)
        return all(said.fault != "missing" for said in found)

    def says_a_falsehood(self, facts: Sequence[SlotValue], constraints: Sequence[Constraint] = ()) -> bool:
        """Whether it gives a hidden value that none of the objects has. `facts` are all of theirs."""
        slots = self.reading.lexicon.domain.slots
        nouns = {fact.value for fact in facts if fact.slot == self.reading.lexicon.domain.noun}

        def is_false(cue: Cue) -> bool:
            if cue.amount:
                return not any(
                    _is_fair_number(cue, name, facts, constraints, self.reading)
                    for name in number_slots(cue, self.reading)
                )
            is_a_look = any(sense.slot and slots[sense.slot].visible for sense in cue.senses)
            return not (
                is_a_look
                or _is_an_aside(cue, nouns, self.reading)
                or any(says(cue, one, self.reading) for one in facts)
            )

        hidden = (name for name, slot in slots.items() if not slot.visible)
        return any(
            is_false(cue) and not _is_denied(cue, self.reading)
            for name in hidden
            for cue in _values_of(name, self.reading)
        )


def _repeats(reading: Reading, wanted: Constraint) -> bool:
    def is_meant(cue: Cue) -> bool:
        # "A check shirt" has a pattern, and "just to check" has none.
        placed = cue.end in reading.cue_at or reading.word(cue.start - 1) in ("in", "with", "of", "from")
        return not cue.everyday or placed or reading.is_noun(cue)

    return any(is_meant(cue) and says(cue, wanted, reading) for cue in reading.cues)


def _values_of(slot: str, reading: Reading) -> list[Cue]:
    """The cues that surely give a value of the slot: not the "two" of "those two", nor an object's id."""

    def is_sure(cue: Cue) -> bool:
        return bool(cue.amount.unit or cue.amount.number % 1) if cue.amount else not cue.everyday

    return [cue for run in runs_of(slot, list(filter(is_sure, reading.cues)), reading) for cue in run]


def _governor(cue: Cue, reading: Reading) -> int:
    """The place of the word before the value's phrase: the "not" of "not made of silk or wool"."""
    place = cue.start - 1
    while True:
        before = reading.cue_at.get(place)
        if before and before.sense("negation"):
            return place
        alternative = before and before.sense("value") and reading.word(before.end) in ("or", "nor")
        if not (alternative or reading.word(place) in LINKS):
            return place
        place -= 1


def _is_denied(cue: Cue, reading: Reading) -> bool:
    governor = reading.cue_at.get(_governor(cue, reading))
    return bool(governor and governor.sense("negation"))


def _is_an_aside(cue: Cue, nouns: Collection[object], reading: Reading) -> bool:
    """Such as "softer than wool", "XS and XL are sold out", and "it goes with denim jeans"."""
    after = reading.cue_at.get(cue.end)
    if after and (after.sense("place") or reading.is_noun(after)):
        return not any(sense.meaning in nouns for sense in after.senses)
    end = cue.end
    while reading.word(end) in ("and", "or") and (listed := reading.cue_at.get(end + 1)):
        end = listed.end
    return reading.word(_governor(cue, reading)) in LIKENING or bool(GONE.length_at(reading.words, end))


def _is_fair_number(
    cue: Cue, slot: str, facts: Sequence[SlotValue], constraints: Sequence[Constraint], reading: Reading
) -> bool:
    """A true value or bound, a value rounded, the shopper's own figure, a sum or difference, or the top of a scale."""
    number = in_unit(cue, slot, reading.lexicon.domain)
    assert number is not None
    true = [fact.value for fact in facts if fact.slot == slot and isinstance(fact.value, float)]
    known = true + [one.value for one in constraints if one.slot == slot and isinstance(one.value, float)]
    gaps = [abs(one - other) for one, other in combinations(known, 2)]
    margin = 0.1 if reading.word(cue.start - 1) in ROUGHLY else 1e-9
    if any(abs(number - value) <= margin * value for value in (*known, *gaps, sum(true))):
        return True
    if cue.operator != "is":
        return any((value < number) == (cue.operator in ("under", "at_most")) for value in true)
    out_of = reading.word(cue.start - 1) == "possible" or (
        reading.word(cue.start - 1) == "of" and (before := reading.cue_at.get(cue.start - 2)) and before.amount
    )
    return bool(out_of) or reading.word(cue.end) == "scale"
