"""The assistant's only way to hidden attributes. Each call returns its own record."""

from collections.abc import Sequence

from ontology.dialog import ApiCall
from ontology.domain import Domain
from ontology.flow import Fact
from ontology.matching import meets, word_values
from ontology.slots import Constraint
from simulator.perception.fit import NOTHING
from simulator.reference.common_ground import CommonGround


class CatalogApi:
    def __init__(self, domain: Domain, ground: CommonGround) -> None:
        self._domain, self._ground = domain, ground

    def search(self, constraints: tuple[Constraint, ...]) -> ApiCall:
        return ApiCall(name="search", constraints=constraints, found=self._find(constraints))

    def similar(self, referent: int, shared: tuple[str, ...], constraints: tuple[Constraint, ...]) -> ApiCall:
        items = self._ground.appearance.items
        slots = shared or (self._domain.noun,)
        values = {name: word_values(items[referent].attributes.get(name)) for name in slots}
        wanted = (*(Constraint(slot=name, value=own[0]) for name, own in values.items() if own), *constraints)
        found = [id_ for id_ in self._find(wanted) if items[id_] is not items[referent]] if all(values.values()) else []
        return ApiCall(name="similar", objects=(referent,), slots=shared, constraints=wanted, found=tuple(found))

    def lookup(self, objects: tuple[int, ...], slots: tuple[str, ...]) -> tuple[ApiCall, tuple[Fact, ...]]:
        items = self._ground.appearance.items
        facts = tuple(Fact(name, items[id_].attributes.get(name), (id_,)) for id_ in objects for name in slots)
        return ApiCall(name="lookup", objects=objects, slots=slots), facts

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
