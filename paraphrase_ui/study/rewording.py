"""A study of paraphrases: storing both rounds."""

import sqlite3
from collections.abc import Mapping, Sequence

from pydantic import TypeAdapter

from paraphrase_ui.storage.store import Paraphrase, Verification
from paraphrase_ui.study.plan import REWORDING, Plan, Queued, Round
from paraphrase_ui.study.verification import Reading, agrees, questions
from paraphrase_ui.study.work import AlreadyWritten, Lease, Work

_FLAGS = TypeAdapter(dict[int, str])
_READINGS = TypeAdapter(dict[int, Reading])


class RewordingWork(Work):
    job = REWORDING
    view = "paraphrase_states"

    def store_rewording(self, task: Lease, paraphrase: Paraphrase, flags: Mapping[int, str]) -> None:
        with self.store.transaction():
            closed = self._close(task, paraphrase=paraphrase.id, flags=_FLAGS.dump_json(dict(flags)).decode())
            if closed and not self.store.add(paraphrase, self._current(task.participant).worker):
                raise AlreadyWritten

    def store_readings(self, task: Lease, readings: Mapping[int, Reading]) -> None:
        lines = self.materials(task.dialog).lines
        misread = tuple(number for number in sorted(readings) if not agrees(readings[number], lines[number].utterance))
        agreed, asked = len(readings) - len(misread), len(readings)
        with self.store.transaction():
            if self._close(task, readings=_READINGS.dump_json(dict(readings)).decode()) and task.paraphrase:
                passed = agreed / asked >= self.rules.agreement
                self.store.put_verification(Verification(task.id, task.paraphrase, agreed, asked, passed, misread))

    def next_open(self, round_: Round, worker: str) -> sqlite3.Row | None:
        while found := super().next_open(round_, worker):
            dialog, paraphrase = found
            if paraphrase is None or questions(self.materials(dialog), self.store.written(paraphrase).texts):
                return found
            # Each pass takes a dialog with no picture or no object out of the round, so the loop ends.
            self.store.execute("UPDATE queue SET verify = FALSE WHERE dialog = :dialog", dialog=dialog)
        return None

    def readings(self, task_id: str) -> dict[int, Reading]:
        """Empty for a verification of another study."""
        rows = self.store.execute("SELECT readings FROM tasks WHERE id = :id", id=task_id)
        return _READINGS.validate_json(rows[0]["readings"]) if rows else {}

    def adopt(self, plan: Plan, queue: Sequence[Queued]) -> None:
        with self.store.transaction():
            self.ledger.adopt(plan, queue)
            self.store.execute(
                """UPDATE verifications SET passed = 1.0 * agreed / asked >= :least
                WHERE asked AND subject IN (SELECT id FROM paraphrases)""",
                least=plan.terms.agreement,
            )
