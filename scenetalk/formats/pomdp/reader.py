"""Reading a .pomdp file into a Problem."""

import re
from collections import defaultdict
from dataclasses import dataclass
from math import prod
from operator import itemgetter
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from ontology.records import InputError
from scenetalk.formats.pomdp.tables import (
    MAX_CELLS,
    Item,
    Observations,
    Probabilities,
    Reward,
    TooLargeError,
    Transitions,
    expected_rewards,
)
from scenetalk.formats.pomdp.tokens import END, INDEX, NUMBER, Tokens
from simulator.planning import Expired, Floats, Problem, never

MAX_ITEMS = {"states": 20_000, "actions": 1000, "observations": 20_000}
MAX_PAIRS = 1_000_000  # actions times states
DENSE_STATES = 100  # up to here, dense matrices are the faster
TOLERANCE = 1.0001e-5
PREAMBLE = ("discount", "values", *MAX_ITEMS)
SECTIONS = {*PREAMBLE, "start", "T", "O", "R", END}
SIGNS = {"reward": 1, "rewards": 1, "cost": -1, "costs": -1}  # published files have the plural too
NAME = re.compile(r"[^\W\d][\w.-]*")


@dataclass(frozen=True)
class _Items:
    kind: str
    places: dict[str, int]

    def __len__(self) -> int:
        return len(self.places)

    def read(self, tokens: Tokens) -> Item:
        word = tokens.word
        place = self.places.get(word, int(word) if INDEX.fullmatch(word) else len(self))
        if place >= len(self) and word != "*":
            raise tokens.unexpected(f'one of the {self.kind} (a name, a number from 0 to {len(self) - 1}, or "*")')
        tokens.take()
        return None if word == "*" else place


def read_pomdp(path: Path, discount: float | None = None, expired: Expired = never) -> Problem:
    """Costs become negative rewards, and rows are scaled to sum to exactly 1. `discount` replaces the file's."""
    tokens = Tokens(path, expired)
    reader = _Reader(tokens, discount)
    while tokens.word != END:
        tokens.keep_time()
        reader.read_entry()
    return reader.problem()


class _Reader:
    def __init__(self, tokens: Tokens, discount: float | None) -> None:
        self.tokens = tokens
        self.sign = 1
        self.observations = _Items("observations", {})
        self._read_preamble(discount)
        self.start = self._read_start() if tokens.skip("start") else _uniform(len(self.states))
        self.transition = Transitions(len(self.actions), len(self.states))
        self.observation = Observations(len(self.actions), len(self.states), len(self.observations))
        self.rewards: dict[tuple[Item, ...], tuple[int, Reward]] = {}  # by head, each with its rank in the file
        self.entries = 0

    def _read_preamble(self, discount: float | None) -> None:
        tokens = self.tokens
        given = set()
        while (key := tokens.word) in PREAMBLE:
            if key in given:
                raise tokens.error(f'"{key}" is given twice; remove one')
            given.add(tokens.take())
            tokens.colon(key)
            if key == "discount":
                if not (NUMBER.fullmatch(tokens.word) and 0 <= float(tokens.word) <= 1):
                    raise tokens.unexpected("a discount from 0 to 1")
                self.discount = float(tokens.take())
            elif key == "values":
                if tokens.word not in SIGNS:
                    raise tokens.unexpected('"reward" or "cost"')
                self.sign = SIGNS[tokens.take()]
            elif key == "states":
                self.states = _read_items(tokens, key)
            elif key == "actions":
                self.actions = _read_items(tokens, key)
            else:
                self.observations = _read_items(tokens, key)
        for key in ("states", "actions"):
            if key not in given:
                raise tokens.unexpected(f'"{key}:"')
        if discount is not None:
            self.discount = discount
        elif "discount" not in given:
            raise tokens.unexpected('"discount:" (add it, or give --discount)')
        pairs = len(self.actions) * len(self.states)
        if pairs > MAX_PAIRS or pairs * len(self.observations) > MAX_CELLS:
            raise InputError(
                f"{tokens.path}: too large; actions x states may be at most {MAX_PAIRS:,}, "
                f"and actions x states x observations at most {MAX_CELLS:,}"
            )

    def _read_start(self) -> Floats:
        tokens, count, line = self.tokens, len(self.states), self.tokens.line
        mode = tokens.take() if tokens.word in ("include", "exclude") else None
        tokens.colon("start")
        if mode is None and tokens.skip("uniform"):
            return _uniform(count)
        named = np.zeros(count, bool)
        if mode or not NUMBER.fullmatch(tokens.word):  # published files list several names without "include" too
            while tokens.word not in SECTIONS:
                named[self.states.read(tokens)] = True
        else:
            first = tokens.take()
            if INDEX.fullmatch(first) and int(first) < count and tokens.word in SECTIONS:
                named[int(first)] = True
            else:
                rest = tokens.numbers(count - 1, "the rest of start", probabilities=True)
                start: Floats = np.array([float(first), *rest])
                # Six decimals for each of many states can be further off than a row may be.
                if start[0] < 0 or abs(start.sum() - 1) > max(TOLERANCE, 5e-7 * count):
                    raise tokens.error(f"start must be probabilities that sum to 1, not to {start.sum():.7g}", line)
                return start / float(start.sum())
        possible = ~named if mode == "exclude" else named
        if not possible.any():
            raise tokens.error("start allows no state; allow at least one", line)
        return possible / float(possible.sum())

    def read_entry(self) -> None:
        tokens, line = self.tokens, self.tokens.line
        if tokens.word in (*PREAMBLE, "start"):
            raise tokens.error(f'"{tokens.word}" is out of place; the order is preamble, one start, then T, O and R')
        if tokens.word not in ("T", "O", "R"):
            raise tokens.unexpected('"T:", "O:" or "R:"')
        kind = tokens.take()
        if kind == "O" and not self.observations:
            raise tokens.error('an O entry needs "observations:" in the preamble', line)
        axes = {
            "T": (self.actions, self.states, self.states),
            "O": (self.actions, self.states, self.observations),
            "R": (self.actions, self.states, self.states, self.observations),
        }[kind]
        tokens.colon(kind)
        head = [self.actions.read(tokens)]
        while len(head) < len(axes) and tokens.skip(":"):
            if not axes[len(head)] and tokens.word != "*":
                raise tokens.error('a reward for an observation needs "observations:" in the preamble')
            head.append(axes[len(head)].read(tokens))
        shape = [max(len(axis), 1) for axis in axes[len(head) :]]
        try:
            if kind == "R":
                self._read_reward(head, shape)
            else:
                self._read_probabilities(kind, head, shape, line)
        except TooLargeError:
            raise tokens.error(f"too large; {kind} entries may set at most {MAX_CELLS:,} probabilities", line) from None

    def _read_probabilities(self, kind: str, head: list[Item], shape: list[int], line: int) -> None:
        tokens = self.tokens
        table: Transitions | Observations = self.transition if kind == "T" else self.observation
        action, state, column = (*head, None, None)[:3]
        what = f"the {kind} entry of line {line}"
        if not shape:
            (value,) = tokens.numbers(1, what, probabilities=True)
            if column is None:
                table.set_rows(action, state, np.full(table.columns, value), line)
            else:
                table.set_cell(action, state, column, value, line)
        elif tokens.skip("uniform"):
            table.set_rows(action, state, _uniform(table.columns), line)
        elif kind == "T" and tokens.skip("reset"):
            table.set_rows(action, state, self.start, line)
        elif shape == [table.states, table.states] and tokens.skip("identity"):
            table.set_identity(action, line)
        else:
            rows = np.reshape(tokens.numbers(prod(shape), what, probabilities=True), (-1, table.columns))
            for index, row in enumerate(rows):
                tokens.keep_time()
                table.set_rows(action, state if len(shape) == 1 else index, row, line)

    def _read_reward(self, head: list[Item], shape: list[int]) -> None:
        if len(head) == 1 and self.observations:
            raise self.tokens.unexpected('":" and a state after the action of an R entry')
        values = self.sign * np.reshape(self.tokens.numbers(prod(shape), "an R entry"), shape)
        action, state, following, seen = (*head, None, None, None)[:4]
        self.entries += 1
        # An MDP may give a whole action's rewards, with a row for each state.
        for source, part in enumerate(values) if len(head) == 1 else [(state, values)]:
            reward = Reward(source, following, seen, np.asarray(part))
            self.rewards[action, source, following, seen] = self.entries, reward

    def problem(self) -> Problem:
        actions, states = len(self.actions), len(self.states)
        stacked = self.transition.matrix(self.tokens.keep_time)
        stacked.data /= np.repeat(self._checked("T", self.transition, stacked.sum(axis=1)), np.diff(stacked.indptr))
        transition = tuple(stacked[action * states : (action + 1) * states] for action in range(actions))
        observation = np.zeros((actions, states, 0))
        if self.observations:
            table = self.observation.table
            table /= self._checked("O", self.observation, table.sum(axis=1))[:, None]
            observation = table.reshape(actions, states, -1)
        dense = states <= DENSE_STATES or 4 * stacked.nnz > actions * states**2
        return Problem(
            states=tuple(self.states.places),
            actions=tuple(self.actions.places),
            observations=tuple(self.observations.places),
            transition=stacked.toarray().reshape(actions, states, states) if dense else transition,
            observation=observation,
            reward=self._rewards(transition, observation),
            start=self.start,
            discount=self.discount,
        )

    def _checked(self, kind: str, table: Probabilities, sums: Floats) -> Floats:
        for row in np.flatnonzero(abs(sums - 1) > TOLERANCE)[:1]:
            action, state = divmod(row, table.states)
            head = f'"{kind}: {list(self.actions.places)[action]} : {list(self.states.places)[state]}"'
            if not table.lines[row]:
                raise InputError(f"{self.tokens.path}: no entry gives the row {head}; add its probabilities")
            raise self.tokens.error(f"the row {head} sums to {sums[row]:.7g}; make it sum to 1", table.lines[row])
        return sums

    def _rewards(self, transition: tuple[csr_array, ...], observation: Floats) -> Floats:
        ranked: dict[Item, list[tuple[int, Reward]]] = defaultdict(list)
        for (action, *_), entry in self.rewards.items():
            ranked[action].append(entry)

        def of(action: int) -> Floats:
            entries = [reward for _, reward in sorted(ranked[action] + ranked[None], key=itemgetter(0))]
            return expected_rewards(entries, transition[action], observation[action], self.tokens.keep_time)

        try:
            return np.array([of(action) for action in range(len(transition))])
        except TooLargeError:
            raise InputError(
                f"{self.tokens.path}: too large; an action whose rewards depend on the observation may have at most "
                f'{MAX_CELLS:,} outcomes, so write "*" for the observation'
            ) from None


def _read_items(tokens: Tokens, kind: str) -> _Items:
    limit = MAX_ITEMS[kind]
    if NUMBER.fullmatch(tokens.word):
        if not (INDEX.fullmatch(tokens.word) and 1 <= int(tokens.word) <= limit):
            raise tokens.unexpected(f"a count of {kind} from 1 to the limit of {limit:,}, or their names")
        places = {str(place): place for place in range(int(tokens.take()))}
        if tokens.word not in SECTIONS:
            raise tokens.unexpected(f"a new section after the count of {kind} (a name must begin with a letter)")
        return _Items(kind, places)
    places = {}
    while tokens.word not in SECTIONS or not places:
        if tokens.word == ":" and places:
            raise tokens.error(f'"{places.popitem()[0]}" is no keyword of the format; check its spelling and case')
        if tokens.word in SECTIONS or not NAME.fullmatch(tokens.word):
            raise tokens.unexpected(f'names of {kind} (no keyword; a letter, then letters, digits, "-" or "_")')
        if tokens.word in places:
            raise tokens.error(f'two {kind} are named "{tokens.word}"; rename one')
        if len(places) == limit:
            raise tokens.error(f"more {kind} than the limit of {limit:,}")
        places[tokens.take()] = len(places)
    return _Items(kind, places)


def _uniform(count: int) -> Floats:
    return np.full(count, 1 / count)
