"""What each held-out split concerns in each domain, and which items it keeps out of the other splits' scenes."""

import re
from collections.abc import Collection, Iterator, Mapping

from ontology.catalog import Item
from ontology.domain import Domain
from ontology.matching import meets
from ontology.records import InputError
from ontology.slots import Constraint
from ontology.splits import SPLIT_SHARES, HeldOut


def check_held_out(
    held_out: Mapping[str, HeldOut], domains: Mapping[str, Domain], stores: Mapping[str, Collection[str]]
) -> None:
    """Refuse a name that matches nothing, since a split that held nothing out would pass for a hard test."""
    owners: dict[str, str] = {}
    all_stores = sorted({store for names in stores.values() for store in names})
    for split, held in held_out.items():
        place = f"held_out.{split}"
        if split in SPLIT_SHARES or not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", split):
            raise InputError(f"{place}: name it in lower-case letters, digits and _, and not after a standard split")
        if not (held.stores or held.items or held.pairs or held.phrases):
            raise InputError(f"{place}: holds nothing out; give it stores, items, pairs or phrases")
        for store in held.stores:
            if store not in all_stores:
                raise InputError(f'{place}.stores: no store "{store}"; name one of {", ".join(all_stores)}')
        reached = [domains[name] for name in domains if not held.stores or set(held.stores) & set(stores[name])]
        for fault in _unmatched(held, reached):
            raise InputError(f"{place}.{fault}")
        for thing in _things(held):
            if owners.setdefault(thing, split) != split:
                raise InputError(f"{place}: held_out.{owners[thing]} has {thing} too; keep it in one of them")


def _unmatched(held: HeldOut, domains: Collection[Domain]) -> Iterator[str]:
    where = " or ".join(domain.name for domain in domains)
    for item in held.items:
        if not any(item in domain.items for domain in domains):
            yield f'items: no item "{item}" in {where}; use an id from the catalog'
    for family in held.phrases:
        if not any(family in _families(domain) for domain in domains):
            known = sorted({name for domain in domains for name in _families(domain)})
            yield f'phrases: no phrase family "{family}" in {where}; name one of {", ".join(known)}'
    for pair in held.pairs:
        if len(pair) < 2:
            yield "pairs: a pair needs values for two slots or more"
        for slot, value in pair.items():
            if not any(_knows(domain, {slot: value}) for domain in domains):
                yield f'pairs: no item in {where} has the {slot} "{value}"; spell slot and value as in the catalog'
        if not any(_knows(domain, pair) for domain in domains):
            yield f"pairs: no one domain has all of {pair}; take the values from one catalog"


def _things(held: HeldOut) -> Iterator[str]:
    yield from (f'the store "{store}"' for store in held.stores)
    yield from (f'the item "{item}"' for item in held.items)
    yield from (f"the pair {dict(sorted(pair.items()))}" for pair in held.pairs)
    yield from (f'the phrase family "{family}"' for family in held.phrases)


def split_shares(
    held_out: Mapping[str, HeldOut], domain: Domain, stores: Collection[str], weights: Mapping[str, float] | None = None
) -> dict[str, float]:
    """Each split's share of a domain's scenes and dialogs. A split that gets none is absent."""
    shares = {}
    for split, held in held_out.items():
        if own_stores := set(held.stores) & set(stores):
            shares[split] = len(own_stores) / len(stores)
        elif not held.stores and _concerns(held, domain):
            shares[split] = held.share
    if stores and not open_stores(held_out, stores):
        return {split: share for split, share in shares.items() if held_out[split].stores}
    left = 1 - sum(shares.values())
    if left < 1e-9:
        raise InputError(f"held_out: {', '.join(shares)} would take every {domain.name} scene; lower their shares")
    standard = {split: weight / sum(weights.values()) for split, weight in weights.items()} if weights else SPLIT_SHARES
    return {split: share * left for split, share in standard.items()} | shares


def open_stores(held_out: Mapping[str, HeldOut], stores: Collection[str]) -> list[str]:
    return [store for store in stores if not any(store in held.stores for held in held_out.values())]


def stock_rules(held_out: Mapping[str, HeldOut], domain: Domain, split: str) -> tuple[frozenset[str], frozenset[str]]:
    """The items banned from this split's scenes, and those favoured in them."""
    items = {name: _held_items(held, domain) for name, held in held_out.items()}
    favoured = items.pop(split, frozenset())
    banned = frozenset[str]().union(*items.values())
    return banned, favoured - banned


def _held_items(held: HeldOut, domain: Domain) -> frozenset[str]:
    return frozenset(
        item.id
        for item in domain.items.values()
        if item.id in held.items
        or any(all(_meets(domain, item, slot, value) for slot, value in pair.items()) for pair in held.pairs)
    )


def _concerns(held: HeldOut, domain: Domain) -> bool:
    return (
        any(item in domain.items for item in held.items)
        or any(_knows(domain, pair) for pair in held.pairs)
        or not _families(domain).isdisjoint(held.phrases)
    )


def _families(domain: Domain) -> set[str]:
    return {family for families in domain.grammar.rules.values() for family in families}


def _knows(domain: Domain, pair: Mapping[str, str]) -> bool:
    return all(any(_meets(domain, item, slot, value) for item in domain.items.values()) for slot, value in pair.items())


def _meets(domain: Domain, item: Item, slot_name: str, value: str) -> bool:
    slot = domain.slots.get(slot_name)
    return slot is not None and meets(slot, Constraint(slot=slot_name, value=value), item)
