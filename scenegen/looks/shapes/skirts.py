"""Skirts and dresses."""

import random

import numpy as np

from scenegen.geometry.model import Material, Part
from scenegen.looks.shapes.hanging import on_clips
from scenegen.looks.shapes.look import HANGS, Look, Shape
from scenegen.looks.shapes.mesh import circle, stack, surface
from scenegen.looks.shapes.sewing import BRASS, fabrics, waves
from scenegen.looks.shapes.torso import Cut, Torso


def flounce(
    material: Material,
    rng: random.Random,
    *,
    top: float,
    length: float,
    waist: float,
    hem: float,
    depth: float,
    pleats: bool = False,
) -> list[Part]:
    """Cloth gathered at a waist, falling in flutes or pleats that deepen towards the hem."""
    down = np.linspace(0, 1, 8)[:, None]
    across = np.linspace(-1, 1, 57)
    flutes = (np.arange(57) % 4 / 1.5 - 1) * 0.6 + 0 * down if pleats else waves(rng, 19, 1.2)(across, down)
    x = np.sin(across * np.pi / 2) * 0.35 + across * 0.65
    section = np.sqrt(1 - x**2)
    z = section * (depth + 0.012 * down) + section**0.4 * flutes * (0.004 + 0.036 * down**0.8)
    y = top - down * (length - 0.26 * (hem - waist) * x**2 + 0.006 * flutes)
    grid = stack(x * (waist + (hem - waist) * down**0.8), y, z)
    uvs = stack(x * (waist + (hem - waist) * (0.3 + 0.4 * down)) * 1.1 + 0.3 * z, y + rng.random())
    return [surface(grid, material, uvs), surface(grid[::7, ::2] * (1, 1, -0.7), material, uvs[::7, ::2])]


def _waistband(material: Material, y: float, height: float, waist: float, depth: float) -> Part:
    sines, cosines = circle(24)
    return surface(
        stack(sines * waist, [[y], [y - height]], cosines * depth * np.where(cosines > 0, 1, 0.75)), material
    )


def skirt(look: Look, rng: random.Random) -> list[Part]:
    made_of = fabrics(look)
    length = rng.uniform(0.52, 0.66)
    parts = [_waistband(made_of.main, 0, 0.042, 0.157, 0.036), _waistband(made_of.thread, -0.042, 0.004, 0.158, 0.037)]
    if look.style == "tiered":
        for tier in range(3):
            top, waist, depth = -0.04 - tier * length * 0.3, 0.155 + 0.04 * tier, 0.03
            hem = 0.22 + 0.045 * tier
            parts += flounce(made_of.main, rng, top=top, length=length * 0.37, waist=waist, hem=hem, depth=depth)
    else:
        pleats = look.style == "pleated"
        hem = 0.29 if pleats else 0.325
        parts += flounce(made_of.main, rng, top=-0.04, length=length, waist=0.155, hem=hem, depth=0.032, pleats=pleats)
    return on_clips(parts, 0.157)


def dress(look: Look, rng: random.Random) -> list[Part]:
    sleeves = look.sleeves or "sleeveless"
    maxi, sheath = look.style == "maxi", look.style == "sheath"
    cut = Cut(
        length=0.4,
        shoulder=0.14 if sleeves == "sleeveless" else 0.17,
        chest=0.175,
        waist=0.152,
        hem=0.135,
        neck=0.085,
        neckline=0.16 if maxi else 0.1,
        v_neck=maxi,
        folds=0.006,
        tails=0,
    )
    body = Torso(cut, fabrics(look), rng)
    body.sleeves(sleeves, fullness=0.85)
    body.bind_neck(0.004)
    body.seam([(0.09, -0.22), (0.07, -0.39)], pair=True)
    length, hem = (0.83, 0.3) if maxi else (0.62, 0.205) if sheath else (0.6, 0.325)
    body.parts += flounce(body.fabrics.main, rng, top=-0.39, length=length, waist=0.137, hem=hem, depth=0.044)
    body.parts.append(_waistband(body.fabrics.lining, -0.375, 0.028, 0.143, 0.056))
    if sheath:
        body.buttons([(0, -0.389)], 0.015, BRASS)
    return body.hung()


SHAPES = {
    "skirt": Shape(skirt, ("pleated", "flared", "tiered"), HANGS),
    "dress": Shape(dress, ("flared", "sheath", "maxi"), HANGS),
}
