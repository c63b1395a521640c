"""A study's figures, for the requester's page and the command line alike."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from pydantic import Field

from ontology.records import Record
from paraphrase_ui.store import State
from paraphrase_ui.study.ledger import Participant
from paraphrase_ui.study.plan import WRITING_ROUNDS, Plan, Round
from paraphrase_ui.study.work import Agreement, Lease, Work

Standing = Literal["at the quiz", "failed the quiz", "working", "left", "to review", "finished", "approved", "rejected"]
USABLE = ("verified", "accepted")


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
    standing: Standing
    dialogs: int
    minutes: float | None = Field(description="The median for a dialog.")
    flags: int
    agreement: Agreement = Field(description="Of their readings, or of the readings of what they wrote.")
    approve: bool = Field(description="They are due on an approval list, and on none so far.")
    bonus: int = Field(description="Cents that they are owed, beyond those on earlier lists.")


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
        participants, tasks, states = ledger.participants(), work.all_tasks(), work.states()
        rounds = {name: _progress(work, name, [t for t in tasks if t.round == name]) for name in work.job.rounds}
        agreements = work.agreements(tasks)
        counts = work.store.execute("SELECT source, state, count(*) FROM paraphrases GROUP BY source, state")
    rejected = {person.id for person in participants if person.decision == "rejected"}
    counting = [task for task in tasks if task.id in agreements and task.participant not in rejected]
    of_written = {task.paraphrase: agreements[task.id] for task in counting}
    agreements |= {
        t.id: of_written[t.paraphrase] for t in tasks if t.round in WRITING_ROUNDS and t.paraphrase in of_written
    }
    tasks_of = defaultdict(list)
    for task in tasks:
        tasks_of[task.participant].append(task)
    paraphrases: dict[str, dict[State, int]] = defaultdict(dict)
    for source, state, count in counts:
        paraphrases[source][state] = count
    least, now = work.rules.agreement, ledger.clock()
    return Status(
        plan=ledger.plan,
        rounds=rounds,
        introduction_minutes=_median_minutes(each.passed - each.arrived for each in participants if each.passed),
        agreement=_total(agreements[task.id] for task in counting),
        paraphrases=paraphrases,
        workers=tuple(_worker(each, tasks_of[each.id], agreements, states, least, now) for each in participants),
    )


def _progress(work: Work, round_: Round, tasks: Sequence[Lease]) -> Progress:
    writes = round_ in WRITING_ROUNDS
    planned = {queued.dialog for queued in work.ledger.queue() if writes or queued.verify}
    in_state: dict[State, set[int]] = defaultdict(set)
    for _, dialog, state in work.written():
        in_state[state].add(dialog)
    stored = [task for task in tasks if task.state == "done"]
    answers = Counter(task.dialog for task in stored)
    now, requeues = work.ledger.clock(), work.rules.requeues

    done = planned & (in_state["verified"] | (in_state["accepted"] if writes else set()))
    in_hand = (planned - done) & {task.dialog for task in tasks if task.state == "leased" and task.expires > now}
    free = {row["dialog"] for row in work.open_work(round_)}
    rest = planned - done - in_hand - free
    given_up = {dialog for dialog in rest - in_state["review"] if answers[dialog] > requeues}
    return Progress(
        planned=len(planned),
        done=len(done),
        in_hand=len(in_hand),
        open=len(free),
        waiting=len(rest - given_up),
        given_up=len(given_up),
        answers=len(stored),
        requeued=len(stored) - len(answers),
        minutes=_task_minutes(stored),
    )


def _worker(
    person: Participant,
    tasks: Sequence[Lease],
    agreements: Mapping[str, Agreement],
    states: Mapping[str, State],
    least_agreement: float,
    now: float,
) -> WorkerFigures:
    stored = [task for task in tasks if task.state == "done"]
    writes = person.round in WRITING_ROUNDS
    written = [states.get(task.paraphrase or "") for task in stored if writes]
    agreement = _total(agreements[task.id] for task in stored if task.id in agreements)
    doubtful = "review" in written or "rejected" in written or agreement.agreed < least_agreement * agreement.asked
    at_work = person.stage == "work" and person.decision != "rejected" and any(task.expires > now for task in tasks)
    standing = _standing(person, doubtful and bool(stored), at_work)

    owed = 0
    if standing in ("finished", "approved", "left"):
        owed = person.bonus * sum(state in USABLE for state in written)
        if person.stage != "done" and person.quota:  # the platform pays nothing to one who left without the code
            owed += person.reward * len(stored) // person.quota
    due = standing in ("finished", "approved") and person.stage == "done"
    return WorkerFigures(
        id=person.id,
        worker=person.worker,
        round=person.round,
        standing=standing,
        dialogs=len(stored),
        minutes=_task_minutes(stored),
        flags=sum(len(task.flags) for task in stored),
        agreement=agreement,
        approve=due and not person.approval_listed,
        bonus=max(owed - person.bonus_listed, 0),
    )


def _standing(person: Participant, doubtful: bool, at_work: bool) -> Standing:
    if person.stage in ("quiz", "failed"):
        return "at the quiz" if person.stage == "quiz" else "failed the quiz"
    if at_work:
        return "working"
    if person.decision:
        return person.decision
    if doubtful:
        return "to review"
    return "finished" if person.stage == "done" else "left"


def _total(agreements: Iterable[Agreement]) -> Agreement:
    parts = list(agreements)
    return Agreement(agreed=sum(part.agreed for part in parts), asked=sum(part.asked for part in parts))


def _task_minutes(tasks: Iterable[Lease]) -> float | None:
    return _median_minutes(task.finished - task.leased for task in tasks if task.finished)


def _median_minutes(seconds: Iterable[float]) -> float | None:
    times = list(seconds)
    return round(statistics.median(times) / 60, 2) if times else None
