"""One task of a corpus as chat messages with pictures, the form that vision-language trainers take."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

import orjson

from ontology.dialog import Dialog, Turn
from ontology.view import View
from scenetalk.corpus.collected.worded import WordedCorpus, source_field
from scenetalk.corpus.files import atomic_open, atomic_write
from scenetalk.formats.frames import (
    by_slot,
    candidates,
    clear_objects,
    condition_text,
    requested_slots,
    user_conditions,
)
from scenetalk.formats.output import Exported, Json, empty_splits_note, view_ids
from scenetalk.formats.pictures import MARKS_NOTE, box_list, boxes_of, marked_picture

ChatTask = Literal["disambiguation", "candidates", "coref", "dst", "response"]
ObjectStyle = Literal["marks", "boxes"]

QUESTIONS = {
    "disambiguation": "Is it unclear which objects the shopper's last message means? Answer yes or no.",
    "candidates": "The shopper's last message is ambiguous. Which objects could it mean? Answer with their numbers.",
    "coref": "Which objects does the shopper's last message ask about? Answer with their numbers, or none.",
    "dst": "Give the act, slot_values, request_slots and objects of the shopper's last message as JSON.",
    "response": "Write the assistant's reply.",
}


def export_chat(corpus: WordedCorpus, out: Path, task: ChatTask, objects: ObjectStyle) -> Exported:
    pictures = {}
    for view in corpus.views():
        if picture := corpus.picture(view.id):
            pictures[view.id] = f"images/{view.id}.png"
            png = marked_picture(picture, boxes_of(view)) if objects == "marks" else picture.read_bytes()
            atomic_write(out / pictures[view.id], png)
    counts = dict.fromkeys(corpus.splits, 0)
    for split in corpus.splits:
        path = out / f"{split}.jsonl"
        with atomic_open(path) as file:
            for dialog in corpus.dialogs(split):
                for example in examples(dialog, corpus.views_of(dialog), pictures, task, objects):
                    file.write(orjson.dumps(example, option=orjson.OPT_APPEND_NEWLINE))
                    counts[split] += 1
        if not counts[split]:
            path.unlink()  # trainers' loaders refuse an empty file
    notes = list(empty_splits_note(counts, "they have no file"))
    if unpictured := len(view_ids(corpus)) - len(pictures):
        notes.append(f"{unpictured:,} views have no picture, so their objects are given as boxes alone.")
    return Exported("examples", counts, tuple(notes))


def examples(
    dialog: Dialog, views: Mapping[str, View], pictures: Mapping[str, str], task: ChatTask, objects: ObjectStyle
) -> Iterator[Json]:
    """An example for each turn that the task scores. Its prompt is built before any later turn is looked at."""
    past: list[Json] = []
    images: list[str] = []
    sources: list[str] = []
    for number, turn in enumerate(dialog.turns):
        if number == 0 or turn.view != dialog.turns[number - 1].view:
            past.append(_text("A shopper and an assistant look at this." if number == 0 else "They move on to this."))
            if turn.view in pictures:
                past.append({"type": "image"})
                images.append(pictures[turn.view])
            marked = objects == "marks" and turn.view in pictures
            view = views[turn.view]
            past.append(_text(MARKS_NOTE if marked else box_list(view.frame_size, boxes_of(view))))
        past.append(_text(f"Shopper: {turn.user.text}"))
        sources = [*sources, *source_field(turn.user).values()]
        with_reply = [*sources, *source_field(turn.assistant).values()]
        if (target := _target(turn, task)) is not None:
            given = [_text(f"The reply must convey: {_reply_plan(turn)}")] if task == "response" else []
            yield {
                "dialog_id": dialog.id,
                "turn_id": number,
                "task": task,
                "images": images.copy(),
                **({"sources": with_reply if task == "response" else sources} if sources else {}),
                "messages": [
                    {"role": "user", "content": _joined([*past, *given, _text(QUESTIONS[task])])},
                    {"role": "assistant", "content": [_text(target)]},
                ],
            }
        shown = f" (objects {_numbers(turn.assistant.objects)})" if turn.assistant.objects else ""
        past.append(_text(f"Assistant: {turn.assistant.text}{shown}"))
        sources = with_reply


def _target(turn: Turn, task: ChatTask) -> str | None:
    rivals = candidates(turn.user)
    match task:
        case "disambiguation":
            return ("yes" if rivals else "no") if turn.matched else None
        case "candidates":
            return _numbers(rivals) if rivals else None
        case "coref":
            return None if rivals else _numbers(turn.user.objects) or "none"
        case "dst":
            slots = by_slot(user_conditions(turn))
            state = {
                "act": turn.user.intent,
                "slot_values": {slot: ", ".join(map(condition_text, group)) for slot, group in slots.items()},
                "request_slots": requested_slots(turn.user),
                "objects": clear_objects(turn.user),
            }
            return orjson.dumps(state).decode()
        case "response":
            return turn.assistant.text


def _reply_plan(turn: Turn) -> str:
    """The catalog's facts cannot be seen, so a response model is told what to say, as in the SIMMC challenge."""
    parts = [turn.assistant.intent.value, f"objects {_numbers(turn.assistant.objects) or 'none'}"]
    for value in turn.assistant.values:
        owners = f" of {_numbers(value.objects)}" if value.objects else ""
        parts.append(f"{value.slot}{owners} = {condition_text(value)}")
    return "; ".join(parts)


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _joined(parts: Sequence[Json]) -> list[Json]:
    """Chat templates put nothing between two texts, so neighbours become lines of one."""
    joined: list[Json] = []
    for part in parts:
        if joined and part["type"] == joined[-1]["type"] == "text":
            joined[-1] = _text(f"{joined[-1]['text']}\n{part['text']}")
        else:
            joined.append(part)
    return joined


def _numbers(ids: Sequence[int]) -> str:
    return ", ".join(map(str, ids))
