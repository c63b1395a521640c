"""Convex outlines on the floor, as (x, z) corners in order."""

import math
from collections.abc import Iterator

from scenegen.geometry.world import Frame

Outline = tuple[tuple[float, float], ...]
TOUCHING = 0.002  # outlines may overlap by this much, so that fixtures can stand edge to edge


def rectangle(frame: Frame, width: float, depth: float) -> Outline:
    return tuple(frame.point((x * width / 2, 0, z * depth / 2))[::2] for x, z in ((-1, -1), (1, -1), (1, 1), (-1, 1)))


def circle(frame: Frame, width: float) -> Outline:
    return tuple(Frame(frame.position, turn).point((0, 0, width / 2))[::2] for turn in range(0, 360, 15))


def extent(outline: Outline) -> tuple[float, float, float, float]:
    xs, zs = zip(*outline, strict=True)
    return min(xs), min(zs), max(xs), max(zs)


def is_within(inner: Outline, bounds: tuple[float, float, float, float]) -> bool:
    left, back, right, front = extent(inner)
    return max(bounds[0] - left, bounds[1] - back, right - bounds[2], front - bounds[3]) <= TOUCHING


def gap(first: Outline, second: Outline) -> float:
    """The widest clear strip between the two along an edge of either; negative if they overlap."""
    widest = -math.inf
    for x, z in (*_edge_normals(first), *_edge_normals(second)):
        one, other = ([x * corner[0] + z * corner[1] for corner in outline] for outline in (first, second))
        widest = max(widest, min(one) - max(other), min(other) - max(one))
    return widest


def _edge_normals(outline: Outline) -> Iterator[tuple[float, float]]:
    for start, end in zip(outline, outline[1:] + outline[:1], strict=True):
        if length := math.dist(start, end):
            yield (start[1] - end[1]) / length, (end[0] - start[0]) / length
