"""What every baseline offers, and the record of how one was trained."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from ontology.records import Record
from scenetalk.baselines.dialogs import Dialog, Frame
from scenetalk.baselines.scenes import Scenes
from scenetalk.corpus.files import output_folder

Name = Literal["majority", "latest-mention", "text-only", "seeing", "gpt2", "mtn"]
CARD = "baseline.json"
CHECKPOINT = "checkpoint.pt"


class Card(Record):
    """A model folder's account of itself. Only a run with an equal card may resume in the folder."""

    name: Name
    training_file_hash: str
    scenes: bool = True
    seed: int = 0
    pretrained: str = ""


class TrainingSettings(Record):
    """Training ends at whichever limit comes first. Both count what earlier runs in the folder have used."""

    epochs: float
    minutes: float | None = None
    learning_rate: float | None = None  # each model has its own default

    def used(self, epochs: float, seconds: float) -> float:
        return max(epochs / self.epochs, seconds / 60 / self.minutes if self.minutes else 0)


@dataclass(frozen=True)
class Run:
    """What `baseline train` was asked for."""

    name: Name
    dialog_file: Path
    folder: Path
    scenes: bool
    pretrained: str
    seed: int
    settings: TrainingSettings
    bfloat16: bool
    say: Callable[[str], None]


class Baseline(Protocol):
    """Each answer may depend on the scenes so far, the earlier turns and the shopper's latest words."""

    def states(self, dialog: Dialog, scenes: Scenes) -> list[Frame]:
        """One for each turn."""

    def responses(self, dialog: Dialog, scenes: Scenes) -> list[str]:
        """One for each turn that has a plan, which it may read."""

    def rank(self, dialog: Dialog, scenes: Scenes, candidates: Sequence[str]) -> list[float]:
        """How well each candidate would do as the last turn's reply, given its plan."""


def saving(folder: Path, kind: str | None = None) -> AbstractContextManager[Path]:
    """Where to write some of a model's files. Training goes on in a folder that has no record of them, too."""
    return output_folder(folder, kind, adding=True, seems_ours=Path.is_file)
