"""The questions of a run, and the pictures that go with them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from PIL import Image
from pydantic import Field

from ontology.dialog import Dialog
from ontology.records import InputError, Record
from ontology.streams import stream
from scenetalk.corpus.collected.worded import Text, WordedCorpus
from scenetalk.corpus.manifest import digest, image_file
from scenetalk.evaluation.score.groups import NEEDED, turn_groups
from scenetalk.formats.marks import draw_marks, png_of
from scenetalk.formats.pictures import open_picture
from scenetalk.formats.prompts import Example, ObjectStyle, Picture, Prompter, Task

Control = Literal["blind", "wrong-picture"]
DEFAULT_TASKS: tuple[Task, ...] = ("coref", "pairs", "disambiguation", "candidates", "dst", "response", "retrieval")
DEFAULT_SPLIT = "devtest"
CACHED_PICTURES = 32


class Setup(Record):
    """Which turns are asked, and how they are shown."""

    split: str | None = None
    tasks: tuple[Task, ...] = Field((), description="If empty, the default ones.")
    dialogs: int | None = Field(None, ge=1)
    turns: int | None = Field(None, ge=1)
    needing_picture: bool = False
    text: Text = "best"
    objects: ObjectStyle = "marks"
    control: Control | None = None


class Question(NamedTuple):
    example: Example
    dialog: Dialog
    scene: str  # a twin's is its original's, since the two are no independent evidence
    groups: Mapping[str, str]

    @property
    def id(self) -> tuple[Task, int, int]:
        return self.example.task, self.example.dialog, self.example.turn


class Exam:
    def __init__(self, path: Path, setup: Setup) -> None:
        self.corpus = corpus = WordedCorpus(path, setup.text)
        split = setup.split or (DEFAULT_SPLIT if corpus.dialog_counts()[DEFAULT_SPLIT] else None)
        self.setup = setup.model_copy(update={"split": split})
        self.prompter = Prompter(corpus, setup.objects, blind=setup.control == "blind")
        self.png = lru_cache(CACHED_PICTURES)(self._png)
        self._shown_view = cache(self._other_view) if setup.control == "wrong-picture" else lambda view: view
        self.has_pictures = corpus.manifest.digests["pictures"] is not None
        if not self.has_pictures and (setup.control == "wrong-picture" or {"point", "box"} & set(setup.tasks)):
            raise InputError(f"{path}: points, boxes and wrong pictures need pictures; generate it again with them")
        dialogs = list(corpus.dialogs(split))
        if not dialogs:
            raise InputError(f"{path}: {f'the split {split}' if split else 'it'} has no dialogs; name another")
        self.questions = sorted(self._questions(self._sample(dialogs)), key=lambda question: question.id[1:])
        asked = {question.example.task for question in self.questions}
        self.tasks = tuple(task for task in dict.fromkeys(setup.tasks or DEFAULT_TASKS) if task in asked)
        for task in (task for task in setup.tasks if task not in asked):
            remedy = (
                "generate it with --preset hard or --twins"
                if task == "pairs"
                else "take more dialogs, or another split"
            )
            raise InputError(f"{path}: none of these dialogs has a turn for the task {task}; {remedy}")

    def parts(self, example: Example) -> list[str | bytes]:
        return [part if isinstance(part, str) else self.png(part) for part in example.prompt]

    def key(self, example: Example) -> str:
        """The same for two prompts only if a model would get the same."""
        return digest([part if isinstance(part, str) else self.picture_key(part) for part in example.prompt])

    def picture_key(self, picture: Picture) -> str:
        file_hash = self.corpus.manifest.files[image_file("pictures", self._shown_view(picture.view))]
        return digest([file_hash, picture.marked and picture.view])[:16]

    def image(self, picture: Picture) -> Image.Image:
        """A wrong picture keeps the true marks, so that nothing changes but what there is to see."""
        image = open_picture(self.corpus.path / image_file("pictures", self._shown_view(picture.view)))
        if self.setup.control == "wrong-picture":
            image = image.resize(self.corpus.view(picture.view).frame_size)
        if picture.marked:
            draw_marks(image, self.prompter.marks(picture.view))
        return image

    def _png(self, picture: Picture) -> bytes:
        return png_of(self.image(picture))

    def _other_view(self, view_id: str) -> str:
        """Of another scene; if possible, of the same domain and another store."""
        view, corpus = self.corpus.view(view_id), self.corpus
        own = corpus.original_scene(view.scene)
        others = [
            ((scene.domain != view.domain, scene.store == view.store), other)
            for scene in corpus.scenes()
            if corpus.original_scene(scene.id) != own
            for other in corpus.manifest.views[scene.id]
            if corpus.picture(other)
        ]
        if not others:
            raise InputError(f"{corpus.path}: wrong pictures come from another scene, and it has none; generate more")
        best = min(others)[0]
        return stream(0, "wrong picture", view_id).choice([other for rank, other in others if rank == best])

    def _sample(self, dialogs: Sequence[Dialog]) -> list[Dialog]:
        """A larger sample holds every smaller one. A twin comes with its original, and is not counted."""
        originals = {_original(dialog) for dialog in dialogs}
        if set(self.setup.tasks) == {"pairs"}:
            originals &= {dialog.twin_of for dialog in dialogs}
        chosen = set(sorted(originals, key=_lot)[: self.setup.dialogs])
        return [dialog for dialog in dialogs if _original(dialog) in chosen]

    def _questions(self, dialogs: Sequence[Dialog]) -> Iterator[Question]:
        groups = {dialog.id: list(turn_groups(dialog, self.corpus.views_of(dialog))) for dialog in dialogs}
        for task in dict.fromkeys(self.setup.tasks or DEFAULT_TASKS):
            turns = list(self.prompter.turns(dialogs, task))
            if self.setup.needing_picture and task != "pairs":
                turns = [(dialog, number) for dialog, number in turns if groups[dialog.id][number]["picture"] == NEEDED]
            for dialog, number in _some(turns, self.setup.turns, task == "pairs"):
                scene = self.corpus.original_scene(dialog.scene)
                yield Question(self.prompter.example(dialog, number, task), dialog, scene, groups[dialog.id][number])


def _some(turns: list[tuple[Dialog, int]], count: int | None, paired: bool) -> list[tuple[Dialog, int]]:
    """No dialog gives a second turn until each has given one: a later prompt betrays the answer to an earlier one."""

    def unit(dialog: Dialog, number: int) -> tuple[int, int]:
        return _original(dialog) if paired else dialog.id, number

    if count is None:
        return turns
    given = Counter[int]()
    originals, rounds = {unit(dialog, number): _original(dialog) for dialog, number in turns}, {}
    for each in sorted(originals, key=lambda each: _lot(*each)):
        given[originals[each]] += 1
        rounds[each] = given[originals[each]], _lot(originals[each])
    chosen = set(sorted(rounds, key=rounds.__getitem__)[:count])
    return [turn for turn in turns if unit(*turn) in chosen]


def _original(dialog: Dialog) -> int:
    return dialog.id if dialog.twin_of is None else dialog.twin_of


def _lot(*ids: int) -> float:
    """The same in every run, so that two models get the same sample."""
    return stream(0, "sample", *ids).random()
