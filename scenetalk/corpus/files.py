"""Writing files so that a reader sees all of one or none of it, and never into somebody else's folder."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ontology.records import InputError, Record

MARKER = ".scenetalk"  # says what kind of output a folder holds
PARTIAL = ".partial"  # ends the name of whatever a killed writer leaves behind


@contextmanager
def atomic_open(path: Path) -> Iterator[BinaryIO]:
    """A file that appears at `path` only once the block has ended without an error. Makes its folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # A temporary folder, since a temporary file would be readable by its owner alone.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".", suffix=PARTIAL) as scratch:
        draft = Path(scratch) / "draft"
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def atomic_write(path: Path, data: bytes) -> None:
    with atomic_open(path) as file:
        file.write(data)


def claim_folder(path: Path, kind: str) -> None:
    """Make `path` an output folder of this kind. It must be new, empty, or written earlier as the same kind."""
    marker = path / MARKER
    if marker.is_file():
        held = marker.read_text(encoding="utf-8", errors="replace").strip()
        if held != kind:
            raise InputError(f'{path}: holds other output ("{held}", not "{kind}"); name a new or empty folder')
        return
    if path.exists() and not path.is_dir():
        raise InputError(f"{path}: is a file; name a new or empty folder")
    if path.exists() and any(entry.suffix != PARTIAL for entry in path.iterdir()):
        raise InputError(f"{path}: already holds other files; name a new or empty folder")
    atomic_write(marker, f"{kind}\n".encode())


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def record_line(record: Record) -> bytes:
    return record.model_dump_json().encode() + b"\n"
