"""Finding the prediction for each gold turn: by id, or in order where a file has no ids."""

from collections.abc import Sequence
from pathlib import Path

from ontology.records import InputError
from scenetalk.evaluation.score.answers import FIELDS
from scenetalk.evaluation.score.entries import BenchmarkTask, Entry, TurnId


def match_turns(
    gold: Sequence[Entry], predictions: Sequence[Entry], task: BenchmarkTask, path: Path
) -> tuple[dict[int, Entry], list[Entry]]:
    """Predictions by position in `gold`, and those for turns that it lacks."""
    if any(entry.id is None for entry in (*gold, *predictions)):
        return _in_order(gold, predictions, path), []
    positions: dict[TurnId | None, int] = {}
    for position, entry in enumerate(gold):
        if positions.setdefault(entry.id, position) != position:
            raise InputError(f"{entry.place}: the gold has this turn twice; give each its own id")
    matched: dict[int, Entry] = {}
    unknown = []
    for entry in predictions:
        if entry.id not in positions:
            unknown.append(entry)
            continue
        first = matched.setdefault(positions[entry.id], entry)
        if first is not entry and any(first.fields.get(key) != entry.fields.get(key) for key in FIELDS[task]):
            raise InputError(f"{entry.place}: this turn already has a different prediction; keep one of them")
    if unknown and not matched:
        raise InputError(
            f"{unknown[0].place}: the gold has neither this turn nor any other of the file; check the split"
        )
    return matched, unknown


def _in_order(gold: Sequence[Entry], predictions: Sequence[Entry], path: Path) -> dict[int, Entry]:
    """One lost line would shift all the rest, so the shopper's words, where a line repeats them, keep it in place."""
    gold_words, words = [_words(entry) for entry in gold], [_words(entry) for entry in predictions]
    if len(gold) == len(predictions):
        known = set(gold_words) - {""}
        in_place = [said == expected for said, expected in zip(words, gold_words, strict=True) if said in known]
        if in_place.count(False) > len(gold) / 20 and in_place.count(False) > 1:
            raise InputError(f"{path}: its turns are not in the gold's order, and there are no ids to go by; sort them")
        return dict(enumerate(predictions))
    matched = {}
    remaining = iter(enumerate(gold_words))
    for entry, said in zip(predictions, words, strict=True):
        if not said and entry.form == "text" and not entry.fields.keys() & {"act", "response"}:  # an empty line
            continue
        position = next((position for position, expected in remaining if said and said == expected), None)
        if position is None:
            raise InputError(
                f"{entry.place}: cannot tell which turn this is, among {len(predictions):,} predictions for "
                f"{len(gold):,} turns with no ids to go by; give one for each turn, or an empty line, in order"
            )
        matched[position] = entry
    return matched


def _words(entry: Entry) -> str:
    """Tokenizers change spaces and case."""
    return "".join(filter(str.isalnum, str(entry.fields.get("transcript", "")).casefold()))
