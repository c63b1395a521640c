"""Sewing: the body of a garment as a relief over the x-y plane, and details drawn on it in those two coordinates."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from scenegen.geometry.model import Material, Part
from scenegen.looks.materials import finish
from scenegen.looks.materials.cloth import cloth, weave_of
from scenegen.looks.materials.colors import blend, darker
from scenegen.looks.shapes.look import Look
from scenegen.looks.shapes.mesh import Array, circle, lengths, merged, moved, spline, stack, surface, tangents, unit

Relief = Callable[[Array, Array], Array]
Point = tuple[float, float]
STEEL = finish("metal", (0.62, 0.62, 0.64))
BRASS = finish("metal", (0.6, 0.4, 0.14))
HORN = finish("plastic", (0.025, 0.018, 0.014))
PEARL = finish("plastic", (0.8, 0.79, 0.75))
BACK = (1, 1, -0.7)
_STEP = 0.028  # details are sampled this finely, so that they ride over folds and not through them


@dataclass(frozen=True)
class Fabrics:
    main: Material
    creased: Material  # the same cloth, for sleeves and legs
    rib: Material
    lining: Material
    thread: Material  # draws seams and the shadows of edges
    button: Material


def fabrics(look: Look, weave: str = "") -> Fabrics:
    weave = weave or weave_of(look.material)
    dark = max(look.color) < 0.05
    # Indigo is greyer than other blue dyes.
    color = look.color
    if weave == "denim" and color[2] > 1.5 * color[0]:
        color = blend(color, (0.3 * color[2], 0.5 * color[2], 0.6 * color[2]), 0.45)
    thread = blend(color, (0.3, 0.3, 0.3), 0.06) if dark else darker(color, 0.58)
    return Fabrics(
        main=cloth(weave, color, look.pattern, look.second),
        creased=cloth(weave, color, look.pattern, look.second, creased=True),
        rib=cloth("rib", darker(color, 0.05)),
        lining=cloth("satin", darker(color, 0.5)),
        thread=Material(color=blend(color, (0.4, 0.27, 0.12), 0.35) if weave == "denim" else thread),
        button=HORN if min(look.color) > 0.25 else PEARL,
    )


def _resampled(points: ArrayLike) -> Array:
    """The same polyline with short segments."""
    corners = np.asarray(points, dtype=float)
    counts = np.ceil(lengths(corners[1:] - corners[:-1]) / _STEP).clip(1)
    ticks = np.concatenate([[0], counts.cumsum()])
    steps = np.arange(ticks[-1] + 1)
    return stack(np.interp(steps, ticks, corners[:, 0]), np.interp(steps, ticks, corners[:, 1]))


def _sides(points: ArrayLike, pair: bool) -> list[Array]:
    drawn = np.asarray(points, dtype=float)
    return [drawn, drawn * (-1, 1)] if pair else [drawn]


class Garment:
    """Collects a garment's parts. With `pair`, a detail is sewn on both halves."""

    def __init__(self, fabrics: Fabrics, relief: Relief, rng: random.Random) -> None:
        self.fabrics = fabrics
        self.relief = relief
        self.rng = rng
        self.shift = np.array([0, rng.random()])  # along the cloth, so that no two garments crease alike
        self.parts: list[Part] = []

    def raised(self, points: ArrayLike, lift: ArrayLike) -> Array:
        flat = np.asarray(points, dtype=float)
        x, y = flat[..., 0], flat[..., 1]
        return stack(x, y, self.relief(x, y) + np.asarray(lift))

    @contextmanager
    def on_back(self, front_too: bool = False) -> Iterator[None]:
        """What is sewn meanwhile goes on the back, which is the front's relief reflected and flattened."""
        first = len(self.parts)
        yield
        sewn = merged(self.parts[first:])
        self.parts[first:] = [*(sewn if front_too else ()), *(moved(part, scale=BACK) for part in sewn)]

    def band(self, line: ArrayLike, width: float, material: Material, lift: float = 0.005, pair: bool = False) -> None:
        for points in _sides(_resampled(line), pair):
            sideways = unit(tangents(points))[:, ::-1] * (width / 2, -width / 2)
            self.parts.append(surface(self.raised(np.stack([points - sideways, points + sideways]), lift), material))

    def seam(self, line: ArrayLike, lift: float = 0.003, pair: bool = False) -> None:
        self.band(line, 0.0035, self.fabrics.thread, lift, pair)

    def patch(
        self, corners: Sequence[Point], lift: float = 0.006, pair: bool = False, material: Material | None = None
    ) -> None:
        """A four-cornered piece, with its edge drawn in."""
        first, second, third, fourth = np.array(corners)
        across, down = (
            np.linspace(0, 1, int(np.hypot(*edge) / _STEP) + 3)[:, None] for edge in (second - first, fourth - first)
        )
        top, bottom = first + (second - first) * across, fourth + (third - fourth) * across
        for grid in _sides(top + (bottom - top) * down[:, None], pair):
            self.parts.append(surface(self.raised(grid, lift), material or self.fabrics.main, grid + self.shift))
        self.band([*corners, corners[0]], 0.006, self.fabrics.thread, lift - 0.0005, pair)

    def pocket(self, x: float, y: float, width: float, height: float, pair: bool = False, flap: bool = False) -> None:
        """Placed by the middle of its top. With no height, only its flap shows."""
        left, right = x - width / 2, x + width / 2
        if height:
            self.patch([(left, y), (right, y), (right - 0.005, y - height), (left + 0.005, y - height)], pair=pair)
        if flap:
            self.patch([(left, y), (right, y), (right, y - 0.042), (left, y - 0.042)], 0.011, pair)

    def buttons(self, places: ArrayLike, radius: float, material: Material, pair: bool = False) -> None:
        sines, cosines = circle(8)
        rings = np.array([[1], [0.8], [0.01]]) * radius
        button = surface(stack(rings * sines, rings * cosines, [[0.0], [0.003], [0.003]]), material)
        centres = self.raised(np.concatenate(_sides(places, pair)), 0.012).astype(np.float32)
        self.parts += merged(replace(button, vertices=button.vertices + centre) for centre in centres)

    def placket(self, top: float, bottom: float, count: int, radius: float, button: Material) -> None:
        self.patch([(-0.016, top), (0.016, top), (0.016, bottom), (-0.016, bottom)])
        self.buttons(stack(0, np.linspace(top - 0.025, bottom + 0.06, count)), radius, button)

    def zip(self, start: Point, end: Point, pair: bool = False, lift: float = 0.009) -> None:
        self.band([start, end], 0.016, self.fabrics.lining, lift, pair)
        self.band([start, end], 0.006, STEEL, lift + 0.002, pair)
        self.band([start, (start[0] + 0.003, start[1] - 0.03)], 0.011, STEEL, lift + 0.005, pair)


def waves(rng: random.Random, across: float, down: float) -> Relief:
    """Irregular folds between about -1 and 1, with these typical wave numbers along x and y."""
    terms = [
        (across * scale * rng.uniform(0.85, 1.15), down * rng.uniform(0.5, 1.3) * sign, rng.uniform(0, 7))
        for scale, sign in ((0.55, 1), (0.9, -1), (1.3, 1))
    ]

    def height(x: Array, y: Array) -> Array:
        first, second, third = (np.sin(along * x + slant * y + phase) for along, slant, phase in terms)
        return np.asarray(0.5 * first + 0.4 * second + 0.3 * third * (1 + first * second))

    return height


def outline(knots: Sequence[Point]) -> Callable[[ArrayLike], Array]:
    """A smooth x for each y, from (x, y) knots that go downwards."""
    x, y = spline(knots, 48)[::-1].T
    return lambda height: np.interp(np.asarray(height, dtype=float), y, x)


def rounded(across: Array) -> Array:
    """The section of cloth hanging double: 1 in the middle, and turning under at -1 and 1."""
    return (1 - np.minimum(np.abs(across), 1) ** 2.6) ** 0.55


def limb(outer: Array, inner: Array, depth: Array, forward: ArrayLike = 0, sides: int = 12) -> Array:
    """The grid of a flattened tube between two edges in the x-y plane."""
    sines, cosines = circle(sides)
    flat = ((outer + inner) / 2)[:, None] + ((outer - inner) / 2)[:, None] * sines[:, None]
    return stack(flat[..., 0], flat[..., 1], np.reshape(forward, (-1, 1)) + depth[:, None] * cosines)
