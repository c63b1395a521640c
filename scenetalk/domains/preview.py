"""Pictures of a domain: contact sheets of its items, and a floor plan and a view of each store."""

import io
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from ontology.catalog import Item
from ontology.domain import Domain, load_domain
from ontology.matching import word_values
from scenegen import PictureSettings, SceneSettings, Studio, floor_plan
from scenegen.looks import Looks
from scenegen.rendering import portrait
from scenetalk.corpus.files import atomic_write, output_folder

TILE = 200  # pixels
CAPTION = 54
ACROSS, PER_SHEET = 8, 48
TURN = -20  # degrees, so that a standing item shows its depth


def write_preview(folder: Path, out: Path, most_items: int) -> list[Path]:
    domain = load_domain(folder)
    studio = Studio(folder, domain, SceneSettings(cameras=4))
    with output_folder(out, "domain preview") as draft:
        return [out / path.name for path in _draw(domain, studio, draft, most_items)]


def _draw(domain: Domain, studio: Studio, out: Path, most_items: int) -> Iterator[Path]:
    for store in studio.stores:
        yield _save(floor_plan(studio, store), out / f"plan-{store}.png")
    items = _sample(domain, most_items)
    for number, start in enumerate(range(0, len(items), PER_SHEET), 1):
        sheet = contact_sheet(domain, studio.looks, items[start : start + PER_SHEET])
        yield _save(sheet, out / f"items-{number:02d}.png")
    for store in studio.stores:
        scene = studio.scene(0, "preview", store)
        if view := max((shot.view for shot in scene.shots()), key=lambda view: len(view.objects), default=None):
            yield _save(Image.fromarray(scene.picture(view, PictureSettings())), out / f"view-{store}.png")


def _sample(domain: Domain, most: int) -> list[Item]:
    """In order of type, and evenly spread if there are too many."""
    items = sorted(domain.items.values(), key=lambda item: str(item.attributes[domain.noun]))
    count = min(most, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def contact_sheet(domain: Domain, looks: Looks, items: Sequence[Item]) -> Image.Image:
    """Under each item: its id, what a shopper could say of it, and its size."""
    across = min(ACROSS, len(items))
    sheet = Image.new("RGB", (across * TILE, math.ceil(len(items) / across) * (TILE + CAPTION)), "white")
    font = ImageFont.load_default(12)
    for index, item in enumerate(items):
        pose = looks.poses(item.id)[0]
        tile = Image.new("RGB", (TILE - 2, TILE + CAPTION), "white")
        tile.paste(portrait(looks.model(item.id, pose), TILE, TURN if pose == "standing" else 0))
        visible = [name for name, slot in domain.slots.items() if slot.visible]
        seen = ("/".join(word_values(item.attributes.get(name))) for name in visible)
        size = " x ".join(f"{metres * 100:.0f}" for metres in looks.size(item.id, pose))
        caption = "\n".join((item.id, ", ".join(filter(None, seen)), f"{size} cm"))
        ImageDraw.Draw(tile).multiline_text((3, TILE + 2), caption, "black", font, spacing=3)
        sheet.paste(tile, (index % across * TILE, index // across * (TILE + CAPTION)))
    return sheet


def _save(picture: Image.Image, path: Path) -> Path:
    picture.save(buffer := io.BytesIO(), "PNG")
    atomic_write(path, buffer.getvalue())
    return path
