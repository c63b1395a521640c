"""Models set in their places, as one list of triangles in the store's frame."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ontology.view import Point
from scenegen.geometry.model import Floats, Ints, Material, Model, Rgb


@lru_cache(maxsize=4096)
def _cos_sin(degrees: float) -> tuple[float, float]:
    """Rounded, so that right angles are exact and maths libraries agree."""
    return round(math.cos(math.radians(degrees)), 9) + 0.0, round(math.sin(math.radians(degrees)), 9) + 0.0


@dataclass(frozen=True)
class Frame:
    """A position, and a turn about the vertical in degrees: at 0 the front looks along +z, at 90 along +x."""

    position: Point = (0.0, 0.0, 0.0)
    turn: float = 0.0

    def point(self, local: Point) -> Point:
        (cos, sin), (x, y, z) = _cos_sin(self.turn), self.position
        return x + cos * local[0] + sin * local[2], y + local[1], z - sin * local[0] + cos * local[2]

    def inner(self, frame: "Frame") -> "Frame":
        return Frame(self.point(frame.position), self.turn + frame.turn)

    def directions(self, local: Floats) -> Floats:
        cos, sin = _cos_sin(self.turn)
        turned = local.astype(np.float32)
        turned[:, 0] = cos * local[:, 0] + sin * local[:, 2]
        turned[:, 2] = cos * local[:, 2] - sin * local[:, 0]
        return turned

    def points(self, local: Floats) -> Floats:
        return self.directions(local) + np.array(self.position, np.float32)


@dataclass(frozen=True)
class Body:
    model: Model
    frame: Frame = Frame()


@dataclass(frozen=True)
class Light:
    """A rectangle that shines. Only the ratios of lights' strengths matter, since each picture sets its exposure."""

    position: Point
    direction: Point
    size: tuple[float, float]  # level edge, then the other; x and z for one that looks straight down
    strength: Rgb
    spread: float = 90.0  # degrees from its axis at which it has faded to nothing


class World:
    def __init__(self, bodies: Sequence[Body]) -> None:
        self.bodies = tuple(bodies)
        self.parts = [part for body in bodies for part in body.model]
        placed = [body.frame.points(np.concatenate([part.vertices for part in body.model])) for body in bodies]
        self.vertices: Floats = np.concatenate(placed)
        starts = np.cumsum([0] + [len(part.vertices) for part in self.parts]).tolist()
        self.faces: Ints = np.concatenate(
            [part.faces + start for part, start in zip(self.parts, starts, strict=False)], dtype=np.int32
        )
        face_counts = [sum(len(part.faces) for part in body.model) for body in bodies]
        self.vertex_starts: Ints = np.cumsum([0] + [len(vertices) for vertices in placed], dtype=np.int32)
        self.face_starts: Ints = np.cumsum([0, *face_counts], dtype=np.int32)
        # One entry more than there are faces, so that face -1, a miss, belongs to body -1.
        self.owners: Ints = np.repeat(np.array([*range(len(bodies)), -1], np.int32), [*face_counts, 1])
        self.lows: Floats = np.minimum.reduceat(self.vertices, self.vertex_starts[:-1])
        self.highs: Floats = np.maximum.reduceat(self.vertices, self.vertex_starts[:-1])
        self.one_sided = self.by_face(lambda material: material.one_sided)
        self.opacities = self.by_face(lambda material: material.opacity)

    def by_face(self, trait: Callable[[Material], int]) -> NDArray[np.uint8]:
        traits = np.array([trait(part.material) for part in self.parts], np.uint8)
        return np.repeat(traits, [len(part.faces) for part in self.parts])
