"""What the words alone give away: an averaged perceptron for each label, over words and pairs of words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from ontology.acts import Intent
from ontology.records import Record
from ontology.streams import stream
from scenetalk.baselines import majority
from scenetalk.baselines.dialogs import Dialog, Frame
from scenetalk.baselines.flat import plan_text
from scenetalk.baselines.scenes import Scenes
from scenetalk.corpus.files import atomic_open, atomic_write
from scenetalk.formats.simmc.files import read_record

LAYOUT = "layout.json"
WEIGHTS = "weights.npy"
EPOCHS = 5
MARGIN = 20  # about the change that one update makes to a score
HEAD_START = 80  # the first score of a slot value whose words are all said
MAX_FEATURES = 30_000
MAX_CLASSES = 200  # of one label; a slot such as a price has a long tail of values that are seen once
SLOT = "slot "


class Layout(Record):
    """The weights have a row for each feature, and a column for each class of each label in turn."""

    features: dict[str, int]
    classes: dict[str, list[str]]  # as JSON
    slotless_acts: tuple[str, ...] = ()  # their colours and nouns point at objects, so slots are not learned from them

    def columns(self) -> dict[str, slice]:
        ends = np.cumsum([0, *map(len, self.classes.values())]).tolist()
        return {label: slice(*span) for label, span in zip(self.classes, pairwise(ends), strict=True)}

    def rows(self, features: Sequence[str]) -> list[int]:
        return [self.features[feature] for feature in features if feature in self.features]


@dataclass(frozen=True)
class TextOnly:
    layout: Layout
    weights: NDArray[np.float32]
    fallback: majority.Majority

    def states(self, dialog: Dialog, scenes: Scenes) -> list[Frame]:
        states = []
        search: dict[str, Any] = {}
        columns = self.layout.columns()
        for features, latest in zip(_features(dialog), majority.latest_mentions(dialog), strict=True):
            scores = self.weights[self.layout.rows(features)].sum(axis=0)
            best = {
                label: orjson.loads(classes[scores[columns[label]].argmax()])
                for label, classes in self.layout.classes.items()
            }
            slots = {label.removeprefix(SLOT): best[label] for label in best if label.startswith(SLOT) and best[label]}
            if best["act"] in self.layout.slotless_acts:
                slots = {}
            if best["act"] == Intent.INFORM_REFINE:
                slots = search | slots
            if best["act"] in (Intent.REQUEST_GET, Intent.INFORM_REFINE):
                search = slots
            objects, ambiguous = latest[: best["objects"]], best.get("ambiguous")
            candidates = latest if ambiguous else ()
            states.append(Frame(best["act"], slots, tuple(best["requested"]), objects, ambiguous, candidates))
        return states

    def responses(self, dialog: Dialog, scenes: Scenes) -> list[str]:
        return self.fallback.responses(dialog, scenes)

    def rank(self, dialog: Dialog, scenes: Scenes, candidates: Sequence[str]) -> list[float]:
        """By words shared with the request and the plan, each worth less the more candidates have it."""
        turn = dialog.turns[-1]
        given = set(words_of(turn.request + (plan_text(turn.plan) if turn.plan else "")))
        shared = [sorted(given.intersection(words_of(text))) for text in candidates]
        counts = Counter(word for words in shared for word in words)
        return [sum(1 / counts[word] for word in words) for words in shared]


def train(dialogs: Sequence[Dialog], folder: Path, seed: int) -> None:
    features = [each for dialog in dialogs for each in _features(dialog)]
    labels = [each for dialog in dialogs for each in _labels(dialog)]
    slots = {label for each in labels for label in each if label.startswith(SLOT)}
    slotted_acts = {each["act"] for each in labels if slots & each.keys()}
    labels = [dict.fromkeys(sorted(slots), "null") | each if each["act"] in slotted_acts else each for each in labels]
    common = Counter(feature for each in features for feature in each).most_common(MAX_FEATURES)
    layout = Layout(
        features={feature: row for row, (feature, _) in enumerate(common)},
        classes={
            label: [name for name, _ in Counter(e[label] for e in labels if label in e).most_common(MAX_CLASSES)]
            for label in sorted({label for each in labels for label in each})
        },
        slotless_acts=tuple(map(orjson.loads, sorted({each["act"] for each in labels} - slotted_acts))),
    )
    with atomic_open(folder / WEIGHTS) as file:
        np.save(file, _perceptron(layout, features, labels, seed))
    atomic_write(folder / LAYOUT, layout.model_dump_json().encode())


def load(folder: Path) -> TextOnly:
    return TextOnly(read_record(Layout, folder / LAYOUT), np.load(folder / WEIGHTS), majority.load(folder, False))


def _perceptron(
    layout: Layout, features: Sequence[list[str]], labels: Sequence[dict[str, str]], seed: int
) -> NDArray[np.float32]:
    columns = layout.columns()
    numbers = {label: {name: n for n, name in enumerate(names)} for label, names in layout.classes.items()}
    weights = np.zeros((len(layout.features), sum(map(len, numbers.values()))), np.float32)
    for label in filter(lambda label: label.startswith(SLOT), numbers):
        for name, number in numbers[label].items():  # a value starts out tied to its own words
            if own := layout.rows(words_of(name)):
                weights[own, columns[label].start + number] = HEAD_START / len(words_of(name))
    average = weights.copy()
    rows = [np.array(layout.rows(each)) for each in features]
    order = [n for epoch in range(EPOCHS) for n in stream(seed, "epoch", epoch).sample(range(len(rows)), len(rows))]
    for step, example in enumerate(order):
        scores = weights[rows[example]].sum(axis=0)
        for label, name in labels[example].items():
            if (wanted := numbers[label].get(name)) is None:
                continue
            scores[columns[label].start + wanted] -= MARGIN
            if (guess := scores[columns[label]].argmax()) != wanted:
                for number, change in ((wanted, 1), (guess, -1)):
                    weights[rows[example], columns[label].start + number] += change
                    average[rows[example], columns[label].start + number] += change * (1 - step / len(order))
    return average


def words_of(text: str) -> list[str]:
    return re.findall(r"\d+\.\d+|\w+|\?", text.lower())


def _features(dialog: Dialog) -> Iterator[list[str]]:
    previous = "at the start"
    for turn in dialog.turns:
        words = words_of(turn.request)
        pairs = map(" ".join, pairwise(["^", *words, "$"]))
        yield list(dict.fromkeys(["always", *words, *pairs, previous]))
        previous = f"after {len(turn.shown)} objects{' and a question' * ('?' in (turn.reply or ''))}"


def _labels(dialog: Dialog) -> Iterator[dict[str, str]]:
    """A refinement's slots are learned as changes to the search, since the rest are not in its words."""
    search: dict[str, Any] = {}
    for turn in dialog.turns:
        state = turn.state or Frame()
        kept = search if state.act == Intent.INFORM_REFINE else {}
        labels = {"act": state.act, "requested": sorted(state.requested), "objects": len(state.objects)}
        labels |= {SLOT + slot: value for slot, value in state.slots.items() if kept.get(slot) != value}
        if state.ambiguous is not None:
            labels["ambiguous"] = state.ambiguous
        if state.act in (Intent.REQUEST_GET, Intent.INFORM_REFINE):
            search = state.slots
        yield {label: orjson.dumps(value).decode() for label, value in labels.items()}
