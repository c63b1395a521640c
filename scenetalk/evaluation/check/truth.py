"""Whether a condition holds of an object, in three values."""

from enum import IntEnum


class Truth(IntEnum):
    """Ordered so that `min` joins conditions with "and", and `max` with "or"."""

    OUT = 0
    DOUBTFUL = 1
    FITS = 2


class Unsayable(Exception):
    """A description that may not be said where it stands. The message says why."""


def truth_of(*, fits: bool, doubtful: bool) -> Truth:
    if fits:
        return Truth.FITS
    return Truth.DOUBTFUL if doubtful else Truth.OUT


class FitsNothing(Unsayable):
    """Nothing fits, and nothing is in doubt."""
