"""Sofas, armchairs, chairs and beds."""

import random
from dataclasses import replace

import numpy as np

from scenegen.geometry.model import Material, Part
from scenegen.looks.materials import finish
from scenegen.looks.materials.colors import blend, darker
from scenegen.looks.shapes.look import Look, Shape
from scenegen.looks.shapes.mesh import ball, box, disc, mirrored, moved, spline, tube

WALNUT = finish("wood", (0.13, 0.06, 0.028))
_LINEN = finish("fabric", (0.8, 0.79, 0.76))


def legs(x: float, z: float, height: float, radius: float, material: Material, splay: float = 0) -> list[Part]:
    """Four round legs that taper towards the floor."""
    paths = ([(x + splay, 0, side * (z + splay)), (x, height, side * z)] for side in (1, -1))
    return mirrored(*(tube(path, [radius * 0.6, radius], material, 10) for path in paths))


def _cover(look: Look) -> Material:
    """Duller than clothing of the same colour, since a sofa's expanse of that would glare."""
    return replace(look, color=darker(blend(look.color, (sum(look.color) / 3,) * 3, 0.14), 0.1)).finish("fabric")


def _upholstered(look: Look, width: float, seats: int, arm: float, clearance: float, back: float) -> list[Part]:
    """A frame with cushions and arms, 0.86 m deep. `back` is its height."""
    cover = _cover(look)
    inside, rolled = width - 2 * arm, look.style in ("rolled", "club", "wing")
    arm_top = 0.56 if rolled else 0.62
    parts = [
        box((width - 0.04, 0.31 - clearance, 0.8), (0, (0.31 + clearance) / 2, -0.01), cover, 0.025),
        box((width - arm, back - 0.06 - clearance, 0.16), (0, (back - 0.06 + clearance) / 2, -0.35), cover, 0.05),
        *legs(width / 2 - 0.09, 0.33, clearance + 0.01, 0.03, WALNUT, 0.03 if clearance > 0.12 else 0),
    ]
    x = (width - arm) / 2
    parts += mirrored(box((arm, arm_top - clearance, 0.84), (x, (arm_top + clearance) / 2, 0), cover, 0.04, 0.008))
    if rolled:
        parts += mirrored(moved(disc(arm * 0.66, -0.41, 0.43, cover, 18), (x + 0.02, arm_top, 0), (90, 0, 0)))
    for x in (np.arange(seats) - (seats - 1) / 2) * inside / seats:
        parts.append(box((inside / seats - 0.004, 0.14, 0.66), (x, 0.375, 0.1), cover, 0.045, 0.022))
        cushion = box((inside / seats - 0.008, back - 0.42, 0.15), (0, 0, 0), cover, 0.06, 0.035)
        parts.append(moved(cushion, (x, (back + 0.44) / 2, -0.22), (-11, 0, 0)))
    return parts


def sofa(look: Look, rng: random.Random) -> list[Part]:
    width = rng.uniform(1.75, 2.15)
    arm, clearance = {"track": (0.2, 0.06), "rolled": (0.17, 0.09), "tapered": (0.11, 0.18)}[look.style]
    parts = _upholstered(look, width, 3 if width > 1.92 else 2, arm, clearance, 0.86)
    pillow = box((0.36, 0.36, 0.05), (0, 0, 0), finish("fabric", blend(look.color, (0.7, 0.7, 0.7), 0.12)), 0.03, 0.05)
    return parts + mirrored(moved(pillow, (width / 2 - arm - 0.17, 0.62, -0.03), (-20, -28, 0)))


def armchair(look: Look, rng: random.Random) -> list[Part]:
    width = rng.uniform(0.8, 0.88)
    if look.style == "club":
        return _upholstered(look, width + 0.06, 1, 0.17, 0.08, 0.84)
    if look.style == "lounge":
        return _upholstered(look, width - 0.06, 1, 0.09, 0.21, 0.9)
    wing = box((0.08, 0.52, 0.28), (0, 0, 0), _cover(look), 0.04, 0.01)
    wings = mirrored(moved(wing, (width / 2 - 0.08, 0.82, -0.23), (-8, 12, 0)))
    return _upholstered(look, width, 1, 0.12, 0.17, 1.1) + wings


def chair(look: Look, rng: random.Random) -> list[Part]:
    height = rng.uniform(0.86, 0.95)
    if look.style == "padded":
        cover = look.finish("fabric")
        back = moved(
            box((0.44, height - 0.4, 0.06), (0, 0, 0), cover, 0.03, 0.012), (0, height / 2 + 0.23, -0.23), (-7, 0, 0)
        )
        return [
            box((0.46, 0.09, 0.46), (0, 0.44, 0), cover, 0.03, 0.015),
            back,
            *legs(0.19, 0.18, 0.41, 0.022, WALNUT, 0.015),
        ]
    frame = look.finish("wood")
    if look.style == "bistro":
        hoop = spline(
            [(-0.18, 0.45, -0.11), (-0.2, 0.72, -0.2), (0, height, -0.26), (0.2, 0.72, -0.2), (0.18, 0.45, -0.11)], 17
        )
        splat = moved(box((0.13, height - 0.44, 0.012), (0, 0, 0), frame), (0, height / 2 + 0.22, -0.225), (-9, 0, 0))
        return [
            disc(0.22, 0.43, 0.46, frame),
            tube(hoop, 0.015, frame),
            splat,
            *legs(0.13, 0.13, 0.44, 0.02, frame, 0.07),
        ]
    parts = [box((0.45, 0.035, 0.44), (0, 0.45, 0), frame, 0.014)]
    if look.style == "spindle":
        parts += [
            tube([(x, 0.46, -0.19), (x * 1.15, height - 0.04, -0.26)], 0.011, frame, 6)
            for x in np.linspace(-0.18, 0.18, 6)
        ]
        parts += mirrored(tube([(0.19, 0.2, -0.19), (0.19, 0.2, 0.19)], 0.01, frame))
        return [
            *parts,
            box((0.48, 0.08, 0.026), (0, height - 0.04, -0.26), frame, 0.012),
            *legs(0.16, 0.16, 0.44, 0.023, frame, 0.055),
        ]
    parts += mirrored(
        box((0.04, height, 0.04), (0.2, height / 2, -0.2), frame),
        box((0.04, 0.44, 0.04), (0.2, 0.22, 0.19), frame),
        box((0.02, 0.03, 0.38), (0.2, 0.18, 0), frame),
    )
    parts += [box((0.38, 0.065, 0.02), (0, y, -0.2), frame) for y in np.linspace(0.6, height - 0.05, 3)]
    return [*parts, box((0.38, 0.06, 0.02), (0, 0.405, 0.19), frame)]


def _bed_end(look: Look, width: float, height: float, z: float) -> list[Part]:
    frame = look.finish("fabric" if look.style == "tufted" else "wood")
    if look.style == "tufted":
        channels = np.linspace(-width / 2, width / 2, 13)[1::2]
        return [box((width / 6 + 0.01, height - 0.08, 0.1), (x, height / 2 + 0.04, z), frame, 0.04) for x in channels]
    parts = mirrored(box((0.06, height, 0.06), (width / 2, height / 2, z), frame, 0.012))
    parts.append(box((width, 0.07, 0.045), (0, height - 0.07, z), frame, 0.012))
    if look.style == "panel":
        return [*parts, box((width, height - 0.25, 0.025), (0, height / 2 + 0.05, z), frame)]
    parts += mirrored(moved(ball(0.04, frame, 10), (width / 2, height + 0.025, z)))
    return parts + [
        tube([(x, 0.25, z), (x, height - 0.07, z)], 0.014, frame, 6) for x in np.linspace(-0.43, 0.43, 11) * width
    ]


def bed(look: Look, rng: random.Random) -> list[Part]:
    """The bedding is dyed like the frame, so that there is no doubt about the bed's colour."""
    width = rng.choice((1.4, 1.6))
    frame = look.finish("fabric" if look.style == "tufted" else "wood")
    quilt = finish("fabric", blend(look.color, (0.5, 0.5, 0.5), 0.03))
    pillow = box((width * 0.42, 0.07, 0.4), (0, 0, 0), _LINEN, 0.035, 0.055)
    return [
        *_bed_end(look, width + 0.06, 1.15, -1),
        *_bed_end(look, width + 0.06, 0.62 if look.style == "spindle" else 0.44, 1),
        box((width + 0.06, 0.2, 2), (0, 0.24, 0), frame, 0.012),
        box((width - 0.02, 0.22, 1.8), (0, 0.42, -0.08), _LINEN, 0.05),
        *(box((width + 0.1, 0.28, 0.38), (0, 0.43, z), quilt, 0.08) for z in np.linspace(-0.15, 0.81, 4)),
        box((width + 0.12, 0.27, 0.2), (0, 0.47, -0.38), _LINEN, 0.08),
        *mirrored(moved(pillow, (width * 0.235, 0.65, -0.76), (35, 0, 0))),
        *(legs(width / 2 - 0.05, 0.93, 0.15, 0.035, WALNUT) if look.style == "tufted" else ()),
    ]


SHAPES = {
    "sofa": Shape(sofa, ("track", "rolled", "tapered")),
    "armchair": Shape(armchair, ("club", "wing", "lounge")),
    "chair": Shape(chair, ("ladder", "spindle", "bistro", "padded")),
    "bed": Shape(bed, ("panel", "tufted", "spindle")),
}
