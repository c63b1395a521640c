"""A task as a worker sees it: a card for each turn, with its marked picture and what each line must keep."""

import hashlib
from collections.abc import Iterator, Mapping
from string import ascii_uppercase
from typing import Literal

from ontology.dialog import Speaker
from ontology.records import Record
from ontology.view import Box
from paraphrase_ui.files.names import SPEAKER_NAMES, line_name, task_name
from paraphrase_ui.tasks import KeptMention, Task, TaskTurn, TaskUtterance

GUIDELINES = (
    "Rewrite each line as a person in a shop would say it. Use your own words: a copy or near copy is rejected.",
    "Keep everything that is listed for the line, in any ordinary wording. Add no new detail about an item.",
    "Letters in the picture show you which items are meant. The speakers cannot see them, so do not write them.",
)


class Mark(Record):
    letter: str
    box: Box
    role: Literal["meant", "possible", "landmark"]


class CardLine(Record):
    name: str
    speaker: str
    text: str
    purpose: str
    keep: tuple[str, ...]


class Card(Record):
    task: str
    turn: int  # from 1
    view: str
    marks: tuple[Mark, ...]
    lines: tuple[CardLine, CardLine]

    @property
    def picture(self) -> str:
        """Named after its contents, so that turns about the same objects share a file."""
        contents = self.model_dump_json(include={"view", "marks"}).encode()
        return f"p{hashlib.blake2b(contents, digest_size=10).hexdigest()}.jpg"


def task_cards(task: Task) -> tuple[Card, ...]:
    boxes = {view.id: view.boxes for view in task.views}
    cards = []
    for number, turn in enumerate(task.turns):
        marks = _marks(turn, boxes[turn.view])
        lines = (_line(turn.user, number, "user", marks), _line(turn.assistant, number, "assistant", marks))
        name = task_name(task.dialog, task.key)
        cards.append(Card(task=name, turn=number + 1, view=turn.view, marks=tuple(marks.values()), lines=lines))
    return tuple(cards)


def _pointed_at(mention: KeptMention) -> tuple[int, ...]:
    # A worker who knew which candidate is meant would be tempted to say so.
    return mention.candidates or mention.objects


def _marks(turn: TaskTurn, boxes: Mapping[int, Box]) -> dict[int, Mark]:
    marks: dict[int, Mark] = {}
    for mention in (*turn.user.mentions, *turn.assistant.mentions):
        role: Literal["meant", "possible", "landmark"]
        role = "possible" if mention.ambiguous else "landmark" if mention.role == "anchor" else "meant"
        for object_id in sorted(boxes.keys() & _pointed_at(mention), key=lambda i: (boxes[i].left, i)):
            repeats, letter = divmod(len(marks), len(ascii_uppercase))
            marks.setdefault(
                object_id, Mark(letter=ascii_uppercase[letter] * (repeats + 1), box=boxes[object_id], role=role)
            )
    return marks


def _line(utterance: TaskUtterance, turn: int, speaker: Speaker, marks: Mapping[int, Mark]) -> CardLine:
    return CardLine(
        name=line_name(turn, speaker),
        speaker=SPEAKER_NAMES[speaker].capitalize(),
        text=utterance.text,
        purpose=utterance.purpose,
        keep=tuple(_keep(utterance, marks)),
    )


def _keep(utterance: TaskUtterance, marks: Mapping[int, Mark]) -> Iterator[str]:
    for mention in utterance.mentions:
        letters = sorted(marks[object_id].letter for object_id in _pointed_at(mention) if object_id in marks)
        yield f"[{', '.join(letters) or 'out of view'}] {mention.instruction}"
    yield from dict.fromkeys(kept.instruction for kept in utterance.values)
    yield from dict.fromkeys(kept.instruction for kept in utterance.slots)
