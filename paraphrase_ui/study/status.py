"""A study's figures, for the requester's page and the command line alike."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from pydantic import Field

from ontology.records import Record
from paraphrase_ui.storage.states import USABLE, State
from paraphrase_ui.storage.store import Verification
from paraphrase_ui.study.ledger import Decision, Participant, Payment
from paraphrase_ui.study.plan import WRITING_ROUNDS, Plan, Round
from paraphrase_ui.study.work import Lease, Work, Writing

Standing = Literal[
    "at the quiz",
    "failed the quiz",
    "found no work",
    "working",
    "left",
    "to review",
    "finished",
    "approved",
    "rejected",
]
Hold = Literal["an open flag", "a rejected dialog", "low agreement", "held dialogs"]


class Agreement(Record):
    """Of the utterances or questions that the second round was asked about, those on which it agreed."""

    agreed: int
    asked: int

    def __str__(self) -> str:
        return f"{self.agreed / self.asked:.0%} ({self.agreed:,} of {self.asked:,})" if self.asked else "-"


class Progress(Record):
    """Each planned dialog is in one of the five groups that follow `planned`."""

    planned: int
    done: int
    in_hand: int
    open: int
    waiting: int = Field(description="For the requester's review or for the first round.")
    given_up: int = Field(description="Out of requeues.")
    answers: int
    requeued: int
    minutes: float | None = Field(description="The median for a dialog.")


class WorkerFigures(Record):
    id: int
    worker: str
    round: Round
    study: str = Field(description="The platform's id of it; empty if their link had none.")
    standing: Standing
    hold: Hold | None = Field(description="Why they are to review.")
    decision: Decision | None
    dialogs: int
    minutes: float | None = Field(description="The median for a dialog.")
    flags: int
    agreement: Agreement = Field(description="Of their readings, or of the readings of what they wrote.")
    approve: bool = Field(description="They are due on an approval list, and on none so far.")
    bonus: int = Field(description="Cents that they are owed, beyond those on earlier lists.")
    paid: tuple[Payment, ...]


class Status(Record):
    plan: Plan | None
    rounds: dict[Round, Progress]
    introduction_minutes: float | None
    agreement: Agreement
    paraphrases: dict[str, dict[State, int]] = Field(description="By source, from every route.")
    workers: tuple[WorkerFigures, ...]


def study_status(work: Work) -> Status:
    ledger = work.ledger
    with work.store.transaction():
        participants, payments, tasks = ledger.participants(), ledger.payments(), work.all_tasks()
        writings, verifications = work.writings(), work.store.verifications()
        rounds = {name: _progress(work.progress(name), name, tasks) for name in work.job.rounds}
        counts = work.store.execute("SELECT source, state, count(*) FROM paraphrase_states GROUP BY source, state")
    least, now = work.rules.agreement, ledger.clock()
    evidence = {task.id: found for task in tasks if (found := _evidence(task, writings, verifications, least))}
    rejected = {person.id for person in participants if person.decision == "rejected"}
    counting = [task for task in tasks if task.round not in WRITING_ROUNDS and task.participant not in rejected]
    tasks_of = defaultdict(list)
    for task in tasks:
        tasks_of[task.participant].append(task)
    paraphrases: dict[str, dict[State, int]] = defaultdict(dict)
    for source, state, count in counts:
        paraphrases[source][state] = count
    return Status(
        plan=ledger.plan,
        rounds=rounds,
        introduction_minutes=_median_minutes(each.passed - each.arrived for each in participants if each.passed),
        agreement=_agreement(counting, evidence),
        paraphrases=paraphrases,
        workers=tuple(
            _worker(each, tasks_of[each.id], payments[each.id], evidence, writings, least, now) for each in participants
        ),
    )


def _evidence(
    task: Lease, writings: Mapping[str, Writing], verifications: Mapping[str, Verification], least_agreement: float
) -> Verification | None:
    """What speaks for or against a task's worker. Nobody is blamed where the requester found the other one wrong."""
    writing = writings.get(task.paraphrase or "")
    if writing is None:
        return None
    if task.round in WRITING_ROUNDS:
        found, excused = verifications.get(writing.verification or ""), writing.decision == "overruled"
        found = found and found._replace(asked=found.asked - found.excused)
    else:
        found, excused = verifications.get(task.id), writing.state == "rejected"
    return None if found and excused and found.agreed < least_agreement * found.asked else found


def _progress(groups: Counter[str], round_: Round, tasks: Sequence[Lease]) -> Progress:
    stored = [task for task in tasks if task.round == round_ and task.finished]
    return Progress(
        planned=groups.total(),
        **{name: groups[name] for name in ("done", "in_hand", "open", "waiting", "given_up")},
        answers=len(stored),
        requeued=len(stored) - len({task.dialog for task in stored}),
        minutes=_task_minutes(stored),
    )


def _worker(
    person: Participant,
    tasks: Sequence[Lease],
    paid: Sequence[Payment],
    evidence: Mapping[str, Verification],
    writings: Mapping[str, Writing],
    least_agreement: float,
    now: float,
) -> WorkerFigures:
    stored = [task for task in tasks if task.finished]
    writes = person.round in WRITING_ROUNDS
    written = [writing.state for task in stored if writes and (writing := writings.get(task.paraphrase or ""))]
    agreement = _agreement(stored, evidence)
    hold = _hold(written, agreement, least_agreement)
    standing = _standing(person, bool(hold), in_time=any(task.expires > now for task in tasks))

    payable, owed = standing in ("finished", "approved", "left"), 0
    if payable:
        owed = person.bonus * sum(state in USABLE for state in written)
        if person.ending != "done" and person.quota:  # the platform pays nothing to one who left without the code
            owed += person.reward * min(len(stored), person.quota) // person.quota
    return WorkerFigures(
        id=person.id,
        worker=person.worker,
        round=person.round,
        study=person.study,
        standing=standing,
        hold=hold if standing == "to review" else None,
        decision=person.decision,
        dialogs=len(stored),
        minutes=_task_minutes(stored),
        flags=sum(len(task.flags) for task in stored),
        agreement=agreement,
        approve=payable and person.ending == "done" and not any(payment.approval for payment in paid),
        bonus=max(owed - sum(payment.bonus for payment in paid), 0),
        paid=tuple(paid),
    )


def _hold(written: Sequence[State], agreement: Agreement, least_agreement: float) -> Hold | None:
    if "review" in written:
        return "an open flag"
    if "rejected" in written:
        return "a rejected dialog"
    if agreement.asked and agreement.agreed / agreement.asked < least_agreement:
        return "low agreement"
    return "held dialogs" if "held" in written else None


def _standing(person: Participant, held: bool, in_time: bool) -> Standing:
    if person.at_quiz:
        return "at the quiz"
    if person.ending in ("failed", "no work"):
        return "failed the quiz" if person.ending == "failed" else "found no work"
    if in_time and person.ending is None and person.decision != "rejected":
        return "working"
    if person.decision:
        return "rejected" if person.decision == "rejected" else "approved"
    if held:
        return "to review"
    return "finished" if person.ending == "done" else "left"


def _agreement(tasks: Iterable[Lease], evidence: Mapping[str, Verification]) -> Agreement:
    parts = [evidence[task.id] for task in tasks if task.id in evidence]
    return Agreement(agreed=sum(part.agreed for part in parts), asked=sum(part.asked for part in parts))


def _task_minutes(tasks: Iterable[Lease]) -> float | None:
    return _median_minutes(task.finished - task.leased for task in tasks if task.finished)


def _median_minutes(seconds: Iterable[float]) -> float | None:
    times = list(seconds)
    return round(statistics.median(times) / 60, 2) if times else None
