"""A study of questions: which dialogs are open, the text that each task shows, and storing both rounds."""

import sqlite3
from collections.abc import Sequence

from ontology.questions import Kind, Passage, passage_of
from paraphrase_ui.questions.rules import Response
from paraphrase_ui.questions.sets import TABLES, QuestionSets
from paraphrase_ui.store import Store
from paraphrase_ui.study.ledger import Ledger, Participant
from paraphrase_ui.study.materials import Materials, by_line
from paraphrase_ui.study.plan import QUESTIONS, Plan, Queued, Round
from paraphrase_ui.study.work import FREE, Agreement, Lease, Work
from paraphrase_ui.tasks import dialog_key

OPEN_WORK: dict[Round, str] = {
    "ask": f"""
        SELECT dialog, NULL AS paraphrase FROM queue
        WHERE NOT EXISTS (SELECT 1 FROM question_sets WHERE dialog = queue.dialog AND state IN ('verified', 'accepted'))
        AND {FREE} ORDER BY position""",
    "answer": f"""
        SELECT queue.dialog, asked.id AS paraphrase FROM queue JOIN question_sets AS asked USING (dialog)
        WHERE asked.state = 'accepted'
        AND NOT EXISTS (SELECT 1 FROM question_sets WHERE dialog = queue.dialog AND state = 'verified')
        AND {FREE} ORDER BY position, asked.rowid""",
}


class QuestionWork(Work):
    job = QUESTIONS
    open_queries = OPEN_WORK

    def __init__(self, ledger: Ledger, materials: Materials, paraphrases: Store) -> None:
        """`paraphrases` holds the dialogs' words. It is the ledger's own store, except in a dry run."""
        super().__init__(ledger, materials)
        self.store.make_tables(TABLES)
        self.sets = QuestionSets(self.store)
        self._paraphrases = paraphrases

    def passage(self, task: Lease) -> Passage:
        """Fixed when it is first shown, so that a paraphrase which arrives meanwhile moves no answer."""
        if task.paraphrase:
            return self.sets.get(task.paraphrase).passage
        name = f"passage of {task.id}"
        shown = self.ledger.fact(name) or self.ledger.lasting_fact(name, self._worded(task.dialog).model_dump_json())
        return Passage.model_validate_json(shown)

    def store_questions(self, participant: Participant, task: Lease, passage: Passage) -> None:
        key = dialog_key(self.materials(task.dialog).dialog)
        with self.store.transaction():
            if self._close(participant, task):
                self.sets.add(task.id, key, task.dialog, passage)
                self.store.execute("UPDATE tasks SET paraphrase = id WHERE id = :id", id=task.id)

    def store_responses(self, participant: Participant, task: Lease, responses: dict[Kind, Response]) -> None:
        with self.store.transaction():
            if self._close(participant, task) and task.paraphrase:
                self.sets.add_reply(task.id, task.paraphrase, responses)
                self._settle(task.paraphrase)

    def adopt(self, plan: Plan, queue: Sequence[Queued]) -> None:
        """Stored questions are judged again, by the new thresholds."""
        with self.store.transaction():
            super().adopt(plan, queue)
            for row in self.written():
                self._settle(row["id"])

    def written(self) -> list[sqlite3.Row]:
        return self.store.execute("SELECT id, dialog, state FROM question_sets")

    def agreements(self, tasks: Sequence[Lease]) -> dict[str, Agreement]:
        return {
            task_id: Agreement(agreed=sum(bool(each.agreeing) for each in outcomes), asked=len(outcomes))
            for task_id, outcomes in self.sets.outcomes().items()
        }

    def _settle(self, set_id: str) -> None:
        tasks = self._tasks("paraphrase = :id", id=set_id)
        self.sets.judge(set_id, self.rules, {task.id: self._is_rejected(task) for task in tasks})

    def _worded(self, dialog_id: int) -> Passage:
        """As in an export, each line comes from the best paraphrase that has it."""
        dialog = self.materials(dialog_id).dialog
        passage = passage_of(dialog)
        usable = self._paraphrases.usable(dialog_key(dialog)) if self.rules.text == "best" else []
        versions = zip(*(by_line(each.texts) for each in usable), (line.text for line in passage.lines), strict=True)
        lines = (
            line.model_copy(update={"text": next(filter(None, texts), "")})
            for line, texts in zip(passage.lines, versions, strict=True)
        )
        return Passage(title=passage.title, lines=tuple(lines))
