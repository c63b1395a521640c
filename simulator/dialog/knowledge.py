"""What the shopper knows of the objects: what it sees, what it was told, and what they were offered as."""

from collections.abc import Iterable, Sequence
from itertools import filterfalse, repeat

from ontology.dialog import Objection
from ontology.flow import Fact
from ontology.matching import meets
from ontology.slots import WISH, Constraint
from simulator.dialog.needs import Pursuit
from simulator.perception.appearance import Appearance

_NO_SLOTS: frozenset[str] = frozenset()


class Knowledge:
    def __init__(self, appearance: Appearance) -> None:
        self._appearance, self._slots = appearance, appearance.domain.slots
        self._told: dict[int, frozenset[str]] = {}
        self._sorted_out: dict[int, dict[Constraint, bool]] = {}

    def learn(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            for id_ in fact.objects:
                self._told[id_] = self._told.get(id_, _NO_SLOTS) | {fact.slot}

    def trust(self, offers: Iterable[int], search: Iterable[Constraint]) -> None:
        met = dict.fromkeys(search, True)
        for id_ in offers:
            self._sorted_out.setdefault(id_, {}).update(met)

    def sort_out(self, objects: Iterable[int], found: Sequence[int], wanted: Constraint) -> None:
        for id_ in objects:
            self._sorted_out.setdefault(id_, {})[wanted] = id_ in found

    def meets(self, object_id: int, wanted: Constraint) -> bool | None:
        """None if it cannot tell."""
        name, appearance = wanted.slot, self._appearance
        seen = appearance.seen_to_have[name, wanted.value]
        if object_id in seen.sure:
            return True
        if object_id in self._told and name in self._told[object_id]:
            return meets(self._slots[name], wanted, appearance.items[object_id])
        if object_id in self._sorted_out and (known := self._sorted_out[object_id].get(wanted)) is not None:
            return known
        if name == WISH and self._slots[name].wishes:
            return wanted.value in appearance.sights[object_id].wishes_met or None
        return None if object_id in seen.possible else False

    def _told_of_all(self, objects: Sequence[int]) -> frozenset[str]:
        told = self._told.get(objects[0], _NO_SLOTS) if objects else frozenset(self._slots)
        for id_ in objects[1:]:
            told &= self._told.get(id_, _NO_SLOTS)
        return told

    def rules_out(self, object_id: int, pursuit: Pursuit) -> bool:
        return False in map(self.meets, repeat(object_id), pursuit.demands)

    def objection(self, objects: Sequence[int], wants: Sequence[Constraint]) -> Objection | None:
        """To the first of the wants that all the objects are known to miss."""
        for wanted in wants if objects else ():
            for id_ in objects:
                if self.meets(id_, wanted) is not False:
                    break
            else:
                return Objection(objects=tuple(objects), missed=wanted)
        return None

    def untold(self, objects: Sequence[int]) -> list[str]:
        """The slots that cannot be seen, apply to all these objects, and have not been told for all of them."""
        hidden = self._appearance.statistics.hidden_slots(frozenset(map(self._appearance.noun, objects)))
        return list(filterfalse(self._told_of_all(objects).__contains__, hidden))

    def obstacles(self, objects: Sequence[int], pursuit: Pursuit) -> list[str]:
        """The slots that it must be told before it can buy these."""
        return self._untold_among(self._unknown(objects, pursuit.demands) + pursuit.to_know, objects)

    def curiosities(self, objects: Sequence[int], pursuit: Pursuit) -> list[str]:
        return self._untold_among(self._unknown(objects, pursuit.hopes), objects)

    def _untold_among(self, slots: list[str], objects: Sequence[int]) -> list[str]:
        return list(filter(slots.__contains__, self.untold(objects))) if slots else []

    def _unknown(self, objects: Sequence[int], wants: Sequence[Constraint]) -> list[str]:
        slots = []
        for wanted in wants:
            for id_ in objects:
                if self.meets(id_, wanted) is None:
                    slots.append(wanted.slot)
                    break
        return slots

    def ready_to_buy(self, pursuit: Pursuit) -> list[int]:
        """Among the candidates, the best first: by the likes that they meet, then by the numbers told of all."""
        ready = []
        for id_ in pursuit.candidates:
            if all(map(self.meets, repeat(id_), pursuit.demands)) and not self._untold_among(pursuit.to_know, (id_,)):
                ready.append(id_)
        if len(ready) < 2:
            return ready
        comparable = list(filter(self._told_of_all(ready).__contains__, self._slots))

        def merit(object_id: int) -> list[float]:
            ranks: list[float] = [sum(bool(self.meets(object_id, like)) for like in pursuit.hopes)]
            for name in comparable:
                number, better = self._appearance.items[object_id].attributes.get(name), self._slots[name].better
                if better and isinstance(number, float):
                    ranks.append(number if better == "higher" else -number)
            return ranks

        return sorted(ready, key=merit, reverse=True)
