"""The small edits that make a twin of an arrangement. One or two objects get other items, and keep their ids."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product

from ontology.arrangement import Arrangement, Edit, EditKind, Placement
from ontology.domain import Domain
from scenegen.arranging.stock import Stockroom
from scenegen.stores.layout import Layout


class Editor:
    def __init__(
        self, domain: Domain, stockroom: Stockroom, layout: Layout, arrangement: Arrangement, banned: frozenset[str]
    ) -> None:
        self._domain, self._stockroom, self._layout = domain, stockroom, layout
        self._arrangement, self._banned = arrangement, banned

    def proposals(self, kind: EditKind, around: Sequence[int], others: Sequence[int]) -> Iterator[Edit]:
        """Edits that may change what is true of the objects `around`. Not all of them fit, which `applied` tells."""
        products = self._arrangement.products
        if kind == "recolor":
            nouns = {self._noun(products[id_].item) for id_ in around}
            for id_ in dict.fromkeys((*around, *others)):
                if self._noun(products[id_].item) in nouns:
                    yield from (Edit(kind=kind, items={id_: item}) for item in self._recolored(products[id_].item))
            return
        for one, other in product(around, others):
            first, second = products[one], products[other]
            if first.item != second.item and first.pose == second.pose:
                items = {other: first.item, one: second.item} if kind == "swap" else {other: first.item}
                yield Edit(kind=kind, items=dict(sorted(items.items())))

    def applied(self, edit: Edit) -> Arrangement | None:
        """None if an item does not belong in its new place, or does not fit there."""
        products: list[Placement] = []
        for id_, placed in enumerate(self._arrangement.products):
            station = self._layout.stations[placed.fixture]
            new = self._stockroom.in_place_of(placed, edit.items[id_], station) if id_ in edit.items else placed
            if new is None:
                return None
            products.append(new)
        return self._arrangement.model_copy(update={"products": tuple(products)})

    def size_change(self, edit: Edit) -> float:
        """The less it is, the less the boxes give the edit away."""
        products = self._arrangement.products
        return max(self._stockroom.size_change(products[id_], item) for id_, item in edit.items.items())

    def _noun(self, item: str) -> str:
        return str(self._domain.items[item].attributes.get(self._domain.noun, ""))

    def _recolored(self, item: str) -> Collection[str]:
        """The items that differ from it in color, and in no other slot that can be seen."""
        domain = self._domain
        own = domain.items[item].attributes
        visible = [name for name, slot in domain.slots.items() if slot.visible]
        return [
            other
            for other in self._stockroom.items_by_type[self._noun(item)]
            if other not in self._banned
            and [name for name in visible if domain.items[other].attributes.get(name) != own.get(name)]
            == [self._stockroom.color_slot]
        ]
