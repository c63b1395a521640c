"""Cloth: a weave with its wrinkles, dyed plain or in a pattern of two colours."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from ontology.streams import stream
from scenegen.geometry.model import Material, Rgb
from scenegen.looks.materials.colors import blend, darker
from scenegen.looks.materials.noise import Field, U, V, clouds, noise, shading

TILE = 0.48
_WEAVES = {
    "denim": "denim",
    "leather": "leather",
    "silk": "satin",
    "nylon": "satin",
    "wool": "felt",
    "cashmere": "felt",
    "fleece": "felt",
}


def _band(position: Field, repeats: int, share: float) -> Field:
    return (position * repeats % 1 < share).astype(float)


def _plaid() -> Field:
    warp, weft = (0.4 * _band(axis, 4, 0.22) + 0.6 * _band(axis + 0.09, 4, 0.03) for axis in (U, V))
    return np.asarray(np.minimum(warp + weft, 1))


def _dots() -> Field:
    across, up = (U + V) * 8 % 1 - 0.5, (U - V) * 8 % 1 - 0.5
    return np.clip((0.24 - np.hypot(across, up)) * 20, 0, 1)


def _blossoms() -> tuple[Field, Field, Field]:
    """Petals, the flowers' eyes, and leaves."""
    rng = stream(0, "blossoms")
    petals, eyes, leaves = np.zeros((3, *U.shape))
    for row, column in np.ndindex(6, 5):
        across = (U - (column + row % 2 / 2 + rng.uniform(-0.2, 0.2)) / 5) % 1 - 0.5
        up = (V - (row + rng.uniform(-0.2, 0.2)) / 6) % 1 - 0.5
        reach = np.hypot(across, up) / rng.uniform(0.035, 0.068)
        angle = np.arctan2(up, across) + rng.uniform(0, 6)
        petals += reach < 0.4 + 0.6 * np.abs(np.cos(2.5 * angle)) ** 0.6
        eyes += reach < 0.22
        leaves += reach < 1.75 * np.abs(np.cos(angle)) ** 14
    return np.minimum(petals, 1), np.minimum(eyes, 1), np.minimum(leaves, 1)


# Each gives the share of the second colour, which stays well under half so that the first is the one people name.
_MOTIFS: dict[str, Callable[[], Field]] = {
    "stripes": lambda: _band(V, 8, 0.29),
    "checkered": lambda: (0.5 * (_band(U, 8, 0.24) + _band(V, 8, 0.24))) ** 1.1,
    "plaid": _plaid,
    "dots": _dots,
    "zigzag": lambda: _band(V + np.abs(U * 6 % 1 - 0.5) / 7, 6, 0.28),
}
PATTERNS = ("plain", *_MOTIFS, "floral", "camouflage")


@cache
def _layers(pattern: str) -> tuple[Field, ...]:
    if pattern == "floral":
        petals, eyes, leaves = _blossoms()
        return leaves, petals, eyes
    if pattern == "camouflage":
        return tuple((clouds(f"blotch {layer}", 4.5) > edge).astype(float) for layer, edge in enumerate((0.6, 0.8, 1)))
    return (_MOTIFS[pattern](),)


def _print(pattern: str, color: Rgb, second: Rgb) -> Field:
    """Inks are mixed as roots, which is nearer to how a mixture of threads looks."""
    if pattern == "camouflage":
        color = blend(color, (0.11, 0.11, 0.06), 0.3)
    inks = {
        "floral": ((0.05, 0.17, 0.05), second, (0.8, 0.5, 0.03)),
        "camouflage": (darker(color, 0.75), darker(second, 0.3), (0.27, 0.28, 0.17)),
    }.get(pattern, (second,))
    printed = np.sqrt(color, dtype=np.float32)
    for ink, share in zip(inks, _layers(pattern), strict=True):
        printed = printed + (np.sqrt(ink, dtype=np.float32) - printed) * share[..., None].astype(np.float32)
    return printed**2


@cache
def _folds(creased: bool) -> Field:
    """Heights of about -1 to 1: long folds that hang, or the short ones that cross a sleeve or leg.

    Each is a curved stroke, with a ridge on one side and a valley on the other.
    """
    rng = stream(0, "folds", creased)
    heights = np.zeros(U.shape, np.float32)
    ticks = U[0].astype(np.float32)
    for stroke in range(50 if creased else 42):
        fine = stroke % 2
        x, y = rng.random(), rng.random()
        if creased:  # neighbours lean alike, as cloth that is pulled one way does
            lean = 1.15 * math.sin(2 * math.pi * y + 4 * math.pi * x) + rng.gauss(0, 0.15)
        else:
            lean = rng.gauss(0, 0.3 if fine else 0.13)
        length = rng.uniform(0.06, 0.13) if creased or fine else rng.uniform(0.16, 0.27)
        width = rng.uniform(0.006, 0.011) if fine else rng.uniform(0.012, 0.028)
        u, v = (ticks - x) % 1 - 0.5, (ticks[:, None] - y) % 1 - 0.5
        along = (v * math.cos(lean) + u * math.sin(lean)) / length
        across = (u * math.cos(lean) - v * math.sin(lean) + rng.uniform(-0.1, 0.1) * length * along**2) / width
        heights += rng.choice((1, -1)) * 110 * width * across * np.exp(-np.minimum(across**2 + along**2, 20))
    return heights


@cache
def _weave(name: str, creased: bool) -> Material:
    fibres, ribs = noise("heather", 90), np.sin(2 * np.pi * 48 * U)
    grain, limpness, roughness, sheen = {
        "cotton": (0.025 * fibres, 1, 0.9, 0.2),
        "satin": (0 * fibres, 0.9, 0.5, 0.2),
        "leather": (0.04 * clouds("patina", 4), 0.6, 0.4, 0),
        "felt": (0.05 * fibres, 0.5, 1, 0.35),
        "stiff": (0.05 * fibres, 0.12, 1, 0.25),
        "knit": (0.08 * fibres + 0.09 * ribs, 0.6, 1, 0.35),
        "rib": (0.03 * fibres + 0.22 * ribs, 0, 1, 0.25),
        "denim": (0.07 * noise("slubs", 110, 25) + 0.07 * fibres, 0.75, 0.9, 0.15),
    }[name]
    folds = limpness * _folds(creased)
    # Shop light is too even to show shallow folds, so their shadows are dyed in, as are those where cloth turns under:
    # a tile spans one torso, or two sleeves or legs.
    flanks = np.sin(np.pi * U * (2 if creased else 1)) ** (2 if creased else 6)
    tone = (
        (1 + grain)
        * (1 + 0.3 * np.tanh(1.3 * folds - 0.2))
        * (1 - {"denim": 0.5, "rib": 0, "stiff": 0}.get(name, 0.4) * flanks)
    )
    return Material(
        texture=shading(tone) * np.float32(0.85),
        bump=(0.004 * folds + 0.003 * grain).astype(np.float32),
        tile=TILE,
        roughness=roughness,
        sheen=sheen,
    )


def weave_of(material: str) -> str:
    return _WEAVES.get(material, "cotton")


@lru_cache(maxsize=256)
def cloth(weave: str, color: Rgb, pattern: str = "plain", second: Rgb = (1, 1, 1), creased: bool = False) -> Material:
    """The weave is cotton, satin, felt, stiff, knit, rib, denim or leather. Creased cloth is for sleeves and legs."""
    undyed = _weave(weave, creased)
    if pattern == "plain":
        return replace(undyed, color=color)
    assert undyed.texture is not None
    return replace(undyed, texture=(undyed.texture * _print(pattern, color, second)).astype(np.float32))
