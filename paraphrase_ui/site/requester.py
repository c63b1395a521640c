"""The requester's pages: progress, each worker's answers, and decisions on them."""

import secrets
from dataclasses import dataclass
from typing import NamedTuple

from flask import Blueprint, Response, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from ontology.view import Box
from paraphrase_ui.questions.work import QuestionWork
from paraphrase_ui.site.answers import send_picture
from paraphrase_ui.site.context import site, work_of
from paraphrase_ui.site.question_review import review_questions
from paraphrase_ui.store import State
from paraphrase_ui.study.ledger import Decision, Participant
from paraphrase_ui.study.materials import Line, Material, by_line
from paraphrase_ui.study.payments import due_lists
from paraphrase_ui.study.rewording import RewordingWork
from paraphrase_ui.study.status import study_status
from paraphrase_ui.study.verification import Reading
from paraphrase_ui.study.work import Lease
from paraphrase_ui.tasks import frame_size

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
    verification: Lease | None
    lines: list[ReviewedLine]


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
    status, states = study_status(work), work.states()
    flagged = [task for task in work.all_tasks() if task.flags and states.get(task.paraphrase or "") == "review"]
    return render_template(
        "overview.html",
        status=status,
        flagged=[_review(task, states) for task in flagged[:FLAGGED_SHOWN]],
        flagged_count=len(flagged),
        questions=work.sets.figures() if isinstance(work, QuestionWork) else None,
        due=list(due_lists(status.workers)),
    )


@pages.get("/workers/<int(max=1000000000):participant_id>")
def worker(participant_id: int) -> str:
    work, participant = site().work, _participant(participant_id)
    states = work.states()
    tasks = [task for task in work.tasks_of(participant) if task.finished and task.paraphrase in states]
    return render_template(
        "worker.html",
        worker=next(each for each in study_status(work).workers if each.id == participant.id),
        reviews=[
            review_questions(work, task) if isinstance(work, QuestionWork) else _review(task, states) for task in tasks
        ],
    )


@pages.post("/workers/<int(max=1000000000):participant_id>/<any(approved, rejected):decision>")
def decide_on_worker(participant_id: int, decision: Decision) -> ResponseReturnValue:
    site().work.decide_on_participant(_participant(participant_id), decision)
    return _back(participant_id, f"worker-{participant_id}")


@pages.post("/tasks/<task_id>/<any(approved, rejected):decision>")
def decide_on_dialog(task_id: str, decision: Decision) -> ResponseReturnValue:
    work = site().work
    task = work.task(task_id) or abort(404)
    (work.decide_on_rewording if isinstance(work, RewordingWork) else work.decide_on_task)(task, decision)
    return _back(task.participant, f"dialog-{task.dialog}")


@pages.get("/tasks/<task_id>/pictures/<int:number>")
def picture(task_id: str, number: int) -> Response:
    task = site().work.task(task_id) or abort(404)
    return send_picture(site().work.materials(task.dialog), number)


def _participant(participant_id: int) -> Participant:
    return site().work.ledger.participant(participant_id) or abort(404)


def _back(participant_id: int, anchor: str) -> ResponseReturnValue:
    if request.form.get("page") == "worker":
        return redirect(url_for("requester.worker", participant_id=participant_id, _anchor=anchor), 303)
    return redirect(url_for("requester.overview", _anchor=anchor), 303)


def _review(task: Lease, states: dict[str, State]) -> Review:
    work, paraphrase_id = work_of(RewordingWork), task.paraphrase or ""
    material = work.materials(task.dialog)
    verification = task if task.round == "verify" else work.verification(paraphrase_id)
    texts = by_line(work.store.written(paraphrase_id).texts)
    lines = []
    for number, (line, text) in enumerate(zip(material.lines, texts, strict=True)):
        problems = material.check(line, text or "").problems if number in task.flags else ()
        reading = verification.readings[number] if verification and number in verification.misread else None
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
    return Review(task, states[paraphrase_id], verification, lines)


def _evidence(material: Material, line: Line, reading: Reading) -> Evidence | None:
    view, unclear = material.views[line.view], line.utterance.ambiguous_mention
    meant = {*line.utterance.objects, *(unclear.candidates if unclear else ())}
    if not meant or view.id not in material.pictures:
        return None
    return Evidence(
        picture=list(material.views).index(view.id),
        size=frame_size(view),
        labelled=[seen.box for seen in view.objects if seen.id in meant],
        chosen=[seen.box for seen in view.objects if seen.id in reading.objects],
    )


def _misreading(material: Material, line: Line, reading: Reading) -> str:
    utterance, domain = line.utterance, material.domain
    items = {seen.id: seen.item for view in material.views.values() for seen in view.objects}

    def named(objects: tuple[int, ...]) -> str:
        return ", ".join(f"{domain.items[items[each]].attributes[domain.noun]} {each}" for each in objects)

    given = "could not tell" if reading.unclear else f"chose {named(reading.objects)}"
    label = "ambiguous" if utterance.ambiguous_mention else named(utterance.objects)
    return f"The verifier {given}. The label is {label}."
