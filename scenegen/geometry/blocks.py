"""The plain solids from which rooms and fixtures are built. Texture coordinates are in metres."""

import itertools
import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ontology.view import Point
from scenegen.geometry.model import Material, Part, part_of
from scenegen.geometry.world import Frame


def sheet(grid: ArrayLike, uvs: ArrayLike, material: Material) -> Part:
    """A smooth surface through rows x columns of points."""
    points = np.asarray(grid, float)
    normals = np.cross(np.gradient(points, axis=1), np.gradient(points, axis=0))
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True) + 1e-12
    index = np.arange(points.size // 3).reshape(points.shape[:2])
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1).reshape(-1, 4)
    return part_of(points, quads[:, [0, 1, 2, 0, 2, 3]], normals, uvs, material)


def box(base: Point, size: Point, material: Material, bevel: float = 0.004) -> Part:
    """A box that stands on the point `base`, with its edges eased so that they catch the light."""
    half = np.array(size) / 2
    bevel = min(bevel, half.min() / 2)
    points = _BOX_SIGNS * (half - bevel * (1 - np.abs(_BOX_NORMALS))) + np.array(base) + (0, half[1], 0)
    # u follows each face's longer side, as the grain of a board does; but brick and tile courses stay level.
    order = np.argsort(-half, kind="stable") if bevel else np.array([0, 2, 1])
    axes = np.array([[axis for axis in order if axis != facing] for facing in range(3)])
    uvs = np.take_along_axis(points, axes[np.abs(_BOX_NORMALS).argmax(axis=1)], axis=1)
    return part_of(points, _BOX_FACES if bevel else _BOX_FACES[:12], _BOX_NORMALS, uvs, material)


def panel(base: Point, width: float, height: float, material: Material) -> Part:
    """An upright rectangle that faces +z and shows its texture once."""
    uvs = np.array([[(0, 0), (1, 0)], [(0, 1), (1, 1)]], float)
    offsets = np.dstack([(uvs[..., 0] - 0.5) * width, uvs[..., 1] * height, np.zeros((2, 2))])
    return sheet(offsets + base, uvs, material)


def rod(start: Point, end: Point, radius: float, material: Material) -> Part:
    axis = np.subtract(end, start)
    length = math.hypot(*axis)
    across = np.cross(axis, (0, 1, 0) if abs(axis[1]) < 0.9 * length else (1, 0, 0))
    across = across / math.hypot(*across)
    frame = np.array([across, axis / length, np.cross(across, axis / length)])
    upright = turned((0, 0, 0), [(0, 0), (radius, 0), (radius, length), (0, length)], material, 10)
    points, normals = ((array[:, :, None] * frame).sum(axis=1) for array in (upright.vertices, upright.normals))
    return part_of(points + start, upright.faces, normals, upright.uvs, material)


def turned(base: Point, profile: Sequence[tuple[float, float]], material: Material, sides: int = 32) -> Part:
    """A profile of (radius, height) swept about the vertical, with a crease at each of its points."""
    angles = np.linspace(0, 2 * math.pi, sides + 1)
    cos, sin = np.cos(angles).round(9), np.sin(angles).round(9)
    ends = np.array(list(itertools.pairwise(profile)), float)
    radii, heights = ends[..., 0, None], ends[..., 1, None]
    points = np.stack(np.broadcast_arrays(radii * cos, heights, radii * sin), axis=-1)
    outward, rise = (ends[:, 1] - ends[:, 0]).T[:, :, None, None]
    normals = np.stack(np.broadcast_arrays(rise * cos, -outward + 0 * radii, rise * sin), axis=-1)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    around = np.stack(np.broadcast_arrays(angles * radii.max(), heights), axis=-1)
    uvs = np.where((abs(outward) > abs(rise))[..., None], points[..., ::2], around)
    index = np.arange(points.size // 3).reshape(-1, 2, sides + 1)
    quads = np.stack([index[:, 0, :-1], index[:, 1, :-1], index[:, 1, 1:], index[:, 0, 1:]], axis=-1).reshape(-1, 4)
    return part_of(points + base, quads[:, [0, 1, 2, 0, 2, 3]], normals, uvs, material)


def disc(base: Point, radius: float, height: float, material: Material) -> Part:
    return turned(base, [(0, 0), (radius, 0), (radius, height), (0, height)], material, 48 if radius > 0.25 else 16)


def ring(centre: Point, radius: float, thickness: float, material: Material) -> Part:
    angles = np.linspace(0, 2 * math.pi, 9)
    profile = [(radius + thickness * math.cos(angle), thickness * math.sin(angle)) for angle in angles]
    return turned(centre, profile, material, 48)


def moved(parts: Iterable[Part], frame: Frame) -> list[Part]:
    return [
        Part(frame.points(part.vertices), part.faces, frame.directions(part.normals), part.uvs, part.material)
        for part in parts
    ]


def _bevelled_box_faces() -> list[list[int]]:
    """Vertex 3 * corner + axis is that corner's point on the face across that axis. The six faces come first."""
    bits = (4, 2, 1)
    sides, edges = [], []
    for axis, bit in enumerate(bits):
        first, second = (other for other in range(3) if other != axis)
        for start in (0, bit):
            steps = (0, bits[first], bits[first] + bits[second], bits[second])
            sides.append([3 * (start + step) + axis for step in steps])
        for corner in range(8):
            if not corner & bit:
                near, far = 3 * corner, 3 * (corner + bit)
                edges.append([near + first, far + first, far + second, near + second])
    halves = [half for a, b, c, d in sides + edges for half in ([a, b, c], [a, c, d])]
    return halves + [[3 * corner, 3 * corner + 1, 3 * corner + 2] for corner in range(8)]


_BOX_SIGNS = np.repeat(np.array(list(itertools.product((-1.0, 1.0), repeat=3))), 3, axis=0)
_BOX_NORMALS = _BOX_SIGNS * np.tile(np.eye(3), (8, 1))
_BOX_FACES = np.array(_bevelled_box_faces())
