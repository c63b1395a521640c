"""The requester's pages: progress, each worker's answers, and decisions on them."""

import secrets
from collections.abc import Mapping
from typing import NamedTuple

from flask import Blueprint, Response, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import Conflict

from paraphrase_ui.questions.sets import QuestionSet, Reply
from paraphrase_ui.questions.work import QuestionWork
from paraphrase_ui.site.answers import send_picture
from paraphrase_ui.site.context import site, work_of
from paraphrase_ui.site.reviews import Review, reviews_of
from paraphrase_ui.study.ledger import Decision, Participant
from paraphrase_ui.study.payments import due_lists
from paraphrase_ui.study.rewording import RewordingWork
from paraphrase_ui.study.status import study_status
from paraphrase_ui.study.work import DecisionRefused, Lease, Writing

DIALOGS_SHOWN = 20

pages = Blueprint("requester", __name__, url_prefix="/requester")


class QuestionReview(NamedTuple):
    task: Lease
    asked: QuestionSet
    reply: Reply | None  # the task's own, or for an asker the one that counts


@pages.before_request
def require_the_token() -> ResponseReturnValue | None:
    if secrets.compare_digest(request.args.get("token", "").encode(), site().token.encode()):
        session["requester"] = True
        return redirect(url_for("requester.overview"), 303)  # the token leaves the address bar
    if not session.get("requester"):
        abort(403, "This page needs the link that the server printed when it started.")
    return None


@pages.get("/")
def overview() -> str:
    work = site().work
    status, writings = study_status(work), work.writings()
    to_review = {writing_id for writing_id, writing in writings.items() if writing.state == "review"}
    flagged = [task for task in work.all_tasks() if task.flags and task.paraphrase in to_review] if to_review else []
    return render_template(
        "overview.html",
        status=status,
        flagged=_reviews(flagged[:DIALOGS_SHOWN], writings),
        flagged_count=len(flagged),
        doubted=work.doubted_writers() if isinstance(work, RewordingWork) else (),
        questions=work.sets.figures() if isinstance(work, QuestionWork) else None,
        due=list(due_lists(status.workers)),
    )


@pages.get("/workers/<int(max=1000000000):participant_id>")
def worker(participant_id: int) -> str:
    work, participant = site().work, _participant(participant_id)
    writings = work.writings()
    tasks = [task for task in work.tasks_of(participant) if task.finished and task.paraphrase in writings]
    figures = next(each for each in study_status(work).workers if each.id == participant.id)
    asks = isinstance(work, QuestionWork)
    reviews = [_review_questions(task) for task in tasks] if asks else _reviews(tasks, writings)
    return render_template("worker.html", worker=figures, reviews=reviews)


@pages.post("/workers/<int(max=1000000000):participant_id>/<any(approved, rejected):decision>")
def decide_on_worker(participant_id: int, decision: Decision) -> ResponseReturnValue:
    participant = _participant(participant_id)
    return _decide(participant, participant, decision, f"worker-{participant_id}")


@pages.post("/tasks/<task_id>/<any(approved, rejected, overruled):decision>")
def decide_on_dialog(task_id: str, decision: Decision) -> ResponseReturnValue:
    task = site().work.task(task_id) or abort(404)
    return _decide(_participant(task.participant), task, decision, f"dialog-{task.dialog}")


@pages.get("/writers/<writer_id>")
def writer(writer_id: str) -> str:
    """What failed, then what that holds back, then what has been decided on."""
    work = work_of(RewordingWork)
    found = next((each for each in work.doubted_writers() if each.id == writer_id), None) or abort(404)
    rows = work.store.execute(
        """SELECT id FROM paraphrase_states WHERE writer = :writer AND state != 'replaced'
        ORDER BY state != 'pruned', state != 'held', decision IS NULL, position""",
        writer=writer_id,
    )
    start = max(request.args.get("start", 0, type=int), 0)
    tasks = {task.paraphrase: task for task in work.all_tasks() if task.round == "reword"}
    subjects = [(id_, tasks.get(id_)) for (id_,) in rows[start : start + DIALOGS_SHOWN]]
    return render_template(
        "writer.html",
        writer=found,
        reviews=reviews_of(work, subjects, work.writings()),
        rejected={each.id for each in work.ledger.participants() if each.decision == "rejected"},
        next_start=start + DIALOGS_SHOWN if start + DIALOGS_SHOWN < len(rows) else None,
    )


@pages.post("/writers/<writer_id>")
def release(writer_id: str) -> ResponseReturnValue:
    work = work_of(RewordingWork)
    if all(each.id != writer_id for each in work.doubted_writers()):
        abort(404)
    work.release(writer_id, request.form.get("undo", type=int))
    return redirect(url_for("requester.writer", writer_id=writer_id), 303)


@pages.post("/imports/<paraphrase_id>/<any(approved, rejected, overruled):decision>")
def decide_on_import(paraphrase_id: str, decision: Decision) -> ResponseReturnValue:
    dialog = _dialog_of(paraphrase_id)
    work_of(RewordingWork).decide_on_import(paraphrase_id, decision, "undo" in request.form)
    return redirect(_back(None, f"dialog-{dialog}"), 303)


@pages.get("/paraphrases/<paraphrase_id>/pictures/<int:number>")
def picture(paraphrase_id: str, number: int) -> Response:
    return send_picture(site().work.materials(_dialog_of(paraphrase_id)), number)


@pages.errorhandler(DecisionRefused)
def explain(refusal: DecisionRefused) -> ResponseReturnValue:
    return render_template("error.html", error=Conflict(str(refusal))), Conflict.code


def _dialog_of(paraphrase_id: str) -> int:
    rows = site().work.store.execute("SELECT dialog FROM paraphrases WHERE id = :id", id=paraphrase_id)
    return int(rows[0]["dialog"]) if rows else abort(404)


def _back(worker: Participant | None, anchor: str) -> str:
    """The page that the form was on: the overview, the worker's, or that of the writer whom it names."""
    page = request.form.get("page", "overview")
    if page == "worker" and worker:
        return url_for("requester.worker", participant_id=worker.id, _anchor=anchor)
    if page in ("overview", "worker"):
        return url_for("requester.overview", _anchor=anchor)
    return url_for("requester.writer", writer_id=page, _anchor=anchor)


def _participant(participant_id: int) -> Participant:
    return site().work.ledger.participant(participant_id) or abort(404)


def _decide(worker: Participant, subject: Participant | Lease, decision: Decision, anchor: str) -> ResponseReturnValue:
    """An undo names the decision that it is for, so a double click does not undo the one before as well."""
    work, undo = site().work, "undo" in request.form
    back = _back(worker, anchor)
    needs_confirming = decision == "rejected" and not undo and "confirmed" not in request.form
    if needs_confirming and (paid := work.ledger.payments()[worker.id]):
        dialog = subject.dialog if isinstance(subject, Lease) else None
        return render_template("confirm.html", worker=worker, dialog=dialog, paid=paid, back=back)
    work.decide(subject, decision, undo)
    return redirect(back, 303)


def _review_questions(task: Lease) -> QuestionReview:
    work = work_of(QuestionWork)
    asked = work.sets.get(task.paraphrase)
    reply_id = task.id if task.round == "answer" else asked.reply
    return QuestionReview(task, asked, work.sets.reply(reply_id) if reply_id else None)


def _reviews(tasks: list[Lease], writings: Mapping[str, Writing]) -> list[Review]:
    subjects = [(task.paraphrase or "", task) for task in tasks]
    return reviews_of(work_of(RewordingWork), subjects, writings) if tasks else []
