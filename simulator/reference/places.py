"""A view's table of places: for each object in plain sight, the regions that hold it, by locator."""

from typing import Any, get_args

from ontology.description import Pose, Side, Tier, Zone
from simulator.perception.fit import Fit, Ids
from simulator.perception.regions import in_pose, in_tier, in_zone, on_fixture_at
from simulator.perception.views import PerceivedView
from simulator.reference.locators import ANCHORED, ENDS, REGIONS

Parts = dict[str, Any]  # fields of a Description; `anchor` is still an object's id
Place = tuple[Parts, Ids, Ids]  # and what they let through, for sure and perhaps

_REGIONS = frozenset(REGIONS)
FROM_THE_VIEW = _REGIONS.union(ENDS, ANCHORED)  # they need the object in plain sight
_POSES, _TIERS, _ZONES = get_args(Pose), get_args(Tier), get_args(Zone)
_WHERE_A_FIXTURE_IS = (*get_args(Side), *_ZONES)


def places_of(target: int, locator: str, in_view: PerceivedView) -> list[Place]:
    table = in_view.places or _tabulate(in_view)
    places: list[Place] = table[target].get(locator, []) if target in table else []
    return places


def out_of_place(target: int, in_view: PerceivedView) -> frozenset[str]:
    """The locators that cannot place the object."""
    if target not in in_view.plain:
        return FROM_THE_VIEW
    if target not in in_view.drafts:
        in_view.drafts[target] = _REGIONS.difference((in_view.places or _tabulate(in_view))[target])
    locators: frozenset[str] = in_view.drafts[target]
    return locators


def _tabulate(in_view: PerceivedView) -> dict[int, dict[str, Any]]:
    table = in_view.places = {id_: {} for id_ in in_view.plain}
    regions: dict[str, list[Place]] = {"": [({}, in_view.noticeable, in_view.noticeable)]}
    for locator in ("pose", "side", *REGIONS):  # each comes after the one that it narrows
        wider, _, part = locator.rpartition("_")
        places = regions[locator] = []
        for parts, sure, possible in regions[wider]:
            for name, value, fit in _areas(part, parts, in_view):
                if fit and (within := sure & fit.sure):
                    places.append(place := (parts | {name: value}, within, possible & fit.possible))
                    for id_ in within & in_view.plain:
                        table[id_].setdefault(locator, []).append(place)
    return table


def _areas(part: str, so_far: Parts, in_view: PerceivedView) -> list[tuple[str, str, Fit | None]]:
    """Each value that a part of a description can take here, and what it lets through."""
    match part:
        case "fixture" | "landmark":
            fits = in_view.on_fixture if part == "fixture" else in_view.by_landmark
            return [(part, kind, fit) for kind, fit in fits.items()]
        case "side":
            return [(part, side, fit) for side, fit in in_view.on_side.items() if side != "middle"]
        case "middle":
            return [("side", part, in_view.on_side["middle"])]
        case "pose":
            return [(part, pose, in_pose(in_view, pose)) for pose in _POSES]
        case "tier":
            return [(part, tier, in_tier(in_view, tier)) for tier in _TIERS]
        case "zone":
            return [(part, zone, in_zone(in_view, zone)) for zone in _ZONES]
    return [(part, at, on_fixture_at(in_view, so_far["fixture"], at)) for at in _WHERE_A_FIXTURE_IS]
