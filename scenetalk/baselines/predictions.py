"""A baseline's answers for a dialog file, in the formats of the SIMMC challenge."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import NonNegativeInt

from ontology.records import InputError, parse_record
from ontology.streams import stream_seed
from scenetalk.baselines.dialogs import Dialog, Frame
from scenetalk.baselines.model import Baseline
from scenetalk.baselines.scenes import Scenes
from scenetalk.formats.output import Json
from scenetalk.formats.simmc.dialog_reader import MAX_FILE_BYTES
from scenetalk.formats.simmc.files import Foreign, read_json

PredictionKind = Literal["state", "response", "retrieval"]
Candidates = dict[int, dict[int, list[str]]]  # by dialog and turn
Sampled = TypeVar("Sampled")


class _TurnCandidates(Foreign):
    turn_idx: int
    retrieval_candidates: list[NonNegativeInt] = []


class _DialogCandidates(Foreign):
    dialogue_idx: int
    retrieval_candidates: list[_TurnCandidates] | _TurnCandidates  # a masked test has one, and no list


class _CandidatesFile(Foreign):
    system_transcript_pool: dict[str, list[str]]
    retrieval_candidates: list[_DialogCandidates]


def sample(
    dialogs: Sequence[Sampled], count: int | None, id_of: Callable[[Sampled], int | str] = attrgetter("original")
) -> list[Sampled]:
    """The same for every model, a smaller sample lies within a larger one, and a twin comes with its original."""
    chosen = set(sorted(set(map(id_of, dialogs)), key=lambda id_: stream_seed(0, "sample", id_))[:count])
    return [dialog for dialog in dialogs if id_of(dialog) in chosen]


def read_candidates(path: Path, dialogs: Sequence[Dialog]) -> Candidates:
    file = parse_record(_CandidatesFile, read_json(path, MAX_FILE_BYTES), path)
    rows = {row.dialogue_idx: row.retrieval_candidates for row in file.retrieval_candidates}
    candidates = {}
    for dialog in dialogs:
        try:
            row, pool = rows[dialog.id], file.system_transcript_pool[dialog.domain]
            turns = row if isinstance(row, list) else [row]
            candidates[dialog.id] = {turn.turn_idx: [pool[n] for n in turn.retrieval_candidates] for turn in turns}
        except LookupError as error:
            raise InputError(f"{path}: lacks the candidates of dialog {dialog.id}; give this split's file") from error
    return candidates


def predict(
    model: Baseline, dialog: Dialog, scenes: Scenes, tasks: Collection[PredictionKind], candidates: Candidates
) -> Iterator[tuple[str, Json]]:
    """The dialog's entry in each file. The model is handed no label that its task does not allow."""
    planned = replace(dialog, turns=tuple(replace(turn, state=None) for turn in dialog.turns))
    if "state" in tasks:
        unplanned = replace(dialog, turns=tuple(replace(turn, plan=None) for turn in planned.turns))
        states = dict(zip((turn.id for turn in dialog.turns), model.states(unplanned, scenes), strict=True))
        labels = {turn: int(bool(state.ambiguous)) for turn, state in states.items()}
        yield "disambiguation", _entry(dialog, "disambiguation_label", labels)
        yield "candidates", _entry(dialog, "disambiguation_candidates", {n: s.candidates for n, s in states.items()})
        turns = [{"turn_idx": turn, "transcript_annotated": _annotation(state)} for turn, state in states.items()]
        yield "dst", {"dialogue_idx": dialog.id, "dialogue": turns}
    if "response" in tasks:
        replies = zip((turn.id for turn in dialog.turns if turn.plan), model.responses(planned, scenes), strict=True)
        yield "response", _entry(dialog, "response", dict(replies))
    if "retrieval" in tasks:
        scores = []
        for number, turn in enumerate(planned.turns):
            if texts := candidates[dialog.id].get(turn.id):
                so_far = replace(dialog, turns=(*planned.turns[:number], replace(turn, reply=None, shown=())))
                scores.append({"turn_id": turn.id, "scores": model.rank(so_far, scenes, texts)})
        yield "retrieval", {"dialog_id": dialog.id, "candidate_scores": scores}


def _entry(dialog: Dialog, key: str, answers: Mapping[int, object]) -> Json:
    return {"dialog_id": dialog.id, "predictions": [{"turn_id": turn, key: value} for turn, value in answers.items()]}


def _annotation(state: Frame) -> Json:
    return {
        "act": state.act,
        "act_attributes": {"slot_values": state.slots, "request_slots": state.requested, "objects": state.objects},
        "disambiguation_label": int(bool(state.ambiguous)),
        "disambiguation_candidates": state.candidates if state.ambiguous else (),
    }
