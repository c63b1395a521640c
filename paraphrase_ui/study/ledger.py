"""A study's private tables, and its plan and participants as they are kept there."""

import secrets
import sqlite3
import time
from collections.abc import Callable, Sequence
from typing import Literal

from ontology.records import Record
from paraphrase_ui.store import Store
from paraphrase_ui.study.plan import WRITING_ROUNDS, Plan, Queued, Round, cents, price

Decision = Literal["approved", "rejected"]
Stage = Literal["quiz", "failed", "work", "done", "paid off"]

TABLES = """
CREATE TABLE IF NOT EXISTS private.facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS private.queue (position INTEGER PRIMARY KEY, dialog INTEGER UNIQUE, verify INTEGER);
CREATE TABLE IF NOT EXISTS private.participants (
    id INTEGER PRIMARY KEY, round TEXT NOT NULL, worker TEXT NOT NULL, study TEXT NOT NULL, session TEXT NOT NULL,
    consent TEXT NOT NULL, arrived REAL NOT NULL, quota INTEGER, reward INTEGER NOT NULL, bonus INTEGER NOT NULL,
    stage TEXT NOT NULL DEFAULT 'quiz', quiz_attempts INTEGER NOT NULL DEFAULT 0, passed REAL, decision TEXT,
    approval_listed INTEGER NOT NULL DEFAULT 0, bonus_listed INTEGER NOT NULL DEFAULT 0,
    UNIQUE (worker, round)
);
CREATE TABLE IF NOT EXISTS private.tasks (
    id TEXT PRIMARY KEY, participant INTEGER NOT NULL, round TEXT NOT NULL, dialog INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'leased', leased REAL NOT NULL, expires REAL NOT NULL, finished REAL,
    paraphrase TEXT,  -- the one written, or the one to verify; in a study of questions, their set
    flags TEXT NOT NULL DEFAULT '{}', decision TEXT,  -- of a rewording
    readings TEXT NOT NULL DEFAULT '{}', misread TEXT NOT NULL DEFAULT '[]'  -- of a verification
);
CREATE INDEX IF NOT EXISTS private.tasks_by_dialog ON tasks (dialog);
CREATE INDEX IF NOT EXISTS private.tasks_by_participant ON tasks (participant);
CREATE INDEX IF NOT EXISTS private.tasks_by_paraphrase ON tasks (paraphrase);
"""


class Participant(Record):
    """One worker in one round, on the terms that held when they arrived. Money is in cents."""

    id: int
    round: Round
    worker: str
    study: str
    session: str  # the platform's, which only this worker knows; empty if there is none
    consent: str  # a hash of the page agreed to
    arrived: float
    quota: int | None
    reward: int
    bonus: int
    stage: Stage
    quiz_attempts: int
    passed: float | None
    decision: Decision | None
    approval_listed: bool
    bonus_listed: int


class Ledger:
    def __init__(self, store: Store, clock: Callable[[], float] = time.time) -> None:
        self.store = store
        self.clock = clock
        store.make_tables(TABLES)

    def fact(self, name: str) -> str | None:
        rows = self.store.execute("SELECT value FROM facts WHERE name = :name", name=name)
        return str(rows[0]["value"]) if rows else None

    def set_fact(self, name: str, value: str) -> None:
        self.store.execute("INSERT OR REPLACE INTO facts VALUES (:name, :value)", name=name, value=value)

    def lasting_fact(self, name: str, first_value: str) -> str:
        self.store.execute("INSERT OR IGNORE INTO facts VALUES (:name, :value)", name=name, value=first_value)
        return self.fact(name) or first_value

    def secret(self, name: str) -> str:
        """It outlasts the server, so that a restart signs nobody out."""
        return self.lasting_fact(name, secrets.token_urlsafe(24))

    @property
    def plan(self) -> Plan | None:
        frozen = self.fact("plan")
        return Plan.model_validate_json(frozen) if frozen else None

    def queue(self) -> list[Queued]:
        rows = self.store.execute("SELECT dialog, verify FROM queue ORDER BY position")
        return [Queued(row["dialog"], bool(row["verify"])) for row in rows]

    def adopt(self, plan: Plan | None, queue: Sequence[Queued]) -> None:
        """Replaces the queue. Work already stored stays, and counts where its dialog is still queued."""
        with self.store.transaction():
            if plan:
                self.set_fact("plan", plan.model_dump_json())
            self.store.execute("DELETE FROM queue")
            for queued in queue:
                self.store.execute("INSERT INTO queue (dialog, verify) VALUES (:dialog, :verify)", **queued._asdict())
            self.store.execute(
                """UPDATE tasks SET state = 'expired' WHERE state = 'leased'
                AND dialog NOT IN (SELECT dialog FROM queue WHERE verify OR tasks.round = 'reword')"""
            )

    def participant(self, participant_id: int | None) -> Participant | None:
        return _first(self.store.execute("SELECT * FROM participants WHERE id = :id", id=participant_id))

    def participant_named(self, worker: str, round_: Round) -> Participant | None:
        statement = "SELECT * FROM participants WHERE worker = :worker AND round = :round"
        return _first(self.store.execute(statement, worker=worker, round=round_))

    def participants(self) -> list[Participant]:
        return [Participant(**row) for row in self.store.execute("SELECT * FROM participants ORDER BY id")]

    def admit(self, worker: str, round_: Round, study: str, session: str, consent: str) -> Participant | None:
        """None if the worker is in this round already."""
        plan = self.plan
        offer = price(plan, round_) if plan else None
        rows = self.store.execute(
            """INSERT OR IGNORE INTO participants
            (round, worker, study, session, consent, arrived, quota, reward, bonus)
            VALUES (:round, :worker, :study, :session, :consent, :now, :quota, :reward, :bonus) RETURNING *""",
            round=round_,
            worker=worker,
            study=study,
            session=session,
            consent=consent,
            now=self.clock(),
            quota=offer.per_worker if offer else None,
            reward=offer.reward if offer else 0,
            bonus=cents(plan.terms.bonus) if plan and round_ in WRITING_ROUNDS else 0,
        )
        return _first(rows)

    def record_quiz(self, participant: Participant, attempt: int, stage: Stage) -> None:
        """An attempt that is sent twice counts once."""
        self.store.execute(
            """UPDATE participants SET stage = :stage, quiz_attempts = :attempt, passed = :passed
            WHERE id = :id AND stage = 'quiz' AND quiz_attempts = :attempt - 1""",
            id=participant.id,
            attempt=attempt,
            stage=stage,
            passed=self.clock() if stage == "work" else None,
        )


def _first(rows: list[sqlite3.Row]) -> Participant | None:
    return Participant(**rows[0]) if rows else None
