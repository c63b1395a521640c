"""What every export needs: JSON that is written as it is made, copies of pictures, and a word on the result."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from ontology.dialog import Dialog
from ontology.streams import stream
from scenetalk.corpus.files import atomic_open, atomic_write, output_folder
from scenetalk.corpus.reader import Corpus

Json = dict[str, Any]


@dataclass(frozen=True)
class Exported:
    unit: str
    counts: dict[str, int]  # by split
    notes: tuple[str, ...] = ()

    def summary(self, out: Path) -> str:
        splits = ", ".join(f"{split} {count:,}" for split, count in self.counts.items())
        return "\n".join((*self.notes, f"Wrote {sum(self.counts.values()):,} {self.unit} to {out} ({splits})."))


def export_folder(out: Path, corpus: Corpus, kind: str) -> AbstractContextManager[Path]:
    """Where to write an export that is meant for `out`. Only the same export of the same corpus may replace it."""
    return output_folder(out, f"{kind} of corpus {corpus.manifest.fingerprint[:12]}")


def json_chunks(value: object) -> Iterator[bytes]:
    """Serialize a value. An iterator, alone or as a value of a dict, is an array that is never held in memory."""
    if isinstance(value, Iterator):
        yield b"["
        for position, element in enumerate(value):
            yield (b",\n" if position else b"\n") + orjson.dumps(element)
        yield b"\n]"
    elif isinstance(value, dict) and any(isinstance(member, Iterator) for member in value.values()):
        for position, (key, member) in enumerate(value.items()):
            yield (b",\n" if position else b"{") + orjson.dumps(key) + b":"
            yield from json_chunks(member)
        yield b"}"
    else:
        yield orjson.dumps(value)


def write_json(path: Path, value: object) -> None:
    with atomic_open(path) as file:
        file.writelines(json_chunks(value))
        file.write(b"\n")


def copy_pictures(corpus: Corpus, folder: Path, names: Mapping[str, str]) -> tuple[str, ...]:
    """Copy each view's picture under the name given for it. Returns a note if some have none."""
    missing = 0
    for view_id, name in names.items():
        if picture := corpus.picture(view_id):
            atomic_write(folder / name, picture.read_bytes())
        else:
            missing += 1
    return (f"{missing:,} of {len(names):,} views have no picture.",) if missing else ()


def view_ids(corpus: Corpus, split: str | None = None) -> list[str]:
    return [view_id for scene in corpus.scenes(split) for view_id in corpus.manifest.views[scene.id]]


def tested_turn(corpus: Corpus, dialog: Dialog) -> int:
    """Where a masked test cuts a dialog: a pair where it parts, and any other at a random turn.

    That is not the first, nor always the last, or the responses to predict would mostly be of one sort.
    """
    if twin := (corpus.twin(dialog) if dialog.twin_of is None else dialog):
        return len(twin.turns) - 1
    turns = len(dialog.turns)
    return stream(corpus.manifest.seed, "masked test", dialog.id).randrange(min(1, turns - 1), turns)


def empty_splits_note(counts: Mapping[str, int], consequence: str) -> Iterable[str]:
    if empty := [split for split, count in counts.items() if not count]:
        yield f"Nothing falls in {', '.join(empty)}: {consequence}. A corpus with more scenes fills every split."
