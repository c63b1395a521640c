"""SIMMC dialog files as the baselines see them: ours or the real ones, 2.0 or 2.1, whole or masked."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import Field

from ontology.records import InputError, parse_record
from scenetalk.formats.simmc.files import Foreign, read_json

MAX_FILE_BYTES = 2**30


@dataclass(frozen=True)
class Frame:
    """The meaning of one utterance."""

    act: str = ""
    slots: dict[str, Any] = field(default_factory=dict)
    requested: tuple[str, ...] = ()
    objects: tuple[int, ...] = ()
    ambiguous: bool | None = None  # None where the file does not say
    candidates: tuple[int, ...] = ()


@dataclass(frozen=True)
class Turn:
    id: int
    scene: str
    request: str
    state: Frame | None  # the shopper's labels
    reply: str | None
    plan: Frame | None  # what the reply conveys; an input for the response tasks alone
    shown: tuple[int, ...]  # the reply's objects, which later turns may use


@dataclass(frozen=True)
class Dialog:
    id: int
    domain: str
    turns: tuple[Turn, ...]


class _Attributes(Foreign):
    slot_values: dict[str, Any] = {}
    request_slots: tuple[str, ...] = ()
    objects: tuple[int, ...] = ()


class _Annotation(Foreign):
    act: str | None = None
    act_attributes: _Attributes = _Attributes()
    disambiguation_label: bool | None = None
    disambiguation_candidates: tuple[int, ...] = ()


class _Turn(Foreign):
    turn_idx: int
    transcript: str
    transcript_annotated: _Annotation = _Annotation()
    system_transcript: str | None = None
    system_transcript_annotated: _Annotation = _Annotation()
    disambiguation_label: bool | None = None


class _Dialog(Foreign):
    dialogue_idx: int
    domain: str
    scene_ids: dict[int, str] = Field(min_length=1)
    dialogue: tuple[_Turn, ...] = Field(min_length=1)


def read_dialogs(path: Path) -> list[Dialog]:
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a dialog file, as `export --format simmc2.1` writes them")
    contents = read_json(path, MAX_FILE_BYTES)
    if not isinstance(contents, dict) or not isinstance(contents.get("dialogue_data"), list):
        raise InputError(f"{path}: has no list `dialogue_data`; name a SIMMC dialog file")
    if not contents["dialogue_data"]:
        raise InputError(f"{path}: holds no dialogs; name another split")
    rows = enumerate(contents["dialogue_data"])
    return [_dialog(parse_record(_Dialog, row, f"{path}: dialogue_data.{number}")) for number, row in rows]


def _dialog(row: _Dialog) -> Dialog:
    turns = []
    scene = row.scene_ids[min(row.scene_ids)]
    for turn in row.dialogue:
        scene = row.scene_ids.get(turn.turn_idx, scene)
        answer = turn.system_transcript_annotated
        turns.append(
            Turn(
                id=turn.turn_idx,
                scene=scene,
                request=turn.transcript,
                state=_frame(turn.transcript_annotated, turn.disambiguation_label),
                reply=turn.system_transcript,
                plan=_frame(answer, None),
                shown=answer.act_attributes.objects,
            )
        )
    return Dialog(row.dialogue_idx, row.domain, tuple(turns))


def _frame(annotation: _Annotation, turn_label: bool | None) -> Frame | None:
    if annotation.act is None:
        return None
    attributes = annotation.act_attributes
    return Frame(
        annotation.act,
        attributes.slot_values,
        attributes.request_slots,
        attributes.objects,
        annotation.disambiguation_label if turn_label is None else turn_label,
        annotation.disambiguation_candidates,
    )
