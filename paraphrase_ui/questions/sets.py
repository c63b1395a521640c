"""Collected questions, in the store's file that travels with the corpus. Nothing here names a worker."""

from collections.abc import Iterator, Mapping

from pydantic import Json, TypeAdapter

from ontology.questions import Kind, Passage
from ontology.records import Record
from paraphrase_ui.questions.pruning import Outcome, QuestionFigures, kept_questions, outcome_of, question_figures
from paraphrase_ui.questions.rules import Response
from paraphrase_ui.store import State, Store
from paraphrase_ui.study.plan import Rules

# A row's id is that of the task which made it: a random name that means something only in the private ledger.
TABLES = """
CREATE TABLE IF NOT EXISTS question_sets (
    id TEXT PRIMARY KEY, key TEXT NOT NULL, dialog INTEGER NOT NULL,
    passage TEXT NOT NULL,  -- the text as the asker saw it, with their questions
    state TEXT NOT NULL DEFAULT 'accepted',
    reply TEXT  -- the one that counts
);
CREATE TABLE IF NOT EXISTS question_replies (
    id TEXT PRIMARY KEY, question_set TEXT NOT NULL, responses TEXT NOT NULL,
    outcomes TEXT NOT NULL DEFAULT '{}', rejected INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS question_sets_by_dialog ON question_sets (dialog);
CREATE INDEX IF NOT EXISTS question_replies_by_set ON question_replies (question_set);
"""
_RESPONSES = TypeAdapter(dict[Kind, Response])
_OUTCOMES = TypeAdapter(dict[Kind, Outcome])


class QuestionSet(Record):
    """One worker's questions about one dialog. It is `accepted` until answered, then `verified` if any is kept."""

    id: str
    key: str
    dialog: int
    passage: Json[Passage]
    state: State
    reply: str | None


class Reply(Record):
    """One worker's responses to a set."""

    id: str
    question_set: str
    responses: Json[dict[Kind, Response]]
    outcomes: Json[dict[Kind, Outcome]]
    rejected: bool


class QuestionSets:
    def __init__(self, store: Store) -> None:
        self.store = store

    def add(self, set_id: str, key: str, dialog: int, passage: Passage) -> None:
        self.store.execute(
            "INSERT INTO question_sets (id, key, dialog, passage) VALUES (:id, :key, :dialog, :passage)",
            id=set_id,
            key=key,
            dialog=dialog,
            passage=passage.model_dump_json(),
        )

    def add_reply(self, reply_id: str, set_id: str, responses: dict[Kind, Response]) -> None:
        self.store.execute(
            "INSERT INTO question_replies (id, question_set, responses) VALUES (:id, :set_id, :responses)",
            id=reply_id,
            set_id=set_id,
            responses=_RESPONSES.dump_json(responses).decode(),
        )

    def get(self, set_id: str | None) -> QuestionSet:
        return QuestionSet(**self.store.execute("SELECT * FROM question_sets WHERE id = :id", id=set_id)[0])

    def replies(self, set_id: str) -> dict[str, Reply]:
        rows = self.store.execute("SELECT * FROM question_replies WHERE question_set = :id ORDER BY rowid", id=set_id)
        return {row["id"]: Reply(**row) for row in rows}

    def judge(self, set_id: str, rules: Rules, rejected: Mapping[str, bool]) -> None:
        """`rejected` is by the id of the set or a reply. One that it lacks is another study's, and stays as it is."""
        asked, state, counting = self.get(set_id), "accepted", None
        for reply in self.replies(set_id).values():
            outcomes = {q.kind: outcome_of(q, reply.responses[q.kind], rules) for q in asked.passage.questions}
            set_aside = rejected.get(reply.id, reply.rejected)
            self.store.execute(
                "UPDATE question_replies SET outcomes = :outcomes, rejected = :rejected WHERE id = :id",
                id=reply.id,
                outcomes=_OUTCOMES.dump_json(outcomes).decode(),
                rejected=set_aside,
            )
            if not set_aside:
                state = "verified" if any(each.fate == "kept" for each in outcomes.values()) else "pruned"
                counting = reply.id
        self.store.execute(
            "UPDATE question_sets SET state = :state, reply = :reply WHERE id = :id",
            id=set_id,
            state="rejected" if rejected.get(set_id, asked.state == "rejected") else state,
            reply=counting,
        )

    def outcomes(self) -> dict[str, list[Outcome]]:
        """By the reply's id."""
        rows = self.store.execute("SELECT id, outcomes FROM question_replies")
        return {row["id"]: list(_OUTCOMES.validate_json(row["outcomes"]).values()) for row in rows}

    def figures(self) -> QuestionFigures:
        rows = self.store.execute(
            """SELECT json_array_length(passage, '$.questions') AS asked, coalesce(outcomes, '{}') AS outcomes
            FROM question_sets LEFT JOIN question_replies ON question_replies.id = reply WHERE state != 'rejected'"""
        )
        outcomes = [each for row in rows for each in _OUTCOMES.validate_json(row["outcomes"]).values()]
        return question_figures(sum(row["asked"] for row in rows), outcomes)

    def dialogs_with_kept(self) -> set[int]:
        if not self.store.execute("SELECT 1 FROM sqlite_master WHERE name = 'question_sets'"):
            return set()
        return {
            row["dialog"] for row in self.store.execute("SELECT dialog FROM question_sets WHERE state = 'verified'")
        }

    def kept(self, dialog: int, key: str) -> Iterator[Passage]:
        """A passage for each set. Its title counts the dialog's earlier sets too, so that no decision changes an id."""
        statement = "SELECT * FROM question_sets WHERE dialog = :dialog AND key = :key ORDER BY rowid"
        for number, row in enumerate(self.store.execute(statement, dialog=dialog, key=key), 1):
            if row["state"] == "verified":
                passage, reply = QuestionSet(**row).passage, self.replies(row["id"])[row["reply"]]
                title = f"{passage.title}_set{number}"
                questions = (
                    kept
                    for asked in passage.questions
                    for kept in kept_questions(title, asked, reply.responses[asked.kind], reply.outcomes[asked.kind])
                )
                yield Passage(title=title, lines=passage.lines, questions=tuple(questions))
