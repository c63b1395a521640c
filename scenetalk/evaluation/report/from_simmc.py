"""A SIMMC 2.0 or 2.1 dialog file as the subject of a report, with whatever lies beside it in an export's layout."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from PIL import Image
from pydantic import Field, field_validator

from ontology.records import InputError, parse_record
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
from scenetalk.formats.simmc.files import Foreign, SceneFile, picture_name, read_json, read_record

MOST_BYTES = 512 * 2**20  # a training split is larger than any scene or catalog file
SCENE_SUFFIX, CATALOG_SUFFIX = "_scene.json", "_prefab_metadata_all.json"


class _Attributes(Foreign):
    slot_values: dict[str, Any] = Field(default_factory=dict)
    request_slots: tuple[str, ...] = ()
    objects: tuple[int, ...] | None = None


class _Annotation(Foreign):
    act: str | None = None
    act_attributes: _Attributes = _Attributes()
    disambiguation_candidates: tuple[int, ...] = ()


class _Turn(Foreign):
    transcript: str
    transcript_annotated: _Annotation = _Annotation()
    disambiguation_label: int | None = None  # 2.0 has it here, and keeps the objects of an ambiguous turn
    system_transcript: str | None = None
    system_transcript_annotated: _Annotation = _Annotation()


class _Dialog(Foreign):
    dialogue: tuple[_Turn, ...] = Field(min_length=1)
    dialogue_idx: int
    domain: str
    scene_ids: dict[int, str]

    @field_validator("scene_ids")
    @classmethod
    def _starts_in_a_scene(cls, scene_ids: dict[int, str]) -> dict[int, str]:
        if 0 not in scene_ids:
            raise ValueError('name the scene of turn "0"')
        return scene_ids


class _Catalog(Foreign):
    items: dict[str, dict[str, Any]]


def simmc_subject(path: Path) -> Subject:
    contents = read_json(path, MOST_BYTES)
    dialogs = contents.get("dialogue_data") if isinstance(contents, dict) else None
    if not isinstance(dialogs, list):
        raise InputError(f'{path}: has no list "dialogue_data"; name a SIMMC dialog file or a corpus folder')
    split = str(contents.get("split", path.stem))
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
        size=len(dialogs),
        talks=(
            _talk(parse_record(_Dialog, dialog, f"{path}: dialogue_data.{number}"), split)
            for number, dialog in enumerate(dialogs)
        ),
        shown_view=shown_view,
        picture=picture,
        items={
            catalog.name.removesuffix(CATALOG_SUFFIX): _items(catalog)
            for catalog in (sorted(path.parent.glob(f"[!.]*{CATALOG_SUFFIX}")) if scenes else ())
        },
    )


def _files(folder: Path, suffix: str) -> list[Path]:
    return sorted(folder.rglob(f"*{suffix}"))


def _talk(dialog: _Dialog, split: str) -> Talk:
    rounds, view = [], dialog.scene_ids[0]
    for number, turn in enumerate(dialog.dialogue):
        view = dialog.scene_ids.get(number, view)
        user = _line(turn.transcript, turn.transcript_annotated, "ambiguous" if turn.disambiguation_label else "target")
        rounds.append(Round(view, user, _line(turn.system_transcript, turn.system_transcript_annotated, "target")))
    views = tuple(dict.fromkeys(name for _, name in sorted(dialog.scene_ids.items())))
    return Talk(dialog.dialogue_idx, dialog.domain, split, None, views, rounds)


def _line(text: str | None, annotation: _Annotation, role: str) -> ShownUtterance:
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
        for prefab, entry in parse_record(_Catalog, {"items": read_json(catalog)}, catalog).items.items()
    }
