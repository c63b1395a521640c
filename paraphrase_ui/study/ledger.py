"""A study's private records: its plans, its participants, the requester's decisions, and payments."""

import secrets
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Literal

from pydantic import Field

from ontology.records import Record
from paraphrase_ui.storage.store import Store
from paraphrase_ui.study.plan import WRITING_ROUNDS, Plan, Queued, Round, cents, money, price

Decision = Literal["approved", "rejected", "overruled"]  # the last is of a dialog's verifier
Ending = Literal["done", "failed", "no work", "paid off"]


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
    quiz_attempts: int
    passed: float | None
    ending: Ending | None
    decision: Decision | None

    @property
    def at_quiz(self) -> bool:
        return self.passed is None and self.ending is None


class Payment(Record):
    """What one batch of lists gave one participant. Money is in cents."""

    batch: int | None = Field(description="None for a sum from store format 1, which kept no batches.")
    approval: bool = Field(description="The platform pays the reward for it.")
    reward: int
    bonus: int

    def __str__(self) -> str:
        return f"{money(self.reward + self.bonus)} in {f'batch {self.batch:03d}' if self.batch else 'earlier batches'}"


class Ledger:
    def __init__(self, store: Store, clock: Callable[[], float] = time.time) -> None:
        self.store = store
        self.clock = clock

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
        latest = self.store.execute("SELECT plan FROM plans ORDER BY id DESC LIMIT 1")
        return Plan.model_validate_json(latest[0]["plan"]) if latest else None

    def queue(self) -> list[Queued]:
        rows = self.store.execute("SELECT dialog, verify FROM queue ORDER BY position")
        return [Queued(row["dialog"], bool(row["verify"])) for row in rows]

    def adopt(self, plan: Plan | None, queue: Sequence[Queued]) -> None:
        """Replaces the queue. Work already stored stays, and counts where its dialog is still queued."""
        with self.store.transaction():
            if plan:
                statement = "INSERT INTO plans (plan, made) VALUES (:plan, :now)"
                self.store.execute(statement, plan=plan.model_dump_json(), now=self.clock())
            self.store.execute("DELETE FROM queue")
            for queued in queue:
                self.store.execute("INSERT INTO queue (dialog, verify) VALUES (:dialog, :verify)", **queued._asdict())

    def participant(self, participant_id: int | None) -> Participant | None:
        return _first(self.store.execute("SELECT * FROM participant_states WHERE id = :id", id=participant_id))

    def participant_named(self, worker: str, round_: Round) -> Participant | None:
        statement = "SELECT * FROM participant_states WHERE worker = :worker AND round = :round"
        return _first(self.store.execute(statement, worker=worker, round=round_))

    def participants(self) -> list[Participant]:
        return [Participant(**row) for row in self.store.execute("SELECT * FROM participant_states ORDER BY id")]

    def admit(self, worker: str, round_: Round, study: str, session: str, consent: str) -> Participant | None:
        """None if the worker is in this round already."""
        plan = self.plan
        offer = price(plan, round_) if plan else None
        rows = self.store.execute(
            """INSERT OR IGNORE INTO participants
            (round, worker, study, session, consent, arrived, quota, reward, bonus)
            VALUES (:round, :worker, :study, :session, :consent, :now, :quota, :reward, :bonus) RETURNING id""",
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
        return self.participant(rows[0]["id"]) if rows else None

    def record_quiz(self, participant: Participant, attempt: int, passed: bool, last: bool = False) -> None:
        """An attempt that is sent twice counts once."""
        self.store.execute(
            """UPDATE participants SET quiz_attempts = :attempt, passed = :passed, ending = :ending
            WHERE id = :id AND passed IS NULL AND ending IS NULL AND quiz_attempts = :attempt - 1""",
            id=participant.id,
            attempt=attempt,
            passed=self.clock() if passed else None,
            ending="failed" if last and not passed else None,
        )

    def end(self, participant_id: int, ending: Ending) -> None:
        """The first ending is final."""
        statement = "UPDATE participants SET ending = :ending WHERE id = :id AND ending IS NULL"
        self.store.execute(statement, id=participant_id, ending=ending)

    def record_decision(
        self, participant_id: int | None, task_id: str | None, decision: Decision, up_to: int | None = None
    ) -> None:
        self.store.execute(
            """INSERT INTO decisions (participant, task, decision, made, up_to)
            VALUES (:id, :task, :decision, :now, :up_to)""",
            up_to=up_to,
            id=participant_id,
            task=task_id,
            decision=decision,
            now=self.clock(),
        )

    def record_undo(self, participant_id: int | None, task_id: str | None) -> None:
        """The decision before the latest holds again."""
        self.store.execute(
            """UPDATE decisions SET undone = :now
            WHERE id = (SELECT max(id) FROM decisions WHERE participant IS :id AND task IS :task AND undone IS NULL)""",
            id=participant_id,
            task=task_id,
            now=self.clock(),
        )

    def record_payment(self, participant_id: int, batch: int, approval: bool, bonus: int) -> None:
        self.store.execute(
            "INSERT INTO payments VALUES (:id, :batch, :approval, :bonus, :now)",
            id=participant_id,
            batch=batch,
            approval=approval,
            bonus=bonus,
            now=self.clock(),
        )

    def payments(self) -> defaultdict[int, list[Payment]]:
        """By participant."""
        paid = defaultdict(list)
        for participant, batch, approval, reward, bonus in self.store.execute(
            """SELECT participant, batch, approval, approval * reward, payments.bonus
            FROM payments JOIN participants ON id = participant ORDER BY payments.rowid"""
        ):
            paid[participant].append(Payment(batch=batch, approval=approval, reward=reward, bonus=bonus))
        return paid


def _first(rows: list[sqlite3.Row]) -> Participant | None:
    return Participant(**rows[0]) if rows else None
