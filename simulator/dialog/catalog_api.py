"""The assistant's only way to hidden attributes. Each call returns its own record."""

from collections.abc import Sequence

from ontology.dialog import ApiCall
from ontology.domain import Domain
from ontology.flow import Fact
from ontology.matching import may_meet, meets, word_values
from ontology.slots import WISH, Constraint, Slot
from simulator.perception.fit import NOTHING
from simulator.reference.common_ground import CommonGround


def is_a_range(slot: Slot) -> bool:
    """Such as the sizes in stock. An item that misses it is of no use at all."""
    return slot.kind == "list" and not slot.visible


class CatalogApi:
    def __init__(self, domain: Domain, ground: CommonGround) -> None:
        self._domain, self._ground = domain, ground

    def search(self, constraints: tuple[Constraint, ...]) -> ApiCall:
        found, items, doubtful = self._find(constraints), self._ground.appearance.items, []
        for wish in constraints:
            if wish.slot == WISH:
                rest, slot = self._find([one for one in constraints if one.slot != WISH]), self._domain.slots[WISH]
                doubtful += [id_ for id_ in rest if id_ not in found and may_meet(slot, wish, items[id_])]
        return ApiCall(name="search", constraints=constraints, found=found, doubtful=tuple(doubtful))

    def similar(self, referent: int, shared: tuple[str, ...], constraints: tuple[Constraint, ...]) -> ApiCall:
        items = self._ground.appearance.items
        slots = shared or (self._domain.noun,)
        values = {name: word_values(items[referent].attributes.get(name)) for name in slots}
        wanted = (*(Constraint(slot=name, value=own[0]) for name, own in values.items() if own), *constraints)
        found = [id_ for id_ in self._find(wanted) if items[id_] is not items[referent]] if all(values.values()) else []
        return ApiCall(name="similar", objects=(referent,), slots=shared, constraints=wanted, found=tuple(found))

    def near_misses(self, call: ApiCall) -> dict[int, Constraint]:
        """The objects that miss one constraint of the call, with that constraint. A wish may only be in doubt."""
        items, slots = self._ground.appearance.items, self._domain.slots
        near: dict[int, Constraint] = {}
        for missed in call.constraints:
            if missed.slot == WISH:
                near |= dict.fromkeys(call.doubtful, missed)
            elif missed.slot not in (self._domain.noun, *call.slots) and not is_a_range(slots[missed.slot]):
                rest = self._find([wanted for wanted in call.constraints if wanted is not missed])
                near |= {id_: missed for id_ in rest if missed.slot in items[id_].attributes}
        referents = [items[id_] for id_ in call.objects]
        return {id_: missed for id_, missed in near.items() if items[id_] not in referents}

    def lookup(self, objects: tuple[int, ...], slots: tuple[str, ...]) -> tuple[ApiCall, tuple[Fact, ...]]:
        items = self._ground.appearance.items
        facts = tuple(Fact(name, items[id_].attributes.get(name), (id_,)) for id_ in objects for name in slots)
        return ApiCall(name="lookup", objects=objects, slots=slots), facts

    def sift(self, objects: tuple[int, ...], constraints: tuple[Constraint, ...]) -> ApiCall:
        found = tuple(id_ for id_ in self._find(constraints) if id_ in objects)
        return ApiCall(name="sift", objects=objects, constraints=constraints, found=found)

    def add_to_cart(self, objects: tuple[int, ...]) -> ApiCall:
        return ApiCall(name="add_to_cart", objects=objects)

    def _find(self, constraints: Sequence[Constraint]) -> tuple[int, ...]:
        appearance, slots = self._ground.appearance, self._domain.slots
        found = self._ground.in_view.ids
        for wanted in constraints:
            if wanted.slot == self._domain.noun:
                found = tuple(filter(appearance.by_noun.get(str(wanted.value), NOTHING).__contains__, found))
        for wanted in constraints:
            if wanted.slot != self._domain.noun:
                slot = slots[wanted.slot]
                found = tuple([id_ for id_ in found if meets(slot, wanted, appearance.items[id_])])
        return found
