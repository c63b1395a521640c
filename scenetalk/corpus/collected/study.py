"""A study on a corpus: its dialogs by id, its ledger, and the plan that a command asks for."""

import bisect
import statistics
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from ontology.dialog import Dialog
from ontology.records import InputError
from paraphrase_ui.questions import QuestionWork
from paraphrase_ui.storage import Store, writable_store
from paraphrase_ui.study import (
    MOST_DIALOGS,
    REWORDING,
    Job,
    Ledger,
    Material,
    Materials,
    Queued,
    RewordingWork,
    Round,
    Status,
    Time,
    Work,
    draw_queue,
)
from scenetalk.corpus.collected.paraphrases import PRIVATE_FILE, open_store, private_folder, read_store
from scenetalk.corpus.reader import Corpus, read_shard

CACHED_DIALOGS = 1024  # more than can be in hand at once
ASSUMED_SECONDS_A_LINE: dict[Round, float] = {"reword": 25, "verify": 15, "ask": 30, "answer": 20}
ASSUMED_INTRODUCTION_MINUTES = 3
ANSWERS_TO_MEASURE = 5
DIALOGS_TO_COUNT_LINES = 30


def materials_of(corpus: Corpus) -> Materials:
    shards = [shard for scene in corpus.manifest.scenes for shard in scene.shards()]

    @lru_cache(4)
    def shard_dialogs(name: str) -> dict[int, Dialog]:
        return {dialog.id: dialog for dialog in read_shard(corpus.path / name)}

    def files(find: Callable[[str], Path | None], view_ids: Iterable[str]) -> dict[str, Path]:
        """A link that leads out of the corpus is no file of it."""
        found = {view_id: path.resolve() for view_id in view_ids if (path := find(view_id))}
        return {view_id: path for view_id, path in found.items() if path.is_relative_to(corpus.path.resolve())}

    @lru_cache(CACHED_DIALOGS)
    def material(dialog_id: int) -> Material:
        name, _ = shards[bisect.bisect_right(shards, dialog_id, key=lambda shard: shard[1].start) - 1]
        dialog = shard_dialogs(name)[dialog_id]
        return Material(
            dialog=dialog,
            views=corpus.views_of(dialog),
            domain=corpus.domains[dialog.domain],
            pictures=files(corpus.picture, dialog.views),
            masks=files(corpus.mask, dialog.views),
        )

    return material


def study_folder(corpus: Corpus, job: Job) -> Path:
    """Each kind of study has its own workers, plan, consent page and payments."""
    folder = private_folder(corpus) if job is REWORDING else private_folder(corpus) / job.name
    folder.mkdir(exist_ok=True)
    return folder


@contextmanager
def open_study(corpus: Corpus, job: Job = REWORDING) -> Iterator[Work]:
    folder = study_folder(corpus, job)
    with open_store(corpus, folder) as store:
        ledger = Ledger(store)
        digest = str(corpus.manifest.digests["dialogs"])
        if ledger.lasting_fact("dialogs", digest) != digest:
            raise InputError(f"{folder}: holds a study of other dialogs; move it aside to start anew")
        yield _work(corpus, job, ledger, store)


@contextmanager
def open_rehearsal(corpus: Corpus, job: Job) -> Iterator[Work]:
    """The same plan, on a store that is thrown away."""
    plan, queue = None, []
    if (study_folder(corpus, job) / PRIVATE_FILE).exists():
        with open_study(corpus, job) as real:
            plan, queue = real.ledger.plan, real.ledger.queue()
    with (
        tempfile.TemporaryDirectory() as scratch,
        writable_store(Path(scratch, "text"), Path(scratch, "private")) as store,
        read_store(corpus) as paraphrases,
    ):
        ledger = Ledger(store)
        ledger.adopt(plan, queue)
        yield _work(corpus, job, ledger, paraphrases)


def _work(corpus: Corpus, job: Job, ledger: Ledger, paraphrases: Store) -> Work:
    materials = materials_of(corpus)
    return RewordingWork(ledger, materials) if job is REWORDING else QuestionWork(ledger, materials, paraphrases)


def dialog_ids(corpus: Corpus, split: str | None = None) -> list[int]:
    """Twins are never handed out: they take their originals' words."""
    originals = (scene for scene in corpus.scenes(split) if scene.twin_of is None)
    ids = [dialog for scene in originals for _, shard in scene.shards() for dialog in shard]
    if not ids:
        raise InputError(
            f"{corpus.path}: has no dialogs{f' in {split}' if split else ''}; there is nothing to hand out"
        )
    return ids


def has_pictures(corpus: Corpus) -> bool:
    return corpus.manifest.digests["pictures"] is not None


def has_second_round(corpus: Corpus, job: Job) -> bool:
    """A paraphrase is verified in the pictures, whereas a question is answered from the text."""
    return job is not REWORDING or has_pictures(corpus)


def queue_without_a_plan(corpus: Corpus, job: Job) -> list[Queued]:
    verified = MOST_DIALOGS if has_second_round(corpus, job) else 0
    return draw_queue(dialog_ids(corpus), MOST_DIALOGS, verified, corpus.manifest.seed)


def dialog_time(work: Work, status: Status, round_: Round, queue: Sequence[Queued]) -> Time:
    progress = status.rounds[round_]
    if progress.answers >= ANSWERS_TO_MEASURE and progress.minutes is not None:
        return Time(minutes=progress.minutes, basis=f"the median of {progress.answers:,} answers")
    lines = statistics.mean(len(work.materials(each.dialog).lines) for each in queue[:DIALOGS_TO_COUNT_LINES])
    seconds = ASSUMED_SECONDS_A_LINE[round_]
    return Time(minutes=round(lines * seconds / 60, 1), basis=f"assumed, at {seconds} s an utterance")


def introduction_time(status: Status, job: Job) -> Time:
    if status.rounds[job.rounds[0]].answers >= ANSWERS_TO_MEASURE and status.introduction_minutes is not None:
        return Time(minutes=status.introduction_minutes, basis="the median so far")
    return Time(minutes=ASSUMED_INTRODUCTION_MINUTES, basis="assumed")
