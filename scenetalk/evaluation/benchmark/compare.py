"""Two runs, on the turns that both were asked."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import orjson

from ontology.records import InputError, Record, parse_record, reading
from scenetalk.evaluation.benchmark.figures import TaskScores, differences, grouped, task_scores, units
from scenetalk.evaluation.benchmark.grading import Grade
from scenetalk.evaluation.benchmark.results import GRADES, RESULTS, Results, interval, rows, scenes_note
from scenetalk.evaluation.score.groups import HEADINGS
from scenetalk.formats.prompts import Task


class Comparison(Record):
    first: dict[Task, TaskScores]
    second: dict[Task, TaskScores]
    difference: dict[Task, TaskScores]  # the second less the first
    notes: tuple[str, ...]


def compare(first: Path, second: Path) -> Comparison:
    (one, ones), (other, others) = _read_run(first), _read_run(second)
    if one.corpus != other.corpus:
        raise InputError(f"{second}: was run on another corpus than {first}; evaluate both on the same one")
    shared = sorted(ones.keys() & others.keys())
    by_task = {task: [id_ for id_ in shared if id_[0] == task] for task in one.tasks}
    both = {task: ([ones[id_] for id_ in ids], [others[id_] for id_ in ids]) for task, ids in by_task.items() if ids}
    if not both:
        raise InputError(f"{second}: shares no turn with {first}; evaluate both on the same split and tasks")
    difference = {task: _difference(*map(units, grades)) for task, grades in both.items()}
    notes = list(scenes_note(list(rows(difference))))
    if left_out := len(ones.keys() ^ others.keys()):
        notes.append(f"Turns that only one run was asked, left out: {left_out:,}.")
    return Comparison(
        first={task: task_scores(grades[0]) for task, grades in both.items()},
        second={task: task_scores(grades[1]) for task, grades in both.items()},
        difference=difference,
        notes=tuple(notes),
    )


def comparison_table(comparison: Comparison) -> Iterator[str]:
    line = "{:<28}{:<16}{:>6}{:>8}{:>12}  {:<20}{:>7}{:>8}".format
    yield line("Task", "Figure", "First", "Second", "Difference", "95% interval", "Turns", "Scenes")
    for *runs, (title, figure, scores) in zip(
        *map(rows, (comparison.first, comparison.second, comparison.difference)), strict=True
    ):
        if estimate := scores.figures.get(figure):
            values = (f"{run.scores.figures[figure].value:.3f}" for run in runs)
            margins = interval(estimate, scores, "+.3f")
            yield line(title, figure, *values, f"{estimate.value:+.3f}", margins, f"{scores.turns:,}", scores.scenes)
    yield from comparison.notes


def _difference(first: Sequence[Grade], second: Sequence[Grade]) -> TaskScores:
    breakdown = {}
    for heading in HEADINGS:
        ones, others = grouped(first, heading), grouped(second, heading)
        if ones:
            breakdown[heading] = {name: differences(ones[name], others[name]) for name in ones}
    return TaskScores(**dict(differences(first, second)), breakdown=breakdown)


def _read_run(folder: Path) -> tuple[Results, dict[tuple[Task, int, int], Grade]]:
    if not (folder / GRADES).is_file():
        raise InputError(f"{folder}: not a finished run; name the OUT of `scenetalk evaluate`")
    try:
        with reading(folder / RESULTS):
            results = parse_record(Results, orjson.loads((folder / RESULTS).read_bytes()), folder / RESULTS)
        lines = map(orjson.loads, (folder / GRADES).read_bytes().splitlines())
        grades = [parse_record(Grade, line, folder / GRADES) for line in lines]
    except orjson.JSONDecodeError as error:
        raise InputError(f"{folder}: its results are damaged ({error.msg}); copy the run again") from error
    return results, {(grade.task, grade.dialog_id, grade.turn_id): grade for grade in grades}
