"""What a shopper can tell of an item by looking at it in one pose. This holds in every scene."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from ontology.catalog import Item
from ontology.description import Look
from ontology.domain import Domain
from ontology.matching import is_among, last_word, word_values
from ontology.slots import WISH, Slot, Wish

Values = tuple[str, ...]


class TrueLook(NamedTuple):
    slots: tuple[str, ...]
    look: Look
    weight: float


def resembles(slot: Slot, said: str, value: str) -> bool:
    """A person might take `value` for `said`."""
    if value in slot.covered_by(said):
        return True
    for group in slot.alike:
        if said in group and (value in group or (slot.shades and last_word(value) in group)):
            return True
    if slot.shades:
        return value == last_word(said)
    return said in value.split() or value in said.split()


def is_adjective(slot: Slot, value: str) -> bool:
    return slot.adjective or (value in slot.values and bool(slot.values[value].words))


class Sight:
    def __init__(
        self, domain: Domain, item: Item, pose: str | None, counts: Callable[[str, str], Mapping[str, float]]
    ) -> None:
        """`counts` gives how common each value of a slot is among the things with a noun."""
        self._domain, self._pose, self._counts = domain, pose, counts
        self.item, self.noun = item, str(item.attributes[domain.noun])
        self.is_pair, self.is_for_sale = domain.slots[domain.noun].is_pair(self.noun), domain.is_for_sale(item)
        self.values: dict[str, Values] = {}  # by slot, what can be seen
        # Its own values, or those that look just like them in this pose. In an absent slot it might have any.
        self.might_be: dict[str, Values] = {}
        for name, slot in domain.slots.items():
            if slot.visible:
                self._look_at(name, slot)

    def _look_at(self, name: str, slot: Slot) -> None:
        attribute, alike = self.item.attributes.get(name), slot.alike_when.get(self._pose or "", ())
        own, is_blurred = word_values(attribute), attribute in alike
        is_covered = bool(slot.hidden_when) if self._pose is None else self._pose in slot.hidden_when
        if is_covered if own else slot.partial:
            return
        self.might_be[name] = alike if is_blurred else own
        if own and not is_blurred:
            self.values[name] = own

    @cached_property
    def salience(self) -> dict[str, float]:
        """By slot. People name what stands out: stripes readily, "plain" seldom, a coat's long sleeves never."""
        salience = dict.fromkeys(self._domain.slots, 0.0)
        for name, values in self.values.items():
            if name == self._domain.noun or self._domain.slots[name].shades:
                salience[name] = 1
            else:
                counts = self._counts(name, self.noun)
                salience[name] = (1 - counts[values[0]] / sum(counts.values())) ** 2
        return salience

    @cached_property
    def wishes_met(self) -> list[str]:
        """Those that what can be seen is enough to meet."""
        return [name for name, wish in self._wishes().items() if is_among(wish.fit, self.values)]

    @cached_property
    def wishes_open(self) -> list[str]:
        """Those that it could meet, for all that one can see."""
        visible = {
            name: [{slot: values for slot, values in entry.items() if slot in self.values} for entry in wish.fit]
            for name, wish in self._wishes().items()
        }
        return [name for name, entries in visible.items() if is_among(entries, self.values)]

    def _wishes(self) -> dict[str, Wish]:
        return self._domain.slots[WISH].wishes if WISH in self._domain.slots else {}

    @cached_property
    def looks(self) -> list[TrueLook]:
        """First come those with no noun, then those with it; each kind goes from the barest to the most elaborate."""
        ways, found = {name: self._ways_to_say(name) for name in self.values}, []
        for slots, weight in _look_shapes(self._domain).items():
            if weight := weight * math.prod(map(self.salience.__getitem__, slots)):
                looks: list[Look] = [()]
                for name in slots:
                    looks = [look + way for look in looks for way in ways[name]]
                found += [TrueLook(slots, look, weight / len(looks)) for look in looks]
        return found

    def _ways_to_say(self, name: str) -> list[Look]:
        slot, values = self._domain.slots[name], self.values[name]
        if name == self._domain.noun:
            return [((name, values[0]),)]
        if not is_adjective(slot, values[0]):
            return []
        main = last_word(values[0]) if slot.shades else values[0]
        ways: list[Look] = [((name, value),) for value in dict.fromkeys((main, values[0]))]
        if len(values) == 2 and is_adjective(slot, values[1]) and last_word(values[1]) != main:
            ways.append(((name, values[0]), (name, values[1])))
        return ways


def _look_shapes(domain: Domain) -> dict[tuple[str, ...], float]:
    """The sets of slots that a look may name, in spoken order, weighted toward the noun with the first adjective."""
    adjectives = [name for name, slot in domain.slots.items() if slot.visible and name != domain.noun][:4]
    shapes: dict[tuple[str, ...], float] = {(): 0.8, **{(name,): 1.5 for name in adjectives[:1]}, (domain.noun,): 2.5}
    for size in (1, 2):
        for chosen in combinations(adjectives, size):
            if size == 1 or adjectives[0] in chosen:
                shapes[(*reversed(chosen), domain.noun)] = 8.0 if chosen == (adjectives[0],) else 2.0
    return shapes
