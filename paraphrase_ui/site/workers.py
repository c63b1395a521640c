"""A worker's way through a round: consent, guidelines and quiz, tasks, and a code."""

import hmac
import re
import secrets
from typing import NamedTuple

from flask import Blueprint, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from paraphrase_ui.site.context import ROUND, sign_in, signed_in, site, work_of
from paraphrase_ui.site.page_data import PageData, rewording_data, verification_data
from paraphrase_ui.site.questions import question_data
from paraphrase_ui.study.ledger import Participant
from paraphrase_ui.study.plan import Round, price
from paraphrase_ui.study.rewording import RewordingWork
from paraphrase_ui.study.work import Lease

PLAIN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")  # ids end up in payment lists and spreadsheets
PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")

pages = Blueprint("workers", __name__)


class Arrival(NamedTuple):
    worker: str
    study: str
    session: str


@pages.get("/")
def home() -> ResponseReturnValue:
    return enter(site().work.job.rounds[0])


@pages.get(f"{ROUND}/")
def enter(round_: Round) -> ResponseReturnValue:
    """Whichever page the worker is due to see. Nobody is admitted before they consent."""
    arrival = _arrival()
    participant = _recognise(arrival, round_) if arrival.worker else signed_in(round_)
    if participant is None:
        if _was_turned_away(arrival, round_) or not site().work.next_open(round_, arrival.worker):
            return _turn_away(arrival, round_)
        plan = site().work.ledger.plan
        return render_template(
            "consent.html",
            round=round_,
            arrival=arrival,
            consent=site().content.consent,
            offer=price(plan, round_) if plan else None,
        )
    return _quiz(participant) if participant.at_quiz else _task_or_ending(participant)


@pages.post(f"{ROUND}/consent")
def consent(round_: Round) -> ResponseReturnValue:
    arrival = _arrival()
    if request.form.get("consent") != "yes":
        return _ending(round_, "declined", bool(arrival.session))
    if not arrival.worker:
        abort(400, "Please go back and give your participant id.")
    ledger = site().work.ledger
    if _was_turned_away(arrival, round_) and not ledger.participant_named(arrival.worker, round_):
        return _turn_away(arrival, round_)
    if admitted := ledger.admit(arrival.worker, round_, arrival.study, arrival.session, site().content.consent_hash):
        sign_in(admitted)
    else:
        _recognise(arrival, round_)
    return _onward(round_)


@pages.post(f"{ROUND}/quiz")
def quiz(round_: Round) -> ResponseReturnValue:
    participant = signed_in(round_)
    attempt = request.form.get("attempt", type=int)
    if participant is None or not participant.at_quiz or attempt != participant.quiz_attempts + 1:
        return _onward(round_)
    settings = site().content.settings[round_]
    given = {number: request.form.get(f"q{number}", type=int) for number in range(len(settings.quiz))}
    mistakes = sum(given[number] != question.answer for number, question in enumerate(settings.quiz))
    passed, last = mistakes <= settings.mistakes_allowed, attempt >= settings.quiz_attempts
    site().work.ledger.record_quiz(participant, attempt, passed, last)
    if not (passed or last):
        session[f"quiz-{participant.id}"] = list(given.values())  # so that a reload still shows the hints
    return _onward(round_)


@pages.post(f"{ROUND}/finish")
def finish(round_: Round) -> ResponseReturnValue:
    """With no plan there is no set number of tasks, so the worker says when to stop."""
    participant = signed_in(round_)
    if participant and participant.quota is None:
        site().work.finish(participant)
    return _onward(round_)


def _arrival() -> Arrival:
    arrival = Arrival(*(request.values.get(name, "").strip() for name in PARAMETERS))
    if not all(PLAIN_ID.fullmatch(part) for part in arrival if part):
        abort(400, "An id may have only letters, digits, - and _. Please open the study's link again.")
    return arrival


def _recognise(arrival: Arrival, round_: Round) -> Participant | None:
    """Knowing a worker's id is not enough: it takes their cookie, or the session id of their own link."""
    known = site().work.ledger.participant_named(arrival.worker, round_)
    if known is None:
        return None
    if arrival.session:
        same = secrets.compare_digest(arrival.session, known.session)
    else:
        current = signed_in(round_)
        same = current is not None and current.id == known.id
    if not same:
        abort(403, "This id has taken part already. If it is yours, use the link and the browser that you began with.")
    sign_in(known)
    return known


def _visit(arrival: Arrival, round_: Round) -> str:
    """Names a visit without its ids, since the visitor has consented to nothing."""
    key = site().work.ledger.secret("visits' key")
    return hmac.new(key.encode(), f"{round_} {arrival.study} {arrival.worker}".encode(), "sha256").hexdigest()


def _was_turned_away(arrival: Arrival, round_: Round) -> bool:
    if not arrival.worker:
        return f"no-work-{round_}" in session
    return site().work.ledger.fact(f"code of {_visit(arrival, round_)}") is not None


def _turn_away(arrival: Arrival, round_: Round) -> str:
    code = site().codes(round_).no_work
    if arrival.worker:
        code = site().work.ledger.lasting_fact(f"code of {_visit(arrival, round_)}", code)
    else:
        code = session.setdefault(f"no-work-{round_}", code)
    return _ending(round_, "no work", bool(arrival.session), code)


def _onward(round_: Round) -> ResponseReturnValue:
    return redirect(url_for("workers.enter", round_=round_), 303)


def _quiz(participant: Participant) -> str:
    return render_template(
        "quiz.html",
        round=participant.round,
        guidelines=site().content.guidelines[participant.round],
        settings=site().content.settings[participant.round],
        attempt=participant.quiz_attempts + 1,
        given=dict(enumerate(session.get(f"quiz-{participant.id}", ()))),
    )


def _task_or_ending(participant: Participant) -> str:
    work, round_ = site().work, participant.round
    task = work.lease(participant, 60 * site().content.settings[round_].lease_minutes)
    stored = work.stored(participant)
    if task is None:
        ending = (work.ledger.participant(participant.id) or participant).ending or "closed"
        codes = site().codes(round_)
        code = {"done": codes.completed, "failed": codes.failed_quiz, "no work": codes.no_work}.get(ending)
        code = code and work.ledger.lasting_fact(f"code of {participant.id}", code)  # even if the codes are edited
        return _ending(round_, ending, bool(participant.session), code, stored)
    address = url_for("answers.answer", round_=round_, task_id=task.id)
    return render_template(
        f"{round_}.html",
        round=round_,
        task=_page_data(task) | {"address": address, "seconds": round(task.expires - work.ledger.clock())},
        guidelines=site().content.guidelines[round_],
        stored=stored,
        quota=participant.quota,
    )


def _page_data(task: Lease) -> PageData:
    work = site().work
    if task.round == "reword":
        return rewording_data(work.materials(task.dialog))
    if task.round == "verify":
        texts = work.store.written(task.paraphrase or "").texts
        return verification_data(work.materials(task.dialog), texts, work_of(RewordingWork).second_look(task))
    return question_data(task)


def _ending(round_: Round, ending: str, on_prolific: bool, code: str | None = None, stored: int = 0) -> str:
    return render_template(
        "ending.html", round=round_, ending=ending, code=code, on_prolific=on_prolific, stored=stored
    )
