"""The surfaces of furniture, fixtures and rooms. Wood's grain runs along u."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from ontology.records import InputError
from ontology.streams import stream_seed
from scenegen.geometry.model import Floats, Material, Rgb
from scenegen.looks.materials.colors import darker
from scenegen.looks.materials.noise import Field, U, V, clouds, noise, ridges, shading


def _surface(tone: Field, heights: Field, tile: float, roughness: float, sheen: float = 0) -> Material:
    return Material(texture=shading(tone), bump=heights.astype(np.float32), tile=tile, roughness=roughness, sheen=sheen)


def _grain() -> Field:
    rings: Field = np.sin(2 * np.pi * 14 * V + 4.5 * noise("rings", 1.3, 4))
    return np.asarray(0.07 * rings + 0.07 * noise("fibres", 3, 70) + 0.06 * noise("boards", 1, 7))


def _wood() -> Material:
    return _surface(1 + _grain(), 0.0002 * _grain(), 0.8, 0.45)


def _courses(rows: int, across: int, stagger: float, joint: float) -> tuple[Field, Field]:
    """Units laid in rows: each one's own tone, from -1 to 1, and 1 in the joints between them."""
    row = (V * rows).astype(int)
    along = (U * across + row * stagger) % across
    tones = np.random.default_rng(stream_seed(0, "courses", rows)).uniform(-1, 1, (rows, across))
    joints = (V * rows % 1 < joint * rows) | (along % 1 < joint * across)
    return tones[row, along.astype(int)], joints.astype(float)


def _planks() -> Material:
    tones, joints = _courses(12, 1, 5 / 12, 0.005)
    grain = 0.08 * noise("plank fibres", 5, 90)
    return _surface((1 + 0.2 * tones + grain) * (1 - 0.4 * joints), -0.0004 * joints, 1.6, 0.4)


def _tile() -> Material:
    tones, joints = _courses(2, 2, 0, 0.005)
    return _surface((1 + 0.04 * tones + 0.025 * clouds("tile", 4)) * (1 - 0.45 * joints), -0.0006 * joints, 1.2, 0.25)


def _brick() -> Material:
    tones, joints = _courses(12, 4, 0.5, 0.011)
    clay = 1 + 0.22 * tones + 0.09 * clouds("clay", 14)
    return _surface(np.where(joints, 1.45, clay), 0.0004 * noise("pits", 50) - 0.003 * joints, 0.9, 0.9)


def _veins() -> Field:
    veins = ridges(np.sin(2 * np.pi * (U + V) + 1.1 * clouds("veins", 2)), 0.13)
    return 0.45 * veins + 0.2 * ridges(clouds("threads", 2.5), 0.07)


def _marble() -> Material:
    return Material(texture=shading(1 - _veins() + 0.03 * clouds("haze", 4)), roughness=0.15)


def _leather() -> Material:
    creases = ridges(noise("creases", 4, 7), 0.3) * (noise("worn", 3) > 0) * np.abs(noise("worn", 3))
    heights = 0.00008 * noise("pores", 60) + 0.0008 * noise("hide", 6) - 0.0004 * creases
    return _surface(1 + 0.07 * clouds("patina", 4) - 0.06 * creases, heights, 0.48, 0.38)


def _fabric() -> Material:
    weave = noise("warp", 120, 30) + noise("weft", 30, 120)
    return _surface(1 + 0.045 * weave, 0.00005 * weave + 0.001 * noise("slack", 3), 0.5, 0.95, sheen=0.3)


def _carpet() -> Material:
    pile = noise("pile", 70)
    return _surface(1 + 0.13 * pile + 0.04 * clouds("tread", 4), 0.0005 * pile, 0.9, 1, sheen=0.2)


def _concrete() -> Material:
    return _surface(1 + 0.07 * clouds("stains", 3) + 0.025 * noise("sand", 80), 0.0002 * noise("sand", 80), 2.5, 0.7)


def _screen() -> Material:
    return Material(
        texture=shading(1 + 0.7 * np.sin(2 * np.pi * V + 1.5 * noise("glow", 1.5))), tile=0.5, roughness=0.1
    )


FINISHES: dict[str, Callable[[], Material]] = {
    "wood": _wood,
    "planks": _planks,
    "metal": lambda: Material(
        texture=shading(1 + 0.03 * noise("brush", 2, 80)), tile=0.4, roughness=0.35, metallic=0.5
    ),
    "marble": _marble,
    "leather": _leather,
    "fabric": _fabric,
    "concrete": _concrete,
    "tile": _tile,
    "paint": lambda: Material(texture=shading(1 + 0.012 * clouds("roller", 5)), tile=2, roughness=0.8),
    "carpet": _carpet,
    "brick": _brick,
    "plastic": lambda: Material(roughness=0.45),
    "glass": lambda: Material(roughness=0.05),
    "screen": _screen,
}


@cache
def _undyed(name: str) -> Material:
    return FINISHES[name]()


@lru_cache(maxsize=1024)
def finish(name: str, color: Rgb) -> Material:
    if name not in FINISHES:
        raise InputError(f'unknown finish "{name}"; use one of {", ".join(FINISHES)}')
    material = replace(_undyed(name), color=color)
    if name == "screen":
        return replace(material, emission=darker(color, 0.5))
    if name == "marble" and max(color) < 0.3:
        return replace(material, texture=_pale_veins())
    if name == "wood" and min(color) > 0.6:
        return replace(material, texture=_painted_grain())
    return material


@cache
def _pale_veins() -> Floats:
    return shading(1 + 4 * np.maximum(_veins(), 0.1))


@cache
def _painted_grain() -> Floats:
    return shading(1 + 0.3 * _grain())
