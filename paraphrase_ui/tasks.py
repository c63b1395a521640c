"""A paraphrase task: one dialog, what it looks at, and what a rewording of each utterance must keep."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import orjson
from pydantic import Field

from ontology.acts import Intent
from ontology.dialog import Dialog, Label, Mention, SlotName, SlotValue, Speaker, Turn
from ontology.domain import Domain
from ontology.records import Record
from ontology.view import Box, View
from simulator.language import Language, language_of


class TaskView(Record):
    id: str
    picture: str | None = Field(description="Relative to the tasks file.")
    width: int
    height: int
    boxes: dict[int, Box] = Field(description="By object id.")


class KeptValue(SlotValue):
    instruction: str


class KeptSlot(SlotName):
    use: Literal["requested", "dropped"]
    instruction: str


class KeptMention(Mention):
    details: tuple[str, ...] = Field(description="Its description, part by part, in plain words.")
    ambiguous: bool = Field(description="A rewording must fit all of its candidates too.")
    instruction: str


class TaskUtterance(Record):
    text: str
    paraphrase: str | None = Field(None, description="To be filled in.")
    intent: Intent
    purpose: str
    values: tuple[KeptValue, ...]
    slots: tuple[KeptSlot, ...]
    mentions: tuple[KeptMention, ...]


class TaskTurn(Record):
    view: str
    user: TaskUtterance
    assistant: TaskUtterance


class Task(Record):
    key: str = Field(description="A hash of the dialog, so that a rewording can attach to no other.")
    dialog: int
    domain: str
    split: str
    worker: str | None = Field(None, description="Who filled it in; it is kept apart from the corpus.")
    views: tuple[TaskView, ...]
    turns: tuple[TaskTurn, ...]


def dialog_key(dialog: Dialog) -> str:
    # Defaults are left out so that a field added to the records later does not orphan collected work.
    contents = orjson.dumps(dialog.model_dump(mode="json", exclude_defaults=True), option=orjson.OPT_SORT_KEYS)
    return hashlib.blake2b(contents, digest_size=16).hexdigest()


def make_task(dialog: Dialog, views: Sequence[View], domain: Domain, pictures: Mapping[str, str]) -> Task:
    """`views` are the dialog's, and `pictures` gives the file of each that has one."""
    return Task(
        key=dialog_key(dialog),
        dialog=dialog.id,
        domain=dialog.domain,
        split=dialog.split,
        views=tuple(_view(view, pictures.get(view.id)) for view in views),
        turns=tuple(
            TaskTurn(
                view=turn.view,
                user=_utterance(turn, "user", language_of(domain)),
                assistant=_utterance(turn, "assistant", language_of(domain)),
            )
            for turn in dialog.turns
        ),
    )


def _view(view: View, picture: str | None) -> TaskView:
    width, height = view.frame_size
    boxes = {seen.id: seen.box for seen in view.objects}
    return TaskView(id=view.id, picture=picture, width=width, height=height, boxes=boxes)


def _utterance(turn: Turn, speaker: Speaker, language: Language) -> TaskUtterance:
    utterance = turn.user if speaker == "user" else turn.assistant

    def kept(label: Label) -> dict[str, Any]:
        return dict(label) | {"instruction": language.instruction(label, utterance)}

    return TaskUtterance(
        text=utterance.text,
        intent=utterance.intent,
        purpose=language.purpose(turn, speaker),
        values=tuple(KeptValue(**kept(value)) for value in utterance.values),
        slots=(
            *(KeptSlot(**kept(name), use="requested") for name in utterance.requested),
            *(KeptSlot(**kept(name), use="dropped") for name in utterance.dropped),
        ),
        mentions=tuple(
            KeptMention(
                **kept(mention), details=language.details(mention.description), ambiguous=bool(mention.candidates)
            )
            for mention in utterance.mentions
        ),
    )
