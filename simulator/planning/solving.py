"""Running a planner for as long as the caller allows, and saying what its value means."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.sparse import csr_array, eye_array, kron

from simulator.planning.grid import MAX_POINTS, grid
from simulator.planning.mdp import LikeliestStatePolicy, qmdp
from simulator.planning.pbvi import pbvi
from simulator.planning.policies import Policy
from simulator.planning.problem import Expired, Problem, UnsolvableError

ValueIs = Literal["lower_bound", "upper_bound", "estimate", "exact"]
MAX_STAGED_STATES = 20_000
MAX_STAGED_CELLS = 20_000_000


@dataclass(frozen=True)
class Solution:
    problem: Problem  # as it was solved: with a horizon, its states count the steps
    planner: str
    policy: Policy
    value: float  # of the start belief
    value_is: ValueIs
    upper_bound: float | None  # on the optimum; value iteration proves none without a discount or a horizon


def solve(problem: Problem, planner: str, expired: Expired, horizon: int | None = None) -> Solution:
    if horizon:
        problem = staged(problem, horizon)
    seeing = qmdp(problem, expired=expired)
    likeliest = LikeliestStatePolicy(seeing.vectors, seeing.converged)
    bounded = problem.discount < 1 or horizon is not None
    above: ValueIs = "upper_bound" if bounded else "estimate"
    if not problem.observations:
        value = likeliest.value(problem.start)
        exact = bounded and seeing.converged
        return Solution(problem, "mdp", seeing, value, "exact" if exact else above, value if bounded else None)
    policy: Policy
    value_is: ValueIs
    if planner == "pbvi":
        policy, value_is = pbvi(problem, effort=None, expired=expired), "lower_bound"
    elif planner == "grid":
        policy, value_is = grid(problem, points=MAX_POINTS, expired=expired), "estimate"
    else:
        policy, value_is = seeing if planner == "qmdp" else likeliest, above
    upper_bound = seeing.value(problem.start) if bounded else None
    return Solution(problem, planner, policy, policy.value(problem.start), value_is, upper_bound)


def staged(problem: Problem, horizon: int) -> Problem:
    """The problem cut off after `horizon` actions: a copy of the states for each step, and a last one that is idle."""
    stages, states = horizon + 1, len(problem.states)
    matrices = [csr_array(matrix) for matrix in problem.transition]
    cells = max(problem.observation.size, problem.reward.size, sum(matrix.nnz for matrix in matrices))
    longest = min(MAX_STAGED_STATES // states, MAX_STAGED_CELLS // cells) - 1
    if horizon > longest:
        raise UnsolvableError(f"a problem of this size takes a --horizon of at most {longest:,}")
    last = csr_array(([1.0], ([horizon], [horizon])), shape=(stages, stages))
    idle = kron(last, eye_array(states), format="csr")
    return replace(
        problem,
        states=tuple(f"{state}@{step}" for step in range(stages) for state in problem.states),
        transition=tuple(csr_array(kron(eye_array(stages, k=1), matrix, format="csr") + idle) for matrix in matrices),
        observation=np.tile(problem.observation, (1, stages, 1)),
        reward=np.pad(np.tile(problem.reward, horizon), ((0, 0), (0, states))),
        start=np.pad(problem.start, (0, horizon * states)),
    )
