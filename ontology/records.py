"""The base of every record, and the error that bad input raises."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import orjson
from pydantic import BaseModel, ConfigDict, ValidationError

DEEPEST, DEEPEST_JSON = 16, 64
MOST_TOML_CHARACTERS, MOST_TOML_TOKENS = 5_000_000, 500_000
_TOML_TOKEN = re.compile(
    r'''"""(?:[^"\\]++|\\.|"(?!""))*+"{0,5}|"(?:[^"\\\n]++|\\.)*+"?'''
    r"""|'''(?:[^']++|'(?!''))*+'{0,5}|'[^'\n]*+'?"""
    r"|#[^\n]*+|(?P<number>[+-]?[0-9]\w*+)|\w++|[][{}.=,\n]",
    re.DOTALL,
)


class InputError(Exception):
    """Something the user can fix. The message is one line that names the place, the cause and the remedy."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


AnyRecord = TypeVar("AnyRecord", bound=Record)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Reports a file that cannot be opened, or is not UTF-8, as bad input."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error


@contextmanager
def blaming(place: object) -> Iterator[None]:
    """Puts the place before the message of bad input that knows only its cause."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def read_text(path: Path, most_bytes: int, remedy: str) -> str:
    with reading(path):
        if path.stat().st_size > most_bytes:
            raise InputError(f"{path}: larger than {most_bytes // 2**20:,} MB, which is the limit; {remedy}")
        return path.read_text(encoding="utf-8-sig")


def read_toml(path: Path) -> dict[str, Any]:
    with reading(path), path.open(encoding="utf-8-sig") as file:
        text = file.read(MOST_TOML_CHARACTERS + 1)
    if len(text) > MOST_TOML_CHARACTERS:
        raise InputError(f"{path}: larger than the limit of {MOST_TOML_CHARACTERS // 10**6} MB; shorten it")
    for place, excess in _toml_excesses(text):
        line = text.count("\n", 0, place) + 1
        raise InputError(f"{path}: line {line}: {excess}")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}{_paste_damage(text, str(error))}") from error


def _paste_damage(text: str, error: str) -> str:
    """What copying from a page or a chat leaves on the faulty line, where the eye misses it."""
    at = re.search(r"at line (\d+), column (\d+)", error)
    rest = text.split("\n")[int(at[1]) - 1][int(at[2]) - 1 :] if at else ""
    if rest.startswith("```"):
        return "; remove the ``` lines"
    if not rest[:1].isascii():
        return f"; that is a {unicodedata.name(rest[0], 'special character').lower()}, so type it again"
    return ""


def _toml_excesses(text: str) -> Iterator[tuple[int, str]]:
    """tomllib has no limits: it recurses into brackets, and a dotted key costs it the square of its length."""
    depth = dots = 0
    for count, token in enumerate(_TOML_TOKEN.finditer(text)):
        word = token[0]
        depth += (word in "[{") - (word in "]}")
        dots = 0 if word in "=,[]\n" else dots + (word == ".")
        if depth > DEEPEST or dots >= DEEPEST:
            yield token.start(), f"a key or value is nested more than {DEEPEST} deep; flatten it"
        if token["number"] and not dots and _is_huge(word):
            yield token.start(), "a whole number does not fit in 64 bits; use a smaller one, or put it in quotes"
        if count > MOST_TOML_TOKENS:
            yield token.start(), "too many keys and values for one file; shorten it"


def _is_huge(number: str) -> bool:
    try:
        return not -(2**63) <= int(number, 0) < 2**64
    except ValueError:
        return len(number) > 100  # too long for Python to convert; anything shorter is a float, a date or a mistake


def shallow(value: Any, source: Path | str) -> Any:
    """Parsed JSON, unless it is nested so deeply that printing or copying it could overflow the stack."""
    level = [value]
    for _ in range(DEEPEST_JSON):
        members = (each.values() if type(each) is dict else each for each in level if type(each) in (dict, list))
        if not (level := [member for each in members for member in each if type(member) in (dict, list)]):
            return value
    raise InputError(f"{source}: is nested more than {DEEPEST_JSON} deep; flatten it")


def pretty_json(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def parse_record(record_type: type[AnyRecord], data: object, source: Path | str) -> AnyRecord:
    """Validate `data`, reporting the first fault with its source and field."""
    try:
        return record_type.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(str(step) for step in fault["loc"])
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = "unknown key; remove it or check its spelling"
        raise InputError(": ".join(part for part in (str(source), field, cause) if part)) from error
