"""What a study needs to know about a dialog, wherever it is kept."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ontology.dialog import Dialog, Speaker, Utterance
from ontology.domain import Domain
from ontology.streams import stream
from ontology.view import View
from paraphrase_ui.checker import Checker, Verdict
from paraphrase_ui.study.choices import Choice, choices_of


class NumberedUtterance(NamedTuple):
    """An utterance in its place. Lines are numbered through the dialog, two a turn."""

    turn: int
    speaker: Speaker
    view: str
    utterance: Utterance


@dataclass(frozen=True)
class Material:
    dialog: Dialog
    views: Mapping[str, View]
    domain: Domain
    pictures: Mapping[str, Path]
    masks: Mapping[str, Path]

    @cached_property
    def lines(self) -> tuple[NumberedUtterance, ...]:
        return tuple(self._lines())

    @cached_property
    def choices(self) -> tuple[tuple[Choice, ...], ...]:
        """By line. They are the same whoever reworded it."""
        turns, rng = self.dialog.turns, stream(self.dialog.id, "decoys")
        return tuple(tuple(choices_of(turns[line.turn], line.speaker, self.domain, rng)) for line in self.lines)

    def check(self, line: NumberedUtterance, text: str) -> Verdict:
        return self._checker.check(line.turn, line.speaker, text)

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self.dialog, self.views, self.domain)

    def _lines(self) -> Iterator[NumberedUtterance]:
        for number, turn in enumerate(self.dialog.turns):
            yield NumberedUtterance(number, "user", turn.view, turn.user)
            yield NumberedUtterance(number, "assistant", turn.view, turn.assistant)


Materials = Callable[[int], Material]  # by the dialog's id
