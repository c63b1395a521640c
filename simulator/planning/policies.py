"""What a planner returns."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from simulator.planning.problem import Expired, Floats, Indices, never

BLOCK_ROWS = 128
SMALL_CELLS = 200_000  # vectors times states, up to which all blocks together are a small step


class Policy(Protocol):
    @property
    def converged(self) -> bool:
        """Whether the planner ended because it had nothing left to improve."""

    def action(self, belief: Floats) -> int: ...

    def value(self, belief: Floats) -> float: ...


@dataclass(frozen=True, eq=False)
class VectorPolicy:
    """Takes the action of the vector whose product with the belief is highest."""

    vectors: Floats  # [vector, state]
    actions: Indices
    converged: bool = False

    def action(self, belief: Floats) -> int:
        return int(self.actions[first_best(self.vectors @ belief)])

    def value(self, belief: Floats) -> float:
        return float((self.vectors @ belief).max())


def first_best(scores: Floats) -> int:
    """The first of the highest scores, so that rounding errors break no tie."""
    best = scores.max()
    return int(np.argmax(scores >= best - 1e-12 * abs(best)))


def best_vectors(vectors: Floats, beliefs: Floats, expired: Expired = never) -> tuple[Indices, Floats]:
    """For each belief, the vector with the highest product, and that product. Once time is up, the first and 0."""
    winners, values = np.zeros(len(beliefs), np.intp), np.zeros(len(beliefs))
    # The beliefs of a large problem rule out most states. Similar ones are scored together, on the states they allow.
    allowed = beliefs > 0
    order = np.argsort(allowed.argmax(axis=1), kind="stable")
    for first in range(0, len(beliefs), BLOCK_ROWS):
        if first and vectors.size > SMALL_CELLS and expired():
            break
        rows = order[first : first + BLOCK_ROWS]
        states = np.flatnonzero(allowed[rows].any(axis=0))
        if 2 * len(states) < beliefs.shape[1]:
            scores = beliefs[np.ix_(rows, states)] @ vectors.take(states, axis=1).T
        else:
            scores = beliefs[rows] @ vectors.T
        winners[rows] = scores.argmax(axis=1)
        values[rows] = scores[np.arange(len(rows)), winners[rows]]
    return winners, values
