"""A store's lights and their fittings: an even wash from the ceiling, spots on the displays, and daylight."""

import math
from collections.abc import Iterator

import numpy as np

from ontology.view import Point
from scenegen.geometry.blocks import box, disc, rod, turned
from scenegen.geometry.model import Material, Part, Rgb
from scenegen.geometry.world import Light
from scenegen.stores.layout import Layout, Station
from scenegen.stores.palette import BLACK, WHITE, material

TONES: dict[str, Rgb] = {"warm": (1.0, 0.86, 0.68), "neutral": (1.0, 0.96, 0.9), "cool": (0.92, 0.97, 1.0)}
DAYLIGHT = (0.85, 0.93, 1.0)
SPACING = 2.6  # metres between ceiling lights, or more in a room that would need over MOST_ACROSS
MOST_ACROSS = 7
SPOT_THROW = 1.8  # metres from a display's middle to its track
GLOW = Material((0.0, 0.0, 0.0), emission=(5.0, 4.8, 4.4))


def light_store(layout: Layout) -> tuple[list[Part], list[Light]]:
    pieces = [*_ceiling_lights(layout)]
    for station in layout.stations:
        if station.places and layout.store.light.spots:
            pieces += _spots(layout, station)
        elif station.fixture.kind in ("window", "door"):
            pieces.append(_daylight(station))
    return [each for each in pieces if isinstance(each, Part)], [each for each in pieces if isinstance(each, Light)]


def _shade(color: Rgb, strength: float) -> Rgb:
    return color[0] * strength, color[1] * strength, color[2] * strength


def _ceiling_lights(layout: Layout) -> Iterator[Part | Light]:
    room, lamps = layout.store.room, layout.store.light
    columns, rows = (min(max(round(side / SPACING), 2), MOST_ACROSS) for side in (room.width, room.depth))
    strength = _shade(TONES[lamps.tone], room.width * room.depth / (columns * rows) / math.pi)
    top, metal = room.height, material(layout.store.finishes.metal)
    if lamps.beams:
        for row in range(1, rows):
            beam = material(layout.store.finishes.fixtures)
            yield box((room.width / 2, top - 0.16, row * room.depth / rows), (room.width, 0.16, 0.16), beam)
    for column in range(columns):
        for row in range(rows):
            x, z = (column + 0.5) * room.width / columns, (row + 0.5) * room.depth / rows
            match lamps.fittings:
                case "panels":
                    drop, size = 0.03, (0.6, 0.6)
                    yield box((x, top - 0.025, z), (0.66, 0.025, 0.66), WHITE)
                    yield box((x, top - drop, z), (0.6, 0.01, 0.6), GLOW, 0)
                case "strips":
                    drop, size = 0.28, (1.5, 0.1)
                    yield box((x, top - 0.265, z), (1.52, 0.05, 0.07), metal)
                    yield box((x, top - drop, z), (1.5, 0.02, 0.06), GLOW, 0)
                    for end in (x - 0.6, x + 0.6):
                        yield rod((end, top - 0.22, z), (end, top, z), 0.003, metal)
                case "downlights":
                    drop, size = 0.016, (0.4, 0.4)
                    yield disc((x, top - 0.012, z), 0.13, 0.012, WHITE)
                    yield disc((x, top - drop, z), 0.1, 0.01, GLOW)
                case "pendants":
                    drop, size = 0.3, (0.35, 0.35)
                    yield turned((x, top - drop, z), [(0.22, 0), (0.19, 0.07), (0.11, 0.13), (0.03, 0.16)], metal)
                    yield disc((x, top - drop, z), 0.2, 0.004, GLOW)
                    yield rod((x, top - 0.15, z), (x, top, z), 0.008, BLACK)
            yield Light((x, top - drop - 0.005, z), (0, -1, 0), size, strength)


def _spots(layout: Layout, station: Station) -> Iterator[Part | Light]:
    room, lamps, fixture = layout.store.room, layout.store.light, station.fixture
    count = min(max(round(fixture.width / 1.6), 1), 4)
    middle = sum(place.frame.position[1] + (-0.5 if place.hang else 0.1) for place in station.places)
    metal = material(layout.store.finishes.metal)

    def overhead(x: float, y: float) -> Point:
        east, _, south = station.frame.point((x, 0, SPOT_THROW))
        return min(max(east, 0.2), room.width - 0.2), y, min(max(south, 0.2), room.depth - 0.2)

    ends = [overhead(side * (fixture.width * (count - 1) / count / 2 + 0.25), room.height - 0.012) for side in (-1, 1)]
    if math.dist(*ends) > 0.1:
        yield rod(ends[0], ends[1], 0.016, metal)
    for index in range(count):
        x = (index - (count - 1) / 2) * fixture.width / count
        pivot = overhead(x, room.height - 0.14)
        aim = np.subtract(station.frame.point((x, middle / len(station.places), 0)), pivot)
        distance = math.hypot(*aim)
        tail, lens, glass, source = (tuple(pivot + aim / distance * step) for step in (-0.06, 0.08, 0.083, 0.15))
        yield rod(pivot, overhead(x, room.height), 0.008, metal)
        yield rod(tail, lens, 0.042, metal)
        yield rod(lens, glass, 0.034, GLOW)
        strength = (0.5 if fixture.kind in ("wall", "shelf", "rail") else 0.2) * lamps.spots * distance**2
        yield Light(source, tuple(aim), (0.12, 0.12), _shade(TONES[lamps.tone], strength), spread=42)


def _daylight(station: Station) -> Light:
    fixture = station.fixture
    size = (0.9 * fixture.width, 0.6 * fixture.height)
    position = station.frame.point((0, 0.62 * fixture.height, fixture.depth / 2 + 0.02))
    x, _, z = np.subtract(station.frame.point((0, 0, 1)), station.frame.position)
    return Light(position, (x, 0, z), size, _shade(DAYLIGHT, 0.55 * size[0] * size[1]))
