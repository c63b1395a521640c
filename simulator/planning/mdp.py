"""Values of states rather than beliefs: the MDP's bound a POMDP's value from above, and blind policies' from below."""

import multiprocessing
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import spsolve

from simulator.planning.policies import VectorPolicy, first_best
from simulator.planning.problem import Expired, Floats, Problem, UnsolvableError, never

MAX_SWEEPS = 100_000
PRECISION = 1e-9
QUICK_SOLVE = 1e9  # multiplications, if the matrices fill in completely
REMEDY = "give a --horizon, or a --discount such as 0.99"


@dataclass(frozen=True, eq=False)
class LikeliestStatePolicy:
    """Acts as if the likeliest state were certain. Its value is what one would earn by seeing the state."""

    q: Floats  # [action, state]
    converged: bool

    def action(self, belief: Floats) -> int:
        return first_best(self.q[:, first_best(belief)])

    def value(self, belief: Floats) -> float:
        return float(self.q.max(axis=0) @ belief)


def mdp(problem: Problem, *, expired: Expired = never) -> LikeliestStatePolicy:
    seeing = qmdp(problem, expired=expired)
    return LikeliestStatePolicy(seeing.vectors, seeing.converged)


def qmdp(problem: Problem, *, expired: Expired = never) -> VectorPolicy:
    """Plans as if the state would be seen after one step."""
    q, converged = q_values(problem.transition, problem.reward, problem.discount, expired)
    if problem.discount == 1 and not converged:
        raise UnsolvableError(f"with a discount of 1 the total reward did not settle; {REMEDY}")
    return VectorPolicy(q, np.arange(len(q)), converged)


def q_values(
    transition: Floats | Sequence[csr_array], reward: Floats, discount: float, expired: Expired
) -> tuple[Floats, bool]:
    """Value iteration, and whether it converged. With a discount below 1 the result is an upper bound either way."""

    def sweep(q: Floats) -> Floats:
        values = q.max(axis=0)
        ahead: Floats = np.stack([matrix @ values for matrix in transition])
        return reward + discount * ahead

    q, _, high, converged = _fixed_point(sweep, reward, discount, expired)
    return q + high, converged


def blind_policies(problem: Problem, expired: Expired) -> VectorPolicy:
    """Lower bounds on what it earns to repeat one action for ever."""
    if problem.discount == 1:
        return _undiscounted_in_time(problem, expired)

    def sweep(vectors: Floats) -> Floats:
        ahead: Floats = np.stack([matrix @ vector for matrix, vector in zip(problem.transition, vectors, strict=True)])
        return problem.reward + problem.discount * ahead

    vectors, low, _, _ = _fixed_point(sweep, problem.reward, problem.discount, expired)
    return VectorPolicy(vectors + low, np.arange(len(vectors)))


def _undiscounted_in_time(problem: Problem, expired: Expired) -> VectorPolicy:
    """A sparse solve cannot be interrupted and may take minutes, so a large one runs in a process that can be ended."""
    if expired is never or len(problem.actions) * len(problem.states) ** 3 <= QUICK_SOLVE:
        return _undiscounted_blind_policies(problem)
    with multiprocessing.Pool(1) as pool:
        result = pool.apply_async(_undiscounted_blind_policies, (problem,))
        while not expired():
            with suppress(multiprocessing.TimeoutError):
                return result.get(0.05)
    raise UnsolvableError("with a discount of 1 the time ran out; give more --seconds or a --discount")


def _fixed_point(
    sweep: Callable[[Floats], Floats], values: Floats, discount: float, expired: Expired
) -> tuple[Floats, float, float, bool]:
    """The last values, the least and most that endless sweeps would add to any of them, and whether these meet."""
    future = discount / (1 - discount) if discount < 1 else 0
    for _ in range(MAX_SWEEPS):
        previous, values = values, sweep(values)
        change = values - previous
        low, high = float(change.min()), float(change.max())
        doubt = future * (high - low) if discount < 1 else max(-low, high)
        converged = bool(doubt <= PRECISION * np.abs(values.max(axis=0)).max())
        endless = discount == 1 and (low > 0 or high < 0)  # every later sweep will move all values at least as far
        if converged or endless or expired():
            break
    return values, future * low, future * high, converged


def _undiscounted_blind_policies(problem: Problem) -> VectorPolicy:
    """Those with a finite total. Acting at random is among them, since it ends episodes that no one action does."""
    matrices = [csr_array(matrix) for matrix in problem.transition]
    vectors, actions = [], []
    at_random = _total_reward(sum(matrices) / len(matrices), problem.reward.mean(axis=0))
    for action, (matrix, reward) in enumerate(zip(matrices, problem.reward, strict=True)):
        for ahead in (_total_reward(matrix, reward), at_random):
            if ahead is not None:
                vectors.append(reward + matrix @ ahead)
                actions.append(action)
    if not vectors:
        raise UnsolvableError(f"with a discount of 1 no blind policy has a finite total reward; {REMEDY}")
    return VectorPolicy(np.array(vectors), np.array(actions))


def _total_reward(chain: csr_array, reward: Floats) -> Floats | None:
    """The expected total from each state of a Markov chain, unless a state that recurs for ever has a reward."""
    _, component = connected_components(chain, connection="strong")
    source, target = (component[states] for states in chain.nonzero())
    passing = np.isin(component, source[source != target])
    if reward[~passing].any():
        return None
    total = np.zeros(len(reward))
    if passing.any():
        total[passing] = spsolve((eye_array(passing.sum()) - chain[passing][:, passing]).tocsc(), reward[passing])
    return total
