"""From a task, its gold and a file of predictions to the figures."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ontology.records import InputError
from scenetalk.corpus.collected.worded import Text
from scenetalk.evaluation.score import metrics
from scenetalk.evaluation.score.answers import FIELDS, Unreadable, answer, has_answer
from scenetalk.evaluation.score.entries import BenchmarkTask, Entry, Form
from scenetalk.evaluation.score.files import read_entries
from scenetalk.evaluation.score.gold import read_gold, scored_turns, twin_pairs
from scenetalk.evaluation.score.groups import HEADINGS, NO_MENTION
from scenetalk.evaluation.score.matching import match_turns


@dataclass(frozen=True)
class Score:
    task: BenchmarkTask
    figures: metrics.Figures
    counts: dict[str, int]  # turns, missing, unreadable, unknown, skipped
    notes: tuple[str, ...]
    breakdown: dict[str, dict[str, metrics.Figures]]  # heading, group: its turns and figures

    def as_json(self) -> dict[str, Any]:
        breakdown = {"breakdown": self.breakdown} if self.breakdown else {}
        return {"task": self.task, **self.figures, **self.counts, "notes": self.notes, **breakdown}


def score(
    task: BenchmarkTask,
    gold_path: Path,
    predictions_path: Path,
    *,
    split: str | None = None,
    text: Text = "best",
    last_turn: bool = False,
    predicted_only: bool = False,
) -> Score:
    gold = read_gold(gold_path, task, split, text)
    positions = scored_turns(gold, task, last_turn, gold_path)
    predictions = _read_predictions(predictions_path, task)
    matched, unknown = match_turns(gold, predictions, task, predictions_path)
    forms = {entry.form for entry in (*gold, *predictions)}
    metric = metric_of(task)
    faults: dict[str, list[str]] = {"missing": [], "unreadable": [], "unknown": [e.place for e in unknown]}
    faults["skipped"] = []
    rows: dict[int, Sequence[float]] = {}
    for position in positions:
        entry, predicted = matched.get(position), None
        wanted = _gold_answer(gold[position], task, forms)
        if entry is None or (entry.form == "json" and not has_answer(entry.fields, task)):
            if task == "candidates" and not wanted:
                continue  # a clear turn needs no prediction, though candidates given for it count against precision
            faults["skipped" if predicted_only else "missing"].append(gold[position].place)
            if predicted_only:
                continue
        else:
            try:
                predicted = answer(entry.fields, task, forms)
            except Unreadable as error:
                faults["unreadable"].append(f"{entry.place}: {error}")
            if task == "retrieval" and predicted is not None and entry.form == "reply":
                predicted = predicted[: wanted[1]]  # a reply does not say how many there were
            if task == "retrieval" and predicted is not None and len(predicted) != wanted[1]:
                raise InputError(
                    f"{entry.place}: {len(predicted)} scores for {wanted[1]} candidates; give one for each"
                )
        rows[position] = metric.row(wanted, predicted)
    counts = {"turns": len(rows)} | {fault: len(places) for fault, places in faults.items()}
    if task == "pairs":
        rows = {twin: metrics.pair_row(rows[one], rows[twin]) for one, twin in twin_pairs(gold, list(rows))}
        counts["pairs"] = len(rows)
    if not rows:
        raise InputError(f"{predictions_path}: no turn is left to score for {task}; check the task and the split")
    table, scored = np.array(list(rows.values()), dtype=float), [gold[position] for position in rows]
    notes = [f"{_NOTES[fault]}: {len(places):,}. The first: {places[0]}" for fault, places in faults.items() if places]
    if broken := [entry.place for entry in gold if entry.form == "text" and not has_answer(entry.fields, task)]:
        notes.append(f"Gold lines that cannot be read, left out: {len(broken):,}. The first: {broken[0]}")
    if gold_path.samefile(predictions_path):
        notes.append("The gold and the predictions are the same file.")
    return Score(task, metric.figures(table), counts, tuple(notes), _breakdown(scored, table, metric))


_OBJECT_FIGURES = ("precision", "recall", "f1", "object_")
_NOTES = {
    "missing": "Turns with no prediction, counted as wrong",
    "unreadable": "Predictions that cannot be read, counted as wrong",
    "unknown": "Predictions for turns that the gold lacks, ignored",
    "skipped": "Turns with no prediction, left out as asked",
}


def _read_predictions(path: Path, task: BenchmarkTask) -> list[Entry]:
    """A model's replies may all be nonsense and score nothing. Any other file without an answer is the wrong file."""
    entries = read_entries(path, task)
    if entries and not any(entry.form == "reply" or has_answer(entry.fields, task) for entry in entries):
        raise InputError(f"{path}: no turn has {FIELDS[task][0]} or a reply; check that it is a file for {task}")
    return entries


def metric_of(task: BenchmarkTask) -> metrics.Metric:
    if task == "response":
        from scenetalk.evaluation.score.bleu import RESPONSE  # NLTK is slow to import

        return RESPONSE
    own = {"disambiguation": metrics.ACCURACY, "dst": metrics.STATE, "retrieval": metrics.RANK, "pairs": metrics.PAIR}
    return own.get(task, metrics.OVERLAP)


def _gold_answer(entry: Entry, task: BenchmarkTask, forms: Collection[Form]) -> Any:
    if task == "retrieval":
        match entry.fields:
            case {"gt_index": int(index), "retrieval_candidates": list(candidates)} if 0 <= index < len(candidates):
                return index, len(candidates)
        raise InputError(f"{entry.place}: gt_index must be a position in its retrieval_candidates")
    try:
        return answer(entry.fields, task, forms)
    except Unreadable as error:
        raise InputError(f"{entry.place}: {error}") from error


def _breakdown(
    scored: Sequence[Entry], table: metrics.Rows, metric: metrics.Metric
) -> dict[str, dict[str, metrics.Figures]]:
    breakdown = {}
    for heading in scored[0].groups:
        groups = [entry.groups[heading] for entry in scored]
        sizes = Counter(groups)
        breakdown[heading] = {
            group: {"turns": sizes[group], **metric.figures(table[np.array(groups) == group])}
            for group in HEADINGS[heading]
            if sizes[group]
        }
        if figures := breakdown[heading].get(NO_MENTION):  # with no object to find, 0 would read as failure
            breakdown[heading][NO_MENTION] = {
                name: value for name, value in figures.items() if not name.startswith(_OBJECT_FIGURES)
            }
    return breakdown
