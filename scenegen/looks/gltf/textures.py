"""A glTF file's textures: their texels, and the coordinates at which they are read."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from scenegen.geometry.model import CLAMP, MIRROR, REPEAT, Floats
from scenegen.looks.files import DRAWN_PIXELS, as_rgba
from scenegen.looks.gltf.document import Document, Json, extension, numbers
from scenegen.looks.materials.colors import to_linear
from scenegen.looks.shapes.mesh import Array, stack

_WRAPS = {10497: REPEAT, 33071: CLAMP, 33648: MIRROR}
_NEAREST = 9728
_LEVELS = np.arange(256, dtype=np.float32) / 255


@dataclass(frozen=True)
class Coordinates:
    attribute: str
    offset: tuple[float, ...]
    rotation: float
    scale: tuple[float, ...]

    def applied(self, uvs: Array) -> Array:
        """Also turns v over, since ours runs upward."""
        u, v = uvs[..., 0] * self.scale[0], uvs[..., 1] * self.scale[1]
        cos, sin = round(math.cos(self.rotation), 9), round(math.sin(self.rotation), 9)
        return stack(self.offset[0] + cos * u + sin * v, 1 - (self.offset[1] - sin * u + cos * v))


@dataclass(frozen=True, eq=False)
class Texture:
    """The default stands for none."""

    colors: Floats | None = None  # bottom row first
    alphas: Floats | None = None
    wraps: tuple[int, int] = (REPEAT, REPEAT)
    coordinates: Coordinates | None = None

    def mean(self) -> Array:
        """Of red, green, blue and alpha."""
        if self.colors is None or self.alphas is None:
            return np.ones(4)
        return np.append(self.colors.mean(axis=(0, 1), dtype=float), self.alphas.mean(dtype=float))

    def at(self, uvs: Array) -> Array:
        """Red, green, blue and alpha of the nearest texels."""
        if self.colors is None or self.alphas is None:
            return np.ones((*uvs.shape[:-1], 4))
        places = []
        for shares, size, wrap in zip(np.moveaxis(uvs, -1, 0), self.alphas.shape[::-1], self.wraps, strict=True):
            folded = {REPEAT: shares % 1, CLAMP: shares, MIRROR: 1 - np.abs(shares % 2 - 1)}[wrap]
            places.append((folded * size).clip(0, size - 1).astype(int))
        columns, rows = places
        return np.concatenate([self.colors[rows, columns], self.alphas[rows, columns, None]], axis=-1)


def image_of(document: Document, use: Json) -> int:
    texture = document.entry("textures", use["index"])
    return int((texture | extension(texture, "EXT_texture_webp"))["source"])


class Textures:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._decoded: dict[tuple[int, bool, bool], tuple[Floats, Floats]] = {}

    def get(self, owner: Json, key: str, srgb: bool = False) -> Texture:
        if key not in owner:
            return Texture()
        use = owner[key]
        texture = self._document.entry("textures", use["index"])
        sampler = self._document.entry("samplers", texture["sampler"]) if "sampler" in texture else {}
        wanted = image_of(self._document, use), srgb, sampler.get("magFilter") == _NEAREST
        if wanted not in self._decoded:
            self._decoded[wanted] = self._decode(*wanted)
        transform = extension(use, "KHR_texture_transform")
        coordinates = Coordinates(
            attribute=f"TEXCOORD_{int((use | transform).get('texCoord', 0))}",
            offset=tuple(numbers(transform, "offset", (0, 0))),
            rotation=float(numbers(transform, "rotation", 0)),
            scale=tuple(numbers(transform, "scale", (1, 1))),
        )
        wrap_u, wrap_v = (_WRAPS[sampler[side]] if side in sampler else REPEAT for side in ("wrapS", "wrapT"))
        return Texture(*self._decoded[wanted], (wrap_u, wrap_v), coordinates)

    def _decode(self, image: int, srgb: bool, blocky: bool) -> tuple[Floats, Floats]:
        """Channels are resized one by one, since an opaque material shows the colours of transparent texels."""
        picture = as_rgba(self._document.picture(image))
        width, height = (_drawn_side(side, blocky) for side in picture.size)
        self._document.spend(4 * width * height)
        method = Image.Resampling.BOX if blocky or min(picture.size) >= DRAWN_PIXELS else Image.Resampling.BILINEAR
        planes = []
        for channel, band in enumerate(picture.split()):
            levels = to_linear(_LEVELS) if srgb and channel < 3 else _LEVELS
            planes.append(np.asarray(Image.fromarray(levels[np.asarray(band)]).resize((width, height), method))[::-1])
        return np.dstack(planes[:3]), planes[3]


def _drawn_side(side: int, blocky: bool) -> int:
    """A power of two. A small picture is enlarged where blending its texels would mix the colours of a palette."""
    power = 1 << (side - 1).bit_length()
    return min(power if power == side and not blocky else 32 * power, DRAWN_PIXELS)
