"""Every state, derived from what is stored whenever it is asked for. These views live in a connection, not a file."""

import sqlite3
from typing import Literal

import orjson

from paraphrase_ui.storage.proofs import Proof
from paraphrase_ui.text.debris import has_debris

# Only the first two are usable. `review` awaits the requester's decision, and `pruned` failed the second round.
State = Literal["verified", "accepted", "review", "pruned", "rejected", "replaced"]
USABLE = ("verified", "accepted")


def is_usable_line(paraphrase: sqlite3.Row, line: int, text: str, proof: Proof | None, unread: bool) -> bool:
    """For a row of `paraphrase_states`."""
    if line in orjson.loads(paraphrase["struck"]):
        return False
    if paraphrase["source"] == "human" or (proof and proof.checker and proof.reader):
        return True
    return unread and not (paraphrase["route"] == "llm" and has_debris(text))  # version 0.1.0 accepted debris


def _writings(table: str, planned: str) -> str:
    """It reads no private table, so a shared corpus has the same states. The latest verification counts.

    `planned` says which rows can fill a place in a plan, and `confirmed` ones need no second round any more.
    """
    return f"""
    SELECT written.*, written.rowid AS position, {planned} AS planned, marks.decision, latest.id AS verification,
        iif(marks.decision IS 'overruled' OR latest.id IS NULL, '[]', latest.misread) AS struck,
        latest.passed IS TRUE OR marks.decision IS 'overruled' AS confirmed,
        CASE
            WHEN marks.withdrawn OR marks.worker_rejected OR marks.decision = 'rejected' THEN 'rejected'
            WHEN marks.replaced THEN 'replaced'
            WHEN marks.flagged AND marks.decision IS NULL THEN 'review'
            WHEN latest.passed THEN 'verified'
            WHEN latest.id IS NULL OR marks.decision = 'overruled' THEN 'accepted'
            ELSE 'pruned'
        END AS state
    FROM {table} AS written LEFT JOIN marks USING (id)
    LEFT JOIN verifications AS latest ON latest.rowid = (
        SELECT max(verifications.rowid) FROM verifications LEFT JOIN marks USING (id)
        WHERE subject = written.id AND worker_rejected IS NOT TRUE)"""


def _decision(participant: str, task: str) -> str:
    """The latest that is not undone."""
    return f"""(
        SELECT decision FROM decisions WHERE participant = {participant} AND task IS {task} AND undone IS NULL
        ORDER BY decisions.id DESC LIMIT 1)"""


VIEWS = f"""
CREATE TEMP VIEW paraphrase_states AS {_writings("paraphrases", "source = 'human' AND whole")};
CREATE TEMP VIEW question_set_states AS {_writings("question_sets", "TRUE")};
CREATE TEMP VIEW participant_states AS SELECT *, {_decision("participants.id", "NULL")} AS decision FROM participants;
CREATE TEMP VIEW task_states AS
    SELECT *, rowid AS position, {_decision("tasks.participant", "tasks.id")} AS decision FROM tasks;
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
        WHEN {has("state = 'review'")} THEN 'waiting'
        WHEN (SELECT count(finished) FROM tasks WHERE dialog = queue.dialog AND round = :first) > :requeues
            THEN 'given_up'
        ELSE 'open' END"""
    # It has no cap of its own, so whatever the first round was paid for can be tested.
    second = f"""CASE
        WHEN {has(f"confirmed AND state IN {USABLE}")} THEN 'done'
        WHEN {in_hand(":second")} THEN 'in_hand'
        WHEN {has("state = 'accepted'")} THEN 'open'
        WHEN {first} = 'given_up' THEN 'given_up'
        ELSE 'waiting' END"""
    return first if first_round else second
