"""What the requester may edit: the consent page, and each round's guidelines, quiz and codes."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from markdown_it import MarkdownIt
from markupsafe import Markup
from pydantic import Field, model_validator

from ontology.records import InputError, Record, parse_record, read_toml, reading
from paraphrase_ui.study.plan import REWORDING, Job, Round

DEFAULTS = Path(__file__).parent / "defaults"
# Spreadsheets turn a code such as 12E4567 into a number, so these have letters alone.
CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"

Code = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]


class Codes(Record):
    completed: Code
    failed_quiz: Code
    no_work: Code

    @model_validator(mode="after")
    def _are_distinct(self) -> Self:
        if len({self.completed, self.failed_quiz, self.no_work}) < 3:
            raise ValueError("two codes are the same; give each outcome its own")
        return self


class Question(Record):
    text: str = Field(min_length=1)
    options: tuple[str, ...] = Field(min_length=2)
    answer: int = Field(description="Counted from 1.")
    hint: str = ""

    @model_validator(mode="after")
    def _answer_is_an_option(self) -> Self:
        if not 1 <= self.answer <= len(self.options):
            raise ValueError(f"answer must be the number of an option, from 1 to {len(self.options)}")
        return self


class RoundSettings(Record):
    lease_minutes: float = Field(gt=0, le=7 * 24 * 60)
    quiz_attempts: int = Field(ge=1)
    mistakes_allowed: int = Field(ge=0)
    codes: Codes
    quiz: tuple[Question, ...] = ()


@dataclass(frozen=True)
class Content:
    consent: Markup
    guidelines: dict[Round, Markup]
    settings: dict[Round, RoundSettings]

    @property
    def consent_hash(self) -> str:
        return hashlib.sha256(self.consent.encode()).hexdigest()


def default_files(job: Job = REWORDING) -> dict[str, str]:
    """By name, each with fresh codes."""
    return {
        path.name: re.sub("NEW_CODE", lambda _: _new_code(), path.read_text(encoding="utf-8"))
        for path in sorted((DEFAULTS / job.name).iterdir())
    }


def read_content(folder: Path, job: Job = REWORDING) -> Content:
    return Content(
        consent=_page(folder / "consent.md"),
        guidelines={round_: _page(folder / f"{round_}.md") for round_ in job.rounds},
        settings={round_: _settings(folder / f"{round_}.toml") for round_ in job.rounds},
    )


def _new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(8))


def _settings(path: Path) -> RoundSettings:
    return parse_record(RoundSettings, read_toml(path), path)


def _page(path: Path) -> Markup:
    with reading(path):
        text = path.read_text(encoding="utf-8-sig")
    if not text.strip():
        raise InputError(f"{path}: is empty; write the page, or delete the file to get the default")
    return Markup(MarkdownIt("commonmark", {"html": False}).enable("table").render(text))
