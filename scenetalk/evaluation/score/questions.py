"""Scoring answers to span questions by FriendsQA's three figures."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ontology.questions import KINDS, Question, exact_match, token_f1
from ontology.records import InputError, read_text
from scenetalk.evaluation.score.answers import Unreadable
from scenetalk.evaluation.score.files import json_values
from scenetalk.evaluation.score.metrics import Figures, Rows, mean
from scenetalk.formats.simmc.dialog_reader import MAX_FILE_BYTES
from scenetalk.formats.span_questions.reader import read_passages

FIGURES = ("um", "sm", "em")
DEEPEST_RANK = 20
SHAPE = '{"text": ..., "utterance_id": ...}'
_NOTES = {
    "missing": "Questions with no prediction, counted as wrong",
    "unreadable": "Predictions that cannot be read, counted as wrong",
    "unknown": "Predictions for questions that the gold lacks, ignored",
    "skipped": "Questions with no prediction, left out as asked",
    "unplaced": "Predictions with no utterance_id, counted as wrong for um",
}


class Guess(NamedTuple):
    text: str
    utterance_id: int | None


@dataclass(frozen=True)
class QuestionScore:
    figures: Figures  # of each question's first guess
    counts: dict[str, int]
    notes: tuple[str, ...]
    by_kind: dict[str, Figures]
    top_k: dict[int, Figures]

    def as_json(self) -> dict[str, Any]:
        parts = {"notes": self.notes, "by_kind": self.by_kind, "top_k": self.top_k}
        return {"task": "qa", **self.figures, **self.counts, **parts}


def score_questions(gold_path: Path, predictions_path: Path, *, predicted_only: bool = False) -> QuestionScore:
    gold = {question.id: question for passage in read_passages(gold_path) for question in passage.questions}
    predictions = _read_predictions(predictions_path)
    faults: dict[str, list[str]] = {fault: [] for fault in _NOTES}
    faults["unknown"] = [id_ for id_ in predictions if id_ not in gold]
    if predictions and len(faults["unknown"]) == len(predictions):
        raise InputError(
            f'{predictions_path}: the gold has no question "{faults["unknown"][0]}", nor any other of the file; '
            f"map each question's id to {SHAPE}, and check the split"
        )
    guesses: dict[str, list[Guess]] = {}
    for id_ in gold:
        if predictions.get(id_) in (None, []):
            faults["skipped" if predicted_only else "missing"].append(id_)
            if not predicted_only:
                guesses[id_] = []
            continue
        try:
            guesses[id_] = _guesses(predictions[id_])
        except Unreadable as error:
            guesses[id_] = []
            faults["unreadable"].append(f"{id_}: {error}")
        if any(guess.utterance_id is None for guess in guesses[id_]):
            faults["unplaced"].append(id_)
    if not guesses:
        raise InputError(f"{predictions_path}: no question is left to score; check the split")
    depth = max(1, *map(len, guesses.values()))
    table = np.array([_best_so_far(gold[id_], own, depth) for id_, own in guesses.items()])  # question, rank, figure
    kinds = np.array([gold[id_].kind for id_ in guesses])
    first_by_kind = {kind: table[kinds == kind, 0] for kind in KINDS if kind in kinds}
    return QuestionScore(
        _figures(table[:, 0]),
        {"questions": len(guesses)} | {fault: len(ids) for fault, ids in faults.items()},
        tuple(f"{_NOTES[fault]}: {len(ids):,}. The first: {ids[0]}" for fault, ids in faults.items() if ids),
        {kind: {"questions": len(rows), **_figures(rows)} for kind, rows in first_by_kind.items()},
        {rank + 1: _figures(table[:, rank]) for rank in range(depth)},
    )


def _read_predictions(path: Path) -> dict[str, Any]:
    def without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        merged = dict(pairs)
        for key, value in pairs:
            if merged[key] is not value and merged[key] != value:
                raise InputError(f'{path}: "{key}" is given twice, with different values; keep one of them')
        return merged

    text = read_text(path, MAX_FILE_BYTES, "score it in parts")
    if not text.strip():
        raise InputError(f"{path}: is empty; map each question's id to {SHAPE}")
    pairs: list[tuple[str, Any]] = []
    for line, value in json_values(text, path, json.JSONDecoder(object_pairs_hook=without_conflicts)):
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                raise InputError(f"{path}, line {line}: not a JSON object; map each question's id to {SHAPE}")
            pairs += [(str(record["id"]), record)] if "id" in record else record.items()
    return without_conflicts(pairs)


def _guesses(prediction: object) -> list[Guess]:
    return [_guess(each) for each in (prediction[:DEEPEST_RANK] if isinstance(prediction, list) else [prediction])]


def _guess(prediction: object) -> Guess:
    match prediction:
        case {"text": int(number) | float(number), **rest}:  # a price or a rating, as a model may write it
            return _guess(rest | {"text": str(number).removesuffix(".0")})
        case {"text": str(text), "utterance_id": place} if place is not None:
            digits = str(place).strip().removesuffix(".0").removeprefix("-")  # files write 7, "7" or 7.0
            if not digits.isdecimal() or len(digits) > 9:
                raise Unreadable("its utterance_id is not a whole number")
            return Guess(text, int(float(place)))
        case {"text": str(text)} | str(text):
            return Guess(text, None)
    raise Unreadable(f"write it as {SHAPE}")


def _best_so_far(question: Question, guesses: Sequence[Guess], depth: int) -> Rows:
    """A row for each rank. Each figure is the best of any guess up to there, against any answer."""
    rows = np.zeros((depth, len(FIGURES)))
    texts, places = {one.text for one in question.answers}, {one.utterance for one in question.answers}
    for rank, guess in enumerate(guesses):
        rows[rank] = (
            guess.utterance_id in places,
            max(token_f1(guess.text, text) for text in texts),
            any(exact_match(guess.text, text) for text in texts),
        )
    return np.maximum.accumulate(rows)


def _figures(rows: Rows) -> Figures:
    columns = zip(FIGURES, 100 * rows.T, strict=True)
    return {key: value for name, column in columns for key, value in mean(name, column).items()}
