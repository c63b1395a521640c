"""The simulated shopper: an agenda of goals, each turned into a request when its time comes."""

import random
from collections.abc import Mapping, Sequence

from ontology.acts import Intent
from ontology.dialog import GoalKind
from ontology.slots import Constraint
from simulator.describer import Describer
from simulator.draws import draw, weighted_order
from simulator.moves import Move, Reference
from simulator.picking import Picker
from simulator.searching import Searcher, updated, wanting
from simulator.settings import DialogSettings

Successors = Mapping[str, Mapping[str, float]]

NEARBY = 1.2
WORTH_MATCHING = 0.3  # nobody asks for the same pattern as a plain shirt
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


def lead_after(reply: Move) -> str:
    """The rule with which the shopper may react to the reply that ended a goal."""
    if not reply.targets:
        return "lead.nothing"
    if reply.intent is Intent.CONFIRM_ADD_TO_CART:
        return "lead.added"
    return "lead.told" if reply.facts else "lead.offered"


class Shopper:
    def __init__(self, successors: Successors, describer: Describer, searcher: Searcher, settings: DialogSettings):
        self.describer, self.searcher, self.settings = describer, searcher, settings
        self.ground, self.rng, self.domain = describer.ground, describer.rng, searcher.domain
        self.agenda = draw_agenda(successors, settings, self.rng)
        self.constraints: tuple[Constraint, ...] = ()
        self._goals = {goal for row in successors.values() for goal in row}
        self._opening = True
        self._failures = 0  # of the current search, in a row
        self._answer: tuple[Reference, ...] = ()
        self._told: dict[str, set[int]] = {}  # by slot
        self._sought_like: set[int] = set()
        self._compared: set[int] = set()

    def request(self, may_be_ambiguous: bool) -> Move:
        """Pops the next goal. One that the view or the history cannot support becomes a fresh search."""
        goal = self.agenda.pop()
        if goal == "add_to_cart" and "ask" in self._goals and self.rng.random() < self.settings.second_thoughts:
            self.agenda.append(goal)
            goal = "ask"
        if goal == "refine":
            move = self.searcher.refine(self.constraints, self._failures) if self.constraints else None
        else:
            move = None if goal == "browse" else self._about_objects(goal, may_be_ambiguous)
        move = move or self.searcher.browse(self._opening)
        if move.intent is Intent.INFORM_REFINE:
            self.constraints = updated(self.constraints, move.constraints, move.dropped)
        elif move.intent in (Intent.REQUEST_GET, Intent.INFORM_GET):
            self.constraints = move.constraints if move.intent is Intent.REQUEST_GET else ()
        self._opening = False
        return move

    def answer(self, question: Move) -> Move:
        """Mostly in the assistant's own terms, if it named the options."""
        named = tuple(option for option in question.options if option.objects == self._answer[0].objects)
        targets = named if named and self.rng.random() < 0.7 else self._answer
        return Move(Intent.INFORM_DISAMBIGUATE, "answer", targets=targets)

    def wants_a_pair(self, move: Move) -> bool:
        """Whether the thing that the move is about comes as a pair."""
        if move.targets:
            return move.objects[0] in self.ground.appearance.pairs
        return any(self.domain.slots[self.domain.noun].is_pair(str(noun.value)) for noun in self.constraints[:1])

    def hear(self, request: Move, reply: Move) -> None:
        for fact in reply.facts:
            self._told.setdefault(fact.slot, set()).update(fact.objects)
        if request.intent in (Intent.REQUEST_GET, Intent.INFORM_REFINE):
            earlier = self._failures if request.intent is Intent.INFORM_REFINE else 0
            self._failures = 0 if reply.targets else earlier + 1
            if reply.rule == "out_of_sight":
                self.constraints = ()  # it exists, so asking for less would not help
            can_relax = self._failures and self.searcher.can_loosen(self.constraints) and "refine" in self._goals
            if can_relax and self.agenda[-1:] != ["refine"] and self.rng.random() < self.settings.relax:
                self.agenda.append("refine")

    def _about_objects(self, goal: str, may_be_ambiguous: bool) -> Move | None:
        two = goal == "compare" or self.rng.random() < {"ask": 0.1, "add_to_cart": 0.22}.get(goal, 0)
        picker = Picker(self.describer, self.settings, self.interest(goal))
        pick = picker.pick(2 if two else 1, may_be_ambiguous)
        if pick is None:
            return None
        self._answer = pick.answer
        move = Move(Intent.REQUEST_ADD_TO_CART, "cart", targets=pick.references, matched=pick.matched)
        if goal == "ask":
            move.intent, move.rule = Intent.ASK_GET, "ask"
            move.requested = self._questions(move.objects, draw({1: 62, 2: 34, 3: 4}, self.rng))
            return move if move.requested else None
        if goal == "compare":
            move.intent, move.rule = Intent.REQUEST_COMPARE, "compare"
            self._compared.update(move.objects)
            questions = self._questions(move.objects, 2)
            move.requested = questions[: draw({0: 30, 1: 52, 2: 18}, self.rng)]
            return move if questions else None
        return self._similar(move) if goal == "similar" else move

    def interest(self, goal: str) -> dict[int, float]:
        """Most of all what was just spoken of, then what came up before, then anything plain to see."""
        ground = self.ground
        strangers = ground.sight.plain - ground.spoken_of
        interest = dict.fromkeys(sorted(strangers), (1.5 if goal == "add_to_cart" else 5) / max(1, len(strangers)))
        for near in ground.spoken_of & ground.sight.plain:  # the eye wanders to what hangs nearby
            for id_, _ in ground.sight.anchors_of(near):
                if id_ in strangers:
                    interest[id_] = NEARBY
        for id_ in sorted(ground.spoken_of):
            interest[id_] = 7.0 if id_ in ground.focus else 2.0
            if id_ in ground.cart or (goal == "compare" and id_ in self._compared):
                interest[id_] = 0.1
        if goal == "compare":
            eligible = strangers | ground.spoken_of
            for same_sort in ground.appearance.by_noun.values():
                if len(rivals := same_sort & eligible) == 1:
                    interest[min(rivals)] *= 0.05
        for id_ in ground.cart if goal == "add_to_cart" else self._sought_like if goal == "similar" else ():
            interest.pop(id_, None)
        return interest

    def _questions(self, objects: Sequence[int], most: int) -> tuple[str, ...]:
        """Slots that cannot be seen, apply to all these objects, and have not been told for all of them."""
        hidden = self.searcher.market.hidden_slots(frozenset(map(self.ground.appearance.noun, objects)))
        weights = {
            name: 3.0 if slot.better == "lower" else 1.5 if slot.searchable else 0.5
            for name, slot in hidden.items()
            if name not in self._told or not self._told[name].issuperset(objects)
        }
        return tuple(name for name, _ in zip(weighted_order(weights, self.rng), range(most), strict=False))

    def _similar(self, move: Move) -> Move:
        (referent,) = move.objects
        self._sought_like.add(referent)
        move.intent, move.rule = Intent.INFORM_GET, "similar"
        noun = wanting(self.domain.noun, self.ground.appearance.noun(referent))
        way = draw({"sort": 3, "shared": 4, "twist": 3}, self.rng)
        if way == "shared":
            slots = self.domain.slots
            shareable = [
                name
                for name in self.searcher.market.slots_of(str(noun.value))
                if slots[name].searchable
                and not slots[name].hidden_when
                and self.ground.appearance.salience(referent, name) > WORTH_MATCHING
                and (slots[name].kind == "category" or slots[name].visible)
            ]
            if shareable:
                move.rule, move.requested = "similar.shared", (self.rng.choice(shareable),)
        elif way == "twist":
            for twist in self.searcher.extras((noun,), opening=not self.ground.spoken_of):
                own = self.ground.appearance.seen_values(referent, twist.slot)
                if not any(str(twist.value) in value or value in str(twist.value) for value in own):
                    move.rule, move.constraints = "similar.twist", (twist,)
                    break
        return move
