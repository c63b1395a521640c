"""One task of a corpus as chat messages with pictures, the form that vision-language trainers take."""

from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Literal

import orjson

from ontology.dialog import Dialog
from scenetalk.corpus.collected.worded import WordedCorpus, source_field
from scenetalk.corpus.files import atomic_open, atomic_write
from scenetalk.formats.frames import twin_field
from scenetalk.formats.marks import marked_png
from scenetalk.formats.output import Exported, Json, empty_splits_note, view_ids, write_json
from scenetalk.formats.prompts import Example, ObjectStyle, Picture, Prompter

ChatTask = Literal["disambiguation", "candidates", "coref", "dst", "response", "pairs"]


def export_chat(corpus: WordedCorpus, out: Path, task: ChatTask, objects: ObjectStyle) -> Exported:
    prompter = Prompter(corpus, objects)
    pictures = {view: picture for view in view_ids(corpus) if (picture := corpus.picture(view))}
    for view, picture in pictures.items():
        png = marked_png(picture, prompter.marks(view)) if objects == "marks" else picture.read_bytes()
        atomic_write(out / _image_name(Picture(view, objects == "marks")), png)
    if objects == "marks":
        places = {view: {str(id_): mark[:2] for id_, mark in prompter.marks(view).items()} for view in pictures}
        write_json(out / "marks.json", places)
    counts = dict.fromkeys(corpus.splits, 0)
    for split in corpus.splits:
        path = out / f"{split}.jsonl"
        with atomic_open(path) as file:
            for dialog, example in split_examples(corpus, prompter, split, task):
                line = chat_json(example, _image_name) | twin_field(dialog) | _sources(dialog, example)
                line["messages"].append({"role": "assistant", "content": [_text(example.target)]})
                file.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))
                counts[split] += 1
        if not counts[split]:
            path.unlink()  # trainers' loaders refuse an empty file
    notes = list(empty_splits_note(counts, "they have no file"))
    if unpictured := len(view_ids(corpus)) - len(pictures):
        notes.append(f"{unpictured:,} views have no picture, so their objects are given as boxes alone.")
    return Exported("examples", counts, tuple(notes))


def split_examples(
    corpus: WordedCorpus, prompter: Prompter, split: str, task: ChatTask
) -> Iterator[tuple[Dialog, Example]]:
    """One dialog is in memory at a time, except for pairs, whose twins may lie anywhere in the split."""
    for _, dialogs in groupby(corpus.dialogs(split), lambda dialog: task == "pairs" or dialog.id):
        for dialog, number in prompter.turns(list(dialogs), task):
            yield dialog, prompter.example(dialog, number, task)


def chat_json(example: Example, image_name: Callable[[Picture], str]) -> Json:
    """Without the target."""
    content = [_text(part) if isinstance(part, str) else {"type": "image"} for part in example.prompt]
    return {
        "dialog_id": example.dialog,
        "turn_id": example.turn,
        "task": example.task,
        "images": [image_name(part) for part in example.prompt if isinstance(part, Picture)],
        "messages": [{"role": "user", "content": content}],
    }


def _sources(dialog: Dialog, example: Example) -> Json:
    lines = [utterance for turn in dialog.turns[: example.turn + 1] for utterance in (turn.user, turn.assistant)]
    shown = lines if example.task == "response" else lines[:-1]
    sources = [source for utterance in shown for source in source_field(utterance).values()]
    return {"sources": sources} if sources else {}


def _image_name(picture: Picture) -> str:
    return f"images/{picture.view}.png"


def _text(text: str) -> Json:
    return {"type": "text", "text": text}
