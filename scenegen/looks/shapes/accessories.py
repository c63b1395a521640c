"""Pairs of shoes, and hats on their stands."""

import random
from dataclasses import replace

import numpy as np

from scenegen.geometry.model import Material, Part
from scenegen.looks.materials import finish
from scenegen.looks.materials.cloth import cloth
from scenegen.looks.materials.colors import darker
from scenegen.looks.shapes.look import Look, Shape
from scenegen.looks.shapes.mesh import Array, ball, box, disc, lathe, merged, moved, spline, stack, surface, tube
from scenegen.looks.shapes.sewing import HORN, PEARL, STEEL

# From heel to toe: z, half width, height of the sole's top, height of the upper above it, share of it that is open.
_LASTS = {
    "sneakers": [
        (-0.14, 0.0002, 0.028, 0.07, 0),
        (-0.125, 0.031, 0.028, 0.078, 0.2),
        (-0.07, 0.038, 0.028, 0.07, 0.3),
        (-0.02, 0.041, 0.028, 0.088, 0.04),
        (0.04, 0.048, 0.027, 0.055, 0),
        (0.11, 0.04, 0.028, 0.036, 0),
        (0.136, 0.0002, 0.031, 0.012, 0),
    ],
    "oxfords": [
        (-0.14, 0.0002, 0.028, 0.058, 0),
        (-0.125, 0.029, 0.028, 0.066, 0.2),
        (-0.07, 0.035, 0.026, 0.06, 0.3),
        (-0.015, 0.038, 0.017, 0.076, 0.04),
        (0.045, 0.046, 0.01, 0.048, 0),
        (0.115, 0.034, 0.011, 0.03, 0),
        (0.146, 0.0002, 0.016, 0.01, 0),
    ],
    "heels": [
        (-0.115, 0.0002, 0.098, 0.055, 0),
        (-0.103, 0.025, 0.095, 0.062, 0.25),
        (-0.055, 0.028, 0.072, 0.055, 0.42),
        (-0.005, 0.032, 0.025, 0.055, 0.42),
        (0.04, 0.04, 0.007, 0.044, 0.15),
        (0.09, 0.028, 0.006, 0.028, 0),
        (0.13, 0.0002, 0.008, 0.006, 0),
    ],
}


def _shoe(look: Look) -> list[Part]:
    z, width, floor, height, opening = spline(_LASTS[look.style], 25).T[..., None]
    upper = cloth("leather" if look.material == "leather" else "stiff", look.color, look.pattern, look.second)
    sneaker = look.style == "sneakers"
    sole = PEARL if sneaker else HORN
    angle = np.linspace(0, np.pi / 2, 7) * (1 - 1.5 * opening.clip(0))
    wall = stack(width * np.cos(angle) ** 0.7, floor + height * np.sin(angle), z)
    under = 0 * floor if sneaker else np.maximum(floor - 0.009, 0)
    rim = stack(np.array([0, 1.06, 1.08, 1.04, 0]) * width, np.hstack([under, under, floor - 0.002, floor, floor]), z)
    half = [surface(wall, upper), surface(rim, sole), tube(wall[:13, -1], 0.003, upper, 4)]
    parts = [*half, *(moved(part, scale=(-1, 1, 1)) for part in half)]
    parts.append(surface(stack(np.array([-0.9, 0.9]) * width, floor + 0.003, z), finish("leather", (0.2, 0.13, 0.08))))
    if look.style == "heels":
        return [*parts, tube([(0, 0, -0.097), (0, 0.055, -0.095), (0, 0.093, -0.09)], [0.005, 0.007, 0.02], upper)]
    for row in range(12, 17):
        lace = wall[row, [-3, -1, -3]] * [(1, 1, 1), (0, 1, 1), (-1, 1, 1)] + (0, 0.003, 0)
        parts.append(tube(lace, 0.003, sole, 4))
    if sneaker:
        toe = wall[20:] * (1.03, 1.02, 1.005)
        return [*parts, surface(toe, sole), surface(toe * (-1, 1, 1), sole)]
    return [*parts, box((0.06, 0.022, 0.068), (0, 0.011, -0.1), sole, 0.008)]


def shoes(look: Look, rng: random.Random) -> list[Part]:
    """Turned aside, as shops set them out, since a shoe is known by its profile."""
    shoe, way = merged(_shoe(look)), rng.choice((1, -1))
    return [moved(part, (way * 0.026 * side, 0, -0.056 * side), (0, way * 58, 0)) for side in (1, -1) for part in shoe]


# (radius, y) from the brim's edge to the top of the crown
_HATS = {
    "fedora": [(0.155, 0.012), (0.13, 0), (0.094, 0.002), (0.09, 0.02), (0.08, 0.1), (0.058, 0.118), (0, 0.098)],
    "bucket": [
        (0.138, -0.04),
        (0.12, -0.02),
        (0.096, 0.002),
        (0.092, 0.02),
        (0.083, 0.082),
        (0.066, 0.092),
        (0, 0.094),
    ],
    "sun": [(0.174, -0.028), (0.14, -0.008), (0.094, 0.002), (0.088, 0.02), (0.078, 0.07), (0.048, 0.096), (0, 0.102)],
    "cap": [(0.092, 0), (0.091, 0.03), (0.078, 0.07), (0.045, 0.098), (0, 0.106)],
}


def _peak(material: Material, profile: Array, thread: Material) -> list[Part]:
    angle, out = np.linspace(-1.25, 1.25, 13), np.linspace(0, 1, 4)[:, None]
    x = 0.09 * np.sin(angle) + 0 * out
    peak = stack(x, 0.004 - out * (0.008 + 3 * x**2), 0.09 * np.cos(angle) + 0.088 * out * np.cos(angle * 1.2) ** 0.6)
    seam = tube(stack(0, profile[:, 1], profile[:, 0]), 0.0015, thread, 3)
    seams = [moved(seam, turn=(0, turn, 0)) for turn in range(0, 360, 60)]
    return [
        surface(peak, material),
        tube(peak[-1], 0.003, material, 4),
        moved(ball(0.008, material, 8), (0, 0.106, 0)),
        *seams,
    ]


def hat(look: Look, rng: random.Random) -> list[Part]:
    felt = cloth("knit" if look.style == "sun" else "stiff", look.color, look.pattern, look.second)
    ribbon = replace(HORN, roughness=0.8) if max(look.color) > 0.05 else finish("fabric", (0.12, 0.12, 0.12))
    profile = spline(_HATS[look.style], 19)
    parts = [lathe(profile, felt, 28)]
    if look.style == "cap":
        parts += _peak(felt, profile, Material(color=darker(look.color, 0.5)))
    else:
        band = cloth("stiff", darker(look.color, 0.35)) if look.style == "bucket" else ribbon
        parts.append(lathe([(0.095, 0.006), (0.0905, 0.034)], band, 28))
    turn = (10, rng.choice((-45, 45)) if look.style == "cap" else 0, 0)
    stand = [disc(0.06, 0, 0.012, STEEL, 16), tube([(0, 0, 0), (0, 0.2, 0)], 0.006, STEEL)]
    return [*(moved(part, (0, 0.14, 0), turn) for part in parts), *stand]


SHAPES = {"shoes": Shape(shoes, tuple(_LASTS), printed=True), "hat": Shape(hat, tuple(_HATS), printed=True)}
