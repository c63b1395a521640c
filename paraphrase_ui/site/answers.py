"""The calls that a task's page makes. Each reaches only the caller's own task."""

from flask import Blueprint, Response, abort, send_file
from pydantic import Field

from ontology.records import Record
from paraphrase_ui.site.context import ROUND, Typed, body, own_task, work_of
from paraphrase_ui.site.page_data import PageData, verdict_data
from paraphrase_ui.site.questions import store_questions, store_responses
from paraphrase_ui.storage.proofs import proof_of
from paraphrase_ui.storage.store import Paraphrase
from paraphrase_ui.study.materials import Material
from paraphrase_ui.study.plan import Round
from paraphrase_ui.study.rewording import RewordingWork
from paraphrase_ui.study.verification import Reading, asked_lines, is_complete
from paraphrase_ui.study.work import AlreadyWritten, Lease
from paraphrase_ui.tasks import dialog_key
from paraphrase_ui.text.characters import has_invisible_characters

pages = Blueprint("answers", __name__)


class Draft(Record):
    line: int = Field(ge=0)
    text: Typed


class Rewording(Record):
    texts: tuple[Typed, ...]
    flags: dict[int, Typed] = Field({}, description="By line, why the worker thinks its check wrong.")


class Readings(Record):
    readings: dict[int, Reading]
    second_look: bool = Field(False, description="They are of the template's lines.")


@pages.get(f"{ROUND}/tasks/<task_id>/pictures/<int:number>")
def picture(round_: Round, task_id: str, number: int) -> Response:
    _, material = own_task(round_, task_id)
    return send_picture(material, number)


def send_picture(material: Material, number: int) -> Response:
    """By its number in the dialog, so that nothing a browser sends names a file."""
    files = [material.pictures.get(view_id) for view_id in material.views]
    if number >= len(files) or (file := files[number]) is None:
        abort(404)
    response = send_file(file)
    response.headers["Cache-Control"] = "private, max-age=3600"
    return response


@pages.post("/reword/tasks/<task_id>/check")
def check(task_id: str) -> PageData:
    _, material = own_task("reword", task_id)
    draft = body(Draft)
    if draft.line >= len(material.lines):
        abort(400, "The dialog has no such line.")
    line = material.lines[draft.line]
    return verdict_data(material.check(line, draft.text))


@pages.post(f"{ROUND}/tasks/<task_id>")
def answer(round_: Round, task_id: str) -> PageData:
    """The reply is sent only once the answer is on disk. The first answer to a task stands."""
    task, material = own_task(round_, task_id)
    if task.finished:
        return {"stored": True}
    try:
        match round_:
            case "reword":
                _store_rewording(task, material)
            case "verify":
                _store_readings(task, material)
            case "ask":
                store_questions(task)
            case "answer":
                store_responses(task)
    except AlreadyWritten:
        abort(409, "Somebody has given exactly these words already. Please put it your own way.")
    return {"stored": True}


def _store_rewording(task: Lease, material: Material) -> None:
    rewording, lines = body(Rewording), material.lines
    if len(rewording.texts) != len(lines):
        abort(400, f"The dialog has {len(lines)} lines.")
    flags, proofs = {}, {}
    for number, (line, text) in enumerate(zip(lines, rewording.texts, strict=True)):
        verdict = material.check(line, text)
        proofs[number] = proof_of(verdict)
        if not verdict.accepted:
            if number not in rewording.flags or not text or has_invisible_characters(text):
                abort(422, f"Line {number + 1}: {' '.join(verdict.problems)}")
            flags[number] = rewording.flags[number]
    paraphrase = Paraphrase(
        key=dialog_key(material.dialog),
        dialog=task.dialog,
        source="human",
        route="site",
        texts=tuple(zip(rewording.texts[::2], rewording.texts[1::2], strict=True)),
        proofs=proofs,
    )
    work_of(RewordingWork).store_rewording(task, paraphrase, flags)


def _store_readings(task: Lease, material: Material) -> None:
    work, sent = work_of(RewordingWork), body(Readings)
    texts = work.store.written(task.paraphrase or "").texts
    asked = work.second_look(task) if sent.second_look else asked_lines(material, texts)
    if not asked or sorted(sent.readings) != asked:
        abort(400, "Please answer each line that is asked about, and no other.")
    for number, reading in sent.readings.items():
        if not is_complete(reading, material, number):
            abort(400, f"Line {number + 1}: answer each of its questions, or say that it makes no sense.")
    (work.store_second_look if sent.second_look else work.store_readings)(task, sent.readings)
