"""The files that a catalog names: where they may lie, how large they may be, and pictures as textures."""

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import Image

from ontology.records import InputError
from scenegen.geometry.model import Floats
from scenegen.looks.materials.colors import to_linear

MOST_MEGABYTES = 32
MOST_PIXELS = 4096
DRAWN_PIXELS = 512


def file_inside(folder: Path, name: str, start: Path | None = None) -> Path:
    """The file that `name` leads to from `start`, which is the domain's folder by default."""
    try:
        path = ((start or folder) / name.replace("\\", "/")).resolve()
        if not path.is_relative_to(folder.resolve()):
            raise InputError(f"{name} is outside the domain's folder; copy it in and give its path from there")
        if not path.is_file():
            raise InputError(f"{name}: no such file in the domain's folder; check its spelling and letter case")
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"{name[:80]!r} is not a usable path; name a file in the domain's folder") from error
    if path.stat().st_size > MOST_MEGABYTES * 2**20:
        raise InputError(f"{name} is larger than {MOST_MEGABYTES} MB; save a smaller one")
    return path


def open_picture(data: bytes, name: str) -> Image.Image:
    """Reads only the header."""
    too_large = f"{name} is more than {MOST_PIXELS} pixels a side; scale it down"
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            picture = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP"))
    except Image.DecompressionBombError as error:
        raise InputError(too_large) from error
    except OSError as error:
        raise InputError(f"{name} is not a PNG, JPEG or WebP picture; save it as one") from error
    if max(picture.size) > MOST_PIXELS:
        raise InputError(too_large)
    return picture


def as_rgba(picture: Image.Image) -> Image.Image:
    if picture.mode == "I;16":  # Pillow would clip these to white
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    return picture.convert("RGBA")


def texels(picture: Image.Image) -> tuple[Floats, Floats]:
    """Linear colours and opacities, with the bottom row first."""
    small = as_rgba(picture)
    small.thumbnail((DRAWN_PIXELS, DRAWN_PIXELS))
    pixels = np.asarray(small, dtype=np.float32)[::-1] / np.float32(255)
    return to_linear(pixels[..., :3]), pixels[..., 3:]
