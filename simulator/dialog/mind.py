"""The shopper's state of mind: its needs, how far it has got with the open one, and what it knows."""

from collections.abc import Callable, Collection, Sequence
from itertools import compress, filterfalse, repeat

from ontology.acts import INQUIRIES, Intent
from ontology.dialog import Objection
from ontology.flow import Move, Purpose, Reaction, Reference
from ontology.slots import WISH, Constraint
from simulator.dialog.knowledge import Knowledge
from simulator.dialog.needs import NeedSampler, Pursuit
from simulator.dialog.picking import Picker
from simulator.dialog.searching import Search
from simulator.perception.fit import NOTHING
from simulator.reference.describer import Describer
from simulator.settings import DialogSettings

# Interest in an object. All the rivals on the shelf share the last.
IN_FOCUS, IN_CANDIDATE, IN_RIVALS = 5.0, 2.0, 14.0


class Mind:
    def __init__(self, describer: Describer, sampler: NeedSampler, settings: DialogSettings, goals: Collection[str]):
        self.describer, self.sampler, self.settings, self.goals = describer, sampler, settings, goals
        self.ground, self.rng, self.domain = describer.ground, describer.rng, sampler.domain
        self.knowledge, self._picker = Knowledge(self.ground.appearance), Picker(describer, settings)
        self.pursuits: list[Pursuit] = []
        self.pursuit: Pursuit | None = None  # the one that is open
        self.search: Search = ()
        self.answer: tuple[Reference, ...] = ()  # what it will say if it is asked which object it means
        self.may_be_ambiguous = True
        self.may_leave_noun_open = self.may_challenge = False
        self.can_mention: Callable[[int], bool] | None = None
        self.objection: Objection | None = None
        self.question: Move | None = None  # about what matters
        self.search_failed = self.just_bought = False

    def give_up(self) -> None:
        self.pursuit, self.question, self.search_failed, self.just_bought = None, None, False, False

    def take_in(self, request: Move, asked_for: Search, reply: Move) -> Reaction:
        """Learns from the reply that ended a goal."""
        pursuit = self.pursuit
        assert pursuit is not None
        self.knowledge.learn(reply.facts)
        if request.intent is Intent.REQUEST_ADD_TO_CART:
            self.give_up()
            self.just_bought = True
            return Reaction.PURCHASE
        objects, is_search = reply.objects, request.intent not in INQUIRIES
        if reply.purpose is Purpose.SIFTED:
            self.knowledge.sort_out(request.objects, objects, request.constraints[0])
        self.question = reply if reply.intent is Intent.REQUEST_REFINE else None
        if is_search:
            same_sort = pursuit.musts[:1] if request.targets and not request.requested else ()
            self.knowledge.trust(objects, (*asked_for, *same_sort))
            self.search_failed = not self.question and (not objects or reply.purpose is Purpose.NEAREST)
            for fact in reply.facts:
                pursuit.given_up.update(like for like in pursuit.likes if like.slot == fact.slot)
            if reply.purpose is Purpose.OUT_OF_SIGHT:
                self.search = ()  # it exists, so asking for less would not help
        running, pursuit.candidates = dict.fromkeys((*pursuit.candidates, *objects)), []
        for id_ in running:
            if id_ not in self.ground.cart and not self.knowledge.rules_out(id_, pursuit):
                pursuit.candidates.append(id_)
        self.objection = self.knowledge.objection(objects, pursuit.demands)
        if not objects:
            return Reaction.NOTHING_FOUND
        return Reaction.OFFER if is_search else Reaction.FACTS

    def begin(self, pursuit: Pursuit) -> Pursuit:
        self.give_up()
        self.pursuit, self.search = pursuit, ()
        self.pursuits.append(pursuit)
        if "ask" not in self.goals:
            pursuit.to_know.clear()
        return pursuit

    def rivals(self, pursuit: Pursuit) -> list[int]:
        """What is on the shelf that looks right too."""
        if pursuit.looked_around or pursuit.noun is None or self.search_failed:
            return []
        same_sort = self.ground.appearance.by_noun.get(pursuit.noun, NOTHING)
        rivals = list(filter(same_sort.__contains__, self.sampler.strangers()))
        for wanted in pursuit.musts + pursuit.hopes:
            if rivals and (self.domain.slots[wanted.slot].visible or wanted.slot == WISH):
                rivals = list(compress(rivals, map(self.knowledge.meets, rivals, repeat(wanted))))
        return rivals

    def of_other_sorts(self) -> list[int]:
        """What could catch its eye between needs."""
        strangers = self.sampler.strangers()
        for pursuit in self.pursuits:
            done = self.ground.appearance.by_noun.get(pursuit.noun or "", NOTHING)
            strangers = list(filterfalse(done.__contains__, strangers))
        return strangers

    def is_a_compromise(self, objects: Sequence[int]) -> bool:
        asked_for = self.pursuit.revealed if self.pursuit else ()
        return any(self.knowledge.meets(id_, wanted) is False for id_ in objects for wanted in asked_for)

    def is_more_in_sight(self, search: Sequence[Constraint]) -> bool:
        ground = self.ground
        return not ground.appearance.seen_to_meet(search).possible.isdisjoint(ground.in_view.plain - ground.spoken_of)

    def interest(self, candidates: Sequence[int], rivals: Sequence[int]) -> dict[int, float]:
        interest = {}
        for id_ in candidates:
            interest[id_] = IN_FOCUS if id_ in self.ground.focus else IN_CANDIDATE
        return interest | dict.fromkeys(rivals, IN_RIVALS / len(rivals)) if rivals else interest

    def about(self, intent: Intent, interest: dict[int, float], size: int = 1) -> Move | None:
        if self.can_mention:
            interest = {id_: weight for id_, weight in interest.items() if self.can_mention(id_)}
        pick = self._picker.pick(interest, size, self.may_be_ambiguous) if interest else None
        if pick is None:
            return None
        self.answer = pick.answer
        move = Move(intent, targets=pick.references, matched=pick.matched)
        if self.ground.spoken_of and self.ground.spoken_of.isdisjoint(move.objects):
            move.purpose = Purpose.SPOTTED
        return move
