"""Colour words, as the linear RGB of a dye or paint that people would call by them."""

import re

import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageColor

from ontology.records import InputError
from scenegen.geometry.model import Floats, Rgb

# CSS has these names too, but its values are screen primaries, which no cloth or paint reaches.
_DYES = {
    "black": "#1d1d1f",
    "white": "#f0f0f0",
    "grey": "#7f8184",
    "light grey": "#b4b6b9",
    "dark grey": "#4a4c4f",
    "charcoal": "#3b3d40",
    "silver": "#c2c5c9",
    "red": "#b81f26",
    "maroon": "#6b1724",
    "burgundy": "#6b1730",
    "blue": "#2c5cad",
    "light blue": "#8bb8e6",
    "dark blue": "#1f2f5e",
    "navy": "#19254d",
    "green": "#357f45",
    "light green": "#97cf8e",
    "dark green": "#1a4f2e",
    "olive": "#66692f",
    "yellow": "#efcd22",
    "mustard": "#cf9f24",
    "gold": "#d1a63c",
    "golden": "#d1a63c",
    "orange": "#e6711e",
    "pink": "#f08bb4",
    "purple": "#693a94",
    "violet": "#8d5cc7",
    "brown": "#6c472b",
    "light brown": "#a6774b",
    "dark brown": "#4a2c1a",
    "wooden": "#a6774b",
    "beige": "#d0bc9b",
    "cream": "#eee5cd",
}


def to_linear(srgb: ArrayLike) -> Floats:
    """From sRGB values between 0 and 1."""
    values = np.asarray(srgb, dtype=np.float32)
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4).astype(np.float32)


def as_rgb(values: ArrayLike) -> Rgb:
    red, green, blue = np.asarray(values, dtype=float).tolist()
    return red, green, blue


def blend(color: Rgb, other: Rgb, share: float) -> Rgb:
    return as_rgb([own + (theirs - own) * share for own, theirs in zip(color, other, strict=True)])


def darker(color: Rgb, share: float) -> Rgb:
    return blend(color, (0.0, 0.0, 0.0), share)


def parse_color(text: str) -> Rgb:
    name = " ".join(text.casefold().replace("gray", "grey").replace("-", " ").split())
    code = _DYES.get(name, name.replace(" ", ""))
    if code in ImageColor.colormap or re.fullmatch(r"#[0-9a-f]{6}", code):
        return as_rgb(to_linear(np.array(ImageColor.getrgb(code)) / 255))
    shade, _, hue = name.partition(" ")
    if shade in ("light", "dark") and (hue in _DYES or hue in ImageColor.colormap):
        return blend(parse_color(hue), (0.85, 0.85, 0.85), 0.35) if shade == "light" else darker(parse_color(hue), 0.65)
    raise InputError(f'unknown colour "{text}"; use a common name such as "dark blue", or #rrggbb')
