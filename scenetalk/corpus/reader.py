"""Reading a corpus folder."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import takewhile
from pathlib import Path

import orjson
from pydantic import ValidationError

from ontology.dialog import Dialog
from ontology.domain import Domain
from ontology.records import AnyRecord, InputError, parse_record
from ontology.splits import SPLIT_SHARES
from ontology.view import View
from scenetalk.corpus.manifest import (
    FORMAT,
    MANIFEST,
    UNFINISHED,
    Manifest,
    PlannedScene,
    Recipe,
    SceneViews,
    domain_file,
    image_file,
    scene_file,
)

CACHED_SCENES = 32


class NewerFormat(InputError):
    """The folder holds a corpus, which a later release wrote."""


class Corpus:
    """A corpus on disk. Dialogs and views are read as they are asked for, so its size does not matter."""

    def __init__(self, path: Path | str, so_far: Manifest | None = None) -> None:
        """`so_far` is for the run that is still making the corpus."""
        self.path = Path(path)
        if so_far is None and not (self.path / MANIFEST).is_file():
            if (self.path / UNFINISHED).is_file():
                raise InputError(f"{path}: the corpus is unfinished; run the command that started it again")
            raise InputError(f"{path}: not a corpus, as it has no {MANIFEST}; make one with `scenetalk generate`")
        self.manifest = so_far or read_record(Manifest, self.path / MANIFEST)
        self.splits: tuple[str, ...] = (*SPLIT_SHARES, *self.manifest.settings.held_out)
        self._split_by_scene = {scene.id: scene.split for scene in self.manifest.scenes}
        self._originals = {scene.id: scene.twin_of for scene in self.manifest.scenes if scene.twin_of}
        self._scene_by_view = {view: scene for scene, views in self.manifest.views.items() for view in views}
        self._scene_views = lru_cache(CACHED_SCENES)(self._read_scene)
        self._twins_in = lru_cache(1)(self._read_twins)

    @cached_property
    def domains(self) -> dict[str, Domain]:
        return {name: read_record(Domain, self.path / domain_file(name)) for name in self.manifest.settings.domains}

    def scenes(self, split: str | None = None) -> list[PlannedScene]:
        if split is not None and split not in self.splits:
            raise InputError(f'{self.path}: no split "{split}"; name one of {", ".join(self.splits)}')
        return [scene for scene in self.manifest.scenes if scene.split in ((split,) if split else self.splits)]

    def dialogs(self, split: str | None = None) -> Iterator[Dialog]:
        """In the order of their ids, which keeps the dialogs of a scene together. Twins come last."""
        for scene in self.scenes(split):
            yield from self.dialogs_in(scene)

    def dialogs_in(self, scene: PlannedScene) -> Iterator[Dialog]:
        for name, _ in scene.shards():
            yield from read_shard(self.path / name)

    def originals(self, split: str | None = None) -> Iterator[Dialog]:
        """The dialogs that are not twins."""
        return takewhile(lambda dialog: dialog.twin_of is None, self.dialogs(split))

    def twin(self, dialog: Dialog) -> Dialog | None:
        """The dialog whose `twin_of` names this one."""
        return self._twins_in(dialog.scene).get(dialog.id)

    def views(self) -> Iterator[View]:
        for scene in self.scenes():
            yield from self._scene_views(scene.id).values()

    def view(self, view_id: str) -> View:
        scene = self._scene_by_view.get(view_id)
        view = self._scene_views(scene).get(view_id) if scene else None
        if view is None:
            raise InputError(f'{self.path}: no view "{view_id}"')
        return view

    def views_of(self, dialog: Dialog) -> dict[str, View]:
        return {view_id: self.view(view_id) for view_id in dialog.views}

    def split_of(self, scene_id: str) -> str:
        if scene_id not in self._split_by_scene:
            raise InputError(f'{self.path}: no scene "{scene_id}"')
        return self._split_by_scene[scene_id]

    def original_scene(self, scene_id: str) -> str:
        """The scene itself, or the one of which it is a twin. Statistics should treat the two as one."""
        return self._originals.get(scene_id, scene_id)

    def picture(self, view_id: str) -> Path | None:
        return self._listed(image_file("pictures", view_id))

    def mask(self, view_id: str) -> Path | None:
        """A 16-bit PNG that holds each object's id + 1, and 0 elsewhere."""
        return self._listed(image_file("masks", view_id))

    def depth(self, view_id: str) -> Path | None:
        """A 16-bit PNG of millimetres."""
        return self._listed(image_file("depth", view_id))

    def _listed(self, name: str) -> Path | None:
        return self.path / name if name in self.manifest.files else None

    @cached_property
    def _twin_shards(self) -> dict[str, list[str]]:
        shards: dict[str, list[str]] = {}
        for scene in self.manifest.scenes:
            if scene.twin_of:
                shards.setdefault(scene.twin_of, []).extend(name for name, _ in scene.shards())
        return shards

    def _read_twins(self, scene_id: str) -> dict[int | None, Dialog]:
        shards = self._twin_shards.get(scene_id, ())
        return {twin.twin_of: twin for name in shards for twin in read_shard(self.path / name)}

    def _read_scene(self, scene_id: str) -> dict[str, View]:
        return {view.id: view for view in read_record(SceneViews, self.path / scene_file(scene_id)).views}


def started_recipe(folder: Path) -> Recipe | None:
    """Of the corpus in the folder, finished or not."""
    if (folder / UNFINISHED).exists():
        return read_record(Recipe, folder / UNFINISHED)
    return read_record(Manifest, folder / MANIFEST) if (folder / MANIFEST).exists() else None


def read_record(record_type: type[AnyRecord], path: Path) -> AnyRecord:
    return _parse(record_type, _read(path), str(path))


def read_shard(path: Path) -> Iterator[Dialog]:
    for number, line in enumerate(_read(path).splitlines(), 1):
        yield _parse(Dialog, line, f"{path}, line {number}")


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; copy the corpus again") from error


def _parse(record_type: type[AnyRecord], text: bytes, source: str) -> AnyRecord:
    if not issubclass(record_type, Recipe):
        with suppress(ValidationError):  # this is quicker; what it refuses is read again below, for a plain message
            return record_type.model_validate_json(text)
    try:
        data = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise InputError(f"{source}: damaged JSON ({error.msg}); copy the corpus again") from error
    if issubclass(record_type, Recipe):
        match data:
            case {"format": int(found), "versions": {"scenetalk": str(release)}} if found > FORMAT:
                raise NewerFormat(
                    f"{source}: is in corpus format {found}, and this release reads up to {FORMAT}; "
                    f"install Scenetalk {release} or later"
                )
    return parse_record(record_type, data, source)
