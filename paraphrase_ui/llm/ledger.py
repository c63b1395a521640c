"""The replies that have been paid for, each under the request that it answers."""

import ast
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import orjson

from paraphrase_ui.llm.model import CUT_OFF, Message, Model, Reply
from paraphrase_ui.storage.store import Store, private_records

# Rejected replies are not for sharing, so the ledger lies with the private records.
TABLE = "model_requests"
TABLES = f"""
CREATE TABLE IF NOT EXISTS private.{TABLE} (
    key TEXT NOT NULL, model TEXT NOT NULL, attempt INTEGER NOT NULL,
    request TEXT NOT NULL,  -- a hash of the messages and the temperature
    max_tokens INTEGER NOT NULL,
    text TEXT NOT NULL, ending TEXT NOT NULL, prompt_tokens INTEGER NOT NULL, completion_tokens INTEGER NOT NULL,
    PRIMARY KEY (key, model, attempt, request, max_tokens)
);
"""
# Format 1 kept the raw content of a reply for each line. Its table is read and never changed.
FORMAT_1_TABLE = "model_replies"


class Request(NamedTuple):
    model: Model
    key: str  # of the dialog
    attempt: int  # the same messages may be sent again, as after a filtered reply
    messages: Sequence[Message]


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store
        names = {row["name"] for row in store.execute("SELECT name FROM private.sqlite_master")}
        self._tables = sorted(names & {TABLE, FORMAT_1_TABLE})

    def find(self, request: Request) -> Reply | None:
        """The model never sees the token limit, so a reply that it did not cut off also answers under a higher one."""
        if TABLE not in self._tables:
            return None
        rows = self._store.execute(
            f"""SELECT text, ending, prompt_tokens, completion_tokens FROM {TABLE}
            WHERE (key, model, attempt, request) = (:key, :model, :attempt, :request)
            AND (max_tokens = :max_tokens OR max_tokens < :max_tokens AND ending != :cut_off) ORDER BY rowid""",
            **_columns(request),
            cut_off=CUT_OFF,
        )
        return Reply(*rows[0]) if rows else None

    def add(self, request: Request, reply: Reply) -> None:
        self._store.execute(
            f"""INSERT OR IGNORE INTO {TABLE} VALUES
            (:key, :model, :attempt, :request, :max_tokens, :text, :ending, :prompt_tokens, :completion_tokens)""",
            **_columns(request),
            **reply._asdict(),
        )

    def lines_of_format_1(self, key: str, model: Model) -> Iterator[tuple[int, str]]:
        """Each whole reply that version 0.1.0 got for a line of this dialog, with the line's place."""
        if FORMAT_1_TABLE not in self._tables:
            return
        for place, content in self._store.execute(
            f"""SELECT 2 * turn + (speaker = 'assistant'), text FROM {FORMAT_1_TABLE}
            WHERE (key, model) = (:key, :model) AND NOT cut_off ORDER BY attempt""",
            key=key,
            model=model.name,
        ):
            yield place, model.answer_in(_as_sent(content))

    def total_tokens(self, model: Model) -> tuple[int, int]:
        """Prompt and completion tokens of all runs."""
        rows = " UNION ALL ".join(f"SELECT model, prompt_tokens, completion_tokens FROM {one}" for one in self._tables)
        sums = f"SELECT total(prompt_tokens), total(completion_tokens) FROM ({rows}) WHERE model = :model"
        prompt, completion = self._store.execute(sums, model=model.name)[0]
        return int(prompt), int(completion)


def writable_ledger(store: Store) -> Ledger:
    store.make_tables(TABLES)
    return Ledger(store)


@contextmanager
def readable_ledger(private_file: Path) -> Iterator[Ledger]:
    with private_records(private_file) as store:
        yield Ledger(store)


def _columns(request: Request) -> dict[str, object]:
    model, key, attempt, messages = request
    asked = orjson.dumps([[tuple(message) for message in messages], float(model.temperature)])
    digest = hashlib.blake2b(asked, digest_size=16).hexdigest()
    return {"key": key, "model": model.name, "attempt": attempt, "request": digest, "max_tokens": model.max_tokens}


def _as_sent(content: str) -> object:
    if content.startswith(("[{'", "{'", "['")):  # parts, written as Python prints them
        with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            return ast.literal_eval(content)
    return content
