"""Shirts, T-shirts, blouses, sweaters, hoodies and tank tops."""

import random
from dataclasses import replace

import numpy as np

from scenegen.geometry.model import Part
from scenegen.looks.shapes.look import FOLDS, HANGS, Look, Shape
from scenegen.looks.shapes.mesh import spline, stack, surface, tube
from scenegen.looks.shapes.sewing import PEARL, fabrics
from scenegen.looks.shapes.skirts import flounce
from scenegen.looks.shapes.torso import Cut, Torso


def shirt(look: Look, rng: random.Random) -> list[Part]:
    cut = Cut(length=rng.uniform(0.72, 0.76), neck=0.062, neckline=0.06, v_neck=True, tails=0.07, waist=0.2)
    body = Torso(cut, fabrics(look), rng)
    body.sleeves(look.sleeves or "long", cuff=body.fabrics.main)
    body.shirt_collar()
    body.placket(-0.06, -cut.length, 7, 0.0065, body.fabrics.button)
    body.seam([(0.08, -0.05), (0.195, -0.085)], pair=True)
    if look.style != "classic":
        body.pocket(0.105, -0.19, 0.1, 0.115, pair=look.style == "utility", flap=look.style == "utility")
    if look.style == "utility":
        body.buttons([(0.105, -0.215)], 0.006, body.fabrics.button, pair=True)
    return body.hung()


def tshirt(look: Look, rng: random.Random) -> list[Part]:
    v_neck = look.style == "v-neck"
    cut = Cut(length=rng.uniform(0.65, 0.69), neck=0.078, neckline=0.125 if v_neck else 0.07, v_neck=v_neck)
    body = Torso(cut, fabrics(look), rng)
    body.sleeves(look.sleeves or "short", fullness=0.95)
    body.bind_neck(0.007)
    if look.style == "pocket":
        body.pocket(0.1, -0.17, 0.09, 0.1)
    return body.hung()


def _frill(body: Torso, line: list[tuple[float, float]], reach: tuple[float, float]) -> None:
    """A gathered strip sewn along a line, on both halves."""
    ripple = np.sin(np.arange(33) * np.pi / 2)
    for side in (1, -1):
        root = spline(line, 33) * (side, 1)
        edge = root + np.outer(1 + 0.15 * ripple, reach) * (side, 1)
        grid = np.stack([body.raised(root, 0.005), body.raised(edge, 0.02 + 0.012 * ripple)])
        body.parts.append(surface(grid, body.fabrics.main))


def _bow(body: Torso, y: float) -> None:
    body.patch([(0.005, y), (0.025, y), (0.07, y - 0.2), (0.02, y - 0.23)], 0.012, pair=True)
    body.patch([(0.005, y + 0.008), (0.085, y + 0.025), (0.095, y - 0.05), (0.005, y - 0.012)], 0.022, pair=True)
    body.patch([(-0.014, y + 0.014), (0.014, y + 0.014), (0.012, y - 0.018), (-0.012, y - 0.018)], 0.03)


def blouse(look: Look, rng: random.Random) -> list[Part]:
    cut = Cut(length=0.62, shoulder=0.18, chest=0.195, waist=0.172, hem=0.22, folds=0.017, tails=0.045, neck=0.065)
    if look.style == "peplum":
        cut = replace(cut, length=0.44, waist=0.17, hem=0.15, tails=0, neck=0.085, neckline=0.1)
    if look.style == "ruffle":
        cut = replace(cut, neck=0.075, neckline=0.16, v_neck=True)
    body = Torso(cut, fabrics(look), rng)
    body.sleeves(look.sleeves or "long", fullness=1.25, cuff=body.fabrics.main)
    if look.style == "bow":
        body.stand_collar(0.022, body.fabrics.main)
        _bow(body, -0.075)
    elif look.style == "ruffle":
        _frill(body, [(0.08, -0.005), (0.045, -0.08), (0.008, -0.16), (0.012, -0.32)], (0.05, -0.02))
    else:
        body.bind_neck(0.005)
        _frill(body, [(0.1, -0.015), (0.085, -0.06), (0.05, -0.095), (0, -0.105)], (0.022, -0.045))
        body.parts += flounce(body.fabrics.main, rng, top=-0.43, length=0.2, waist=0.152, hem=0.25, depth=0.048)
        body.band([(-0.15, -0.43), (0.15, -0.43)], 0.025, body.fabrics.rib, 0.012)
    body.buttons(stack(0, np.linspace(-0.19, 0.07 - cut.length, 4)), 0.006, body.fabrics.button)
    return body.hung()


def sweater(look: Look, rng: random.Random) -> list[Part]:
    v_neck = look.style == "v-neck"
    cut = Cut(length=rng.uniform(0.63, 0.67), waist=0.215, depth=0.052, folds=0.01, ribbed=True, v_neck=v_neck)
    body = Torso(replace(cut, neckline=0.15 if v_neck else 0.06), fabrics(look, "knit"), rng)
    body.sleeves(look.sleeves or "long", fullness=1.08, cuff=body.fabrics.rib)
    body.bind_neck(0.013)
    if look.style == "turtleneck":
        body.stand_collar(0.06, body.fabrics.rib)
    if look.style == "cable":
        y = np.linspace(-0.1, 0.07 - cut.length, 29)
        twist = np.arange(29) * np.pi / 3
        for x in (-0.11, 0, 0.11):
            for strand in (1, -1):
                path = body.raised(stack(x + strand * 0.017 * np.sin(twist), y), 0.003 * strand * np.cos(twist))
                body.parts.append(tube(path, 0.009, body.fabrics.main, 4))
        body.seam([(0.055, -0.1), (0.055, y[-1])], pair=True)
    return body.hung(0.125 if look.style == "turtleneck" else 0.095)


def _hood(body: Torso) -> None:
    half = [(0.0, 0.115, 0.0), (0.065, 0.098, 0.012), (0.102, 0.035, 0.03), (0.075, -0.035, 0.052)]
    right = spline([*half, (-0.008, -0.085, 0.06)], 12)
    rim = np.concatenate([right[:0:-1] * (-1, 1, 1), right])
    centre = np.array([0, 0.02, -0.06])
    shell = [centre + (rim - centre) * (spread, spread, ahead) for spread, ahead in ((1.2, 0.65), (1, 0.2), (0.01, 0))]
    body.parts.append(surface(np.stack([rim, *shell]), body.fabrics.main))
    inside = [centre + (rim - centre) * (spread, spread, 0.3) + (0, 0, 0.012) for spread in (0.85, 0.01)]
    body.parts.append(surface(np.stack([rim, *inside]), body.fabrics.lining))
    body.parts.append(tube(rim, 0.013, body.fabrics.main, 6))
    for side in (1, -1):
        end = -body.rng.uniform(0.24, 0.29)
        cord = spline([(side * 0.03, -0.07), (side * 0.04, -0.16), (side * 0.036, end)], 6)
        body.parts.append(tube(body.raised(cord, 0.016), 0.004, PEARL, 4))


def hoodie(look: Look, rng: random.Random) -> list[Part]:
    cut = Cut(length=0.66, shoulder=0.215, chest=0.225, waist=0.22, hem=0.22, depth=0.055, ribbed=True)
    body = Torso(cut, fabrics(look), rng)
    body.sleeves(look.sleeves or "long", fullness=1.12, cuff=body.fabrics.rib)
    _hood(body)
    body.patch([(-0.095, -0.41), (0.095, -0.41), (0.16, -0.575), (-0.16, -0.575)], 0.011)
    body.band([(0.095, -0.41), (0.143, -0.53)], 0.012, body.fabrics.lining, 0.014, pair=True)
    if look.style == "zip":
        body.zip((0, -0.09), (0, -cut.length), lift=0.014)
    return body.hung(0.195)


def tank_top(look: Look, rng: random.Random) -> list[Part]:
    cut = Cut(length=0.66, shoulder=0.125, chest=0.19, waist=0.175, hem=0.2, neck=0.085, neckline=0.15, depth=0.035)
    if look.style == "athletic":
        cut = replace(cut, length=0.7, shoulder=0.12, neck=0.072, neckline=0.11, waist=0.19, tails=0.03)
    body = Torso(cut, fabrics(look), rng)
    body.sleeves(look.sleeves or "sleeveless")
    body.bind_neck(0.006)
    return body.hung()


SHAPES = {
    "shirt": Shape(shirt, ("classic", "pocket", "utility"), FOLDS),
    "tshirt": Shape(tshirt, ("crew", "v-neck", "pocket"), FOLDS),
    "blouse": Shape(blouse, ("bow", "ruffle", "peplum"), HANGS),
    "sweater": Shape(sweater, ("crew", "v-neck", "turtleneck", "cable"), FOLDS),
    "hoodie": Shape(hoodie, ("pullover", "zip"), HANGS),
    "tank top": Shape(tank_top, ("scoop", "athletic"), HANGS),
}
