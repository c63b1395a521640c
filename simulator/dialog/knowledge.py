"""What the shopper knows of the objects: what it sees, what it was told, and what they were offered as."""

from collections.abc import Iterable, Sequence

from ontology.dialog import Objection
from ontology.flow import Fact
from ontology.matching import is_among, meets
from ontology.slots import Constraint
from simulator.dialog.needs import Pursuit
from simulator.perception.appearance import Appearance


class Knowledge:
    def __init__(self, appearance: Appearance) -> None:
        self._appearance, self._slots = appearance, appearance.domain.slots
        self._told: set[tuple[int, str]] = set()
        self._sorted_out: dict[tuple[int, Constraint], bool] = {}

    def learn(self, facts: Iterable[Fact]) -> None:
        self._told.update((id_, fact.slot) for fact in facts for id_ in fact.objects)

    def trust(self, offers: Iterable[int], search: Iterable[Constraint]) -> None:
        self._sorted_out.update({(id_, wanted): True for wanted in search for id_ in offers})

    def sort_out(self, objects: Iterable[int], found: Sequence[int], wanted: Constraint) -> None:
        self._sorted_out.update({(id_, wanted): id_ in found for id_ in objects})

    def meets(self, object_id: int, wanted: Constraint) -> bool | None:
        """None if it cannot tell."""
        appearance, slot = self._appearance, self._slots[wanted.slot]
        if (object_id, wanted.slot) in self._told:
            return meets(slot, wanted, appearance.items[object_id])
        if (object_id, wanted) in self._sorted_out:
            return self._sorted_out[object_id, wanted]
        if slot.visible:
            sure, possible = appearance.fit(((wanted.slot, str(wanted.value)),))
            return True if object_id in sure else None if object_id in possible else False
        if slot.wishes:
            return is_among(slot.wishes[str(wanted.value)].fit, appearance.seen_attributes(object_id)) or None
        return None

    def rules_out(self, object_id: int, pursuit: Pursuit) -> bool:
        return any(self.meets(object_id, wanted) is False for wanted in pursuit.demands)

    def objection(self, objects: Sequence[int], wants: Sequence[Constraint]) -> Objection | None:
        """To the first of the wants that all the objects are known to miss."""
        for wanted in wants if objects else ():
            if all(self.meets(id_, wanted) is False for id_ in objects):
                return Objection(objects=tuple(objects), missed=wanted)
        return None

    def untold(self, objects: Sequence[int]) -> list[str]:
        """The slots that cannot be seen, apply to all these objects, and have not been told for all of them."""
        hidden = self._appearance.statistics.hidden_slots(frozenset(map(self._appearance.noun, objects)))
        return [name for name in hidden if not all((id_, name) in self._told for id_ in objects)]

    def obstacles(self, objects: Sequence[int], pursuit: Pursuit) -> list[str]:
        """The slots that it must be told before it can buy these."""
        needed = {*self._unknown(objects, pursuit.demands), *pursuit.to_know}
        return [name for name in self.untold(objects) if name in needed]

    def curiosities(self, objects: Sequence[int], pursuit: Pursuit) -> list[str]:
        liked = self._unknown(objects, pursuit.hopes)
        return [name for name in self.untold(objects) if name in liked]

    def _unknown(self, objects: Sequence[int], wants: Sequence[Constraint]) -> list[str]:
        return [wanted.slot for wanted in wants if any(self.meets(id_, wanted) is None for id_ in objects)]

    def ready_to_buy(self, pursuit: Pursuit) -> list[int]:
        """Among the candidates, the best first: by the likes that they meet, then by the numbers told of all."""
        ready = [id_ for id_ in pursuit.candidates if all(self.meets(id_, wanted) for wanted in pursuit.demands)]
        ready = [id_ for id_ in ready if not self.obstacles((id_,), pursuit)]
        comparable = [name for name in self._slots if all((id_, name) in self._told for id_ in ready)]

        def merit(object_id: int) -> list[float]:
            ranks: list[float] = [sum(bool(self.meets(object_id, like)) for like in pursuit.hopes)]
            for name in comparable:
                number, better = self._appearance.items[object_id].attributes.get(name), self._slots[name].better
                if better and isinstance(number, float):
                    ranks.append(number if better == "higher" else -number)
            return ranks

        return sorted(ready, key=merit, reverse=True)
