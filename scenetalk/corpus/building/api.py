"""Generating from Python. Keyword settings are the keys of a config file."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from ontology.dialog import Dialog
from ontology.view import View
from scenetalk.corpus.building.build import build
from scenetalk.corpus.building.generator import CorpusGenerator
from scenetalk.corpus.reader import CACHED_SCENES, Corpus
from scenetalk.corpus.recipe.config import read_config
from scenetalk.corpus.recipe.request import request_from_config


def generate(
    out: Path | str, *, preset: str = "demo", workers: int = 1, scheduler: str | None = None, **settings: Any
) -> Corpus:
    """Does what `scenetalk generate` does. With several workers, call it under `if __name__ == "__main__":`."""
    return build(Path(out), request_from_config(read_config(preset, None, settings), Path(out)), workers, scheduler)


class VirtualCorpus:
    """The dialogs that `generate` would write with the same settings, each made when it is asked for."""

    def __init__(self, *, preset: str = "demo", **settings: Any) -> None:
        request = request_from_config(read_config(preset, None, settings))
        self.domains = request.domains
        self._generator = CorpusGenerator(request.recipe, request.domains, request.folders)
        self._scenes = {scene.id: scene for scene in request.recipe.scenes}
        self._views = lru_cache(CACHED_SCENES)(self._shoot)

    def __len__(self) -> int:
        return self._generator.recipe.settings.dialogs

    def __iter__(self) -> Iterator[Dialog]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> Dialog:
        if not -len(self) <= index < len(self):
            raise IndexError(f"no dialog {index}: there are {len(self)}; set `dialogs` higher")
        index = range(len(self))[index]
        scenes = self._generator.recipe.scenes
        scene = scenes[bisect_right(scenes, index, key=lambda scene: scene.first_dialog) - 1]
        return self._generator.dialog(scene, self._views(scene.id), index)

    def view(self, view_id: str) -> View:
        return {view.id: view for view in self._views(view_id.rpartition("_")[0])}[view_id]

    def _shoot(self, scene_id: str) -> tuple[View, ...]:
        _, shots = self._generator.shoot(self._scenes[scene_id])
        return tuple(shot.view for shot in shots)
