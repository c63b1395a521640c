"""Finding the beliefs worth planning for, by simulating episodes."""

import numpy as np

from simulator.planning.policies import VectorPolicy, best_vectors
from simulator.planning.problem import Expired, Floats, Indices, Problem, distinct

WALKERS = 24
STEPS = range(150, 1001)  # a walk may take a step for each state, within this range
MAX_CELLS = 50_000_000
# How often each kind of walker follows the policy so far, QMDP, the MDP at the true state, and chance.
TEMPERS = np.array(
    [
        [1.0, 0.0, 0.0, 0.0],
        [0.9, 0.0, 0.05, 0.05],
        [0.7, 0.1, 0.1, 0.1],
        [0.0, 0.9, 0.0, 0.1],
        [0.0, 0.0, 0.8, 0.2],
        [0.2, 0.0, 0.0, 0.8],
    ]
)


def walk(
    problem: Problem,
    roots: Floats,
    policy: VectorPolicy,
    qmdp: VectorPolicy,
    faint: float,
    rng: np.random.Generator,
    expired: Expired,
) -> list[Floats]:
    """The beliefs met at each step of some episodes that begin at the start, or at another of the roots.

    An episode ends where the discount leaves only the share `faint` of a reward.
    """
    resting = np.all([matrix.diagonal() == 1 for matrix in problem.transition], axis=0) & ~problem.reward.any(axis=0)
    beliefs = roots[rng.integers(len(roots), size=WALKERS)]
    beliefs[: WALKERS // 2] = problem.start
    states = _draw(beliefs, rng)
    tempers = TEMPERS[np.arange(WALKERS) % len(TEMPERS)]
    steps = max(STEPS[0], min(len(problem.states), STEPS[-1], MAX_CELLS // beliefs.size))
    layers = [distinct(beliefs)]
    while len(layers) < steps and problem.discount ** (len(layers) - 1) > faint and not expired():
        advice = [
            policy.actions[best_vectors(policy.vectors, beliefs)[0]],
            (beliefs @ qmdp.vectors.T).argmax(axis=1),
            qmdp.vectors[:, states].argmax(axis=0),
            rng.integers(len(problem.actions), size=len(states)),
        ]
        actions = np.choose(_draw(tempers, rng), advice)
        certain = (np.arange(len(problem.states)) == states[:, None]).astype(float)
        states = _draw(problem.predict(certain, actions), rng)
        observations = _draw(problem.observation[actions, states], rng)
        beliefs = problem.predict(beliefs, actions) * problem.likelihood[actions, observations]
        going = beliefs[:, ~resting].any(axis=1)
        if not going.any():
            break
        beliefs, states, tempers = beliefs[going], states[going], tempers[going]
        beliefs /= beliefs.sum(axis=1, keepdims=True)
        layers.append(distinct(beliefs))
    return layers


def _draw(distributions: Floats, rng: np.random.Generator) -> Indices:
    totals = distributions.cumsum(axis=1)
    drawn: Indices = (totals > rng.random((len(totals), 1)) * totals[:, -1:]).argmax(axis=1)
    return drawn
