"""Meshes and materials, as shapes hand them to the renderer. Lengths are metres, y is up, colours are linear RGB."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Rgb = tuple[float, float, float]
REPEAT, CLAMP, MIRROR = range(3)  # what lies past the edge of a layer
SOLID = 4  # quarters of opacity, one for each of a pixel's samples


@dataclass(frozen=True, eq=False)
class Layer:
    """Three numbers that vary over a surface: texel x factor + offset."""

    texels: Floats | None = None  # rows x columns x 3, or all ones; row 0 is v = 0
    factor: Rgb = (1.0, 1.0, 1.0)
    offset: Rgb = (0.0, 0.0, 0.0)
    wraps: tuple[int, int] = (REPEAT, REPEAT)


class Layers(NamedTuple):
    """The look of a part that brings its own `paint`."""

    color: Layer
    glow: Layer
    gloss: Layer  # sheen, roughness, metallic
    normal: Layer  # along u, along v, outward


@dataclass(frozen=True, eq=False)
class Material:
    color: Rgb = (1.0, 1.0, 1.0)
    texture: Floats | None = None  # rows x columns x 3, multiplies the colour; repeats; row 0 is v = 0
    bump: Floats | None = None  # rows x columns of heights in metres, on the same coordinates
    tile: float = 1.0  # how far u or v runs before the texture and bump repeat
    roughness: float = 0.9  # 0 is a mirror finish
    metallic: float = 0.0
    sheen: float = 0.0  # cloth's brightening at grazing angles
    emission: Rgb = (0.0, 0.0, 0.0)  # glow, times the texture; 1 is white in the picture. It lights nothing else
    layers: Layers | None = None  # seen in place of all the above, except that `color` still tints bounced light
    unlit: bool = False  # the colour layer shows as it is, whatever the light
    opacity: int = SOLID  # in pictures; a mask counts a see-through surface as solid
    one_sided: bool = False  # unseen from the side where its corners run clockwise
    casts_shadow: bool = True


@dataclass(frozen=True, eq=False)
class Part:
    """Triangles of one material."""

    vertices: Floats  # n x 3
    faces: Ints  # m x 3
    normals: Floats  # n x 3
    uvs: Floats  # n x 2
    material: Material
    paint: Floats | None = None  # n x 11: a tint for the colour layer, then u and v for each layer


Model = tuple[Part, ...]


def part_of(points: ArrayLike, faces: ArrayLike, normals: ArrayLike, uvs: ArrayLike, material: Material) -> Part:
    return Part(
        np.asarray(points, np.float32).reshape(-1, 3),
        np.asarray(faces, np.int32).reshape(-1, 3),
        np.asarray(normals, np.float32).reshape(-1, 3),
        np.asarray(uvs, np.float32).reshape(-1, 2),
        material,
    )
