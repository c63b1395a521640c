"""The units of work. Each writes what is missing of its files and returns their hashes, so repeating one is safe."""

import hashlib
import io
import threading
import zlib
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ontology.arrangement import Arrangement
from ontology.domain import Domain
from ontology.records import InputError, parse_record
from ontology.view import View
from scenegen import PictureSettings, Scene, Shot
from scenetalk.corpus.building.collector import collector_paused
from scenetalk.corpus.building.generator import CorpusGenerator
from scenetalk.corpus.files import atomic_write, file_hash, record_line
from scenetalk.corpus.manifest import (
    MANIFEST,
    UNFINISHED,
    PlannedScene,
    Recipe,
    SceneTwins,
    SceneViews,
    TwinScene,
    arrangement_file,
    domain_file,
    image_file,
    scene_file,
    source_folder,
    twin_view,
    twins_file,
)
from scenetalk.corpus.reader import read_record, read_shard
from scenetalk.corpus.versions import is_current, other_versions, stage_differences


class Run(NamedTuple):
    """All that a worker is told. It reads the rest from the folder."""

    folder: Path
    recipe_hash: str


class Done(NamedTuple):
    files: dict[str, str]
    views: tuple[str, ...] = ()
    unmended: tuple[str, ...] = ()  # missing or damaged, and not what we would make


WorkUnit = Callable[[], Done]
Hashes = Mapping[str, str]


class _Files:
    """A task's files. One with a recorded hash is replaced only by those very bytes, unless it need not be `exact`."""

    def __init__(self, run: Run, recorded: Hashes, exact: bool = True) -> None:
        self._folder, self._recorded, self._exact = run.folder, recorded, exact
        self._whole: dict[str, str] = {}

    def lack(self, name: str) -> bool:
        if name not in self._whole and (self._folder / name).exists():
            found = file_hash(self._folder / name)
            if self._recorded.get(name, found) == found:
                self._whole[name] = found
        return name not in self._whole

    def write(self, name: str, data: bytes) -> None:
        made = hashlib.sha256(data).hexdigest()
        if self.lack(name) and not (self._exact and self._recorded and self._recorded.get(name) != made):
            atomic_write(self._folder / name, data)
            self._whole[name] = made

    def done(self, views: Iterable[View] = ()) -> Done:
        unmended = tuple(name for name in self._recorded if self.lack(name))
        return Done(self._whole, tuple(view.id for view in views), unmended)


def make_scene(run: Run, planned: PlannedScene, recorded: Hashes) -> Done:
    generator, files = _generator(run, threading.get_ident()), _Files(run, recorded)
    name, arrangement = scene_file(planned.id), arrangement_file(planned.id)
    if generator.recipe.settings.scene is None:  # imported
        return files.done(_views(run, planned).views)

    if files.lack(name) or (generator.recipe.has_arrangements and files.lack(arrangement)):
        draw, arranged, shots = _shoot(run, planned)
        for shot in shots:
            files.write(image_file("masks", shot.view.id), _png(shot.mask))
        if generator.recipe.has_arrangements:
            files.write(arrangement, record_line(arranged))
        views = tuple(shot.view for shot in shots)
        files.write(name, record_line(SceneViews(draw=draw, views=views)))
        return files.done(views)

    stored = _views(run, planned)
    for view in stored.views:
        if files.lack(image_file("masks", view.id)):
            files.write(image_file("masks", view.id), _png(_mask_again(_scene(run, planned, stored), view)))
    return files.done(stored.views)


def make_dialogs(run: Run, planned: PlannedScene, name: str, ids: range, recorded: Hashes) -> Done:
    files = _Files(run, recorded)
    if files.lack(name):
        generator = _generator(run, threading.get_ident())
        if is_current(generator.recipe.versions, "dialogs"):  # another simulator may not even know the stored grammar
            with collector_paused():
                files.write(name, _shard(run, planned, ids))
    return files.done()


def choose_twins(run: Run, planned: PlannedScene, recorded: Hashes) -> Done:
    generator, files = _generator(run, threading.get_ident()), _Files(run, recorded)
    name = twins_file(planned.id)
    if files.lack(name) and is_current(generator.recipe.versions, "dialogs"):
        stored = _views(run, planned)
        shards = (list(read_shard(run.folder / shard)) for shard, _ in planned.shards())
        files.write(name, record_line(generator.twins(planned, _scene(run, planned, stored), stored.views, shards)))
    return files.done()


def hold_scene(run: Run, planned: PlannedScene) -> Done:
    """Refuses a scene whose pictures would not fit its labels."""
    stored = _views(run, planned)
    for view in stored.views:
        _hold_against_labels(run, _scene(run, planned, stored), view)
    return Done({})


def prepare_renderer() -> None:
    """After an install this compiles its loops, which the other workers then find on disk."""
    from scenegen.rendering import warm_up

    warm_up()


def make_pictures(run: Run, planned: PlannedScene, recorded_by_view: Mapping[str, Hashes]) -> Done:
    made = [_make_picture(run, planned, view_id, recorded) for view_id, recorded in recorded_by_view.items()]
    files = {name: found for done in made for name, found in done.files.items()}
    return Done(files, unmended=tuple(name for done in made for name in done.unmended))


def _make_picture(run: Run, planned: PlannedScene, view_id: str, recorded: Hashes) -> Done:
    recipe = _generator(run, threading.get_ident()).recipe
    # The same versions on another processor give other last digits, which no label depends on.
    files = _Files(run, recorded, exact=bool(stage_differences(recipe.versions, "pictures")))
    settings = parse_record(PictureSettings, recipe.picture, f"{MANIFEST}: picture")
    picture, depth = image_file("pictures", view_id), image_file("depth", view_id)
    lacking = [name for name in ((picture, depth) if settings.depth else (picture,)) if files.lack(name)]
    if lacking:
        stored = _views(run, planned)
        scene, view = _scene(run, planned, stored), next(view for view in stored.views if view.id == view_id)
        _hold_against_labels(run, scene, view)
        if planned.twin_of:  # under the original's name, so that a pair has the same paths of light
            view = view.model_copy(update={"id": twin_view(planned.twin_of, view_id)})
        for name in lacking:
            files.write(name, _png(scene.picture(view, settings) if name == picture else scene.depth(view)))
    return files.done()


def _shoot(run: Run, planned: PlannedScene) -> tuple[int, Arrangement, list[Shot]]:
    generator = _generator(run, threading.get_ident())
    if planned.twin_of is None:
        draw, shots = generator.shoot(planned)
        return draw, generator.scene(planned, draw).arrangement, shots
    original, twin = _origin(run, planned)
    stored = _views(run, original)
    return stored.draw, *generator.shoot_twin(twin, _scene(run, original, stored), stored.views)


def _shard(run: Run, planned: PlannedScene, ids: range) -> bytes:
    generator, views = _generator(run, threading.get_ident()), _views(run, planned).views
    if planned.twin_of is None:
        return b"\n".join([*generator.dialogs_as_json(planned, views, ids), b""])
    original, twin = _origin(run, planned)
    shard = next(name for name, ids in original.shards() if min(twin.last_turns) in ids)
    twins = generator.twin_dialogs(planned, twin, read_shard(run.folder / shard), _views(run, original).views + views)
    return b"".join(map(record_line, twins))


def _origin(run: Run, planned: PlannedScene) -> tuple[PlannedScene, TwinScene]:
    original = _generator(run, threading.get_ident()).planned[str(planned.twin_of)]
    twins = read_record(SceneTwins, run.folder / twins_file(original.id)).twins
    return original, next(twin for twin in twins if twin.id == planned.id)


def _scene(run: Run, planned: PlannedScene, stored: SceneViews) -> Scene:
    """As it is stored. Format 1 stores no arrangement, so there it is arranged again."""
    generator, arrangement = _generator(run, threading.get_ident()), None
    if generator.recipe.has_arrangements:
        arrangement = read_record(Arrangement, run.folder / arrangement_file(planned.id))
    return generator.scene(planned, stored.draw, arrangement)


def _mask_again(scene: Scene, view: View) -> NDArray[np.uint16]:
    assert view.camera is not None, "only imported views have no camera"
    return scene.mask(view.camera)


def _hold_against_labels(run: Run, scene: Scene, view: View) -> None:
    """Items are compared too, since two colours of one shape have the same mask."""
    mask = image_file("masks", view.id)
    with Image.open(run.folder / mask) as stored:
        same_mask = np.array_equal(_mask_again(scene, view), np.asarray(stored))
    if not same_mask or any(scene.products[seen.id].item != seen.item for seen in view.objects):
        versions = _generator(run, threading.get_ident()).recipe.versions
        raise InputError(
            f"{run.folder}: a picture would not fit {mask} and its labels, as {other_versions(versions, 'scenes')}"
        )


@lru_cache(16)
def _generator(run: Run, thread: int) -> CorpusGenerator:
    """One for each thread, since a Dask worker may run several."""
    path = run.folder / UNFINISHED
    if not path.is_file() or file_hash(path) != run.recipe_hash:
        raise InputError(f"{run.folder}: a worker cannot see this folder; put it where all workers have the same path")
    recipe = read_record(Recipe, path)
    names = recipe.settings.domains
    domains = {name: read_record(Domain, run.folder / domain_file(name)) for name in names}
    return CorpusGenerator(recipe, domains, {name: run.folder / source_folder(name) for name in names})


def _views(run: Run, planned: PlannedScene) -> SceneViews:
    return read_record(SceneViews, run.folder / scene_file(planned.id))


def _png(pixels: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    # A picture hardly ever repeats itself, so looking only for runs makes as small a file in a quarter of the time.
    strategy = zlib.Z_RLE if pixels.ndim == 3 else -1  # Pillow's own choice
    Image.fromarray(pixels).save(file, "PNG", compress_type=strategy)
    return file.getvalue()
