"""A store laid out and checked: where each fixture stands, and what may go in each of its places."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ontology.records import InputError, blaming
from scenegen.geometry.outline import TOUCHING, Outline, circle, extent, gap, is_within, rectangle
from scenegen.geometry.world import Frame
from scenegen.stores.places import Place, places_of
from scenegen.stores.store import KINDS, Fixture, Room, Store, fixture_name, read_store

MAX_PLACES = 1000
FEWEST_OBJECTS = 5  # in a view
SIGN_HEIGHT = 0.4


@dataclass(frozen=True)
class Station:
    """A fixture where it stands. Its places are in its own frame, and name types, not groups."""

    id: int
    fixture: Fixture
    frame: Frame
    outline: Outline
    places: tuple[Place, ...]

    @property
    def name(self) -> str:
        return fixture_name(self.id, self.fixture.kind)

    @cached_property
    def footprint(self) -> tuple[float, float, float, float]:
        return extent(self.outline)

    @property
    def listed(self) -> bool:
        return KINDS[self.fixture.kind].role != "scenery"


@dataclass(frozen=True, eq=False)
class Layout:
    path: Path
    store: Store
    stations: tuple[Station, ...]


def lay_out(path: Path, types: Sequence[str]) -> Layout:
    store = read_store(path)
    known: dict[str, tuple[str, ...]] = {name.casefold(): (name,) for name in types}
    with blaming(f"{path}: groups"):
        known |= {group.casefold(): _types(members, known) for group, members in store.groups.items()}
    stations: list[Station] = []
    total = 0
    for index, fixture in enumerate(store.fixtures):
        with blaming(f"{path}: {fixture_name(index, fixture.kind)}"):
            stations.append(_station(index, fixture, store.room, known, types))
        if (total := total + len(stations[-1].places)) > MAX_PLACES:
            raise InputError(f"{path}: more than {MAX_PLACES} places for products; lower some counts")
    for first, second in itertools.combinations(stations, 2):
        may_meet = _footprints_meet(first, second) and _share_heights(first.fixture, second.fixture)
        if may_meet and (by := -gap(first.outline, second.outline)) > TOUCHING:
            raise InputError(f"{path}: {second.name} overlaps {first.name} by {by:.2f} m; move or shrink one")
    if total < FEWEST_OBJECTS:
        raise InputError(f"{path}: {total} places for products, and a view needs {FEWEST_OBJECTS}; add displays")
    return Layout(path, store, tuple(stations))


def _station(
    index: int, fixture: Fixture, room: Room, known: Mapping[str, tuple[str, ...]], types: Sequence[str]
) -> Station:
    frame = _frame(fixture, room)
    is_round = KINDS[fixture.kind].round
    outline = circle(frame, fixture.width) if is_round else rectangle(frame, fixture.width, fixture.depth)
    if not is_within(outline, (0, 0, room.width, room.depth)):
        left, back, right, front = extent(outline)
        raise InputError(
            f"it spans x {left:.2f} to {right:.2f} and z {back:.2f} to {front:.2f}, outside the "
            f"{room.width:g} x {room.depth:g} m room; move or shrink it (at is its middle)"
        )
    if fixture.height > room.height:
        raise InputError(f"its height of {fixture.height:g} m is above the ceiling; lower it or raise the room")
    places = tuple(
        replace(place, show=_types(place.show, known) or tuple(types), on_top=_types(place.on_top, known))
        for place in places_of(fixture, room.height)
    )
    return Station(index, fixture, frame, outline, places)


def _frame(fixture: Fixture, room: Room) -> Frame:
    along, out = fixture.at[0], fixture.depth / 2
    match fixture.wall:
        case "north":
            return Frame((along, 0, out), 0)
        case "south":
            return Frame((along, 0, room.depth - out), 180)
        case "west":
            return Frame((out, 0, along), 90)
        case "east":
            return Frame((room.width - out, 0, along), 270)
    return Frame((along, 0, fixture.at[1]), fixture.facing)


def _types(names: Sequence[str], known: Mapping[str, tuple[str, ...]]) -> tuple[str, ...]:
    for name in names:
        if name.casefold() not in known:
            raise InputError(f'"{name}" is no type of the catalog and no group; use one of {", ".join(known)}')
    return tuple(dict.fromkeys(member for name in names for member in known[name.casefold()]))


def _footprints_meet(first: Station, second: Station) -> bool:
    (left, back, right, front), other = first.footprint, second.footprint
    return left < other[2] and other[0] < right and back < other[3] and other[1] < front


def _share_heights(first: Fixture, second: Fixture) -> bool:
    """A sign may hang above a fixture that has no products on its top."""
    return not any(
        sign.kind == "sign"
        and other.kind not in ("floor", "platform", "table", "shelf")
        and sign.height - SIGN_HEIGHT >= other.height - TOUCHING
        for sign, other in ((first, second), (second, first))
    )
