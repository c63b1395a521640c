"""The simulated assistant. It hears descriptions, never the objects that the shopper has in mind."""

from typing import NamedTuple

from ontology.acts import Intent
from ontology.description import Description
from ontology.dialog import ApiCall, Outcome
from ontology.flow import Heard, Move, Purpose, Reference
from ontology.slots import Constraint
from simulator.dialog.catalog_api import CatalogApi
from simulator.dialog.searching import updated
from simulator.draws import draw, weighted_order
from simulator.perception.fit import NOTHING, Ids
from simulator.reference import habits
from simulator.reference.describer import Describer
from simulator.reference.resolver import is_clear, resolve

MOST_OPTIONS = 3
NAMES_OPTIONS = NAMES_NOUN = 0.8


class Reply(NamedTuple):
    move: Move
    call: ApiCall | None = None
    outcome: Outcome = "met"


class OpenQuestion(NamedTuple):
    request: Heard
    readings: list[Ids]  # one for each description of the request
    unclear: int


def can_be_said(reply: Reply) -> bool:
    """Not always so for objects that no shopper chose: one may come twice, or two may have nothing to compare."""
    if reply.call is None or reply.call.name in ("search", "similar"):
        return True
    objects = reply.move.objects
    return 0 < len(objects) == len(set(objects)) and (reply.call.name != "lookup" or bool(reply.move.facts))


class Assistant:
    def __init__(self, describer: Describer) -> None:
        self.describer, self.statistics = describer, describer.ground.appearance.statistics
        self.ground, self.rng, self.domain = describer.ground, describer.rng, self.statistics.domain
        self.api = CatalogApi(self.domain, self.ground)
        self.constraints: tuple[Constraint, ...] = ()
        self._open: OpenQuestion | None = None

    def reply(self, heard: Heard) -> Reply:
        if self._open:
            (request, readings, unclear), self._open = self._open, None
            answers = [self._understand(description, readings[unclear]) for description in heard.descriptions]
            return self.serve(request, [*readings[:unclear], *answers, *readings[unclear + 1 :]])
        readings = [self._understand(description) for description in heard.descriptions]
        for index, (description, fits) in enumerate(zip(heard.descriptions, readings, strict=True)):
            if not is_clear(description.count, fits):
                self._open = OpenQuestion(heard, readings, index)
                return Reply(self._question(description, fits, alone=len(readings) == 1))
        return self.serve(heard, readings)

    def takes_for(self, description: Description) -> tuple[int, ...]:
        """The objects that garbled words seem to mean, if they are clear and a shopper could mean those."""
        fits = self._understand(description, self._open.readings[self._open.unclear] if self._open else None)
        plausible = is_clear(description.count, fits) and fits <= self.ground.in_view.plain | self.ground.spoken_of
        return tuple(sorted(fits)) if plausible else ()

    def reply_to_garbled(self, heard: Heard) -> Reply:
        """Serves what it heard if that makes sense, and otherwise asks to hear it again."""
        if all(map(self.takes_for, heard.descriptions)) and can_be_said(reply := self.reply(heard)):
            return reply
        self._open = None
        return Reply(Move(Intent.REQUEST_DISAMBIGUATE, Purpose.NOT_UNDERSTOOD))

    def _understand(self, description: Description, among: Ids | None = None) -> Ids:
        return resolve(description, self.ground, among) or NOTHING

    def _question(self, description: Description, candidates: Ids, alone: bool) -> Move:
        ground = self.ground
        ground.focus = ()
        move = Move(Intent.REQUEST_DISAMBIGUATE, None if description.count == 1 else Purpose.WHICH_SEVERAL)
        nameable = len(candidates) <= MOST_OPTIONS and candidates <= ground.in_view.plain | ground.spoken_of
        if description.count == 1 and nameable and self.rng.random() < NAMES_OPTIONS:
            describe = self.describer.each if len(candidates) == 2 else self.describer.in_parallel
            move.options = describe(self._in_reading_order(candidates), habits.AMONG, candidates)
        noun = dict(description.look).get(self.domain.noun)
        if noun and not move.options and (not alone or self.rng.random() < NAMES_NOUN):
            move.constraints = (Constraint(slot=self.domain.noun, value=noun),)
        return move

    def _in_reading_order(self, objects: Ids) -> list[int]:
        """As they were offered, if they all were; otherwise from the left."""
        ground = self.ground
        if objects.issubset(ground.offered):
            return [id_ for id_ in ground.offered if id_ in objects]
        return ground.in_view.ordered(objects, "left") if objects <= ground.in_view.noticeable else sorted(objects)

    def serve(self, request: Heard, readings: list[Ids]) -> Reply:
        objects = tuple([id_ for fits in readings for id_ in sorted(fits)])
        self.ground.attend_to(objects)
        if request.intent is Intent.REQUEST_ADD_TO_CART:
            move = Move(Intent.CONFIRM_ADD_TO_CART, targets=self._echo(objects, together=True))
            return Reply(move, self.api.add_to_cart(objects))
        if request.intent in (Intent.ASK_GET, Intent.REQUEST_COMPARE):
            return self._tell(request, objects)
        if request.intent is Intent.INFORM_GET:
            self.constraints = ()
            call = self.api.similar(objects[0], request.requested, request.constraints)
            return self._offer(call, None if request.constraints else Purpose.SIMILAR_ITEMS)
        carried = self.constraints if request.intent is Intent.INFORM_REFINE else ()
        self.constraints = updated(carried, request.constraints, request.dropped)
        return self._offer(self.api.search(self.constraints), Purpose.REFINED_SEARCH if carried else None)

    def _echo(self, objects: tuple[int, ...], together: bool) -> tuple[Reference, ...]:
        among = Ids(objects)
        if len(objects) == 1 or (together and self.rng.random() < 0.6):
            whole = self.describer.clear(objects, habits.ECHO, among)
            if whole:
                return (whole,)
        return self.describer.each(objects, habits.ECHO_EACH, among)

    def _tell(self, request: Heard, objects: tuple[int, ...]) -> Reply:
        call, facts = self.api.lookup(objects, request.requested or self._worth_comparing(objects))
        agree = len({(fact.slot, fact.value) for fact in facts}) == len(set(call.slots))
        intent = Intent.INFORM_COMPARE if request.intent is Intent.REQUEST_COMPARE else Intent.INFORM_GET
        return Reply(Move(intent, targets=self._echo(objects, together=agree), facts=facts), call)

    def _worth_comparing(self, objects: tuple[int, ...]) -> tuple[str, ...]:
        hidden = self.statistics.hidden_slots(frozenset(map(self.ground.appearance.noun, objects)))
        weights = {name: 5.0 if slot.kind == "number" else 1.0 for name, slot in hidden.items()}
        return tuple(weighted_order(weights, self.rng))[: draw({1: 2, 2: 3}, self.rng)]

    def _offer(self, call: ApiCall, purpose: Purpose | None) -> Reply:
        ground, items = self.ground, self.ground.appearance.items
        ground.topic = next((str(one.value) for one in call.constraints if one.slot == self.domain.noun), None)
        shown = {items[id_].id for id_ in ground.spoken_of}
        plain = [id_ for id_ in call.found if id_ in ground.in_view.plain]
        self.rng.shuffle(plain)
        new = [id_ for id_ in plain if items[id_].id not in shown]
        # Go back to something already discussed only when there is nothing new; its twin comes last of all.
        again = [id_ for id_ in plain if id_ in ground.spoken_of]
        offers = self._point_out(new) or self._point_out(again) or self._point_out(plain)
        move = Move(Intent.INFORM_GET, purpose, targets=offers, constraints=call.constraints)
        if offers:
            if ground.spoken_of.issuperset(move.objects):
                move.purpose = Purpose.OFFER_AGAIN
            return Reply(move, call)
        move.purpose = Purpose.OUT_OF_SIGHT if call.found else purpose
        return Reply(move, call, "out_of_sight" if call.found else "not_found")

    def _point_out(self, objects: list[int]) -> tuple[Reference, ...]:
        """Clear mentions of up to three of the objects, no two of them the same item."""
        items = self.ground.appearance.items
        most = min(len(objects), draw({1: 46, 2: 50, 3: 4}, self.rng))
        if most == 2 and items[objects[0]] is not items[objects[1]] and self.rng.random() < 0.5:
            together = self.describer.clear(objects[:2], habits.OFFER_TOGETHER)
            if together:
                return (together._replace(objects=tuple(sorted(together.objects))),)
        offers: dict[str, Reference] = {}
        for id_ in objects:
            if len(offers) < most and items[id_].id not in offers:
                offer = self.describer.clear((id_,), habits.OFFER_ALONE if most == 1 else habits.OFFER)
                if offer:
                    offers[items[id_].id] = offer
        return tuple(offers.values())
