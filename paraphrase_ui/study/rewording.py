"""A study of paraphrases: storing both rounds."""

import sqlite3
from collections.abc import Mapping

import orjson

from paraphrase_ui.storage.store import Paraphrase, Verification
from paraphrase_ui.study.plan import REWORDING, Round, Rules
from paraphrase_ui.study.verification import Reading, agrees, questions
from paraphrase_ui.study.work import AlreadyWritten, Lease, Work


class RewordingWork(Work):
    job = REWORDING
    view = "paraphrase_states"

    def store_rewording(self, task: Lease, paraphrase: Paraphrase, flags: Mapping[int, str]) -> None:
        with self.store.transaction():
            closed = self._close(task, paraphrase=paraphrase.id, flags=_json(flags))
            if closed and not self.store.add(paraphrase, self._current(task.participant).worker):
                raise AlreadyWritten

    def store_readings(self, task: Lease, readings: Mapping[int, Reading]) -> None:
        lines = self.materials(task.dialog).lines
        misread = tuple(number for number in sorted(readings) if not agrees(readings[number], lines[number].utterance))
        agreed, asked = len(readings) - len(misread), len(readings)
        with self.store.transaction():
            given = _json({number: reading.model_dump() for number, reading in readings.items()})
            if self._close(task, readings=given) and task.paraphrase:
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

    def _judge_again(self, rules: Rules) -> None:
        self.store.execute(
            """UPDATE verifications SET passed = 1.0 * agreed / asked >= :least
            WHERE asked AND subject IN (SELECT id FROM paraphrases)""",
            least=rules.agreement,
        )


def _json(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_NON_STR_KEYS).decode()
