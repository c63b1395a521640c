"""Holding out a share of the stores and items of any domain, without naming them."""

from collections.abc import Collection, Iterator, Mapping

from pydantic import Field

from ontology.domain import Domain
from ontology.records import Record
from ontology.splits import HeldOut
from ontology.streams import stream_seed

FEWEST_LEFT = 2  # items of each type


class Unseen(Record):
    stores: float = Field(0, ge=0, lt=1, description="The share of each domain's stores that go to `new_stores`.")
    items: float = Field(0, ge=0, lt=1, description="The share of each domain's items that go to `new_items`.")
    share: float = Field(0.1, gt=0, lt=1, description="The share of a domain's scenes that `new_items` gets.")


def with_unseen(
    named: Mapping[str, HeldOut], unseen: Unseen, domains: Mapping[str, Domain], stores: Mapping[str, Collection[str]]
) -> dict[str, HeldOut]:
    """A split that the user names stays as it is. A domain with too few stores or items gives up none."""
    drawn = {}
    if unseen.stores:
        taken = {store for held in named.values() for store in held.stores}
        drawn["new_stores"] = HeldOut(stores=tuple(sorted(_stores(stores, unseen.stores, taken))))
    if unseen.items:
        taken = {item for held in named.values() for item in held.items}
        items = {item for domain in domains.values() for item in _items(domain, unseen.items, taken)}
        drawn["new_items"] = HeldOut(items=tuple(sorted(items)), share=unseen.share)
    return {split: held for split, held in drawn.items() if held.stores or held.items} | dict(named)


def _in_fixed_order(names: Collection[str]) -> list[str]:
    """The seed plays no part, so what a fresh test holds out is also new to a model that trained on an older corpus."""
    return sorted(names, key=lambda name: stream_seed(0, "unseen", name))


def _stores(stores: Mapping[str, Collection[str]], share: float, taken: set[str]) -> set[str]:
    """A name holds out every domain's store of that name, and each domain must keep one."""
    held: set[str] = set()
    for own in stores.values():
        for store in _in_fixed_order(set(own) - taken):
            spare = all(set(names) - taken - held - {store} for names in stores.values() if store in names)
            if spare and len(held.intersection(own)) < max(1, round(share * len(own))):
                held.add(store)
    return held


def _items(domain: Domain, share: float, taken: set[str]) -> Iterator[str]:
    """Evenly from all types, so that the other splits' shelves stay full."""
    by_type: dict[str, list[str]] = {}
    for item in _in_fixed_order(domain.items.keys() - taken):
        by_type.setdefault(str(domain.items[item].attributes.get(domain.noun)), []).append(item)
    due = 0.0
    for _, items in sorted(by_type.items()):
        due += share * len(items)
        count = max(0, min(round(due), len(items) - FEWEST_LEFT))
        due -= count
        yield from items[:count]
