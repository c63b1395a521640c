"""Asking a model. Each reply is on disk as soon as it has come, so that no prompt is paid for twice."""

import io
import os
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

from PIL import Image
from pydantic import ValidationError

from ontology.records import InputError, Record
from scenetalk.corpus.files import MARKER, is_empty, record_line
from scenetalk.corpus.manifest import digest
from scenetalk.evaluation.benchmark.exam import Exam, Question
from scenetalk.formats.prompts import Example, Task
from scenetalk.model_server import Ending, Message, Reply, whole_characters

JOURNAL = "journal.jsonl"
Ask = Callable[[Example], Reply]


class Prompt(NamedTuple):
    """What a user's class is given."""

    task: Task
    parts: tuple[str | Image.Image, ...]

    @property
    def text(self) -> str:
        return "\n".join(part for part in self.parts if isinstance(part, str))

    @property
    def images(self) -> list[Image.Image]:
        return [part for part in self.parts if not isinstance(part, str)]


def asking_server(exam: Exam, ask: Callable[[list[Message]], Reply]) -> Ask:
    def send(example: Example) -> Reply:
        *before, text = exam.parts(example)
        return ask([Message("user", str(text), tuple(before))])

    return send


def asking_class(exam: Exam, reply: Callable[[Prompt], object], name: str) -> Ask:
    def call(example: Example) -> Reply:
        parts = (part if isinstance(part, str) else Image.open(io.BytesIO(part)) for part in exam.parts(example))
        text = reply(Prompt(example.task, tuple(parts)))
        if not isinstance(text, str):
            raise InputError(f"{name}: reply gave {type(text).__name__}; return the model's words as a string")
        return Reply(whole_characters(text), "finished", 0, 0)

    return call


class _Line(Record):
    prompt: str  # a digest of the run's settings and of all that was sent
    max_tokens: int
    text: str
    ending: Ending
    prompt_tokens: int
    completion_tokens: int


class Journal:
    """A reply that was cut off under a lower `max_tokens` counts as not given."""

    def __init__(self, folder: Path, exam: Exam, run: str, max_tokens: int) -> None:
        self._path, self._max_tokens, self._lock = folder / JOURNAL, max_tokens, threading.Lock()
        self._questions = exam.questions
        self._keys = {question.id: digest([run, exam.key(question.example)]) for question in exam.questions}
        written = self._path.read_bytes() if self._path.exists() else b""
        self._whole = written.rfind(b"\n") + 1  # a kill may have torn the last line
        self._replies: dict[str, Reply] = {}
        for number, text in enumerate(written[: self._whole].splitlines(), 1):
            try:
                line = _Line.model_validate_json(text)
            except ValidationError as error:
                raise InputError(f"{self._path}, line {number}: is damaged; remove that line") from error
            if line.ending != "cut off" or line.max_tokens >= max_tokens:
                self._replies[line.prompt] = Reply(line.text, line.ending, line.prompt_tokens, line.completion_tokens)

    def pending(self) -> list[Question]:
        """One for each prompt without a reply. Blind, a twin's prompt is often its original's."""
        unasked = {self._keys[each.id]: each for each in self._questions if self._keys[each.id] not in self._replies}
        return list(unasked.values())

    def replies(self) -> Mapping[tuple[Task, int, int], Reply]:
        return {id_: self._replies[key] for id_, key in self._keys.items() if key in self._replies}

    def fill(self, ask: Ask, concurrency: int, on_reply: Callable[[Reply], object]) -> None:
        """After an error or Ctrl-C, no new request is sent, and those under way are waited for and kept."""
        stopped = threading.Event()

        def answer(question: Question) -> None:
            if stopped.is_set():
                return
            try:
                reply = ask(question.example)
                line = _Line(prompt=self._keys[question.id], max_tokens=self._max_tokens, **reply._asdict())
                with self._lock:
                    file.write(record_line(line))
                    file.flush()
                    os.fsync(file.fileno())
                    self._replies[line.prompt] = reply
                    on_reply(reply)
            except BaseException:
                stopped.set()
                raise

        with self._path.open("ab") as file, ThreadPoolExecutor(concurrency) as pool:
            file.truncate(self._whole)
            try:
                for done in as_completed([pool.submit(answer, question) for question in self.pending()]):
                    done.result()
            finally:
                stopped.set()

    def discard_if_empty(self) -> None:
        """A run that got no reply, as with a misspelt model, leaves its folder free for the next try."""
        if self._path.exists() and not self._path.stat().st_size:
            self._path.unlink()
            if is_empty(self._path.parent, but=[MARKER]):
                self._path.with_name(MARKER).unlink()
