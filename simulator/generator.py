"""Dialogs from views: self-play gives each a flow, and the domain's language gives the flow its words."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from ontology.dialog import Dialog, Turn
from ontology.domain import Domain
from ontology.flow import Flow
from ontology.light import light, light_json
from ontology.splits import HeldOut
from ontology.streams import stream
from ontology.view import View
from simulator.dialog.noise import Channel
from simulator.dialog.selfplay import play_flow
from simulator.dialog.shopper import Visit
from simulator.language import WeightedGrammar, language_of
from simulator.perception.scene import PerceivedScene
from simulator.perception.statistics import CatalogStatistics
from simulator.settings import DialogSettings, goal_successors

FEATURED = 6.0  # how much likelier a held-out phrase family is in its own split

_Turn, _Dialog = light(Turn), light(Dialog)


class Simulator:
    def __init__(self, domain: Domain, settings: DialogSettings, held_out: Mapping[str, HeldOut]) -> None:
        self.domain, self.settings, self.held_out = domain, settings, held_out
        self.statistics, self.language = CatalogStatistics(domain), language_of(domain)
        self.channel = Channel(self.statistics, settings.noise)
        self.grammar = cache(self._grammar)
        self._successors = goal_successors(settings.transitions)
        self._latest: tuple[tuple[View, ...], PerceivedScene] | None = None

    def dialog(self, views: Sequence[View], seed: int, index: int, split: str) -> Dialog:
        """Dialog `index` of `seed`, set in the scene that these views show."""
        return self.dialogs(views, seed, (index,), split)[0]

    def dialogs(self, views: Sequence[View], seed: int, indexes: Iterable[int], split: str) -> list[Dialog]:
        """The same dialogs as `dialog` gives."""
        return list(map(Dialog.model_validate_json, self.dialogs_as_json(views, seed, indexes, split)))

    def dialogs_as_json(self, views: Sequence[View], seed: int, indexes: Iterable[int], split: str) -> list[bytes]:
        """Much quicker than making the records. Wording many flows in a row is quicker than wording each at once."""
        visit = self.visit(views, split)
        flows = {index: play_flow(visit, self.channel, seed, index) for index in indexes}
        return [light_json(self._worded(flow, seed, index, split)) for index, flow in flows.items()]

    def visit(self, views: Sequence[View], split: str) -> Visit:
        known = self._latest is not None and self._latest[0] == tuple(views)
        scene = self._latest[1] if self._latest and known else PerceivedScene(self.statistics, views)
        self._latest = tuple(views), scene  # views that were read again are equal, but slow to compare
        withheld = tuple(held_out for name, held_out in self.held_out.items() if name != split)
        return Visit(scene, self.settings, self._successors, withheld)

    def forget_scene(self) -> None:
        """Frees what was worked out for the latest scene."""
        self._latest = None

    def _worded(self, flow: Flow, seed: int, index: int, split: str) -> Dialog:
        rng, language = stream(seed, "wording", index), self.language
        shoppers, assistants = self.grammar(split, flow.style), self.grammar(split)
        turns = []
        for turn in flow.turns:
            said, heard = language.shopper_says(turn.user, turn.heard, shoppers, rng)
            turns.append(
                _Turn(
                    view=turn.view,
                    goal=turn.goal,
                    user=said,
                    assistant=language.assistant_says(turn.assistant, assistants, rng),
                    call=turn.call,
                    state=turn.state,
                    matched=turn.user.matched,
                    heard=heard,
                    level=turn.level,
                )
            )
        return _Dialog(
            id=index,
            domain=self.domain.name,
            scene=flow.scene,
            split=split,
            style=flow.style,
            needs=flow.needs,
            goals=flow.goals,
            turns=tuple(turns),
        )

    def _grammar(self, split: str, style: str = "") -> WeightedGrammar:
        """The assistant has no style."""
        weights = dict(self.domain.grammar.styles.get(style, {}))
        for name, held_out in self.held_out.items():
            for family in held_out.phrases:
                weights[family] = weights.get(family, 1) * (FEATURED if name == split else 0)
        return WeightedGrammar(self.domain.grammar, weights)
