"""What each lamp would give a point if nothing stood between them, and which lamp a shadow ray should ask."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from scenegen.geometry.compiled import Vector, add, compiled, dot, inlined, put, row, scale, subtract, unit
from scenegen.geometry.model import Floats, Ints
from scenegen.geometry.world import Light
from scenegen.rendering.dealing import Rays
from scenegen.rendering.surfaces import Points

LIFT = 0.0015  # rays start this far off their surface
BRIGHTEST_HIGHLIGHT = np.float32(6)  # times the light that falls there
DULL, DULL_HIGHLIGHT = 0.75, 0.6  # from this roughness on, a non-metal's highlight is this much from every side
SOFTENING = np.float32(0.1)  # square metres added to a lamp's squared distance, so that nothing beside it burns out
SPREAD = np.float32(0.3)  # the mean squared distance of a lamp's spots from its middle, over its squared radius
LARGEST_PANE, MOST_PANES = 0.9, 3  # metres, and along a side

# A lamp's rows of three numbers. The beam is a cosine's cutoff, the strength for each unit above that, and a radius.
POSITION, AXIS, LEVEL_EDGE, OTHER_EDGE, TINT, BEAM = range(6)
# Points are weighed a block at a time. Its lines lie at fixed places, so that the compiler does several points at once.
BLOCK = 128
LINES = range(0, 22 * BLOCK, BLOCK)
X, Y, Z, NX, NY, NZ, EX, EY, EZ = LINES[:9]  # position, normal, and the way to the eye
FACING, WIDTH, HEAD_ON, GRAZING = LINES[9:13]  # the eye's cosine, a highlight's width, and the shares mirrored
MATTE, SHINY = LINES[13:15]  # what light and shine count for in the point's brightness
DISTANCE, ARRIVING, FALLING = LINES[15:18]  # of the lamp in hand
LIGHT, SHINE, TOTAL, END = LINES[18:]  # sums over the lamps so far
ZERO, ONE, TWO, TINY = np.array([0, 1, 2, 1e-12], np.float32)


class Lamps:
    """`greys` has the brightness of each material."""

    def __init__(self, lights: Sequence[Light], greys: Floats) -> None:
        self._lamps = np.array(
            [_lamp_rows(pane) for light in _neighbours_together(lights) for pane in _panes(light)], np.float32
        )
        self._greys = greys

    def aim(self, points: Points, eye: Vector, rays: Rays) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        """Each point's response. Then each ray's start, direction and length, and its strength if it gets through."""
        responses, chosen = np.empty((len(rays.points), 2), np.float32), np.empty(len(rays.draws), np.int32)
        block, running = np.ones(END, np.float32), np.empty((len(self._lamps), BLOCK), np.float32)
        _weigh(points, self._greys, self._lamps, eye, rays, block, running, responses, chosen)
        starts, directions, strengths = np.empty((3, len(chosen), 3), np.float32)
        lengths = np.empty(len(chosen), np.float32)
        _aim(points, self._lamps, rays, chosen, starts, directions, lengths, strengths)
        return responses, starts, directions, lengths, strengths


def _neighbours_together(lights: Sequence[Light]) -> list[Light]:
    """Neighbours cast like shadows. Side by side in the list, even draws share rays out fairly among the shadows."""
    rest, tour = list(lights[1:]), list(lights[:1])
    while rest:
        tour.append(min(rest, key=lambda light: round(math.dist(light.position, tour[-1].position), 6)))
        rest.remove(tour[-1])
    return tour


def _panes(light: Light) -> Iterator[Light]:
    """A lamp is weighed as if seen from afar, so a window is cut up."""
    if min(light.size) < LARGEST_PANE * 0.75:
        yield light
        return
    columns, rows = (min(math.ceil(side / LARGEST_PANE), MOST_PANES) for side in light.size)
    level, other = np.array(_lamp_rows(light)[LEVEL_EDGE : OTHER_EDGE + 1])
    red, green, blue = (channel / (columns * rows) for channel in light.strength)
    pane = replace(light, size=(light.size[0] / columns, light.size[1] / rows), strength=(red, green, blue))
    for column, line in product(range(columns), range(rows)):
        x, y, z = level * ((column + 0.5) / columns - 0.5) + other * ((line + 0.5) / rows - 0.5) + light.position
        yield replace(pane, position=(x, y, z))


def _lamp_rows(light: Light) -> list[Sequence[float]]:
    axis = np.array(light.direction) / math.hypot(*light.direction)
    level = np.array([axis[2], 0, -axis[0]]) if abs(axis[1]) < 0.999 else np.array([1.0, 0, 0])
    level /= math.hypot(*level)
    cutoff, radius = math.cos(math.radians(light.spread)), math.hypot(*light.size) / 2
    edges = (level * light.size[0]).tolist(), (np.cross(axis, level) * light.size[1]).tolist()
    mean = sum(light.strength) / 3 + 1e-20
    tint = [channel / mean for channel in light.strength]
    return [light.position, axis.tolist(), *edges, tint, (cutoff, mean / (1 - cutoff), radius)]


@inlined
def lifted(position: Vector, normal: Vector, flat: Vector) -> Vector:
    return add(position, scale(add(flat, normal), LIFT))


@inlined
def fresnel(cosine: float, roughness: float) -> float:
    """The share that a non-metal mirrors. Rough ones mirror less, which keeps black cloth black."""
    smooth, away = 1.0 - roughness, 1.0 - min(max(cosine, 0.0), 1.0)
    return 0.04 * min(2.5 * smooth, 1.0) + 0.8 * smooth * smooth * away * away * away * away * away


@inlined
def _risen(height: float, radius: float, per_radius: float) -> float:
    """A lamp's height over the horizon, or 0 if it has set, averaged over the lamp."""
    above = min(max(height + radius, ZERO), TWO * radius)
    return max(height, above * above * per_radius)


@compiled
def _weigh(
    points: Points,
    greys: Floats,
    lamps: Floats,
    eye: Vector,
    rays: Rays,
    block: Floats,
    running: Floats,
    responses: Floats,
    chosen: Ints,
) -> None:
    """Sum all lamps at each point. Each of its rays chooses a lamp as often as that has a share in the brightness."""
    (positions, normals, _, glosses, materials), (which, ray_starts, draws) = points, rays
    for first in range(0, len(which), BLOCK):
        count, shining = min(BLOCK, len(which) - first), bool(first < 0)  # for a plain False, _add_lamp compiles twice
        middle, spread = row(positions, which[first + count // 2]), 0.0
        for at in range(count):
            index = which[first + at]
            position, normal, grey = row(positions, index), row(normals, index), greys[materials[index]]
            to_eye, (roughness, metallic, sheen) = unit(subtract(eye, position)), row(glosses, index)
            facing_eye, shines = max(dot(to_eye, normal), 0.05), roughness < DULL or metallic > 0
            head_on, away = (1 - metallic) * fresnel(1.0, roughness), 1 - facing_eye
            block[X + at], block[Y + at], block[Z + at] = position
            block[NX + at], block[NY + at], block[NZ + at] = normal
            block[EX + at], block[EY + at], block[EZ + at] = to_eye
            block[FACING + at], block[WIDTH + at] = facing_eye, max(roughness * roughness, 0.03)
            block[HEAD_ON + at] = shines * (metallic + head_on)
            block[GRAZING + at] = shines * ((1 - metallic) * fresnel(0.0, roughness) - head_on)
            block[MATTE + at] = (1 - metallic) * (1 + sheen * away * away)
            tinted = metallic / (metallic + head_on + 1e-9)  # the share of a highlight that takes the colour
            block[SHINY + at] = tinted + (1 - tinted) / grey
            block[LIGHT + at] = block[SHINE + at] = block[TOTAL + at] = ZERO
            responses[first + at, 0] = tinted
            responses[first + at, 1] = 0.03 * sheen * away * away * away + (0.0 if shines else DULL_HIGHLIGHT * head_on)
            shining, spread = shining | shines, max(spread, dot(subtract(position, middle), subtract(position, middle)))
        for lamp in range(len(lamps)):
            if _may_reach(lamps[lamp], middle, math.sqrt(spread)):
                _add_lamp(lamps[lamp], block, shining)
            for at in range(BLOCK):
                running[lamp, at] = block[TOTAL + at]
        for at in range(count):
            light, shine = block[LIGHT + at], block[SHINE + at]
            tinted, haze = responses[first + at, 0], responses[first + at, 1]
            responses[first + at, 0] = light * block[MATTE + at] + shine * tinted
            responses[first + at, 1] = light * haze + shine * (1 - tinted)
            for ray in range(ray_starts[first + at], ray_starts[first + at + 1]):
                choice, lamp, left = draws[ray, 0] * block[TOTAL + at], 0, len(lamps)
                while left > 1:
                    half = left >> 1
                    lamp, left = lamp + half * (running[lamp + half - 1, at] <= choice), left - half
                chosen[ray] = lamp


@inlined
def _may_reach(lamp: Floats, middle: Vector, reach: float) -> bool:
    """Whether its beam touches that ball."""
    offset, (cutoff, _, radius) = subtract(middle, row(lamp, POSITION)), row(lamp, BEAM)
    inside = dot(offset, row(lamp, AXIS)) - cutoff * math.sqrt(dot(offset, offset))
    return inside + (1 + abs(cutoff)) * (reach + radius) > 0


@inlined
def _add_lamp(lamp: Floats, block: Floats, shining: bool) -> None:
    """In single precision throughout. The highlight is GGX with Hammon's shadowing, widened by the lamp's size."""
    lamp_x, lamp_y, lamp_z = lamp[POSITION, 0], lamp[POSITION, 1], lamp[POSITION, 2]
    axis_x, axis_y, axis_z = lamp[AXIS, 0], lamp[AXIS, 1], lamp[AXIS, 2]
    cutoff, strength, radius = lamp[BEAM, 0], lamp[BEAM, 1], lamp[BEAM, 2]
    blur, per_radius = SPREAD * radius * radius + SOFTENING, np.float32(0.25) / radius
    for at in range(BLOCK):
        x, y, z = lamp_x - block[X + at], lamp_y - block[Y + at], lamp_z - block[Z + at]
        # Both cosines are still times the distance.
        facing = _risen(x * block[NX + at] + y * block[NY + at] + z * block[NZ + at], radius, per_radius)
        squared = x * x + y * y + z * z + SPREAD * radius * radius
        distance = np.sqrt(squared)
        in_beam = max(-(x * axis_x + y * axis_y + z * axis_z) - cutoff * distance, ZERO)
        light = strength * facing * in_beam / (squared * (x * x + y * y + z * z + blur))
        block[DISTANCE + at], block[FALLING + at], block[ARRIVING + at] = distance, facing, light
        block[LIGHT + at] += light
        block[TOTAL + at] += light * block[MATTE + at]
    for at in range(BLOCK if shining else 0):
        x, y, z = lamp_x - block[X + at], lamp_y - block[Y + at], lamp_z - block[Z + at]
        inverse, facing_eye, width = ONE / block[DISTANCE + at], block[FACING + at], block[WIDTH + at]
        facing, size = block[FALLING + at] * inverse, np.float32(0.3) * radius * inverse
        span = max(TWO + TWO * (x * block[EX + at] + y * block[EY + at] + z * block[EZ + at]) * inverse, ZERO)
        rise = (facing + facing_eye) * (facing + facing_eye)  # over `span`, the half vector's squared cosine
        wide, away = width * width + size * size, ONE - np.sqrt(span) * np.float32(0.5)
        slope = max(span - rise, ZERO) + rise * wide
        shadowing = TWO * facing * facing_eye * (ONE - width) + (facing + facing_eye) * width
        mirrored = block[HEAD_ON + at] + block[GRAZING + at] * (away * away) * (away * away) * away
        highlight = mirrored * wide * span * span / (TWO * slope * slope * shadowing + TINY)
        shine = block[ARRIVING + at] * min(highlight, BRIGHTEST_HIGHLIGHT)
        block[SHINE + at] += shine
        block[TOTAL + at] += shine * block[SHINY + at]


@compiled
def _aim(
    points: Points,
    lamps: Floats,
    rays: Rays,
    chosen: Ints,
    starts: Floats,
    directions: Floats,
    lengths: Floats,
    strengths: Floats,
) -> None:
    (positions, normals, flat_normals, _, _), (which, ray_starts, draws) = points, rays
    for at in range(len(which)):
        position, normal = row(positions, which[at]), row(normals, which[at])
        start = lifted(position, normal, row(flat_normals, which[at]))
        for ray in range(ray_starts[at], ray_starts[at + 1]):
            lamp = lamps[chosen[ray]]
            middle, tint = subtract(row(lamp, POSITION), start), row(lamp, TINT)
            spot = scale(row(lamp, LEVEL_EDGE), draws[ray, 1] - 0.5)
            spot = add(spot, scale(row(lamp, OTHER_EDGE), draws[ray, 2] - 0.5))
            # The response has allowed for spots below the horizon, so such a one gives way to its opposite.
            offset = add(middle, scale(spot, 1.0 if dot(add(middle, spot), normal) > 0 else -1.0))
            distance = math.sqrt(dot(offset, offset)) + 1e-9
            put(starts, ray, start)
            put(directions, ray, scale(offset, 1 / distance))
            put(strengths, ray, tint)
            lengths[ray] = distance
