"""Jeans, trousers and joggers. y = 0 is the top of the waistband."""

import random

import numpy as np

from scenegen.geometry.model import Part
from scenegen.looks.materials.cloth import TILE
from scenegen.looks.shapes.hanging import on_clips
from scenegen.looks.shapes.look import FOLDS, Look, Shape
from scenegen.looks.shapes.mesh import Array, spline, stack, surface, tube
from scenegen.looks.shapes.sewing import (
    BACK,
    BRASS,
    HORN,
    PEARL,
    Fabrics,
    Garment,
    fabrics,
    limb,
    outline,
    rounded,
    waves,
)

WAIST = 0.172
_CROTCH = -0.27


class Legs(Garment):
    """`knee` and `ankle` are the widths of one leg. Pressed legs have a crease in place of most wrinkles."""

    def __init__(
        self, fabrics: Fabrics, rng: random.Random, length: float, knee: float, ankle: float, pressed: bool = False
    ) -> None:
        super().__init__(fabrics, self._front, rng)
        self.length, self.pressed = length, pressed
        self.stance = stance = rng.uniform(0.118, 0.13)
        joint = -0.58 * length
        lower = [(0.115 + knee / 2, joint), (stance + ankle / 2, -length)]
        self.outer = outline([(WAIST, 0), (0.198, -0.13), (0.208, -0.3), *lower])
        self.inner = outline([(0, _CROTCH), (0.016, -0.38), (0.115 - knee / 2, joint), (stance - ankle / 2, -length)])
        self._drape, self._creases = waves(rng, 55, 7), waves(rng, 38, 52)
        y = -length * np.linspace(0, 1, 38)[:, None]
        across = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 13))
        material = fabrics.main if pressed else fabrics.creased
        for side in (1, -1):
            ripple = 0.003 * self._creases(side + 0 * y, y) * (y < _CROTCH)
            inner, outer = self.inner(y), self.outer(y)
            x = (inner + outer) / 2 + across * (outer - inner) / 2
            grid = self.raised(stack(side * x, y), 0)
            grid[..., 0] += ripple
            uvs = stack(across * (outer - inner) * 0.56 + (side > 0 and not pressed) * TILE / 2, y) + self.shift
            self.parts.append(surface(grid, material, uvs))
            self.parts.append(surface(grid[:, ::3] * BACK, material, uvs[:, ::3]))

    def _front(self, x: Array, y: Array) -> Array:
        inner, outer = self.inner(y), self.outer(y)
        across = (2 * np.abs(x) - inner - outer) / (outer - inner)
        parted = np.clip((-0.15 - y) / (-0.15 - _CROTCH), 0, 1) ** 2
        section = (1 - parted) * rounded(x / outer) + parted * rounded(across)
        loose = np.clip(-y / 0.35, 0, 1)
        bunched = 0.45 + 0.55 * np.cos(2 * np.pi * y / self.length * 2.1 + 1) ** 2
        folds = 0.006 * self._drape(x, y) + (0.002 if self.pressed else 0.007) * bunched * self._creases(x, y)
        crease = 0.024 * (0.5 - np.abs(across)) if self.pressed else 0
        return np.asarray(section * (0.022 + loose * (0.024 + folds + crease)))

    def waistband(self, elastic: bool = False) -> None:
        corners = [(-WAIST, 0), (WAIST, 0), (WAIST + 0.006, -0.04), (-WAIST - 0.006, -0.04)]
        with self.on_back(front_too=True):
            self.patch(corners, 0.005, material=self.fabrics.rib if elastic else None)
            self.seam([(0, -0.04), (0, _CROTCH)])
        if not elastic:
            with self.on_back():
                self.pocket(0.1, -0.1, 0.11, 0.12, pair=True)
            for x in (0.07, 0.145):
                self.band([(x, 0), (x, -0.052)], 0.011, self.fabrics.lining, 0.009, pair=True)
            self.seam(spline([(0.034, -0.04), (0.034, -0.14), (0.022, -0.18), (0, -0.195)], 8))
            hem = 0.025 - self.length
            self.seam(stack([self.inner(hem), self.outer(hem)], hem), pair=True)

    def slant_pockets(self) -> None:
        self.band([(0.13, -0.04), (0.19, -0.18)], 0.006, self.fabrics.thread, pair=True)


def jeans(look: Look, rng: random.Random) -> list[Part]:
    knee, ankle = {"slim": (0.145, 0.115), "straight": (0.165, 0.155), "flared": (0.15, 0.205)}[look.style]
    legs = Legs(fabrics(look, "denim"), rng, rng.uniform(0.98, 1.03), knee, ankle)
    legs.waistband()
    for inset in (0, 0.009):
        legs.seam(
            spline([(0.085 - inset, -0.04), (0.11 - inset, -0.095 - inset), (0.188, -0.115 - inset)], 8), pair=True
        )
    y = np.linspace(-0.12, -legs.length, 30)
    legs.seam(stack(legs.outer(y) - 0.01, y), pair=True)
    legs.buttons([(0.008, -0.02)], 0.01, BRASS)
    legs.buttons([(0.083, -0.05), (0.175, -0.115)], 0.0045, BRASS, pair=True)
    return on_clips(legs.parts, WAIST)


def trousers(look: Look, rng: random.Random) -> list[Part]:
    tailored = look.style == "tailored"
    legs = Legs(fabrics(look), rng, rng.uniform(1, 1.04), 0.178, 0.17 if tailored else 0.15, look.style != "cargo")
    legs.waistband()
    legs.slant_pockets()
    legs.buttons([(0.008, -0.02)], 0.008, HORN)
    if look.style == "cargo":
        legs.pocket(0.148, -0.36, 0.1, 0.16, pair=True, flap=True)
    if tailored:
        legs.seam([(0.09, -0.04), (0.1, -0.2)], pair=True)
        legs.band([(-WAIST, -0.02), (WAIST, -0.02)], 0.026, HORN, 0.008)
        legs.buttons([(0, -0.02)], 0.018, BRASS)
    return on_clips(legs.parts, WAIST)


def joggers(look: Look, rng: random.Random) -> list[Part]:
    legs = Legs(fabrics(look), rng, rng.uniform(0.9, 0.94), 0.175, 0.11)
    legs.waistband(elastic=True)
    legs.slant_pockets()
    y = np.array([0.01, -0.07]) - legs.length
    for side in (1, -1):
        cuff = limb(stack(side * (legs.stance + 0.043), y), stack(side * (legs.stance - 0.043), y), np.full(2, 0.025))
        cord = spline([(side * 0.008, -0.022), (side * 0.028, -0.07), (side * 0.022, -rng.uniform(0.14, 0.18))], 6)
        legs.parts += [surface(cuff, legs.fabrics.rib), tube(legs.raised(cord, 0.012), 0.0045, PEARL, 4)]
    return on_clips(legs.parts, WAIST)


SHAPES = {
    "jeans": Shape(jeans, ("slim", "straight", "flared"), FOLDS),
    "trousers": Shape(trousers, ("chinos", "tailored", "cargo"), FOLDS),
    "joggers": Shape(joggers, ("cuffed",), FOLDS),
}
