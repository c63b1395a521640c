"""The requester's pages: progress, each worker's answers, and decisions on them."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from flask import Blueprint, Response, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from ontology.view import Box
from paraphrase_ui.questions.sets import QuestionSet, Reply
from paraphrase_ui.questions.work import QuestionWork
from paraphrase_ui.site.answers import send_picture
from paraphrase_ui.site.context import site, work_of
from paraphrase_ui.storage.states import State
from paraphrase_ui.storage.store import Verification, by_line
from paraphrase_ui.study.ledger import Decision, Participant
from paraphrase_ui.study.materials import Material, NumberedUtterance
from paraphrase_ui.study.payments import due_lists
from paraphrase_ui.study.rewording import RewordingWork
from paraphrase_ui.study.status import study_status
from paraphrase_ui.study.verification import Reading
from paraphrase_ui.study.work import DecisionRefused, Lease, Writing

FLAGGED_SHOWN = 20

pages = Blueprint("requester", __name__, url_prefix="/requester")


class Evidence(NamedTuple):
    picture: int
    size: tuple[int, int]
    labelled: list[Box]
    chosen: list[Box]


class ReviewedLine(NamedTuple):
    speaker: str
    original: str
    text: str | None
    flag: str | None
    problems: tuple[str, ...]
    reading: str  # what a verifier who misread it chose
    evidence: Evidence | None


@dataclass(frozen=True)
class Review:
    task: Lease
    state: State
    verification: Verification | None
    lines: list[ReviewedLine]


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
        flagged=_reviews(flagged[:FLAGGED_SHOWN], writings),
        flagged_count=len(flagged),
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


@pages.get("/tasks/<task_id>/pictures/<int:number>")
def picture(task_id: str, number: int) -> Response:
    task = site().work.task(task_id) or abort(404)
    return send_picture(site().work.materials(task.dialog), number)


def _participant(participant_id: int) -> Participant:
    return site().work.ledger.participant(participant_id) or abort(404)


def _decide(worker: Participant, subject: Participant | Lease, decision: Decision, anchor: str) -> ResponseReturnValue:
    """An undo names the decision that it is for, so a double click does not undo the one before as well."""
    work, undo = site().work, "undo" in request.form
    if request.form.get("page") == "worker":
        back = url_for("requester.worker", participant_id=worker.id, _anchor=anchor)
    else:
        back = url_for("requester.overview", _anchor=anchor)
    needs_confirming = decision == "rejected" and not undo and "confirmed" not in request.form
    if needs_confirming and (paid := work.ledger.payments()[worker.id]):
        dialog = subject.dialog if isinstance(subject, Lease) else None
        return render_template("confirm.html", worker=worker, dialog=dialog, paid=paid, back=back)
    try:
        work.decide(subject, decision, undo)
    except DecisionRefused as refusal:
        abort(409, str(refusal))
    return redirect(back, 303)


def _review_questions(task: Lease) -> QuestionReview:
    work = work_of(QuestionWork)
    asked = work.sets.get(task.paraphrase)
    reply_id = task.id if task.round == "answer" else asked.reply
    return QuestionReview(task, asked, work.sets.reply(reply_id) if reply_id else None)


def _reviews(tasks: list[Lease], writings: Mapping[str, Writing]) -> list[Review]:
    verifications = site().work.store.verifications() if tasks else {}
    return [_review(task, writings[task.paraphrase or ""], verifications) for task in tasks]


def _review(task: Lease, writing: Writing, verifications: Mapping[str, Verification]) -> Review:
    work, paraphrase_id = work_of(RewordingWork), task.paraphrase or ""
    material = work.materials(task.dialog)
    verification = verifications.get(task.id if task.round == "verify" else writing.verification or "")
    readings, misread = (work.readings(verification.id), verification.misread) if verification else ({}, ())
    texts = by_line(work.store.written(paraphrase_id).texts)
    lines = []
    for number, (line, text) in enumerate(zip(material.lines, texts, strict=True)):
        problems = material.check(line, text or "").problems if number in task.flags else ()
        reading = readings.get(number) if number in misread else None
        lines.append(
            ReviewedLine(
                speaker=line.speaker,
                original=line.utterance.text,
                text=text,
                flag=task.flags.get(number),
                problems=problems,
                reading=_misreading(material, line, reading) if reading else "",
                evidence=_evidence(material, line, reading or Reading()) if reading or problems else None,
            )
        )
    return Review(task, writing.state, verification, lines)


def _evidence(material: Material, line: NumberedUtterance, reading: Reading) -> Evidence | None:
    view, unclear = material.views[line.view], line.utterance.ambiguous_mention
    meant = {*line.utterance.objects, *(unclear.candidates if unclear else ())}
    if not meant or view.id not in material.pictures:
        return None
    return Evidence(
        picture=list(material.views).index(view.id),
        size=view.frame_size,
        labelled=[seen.box for seen in view.objects if seen.id in meant],
        chosen=[seen.box for seen in view.objects if seen.id in reading.objects],
    )


def _misreading(material: Material, line: NumberedUtterance, reading: Reading) -> str:
    utterance, domain = line.utterance, material.domain
    items = {seen.id: seen.item for view in material.views.values() for seen in view.objects}

    def named(objects: tuple[int, ...]) -> str:
        return ", ".join(f"{domain.items[items[each]].attributes[domain.noun]} {each}" for each in objects)

    given = "could not tell" if reading.unclear else f"chose {named(reading.objects)}"
    label = "ambiguous" if utterance.ambiguous_mention else named(utterance.objects)
    return f"The verifier {given}. The label is {label}."
