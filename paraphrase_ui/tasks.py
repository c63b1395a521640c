"""A paraphrase task: one dialog, what it looks at, and what a rewording of each utterance must keep."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

import orjson
from pydantic import Field

from ontology.acts import Intent
from ontology.dialog import Dialog, Mention, SlotName, SlotValue, Turn, Utterance, span_of
from ontology.domain import Domain
from ontology.records import Record
from ontology.view import Box, View
from paraphrase_ui.plain_words import Speaker, mention_details, purpose, value_words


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


def frame_size(view: View) -> tuple[int, int]:
    """The picture's width and height or, where those are unknown, the least frame that holds every box."""
    boxes = [seen.box for seen in view.objects]
    return (
        view.width or max((box.left + box.width for box in boxes), default=1),
        view.height or max((box.top + box.height for box in boxes), default=1),
    )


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
                user=_utterance(turn, "user", domain),
                assistant=_utterance(turn, "assistant", domain),
            )
            for turn in dialog.turns
        ),
    )


def _view(view: View, picture: str | None) -> TaskView:
    width, height = frame_size(view)
    boxes = {seen.id: seen.box for seen in view.objects}
    return TaskView(id=view.id, picture=picture, width=width, height=height, boxes=boxes)


def _utterance(turn: Turn, speaker: Speaker, domain: Domain) -> TaskUtterance:
    utterance = turn.user if speaker == "user" else turn.assistant
    return TaskUtterance(
        text=utterance.text,
        intent=utterance.intent,
        purpose=purpose(turn, speaker),
        values=tuple(_value(value, utterance, domain) for value in utterance.values),
        slots=tuple(_slots(utterance, domain)),
        mentions=tuple(_mention(mention, utterance.text, domain) for mention in utterance.mentions),
    )


def _value(value: SlotValue, utterance: Utterance, domain: Domain) -> KeptValue:
    slot = domain.slots[value.slot]
    owners = [
        f"“{utterance.text[slice(*span_of(mention))]}”"
        for mention in utterance.mentions
        if mention.role == "target" and set(mention.objects) & set(value.objects)
    ]
    whose = f" of {' and '.join(owners)}" if owners else ""
    return KeptValue(**dict(value), instruction=f"Keep the {slot.words[0]}{whose}: {value_words(value, slot)}.")


def _slots(utterance: Utterance, domain: Domain) -> Iterator[KeptSlot]:
    for name in utterance.requested:
        instruction = f"Make clear that this is about the {domain.slots[name.slot].words[0]}."
        yield KeptSlot(**dict(name), use="requested", instruction=instruction)
    for name in utterance.dropped:
        instruction = f"Say that the {domain.slots[name.slot].words[0]} no longer matters."
        yield KeptSlot(**dict(name), use="dropped", instruction=instruction)


def _mention(mention: Mention, text: str, domain: Domain) -> KeptMention:
    details = mention_details(mention.description, domain)
    said = f"“{text[slice(*span_of(mention))]}”"
    instruction = f"For {said}, keep: {'; '.join(details)}."
    if mention.candidates:
        instruction += f" It fits {len(mention.candidates)} items on purpose: add nothing that tells them apart."
    return KeptMention(**dict(mention), details=details, ambiguous=bool(mention.candidates), instruction=instruction)
