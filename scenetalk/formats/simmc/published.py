"""A published test in SIMMC's layout, and the gold with which its owner scores it."""

from collections.abc import Iterator
from pathlib import Path

from scenetalk.formats.output import Exported, Json, copy_pictures, write_json
from scenetalk.formats.publishing import UNDISCLOSED, BlindTest
from scenetalk.formats.simmc.dialog_writer import Version, dialog_json, masked_json
from scenetalk.formats.simmc.export import PREFIXES, dialog_file, export_simmc
from scenetalk.formats.simmc.scene_writer import bbox_json, scene_json
from scenetalk.formats.simmc.values import SimmcCatalog


def publish_simmc(test: BlindTest, out: Path, version: Version) -> Exported:
    opened = export_simmc(test.open_part, out, version, test.canary)
    catalogs = {name: SimmcCatalog(domain) for name, domain in test.corpus.domains.items()}
    for name, catalog in catalogs.items():
        catalog.prefabs[UNDISCLOSED] = f"{name}/{UNDISCLOSED}"
        catalog.entries[UNDISCLOSED] = dict.fromkeys(next(iter(catalog.entries.values())), "")
        write_json(out / f"{name}_prefab_metadata_all.json", catalog.by_prefab())
    pictures = {}
    for split in test.counts:
        _write(out, test, split, "public", version, map(_blind, _gold(test, split, version)))
        for name, view_id in test.view_ids(split).items():
            view, pictures[view_id] = test.view(view_id), f"{name}.png"
            write_json(out / "public" / f"{name}_scene.json", scene_json(view, catalogs[view.domain]))
            write_json(out / "public" / f"{name}_bbox.json", bbox_json(view, catalogs[view.domain]))
    notes = copy_pictures(test.corpus, out / "images", pictures)
    return Exported("dialogs", opened.counts | test.counts, (*opened.notes, *(f"In the tests, {n}" for n in notes)))


def write_gold(test: BlindTest, folder: Path, version: Version) -> list[Path]:
    return [_write(folder, test, split, "private", version, _gold(test, split, version)) for split in test.counts]


def _gold(test: BlindTest, split: str, version: Version) -> Iterator[Json]:
    corpus, view_ids = test.corpus, test.view_ids(split)
    catalogs = {name: SimmcCatalog(domain) for name, domain in corpus.domains.items()}
    for dialog in test.dialogs(split):
        views = (corpus.view(view_ids[name]) for name in dialog.views)
        yield dialog_json(dialog, views, catalogs[dialog.domain], version)


def _blind(gold: Json) -> Json:
    """SIMMC's own masking keeps the assistant's last act, whose objects are the answer."""
    masked = masked_json(gold)
    del masked["dialogue"][-1]["system_transcript_annotated"]
    return masked


def _write(folder: Path, test: BlindTest, split: str, suffix: str, version: Version, dialogs: Iterator[Json]) -> Path:
    path = folder / f"{PREFIXES[version]}_{split}_{suffix}.json"
    write_json(path, dialog_file(test.corpus, split, dialogs, version, test.canary))
    return path
