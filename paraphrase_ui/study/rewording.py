"""A study of paraphrases: which dialogs are open, storing both rounds, and what becomes of each paraphrase."""

import sqlite3
from collections.abc import Mapping, Sequence

import orjson

from paraphrase_ui.store import Paraphrase
from paraphrase_ui.study.ledger import Decision, Participant
from paraphrase_ui.study.plan import REWORDING, Round
from paraphrase_ui.study.verification import Reading, agrees, questions
from paraphrase_ui.study.work import FREE, Agreement, AlreadyWritten, Lease, Work

OPEN_WORK: dict[Round, str] = {
    "reword": f"""
        SELECT dialog, NULL AS paraphrase FROM queue
        WHERE NOT EXISTS (
            SELECT 1 FROM paraphrases
            WHERE dialog = queue.dialog AND source = 'human' AND state IN ('verified', 'accepted', 'review')
            AND NOT EXISTS (SELECT 1 FROM json_tree(texts) WHERE type = 'null'))  -- an import may lack lines
        AND {FREE} ORDER BY position""",
    "verify": f"""
        SELECT queue.dialog, written.id AS paraphrase FROM queue JOIN paraphrases AS written USING (dialog)
        WHERE verify AND source = 'human' AND written.state = 'accepted'
        AND NOT EXISTS (SELECT 1 FROM paraphrases WHERE dialog = queue.dialog AND state = 'verified')
        AND NOT EXISTS (SELECT 1 FROM tasks WHERE paraphrase = written.id AND decision = 'restored')
        AND NOT EXISTS (SELECT 1 FROM authors WHERE paraphrase = written.id AND worker = :worker)
        AND {FREE} ORDER BY position, written.rowid""",
}


class RewordingWork(Work):
    job = REWORDING
    open_queries = OPEN_WORK

    def store_rewording(
        self, participant: Participant, task: Lease, paraphrase: Paraphrase, flags: Mapping[int, str]
    ) -> None:
        with self.store.transaction():
            if self._close(participant, task):
                if not self.store.add(paraphrase, participant.worker):
                    raise AlreadyWritten
                self.store.execute(
                    "UPDATE tasks SET paraphrase = :paraphrase, flags = :flags WHERE id = :id",
                    id=task.id,
                    paraphrase=paraphrase.id,
                    flags=_json(flags),
                )
                self._settle(paraphrase.id)

    def store_readings(self, participant: Participant, task: Lease, readings: Mapping[int, Reading]) -> None:
        lines = self.materials(task.dialog).lines
        misread = [number for number in sorted(readings) if not agrees(readings[number], lines[number].utterance)]
        with self.store.transaction():
            if self._close(participant, task) and task.paraphrase:
                self.store.execute(
                    "UPDATE tasks SET readings = :readings, misread = :misread WHERE id = :id",
                    id=task.id,
                    readings=_json({number: reading.model_dump() for number, reading in readings.items()}),
                    misread=_json(misread),
                )
                self._settle(task.paraphrase)

    def decide_on_rewording(self, task: Lease, decision: Decision) -> None:
        with self.store.transaction():
            verification = self.verification(task.paraphrase or "")
            overrules = decision == "approved" and verification is not None and verification.misread
            self.decide_on_task(task, "restored" if overrules else decision)

    def verification(self, paraphrase_id: str) -> Lease | None:
        """The latest that counts."""
        found = self._tasks(
            """paraphrase = :id AND round = 'verify' AND state = 'done'
            AND (SELECT decision FROM participants WHERE id = participant) IS NOT 'rejected'""",
            id=paraphrase_id,
        )
        return found[-1] if found else None

    def written(self) -> list[sqlite3.Row]:
        return self.store.execute("SELECT id, dialog, state FROM paraphrases WHERE source = 'human'")

    def agreements(self, tasks: Sequence[Lease]) -> dict[str, Agreement]:
        return {task.id: Agreement(agreed=task.agreed, asked=len(task.readings)) for task in tasks if task.readings}

    def _next(self, participant: Participant) -> sqlite3.Row | None:
        while found := super()._next(participant):
            dialog, paraphrase = found
            if paraphrase is None or questions(self.materials(dialog), self.store.written(paraphrase).texts):
                return found
            # Each pass takes a dialog with nothing to ask out of the round, so the loop ends.
            self.store.execute("UPDATE queue SET verify = FALSE WHERE dialog = :dialog", dialog=dialog)
        return None

    def _settle(self, paraphrase_id: str) -> None:
        writing = next(iter(self._tasks("paraphrase = :id AND round = 'reword'", id=paraphrase_id)), None)
        verification = self.verification(paraphrase_id)
        if writing and self._is_rejected(writing):
            self.store.judge(paraphrase_id, "rejected")
        elif writing and writing.flags and writing.decision is None:
            self.store.judge(paraphrase_id, "review")
        elif verification is None or (writing and writing.decision == "restored"):
            self.store.judge(paraphrase_id, "accepted")
        elif verification.agreed / len(verification.readings) < self.rules.agreement:
            self.store.judge(paraphrase_id, "pruned")
        else:
            self.store.judge(paraphrase_id, "verified", verification.misread)


def _json(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_NON_STR_KEYS).decode()
