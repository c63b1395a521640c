"""Searches as sets of constraints, one for each slot."""

from collections.abc import Sequence
from functools import lru_cache

from ontology.matching import last_word
from ontology.slots import Constraint
from ontology.splits import HeldOut

Search = tuple[Constraint, ...]


@lru_cache(4096)
def wanting(slot: str, value: str) -> Constraint:
    return Constraint(slot=slot, value=value)


def updated(constraints: Sequence[Constraint], added: Sequence[Constraint], dropped: Sequence[str]) -> Search:
    by_slot = {constraint.slot: constraint for constraint in (*constraints, *added)}
    return tuple([constraint for slot, constraint in by_slot.items() if slot not in dropped])


def is_withheld(constraints: Sequence[Constraint], withheld: Sequence[HeldOut]) -> bool:
    """Whether the constraints together ask for a held-out pair."""
    if not withheld:
        return False
    wanted = {(one.slot, name) for one in constraints for name in (str(one.value), last_word(str(one.value)))}
    return any(wanted.issuperset(pair.items()) for held_out in withheld for pair in held_out.pairs)
