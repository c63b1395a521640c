"""What the shopper searches for. It goes by what is in sight and by general knowledge, never by hidden values."""

import random
from collections.abc import Iterator, Sequence
from functools import lru_cache

from ontology.acts import Intent
from ontology.flow import Move, Purpose
from ontology.matching import last_word, meets
from ontology.slots import Constraint
from ontology.splits import HeldOut
from simulator.draws import draw, weighted_order
from simulator.reference.common_ground import CommonGround

IN_SIGHT = 0.93  # how often the shopper wants a sort of thing, or a look, that is plainly there
BY_LAST_WORD = 0.7  # how often a search says "blue" for dark blue
RESTATES_NOUN = 0.25
COMMON = 0.3
MOST_CONSTRAINTS = 4
WAYS_AFTER_FAILURES = ({"narrow": 7, "change": 3}, {"drop": 6, "swap": 2, "change": 3}, {"drop": 1})


@lru_cache(4096)
def wanting(slot: str, value: str) -> Constraint:
    return Constraint(slot=slot, value=value)


def updated(
    constraints: Sequence[Constraint], added: Sequence[Constraint], dropped: Sequence[str]
) -> tuple[Constraint, ...]:
    by_slot = {constraint.slot: constraint for constraint in (*constraints, *added)}
    return tuple([constraint for slot, constraint in by_slot.items() if slot not in dropped])


class Searcher:
    def __init__(self, ground: CommonGround, withheld: Sequence[HeldOut], rng: random.Random) -> None:
        self.ground, self.statistics, self.rng = ground, ground.appearance.statistics, rng
        self.domain = ground.appearance.domain
        self._withheld_pairs = [pair for held_out in withheld for pair in held_out.pairs]
        self._searched: set[str] = set()

    def browse(self, opening: bool) -> Move:
        noun = self._sort_of_thing()
        self._searched.add(noun)
        constraints = [wanting(self.domain.noun, noun)]
        for _ in range(draw({0: 28, 1: 52, 2: 18, 3: 2}, self.rng)):
            if extra := next(self.extras(constraints, opening), None):
                constraints.append(extra)
        return Move(Intent.REQUEST_GET, None if opening else Purpose.FURTHER_SEARCH, constraints=tuple(constraints))

    def _sort_of_thing(self) -> str:
        ground = self.ground
        fresh = sorted(ground.in_view.plain - ground.spoken_of)
        self._searched.update(map(ground.appearance.noun, ground.spoken_of))
        in_sight = [noun for noun in map(ground.appearance.noun, fresh) if noun not in self._searched]
        if in_sight and self.rng.random() < IN_SIGHT:
            return self.rng.choice(in_sight)
        sorts = self.statistics.values(self.domain.noun, None)
        return draw({noun: weight for noun, weight in sorts.items() if noun not in self._searched} or sorts, self.rng)

    def refine(self, constraints: Sequence[Constraint], failures: int) -> Move | None:
        """Loosens a search that found nothing; narrows any other, or changes its mind."""
        move = self._refinement(constraints, failures)
        if move and not move.dropped and self.rng.random() < RESTATES_NOUN:
            move.constraints = (constraints[0], *move.constraints)
        return move

    def can_loosen(self, constraints: Sequence[Constraint]) -> bool:
        return len(constraints) > 1 and bool(self._in_the_running(constraints[:1]))

    def _refinement(self, constraints: Sequence[Constraint], failures: int) -> Move | None:
        if not self._in_the_running(constraints[:1]):
            return None  # the shopper can see that there is nothing more of this sort
        failed = failures > 0
        ways = WAYS_AFTER_FAILURES[min(failures, 2)]
        details = [constraint for constraint in constraints if constraint.slot != self.domain.noun]
        if failed:
            # If something in sight looks right, a hidden constraint must be to blame; otherwise a visible one is.
            looks_right = bool(self._in_the_running(constraints))
            details = [one for one in details if self.domain.slots[one.slot].visible != looks_right] or details
        for way in weighted_order(ways, self.rng):
            if way == "narrow":
                worthwhile = len(constraints) < MOST_CONSTRAINTS and self._in_the_running(constraints)
                added = next(filter(self._is_news, self.extras(constraints)), None) if worthwhile else None
                if added:
                    return Move(Intent.INFORM_REFINE, constraints=(added,))
            elif details:
                old = details[-1] if failed else self.rng.choice(details)
                rest = updated(constraints, (), (old.slot,))
                if way == "drop":
                    return Move(Intent.INFORM_REFINE, dropped=(old.slot,))
                if way == "swap" and (new := next(self.extras(rest, avoid=old.slot), None)):
                    return Move(Intent.INFORM_REFINE, constraints=(new,), dropped=(old.slot,))
                if way == "change" and (new := self._instead_of(old, rest, failed)):
                    return Move(Intent.INFORM_REFINE, Purpose.CHANGE_OF_MIND, constraints=(new,))
        return None

    def _instead_of(self, old: Constraint, rest: Sequence[Constraint], failed: bool) -> Constraint | None:
        for _ in range(5):
            new = self._want(old.slot, rest, opening=False)
            sensible = new and new.value != old.value and (_looser(new, old) if failed else self._is_news(new))
            if new and sensible and self.allows((*rest, new)):
                return new
        return None

    def _is_news(self, wanted: Constraint) -> bool:
        """Nobody asks for a blue one when just shown a blue one."""
        slot, items = self.domain.slots[wanted.slot], self.ground.appearance.items
        return not (slot.visible and any(meets(slot, wanted, items[id_]) for id_ in self.ground.focus))

    def extras(self, constraints: Sequence[Constraint], opening: bool = False, avoid: str = "") -> Iterator[Constraint]:
        """Constraints on further slots, the likelier first. The first of `constraints` gives the noun."""
        weights = self.statistics.appeal(str(constraints[0].value), opening).copy()
        weights.pop(avoid, None)
        for constraint in constraints:
            weights.pop(constraint.slot, None)
        for name in weighted_order(weights, self.rng):
            wanted = self._want(name, constraints, opening)
            if wanted and self.allows((*constraints, wanted)):
                yield wanted

    def _want(self, name: str, constraints: Sequence[Constraint], opening: bool) -> Constraint | None:
        slot = self.domain.slots[name]
        noun = None if opening and not slot.visible else str(constraints[0].value)
        if slot.kind == "number":
            bounds = self.statistics.bounds(name, noun)
            return self.rng.choice(bounds) if bounds else None
        if slot.visible and self.rng.random() < IN_SIGHT and (seen := self._seen_values(name, constraints)):
            value = self.rng.choice(seen)
            return wanting(name, last_word(value) if slot.shades and self.rng.random() < BY_LAST_WORD else value)
        values = self.statistics.values(name, noun)
        if noun is None:  # a rare value may not exist at all for this sort of thing
            values = {value: count for value, count in values.items() if count >= COMMON * len(self.domain.items)}
        # Nobody asks for what all such things have, like a sleeveless tank top.
        return wanting(name, draw(values, self.rng)) if len(values) > 1 else None

    def _seen_values(self, name: str, constraints: Sequence[Constraint]) -> list[str]:
        """Values of this slot on things in plain sight that look right so far."""
        if len(self.statistics.values(name, str(constraints[0].value))) < 2:
            return []
        seen_values = self.ground.appearance.seen_values
        return [value for id_ in self._in_the_running(constraints) for value in seen_values(id_, name)[:1]]

    def _in_the_running(self, constraints: Sequence[Constraint]) -> list[int]:
        """Objects in plain sight, not yet spoken of, that visibly meet the visible constraints."""
        ground = self.ground
        return sorted((ground.in_view.plain - ground.spoken_of) & ground.appearance.seen_to_meet(constraints).sure)

    def allows(self, constraints: Sequence[Constraint]) -> bool:
        """False if the constraints together ask for a held-out pair."""
        if not self._withheld_pairs:
            return True
        wanted = {(constraint.slot, value) for constraint in constraints for value in _names_of(constraint)}
        return not any(wanted.issuperset(pair.items()) for pair in self._withheld_pairs)


def _names_of(constraint: Constraint) -> tuple[str, str]:
    return str(constraint.value), last_word(str(constraint.value))


def _looser(new: Constraint, old: Constraint) -> bool:
    """Whether trying `new` makes sense after `old` found nothing. For words, any other value does."""
    if old.operator == "is":
        return True
    if isinstance(new.value, str) or isinstance(old.value, str):
        return False
    ceilings = ("under", "at_most")
    if (new.operator in ceilings) != (old.operator in ceilings):
        return True
    return new.value > old.value if old.operator in ceilings else new.value < old.value
