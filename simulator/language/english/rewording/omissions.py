"""What a rewording may leave out, because the talk so far makes it clear."""

from ontology.acts import Intent
from ontology.dialog import SlotValue
from ontology.slots import Constraint
from simulator.dialog.replay import Moment
from simulator.language.english.reading.cues import Cue
from simulator.language.english.reading.lexicon import Sense
from simulator.language.english.reading.phrases import DETERMINERS, PLACINGS
from simulator.language.english.reading.values import Said
from simulator.language.english.reading.words import WORDS, words_of
from simulator.language.english.rewording.context import is_still_clear, is_understood
from simulator.language.english.rewording.mentions import Found, MentionFinder

HARMLESS = DETERMINERS.union(*(WORDS[name] for name in ("function", "places", "conjunctions", "praise", "harmless")))
OTHER = Sense("history", "other")


def forgive_details(finder: MentionFinder) -> None:
    """A detail may be left out, or give way to another, where the same objects are picked out without it."""
    if not any(found.missing for found in finder.found) or _names_something_unknown(finder):
        return
    targets = [found for found in finder.found if found.mention.role == "target"]
    bare = [found for found in targets if not (found.used or _other_details(found, finder))]
    if bare and is_understood((found.mention for found in bare), finder.moment):
        shared = [phrase for found in bare for phrase in found.phrases]  # "both" or "they" stands for each
        for found in bare:
            found.phrases = shared[:]
            _forgive(found, finder)
    for found in reversed(finder.found):
        if found.missing and found.phrases and _is_clear_as_said(found, finder):
            _forgive(found, finder)


def _forgive(found: Found, finder: MentionFinder) -> None:
    found.missing = []
    if (anchor := finder.anchor(found)) and not anchor.phrases:
        anchor.missing = []


def _other_details(found: Found, finder: MentionFinder) -> list[Cue]:
    """What the rewording says of its looks or place, beyond the original's details."""
    tight = [cue for phrase in found.phrases for cue in phrase.tight]
    return [
        cue
        for cue in found.cues
        if cue not in found.used and finder.details_in(cue)
        if cue in tight or (not cue.sense("history") and (not cue.everyday or cue.sense(*PLACINGS)))
        if not finder.is_no_detail(cue)
    ]


def _names_something_unknown(finder: MentionFinder) -> bool:
    """Nothing can show that "the puce one" or "the gizmo" is the item, so the original's details must all stay."""
    reading, known = finder.reading, HARMLESS | set(words_of(finder.moment.utterance.text))
    mains = [found.phrases[0] for found in finder.found if found.phrases]
    headless = [main for main in mains if main.tight and main.tight[-1].end == main.end and main.determiner]
    places = [main.end for main in headless if not reading.is_noun(main.tight[-1])]
    if not all(found.phrases and not found.phrases[0].pronoun for found in finder.found if not found.target):
        subjects = (at for at, word in enumerate(reading.words) if word in ("the", "this", "these", "those"))
        places += [at + 1 for at in subjects if reading.word(at - 1) not in WORDS["places"]]
    words = [reading.word(at) for at in places if at not in reading.cue_at]
    words += [word for main in mains for word in main.unknown]
    return any(word.isalpha() and word not in known for word in words)


def _is_clear_as_said(found: Found, finder: MentionFinder) -> bool:
    anchor, moment, others = finder.anchor(found), finder.moment, _other_details(found, finder)
    anchored = bool(anchor and anchor.link in found.used)
    if anchor and anchor.phrases and (anchor.missing or not anchored):
        return False
    if moment.speaker == "assistant" and moment.among and any(OTHER in cue.senses for cue in others):
        rest = (one.meant for one in finder.found if one is not found and not (one.missing or one.target))
        moment = moment._replace(among=moment.among.difference(*rest))
        others = [cue for cue in others if OTHER not in cue.senses]
    # "On the left" may have stood for "leftmost", and must then be judged for itself.
    said = [sense for sense in found.said if sense.kind not in PLACINGS]
    said += [sense for cue in found.used if (sense := cue.sense(*PLACINGS))]
    extra = [_sense_of(cue, finder) for cue in others]
    if (
        extra
        and all(one.kind != "vague" for one in extra)
        and is_still_clear(said + extra, found.mention, moment, anchored)
    ):
        found.used += others
        return True
    # "On the left" is not wrong of something near the middle, but it must be right to take another place's part.
    moved = any(cue.sense(*PLACINGS) for cue in others) and any(
        one.sense.kind in PLACINGS and one.sense not in found.said for one in found.wanted
    )
    return (
        not moved
        and all(finder.is_true(cue, found) for cue in others)
        and is_still_clear(said, found.mention, moment, anchored)
    )


def _sense_of(cue: Cue, finder: MentionFinder) -> Sense:
    """In "on the left wall", it is the wall that is on the left."""
    sense, following = finder.details_in(cue)[0], finder.reading.cue_at.get(cue.end)
    return Sense("at", sense.meaning) if sense.kind == "side" and following and following.sense("place") else sense


def goes_without_saying(said: Said, values: list[Said], moment: Moment) -> bool:
    """A search need not be repeated, unless that is the point of the line. Another value is caught as added."""
    value, utterance = said.value, moment.utterance
    if said.fault != "missing" or value.objects or moment.turn.heard:
        return False
    if moment.speaker == "user":
        return utterance.intent is Intent.INFORM_REFINE and _is_among(value, moment.former)
    if utterance.intent is Intent.REQUEST_DISAMBIGUATE:
        return len(moment.turn.user.objects) == 1
    if utterance.intent is Intent.REQUEST_REFINE:
        return _is_among(value, moment.in_force)
    # "No hats" says more than "no red hats", where "none" and "no red ones" do not.
    kept = [one.value.slot for one in values if not (one.fault or one.value.objects)]
    return bool(utterance.objects) or value.slot == moment.domain.noun or not kept


def _is_among(value: SlotValue, search: tuple[Constraint, ...]) -> bool:
    return any((one.slot, one.operator, one.value) == (value.slot, value.operator, value.value) for one in search)
