"""Checking that a corpus folder holds what its manifest says, and nothing else."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from scenetalk.corpus.files import file_hash, is_clutter
from scenetalk.corpus.manifest import (
    GENERATED_FOLDERS,
    MANIFEST,
    UNFINISHED,
    Manifest,
    PlannedScene,
    digest,
    digests,
    domain_file,
    fingerprint,
    image_file,
    twins_file,
)
from scenetalk.corpus.reader import Corpus
from scenetalk.corpus.versions import is_current

if TYPE_CHECKING:
    from scenetalk.corpus.building.generator import CorpusGenerator

PNG_END = b"IEND\xaeB`\x82"


def file_faults(corpus: Corpus) -> Iterator[str]:
    if (corpus.path / UNFINISHED).exists():
        yield f"{UNFINISHED}: a run on this folder has not ended; run its command again"
    yield from _manifest_faults(corpus.manifest)
    for name, recorded in corpus.manifest.files.items():
        if fault := _damage(corpus.path / name, recorded):
            yield f"{name}: {fault}"
    yield from _stray_files(corpus)
    yield from _repeated_dialogs(corpus)


def _damage(path: Path, recorded: str) -> str | None:
    if not path.is_file():
        return "is missing"
    if file_hash(path) == recorded:
        return None
    if path.suffix == ".png" and not path.read_bytes().endswith(PNG_END):
        return "is cut short"
    return "has changed since it was generated"


def _manifest_faults(manifest: Manifest) -> Iterator[str]:
    due = fingerprint(manifest.seed, manifest.settings, manifest.inputs, manifest.versions, manifest.format)
    if manifest.fingerprint != due:
        yield f"{MANIFEST}: the fingerprint is not that of its seed, settings, inputs and versions"
    if manifest.digests != digests(manifest.files) or not manifest.inputs.items() <= manifest.files.items():
        yield f"{MANIFEST}: its digests or inputs do not agree with its list of files"
    if sum(scene.dialogs for scene in manifest.original_scenes) != manifest.settings.dialogs:
        yield f"{MANIFEST}: its scenes do not add up to {manifest.settings.dialogs} dialogs"
    planned = {each.id for each in manifest.scenes}
    if len(manifest.original_scenes) != manifest.settings.scenes or manifest.views.keys() != planned:
        yield f"{MANIFEST}: it should plan {manifest.settings.scenes} scenes, and list the views of each"
    needed = dict.fromkeys(_needed_files(manifest))
    for name in needed:
        if name not in manifest.files:
            yield f"{name}: is needed, and not listed in {MANIFEST}"
    for name in manifest.files:
        if name not in needed and name.startswith(("arrangements/", "dialogs/", "masks/", "scenes/", "twins/")):
            yield f"{name}: is listed in {MANIFEST}, and belongs to none of its scenes"


def _needed_files(manifest: Manifest) -> Iterator[str]:
    yield from map(domain_file, manifest.settings.domains)
    for scene in manifest.scenes:
        yield from manifest.scene_files(scene.id)
        yield from (name for name, _ in scene.shards())
        if manifest.settings.twins and scene.twin_of is None:
            yield twins_file(scene.id)
        if manifest.picture is not None:
            yield from (image_file("pictures", view_id) for view_id in manifest.views.get(scene.id, ()))


def _stray_files(corpus: Corpus) -> Iterator[str]:
    for folder in GENERATED_FOLDERS:
        for path in sorted((corpus.path / folder).rglob("[!.]*")):  # file managers leave hidden files everywhere
            name = path.relative_to(corpus.path).as_posix()
            if path.is_file() and name not in corpus.manifest.files and not is_clutter(Path(name)):
                yield f"{name}: is not part of the corpus"


def _repeated_dialogs(corpus: Corpus) -> Iterator[str]:
    """Under different ids. A dialog names its scene, so a copy in another scene is a fault of its labels."""

    @cache
    def generator() -> "CorpusGenerator":
        from scenetalk.corpus.building.generator import CorpusGenerator  # slow to import, and hardly ever needed

        return CorpusGenerator(corpus.manifest, corpus.domains, {})

    def alike_by_chance(scene: PlannedScene, first: int, second: int) -> bool:
        """Among very many short dialogs about one scene, the seed itself may give two that are the same."""
        if not is_current(corpus.manifest.versions, "dialogs") or scene.domain not in corpus.domains:
            return False
        views = [corpus.view(view_id) for view_id in corpus.manifest.views.get(scene.id, ())]
        if not views:
            return False
        return generator().dialog(scene, views, first).turns == generator().dialog(scene, views, second).turns

    for scene in corpus.manifest.original_scenes:  # two twins of one dialog are a fault of their labels
        first_ids: dict[str, int] = {}
        for name, ids in scene.shards():
            for dialog_id, contents in _digested_dialogs(corpus.path / name):
                first = first_ids.setdefault(contents, dialog_id)
                if first != dialog_id and dialog_id in ids and not alike_by_chance(scene, first, dialog_id):
                    yield f"{name}: dialog {dialog_id} is a copy of dialog {first}"


def _digested_dialogs(shard: Path) -> Iterator[tuple[int, str]]:
    with suppress(OSError, orjson.JSONDecodeError):  # a damaged file is a fault already
        for line in shard.read_bytes().splitlines():
            match orjson.loads(line):
                case {"id": int(dialog_id), **contents}:
                    yield dialog_id, digest(contents)
