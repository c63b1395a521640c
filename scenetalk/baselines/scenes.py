"""The scene files, catalogs and pictures that lie beside a SIMMC dialog file."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ontology.records import InputError
from ontology.streams import stream
from scenetalk.baselines.dialogs import Dialog
from scenetalk.formats.output import Json
from scenetalk.formats.simmc.files import (
    SceneFile,
    SceneObject,
    picture_name,
    read_catalog_file,
    read_record,
)

CATALOGS = "*_prefab_metadata_all.json"
DESCRIBED = ("color", "type")


class Scenes:
    """Files are read when first needed. With no folder, every scene is empty."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._objects: dict[str, list[SceneObject]] = {}
        self._swapped: dict[str, str] = {}

    def swap_pictures(self, dialogs: Sequence[Dialog]) -> None:
        """Give each scene the picture of another of its domain. A view that shares a box may be its twin."""
        domains = {turn.scene: dialog.domain for dialog in dialogs for turn in dialog.turns}
        boxes = {scene: {seen.bbox for seen in self.objects(scene)} for scene in sorted(domains)}
        for scene in filter(boxes.get, boxes):
            others = [other for other in boxes if domains[other] == domains[scene] and not boxes[other] & boxes[scene]]
            if not others:
                raise InputError(f"{scene}: no other view of its domain can lend a picture; name a larger dialog file")
            self._swapped[scene] = stream(0, "wrong picture", scene).choice(others)

    def objects(self, scene: str) -> list[SceneObject]:
        """From left to right."""
        if self._folder is None:
            return []
        if scene not in self._objects:
            path = self._folder / "public" / f"{scene}_scene.json"
            if not path.is_file():
                raise InputError(f"{path}: missing; put the scene files there, or pass --no-scenes")
            objects = read_record(SceneFile, path).scenes[0].objects
            self._objects[scene] = sorted(objects, key=lambda seen: seen.bbox[0] + seen.bbox[3] / 2)
        return self._objects[scene]

    def description(self, seen: SceneObject) -> str:
        if seen.prefab_path not in self._catalog:
            raise InputError(f"{self._folder}: no {CATALOGS} lists {seen.prefab_path}; put its catalog there")
        entry = self._catalog[seen.prefab_path]
        return " ".join(str(entry[key]).replace(",", "") for key in DESCRIBED if entry.get(key))

    def picture(self, scene: str) -> Path:
        assert self._folder is not None, "only a scene with objects has a picture"
        path = self._folder / "images" / f"{picture_name(self._swapped.get(scene, scene))}.png"
        if not path.is_file():
            raise InputError(f"{path}: missing; this model needs the export of a corpus with pictures")
        return path

    @cached_property
    def _catalog(self) -> dict[str, Json]:
        paths = sorted(self._folder.glob(CATALOGS)) if self._folder else ()
        return {prefab: entry for path in paths for prefab, entry in read_catalog_file(path).items()}
