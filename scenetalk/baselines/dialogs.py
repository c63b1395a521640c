"""A SIMMC dialog as the baselines see it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scenetalk.formats.simmc.dialog_reader import Annotation, SimmcDialog, read_dialog_file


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
    twin_of: int | None = None

    @property
    def original(self) -> int:
        return self.id if self.twin_of is None else self.twin_of


def read_dialogs(path: Path) -> list[Dialog]:
    return [_dialog(row) for row in read_dialog_file(path).dialogs]


def _dialog(row: SimmcDialog) -> Dialog:
    turns = []
    for number, scene, turn in row.turns():
        answer = turn.system_transcript_annotated
        turns.append(
            Turn(
                id=number,
                scene=scene,
                request=turn.transcript,
                state=_frame(turn.transcript_annotated, turn.disambiguation_label),
                reply=turn.system_transcript,
                plan=_frame(answer, None),
                shown=answer.act_attributes.objects or (),
            )
        )
    return Dialog(row.dialogue_idx, row.domain, tuple(turns), row.twin_of)


def _frame(annotation: Annotation, turn_label: bool | None) -> Frame | None:
    if annotation.act is None:
        return None
    attributes = annotation.act_attributes
    return Frame(
        annotation.act,
        attributes.slot_values,
        attributes.request_slots,
        attributes.objects or (),
        annotation.disambiguation_label if turn_label is None else turn_label,
        annotation.disambiguation_candidates,
    )
