"""The simulated shopper: the one loop that takes it from goal to goal, in a corpus and in live play."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

from ontology.acts import Intent
from ontology.dialog import GoalKind
from ontology.flow import Move, Purpose, Reaction
from ontology.splits import HeldOut
from simulator.dialog.goals import next_request, pressing_request, raised
from simulator.dialog.goals.challenges import challenging_need, correction
from simulator.dialog.mind import Mind
from simulator.dialog.needs import NeedSampler
from simulator.dialog.user_goal import UserGoal
from simulator.draws import any_of, draw, weighted_order
from simulator.perception.scene import PerceivedScene
from simulator.reference.common_ground import CommonGround
from simulator.reference.describer import Describer
from simulator.settings import DialogSettings, Successors

AnyReply = TypeVar("AnyReply")

ANSWERS_IN_KIND = 0.7
TURNS_FOR_A_NEED = 4
MOST_NEEDS = 3
GOAL_OF: dict[Intent, GoalKind] = {
    Intent.REQUEST_GET: "browse",
    Intent.INFORM_REFINE: "refine",
    Intent.ASK_GET: "ask",
    Intent.INFORM_GET: "similar",
    Intent.REQUEST_COMPARE: "compare",
    Intent.REQUEST_ADD_TO_CART: "add_to_cart",
}


class Visit(NamedTuple):
    """What all the shoppers of a scene start from."""

    scene: PerceivedScene
    settings: DialogSettings
    successors: Successors
    withheld: Sequence[HeldOut]


class Shopper(ABC, Generic[AnyReply]):
    """It has a style, a first view and perhaps a second. A subclass says what it makes of a reply."""

    goal: UserGoal

    def __init__(self, visit: Visit, rng: random.Random) -> None:
        scene, settings = visit.scene, visit.settings
        self.settings, self.rng, self.domain = settings, rng, scene.appearance.domain
        self.style = any_of(sorted(self.domain.grammar.styles), rng)
        walks = rng.random() < settings.two_views and scene.walks
        first, *self._views_ahead = scene.walk(settings.views, rng) if walks else [any_of(scene.views, rng)]
        self.ground = CommonGround(scene.appearance, first)
        self.describer = Describer(self.ground, rng, settings.sparing, settings.anchor_chain)
        goals = set(chain.from_iterable(visit.successors.values()))
        self.mind = Mind(self.describer, NeedSampler(self.ground, visit.withheld, rng), settings, goals)
        self.goals_raised = 0
        self._successors, self._latest_goal = visit.successors, "start"
        self._said_it_would_leave = False

    @abstractmethod
    def respond(self, reply: AnyReply) -> Move | Reaction | None:
        """A move that keeps the goal open or, if the goal is over, what the next request may react to."""

    @abstractmethod
    def turns_left(self) -> int: ...

    def next_move(self, reply: AnyReply | None) -> Move | None:
        """One step of the goal loop. `reply` is None at the start, and the move is None when the shopper leaves."""
        response = Reaction.ARRIVAL if reply is None else self.respond(reply)
        move = response if isinstance(response, Move) else self.open_goal(response) if self.turns_left() else None
        if move and move.objection:
            move.turned_down = self.ground.appearance.noun(move.objection.objects[0])
        if move and (objects := move.objects):
            move.topic = self.ground.appearance.noun(objects[0])
        elif move:
            move.topic = next((str(one.value) for one in self.mind.search if one.slot == self.domain.noun), None)
        return move

    def open_goal(self, reaction: Reaction | None) -> Move | None:
        mind, in_view = self.mind, self.ground.in_view
        mind.may_be_ambiguous, unmet = self.turns_left() > 1, mind.pursuit
        request = correction(mind, self.goal.request) if mind.may_challenge and self.goals_raised else None
        request = request or pressing_request(mind)
        if request is None and mind.pursuit:
            request = self._next_in_graph()
        if request is None:
            if mind.pursuit:
                mind.give_up()
            if (request := self._new_need()) is None:
                return None
            reaction = Reaction.NEED_GIVEN_UP if unmet else reaction
        self._latest_goal = GOAL_OF[request.intent]
        if self._latest_goal == "add_to_cart" and mind.is_a_compromise(request.objects):
            reaction = Reaction.COMPROMISE
        elif self._latest_goal == "add_to_cart" and reaction is Reaction.FACTS:
            reaction = Reaction.GOOD_NEWS
        if request.purpose is not Purpose.PREFERENCE:
            has_moved = self.ground.in_view is not in_view and reaction not in (
                Reaction.NEED_GIVEN_UP,
                Reaction.NEVER_UNDERSTOOD,
            )
            request.reaction = Reaction.NEW_VIEW if has_moved else reaction
        self.goal = UserGoal.behind(request, mind.search)
        self._said_it_would_leave = request.last_try
        self.goals_raised += 1
        return request

    def _next_in_graph(self) -> Move | None:
        """The graph weighs the goals that make sense."""
        goals: Iterable[str] = weighted_order(self._successors.get(self._latest_goal, {}), self.rng)
        if self.mind.pursuit and self.turns_left() <= 2:
            goals = sorted(goals, key="add_to_cart".__ne__)
        elif not self.mind.pursuit and self._latest_goal not in ("start", "add_to_cart"):
            goals = sorted(goals, key="add_to_cart".__eq__)  # one who was just let down buys nothing unseen
        for goal in goals:
            if goal != "end" and (request := next_request(self.mind, goal)):
                return request
        return None

    def _new_need(self) -> Move | None:
        """Its first request, or None if the shopper leaves."""
        weights = self._successors.get(self._latest_goal, {"end": 1})
        if "end" in weights:
            is_content = bool(self.ground.cart) or self._said_it_would_leave or len(self.mind.pursuits) > 1
            may_leave = is_content and self.goals_raised >= self.settings.min_goals and not self._views_ahead
            has_time = self.turns_left() >= TURNS_FOR_A_NEED and len(self.mind.pursuits) < max(
                MOST_NEEDS, self.settings.views
            )
            has_time = has_time or self.goals_raised < self.settings.min_goals
            if len(weights) == 1 or not has_time or (may_leave and draw(weights, self.rng) == "end"):
                return None
        if self._views_ahead and self.goals_raised:
            self.ground.move_to(self._views_ahead.pop(0))
        challenge = raised(self.mind, challenging_need(self.mind)) if self.mind.may_challenge else None
        return challenge or self._next_in_graph() or next_request(self.mind, "browse")

    def answer(self, question: Move) -> Move:
        """Mostly in the assistant's own terms, if it named the options."""
        own = self.mind.answer
        named = tuple(option for option in question.options if option.objects == own[0].objects)
        return Move(
            Intent.INFORM_DISAMBIGUATE,
            targets=named if named and not own[0].description.without and self.rng.random() < ANSWERS_IN_KIND else own,
        )
