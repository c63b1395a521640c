"""A study of paraphrases: storing both rounds, and decisions on writers and on imported work."""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from pydantic import TypeAdapter

from paraphrase_ui.storage.states import PASSES, last_decision
from paraphrase_ui.storage.store import Paraphrase, Verification
from paraphrase_ui.study.ledger import Decision
from paraphrase_ui.study.plan import REWORDING, Plan, Queued, Round
from paraphrase_ui.study.verification import Reading, asked_lines, lines_in_doubt, outcome_of
from paraphrase_ui.study.work import AlreadyWritten, DecisionRefused, Lease, Work

_FLAGS = TypeAdapter(dict[int, str])
_READINGS = TypeAdapter(dict[int, Reading])


class DoubtedWriter(NamedTuple):
    """One whose work has failed a verification, or did until that was overruled."""

    id: str
    name: str  # empty for unnamed imports, and for the writers of another's study
    failed: int
    held: int
    released: int | None


class RewordingWork(Work):
    job = REWORDING
    view = "paraphrase_states"

    def store_rewording(self, task: Lease, paraphrase: Paraphrase, flags: Mapping[int, str]) -> None:
        with self.store.transaction():
            closed = self._close(task, paraphrase=paraphrase.id, flags=_FLAGS.dump_json(dict(flags)).decode())
            if closed and not self.store.add(paraphrase, self._current(task.participant).worker):
                raise AlreadyWritten

    def store_readings(self, task: Lease, readings: Mapping[int, Reading]) -> None:
        """The first that are sent stand. The task stays open while any line needs a second look."""
        with self.store.transaction():
            statement = "UPDATE tasks SET readings = :readings WHERE id = :id AND readings = '{}'"
            self.store.execute(statement, id=task.id, readings=_READINGS.dump_json(dict(readings)).decode())
            if not self.second_look(task):
                self.store_second_look(task, {})

    def second_look(self, task: Lease) -> list[int]:
        """The lines that the verifier is to read again, in the template's words."""
        return lines_in_doubt(self.readings(task.id), self.materials(task.dialog))

    def store_second_look(self, task: Lease, of_templates: Mapping[int, Reading]) -> None:
        with self.store.transaction():
            if self._close(task, second_look=_READINGS.dump_json(dict(of_templates)).decode()) and task.paraphrase:
                readings = self.readings(task.id)
                agreed, excused, struck = outcome_of(readings, of_templates, self.materials(task.dialog))
                verification = Verification(task.id, task.paraphrase, agreed, len(readings), False, struck, excused)
                self.store.put_verification(verification)
                statement = f"UPDATE verifications SET passed = {PASSES} WHERE id = :id"
                self.store.execute(statement, id=task.id, least=self.rules.agreement)

    def next_open(self, round_: Round, worker: str) -> sqlite3.Row | None:
        while found := super().next_open(round_, worker):
            dialog, paraphrase = found
            if paraphrase is None or asked_lines(self.materials(dialog), self.store.written(paraphrase).texts):
                return found
            # Each pass takes a dialog with no picture out of the round, so the loop ends.
            self.store.execute("UPDATE queue SET verify = FALSE WHERE dialog = :dialog", dialog=dialog)
        return None

    def readings(self, task_id: str, look: Literal["readings", "second_look"] = "readings") -> dict[int, Reading]:
        """Empty for a verification of another study."""
        rows = self.store.execute(f"SELECT {look} FROM tasks WHERE id = :id", id=task_id)
        return _READINGS.validate_json(rows[0][0]) if rows else {}

    def adopt(self, plan: Plan, queue: Sequence[Queued]) -> None:
        with self.store.transaction():
            self.ledger.adopt(plan, queue)
            self.store.execute(
                f"UPDATE verifications SET passed = {PASSES} WHERE asked AND subject IN (SELECT id FROM paraphrases)",
                least=plan.terms.agreement,
            )

    def doubted_writers(self) -> list[DoubtedWriter]:
        rows = self.store.execute(
            """SELECT writer, coalesce((SELECT worker FROM pen_names WHERE writer = written.writer), ''),
                sum(verification IN (SELECT id FROM verifications WHERE NOT passed) IS TRUE),
                sum(state = 'held') AS held, (SELECT released FROM marks WHERE id = writer)
            FROM paraphrase_states AS written WHERE writer IN (SELECT writer FROM verifications WHERE NOT passed)
            GROUP BY writer ORDER BY held DESC, min(position)"""
        )
        return [DoubtedWriter(*row) for row in rows]

    def release(self, writer: str, undo: int | None = None) -> None:
        """Lets a writer's held work go, until another of their dialogs fails. `undo` is the `released` to take back."""
        with self.store.transaction():
            found = next((each for each in self.doubted_writers() if each.id == writer), None)
            if undo is None and found and found.held:
                up_to = self.store.execute("SELECT max(rowid) FROM verifications")[0][0]
                self.ledger.record_decision(None, writer, "approved", up_to)
            elif undo is not None and undo == self._standing(writer, "up_to"):
                self.ledger.record_undo(None, writer)
            self.store.mark(writer, released=self._standing(writer, "up_to"))

    def decide_on_import(self, paraphrase_id: str, decision: Decision, undo: bool = False) -> None:
        """As `decide`, for a paraphrase that no task of this study wrote."""
        with self.store.transaction():
            if self._tasks("paraphrase = :id AND round = 'reword'", id=paraphrase_id):
                raise DecisionRefused("This dialog was written on the site. Decide on it from its worker's page.")
            holds = self._standing(paraphrase_id, "decision") == decision
            if undo and holds:
                self.ledger.record_undo(None, paraphrase_id)
            elif not undo and not holds:
                self._check_overruling(paraphrase_id, decision)
                self.ledger.record_decision(None, paraphrase_id, decision)
            else:
                return
            self.store.mark(paraphrase_id, decision=self._standing(paraphrase_id, "decision"))

    def _standing(self, subject: str, column: str) -> str | int | None:
        found: str | int | None = self.store.execute(f"SELECT {last_decision('NULL', ':id', column)}", id=subject)[0][0]
        return found
