"""What the objects of a scene look like, and which of them a look fits."""

from collections.abc import Callable, Iterable
from itertools import groupby
from operator import itemgetter

from msgspec import Struct
from msgspec.structs import replace

from ontology.catalog import Item
from ontology.description import Look
from ontology.slots import Constraint
from ontology.view import View
from simulator.memo import Memo, Shared
from simulator.perception.fit import NOTHING, Fit, Ids, exactly
from simulator.perception.sights import Sight
from simulator.perception.statistics import CatalogStatistics

_slot_of = itemgetter(0)


class LookOption(Struct, gc=False):
    slots: tuple[str, ...]
    look: Look
    pair: bool
    named: bool  # it has the noun
    weight: float
    sure: Ids  # what it fits
    possible: Ids
    is_bare: bool  # it has no adjective
    is_elaborate: bool  # it has two


class Appearance(Shared):
    def __init__(self, statistics: CatalogStatistics, views: Iterable[View]) -> None:
        self.statistics, self.domain = statistics, statistics.domain
        objects = {seen.id: seen for view in views for seen in view.objects}
        self.sights = sights = {id_: statistics.sight(seen.item, seen.pose) for id_, seen in objects.items()}
        self.items: dict[int, Item] = {id_: sight.item for id_, sight in sights.items()}
        self.everything = frozenset(objects)
        self.noun = {id_: sight.noun for id_, sight in sights.items()}.__getitem__
        self.item_id = {id_: seen.item for id_, seen in objects.items()}.__getitem__
        self.by_noun, by_item = _grouped(objects, self.noun), _grouped(objects, self.item_id)
        # The objects that have this one's noun, and those that are this one's item. It is among both.
        self.same_sort = {id_: self.by_noun[self.noun(id_)] for id_ in objects}.__getitem__
        self.copies = {id_: by_item[self.item_id(id_)] for id_ in objects}.__getitem__
        self.pairs = Ids([id_ for id_, sight in sights.items() if sight.is_pair])
        self.unrecognizable = Ids([id_ for id_, sight in sights.items() if self.domain.noun not in sight.values])
        self.bystanders = Ids([id_ for id_, sight in sights.items() if not sight.is_for_sale])
        self.not_goods = self.unrecognizable | self.bystanders  # to a shopper
        first_of: dict[Sight, int] = {}  # copies of an item in one pose share their looks
        self._first_twin = {id_: first_of.setdefault(sight, id_) for id_, sight in sights.items()}
        self.fit = Memo(self._find_fit).__getitem__
        self.traits = Memo(self._find_traits)
        self.seen_to_have = Memo(self._find_seen_to_have)
        self.options = Memo(self._find_options)
        self._indexes = Memo(self._make_index)

    def is_in_doubt(self, name: str, noun: str) -> bool:
        """Whether nobody has said what some thing of this sort shows in the slot."""
        if not self.domain.slots[name].partial:
            return False
        return any(name not in self.items[id_].attributes for id_ in self.by_noun.get(noun, ()))

    def seen_values(self, object_id: int, name: str) -> tuple[str, ...]:
        """What a shopper can tell about one slot by looking."""
        return self.sights[object_id].values.get(name, ())

    def _find_options(self, key: tuple[int, int | None, tuple[str, ...] | None, bool]) -> list[LookOption]:
        """The true looks of the object, with these slots or any, and the noun if `named`, in their sight's order."""
        object_id, number, slots, named = key
        if (first := self._first_twin[object_id]) != object_id:
            return self.options[first, number, slots, named]
        if named:
            return [option for option in self.options[object_id, number, slots, False] if option.named]
        if slots is not None:
            return [option for option in self.options[object_id, number, None, False] if option.slots == slots]
        if number == 2:
            return self._true_looks(object_id)
        # Other numbers differ from two only where some things come as pairs.
        options, is_pair = self.options[object_id, 2, None, False], object_id in self.pairs
        if number is None and is_pair:  # "the jeans" would not sound like more than one pair
            return [option for option in options if not option.named]
        if number == 1 and self.pairs:
            return [one if one.named else self._as_singular(one, is_pair) for one in options]
        return options

    def _as_singular(self, option: LookOption, pair: bool) -> LookOption:
        fit = self.traits[option.look, pair, True]
        return replace(option, pair=pair, sure=fit.sure, possible=fit.possible)

    def _true_looks(self, object_id: int) -> list[LookOption]:
        noun, options = self.domain.noun, []
        for slots, look, weight in self.sights[object_id].looks:
            fit, named = self.fit(look), noun in slots
            bare, elaborate = len(slots) == named, len(slots) == 3
            options.append(LookOption(slots, look, False, named, weight, fit.sure, fit.possible, bare, elaborate))
        return options

    def stands_out(self, object_id: int, among: Ids) -> bool:
        """Whether some look of the object fits no other of these."""
        for option in self.options[object_id, 1, None, False]:
            if object_id in option.sure and len(option.possible & among) == 1:
                return True
        return False

    def _find_traits(self, key: tuple[Look, bool, bool]) -> Fit:
        """What a look fits, given how it is worded: "the blue one" does not sound like a pair."""
        look, pair, singular = key
        fit = self.fit(look)
        if pair:
            return fit.both(Fit(self.pairs, self.pairs | self.unrecognizable))
        if singular and self.pairs and self.domain.noun not in dict(look):
            return Fit(fit.sure - self.pairs, fit.possible)
        return fit

    def _find_fit(self, look: Look) -> Fit:
        """Values fit for sure if they are said in the item's order, and perhaps if each is like one of its own."""
        if not look:
            return exactly(self.everything - self.bystanders)
        (name, word), rest = look[-1], look[:-1]
        fit = self._indexes[name].fits[list(map(_slot_of, rest)).count(name), word]
        return fit.both(self.fit(rest)) if rest else fit

    def _find_seen_to_have(self, wanted: tuple[str, str | float]) -> Fit:
        name, value = wanted
        return self.fit(((name, str(value)),)) if self.domain.slots[name].visible else Fit(NOTHING, self.everything)

    def seen_to_meet(self, constraints: Iterable[Constraint]) -> Fit:
        """What a search fits, as far as one can see."""
        slots = self.domain.slots
        return self.fit(tuple([(one.slot, str(one.value)) for one in constraints if slots[one.slot].visible]))

    def _make_index(self, name: str) -> "_SlotIndex":
        return _SlotIndex(self.statistics, name, self.sights)


def _grouped(objects: Iterable[int], key: Callable[[int], str]) -> dict[str, Ids]:
    return {name: Ids(ids) for name, ids in groupby(sorted(objects, key=key), key)}


class _SlotIndex:
    """A scene's objects by their values for one slot."""

    def __init__(self, statistics: CatalogStatistics, name: str, sights: dict[int, Sight]) -> None:
        self._name, self._likeness = name, statistics.likeness
        self._hidden = Ids([id_ for id_, sight in sights.items() if name not in sight.might_be])
        self._perhaps: dict[str, list[int]] = {}
        self._surely: dict[tuple[int, str], list[int]] = {}  # by a value's place among the item's
        for id_, sight in sights.items():
            for value in sight.might_be.get(name, ()):
                self._perhaps.setdefault(value, []).append(id_)
            for placed in enumerate(sight.values.get(name, ())):
                self._surely.setdefault(placed, []).append(id_)
        self.fits = Memo(self._find_fit)

    def _find_fit(self, said: tuple[int, str]) -> Fit:
        place, word = said
        sure, possible = NOTHING, self._hidden
        for value, ids in self._perhaps.items():
            is_named, is_alike = self._likeness(self._name, word, value)
            if is_named or is_alike:
                possible = possible.union(ids)
            if is_named:
                sure = sure.union(self._surely.get((place, value), ()))
        return Fit(sure, possible)
