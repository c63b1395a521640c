"""The replies that have been paid for, each under the request that it answers."""

import ast
import hashlib
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import orjson

from ontology.dialog import Speaker
from paraphrase_ui.llm.model import CUT_OFF, FINISHED, Message, Model, Reply
from paraphrase_ui.storage.store import Store

# Rejected replies are not for sharing, so the ledger lies with the private records.
TABLES = """
CREATE TABLE IF NOT EXISTS private.model_requests (
    key TEXT NOT NULL, model TEXT NOT NULL, turn INTEGER NOT NULL, speaker TEXT NOT NULL, attempt INTEGER NOT NULL,
    request TEXT NOT NULL,  -- a hash of the messages and the temperature
    max_tokens INTEGER NOT NULL,
    text TEXT NOT NULL, ending TEXT NOT NULL, prompt_tokens INTEGER NOT NULL, completion_tokens INTEGER NOT NULL,
    PRIMARY KEY (key, model, turn, speaker, attempt, request, max_tokens)
);
"""
# Format 1 kept raw content by place alone. Its table is read and never changed.
FORMAT_1_TABLE = "model_replies"
AT_PLACE = "(key, model, turn, speaker, attempt) = (:key, :model, :turn, :speaker, :attempt)"


class Place(NamedTuple):
    """Equal lines of different dialogs are asked for apart, so that their wordings differ."""

    key: str
    turn: int
    speaker: Speaker
    attempt: int


class Ledger:
    def __init__(self, store: Store, model: Model) -> None:
        self._store, self._model = store, model
        store.make_tables(TABLES)
        found = store.execute("SELECT name FROM private.sqlite_master WHERE name = :name", name=FORMAT_1_TABLE)
        self._has_format_1 = bool(found)

    def find(self, place: Place, messages: Sequence[Message]) -> Reply | None:
        """The model never sees the token limit, so a reply that it did not cut off also answers under a higher one."""
        rows = self._store.execute(
            f"""SELECT text, ending, prompt_tokens, completion_tokens FROM model_requests
            WHERE {AT_PLACE} AND request = :request
            AND (max_tokens = :max_tokens OR max_tokens < :max_tokens AND ending != :cut_off) ORDER BY rowid""",
            **self._request(place, messages),
            cut_off=CUT_OFF,
        )
        return Reply(*rows[0]) if rows else self._adopt(place, messages)

    def add(self, place: Place, messages: Sequence[Message], reply: Reply) -> None:
        self._store.execute(
            """INSERT OR IGNORE INTO model_requests VALUES (:key, :model, :turn, :speaker, :attempt,
            :request, :max_tokens, :text, :ending, :prompt_tokens, :completion_tokens)""",
            **self._request(place, messages),
            **reply._asdict(),
        )

    def total_tokens(self) -> tuple[int, int]:
        """Prompt and completion tokens of all runs with this model."""
        tables = ["model_requests", FORMAT_1_TABLE] if self._has_format_1 else ["model_requests"]
        rows = " UNION ALL ".join(f"SELECT model, prompt_tokens, completion_tokens FROM {table}" for table in tables)
        sums = f"SELECT total(prompt_tokens), total(completion_tokens) FROM ({rows}) WHERE model = :model"
        prompt, completion = self._store.execute(sums, model=self._model.name)[0]
        return int(prompt), int(completion)

    def _request(self, place: Place, messages: Sequence[Message]) -> dict[str, object]:
        asked = orjson.dumps([[tuple(message) for message in messages], float(self._model.temperature)])
        request = hashlib.blake2b(asked, digest_size=16).hexdigest()
        return place._asdict() | {"model": self._model.name, "request": request, "max_tokens": self._model.max_tokens}

    def _adopt(self, place: Place, messages: Sequence[Message]) -> Reply | None:
        """A reply of format 1 is taken to answer the first request made for its place, and from then on only that."""
        if not self._has_format_1:
            return None
        rows = self._store.execute(
            f"""SELECT text, cut_off FROM {FORMAT_1_TABLE} WHERE {AT_PLACE}
            AND (NOT cut_off OR completion_tokens >= :max_tokens)  -- a reply that was cut off is as long as its limit
            AND NOT EXISTS (SELECT 1 FROM model_requests WHERE {AT_PLACE})""",
            **self._request(place, messages),
        )
        if not rows:
            return None
        content, cut_off = rows[0]
        if content.startswith(("[{'", "{'", "['")):  # parts, written as Python prints them
            with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
                content = ast.literal_eval(content)
        reply = Reply(self._model.answer_in(content), CUT_OFF if cut_off else FINISHED, 0, 0)  # counted there already
        self.add(place, messages, reply)
        return reply
