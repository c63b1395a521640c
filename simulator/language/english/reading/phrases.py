"""Noun phrases: which cues of a text speak of the same thing."""

from dataclasses import dataclass, field

from simulator.language.english.reading.cues import CLAUSE_ENDS, Cue, Reading
from simulator.language.english.reading.words import WORDS

MODIFIERS = ("value", "grade", "number", "side", "end", "rank", "count", "vague", "history", "place", "pose", "without")
DETERMINERS = WORDS["definite"] | WORDS["indefinite"] | WORDS["owned"]
DEMONSTRATIVES = {"that": False, "this": False, "those": True, "these": True}  # whether each is plural
OPENERS = DETERMINERS | WORDS["function"] | {"it", "they"}
MOST_UNKNOWN_WORDS = 3
PLACINGS = ("side", "end")


@dataclass(eq=False)
class Phrase:
    start: int  # in words; from its determiner to its head
    end: int
    plural: bool | None  # None if it does not show
    pronoun: bool = False
    determiner: str = ""
    tight: list[Cue] = field(default_factory=list)  # its noun and what stands before that
    loose: list[Cue] = field(default_factory=list)  # what is said of it elsewhere
    unknown: list[str] = field(default_factory=list)  # other words before its head
    relation: Cue | None = None  # the "next to" that it follows
    thing: Cue | None = None  # its noun, if that is none of the domain's

    @property
    def cues(self) -> list[Cue]:
        return self.tight + self.loose

    @property
    def indefinite(self) -> bool:
        return self.determiner in WORDS["indefinite"]

    @property
    def owned(self) -> bool:
        """The speaker's own thing, which is not in the store."""
        return self.determiner in WORDS["owned"]


def phrases_of(reading: Reading, fragments: bool = False) -> list[Phrase]:
    """With `fragments`, bare words that open a clause are phrases too, as in "left or right?" or "red $20"."""
    phrases: list[Phrase] = []
    taken: set[int] = set()

    def keep(phrase: Phrase | None) -> None:
        if phrase:
            phrases.append(phrase)
            taken.update(range(phrase.start, phrase.end))

    for cue in reversed(reading.cues):
        if cue.start not in taken:
            keep(_headed(reading, cue))
    for place, word in enumerate(reading.words):
        if word in WORDS["definite"] and place not in taken and place not in reading.cue_at:
            keep(_headless(reading, place, taken))
    for cue in reading.cues if fragments else ():
        if cue.start not in taken:
            keep(_fragment(reading, cue, taken))
    if not phrases and (cues := reading.of_kind("value", "side", "end", "rank", "place")):
        keep(Phrase(cues[0].start, cues[0].end, None, loose=cues[:1]))  # a bare answer, such as "on the left"
    phrases.sort(key=lambda phrase: phrase.start)
    for phrase in phrases:
        before = reading.cue_at.get(phrase.start - 1)
        phrase.relation = before if before and before.sense("relation") else None
    for cue in reading.of_kind(*MODIFIERS):
        if (
            cue.start not in taken
            and not (reading.is_noun(cue) and cue.everyday)
            and (host := _host(reading, cue, phrases))
        ):
            host.loose.append(cue)
    return phrases


def is_taken_up(phrase: Phrase, phrases: list[Phrase], reading: Reading) -> bool:
    """Whether a later word stands for its noun: "My lamp broke. Do you sell one?", but not "to go with my lamp"."""
    nouns = [one for one in phrases if one.start >= phrase.end and (one.thing or any(map(reading.is_noun, one.tight)))]
    later = reading.words[phrase.end : nouns[0].start if nouns else None]
    matched = any(
        sign.stop == phrase.start and not reading.words[sign.start].startswith("replac")
        for sign in reading.signs("home")
    )
    return not matched and not WORDS["stand_ins"].isdisjoint(later)


def _headed(reading: Reading, cue: Cue) -> Phrase | None:
    if pronoun := cue.sense("pronoun"):
        return Phrase(cue.start, cue.end, pronoun.meaning == "several", pronoun=True)
    if place := reading.possessive_in(cue):
        return Phrase(place, cue.end, reading.words[place] == "their", pronoun=True)
    head, before = cue.sense("head"), reading.cue_at.get(cue.start - 1)
    if reading.is_noun(cue) or cue.sense("thing"):
        words = reading.words[cue.start : cue.end]
        plural = words in reading.lexicon.plurals or (None if words[-1].endswith("ves") else False)
        phrase = Phrase(cue.start, cue.end, plural)
        phrase.tight, phrase.thing = ([cue], None) if reading.is_noun(cue) else ([], cue)
    elif head and head.meaning == "some":
        return Phrase(cue.start, cue.end, None, determiner="some")
    elif head and not (before and (reading.is_noun(before) or before.sense("thing")) and not before.everyday):
        phrase = Phrase(cue.start, cue.end, head.meaning == "several", tight=[cue] if cue.sense("history") else [])
    else:
        return None
    _reach_back(reading, phrase)
    bare = not phrase.determiner and len(phrase.tight) == (not phrase.thing)
    if phrase.plural and _may_lack_an_apostrophe(reading, cue):
        phrase.plural = None
    return None if cue.everyday and bare and phrase.plural is False else phrase


def _may_lack_an_apostrophe(reading: Reading, head: Cue) -> bool:
    """As in "the red ones $20" and "lamps in your cart"."""
    place, slots = head.end, reading.lexicon.domain.slots
    while reading.word(place) in ("only", "just", "a", "an", "by", "from", "made", "of", "got", "now", "rated"):
        place += 1
    senses = reading.cue_at[place].senses if place in reading.cue_at else ()
    return reading.word(head.start - 2) not in ("these", "those", "and") and any(
        kind == "number" or meaning == "carted" or (kind == "value" and not slots[slot].visible)
        for kind, meaning, slot in senses
    )


def _fragment(reading: Reading, first: Cue, taken: set[int]) -> Phrase | None:
    def describes(cue: Cue | None) -> bool:
        slots = reading.lexicon.domain.slots
        looks = cue and any(sense.kind == "value" and slots[sense.slot].visible for sense in cue.senses)
        return cue is not None and cue.start not in taken and bool(looks or cue.sense(*PLACINGS, "rank"))

    opening = reading.clauses.index(reading.clauses[first.start])
    greets = reading.words[first.start : first.end + 1] == ("right", ",") and reading.word(first.end + 1) in OPENERS
    if not describes(first) or greets or taken.intersection(range(opening, first.start)):
        return None
    cues = [first]
    while True:
        end = cues[-1].end
        joined = reading.word(end) in ("and", "/") and cues[-1].sense("value")
        following = reading.cue_at.get(end + bool(joined))
        if following is None or not describes(following) or (joined and not following.sense("value")):
            return Phrase(first.start, end, None, tight=cues)
        cues.append(following)


def _reach_back(reading: Reading, phrase: Phrase) -> None:
    """Extends a phrase from its head to its determiner."""
    place, unknown = phrase.start - 1, list[str]()
    while place >= 0 and len(unknown) <= MOST_UNKNOWN_WORDS:
        cue, word = reading.cue_at.get(place), reading.words[place]
        if cue is None and word in DETERMINERS:
            phrase.determiner, phrase.start = phrase.determiner or word, place
            phrase.unknown += unknown
            unknown = []
            # "Both of the lamps" and "the nearest of the lamps" go on.
            place -= 1 + (reading.word(place - 1) == "of")
            chooser = reading.cue_at.get(place)
            if not (chooser and _chooses(chooser, partitive=reading.word(place + 1) == "of")):
                return
            if chooser.sense("end", "rank"):
                phrase.plural = None
        elif cue and _can_precede(reading, cue):
            if cue.sense(*MODIFIERS) and not (reading.is_noun(cue) and cue.end == phrase.start and phrase.tight):
                phrase.tight.insert(0, cue)
            if cue.sense("filler"):
                phrase.plural = reading.words[cue.start].endswith("s") or None
            phrase.unknown += unknown
            phrase.start, place, unknown = cue.start, cue.start - 1, []
        elif cue is None and word in ("and", "or", ",", "/") and _joins_modifiers(reading, place):
            place -= 1
        elif cue or word in CLAUSE_ENDS or word in WORDS["function"] or word in WORDS["places"]:
            return
        else:
            unknown.append(word)
            place -= 1


def _chooses(cue: Cue, partitive: bool) -> bool:
    return bool(cue.sense("count") or (partitive and (cue.sense("end", "rank") or count_of(cue))))


def count_of(cue: Cue) -> int | None:
    """How many things the cue counts, if it is "both" or a small bare number."""
    if count := cue.sense("count"):
        return int(count.meaning)
    if cue.amount and cue.amount.unit is None and cue.operator == "is" and cue.amount.number in range(2, 7):
        return int(cue.amount.number)
    return None


def _can_precede(reading: Reading, cue: Cue) -> bool:
    first = reading.words[cue.start]
    if cue.sense("history"):
        return first not in WORDS["function"] and first not in WORDS["places"] and first != "before"
    if cue.sense("place", "side", "end", "vague"):
        return (first not in WORDS["places"] or cue.end - cue.start == 1) and (cue.everyday or not cue.sense("place"))
    if reading.is_noun(cue) or cue.sense("thing"):
        following = reading.cue_at.get(cue.end)
        return following is not None and (reading.is_noun(following) or bool(following.sense("thing")))
    if cue.sense("name") and not cue.sense("grade"):
        return cue.end - cue.start == 1 and not first.endswith("s") and reading.word(cue.end) not in DETERMINERS
    return bool(cue.sense(*MODIFIERS, "filler")) or first == "other"


def _joins_modifiers(reading: Reading, place: int) -> bool:
    before = reading.cue_at.get(place - 1 - (reading.word(place - 1) == ","))
    after = reading.cue_at.get(place + 1)
    if after is None or not after.sense(*MODIFIERS) or reading.is_noun(after):
        return False
    if before is None:
        return reading.word(place - 1) in WORDS["praise"]
    stated = reading.word(before.start - 1) in ("is", "'s") and reading.word(before.start - 2) not in ("there", "here")
    if stated and reading.words[place] == ",":
        return False  # "the lamp is metal, red one is wood"
    kinds = (("value", "grade"), ("side", "end", "rank"))
    return not reading.is_noun(before) and any(before.sense(*kind) and after.sense(*kind) for kind in kinds)


def _headless(reading: Reading, start: int, taken: set[int]) -> Phrase | None:
    """Such as "the blue", "those two" or a lone "that"."""
    word, end, cues = reading.words[start], start + 1, list[Cue]()
    while (
        (cue := reading.cue_at.get(end)) and end not in taken and cue.sense(*MODIFIERS) and _can_precede(reading, cue)
    ):
        cues.append(cue)
        end = cue.end
    following = reading.cue_at.get(end)
    before = reading.cue_at.get(start - 1)
    if any(cue.sense("place") for cue in cues) or (
        following and following.sense("place", "name") and not all(map(count_of, cues))
    ):
        return None
    if cues:
        if reading.word(start - 1) in ("on", "at", "in") or all(cue.amount and not count_of(cue) for cue in cues):
            return None
        if before and before.sense("count"):
            cues, start = [before, *cues], before.start
        pronoun = all(map(count_of, cues))
        return Phrase(start, end, True if pronoun else DEMONSTRATIVES.get(word), pronoun, word, cues)
    relative = word == "that" and (start - 1 in taken or reading.word(end) in ("i", "you", "we", "the"))
    if word not in DEMONSTRATIVES or relative:
        return None
    both = reading.cue_at.get(start - 2) if reading.word(start - 1) == "of" else before
    tight = [both] if both and count_of(both) else []
    return Phrase(tight[0].start if tight else start, end, DEMONSTRATIVES[word], True, word, tight)


def _host(reading: Reading, cue: Cue, phrases: list[Phrase]) -> Phrase | None:
    """The phrase that a cue outside any phrase speaks of."""
    earlier = [phrase for phrase in phrases if phrase.start < cue.start]
    later = [phrase for phrase in phrases if phrase.start > cue.start]
    previous, following = earlier[-1] if earlier else None, later[0] if later else None
    if previous is None or following is None:
        return previous or following
    clause, sentence = reading.clauses[cue.start], reading.sentences[cue.start]
    if reading.clauses[previous.end - 1] == clause or reading.sentences[following.start] != sentence:
        return previous
    if reading.sentences[previous.start] != sentence:
        return following
    if cue.sense("value", "grade", "number"):
        return previous
    # "A lamp on the left, and on the right, a rug"
    opener = reading.words[reading.clauses.index(clause)]
    next_clause = reading.clauses[following.start]
    fronted = opener in WORDS["conjunctions"] and reading.words[reading.clauses.index(next_clause)] == ","
    leads = opener != "," if next_clause == clause else fronted and next_clause == clause + 1
    return following if leads else previous
