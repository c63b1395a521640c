"""From a description to the objects that it fits, by the rules of docs/labels.md."""

import math
from functools import reduce
from itertools import pairwise

from ontology.description import Description, End, Look
from ontology.view import ROW
from simulator.perception.fit import NO_FIT, Fit, Ids, exactly
from simulator.perception.regions import in_pose, in_tier, in_zone, on_fixture_at
from simulator.perception.views import PerceivedView
from simulator.reference.common_ground import CommonGround

LONGEST_BARE_PLURAL = 3


def resolve(description: Description, ground: CommonGround, among: Ids | None = None) -> Ids | None:
    """The objects that fit, or None if people could disagree about them."""
    in_view, look, side, end = ground.in_view, description.look, description.side, description.end
    traits = _traits(description, look, ground)
    placed = bool(end or description.fixture or description.landmark or description.relation)
    placed = placed or bool(description.pose or description.tier or description.zone or side == "middle")
    start = _start(description, ground, among, traits, placed)
    if start is None:
        return None
    from_view = start is in_view.whole
    if from_view and in_view.mistakable:
        traits = _doubting_the_noun(traits, description, ground)
    if side and side != "middle" and not (placed or look or from_view) and len(start.sure) == 2:
        first, second = in_view.ordered(start.sure, side)
        return Ids((first,)) if first in traits.sure and in_view.well_apart(first, second, side) else None
    possible = alike = traits.possible & start.possible
    if placed or side:
        place = _place(description, ground)
        if place is None or not (possible := possible & place.possible) <= place.sure:
            return None
    if not (possible <= traits.sure and possible <= start.sure):
        return None
    if side == "middle" and not _is_flanked(possible, alike, in_view):
        return None
    fits: Ids | None = possible
    if end:
        rank, count = description.rank or 1, description.count or 1
        fits = count_along(end, rank, count, bool(description.fixture), possible, in_view)
    elif description.rank:
        fits = _count_offers(description.rank, possible, ground)
    if not from_view:
        return fits
    if fits and is_ambiguous(description.count, fits) and 0 < len(fits & ground.spoken_of) < len(fits):
        return None
    return None if in_view.crowds and _a_crowd_might_fit(description, traits.possible, fits, in_view) else fits


def _a_crowd_might_fit(description: Description, alike: Ids, fits: Ids | None, in_view: PerceivedView) -> bool:
    """Its members may be anywhere in its box, so only a side or a count that stops short of the box rules them out."""
    start, finish = -math.inf, math.inf
    if description.side in ("left", "right") and in_view.view.width:
        half = in_view.view.width / 2
        start, finish = (start, half) if description.side == "left" else (half, finish)
    if fits and description.end == "left":
        finish = min(finish, max(in_view.across[id_].high for id_ in fits))
    if fits and description.end == "right":
        start = max(start, min(in_view.across[id_].low for id_ in fits))
    return any(id_ in alike and crowd.low < finish and crowd.high > start for id_, crowd in in_view.crowds.items())


def _traits(description: Description, look: Look, ground: CommonGround) -> Fit:
    traits = ground.appearance.traits[look, description.pair, description.count == 1]
    if not description.without:
        return traits
    having = ground.appearance.fit((description.without,))
    return Fit(traits.sure - having.possible, traits.possible - having.sure)


def _doubting_the_noun(traits: Fit, description: Description, ground: CommonGround) -> Fit:
    """A dress whose hem is hidden may be a blouse."""
    noun = ground.appearance.domain.noun
    unsure = ground.in_view.mistakable.get(dict(description.look).get(noun, ""))
    if not unsure:
        return traits
    rest = _traits(description, tuple([part for part in description.look if part[0] != noun]), ground)
    return Fit(traits.sure - unsure, traits.possible | (unsure & rest.possible))


def _is_flanked(middle: Ids, alike: Ids, in_view: PerceivedView) -> bool:
    """Of three or more, "the one in the middle" could also be counted, so some must lie on each side."""
    row = in_view.ordered(alike & in_view.noticeable, "left")
    return len(row) < 3 or middle.isdisjoint((row[0], row[-1]))


def is_ambiguous(count: int | None, fits: Ids) -> bool:
    return len(fits) > (count or LONGEST_BARE_PLURAL)


def is_clear(count: int | None, fits: Ids) -> bool:
    return len(fits) == count if count else 2 <= len(fits) <= LONGEST_BARE_PLURAL


def _start(description: Description, ground: CommonGround, among: Ids | None, traits: Fit, placed: bool) -> Fit | None:
    noticeable, focus = ground.in_view.noticeable, ground.focus
    if description.history == "other" and description.without:  # "the other one, not the red one"
        return exactly(among) if among and len(among) == 2 else None
    if description.history:
        if description.history == "pronoun" and description.pair and len(focus) != 1:
            return None
        recalled = ground.recall(description.history)
        return recalled if among is None else recalled.both(exactly(among))
    if among is not None:
        return exactly(among) if among <= noticeable or not (placed or description.side) else None
    if description.pointing:
        from_focus = bool(focus)
    elif placed or description.without or (description.side and description.look):
        from_focus = False
    elif description.side:
        from_focus = len(focus) == 2 and noticeable.issuperset(focus)
    else:
        from_focus = not traits.possible.isdisjoint(focus)
    return exactly(Ids(focus)) if from_focus else ground.in_view.whole


def _place(description: Description, ground: CommonGround) -> Fit | None:
    """What the parts that say where the object is let through."""
    in_view = ground.in_view
    places: list[Fit | None] = []
    if description.fixture:
        if description.fixture not in in_view.on_fixture:
            return None
        places.append(in_view.on_fixture[description.fixture])
    if description.landmark:
        places.append(in_view.by_landmark.get(description.landmark))
    if description.at:
        places.append(on_fixture_at(in_view, description.fixture, description.at))
    if description.pose:
        places.append(in_pose(in_view, description.pose))
    if description.tier:
        places.append(in_tier(in_view, description.tier))
    if description.zone:
        places.append(in_zone(in_view, description.zone))
    if description.side:
        places.append(in_view.on_side[description.side])
    if description.anchor and description.relation:
        anchors = resolve(description.anchor, ground)
        if not anchors or not anchors <= in_view.plain:
            return None
        related = [in_view.neighbours(anchor).get(description.relation, NO_FIT) for anchor in anchors]
        places.append(reduce(Fit.either, related))
    if len(places) == 1:
        return places[0]
    if not all(places):
        return None
    return reduce(Fit.both, filter(None, places)) if places else in_view.whole


def count_along(end: End, rank: int, count: int, by_fixture: bool, objects: Ids, in_view: PerceivedView) -> Ids | None:
    if end in ("near", "far") and not in_view.has_depth:
        return None
    groups: dict[int | None, list[int]] = {}
    if by_fixture:
        for id_ in in_view.ordered(objects, end):
            groups.setdefault(in_view.objects[id_].fixture, []).append(id_)
    else:
        groups[None] = in_view.ordered(objects, end)
    first, last = rank - 1, rank - 1 + count
    if max(map(len, groups.values()), default=0) <= last:
        return None
    picked: list[int] = []
    for row in groups.values():
        if len(row) < last:
            continue
        if not in_view.plain.issuperset(row[:last]) or (end in ("top", "bottom") and not in_view.on_one_fixture(row)):
            return None
        if any(in_view.objects[id_].pose == ROW for id_ in row[: last - 1]):  # one might count its facings
            return None
        for nearer, further in pairwise(row[: last + 1]):
            if not in_view.well_apart(nearer, further, end):
                return None
        picked += row[first:last]
    return Ids(picked)


def _count_offers(rank: int, objects: Ids, ground: CommonGround) -> Ids | None:
    overall = [id_ for id_ in ground.offered if id_ in objects]
    latest = [id_ for id_ in ground.latest_offer if id_ in objects]
    picked = overall[rank - 1 : rank]
    if not ground.offers_have_order or len(overall) < 2 or (len(latest) >= 2 and latest[rank - 1 : rank] != picked):
        return None
    return Ids(picked)
