"""A partially observable Markov decision process, and how beliefs move in it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Expired = Callable[[], bool]  # asked between small steps of work, so that a caller with a clock can stop a planner

BATCH_CELLS = 3_000_000


class UnsolvableError(ValueError):
    """The message gives the cause and the remedy."""


def never() -> bool:
    return False


class Outcomes(NamedTuple):
    """Everything that can follow a batch of beliefs, with a row for each possible action and observation."""

    origin: Indices
    action: Indices
    observation: Indices
    chance: Floats
    belief: Floats


@dataclass(frozen=True, eq=False)
class Problem:
    """With no observations, the state itself is seen: the problem is an MDP."""

    states: tuple[str, ...]
    actions: tuple[str, ...]
    observations: tuple[str, ...]
    transition: Floats | tuple[csr_array, ...]  # [action][state, next state]
    observation: Floats  # [action, next state, observation]
    reward: Floats  # [action, state]
    start: Floats
    discount: float

    def update(self, belief: Floats, action: int, observation: int) -> Floats:
        """Bayes' rule. An observation that the belief rules out is a ValueError."""
        joint: Floats = (belief @ self.transition[action]) * self.observation[action, :, observation]
        if not joint.any():
            raise ValueError(f"{self.observations[observation]} cannot follow {self.actions[action]} at this belief")
        return joint / float(joint.sum())

    def predict(self, beliefs: Floats, actions: Indices) -> Floats:
        """Each belief after its action, before anything is observed."""
        predicted = np.empty_like(beliefs)
        for action in np.unique(actions):
            predicted[actions == action] = beliefs[actions == action] @ self.transition[action]
        return predicted

    def outcomes(self, beliefs: Floats) -> Outcomes:
        predicted = np.stack([beliefs @ matrix for matrix in self.transition])
        chances = predicted @ self.observation
        action, origin, observation = possible = np.nonzero(chances)
        following = predicted[action, origin]
        following *= self.likelihood[action, observation]
        following /= chances[possible][:, None]
        return Outcomes(origin, action, observation, chances[possible], following)

    def batches(self, beliefs: Floats) -> Iterator[Floats]:
        """The beliefs, in portions whose outcomes fit in memory."""
        size = max(1, min(128, BATCH_CELLS // self.observation.size))
        return (beliefs[first : first + size] for first in range(0, len(beliefs), size))

    @cached_property
    def likelihood(self) -> Floats:
        """`observation`, laid out as [action, observation, next state]."""
        return np.ascontiguousarray(self.observation.transpose(0, 2, 1))


def distinct(beliefs: Floats) -> Floats:
    """The first of each set of beliefs that agree to nine decimals."""
    firsts: dict[bytes, int] = {}
    for index, row in enumerate(beliefs.round(9)):
        firsts.setdefault(row.tobytes(), index)
    return beliefs[list(firsts.values())]
