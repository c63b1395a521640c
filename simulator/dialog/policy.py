"""What it makes sense for the shopper to ask next, given its need and what it knows by now.

There is a method for each goal. It gives a request, or None where that goal would make no sense.
"""

from collections.abc import Callable, Collection, Sequence

from ontology.acts import Intent
from ontology.dialog import Objection
from ontology.flow import Move, Purpose, Reaction, Reference
from ontology.slots import WISH, Constraint
from simulator.dialog.knowledge import Knowledge
from simulator.dialog.needs import NeedSampler, Pursuit
from simulator.dialog.picking import Picker
from simulator.dialog.searching import Search, updated, wanting
from simulator.draws import any_of, draw, weighted_order
from simulator.reference.describer import Describer
from simulator.settings import DialogSettings

# The chance of telling each part of a need in the first search.
TELLS_LOOK, TELLS_MUST, TELLS_BUDGET, TELLS_LIKE = 0.85, 0.6, 0.45, 0.55
TELLS_ONLY_THE_WISH = 0.4
MOST_TOLD_AT_ONCE = 3  # beside the sort of thing
RESTATES_NOUN = 0.25
SAYS_IT_WILL_LEAVE = 0.7
TRIES_ANOTHER_LOOK = 0.45  # instead of giving up a look that was not found
# Interest in an object. All the rivals on the shelf share the last.
IN_FOCUS, IN_CANDIDATE, IN_RIVALS = 5.0, 2.0, 7.0
ASKS_ABOUT_TWO, BUYS_TWO = 0.6, 0.35
MOST_QUESTIONS = 3
ASKS_ABOUT_A_LIKE = 0.6
LEAVES_COMPARISON_OPEN = 0.65
WAYS_TO_BE_SIMILAR = {"sort": 3, "look": 4, "hidden": 3}
MATCHES_PURCHASE = 0.5
WORTH_MATCHING = 0.3  # nobody asks for the same pattern as a plain shirt


class Policy:
    def __init__(self, describer: Describer, sampler: NeedSampler, settings: DialogSettings, goals: Collection[str]):
        self.describer, self.sampler, self.settings, self._goals = describer, sampler, settings, goals
        self.ground, self.rng, self.domain = describer.ground, describer.rng, sampler.domain
        self.knowledge = Knowledge(self.ground.appearance)
        self.pursuits: list[Pursuit] = []
        self.pursuit: Pursuit | None = None  # the one that is open
        self.search: Search = ()
        self.answer: tuple[Reference, ...] = ()  # what it will say if it is asked which object it means
        self.may_be_ambiguous = True
        self.may_leave_noun_open = False
        self.can_mention: Callable[[int], bool] = lambda _: True
        self.objection: Objection | None = None
        self._question: Move | None = None  # about what matters
        self._search_failed = self._just_bought = False

    def request(self, goal: str) -> Move | None:
        ways = {"browse": self._browse, "refine": self._refine, "ask": self._ask, "compare": self._compare}
        move = (ways | {"similar": self._similar, "add_to_cart": self._buy})[goal]()
        if move is None:
            return None
        assert self.pursuit is not None
        self.pursuit.revealed.update(move.constraints)
        if move.intent is Intent.INFORM_REFINE:
            self.search = updated(self.search, move.constraints, move.dropped)
        elif move.intent in (Intent.REQUEST_GET, Intent.INFORM_GET):
            self.search = move.constraints if move.intent is Intent.REQUEST_GET else ()
        move.objection, self.objection = move.objection or self.objection, None
        return move

    def pressing_request(self) -> Move | None:
        """One that does not wait for its turn in the graph of goals."""
        pursuit = self.pursuit
        if pursuit is None:
            return None
        if self._question or (self._search_failed and not pursuit.candidates):
            goes_on = self._question or self.rng.random() < self.settings.relax
            if goes_on and "refine" in self._goals and (move := self.request("refine")):
                return move
            self.give_up()
        elif (
            not pursuit.had_second_thoughts and "ask" in self._goals and (ready := self.knowledge.ready_to_buy(pursuit))
        ):
            pursuit.had_second_thoughts = True
            untold = self.knowledge.untold(ready[:1])
            if untold and self.rng.random() < self.settings.second_thoughts:
                pursuit.to_know.append(any_of(untold, self.rng))
                return self.request("ask")
        return None

    def give_up(self) -> None:
        self.pursuit, self._question, self._search_failed, self._just_bought = None, None, False, False

    def take_in(self, request: Move, asked_for: Search, reply: Move) -> Reaction:
        """Learns from the reply that ended a goal."""
        pursuit = self.pursuit
        assert pursuit is not None
        self.knowledge.learn(reply.facts)
        if request.intent is Intent.REQUEST_ADD_TO_CART:
            self.give_up()
            self._just_bought = True
            return Reaction.PURCHASE
        is_search = request.intent not in (Intent.ASK_GET, Intent.REQUEST_COMPARE)
        self._question = reply if reply.intent is Intent.REQUEST_REFINE else None
        if is_search:
            same_sort = pursuit.musts[:1] if request.targets and not request.requested else ()
            self.knowledge.trust(reply.objects, (*asked_for, *same_sort))
            self._search_failed = not self._question and (not reply.objects or reply.purpose is Purpose.NEAREST)
            pursuit.given_up.update(like for like in pursuit.likes if like.slot in {f.slot for f in reply.facts})
            if reply.purpose is Purpose.OUT_OF_SIGHT:
                self.search = ()  # it exists, so asking for less would not help
        running = dict.fromkeys((*pursuit.candidates, *reply.objects))
        pursuit.candidates = [
            id_ for id_ in running if not self.knowledge.rules_out(id_, pursuit) and id_ not in self.ground.cart
        ]
        self.objection = self.knowledge.objection(reply.objects, pursuit.demands)
        if not reply.objects:
            return Reaction.NOTHING_FOUND
        return Reaction.OFFER if is_search else Reaction.FACTS

    def _rivals(self, pursuit: Pursuit) -> list[int]:
        """What is on the shelf that looks right too."""
        if pursuit.looked_around or pursuit.noun is None or self._search_failed:
            return []
        slots, meets = self.domain.slots, self.knowledge.meets
        wants = (*pursuit.musts, *pursuit.hopes)
        looks = [one for one in wants if slots[one.slot].visible or one.slot == WISH]
        return [id_ for id_ in self.sampler.strangers() if all(meets(id_, look) for look in looks)]

    def _of_other_sorts(self) -> list[int]:
        """What could catch its eye between needs."""
        done = {pursuit.noun for pursuit in self.pursuits}
        return [id_ for id_ in self.sampler.strangers() if self.ground.appearance.noun(id_) not in done]

    def _questions(self, objects: Sequence[int], pursuit: Pursuit) -> list[str]:
        """All that stands in the way of buying them, and perhaps one thing more that it would like."""
        questions = self.knowledge.obstacles(objects, pursuit)
        if not questions or (len(questions) == 1 and self.rng.random() < ASKS_ABOUT_A_LIKE):
            questions += [name for name in self.knowledge.curiosities(objects, pursuit) if name not in questions][:1]
        self.rng.shuffle(questions)
        return questions[:MOST_QUESTIONS]

    def _interest(self, candidates: Sequence[int], rivals: Sequence[int]) -> dict[int, float]:
        own = {id_: IN_FOCUS if id_ in self.ground.focus else IN_CANDIDATE for id_ in candidates}
        return own | dict.fromkeys(rivals, IN_RIVALS / max(1, len(rivals)))

    def _about(self, intent: Intent, interest: dict[int, float], size: int = 1) -> Move | None:
        interest = {id_: weight for id_, weight in interest.items() if self.can_mention(id_)}
        pick = Picker(self.describer, self.settings, interest).pick(size, self.may_be_ambiguous)
        if pick is None:
            return None
        self.answer = pick.answer
        move = Move(intent, targets=pick.references, matched=pick.matched)
        if self.ground.spoken_of and self.ground.spoken_of.isdisjoint(move.objects):
            move.purpose = Purpose.SPOTTED
        return move

    def _begin(self, pursuit: Pursuit) -> Pursuit:
        self.give_up()
        self.pursuit, self.search = pursuit, ()
        self.pursuits.append(pursuit)
        if "ask" not in self._goals:
            pursuit.to_know.clear()
        return pursuit

    # The goals.

    def _browse(self) -> Move | None:
        if pursuit := self.pursuit:  # after a request for something similar there is no search to refine
            news = None if self.search else self._news(pursuit)
            if news is None:
                return None
            told = (one for one in (*pursuit.demands, *pursuit.hopes) if one in pursuit.revealed)
            return self._narrowing(Intent.REQUEST_GET, pursuit, updated(pursuit.musts[:1], (*told, news), ()))
        pursuit = self._begin(self.sampler.planned(self.pursuits, self._just_bought))
        noun, *musts = pursuit.musts
        wish = [wanted for wanted in musts if wanted.slot == WISH]
        move = Move(Intent.REQUEST_GET, constraints=tuple(wish))
        if len(self.pursuits) > 1:
            move.purpose = Purpose.FURTHER_SEARCH if pursuit.follows is None else Purpose.COMPLEMENT
        else:
            move.for_whom = pursuit.for_whom
        if not (wish and self.may_leave_noun_open and self.rng.random() < TELLS_ONLY_THE_WISH):
            move.constraints = (noun, *wish, *self._told_at_once(pursuit)[: MOST_TOLD_AT_ONCE - len(wish)])
        return move

    def _told_at_once(self, pursuit: Pursuit) -> list[Constraint]:
        holds_back = "refine" in self._goals and "ask" in self._goals
        told = []
        for wanted in (*pursuit.demands[1:], *pursuit.likes):
            chance = TELLS_BUDGET if wanted is pursuit.budget else TELLS_MUST if wanted in pursuit.musts else TELLS_LIKE
            chance = TELLS_LOOK if self.domain.slots[wanted.slot].visible else chance
            if wanted.slot != WISH and (not holds_back or self.rng.random() < chance):
                told.append(wanted)
        return told

    def _news(self, pursuit: Pursuit) -> Constraint | None:
        """A part of the need that it has not told, and that the objects in question miss."""
        untold = [one for one in (*pursuit.demands, *pursuit.hopes) if one not in pursuit.revealed]
        meets, focus = self.knowledge.meets, self.ground.focus
        if not pursuit.candidates:
            return next((one for one in untold if any(meets(id_, one) is False for id_ in focus)), None)
        if self._search_failed or not self._is_more_in_sight(pursuit.musts):
            return None
        unmet = (one for one in untold if all(meets(id_, one) is False for id_ in pursuit.candidates))
        return next((one for one in unmet if one.slot != self.domain.noun), None)

    def _is_more_in_sight(self, search: Sequence[Constraint]) -> bool:
        ground = self.ground
        return not ground.appearance.seen_to_meet(search).possible.isdisjoint(ground.in_view.plain - ground.spoken_of)

    def _narrowing(self, intent: Intent, pursuit: Pursuit, constraints: Search) -> Move:
        move = Move(intent, constraints=constraints, objection=self.knowledge.objection(self.ground.focus, constraints))
        is_all_it_can_do = not pursuit.candidates and not any(one in pursuit.hopes for one in self.search + constraints)
        move.last_try = is_all_it_can_do and self.rng.random() < SAYS_IT_WILL_LEAVE
        return move

    def _refine(self) -> Move | None:
        pursuit = self.pursuit
        if pursuit is None or not self.search:
            return None
        if self._question:
            return self._preference(pursuit, self._question)
        if self._search_failed and not pursuit.candidates and (looser := self._loosen(pursuit)):
            return looser
        if (news := self._news(pursuit)) is None:
            return self._more(pursuit)
        noun = pursuit.musts[0]
        if news == noun:
            return Move(Intent.INFORM_REFINE, constraints=(noun,))
        dropped = tuple(one.slot for one in self.search if one in pursuit.given_up and self._search_failed)[:1]
        restates = noun not in self.search or (not dropped and self.rng.random() < RESTATES_NOUN)
        move = self._narrowing(Intent.INFORM_REFINE, pursuit, (noun, news) if restates else (news,))
        move.dropped = dropped
        return move

    def _more(self, pursuit: Pursuit) -> Move | None:
        """Before it settles, it asks what else there is, or for a like that the candidates may not meet."""
        if pursuit.looked_around or self._search_failed or not (rivals := self._rivals(pursuit)):
            return None
        meets = self.knowledge.meets
        untold = [like for like in pursuit.hopes if like not in pursuit.revealed]
        unmet = [like for like in untold if not any(meets(id_, like) for id_ in pursuit.candidates)]
        if not unmet and not any(all(meets(id_, wanted) for wanted in self.search) for id_ in rivals):
            return None
        pursuit.looked_around = True
        return Move(Intent.INFORM_REFINE, constraints=tuple(unmet[:1]))

    def _preference(self, pursuit: Pursuit, question: Move) -> Move | None:
        """What it wanted all along or, if it had no view, one of the alternatives."""
        own = [wanted for wanted in (*pursuit.musts, *pursuit.hopes) if wanted.slot == question.requested[0]]
        choices = (one for one in weighted_order(dict.fromkeys(question.alternatives, 1), self.rng))
        wanted = own[0] if own else next((one for one in choices if self.sampler.add(pursuit, one)), None)
        return Move(Intent.INFORM_REFINE, Purpose.PREFERENCE, constraints=(wanted,)) if wanted else None

    def _loosen(self, pursuit: Pursuit) -> Move | None:
        likes = [wanted for wanted in self.search if wanted in pursuit.likes]
        # If something in sight looks right, a hidden constraint must be to blame; otherwise a visible one is.
        looks_right = self._is_more_in_sight(self.search)
        blamed = [like for like in likes if self.domain.slots[like.slot].visible != looks_right]
        if not blamed or not self._is_more_in_sight(updated(self.search, (), (blamed[-1].slot,))):
            return None
        pursuit.given_up.add(old := blamed[-1])
        others = [one for one in self.sampler.other_looks(old.slot, self.search) if one not in pursuit.likes]
        if (
            others
            and self.rng.random() < TRIES_ANOTHER_LOOK
            and self.sampler.add(pursuit, new := any_of(others, self.rng))
        ):
            return Move(Intent.INFORM_REFINE, Purpose.CHANGE_OF_MIND, constraints=(new,))
        return Move(Intent.INFORM_REFINE, dropped=(old.slot,))

    def _ask(self) -> Move | None:
        return self._inquire(Intent.ASK_GET, size=2 if self.rng.random() < ASKS_ABOUT_TWO else 1)

    def _compare(self) -> Move | None:
        return None if self.pursuit and self.pursuit.compared else self._inquire(Intent.REQUEST_COMPARE, size=2)

    def _inquire(self, intent: Intent, size: int) -> Move | None:
        pursuit, compares = self.pursuit, intent is Intent.REQUEST_COMPARE
        if pursuit is None:
            strangers = self._of_other_sorts()
            if compares:
                same_sort = self.ground.appearance.same_sort
                strangers = [id_ for id_ in strangers if len(same_sort(id_).intersection(strangers)) > 1]
            interest, size = self._interest((), strangers), 2 if compares else 1
        else:
            wondered = [id_ for id_ in pursuit.candidates if compares or self._questions((id_,), pursuit)]
            # It looks at the shelf for a rival to one candidate, or if it has none.
            rivals = self._rivals(pursuit) if len(pursuit.candidates) < 2 or wondered else []
            interest = self._interest(wondered, rivals)
            size = size if compares else max(1, min(size, len(interest)))
        if len(interest) < size or not (move := self._about(intent, interest, size)):
            return None
        if pursuit and pursuit.candidates and size > 1 and set(move.objects).isdisjoint(pursuit.candidates):
            return None
        asking = pursuit or self.sampler.sparked_by(move.objects, self.pursuits)
        questions = self._questions(move.objects, asking) or self._tie_breakers(move.objects, asking)
        if not questions:
            return None
        if pursuit is None:
            self._begin(asking).to_know.extend(name for name in questions if "ask" not in self._goals)
        asking.compared |= len(move.objects) > 1
        asking.looked_around |= pursuit is not None and not self.ground.spoken_of.issuperset(move.objects)
        # An open comparison is answered with the price.
        only_price = all(self.domain.slots[name].better == "lower" for name in questions)
        if not (compares and only_price and self.rng.random() < LEAVES_COMPARISON_OPEN):
            move.requested = tuple(questions)
        return move

    def _tie_breakers(self, objects: Sequence[int], pursuit: Pursuit) -> list[str]:
        """Where all that it needs is settled, it wants to know which is the better buy."""
        untold = self.knowledge.untold(objects)
        weights = {name: 2.0 if self.domain.slots[name].better else 1.0 for name in untold}
        names = [draw(weights, self.rng)] if weights else []
        pursuit.to_know += names
        return names

    def _similar(self) -> Move | None:
        pursuit, focus = self.pursuit, self.ground.focus
        if pursuit is None:
            matching = self._just_bought and len(focus) == 1 and self.rng.random() < MATCHES_PURCHASE
            return self._matching(focus[0]) if matching else self._like_a_stranger()
        # Such a request forgets the search, so it suits only one that asked for no more than the sort of thing.
        if pursuit.looked_around or pursuit.noun is None or not pursuit.revealed <= set(pursuit.musts[:1]):
            return None
        news = self._news(pursuit)
        referents = [id_ for id_ in focus if self.knowledge.meets(id_, pursuit.musts[0])]
        if not news and (referents != pursuit.candidates or not self._is_more_in_sight(pursuit.musts)):
            return None
        referents = [id_ for id_ in referents if not (news and self.knowledge.meets(id_, news))]
        if (news and news.slot == self.domain.noun) or not (
            move := self._about(Intent.INFORM_GET, self._interest(referents, ()))
        ):
            return None
        pursuit.looked_around = True
        if news:
            narrowing = self._narrowing(Intent.INFORM_GET, pursuit, (news,))
            move.constraints, move.objection, move.last_try = (news,), narrowing.objection, narrowing.last_try
        return move

    def _like_a_stranger(self) -> Move | None:
        """Something on the shelf is nearly what it wants."""
        strangers, appearance = self._of_other_sorts(), self.ground.appearance
        with_rivals = [id_ for id_ in strangers if len(appearance.same_sort(id_).intersection(strangers)) > 1]
        if not (move := self._about(Intent.INFORM_GET, self._interest((), with_rivals))):
            return None
        pursuit, (referent,) = self._begin(self.sampler.sparked_by(move.objects, self.pursuits)), move.objects
        pursuit.looked_around, way = True, draw(WAYS_TO_BE_SIMILAR, self.rng)
        if way == "look":
            slots = [name for name, slot in self.domain.slots.items() if slot.visible and slot.searchable]
            looks = (look for name in slots for look in self.sampler.other_looks(name, (pursuit.musts[0],)))
            twists = [
                one for one in looks if self.knowledge.meets(referent, one) is False and one.slot != self.domain.noun
            ]
            if twists and self.sampler.add(pursuit, twist := any_of(twists, self.rng)):
                move.constraints = (twist,)
        elif way == "hidden" and pursuit.likes:
            move.constraints = (pursuit.likes[0],)
        return move

    def _matching(self, bought: int) -> Move | None:
        """Anything with the same value of one slot as the purchase, of which there is more in sight if it shows."""
        appearance, shareable = self.ground.appearance, []
        for name in self.sampler.statistics.slots_of(appearance.noun(bought)):
            slot, seen = self.domain.slots[name], appearance.seen_values(bought, name)
            if seen and not slot.hidden_when and appearance.salience(bought, name) > WORTH_MATCHING:
                shareable += [name] * self._is_more_in_sight([wanting(name, seen[0])])
            elif slot.searchable and not slot.visible and slot.kind == "category":
                shareable.append(name)
        if not shareable or not (move := self._about(Intent.INFORM_GET, {bought: IN_FOCUS})):
            return None
        price = [name for name, slot in self.domain.slots.items() if slot.better == "lower"][:1]
        self._begin(Pursuit(to_know=price, for_whom=self.pursuits[-1].for_whom, follows=len(self.pursuits) - 1))
        move.requested = (any_of(shareable, self.rng),)
        return move

    def _buy(self) -> Move | None:
        if self.pursuit is None:
            move = self._about(
                Intent.REQUEST_ADD_TO_CART,
                self._interest((), self._of_other_sorts()),
                2 if self.rng.random() < BUYS_TWO else 1,
            )
            if move:
                self._begin(self.sampler.sparked_by(move.objects, self.pursuits, at_any_price=True))
            return move
        ready = self.knowledge.ready_to_buy(self.pursuit)
        both = len(ready) > 1 and self.rng.random() < BUYS_TWO
        move = self._about(Intent.REQUEST_ADD_TO_CART, self._interest(ready[:2], ()), 2) if both else None
        return move or self._about(Intent.REQUEST_ADD_TO_CART, self._interest(ready[:1], ()))
