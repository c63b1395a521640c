"""A study of questions: the text that each task shows, and storing both rounds."""

from collections.abc import Sequence

from ontology.questions import Kind, Passage, passage_of
from paraphrase_ui.questions.rules import Response
from paraphrase_ui.questions.sets import QuestionSets
from paraphrase_ui.storage.store import Store, best_lines
from paraphrase_ui.study.ledger import Ledger
from paraphrase_ui.study.materials import Materials
from paraphrase_ui.study.plan import QUESTIONS, Plan, Queued
from paraphrase_ui.study.work import Lease, Work
from paraphrase_ui.tasks import dialog_key


class QuestionWork(Work):
    job = QUESTIONS
    view = "question_set_states"

    def __init__(self, ledger: Ledger, materials: Materials, paraphrases: Store) -> None:
        """`paraphrases` holds the dialogs' words. It is the ledger's own store, except in a dry run."""
        super().__init__(ledger, materials)
        self.sets = QuestionSets(self.store)
        self._paraphrases = paraphrases

    def passage(self, task: Lease) -> Passage:
        """Fixed when it is first shown, so that a paraphrase which arrives meanwhile moves no answer."""
        if task.paraphrase:
            return self.sets.get(task.paraphrase).passage
        name = f"passage of {task.id}"
        shown = self.ledger.fact(name) or self.ledger.lasting_fact(name, self._worded(task.dialog).model_dump_json())
        return Passage.model_validate_json(shown)

    def store_questions(self, task: Lease, passage: Passage) -> None:
        key = dialog_key(self.materials(task.dialog).dialog)
        with self.store.transaction():
            if self._close(task, paraphrase=task.id):
                self.sets.add(task.id, key, task.dialog, passage)

    def store_responses(self, task: Lease, responses: dict[Kind, Response]) -> None:
        with self.store.transaction():
            if self._close(task) and task.paraphrase:
                self.sets.put_reply(task.id, task.paraphrase, responses, self.rules)

    def adopt(self, plan: Plan, queue: Sequence[Queued]) -> None:
        with self.store.transaction():
            earlier, rules = self.ledger.plan, plan.terms
            self.ledger.adopt(plan, queue)
            if earlier is None or (earlier.terms.agreement, earlier.terms.revision) != (
                rules.agreement,
                rules.revision,
            ):
                for (reply_id,) in self.store.execute("SELECT id FROM question_replies"):
                    reply = self.sets.reply(reply_id)
                    self.sets.put_reply(reply.id, reply.question_set, reply.responses, rules)

    def _worded(self, dialog_id: int) -> Passage:
        """As in an export, each line comes from the best paraphrase that has it."""
        dialog = self.materials(dialog_id).dialog
        passage = passage_of(dialog)
        usable = self._paraphrases.usable(dialog_key(dialog)) if self.rules.text == "best" else []
        texts = {number: text for number, (text, _) in best_lines(usable).items()}
        lines = (
            line.model_copy(update={"text": texts.get(number, line.text)}) for number, line in enumerate(passage.lines)
        )
        return Passage(title=passage.title, lines=tuple(lines))
