"""Scenes and dialogs as pure functions of a recipe. Nothing here writes a file."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path

from ontology.arrangement import Arrangement
from ontology.dialog import Dialog
from ontology.domain import Domain
from ontology.records import InputError, parse_record
from ontology.streams import stream_seed
from ontology.view import View
from scenegen import Scene, SceneSettings, Shot, Studio
from scenetalk.corpus.building.twins import TwinFinder, twin_dialogs
from scenetalk.corpus.manifest import MANIFEST, PlannedScene, Recipe, SceneTwins, TwinScene, twin_view
from scenetalk.corpus.recipe.held_out import stock_rules
from scenetalk.corpus.seeds import seed_name
from simulator import DialogSettings, Simulator, can_talk_about

MAX_DRAWS = 8


class CorpusGenerator:
    """It keeps the latest scene, so ask for a scene's pictures or dialogs together. Each thread needs its own."""

    def __init__(self, recipe: Recipe, domains: Mapping[str, Domain], folders: Mapping[str, Path]) -> None:
        self.recipe = recipe
        self.planned = {scene.id: scene for scene in recipe.scenes}
        self._domains = domains
        self._folders = folders
        self._studio = cache(self._open_studio)
        self._simulator = cache(self._open_simulator)
        self.scene = lru_cache(1)(self._arrange)

    def shoot(self, planned: PlannedScene) -> tuple[int, list[Shot]]:
        """The first draw of the scene that gives a shopper something to talk about, and its shots."""
        for draw in range(MAX_DRAWS):
            shots = self.scene(planned, draw).shots()
            if any(can_talk_about(self._domains[planned.domain], shot.view) for shot in shots):
                return draw, shots
        raise InputError(
            f"scene {planned.id} ({seed_name(self.recipe.seed)}, store {planned.store}): "
            f"none of {MAX_DRAWS} arrangements has a view with enough objects plain to see; "
            "use more cameras, larger pictures or a fuller store"
        )

    def dialog(self, planned: PlannedScene, views: Sequence[View], index: int) -> Dialog:
        return self._simulator(planned.domain).dialog(views, self.recipe.seed, index, planned.split)

    def dialogs_as_json(self, planned: PlannedScene, views: Sequence[View], ids: range) -> list[bytes]:
        simulator = self._simulator(planned.domain)
        dialogs = simulator.dialogs_as_json(views, self.recipe.seed, ids, planned.split)
        if ids.stop == planned.first_dialog + planned.dialogs:
            simulator.forget_scene()
        return dialogs

    def twins(
        self, planned: PlannedScene, scene: Scene, views: Sequence[View], shards: Iterable[Sequence[Dialog]]
    ) -> SceneTwins:
        settings, domain = self.recipe.settings, planned.domain
        banned, _ = stock_rules(settings.held_out, self._domains[domain], planned.split)
        finder = TwinFinder(self._simulator(domain), self._studio(domain), scene, views, banned, self.recipe.seed)
        return SceneTwins(twins=tuple(twin for dialogs in shards for twin in finder.twins(dialogs, settings.twins)))

    def shoot_twin(self, twin: TwinScene, original: Scene, views: Sequence[View]) -> tuple[Arrangement, list[Shot]]:
        studio = self._studio(original.domain)
        arrangement = studio.editor(original.arrangement).applied(twin.edit)
        if arrangement is None:
            raise InputError(f"scene {twin.id}: its edit does not fit {original.id} here; copy the corpus again")
        scene = studio.stored_scene(original.seed, twin.id, arrangement)
        cameras = {twin_view(twin.id, view.id): view.camera for view in views if view.id in twin.views}
        return arrangement, [scene.shot(camera, view_id) for view_id, camera in cameras.items() if camera]

    def twin_dialogs(
        self, planned: PlannedScene, twin: TwinScene, originals: Iterable[Dialog], views: Iterable[View]
    ) -> list[Dialog]:
        """`views` are those of both scenes."""
        simulator, by_id = self._simulator(planned.domain), {dialog.id: dialog for dialog in originals}
        named = {view.id: view for view in views}
        return list(twin_dialogs(simulator, twin, by_id, named, self.recipe.seed, planned.first_dialog))

    def _arrange(self, planned: PlannedScene, draw: int, stored: Arrangement | None = None) -> Scene:
        assert planned.store is not None, "imported scenes are never arranged"
        seed = stream_seed(self.recipe.seed, "redraw", draw) if draw else self.recipe.seed
        if stored is not None:
            return self._studio(planned.domain).stored_scene(seed, planned.twin_of or planned.id, stored)
        banned, favoured = stock_rules(self.recipe.settings.held_out, self._domains[planned.domain], planned.split)
        return self._studio(planned.domain).scene(seed, planned.id, planned.store, banned, favoured)

    def _open_studio(self, domain: str) -> Studio:
        settings = parse_record(SceneSettings, self.recipe.settings.scene, f"{MANIFEST}: settings.scene")
        return Studio(self._folders[domain], self._domains[domain], settings)

    def _open_simulator(self, domain: str) -> Simulator:
        settings = parse_record(DialogSettings, self.recipe.settings.dialog, f"{MANIFEST}: settings.dialog")
        return Simulator(self._domains[domain], settings, self.recipe.settings.held_out)
