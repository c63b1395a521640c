"""A SIMMC 2.0 or 2.1 dialog file as the subject of a report, with whatever lies beside it in an export's layout."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from PIL import Image

from ontology.records import InputError
from scenetalk.evaluation.report.subject import (
    Attributes,
    Reference,
    Round,
    ShownUtterance,
    ShownView,
    Subject,
    Talk,
    slot_label,
)
from scenetalk.formats.simmc.dialog_reader import Annotation, SimmcDialog, read_dialog_file
from scenetalk.formats.simmc.files import SceneFile, picture_name, read_catalog_file, read_record

SCENE_SUFFIX, CATALOG_SUFFIX = "_scene.json", "_prefab_metadata_all.json"


def simmc_subject(path: Path) -> Subject:
    split, size, dialogs = read_dialog_file(path)
    # Names in the file are looked up among these, and never become paths.
    scenes = {each.name.removesuffix(SCENE_SUFFIX): each for each in _files(path.parent / "public", SCENE_SUFFIX)}
    pictures = {each.stem: each for each in _files(path.parent / "images", ".png")}

    def picture(view: str) -> Path | None:
        return pictures.get(picture_name(view))

    @cache
    def shown_view(view: str) -> ShownView | None:
        return _shown_view(scenes[view], picture(view)) if view in scenes else None

    return Subject(
        kind="file",
        provenance=path.name,
        notes=(),
        size=size,
        talks=(_talk(dialog, split) for dialog in dialogs),
        shown_view=shown_view,
        picture=picture,
        items={
            catalog.name.removesuffix(CATALOG_SUFFIX): _items(catalog)
            for catalog in (sorted(path.parent.glob(f"[!.]*{CATALOG_SUFFIX}")) if scenes else ())
        },
    )


def _files(folder: Path, suffix: str) -> list[Path]:
    return sorted(folder.rglob(f"*{suffix}"))


def _talk(dialog: SimmcDialog, split: str) -> Talk:
    rounds = []
    for _, view, turn in dialog.turns():
        user = _line(turn.transcript, turn.transcript_annotated, "ambiguous" if turn.disambiguation_label else "target")
        rounds.append(Round(view, user, _line(turn.system_transcript, turn.system_transcript_annotated, "target")))
    views = tuple(dict.fromkeys(name for _, name in sorted(dialog.scene_ids.items())))
    return Talk(dialog.dialogue_idx, dialog.domain, split, None, views, rounds)


def _line(text: str | None, annotation: Annotation, role: str) -> ShownUtterance:
    attributes, candidates = annotation.act_attributes, annotation.disambiguation_candidates
    references = [Reference(None, None, role, attributes.objects, ())] if attributes.objects else []
    if candidates:
        references.append(Reference(None, None, "ambiguous", (), candidates))
    slots = [*_slot_labels(attributes.slot_values), *(f"{slot}?" for slot in attributes.request_slots)]
    return ShownUtterance(annotation.act, text, attributes.objects, references, slots, [], None)


def _slot_labels(slot_values: Mapping[str, Any]) -> Iterator[str]:
    for key, value in slot_values.items():
        if isinstance(value, dict):
            yield from (
                slot_label(slot, _text(fact), [key.removeprefix("Object ID: ")]) for slot, fact in value.items()
            )
        else:
            yield slot_label(key, _text(value))


def _text(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _shown_view(scene: Path, picture: Path | None) -> ShownView:
    objects = []
    for placed in read_record(SceneFile, scene).scenes[0].objects:
        left, top, height, width = placed.bbox
        objects.append((placed.index, placed.prefab_path, left, top, width, height))
    if picture is None:
        right = max((left + width for _, _, left, _, width, _ in objects), default=1)
        bottom = max((top + height for _, _, _, top, _, height in objects), default=1)
        return ShownView(None, right, bottom, objects)
    try:
        with Image.open(picture) as image:
            return ShownView(None, image.width, image.height, objects)
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{picture}: not a whole picture; replace or remove it") from error


def _items(catalog: Path) -> dict[str, Attributes]:
    return {
        prefab: [(slot, _text(entry[slot])) for slot in sorted(entry, key=lambda slot: slot != "type")]
        for prefab, entry in read_catalog_file(catalog).items()
    }
