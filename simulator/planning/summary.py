"""A belief compressed to the chance that its best guess is right, and the small POMDP over that summary.

A state says whether the best guess is right, and how many turns the shopper will still wait. An observation is the band
in which the next belief's best chance falls. The model is counted from steps of real episodes.
"""

from bisect import bisect
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

import numpy as np

from simulator.planning.planners import PLANNERS
from simulator.planning.problem import Floats, Problem

Choice = Literal["act", "confirm", "ask"]
CHOICES: tuple[Choice, ...] = get_args(Choice)
BANDS = (0.3, 0.5, 0.65, 0.8, 0.9, 0.97, 0.995)
DISCOUNT = 0.99
PLANNED_CHANCES = np.linspace(0, 1, 21)
BORROWED = 2.0  # a kind of goal with few steps of its own leans on this many of the other kinds'
OVER = 2  # follows wrong (0) and right (1)


class Step(NamedTuple):
    right: bool
    choice: Choice
    reward: float  # without the cost of a shopper who gives up
    then: tuple[bool, float] | None  # whether the next best guess is right, and its chance; None if the goal is over


class Tally(NamedTuple):
    follows: Floats  # [choice, right, wrong or right or over, band]
    reward: Floats  # [choice, right], summed

    @classmethod
    def of(cls, steps: Sequence[Step]) -> "Tally":
        tally = cls(np.zeros((len(CHOICES), 2, 3, len(BANDS) + 2)), np.zeros((len(CHOICES), 2)))
        for right, choice, reward, then in steps:
            outcome = (int(then[0]), bisect(BANDS, then[1])) if then else (OVER, -1)
            tally.follows[(CHOICES.index(choice), int(right), *outcome)] += 1
            tally.reward[CHOICES.index(choice), int(right)] += reward
        return tally

    def leaning_on(self, other: "Tally") -> "Tally":
        share = BORROWED / other.follows.sum(axis=(2, 3))
        return Tally(self.follows + other.follows * share[..., None, None], self.reward + other.reward * share)


def summary_problem(tally: Tally, patience: int, giving_up: float) -> Problem:
    counts = tally.follows.sum(axis=(2, 3))
    follows, reward = tally.follows.sum(axis=3) / counts[..., None], tally.reward / counts
    bands = tally.follows.sum(axis=1)[:, :OVER]
    bands[..., :-1] += 0.1  # no band is impossible
    bands /= bands.sum(axis=2, keepdims=True)

    states = (*(f"{guess}-{left}" for left in range(1, patience + 1) for guess in ("wrong", "right")), "over")
    transition = np.zeros((len(CHOICES), len(states), len(states)))
    observation = np.zeros((len(CHOICES), len(states), len(BANDS) + 2))
    rewards = np.zeros((len(CHOICES), len(states)))
    transition[:, -1, -1] = observation[:, -1, -1] = 1
    for left in range(1, patience + 1):
        here, following = _with_turns(left), _with_turns(left - 1)
        observation[:, here], rewards[:, here] = bands, reward
        if left > 1:
            transition[:, here, following], transition[:, here, -1] = follows[..., :OVER], follows[..., OVER]
        else:
            transition[:, here, -1] = 1
            rewards[:, here] += giving_up * (1 - follows[..., OVER])
    observations = (*(f"band-{number}" for number in range(len(BANDS) + 1)), "over")
    start = _summary(0.5, patience, patience)
    return Problem(states, CHOICES, observations, transition, observation, rewards, start, DISCOUNT)


class SummaryPolicy:
    def __init__(self, tally: Tally, planner: str, patience: int, giving_up: float) -> None:
        self._patience = patience
        beliefs = [_summary(chance, left, patience) for left in range(1, patience + 1) for chance in PLANNED_CHANCES]
        points = {"beliefs": np.array(beliefs)} if planner in ("pbvi", "grid") else {}
        self._policy = PLANNERS[planner](summary_problem(tally, patience, giving_up), **points)

    def choose(self, chance: float, turns_left: int) -> Choice:
        return CHOICES[self._policy.action(_summary(chance, turns_left, self._patience))]


def _with_turns(left: int) -> slice:
    return slice(2 * left - 2, 2 * left)


def _summary(chance: float, turns_left: int, patience: int) -> Floats:
    belief = np.zeros(2 * patience + 1)
    belief[_with_turns(turns_left)] = 1 - chance, chance
    return belief
