"""One reply against its target, by the readers and metrics of `scenetalk score`."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
from scipy.optimize import linear_sum_assignment

from ontology.records import Record
from scenetalk.corpus.reader import Corpus
from scenetalk.evaluation.benchmark.exam import Question
from scenetalk.evaluation.score import metrics
from scenetalk.evaluation.score.answers import Unreadable, answer
from scenetalk.evaluation.score.replies import reply_fields
from scenetalk.evaluation.score.scoring import metric_of
from scenetalk.formats.marks import owners_of
from scenetalk.formats.prompts import GRID, Task
from scenetalk.model_server import Reply

LEAST_IOU = 0.5
Place = Sequence[float]  # a point or a box's corners, in thousandths

_owners = lru_cache(8)(owners_of)


class Grade(Record):
    task: Task
    dialog_id: int
    turn_id: int
    twin_of: int | None
    scene: str
    groups: dict[str, str]
    fault: Literal["missing", "unreadable"] | None
    right: bool | None  # None for a response, which has no one right answer
    row: tuple[float, ...]  # of the task's metric


def metric_for(task: Task) -> metrics.Metric:
    return metric_of("coref" if task == "point" or task == "box" else task)


def grade(corpus: Corpus, question: Question, reply: Reply | None) -> Grade:
    task, target = question.example.task, question.example.target
    fields = reply_fields(reply.text, task, reply.ending == "cut off") if reply and reply.text else {}
    row: Sequence[float]
    if task == "point" or task == "box":
        predicted = fields.get("places")
        wanted = reply_fields(target, task)["places"]
        hits = _points_on(corpus, question, predicted or ()) if task == "point" else _boxes_on(wanted, predicted or ())
        table = np.array(hits, bool).reshape(len(wanted), len(predicted or ()))
        row = int(table[linear_sum_assignment(table, maximize=True)].sum()), *table.shape
        right = predicted is not None and len(set(row)) == 1
    else:
        try:
            predicted = answer(fields, task, ["reply"])
        except Unreadable:
            predicted = None
        wanted = target if task == "response" else answer(reply_fields(target, task), task, ["reply"])
        if task == "retrieval":
            wanted = int(target) - 1, len(wanted)
        row = metric_for(task).row(wanted, predicted)
        right = row[0] == 1 if task == "retrieval" else predicted == wanted
    return Grade(
        task=task,
        dialog_id=question.dialog.id,
        turn_id=question.example.turn,
        twin_of=question.dialog.twin_of,
        scene=question.scene,
        groups=dict(question.groups),
        fault="missing" if reply is None else "unreadable" if predicted is None else None,
        right=None if task == "response" else bool(right),
        row=tuple(map(float, row)),
    )


def _points_on(corpus: Corpus, question: Question, points: Sequence[Place]) -> list[list[bool]]:
    """For each object meant, whether each point is on it, give or take what whole thousandths cannot express."""
    turn = question.dialog.turns[question.example.turn]
    view, mask = corpus.view(turn.view), corpus.mask(turn.view)
    width, height = view.frame_size
    slack = math.ceil(max(width, height) / GRID / 2)
    pixels = [(math.floor(x * width / GRID), math.floor(y * height / GRID)) for x, y in points]
    windows = [tuple(slice(max(0, at - slack), max(0, at + slack + 1)) for at in (y, x)) for x, y in pixels]
    hits = []
    for id_ in turn.user.objects if points else ():
        # Without a mask, all of the object's box counts, whatever other boxes lie over it.
        alone = view if mask else view.model_copy(update={"objects": tuple(o for o in view.objects if o.id == id_)})
        hits.append([bool((_owners(alone, mask)[window] == id_ + 1).any()) for window in windows])
    return hits


def _boxes_on(wanted: Sequence[Place], boxes: Sequence[Place]) -> list[list[bool]]:
    def area(left: float, top: float, right: float, bottom: float) -> float:
        return max(0, right - left) * max(0, bottom - top)

    def is_on(one: Place, other: Place) -> bool:
        shared = area(*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))
        return shared >= LEAST_IOU * (area(*one) + area(*other) - shared)

    return [[is_on(one, box) for box in boxes] for one in wanted]
