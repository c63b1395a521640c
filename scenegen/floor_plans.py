"""A store's floor plan, for whoever writes its file."""

import math

from PIL import Image, ImageDraw, ImageFont

from scenegen.geometry.outline import Outline, extent, rectangle
from scenegen.geometry.world import Frame
from scenegen.stores.store import KINDS
from scenegen.studio import Studio
from scenegen.views.cameras import FLOOR_SHARE

SIDE, MARGIN = 1000, 60  # pixels
FILLS = {"display": "#f0d9b5", "landmark": "#b9d7ea", "scenery": "#dcdcdc"}
INK, FAINT, PLACE, CAMERA_ZONE = "#222222", "#ececec", "#b5742a", "#6aa56a"


def floor_plan(studio: Studio, store: str) -> Image.Image:
    """Fixtures by number and kind, with their places and a tick on their front, over a grid of metres."""
    layout = studio.layout(store)
    room = layout.store.room
    scale = SIDE / max(room.width, room.depth)
    image = Image.new("RGB", (round(room.width * scale) + 2 * MARGIN, round(room.depth * scale) + 2 * MARGIN), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(15)

    def pixels(outline: Outline) -> list[tuple[float, float]]:
        return [(MARGIN + x * scale, MARGIN + z * scale) for x, z in outline]

    for x in range(math.floor(room.width) + 1):
        draw.line(pixels(((x, 0), (x, room.depth))), FAINT)
        draw.text((MARGIN + x * scale, MARGIN - 10), str(x), INK, font, anchor="mb")
    for z in range(math.floor(room.depth) + 1):
        draw.line(pixels(((0, z), (room.width, z))), FAINT)
        draw.text((MARGIN - 10, MARGIN + z * scale), str(z), INK, font, anchor="rm")
    middle = Frame((room.width / 2, 0, room.depth / 2))
    draw.polygon(pixels(rectangle(middle, FLOOR_SHARE * room.width, FLOOR_SHARE * room.depth)), outline=CAMERA_ZONE)
    draw.polygon(pixels(rectangle(middle, room.width, room.depth)), outline=INK, width=3)
    for station in layout.stations:
        draw.polygon(pixels(station.outline), FILLS[KINDS[station.fixture.kind].role], INK)
        for place in station.places:
            draw.polygon(pixels(rectangle(station.frame.inner(place.frame), *place.room[::2])), outline=PLACE)
        tick = tuple(station.frame.point((0, 0, station.fixture.depth / 2 + step))[::2] for step in (0, 0.15))
        draw.line(pixels(tick), INK, 3)
    for station in layout.stations:
        text = f"{station.id + 1} {station.fixture.kind}"
        label = Image.new("RGBA", (round(font.getlength(text)) + 8, 22))
        ImageDraw.Draw(label).text((4, 2), text, INK, font, stroke_width=2, stroke_fill="white")
        left, back, right, front = extent(station.outline)
        label = label.rotate(90 if front - back > 1.2 * (right - left) else 0, expand=True)
        ((across, down),) = pixels((station.frame.position[::2],))
        image.paste(label, (round(across - label.width / 2), round(down - label.height / 2)), label)
    caption = f"{store}: x runs right, z down; cameras stay inside the green line"
    draw.text((MARGIN, image.height - MARGIN / 2), caption, INK, font, anchor="lm")
    return image
