"""A channel that garbles what the assistant hears: a visible value becomes another, and left and right swap."""

import random
from functools import cache

from msgspec.structs import replace

from ontology.description import Description
from ontology.flow import Move, Reference
from ontology.matching import last_word
from ontology.slots import Constraint
from simulator.draws import any_of
from simulator.perception.sights import is_adjective
from simulator.perception.statistics import CatalogStatistics

OPPOSITE = {"left": "right", "right": "left", "left_of": "right_of", "right_of": "left_of"}


def mirrored(description: Description) -> Description | None:
    """With left and right swapped, or None if it has neither."""
    parts = {part: getattr(description, part) for part in ("at", "side", "end", "relation")}
    changes = {part: OPPOSITE[value] for part, value in parts.items() if value in OPPOSITE}
    return description.model_copy(update=changes) if changes else None


class Channel:
    """`rate` is the chance for each such word by itself."""

    def __init__(self, statistics: CatalogStatistics, rate: float) -> None:
        self.statistics, self.domain, self.rate = statistics, statistics.domain, rate
        self.confusions = cache(self._confusions)
        self.chance = cache(self._chance)

    def _confusions(self, name: str, value: str) -> tuple[str, ...]:
        """The values that this one can be taken for: any other that fits the same place in a sentence."""
        slot = self.domain.slots[name]

        def grammar(one: str) -> tuple[bool, ...]:
            return slot.is_pair(one), bool(slot.words_after(one)), name == self.domain.noun or is_adjective(slot, one)

        own = last_word(value) if slot.shades else value
        others = self.statistics.values(name, None) if slot.visible else ()
        return tuple(other for other in others if other != own and grammar(other) == grammar(value))

    def _chance(self, name: str, said: str, heard: str) -> float:
        confusions = self.confusions(name, said)
        if said == heard:
            return 1 - self.rate if confusions else 1
        return self.rate / len(confusions) if heard in confusions else 0

    def garble(self, said: Move, rng: random.Random) -> Move | None:
        """The move as it is heard, with no objects behind its references. None if it comes through whole."""
        targets = tuple(self._reference(target, rng) for target in said.targets)
        heard = replace(said, targets=targets, constraints=tuple(self._constraint(c, rng) for c in said.constraints))
        return None if heard.as_heard() == said.as_heard() else heard

    def _reference(self, said: Reference, rng: random.Random) -> Reference:
        description, look = said.description, list(said.description.look)
        for place, (name, value) in enumerate(description.look):
            others = [other for other in self.confusions(name, value) if (name, other) not in look]
            if others and rng.random() < self.rate:
                look[place] = name, any_of(others, rng)
        if (mirror := mirrored(description)) and rng.random() < self.rate:
            description = mirror
        anchor = self._reference(said.anchor, rng) if said.anchor else None
        changes = {"look": tuple(look), "anchor": anchor.description if anchor else None}
        return Reference(description.model_copy(update=changes), (), (), anchor)

    def _constraint(self, said: Constraint, rng: random.Random) -> Constraint:
        others = self.confusions(said.slot, str(said.value))
        return Constraint(slot=said.slot, value=any_of(others, rng)) if others and rng.random() < self.rate else said
