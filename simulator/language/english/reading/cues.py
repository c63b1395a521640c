"""A text as cues: the phrases in it that bear on labels, each with its meanings and its place."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise, zip_longest

from ontology.dialog import Span, Utterance
from simulator.language.english.reading.lexicon import Lexicon, Sense
from simulator.language.english.reading.numbers import Amount, amount_at
from simulator.language.english.reading.spelling import mended, mended_in_context
from simulator.language.english.reading.words import ENGLISH, SIGNS, WORDS, PhraseSet, Token, Words, tokens_of, words_of

SENTENCE_ENDS = frozenset(".?!;")
CLAUSE_ENDS = SENTENCE_ENDS | frozenset(",:()") | WORDS["conjunctions"]
BOUNDS = {side: {name: PhraseSet(said) for name, said in bounds.items()} for side, bounds in ENGLISH.bounds.items()}
NEGATED_BOUNDS = {"over": "at_most", "under": "at_least"}
BOUND_REACH = 4  # words between a bound and its number, as in "a minimum customer rating of 4"


@dataclass(eq=False)
class Cue:
    senses: tuple[Sense, ...]
    start: int  # in words
    end: int
    everyday: bool = False  # it may well mean something else
    amount: Amount | None = None
    operator: str = "is"

    def sense(self, *kinds: str) -> Sense | None:
        for sense in self.senses:
            if sense.kind in kinds:
                return sense
        return None


class Reading:
    """With an `original`, slips are mended, and the kinds of fixture that it mentions win over products so named.

    "Nothing over $50" sets a limit, unless the text `reports` what there is.
    """

    def __init__(self, text: str, lexicon: Lexicon, original: Utterance | None = None, reports: bool = False) -> None:
        self.text, self.lexicon, self._reports = text, lexicon, reports
        self.tokens = tokens_of(text)
        if original:
            self._mend(set(words_of(original.text)))
        self.words: Words = tuple(token.word for token in self.tokens)
        self.cues = [cue for cue in self._scan() if not self._is_a_verb(cue)]
        self._find_bounds()
        descriptions = [mention.description for mention in original.mentions] if original else []
        self._settle_places({kind for one in descriptions for kind in (one.fixture, one.landmark) if kind})
        self._settle_relations()
        self._settle_histories()
        self._settle_exclusions({one.without for one in descriptions if one.without})
        self.cue_at = {place: cue for cue in self.cues for place in range(cue.start, cue.end)}
        self.sentences = self._numbered(SENTENCE_ENDS)
        self.clauses = self._numbered(CLAUSE_ENDS)

    def word(self, place: int) -> str:
        return self.words[place] if 0 <= place < len(self.words) else "."

    def span(self, start: int, end: int) -> Span:
        return self.tokens[start].start, self.tokens[end - 1].end

    def mended_text(self) -> str:
        """With "teh", "ill" and "pls" spelled out."""
        text = self.text
        for (start, end), tokens in groupby(reversed(self.tokens), lambda token: (token.start, token.end)):
            meant = " ".join(reversed([token.word for token in tokens])).replace(" 's", "'s")
            if text[start:end].isalpha() and text[start:end].lower() != meant:
                text = text[:start] + (meant.capitalize() if text[start].isupper() else meant) + text[end:]
        return text

    def quote(self, words: Cue | range) -> str:
        end = words.stop if isinstance(words, range) else words.end
        return f"“{self.text[slice(*self.span(words.start, end))]}”"

    def signs(self, name: str) -> list[range]:
        return SIGNS[name].places(self.words)

    def of_kind(self, *kinds: str) -> list[Cue]:
        return [cue for cue in self.cues if cue.sense(*kinds)]

    def is_noun(self, cue: Cue) -> bool:
        return any(sense.kind == "value" and sense.slot == self.lexicon.domain.noun for sense in cue.senses)

    def possessive_in(self, cue: Cue) -> int | None:
        """The place of the anchor in a relation that holds its own, as "on its left" does."""
        return cue.start + 1 if cue.sense("relation") and self.word(cue.start + 1) in ("its", "their") else None

    def _is_a_verb(self, cue: Cue) -> bool:
        """As in "does that suit you?"."""
        return cue.everyday and self.is_noun(cue) and bool(SIGNS["verb_objects"].length_at((*self.words, "."), cue.end))

    def _mend(self, expected: set[str]) -> None:
        meant = [mended(token.word, expected, self.lexicon.vocabulary) for token in self.tokens]
        self.tokens = [
            Token(word, token.start, token.end)
            for token, whole in zip(self.tokens, mended_in_context(meant), strict=True)
            for word in ENGLISH.spellings.get(whole, whole).split()
        ]

    def _numbered(self, ends: frozenset[str]) -> list[int]:
        numbers, number = [], 0
        for place, word in enumerate(self.words):
            number += word in ends and place not in self.cue_at and self.word(place - 1) != "vs"
            numbers.append(number)
        return numbers

    def _scan(self) -> Iterator[Cue]:
        words, known, start = self.words, self.lexicon.senses, 0
        while start < len(words):
            end = self._phrase_end(start)
            if end - start > 1 and self._cuts_into_a_value(start, end):
                end = start
            amount = amount_at(words, start)
            if amount and amount.end > end:
                yield Cue((Sense("number", str(amount.number)),), start, amount.end, amount=amount)
                start = amount.end
            elif end > start:
                yield Cue(known[words[start:end]], start, end, words[start:end] in self.lexicon.everyday)
                start = end
            else:
                start += 1

    def _phrase_end(self, start: int) -> int:
        if self.words[start : start + 2] == ("one", "second") and self.word(start + 2) in ("from", "to", "on", "in"):
            return start + 1  # "the red one second from the left" asks nobody to wait
        ends = range(min(len(self.words), start + self.lexicon.longest), start, -1)
        return next((end for end in ends if self.words[start:end] in self.lexicon.senses), start)

    def _cuts_into_a_value(self, start: int, end: int) -> bool:
        """A turn of phrase such as "on the end" gives way to a value that starts with its last word."""
        known, reach = self.lexicon.senses, self._phrase_end(end - 1)
        general = not any(sense.slot for sense in known[self.words[start:end]])
        return general and reach > end and any(sense.kind == "value" for sense in known[self.words[end - 1 : reach]])

    def _find_bounds(self) -> None:
        """Takes "under", "or more" and the "not" of "not over" into their numbers."""
        floor = 0
        for cue in self.of_kind("number"):
            self._bound_after(cue, cue.end)
            if cue.operator == "is":
                self._bound_before(cue, floor)
            if cue.operator == "is" and self.word(cue.end) == ",":  # not so in "under $50, at least"
                self._bound_after(cue, cue.end + 1)
            floor = cue.end

    def _bound_after(self, cue: Cue, first: int) -> None:
        # The slot's name may come between: "16 GB of memory or more".
        name = next(
            (c for c in self.of_kind("name") if self.words[cue.end : c.start] in ((), ("of",)) and c.start >= cue.end),
            None,
        )
        for start in (first, *((name.end,) if name else ())):
            for operator, phrases in BOUNDS["after"].items():
                end = start + phrases.length_at(self.words, start)
                leads_on = self.word(end) in ("than", "a", "an", "the", "it") or (
                    end < len(self.words) and amount_at(self.words, end)
                )
                if end > start and not leads_on:
                    self._drop(start, end)
                    cue.operator, cue.end = operator, cue.end if name and start == name.end else end
                    return

    def _bound_before(self, cue: Cue, floor: int) -> None:
        opening = max((at + 1 for at in range(cue.start) if self.words[at] in CLAUSE_ENDS), default=0)
        floor = max(floor, opening)
        found = [
            (start + length, length, operator)
            for start in range(floor, cue.start)
            for operator, phrases in BOUNDS["before"].items()
            if (length := phrases.length_at(self.words, start)) and 0 <= cue.start - start - length <= BOUND_REACH
        ]
        if not found:
            return
        end, length, operator = max(found)
        between = [other for other in self.cues if end <= other.start < cue.start]
        if any(not other.sense("name") for other in between) or {"the", "there", "here"} & set(
            self.words[end : cue.start]
        ):
            return  # "the one under the lamp is $20"
        start = end - length
        cue.operator = operator
        negation = next((c for c in reversed(self.of_kind("negation")) if floor <= c.start < start), None)
        # In "we have no lamps over $50" it is the lamps that are denied.
        if negation and operator in NEGATED_BOUNDS and not self._reports and self._denies_bound(negation, start):
            cue.operator = NEGATED_BOUNDS[operator]
            self.cues.remove(negation)
            start = negation.start if negation.end == start else start
        self._drop(start, end)
        if not between:
            cue.start = start

    def _denies_bound(self, negation: Cue, start: int) -> bool:
        between = self.words[negation.end : start]
        things = [c for c in self.cues if negation.end <= c.start < start and (c.sense("value") or c.sense("head"))]
        wishes = {"want", "spend", "pay", "go", "afford"} & set(between)
        return bool(wishes) or not (things or {"have", "see", "find", "here", "them", "those", "these"} & set(between))

    def _drop(self, start: int, end: int) -> None:
        self.cues = [cue for cue in self.cues if cue.amount or cue.end <= start or cue.start >= end]

    def _settle_places(self, expected: Collection[str]) -> None:
        """A fixture's name is a place if that is expected, or if it follows a preposition and is no product's."""
        for cue in self.of_kind("place"):
            places = tuple(sense for sense in cue.senses if sense.kind == "place")
            start, noun = self._preposition_before(cue), self.is_noun(cue) or cue.sense("thing")
            is_expected, led = any(place.meaning in expected for place in places), start is not None
            if (is_expected and led) if noun else (is_expected or led):
                cue.senses, cue.everyday = places, cue.everyday or not led
                self.cues = [c for c in self.cues if not (start in range(c.start, c.end) and self._is_link(c))]
            else:
                cue.senses = tuple(sense for sense in cue.senses if sense not in places)
        self.cues = [cue for cue in self.cues if cue.senses]

    def _settle_relations(self) -> None:
        """A relation needs a thing after it: "on the left of the rack" is only a side."""
        for cue, following in zip_longest(self.cues, self.cues[1:]):
            if (relation := cue.sense("relation")) and not self._thing_follows(cue, following):
                side = relation.meaning.removesuffix("_of")
                cue.senses = (Sense("side", side),) if side in ("left", "right") else ()
                if self.words[cue.start - 1 : cue.end] == ("the", "near"):
                    cue.senses = (Sense("end", "near"),)
        self.cues = [cue for cue in self.cues if cue.senses]

    def _settle_histories(self) -> None:
        """In "not what I asked for" it is a search that was asked, and no question about a thing."""
        for cue in self.of_kind("history"):
            if self.word(cue.start - 1) == "what" and "for" in (self.word(cue.end - 1), self.word(cue.end)):
                cue.senses = tuple(sense for sense in cue.senses if sense != Sense("history", "asked"))
        self.cues = [cue for cue in self.cues if cue.senses]

    def _settle_exclusions(self, expected: Collection[tuple[str, str]]) -> None:
        """Makes one cue of "not red" or "not the red one", where that is expected of a mention."""
        for denial, value in pairwise(self.cues[:]):
            lacked = [
                Sense("without", one.meaning, one.slot) for one in value.senses if (one.slot, one.meaning) in expected
            ]
            between = self.words[denial.end : value.start]
            if lacked and denial.sense("negation") and {"the", "a", "in", "have", "any"}.issuperset(between):
                end = value.end + ("the" in between and self.word(value.end) in ("one", "ones", "pair"))
                self._drop(value.start, end)
                denial.senses, denial.end = tuple(lacked), end

    def _is_link(self, cue: Cue) -> bool:
        relation = cue.sense("relation")
        if relation:
            return relation.meaning not in ("left_of", "right_of")
        return self.words[cue.start] in ("closest", "nearest", "closer", "nearer")

    def _preposition_before(self, cue: Cue) -> int | None:
        for place in range(cue.start - 1, max(cue.start - 5, -1), -1):
            word = self.words[place]
            if word in WORDS["places"] or word in ("under", "below", "behind", "above", "closest", "nearest"):
                return place - (word == "to" and self.word(place - 1) in ("closest", "nearest", "closer", "nearer"))
            if word in CLAUSE_ENDS or word in WORDS["function"]:
                break
        return None

    def _thing_follows(self, cue: Cue, following: Cue | None) -> bool:
        if self.possessive_in(cue):
            return True
        if following is None or following.start - cue.end > 3 or following.sense("place", "name", "idiom"):
            return False
        between = self.words[cue.end : following.start]
        determined = bool(between) and between[0] in WORDS["definite"] | WORDS["indefinite"]
        said = self.words[cue.start : cue.end]
        if said == ("close", "to") and self.word(cue.start - 1) in ("something", "anything", "else"):
            return False  # it asks for a likeness
        if said in (("by",), ("over",), ("right", "over"), ("near",), ("close", "to")):
            if not between and self.words[following.start] in ("it", "them"):
                return said not in (("by",), ("over",))  # "go over it"
            return determined and following.sense("value", "head", "thing", "end", "rank") is not None
        return not CLAUSE_ENDS.intersection(between)
