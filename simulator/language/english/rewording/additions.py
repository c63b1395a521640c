"""What a rewording says that the original did not, where that would change a label."""

from collections.abc import Iterator
from itertools import combinations

from ontology.acts import Intent
from ontology.description import Description
from ontology.dialog import SlotValue
from ontology.matching import meets
from ontology.slots import WISH, Constraint
from simulator.language.english.reading.cues import Cue
from simulator.language.english.reading.lexicon import Sense
from simulator.language.english.reading.phrases import MODIFIERS, Phrase, count_of
from simulator.language.english.reading.spelling import is_superlative
from simulator.language.english.reading.values import number_slots, says, says_number
from simulator.language.english.reading.words import SIGNS, WORDS, words_of
from simulator.language.english.rewording.details import fit_of, may_be_said_of, picks_the_same
from simulator.language.english.rewording.mentions import Found, MentionFinder
from simulator.perception.fit import Ids

TELLS_APART = "Leave out {}: the shopper is being unclear on purpose, and that would help to tell the items apart."
CHANGES_ITEM = "Leave out {}: it is not in the original, and may change which item is meant."
NOT_SAID = "Leave out {}: the original does not say that."


class Additions:
    """`used` are the cues that say the labels, and `scenery` the senses that the original has outside its labels."""

    def __init__(self, finder: MentionFinder, phrases: list[Phrase], used: set[Cue], scenery: set[Sense]) -> None:
        self.finder, self.phrases, self.used, self.scenery = finder, phrases, used, scenery
        self.moment, self.reading = finder.moment, finder.reading
        self.unclear = next((found for found in finder.found if found.mention.candidates), None)

    def faults(self) -> Iterator[str]:
        for cue in self.reading.of_kind(*MODIFIERS):
            phrase = next((phrase for phrase in self.phrases if cue in phrase.cues), None)
            if fault := self._fault(cue, phrase):
                yield fault.format(self.reading.quote(cue))
        for phrase in self.phrases:
            if phrase.relation and phrase.relation not in self.used and self._relates_items(phrase):
                yield (TELLS_APART if self.unclear else CHANGES_ITEM).format(self.reading.quote(phrase.relation))
            if phrase.thing and phrase.thing not in self.used and self._is_another_thing(phrase):
                yield NOT_SAID.format(self.reading.quote(phrase.thing))
        for found in self.finder.found:
            if found.mention.candidates:
                details = (*self._unknown_details(found), *self._afterthoughts())
                yield from (TELLS_APART.format(f"“{words}”") for words in details)

    def _is_another_thing(self, phrase: Phrase) -> bool:
        assert phrase.thing
        repeated = any(sense in self.scenery for sense in phrase.thing.senses)
        return self.finder.is_foreign(phrase) and not (repeated or self._is_at_home(phrase))

    def _is_at_home(self, phrase: Phrase) -> bool:
        """It is no part of the talk, as in "my desk", "to go with jeans" and "a lamp for the desk"."""
        if phrase.owned or any(phrase in found.phrases for found in self.finder.found):
            return phrase.owned
        signs = self.reading.signs("home") + ([] if self.finder.found else self.reading.signs("home_alone"))
        seeking = {sign.stop for sign in self.reading.signs("not_home")}
        return self.moment.speaker == "user" and any(phrase.start == sign.stop not in seeking for sign in signs)

    def _relates_items(self, phrase: Phrase) -> bool:
        """Not so in "a rug for under my desk", or where a name comes first: "Acme is behind the red lamp"."""
        before = self.reading.cue_at.get(phrase.relation.start - 2) if phrase.relation else None
        named = before in self.used and not self.finder.details_in(before) if before else False
        return bool(self.finder.found) and not phrase.owned and not named

    def _fault(self, cue: Cue, phrase: Phrase | None) -> str:
        owners = self.finder.owners(cue)
        tight = phrase is not None and cue in phrase.tight
        if cue in self.used:
            if self.unclear in owners and self._is_extreme(cue) and not owners[0].mention.description.end:
                return TELLS_APART
            # "Dark blue" keeps "blue", and says more.
            exact = not owners or not cue.sense("value") or any(d.sense in cue.senses for f in owners for d in f.wanted)
            if exact or not any(cue in found.used for found in owners):
                return ""
        elif self._is_beside_the_point(cue, phrase if tight else None, bool(owners)) or self._is_the_objection(cue):
            return ""
        if count_of(cue) and not (tight and owners):
            counts = self.reading.words[cue.start].isalpha() or count_of(cue) == len(self.moment.among or ())
            return "" if tight or counts else NOT_SAID
        if not owners and self.unclear and self.finder.details_in(cue):
            owners = [self.unclear]
        if not owners:
            return self._stray_fault(cue)
        return next(filter(None, (self._owned_fault(cue, found, tight, len(owners)) for found in owners)), "")

    def _is_beside_the_point(self, cue: Cue, within: Phrase | None, describes: bool) -> bool:
        if self._is_at_home(within) if within else cue.everyday or self.reading.word(cue.start - 1) in WORDS["owned"]:
            return True
        repeated = any(sense in self.scenery for sense in cue.senses if sense.kind in MODIFIERS)
        return repeated and not (within and describes)

    def _is_the_objection(self, cue: Cue) -> bool:
        """As in "too pricey", or "I don't wear wool" of what has been said to be wool."""
        objection = self.moment.objection
        if objection is None:
            return False
        slot, items = objection.missed.slot, self.moment.ground.appearance.items
        theirs = (items[id_].attributes.get(slot) for id_ in objection.objects)
        facts = [SlotValue(slot=slot, value=value, span=None) for value in theirs if value is not None]
        too = self.reading.word(cue.start - 1) == "too" and any(sense.slot for sense in cue.senses)
        graded = any(sense.slot == slot and (sense.kind == "grade" or too) for sense in cue.senses)
        return graded or any(says(cue, fact, self.reading) for fact in facts)

    def _owned_fault(self, cue: Cue, found: Found, tight: bool, sharers: int) -> str:
        if count := count_of(cue):
            totals = (found.mention.objects, self.moment.utterance.objects, self.moment.among or ())
            right = count in (sharers, *map(len, totals)) or found.phrases[0].plural is None
            return "" if right and (found.mention.description.count or not found.mention.candidates) else CHANGES_ITEM
        senses = self.finder.details_in(cue)
        if not senses:
            if found.mention.candidates and tight:
                return TELLS_APART
            return "" if self._is_known_of(cue, found) else self._stray_fault(cue)
        if any(detail.sense in senses for detail in found.wanted) or self._is_action(cue, tight):
            return ""
        if cue.sense("end") and not self._is_extreme(cue) and self._is_about_right(senses[0], found):
            return ""
        if found.mention.candidates:
            return "" if any(self._fits_all(sense, found) for sense in senses) else TELLS_APART
        # "The right lamp for you"
        suitable = cue.everyday and cue.sense("side") and self.reading.word(found.phrases[0].end) == "for"
        return "" if suitable or any(self._leaves_it_clear(sense, found) for sense in senses) else CHANGES_ITEM

    def _is_action(self, cue: Cue, tight: bool) -> bool:
        """In "I found the lamp" and "put the lamp in my cart", these words do not describe the lamp."""
        if self.finder.is_no_detail(cue) or Sense("history", "carted") in cue.senses:
            return self.finder.is_no_detail(cue)
        if Sense("history", "other") in cue.senses:
            return not (tight and self.unclear)
        if tight or not cue.sense("history"):
            return False
        return self.moment.speaker == "assistant" or (
            self.unclear is None and not any(phrase.end == cue.start for phrase in self.phrases)
        )

    def _is_extreme(self, cue: Cue) -> bool:
        """Whether it picks one of a row, as "at the very back" does and "in the back" need not."""
        words = self.reading.words[max(cue.start - 3, 0) : cue.end]
        return bool(SIGNS["extreme"].places(words)) or any(map(is_superlative, words[-2:]))

    def _is_about_right(self, sense: Sense, found: Found) -> bool:
        fit = fit_of(sense, self.moment.ground)
        return bool(fit and not (found.mention.candidates or self._counts(found)) and found.meant <= fit.possible)

    def _fits_all(self, sense: Sense, found: Found) -> bool:
        fit = fit_of(sense, self.moment.ground)
        # Of two lamps on the left, "the one on the left" still picks one.
        if fit is None or sense.kind in ("side", "end") or not found.meant <= fit.sure:
            return False
        return not self._counts(found) or self._resolves(sense, found)

    def _leaves_it_clear(self, sense: Sense, found: Found) -> bool:
        description = found.mention.description
        if sense == Sense("rank", "1") and description.rank == 1:
            return True
        if sense == Sense("side", description.end or ""):
            return True  # "the leftmost lamp on the left"
        if sense.kind == "end":
            return not description.rank and self._resolves(sense, found)
        true = may_be_said_of(sense, found.meant, self.moment.ground)
        return true and (not self._counts(found) or self._resolves(sense, found))

    def _counts(self, found: Found) -> bool:
        """The second red lamp need not be the second lamp, though the second lamp is red."""
        return (found.mention.description.rank or 1) > 1

    def _resolves(self, sense: Sense, found: Found) -> bool:
        description = found.mention.description
        changed: Description
        if sense.kind == "value":
            look = tuple(part for part in description.look if part[0] != sense.slot)
            changed = description.model_copy(update={"look": (*look, (sense.slot, sense.meaning))})
        elif sense.kind == "end":
            # It is enough that the object is at that end of those that look like it.
            nouns = {self.moment.ground.appearance.noun(id_) for id_ in found.meant}
            look = description.look or tuple((self.moment.domain.noun, noun) for noun in sorted(nouns)[:1])
            changed = Description.model_validate(
                {"count": description.count, "look": look, "end": sense.meaning, "rank": 1}
            )
        else:
            return sense.kind != "history"
        return picks_the_same(changed, found.mention, self.moment)

    def _is_known_of(self, cue: Cue, found: Found) -> bool:
        """Whether it repeats a fact that has been told, or passes a fair remark on one: "the cheaper of the two"."""
        told = [value for value in (*self.moment.told, *self.moment.utterance.values) if value.objects]
        own = [value for value in told if found.meant <= Ids(value.objects)]
        if any(says(cue, value, self.reading) for value in own):
            return True
        grade = cue.sense("grade")
        if grade is None or grade.meaning not in self.moment.domain.slots[grade.slot].grades:
            return self._meets_told_search(cue, found)
        slot = self.moment.domain.slots[grade.slot]
        numbers = [float(value.value) for value in own if value.slot == grade.slot and isinstance(value.value, float)]
        rivals = [v.value for v in self.moment.utterance.values if v.slot == grade.slot and isinstance(v.value, float)]
        extreme = (min if slot.grades[grade.meaning].low is None else max)(rivals) if len(rivals) > 1 else None
        wish = Constraint(slot=grade.slot, operator="grade", value=grade.meaning)
        if numbers and (numbers[0] == extreme or self._all_meet(wish, found)):
            return True
        return self._meets_told_search(cue, found)

    def _meets_told_search(self, cue: Cue, found: Found) -> bool:
        wishes = [value for value in self.moment.told if not value.objects and says(cue, value, self.reading)]
        constraints = (
            Constraint.model_validate(wish.model_dump(include={"slot", "operator", "value"})) for wish in wishes
        )
        return any(self._all_meet(constraint, found) for constraint in constraints)

    def _all_meet(self, constraint: Constraint, found: Found) -> bool:
        slot, items = self.moment.domain.slots[constraint.slot], self.moment.ground.appearance.items
        return all(meets(slot, constraint, items[id_]) for id_ in found.meant)

    def _stray_fault(self, cue: Cue) -> str:
        """For a cue that describes none of the mentions."""
        moment, reading, utterance = self.moment, self.reading, self.moment.utterance
        if not cue.sense("value", "grade", "number"):
            narrows = moment.speaker == "user" and not utterance.mentions and cue.sense("side") and not cue.everyday
            return NOT_SAID if narrows else ""
        searches = moment.speaker == "user" and moment.turn.call and moment.turn.call.name in ("search", "similar")
        if not searches and all(sense.slot == WISH for sense in cue.senses):
            return ""  # "I'll take it, for the winter"
        if self._is_aside(cue) or self._is_a_gap(cue) or any(says(cue, wanted, reading) for wanted in moment.in_force):
            return ""
        asked = {name.slot for name in (*moment.turn.user.requested, *utterance.dropped)}
        if moment.speaker == "user" and any(sense.kind != "value" and sense.slot in asked for sense in cue.senses):
            return ""  # "Is it expensive?" asks for the price

        if any(says(cue, wanted, reading) for wanted in moment.former) and self._is_given_up(cue):
            return ""
        return "" if self._describes_the_topic(cue) else NOT_SAID

    def _is_aside(self, cue: Cue) -> bool:
        """A number that is about no item, as in "I have 10 minutes"."""
        if cue.amount is None:
            return False
        if cue.amount.unit is None:
            return cue.amount.number == 1 or self.reading.word(cue.end) in WORDS["asides"]
        wholly = cue.amount.number == 100 and cue.amount.unit.name in ("%", "percent")
        return wholly or (
            self.reading.word(cue.amount.end - 1) in WORDS["asides"] and not number_slots(cue, self.reading)
        )

    def _is_a_gap(self, cue: Cue) -> bool:
        """As in "$30 less": the difference of two figures that have been given."""
        values: tuple[SlotValue | Constraint, ...] = (*self.moment.utterance.values, *self.moment.in_force)
        return any(
            says_number(cue, one.slot, round(abs(one.value - other.value), 6), self.reading)
            for one, other in combinations(values, 2)
            if one.slot == other.slot and isinstance(one.value, float) and isinstance(other.value, float)
        )

    def _is_given_up(self, cue: Cue) -> bool:
        """As in "blue instead of red", "forget about red"."""
        clauses = self.reading.clauses
        signs = [
            sign.start
            for sign in self.reading.signs("indifference")
            if self.reading.words[sign.start] not in ("any", "anything", "all")
        ]
        signs += [negation.start for negation in self.reading.of_kind("negation")]
        return any(clauses[start] == clauses[cue.start] for start in signs)

    def _describes_the_topic(self, cue: Cue) -> bool:
        """As in "which lamp?" of candidates that are all lamps, or "both lamps" of the two that are compared."""
        moment = self.moment
        searches = moment.speaker == "user" and moment.utterance.intent is Intent.INFORM_GET
        objects = Ids(moment.utterance.objects) | (moment.among or Ids())
        if moment.speaker == "assistant" and moment.turn.user.intent is Intent.INFORM_GET and not objects:
            objects = Ids(moment.turn.user.objects)
        if not objects or (searches and not self.reading.is_noun(cue)):
            return False
        fits = (fit_of(sense, moment.ground) for sense in self.finder.details_in(cue))
        return any(fit and objects <= fit.sure for fit in fits)

    def _afterthoughts(self) -> Iterator[str]:
        """A second description, such as "the one on the right", could be meant of the unclear mention."""
        for found in self.finder.found:
            for phrase in found.phrases[1:]:
                cues = [cue for cue in phrase.cues if self.finder.details_in(cue) and not cue.everyday]
                repeats = any(map(self.reading.is_noun, cues)) and all(
                    any(detail.sense in cue.senses for cue in cues) for detail in found.wanted
                )
                if not (phrase.pronoun or repeats):
                    yield from (
                        self.reading.quote(cue)[1:-1]
                        for cue in cues
                        if cue not in self.used and not self.reading.is_noun(cue)
                    )

    def _unknown_details(self, found: Found) -> Iterator[str]:
        """Nothing can show that "the shiny lamp" or "the lamp with a dent" is as unclear as "the lamp"."""
        reading = self.reading
        original = set(words_of(self.moment.utterance.text))
        for phrase in found.phrases:
            yield from (word for word in phrase.unknown if word not in WORDS["praise"] and word not in original)
            place = phrase.end + 2 * (
                reading.words[phrase.end : phrase.end + 2] in (("over", "there"), ("over", "here"))
            )
            length = SIGNS["describing"].length_at(reading.words, place)
            place += length + (reading.word(place + length) in ("the", "a", "an"))
            word = reading.word(place)
            free = place not in reading.cue_at and not any(p.start <= place < p.end for p in self.phrases)
            known = original | WORDS["function"] | WORDS["owned"] | WORDS["praise"] | WORDS["places"]
            if length and not phrase.pronoun and free and word.isalpha() and word not in known:
                yield reading.text[slice(*reading.span(phrase.end, place + 1))]
