"""Each task's figures. A turn gives a row of numbers, and any set of rows gives figures with standard errors."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scenetalk.evaluation.score.answers import State

Rows = NDArray[np.float64]
Figures = dict[str, float]
RECALL_RANKS = (1, 5, 10)


class Metric(NamedTuple):
    row: Callable[[Any, Any], Sequence[float]]  # of the gold and the prediction, which is None if there is none
    figures: Callable[[Rows], Figures]
    averaged: int  # how many leading columns count by their mean; the others count by their sum

    def of_totals(self, totals: Rows, turns: int) -> Figures:
        """The same figures from the sum of the rows, with errors that mean nothing."""
        return self.figures(np.concatenate([totals[: self.averaged] / turns, totals[self.averaged :]])[np.newaxis])


def mean(name: str, values: Rows) -> Figures:
    return {name: float(values.mean()), f"{name}_stderr": float(values.std() / math.sqrt(len(values)))}


def overlap(gold: frozenset[str], predicted: frozenset[str] | None) -> tuple[int, int, int]:
    predicted = predicted or frozenset()
    return len(gold & predicted), len(gold), len(predicted)


def overlap_figures(rows: Rows, prefix: str = "") -> Figures:
    """Summed over turns. F1's error is the challenge's: those of precision and recall, carried through and added."""
    right, wanted, given = map(float, rows.sum(axis=0))
    precision = recall = f1 = precision_error = recall_error = f1_error = 0.0
    if right:
        precision, recall, f1 = right / given, right / wanted, 2 * right / (wanted + given)
        precision_error = math.sqrt(precision * (1 - precision) / given)
        recall_error = math.sqrt(recall * (1 - recall) / wanted)
        f1_error = f1**2 / 2 * (precision_error / precision**2 + recall_error / recall**2)
    figures = {"precision": (precision, precision_error), "recall": (recall, recall_error), "f1": (f1, f1_error)}
    return {
        prefix + name + suffix: value
        for name, pair in figures.items()
        for suffix, value in zip(("", "_stderr"), pair, strict=True)
    }


def state_row(gold: State, predicted: State | None) -> list[float]:
    counts = [count for parts in zip(gold, predicted or State(), strict=True) for count in overlap(*parts)]
    return [predicted is not None and predicted._replace(candidate=gold.candidate) == gold, *counts]


def state_figures(rows: Rows) -> Figures:
    figures = mean("joint_accuracy", rows[:, 0])
    for part, counts in zip(State._fields, np.hsplit(rows[:, 1:], len(State._fields)), strict=True):
        # Candidates are an extra of SIMMC 2.1, and count only where both sides give some.
        if part != "candidate" or counts.sum(axis=0)[1:].all():
            figures |= overlap_figures(counts, f"{part}_")
    return figures


def rank_row(gold: tuple[int, int], scores: Sequence[float] | None) -> list[float]:
    """The answer is as likely to hold any of the ranks that it ties for, so each figure is its mean over them."""
    index, candidates = gold
    if scores is None:
        return [*(0 for _ in RECALL_RANKS), candidates, 0]
    ranks = sum(score > scores[index] for score in scores) + np.arange(1, scores.count(scores[index]) + 1)
    return [*(float(np.mean(ranks <= limit)) for limit in RECALL_RANKS), ranks.mean(), (1 / ranks).mean()]


def rank_figures(rows: Rows) -> Figures:
    names = (*(f"r{limit}" for limit in RECALL_RANKS), "mean_rank", "mrr")
    return {key: value for name, column in zip(names, rows.T, strict=True) for key, value in mean(name, column).items()}


def pair_row(original: Sequence[float], twin: Sequence[float]) -> list[float]:
    return [original[0] * twin[0], (original[0] + twin[0]) / 2]


def pair_figures(rows: Rows) -> Figures:
    return mean("pair_accuracy", rows[:, 0]) | mean("turn_accuracy", rows[:, 1])


ACCURACY = Metric(lambda gold, predicted: [gold == predicted], lambda rows: mean("accuracy", rows[:, 0]), 1)
OVERLAP = Metric(overlap, overlap_figures, 0)
STATE = Metric(state_row, state_figures, 1)
RANK = Metric(rank_row, rank_figures, 5)
PAIR = Metric(ACCURACY.row, pair_figures, 2)  # its figures take `pair_row`s
