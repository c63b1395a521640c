"""What the requester is shown of one task in a study of questions."""

from typing import NamedTuple

from paraphrase_ui.questions.sets import QuestionSet, Reply
from paraphrase_ui.questions.work import QuestionWork
from paraphrase_ui.study.work import Lease


class QuestionReview(NamedTuple):
    task: Lease
    asked: QuestionSet
    reply: Reply | None  # the task's own, or for an asker the one that counts


def review_questions(work: QuestionWork, task: Lease) -> QuestionReview:
    asked = work.sets.get(task.paraphrase)
    reply_id = task.id if task.round == "answer" else asked.reply
    return QuestionReview(task, asked, work.sets.reply(reply_id) if reply_id else None)
