"""What English's words for places, bounds and numbers mean, so that the grammar need not be taken on trust."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ontology.choices import TAG, expand
from ontology.domain import Domain

# Each table gives, for rival senses, the words that express them. The longest phrase at a place wins.
PLACES = {
    "left": "left, leftmost",
    "right": "right, rightmost",
    "up": "top, topmost, up high, high up, highest, upper, uppermost, above, over <anchor>, on top of",
    "down": "bottom, bottommost, down low, low down, lowest, lower, below, under, underneath, beneath",
    "front": "front, frontmost, foremost, foreground",
    "back": "back, background, backmost, rear, rearmost, behind",
    "middle": "middle, center, central",
    "beside": "next to, beside, alongside, adjacent to, by <anchor>, right next to, right beside",
}
DISTANCES = PLACES | {
    "front": f"{PLACES['front']}, closest, nearest, furthest forward, farthest forward",
    "back": f"{PLACES['back']}, farthest, furthest, most distant",
}
POSES = {"hanging": "hanging, hung", "folded": "folded, stacked"}
NEGATIONS = {"not": "not, n't, except"}
NEARNESS = {"near": "by, near, nearby, close to, next to, beside", "far": "far, away, opposite, across"}
BOUNDS = {
    "under": "under, below, less than, lower than, fewer than, smaller than, cheaper than, short of",
    "over": "over, above, more than, higher than, greater than, bigger than, larger than, upwards of",
    "at_most": "at most, up to, no more than, not more than, no higher than, not over, or less, or under, or below, "
    "or lower, or fewer, max, maximum, tops",
    "at_least": "at least, no less than, not less than, no lower than, not under, or more, or over, or above, "
    "or higher, or up, and up, min, minimum",
}
RECALLS = {
    "shown": "showed, shown, suggested, recommended, offered, pointed out, found",
    "asked": "asked, asking",
    "mentioned": "mentioned, talked about, discussed",
    "carted": "cart, basket, buying",
    "other": "other",
}
# A conclusion's words. "Better" and "best" are lower or higher as the slot says.
SENSES = {
    "lower": "lower, lowest, less, least, cheaper, cheapest, smaller, lighter, fewer, more affordable",
    "higher": "higher, highest, more, most, larger, bigger, greater, heavier, ahead",
    "same": "same, no difference, alike, identical, even, tied, match, equal",
}
POINTERS = {
    "one": "that, this, that one, this one",
    "pair": "that pair, this pair",
    "some": "those, these",
    "two": "two, both, those two, these two, both of those, both of these",
    "three": "three, those three, these three, three of those, three of these",
}


class Meaning(NamedTuple):
    senses: dict[str, str]
    sense: str
    variables: tuple[str, ...] = ("inner",)
    closed: bool = True  # English has few ways to say it, so a wording must use one that is known
    wrong_person: str = ""  # a pattern


def _recall(sense: str, wrong_person: str) -> Meaning:
    return Meaning(RECALLS, sense, closed=False, wrong_person=wrong_person)


_I_DID, _YOU_DID = r"<inner> (that )?i\b", r"<inner> (that )?you\b"
_RELATIONS = {
    "left_of": "left",
    "right_of": "right",
    "next_to": "beside",
    "above": "up",
    "below": "down",
    "behind": "back",
    "in_front_of": "front",
}
_ENDS = {
    "left": (PLACES, "left"),
    "right": (PLACES, "right"),
    "top": (PLACES, "up"),
    "bottom": (PLACES, "down"),
    "near": (DISTANCES, "front"),
    "far": (DISTANCES, "back"),
}
_EDGES = {"top": "up", "bottom": "down", "front": "front", "back": "back"}
MEANINGS = {
    **{f"mention.first.{end}": Meaning(*sense) for end, sense in _ENDS.items()},
    **{f"mention.later.{end}": Meaning(*sense, ("inner", "nth")) for end, sense in _ENDS.items()},
    **{f"mention.side.{side}": Meaning(PLACES, side) for side in ("left", "right", "middle")},
    **{f"mention.at.{at}": Meaning(PLACES, at) for at in ("left", "right", "middle", "front", "back")},
    **{f"mention.zone.{zone}": Meaning(PLACES, zone) for zone in ("front", "back")},
    **{f"mention.tier.{tier}": Meaning(*_ENDS[tier]) for tier in ("top", "bottom")},
    **{f"mention.tier.{tier}.fixture": Meaning(*_ENDS[tier], ("inner", "tier")) for tier in ("top", "bottom")},
    **{f"mention.corner.{edge}": Meaning(PLACES, sense, ("inner", "side")) for edge, sense in _EDGES.items()},
    **{f"mention.pose.{pose}": Meaning(POSES, pose) for pose in POSES},
    "mention.linked": Meaning(PLACES, "", closed=False),
    "mention.without": Meaning(NEGATIONS, "not", ("inner", "trait")),
    "mention.without.other": Meaning(NEGATIONS, "not", ("inner", "trait")),
    "mention.other.user": Meaning(RECALLS, "other"),
    **{f"mention.{relation}": Meaning(PLACES, sense, ("inner", "anchor")) for relation, sense in _RELATIONS.items()},
    **{f"mention.pointing.{number}": Meaning(POINTERS, number, ()) for number in POINTERS},
    **{f"bound.{operator}": Meaning(BOUNDS, operator, ("amount",)) for operator in BOUNDS},
    "mention.fixture": Meaning(PLACES | NEARNESS, "on", ("inner", "fixture"), closed=False),
    "mention.landmark": Meaning(NEARNESS, "near", ("inner", "landmark")),
    "mention.shown.user": _recall("shown", _I_DID),
    "mention.shown.assistant": _recall("shown", _YOU_DID),
    "mention.asked.user": _recall("asked", _YOU_DID),
    "mention.asked.assistant": _recall("asked", _I_DID),
    "mention.mentioned.user": _recall("mentioned", _I_DID),
    "mention.mentioned.assistant": _recall("mentioned", _YOU_DID),
    "mention.carted.user": _recall("carted", r"\byour\b|\byou're\b"),
    "mention.carted.assistant": _recall("carted", r"\bmy\b|\bi'm\b"),
}


def rule_faults(domain: Domain) -> Iterator[str]:
    for rule in MEANINGS:
        for template in _templates(domain, rule):
            for wording in wordings(template):
                if fault := _fault(rule, wording):
                    yield f'domain {domain.name}, rule {rule}: "{wording}" {fault}'


def sound_wordings(domain: Domain, rule: str) -> tuple[str, ...]:
    """The wordings of a rule that mean what its name says."""
    return _sound(rule, _templates(domain, rule))


def _templates(domain: Domain, rule: str) -> tuple[str, ...]:
    return sum(domain.grammar.rules.get(rule, {}).values(), ())


@lru_cache(maxsize=1024)
def _sound(rule: str, templates: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(wording for template in templates for wording in wordings(template) if not _fault(rule, wording))


def senses_in(words: str, better: str | None) -> set[str]:
    """Those of a conclusion that the words express."""
    senses = {phrase: sense for sense, phrases in SENSES.items() for phrase in phrases.split(", ")}
    senses |= dict.fromkeys(("better", "best"), better or "") | dict.fromkeys(("not", "never", "worse"), "")
    said = re.findall(rf"\b(?:{'|'.join(sorted(senses, key=len, reverse=True))})\b", words)
    return {senses[phrase] for phrase in said}


def _fault(rule: str, wording: str) -> str | None:
    meaning = MEANINGS[rule]
    for variable in meaning.variables:
        if wording.count(f"<{variable}>") != 1:
            return f"must hold {variable} once"
    senses = {phrase: sense for sense, phrases in meaning.senses.items() for phrase in phrases.split(", ")}
    phrases = "|".join(sorted([*senses, "not", "no", "never", "except"], key=len, reverse=True))
    said = re.findall(rf"(?<!\w)(?:{phrases})(?!\w)", wording)
    for phrase in said:
        if senses.get(phrase) != meaning.sense:
            return f'says "{phrase}", which means something else'
    if meaning.closed and not said:
        return f"must say one of: {meaning.senses[meaning.sense]}"
    if meaning.wrong_person and re.search(meaning.wrong_person, wording):
        return "mixes up the two speakers"
    return None


def wordings(template: str) -> list[str]:
    """Each way to word a template, in lower case, with its variables written as <name>."""

    def extend(path: str, piece: str) -> str:
        return path + (f"<{piece[2:-2].strip()}>" if TAG.fullmatch(piece) else piece)

    return sorted(" ".join(path.lower().split()) for path in expand(template, extend))
