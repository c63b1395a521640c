"""What any shopper knows of a kind of shop: the values there are and the going prices, but not which item has which."""

import math
from collections import Counter
from functools import cache, lru_cache

from ontology.catalog import Item
from ontology.description import Look
from ontology.domain import Domain
from ontology.matching import is_among, last_word, names, within, word_values
from ontology.slots import WISH, Attribute, Constraint, Operator, Slot
from simulator.perception.sights import Sight, resembles

FAIR_SHARE = 0.2
SHARES_WITHIN_BOUNDS = {"lower": (0.55, 0.7, 0.85, 0.92), "higher": (0.4, 0.5, 0.6)}
OPERATORS: dict[str, tuple[Operator, ...]] = {"lower": ("under", "under", "at_most"), "higher": ("at_least", "over")}
GRADE_WEIGHT = 24  # of all a slot's grades, against 1 for each round limit
SIGHTS_KEPT, LIKENESSES_KEPT = 2**12, 2**15


class CatalogStatistics:
    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.values = cache(self._values)
        self.bounds = cache(self._bounds)
        self.items_with = cache(self._items_with)
        self.slots_of = cache(self._slots_of)
        self.wishes_for = cache(self._wishes_for)
        self.hidden_slots = cache(self._hidden_slots)
        self.sight = lru_cache(SIGHTS_KEPT)(self._sight)
        self.likeness = lru_cache(LIKENESSES_KEPT)(self._likeness)
        self._items_called = cache(self._find_items_called)
        self._by_value = cache(self._group_by_value)
        self._by_noun: dict[Attribute | None, list[Item]] = {None: [*filter(domain.is_for_sale, domain.items.values())]}
        for item in domain.items.values():
            self._by_noun.setdefault(item.attributes[domain.noun], []).append(item)

    def _sight(self, item: str, pose: str | None) -> Sight:
        return Sight(self.domain, self.domain.items[item], pose, self.values)

    def _likeness(self, name: str, said: str, value: str) -> tuple[bool, bool]:
        """Whether the word names the value, and whether the value might be taken for it."""
        slot = self.domain.slots[name]
        return names(slot, said, value), resembles(slot, said, value)

    def _attributes(self, name: str, noun: str | None) -> list[Attribute]:
        return [item.attributes[name] for item in self._by_noun.get(noun, ()) if name in item.attributes]

    def _items_with(self, look: Look) -> int:
        """How common a look is in the catalog."""
        parts = [self._items_called(name, said) for name, said in look]
        return len(frozenset.intersection(*parts) if parts else self.domain.items)

    def _find_items_called(self, name: str, said: str) -> frozenset[str]:
        slot = self.domain.slots[name]
        return frozenset(id_ for value, ids in self._by_value(name).items() if names(slot, said, value) for id_ in ids)

    def _group_by_value(self, name: str) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for id_, item in self.domain.items.items():
            for value in word_values(item.attributes.get(name)):
                groups.setdefault(value, []).append(id_)
        return groups

    def _slots_of(self, noun: str) -> tuple[str, ...]:
        """The slots, besides the noun, that apply to things of this sort."""
        return tuple(name for name in self.domain.slots if name != self.domain.noun and self._attributes(name, noun))

    def _hidden_slots(self, nouns: frozenset[str]) -> dict[str, Slot]:
        """The slots that cannot be seen and apply to all these sorts of thing."""
        hidden = ((name, slot) for name, slot in self.domain.slots.items() if not slot.visible)
        return {name: slot for name, slot in hidden if all(name in self.slots_of(noun) for noun in nouns)}

    def _wishes_for(self, noun: str) -> tuple[str, ...]:
        """Those that a fair share of such things meet."""
        wishes = self.domain.slots[WISH].wishes if WISH in self.domain.slots else {}
        items = self._by_noun[noun]
        fitting = {name: sum(is_among(wish.fit, item.attributes) for item in items) for name, wish in wishes.items()}
        return tuple(name for name, count in fitting.items() if count >= FAIR_SHARE * len(items))

    def _values(self, name: str, noun: str | None) -> dict[str, float]:
        """The values that one could search for, weighted by how common they are."""
        slot = self.domain.slots[name]
        counts: Counter[str] = Counter()
        for attribute in self._attributes(name, noun):
            values = word_values(attribute)[: 1 if slot.visible else None]
            counts.update(last_word(value) if slot.shades else value for value in values)
        return dict(sorted(counts.items()))

    def _bounds(self, name: str, noun: str) -> tuple[Constraint, ...]:
        """Round limits that many such things meet, and the grades that a fair share of them meet."""
        slot = self.domain.slots[name]
        numbers = sorted(number for number in self._attributes(name, noun) if isinstance(number, float))
        bounds: list[Constraint] = []
        in_steps = len(set(self._attributes(name, None))) <= 8
        for direction in (slot.better,) if slot.better else OPERATORS:
            for share in SHARES_WITHIN_BOUNDS[direction]:
                typical = numbers[int((share if direction == "lower" else 1 - share) * len(numbers))]
                # Sizes such as 16 GB come in steps, and people name a step; prices they round.
                value = typical if in_steps and direction == "higher" else _round(typical)
                bounds += [Constraint(slot=name, operator=operator, value=value) for operator in OPERATORS[direction]]
        bounds = [one for one in bounds if any(within(slot, one, number) for number in (numbers[0], numbers[-1]))]
        for label in slot.grades:
            graded = Constraint(slot=name, operator="grade", value=label)
            if sum(within(slot, graded, number) for number in numbers) >= FAIR_SHARE * len(numbers):
                bounds += [graded] * max(1, GRADE_WEIGHT // len(slot.grades))
        return tuple(bounds)


def _round(number: float) -> float:
    """To the nearest half of its leading digit's unit: 47 to 45, 830 to 850, 4.3 to 4.5."""
    if number <= 0:
        return number
    step = 10.0 ** math.floor(math.log10(number)) / 2
    return round(round(number / step) * step, 6)
