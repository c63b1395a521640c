"""Result files read as answers. The format is told from the contents, as platforms name their downloads freely."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from ontology.records import InputError, reading, shallow
from ontology.spreadsheets.cells import cell_text, tidy
from ontology.spreadsheets.tables import Row, name_key, read_table
from paraphrase_ui.files.names import SPEAKER_NAMES, line_name, parse_line_name, task_name
from paraphrase_ui.files.writers import FORMULA_STARTS, SHEET_COLUMNS

MAX_JSON_BYTES = 500_000_000
EXPECTED_COLUMNS = (*SHEET_COLUMNS, *SPEAKER_NAMES.values(), "turn", "HITId", "AssignmentId", "WorkerId", "Input.task")


class Answer(NamedTuple):
    """What one worker wrote for one line."""

    place: str  # in its file
    route: str
    task: str
    line: str
    text: str
    worker: str
    withdrawn: bool = False  # the requester rejected it on the platform


class Unreadable(NamedTuple):
    place: str
    reason: str


Entry = Answer | Unreadable


def read_results(path: Path) -> list[Entry]:
    entries = _json_entries(path) if path.suffix.lower() == ".json" else _table_entries(path)
    return [entry._replace(text=_typed(entry.text)) if isinstance(entry, Answer) else entry for entry in entries]


def _typed(text: str) -> str:
    """The text as it was typed: not guarded as a formula."""
    text = tidy(text)
    return text[1:] if text.startswith("'") and text[1:].startswith(FORMULA_STARTS) else text


def _table_entries(path: Path) -> Iterator[Entry]:
    table = read_table(path, EXPECTED_COLUMNS)
    columns = set(map(name_key, table.headings))
    if "inputtask" in columns:
        route = "turkle" if "turkleusername" in columns else "mturk"
        for row in table.rows:
            yield from _assignment(row.place, route, _cells(row))
    elif {"task", "line", "paraphrase"} <= columns:
        for row in table.rows:
            task, line, text, worker = (_cells(row).get(name, "") for name in ("task", "line", "paraphrase", "worker"))
            yield Answer(row.place, "csv", task, line, text, worker)
    elif {"task", "turn", "annotator"} <= columns:
        for row in table.rows:
            yield from _flat_annotation(row.place, _cells(row))
    elif {"task", "cards"} <= columns:
        raise InputError(f"{path}: is a batch of tasks, with no answers; download the batch's results and import those")
    else:
        raise InputError(
            f"{path}: has neither the columns task, line and paraphrase of a sheet, nor the Input.task of Turkle or "
            "Mechanical Turk; import the results of `scenetalk paraphrase export`, with their header"
        )


def _cells(row: Row) -> dict[str, str]:
    return {name_key(heading): cell_text(cell) for heading, cell in row.cells.items()}


def _assignment(place: str, route: str, cells: Mapping[str, str]) -> Iterator[Entry]:
    fields = {name.removeprefix("answer"): text for name, text in cells.items() if name.startswith("answer")}
    if "taskanswers" in fields:  # a crowd-form puts all of its fields in one cell
        try:
            fields = {name: str(text or "") for name, text in json.loads(fields["taskanswers"])[0].items()}
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            yield Unreadable(place, "Answer.taskAnswers is not a JSON list of fields; download the results again.")
            return
    worker = cells.get("turkleusername") or cells.get("workerid", "")
    withdrawn = cells.get("assignmentstatus", "").lower() == "rejected" or "reject" in cells
    lines = {name: text for name, text in fields.items() if parse_line_name(name) and text != "{}"}  # {} is a blank
    if not lines:
        yield Unreadable(place, "It has no answer in a column such as Answer.shopper_1.")
    for name, text in lines.items():
        yield Answer(place, route, cells.get("inputtask", ""), name, text, worker, withdrawn)


def _flat_annotation(place: str, cells: Mapping[str, Any]) -> Iterator[Answer]:
    """A row of Label Studio's CSV or JSON-MIN export."""
    for speaker in SPEAKER_NAMES.values():
        line, worker = f"{speaker}_{cells.get('turn', '')}", str(cells.get("annotator") or "")
        yield Answer(place, "label-studio", cells.get("task", ""), line, cells.get(speaker) or "", worker)


# The parts of outside JSON that we read. Unlike our records, these let other keys pass.
class _Reworded(BaseModel):
    paraphrase: str | None = None


class _Turn(BaseModel):
    user: _Reworded = _Reworded()
    assistant: _Reworded = _Reworded()


class _Task(BaseModel):
    key: str
    dialog: int
    worker: str | int | None = None
    turns: list[_Turn]


class _TurnData(BaseModel):
    task: str
    turn: int


class _FlatAnnotation(_TurnData):
    annotator: str | int | None = None
    shopper: str | None = None
    assistant: str | None = None


class _Value(BaseModel):
    text: list[str] | str = []


class _Result(BaseModel):
    from_name: str = ""
    value: _Value = _Value()


class _Annotator(BaseModel):
    id: int


class _Annotation(BaseModel):
    completed_by: int | _Annotator | None = None
    was_cancelled: bool = False
    result: list[_Result] = []


class _AnnotatedTask(BaseModel):
    data: _TurnData
    annotations: list[_Annotation] = []


def _json_entries(path: Path) -> Iterator[Entry]:
    document = _read_json(path)
    tasks = document.get("tasks") if isinstance(document, dict) else document
    if not isinstance(tasks, list):
        raise InputError(f"{path}: holds no list of tasks; import a filled tasks.json, or Label Studio's JSON export")
    for number, task in enumerate(tasks, 1):
        try:
            yield from _json_task(f"entry {number}", task)
        except ValidationError as error:
            fault = error.errors()[0]
            field = ".".join(map(str, fault["loc"]))
            yield Unreadable(f"entry {number}", f"{field}: {fault['msg']}." if field else "It is not a task.")


def _read_json(path: Path) -> object:
    if path.stat().st_size > MAX_JSON_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_JSON_BYTES // 10**6} MB; import it in parts")
    try:
        with reading(path):
            return shallow(json.loads(path.read_bytes()), path)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: line {error.lineno}, column {error.colno}: not valid JSON: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path}: is nested too deeply or has a huge number; import it as it was exported") from error


def _json_task(place: str, task: object) -> Iterator[Answer]:
    if isinstance(task, dict) and "data" in task:
        yield from _annotations(place, _AnnotatedTask.model_validate(task))
    elif isinstance(task, dict) and "turn" in task:
        yield from _flat_annotation(place, dict(_FlatAnnotation.model_validate(task)))
    else:
        filled = _Task.model_validate(task)
        name, worker = task_name(filled.dialog, filled.key), str(filled.worker or "")
        for number, turn in enumerate(filled.turns):
            for speaker in SPEAKER_NAMES:
                text = getattr(turn, speaker).paraphrase or ""
                yield Answer(place, "json", name, line_name(number, speaker), text, worker)


def _annotations(place: str, task: _AnnotatedTask) -> Iterator[Answer]:
    for annotation in task.annotations:
        if annotation.was_cancelled:
            continue
        author = annotation.completed_by
        cells = dict(task.data) | {"annotator": author.id if isinstance(author, _Annotator) else author}
        for result in annotation.result:
            if result.from_name in SPEAKER_NAMES.values():
                text = result.value.text
                cells[result.from_name] = text if isinstance(text, str) else " ".join(text)
        yield from _flat_annotation(place, cells)
