"""The torso that tops, jackets and dresses share, with its sleeves and collars. y = 0 is the top of the shoulders."""

import random
from dataclasses import dataclass, replace

import numpy as np

from scenegen.geometry.model import Material, Part
from scenegen.looks.materials.cloth import TILE
from scenegen.looks.shapes.hanging import on_hanger
from scenegen.looks.shapes.mesh import Array, circle, spline, stack, surface, tube
from scenegen.looks.shapes.sewing import BACK, Fabrics, Garment, limb, outline, rounded, waves


@dataclass(frozen=True)
class Cut:
    """Widths are measured from the middle."""

    length: float = 0.7
    shoulder: float = 0.21
    chest: float = 0.215
    waist: float = 0.205
    hem: float = 0.215
    neck: float = 0.07
    neckline: float = 0.07  # how far it dips at the front
    v_neck: bool = False
    depth: float = 0.045
    folds: float = 0.016
    tails: float = 0.008  # how much lower the hem is in the middle than at the sides
    pointed: bool = False  # a waistcoat's hem
    ribbed: bool = False  # gathered into ribbing at the hem and cuffs
    quilt: float = 0  # the spacing of a padded garment's seams


_SLOPE = 0.34
_RIBBING = 0.06


class Torso(Garment):
    def __init__(self, cut: Cut, fabrics: Fabrics, rng: random.Random) -> None:
        super().__init__(fabrics, self._front, rng)
        self.cut = cut
        self.tip = -_SLOPE * (cut.shoulder - cut.neck)
        waist = -min(0.42, 0.5 * (0.26 + cut.length))
        armhole = (min(cut.shoulder + 0.012, (cut.shoulder + cut.chest) / 2 - 0.006), -0.16)
        self._outline = outline(
            [(cut.shoulder, self.tip), armhole, (cut.chest, -0.26), (cut.waist, waist), (cut.hem, -cut.length)]
        )
        self._drape, self._drag = waves(rng, 58, 5), waves(rng, 45, 30)
        self._sew_body()

    def half_width(self, y: Array) -> Array:
        width: Array = self._outline(y) + 0.25 * self.cut.folds * np.minimum(-y, 0.6) * np.sin(
            31 * y + 9 * self.shift[1]
        )
        if self.cut.ribbed:
            width = width - 0.022 * np.clip((_RIBBING + 0.035 - self.cut.length - y) / 0.04, 0, 1) ** 2
        return width + 0.008 * self._padding(y) if self.cut.quilt else width

    def _padding(self, y: Array) -> Array:
        return np.abs(np.sin(np.pi * y / self.cut.quilt)) ** 0.7 - 0.7

    def _shoulder_line(self, x: Array) -> Array:
        return -_SLOPE * np.maximum(np.abs(x) - self.cut.neck, 0)

    def _front(self, x: Array, y: Array) -> Array:
        cut = self.cut
        across = x / self.half_width(y)
        opening = 0.04 * np.maximum(1 - (x / cut.neck) ** 2, 0)
        rise = np.sqrt(1 - (1 - np.clip((self._shoulder_line(x) + opening - y) / 0.14, 0, 1)) ** 2)
        fall = np.clip(-y / 0.6, 0, 1.3)
        # Cloth falls in folds that fan out from the shoulders, and is dragged aslant under the arms.
        folds = fall * self._drape(x * (1.25 - 0.3 * fall), y) + 0.5 * across**2 * self._drag(np.abs(x), y + x)
        depth = cut.depth + cut.folds * folds
        if cut.ribbed:
            depth = depth - (depth - 0.7 * cut.depth) * np.clip((_RIBBING + 0.04 - cut.length - y) / 0.04, 0, 1)
        if cut.quilt:
            depth = depth + 0.022 * self._padding(y)
        return np.asarray(rounded(across) * rise * depth)

    def _dip(self, x: Array, depth: float) -> Array:
        across = np.minimum(np.abs(x) / self.cut.neck, 1)
        return depth * (1 - across**1.15 if self.cut.v_neck else np.sqrt(1 - across**2))

    def _panel(self, neckline: float, fineness: int) -> Array:
        cut = self.cut
        inner = np.sin(np.linspace(0, np.pi / 2, 2 * fineness + 2)) * cut.neck
        outer = cut.neck + (cut.shoulder - cut.neck) * np.sin(np.linspace(0, np.pi / 2, 4 * fineness + 2))[1:]
        half = np.concatenate([inner, outer])
        start = np.concatenate([-half[:0:-1], half])
        across = start / cut.shoulder
        top = self._shoulder_line(start) - self._dip(start, neckline)
        hem = self.hem_line(across)
        down = np.linspace(0, 1, 12 * fineness)[:, None] ** 1.35
        y = top + (hem - top) * down
        if cut.quilt:  # rows must follow the seams
            y = np.maximum(np.minimum(-np.arange(0, cut.length + 0.03, cut.quilt / 2 / fineness)[:, None], top), hem)
        x = across * self.half_width(y) - (across * self.half_width(top) - start) * np.exp((y - top) / 0.08)
        return self.raised(stack(x, y), 0)

    def hem_line(self, across: Array) -> Array:
        cut = self.cut
        if cut.pointed:
            return np.interp(np.abs(across), (0, 0.27, 0.6, 1), (0.06, 0, 0.045, 0.07)) - cut.length
        sway = 0 if cut.ribbed else 0.3 * cut.folds * self._drape(across * cut.hem, np.array(-cut.length))
        return cut.tails * np.abs(across) ** 2.5 + sway - cut.length

    def _sew_body(self) -> None:
        cut, fabrics = self.cut, self.fabrics
        back = self._panel(0.015, 1) * BACK
        for grid in (self._panel(cut.neckline, 2), back):
            across = grid[..., 0] * (1 + 0.1 * (grid[..., 0] / self.half_width(grid[..., 1])) ** 4)
            self.parts.append(surface(grid, fabrics.main, stack(across, grid[..., 1]) + self.shift))
        across = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 25))
        y = self.hem_line(across) + (np.array([[_RIBBING], [0.03], [-0.002]]) if cut.ribbed else 0.02)
        edge = stack(across * self.half_width(y), y)
        with self.on_back(front_too=True):
            if cut.ribbed:
                self.parts.append(surface(self.raised(edge, 0.006), fabrics.rib, edge))
            self.seam(edge[0] if cut.ribbed else edge)
            for height in -np.arange(cut.quilt, cut.length - 0.03, cut.quilt) if cut.quilt else ():
                self.seam(stack(across * self.half_width(height), height))

    def sleeves(self, length: str, fullness: float = 1, cuff: Material | None = None) -> None:
        if length == "sleeveless":
            y = np.linspace(self.tip, -0.26, 9)
            self.seam(stack(self.half_width(y) - 0.012, y), pair=True)
            return
        for side in (1, -1):
            swing = self.rng.uniform(-0.012, 0.008)
            if length == "short":
                outer = [(-0.008, 0.004), (0.035, -0.03), (0.074, -0.1), (0.112 + swing, -0.19)]
                inner = [(-0.04, -0.19), (-0.025, -0.195), (-0.012, -0.21), (0.002 + swing, -0.25)]
                depths, rows = [0.006, 0.032, 0.038, 0.036], 10
            else:
                outer = [(-0.008, 0.004), (0.036, -0.05), (0.064, -0.19), (0.09, -0.36), (0.105 + swing, -0.52)]
                inner = [(-0.04, -0.19), (-0.025, -0.2), (-0.016, -0.26), (0.0, -0.39), (0.018 + swing, -0.53)]
                depths, rows = [0.006, 0.038, 0.042, 0.04, 0.032], 33 if self.cut.quilt else 25
            edges = [spline(knots, rows) + np.array([self.cut.shoulder, self.tip]) for knots in (outer, inner)]
            grid = limb(edges[0], edges[1], spline(depths, rows), np.linspace(0, 0.016, rows))
            self._sew_sleeve(grid * (side, 1, 1), fullness, cuff, length == "long")

    def _sew_sleeve(self, grid: Array, fullness: float, cuff: Material | None, long: bool) -> None:
        along = np.linspace(0, 1, len(grid))[:, None]
        centres = grid[:, :-1].mean(axis=1, keepdims=True)
        sines, cosines = circle(grid.shape[1] - 1)
        creases = waves(self.rng, 3, 75)(sines + 0.5 * cosines, centres[..., 1])
        swell = 1 + (fullness - 1) * np.minimum(2 * along, 1) + 8 * self.cut.folds * creases * along
        if self.cut.quilt:
            swell += 0.25 * along**0.3 * (np.abs(np.sin(8 * np.pi * along)) ** 0.7 - 0.7)
        grid = centres + (grid - centres) * swell[..., None]
        if long:  # the cuff gathers the sleeve in, or just continues it
            gathered = centres[-1] + (grid[-1] - centres[-1]) * (0.78 / fullness if cuff else 0.98)
            ending = gathered + np.array([0.008, 0.012, 0.07])[:, None, None] * (0, -1, 0)
            self.parts.append(surface(ending[1:], cuff or self.fabrics.main))
            grid = np.concatenate([grid, ending[: 1 if cuff else 2]])
            stitching = ending[:2] if cuff else ending[2:] + np.array([0.018, 0.015])[:, None, None] * (0, 1, 0)
        else:
            stitching = grid[-1] + (grid[-2] - grid[-1]) * np.array([0.6, 0.7])[:, None, None]
        middle = stitching.mean(axis=(0, 1))
        self.parts.append(surface(middle + (stitching - middle) * 1.03, self.fabrics.thread))
        sleeve = surface(grid, self.fabrics.creased)
        shift = (self.rng.choice((0, TILE / 2)), self.rng.random())
        self.parts.append(replace(sleeve, uvs=(sleeve.uvs * (1.15, -1) + shift).astype(np.float32)))

    def neck_edge(self) -> Array:
        """The neckline all the way round, from the back."""
        sines, cosines = circle(24)
        x = sines * self.cut.neck
        y = -np.where(cosines > 0, self._dip(x, self.cut.neckline), self._dip(x, 0.015))
        return stack(x, y, self.relief(x, y) * np.where(cosines > 0, 1, BACK[2]))

    def bind_neck(self, radius: float = 0.009) -> None:
        self.parts.append(tube(self.neck_edge(), radius, self.fabrics.rib, 5))

    def stand_collar(self, height: float, material: Material, open_front: bool = False) -> None:
        edge = self.neck_edge()
        if open_front:
            edge = np.concatenate([edge[18:-1], edge[:7]])
        top = edge * (0.88, 0.55, 1) + (0, height, 0)
        middle = (edge + top) / 2 * (1.08, 1, 1.25)
        self.parts.append(surface(np.stack([edge - (0, 0.006, 0), middle, top]), material))
        self.parts.append(tube(top, 0.004, material, 4))

    def shirt_collar(self, size: float = 1) -> None:
        neck, front = self.cut.neck, -self.cut.neckline
        self.stand_collar(0.03, self.fabrics.main, open_front=True)
        with self.on_back():
            self.seam([(-0.2, -0.12), (0.2, -0.12)], 0.006)
        tip = (0.062 * size, front - 0.055 * size)
        self.patch([(neck - 0.012, 0.03), (neck + 0.018 * size, -0.008), tip, (0.002, front + 0.004)], 0.016, pair=True)

    def lapels(self, width: float = 0.07) -> None:
        """A notched collar along a V neck."""
        neck, point = self.cut.neck, -self.cut.neckline
        self.stand_collar(0.028, self.fabrics.main, open_front=True)
        with self.on_back():
            self.seam([(0, -0.03), (0, -self.cut.length)], 0.006)
        notch = neck * (1 + 0.085 / point) - 0.004
        upper = [(neck - 0.012, 0.028), (neck + 0.022, -0.004), (notch + width, -0.082), (notch, -0.085)]
        self.patch(upper, 0.013, pair=True)
        self.patch(
            [(notch, -0.085), (notch + width + 0.006, -0.118), (0.012, point), (-0.004, point)], 0.016, pair=True
        )

    def hung(self, drop: float = 0.095) -> list[Part]:
        return on_hanger(self.parts, drop, self.cut.neck, min(self.cut.shoulder - 0.02, 0.19), _SLOPE)
