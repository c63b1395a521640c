"""Writing files so that a reader sees all of one or none of it, and never over anybody's work."""

import hashlib
import os
import re
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

import click
import orjson
from filelock import FileLock, Timeout
from pydantic import AfterValidator, ValidationError

from ontology.records import InputError, Record

MARKER = ".scenetalk"  # a line that says what kind of output a folder holds, and then what was written there
PARTIAL = ".partial"  # ends the name of whatever a killed writer leaves behind
_SCRATCH = re.compile(rf"\..+\{PARTIAL}")
# What file managers and file systems put into a folder unasked.
_CLUTTER = re.compile(
    r"\.DS_Store|\._.*|\.localized|Icon\r|__MACOSX|\.(Spotlight-V100|fseventsd|Trashes|TemporaryItems)"
    r"|(eh)?thumbs\.db|desktop\.ini|\$RECYCLE\.BIN|System Volume Information|\.directory|lost\+found|\.gitkeep",
    re.IGNORECASE,
)


def _inside(name: str) -> str:
    if Path(name).anchor or ".." in Path(name).parts:
        raise ValueError("leads out of the folder")
    return name


class _Written(Record):
    format: Literal[2]
    files: dict[Annotated[str, AfterValidator(_inside)], set[str]]  # the hashes that each may have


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


def is_empty(folder: Path, but: Collection[str] = ()) -> bool:
    """Whether it holds nothing of anybody's. A folder that is not there is empty."""
    names = (entry.name for entry in folder.iterdir()) if folder.exists() else ()
    return all(name in but or _CLUTTER.fullmatch(name) or _SCRATCH.fullmatch(name) for name in names)


def is_clutter(path: Path) -> bool:
    """Whether it is, or lies in, something that a file manager left. `path` is relative."""
    return any(_CLUTTER.fullmatch(name) for name in path.parts)


def claim_folder(path: Path, kind: str) -> None:
    """Take a folder whose files are guarded in some other way. It must be new, empty, or of this kind already."""
    _refuse_other_folder(path, kind)
    if not (path / MARKER).is_file():
        atomic_write(path / MARKER, f"{kind}\n".encode())


@contextmanager
def output_folder(
    path: Path, kind: str | None, adding: bool = False, seems_ours: Callable[[Path], bool] = lambda _: False
) -> Iterator[Path]:
    """An empty folder to write into. Its files move to `path` when the block ends: all, or on any refusal none.

    A file there is replaced only if it is as we wrote it. Earlier files that are not written again are removed,
    unless we are `adding`. With no `kind`, the folder keeps the one it has. A file in the way of which there is no
    record is refused, or kept under another name if it `seems_ours`.
    """
    marker = path / MARKER
    if kind is None:
        kind = _kind(marker)
    elif not (path.is_dir() and is_empty(path, but=[MARKER])):
        _refuse_other_folder(path, kind)
    with _drafting(path, marker, kind, adding, seems_ours) as draft:
        yield draft
        for folder in [draft, *filter(Path.is_dir, draft.rglob("*"))]:
            for leftover in list((path / folder.relative_to(draft)).glob(f".{'[a-z0-9_]' * 8}{PARTIAL}")):
                shutil.rmtree(leftover, ignore_errors=True)  # of a killed `atomic_open`


@contextmanager
def output_file(path: Path, what: str, seems_ours: Callable[[Path], bool] = lambda _: False) -> Iterator[BinaryIO]:
    """As `output_folder`, for one file among the user's own. Its record is a hidden file beside it."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a file")
    marker = path.with_name(f".{path.name}{MARKER}")
    if os.path.lexists(path) and not _written(marker) and not seems_ours(path):
        raise InputError(f"{path}: exists and is not {what} on Scenetalk's record; move it, or name another file")
    with _drafting(path.parent, marker, "file", True, seems_ours) as draft, atomic_open(draft / path.name) as file:
        yield file


def _refuse_other_folder(path: Path, kind: str) -> None:
    if (path / MARKER).is_file():
        if (held := _kind(path / MARKER)) != kind:
            raise InputError(f'{path}: holds other output ("{held}", not "{kind}"); name a new or empty folder')
    elif path.exists() and not path.is_dir():
        raise InputError(f"{path}: is a file; name a new or empty folder")
    elif not is_empty(path):
        raise InputError(f"{path}: already holds other files; name a new or empty folder")


def _kind(marker: Path) -> str:
    return marker.read_bytes().partition(b"\n")[0].decode(errors="replace").strip() if marker.is_file() else ""


def _written(marker: Path) -> dict[str, set[str]]:
    """Nothing for a marker that gives only the kind, or is damaged: then no file is known to be ours."""
    try:
        return _Written.model_validate_json(marker.read_bytes().partition(b"\n")[2]).files
    except (FileNotFoundError, NotADirectoryError, ValidationError):
        return {}


def _record(marker: Path, kind: str, files: Mapping[str, set[str]], draft: Path) -> None:
    record = {"format": 2, "files": {name: sorted(files[name]) for name in sorted(files)}}
    atomic_write(draft / marker.name, f"{kind}\n".encode() + orjson.dumps(record) + b"\n")
    (draft / marker.name).replace(marker)


def _holds(path: Path, hashes: Collection[str]) -> bool:
    return bool(hashes) and not path.is_symlink() and path.is_file() and file_hash(path) in hashes


def _refuse(paths: Sequence[Path], cause: str) -> None:
    if paths:
        named = f"{paths[0]} (and {len(paths) - 1:,} more)" if len(paths) > 1 else paths[0]
        raise InputError(f"{named}: {cause}, so nothing was written; move it away, or write somewhere else")


@contextmanager
def _drafting(
    folder: Path, marker: Path, kind: str, adding: bool, seems_ours: Callable[[Path], bool]
) -> Iterator[Path]:
    def unchanged() -> dict[str, set[str]]:
        written = {name: hashes for name, hashes in _written(marker).items() if os.path.lexists(folder / name)}
        changed = [folder / name for name, hashes in written.items() if not _holds(folder / name, hashes)]
        _refuse(changed, "was changed since Scenetalk wrote it")
        return written

    with _scratch(marker.with_name(marker.name + PARTIAL)) as draft:
        unchanged()  # before the work, and again after it
        yield draft
        old = unchanged()
        new = {file.relative_to(draft).as_posix(): {file_hash(file)} for file in draft.rglob("*") if file.is_file()}
        places = {folder / name: name for name in sorted(new)}
        unknown = [at for at, name in places.items() if name not in old and os.path.lexists(at)]
        unknown = [at for at in unknown if not _holds(at, new[places[at]])]
        subfolders = {folder / parent for name in new for parent in Path(name).parents}
        in_the_way = [at for at in unknown if not seems_ours(at)] + sorted(filter(Path.is_file, subfolders))
        _refuse(in_the_way, "differs from what would be written, and there is no record that it is unedited")
        for at in unknown:
            names = (at.with_stem(f"{at.stem}.earlier{number or ''}") for number in count())
            kept = at.rename(next(name for name in names if not os.path.lexists(name)))
            click.echo(f"There is no record that {at} is unedited, so it is kept as {kept.name}.", err=True)
        # Both hashes are on record while the files move, so that a kill leaves none that looks edited.
        _record(marker, kind, old | {name: new[name] | old.get(name, set()) for name in new}, draft)
        for at, name in places.items():
            at.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(draft / name, at)
        for name in () if adding else old.keys() - new.keys():
            (folder / name).unlink()
        _record(marker, kind, old | new if adding else new, draft)


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """Its name is fixed, so the next run clears what a killed one left. The lock tells that from a live one."""
    made = [parent for parent in (folder, *folder.parents) if parent == folder or not parent.exists()]
    if folder.is_symlink():
        raise InputError(f"{folder}: is a link; remove it")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout as error:
        raise InputError(f"{folder.parent}: another run is writing here; wait, or write somewhere else") from error
    draft = folder / "files"
    try:
        with lock, _unwinding_when_terminated():
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            try:
                yield draft
            finally:
                shutil.rmtree(draft)
    finally:
        with suppress(OSError):  # at the first folder that holds something
            (folder / "lock").unlink(missing_ok=True)
            for each in made:
                each.rmdir()


@contextmanager
def _unwinding_when_terminated() -> Iterator[None]:
    """`kill`, and a scheduler's time limit, then tidy up as Ctrl-C does."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def record_line(record: Record) -> bytes:
    return record.model_dump_json().encode() + b"\n"
