"""The units of work. Each writes what is missing of its files and returns their hashes, so repeating one is safe."""

import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray
from PIL import Image

from ontology.domain import Domain
from ontology.records import InputError, parse_record
from scenegen.studio import PictureSettings
from scenetalk.corpus.files import atomic_open, atomic_write, file_hash, record_line
from scenetalk.corpus.manifest import (
    MANIFEST,
    UNFINISHED,
    PlannedScene,
    Recipe,
    SceneViews,
    domain_file,
    image_file,
    scene_file,
    source_folder,
)
from scenetalk.corpus.reader import read_record
from scenetalk.corpus.workshop import Workshop


class Run(NamedTuple):
    """All that a worker is told. It reads the rest from the folder."""

    folder: Path
    recipe_hash: str


class Done(NamedTuple):
    files: dict[str, str]
    views: tuple[str, ...] = ()


Task = Callable[[], Done]


def make_scene(run: Run, planned: PlannedScene) -> Done:
    workshop = _workshop(run, threading.get_ident())
    name = scene_file(planned.id)
    if workshop.recipe.settings.scene is None:  # imported
        return Done({}, tuple(view.id for view in _views(run, planned).views))

    known = _views(run, planned).views if (run.folder / name).exists() else ()
    view_ids = tuple(view.id for view in known)
    if not known or not all((run.folder / image_file("masks", view_id)).exists() for view_id in view_ids):
        draw, shots = workshop.shoot(planned)
        for shot in shots:
            _write_png(run.folder / image_file("masks", shot.view.id), shot.mask)
        scene = SceneViews(draw=draw, views=tuple(shot.view for shot in shots))
        atomic_write(run.folder / name, record_line(scene))
        view_ids = tuple(view.id for view in scene.views)
    return Done(_hashes(run, name, *(image_file("masks", view_id) for view_id in view_ids)), view_ids)


def make_dialogs(run: Run, planned: PlannedScene, name: str, ids: range) -> Done:
    if not (run.folder / name).exists():
        workshop = _workshop(run, threading.get_ident())
        with _collector_paused(), atomic_open(run.folder / name) as file:
            file.writelines(
                [record_line(dialog) for dialog in workshop.dialogs(planned, _views(run, planned).views, ids)]
            )
    return Done(_hashes(run, name))


def make_picture(run: Run, planned: PlannedScene, view_id: str) -> Done:
    workshop = _workshop(run, threading.get_ident())
    settings = parse_record(PictureSettings, workshop.recipe.picture, f"{MANIFEST}: picture")
    picture, depth = image_file("pictures", view_id), image_file("depth", view_id)
    names = (picture, depth) if settings.depth else (picture,)
    if not all((run.folder / name).exists() for name in names):
        stored = _views(run, planned)
        view = next(view for view in stored.views if view.id == view_id)
        scene = workshop.scene(planned, stored.draw)
        _write_png(run.folder / picture, scene.picture(view, settings))
        if settings.depth:
            _write_png(run.folder / depth, scene.depth(view))
    return Done(_hashes(run, *names))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """The simulator fills its caches with small objects, which the cycle collector would search again and again."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@lru_cache(16)
def _workshop(run: Run, thread: int) -> Workshop:
    """One for each thread, since a Dask worker may run several."""
    path = run.folder / UNFINISHED
    if not path.is_file() or file_hash(path) != run.recipe_hash:
        raise InputError(f"{run.folder}: a worker cannot see this folder; put it where all workers have the same path")
    recipe = read_record(Recipe, path)
    names = recipe.settings.domains
    domains = {name: read_record(Domain, run.folder / domain_file(name)) for name in names}
    return Workshop(recipe, domains, {name: run.folder / source_folder(name) for name in names})


def _views(run: Run, planned: PlannedScene) -> SceneViews:
    return read_record(SceneViews, run.folder / scene_file(planned.id))


def _write_png(path: Path, pixels: NDArray[Any]) -> None:
    with atomic_open(path) as file:
        Image.fromarray(pixels).save(file, "PNG")


def _hashes(run: Run, *names: str) -> dict[str, str]:
    return {name: file_hash(run.folder / name) for name in names}
