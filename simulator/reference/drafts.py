"""The true descriptions of an object that each way of locating it gives.

A draft predicts what it fits from a few set operations, so that most are discarded cheaply. The resolver has
the last word on the one that is chosen.
"""

import sys
from collections.abc import Callable, Collection, Sequence
from itertools import chain
from typing import cast

from msgspec import Struct

from ontology.description import Recall
from simulator.perception.appearance import LookOption
from simulator.perception.fit import Ids
from simulator.perception.views import PerceivedView
from simulator.reference.common_ground import PLACE_PARTS, CommonGround, Term
from simulator.reference.locators import ANCHORED, ENDS, PLACELESS, RECALLS, REGIONS
from simulator.reference.places import Parts, Place, places_of
from simulator.reference.resolver import LONGEST_BARE_PLURAL, count_along

EXCLUDING_IN = ("fixture", "fixture_at", "tier", "side", "zone")
MOST_EXCLUDED = 3


class Draft(Struct, gc=False):
    locator: str
    option: LookOption
    parts: Parts
    fits: Ids


class DescriptionSpec(Struct, gc=False):
    """What is to be described."""

    target: int
    number: int | None
    among: Ids | None
    slots: tuple[str, ...] | None  # the look's slots, if they are already decided
    vague: bool  # it is meant to be ambiguous, so its anchor may be
    apart: Collection[int]  # the utterance's other targets, which cannot be anchors
    least: int  # objects that it may fit
    most: int
    looks: list[LookOption]  # those that suit a thing in view
    called: frozenset[Term] | None  # if it has a name, it is called by that or by a part of it
    exact: Ids | None = None  # the objects that it must fit, if they are already decided
    sparing: Ids | None = None  # its place is said only if its look fits others of these


def spec_for(
    ground: CommonGround,
    target: int,
    number: int | None = 1,
    among: Ids | None = None,
    slots: tuple[str, ...] | None = None,
    vague: bool = False,
    apart: Collection[int] = (),
) -> DescriptionSpec:
    # A look with no noun, as in "the blue one", needs the sort of thing under discussion to stand for.
    named = not among and ground.topic != ground.appearance.noun(target)
    looks, most = ground.appearance.options[target, number, slots, named], number or LONGEST_BARE_PLURAL
    least, most = (most + 1, sys.maxsize) if vague else (number or 2, most)
    return DescriptionSpec(target, number, among, slots, vague, apart, least, most, looks, ground.names.get(target))


def _by_look(locator: str, spec: DescriptionSpec, ground: CommonGround) -> list[Draft]:
    start = spec.among or (Ids(ground.focus) if spec.target in ground.focus else ground.in_view.noticeable)
    if spec.target not in start or len(start) < spec.least:
        return []
    looks = spec.looks
    return _combined(locator, spec, [({}, start, start)], looks[1:] if looks and not looks[0].look else looks)


def _by_pointing(locator: str, spec: DescriptionSpec, ground: CommonGround) -> list[Draft]:
    start = spec.among or Ids(ground.focus) or ground.in_view.noticeable
    places: list[Place] = [({"pointing": True}, start, start)] if spec.target in start else []
    return _combined(locator, spec, places, ground.appearance.options[spec.target, spec.number, (), False])


def _by_history(locator: str, spec: DescriptionSpec, ground: CommonGround) -> list[Draft]:
    recalled = ground.recall(cast(Recall, locator))
    if spec.target not in recalled.sure or (locator == "pronoun" and spec.number == 1 and ground.focus_is_plural):
        return []
    options = ground.appearance.options[spec.target, spec.number, () if locator == "pronoun" else spec.slots, False]
    if locator == "other":  # "the other red one" would say that both are red
        options = [option for option in options if option.is_bare]
    return _combined(locator, spec, [({"history": locator}, recalled.sure, recalled.possible)], options)


def _by_region(locator: str, spec: DescriptionSpec, ground: CommonGround) -> list[Draft]:
    places = places_of(spec.target, locator, ground.in_view)
    return _combined(locator, spec, places, spec.looks) if places else []


def _by_side(locator: str, spec: DescriptionSpec, ground: CommonGround) -> list[Draft]:
    # With a noun, a listener might go by the whole view instead of the few in question.
    appearance = ground.appearance
    options = appearance.options[spec.target, spec.number, (), False] if spec.among else spec.looks
    drafts = _combined(locator, spec, places_of(spec.target, locator, ground.in_view), options)
    if spec.most == 1 and options and not options[0].look and (of_two := _side_of_two(spec, options[0], ground)):
        return _suitable(drafts + of_two, spec)
    return drafts


def _by_exclusion(locator: str, spec: DescriptionSpec, ground: CommonGround) -> list[Draft]:
    """Its few rivals all show one value that it lacks."""
    appearance, target = ground.appearance, spec.target
    if spec.number != 1 or spec.vague:
        return []
    if spec.among:
        places: list[Place] = [({"history": "other"} if len(spec.among) == 2 else {}, spec.among, spec.among)]
    else:
        regions = (place for region in EXCLUDING_IN for place in places_of(target, region, ground.in_view))
        places = [({}, ground.in_view.noticeable, ground.in_view.noticeable), *regions]
    drafts = []
    for option in spec.looks:
        for parts, _, possible in places if option.is_bare else ():
            rivals = (option.possible & possible) - {target}
            for trait in appearance.options[min(rivals), 1, None, False] if 0 < len(rivals) <= MOST_EXCLUDED else ():
                lacked = trait.look[0] if trait.look and trait.slots != (appearance.domain.noun,) else None
                if lacked and rivals <= (fit := appearance.fit((lacked,))).sure and target not in fit.possible:
                    drafts.append(Draft(locator, option, parts | {"without": lacked}, Ids((target,))))
    return _suitable(drafts, spec)


def _by_anchor(locator: str, spec: DescriptionSpec, ground: CommonGround) -> list[Draft]:
    in_view = ground.in_view
    allowed = (
        in_view.plain
        if locator in ("anchor", "chain", "counted_anchor")
        else ground.spoken_of
        if locator == "history_anchor"
        else ground.focus
    )
    if not allowed or spec.target not in in_view.plain:
        return []
    places: list[Place] = []
    for anchor, relation in in_view.anchors_of(spec.target, allowed):
        if anchor not in spec.apart and anchor not in ground.cart:
            related = in_view.neighbours(anchor)[relation]
            if len(related.sure) >= spec.least:
                places.append(({"relation": relation, "anchor": anchor}, related.sure, related.possible))
    return _combined(locator, spec, places, spec.looks) if places else []


def _combined(
    locator: str, spec: DescriptionSpec, places: Sequence[Place], options: Sequence[LookOption]
) -> list[Draft]:
    """Each look in each place, as far as that suits the spec. A second adjective is said only if it is needed."""
    brief: list[Draft] = []
    elaborate: list[Draft] = []
    called = spec.called
    for parts, sure, possible in places:
        if called and parts and not _is_within(parts, called):
            continue
        if spec.among:
            possible &= spec.among
        for option in options:
            if brief and option.is_elaborate:
                break
            if called and not called.issuperset(option.look):
                continue
            fits = option.possible & possible
            if len(fits) > spec.most:
                continue
            if len(fits) < spec.least:
                if option.is_bare:
                    break  # it fits all that the later ones do
            elif fits <= sure and fits <= option.sure and (spec.exact is None or fits == spec.exact):
                if spec.sparing and locator not in PLACELESS and len(option.possible & spec.sparing) <= len(fits):
                    continue
                (elaborate if option.is_elaborate else brief).append(Draft(locator, option, parts, fits))
    return brief or elaborate


def _suitable(drafts: list[Draft], spec: DescriptionSpec) -> list[Draft]:
    """For ways of locating whose place depends on the look."""
    alone = (_combined(one.locator, spec, [(one.parts, one.fits, one.fits)], [one.option]) for one in drafts)
    drafts = list(chain.from_iterable(alone))
    return [one for one in drafts if not one.option.is_elaborate] or drafts


def _is_within(parts: Parts, name: frozenset[Term]) -> bool:
    return "history" in parts or name.issuperset([one for one in parts.items() if one[0] in PLACE_PARTS])


def _side_of_two(spec: DescriptionSpec, option: LookOption, ground: CommonGround) -> list[Draft]:
    two = spec.among or Ids(ground.focus)
    if len(two) != 2 or spec.target not in two or not two <= ground.in_view.noticeable:
        return []
    side = "left" if ground.in_view.ordered(two, "left")[0] == spec.target else "right"
    return [Draft("side", option, {"side": side}, Ids((spec.target,)))]


def _by_offer_order(locator: str, spec: DescriptionSpec, ground: CommonGround) -> list[Draft]:
    offered = [id_ for id_ in ground.offered if spec.among is None or id_ in spec.among]
    if spec.most != 1 or len(offered) < 2 or spec.target not in offered or spec.target not in ground.latest_offer:
        return []
    options = ground.appearance.options[spec.target, 1, () if spec.among else spec.slots, False]
    rows = ((option, [id_ for id_ in offered if id_ in option.sure]) for option in options)
    drafts = [
        Draft(locator, option, {"history": "shown", "rank": row.index(spec.target) + 1}, Ids((spec.target,)))
        for option, row in rows
        if (option.named or not option.look)
        and len(row) > 1
        and spec.target in row[:3]
        and row[0] in ground.latest_offer
    ]
    return _suitable(drafts, spec)


def _by_counting(locator: str, spec: DescriptionSpec, ground: CommonGround) -> list[Draft]:
    in_view, target, number = ground.in_view, spec.target, spec.number
    if number is None or target not in in_view.plain or (locator == "depth" and not in_view.has_depth):
        return []
    if spec.vague and locator != "fixture_across":  # only counting on each of several fixtures can be ambiguous
        return []
    if spec.among:
        return _suitable(_counted(locator, spec, number, ground), spec)
    key = (locator, target, number, spec.slots, spec.vague)
    if key not in in_view.drafts:
        in_view.drafts[key] = _counted(locator, spec, number, ground)
    return _suitable(in_view.drafts[key], spec) if in_view.drafts[key] else []


def _counted(locator: str, spec: DescriptionSpec, number: int, ground: CommonGround) -> list[Draft]:
    in_view, target, among = ground.in_view, spec.target, spec.among
    region = locator.rpartition("_")[0]
    places = places_of(target, region, in_view) if region else [({}, in_view.noticeable, in_view.noticeable)]
    # "The second blue one" leaves open what is counted, unless there are only a few in question.
    options = ground.appearance.options[target, number, () if among else spec.slots, not among]
    drafts = []
    for place, sure, possible in places:
        if among:
            possible &= among
        countings: dict[Ids, list[tuple[Parts, Ids]]] = {}  # many looks leave the same objects
        for option in options:
            row = option.possible & possible
            if len(row) > number and row <= sure and row <= option.sure:
                if row not in countings:
                    countings[row] = _countings(locator, target, number, row, ground)
                for parts, fits in countings[row]:
                    if spec.least <= len(fits) <= spec.most and (among or not _misleads(parts, fits, in_view)):
                        drafts.append(Draft(locator, option, place | parts, fits))
    return drafts


def _misleads(counting: Parts, fits: Ids, in_view: PerceivedView) -> bool:
    """In a photograph, "the one on the far right" should not be in the left half."""
    is_outermost = counting["rank"] == 1 and counting["end"] in ("left", "right")
    return is_outermost and not in_view.has_depth and not fits <= in_view.on_side[counting["end"]].possible


def _countings(locator: str, target: int, number: int, objects: Ids, ground: CommonGround) -> list[tuple[Parts, Ids]]:
    in_view, by_fixture = ground.in_view, locator.startswith("fixture")
    fixture = in_view.objects[target].fixture
    own = [id_ for id_ in objects if in_view.objects[id_].fixture == fixture] if by_fixture else objects
    start, finish = ENDS[locator]
    place = in_view.ordered(own, start).index(target)
    countings = []
    for end, rank in ((start, place + 1), (finish, len(own) - place)):
        # People count from the nearer end, and past the first only sideways.
        counts_on = number == 1 and start == "left" and rank <= 3 and rank <= (len(own) + 1) // 2
        if rank <= number or counts_on:
            first = rank if counts_on else 1
            if fits := count_along(end, first, number, by_fixture, objects, in_view):
                countings.append(({"end": end, "rank": first}, fits))
    return countings


# By locator. Each gives the drafts that promise to be as clear, or as ambiguous, as specified.
DRAFTERS: dict[str, Callable[[str, DescriptionSpec, CommonGround], list[Draft]]] = {
    "look": _by_look,
    "pointing": _by_pointing,
    "side": _by_side,
    "without": _by_exclusion,
    "shown_rank": _by_offer_order,
    **dict.fromkeys(("pronoun", "other", *RECALLS), _by_history),
    **dict.fromkeys(REGIONS, _by_region),
    **dict.fromkeys(ANCHORED, _by_anchor),
    **dict.fromkeys(ENDS, _by_counting),
}
