"""Running a planner for as long as the caller allows, and saying what its value means."""

from dataclasses import dataclass
from typing import Literal

from simulator.planning.grid import MAX_POINTS, grid
from simulator.planning.mdp import LikeliestStatePolicy, qmdp
from simulator.planning.pbvi import pbvi
from simulator.planning.policies import Policy
from simulator.planning.problem import Expired, Problem

ValueIs = Literal["lower_bound", "upper_bound", "estimate", "exact"]


@dataclass(frozen=True)
class Solution:
    planner: str
    policy: Policy
    value: float  # of the start belief
    value_is: ValueIs
    upper_bound: float | None  # on the optimum; value iteration proves none without a discount


def solve(problem: Problem, planner: str, expired: Expired) -> Solution:
    seeing = qmdp(problem, expired=expired)
    likeliest = LikeliestStatePolicy(seeing.vectors, seeing.converged)
    discounted = problem.discount < 1
    above: ValueIs = "upper_bound" if discounted else "estimate"
    if not problem.observations:
        value = likeliest.value(problem.start)
        exact = discounted and seeing.converged
        return Solution("mdp", seeing, value, "exact" if exact else above, value if discounted else None)
    policy: Policy
    value_is: ValueIs
    if planner == "pbvi":
        policy, value_is = pbvi(problem, effort=None, expired=expired), "lower_bound"
    elif planner == "grid":
        policy, value_is = grid(problem, points=MAX_POINTS, expired=expired), "estimate"
    else:
        policy, value_is = seeing if planner == "qmdp" else likeliest, above
    upper_bound = seeing.value(problem.start) if discounted else None
    return Solution(planner, policy, policy.value(problem.start), value_is, upper_bound)
