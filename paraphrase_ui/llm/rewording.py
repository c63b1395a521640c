"""A run of rewording. Each reply is stored as it arrives, so none is paid for twice."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from paraphrase_ui.llm.exchange import Exchange, Job
from paraphrase_ui.llm.ledger import Request, writable_ledger
from paraphrase_ui.llm.model import Models, Reply
from paraphrase_ui.storage.store import Store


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

    def __init__(self, store: Store, models: Models, limits: Limits) -> None:
        self._store, self._models, self._limits = store, models, limits
        self._lock = threading.Lock()
        self._stop = threading.Event()
        self.tally = Counter[str]()
        self.capped = False
        self.endings = Counter[str]()
        self.ledger = writable_ledger(store)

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
        exchange = Exchange(job, self._models, self.ledger, self._ask)
        exchange.run(self._limits.retries)
        if paraphrase := exchange.paraphrase():
            self._store.add(paraphrase)
        with self._lock:
            self.tally.update(exchange.tally)

    def _ask(self, request: Request) -> Reply:
        reply = self.ledger.find(request) or self._pay_for(request)
        with self._lock:
            self.endings[reply.ending] += 1
        return reply

    def _pay_for(self, request: Request) -> Reply:
        with self._lock:
            self.capped |= self.tally["requests"] >= self._limits.requests
            if self.capped or self._stop.is_set():
                raise _Stopped
            self.tally["requests"] += 1
        reply = request.model.ask(request.messages)
        self.ledger.add(request, reply)
        with self._lock:
            self.tally.update({"prompt tokens": reply.prompt_tokens, "completion tokens": reply.completion_tokens})
        return reply
