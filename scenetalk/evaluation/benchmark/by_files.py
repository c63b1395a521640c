"""A model with no server: prompts and pictures go out in a folder that holds no label, and replies come back in it."""

import json
from collections.abc import Iterator
from pathlib import Path

import orjson

from ontology.records import InputError, read_text
from scenetalk.corpus.files import atomic_open, atomic_write, output_folder
from scenetalk.evaluation.benchmark.exam import Exam
from scenetalk.evaluation.score.files import json_values
from scenetalk.formats.chat import chat_json
from scenetalk.formats.prompts import Picture, Task
from scenetalk.formats.simmc.dialog_reader import MAX_FILE_BYTES
from scenetalk.model_server import Reply, whole_characters

FOLDER, PROMPTS, REPLIES = "prompts", "prompts.jsonl", "replies*.jsonl"
SHAPE = '{"task": ..., "dialog_id": ..., "turn_id": ..., "reply": "..."}'


def write_prompts(exam: Exam, folder: Path, kind: str) -> None:
    def name(picture: Picture) -> str:
        return f"images/{exam.picture_key(picture)}.png"

    with output_folder(folder, f"prompts of {kind}") as draft, atomic_open(draft / PROMPTS) as file:
        for example in (question.example for question in exam.questions):
            file.write(orjson.dumps(chat_json(example, name), option=orjson.OPT_APPEND_NEWLINE))
            for picture in example.prompt:
                if isinstance(picture, Picture) and not (draft / name(picture)).exists():
                    atomic_write(draft / name(picture), exam.png(picture))


def read_replies(exam: Exam, folder: Path) -> tuple[dict[tuple[Task, int, int], Reply], list[str]]:
    """And the places of those to questions that were not asked."""
    asked = {tuple(map(str, question.id)): question.id for question in exam.questions}
    replies: dict[tuple[Task, int, int], Reply] = {}
    unknown = []
    for place, record in _records(folder):
        match record:
            case {"task": task, "dialog_id": dialog, "turn_id": turn, "reply": str() | int() | list() | dict() as said}:
                text = whole_characters(said if isinstance(said, str) else json.dumps(said))
                if (id_ := asked.get((str(task), str(dialog), str(turn)))) is None:
                    unknown.append(place)
                elif replies.setdefault(id_, Reply(text, "finished", 0, 0)).text != text:
                    raise InputError(f"{place}: this prompt already has a different reply; keep one of them")
            case _:
                raise InputError(f"{place}: not a reply; write it as {SHAPE}")
    if unknown and not replies:
        raise InputError(f"{unknown[0]}: no reply is to one of these prompts; give the options that wrote them")
    return replies, unknown


def _records(folder: Path) -> Iterator[tuple[str, object]]:
    for path in sorted(folder.glob(REPLIES)):
        for line, value in json_values(read_text(path, MAX_FILE_BYTES, "split it"), path, json.JSONDecoder()):
            yield from ((f"{path}, line {line}", record) for record in (value if isinstance(value, list) else [value]))
