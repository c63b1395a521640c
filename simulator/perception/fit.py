"""The objects that a condition lets through, for sure or perhaps."""

from msgspec import Struct

Ids = frozenset[int]
NOTHING: Ids = frozenset()


class Fit(Struct, frozen=True, gc=False):
    sure: Ids
    possible: Ids  # holds `sure`; the rest are doubtful

    def both(self, other: "Fit") -> "Fit":
        return Fit(self.sure & other.sure, self.possible & other.possible)

    def either(self, other: "Fit") -> "Fit":
        return Fit(self.sure | other.sure, self.possible | other.possible)


def exactly(objects: Ids) -> Fit:
    return Fit(objects, objects)


NO_FIT = exactly(NOTHING)
