"""What any shopper knows of a kind of shop: the values there are and the going prices, but not which item has which."""

import math
from collections import Counter
from functools import cache

from ontology.catalog import Item
from ontology.description import Look
from ontology.domain import Domain
from ontology.matching import last_word, names, within, word_values
from ontology.slots import Attribute, Constraint, Operator, Slot

WIDEST_SPREAD = 7


class CatalogStatistics:
    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.values = cache(self._values)
        self.bounds = cache(self._bounds)
        self.items_with = cache(self._items_with)
        self.slots_of = cache(self._slots_of)
        self.appeal = cache(self._appeal)
        self.hidden_slots = cache(self._hidden_slots)
        self._items_called = cache(self._find_items_called)
        self._by_value = cache(self._group_by_value)
        self._by_noun: dict[Attribute | None, list[Item]] = {None: list(domain.items.values())}
        for item in domain.items.values():
            self._by_noun.setdefault(item.attributes[domain.noun], []).append(item)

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

    def _appeal(self, noun: str, opening: bool) -> dict[str, float]:
        """How readily a search for this sort of thing puts a constraint on each slot."""
        weights = {}
        for name in self.slots_of(noun):
            slot = self.domain.slots[name]
            # Which materials or makers suit which things is only learnt once the talk is under way.
            learnt = slot.kind == "category" and not slot.visible
            if slot.searchable and not (opening and learnt):
                weights[name] = 4.0 if slot.shades else 2.5 if slot.better == "lower" else 0.7 if learnt else 1.2
        return weights

    def _values(self, name: str, noun: str | None) -> dict[str, float]:
        """The values that one could search for, weighted by how common they are."""
        slot = self.domain.slots[name]
        counts: Counter[str] = Counter()
        for attribute in self._attributes(name, noun):
            values = word_values(attribute)[: 1 if slot.visible else None]
            counts.update(last_word(value) if slot.shades else value for value in values)
        return dict(sorted(counts.items()))

    def _bounds(self, name: str, noun: str | None) -> tuple[Constraint, ...]:
        """Round limits that some such things meet and others do not, and the grades that some meet."""
        slot = self.domain.slots[name]
        numbers = sorted(number for number in self._attributes(name, noun) if isinstance(number, float))
        operators: dict[str, tuple[Operator, ...]] = {
            "lower": ("under", "under", "at_most"),
            "higher": ("at_least", "at_least", "over"),
        }
        bounds: list[Constraint] = []
        # Over all sorts of things, prices can spread so far that no one limit makes sense for the sort in mind.
        spread_out = noun is None and numbers[len(numbers) * 9 // 10] > WIDEST_SPREAD * numbers[len(numbers) // 10]
        for direction in () if spread_out else (slot.better,) if slot.better else operators:
            for share in (0.45, 0.6, 0.75, 0.85):
                typical = numbers[int((share if direction == "lower" else 1 - share) * len(numbers))]
                # Sizes such as 16 GB come in steps, and people name a step; prices they round.
                value = typical if len(set(numbers)) <= 8 and direction == "higher" else _round(typical)
                bounds += [Constraint(slot=name, operator=operator, value=value) for operator in operators[direction]]
        # Each limit has one side, so it divides the numbers if it parts the least from the greatest.
        bounds = [one for one in bounds if within(slot, one, numbers[0]) != within(slot, one, numbers[-1])]
        for label in slot.grades:
            graded = Constraint(slot=name, operator="grade", value=label)
            if any(within(slot, graded, number) for number in numbers):
                bounds += [graded] * max(1, 8 // len(slot.grades))
        return tuple(bounds)


def _round(number: float) -> float:
    """To the nearest half of its leading digit's unit: 47 to 45, 830 to 850, 4.3 to 4.5."""
    if number <= 0:
        return number
    step = 10.0 ** math.floor(math.log10(number)) / 2
    return round(round(number / step) * step, 6)
