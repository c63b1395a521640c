"""A dialog's turns before they have words. Wording many dialogs in a row is faster than wording each move at once."""

from collections.abc import Callable
from typing import NamedTuple

from ontology.dialog import ApiCall, State, Turn, Utterance
from ontology.slots import Constraint


class Script:
    """Lines get their words when first read, and always in order, since they share one random stream."""

    def __init__(self) -> None:
        self._lines: list[Callable[[], Utterance]] = []
        self._worded: list[Utterance] = []

    def add(self, line: Callable[[], Utterance]) -> int:
        self._lines.append(line)
        return len(self._lines) - 1

    def __getitem__(self, number: int) -> Utterance:
        while len(self._worded) <= number:
            self._worded.append(self._lines[len(self._worded)]())
        return self._worded[number]


class DraftTurn(NamedTuple):
    """A turn with the numbers of its lines in place of their words."""

    view: str
    goal: int
    user: int
    assistant: int
    call: ApiCall | None
    constraints: tuple[Constraint, ...]
    cart: tuple[int, ...]
    matched: bool
    heard: Utterance | None

    def worded(self, script: Script) -> Turn:
        return Turn(
            view=self.view,
            goal=self.goal,
            user=script[self.user],
            assistant=script[self.assistant],
            call=self.call,
            state=State(constraints=self.constraints, cart=self.cart),
            matched=self.matched,
            heard=self.heard,
        )
