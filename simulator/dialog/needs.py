"""Drawing a need. The shopper goes by what is in sight and by general knowledge, never by an object's hidden values."""

import random
from collections.abc import Iterator, Sequence

from msgspec import Struct, field

from ontology.dialog import Need, Recipient
from ontology.light import light
from ontology.matching import last_word
from ontology.slots import WISH, Constraint
from ontology.splits import HeldOut
from simulator.dialog.searching import Search, is_withheld, wanting
from simulator.draws import any_of, draw, weighted_order
from simulator.reference.common_ground import CommonGround

IN_SIGHT = 0.96  # how often the shopper wants a sort of thing, or a look, that is plainly there
BY_LAST_WORD = 0.7  # how often a search says "blue" for dark blue
HAS_A_WISH = 0.4
GOES_WITH_PURCHASE = 0.7
LOOKS_WANTED = {0: 42, 1: 53, 2: 5}
COLOR_APPEAL, OTHER_LOOK_APPEAL = 2.0, 3.0  # the latter is scaled by how much the value stands out
LOOK_IS_A_MUST = 0.5
# The chance of caring about a slot that cannot be seen, by its kind. A list, such as the sizes in stock, is a must.
CARES_ABOUT = {"list": 0.32, "number": 0.3, "category": 0.15}
MOST_HIDDEN = 2
WANTS_THE_PRICE, IS_CURIOUS = 0.1, 0.55
RECIPIENTS: dict[Recipient, float] = {"self": 80, "partner": 6, "parent": 4, "sibling": 5, "friend": 5}


_Need = light(Need)


class Pursuit(Struct):
    """A need, and how far the shopper has got with it."""

    noun: str | None = None
    musts: list[Constraint] = field(default_factory=list)
    budget: Constraint | None = None
    likes: list[Constraint] = field(default_factory=list)
    to_know: list[str] = field(default_factory=list)
    for_whom: Recipient = "self"
    follows: int | None = None
    caught_its_eye: bool = False

    revealed: set[Constraint] = field(default_factory=set)
    given_up: set[Constraint] = field(default_factory=set)
    candidates: list[int] = field(default_factory=list)  # in the running
    compared: bool = False
    looked_around: bool = False  # it has asked about a rival on the shelf, or for something similar
    had_second_thoughts: bool = False

    @property
    def demands(self) -> list[Constraint]:
        return [*self.musts, self.budget] if self.budget else self.musts

    @property
    def hopes(self) -> list[Constraint]:
        return [like for like in self.likes if like not in self.given_up] if self.given_up else self.likes

    def need(self) -> Need:
        return _Need(
            musts=tuple(self.musts),
            budget=self.budget,
            likes=tuple(self.likes),
            to_know=tuple(self.to_know),
            for_whom=self.for_whom,
            follows=self.follows,
            caught_its_eye=self.caught_its_eye,
        )


class NeedSampler:
    def __init__(self, ground: CommonGround, withheld: Sequence[HeldOut], rng: random.Random) -> None:
        self.ground, self.withheld, self.rng = ground, withheld, rng
        self.appearance, self.statistics = ground.appearance, ground.appearance.statistics
        self.domain = ground.appearance.domain

    def strangers(self) -> list[int]:
        """The objects in plain sight that nobody has spoken of, nor of their twins, and that it can make out."""
        return sorted(self.ground.in_view.plain.difference(self.ground.heard_of, self.appearance.not_goods))

    def planned(self, earlier: Sequence[Pursuit], bought: bool, seeds: list[int]) -> Pursuit:
        """A need that it came with or that follows from a purchase, mostly for a thing like one of the seeds."""
        done = {pursuit.noun for pursuit in earlier}
        pursuit = Pursuit(for_whom=earlier[-1].for_whom if earlier else draw(RECIPIENTS, self.rng))
        term = self.domain.slots[self.domain.noun].values.get(earlier[-1].noun or "") if bought else None
        matching = [id_ for id_ in seeds if term and self.appearance.noun(id_) in term.goes_with]
        if matching and self.rng.random() < GOES_WITH_PURCHASE:
            seeds, pursuit.follows = matching, len(earlier) - 1
        seed = any_of(seeds, self.rng) if seeds and (matching or self.rng.random() < IN_SIGHT) else None
        if seed is None:
            sorts = self.statistics.values(self.domain.noun, None)
            noun = draw({noun: weight for noun, weight in sorts.items() if noun not in done} or sorts, self.rng)
        else:
            noun = self.appearance.noun(seed)
        pursuit.noun, pursuit.musts = noun, [wanting(self.domain.noun, noun)]
        looks = draw(LOOKS_WANTED, self.rng)
        if not earlier and self.rng.random() < HAS_A_WISH and (wishes := self._wishes(noun, seed)):
            pursuit.musts.append(wanting(WISH, any_of(wishes, self.rng)))
            looks = min(looks, self.rng.randrange(2))
        for look, _ in zip(self._looks(noun, seed), range(looks), strict=False):
            self.add(pursuit, look, must=seed is not None and self.rng.random() < LOOK_IS_A_MUST)
        return self._with_hidden_wants(pursuit, noun)

    def sparked_by(self, objects: Sequence[int], earlier: Sequence[Pursuit], at_any_price: bool = False) -> Pursuit:
        nouns = set(map(self.appearance.noun, objects))
        pursuit = Pursuit(caught_its_eye=True, for_whom=earlier[-1].for_whom if earlier else "self")
        if len(nouns) == 1:
            pursuit.noun = noun = nouns.pop()
            pursuit.musts = [wanting(self.domain.noun, noun)]
            return pursuit if at_any_price else self._with_hidden_wants(pursuit, noun)
        return pursuit

    def add(self, pursuit: Pursuit, wanted: Constraint, must: bool = False) -> bool:
        allowed = not is_withheld((*pursuit.musts, *pursuit.likes, wanted), self.withheld)
        if allowed:
            (pursuit.musts if must else pursuit.likes).append(wanted)
        return allowed

    def other_looks(self, name: str, search: Search) -> list[Constraint]:
        """Values of the slot on new things in plain sight that look right for the rest of the search."""
        right = self.appearance.seen_to_meet(wanted for wanted in search if wanted.slot != name).sure
        seen = (self.appearance.seen_values(id_, name) for id_ in self.strangers() if id_ in right)
        return [self._look(name, values[0]) for values in seen if values]

    def _wishes(self, noun: str, seed: int | None) -> list[str]:
        """Those that the thing in sight could meet, for all that one can see."""
        names = self.statistics.wishes_for(noun)
        return [name for name in names if seed is None or name in self.appearance.sights[seed].wishes_open]

    def _looks(self, noun: str, seed: int | None) -> Iterator[Constraint]:
        appeal = {}
        for name in self.statistics.slots_of(noun):
            slot = self.domain.slots[name]
            if self.appearance.is_in_doubt(name, noun):
                continue  # "we have no red one" might be untrue
            # Nobody asks for what all such things have, like a sleeveless tank top.
            if slot.visible and slot.searchable and len(self.statistics.values(name, noun)) > 1:
                stands_out = 0.3 if seed is None else 0.12 + self.appearance.sights[seed].salience[name]
                appeal[name] = COLOR_APPEAL if slot.shades else OTHER_LOOK_APPEAL * stands_out
        for name in weighted_order(appeal, self.rng):
            seen = self.appearance.seen_values(seed, name) if seed is not None else ()
            in_sight = seen and self.rng.random() < IN_SIGHT
            yield self._look(name, seen[0] if in_sight else draw(self.statistics.values(name, noun), self.rng))

    def _look(self, name: str, value: str) -> Constraint:
        by_last_word = self.domain.slots[name].shades and self.rng.random() < BY_LAST_WORD
        return wanting(name, last_word(value) if by_last_word else value)

    def _with_hidden_wants(self, pursuit: Pursuit, noun: str) -> Pursuit:
        hidden, cared_about = self.statistics.hidden_slots(frozenset((noun,))), 0
        for name in weighted_order(dict.fromkeys(hidden, 1), self.rng):
            slot = hidden[name]
            if slot.searchable and slot.better == "lower" and not pursuit.budget:
                self._set_budget(pursuit, name, noun)
            elif slot.searchable and cared_about < MOST_HIDDEN and self.rng.random() < CARES_ABOUT[slot.kind]:
                cared_about += 1
                if slot.kind == "number" and (bounds := self.statistics.bounds(name, noun)):
                    self.add(pursuit, any_of(bounds, self.rng))
                elif len(values := self.statistics.values(name, noun)) > 1:
                    self.add(pursuit, wanting(name, draw(values, self.rng)), must=slot.kind == "list")
        # What no search can ask for is learnt only by a question.
        unknown = {name: 1 if slot.searchable else 3 for name, slot in hidden.items() if name not in pursuit.to_know}
        if unknown and self.rng.random() < IS_CURIOUS:
            pursuit.to_know.append(draw(unknown, self.rng))
        return pursuit

    def _set_budget(self, pursuit: Pursuit, name: str, noun: str) -> None:
        if not (bounds := self.statistics.bounds(name, noun)):
            return
        bound = any_of(bounds, self.rng)
        grade = self.domain.slots[name].grades.get(str(bound.value))
        if grade and grade.high is None:  # one who is after something high-end has no ceiling
            self.add(pursuit, bound)
        else:
            pursuit.budget = bound
        if self.rng.random() < WANTS_THE_PRICE:
            pursuit.to_know.append(name)
