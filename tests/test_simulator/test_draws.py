"""Draws follow their weights."""

import random
from collections import Counter

import pytest

from simulator.draws import weighted_order
from simulator.reference import habits


def test_a_weighted_order_has_each_choice_once_and_the_heavier_sooner():
    rng = random.Random(0)
    orders = Counter("".join(weighted_order({"a": 6, "b": 3, "c": 1}, rng)) for _ in range(5000))
    expected = {"abc": 0.45, "acb": 0.15, "bac": 0.257, "bca": 0.043, "cab": 0.067, "cba": 0.033}
    assert {order: count / 5000 for order, count in orders.items()} == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("ways", [habits.SHOPPER_ALONE, habits.OFFER, habits.MATCHED, habits.ECHO.shortened])
def test_habits_hold_whichever_locators_are_skipped(ways):
    rng = random.Random(0)
    for _ in range(20):
        left = rng.sample(list(ways.weights), rng.randint(2, min(8, len(ways.weights))))
        first = Counter(next(name for name in order if name in left) for order in ways.orders)
        total = sum(ways.weights[name] for name in left)
        expected = {name: ways.weights[name] / total for name in left}
        assert {name: first[name] / habits.ORDERS for name in left} == pytest.approx(expected, abs=0.04)
