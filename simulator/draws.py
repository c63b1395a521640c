"""Weighted draws."""

import random
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import TypeVar

Choice = TypeVar("Choice")


def draw(weights: Mapping[Choice, float], rng: random.Random) -> Choice:
    thresholds = list(accumulate(weights.values()))
    return list(weights)[bisect(thresholds, rng.random() * thresholds[-1], 0, len(thresholds) - 1)]


def any_of(choices: Sequence[Choice], rng: random.Random) -> Choice:
    """As `rng.choice`, at a third of its cost."""
    return choices[int(rng.random() * len(choices))]


def weighted_order(weights: Mapping[Choice, float], rng: random.Random) -> Iterator[Choice]:
    """Every choice, drawn without replacement and only as far as the caller reads. Weights are above zero."""
    return in_drawn_order(list(weights), list(weights.values()), rng)


def in_drawn_order(choices: list[Choice], weights: list[float], rng: random.Random) -> Iterator[Choice]:
    """As `weighted_order`, and it uses up both lists."""
    for last in range(len(choices) - 1, 0, -1):
        thresholds = list(accumulate(weights))
        index = bisect(thresholds, rng.random() * thresholds[-1], 0, last)
        del weights[index]
        yield choices.pop(index)
    yield from choices
