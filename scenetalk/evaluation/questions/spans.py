"""The stretches of text that say a thing, a place, a wish or a request, in template words or a paraphrase.

Each function gives its plainest answer first. Where some right answer cannot be found, it raises `Lost`.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, zip_longest

from ontology.dialog import Label, SlotValue, Span
from ontology.questions import Answer
from paraphrase_ui.checker.english import WORDS
from paraphrase_ui.checker.phrases import Phrase, phrases_of
from paraphrase_ui.checker.reading import Cue, Reading
from paraphrase_ui.checker.setting import anchor_of
from scenetalk.evaluation.questions.talk import Exchange, Said, Talk

SPATIAL = ("place", "side", "end", "relation")
HEDGES = {"over", "just", "directly"}  # a place is as right without them
PLACE_OPENERS = (WORDS["places"] - {"of"}) | HEDGES | {"close", "closest", "nearest", "next"}
REASONS = {"match", "matches", "fit", "fits", "meet", "meets", "qualifies", "qualify", "because", "since"}


class Lost(Exception):
    """A paraphrase says it in a way that no span can be trusted to hold."""


def span_of(label: Label) -> Span:
    if label.span is None:
        raise Lost
    return label.span


def speaker(talk: Talk, line: int) -> list[Answer]:
    return [talk.passage.speaker_answer(line)]


def labels(talk: Talk, said: Sequence[tuple[int, Label]]) -> list[Answer]:
    return [talk.passage.span_answer(line, span_of(label)) for line, label in said]


def bounds(talk: Talk, said: Sequence[tuple[int, SlotValue]]) -> list[Answer]:
    """Such as "under $80", and "$80"."""
    answers = labels(talk, said)
    for line, bound in said:
        amount = talk.domain.slots[bound.slot].amount(bound.value) if isinstance(bound.value, float) else ""
        if amount and (start := talk.utterances[line].text.find(amount, *span_of(bound))) >= 0:
            answers += _answers(talk, line, [(start, start + len(amount))])
    return answers


def things(talk: Talk, objects: Collection[int], exchange: Exchange) -> list[Answer]:
    """Every mention of these objects and no other: whole, without what follows its noun, and joined by "and".

    Nothing, unless the words of the exchange lead to a description of each object.
    """
    own = [said for said in talk.mentions if set(said.mention.objects) <= set(objects) and not said.is_bare]
    threads = [one for line in exchange.lines for said in talk.targets(line) for one in talk.thread(said)]
    evident = [said for said in own if said in threads]
    if {id_ for said in evident for id_ in said.mention.objects} != set(objects):
        return []
    answers = []
    for said, following in zip_longest(own, own[1:]):
        start, end = _extent(talk, said)
        if following and following.line == said.line:
            next_start, next_end = _extent(talk, following)
            if talk.utterances[said.line].text[end:next_start].strip(", ") in ("and", "or"):
                answers += _answers(talk, said.line, [(start, next_end)])
        if not _head(talk, said).pronoun:
            answers += _answers(talk, said.line, [(start, end), *_short_form(talk, said)])
    return sorted(answers, key=lambda answer: all(answer.utterance != said.line for said in evident))


def places(talk: Talk, said: Said) -> list[Answer]:
    """Where a mention puts its objects: all of that, and each part, as in "on the rack" and "on the left"."""
    reading, anchor = talk.reading(said.line), anchor_of(said.mention, talk.utterances[said.line])
    if not (cues := _place_cues(talk, said)):
        return []
    head = _head(talk, said)
    rank = next((cue for cue in _own_cues(talk, said, "rank") if said.mention.description.end), None)
    parts: list[Span] = []
    variants, floor = [], head.end
    for cue in cues:
        opener = next((place for place in range(floor, cue.start) if reading.words[place] in PLACE_OPENERS), cue.start)
        if rank and cue.sense("end", "side"):
            opener, rank = min(opener, rank.start), None  # "second lamp from the left"
        start, end = reading.span(opener, cue.end)
        ends = [end]
        if anchor and cue.sense("relation"):
            by = Said(said.line, anchor)
            ends = [last for _, last in (_extent(talk, by), *_short_form(talk, by))]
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
    return _answers(talk, said.line, stretches)


def _place_cues(talk: Talk, said: Said) -> list[Cue]:
    reading, told = talk.reading(said.line), said.mention.description
    mentions = [one.span for one in talk.utterances[said.line].mentions if one.span]
    sure = [cue for cue in reading.of_kind(*SPATIAL) if not cue.everyday and reading.word(cue.end) != "place"]
    if not all(_within(reading, cue, mentions) for cue in sure):
        raise Lost  # said apart from its mention, and not as in "come to the right place"
    if not (told.fixture or told.landmark or told.side or told.end or told.anchor):
        return [cue for cue in _own_cues(talk, said, *SPATIAL) if not cue.everyday] if said.mention.span else []
    cues = _own_cues(talk, said, *SPATIAL)
    if not cues or bool(told.anchor) != any(cue.sense("relation") for cue in cues):
        raise Lost
    return cues


def _own_cues(talk: Talk, said: Said, *kinds: str) -> list[Cue]:
    """Those of the mention, and not of its anchor."""
    reading, anchor = talk.reading(said.line), anchor_of(said.mention, talk.utterances[said.line])
    cues = [cue for cue in reading.of_kind(*kinds) if _within(reading, cue, [span_of(said.mention)])]
    return [cue for cue in cues if not (anchor and _within(reading, cue, [span_of(anchor)]))]


def wish(talk: Talk, line: int) -> list[Answer]:
    """The stretch that holds a line's constraints, if it has any."""
    said, text = sorted(map(span_of, talk.utterances[line].values)), talk.utterances[line].text
    if any(mark in text[end:start] for (_, end), (start, _) in pairwise(said) for mark in ".?!"):
        raise Lost
    return _answers(talk, line, [(said[0][0], said[-1][1])] if said else [])


def requests(talk: Talk, lines: Sequence[int]) -> list[Answer]:
    """Each of the shopper's lines from the sentence in which its request starts, and whole."""
    answers = []
    for line in lines:
        utterance, sentences = talk.utterances[line], list(_sentences(talk.reading(line)))
        if not (said := [span_of(label) for label in utterance.labels]):
            raise Lost
        first = next(start for start, end in sentences if end > min(said)[0])
        stretches = [(first, sentences[-1][1]), (sentences[0][0], sentences[-1][1])]
        if not utterance.mentions:  # a search is whole in its own sentences, which "I like that one" is not
            stretches.insert(0, (first, next(end for start, end in reversed(sentences) if start <= max(said)[0])))
        answers += _answers(talk, line, stretches)
    return answers


def refusal(talk: Talk, line: int) -> list[Answer]:
    """Where the assistant says that nothing fits or can be pointed out: from that clause on, and its sentence."""
    reading = talk.reading(line)
    signs = [sign.start for name in ("hidden", "lacking") for sign in reading.signs(name)]
    stretches = []
    for place in sorted({*signs, *(cue.start for cue in reading.of_kind("negation"))}):
        start, end = _sentence_at(reading, place)
        stretches += [(_clause_start(reading, place), end), (start, end)]
    if not stretches:
        raise Lost
    return _answers(talk, line, stretches)


def rationale(talk: Talk, line: int) -> list[Answer]:
    """The assistant's own reasons for an offer, as in "if you want a lamp" and "matches your request"."""
    reading, offered = talk.reading(line), [span_of(said.mention) for said in talk.targets(line)]
    starts, stretches = [token.start for token in reading.tokens], []
    for start, end in (answer.span for answer in wish(talk, line) if answer.span):
        opening = _clause_start(reading, sum(one < start for one in starts))
        if end <= offered[0][0] and reading.words[starts.index(opening)] in ("if", "since", "because"):
            stretches.append((opening, end))
        elif end <= offered[0][0] and len(talk.utterances[line].values) > 1:
            stretches.append((start, end))
    for place in (place for place, word in enumerate(reading.words) if word in REASONS):
        opening, end = _sentence_at(reading, place)
        if subjects := [last for _, last in offered if opening < last <= starts[place]]:
            first = next(one for one in reading.tokens if one.start >= max(subjects) and one.word.isalnum())
            stretches.append((first.start, end))
    return _answers(talk, line, stretches)


def _answers(talk: Talk, line: int, stretches: Sequence[Span]) -> list[Answer]:
    return [talk.passage.span_answer(line, stretch) for stretch in stretches]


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


def _extent(talk: Talk, said: Said) -> Span:
    """The span that is found again in a paraphrase may stop short, at "the one I asked" or "the one I showed"."""
    reading, (start, end) = talk.reading(said.line), span_of(said.mention)
    for cue in reading.of_kind("history"):
        if reading.tokens[cue.end - 1].end == end and reading.word(cue.end) in ("about", "you", "me"):
            return start, reading.tokens[cue.end].end
    return start, end


def _head(talk: Talk, said: Said) -> Phrase:
    """The mention from its determiner to its noun."""
    reading = talk.reading(said.line)
    for phrase in phrases_of(reading):
        if (phrase.determiner or phrase.tight or phrase.pronoun) and _within(reading, phrase, [span_of(said.mention)]):
            return phrase
    raise Lost


def _short_form(talk: Talk, said: Said) -> list[Span]:
    """The head, unless it says too little by itself, as "the one" and "the second lamp" do."""
    head = _head(talk, said)
    stands_alone = any(cue.sense("value") for cue in head.tight) and not any(cue.sense("rank") for cue in head.tight)
    return [talk.reading(said.line).span(head.start, head.end)] if stands_alone else []


def _within(reading: Reading, words: Cue | Phrase, stretches: Sequence[Span]) -> bool:
    first, last = reading.span(words.start, words.end)
    return any(start <= first and last <= end for start, end in stretches)
