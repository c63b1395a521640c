"""The replies that a built-in live assistant chooses among."""

import random
from copy import copy

from ontology.acts import Intent
from ontology.flow import Heard, Move, Purpose, Reference
from ontology.slots import Constraint
from simulator.dialog.assistant import Assistant, Reply, can_be_said
from simulator.dialog.live import pointed_at
from simulator.perception.fit import Ids
from simulator.reference import habits
from simulator.reference.common_ground import CommonGround
from simulator.reference.describer import Describer
from simulator.reference.habits import Habits


class LiveReplies:
    """For one turn. Where no words single an object out, the assistant points at it."""

    def __init__(self, ground: CommonGround, rng: random.Random) -> None:
        self.ground, self.rng, self.appearance = ground, rng, ground.appearance

    def ask(self) -> Reply:
        return Reply(Move(Intent.REQUEST_DISAMBIGUATE, Purpose.NOT_UNDERSTOOD))

    def offer_choice(self, objects: tuple[int, ...]) -> Reply:
        return Reply(Move(Intent.REQUEST_DISAMBIGUATE, options=self._name(objects, habits.AMONG, Ids(objects))))

    def confirm(self, objects: tuple[int, ...], search: tuple[Constraint, ...]) -> Reply:
        if objects:
            return Reply(
                Move(Intent.REQUEST_DISAMBIGUATE, Purpose.CONFIRMATION, self._name(objects, habits.OFFER, None))
            )
        return Reply(Move(Intent.REQUEST_DISAMBIGUATE, Purpose.CONFIRMATION, constraints=search))

    def act(self, request: Heard, objects: tuple[int, ...], search: tuple[Constraint, ...]) -> Reply:
        intent = Intent.REQUEST_GET if request.intent is Intent.INFORM_REFINE else request.intent
        assistant = Assistant(Describer(copy(self.ground), self.rng))
        reply = assistant.serve(Heard(intent, (), search, request.requested, ()), [Ids(objects)])
        move, call = reply.move, reply.call
        assert call is not None
        if move.purpose is Purpose.NEAREST:  # the live shopper makes nothing of a near miss
            move.purpose, move.targets, move.facts = None, (), ()
        elif not move.targets and call.name in ("lookup", "add_to_cart"):
            move.targets = pointed_at(objects, self.appearance)
        elif call.found:
            plain = [id_ for id_ in call.found if id_ in self.ground.in_view.plain]
            new = self.ground.unheard_of(plain)
            if plain and (not move.targets or (new and set(new).isdisjoint(move.objects))):
                move.purpose, move.targets = None, pointed_at((new or plain)[:1], self.appearance)
        return reply if can_be_said(reply) else Reply(self.ask().move, call)

    def _name(self, objects: tuple[int, ...], ways: Habits, among: Ids | None) -> tuple[Reference, ...]:
        describer = Describer(CommonGround(self.appearance, self.ground.in_view), self.rng)
        return describer.each(objects, ways, among) or pointed_at(objects, self.appearance)
