"""Telling whether a folder of private records belongs with a store of text.

Both folders hold a file of the same random name. Text that has been shared has one for each of its owners.
"""

import sqlite3
import uuid
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

PAIRING = "pairing-{}.txt"
NOTE = "A corpus and its .private folder belong together if both hold a file of this name.\n"


def pair(text_folder: Path, private_folder: Path) -> None:
    if not _pairings(private_folder):
        name = PAIRING.format(uuid.uuid4().hex)
        for folder in (text_folder, private_folder):  # in this order, a kill between the two does no harm
            (folder / name).write_text(NOTE, encoding="utf-8")


def mismatch(text_file: Path, private_file: Path, dialogs_digest: str, dialog_keys: Iterable[str]) -> str | None:
    """Why the private folder is another's. One that is not paired yet is judged by what its records speak of."""
    if names := _pairings(private_file.parent):
        if names & _pairings(text_file.parent):
            return None
        return f"belongs to another corpus (if this is that one made again, delete {min(names)} in it)"
    for file in (private_file, *private_file.parent.glob(f"*/{private_file.name}")):
        if _column(file, "SELECT value FROM facts WHERE name = 'dialogs'") - {dialogs_digest}:
            return "holds a study of other dialogs"
    written = _column(private_file, "SELECT paraphrase FROM authors")
    if written and written - _column(text_file, "SELECT id FROM paraphrases"):
        return "names the authors of paraphrases that this corpus does not have"
    asked = _column(private_file, "SELECT key FROM model_replies")
    if asked and asked.difference(dialog_keys):
        return "holds a model's replies about other dialogs"
    return None


def _pairings(folder: Path) -> set[str]:
    return {path.name for path in folder.glob(PAIRING.format("*"))}


def _column(file: Path, query: str) -> set[str]:
    """Empty if the file or the table is not there. The store reports damage when it is opened."""
    uri = f"{file.resolve().as_uri()}?mode=rw"  # which makes no file, and rolls back what a killed writer left
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(uri, uri=True)) as connection:
        return {value for (value,) in connection.execute(query)}
    return set()
