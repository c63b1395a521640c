"""The stretches of an utterance that say a thing, a place, a search or a request."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from ontology.dialog import Mention, Span, Utterance
from simulator.language.english.reading.cues import Cue, Reading
from simulator.language.english.reading.phrases import Phrase, phrases_of
from simulator.language.english.reading.words import WORDS
from simulator.language.interface import Lost, found_span

SPATIAL = ("place", "side", "end", "relation")
HEDGES = {"over", "just", "directly"}  # a place is as right without them
PLACE_OPENERS = (WORDS["places"] - {"of"}) | HEDGES | {"close", "closest", "nearest", "next"}
REASONS = {"match", "matches", "fit", "fits", "meet", "meets", "qualifies", "qualify", "because", "since"}


class EnglishExcerpts:
    def __init__(self, utterance: Utterance, reading: Reading) -> None:
        self.utterance, self.reading = utterance, reading

    def thing(self, mention: Mention, following: Mention | None) -> list[Span]:
        """Whole, without what follows its noun, and joined to the next by "and"."""
        (start, end), stretches = self._extent(mention), []
        if following:
            next_start, next_end = self._extent(following)
            if self.utterance.text[end:next_start].strip(", ") in ("and", "or"):
                stretches.append((start, next_end))
        if not self._head(mention).pronoun:
            stretches += [(start, end), *self._short_form(mention)]
        return stretches

    def place(self, mention: Mention) -> list[Span]:
        """Where a mention puts its objects: all of that, and each part, as in "on the rack" and "on the left"."""
        reading, anchor = self.reading, self.utterance.anchor_of(mention)
        if not (cues := self._place_cues(mention)):
            return []
        head = self._head(mention)
        rank = next((cue for cue in self._own_cues(mention, "rank") if mention.description.end), None)
        parts: list[Span] = []
        variants, floor = [], head.end
        for cue in cues:
            opener = next(
                (place for place in range(floor, cue.start) if reading.words[place] in PLACE_OPENERS), cue.start
            )
            if rank and cue.sense("end", "side"):
                opener, rank = min(opener, rank.start), None  # "second lamp from the left"
            start, end = reading.span(opener, cue.end)
            ends = [end]
            if anchor and cue.sense("relation"):
                ends = [last for _, last in (self._extent(anchor), *self._short_form(anchor))]
            hedged = opener < cue.start and reading.words[opener] in HEDGES
            starts = [start, reading.tokens[opener + 1].start] if hedged else [start]
            if opener < cue.start or not cue.sense("place"):  # a fixture's bare name is no place
                variants += [(first, last) for first in starts for last in ends]
            if cue.start >= head.end:
                parts.append((start, ends[0]))
                floor = cue.end
        stretches = [(parts[0][0], parts[-1][1]), *variants] if parts else variants
        if not stretches or any(first >= last for first, last in stretches):
            raise Lost
        return stretches

    def _place_cues(self, mention: Mention) -> list[Cue]:
        reading, told = self.reading, mention.description
        mentions = [one.span for one in self.utterance.mentions if one.span]
        sure = [cue for cue in reading.of_kind(*SPATIAL) if not cue.everyday and reading.word(cue.end) != "place"]
        if not self.utterance.families and not all(_within(reading, cue, mentions) for cue in sure):
            raise Lost  # said apart from its mention, and not as in "come to the right place"
        if not told.says_where:
            return [cue for cue in self._own_cues(mention, *SPATIAL) if not cue.everyday] if mention.span else []
        cues = self._own_cues(mention, *SPATIAL)
        if not cues or bool(told.anchor) != any(cue.sense("relation") for cue in cues):
            raise Lost
        return _whole_places(cues, reading)

    def _own_cues(self, mention: Mention, *kinds: str) -> list[Cue]:
        """Those of the mention, and not of its anchor."""
        reading, anchor = self.reading, self.utterance.anchor_of(mention)
        cues = [cue for cue in reading.of_kind(*kinds) if _within(reading, cue, [found_span(mention)])]
        return [cue for cue in cues if not (anchor and _within(reading, cue, [found_span(anchor)]))]

    def search(self) -> list[Span]:
        """The stretch that holds its constraints, if it has any."""
        said, text = sorted(map(found_span, self.utterance.values)), self.utterance.text
        if any(mark in text[end:start] for (_, end), (start, _) in pairwise(said) for mark in ".?!"):
            raise Lost
        return [(said[0][0], said[-1][1])] if said else []

    def request(self) -> list[Span]:
        """From the sentence in which the request starts, and whole."""
        sentences = list(_sentences(self.reading))
        if not (said := [found_span(label) for label in self.utterance.labels]):
            if not self.utterance.families:
                raise Lost
            said = sentences[-1:]  # where a template says "What else do you have?"
        first = next(start for start, end in sentences if end > min(said)[0])
        stretches = [(first, sentences[-1][1]), (sentences[0][0], sentences[-1][1])]
        if not self.utterance.mentions:  # a search is whole in its own sentences, which "I like that one" is not
            stretches.insert(0, (first, next(end for start, end in reversed(sentences) if start <= max(said)[0])))
        return stretches

    def refusal(self) -> list[Span]:
        """Where the assistant says that nothing fits or can be pointed out: from that clause on, and its sentence."""
        reading = self.reading
        signs = [sign.start for name in ("hidden", "lacking") for sign in reading.signs(name)]
        stretches = []
        for place in sorted({*signs, *(cue.start for cue in reading.of_kind("negation"))}):
            start, end = _sentence_at(reading, place)
            stretches += [(_clause_start(reading, place), end), (start, end)]
        if not stretches:
            raise Lost
        return stretches

    def rationale(self) -> list[Span]:
        """The assistant's own reasons for an offer, as in "if you want a lamp" and "matches your request"."""
        reading, offered = self.reading, [found_span(one) for one in self.utterance.mentions if one.role == "target"]
        starts, stretches = [token.start for token in reading.tokens], []
        for start, end in self.search():
            opening = _clause_start(reading, sum(one < start for one in starts))
            if end <= offered[0][0] and reading.words[starts.index(opening)] in ("if", "since", "because"):
                stretches.append((opening, end))
            elif end <= offered[0][0] and len(self.utterance.values) > 1:
                stretches.append((start, end))
        for place in (place for place, word in enumerate(reading.words) if word in REASONS):
            opening, end = _sentence_at(reading, place)
            if subjects := [last for _, last in offered if opening < last <= starts[place]]:
                first = next(one for one in reading.tokens if one.start >= max(subjects) and one.word.isalnum())
                stretches.append((first.start, end))
        return stretches

    def _extent(self, mention: Mention) -> Span:
        """The span that is found again in a paraphrase may stop short, at "the one I asked" or "the one I showed"."""
        reading, (start, end) = self.reading, found_span(mention)
        for cue in reading.of_kind("history"):
            if reading.tokens[cue.end - 1].end == end and reading.word(cue.end) in ("about", "you", "me"):
                return start, reading.tokens[cue.end].end
        return start, end

    def _head(self, mention: Mention) -> Phrase:
        """The mention from its determiner to its noun."""
        reading = self.reading
        for phrase in phrases_of(reading):
            if reading.words[phrase.start : phrase.start + 2] in (("both", "the"), ("both", "that")):  # ... and another
                phrase.start += 1
            if (phrase.determiner or phrase.tight or phrase.pronoun) and _within(
                reading, phrase, [found_span(mention)]
            ):
                return phrase
        raise Lost

    def _short_form(self, mention: Mention) -> list[Span]:
        """The head, unless it says too little by itself, as "the one" and "the second lamp" do."""
        head = self._head(mention)
        stands_alone = any(cue.sense("value") for cue in head.tight) and not any(
            cue.sense("rank") for cue in head.tight
        )
        return [self.reading.span(head.start, head.end)] if stands_alone else []


def _whole_places(cues: Sequence[Cue], reading: Reading) -> list[Cue]:
    """The left wall is one place, of which "on the left" is no part; so is the top row of the wall."""
    whole: list[Cue] = []
    for cue in cues:
        end = cue.end + (reading.word(cue.end) in ("row", "shelf") and cue.end not in reading.cue_at)
        last = whole[-1] if whole else None
        runs_on = last and reading.words[last.end : cue.start] in ((), ("of", "the"))
        if last and runs_on and not last.sense("relation") and reading.words[cue.start] not in PLACE_OPENERS:
            whole[-1] = replace(last, end=end)
        else:
            whole.append(replace(cue, end=end))
    return whole


def _sentences(reading: Reading) -> Iterator[Span]:
    """Without the marks that end them."""
    by_sentence: dict[int, list[int]] = {}
    for place, word in enumerate(reading.words):
        if place in reading.cue_at or any(map(str.isalnum, word)):
            by_sentence.setdefault(reading.sentences[place], []).append(place)
    return (reading.span(words[0], words[-1] + 1) for words in by_sentence.values())


def _sentence_at(reading: Reading, place: int) -> Span:
    return next(sentence for sentence in _sentences(reading) if sentence[1] > reading.tokens[place].start)


def _clause_start(reading: Reading, place: int) -> int:
    opening = reading.clauses.index(reading.clauses[place])
    opening += opening < place and (
        reading.words[opening] in WORDS["conjunctions"] or not reading.words[opening].isalnum()
    )
    return reading.tokens[opening].start


def _within(reading: Reading, words: Cue | Phrase, stretches: Sequence[Span]) -> bool:
    first, last = reading.span(words.start, words.end)
    return any(start <= first and last <= end for start, end in stretches)
