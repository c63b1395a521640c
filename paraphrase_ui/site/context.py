"""What every part of the site can reach during a request."""

from dataclasses import dataclass
from typing import Annotated, TypeVar, cast

from flask import abort, current_app, request, session
from pydantic import AfterValidator, Field

from ontology.records import AnyRecord, InputError, parse_record
from paraphrase_ui.site.content import Codes, Content
from paraphrase_ui.study.ledger import Participant
from paraphrase_ui.study.materials import Material
from paraphrase_ui.study.plan import Round
from paraphrase_ui.study.work import Lease, Work

MOST_CHARACTERS = 1000  # of an utterance or a question
Typed = Annotated[str, Field(max_length=MOST_CHARACTERS), AfterValidator(lambda text: " ".join(text.split()))]
AnyWork = TypeVar("AnyWork", bound=Work)
ROUND = "/<any(reword, verify, ask, answer):round_>"
DRY_RUN_CODES = Codes(completed="DRY-RUN-DONE", failed_quiz="DRY-RUN-QUIZ", no_work="DRY-RUN-NO-WORK")


@dataclass(frozen=True)
class Site:
    work: Work
    content: Content
    dry_run: bool = False

    @property
    def token(self) -> str:
        return self.work.ledger.secret("requester's token")

    def codes(self, round_: Round) -> Codes:
        return DRY_RUN_CODES if self.dry_run else self.content.settings[round_].codes


def site() -> Site:
    return cast(Site, current_app.extensions["site"])


def work_of(kind: type[AnyWork]) -> AnyWork:
    """For a page that only this kind of study has."""
    work = site().work
    return work if isinstance(work, kind) else abort(404)


def signed_in(round_: Round) -> Participant | None:
    return site().work.ledger.participant(session.get(round_))


def sign_in(participant: Participant) -> None:
    session.permanent = True
    session[participant.round] = participant.id


def own_task(round_: Round, task_id: str) -> tuple[Lease, Material]:
    participant, task = signed_in(round_), site().work.task(task_id)
    if participant is None or task is None or task.participant != participant.id:
        abort(404, "This task is not yours. Please open the study's link again.")
    return task, site().work.materials(task.dialog)


def body(record_type: type[AnyRecord]) -> AnyRecord:
    try:
        return parse_record(record_type, request.get_json(), "The request")
    except InputError as error:
        abort(400, str(error))
    except RecursionError:
        abort(400, "The request is nested too deeply.")
