"""Numbered marks on a picture, after Set-of-Mark: each lies on its own object, hides little and touches no other."""

import io
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from ontology.records import InputError
from ontology.view import Box, SeenObject, View
from scenetalk.formats.pictures import open_picture
from simulator import is_noticeable

MARKS_NOTE = "Each object is marked with its number."
LARGE_TYPE, SMALL_TYPE, LEAST_TYPE = 1 / 80, 1 / 106, 9  # of the picture's width, and in pixels
LARGE_FROM = 8  # an object as large as so many tags gets the large type
GAP = 2  # pixels between two tags
# What a place costs. A tag that lies wholly on the background costs 1.
ON_OTHERS, OFF_CENTRE, TOUCHING = 3.0, 0.2, 1000.0
HIDING, HARMLESS_SHARE = 3.0, 0.3  # for the share of its object that a tag hides, beyond a harmless one

Owners = NDArray[np.uint16]  # each pixel's object id + 1, or 0


class Mark(NamedTuple):
    x: int  # its centre
    y: int
    type_size: int
    outline: Box | None  # without a mask, the place alone does not show which object is meant


def owners_of(view: View, mask: Path | None) -> Owners:
    """Without a mask, a smaller box is taken to lie in front of a larger one."""
    if mask:
        try:
            with Image.open(mask) as image:
                return np.asarray(image, dtype=np.uint16)
        except (OSError, SyntaxError) as error:
            raise InputError(f"{mask}: not a whole picture; copy the corpus again") from error
    owners = np.zeros(view.frame_size[::-1], np.uint16)
    for seen in sorted(view.objects, key=_area, reverse=True):
        owners[_window(seen.box, 0)] = seen.id + 1
    return owners


def place_marks(view: View, mask: Path | None) -> dict[int, Mark]:
    """Slivers get none, as no description counts them. Small objects have few places, so they choose first."""
    owners = owners_of(view, mask)
    taken = np.zeros(owners.shape, bool)
    large, small = (max(LEAST_TYPE, round(owners.shape[1] * share)) for share in (LARGE_TYPE, SMALL_TYPE))
    marks = {}
    for seen in sorted((seen for seen in view.objects if is_noticeable(seen, view)), key=_area):
        size = large if _area(seen) >= LARGE_FROM * np.prod(_tag_shape(seen.id, large)) else small
        height, width = _tag_shape(seen.id, size)
        if place := _best_place(seen, owners, taken, height, width):
            x, y = place
            taken[_window(Box(left=x - width // 2, top=y - height // 2, width=width, height=height), GAP)] = True
            marks[seen.id] = Mark(x, y, size, None if mask else seen.box)
    return dict(sorted(marks.items()))


def draw_marks(image: Image.Image, marks: Mapping[int, Mark]) -> None:
    draw = ImageDraw.Draw(image)
    for box in filter(None, (mark.outline for mark in marks.values())):
        draw.rectangle((box.left, box.top, box.left + box.width - 1, box.top + box.height - 1), outline="yellow")
    for id_, (x, y, size, _) in marks.items():
        up, across = (side // 2 for side in _tag_shape(id_, size))
        draw.rectangle((x - across, y - up, x + across, y + up), fill="black", outline="yellow")
        left, top, right, bottom = _font(size).getbbox(str(id_))
        corner = x + 1 - (left + right + 1) // 2, y + 1 - (top + bottom + 1) // 2
        draw.text(corner, str(id_), fill="white", font=_font(size), stroke_width=0.2)


def marked_png(picture: Path, marks: Mapping[int, Mark]) -> bytes:
    image = open_picture(picture)
    draw_marks(image, marks)
    return png_of(image)


def png_of(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def _best_place(
    seen: SeenObject, owners: Owners, taken: NDArray[np.bool_], height: int, width: int
) -> tuple[int, int] | None:
    rows, columns = window = _window(seen.box, max(height, width))

    def share_under_tag(pixels: NDArray[np.bool_], beyond: float = 0) -> NDArray[np.float64]:
        shares = ndimage.uniform_filter(pixels.astype(float), (height, width), mode="constant", cval=beyond)
        return np.asarray(shares, float).round(6)  # the last digits must not choose

    own = owners[window] == seen.id + 1
    if not own.any():  # without a mask, other boxes may cover all of this one
        own = np.zeros(owners.shape, bool)
        own[_window(seen.box, 0)] = True
        if not (own := own[window]).any():
            return None
    on_own, depth = share_under_tag(own), ndimage.distance_transform_edt(np.pad(own, 1))[1:-1, 1:-1]
    cost = (
        (1 - on_own)
        + ON_OTHERS * share_under_tag((owners[window] > 0) & ~own)
        + HIDING * np.maximum(0, on_own * height * width / own.sum() - HARMLESS_SHARE)
        + OFF_CENTRE * (1 - depth / depth.max())
        + TOUCHING * np.sqrt(share_under_tag(taken[window], beyond=1))  # the picture's edge counts as a tag
    )
    y, x = np.unravel_index(np.where(own, cost, np.inf).argmin(), own.shape)
    return columns.start + int(x), rows.start + int(y)


def _window(box: Box, margin: int) -> tuple[slice, slice]:
    return (
        slice(max(0, box.top - margin), max(0, box.top + box.height + margin)),
        slice(max(0, box.left - margin), max(0, box.left + box.width + margin)),
    )


def _area(seen: SeenObject) -> int:
    return seen.pixels or seen.box.width * seen.box.height


def _tag_shape(id_: int, type_size: int) -> tuple[int, int]:
    """Height and width. Both are odd, so that a pixel is the centre."""
    return round(type_size * 0.7) + 5 | 1, round(_font(type_size).getlength(str(id_))) + 4 | 1


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
