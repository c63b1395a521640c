"""Where paraphrases are kept: their text in one SQLite file, and whatever identifies a worker in another."""

import hashlib
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

import orjson

from ontology.records import InputError, Record
from paraphrase_ui.debris import has_debris

FORMAT = 1
BUSY_SECONDS = 60  # an import may run beside the site

# Only the first two are usable. `review` awaits the requester's decision, and `pruned` failed verification.
State = Literal["verified", "accepted", "review", "pruned", "rejected"]
Texts = tuple[tuple[str | None, str | None], ...]

TEXT_TABLES = """
CREATE TABLE IF NOT EXISTS paraphrases (
    id TEXT PRIMARY KEY, key TEXT NOT NULL, dialog INTEGER NOT NULL,
    source TEXT NOT NULL, route TEXT NOT NULL, model TEXT, texts TEXT NOT NULL, state TEXT NOT NULL,
    struck TEXT NOT NULL DEFAULT '[]'  -- utterances that a verifier misread: turn * 2, plus 1 for the assistant's
);
CREATE INDEX IF NOT EXISTS paraphrases_by_key ON paraphrases (key);
CREATE INDEX IF NOT EXISTS paraphrases_by_dialog ON paraphrases (dialog);
"""
PRIVATE_TABLES = """
CREATE TABLE IF NOT EXISTS private.authors (
    paraphrase TEXT NOT NULL, worker TEXT NOT NULL, PRIMARY KEY (paraphrase, worker)
);
"""


class Paraphrase(Record):
    key: str
    dialog: int
    source: Literal["human", "model"]
    route: str
    model: str | None = None
    texts: Texts  # the shopper's and the assistant's words in each turn; None keeps the template's

    @property
    def id(self) -> str:
        """The same whichever route brought it."""
        contents = orjson.dumps([self.key, self.source, self.model, self.texts])
        return hashlib.blake2b(contents, digest_size=16).hexdigest()


class Store:
    """Safe to share between threads. Nothing is ever deleted from it."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._lock = threading.RLock()

    def add(self, paraphrase: Paraphrase, worker: str | None = None) -> bool:
        """False if that very paraphrase is already there."""
        row = paraphrase.model_dump() | {"id": paraphrase.id, "texts": orjson.dumps(paraphrase.texts).decode()}
        with self.transaction():
            added = self.execute(
                """INSERT OR IGNORE INTO paraphrases (id, key, dialog, source, route, model, texts, state)
                VALUES (:id, :key, :dialog, :source, :route, :model, :texts, 'accepted') RETURNING id""",
                **row,
            )
            if worker is not None:
                self.execute("INSERT OR IGNORE INTO authors VALUES (:id, :worker)", id=paraphrase.id, worker=worker)
        return bool(added)

    def usable(self, key: str) -> list[Paraphrase]:
        """Best first: verified, then other people's, then a model's; the earliest of equals."""
        rows = self.execute(
            """SELECT * FROM paraphrases WHERE key = :key AND state IN ('verified', 'accepted')
            ORDER BY source = 'model', state != 'verified', rowid""",
            key=key,
        )
        return [_paraphrase(row, orjson.loads(row["struck"]) + _with_debris(row)) for row in rows]

    def written(self, paraphrase_id: str) -> Paraphrase:
        """As its author wrote it, whatever became of it."""
        return _paraphrase(self.execute("SELECT * FROM paraphrases WHERE id = :id", id=paraphrase_id)[0], [])

    def judge(self, paraphrase_id: str, state: State, struck: tuple[int, ...] = ()) -> None:
        self.execute(
            "UPDATE paraphrases SET state = :state, struck = :struck WHERE id = :id",
            id=paraphrase_id,
            state=state,
            struck=orjson.dumps(struck).decode(),
        )

    def execute(self, statement: str, /, **parameters: object) -> list[sqlite3.Row]:
        with self._lock:
            return self._connection.execute(statement, parameters).fetchall()

    def make_tables(self, script: str) -> None:
        with self._lock:
            self._connection.executescript(f"BEGIN IMMEDIATE; {script} COMMIT;")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Both files change or neither does, and the change is on disk when the outermost block ends."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield


def _with_debris(row: sqlite3.Row) -> list[int]:
    """Version 0.1.0 accepted such lines from a model's server."""
    lines = [line for turn in orjson.loads(row["texts"]) for line in turn] if row["route"] == "llm" else []
    return [index for index, line in enumerate(lines) if line and has_debris(line)]


def _paraphrase(row: sqlite3.Row, struck: list[int]) -> Paraphrase:
    texts = tuple(
        (None if 2 * turn in struck else user, None if 2 * turn + 1 in struck else assistant)
        for turn, (user, assistant) in enumerate(orjson.loads(row["texts"]))
    )
    return Paraphrase(**{name: row[name] for name in ("key", "dialog", "source", "route", "model")}, texts=texts)


@contextmanager
def writable_store(text_file: Path, private_file: Path) -> Iterator[Store]:
    # SQLite commits to two files atomically only with its default rollback journal, so this does not use WAL.
    with _naming(text_file):
        connection = _connect(f"{text_file.resolve().as_uri()}?mode=rwc")
    with closing(connection), _naming(text_file):
        store = Store(connection)
        _prepare(store, "main", text_file, TEXT_TABLES)
        with _naming(private_file):
            store.execute("ATTACH :file AS private", file=private_file.resolve().as_uri())
            _prepare(store, "private", private_file, PRIVATE_TABLES)
        yield store


@contextmanager
def readable_store(text_file: Path) -> Iterator[Store]:
    """Empty if there is no such file."""
    with _naming(text_file):
        # Not mode=ro, which could not roll back what a killed writer left. This opens write-protected files too.
        connection = _connect(f"{text_file.resolve().as_uri()}?mode=rw" if text_file.exists() else ":memory:")
    with closing(connection), _naming(text_file):
        store = Store(connection)
        if not _format(store, "main", text_file):
            store.make_tables(TEXT_TABLES)
        store.execute("PRAGMA query_only = ON")
        yield store


def _connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
    connection.row_factory = sqlite3.Row
    return connection


def _prepare(store: Store, schema: str, file: Path, tables: str) -> None:
    store.execute(f"PRAGMA {schema}.synchronous = EXTRA")
    if not _format(store, schema, file):
        store.make_tables(f"{tables} PRAGMA {schema}.user_version = {FORMAT};")


def _format(store: Store, schema: str, file: Path) -> int:
    """0 for a new file."""
    found: int = store.execute(f"PRAGMA {schema}.user_version")[0][0]
    if found not in (0, FORMAT):
        raise InputError(f"{file}: is in store format {found}, and this version reads {FORMAT}; upgrade Scenetalk")
    return found


@contextmanager
def _naming(file: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise InputError(
            f"{file}: {error}; check its permissions and the free space, or restore it from a copy"
        ) from error
