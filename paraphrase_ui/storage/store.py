"""Where paraphrases are kept: their text in one SQLite file, and whatever identifies a worker in another."""

import hashlib
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

import orjson

from ontology.records import InputError, Record
from paraphrase_ui.storage.migration import PRIVATE_FROM_1, TEXT_FROM_1
from paraphrase_ui.storage.proofs import Proof
from paraphrase_ui.storage.states import USABLE, VIEWS, is_usable_line
from paraphrase_ui.storage.tables import FORMAT, PRIVATE_TABLES, TEXT_TABLES

BUSY_SECONDS = 60  # an import may run beside the site
# For each file, the script that brings it to FORMAT from an earlier one. A new file's is 0.
UPGRADES = {"main": (TEXT_TABLES, TEXT_FROM_1), "private": (PRIVATE_TABLES, PRIVATE_FROM_1)}

Texts = tuple[tuple[str | None, str | None], ...]


class Paraphrase(Record):
    key: str
    dialog: int
    source: Literal["human", "model"]
    route: str
    model: str | None = None
    texts: Texts  # the shopper's and the assistant's words in each turn; None keeps the template's
    proofs: dict[int, Proof] = {}  # by line: turn * 2, plus 1 for the assistant's

    @property
    def id(self) -> str:
        """The same whichever route brought it."""
        contents = orjson.dumps([self.key, self.source, self.model, self.texts])
        return hashlib.blake2b(contents, digest_size=16).hexdigest()


def by_line(texts: Texts) -> list[str | None]:
    return [text for turn in texts for text in turn]


def best_lines(paraphrases: Iterable[Paraphrase]) -> dict[int, tuple[str, Paraphrase]]:
    """Each line from the first paraphrase that has it, so one fills the gaps of another."""
    chosen: dict[int, tuple[str, Paraphrase]] = {}
    for paraphrase in paraphrases:
        for line, text in enumerate(by_line(paraphrase.texts)):
            if text is not None:
                chosen.setdefault(line, (text, paraphrase))
    return chosen


class Verification(NamedTuple):
    """What a second worker made of a paraphrase or a set of questions."""

    id: str
    subject: str
    agreed: int
    asked: int  # lines, or questions
    passed: bool  # by the latest plan's thresholds
    misread: tuple[int, ...] = ()  # the lines that go back to the template's words
    excused: int = 0  # of those asked, the lines that were misread in the template's words as well


class Store:
    """Safe to share between threads. No text is ever deleted from it."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._lock = threading.RLock()

    def add(self, paraphrase: Paraphrase, worker: str | None = None, corrects: str | None = None) -> bool:
        """False if that very paraphrase is already there. Its stored proofs then stand, and gain what they lack."""
        row = paraphrase.model_dump() | {"id": paraphrase.id, "texts": orjson.dumps(paraphrase.texts).decode()}
        with self.transaction():
            added = self.execute(
                """INSERT OR IGNORE INTO paraphrases
                VALUES (:id, :key, :dialog, :source, :route, :model, :whole, :corrects, :texts,
                    coalesce((SELECT writer FROM paraphrases WHERE id = :corrects), :writer)) RETURNING id""",
                **row,
                whole=all(None not in turn for turn in paraphrase.texts),
                corrects=corrects,
                writer=self._pen_name(worker or "", row["id"]) if paraphrase.source == "human" else None,
            )
            for line, proof in paraphrase.proofs.items():
                self.execute(
                    """INSERT INTO proofs VALUES (:id, :line, :checker, :reader, :spans)
                    ON CONFLICT DO UPDATE SET reader = coalesce(reader, :reader)""",
                    **proof._asdict() | {"spans": orjson.dumps(proof.spans).decode()},
                    id=row["id"],
                    line=line,
                )
            if worker is not None:
                self.execute("INSERT OR IGNORE INTO authors VALUES (:id, :worker)", id=paraphrase.id, worker=worker)
        return bool(added)

    def _pen_name(self, author: str, paraphrase_id: str) -> str:
        """An imported name follows its route, and all who have none are one writer."""
        rows = self.execute(
            """INSERT INTO pen_names VALUES (:worker, 'writer of ' || :id)
            ON CONFLICT DO UPDATE SET writer = writer RETURNING writer""",
            worker=author.split(":", 1)[-1],
            id=paraphrase_id,
        )
        return str(rows[0]["writer"])

    def usable(self, key: str, unread: bool = False) -> list[Paraphrase]:
        """Best first: verified, then other people's, then a model's; of equals, the earliest or its correction.

        Each lacks the lines that may not be used. `unread` admits a model's lines that no blind reader has confirmed.
        """
        return [paraphrase for _, paraphrase in self.usable_rows(key, unread)]

    def usable_rows(self, key: str, unread: bool) -> Iterator[tuple[sqlite3.Row, Paraphrase]]:
        """With each one's row of `paraphrase_states`."""
        rows = self.execute(
            f"""SELECT * FROM paraphrase_states AS this WHERE key = :key AND (state IN {USABLE} OR state = 'review')
            ORDER BY source = 'model', state != 'verified',
                coalesce((SELECT rowid FROM paraphrases WHERE id = this.corrects), position), position""",
            key=key,
        )
        for row in rows:
            whole = self._paraphrase(row)
            lines = [
                text if text and is_usable_line(row, line, text, whole.proofs.get(line), unread) else None
                for line, text in enumerate(by_line(whole.texts))
            ]
            if any(lines):
                yield row, whole.model_copy(update={"texts": _by_turn(lines)})

    def written(self, paraphrase_id: str) -> Paraphrase:
        """As its author wrote it, whatever became of it."""
        return self._paraphrase(self.execute("SELECT * FROM paraphrases WHERE id = :id", id=paraphrase_id)[0])

    def _paraphrase(self, row: sqlite3.Row) -> Paraphrase:
        rows = self.execute("SELECT line, checker, reader, spans FROM proofs WHERE paraphrase = :id", id=row["id"])
        return Paraphrase(
            **{name: row[name] for name in ("key", "dialog", "source", "route", "model")},
            texts=orjson.loads(row["texts"]),
            proofs={line: Proof(checker, reader, orjson.loads(spans)) for line, checker, reader, spans in rows},
        )

    def mark(self, subject: str, **marks: int | str | None) -> None:
        """Sets these columns of `marks`, and leaves the others."""
        self.execute(
            f"""INSERT INTO marks (id, {", ".join(marks)}) VALUES (:id, {", ".join(f":{name}" for name in marks)})
            ON CONFLICT DO UPDATE SET {", ".join(f"{name} = :{name}" for name in marks)}""",
            id=subject,
            **marks,
        )

    def put_verification(self, verification: Verification) -> None:
        """One that is judged again keeps its place."""
        self.execute(
            """INSERT INTO verifications VALUES (:id, :subject, :agreed, :asked, :passed, :misread, :excused,
                (SELECT writer FROM paraphrases WHERE id = :subject))
            ON CONFLICT DO UPDATE SET agreed = :agreed, passed = :passed""",
            **verification._asdict() | {"misread": orjson.dumps(verification.misread).decode()},
        )

    def verifications(self) -> dict[str, Verification]:
        return {
            row["id"]: Verification(*row)._replace(misread=tuple(orjson.loads(row["misread"])))
            for row in self.execute(f"SELECT {', '.join(Verification._fields)} FROM verifications")
        }

    def execute(self, statement: str, /, **parameters: object) -> list[sqlite3.Row]:
        with self._lock:
            return self._connection.execute(statement, parameters).fetchall()

    def make_tables(self, script: str) -> None:
        """Each statement ends its line. They run one by one, as `executescript` would end a transaction under way."""
        with self.transaction():
            for statement in script.split(";\n"):
                self.execute(statement)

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


def _by_turn(lines: Sequence[str | None]) -> Texts:
    return tuple(zip(lines[::2], lines[1::2], strict=True))


@contextmanager
def writable_store(text_file: Path, private_file: Path) -> Iterator[Store]:
    # SQLite commits to two files atomically only with its default rollback journal, so this does not use WAL.
    with _naming(text_file):
        connection = _connect(f"{text_file.resolve().as_uri()}?mode=rwc")
    with closing(connection), _naming(text_file):
        store = Store(connection)
        _prepare(store, "main", text_file)
        with _naming(private_file):
            store.execute("ATTACH :file AS private", file=private_file.resolve().as_uri())
            _prepare(store, "private", private_file)
        connection.executescript(VIEWS)
        yield store


@contextmanager
def readable_store(text_file: Path) -> Iterator[Store]:
    """Empty if there is no such file. One of an earlier format is migrated in memory, and stays as it is."""
    with _naming(text_file):
        # Not mode=ro, which could not roll back what a killed writer left. This opens write-protected files too.
        on_disk = _connect(f"{text_file.resolve().as_uri()}?mode=rw" if text_file.exists() else ":memory:")
    with closing(on_disk), closing(_connect(":memory:")) as in_memory, _naming(text_file):
        connection = on_disk if _format(Store(on_disk), "main", text_file) == FORMAT else in_memory
        if connection is in_memory:
            on_disk.backup(in_memory)
            _prepare(Store(in_memory), "main", text_file)
        connection.executescript(f"{VIEWS} PRAGMA query_only = ON;")
        yield Store(connection)


@contextmanager
def private_records(private_file: Path) -> Iterator[Store]:
    """That file alone, to be read as it is in whatever format. Empty if there is none."""
    with closing(_connect(":memory:")) as connection, _naming(private_file):
        file = f"{private_file.resolve().as_uri()}?mode=rw" if private_file.exists() else ":memory:"
        connection.execute("ATTACH ? AS private", [file])
        connection.execute("PRAGMA query_only = ON")
        yield Store(connection)


def _connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
    connection.row_factory = sqlite3.Row
    return connection


def _prepare(store: Store, schema: str, file: Path) -> None:
    store.execute(f"PRAGMA {schema}.synchronous = EXTRA")
    if _format(store, schema, file) < FORMAT:
        with store.transaction():
            if (found := _format(store, schema, file)) < FORMAT:  # unless another process came first
                store.make_tables(f"{UPGRADES[schema][found]}PRAGMA {schema}.user_version = {FORMAT}")


def _format(store: Store, schema: str, file: Path) -> int:
    found: int = store.execute(f"PRAGMA {schema}.user_version")[0][0]
    if not 0 <= found <= FORMAT:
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
