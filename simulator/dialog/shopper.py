"""The simulated shopper: an agenda of goals, and the one loop that pursues them, in a corpus and in live play."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from ontology.acts import Intent
from ontology.dialog import GoalKind
from ontology.flow import Move, Purpose, Reaction, Reference
from ontology.slots import Constraint
from ontology.splits import HeldOut
from simulator.dialog.picking import Picker
from simulator.dialog.searching import Searcher, updated, wanting
from simulator.dialog.user_goal import UserGoal
from simulator.draws import draw, weighted_order
from simulator.perception.scene import PerceivedScene
from simulator.perception.views import PerceivedView
from simulator.reference.common_ground import CommonGround
from simulator.reference.describer import Describer
from simulator.settings import DialogSettings, Successors

AnyReply = TypeVar("AnyReply")

# The shopper's interest in an object. All that nobody has spoken of share the first two.
IN_STRANGERS, IN_BUYING_STRANGERS = 5, 1.5
IN_NEARBY, IN_FOCUS, IN_SPOKEN_OF, IN_SETTLED = 1.2, 7.0, 2.0, 0.1
WITHOUT_RIVAL = 0.05  # scales the interest in comparing the only one of its sort
WORTH_MATCHING = 0.3  # nobody asks for the same pattern as a plain shirt
ABOUT_TWO = {"ask": 0.1, "add_to_cart": 0.22}
ANSWERS_IN_KIND = 0.7
GOAL_OF: dict[Intent, GoalKind] = {
    Intent.REQUEST_GET: "browse",
    Intent.INFORM_REFINE: "refine",
    Intent.ASK_GET: "ask",
    Intent.INFORM_GET: "similar",
    Intent.REQUEST_COMPARE: "compare",
    Intent.REQUEST_ADD_TO_CART: "add_to_cart",
}


def draw_agenda(successors: Successors, settings: DialogSettings, rng: random.Random) -> list[str]:
    """A walk over the transition graph, as a stack: the first goal is last."""
    walk: list[str] = []
    goal = "start"
    while len(walk) < settings.max_turns:
        weights = dict(successors[goal])
        if len(walk) < settings.min_goals and len(weights) > 1:
            weights.pop("end", None)
        goal = draw(weights, rng)
        if goal == "end":
            break
        walk.append(goal)
    return walk[::-1]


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
        self.style = rng.choice(sorted(self.domain.grammar.styles))
        self._next_view: PerceivedView | None = None
        if rng.random() < settings.two_views and scene.walks:
            first, self._next_view = rng.choice(scene.walks)
        else:
            first = rng.choice(scene.views)
        self.ground = CommonGround(scene.appearance, first)
        self.describer, self.searcher = Describer(self.ground, rng), Searcher(self.ground, visit.withheld, rng)
        self.agenda = draw_agenda(visit.successors, settings, rng)
        self.constraints: tuple[Constraint, ...] = ()
        self.goals_raised = 0
        self._goals_before_moving = rng.randint(1, max(1, min(4, len(self.agenda) - 1)))
        self._goals = {goal for row in visit.successors.values() for goal in row}
        self._failures = 0  # of the current search, in a row
        self._answer: tuple[Reference, ...] = ()
        self._told: dict[str, set[int]] = {}  # by slot
        self._sought_like: set[int] = set()
        self._compared: set[int] = set()

    @abstractmethod
    def respond(self, reply: AnyReply) -> Move | Reaction | None:
        """A move that keeps the goal open or, if the goal is over, what the next request may react to."""

    @abstractmethod
    def turns_left(self) -> int: ...

    def next_move(self, reply: AnyReply | None) -> Move | None:
        """One step of the goal loop. `reply` is None at the start, and the move is None when the shopper leaves."""
        response = Reaction.ARRIVAL if reply is None else self.respond(reply)
        if isinstance(response, Move):
            move = response
        elif self.agenda and self.turns_left():
            move = self.open_goal(response)
        else:
            return None
        if move.targets:
            move.topic = self.ground.appearance.noun(move.objects[0])
        elif self.constraints:
            move.topic = str(self.constraints[0].value)
        return move

    def open_goal(self, reaction: Reaction | None) -> Move:
        if self._next_view and self.goals_raised >= self._goals_before_moving:
            self.ground.move_to(self._next_view)
            self._next_view, reaction = None, Reaction.NEW_VIEW
        request = self._request(may_be_ambiguous=self.turns_left() > 1)
        request.reaction = reaction
        self.goal = UserGoal.behind(request, self.constraints)
        self.goals_raised += 1
        return request

    def _request(self, may_be_ambiguous: bool) -> Move:
        """Pops the next goal. One that the view or the history cannot support becomes a fresh search."""
        goal = self.agenda.pop()
        if goal == "add_to_cart" and "ask" in self._goals and self.rng.random() < self.settings.second_thoughts:
            self.agenda.append(goal)
            goal = "ask"
        if goal == "refine":
            move = self.searcher.refine(self.constraints, self._failures) if self.constraints else None
        else:
            move = None if goal == "browse" else self._about_objects(goal, may_be_ambiguous)
        move = move or self.searcher.browse(opening=not self.goals_raised)
        if move.intent is Intent.INFORM_REFINE:
            self.constraints = updated(self.constraints, move.constraints, move.dropped)
        elif move.intent in (Intent.REQUEST_GET, Intent.INFORM_GET):
            self.constraints = move.constraints if move.intent is Intent.REQUEST_GET else ()
        return move

    def answer(self, question: Move) -> Move:
        """Mostly in the assistant's own terms, if it named the options."""
        named = tuple(option for option in question.options if option.objects == self._answer[0].objects)
        targets = named if named and self.rng.random() < ANSWERS_IN_KIND else self._answer
        return Move(Intent.INFORM_DISAMBIGUATE, targets=targets)

    def take_in(self, request: Move, reply: Move) -> Reaction:
        """Learns from the reply that ended a goal."""
        for fact in reply.facts:
            self._told.setdefault(fact.slot, set()).update(fact.objects)
        if request.intent in (Intent.REQUEST_GET, Intent.INFORM_REFINE):
            earlier = self._failures if request.intent is Intent.INFORM_REFINE else 0
            self._failures = 0 if reply.targets else earlier + 1
            if reply.purpose is Purpose.OUT_OF_SIGHT:
                self.constraints = ()  # it exists, so asking for less would not help
            can_relax = self._failures and self.searcher.can_loosen(self.constraints) and "refine" in self._goals
            if can_relax and self.agenda[-1:] != ["refine"] and self.rng.random() < self.settings.relax:
                self.agenda.append("refine")
        if not reply.targets:
            return Reaction.NOTHING_FOUND
        if reply.intent is Intent.CONFIRM_ADD_TO_CART:
            return Reaction.PURCHASE
        return Reaction.FACTS if reply.facts else Reaction.OFFER

    def _about_objects(self, goal: str, may_be_ambiguous: bool) -> Move | None:
        two = goal == "compare" or self.rng.random() < ABOUT_TWO.get(goal, 0)
        picker = Picker(self.describer, self.settings, self.interest(goal))
        pick = picker.pick(2 if two else 1, may_be_ambiguous)
        if pick is None:
            return None
        self._answer = pick.answer
        move = Move(Intent.REQUEST_ADD_TO_CART, targets=pick.references, matched=pick.matched)
        if goal == "ask":
            move.intent = Intent.ASK_GET
            move.requested = self._questions(move.objects, draw({1: 62, 2: 34, 3: 4}, self.rng))
            return move if move.requested else None
        if goal == "compare":
            move.intent = Intent.REQUEST_COMPARE
            self._compared.update(move.objects)
            questions = self._questions(move.objects, 2)
            move.requested = questions[: draw({0: 30, 1: 52, 2: 18}, self.rng)]
            return move if questions else None
        return self._similar(move) if goal == "similar" else move

    def interest(self, goal: str) -> dict[int, float]:
        """Most of all what was just spoken of, then what came up before, then anything plain to see."""
        ground = self.ground
        strangers = ground.in_view.plain - ground.spoken_of
        shared = IN_BUYING_STRANGERS if goal == "add_to_cart" else IN_STRANGERS
        interest = dict.fromkeys(sorted(strangers), shared / max(1, len(strangers)))
        for near in ground.spoken_of & ground.in_view.plain:  # the eye wanders to what hangs nearby
            for id_, _ in ground.in_view.anchors_of(near):
                if id_ in strangers:
                    interest[id_] = IN_NEARBY
        for id_ in sorted(ground.spoken_of):
            interest[id_] = IN_FOCUS if id_ in ground.focus else IN_SPOKEN_OF
            if id_ in ground.cart or (goal == "compare" and id_ in self._compared):
                interest[id_] = IN_SETTLED
        if goal == "compare":
            eligible = strangers | ground.spoken_of
            for same_sort in ground.appearance.by_noun.values():
                if len(rivals := same_sort & eligible) == 1:
                    interest[min(rivals)] *= WITHOUT_RIVAL
        for id_ in ground.cart if goal == "add_to_cart" else self._sought_like if goal == "similar" else ():
            interest.pop(id_, None)
        return interest

    def _questions(self, objects: Sequence[int], most: int) -> tuple[str, ...]:
        """Slots that cannot be seen, apply to all these objects, and have not been told for all of them."""
        hidden = self.searcher.statistics.hidden_slots(frozenset(map(self.ground.appearance.noun, objects)))
        weights = {
            name: 3.0 if slot.better == "lower" else 1.5 if slot.searchable else 0.5
            for name, slot in hidden.items()
            if name not in self._told or not self._told[name].issuperset(objects)
        }
        return tuple(name for name, _ in zip(weighted_order(weights, self.rng), range(most), strict=False))

    def _similar(self, move: Move) -> Move:
        (referent,) = move.objects
        self._sought_like.add(referent)
        move.intent = Intent.INFORM_GET
        noun = wanting(self.domain.noun, self.ground.appearance.noun(referent))
        way = draw({"sort": 3, "shared": 4, "twist": 3}, self.rng)
        if way == "shared":
            slots = self.domain.slots
            shareable = [
                name
                for name in self.searcher.statistics.slots_of(str(noun.value))
                if slots[name].searchable
                and not slots[name].hidden_when
                and self.ground.appearance.salience(referent, name) > WORTH_MATCHING
                and (slots[name].kind == "category" or slots[name].visible)
            ]
            if shareable:
                move.requested = (self.rng.choice(shareable),)
        elif way == "twist":
            for twist in self.searcher.extras((noun,), opening=not self.ground.spoken_of):
                own = self.ground.appearance.seen_values(referent, twist.slot)
                if not any(str(twist.value) in value or value in str(twist.value) for value in own):
                    move.constraints = (twist,)
                    break
        return move
