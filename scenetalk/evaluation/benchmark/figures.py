"""From grades to figures with 95% intervals. Turns about one scene are not independent, so intervals count scenes."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from ontology.records import Record
from scenetalk.evaluation.benchmark.grading import Grade, metric_for
from scenetalk.evaluation.score.groups import HEADINGS, NO_MENTION, UNKNOWN
from scenetalk.evaluation.score.metrics import Rows, pair_row
from scenetalk.formats.prompts import Task

ENOUGH_SCENES = 10
_OVERLAP = ("f1", "precision", "recall", "exact")
FIGURES: dict[Task, tuple[str, ...]] = {  # the first is the task's main one
    "coref": _OVERLAP,
    "point": _OVERLAP,
    "box": _OVERLAP,
    "candidates": _OVERLAP,
    "pairs": ("pair_accuracy", "turn_accuracy"),
    "disambiguation": ("accuracy",),
    "dst": ("joint_accuracy", "act_f1", "slot_f1", "request_slot_f1", "object_f1"),
    "response": ("bleu",),
    "retrieval": ("r1", "r5", "r10", "mrr"),
}
# The column that counts what there was to find. With nothing to find, 0 would read as failure.
_WANTED = {"f1": 1, "precision": 1, "recall": 1, "slot_f1": 5, "request_slot_f1": 8, "object_f1": 11}


class Estimate(Record):
    value: float
    low: float | None = None  # None with one scene
    high: float | None = None


class Scores(Record):
    turns: int  # for the task `pairs`, pairs
    scenes: int
    too_few_scenes: bool
    unreadable: int
    missing: int
    figures: dict[str, Estimate]


class TaskScores(Scores):
    breakdown: dict[str, dict[str, Scores]]


def units(grades: Sequence[Grade]) -> list[Grade]:
    """What one task's figures count: its turns or, for `pairs`, each twin's turn joined with its original's."""
    if grades[0].task != "pairs":
        return list(grades)
    by_turn = {(grade.dialog_id, grade.turn_id): grade for grade in grades}
    pairs = ((by_turn.get((twin.twin_of, twin.turn_id)), twin) for twin in grades if twin.twin_of is not None)
    return [
        twin.model_copy(
            update={
                "row": tuple(pair_row(one.row, twin.row)),
                "right": one.right and twin.right,
                "fault": one.fault or twin.fault,
            }
        )
        for one, twin in pairs
        if one
    ]


def task_scores(grades: Sequence[Grade]) -> TaskScores:
    counted = units(grades)
    breakdown = {heading: groups for heading in HEADINGS if (groups := grouped(counted, heading))}
    scored = {heading: {name: scores(group) for name, group in groups.items()} for heading, groups in breakdown.items()}
    return TaskScores(**dict(scores(counted)), breakdown=scored)


def grouped(grades: Sequence[Grade], heading: str) -> dict[str, list[Grade]]:
    """Nothing if the corpus does not record what the heading is about."""
    groups = {name: [grade for grade in grades if grade.groups[heading] == name] for name in HEADINGS[heading]}
    groups = {name: group for name, group in groups.items() if group}
    return {} if UNKNOWN in groups and groups.keys() <= {UNKNOWN, NO_MENTION} else groups


def scores(grades: Sequence[Grade]) -> Scores:
    """Wilson's interval with Student's quantile, on as many independent trials as would vary as the scenes do."""

    def estimate(value: float, left_out: Rows) -> Estimate:
        if len(left_out) < 2:
            return Estimate(value=value)
        variance = _variance(left_out)
        trials = value * (1 - value) / variance if variance > 1e-12 and 0 < value < 1 else len(left_out)
        if grades[0].task != "response":  # scenes that happen to agree must not count for more than their turns
            trials = min(trials, len(grades))
        weight = _quantile(len(left_out)) ** 2 / trials
        centre = (value + weight / 2) / (1 + weight)
        margin = math.sqrt(weight * value * (1 - value) + weight**2 / 4) / (1 + weight)
        return Estimate(value=value, low=max(0, min(value, centre - margin)), high=min(1, max(value, centre + margin)))

    return _scores(grades, {name: estimate(*each) for name, each in _jackknife(grades).items()})


def differences(first: Sequence[Grade], second: Sequence[Grade]) -> Scores:
    """The second's figures less the first's, on the same turns. What both find hard in a scene cancels out."""

    def estimate(value: float, left_out: Rows) -> Estimate:
        if len(left_out) < 2:
            return Estimate(value=value)
        margin = _quantile(len(left_out)) * math.sqrt(_variance(left_out))
        return Estimate(value=value, low=max(-1, value - margin), high=min(1, value + margin))

    ones, others = _jackknife(first), _jackknife(second)
    figures = {name: estimate(others[name][0] - one[0], others[name][1] - one[1]) for name, one in ones.items()}
    return _scores(second, figures)


def _scores(grades: Sequence[Grade], figures: dict[str, Estimate]) -> Scores:
    faults, scenes = Counter(grade.fault for grade in grades), len({grade.scene for grade in grades})
    return Scores(
        turns=len(grades),
        scenes=scenes,
        too_few_scenes=scenes < ENOUGH_SCENES,
        unreadable=faults["unreadable"],
        missing=faults["missing"],
        figures=figures,
    )


def _jackknife(grades: Sequence[Grade]) -> dict[str, tuple[float, Rows]]:
    """Each figure, and its value without each scene in turn."""
    task = grades[0].task
    metric, by_scene = metric_for(task), dict[str, Rows]()
    for grade in grades:
        by_scene[grade.scene] = by_scene.get(grade.scene, 0) + np.array([*grade.row, bool(grade.right), 1])

    def figures(totals: Rows) -> dict[str, float]:
        return metric.of_totals(totals[:-2], totals[-1]) | {"exact": totals[-2] / totals[-1]}

    total = np.sum(list(by_scene.values()), axis=0)
    left_out = [figures(total - by_scene[scene]) for scene in sorted(by_scene)] if len(by_scene) > 1 else []
    whole = figures(total)
    return {
        name: (round(float(whole[name]), 12), np.array([each[name] for each in left_out]))
        for name in FIGURES[task]
        if name not in _WANTED or total[_WANTED[name]]
    }


def _variance(left_out: Rows) -> float:
    return (len(left_out) - 1) * float(left_out.var())


def _quantile(scenes: int) -> float:
    return float(stdtrit(scenes - 1, 0.975))
