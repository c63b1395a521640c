"""Collected questions, in the store's file that travels with the corpus. Nothing here names a worker."""

from collections import Counter
from collections.abc import Iterator

from pydantic import Json, TypeAdapter

from ontology.questions import Kind, Passage
from ontology.records import Record
from paraphrase_ui.questions.pruning import Outcome, QuestionFigures, kept_questions, outcome_of, question_figures
from paraphrase_ui.questions.rules import Response
from paraphrase_ui.storage.states import State
from paraphrase_ui.storage.store import Store, Verification
from paraphrase_ui.study.plan import Rules

_SETS = "SELECT id, key, dialog, passage, state, verification AS reply FROM question_set_states"
_RESPONSES = TypeAdapter(dict[Kind, Response])
_OUTCOMES = TypeAdapter(dict[Kind, Outcome])


class QuestionSet(Record):
    """One worker's questions about one dialog. It is `accepted` until answered, then `verified` if any is kept."""

    id: str
    key: str
    dialog: int
    passage: Json[Passage]
    state: State
    reply: str | None  # the one that counts


class Reply(Record):
    """One worker's responses to a set."""

    id: str
    question_set: str
    responses: Json[dict[Kind, Response]]
    outcomes: Json[dict[Kind, Outcome]]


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

    def put_reply(self, reply_id: str, set_id: str, responses: dict[Kind, Response], rules: Rules) -> None:
        """With what these thresholds make of it."""
        outcomes = {q.kind: outcome_of(q, responses[q.kind], rules) for q in self.get(set_id).passage.questions}
        self.store.execute(
            """INSERT INTO question_replies VALUES (:id, :set_id, :responses, :outcomes)
            ON CONFLICT DO UPDATE SET outcomes = :outcomes""",
            id=reply_id,
            set_id=set_id,
            responses=_RESPONSES.dump_json(responses).decode(),
            outcomes=_OUTCOMES.dump_json(outcomes).decode(),
        )
        agreed = sum(bool(each.agreeing) for each in outcomes.values())
        passed = any(each.fate == "kept" for each in outcomes.values())
        self.store.put_verification(Verification(reply_id, set_id, agreed, len(outcomes), passed))

    def get(self, set_id: str | None) -> QuestionSet:
        return QuestionSet(**self.store.execute(f"{_SETS} WHERE id = :id", id=set_id)[0])

    def reply(self, reply_id: str | None) -> Reply:
        return Reply(**self.store.execute("SELECT * FROM question_replies WHERE id = :id", id=reply_id)[0])

    def figures(self) -> QuestionFigures:
        rows = self.store.execute(
            """SELECT json_array_length(passage, '$.questions') AS asked, coalesce(outcomes, '{}') AS outcomes
            FROM question_set_states LEFT JOIN question_replies ON question_replies.id = verification
            WHERE state != 'rejected'"""
        )
        outcomes = [each for row in rows for each in _OUTCOMES.validate_json(row["outcomes"]).values()]
        return question_figures(sum(row["asked"] for row in rows), outcomes)

    def dialogs_with_kept(self) -> Counter[int]:
        """With the number of such sets."""
        rows = self.store.execute("SELECT dialog FROM question_set_states WHERE state = 'verified'")
        return Counter(row["dialog"] for row in rows)

    def kept(self, dialog: int, key: str) -> Iterator[Passage]:
        """A passage for each set. Its title counts the dialog's earlier sets too, so that no decision changes an id."""
        statement = f"{_SETS} WHERE dialog = :dialog AND key = :key ORDER BY position"
        for number, row in enumerate(self.store.execute(statement, dialog=dialog, key=key), 1):
            if row["state"] == "verified":
                passage, reply = QuestionSet(**row).passage, self.reply(row["reply"])
                title = f"{passage.title}_set{number}"
                questions = (
                    kept
                    for asked in passage.questions
                    for kept in kept_questions(title, asked, reply.responses[asked.kind], reply.outcomes[asked.kind])
                )
                yield Passage(title=title, lines=passage.lines, questions=tuple(questions))
