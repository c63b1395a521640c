"""What the camera sees of each surface before any light falls on it: colour, bumped normal and glow."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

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
from scenegen.geometry.model import CLAMP, MIRROR, REPEAT, Floats, Ints, Layer, Material
from scenegen.geometry.world import World

TEXEL_ONE = 8192  # texels are 16-bit fixed point, which halves their memory
LARGEST_MAP = 1024
SAME_DEPTH, SAME_SLANT = 0.01, 0.9  # a share of the depth, and a cosine: samples this alike are one fragment
_REPEATS = REPEAT, REPEAT


class Painting(NamedTuple):
    """What the parts with layers need."""

    paint: Floats
    paint_rows: Ints  # for each vertex
    layer_maps: Ints  # material x layer x (first level or -1, last level, wrap of u, wrap of v)
    layer_terms: Floats  # material x layer x (factor, offset) x 3
    layered: NDArray[np.bool_]  # this and the next for each material
    unlit: NDArray[np.bool_]


class Surfaces(NamedTuple):
    vertices: Floats
    normals: Floats
    uvs: Floats
    faces: Ints
    face_materials: Ints
    colors: Floats  # this and the next five have a row a material
    mean_colors: Floats  # with the texture averaged, for bounced light
    emissions: Floats
    glosses: Floats  # roughness, metallic, sheen
    tiles: Floats
    maps: Ints  # first and last level of the texture, then of the bump's slopes; -1 if there is none
    levels: Ints  # first texel, rows, columns
    texels: NDArray[np.int16]
    painting: Painting | None  # most scenes have none, and then need not compile its code


class Points(NamedTuple):
    """Places to light. Both normals are on the side from which the point is seen."""

    positions: Floats
    normals: Floats
    flat_normals: Floats
    glosses: Floats
    materials: Ints


class Fragments(NamedTuple):
    """The surfaces in the pixels. First comes one for each pixel, in order; then the others of pixels on an edge."""

    pixels: Ints
    shares: Floats  # of the pixel
    faces: Ints  # -1 where nothing is seen
    colors: Floats
    glows: Floats
    points: Points


def gather_surfaces(world: World) -> Surfaces:
    materials = list(dict.fromkeys(part.material for part in world.parts))
    numbers = {material: number for number, material in enumerate(materials)}
    levels: list[Floats] = [np.ones((1, 1, 3), np.float32)]
    chains: dict[int, tuple[int, int]] = {id(None): (-1, -1)}  # by identity: materials share their arrays
    for material in materials:
        for source in (material.texture, material.bump, *(layer.texels for layer in material.layers or ())):
            if source is not None and id(source) not in chains:
                chain = _halvings(_slopes(source) if source is material.bump else source)
                chains[id(source)] = len(levels), len(levels) + len(chain) - 1
                levels += chain
    maps = np.array([chains[id(material.texture)] + chains[id(material.bump)] for material in materials], np.int32)
    colors = np.array([material.color for material in materials], np.float32)
    starts = np.cumsum([0] + [level.size // 3 for level in levels])
    return Surfaces(
        vertices=world.vertices,
        normals=np.concatenate(
            [body.frame.directions(np.concatenate([part.normals for part in body.model])) for body in world.bodies]
        ),
        uvs=np.concatenate([part.uvs for part in world.parts], dtype=np.float32),
        faces=world.faces,
        face_materials=np.repeat(
            np.array([numbers[part.material] for part in world.parts], np.int32),
            [len(part.faces) for part in world.parts],
        ),
        colors=colors,
        mean_colors=np.minimum(colors * np.array([levels[max(last, 0)][0, 0] for last in maps[:, 1]]), np.float32(0.9)),
        emissions=np.array([material.emission for material in materials], np.float32),
        glosses=np.array([(each.roughness, each.metallic, each.sheen) for each in materials], np.float32),
        tiles=np.array([material.tile for material in materials], np.float32),
        maps=maps,
        levels=np.array([(start, *level.shape[:2]) for start, level in zip(starts, levels, strict=False)], np.int32),
        texels=np.concatenate(
            [(level.reshape(-1, 3) * TEXEL_ONE).clip(-32767, 32767).astype(np.int16) for level in levels]
        ),
        painting=_gather_painting(world, materials, chains) if any(each.layers for each in materials) else None,
    )


def _gather_painting(world: World, materials: list[Material], chains: dict[int, tuple[int, int]]) -> Painting:
    paints, firsts, count = [np.empty((0, 11), np.float32)], {}, 0
    rows, start = np.zeros(len(world.vertices), np.int32), 0
    for part in world.parts:
        if part.paint is not None:
            if part not in firsts:  # copies of a product share their paint
                firsts[part], count = count, count + len(part.paint)
                paints.append(part.paint)
            rows[start : start + len(part.paint)] = firsts[part] + np.arange(len(part.paint))
        start += len(part.vertices)
    layers = [material.layers or (Layer(),) * 4 for material in materials]
    return Painting(
        paint=np.concatenate(paints),
        paint_rows=rows,
        layer_maps=np.array([[chains[id(each.texels)] + each.wraps for each in own] for own in layers], np.int32),
        layer_terms=np.array([[(each.factor, each.offset) for each in own] for own in layers], np.float32),
        layered=np.array([material.layers is not None for material in materials]),
        unlit=np.array([material.unlit for material in materials]),
    )


def _slopes(heights: Floats) -> Floats:
    """Metres of rise over one repeat of the map, along u and along v."""
    rows, columns = heights.shape
    along_u = (np.roll(heights, -1, 1) - np.roll(heights, 1, 1)) * (columns / 2)
    along_v = (np.roll(heights, -1, 0) - np.roll(heights, 1, 0)) * (rows / 2)
    return np.stack([along_u, along_v, np.zeros_like(heights)], axis=-1)


def _halvings(image: Floats) -> list[Floats]:
    """The image at sides that are powers of two, then halved again and again down to one texel."""
    rows, columns = (min(1 << (side - 1).bit_length(), LARGEST_MAP) for side in image.shape[:2])
    image = np.asarray(image, np.float32)
    if (rows, columns) != image.shape[:2]:
        planes = [Image.fromarray(image[..., channel]) for channel in range(3)]
        image = np.dstack([np.asarray(plane.resize((columns, rows), Image.Resampling.BILINEAR)) for plane in planes])
    chain = [image]
    while image.size > 3:
        image = (image[::2] + image[1::2]) / 2 if image.shape[0] > 1 else image
        image = (image[:, ::2] + image[:, 1::2]) / 2 if image.shape[1] > 1 else image
        chain.append(image)
    return chain


@inlined
def _wrapped(index: int, size: int, wrap: int) -> int:
    if wrap == CLAMP:
        return min(max(index, 0), size - 1)
    return (~index if wrap == MIRROR and index & size else index) & (size - 1)


@inlined
def _sample(
    levels: Ints,
    texels: NDArray[np.int16],
    first: int,
    last: int,
    u: float,
    v: float,
    reach: float,
    wraps: tuple[int, int],
) -> Vector:
    """Bilinear, from the level whose texels are about `reach` repeats wide."""
    level, span = first, reach * math.sqrt(levels[first, 1] * levels[first, 2])
    while span > 1.3 and level < last:
        level, span = level + 1, span * 0.5
    start, rows, columns = levels[level, 0], levels[level, 1], levels[level, 2]
    x, y = u * columns - 0.5, v * rows - 0.5
    column, line = math.floor(x), math.floor(y)
    across, down = x - column, y - line
    left, right = _wrapped(column, columns, wraps[0]), _wrapped(column + 1, columns, wraps[0])
    upper, lower = (
        start + _wrapped(line, rows, wraps[1]) * columns,
        start + _wrapped(line + 1, rows, wraps[1]) * columns,
    )
    above = add(scale(row(texels, upper + left), 1 - across), scale(row(texels, upper + right), across))
    below = add(scale(row(texels, lower + left), 1 - across), scale(row(texels, lower + right), across))
    return add(scale(above, (1 - down) / TEXEL_ONE), scale(below, down / TEXEL_ONE))


@inlined
def _look_at_layers(
    painting: Painting,
    levels: Ints,
    texels: NDArray[np.int16],
    material: int,
    corners: tuple[int, int, int],
    shares: Vector,
    sides: tuple[Vector, Vector],
    normal: Vector,
    footprint: float,
) -> tuple[Vector, Vector, Vector, Vector]:
    """Colour, glow, gloss and normal at a point. `footprint` is a pixel's area over twice the triangle's."""
    paint, paint_rows, maps, terms, _, unlit = painting
    a, b, c = paint_rows[corners[0]], paint_rows[corners[1]], paint_rows[corners[2]]
    color = glow = gloss = (0.0, 0.0, 0.0)
    for layer in range(4):
        value, at = (1.0, 1.0, 1.0), 3 + 2 * layer
        us = paint[a, at] * 1.0, paint[b, at] * 1.0, paint[c, at] * 1.0
        vs = paint[a, at + 1] * 1.0, paint[b, at + 1] * 1.0, paint[c, at + 1] * 1.0
        u_b, u_c, v_b, v_c = us[1] - us[0], us[2] - us[0], vs[1] - vs[0], vs[2] - vs[0]
        area, (first, last, wrap_u, wrap_v) = u_b * v_c - u_c * v_b, maps[material, layer]
        if first >= 0:
            reach = math.sqrt(footprint * abs(area))
            value = _sample(levels, texels, first, last, dot(us, shares), dot(vs, shares), reach, (wrap_u, wrap_v))
        value = add(multiply(value, row(terms[material, layer], 0)), row(terms[material, layer], 1))
        if layer == 0:
            tint = add(scale(row(paint, a), shares[0]), scale(row(paint, b), shares[1]))
            color = multiply(value, add(tint, scale(row(paint, c), shares[2])))
        elif layer == 1:
            glow = value
        elif layer == 2:
            # Light scatters so often on the roughest metal that it looks matte; one bounce would leave it dark.
            gloss = value[1], value[2] * (1 - value[1] ** 4), value[0]
        elif first >= 0:
            along_u = unit(scale(subtract(scale(sides[0], v_c), scale(sides[1], v_b)), np.sign(area)))
            along_v = unit(scale(subtract(scale(sides[1], u_b), scale(sides[0], u_c)), np.sign(area)))
            normal = add(add(scale(along_u, value[0]), scale(along_v, value[1])), scale(unit(normal), value[2]))
    if unlit[material]:
        return (0.0, 0.0, 0.0), color, (1.0, 0.0, 0.0), normal
    return color, glow, gloss, normal


def look_at_pixels(
    surfaces: Surfaces, seen: Ints, eye: Vector, rays: NDArray[np.float64], pixel_angle: float
) -> Fragments:
    """`seen` has 2 x 2 samples for each pixel. That at (x, y) looks along x rays[0] + y rays[1] + rays[2]."""
    samples = seen[::2, ::2], seen[::2, 1::2], seen[1::2, 1::2], seen[1::2, ::2]
    most = seen.size // 4 + sum(int(np.count_nonzero(first != second)) for first, second in pairwise(samples))
    (pixels, faces, materials), shares = np.empty((3, most), np.int32), np.empty(most, np.float32)
    vectors = np.empty((6, most, 3), np.float32)

    def first(count: int) -> Fragments:
        colors, glows, positions, normals, flat_normals, glosses = vectors[:, :count]
        points = Points(positions, normals, flat_normals, glosses, materials[:count])
        return Fragments(pixels[:count], shares[:count], faces[:count], colors, glows, points)

    return first(_look_at_pixels(surfaces, seen, eye, rays, pixel_angle, first(most)))


@compiled
def _look_at_pixels(
    surfaces: Surfaces, seen: Ints, eye: Vector, rays: NDArray[np.float64], pixel_angle: float, fragments: Fragments
) -> int:
    pixels, shares, faces, colors, glows, (positions, normals, flat_normals, glosses, materials) = fragments
    width, count = seen.shape[1] // 2, seen.size // 4
    for pixel in range(seen.size // 4):
        others, top, left = count, 2 * (pixel // width), 2 * (pixel % width)
        previous, into = -2, 0
        for sample in range(4):
            y, x = top + (sample >> 1), left + (1 if sample == 1 or sample == 2 else 0)
            face = seen[y, x]
            if face == previous:  # samples on one triangle share its filtered texture
                shares[into] += 0.25
                continue
            ray = add(add(scale(row(rays, 0), x * 1.0), scale(row(rays, 1), y * 1.0)), row(rays, 2))
            if face < 0:
                material, depth, color, glow, gloss = 0, 1.0, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0), (1.0, 1.0, 0.0)
                normal = flat = unit(scale(ray, -1.0))
            else:
                material = surfaces.face_materials[face]
                depth, normal, flat, color, glow, gloss = _look_at_face(
                    surfaces, surfaces.painting, face, eye, ray, pixel_angle
                )
            previous, position, into = face, add(eye, scale(ray, depth)), pixel
            while sample > 0 and into < count:
                gap = subtract(position, row(positions, into))
                near = dot(gap, gap) < (SAME_DEPTH * depth) ** 2
                if near and materials[into] == material and dot(normal, row(normals, into)) > SAME_SLANT:
                    break
                into = others if into == pixel else into + 1
            if sample == 0 or into == count:
                count += sample > 0
                pixels[into], shares[into], faces[into], materials[into] = pixel, 0.25, face, material
                put(positions, into, position)
                put(flat_normals, into, flat)
                put(glosses, into, gloss)
                put(glows, into, glow)
            else:
                shares[into] += 0.25
                own = 0.25 / shares[into]
                color = add(scale(color, own), scale(row(colors, into), 1 - own))
                normal = unit(add(scale(normal, own), scale(row(normals, into), 1 - own)))
            put(colors, into, color)
            put(normals, into, normal)
    return count


@inlined
def _look_at_face(
    surfaces: Surfaces, painting: Painting | None, face: int, eye: Vector, ray: Vector, pixel_angle: float
) -> tuple[float, Vector, Vector, Vector, Vector, Vector]:
    """Depth, normal, flat normal, colour, glow and gloss where the ray meets it."""
    vertices, vertex_normals, uvs, faces, face_materials, colors, _, emissions, glosses, tiles, maps = surfaces[:11]
    levels, texels = surfaces.levels, surfaces.texels
    material = face_materials[face]
    a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
    corner = row(vertices, a)
    side_b, side_c = subtract(row(vertices, b), corner), subtract(row(vertices, c), corner)
    upright = cross(side_b, side_c)
    to_corner = subtract(corner, eye)
    inverse = 1.0 / (dot(ray, upright) + 1e-30)
    depth, twist = dot(to_corner, upright) * inverse, cross(to_corner, ray)
    share_b, share_c = dot(side_c, twist) * inverse, -dot(side_b, twist) * inverse
    per_area = 1.0 / math.sqrt(dot(upright, upright) + 1e-30)
    flat = scale(upright, -per_area if inverse > 0 else per_area)
    normal = add(scale(row(vertex_normals, b), share_b), scale(row(vertex_normals, c), share_c))
    normal = add(normal, scale(row(vertex_normals, a), 1 - share_b - share_c))
    color, emission, gloss = row(colors, material), row(emissions, material), row(glosses, material)
    if painting is not None and painting.layered[material]:
        shares = 1 - share_b - share_c, share_b, share_c
        footprint = (depth * pixel_angle) ** 2 * per_area / max(-dot(ray, flat), 0.05)
        color, emission, gloss, normal = _look_at_layers(
            painting, levels, texels, material, (a, b, c), shares, (side_b, side_c), normal, footprint
        )
    elif maps[material, 0] >= 0 or maps[material, 2] >= 0:
        repeats = 1.0 / tiles[material]
        u_b, v_b = (uvs[b, 0] - uvs[a, 0]) * repeats, (uvs[b, 1] - uvs[a, 1]) * repeats
        u_c, v_c = (uvs[c, 0] - uvs[a, 0]) * repeats, (uvs[c, 1] - uvs[a, 1]) * repeats
        u = uvs[a, 0] * repeats + u_b * share_b + u_c * share_c
        v = uvs[a, 1] * repeats + v_b * share_b + v_c * share_c
        stretch = abs(u_b * v_c - u_c * v_b) * per_area / max(-dot(ray, flat), 0.05)
        reach = depth * pixel_angle * math.sqrt(stretch)
        if maps[material, 0] >= 0:
            texel = _sample(levels, texels, maps[material, 0], maps[material, 1], u, v, reach, _REPEATS)
            color, emission = multiply(color, texel), multiply(emission, texel)
        if maps[material, 2] >= 0:
            slope = _sample(levels, texels, maps[material, 2], maps[material, 3], u, v, reach, _REPEATS)
            rise_b, rise_c = slope[0] * u_b + slope[1] * v_b, slope[0] * u_c + slope[1] * v_c
            uphill = cross(subtract(scale(side_c, rise_b), scale(side_b, rise_c)), upright)
            normal = subtract(normal, scale(uphill, per_area * per_area))
    normal = unit(scale(normal, -1.0) if dot(normal, flat) < 0 else normal)
    return depth, normal, flat, color, emission, gloss
