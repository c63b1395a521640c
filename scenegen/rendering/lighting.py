"""The light that reaches a point: one shadow ray and one bounce a path, cast by Embree.

Where a bounce lands, its light comes from a coarse grid that is solved once for the scene. That stands in for all
later bounces, and saves each path a second shadow ray.
"""

import math
import platform
import sys
from collections.abc import Sequence

import numpy as np

from scenegen.geometry.compiled import (
    Vector,
    add,
    compiled,
    cross,
    dot,
    inlined,
    multiply,
    put,
    row,
    scale,
    subtract,
    unit,
)
from scenegen.geometry.model import Floats, Ints
from scenegen.geometry.world import Light, World
from scenegen.rendering.surfaces import Points, Surfaces, empty_points

if sys.platform == "linux" and platform.machine() == "aarch64":
    from pyemblite import mesh_construction, rtcore_scene
else:
    from embreex import mesh_construction, rtcore_scene

LIFT = 0.0015  # rays start this far off their surface
GRID_BOUNCES = 5
PROBES_PER_CELL = 10
BRIGHTEST_HIGHLIGHT = 6.0  # times the light that falls there; more would be specks that the denoiser keeps


class Lighting:
    def __init__(
        self, world: World, surfaces: Surfaces, lights: Sequence[Light], cell: float, rng: np.random.Generator
    ) -> None:
        self._surfaces = surfaces
        self._lights = np.array([_light_row(light) for light in lights], np.float32).T.copy()
        self._tracer = rtcore_scene.EmbreeScene()
        casting = world.by_face(lambda material: material.casts_shadow)[:, None]
        # The other faces shrink to a point, so that all keep their numbers.
        mesh_construction.TriangleMesh(self._tracer, world.vertices, world.faces * casting)
        low, high = world.lows.min(axis=0), world.highs.max(axis=0)
        self._grid = np.array([low - cell / 2, (high - low) // cell + 2, [1 / cell] * 3], np.float32)
        self._cached = self._solve_grid(low, high, rng)

    def shade(self, points: Points, eye: Vector, choices: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """The light that each point's colour multiplies, and the gloss added to that. `choices` pick the lights."""
        tinted, gloss = np.zeros((2, len(choices), 3), np.float32)
        starts, bounces, tints = self._direct(points, eye, choices, rng, tinted, gloss)
        landed, cells = self._cast(starts, bounces)
        _add_bounce(landed.materials, cells, self._surfaces.mean_colors, self._cached, tints, tinted, gloss)
        return tinted, gloss

    def _direct(
        self, points: Points, eye: Vector, choices: Floats, rng: np.random.Generator, tinted: Floats, gloss: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Fill in the direct light. Returns the bounce rays, and the share of each that is tinted and gloss."""
        count = len(choices)
        starts, shadows, bounces, tints = np.zeros((4, count, 3), np.float32)
        lengths = np.zeros(count, np.float32)
        draws = rng.random((count, 5), np.float32)
        outputs = starts, shadows, lengths, tinted, gloss
        _aim_at_lights(points, self._surfaces.mean_colors, self._lights, eye, choices, draws, *outputs)
        _aim_bounces(points, eye, draws, bounces, tints)
        # A plain query with a length, because pyemblite's occlusion query never reports a hit.
        lit = (self._tracer.run(starts, shadows, dists=lengths) < 0)[:, None]
        tinted *= lit
        gloss *= lit
        return starts, bounces, tints

    def _cast(self, starts: Floats, directions: Floats) -> tuple[Points, Ints]:
        """Where rays land, and their cells of the grid: -1 for a miss."""
        hits = self._tracer.run(starts, directions, output=1)
        points, cells = empty_points(len(starts)), np.empty(len(starts), np.int32)
        materials = self._surfaces.face_materials
        _land(starts, directions, hits["primID"], hits["tfar"], hits["Ng"], materials, self._grid, points, cells)
        return points, cells

    def _solve_grid(self, low: Floats, high: Floats, rng: np.random.Generator) -> Floats:
        """The mean light on the surfaces in each cell, for each of six ways that they can face."""
        size = 6 * int(self._grid[1].prod())
        count = PROBES_PER_CELL * size // 6
        starts = low + (high - low) * rng.random((count, 3), np.float32)
        points, cells = self._cast(starts, rng.standard_normal((count, 3), np.float32))
        points = points._replace(materials=np.full(count, -1, np.int32))
        direct, gloss = np.zeros((2, count, 3), np.float32)
        starts, bounces, _ = self._direct(points, (0.0, 0.0, 0.0), rng.random(count, np.float32), rng, direct, gloss)
        landed, sources = self._cast(starts, bounces)
        reflectance = self._surfaces.mean_colors[landed.materials] * (sources >= 0)[:, None]
        cells = np.where(cells < 0, size, cells)
        probes = np.bincount(cells, minlength=size + 1)[:, None]
        cached = np.zeros((size + 1, 3), np.float32)
        for _ in range(GRID_BOUNCES):
            light = direct + reflectance * cached[sources]
            sums = np.stack([np.bincount(cells, light[:, channel], size + 1) for channel in range(3)], axis=1)
            # Cells that few probes reach are nooks, and lean toward a dim share of the room's light.
            cached = ((sums + 0.25 * light[cells < size].mean(axis=0)) / (probes + 0.5)).astype(np.float32)
        return cached


def _light_row(light: Light) -> list[float]:
    axis = np.array(light.direction) / math.hypot(*light.direction)
    level = np.array([axis[2], 0, -axis[0]]) if abs(axis[1]) < 0.999 else np.array([1.0, 0, 0])
    level /= math.hypot(*level)
    cutoff, radius = math.cos(math.radians(light.spread)), math.hypot(*light.size) / 2
    edges = [*level * light.size[0], *np.cross(axis, level) * light.size[1]]
    return [*light.position, *axis, *edges, *light.strength, cutoff, 1 / (1 - cutoff), radius, sum(light.strength)]


@inlined
def _light_vector(lights: Floats, first: int, light: int) -> Vector:
    return lights[first, light] * 1.0, lights[first + 1, light] * 1.0, lights[first + 2, light] * 1.0


@inlined
def _fresnel(cosine: float, roughness: float) -> float:
    """The share that a non-metal mirrors. Rough ones mirror less, which keeps black cloth black."""
    smooth, away = 1.0 - roughness, 1.0 - min(max(cosine, 0.0), 1.0)
    return 0.04 * min(2.5 * smooth, 1.0) + 0.8 * smooth * smooth * away**5


@compiled
def _aim_at_lights(
    points: Points,
    colors: Floats,
    lights: Floats,
    eye: Vector,
    choices: Floats,
    draws: Floats,
    starts: Floats,
    directions: Floats,
    lengths: Floats,
    tinted: Floats,
    gloss: Floats,
) -> None:
    """Pick a light in proportion to what it could give, and work out what it gives if nothing is in the way."""
    positions, normals, flat_normals, glosses, materials = points
    count = lights.shape[1]
    weights = np.empty(count, np.float32)
    zero, one = np.float32(0), np.float32(1)
    for index in range(len(choices)):
        normal, flat = row(normals, index), row(flat_normals, index)
        start = add(row(positions, index), scale(add(flat, normal), LIFT))
        put(starts, index, start)
        for light in range(count):  # single precision throughout, so that it runs several lights at a time
            x = lights[0, light] - positions[index, 0]
            y = lights[1, light] - positions[index, 1]
            z = lights[2, light] - positions[index, 2]
            radius = lights[17, light]
            inverse = one / np.sqrt(x * x + y * y + z * z + radius * radius)
            facing = (x * normals[index, 0] + y * normals[index, 1] + z * normals[index, 2] + radius) * inverse
            aim = (radius - x * lights[3, light] - y * lights[4, light] - z * lights[5, light]) * inverse
            beam = min((aim - lights[15, light]) * lights[16, light], one)
            weights[light] = lights[18, light] * max(facing, zero) * max(beam, zero) * inverse * inverse
        total = zero
        for light in range(count):
            total += weights[light]
        light, running = 0, zero
        for other in range(count - 1):
            running += weights[other]
            light += running <= choices[index] * total
        spot = add(_light_vector(lights, 0, light), scale(_light_vector(lights, 6, light), draws[index, 0] - 0.5))
        offset = subtract(add(spot, scale(_light_vector(lights, 9, light), draws[index, 1] - 0.5)), start)
        distance = math.sqrt(dot(offset, offset)) + 1e-9
        toward = scale(offset, 1 / distance)
        put(directions, index, toward)
        facing_light = dot(toward, normal)
        in_beam = (-dot(toward, _light_vector(lights, 3, light)) - lights[15, light]) * lights[16, light]
        if facing_light <= 0 or in_beam <= 0 or weights[light] <= 0:
            continue
        lengths[index] = distance
        share = facing_light * in_beam * total / (weights[light] * (distance * distance + 0.1))
        arriving, material = scale(_light_vector(lights, 12, light), share), materials[index]
        if material < 0:
            put(tinted, index, arriving)
            continue
        roughness, metallic, sheen = row(glosses, index)
        to_eye = unit(subtract(eye, start))
        half, facing_eye = unit(add(to_eye, toward)), max(dot(to_eye, normal), 0.05)
        width = max(roughness * roughness, 0.03)
        peak = width / (dot(half, normal) ** 2 * (width * width - 1) + 1)  # GGX, with Hammon's shadowing
        shadowing = 2 * facing_light * facing_eye * (1 - width) + (facing_light + facing_eye) * width
        highlight = peak * peak * 0.5 / shadowing
        mirrored = (1 - metallic) * min(highlight * _fresnel(dot(half, toward), roughness), BRIGHTEST_HIGHLIGHT)
        matte = (1 - metallic) * (1 + sheen * (1 - facing_eye) ** 2)
        # A pixel's colour is part background at an edge, so a metal's glint takes its tint from the metal alone.
        glint = scale(row(colors, material), metallic * max(min(highlight, BRIGHTEST_HIGHLIGHT) - 1, 0.0))
        white = mirrored + 0.03 * sheen * (1 - facing_eye) ** 3
        put(tinted, index, scale(arriving, matte + metallic * min(highlight, 1.0)))
        put(gloss, index, multiply(arriving, add(glint, (white, white, white))))


@compiled
def _aim_bounces(points: Points, eye: Vector, draws: Floats, directions: Floats, tints: Floats) -> None:
    positions, normals, flat_normals, glosses, materials = points
    for index in range(len(draws)):
        normal, flat = row(normals, index), row(flat_normals, index)
        roughness, metallic, sheen = row(glosses, index) if materials[index] >= 0 else (1.0, 0.0, 0.0)
        to_eye = unit(subtract(eye, row(positions, index)))
        facing_eye = max(dot(to_eye, normal), 0.0)
        mirrored = (1 - metallic) * _fresnel(facing_eye, roughness) if roughness < 0.6 else 0.0
        chance = max(metallic, min(2.5 * mirrored, 0.5))
        is_mirrored = draws[index, 4] < chance
        rise, angle = draws[index, 2] * 1.0, draws[index, 3] * np.float32(2 * math.pi)
        if is_mirrored:
            width = roughness**4
            rise = width * rise / (1 + (width - 1) * rise)
        across = unit(cross(normal, (1.0, 0.0, 0.0) if abs(normal[0]) < 0.7 else (0.0, 1.0, 0.0)))
        sideways = add(scale(across, math.cos(angle)), scale(cross(normal, across), math.sin(angle)))
        direction = add(scale(sideways, math.sqrt(rise)), scale(normal, math.sqrt(max(1 - rise, 0.0))))
        if is_mirrored:
            direction = subtract(scale(direction, 2 * dot(direction, to_eye)), to_eye)
            put(tints, index, (metallic / chance, mirrored / chance, 0.0))
        else:
            matte = (1 - metallic - mirrored) * (1 + sheen * (1 - facing_eye) ** 2)
            put(tints, index, (matte / (1 - chance), 0.0, 0.0))
        put(directions, index, subtract(direction, scale(flat, 2 * min(dot(direction, flat), 0.0))))


@compiled
def _land(
    starts: Floats,
    directions: Floats,
    faces: Ints,
    lengths: Floats,
    uprights: Floats,
    face_materials: Ints,
    grid: Floats,
    points: Points,
    cells: Ints,
) -> None:
    positions, normals, flat_normals, _, materials = points
    for index in range(len(faces)):
        if faces[index] < 0:
            cells[index] = -1
            continue
        direction, normal = row(directions, index), unit(row(uprights, index))
        normal = scale(normal, -1.0 if dot(normal, direction) > 0 else 1.0)
        position = add(row(starts, index), scale(direction, lengths[index]))
        put(positions, index, position)
        put(normals, index, normal)
        put(flat_normals, index, normal)
        materials[index] = face_materials[faces[index]]
        x, y, z = multiply(subtract(position, row(grid, 0)), row(grid, 2))
        axis = 0 if abs(normal[0]) > 0.6 else 1 if abs(normal[1]) > 0.6 else 2
        cell = (int(x) * int(grid[1, 1]) + int(y)) * int(grid[1, 2]) + int(z)
        cells[index] = 6 * cell + 2 * axis + (normal[axis] > 0)


@compiled
def _add_bounce(
    materials: Ints, cells: Ints, colors: Floats, cached: Floats, tints: Floats, tinted: Floats, gloss: Floats
) -> None:
    for index in range(len(cells)):
        if 0 <= cells[index] < len(cached):
            light = multiply(row(colors, materials[index]), row(cached, cells[index]))
            put(tinted, index, add(row(tinted, index), scale(light, tints[index, 0])))
            put(gloss, index, add(row(gloss, index), scale(light, tints[index, 1])))
