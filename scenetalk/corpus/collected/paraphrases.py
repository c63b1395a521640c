"""Where a corpus keeps its paraphrases: the text inside it, and whatever identifies a worker beside it."""

import shlex
from contextlib import AbstractContextManager
from pathlib import Path

from ontology.records import InputError
from paraphrase_ui import dialog_key
from paraphrase_ui.storage import Store, mismatch, pair, readable_store, writable_store
from scenetalk.corpus.files import claim_folder, is_empty
from scenetalk.corpus.reader import Corpus

TEXT_FILE = "paraphrases/paraphrases.sqlite"
PRIVATE_FILE = "workers.sqlite"


def find_private_folder(corpus: Corpus) -> Path:
    """Where it is or will be. Creates nothing, and stops if the corpus's work has been parted from it."""
    path = corpus.path.resolve()
    folder = path.with_name(f"{path.name}.private")
    if not folder.exists() and (path / TEXT_FILE).exists():
        orphans = (other for other in sorted(path.parent.glob("*.private")) if not other.with_suffix("").exists())
        likely = next((other for other in orphans if not _stranger(corpus, other)), None)
        raise InputError(
            f"{folder}: is missing, and holds the plan, workers and model replies of this corpus's work; "
            f"move it here under that name{f' (it may be {likely})' if likely else ''}. If the corpus was shared "
            f"with you without it, start your own with: mkdir {shlex.quote(str(folder))}"
        )
    if cause := _stranger(corpus, folder):
        raise InputError(f"{folder}: {cause}; move it aside, and put this corpus's own there if it has one")
    return folder


def private_folder(corpus: Corpus) -> Path:
    """Made if the corpus has never had one, for its owner's eyes alone."""
    folder = find_private_folder(corpus)
    folder.mkdir(mode=0o700, exist_ok=True)
    if is_empty(folder):
        folder.chmod(0o700)
    if not any(folder.glob(f"**/{PRIVATE_FILE}")):  # a copy may have lost the hidden marker
        claim_folder(folder, "private records of a corpus")
    return folder


def open_store(corpus: Corpus, private: Path | None = None) -> AbstractContextManager[Store]:
    folder, text_file = private_folder(corpus), corpus.path / TEXT_FILE
    if not text_file.exists():
        claim_folder(text_file.parent, "paraphrases")
    pair(text_file.parent, folder)
    return writable_store(text_file, (private or folder) / PRIVATE_FILE)


def read_store(corpus: Corpus) -> AbstractContextManager[Store]:
    """Creates nothing, and is empty if the corpus has no paraphrases."""
    return readable_store(corpus.path / TEXT_FILE)


def _stranger(corpus: Corpus, folder: Path) -> str | None:
    digest, keys = str(corpus.manifest.digests["dialogs"]), map(dialog_key, corpus.dialogs())
    return mismatch(corpus.path / TEXT_FILE, folder / PRIVATE_FILE, digest, keys)
