"""Reading SIMMC dialog files: ours or the real ones, 2.0 or 2.1, whole or masked. None means that a file is silent."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from ontology.records import InputError, parse_record
from scenetalk.formats.simmc.files import Foreign, read_json

MAX_FILE_BYTES = 2**30  # a training split is larger than any scene or catalog file


class ActAttributes(Foreign):
    slot_values: dict[str, Any] = {}
    request_slots: tuple[str, ...] = ()
    objects: tuple[int, ...] | None = None


class Annotation(Foreign):
    act: str | None = None
    act_attributes: ActAttributes = ActAttributes()
    disambiguation_label: bool | None = None
    disambiguation_candidates: tuple[int, ...] = ()


class SimmcTurn(Foreign):
    turn_idx: int | None = None
    transcript: str
    transcript_annotated: Annotation = Annotation()
    disambiguation_label: bool | None = None  # 2.0 has it here, and keeps the objects of an ambiguous turn
    system_transcript: str | None = None
    system_transcript_annotated: Annotation = Annotation()


class SimmcDialog(Foreign):
    dialogue: tuple[SimmcTurn, ...] = Field(min_length=1)
    dialogue_idx: int
    twin_of: int | None = None
    domain: str
    scene_ids: dict[int, str]

    @model_validator(mode="after")
    def _starts_in_a_scene(self) -> Self:
        first = self.dialogue[0].turn_idx or 0
        if not any(start <= first for start in self.scene_ids):
            raise ValueError(f'scene_ids: name the scene of turn "{first}"')
        return self

    def turns(self) -> Iterator[tuple[int, str, SimmcTurn]]:
        """Each with its number and its scene."""
        scene = self.scene_ids[min(self.scene_ids)]
        for position, turn in enumerate(self.dialogue):
            number = position if turn.turn_idx is None else turn.turn_idx
            scene = self.scene_ids.get(number, scene)
            yield number, scene, turn


class DialogFile(NamedTuple):
    split: str
    size: int
    dialogs: Iterator[SimmcDialog]  # each is checked when it is reached


def read_dialog_file(path: Path) -> DialogFile:
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a dialog file, as `export --format simmc2.1` writes them")
    match read_json(path, MAX_FILE_BYTES):
        case {"dialogue_data": []}:
            raise InputError(f"{path}: holds no dialogs; name another split")
        case {"dialogue_data": list(rows), **header}:
            dialogs = (parse_record(SimmcDialog, row, f"{path}: dialogue_data.{n}") for n, row in enumerate(rows))
            return DialogFile(str(header.get("split", path.stem)), len(rows), dialogs)
    raise InputError(f'{path}: has no list "dialogue_data"; name a SIMMC dialog file')


def laid_flat(turn: Mapping[str, Any]) -> dict[str, Any]:
    """A turn's fields unchecked, for scoring, where a faulty field is a wrong answer and refuses no file."""
    fields = dict(turn)
    for nest in ("transcript_annotated", "act_attributes"):
        if isinstance(inner := fields.pop(nest, None), dict):
            fields = inner | fields
    fields.setdefault("response", fields.get("system_transcript"))
    return fields
