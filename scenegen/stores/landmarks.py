"""Landmarks and scenery, each in its own frame: on the floor, centred, with its front toward +z."""

import math
import random
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from scenegen.geometry.blocks import box, disc, moved, panel, rod, sheet, turned
from scenegen.geometry.model import Material, Part
from scenegen.geometry.world import Frame
from scenegen.stores import artwork
from scenegen.stores.layout import SIGN_HEIGHT
from scenegen.stores.palette import BLACK, STEEL, WHITE, Palette
from scenegen.stores.store import Fixture

SKIRTING = 0.1
LEAVES = [Material(color, roughness=0.45) for color in ((0.03, 0.13, 0.025), (0.05, 0.19, 0.04), (0.09, 0.24, 0.05))]
STEM = Material((0.1, 0.07, 0.035))
DISPLAY = Material((0.02, 0.02, 0.02), emission=(0.15, 0.6, 0.35))


def counter(fixture: Fixture, palette: Palette, rng: random.Random) -> Iterator[Part]:
    width, height, depth = fixture.width, fixture.height, fixture.depth
    front = 0.45 * depth
    yield box((0, 0, 0), (width - 0.12, 0.09, depth * 0.8), BLACK)
    yield box((0, 0.09, 0), (width - 0.06, height - 0.13, 2 * front), palette.main)
    yield box((0, height - 0.04, 0), (width, 0.04, depth), palette.back, 0.008)
    for x in np.linspace(0.05 - width / 2, width / 2 - 0.05, round(width / 0.06)):
        yield box((x, 0.09, front), (0.036, height - 0.131, 0.024), palette.main)
    plaque = (0, 0.62 * height, front + 0.014)
    yield artwork.lettering(fixture.text or "checkout", plaque, min(1.2, 0.7 * width), 0.18, 0.3)
    till = [box((0, 0, 0), (0.38, 0.09, 0.36), BLACK, 0.01), box((0, 0.09, 0.08), (0.34, 0.1, 0.16), BLACK, 0.025)]
    till += [
        box((0.04 * x, 0.09, -0.05 - 0.04 * z), (0.03, 0.012, 0.03), WHITE) for x in range(-3, 4) for z in range(3)
    ]
    till += [rod((0.1, 0.18, 0.1), (0.1, 0.3, 0.1), 0.012, BLACK), box((0.1, 0.3, 0.1), (0.18, 0.07, 0.04), BLACK)]
    till.append(panel((0.1, 0.315, 0.122), 0.14, 0.04, DISPLAY))
    yield from moved(till, Frame((rng.choice((-0.22, 0.22)) * width, height, 0)))


def _casing(width: float, bottom: float, top: float, depth: float, panes: int, material: Material) -> Iterator[Part]:
    for x in np.linspace(0.03 - width / 2, width / 2 - 0.03, panes + 1):
        yield box((x, bottom, 0), (0.06, top - bottom, depth), material)
    for y in (bottom, top - 0.06):
        yield box((0, y, 0), (width - 0.004, 0.059, depth - 0.004), material)


def _glass(fixture: Fixture, bottom: float, rng: random.Random) -> Part:
    outside = artwork.street(fixture.width, fixture.height, rng)
    pane = panel((0, bottom, 0.025 - fixture.depth / 2), fixture.width - 0.02, fixture.height - bottom - 0.01, outside)
    start = bottom / fixture.height
    return replace(pane, uvs=(pane.uvs * (0.98, 0.98 - start) + (0.01, 0.01 + start)).astype(np.float32))


def window(fixture: Fixture, palette: Palette, rng: random.Random) -> Iterator[Part]:
    width, height, depth = fixture.width, fixture.height, fixture.depth
    sill = 0.28 * height
    yield _glass(fixture, sill, rng)
    casing = _casing(width, sill, height, 0.6 * depth, max(round(width / 0.9), 1), palette.main)
    yield from moved(casing, Frame((0, 0, -0.2 * depth)))
    yield box((0, 0.8 * height, -0.25 * depth), (width - 0.01, 0.035, 0.4 * depth), palette.main)
    yield box((0, sill - 0.04, 0), (width, 0.04, depth), palette.trim)


def door(fixture: Fixture, palette: Palette, rng: random.Random) -> Iterator[Part]:
    width, height, depth = fixture.width, fixture.height, fixture.depth
    leaves, z = 2 if width > 1.3 else 1, -0.25 * depth
    yield _glass(fixture, 0.0, rng)
    yield from moved(_casing(width, 0, height, depth / 2, 1, palette.main), Frame((0, 0, z)))
    yield box((0, height - 0.22, z), (width - 0.01, 0.2, 0.46 * depth), palette.main)
    yield artwork.lettering("exit", (0, height - 0.19, 0.002), min(0.42, width), 0.14, 0.9, (0.0, 0.3, 0.08))
    each = (width - 0.12) / leaves
    for leaf in range(leaves):
        centre = (leaf - (leaves - 1) / 2) * each
        yield from moved(_casing(each - 0.008, 0, height - 0.22, 0.4 * depth, 1, palette.main), Frame((centre, 0, z)))
        yield box((centre, 0.01, z), (each - 0.02, 0.26, 0.34 * depth), palette.main)
        x, out = centre + (each / 2 - 0.07) * (-1 if leaf else 1), depth / 2 - 0.018
        yield rod((x, 0.35 * height, out), (x, 0.65 * height, out), 0.017, STEEL)
        for y in (0.39 * height, 0.61 * height):
            yield rod((x, y, z), (x, y, out), 0.01, STEEL)


def changing_rooms(fixture: Fixture, palette: Palette, rng: random.Random) -> Iterator[Part]:
    width, height, depth = fixture.width, fixture.height, fixture.depth
    booths = max(round(width / 1.1), 1)
    each, top, front = (width - 0.08) / booths, 0.86 * height, depth / 2
    yield box((0, 0, 0.015 - front), (width - 0.01, height - 0.01, 0.03), palette.back, 0)
    yield box((0, top, front - 0.045), (width - 0.002, height - top, 0.084), palette.main)
    plaque = min(1.9, width - 0.2)
    yield artwork.lettering(fixture.text or "fitting rooms", (0, top + 0.02 * height, front), plaque, 0.1 * height, 0.3)
    yield rod((0.04 - width / 2, top - 0.05, front - 0.1), (width / 2 - 0.04, top - 0.05, front - 0.1), 0.012, STEEL)
    for booth in range(booths + 1):
        yield box(((booth - booths / 2) * each, 0, 0), (0.08, height - 0.002, depth - 0.002), palette.main)
    for booth in range(booths):
        left = (booth - booths / 2) * each + 0.045
        yield panel((left + each / 2, 0.14 * height, 0.04 - front), 0.45 * each, 0.62 * height, artwork.looking_glass())
        drawn = (each - 0.09) * rng.choice((0.4, 0.65, 1.0, 1.0))
        along, down = np.meshgrid(np.linspace(0, 1, 73), np.linspace(0, 1, 5))
        folds = np.sin(along * 18 * math.pi + 1.2 * down * np.sin(along * 9 + booth)) * (0.022 + 0.02 * down)
        x, y = left + along * drawn, top - 0.06 - down * (top - 0.16)
        yield sheet(np.dstack([x, y, front - 0.1 + folds]), np.dstack([along * 2 * each, y]), palette.curtains)


def mirror(fixture: Fixture, palette: Palette, rng: random.Random) -> Iterator[Part]:
    yield from _casing(fixture.width, 0, fixture.height, fixture.depth, 1, palette.main)
    yield panel((0, 0.03, 0.3 * fixture.depth), fixture.width - 0.06, fixture.height - 0.06, artwork.looking_glass())


def plant(fixture: Fixture, palette: Palette, rng: random.Random) -> Iterator[Part]:
    reach, height = fixture.width / 2, fixture.height
    pot, rim = 0.5 * reach, 0.27 * height
    yield turned((0, 0, 0), [(0.75 * pot, 0), (pot, rim), (0.9 * pot, rim), (0.88 * pot, 0.9 * rim)], palette.main)
    yield disc((0, 0.85 * rim, 0), 0.89 * pot, 0.05 * rim, STEM)
    along, across = np.meshgrid(np.linspace(0, 1, 7), np.linspace(-1, 1, 3))
    for stem in range(4):
        lean = Frame(turn=90 * stem + rng.uniform(-30, 30))
        foot = np.array(lean.point((0, 0.85 * rim, 0.03)))
        tip = np.array(lean.point((0, height * (0.9 - 0.09 * stem), 0.27 * reach)))
        yield rod(tuple(foot), tuple(tip), 0.008, STEM)
        for leaf in range(20):
            length, rise = reach * rng.uniform(0.5, 0.7), rng.uniform(0.1, 0.7) + leaf / 40
            half = 0.24 * length * np.sin(math.pi * (0.02 + 0.97 * along) ** 1.2) ** 0.8
            y = length * (rise * along - 0.55 * along**2) + 0.35 * half * abs(across)
            blade = sheet(np.dstack([across * half, y, along * length]), np.dstack([along, across]), rng.choice(LEAVES))
            node = foot + (tip - foot) * (0.25 + 0.75 * leaf / 19)
            yield from moved([blade], Frame(tuple(node), 137.5 * leaf + 50 * stem))


def solid(fixture: Fixture, palette: Palette, rng: random.Random) -> Iterator[Part]:
    """A pillar or a partition."""
    yield box((0, 0, 0), (fixture.width - 0.016, fixture.height, fixture.depth - 0.016), palette.main, 0)
    yield box((0, 0, 0), (fixture.width, SKIRTING, fixture.depth), palette.trim)


def sign(fixture: Fixture, palette: Palette, rng: random.Random) -> Iterator[Part]:
    bottom = fixture.height - SIGN_HEIGHT
    yield box((0, bottom, -0.002), (fixture.width, SIGN_HEIGHT, fixture.depth - 0.004), palette.main)
    base = (0, bottom + 0.015, fixture.depth / 2)
    yield artwork.lettering(fixture.text, base, fixture.width - 0.03, SIGN_HEIGHT - 0.03, 0.5)


def poster(fixture: Fixture, palette: Palette, rng: random.Random) -> Iterator[Part]:
    tall = min(1.45 * fixture.width, 0.8 * fixture.height)
    yield box((0, fixture.height - tall, -0.002), (fixture.width, tall, fixture.depth - 0.004), palette.main)
    base = (0, fixture.height - tall + 0.02, fixture.depth / 2)
    yield panel(base, fixture.width - 0.04, tall - 0.04, artwork.poster(rng))
