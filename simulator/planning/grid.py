"""The belief grid: a belief counts as the nearest of some fixed points, which makes the problem an MDP."""

from dataclasses import dataclass, replace
from itertools import combinations
from math import ceil, comb, log

import numpy as np
from scipy.sparse import csr_array

from simulator.planning.mdp import q_values, qmdp
from simulator.planning.policies import VectorPolicy, best_vectors, first_best
from simulator.planning.problem import Expired, Floats, Indices, Problem, UnsolvableError, distinct, never

FIRST_POINTS = 250
MAX_POINTS = 4000
MAX_CELLS = 16_000_000  # points times states
MAX_STATES = 4000  # the coarsest grid has a point for each


@dataclass(frozen=True, eq=False)
class GridPolicy:
    """Looks one step ahead from the exact belief, to the values of the nearest points."""

    problem: Problem
    points: Floats
    values: Floats
    converged: bool = False

    def action(self, belief: Floats) -> int:
        return first_best(self._action_values(belief))

    def value(self, belief: Floats) -> float:
        return float(self._action_values(belief).max())

    def _action_values(self, belief: Floats) -> Floats:
        outcomes = self.problem.outcomes(belief[None])
        ahead = outcomes.chance * self.values[_nearest(self.points, outcomes.belief)]
        return self.problem.reward @ belief + self.problem.discount * np.bincount(outcomes.action, ahead)


def grid(
    problem: Problem, beliefs: Floats | None = None, *, points: int = FIRST_POINTS, expired: Expired = never
) -> GridPolicy | VectorPolicy:
    """Solves ever finer even grids of up to `points` points, each with the start and `beliefs` added."""
    states = len(problem.states)
    if states > MAX_STATES:
        raise UnsolvableError(f"a grid takes at most {MAX_STATES:,} states; use another planner")
    given = np.vstack([problem.start, *([] if beliefs is None else [beliefs])])
    seeing = qmdp(problem, expired=expired)
    ceiling = seeing.vectors
    policy: GridPolicy | VectorPolicy = replace(seeing, converged=False)  # stands in until a grid is solved
    for steps in _resolutions(states, min(points, MAX_CELLS // states)):
        if expired():
            return policy
        finer = distinct(np.vstack([given, _lattice(states, steps)]))
        if (values := _solve(problem, finer, expired)) is None:
            return policy
        # Rounding a belief can hand out knowledge for free, but no point is worth more than seeing the state.
        policy = GridPolicy(problem, finer, np.minimum(values, best_vectors(ceiling, finer)[1]))
    return replace(policy, converged=True)


def _resolutions(states: int, points: int) -> list[int]:
    """Into how many steps each grid divides a probability. A grid has about four times the points of the last."""
    finest: dict[int, int] = {}
    for steps in range(1, max(points, 2)):
        size = comb(steps + states - 1, steps)
        if steps > 1 and size > points:
            break
        finest[max(0, ceil(log(size / FIRST_POINTS, 4)))] = steps
    return list(finest.values())


def _lattice(states: int, steps: int) -> Floats:
    """Every way to share the steps among the states, as the gaps between dividers."""
    if steps == 1:
        return np.eye(states)
    places = steps + states - 1
    dividers = np.array([(-1, *chosen, places) for chosen in combinations(range(places), states - 1)])
    gaps: Indices = np.diff(dividers) - 1
    return gaps / float(steps)


def _solve(problem: Problem, points: Floats, expired: Expired) -> Floats | None:
    """The values of the points, or None if they have not settled in time."""
    count, done = len(points), 0
    rows, columns, chances = [], [], []
    for batch in problem.batches(points):
        outcomes = problem.outcomes(batch)
        rows.append(outcomes.action * count + outcomes.origin + done)
        columns.append(_nearest(points, outcomes.belief, expired))
        if expired():
            return None
        chances.append(outcomes.chance)
        done += len(batch)
    cells = np.concatenate(rows), np.concatenate(columns)
    moves = csr_array((np.concatenate(chances), cells), shape=(len(problem.actions) * count, count))
    transition = [moves[first : first + count] for first in range(0, moves.shape[0], count)]
    q, converged = q_values(transition, problem.reward @ points.T, problem.discount, expired)
    values: Floats = q.max(axis=0)
    return values if converged else None


def _nearest(points: Floats, beliefs: Floats, expired: Expired = never) -> Indices:
    # A belief sums to 1, so the point p nearest to it has the highest product with p - |p|^2 / 2.
    return best_vectors(points - (points**2).sum(axis=1, keepdims=True) / 2, beliefs, expired)[0]
