"""Choosing a scene's twins: which dialogs get one, at which turn, and by which edit of the scene."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from ontology.arrangement import Edit, EditKind
from ontology.dialog import Dialog
from ontology.streams import stream
from ontology.view import View
from scenegen import Editor, Scene, Studio
from scenetalk.corpus.manifest import TwinScene, twin_view
from simulator import Fork, Simulator, forks, weighted_order

KINDS: dict[EditKind, float] = {"swap": 3, "recolor": 1, "look_alike": 1.5}  # weights of which is tried first
MOST_SPARE = 8
TRIES = 2  # edits whose masks are made, for one turn and kind of edit


class TwinFinder:
    def __init__(
        self,
        simulator: Simulator,
        studio: Studio,
        scene: Scene,
        views: Sequence[View],
        banned: frozenset[str],
        seed: int,
    ) -> None:
        self._simulator, self._studio, self._scene, self._seed = simulator, studio, scene, seed
        self._views = {view.id: view for view in views}
        self._editor: Editor = studio.editor(scene.arrangement, banned)

    def twins(self, dialogs: Sequence[Dialog], share: float) -> Iterator[TwinScene]:
        """Some are spare, to make up for scenes in which too few dialogs can have one."""
        due = math.ceil(share * len(dialogs))
        wanted, rng = due + min(due + 1, MOST_SPARE), stream(self._seed, "twins", dialogs[0].id)
        # Opening lines that name a look are by far the easiest to twin, and would crowd out the rest.
        every_fork = (fork for dialog in dialogs for fork in forks(self._simulator, dialog, self._views))
        open_forks = {fork: (fork.level + bool(fork.turn)) ** 2.0 for fork in every_fork}
        order, twinned = list(weighted_order(open_forks, rng)), set[int]()
        for fork in order:
            if len(twinned) >= wanted:
                return
            if fork.dialog.id in twinned:
                continue
            others = [other for other in order if other.dialog.id not in twinned and other.dialog is not fork.dialog]
            most = max(1, due - 1 - len(twinned))  # the last ones come singly, so that any number can be taken
            scenes = (self._twin_scene(edit, fork, others, most) for edit in self._edits(fork, rng))
            if found := next(filter(None, scenes), None):
                twinned.update(found.last_turns)
                yield found

    def _edits(self, fork: Fork, rng: random.Random) -> Iterator[Edit]:
        editor = self._editor
        for kind in weighted_order(KINDS, rng):
            proposals = list(editor.proposals(kind, fork.pivots, fork.changeable))
            rng.shuffle(proposals)
            proposals.sort(key=editor.size_change)
            yield from islice(
                (edit for edit in proposals if fork.might_part(edit.items) and editor.applied(edit)), TRIES
            )

    def _twin_scene(self, edit: Edit, fork: Fork, others: Sequence[Fork], most: int) -> TwinScene | None:
        """If the edit gives this fork a twin. Each picture is dear, so it also serves all the others that it can."""
        twin_id, arrangement = f"{self._scene.id}-twin{fork.dialog.id}", self._editor.applied(edit)
        assert arrangement is not None
        scene, shot = self._studio.stored_scene(self._scene.seed, twin_id, arrangement), dict[str, View]()

        def serves(each: Fork) -> bool:
            for view in map(self._views.__getitem__, sorted(each.views.keys() - shot.keys())):
                assert view.camera is not None
                shot[view.id] = scene.shot(view.camera, twin_view(twin_id, view.id)).view
            return each.twin(shot, edit.items, self._seed, 0) is not None

        if not serves(fork):
            return None
        served = {fork.dialog.id: fork}
        for other in others:
            if len(served) < most and other.dialog.id not in served and other.might_part(edit.items) and serves(other):
                served[other.dialog.id] = other
        return TwinScene(
            id=twin_id,
            edit=edit,
            views=tuple(sorted({view for each in served.values() for view in each.views})),
            last_turns={original: served[original].turn for original in sorted(served)},
        )


def twin_dialogs(
    simulator: Simulator,
    twin: TwinScene,
    originals: Mapping[int, Dialog],
    views: Mapping[str, View],
    seed: int,
    first_id: int,
) -> Iterator[Dialog]:
    """`views` are those of both scenes."""
    changed = {view: views[twin_view(twin.id, view)] for view in twin.views}
    for index, (original, turn) in enumerate(twin.last_turns.items(), first_id):
        fork = next(fork for fork in forks(simulator, originals[original], views) if fork.turn == turn)
        dialog = fork.twin(changed, twin.edit.items, seed, index)
        assert dialog is not None, "it was chosen because it makes a twin"
        yield dialog
