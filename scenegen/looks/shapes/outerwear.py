"""Jackets, coats, suits and vests."""

import random
from dataclasses import replace

import numpy as np

from scenegen.geometry.model import Part
from scenegen.looks.materials.cloth import cloth
from scenegen.looks.shapes.legwear import Legs
from scenegen.looks.shapes.look import HANGS, Look, Shape
from scenegen.looks.shapes.mesh import moved, stack, surface
from scenegen.looks.shapes.sewing import BRASS, HORN, STEEL, fabrics
from scenegen.looks.shapes.torso import Cut, Torso

_JACKET = Cut(length=0.62, shoulder=0.215, chest=0.225, waist=0.215, hem=0.21, depth=0.055, folds=0.009)
_TAILORED = replace(_JACKET, length=0.74, waist=0.198, hem=0.22, folds=0.004, v_neck=True, neckline=0.34)


def _bomber(look: Look, rng: random.Random) -> Torso:
    body = Torso(replace(_JACKET, ribbed=True, waist=0.228, hem=0.22, v_neck=True, folds=0.013), fabrics(look), rng)
    body.sleeves(look.sleeves or "long", fullness=1.15, cuff=body.fabrics.rib)
    body.stand_collar(0.025, body.fabrics.rib)
    body.zip((0, -0.07), (0, -0.62))
    body.patch([(0.105, -0.37), (0.13, -0.36), (0.175, -0.49), (0.15, -0.5)], pair=True)
    return body


def _biker(look: Look, rng: random.Random) -> Torso:
    body = Torso(replace(_JACKET, length=0.58, waist=0.2, hem=0.2, v_neck=True, neckline=0.24), fabrics(look), rng)
    body.sleeves(look.sleeves or "long")
    body.lapels(0.1)
    body.zip((-0.005, -0.24), (-0.05, -0.58))
    body.zip((0.115, -0.36), (0.15, -0.48), pair=True)
    body.zip((0.07, -0.29), (0.16, -0.25))
    body.patch([(-0.198, -0.535), (0.198, -0.535), (0.198, -0.578), (-0.198, -0.578)])
    body.buttons([(0.16, -0.556)], 0.008, STEEL, pair=True)
    return body


def _trucker(look: Look, rng: random.Random) -> Torso:
    body = Torso(replace(_JACKET, length=0.59, hem=0.2, v_neck=True, neckline=0.085), fabrics(look), rng)
    body.sleeves(look.sleeves or "long", cuff=body.fabrics.main)
    body.shirt_collar(1.3)
    body.patch([(-0.2, -0.545), (0.2, -0.545), (0.198, -0.59), (-0.198, -0.59)], 0.004)
    body.placket(-0.085, -0.59, 6, 0.009, BRASS)
    body.pocket(0.11, -0.18, 0.1, 0.11, pair=True, flap=True)
    body.buttons([(0.11, -0.205)], 0.008, BRASS, pair=True)
    for line in ([(0.02, -0.175), (0.21, -0.175)], [(0.085, -0.29), (0.08, -0.545)], [(0.135, -0.29), (0.11, -0.545)]):
        body.seam(line, pair=True)
    return body


def _puffer(look: Look, rng: random.Random, sleeves: str) -> Torso:
    cut = replace(_JACKET, length=0.64, hem=0.215, depth=0.062, folds=0.004, quilt=0.105, neckline=0.055)
    body = Torso(replace(cut, shoulder=0.175) if sleeves == "sleeveless" else cut, fabrics(look), rng)
    body.sleeves(sleeves, fullness=1.12, cuff=body.fabrics.rib)
    body.stand_collar(0.05, body.fabrics.main)
    body.zip((0, -0.055), (0, -cut.length))
    body.zip((0.13, -0.43), (0.145, -0.52), pair=True)
    return body


def jacket(look: Look, rng: random.Random) -> list[Part]:
    if look.style == "puffer":
        return _puffer(look, rng, look.sleeves or "long").hung(0.115)
    return {"bomber": _bomber, "biker": _biker, "trucker": _trucker}[look.style](look, rng).hung()


def _fasten(body: Torso, rows: int, double: bool, radius: float) -> None:
    """Buttons below the lapels, and the edge of the overlapping front."""
    top, edge = -body.cut.neckline, -0.085 if double else -0.018
    body.band([(0, top), (edge, top - 0.03), (edge, -body.cut.length)], 0.006, body.fabrics.thread)
    places = stack(0.058 if double else 0.004, top - 0.035 - 0.105 * np.arange(rows))
    body.buttons(places, radius, BRASS if max(body.fabrics.main.color) < 0.15 else HORN, pair=double)


def coat(look: Look, rng: random.Random) -> list[Part]:
    length = rng.uniform(1.04, 1.15)
    trench = look.style == "trench"
    cut = replace(_TAILORED, length=length, waist=0.185 if trench else 0.205, hem=0.26, folds=0.011, neckline=0.27)
    body = Torso(cut, fabrics(look), rng)
    body.sleeves(look.sleeves or "long", fullness=1.05)
    body.lapels(0.09)
    _fasten(body, 4, look.style != "overcoat", 0.013)
    if trench:
        body.patch([(-0.187, -0.435), (0.187, -0.435), (0.19, -0.48), (-0.19, -0.48)], 0.012)
        body.patch([(0.0, -0.45), (0.035, -0.45), (0.085, -0.72), (0.045, -0.73)], 0.017)
        body.band(
            [(-0.025, -0.43), (0.025, -0.43), (0.025, -0.485), (-0.025, -0.485), (-0.025, -0.43)], 0.008, HORN, 0.02
        )
        body.patch([(0.135, -0.56), (0.158, -0.55), (0.19, -0.69), (0.167, -0.7)], pair=True)
    else:
        body.pocket(0.145, -0.58, 0.115, 0.16 if look.style == "overcoat" else 0, pair=True, flap=True)
    return body.hung()


def _shirt_and_tie(body: Torso, look: Look) -> None:
    white, tie = (
        cloth("cotton", (0.82, 0.82, 0.84)),
        cloth("satin", (0.2, 0.015, 0.025) if look.color[2] > look.color[0] else (0.015, 0.025, 0.1)),
    )
    y = np.linspace(-0.025, -body.cut.neckline, 9)[:, None]
    body.parts.append(surface(body.raised(stack(np.linspace(-0.068, 0.068, 5), y), -0.006), white))
    body.band([(0, -0.04), (0, -0.075)], 0.026, tie, 0.002)
    body.patch([(-0.008, -0.075), (0.008, -0.075), (0.022, y[-1, 0]), (-0.022, y[-1, 0])], -0.002, material=tie)
    body.patch([(0.052, 0.022), (0.064, -0.01), (0.036, -0.082), (0.002, -0.036)], 0.006, pair=True, material=white)
    body.stand_collar(0.034, white, open_front=True)
    body.band([(0.1, -0.212), (0.16, -0.204)], 0.014, white)


def suit(look: Look, rng: random.Random) -> list[Part]:
    body = Torso(_TAILORED, fabrics(look), rng)
    body.sleeves(look.sleeves or "long")
    _shirt_and_tie(body, look)
    body.lapels()
    _fasten(body, 2, look.style == "double-breasted", 0.01)
    body.pocket(0.135, -0.52, 0.115, 0, pair=True, flap=True)
    legs = Legs(body.fabrics, rng, 0.88, 0.175, 0.16, pressed=True)
    body.parts += [moved(part, (0, -0.365, 0), scale=(0.9, 1, 0.65)) for part in legs.parts]
    return body.hung()


def vest(look: Look, rng: random.Random) -> list[Part]:
    if look.style == "puffer":
        return _puffer(look, rng, look.sleeves or "sleeveless").hung(0.115)
    cut = replace(_TAILORED, length=0.6, shoulder=0.15, chest=0.205, waist=0.19, hem=0.2, neckline=0.25, pointed=True)
    body = Torso(replace(cut, depth=0.04), fabrics(look), rng)
    body.sleeves(look.sleeves or "sleeveless")
    body.bind_neck(0.004)
    y = np.linspace(-0.03, -0.27, 6)[:, None]
    body.parts.append(surface(stack(np.linspace(-0.07, 0.07, 3), y, -0.008), body.fabrics.lining))
    body.seam([(0, -0.25), (0, -0.53)])
    body.buttons(stack(0.004, np.linspace(-0.275, -0.51, 5)), 0.009, BRASS if max(look.color) < 0.15 else HORN)
    body.patch([(0.07, -0.42), (0.16, -0.41), (0.16, -0.43), (0.07, -0.44)], pair=True)
    return body.hung()


SHAPES = {
    "jacket": Shape(jacket, ("bomber", "biker", "trucker", "puffer"), HANGS),
    "coat": Shape(coat, ("overcoat", "trench", "double-breasted"), HANGS),
    "suit": Shape(suit, ("single-breasted", "double-breasted"), HANGS),
    "vest": Shape(vest, ("waistcoat", "puffer"), HANGS),
}
