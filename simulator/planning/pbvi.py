"""Point-based value iteration.

A vector holds, for each state, at most what some real plan earns from there. The first plans repeat one action, and a
backup puts one action in front of plans that are already known. So a belief's value is a lower bound at every moment.
"""

from dataclasses import replace

import numpy as np

from simulator.planning.mdp import blind_policies, qmdp
from simulator.planning.policies import VectorPolicy, best_vectors
from simulator.planning.problem import Expired, Floats, Problem, distinct, never
from simulator.planning.walks import walk

EFFORT = 4e9  # in multiplications: about half a second
STEP_EFFORT = 5e6  # what any batch of backups costs besides
BELIEF_EFFORT = 400  # and what a belief costs besides, counted in vectors
CALM_ROUNDS = 12  # so many in a row without a gain count as convergence
PRECISION = 1e-7  # a smaller gain, as a share of the value, is none
FAINT = 0.03
PRUNED_AT_ONCE = 512
MAX_CELLS = 16_000_000  # vectors times states


def pbvi(
    problem: Problem, beliefs: Floats | None = None, *, effort: float | None = EFFORT, expired: Expired = never
) -> VectorPolicy:
    """Plans for the start, for `beliefs`, and for what can follow them.

    Each round walks forwards from those, backs up the beliefs that it met from last to first, and then the older ones.
    Rounds end on convergence, or once `effort` is spent, which unlike time is the same in every run.
    """
    roots = distinct(np.vstack([problem.start, *([] if beliefs is None else [beliefs])]))
    plans = _Plans(problem, blind_policies(problem, expired), expired)
    guide = qmdp(problem, expired=expired)
    rng = np.random.default_rng(0)
    calm, faint = 0, FAINT
    while effort is None or plans.effort < effort:
        before = best_vectors(plans.policy.vectors, roots)[1]
        layers = walk(problem, roots, plans.policy, guide, faint, rng, expired)
        gains = [plans.improve(layer) for layer in reversed(layers)]
        plans.prune(roots)
        plans.improve(distinct(np.vstack([plans.witnesses[::-1], roots])))
        plans.prune(roots)
        if expired():
            break
        after = best_vectors(plans.policy.vectors, roots)[1]
        negligible = plans.negligible(after)
        settled = (after - before <= 10 * negligible).all() and np.mean(gains) <= 100 * negligible.max()
        calm = calm + 1 if settled else 0
        faint = min(faint, FAINT * 0.4**calm)  # before giving up, look further ahead
        if calm == CALM_ROUNDS:
            return replace(plans.policy, converged=True)
    return plans.policy


class _Plans:
    """The vectors so far, and for each a witness: a belief at which it was the best."""

    def __init__(self, problem: Problem, first: VectorPolicy, expired: Expired) -> None:
        self.problem, self.policy, self.expired = problem, first, expired
        self.witnesses = np.tile(problem.start, (len(first.actions), 1))
        self.effort = 0.0
        self.blind = len(first.actions)
        self.unit = min(1.0, float(np.abs(problem.reward).max()))

    def negligible(self, values: Floats) -> Floats:
        return PRECISION * np.maximum(np.abs(values), self.unit)

    def improve(self, beliefs: Floats) -> float:
        """Backs up the beliefs and keeps the vectors that gain. Returns the mean gain."""
        total = 0.0
        for batch in self.problem.batches(beliefs):
            if self.expired():
                break
            self.effort += STEP_EFFORT + len(batch) * self.problem.observation.size * (
                len(self.witnesses) + BELIEF_EFFORT
            )
            known = best_vectors(self.policy.vectors, batch)[1]
            new = _backup(self.problem, self.policy.vectors, batch, self.expired)
            winners, values = best_vectors(new.vectors, batch)
            gains = np.maximum(values - known, 0)
            total += float(gains.sum())
            gained = np.flatnonzero(gains > self.negligible(known))
            kept, firsts = np.unique(winners[gained], return_index=True)
            if len(kept):
                vectors = np.vstack([self.policy.vectors, new.vectors[kept]])
                self.policy = VectorPolicy(vectors, np.append(self.policy.actions, new.actions[kept]))
                self.witnesses = np.vstack([self.witnesses, batch[gained[firsts]]])
        return total / len(beliefs)

    def prune(self, roots: Floats) -> None:
        """Keeps the vectors that are best at a root or a witness, and the blind ones as a floor everywhere else."""
        room = max(1, MAX_CELLS // len(self.problem.states))
        beliefs = np.vstack([self.witnesses[: self.blind], roots, self.witnesses[: -room - 1 : -1]])
        winners = np.empty(len(beliefs), np.intp)
        for first in range(0, len(beliefs), PRUNED_AT_ONCE):
            if self.expired():
                return
            part = slice(first, first + PRUNED_AT_ONCE)
            winners[part] = best_vectors(self.policy.vectors, beliefs[part])[0]
        winners[: self.blind] = np.arange(self.blind)
        kept, firsts = np.unique(winners, return_index=True)
        self.policy = VectorPolicy(self.policy.vectors[kept], self.policy.actions[kept])
        self.witnesses = beliefs[firsts]


def _backup(problem: Problem, vectors: Floats, beliefs: Floats, expired: Expired) -> VectorPolicy:
    """For each belief, the best plan that takes one action and then, by what it observes, follows a known plan."""
    outcomes = problem.outcomes(beliefs)
    winners, values = best_vectors(vectors, outcomes.belief, expired)
    worth = problem.reward @ beliefs.T
    np.add.at(worth, (outcomes.action, outcomes.origin), problem.discount * outcomes.chance * values)
    actions = worth.argmax(axis=0)
    # An observation that cannot follow this belief may follow a similar one. Any plan is valid there.
    fallback = best_vectors(vectors, beliefs)[0]
    sequels = np.repeat(fallback[:, None], len(problem.observations), axis=1)
    taken = outcomes.action == actions[outcomes.origin]
    sequels[outcomes.origin[taken], outcomes.observation[taken]] = winners[taken]
    backed_up = problem.reward[actions]
    for action in np.unique(actions):
        ahead = np.einsum("bos,os->sb", vectors[sequels[actions == action]], problem.likelihood[action])
        backed_up[actions == action] += problem.discount * (problem.transition[action] @ ahead).T
    return VectorPolicy(backed_up, actions)
