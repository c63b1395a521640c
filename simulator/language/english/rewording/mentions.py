"""Finding each mention of an utterance again among the noun phrases of its rewording."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ontology.description import Description
from ontology.dialog import Mention, Span
from ontology.matching import names
from simulator.dialog.replay import Moment
from simulator.language.english.reading.cues import Cue, Reading
from simulator.language.english.reading.lexicon import Sense
from simulator.language.english.reading.phrases import Phrase, count_of
from simulator.language.english.rewording.details import Detail, details_of, fit_of, may_be_said_of, picks_the_same
from simulator.language.english.rewording.purpose import CART
from simulator.perception.fit import Ids

DETAILS = ("value", "side", "end", "rank", "place", "history", "pose", "without", "vague")

# How well a phrase stands for a mention: the first six count for it, the others against.
DETAIL_SAID = 1
POINTS_TOO = NAMES_A_THING = HAS_AN_ANCHOR = SAME_RELATION = ANCHORS_IN_SAME_RELATION = 0.5
DETAIL_MISSING = 0.5
TRUE_EXTRA, FALSE_EXTRA = 0.1, 0.7
WRONG_NUMBER = 0.2
INDEFINITE = 0.4
WRONG_ROLE = 1.2  # an anchor's phrase for a target, or the reverse
OUT_OF_ORDER = 0.01  # only breaks ties
CORNERS = ("top", "bottom", "upper", "lower", "front", "back")


@dataclass(eq=False)
class Found:
    """A mention, and the words that stand for it."""

    mention: Mention
    wanted: list[Detail]
    target: "Found | None" = None  # whose anchor it is
    phrases: list[Phrase] = field(default_factory=list)  # the main one first
    used: list[Cue] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    said: list[Sense] = field(default_factory=list)  # the wanted details that are there, in so many words or not

    @property
    def cues(self) -> list[Cue]:
        return [cue for phrase in self.phrases for cue in phrase.cues]

    @property
    def link(self) -> Cue | None:
        """The words that make it an anchor."""
        return next((phrase.relation for phrase in self.phrases if phrase.relation), None)

    @property
    def meant(self) -> Ids:
        return Ids(self.mention.candidates or self.mention.objects)

    @property
    def points(self) -> bool:
        return self.mention.description.pointing or self.mention.description.history == "pronoun"


class MentionFinder:
    def __init__(self, moment: Moment, reading: Reading, phrases: list[Phrase]) -> None:
        self.moment, self.reading = moment, reading
        self.phrases = [phrase for phrase in phrases if not (phrase.owned or self.is_foreign(phrase))]
        mentions = moment.utterance.mentions
        self.found = [Found(mention, details_of(mention.description, moment.domain)) for mention in mentions]
        for found, following in zip(self.found, self.found[1:], strict=False):
            if found.mention.description.anchor:
                following.target = found
        self._give_main_phrases()
        self._give_other_phrases()
        for found in reversed(self.found):  # an anchor takes its own words before its target borrows any
            self._tick_off(found)

    def is_foreign(self, phrase: Phrase) -> bool:
        """It names a thing that is not sold here, and is not short for one that is spoken of, as "table" may be."""
        thing, noun = phrase.thing and phrase.thing.sense("thing"), self.moment.ground.appearance.noun
        sorts = [noun(id_) for mention in self.moment.utterance.mentions for id_ in mention.objects]
        return bool(thing and not any(thing.meaning in sort.split() for sort in sorts))

    def is_no_detail(self, cue: Cue) -> bool:
        """Not here: "in my cart" in a purchase, "the first is" in an offer, "the closest" where nothing matches."""
        call, following = self.moment.turn.call, self.reading.cue_at.get(cue.end)
        if self.moment.utterance.intent in CART:
            return Sense("history", "carted") in cue.senses or Sense("place", "counter") in cue.senses
        if self.moment.speaker == "user" or call is None or call.name in ("lookup", "sift"):
            return False
        nearest = not call.found and self.reading.words[cue.start : cue.end] in (("closest",), ("nearest",))
        counts = cue.sense("rank") and not any(other.sense("end") for other in self.reading.cues)
        return bool(nearest or counts) and not (following and following.sense("value"))

    def owners(self, cue: Cue) -> list[Found]:
        return [found for found in self.found if cue in found.cues]

    def anchor(self, found: Found) -> Found | None:
        return next((other for other in self.found if other.target is found), None)

    def span(self, found: Found) -> Span | None:
        if not found.phrases or found.missing:
            return None
        main, anchor = found.phrases[0], self.anchor(found)
        parts: list[Cue | Phrase] = [main, *found.used]
        if anchor:
            parts += [*anchor.phrases[:1], *anchor.used]
        sentences = self.reading.sentences
        ends = [part.end for part in parts if sentences[part.start] == sentences[main.start]]
        return self.reading.span(main.start, max(ends))

    def _give_main_phrases(self) -> None:
        pairs = [
            (score - OUT_OF_ORDER * abs(place / len(self.found) - order / len(self.phrases)), found, phrase)
            for place, found in enumerate(self.found)
            for order, phrase in enumerate(self.phrases)
            if (score := self._score(found, phrase)) is not None
        ]
        pairs.sort(key=lambda pair: -pair[0])
        taken: set[Phrase] = set()
        for _, found, phrase in pairs:
            # "The red and blue lamps" stands for two mentions.
            several = phrase.plural or "or" in self.reading.words[phrase.start : phrase.end]
            shared = several and not phrase.pronoun and all(self._says(d, phrase.cues) for d in found.wanted)
            if not found.phrases and (phrase not in taken or (shared and not self._has_a_free_match(found, taken))):
                found.phrases.append(phrase)
                taken.add(phrase)

    def _has_a_free_match(self, found: Found, taken: set[Phrase]) -> bool:
        free = (phrase for phrase in self.phrases if phrase not in taken and not phrase.indefinite)
        return any(all(self._says(detail, phrase.cues) for detail in found.wanted) for phrase in free)

    def _score(self, found: Found, phrase: Phrase) -> float | None:
        said = [
            self._says(detail, phrase.cues) or self._stand_in(detail, found, phrase.cues) for detail in found.wanted
        ]
        used = {cue for cues in said for cue in cues}
        description = found.mention.description
        only_a_noun = all(detail.sense.slot == self.moment.domain.noun for detail in found.wanted)
        if found.points:
            if phrase.indefinite or not (phrase.pronoun or phrase.determiner):
                return None
            score = POINTS_TOO * (phrase.pronoun or not phrase.tight) + DETAIL_SAID * bool(used)
        elif used:
            score = sum(DETAIL_SAID if cues else -DETAIL_MISSING for cues in said)
        elif description.anchor and only_a_noun:  # "the one beside the lamp"
            score = NAMES_A_THING * (not phrase.pronoun) - DETAIL_MISSING * len(found.wanted)
        else:  # "it", or another description
            is_false = not all(self.is_true(cue, found) for cue in phrase.tight if cue.sense("value"))
            if is_false or phrase.indefinite or bool(phrase.relation) != bool(found.target):
                return None
            score = -DETAIL_MISSING * (len(found.wanted) + 1) + NAMES_A_THING * bool(phrase.tight)
        extras = [cue for cue in phrase.cues if cue not in used and not cue.everyday and self.details_in(cue)]
        extras = [cue for cue in extras if not self.is_no_detail(cue)]
        score -= sum(TRUE_EXTRA if self.is_true(cue, found) else FALSE_EXTRA for cue in extras)
        following = next((other for other in self.phrases if other.start > phrase.start), None)
        if description.anchor and following and following.relation:
            score += HAS_AN_ANCHOR + SAME_RELATION * _says_relation(following.relation, description)
        if found.target and phrase.relation:
            score += ANCHORS_IN_SAME_RELATION * _says_relation(phrase.relation, found.target.mention.description)
        score -= WRONG_NUMBER * (phrase.plural is (description.count == 1))
        return score - INDEFINITE * phrase.indefinite - WRONG_ROLE * (bool(phrase.relation) != bool(found.target))

    def details_in(self, cue: Cue) -> list[Sense]:
        """The senses in which the cue could describe an object to someone who looks at it."""
        slots = self.moment.domain.slots
        return [s for s in cue.senses if s.kind in DETAILS and (s.kind != "value" or slots[s.slot].visible)]

    def is_true(self, cue: Cue, found: Found) -> bool:
        senses = self.details_in(cue)
        if any(detail.sense in senses for detail in found.wanted):
            return True
        return any(may_be_said_of(sense, found.meant, self.moment.ground) for sense in senses)

    def _give_other_phrases(self) -> None:
        """A thing may be spoken of twice: "that lamp, the red one", "I like the lamp. It's on the left"."""
        placed = [found for found in self.found if found.phrases]
        for phrase in self.phrases:
            if any(phrase in found.phrases for found in placed):
                continue
            if phrase.relation:  # "Remember the rug? I mean the lamp next to it."
                unlinked = [
                    one for one in placed if one.target and not one.link and one.phrases[0].start < phrase.start
                ]
                if phrase.pronoun and unlinked:
                    unlinked[0].phrases.append(phrase)
                continue
            before = [found for found in placed if any(other.start < phrase.start for other in found.phrases)]
            before.sort(key=lambda f: (bool(f.target), -max(p.start for p in f.phrases if p.start < phrase.start)))
            for found in (*before, *placed):
                cues = [cue for cue in phrase.cues if self.details_in(cue) and not cue.everyday]
                supplies = any(self._says(d, phrase.cues) and not self._says(d, found.cues) for d in found.wanted)
                if (supplies or not phrase.indefinite) and all(self.is_true(cue, found) for cue in cues):
                    found.phrases.append(phrase)
                    break

    def _says(self, detail: Detail, cues: list[Cue]) -> list[Cue]:
        """The cues that say the detail; none if it is not said."""
        kind, meaning, slot = detail.sense
        for cue in cues:
            if detail.sense in cue.senses and (not cue.everyday or kind not in ("side", "end") or self._is_placed(cue)):
                return [cue]
            if kind == "count" and count_of(cue) == int(meaning):
                return [cue]
        for cue in cues:
            if kind == "value" and any(
                said.slot == slot and names(self.moment.domain.slots[slot], meaning, said.meaning)
                for said in cue.senses
            ):
                return [cue]
        if kind == "end":  # "the second lamp on the left", "the farthest lamp to the left"
            sides = [cue for cue in cues if Sense("side", meaning) in cue.senses]
            counters = [cue for cue in cues if cue.sense("rank") or Sense("end", "far") in cue.senses]
            if sides and counters:
                return [sides[0], counters[0]]
        return []

    def _is_placed(self, cue: Cue) -> bool:
        """Whether a word such as "right" or "back" stands where it must mean a place."""
        following = self.reading.cue_at.get(cue.end)
        return (
            any(cue in phrase.tight for phrase in self.phrases)
            or self.reading.word(cue.start - 1) in ("the", "is", "'s", "are", "very", *CORNERS)
            or self.reading.words[cue.start].endswith("est")
            or cue.end - cue.start > 1
            or bool(following and following.sense("place"))
        )

    def _tick_off(self, found: Found) -> None:
        anchor = self.anchor(found)
        if not found.phrases:
            found.missing = [detail.words for detail in found.wanted] or ["a word for it, such as “that one”"]
            return
        cues = found.cues + (
            [cue for p in anchor.phrases for cue in p.loose if cue not in anchor.used] if anchor else []
        )
        for detail in found.wanted:
            said = self._says(detail, cues) or self._stand_in(detail, found, cues) or self._said_of_all(detail, found)
            found.used += said
            if said or self._goes_without_saying(detail, found):
                found.said += [detail.sense]
            else:
                found.missing.append(detail.words)
        if anchor:
            self._tick_off_relation(found, anchor)

    def _tick_off_relation(self, found: Found, anchor: Found) -> None:
        relation = found.mention.description.relation or ""
        link = anchor.link
        if link and Sense("relation", relation) in link.senses:
            found.used.append(link)
        else:
            side = relation.removesuffix("_of")
            words = f"to the {side} of" if side in ("left", "right") else relation.replace("_", " ")
            found.missing.append(f"“{words}” the other item, in that order")

    def _stand_in(self, detail: Detail, found: Found, cues: list[Cue]) -> list[Cue]:
        """Such as "on the left" for "leftmost" or "from earlier" for "you showed me", if it picks the same objects."""
        kind, meaning, _ = detail.sense
        description = found.mention.description
        for cue in cues:
            changed: Description | None = None
            if kind == "history" and (history := cue.sense("history")):
                changed = description.model_copy(update={"history": history.meaning})
            elif kind == "side" and Sense("end", meaning) in cue.senses and not description.end:
                changed = description.model_copy(update={"side": None, "end": meaning, "rank": 1})
            elif kind == "end" and Sense("side", meaning) in cue.senses and description.rank == 1:
                changed = description.model_copy(update={"side": meaning, "end": None, "rank": None})
            if changed and picks_the_same(changed, found.mention, self.moment):
                return [cue]
        return []

    def _said_of_all(self, detail: Detail, found: Found) -> list[Cue]:
        """As in "on the wall, this lamp and that one" or "the first or the second one that I showed you"."""
        if (
            detail.sense.kind not in ("place", "history")
            or found.target
            or any(cue.sense(detail.sense.kind) for cue in found.cues)
        ):
            return []
        mains = [other.phrases[0] for other in self.found if other.phrases and not other.target]
        own = found.phrases[0]
        fronted = [cue for cue in self.reading.cues if cue.start < min(main.start for main in mains)]
        neighbours = [main for main in mains if self.reading.words[own.end : main.start] in (("and",), ("or",))]
        return self._says(detail, fronted + [cue for main in neighbours for cue in main.loose])

    def _goes_without_saying(self, detail: Detail, found: Found) -> bool:
        """In "the red lamp and the blue one", both are lamps."""
        if detail.sense.kind == "count":
            return found.points and not found.mention.candidates
        if detail.sense.slot != self.moment.domain.noun or any(map(self.reading.is_noun, found.cues)):
            return False
        nouns = [cue for phrase in self.phrases for cue in phrase.tight if self.reading.is_noun(cue)]
        main = found.phrases[0]
        headless = self.reading.cue_at.get(main.end - 1) in main.tight  # "the red and the blue lamp"
        nearest = [cue for cue in nouns if cue.start < main.start][-1:] or (nouns[:1] if headless else [])
        heads = [one.phrases[0] for one in self.found if one.phrases and not one.target]
        nearest += [cue for head in heads if head.start < main.start for cue in head.tight if cue in nouns][-1:]
        if any(detail.sense in cue.senses for cue in nearest):
            return True
        # An answer need not repeat the noun that all the candidates share.
        fit = fit_of(detail.sense, self.moment.ground)
        among = self.moment.among if self.moment.speaker == "user" and not found.target else None
        return bool(among and fit and among <= fit.sure)

    def number_faults(self, found: Found) -> Iterator[str]:
        if not found.phrases:
            return
        count = found.mention.description.count
        shared = any(other is not found and found.phrases[0] in other.phrases for other in self.found)
        numbers = {phrase.plural for phrase in found.phrases if phrase is found.phrases[0] or not phrase.pronoun}
        if shared or None in numbers or found.meant & self.moment.ground.appearance.pairs:
            return
        if (count != 1) not in numbers:
            yield "that it is one item" if count == 1 else "that there are several"


def _says_relation(cue: Cue, description: Description) -> bool:
    return Sense("relation", description.relation or "") in cue.senses
