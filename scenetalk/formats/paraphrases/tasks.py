"""A corpus's paraphrase tasks as a folder that needs nothing else."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from paraphrase_ui import Task, make_task
from paraphrase_ui.files import (
    Deck,
    blank_scene,
    fixed_file,
    label_studio_tasks,
    marked_picture,
    sheet,
    task_cards,
    turkle_batch,
)
from scenetalk.corpus.files import atomic_write
from scenetalk.corpus.manifest import digest
from scenetalk.corpus.reader import Corpus
from scenetalk.formats.output import Exported, copy_pictures, write_json
from scenetalk.formats.pictures import open_picture

PICTURES = "pictures"
DIALOGS_PER_FILE = 500  # so that its results stay within what a table may hold
CACHED_PICTURES = 16


class CardFormat(NamedTuple):
    write: Callable[[Iterable[Deck], str], bytes]
    suffix: str
    companion: str  # its form, or its guide
    pictures_url: str


CARD_FORMATS = {
    "csv": CardFormat(sheet, "csv", "instructions.txt", f"{PICTURES}/"),
    "label-studio": CardFormat(label_studio_tasks, "json", "config.xml", f"/data/local-files/?d={PICTURES}/"),
    "turkle": CardFormat(turkle_batch, "csv", "template.html", "http://127.0.0.1:8001/"),
}


def corpus_tasks(corpus: Corpus, sample: Collection[int] | None = None) -> Iterator[Task]:
    for dialog in corpus.originals():
        if sample is None or dialog.id in sample:
            pictures = {view_id: f"{PICTURES}/{view_id}.png" for view_id in dialog.views if corpus.picture(view_id)}
            views = [corpus.view(view_id) for view_id in dialog.views]
            yield make_task(dialog, views, corpus.domains[dialog.domain], pictures)


def tasks_kind(name: str, sample: Collection[int] | None) -> str:
    """Cards of another sample get another folder, since these may be with the workers."""
    chosen = digest(sorted(sample))[:8] if sample else "all"
    return f"paraphrase tasks ({name}, {chosen})" if name in CARD_FORMATS else "paraphrase tasks"


def export_tasks(corpus: Corpus, out: Path, sample: Collection[int] | None) -> Exported:
    pictures: dict[str, str] = {}
    counts: Counter[str] = Counter()

    def rows() -> Iterator[object]:
        for task in corpus_tasks(corpus, sample):
            pictures.update({view.id: f"{view.id}.png" for view in task.views})
            counts[task.split] += 1
            yield task.model_dump(mode="json")

    write_json(out / "tasks.json", {"corpus": corpus.manifest.fingerprint, "tasks": rows()})
    write_json(out / "task.schema.json", Task.model_json_schema())
    return Exported("dialogs", _by_split(corpus, counts), copy_pictures(corpus, out / PICTURES, pictures))


def export_cards(corpus: Corpus, out: Path, sample: Collection[int] | None, name: str, url: str | None) -> Exported:
    file_format = CARD_FORMATS[name]
    counts: Counter[str] = Counter()
    drawn: set[str] = set()
    blank: set[str] = set()
    scene = lru_cache(CACHED_PICTURES)(lambda view_id: _scene(corpus, view_id))

    def decks() -> Iterator[Deck]:
        for task in corpus_tasks(corpus, sample):
            counts[task.split] += 1
            blank.update(view.id for view in task.views if not view.picture)
            cards = task_cards(task)
            for card in cards:
                if card.picture not in drawn:
                    drawn.add(card.picture)
                    atomic_write(out / PICTURES / card.picture, marked_picture(scene(card.view), card.marks))
            yield cards

    remaining = decks()
    for number, batch in enumerate(iter(lambda: list(islice(remaining, DIALOGS_PER_FILE)), []), 1):
        contents = file_format.write(batch, f"{url.rstrip('/')}/" if url else file_format.pictures_url)
        atomic_write(out / f"tasks-{number:03d}.{file_format.suffix}", contents)
    atomic_write(out / file_format.companion, fixed_file(file_format.companion))
    notes = [f"{len(blank):,} views have no picture, so workers would see only boxes."] if blank else []
    return Exported("dialogs", _by_split(corpus, counts), tuple(notes))


def _by_split(corpus: Corpus, counts: Counter[str]) -> dict[str, int]:
    return {split: counts[split] for split in corpus.splits}


def _scene(corpus: Corpus, view_id: str) -> Image.Image:
    if path := corpus.picture(view_id):
        return open_picture(path)
    view = corpus.view(view_id)
    return blank_scene(view.frame_size, [seen.box for seen in view.objects])
