"""Opening a picture, and showing a model its objects: as numbered marks, or as a list of boxes."""

import io
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from ontology.records import InputError
from ontology.view import View

Boxes = dict[int, tuple[int, int, int, int]]  # by object: left, top, width, height
MARKS_NOTE = "Each object is marked with its number."
MARK_COLORS = ("#d1242f", "#0a62d0", "#137333", "#8a3ffc", "#a85400", "#00707a")


def open_picture(path: Path) -> Image.Image:
    try:
        with Image.open(path) as image:
            return image.convert("RGB")
    except (OSError, SyntaxError) as error:
        raise InputError(f"{path}: not a whole picture; replace it") from error


def boxes_of(view: View) -> Boxes:
    return {seen.id: (seen.box.left, seen.box.top, seen.box.width, seen.box.height) for seen in view.objects}


def box_list(size: tuple[int, int], boxes: Boxes) -> str:
    corners = "; ".join(
        f"{id_}: [{left}, {top}, {left + width}, {top + height}]" for id_, (left, top, width, height) in boxes.items()
    )
    return f"Objects by number, as [left, top, right, bottom] in {size[0]} x {size[1]} pixels: {corners}"


def marked_picture(picture: Path, boxes: Boxes) -> bytes:
    """A PNG with each box in outline, and its number on a tag of the same colour that avoids the other tags."""
    image = open_picture(picture)
    draw = ImageDraw.Draw(image)
    size = max(11, image.width // 72)
    font = ImageFont.load_default(size)
    ordered = sorted(boxes, key=lambda id_: boxes[id_][0])
    colors = {id_: MARK_COLORS[position % len(MARK_COLORS)] for position, id_ in enumerate(ordered)}
    for id_, color in colors.items():
        left, top, width, height = boxes[id_]
        draw.rectangle((left, top, left + width - 1, top + height - 1), outline=color)
    tags: list[tuple[int, int, int, int]] = []
    for id_, color in colors.items():
        box_left, box_top, _, box_height = boxes[id_]
        width, height = round(font.getlength(str(id_))) + 4, size + 2
        left = max(0, min(box_left, image.width - width))
        first = max(0, min(box_top - height, image.height - height))
        last = min(box_top + box_height, image.height - height)
        places = [(left, top, left + width, top + height) for top in range(first, max(first, last) + 1, 2)]
        tags.append(min(places, key=lambda place: sum(_overlap(place, tag) for tag in tags)))
        draw.rectangle(tags[-1], fill=color)
        draw.text((left + width / 2, tags[-1][1] + height / 2), str(id_), fill="white", font=font, anchor="mm")
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def _overlap(a: tuple[int, int, int, int], b: tuple[int, int, int, int]) -> int:
    return max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
