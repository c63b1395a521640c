"""Every state, derived from what is stored whenever it is asked for. These views live in a connection, not a file."""

import sqlite3
from typing import Literal

import orjson

from paraphrase_ui.storage.proofs import Proof
from paraphrase_ui.text.debris import has_debris

# The first two are usable. So is one under `review`, but for its flagged lines, which await the requester's decision.
# One that is `pruned` failed the second round, and holds back its writer's unverified work, which is then `held`.
State = Literal["verified", "accepted", "review", "held", "pruned", "rejected", "replaced"]
USABLE = ("verified", "accepted")
PASSES = "(asked = excused OR 1.0 * agreed / (asked - excused) >= :least)"  # of a row of `verifications`
# Of a row of a view below. Format 1 did not store which lines were flagged, so there a flag holds them all.
TESTABLE = """NOT confirmed AND (state IN ('accepted', 'held')
    OR state = 'review' AND EXISTS (SELECT 1 FROM proofs WHERE proofs.paraphrase = id AND checker))"""


def is_usable_line(paraphrase: sqlite3.Row, line: int, text: str, proof: Proof | None, unread: bool) -> bool:
    """For a row of `paraphrase_states`."""
    if line in orjson.loads(paraphrase["struck"]):
        return False
    if paraphrase["state"] == "review" and not (proof and proof.checker):
        return False
    if paraphrase["source"] == "human" or (proof and proof.checker and proof.reader):
        return True
    return unread and not (paraphrase["route"] == "llm" and has_debris(text))  # version 0.1.0 accepted debris


def _counting_verification(subject: str) -> str:
    """The row of the latest whose verifier is not rejected."""
    return f"""(
        SELECT max(verifications.rowid) FROM verifications LEFT JOIN marks USING (id)
        WHERE subject = {subject} AND worker_rejected IS NOT TRUE)"""


_WRITER_FAILED = f"""EXISTS (
    SELECT 1 FROM verifications AS failure WHERE failure.writer = written.writer AND NOT failure.passed
    AND failure.rowid > coalesce((SELECT released FROM marks WHERE id = written.writer), 0)
    AND failure.rowid = {_counting_verification("failure.subject")}
    AND NOT EXISTS (SELECT 1 FROM marks WHERE id = failure.subject AND decision = 'overruled'))"""


def _writings(table: str, planned: str, doubted: str) -> str:
    """It reads no private table, so a shared corpus has the same states.

    `planned` says which rows can fill a place in a plan, and `confirmed` ones need no second round any more. A
    verifier who misread most of the template's own lines has shown nothing.
    """
    verified = "latest.passed AND 2 * latest.excused <= latest.asked"
    return f"""
    SELECT written.*, written.rowid AS position, {planned} AS planned, marks.decision, latest.id AS verification,
        iif(marks.decision IS 'overruled' OR latest.id IS NULL, '[]', latest.misread) AS struck,
        latest.passed IS TRUE OR marks.decision IS 'overruled' AS confirmed,
        CASE
            WHEN marks.withdrawn OR marks.worker_rejected OR marks.decision = 'rejected' THEN 'rejected'
            WHEN marks.replaced THEN 'replaced'
            WHEN NOT latest.passed AND marks.decision IS NOT 'overruled' THEN 'pruned'
            WHEN marks.decision IS NULL AND ({verified}) IS NOT TRUE AND {doubted} THEN 'held'
            WHEN marks.flagged AND marks.decision IS NULL THEN 'review'
            WHEN {verified} THEN 'verified'
            ELSE 'accepted'
        END AS state
    FROM {table} AS written LEFT JOIN marks USING (id)
    LEFT JOIN verifications AS latest ON latest.rowid = {_counting_verification("written.id")}"""


def last_decision(participant: str, task: str, column: str = "decision") -> str:
    """Of the latest that is not undone."""
    return f"""(
        SELECT {column} FROM decisions WHERE participant IS {participant} AND task IS {task} AND undone IS NULL
        ORDER BY decisions.id DESC LIMIT 1)"""


VIEWS = f"""
CREATE TEMP VIEW paraphrase_states AS {_writings("paraphrases", "source = 'human' AND whole", _WRITER_FAILED)};
CREATE TEMP VIEW question_set_states AS {_writings("question_sets", "TRUE", "FALSE")};
CREATE TEMP VIEW participant_states AS
    SELECT *, {last_decision("participants.id", "NULL")} AS decision FROM participants;
CREATE TEMP VIEW task_states AS
    SELECT *, rowid AS position, {last_decision("tasks.participant", "tasks.id")} AS decision FROM tasks;
"""


def dialog_progress(writings: str, first_round: bool) -> str:
    """The one group that `queue.dialog` is in. It takes `:now`, `:requeues` and the rounds `:first` and `:second`."""

    def has(condition: str) -> str:
        return f"EXISTS (SELECT 1 FROM {writings} WHERE dialog = queue.dialog AND planned AND {condition})"

    def in_hand(round_: str) -> str:
        return f"""EXISTS (
            SELECT 1 FROM tasks JOIN participant_states AS holder ON holder.id = participant
            WHERE dialog = queue.dialog AND tasks.round = {round_} AND finished IS NULL AND expires > :now
            AND ending IS NULL AND decision IS NOT 'rejected')"""

    first = f"""CASE
        WHEN {has(f"state IN {USABLE}")} THEN 'done'
        WHEN {in_hand(":first")} THEN 'in_hand'
        WHEN {has("state IN ('review', 'held')")} THEN 'waiting'
        WHEN (SELECT count(finished) FROM tasks WHERE dialog = queue.dialog AND round = :first) > :requeues
            THEN 'given_up'
        ELSE 'open' END"""
    # It has no cap of its own, so whatever the first round was paid for can be tested.
    second = f"""CASE
        WHEN {has(f"confirmed AND state IN {USABLE}")} THEN 'done'
        WHEN {in_hand(":second")} THEN 'in_hand'
        WHEN {has(TESTABLE)} THEN 'open'
        WHEN {first} = 'given_up' THEN 'given_up'
        ELSE 'waiting' END"""
    return first if first_round else second
