"""The shop as an environment, in Gymnasium's convention."""

from collections.abc import Mapping
from copy import copy
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import orjson
from msgspec.structs import replace

from ontology.acts import Intent
from ontology.dialog import Utterance
from ontology.domain import NEUTRAL, read_grammar
from ontology.flow import Move
from ontology.light import validated
from ontology.records import InputError, parse_record
from ontology.streams import stream
from scenetalk.corpus.manifest import MANIFEST, PlannedScene
from scenetalk.corpus.reader import CACHED_SCENES, Corpus
from scenetalk.formats.pictures import boxes_of
from scenetalk.play.catalog import Catalog
from scenetalk.play.judging import MOST_VALUES, Judge, Ruling, can_be_met
from scenetalk.play.records import (
    Action,
    Episode,
    HistoryEntry,
    Meaning,
    Observation,
    PlayedGoal,
    PlayedTurn,
    Result,
)
from simulator import (
    ENDS_GOAL,
    GOAL_OF,
    DialogSettings,
    JudgedReply,
    Judgement,
    LiveShopper,
    Simulator,
    Visit,
)
from simulator.language import Language

PATIENCE, MOST_PATIENCE = 5, 20
TURN, WRONG_ITEM, GIVING_UP = -1, -20, -10
FALSE_FACT, SILENCE = -20, -3  # a lie ends a goal, so it must cost more than failing to answer does
FIRST_UNASKED, FURTHER_UNASKED = -1, -5  # to add a price is a small thing, but to recite is to dodge the question
REWARDS: dict[Judgement, int] = {
    "served": 10,
    "misinformed": -5,
    "wrong": -5,
    "unanswered": -5,
    "malformed": -5,
    "no": -1,
}
QUOTED = 300  # characters of a malformed reply that are kept

Info = dict[str, Any]


class ShopEnv:
    """Episodes in the scenes of one split: by default `devtest`, or all of them in a corpus that has none.

    With `meanings`, an observation also has the shopper's words parsed, for those who study dialog policy alone.
    With that or `search_looks`, the catalog also searches what can be seen, so that nobody needs to look.
    """

    def __init__(
        self,
        corpus: Corpus | Path | str,
        *,
        split: str | None = None,
        noise: float = 0,
        patience: int = PATIENCE,
        meanings: bool = False,
        search_looks: bool = False,
    ) -> None:
        self.corpus = corpus if isinstance(corpus, Corpus) else Corpus(corpus)
        self.noise, self.patience, self.meanings = noise, patience, meanings
        self.search_looks = search_looks
        if not 1 <= patience <= MOST_PATIENCE:
            raise InputError(f"patience is {patience}; give from 1 to {MOST_PATIENCE} turns")
        self._settings = settings_of(self.corpus, {"noise": noise})
        scenes = self.corpus.manifest.original_scenes
        self.scenes = [scene for scene in scenes if scene.split == (split or "devtest")]
        if split and not self.scenes:
            splits = ", ".join(dict.fromkeys(scene.split for scene in scenes))
            raise InputError(f'{self.corpus.path}: no scene is in the split "{split}"; name one of {splits}')
        self.scenes = self.scenes or list(scenes)
        self.simulator = cache(partial(simulator_for, self.corpus, self._settings))
        self._visit = lru_cache(CACHED_SCENES)(self._visit_to)
        self._seeds = stream(0, "episodes")
        self._playing = False

    @property
    def split(self) -> str:
        """Of the episode under way."""
        return self._scene.split

    @property
    def _language(self) -> Language:
        return self.simulator(self._scene.domain).language

    def scene_of(self, seed: int) -> PlannedScene:
        return stream(seed, "scene").choice(self.scenes)

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[Observation, Info]:
        """The same seed gives the same episode. With none, the next seed is drawn from the last one given."""
        if seed is None:
            seed = self._seeds.getrandbits(32)
        else:
            seed, self._seeds = int(seed), stream(int(seed), "episodes")
        self._scene = scene = self.scene_of(seed)
        self.shopper = LiveShopper(self._visit(scene), seed)
        self._turns: list[PlayedTurn] = []
        self._goals: list[PlayedGoal] = []
        self._playing = True
        opening = self.shopper.next_move(None)
        assert opening is not None
        return self._hear(opening, None), {"seed": seed}

    def step(self, action: object) -> tuple[Observation, float, bool, bool, Info]:
        """Episodes end by themselves, so none is truncated. At the end, `info["episode"]` has the transcript."""
        if not self._playing:
            raise RuntimeError("no episode is under way; call reset()")
        turn, ruling = self._play(action)
        self._turns.append(turn)
        info: Info = {"verdict": turn.verdict, "fault": turn.fault}
        ends_goal, reply = turn.verdict in ENDS_GOAL, turn.reply
        objects = reply.objects if reply and not ruling.declines else ()
        if ends_goal or not self._turns_left:
            self._finish_goal(turn, objects)
        judged = JudgedReply(turn.verdict, reply.act, objects) if reply else JudgedReply(turn.verdict)
        if (ends_goal or self._turns_left) and (move := self.shopper.next_move(judged)):
            return self._hear(move, None if ends_goal else turn.verdict), turn.reward, False, False, info
        self._playing = False
        info["episode"] = episode = self._episode()
        return self._observe(episode.farewell), turn.reward, True, False, info

    def fork(self) -> "ShopEnv":
        """One for another episode at the same time, which shares what this has worked out."""
        return copy(self)

    def close(self) -> None:
        """Nothing is held open."""

    def _visit_to(self, scene: PlannedScene) -> Visit:
        views = [self.corpus.view(view) for view in self.corpus.manifest.views[scene.id]]
        return self.simulator(scene.domain).visit(views, scene.split)

    def _say(self, move: Move, garbled: Move | None) -> tuple[Utterance, Utterance | None]:
        grammar = self.simulator(self._scene.domain).grammar(self.split, self.shopper.style)
        said, heard = self._language.shopper_says(move, garbled, grammar, self.shopper.rng)
        return validated(said), validated(heard) if heard else None

    def _hear(self, move: Move, reacts_to: Judgement | None) -> Observation:
        if reacts_to is None:
            self._turns_left = self.patience
        rng = stream(self.shopper.seed, "noise", len(self._goals), self._turns_left)
        garbled = self.simulator(self._scene.domain).channel.garble(move, rng)
        self._said, self._heard = self._say(move, garbled)
        observation = self._observe((self._heard or self._said).text)
        if self.meanings:
            heard = (garbled or move).as_heard()
            heard = replace(heard, descriptions=tuple(map(validated, heard.descriptions)))
            observation["meaning"] = Meaning(heard, reacts_to, copy(self.shopper.ground), self._turns_left)
        return observation

    def _observe(self, text: str) -> Observation:
        ground = self.shopper.ground
        view, self._catalog = ground.in_view.view, Catalog(ground, self._language, self.search_looks or self.meanings)
        return {
            "text": text,
            "history": [line for turn in self._turns for line in _lines_of(turn)],
            "view": view.id,
            "picture": self.corpus.picture(view.id),
            "size": view.frame_size,
            "boxes": boxes_of(view),
            "cart": list(ground.cart),
            "catalog": self._catalog,
        }

    def _play(self, given: object) -> tuple[PlayedTurn, Ruling]:
        goal, ground = self.shopper.goal, self.shopper.ground
        action, fault, wrong_items = None, None, tuple[int, ...]()
        try:
            action = self._parsed(given)
        except InputError as error:
            fault = f"{error}. It was: {given!r:.{QUOTED}}"
        if action and action.act is Intent.CONFIRM_ADD_TO_CART:
            added = tuple(id_ for id_ in action.objects if id_ not in ground.cart)
            asked = goal.request.objects if goal.request.intent is Intent.REQUEST_ADD_TO_CART else ()
            wrong_items, ground.cart = tuple(id_ for id_ in added if id_ not in asked), ground.cart + added
        ruling = Judge(goal, ground, self._language).rule_on(action) if action else Ruling("malformed")
        self._turns_left -= 1
        gives_up = not self._turns_left and ruling.verdict not in ENDS_GOAL
        asks = action is not None and action.act is Intent.REQUEST_DISAMBIGUATE
        turn = PlayedTurn(
            view=ground.in_view.view.id,
            goal=len(self._goals),
            user=self._said,
            heard=self._heard.text if self._heard else None,
            reply=action,
            fault=fault,
            calls=tuple(self._catalog.calls),
            verdict=ruling.verdict,
            wrong_items=wrong_items,
            misfits=ruling.misfits,
            belied=ruling.belied,
            unasked_facts=sum(ruling.unasked),
            needless=asks and not self._heard and not self._said.ambiguous_mention,
            reward=_worth(ruling) + WRONG_ITEM * len(wrong_items) + GIVING_UP * gives_up,
        )
        return turn, ruling

    def _parsed(self, given: object) -> Action:
        try:
            action = parse_record(Action, orjson.loads(given) if isinstance(given, str) else given, "reply")
        except orjson.JSONDecodeError as error:
            raise InputError("reply: not JSON") from error
        seen = {one.id for view in {turn.view for turn in self._turns} for one in self.corpus.view(view).objects}
        seen.update(self.shopper.ground.in_view.ids)
        if unseen := [id_ for id_ in action.objects if id_ not in seen]:
            raise InputError(f"reply: objects: no box has had the id {unseen[0]}")
        if self._language.values_in(action.text) > MOST_VALUES:
            raise InputError(f"reply: text: has more than {MOST_VALUES} numbers and values")
        return action

    def _finish_goal(self, last: PlayedTurn, objects: tuple[int, ...]) -> None:
        goal, ground = self.shopper.goal, self.shopper.ground
        possible = (last.verdict == "served" and bool(objects)) or can_be_met(goal, ground)
        result: Result = "misinformed" if last.verdict == "misinformed" else "gave_up"
        if last.verdict == "served":
            spoiled = any(turn.wrong_items for turn in self._turns if turn.goal == last.goal)
            result = "spoiled" if spoiled else "met" if possible else "declined"
        self._goals.append(PlayedGoal(kind=GOAL_OF[goal.request.intent], can_be_met=possible, result=result))

    def _episode(self) -> Episode:
        shopper, scene = self.shopper, self._scene
        return Episode(
            seed=shopper.seed,
            domain=scene.domain,
            scene=scene.id,
            split=scene.split,
            style=shopper.style,
            goals=tuple(self._goals),
            turns=tuple(self._turns),
            farewell=self._say(shopper.farewell(content=self._goals[-1].result != "gave_up"), None)[0].text,
        )


def settings_of(corpus: Corpus, changes: Mapping[str, Any]) -> DialogSettings:
    settings = parse_record(DialogSettings, corpus.manifest.settings.dialog, f"{MANIFEST}: settings.dialog")
    return parse_record(DialogSettings, dict(settings) | dict(changes), "options")


def simulator_for(corpus: Corpus, settings: DialogSettings, name: str) -> Simulator:
    domain = corpus.domains[name]
    # A corpus stores the grammar that worded its dialogs, which need not have the rules of live play.
    grammar = domain.grammar.model_copy(update={"rules": read_grammar(NEUTRAL).rules | domain.grammar.rules})
    return Simulator(domain.model_copy(update={"grammar": grammar}), settings, corpus.manifest.settings.held_out)


def _worth(ruling: Ruling) -> int:
    unasked = sum(FIRST_UNASKED + FURTHER_UNASKED * (count - 1) for count in ruling.unasked)
    return TURN + REWARDS.get(ruling.verdict, 0) + FALSE_FACT * len(ruling.belied) + unasked + SILENCE * ruling.silent


def _lines_of(turn: PlayedTurn) -> tuple[HistoryEntry, HistoryEntry]:
    answer: HistoryEntry = {"speaker": "assistant", "text": ""}
    if reply := turn.reply:
        answer = {"speaker": "assistant", "text": reply.text, "act": reply.act.value, "objects": list(reply.objects)}
    return {"speaker": "shopper", "text": turn.heard or turn.user.text}, answer
