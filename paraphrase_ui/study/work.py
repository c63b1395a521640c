"""What every kind of study does: leasing tasks to participants, closing them, and the requester's decisions."""

import secrets
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Literal

from pydantic import Json

from ontology.records import Record
from paraphrase_ui.store import State
from paraphrase_ui.study.ledger import Decision, Ledger, Participant
from paraphrase_ui.study.materials import Materials
from paraphrase_ui.study.plan import WRITING_ROUNDS, Job, Plan, Queued, Round, Rules
from paraphrase_ui.study.verification import Reading

# Nobody holds the dialog, its cap is not reached, and this worker has never seen it in either round.
FREE = """
    NOT EXISTS (SELECT 1 FROM tasks WHERE dialog = queue.dialog AND state = 'leased' AND expires > :now)
    AND (SELECT count(*) FROM tasks WHERE dialog = queue.dialog AND round = :round AND state = 'done') <= :requeues
    AND NOT EXISTS (
        SELECT 1 FROM tasks JOIN participants ON participants.id = participant
        WHERE dialog = queue.dialog AND worker = :worker)
"""


class Lease(Record):
    """One dialog in one participant's hands, and afterwards what they made of it. Keys are line numbers."""

    id: str
    participant: int
    round: Round
    dialog: int
    state: Literal["leased", "expired", "done"]
    leased: float
    expires: float
    finished: float | None
    paraphrase: str | None  # the id of what was written or tested: a paraphrase, or a set of questions
    flags: Json[dict[int, str]]
    decision: Decision | Literal["restored"] | None  # restored: approved against its verifier
    readings: Json[dict[int, Reading]]
    misread: Json[tuple[int, ...]]

    @property
    def agreed(self) -> int:
        return len(self.readings) - len(self.misread)


class Agreement(Record):
    """Of the utterances or questions that the second round was asked about, those on which it agreed."""

    agreed: int
    asked: int

    def __str__(self) -> str:
        return f"{self.agreed / self.asked:.0%} ({self.agreed:,} of {self.asked:,})" if self.asked else "-"


class LeaseLost(Exception):
    """The task ran out of time and went to somebody else, or was withdrawn."""


class AlreadyWritten(Exception):
    """Somebody else has given the very same paraphrase."""


class Work(ABC):
    job: ClassVar[Job]
    open_queries: ClassVar[dict[Round, str]]

    def __init__(self, ledger: Ledger, materials: Materials) -> None:
        self.ledger = ledger
        self.store = ledger.store
        self.materials = materials

    @property
    def rules(self) -> Rules:
        plan = self.ledger.plan
        return plan.terms if plan else self.job.rules

    def adopt(self, plan: Plan, queue: Sequence[Queued]) -> None:
        self.ledger.adopt(plan, queue)

    def task(self, task_id: str) -> Lease | None:
        return next(iter(self._tasks("id = :id", id=task_id)), None)

    def tasks_of(self, participant: Participant) -> list[Lease]:
        return self._tasks("participant = :id", id=participant.id)

    def all_tasks(self) -> list[Lease]:
        return self._tasks("TRUE")

    def stored(self, participant: Participant) -> int:
        return sum(task.state == "done" for task in self.tasks_of(participant))

    def open_work(self, round_: Round, worker: str | None = None, limit: int = -1) -> list[sqlite3.Row]:
        """Rows of `dialog` and `paraphrase`, in the order in which they are handed out."""
        return self.store.execute(
            f"{self.open_queries[round_]} LIMIT :limit",
            round=round_,
            worker=worker,
            now=self.ledger.clock(),
            requeues=self.rules.requeues,
            limit=limit,
        )

    def lease(self, participant: Participant, seconds: float) -> Lease | None:
        """The task in hand, or else the next. If there is none, a participant who has stored any work is done."""
        with self.store.transaction():
            current = self.ledger.participant(participant.id)
            if current is None or current.stage != "work" or current.decision == "rejected":
                return None
            now = self.ledger.clock()
            for held in self._tasks("participant = :id AND state = 'leased'", id=participant.id):
                if held.expires <= now:  # nobody else has taken it up
                    self.store.execute("UPDATE tasks SET expires = :at WHERE id = :id", at=now + seconds, id=held.id)
                return self.task(held.id)
            found = self._next(participant)
            if found is None:
                self.finish(participant)
                return None
            task_id = secrets.token_hex(12)
            self.store.execute(
                "UPDATE tasks SET state = 'expired' WHERE dialog = :dialog AND state = 'leased'", **found
            )
            self.store.execute(
                """INSERT INTO tasks (id, participant, round, dialog, paraphrase, leased, expires)
                VALUES (:id, :participant, :round, :dialog, :paraphrase, :now, :expires)""",
                **found,
                id=task_id,
                participant=participant.id,
                round=participant.round,
                now=now,
                expires=now + seconds,
            )
            return self.task(task_id)

    def _next(self, participant: Participant) -> sqlite3.Row | None:
        return next(iter(self.open_work(participant.round, participant.worker, limit=1)), None)

    def finish(self, participant: Participant) -> None:
        """Does nothing for a participant who has stored no work."""
        with self.store.transaction():
            if self.stored(participant):
                statement = "UPDATE participants SET stage = 'done' WHERE id = :id AND stage = 'work'"
                self.store.execute(statement, id=participant.id)
                self._withdraw(participant)

    def _close(self, participant: Participant, task: Lease) -> bool:
        """False if the answer is stored already, as when a reply was lost and the browser sends it again."""
        current = self.task(task.id)
        if current and current.state == "done":
            return False
        if current is None or current.state == "expired" or participant.stage != "work":
            raise LeaseLost
        now = self.ledger.clock()
        self.store.execute("UPDATE tasks SET state = 'done', finished = :now WHERE id = :id", id=task.id, now=now)
        if self.stored(participant) == participant.quota:
            self.finish(participant)
        return True

    def decide_on_participant(self, participant: Participant, decision: Decision) -> None:
        """Rejecting sets aside all that they wrote or verified. Approving brings it back."""
        with self.store.transaction():
            statement = "UPDATE participants SET decision = :decision WHERE id = :id"
            self.store.execute(statement, id=participant.id, decision=decision)
            if decision == "rejected":
                self._withdraw(participant)
            for task in self.tasks_of(participant):
                if task.state == "done" and task.paraphrase:
                    self._settle(task.paraphrase)

    def decide_on_task(self, task: Lease, decision: Decision | Literal["restored"]) -> None:
        if task.round in WRITING_ROUNDS and task.paraphrase:
            with self.store.transaction():
                statement = "UPDATE tasks SET decision = :decision WHERE id = :id"
                self.store.execute(statement, id=task.id, decision=decision)
                self._settle(task.paraphrase)

    def states(self) -> dict[str, State]:
        return {row["id"]: row["state"] for row in self.written()}

    @abstractmethod
    def written(self) -> list[sqlite3.Row]:
        """The `id`, `dialog` and `state` of all that people have written."""

    @abstractmethod
    def agreements(self, tasks: Sequence[Lease]) -> dict[str, Agreement]:
        """By id, for each task of the second round that is stored."""

    @abstractmethod
    def _settle(self, written_id: str) -> None:
        """Sets its state from the evidence alone, so that any decision can be taken back."""

    def _is_rejected(self, task: Lease) -> bool:
        worker = self.ledger.participant(task.participant)
        return task.decision == "rejected" or (worker is not None and worker.decision == "rejected")

    def _withdraw(self, participant: Participant) -> None:
        statement = "UPDATE tasks SET state = 'expired' WHERE participant = :id AND state = 'leased'"
        self.store.execute(statement, id=participant.id)

    def _tasks(self, condition: str, **parameters: object) -> list[Lease]:
        rows = self.store.execute(f"SELECT * FROM tasks WHERE {condition} ORDER BY rowid", **parameters)
        return [Lease(**row) for row in rows]
