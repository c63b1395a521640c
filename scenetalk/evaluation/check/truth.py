"""What a condition makes of an object."""

from enum import IntEnum


class Verdict(IntEnum):
    """Ordered so that `min` joins conditions with "and", and `max` with "or"."""

    OUT = 0
    DOUBTFUL = 1
    FITS = 2


class Unsayable(Exception):
    """A description that may not be said where it stands. The message says why."""


def verdict(*, fits: bool, doubtful: bool) -> Verdict:
    if fits:
        return Verdict.FITS
    return Verdict.DOUBTFUL if doubtful else Verdict.OUT
