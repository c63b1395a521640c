"""A run of rewording. Each reply is stored as it arrives, so none is paid for twice."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from ontology.dialog import Dialog, Speaker
from ontology.domain import Domain
from ontology.view import View
from paraphrase_ui.checker import Checker
from paraphrase_ui.llm.ledger import Ledger, Place
from paraphrase_ui.llm.model import CUT_OFF, FINISHED, Message, Model, Reply
from paraphrase_ui.llm.prompt import is_more_than_a_line, line_in, opening, retry
from paraphrase_ui.storage.store import Paraphrase, Store
from paraphrase_ui.tasks import dialog_key

ROUTE = "llm"


class Job(NamedTuple):
    dialog: Dialog
    views: Mapping[str, View]
    domain: Domain


class Limits(NamedTuple):
    retries: int
    requests: int
    concurrency: int


class _Stopped(Exception):
    """No more requests may be made."""


class Rewording:
    """`tally` counts the requests and tokens of this run, and the lines of every dialog that is finished.

    `endings` counts the replies that it read, new or stored, by how they ended.
    """

    def __init__(self, store: Store, model: Model, limits: Limits) -> None:
        self._store, self._model, self._limits = store, model, limits
        self._lock = threading.Lock()
        self._stop = threading.Event()
        self.tally = Counter[str]()
        self.capped = False
        self.endings = Counter[str]()
        self.ledger = Ledger(store, model)

    def run(self, jobs: Iterable[Job], on_dialog: Callable[[], object]) -> None:
        """After an error or an interruption, it waits for the replies that are on their way, and stores them."""
        waiting = iter(jobs)

        def work() -> None:
            try:
                while not self._stop.is_set():
                    with self._lock:
                        job = next(waiting, None)
                    if job is None:
                        return
                    self._reword_dialog(job)
                    on_dialog()
            except _Stopped:
                return
            except BaseException:
                self._stop.set()
                raise

        with ThreadPoolExecutor(self._limits.concurrency) as pool:
            try:
                for worker in [pool.submit(work) for _ in range(self._limits.concurrency)]:
                    worker.result()
            finally:
                self._stop.set()

    def _reword_dialog(self, job: Job) -> None:
        checker, key, tally = Checker(*job), dialog_key(job.dialog), Counter(dialogs=1)
        texts = tuple(
            (
                self._reword_line(job, key, checker, turn, "user", tally),
                self._reword_line(job, key, checker, turn, "assistant", tally),
            )
            for turn in range(len(job.dialog.turns))
        )
        tally["whole dialogs"] = int(tally["accepted"] == tally["lines"])
        if tally["accepted"]:
            model = self._model.name
            self._store.add(
                Paraphrase(key=key, dialog=job.dialog.id, source="model", route=ROUTE, model=model, texts=texts)
            )
        with self._lock:
            self.tally.update(tally)

    def _reword_line(
        self, job: Job, key: str, checker: Checker, turn: int, speaker: Speaker, tally: Counter[str]
    ) -> str | None:
        original = (job.dialog.turns[turn].user if speaker == "user" else job.dialog.turns[turn].assistant).text
        messages = opening(original, speaker)
        tally["lines"] += 1
        for attempt in range(1 + self._limits.retries):
            reply = self._reply(Place(key, turn, speaker, attempt), messages)
            with self._lock:
                self.endings[reply.ending] += 1
            if reply.ending == CUT_OFF and not reply.text:
                return None  # it was all reasoning, which no complaint shortens
            if reply.ending not in (FINISHED, CUT_OFF):
                continue  # a filter or a refusal, which the same request may get past
            line = line_in(reply.text)
            tally["empty replies"] += not line
            if reply.ending == CUT_OFF or not line or is_more_than_a_line(line, original):
                problems: Sequence[str] = ("Reply with one short line and nothing else.",)
            else:
                problems = checker.check(turn, speaker, line).problems
            if not problems:
                tally.update({"accepted": 1, "accepted at once": int(attempt == 0)})
                return line
            messages += retry(original, reply.text, problems)
        return None

    def _reply(self, place: Place, messages: Sequence[Message]) -> Reply:
        if stored := self.ledger.find(place, messages):
            return stored
        with self._lock:
            self.capped |= self.tally["requests"] >= self._limits.requests
            if self.capped or self._stop.is_set():
                raise _Stopped
            self.tally["requests"] += 1
        reply = self._model.ask(messages)
        self.ledger.add(place, messages, reply)
        with self._lock:
            self.tally.update({"prompt tokens": reply.prompt_tokens, "completion tokens": reply.completion_tokens})
        return reply
