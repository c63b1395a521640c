"""The true descriptions of an object that each way of locating it gives.

A sketch predicts what it fits from a few set operations, so that most are discarded cheaply. The resolver has
the last word on the one that is chosen.
"""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

from ontology.description import End, Recall
from simulator.appearance import LookOption
from simulator.fit import Fit, Ids
from simulator.ground import Ground
from simulator.resolver import LONGEST_BARE_PLURAL, count_along
from simulator.sight import Sight

Parts = dict[str, Any]  # fields of a Description; `anchor` is still an object's id
Place = tuple[Parts, Ids, Ids]  # and what they let through, for sure and perhaps

RECALLS: tuple[Recall, ...] = ("shown", "asked", "mentioned", "carted")
ANCHORED = ("anchor", "history_anchor", "pronoun_anchor")
ENDS: dict[str, tuple[End, End]] = {
    "row": ("left", "right"),
    "fixture_row": ("left", "right"),
    "height": ("top", "bottom"),
    "depth": ("near", "far"),
}
REGIONS = ("fixture", "landmark", "fixture_landmark", "fixture_side")
LOOKLESS = ("pronoun", "pointing")
OF_THE_KNOWN = (*RECALLS, "shown_rank", "pronoun")


@dataclass(slots=True)
class Sketch:
    locator: str
    option: LookOption
    parts: Parts
    fits: Ids


class Brief:
    """What is to be described."""

    __slots__ = ("among", "least", "most", "number", "slots", "target", "vague")

    def __init__(
        self,
        target: int,
        number: int | None = 1,
        among: Ids | None = None,
        slots: tuple[str, ...] | None = None,
        vague: bool = False,
    ) -> None:
        self.target, self.number, self.among = target, number, among
        self.slots = slots  # the look's slots, if they are already decided
        self.vague = vague  # it is meant to be ambiguous, so its anchor may be
        most = number or LONGEST_BARE_PLURAL
        self.least, self.most = (most + 1, sys.maxsize) if vague else (number or 2, most)  # objects that it may fit


def usable(habits: Mapping[str, float], target: int, ground: Ground) -> Mapping[str, float]:
    """Without the locators that plainly cannot apply, which are most of those that need a history."""
    left = {**habits}
    if target not in ground.focus:
        if target not in ground.spoken_of:
            for locator in OF_THE_KNOWN:
                left.pop(locator, None)
        if ground.focus:
            for locator in LOOKLESS:
                left.pop(locator, None)
    if not ground.spoken_of:
        left.pop("history_anchor", None)
    return left


def _by_look(locator: str, brief: Brief, ground: Ground) -> list[Sketch]:
    start = brief.among or (Ids(ground.focus) if brief.target in ground.focus else ground.sight.noticeable)
    if brief.target not in start or len(start) < brief.least:
        return []
    options = _options_in_view(brief, ground)
    return _combined(locator, brief, [({}, start, start)], options[1:] if options and not options[0].look else options)


def _by_pointing(locator: str, brief: Brief, ground: Ground) -> list[Sketch]:
    start = brief.among or Ids(ground.focus) or ground.sight.noticeable
    places: list[Place] = [({"pointing": True}, start, start)] if brief.target in start else []
    return _combined(locator, brief, places, ground.appearance.options(brief.target, brief.number, ()))


def _by_history(locator: str, brief: Brief, ground: Ground) -> list[Sketch]:
    sure, possible = ground.recall(cast(Recall, locator))
    if brief.target not in sure or (locator == "pronoun" and brief.number == 1 and ground.focus_is_plural):
        return []
    options = ground.appearance.options(brief.target, brief.number, () if locator == "pronoun" else brief.slots)
    return _combined(locator, brief, [({"history": locator}, sure, possible)], options)


def _by_region(locator: str, brief: Brief, ground: Ground) -> list[Sketch]:
    places = _regions_of(brief.target, locator, ground.sight)
    return _combined(locator, brief, places, _options_in_view(brief, ground)) if places else []


def _by_side(locator: str, brief: Brief, ground: Ground) -> list[Sketch]:
    # With a noun, a listener might go by the whole view instead of the few in question.
    appearance = ground.appearance
    options = appearance.options(brief.target, brief.number, ()) if brief.among else _options_in_view(brief, ground)
    sketches = _combined(locator, brief, _regions_of(brief.target, locator, ground.sight), options)
    if brief.most == 1 and options and not options[0].look:
        sketches += _side_of_two(brief, options[0], ground)
    return sketches


def _by_anchor(locator: str, brief: Brief, ground: Ground) -> list[Sketch]:
    sight = ground.sight
    allowed = sight.plain if locator == "anchor" else ground.spoken_of if locator == "history_anchor" else ground.focus
    if not allowed or brief.target not in sight.plain:
        return []
    places: list[Place] = []
    for anchor, relation in sight.anchors_of(brief.target):
        if anchor in allowed:
            sure, possible = sight.neighbours(anchor)[relation]
            if len(sure) >= brief.least:
                places.append(({"relation": relation, "anchor": anchor}, sure, possible))
    return _combined(locator, brief, places, _options_in_view(brief, ground, anchored=True)) if places else []


def _options_in_view(brief: Brief, ground: Ground, anchored: bool = False) -> list[LookOption]:
    """A look with no noun, as in "the blue one", needs a sort of thing to stand for; "the one beside it" does not."""
    appearance = ground.appearance
    if brief.among or ground.topic == appearance.noun(brief.target):
        return appearance.options(brief.target, brief.number, brief.slots)
    named = appearance.options(brief.target, brief.number, brief.slots, named=True)
    return appearance.options(brief.target, brief.number, ()) + named if anchored and not brief.slots else named


def _combined(locator: str, brief: Brief, places: Sequence[Place], options: Sequence[LookOption]) -> list[Sketch]:
    least, most, among = brief.least, brief.most, brief.among
    sketches = []
    for parts, sure, possible in places:
        if among:
            possible &= among
        for option in options:
            fits = option.fit.possible & possible
            if least <= len(fits) <= most and fits <= sure and fits <= option.fit.sure:
                sketches.append(Sketch(locator, option, parts, fits))
    return sketches


def _regions_of(target: int, locator: str, sight: Sight) -> list[Place]:
    if target not in sight.plain:
        return []
    if locator not in sight.sketches:
        regions: list[tuple[Parts, Fit]] = [({}, sight.whole)]
        for part in locator.split("_"):
            fits = sight.on_fixture if part == "fixture" else sight.by_landmark if part == "landmark" else sight.on_side
            regions = [(parts | {part: name}, area.both(fit)) for parts, area in regions for name, fit in fits.items()]
        by_object = sight.sketches[locator] = {}
        for parts, (sure, possible) in regions:
            for id_ in sure:
                by_object.setdefault(id_, []).append((parts, sure, possible))
    places: list[Place] = sight.sketches[locator].get(target, [])
    return places


def _side_of_two(brief: Brief, option: LookOption, ground: Ground) -> list[Sketch]:
    two = brief.among or Ids(ground.focus)
    if len(two) != 2 or brief.target not in two or not two <= ground.sight.noticeable:
        return []
    side = "left" if ground.sight.ordered(two, "left")[0] == brief.target else "right"
    return [Sketch("side", option, {"side": side}, Ids((brief.target,)))]


def _by_offer_order(locator: str, brief: Brief, ground: Ground) -> list[Sketch]:
    offered = [id_ for id_ in ground.offered if brief.among is None or id_ in brief.among]
    if brief.most != 1 or len(offered) < 2 or brief.target not in offered:
        return []
    options = ground.appearance.options(brief.target, 1, () if brief.among else brief.slots)
    rows = ((option, [id_ for id_ in offered if id_ in option.fit.sure]) for option in options)
    return [
        Sketch(locator, option, {"history": "shown", "rank": row.index(brief.target) + 1}, Ids((brief.target,)))
        for option, row in rows
        if (option.named or not option.look) and len(row) > 1 and brief.target in row[:3]
    ]


def _by_counting(locator: str, brief: Brief, ground: Ground) -> list[Sketch]:
    sight, target, number = ground.sight, brief.target, brief.number
    if number is None or target not in sight.plain or (locator == "depth" and not sight.has_depth):
        return []
    if brief.vague and locator != "fixture_row":  # only counting on each of several fixtures can be ambiguous
        return []
    if brief.among:
        return _counted(locator, brief, number, ground)
    key = (locator, target, number, brief.slots, brief.vague)
    if key not in sight.sketches:
        sight.sketches[key] = _counted(locator, brief, number, ground)
    sketches: list[Sketch] = sight.sketches[key]
    return sketches


def _counted(locator: str, brief: Brief, number: int, ground: Ground) -> list[Sketch]:
    sight, target, among = ground.sight, brief.target, brief.among
    places = _regions_of(target, "fixture", sight) if locator == "fixture_row" else [({}, *sight.whole)]
    # "The second blue one" leaves open what is counted, unless there are only a few in question.
    options = ground.appearance.options(target, number, () if among else brief.slots, named=not among)
    sketches = []
    for place, sure, possible in places:
        if among:
            possible &= among
        countings: dict[Ids, list[tuple[Parts, Ids]]] = {}  # many looks leave the same objects
        for option in options:
            row = option.fit.possible & possible
            if len(row) > number and row <= sure and row <= option.fit.sure:
                if row not in countings:
                    countings[row] = _countings(locator, target, number, row, ground)
                for parts, fits in countings[row]:
                    if brief.least <= len(fits) <= brief.most:
                        sketches.append(Sketch(locator, option, place | parts, fits))
    return sketches


def _countings(locator: str, target: int, number: int, objects: Ids, ground: Ground) -> list[tuple[Parts, Ids]]:
    sight, by_fixture = ground.sight, locator == "fixture_row"
    fixture = sight.objects[target].fixture
    own = [id_ for id_ in objects if sight.objects[id_].fixture == fixture] if by_fixture else objects
    start, finish = ENDS[locator]
    place = sight.ordered(own, start).index(target)
    countings = []
    for end, rank in ((start, place + 1), (finish, len(own) - place)):
        # People count from the nearer end, and past the first only sideways.
        counts_on = number == 1 and start == "left" and rank <= 3 and rank <= (len(own) + 1) // 2
        if rank <= number or counts_on:
            first = rank if counts_on else 1
            if fits := count_along(end, first, number, by_fixture, objects, sight):
                countings.append(({"end": end, "rank": first}, fits))
    return countings


# By locator. Each gives the sketches that promise to be as clear, or as ambiguous, as the brief asks.
SKETCHERS: dict[str, Callable[[str, Brief, Ground], list[Sketch]]] = {
    "look": _by_look,
    "pointing": _by_pointing,
    "side": _by_side,
    "shown_rank": _by_offer_order,
    **dict.fromkeys(("pronoun", *RECALLS), _by_history),
    **dict.fromkeys(REGIONS, _by_region),
    **dict.fromkeys(ANCHORED, _by_anchor),
    **dict.fromkeys(ENDS, _by_counting),
}
