"""Generating from Python. Keyword settings are the keys of a config file."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from ontology.dialog import Dialog
from ontology.view import View
from scenetalk.corpus.building.build import build
from scenetalk.corpus.building.generator import CorpusGenerator
from scenetalk.corpus.manifest import SceneViews, TwinScene
from scenetalk.corpus.reader import CACHED_SCENES, Corpus
from scenetalk.corpus.recipe.config import read_config
from scenetalk.corpus.recipe.request import request_from_config


def generate(
    out: Path | str, *, preset: str = "demo", workers: int = 1, scheduler: str | None = None, **settings: Any
) -> Corpus:
    """Does what `scenetalk generate` does. With several workers, call it under `if __name__ == "__main__":`."""
    return build(Path(out), request_from_config(read_config(preset, None, settings), Path(out)), workers, scheduler)


class VirtualCorpus:
    """The dialogs that `generate` would write with the same settings, each made when it is asked for.

    Twins come last, and are known only once chosen. So `len` of a corpus with twins takes as long as making it.
    """

    def __init__(self, *, preset: str = "demo", **settings: Any) -> None:
        request = request_from_config(read_config(preset, None, settings))
        self.domains = request.domains
        self._generator = CorpusGenerator(request.recipe, request.domains, request.folders)
        self._scenes = list(request.recipe.scenes)  # grows by their twins
        self._by_id = dict(self._generator.planned)
        self._twins: dict[str, TwinScene] = {}
        self._untwinned = deque(request.recipe.scenes if request.recipe.settings.twins else ())
        self._shot = lru_cache(CACHED_SCENES)(self._shoot)

    def __len__(self) -> int:
        return self._known(math.inf)

    def __iter__(self) -> Iterator[Dialog]:
        return map(self.__getitem__, takewhile(lambda index: index < self._known(index), count()))

    def __getitem__(self, index: int) -> Dialog:
        place = index if index >= 0 else len(self) + index
        if not 0 <= place < self._known(place):
            raise IndexError(f"no dialog {index}: there are {len(self)}; set `dialogs` higher")
        scene = self._scenes[bisect_right(self._scenes, place, key=lambda scene: scene.first_dialog) - 1]
        views = self._shot(scene.id).views
        if scene.twin_of is None:
            return self._generator.dialog(scene, views, place)
        twin, both = self._twins[scene.id], self._shot(scene.twin_of).views + views
        originals = map(self.__getitem__, twin.last_turns)
        return self._generator.twin_dialogs(scene, twin, originals, both)[place - scene.first_dialog]

    def view(self, view_id: str) -> View:
        scene_id = view_id.rpartition("_")[0]
        if scene_id not in self._by_id:
            self._known(math.inf)
        return {view.id: view for view in self._shot(scene_id).views}[view_id]

    def _known(self, index: float) -> int:
        """How many dialogs are known, once twins have been chosen as far as this index."""
        while (known := self._scenes[-1].first_dialog + self._scenes[-1].dialogs) <= index and self._untwinned:
            original = self._untwinned[0]
            shot = self._shot(original.id)
            written = (self._generator.dialogs_as_json(original, shot.views, ids) for _, ids in original.shards())
            shards = (list(map(Dialog.model_validate_json, shard)) for shard in written)
            chosen = self._generator.twins(original, self._generator.scene(original, shot.draw), shot.views, shards)
            planned = list(chosen.planned(self._untwinned.popleft(), known, self._generator.recipe.settings))
            self._scenes += planned
            self._by_id |= {scene.id: scene for scene in planned}
            self._twins |= {twin.id: twin for twin in chosen.twins}
        return known

    def _shoot(self, scene_id: str) -> SceneViews:
        planned = self._by_id[scene_id]
        if planned.twin_of is None:
            draw, shots = self._generator.shoot(planned)
        else:
            original = self._shot(planned.twin_of)
            draw, scene = original.draw, self._generator.scene(self._by_id[planned.twin_of], original.draw)
            _, shots = self._generator.shoot_twin(self._twins[scene_id], scene, original.views)
        return SceneViews(draw=draw, views=tuple(shot.view for shot in shots))
