"""Entries with wildcards, of which the later replace the earlier."""

from array import array
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from simulator.planning import Floats, Indices

MAX_CELLS = 20_000_000
Item = int | None  # None stands for all
KeepTime = Callable[[], None]  # raises once the time for reading is over


class TooLargeError(Exception):
    pass


class Probabilities:
    """T or O: a row for each action and state."""

    def __init__(self, actions: int, states: int, columns: int) -> None:
        self.actions, self.states, self.columns = actions, states, columns
        self.lines = np.zeros(actions * states, int)  # where each row was last written
        self._written = 0

    def _rows(self, action: Item, state: Item, cells_each: int, line: int) -> Indices:
        actions = np.arange(self.actions) if action is None else np.array([action])
        states = np.arange(self.states) if state is None else np.array([state])
        self._written += len(actions) * len(states) * max(cells_each, 1)
        if self._written > MAX_CELLS:
            raise TooLargeError
        rows: Indices = (actions[:, None] * self.states + states).ravel()
        self.lines[rows] = line
        return rows


class Observations(Probabilities):
    """Dense, as the problem keeps them."""

    def __init__(self, actions: int, states: int, columns: int) -> None:
        super().__init__(actions, states, columns)
        self.table = np.zeros((actions * states, columns))

    def set_cell(self, action: Item, state: Item, column: int, value: float, line: int) -> None:
        self.table[self._rows(action, state, 1, line), column] = value

    def set_rows(self, action: Item, state: Item, values: Floats, line: int) -> None:
        self.table[self._rows(action, state, int(np.count_nonzero(values)), line)] = values

    def set_identity(self, action: Item, line: int) -> None:
        rows = self._rows(action, None, 1, line)
        self.table[rows] = 0
        self.table[rows, rows % self.states] = 1


class Transitions(Probabilities):
    """Writes are logged, and the last one to each cell counts."""

    def __init__(self, actions: int, states: int) -> None:
        super().__init__(actions, states, states)
        self._since = np.zeros(actions * states, int)  # the log before this place no longer counts for the row
        self._cells, self._values = array("q"), array("d")

    def set_cell(self, action: Item, state: Item, column: int, value: float, line: int) -> None:
        if action is None or state is None:
            rows = self._rows(action, state, 1, line)
            self._log(rows * self.columns + column, np.array(value))
            return
        row = action * self.states + state
        self.lines[row] = line
        self._cells.append(row * self.columns + column)
        self._values.append(value)

    def set_rows(self, action: Item, state: Item, values: Floats, line: int) -> None:
        columns = np.flatnonzero(values)
        rows = self._rows(action, state, len(columns), line)
        self._since[rows] = len(self._cells)
        self._log(rows[:, None] * self.columns + columns, values[columns])

    def set_identity(self, action: Item, line: int) -> None:
        rows = self._rows(action, None, 1, line)
        self._since[rows] = len(self._cells)
        self._log(rows * self.columns + rows % self.states, np.array(1.0))

    def matrix(self, keep_time: KeepTime) -> csr_array:
        """With the actions' rows one below the other."""
        cells, values = np.asarray(self._cells), np.asarray(self._values)
        live = (np.arange(len(cells)) >= self._since[cells // self.columns]) & (values > 0)
        if (cells[1:] <= cells[:-1]).any():  # most large logs are in order, with no cell twice
            keep_time()
            cells, from_end = np.unique(cells[::-1], return_index=True)
            values, live = values[::-1][from_end], live[::-1][from_end]
        keep_time()
        cells = cells[live]
        starts = np.searchsorted(cells, np.arange(len(self.lines) + 1) * self.columns)
        return csr_array((values[live], cells % self.columns, starts), shape=(len(self.lines), self.columns))

    def _log(self, cells: Indices, values: Floats) -> None:
        self._cells.frombytes(cells.astype(np.int64).tobytes())
        self._values.frombytes(np.broadcast_to(values, cells.shape).tobytes())


class Reward(NamedTuple):
    state: Item
    next_state: Item
    observation: Item
    values: Floats  # one number, a row over observations, or a matrix of next states by observations


def expected_rewards(
    entries: Sequence[Reward], transition: csr_array, observation: Floats, keep_time: KeepTime
) -> Floats:
    """One action's mean reward in each state. Only outcomes that can happen are listed."""
    moves = transition.tocoo()
    state, following, chance = moves.row, moves.col, moves.data
    seen = np.zeros_like(state)
    if any(entry.observation is not None or entry.values.shape[-1:] > (1,) for entry in entries):
        if np.count_nonzero(observation, axis=1)[following].sum() > MAX_CELLS:
            raise TooLargeError
        perceived = csr_array(observation)[following].tocoo()
        state, following, seen = state[perceived.row], following[perceived.row], perceived.col
        chance = chance[perceived.row] * perceived.data

    count = transition.shape[0]
    from_state, to_state, showing = _groups(state), _groups(following), _groups(seen)
    rewards = np.zeros(len(state))
    for entry in entries:
        keep_time()
        if entry.state is not None:
            cells = from_state(entry.state)
        elif entry.next_state is not None:
            cells = to_state(entry.next_state)
        else:
            cells = np.arange(len(state)) if entry.observation is None else showing(entry.observation)
        if entry.next_state is not None:
            cells = cells[following[cells] == entry.next_state]
        if entry.observation is not None:
            cells = cells[seen[cells] == entry.observation]
        rewards[cells] = entry.values[tuple(axis[cells] for axis in (following, seen)[2 - entry.values.ndim :])]
    return np.bincount(state, chance * rewards, minlength=count).astype(float)


def _groups(keys: Indices) -> Callable[[int], Indices]:
    """For a key, the places that hold it. They are sorted only if an entry asks."""
    order = cache(lambda: np.argsort(keys, kind="stable"))
    ordered = cache(lambda: keys[order()])
    return lambda key: order()[slice(*ordered().searchsorted(np.array([key, key + 1], keys.dtype)))]
