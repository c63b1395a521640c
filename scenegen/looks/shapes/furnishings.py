"""Tables, shelves, lamps and rugs."""

import random
from dataclasses import replace
from functools import cache

import numpy as np

from scenegen.geometry.model import Floats, Material, Part, Rgb
from scenegen.looks.materials import finish
from scenegen.looks.materials.colors import blend, darker
from scenegen.looks.materials.noise import U, V, noise, ridges
from scenegen.looks.shapes.look import Look, Shape
from scenegen.looks.shapes.mesh import ball, box, disc, lathe, mirrored, moved, spline, tube
from scenegen.looks.shapes.seating import legs
from scenegen.looks.shapes.sewing import BRASS


def _posts(x: float, z: float, height: float, thickness: float, material: Material) -> list[Part]:
    return mirrored(*(box((thickness, height, thickness), (x, height / 2, side * z), material) for side in (1, -1)))


def _rails(x: float, z: float, y: float, height: float, material: Material) -> list[Part]:
    long = [box((2 * x, height, 0.022), (0, y, side * z), material) for side in (1, -1)]
    return long + mirrored(box((0.022, height, 2 * z), (x, y, 0), material))


def _framed(look: Look, width: float, height: float, depth: float) -> list[Part]:
    """A slab on an open metal frame."""
    frame, x, z = finish("metal", look.color), width / 2 - 0.02, depth / 2 - 0.02
    top = box((width, 0.045, depth), (0, height - 0.0225, 0), look.finish("marble"))
    return [top, *_posts(x, z, height - 0.04, 0.026, frame), *_rails(x, z, 0.06, 0.022, frame)]


def _pedestal(look: Look, radius: float, height: float) -> list[Part]:
    material = look.finish("wood")
    stem = [
        (0.58 * radius, 0.012),
        (0.2 * radius, 0.07),
        (0.11 * radius, 0.45 * height),
        (0.25 * radius, height - 0.03),
    ]
    foot = disc(0.58 * radius, 0, 0.014, material)
    return [disc(radius, height - 0.035, height, material, 40), lathe(spline(stem, 13), material), foot]


def dining_table(look: Look, rng: random.Random) -> list[Part]:
    if look.style == "round":
        return _pedestal(look, rng.uniform(0.55, 0.65), 0.76)
    wood, width = look.finish("wood"), rng.uniform(1.55, 1.9)
    top, x = box((width, 0.045, 0.92), (0, 0.7375, 0), wood, 0.01), width / 2 - 0.1
    if look.style == "classic":
        return [top, *_posts(x, 0.37, 0.72, 0.075, wood), *_rails(x, 0.38, 0.67, 0.09, wood)]
    brace = box((0.07, 0.9, 0.07), (0, 0, 0), wood)
    cross = [moved(brace, (x - 0.12, 0.37, 0), (lean, 0, 0)) for lean in (40, -40)]
    foot = box((0.09, 0.05, 0.76), (x - 0.12, 0.025, 0), wood)
    return [top, *mirrored(*cross, foot), box((2 * x - 0.1, 0.07, 0.05), (0, 0.37, 0), wood)]


def coffee_table(look: Look, rng: random.Random) -> list[Part]:
    wood, width = look.finish("wood"), rng.uniform(1, 1.2)
    if look.style == "frame":
        return _framed(look, width, 0.39, 0.6)
    if look.style == "oval":
        top = moved(disc(width / 2, 0.36, 0.4, wood, 40), scale=(1, 1, 0.58))
        return [top, *legs(width * 0.29, 0.15, 0.37, 0.026, wood, 0.06)]
    top, shelf = box((width, 0.04, 0.6), (0, 0.4, 0), wood, 0.008), box((width - 0.1, 0.02, 0.5), (0, 0.13, 0), wood)
    return [top, shelf, *_posts(width / 2 - 0.05, 0.25, 0.39, 0.055, wood)]


def end_table(look: Look, rng: random.Random) -> list[Part]:
    wood, height = look.finish("wood"), rng.uniform(0.54, 0.62)
    if look.style == "frame":
        return _framed(look, 0.42, height, 0.42)
    if look.style == "round":
        return _pedestal(look, 0.23, height)
    return [
        box((0.48, 0.025, 0.42), (0, height - 0.0125, 0), wood, 0.008),
        box((0.42, 0.15, 0.36), (0, height - 0.1, 0), finish("wood", darker(look.color, 0.4))),
        box((0.35, 0.12, 0.02), (0, height - 0.1, 0.18), wood),
        box((0.41, 0.018, 0.35), (0, 0.15, 0), wood),
        moved(ball(0.015, BRASS, 10), (0, height - 0.1, 0.203)),
        *_posts(0.2, 0.17, height - 0.02, 0.038, wood),
    ]


def shelves(look: Look, rng: random.Random) -> list[Part]:
    material = look.finish("wood")
    width, height, levels = (
        (1.12, 1.48, 4) if look.style == "cubes" else (rng.uniform(0.8, 1), rng.uniform(1.7, 1.9), 5)
    )
    parts = [
        box((width - 0.01, 0.03, 0.33), (0, y, 0), material) for y in np.linspace(0.06, height - 0.015, levels + 1)
    ]
    if look.style == "frame":
        braces = mirrored(tube([(-width / 2, 0.06, -0.16), (width / 2, height - 0.02, -0.16)], 0.007, material, 6))
        return parts + braces + _posts(width / 2, 0.16, height, 0.03, material)
    uprights = np.linspace(-width / 2, width / 2, 4 if look.style == "cubes" else 2)
    parts += [box((0.03, height, 0.34), (x, height / 2, 0), material) for x in uprights]
    return [*parts, box((width, height - 0.06, 0.012), (0, height / 2 + 0.02, -0.16), material)]


def lamp(look: Look, rng: random.Random) -> list[Part]:
    """A floor lamp. Its shade and stem are both of its colour."""
    stem, height = look.finish("metal"), rng.uniform(1.45, 1.65)
    shade = replace(finish("fabric", look.color), emission=darker(look.color, 0.8))
    if look.style == "tripod":
        leg = tube([(0, 0, 0.3), (0, height - 0.28, 0.015)], [0.012, 0.018], stem)
        drum = lathe([(0.25, height - 0.32), (0.25, height)], shade, 32)
        return [drum, *(moved(leg, turn=(0, turn, 0)) for turn in (60, 180, 300))]
    base = disc(0.16, 0, 0.03, stem)
    if look.style == "drum":
        drum = lathe([(0.26, height - 0.34), (0.15, height)], shade, 32)
        return [
            drum,
            base,
            tube([(0, 0, 0), (0, height - 0.1, 0)], 0.015, stem),
            moved(ball(0.035, stem, 12), (0, height - 0.45, 0)),
        ]
    arc = spline([(0, 0, 0), (0, 0.6, 0), (0, height - 0.35, 0), (0.12, height - 0.02, 0), (0.3, height - 0.08, 0)], 21)
    dome = lathe(spline([(0.2, -0.2), (0.17, -0.09), (0.09, -0.02), (0, 0)], 9), stem)
    bulb = moved(ball(0.045, Material(emission=(3, 2.6, 2)), 10), (0.3, height - 0.25, 0))
    return [moved(dome, (0.3, height - 0.07, 0)), base, tube(arc, 0.014, stem), bulb]


@cache
def _rug_motif(style: str) -> Floats:
    """Where a rug is woven in a paler shade of its colour."""
    across, along = np.abs(2 * U - 1), np.abs(2 * V - 1)
    edge = np.hypot(across, along) if style == "round" else np.maximum(across, along)
    border = ridges(edge - 0.93, 0.014) + ridges(edge - 0.8, 0.014)
    border += ridges(edge - 0.865, 0.025) * (np.sin(50 * (across - along)) > 0)
    if style == "lattice":
        field = ridges(np.sin(10 * (across + along)), 0.18) + ridges(np.sin(10 * (across - along)), 0.18)
    else:
        reach = np.hypot(across, along) * (1 + 0.12 * np.cos(8 * np.arctan2(across, along)))
        field = ridges(np.sin(17 * reach), 0.35) * (reach < 0.62)
    return np.asarray(np.minimum(border + field * (edge < 0.78), 1)[..., None], np.float32)


def _woven(style: str, color: Rgb) -> Material:
    accent = darker(color, 0.6) if min(color) > 0.25 else blend(color, (0.7, 0.66, 0.58), 0.5)
    dyed = np.array(color) + (np.array(accent) - color) * _rug_motif(style)
    texture = (dyed * (1 + 0.09 * noise("pile", 70))[..., None]).astype(np.float32)
    return Material(texture=texture, roughness=1, sheen=0.2)


def rug(look: Look, rng: random.Random) -> list[Part]:
    width = rng.uniform(1.7, 2.1)
    wool = _woven(look.style, look.color)
    if look.style == "round":
        width = depth = 0.8 * width
        pile, fringe = disc(width / 2, 0, 0.018, wool, 48), []
    else:
        depth = 0.7 * width
        pile = box((width, 0.018, depth), (0, 0.009, 0), wool, 0.008)
        cotton = finish("fabric", (0.7, 0.66, 0.58))
        tassels = (
            [(width / 2, 0.008, z), (width / 2 + 0.06, 0.006, z + rng.uniform(-0.01, 0.01))]
            for z in np.linspace(-0.48, 0.48, 36) * depth
        )
        fringe = mirrored(*(tube(path, 0.006, cotton, 3) for path in tassels))
    return [replace(pile, uvs=(pile.vertices[:, ::2] / (width, depth) * 0.99 + 0.5).astype(np.float32)), *fringe]


SHAPES = {
    "dining table": Shape(dining_table, ("classic", "trestle", "round")),
    "coffee table": Shape(coffee_table, ("shelf", "oval", "frame")),
    "end table": Shape(end_table, ("drawer", "round", "frame")),
    "shelves": Shape(shelves, ("bookcase", "cubes", "frame")),
    "lamp": Shape(lamp, ("drum", "tripod", "dome")),
    "rug": Shape(rug, ("medallion", "lattice", "round")),
}
