"""The simulated assistant. It hears descriptions, never the objects that the shopper has in mind."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice

from msgspec import Struct
from msgspec.structs import replace

from ontology.acts import INQUIRIES, Intent
from ontology.description import Description, MentionKind
from ontology.dialog import ApiCall, Outcome
from ontology.flow import Fact, Heard, Inference, Move, Purpose, Reference
from ontology.matching import last_word
from ontology.slots import WISH, Constraint
from simulator.dialog.catalog_api import CatalogApi
from simulator.dialog.searching import updated, wanting
from simulator.draws import draw, weighted_order
from simulator.perception.fit import NOTHING, Ids
from simulator.reference import habits
from simulator.reference.describer import Describer
from simulator.reference.resolver import is_clear, resolve

MOST_OPTIONS = 3
NAMES_OPTIONS = NAMES_NOUN = 0.8
TOO_MANY = 4  # different items in plain sight, for a search to be too wide
NEAR = 0.4  # of a bound
NEAREST_TRIES = 5
ASKS_WHAT_MATTERS = 0.75
OFFERS = {1: 44, 2: 52, 3: 4}  # weights of how many objects are offered


class Reply(Struct, frozen=True):
    move: Move
    call: ApiCall | None = None
    outcome: Outcome = "met"


class OpenQuestion(Struct, frozen=True):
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
        self.may_ask_what_matters = False
        self._open: OpenQuestion | None = None

    def reply(self, heard: Heard) -> Reply:
        if self._open:
            request, readings, unclear = self._open.request, self._open.readings, self._open.unclear
            self._open = None
            answers = [self._understand(description, readings[unclear]) for description in heard.descriptions]
            for description, objects in zip(heard.descriptions, answers, strict=True):
                self.ground.call(objects, description)
                self.ground.call(objects, request.descriptions[unclear])
            return self.serve(request, [*readings[:unclear], *answers, *readings[unclear + 1 :]])
        readings = list(map(self._understand, heard.descriptions))
        if heard.constraints and heard.intent is Intent.ASK_GET:
            return self._sift(heard, readings[0])
        if readings == [NOTHING]:
            call, _ = self.api.lookup((), heard.requested)
            return Reply(Move(Intent.INFORM_GET, Purpose.NO_SUCH_THING), call, "not_found")
        for index, fits in enumerate(readings):
            description = heard.descriptions[index]
            if not is_clear(description.count, fits):
                self._open = OpenQuestion(heard, readings, index)
                return Reply(self._question(description, fits, heard.descriptions))
            self.ground.call(fits, description)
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

    def _question(self, description: Description, candidates: Ids, all_said: Sequence[Description]) -> Move:
        ground = self.ground
        ground.focus = ()
        move = Move(Intent.REQUEST_DISAMBIGUATE, None if description.count == 1 else Purpose.WHICH_SEVERAL)
        nameable = len(candidates) <= MOST_OPTIONS and candidates <= ground.in_view.plain | ground.spoken_of
        if description.count == 1 and nameable and self.rng.random() < NAMES_OPTIONS:
            describe = self.describer.each if len(candidates) == 2 else self.describer.in_parallel
            move.options = describe(self._in_reading_order(candidates), habits.choosing(description), candidates)
        noun = dict(description.look).get(self.domain.noun)
        others = [dict(one.look).get(self.domain.noun) for one in all_said if one is not description]
        if not move.options and others and not (noun and all(others) and noun not in others):
            move.purpose = Purpose.WHICH_FIRST if description is all_said[0] else Purpose.WHICH_SECOND
        elif noun and not move.options and (others or self.rng.random() < NAMES_NOUN):
            move.constraints = (Constraint(slot=self.domain.noun, value=noun),)
        return move

    def _in_reading_order(self, objects: Ids) -> list[int]:
        """As they were offered, if they all were; otherwise from the left."""
        ground = self.ground
        if objects.issubset(ground.offered):
            return [id_ for id_ in ground.offered if id_ in objects]
        return ground.in_view.ordered(objects, "left") if objects <= ground.in_view.noticeable else sorted(objects)

    def serve(self, request: Heard, readings: list[Ids]) -> Reply:
        objects = tuple(chain.from_iterable(map(sorted, readings)))
        self.ground.attend_to(objects)
        if request.intent is Intent.REQUEST_ADD_TO_CART:
            return Reply(Move(Intent.CONFIRM_ADD_TO_CART, targets=self._bought(objects)), self.api.add_to_cart(objects))
        if request.intent in INQUIRIES:
            return self._tell(request, objects)
        if request.intent is Intent.INFORM_GET:
            self.constraints = ()
            call = self.api.similar(objects[0], request.requested, request.constraints)
            return self._offer(call, None if request.constraints else Purpose.SIMILAR_ITEMS)
        carried = self.constraints if request.intent is Intent.INFORM_REFINE else ()
        self.constraints = updated(carried, request.constraints, request.dropped)
        call = self.api.search(self.constraints)
        if not carried and self.may_ask_what_matters and (question := self._what_matters(call)):
            return Reply(question, call, "too_wide")
        return self._offer(call, Purpose.REFINED_SEARCH if carried else None)

    def _what_matters(self, call: ApiCall) -> Move | None:
        """Asks for the first thing that can be seen and is still open, if there is too much to point out."""
        if len(call.found) < TOO_MANY:
            return None
        appearance, said = self.ground.appearance, {wanted.slot for wanted in call.constraints}
        plain = {appearance.items[id_].id: id_ for id_ in call.found if id_ in self.ground.in_view.plain}.values()
        noun = self.domain.noun
        name = next((name for name in (noun, *self.domain.slots) if name not in said and self._is_a_choice(name)), None)
        if not name or len(plain) < TOO_MANY or len(said) > 2 or self.rng.random() >= ASKS_WHAT_MATTERS:
            return None
        if name != noun and any(self.domain.slots[slot].visible for slot in said - {noun}):
            return None
        seen = [value for id_ in plain for value in appearance.seen_values(id_, name)[:1]]
        values = Counter(map(last_word, seen) if self.domain.slots[name].shades else seen).most_common(MOST_OPTIONS)
        alternatives = tuple(wanting(name, value) for value, _ in values)
        if len(alternatives) < 2:
            return None
        return Move(Intent.REQUEST_REFINE, constraints=call.constraints, requested=(name,), alternatives=alternatives)

    def _is_a_choice(self, name: str) -> bool:
        return self.domain.slots[name].visible and self.domain.slots[name].searchable

    def _bought(self, objects: tuple[int, ...]) -> tuple[Reference, ...]:
        """Never by their places, which they have just left."""
        among, describer = Ids(objects), self.describer
        if len(objects) > 1 and self.rng.random() < 0.4 and (each := describer.each(objects, habits.LOOK_ALONE, among)):
            return each
        whole = describer.clear(objects, habits.BOUGHT, among)
        return (whole,) if whole else describer.each(objects, habits.ECHO_EACH, among)

    def _sift(self, request: Heard, among: Ids) -> Reply:
        call = self.api.sift(tuple(sorted(among)), request.constraints)
        self.ground.attend_to(call.objects)
        if call.found == call.objects:
            targets: tuple[Reference, ...] = (Reference(request.descriptions[0], call.found),)
        else:
            targets = self.describer.each(call.found, habits.ECHO_EACH, among)
        move = Move(Intent.INFORM_GET, Purpose.SIFTED, targets, constraints=call.constraints)
        return Reply(move, call, "met" if call.found else "not_found")

    def _echo(self, objects: tuple[int, ...], together: bool) -> tuple[Reference, ...]:
        among = Ids(objects)
        if len(objects) == 1 or (together and self.rng.random() < 0.6):
            whole = self.describer.clear(objects, habits.ECHO, among)
            if whole:
                return (whole,)
        return self.describer.each(objects, habits.ECHO_EACH, among)

    def _tell(self, request: Heard, objects: tuple[int, ...]) -> Reply:
        call, facts = self.api.lookup(objects, request.requested or self._worth_comparing(objects))
        agree = len(objects) == 1 or len({(fact.slot, fact.value) for fact in facts}) == len(set(call.slots))
        intent = Intent.INFORM_COMPARE if request.intent is Intent.REQUEST_COMPARE else Intent.INFORM_GET
        move = Move(intent, targets=self._echo(objects, together=agree), facts=facts)
        if len(objects) > 1:
            move.inferences = tuple(filter(None, (self._infer(name, facts) for name in call.slots)))
        return Reply(move, call)

    def _infer(self, name: str, facts: Sequence[Fact]) -> Inference | None:
        values = {fact.objects[0]: fact.value for fact in facts if fact.slot == name}
        if None in values.values():
            return None
        if len(set(values.values())) == 1:
            return Inference(name, "same", tuple(values))
        numbers = {id_: value for id_, value in values.items() if isinstance(value, float)}
        if len(numbers) != 2:
            return None
        sense = self.domain.slots[name].better or "higher"
        return Inference(name, sense, ((min if sense == "lower" else max)(numbers, key=numbers.__getitem__),))

    def _worth_comparing(self, objects: tuple[int, ...]) -> tuple[str, ...]:
        hidden = self.statistics.hidden_slots(frozenset(map(self.ground.appearance.noun, objects)))
        listed = {name for id_ in objects for name in self.ground.appearance.items[id_].attributes}
        hidden = {name: slot for name, slot in hidden.items() if name in listed} or hidden
        weights = {name: 5.0 if slot.kind == "number" else 1.0 for name, slot in hidden.items()}
        # Whoever asks which is the better buy wants the price.
        price = [name for name, slot in hidden.items() if slot.better == "lower"][:1]
        return tuple(dict.fromkeys((*price, *weighted_order(weights, self.rng))))[: draw({1: 2, 2: 3}, self.rng)]

    def _offer(self, call: ApiCall, purpose: Purpose | None) -> Reply:
        ground = self.ground
        ground.topic = next((str(one.value) for one in call.constraints if one.slot == self.domain.noun), None)
        plain = list(filter(ground.in_view.plain.__contains__, call.found))
        offers = self._offers_among(plain) if plain else ()
        move = Move(Intent.INFORM_GET, purpose, targets=offers, constraints=call.constraints)
        if offers:
            move.restates = bool(call.slots)  # "the same color" is answered with the color
            if ground.spoken_of.issuperset(move.objects):
                move.purpose = Purpose.OFFER_AGAIN
            return Reply(move, call)
        if not call.found and (nearest := self._nearest(call)):
            return Reply(nearest, call, "nearest")
        move.purpose = Purpose.OUT_OF_SIGHT if call.found else purpose
        return Reply(move, call, "out_of_sight" if call.found else "not_found")

    def _offers_among(self, plain: list[int]) -> tuple[Reference, ...]:
        """It goes back to something already discussed only when there is nothing new; its twin comes last of all."""
        ground = self.ground
        self.rng.shuffle(plain)
        return (
            self._point_out(new := ground.unheard_of(plain))
            or self._point_out([id_ for id_ in plain if id_ in ground.spoken_of and id_ not in ground.cart])
            or self._point_out(plain)
            or self._count_out(list(dict.fromkeys(new + plain)))
        )

    def _nearest(self, call: ApiCall) -> Move | None:
        """Something new that misses one constraint, a number by as little as can be."""
        items, near = self.ground.appearance.items, self.api.near_misses(call)

        def distance(id_: int) -> tuple[float, float]:
            missed, own = near[id_], items[id_].attributes.get(near[id_].slot)
            if not isinstance(own, float):
                return 0 if missed.slot == WISH else 1, self.rng.random()
            grade = self.domain.slots[missed.slot].grades.get(str(missed.value))
            if grade and grade.high is None and self.domain.slots[missed.slot].better == "lower":
                return math.inf, 0  # nobody is sorry that a thing is cheaper
            bounds = [bound for bound in ((grade.low, grade.high) if grade else (missed.value,)) if bound is not None]
            return min(abs(own - float(bound)) / (abs(float(bound)) or 1) for bound in bounds), self.rng.random()

        distances = {id_: distance(id_) for id_ in sorted(near) if id_ in self.ground.in_view.plain}
        for id_ in sorted(distances, key=distances.__getitem__):
            slot, is_a_number = near[id_].slot, self.domain.slots[near[id_].slot].kind == "number"
            if is_a_number and (id_ in self.ground.heard_of or distances[id_][0] > NEAR):
                return None  # what is further off than something turned down is no help
            if id_ in self.ground.heard_of:
                continue
            offers = (self.describer.clear((id_,), habits.OFFER) for _ in range(NEAREST_TRIES))
            # Not "the grey one, but it is grey".
            if offer := next((one for one in offers if not one or slot not in dict(one.description.look)), None):
                facts = () if slot == WISH else (Fact(slot, items[id_].attributes[slot], (id_,)),)
                return Move(Intent.INFORM_GET, Purpose.NEAREST, (offer,), constraints=call.constraints, facts=facts)
        return None

    def _count_out(self, objects: list[int]) -> tuple[Reference, ...]:
        offers = (self.describer.clear((id_,), ways) for ways in habits.LAST_RESORTS for id_ in objects)
        return tuple(islice(filter(None, offers), 1))

    def _point_out(self, objects: list[int]) -> tuple[Reference, ...]:
        """Clear mentions of up to three of the objects, no two of them the same item."""
        copies = self.ground.appearance.copies
        most = min(len(objects), draw(OFFERS, self.rng))
        if most == 2 and objects[1] not in copies(objects[0]) and self.rng.random() < 0.3:
            together = self.describer.clear(objects[:2], habits.OFFER_TOGETHER)
            if together:
                return (replace(together, objects=tuple(sorted(together.objects))),)
        ways, barred = habits.OFFER_ALONE if most == 1 else habits.OFFER, NOTHING
        offers: dict[int, Reference] = {}
        for id_ in objects:
            offer = None if id_ in barred else self.describer.clear((id_,), ways, None, offers)
            if offer and len(offer.description.look) == 1 and offer.description.kind is MentionKind.LOOK:
                # To one who asks for a table, "the table" points out nothing.
                offer = self.describer.clear((id_,), ways.without("look"), None, offers) or offer
            if offer:
                offers[id_], barred = offer, barred.union(copies(id_), offer.anchor.objects if offer.anchor else ())
                if len(offers) == most:
                    break
        return tuple(offers.values())
