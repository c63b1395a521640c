"""What every kind of study does: leasing tasks to participants, closing them, and the requester's decisions."""

import secrets
import sqlite3
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from pydantic import Json

from ontology.records import Record
from paraphrase_ui.storage.states import TESTABLE, State, dialog_progress
from paraphrase_ui.study.ledger import Decision, Ledger, Participant
from paraphrase_ui.study.materials import Materials
from paraphrase_ui.study.plan import WRITING_ROUNDS, Job, Plan, Queued, Round, Rules


class Lease(Record):
    """One dialog in one participant's hands, and afterwards what they made of it. Keys are line numbers."""

    id: str
    participant: int
    round: Round
    dialog: int
    leased: float
    expires: float
    finished: float | None
    paraphrase: str | None  # the id of what was written or tested: a paraphrase, or a set of questions
    flags: Json[dict[int, str]]
    decision: Decision | None


class Writing(NamedTuple):
    """A paraphrase or a set of questions, as it stands."""

    state: State
    decision: Decision | None
    verification: str | None  # the id of the one that counts


class DecisionRefused(Exception):
    """It would change nothing. The message tells the requester why."""


class AlreadyWritten(Exception):
    """Somebody else has given the very same paraphrase."""


class Work(ABC):
    job: ClassVar[Job]
    view: ClassVar[str]  # of the states of what its first round writes

    def __init__(self, ledger: Ledger, materials: Materials) -> None:
        self.ledger = ledger
        self.store = ledger.store
        self.materials = materials

    @property
    def rules(self) -> Rules:
        plan = self.ledger.plan
        return plan.terms if plan else self.job.rules

    @abstractmethod
    def adopt(self, plan: Plan, queue: Sequence[Queued]) -> None:
        """Follows this plan from now on, and holds every stored answer of the second round against its thresholds."""

    def task(self, task_id: str) -> Lease | None:
        return next(iter(self._tasks("id = :id", id=task_id)), None)

    def tasks_of(self, participant: Participant) -> list[Lease]:
        return self._tasks("participant = :id", id=participant.id)

    def all_tasks(self) -> list[Lease]:
        return self._tasks("TRUE")

    def stored(self, participant: Participant) -> int:
        statement = "SELECT count(finished) FROM tasks WHERE participant = :id"
        return int(self.store.execute(statement, id=participant.id)[0][0])

    def writings(self) -> dict[str, Writing]:
        rows = self.store.execute(f"SELECT id, state, decision, verification FROM {self.view}")
        return {writing_id: Writing(*standing) for writing_id, *standing in rows}

    def progress(self, round_: Round) -> Counter[str]:
        """How many of the round's dialogs are in each group."""
        first = round_ in WRITING_ROUNDS
        rows = self._queued(f"SELECT {dialog_progress(self.view, first)} FROM queue WHERE verify OR {first}")
        return Counter(group for (group,) in rows)

    def next_open(self, round_: Round, worker: str) -> sqlite3.Row | None:
        """The `dialog` to hand out and, in the second round, its `paraphrase`. Nobody sees a dialog twice."""
        first = round_ in WRITING_ROUNDS
        by_another = f"""(
            SELECT id FROM {self.view} AS written WHERE dialog = queue.dialog AND planned AND {TESTABLE}
            AND :worker NOT IN (  -- an imported name follows its route
                SELECT substr(worker, instr(worker, ':') + 1) FROM authors WHERE paraphrase = written.id)
            ORDER BY +position)"""
        rows = self._queued(
            f"""SELECT dialog, {"NULL" if first else by_another} AS paraphrase FROM queue
            WHERE (verify OR {first}) AND {dialog_progress(self.view, first)} = 'open'
            AND ({first} OR paraphrase IS NOT NULL) AND dialog NOT IN (
                SELECT dialog FROM participants JOIN tasks ON participants.id = participant WHERE worker = :worker)
            ORDER BY position LIMIT 1""",
            worker=worker,
        )
        return rows[0] if rows else None

    def lease(self, participant: Participant, seconds: float) -> Lease | None:
        """The task in hand, however late, or else the next. If there is none, the participant's part ends."""
        with self.store.transaction():
            current = self._current(participant.id)
            if current.at_quiz or current.ending or current.decision == "rejected":
                return None
            now, tasks = self.ledger.clock(), self.tasks_of(current)
            if tasks and not tasks[-1].finished:
                if tasks[-1].expires <= now:
                    statement = "UPDATE tasks SET expires = :at WHERE id = :id"
                    self.store.execute(statement, at=now + seconds, id=tasks[-1].id)
                return self.task(tasks[-1].id)
            found = None if self._has_quota(current) else self.next_open(current.round, current.worker)
            if found is None:
                self.ledger.end(current.id, "done" if tasks else "no work")
                return None
            task_id = secrets.token_hex(12)
            self.store.execute(
                """INSERT INTO tasks (id, participant, round, dialog, paraphrase, leased, expires)
                VALUES (:id, :participant, :round, :dialog, :paraphrase, :now, :expires)""",
                **found,
                id=task_id,
                participant=current.id,
                round=current.round,
                now=now,
                expires=now + seconds,
            )
            return self.task(task_id)

    def finish(self, participant: Participant) -> None:
        """Does nothing for a participant who is rejected, or has stored no work."""
        if participant.decision != "rejected" and self.stored(participant):
            self.ledger.end(participant.id, "done")

    def decide(self, subject: Participant | Lease, decision: Decision, undo: bool = False) -> None:
        """Makes a decision on a worker or on what a task wrote, or undoes it. Either, sent twice, counts once."""
        with self.store.transaction():
            task = self.task(subject.id) if isinstance(subject, Lease) else None
            worker = self._current(subject.participant if isinstance(subject, Lease) else subject.id)
            if task and not undo:
                self._check_decision(worker, task, decision)
            holds = (task or worker).decision == decision
            if undo and holds:
                self.ledger.record_undo(worker.id, task.id if task else None)
            elif not undo and not holds:
                self.ledger.record_decision(worker.id, task.id if task else None, decision)
            self._mark(worker.id)

    def _check_decision(self, worker: Participant, task: Lease, decision: Decision) -> None:
        if task.round not in WRITING_ROUNDS or not task.finished:
            raise DecisionRefused("This task wrote nothing. Decide on its worker instead.")
        if worker.decision == "rejected":
            raise DecisionRefused("Its writer is rejected, which sets aside all of their work. Undo that first.")
        if task.decision != decision:
            self._check_overruling(task.paraphrase or "", decision)

    def _check_overruling(self, writing_id: str, decision: Decision) -> None:
        if decision == "overruled":
            statement = f"SELECT 1 FROM {self.view} WHERE id = :id AND struck != '[]'"
            if not self.store.execute(statement, id=writing_id):
                raise DecisionRefused("No verifier misread a line of this dialog, so there is nothing to overrule.")

    def _close(self, task: Lease, **answer: str) -> bool:
        """Takes any answer, however late. False if it is stored already, as when a browser sends it again."""
        columns = "".join(f", {name} = :{name}" for name in answer)
        statement = f"UPDATE tasks SET finished = :now{columns} WHERE id = :id AND finished IS NULL RETURNING id"
        if not self.store.execute(statement, id=task.id, now=self.ledger.clock(), **answer):
            return False
        self._mark(task.participant, task.id)
        if self._has_quota(worker := self._current(task.participant)):
            self.finish(worker)
        return True

    def _mark(self, participant_id: int, task_id: str | None = None) -> None:
        """Tells the corpus what stands of a worker's answers, or of one, and not whose they are."""
        rejected = self._current(participant_id).decision == "rejected"
        condition = "participant = :id AND finished IS NOT NULL AND id = coalesce(:task, id)"
        for task in self._tasks(condition, id=participant_id, task=task_id):
            answer_id = task.paraphrase if task.paraphrase and task.round in WRITING_ROUNDS else task.id
            self.store.mark(answer_id, flagged=bool(task.flags), decision=task.decision, worker_rejected=rejected)

    def _has_quota(self, participant: Participant) -> bool:
        return participant.quota is not None and self.stored(participant) >= participant.quota

    def _current(self, participant_id: int) -> Participant:
        participant = self.ledger.participant(participant_id)
        assert participant, "none is ever deleted"
        return participant

    def _queued(self, statement: str, **parameters: object) -> list[sqlite3.Row]:
        first, second = self.job.rounds
        now, requeues = self.ledger.clock(), self.rules.requeues
        return self.store.execute(statement, first=first, second=second, now=now, requeues=requeues, **parameters)

    def _tasks(self, condition: str, **parameters: object) -> list[Lease]:
        statement = f"SELECT {', '.join(Lease.model_fields)} FROM task_states WHERE {condition} ORDER BY position"
        return [Lease(**row) for row in self.store.execute(statement, **parameters)]
