"""All of a store that is not for sale: its fixtures, its room and its lights."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ontology.streams import stream
from scenegen.geometry.blocks import box, moved, sheet
from scenegen.geometry.model import Material, Model, Part
from scenegen.geometry.world import Body, Frame, Light
from scenegen.looks.shapes.mesh import merged
from scenegen.stores import displays, landmarks
from scenegen.stores.ceiling import light_store
from scenegen.stores.layout import Layout, Station
from scenegen.stores.palette import material, palette_of
from scenegen.stores.places import CLEARANCE
from scenegen.stores.store import Room

DISPLAYS = {
    "wall": displays.wall_unit,
    "shelf": displays.shelf_unit,
    "rail": displays.rail,
    "round rack": displays.round_rack,
    "table": displays.table,
    "platform": displays.platform,
}
OTHERS = {
    "counter": landmarks.counter,
    "door": landmarks.door,
    "window": landmarks.window,
    "changing rooms": landmarks.changing_rooms,
    "mirror": landmarks.mirror,
    "plant": landmarks.plant,
    "pillar": landmarks.solid,
    "partition": landmarks.solid,
    "sign": landmarks.sign,
    "poster": landmarks.poster,
}
PLANK_WIDTH, PLANK_LENGTH = 0.17, 1.7


@dataclass(frozen=True)
class Interior:
    bodies: tuple[Body, ...]  # one for each station, then the room, then the light fittings
    lights: tuple[Light, ...]


def build_interior(layout: Layout) -> Interior:
    fittings, lights = light_store(layout)
    bodies = [Body(_fixture_model(layout, station), station.frame) for station in layout.stations]
    return Interior((*bodies, Body(merged(_shell(layout))), Body(merged(fittings))), tuple(lights))


def _fixture_model(layout: Layout, station: Station) -> Model:
    fixture = station.fixture
    palette = palette_of(fixture, layout.store.finishes)
    if fixture.kind in DISPLAYS:
        return merged(DISPLAYS[fixture.kind](station, palette))
    if fixture.kind in OTHERS:
        return merged(OTHERS[fixture.kind](fixture, palette, stream(0, "fixture", layout.path.stem, station.id)))
    return (box((0, -0.05, 0), (0.01, 0.01, 0.01), palette.main, 0),)  # bare floor; a body cannot be empty


def _shell(layout: Layout) -> Iterator[Part]:
    room, finishes = layout.store.room, layout.store.finishes
    x, z = room.width / 2, room.depth / 2
    slab = (room.width + 0.2, 0.1, room.depth + 0.2)
    floor = material(finishes.floor)
    if finishes.floor.lower().split()[-1] == "wood":
        yield box((x, -0.101, z), slab, _toned(floor, 0.3), 0)
        yield from _planks(room, floor, stream(0, "planks", layout.path.stem))
    else:
        yield box((x, -0.1, z), slab, floor, 0)
    yield box((x, room.height, z), slab, material(finishes.ceiling), 0)
    for own, frame, length in (
        (finishes.north, Frame((x, 0, 0), 0), room.width),
        (finishes.south, Frame((x, 0, room.depth), 180), room.width),
        (finishes.west, Frame((0, 0, z), 90), room.depth),
        (finishes.east, Frame((room.width, 0, z), 270), room.depth),
    ):
        wall = box((0, -0.05, -0.05), (length + 0.1, room.height + 0.1, 0.1), material(own or finishes.walls), 0)
        skirting = box((0, 0, 0), (length, landmarks.SKIRTING, CLEARANCE - 0.001), material(finishes.trim))
        cornice = box((0, room.height - 0.07, 0), (length, 0.07, 0.07), material(finishes.trim), 0.012)
        yield from moved([wall, skirting, cornice], frame)


def _planks(room: Room, wood: Material, rng: random.Random) -> Iterator[Part]:
    tones = [_toned(wood, factor) for factor in (0.84, 0.93, 1.0, 1.08)]
    for left in np.arange(0, room.width, PLANK_WIDTH):
        for back in np.arange(-rng.uniform(0, PLANK_LENGTH), room.depth, PLANK_LENGTH):
            ends = np.clip([back + 0.002, back + PLANK_LENGTH], 0, room.depth)
            x, z = np.meshgrid([left + 0.003, min(left + PLANK_WIDTH, room.width + 0.05)], ends)
            uvs = np.dstack([z + rng.uniform(0, 5), x + rng.uniform(0, 5)])
            yield sheet(np.dstack([x, 0 * x, z]), uvs, rng.choice(tones))


def _toned(base: Material, factor: float) -> Material:
    return replace(base, color=(base.color[0] * factor, base.color[1] * factor, base.color[2] * factor))
