"""Hangers, and the other poses of a garment that was built facing out."""

from dataclasses import replace
from functools import cache

import numpy as np

from scenegen.geometry.model import Model, Part
from scenegen.looks.materials import finish
from scenegen.looks.shapes.mesh import bounds, box, grounded, merged, mirrored, moved, spline, stack, tube, unit

SIDE_DEPTH = 0.085
_BEECH = finish("wood", (0.45, 0.27, 0.13))
_WIRE = finish("metal", (0.5, 0.5, 0.52))
_FOLDED_HALF = np.array([0.15, 0.135])
_LAYER = 0.04


@cache
def _hook(stem: float) -> Part:
    angles = np.radians(np.linspace(200, -50, 10))
    curl = stack(0.0245 * np.cos(angles), 0.0245 * np.sin(angles) - 0.022, 0)
    return tube([*curl, (0, -0.054, 0), (0, -stem, 0)], 0.0025, _WIRE, 5)


def on_hanger(parts: list[Part], drop: float, neck: float, reach: float, slope: float) -> list[Part]:
    """Hang a top whose shoulders are at y = 0 so that they end up `drop` below the rod."""
    low = -slope * (reach - neck) - 0.028
    arm = spline([(-reach, low, 0), (-neck, -0.026, 0), (0, -0.002, 0), (neck, -0.026, 0), (reach, low, 0)], 11)
    hanger = moved(tube(arm, spline([0.005, 0.012, 0.005], 11), _BEECH, 6), scale=(1, 1, 0.5))
    return [*(moved(part, (0, -drop, 0)) for part in merged([*parts, hanger])), _hook(drop)]


def on_clips(parts: list[Part], waist: float) -> list[Part]:
    """Hang a garment whose waist is at y = 0."""
    bar = box((2 * waist + 0.02, 0.018, 0.012), (0, -0.075, 0), _BEECH)
    clips = mirrored(box((0.018, 0.05, 0.034), (waist - 0.025, -0.097, 0), _WIRE))
    return [*(moved(part, (0, -0.1, 0)) for part in merged(parts)), bar, *clips, _hook(0.075)]


def pressed(model: Model) -> Model:
    """As thin as it hangs among others on a rail."""
    low, high = bounds(model)
    return tuple(moved(part, scale=(1, 1, min(1, SIDE_DEPTH / (high[2] - low[2])))) for part in model)


def folded(model: Model) -> Model:
    """A pile of three, with the garment's own collar or waistband laid on top."""
    worn = [part for part in model if part.material not in (_BEECH, _WIRE)]
    main = worn[0].material
    top = bounds(worn)[1][1] + 0.015
    centre = np.array([0, top - _FOLDED_HALF[1]])
    width, depth = 2 * _FOLDED_HALF + 0.016
    pile = [
        moved(box((width, _LAYER, depth), (0, (level - 2.5) * _LAYER, 0), main, 0.02, puff=0.002), turn=(0, turn, 0))
        for level, turn in enumerate((1.5, -2, 0))
    ]
    for part in worn:
        flat = part.vertices[:, :2] - centre
        inside = (np.abs(flat) < _FOLDED_HALF).all(axis=1)
        faces = part.faces[inside[part.faces].any(axis=1)]
        if not len(faces):
            continue
        flat = np.clip(flat, -_FOLDED_HALF, _FOLDED_HALF)
        edge = np.sqrt(np.minimum((_FOLDED_HALF - np.abs(flat)).min(axis=1) / 0.03, 1))
        height = 0.36 * (part.vertices[:, 2] + 0.025) * edge - 0.002
        used, faces = np.unique(faces, return_inverse=True)
        vertices = stack(flat[:, 0], height.clip(-0.01), -flat[:, 1])
        normals = unit(part.normals[:, [0, 2, 1]] * (0.4, 1, -0.4))
        laid = replace(part, vertices=vertices[used].astype(np.float32), normals=normals[used].astype(np.float32))
        pile.append(replace(laid, faces=faces.reshape(-1, 3).astype(np.int32), uvs=part.uvs[used]))
    return grounded(pile)
