"""A product photo on a box, panel or cylinder."""

from pathlib import Path

import numpy as np
from PIL import ImageOps

from ontology.records import InputError
from scenegen.geometry.model import Material, Part, Rgb
from scenegen.looks.files import open_picture, texels
from scenegen.looks.materials import finish
from scenegen.looks.materials.colors import as_rgb
from scenegen.looks.shapes.mesh import Triple, moved, stack, surface
from scenegen.looks.shapes.solids import solid

_PANEL_DEPTH = 0.02
_INSET = 0.002  # keeps the photo's opposite edge from bleeding in, since textures repeat


def photo_size(carrier: str, width: float | None, height: float | None, depth: float | None) -> Triple:
    depths = {"box": depth, "panel": depth or _PANEL_DEPTH, "cylinder": depth or width}
    if carrier not in depths:
        raise InputError(f'a photo cannot go on the shape "{carrier}"; use box, panel or cylinder')
    depth = depths[carrier]
    if not (width and height and depth):
        raise InputError(f"a photo on a {carrier} needs width{', depth' if carrier == 'box' else ''} and height")
    return width, height, depth


def photo_parts(path: Path, carrier: str, size: Triple, color: Rgb | None) -> list[Part]:
    try:
        colors, opacity = texels(ImageOps.exif_transpose(open_picture(path.read_bytes(), path.name)))
    except (OSError, SyntaxError) as error:
        raise InputError(f"{path.name} is damaged ({error}); save it again") from error
    on_white = colors * opacity + 0.8 * (1 - opacity)
    border = np.concatenate([on_white[0], on_white[-1], on_white[:, 0], on_white[:, -1]])
    color = color or as_rgb(np.median(border, axis=0))
    printed = Material(texture=(colors * opacity + np.array(color) * (1 - opacity)).astype(np.float32), roughness=0.6)
    width, height, depth = size
    u, v = np.linspace(0, 1, 17 if carrier == "cylinder" else 2), np.array([[0.0], [1.0]])
    uvs = _INSET + stack(u, v) * (1 - 2 * _INSET)
    body = finish("plastic", color)
    if carrier == "cylinder":
        wrap = stack(-np.cos(np.pi * u) * width / 2, (v - 0.5) * height, np.sin(np.pi * u) * depth / 2)
        label = surface(wrap, printed, uvs)
        return [label, moved(label, turn=(0, 180, 0)), solid("cylinder", (width * 0.99, height, depth * 0.99), body)]
    front = surface(stack((u - 0.5) * width, (v - 0.5) * height, depth / 2), printed, uvs)
    return [front, moved(solid("box", (width, height, depth - 0.0005), body, 0.001), (0, 0, -0.00025))]
