"""Two floors: the commonest answer whatever was said, and the same with the objects that were mentioned last."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import orjson

from ontology.records import Record
from scenetalk.baselines.dialogs import Dialog, Frame
from scenetalk.baselines.scenes import Scenes
from scenetalk.corpus.files import atomic_write
from scenetalk.formats.simmc.files import read_record

COMMONEST = "commonest.json"
Value = TypeVar("Value", bound=Hashable)


class Commonest(Record):
    state: Frame
    replies: dict[str, str]  # by the assistant's act


@dataclass(frozen=True)
class Majority:
    commonest: Commonest
    latest_mention: bool

    def states(self, dialog: Dialog, scenes: Scenes) -> list[Frame]:
        state = self.commonest.state
        if not self.latest_mention:
            return [state] * len(dialog.turns)
        return [replace(state, objects=latest, candidates=latest) for latest in latest_mentions(dialog)]

    def responses(self, dialog: Dialog, scenes: Scenes) -> list[str]:
        return [self.commonest.replies.get(turn.plan.act, "") for turn in dialog.turns if turn.plan]

    def rank(self, dialog: Dialog, scenes: Scenes, candidates: Sequence[str]) -> list[float]:
        return [0.0] * len(candidates)


def latest_mentions(dialog: Dialog) -> list[tuple[int, ...]]:
    """For each turn, the objects of the latest earlier reply that had any."""
    latest: list[tuple[int, ...]] = [()]
    for turn in dialog.turns[:-1]:
        latest.append(turn.shown or latest[-1])
    return latest


def train(dialogs: Sequence[Dialog], folder: Path) -> None:
    """Slots are the commonest that are not empty, as empty ones would score nothing and be no floor at all."""
    turns = [turn for dialog in dialogs for turn in dialog.turns]
    states = [turn.state for turn in turns if turn.state]
    state = Frame(
        act=_mode((state.act for state in states), ""),
        slots=orjson.loads(_mode((orjson.dumps(state.slots) for state in states if state.slots), b"{}")),
        requested=_mode((state.requested for state in states if state.requested), ()),
        objects=_mode((state.objects for state in states if state.objects), ()),
        ambiguous=_mode((state.ambiguous for state in states if state.ambiguous is not None), False),
    )
    replies = defaultdict(list)
    for turn in turns:
        if turn.plan and turn.reply:
            replies[turn.plan.act].append(turn.reply)
    commonest = Commonest(state=state, replies={act: _mode(texts, "") for act, texts in replies.items()})
    atomic_write(folder / COMMONEST, commonest.model_dump_json(indent=2).encode())


def load(folder: Path, latest_mention: bool) -> Majority:
    return Majority(read_record(Commonest, folder / COMMONEST), latest_mention)


def _mode(values: Iterable[Value], default: Value) -> Value:
    counts = Counter(values)
    return max(counts, key=counts.__getitem__, default=default)
