"""Where a corpus keeps its paraphrases: the text inside it, and whatever identifies a worker beside it."""

from contextlib import AbstractContextManager
from pathlib import Path

from paraphrase_ui.store import Store, readable_store, writable_store
from scenetalk.corpus.files import claim_folder
from scenetalk.corpus.reader import Corpus

TEXT_FILE = "paraphrases/paraphrases.sqlite"
PRIVATE_FILE = "workers.sqlite"


def private_folder(corpus: Corpus) -> Path:
    """Made if it is not there, for its owner's eyes alone."""
    path = corpus.path.resolve()
    folder = path.with_name(f"{path.name}.private")
    folder.mkdir(mode=0o700, exist_ok=True)
    claim_folder(folder, "private records of a corpus")
    return folder


def open_store(corpus: Corpus, private: Path | None = None) -> AbstractContextManager[Store]:
    private_file = (private or private_folder(corpus)) / PRIVATE_FILE
    claim_folder((corpus.path / TEXT_FILE).parent, "paraphrases")
    return writable_store(corpus.path / TEXT_FILE, private_file)


def read_store(corpus: Corpus) -> AbstractContextManager[Store]:
    """Creates nothing, and is empty if the corpus has no paraphrases."""
    return readable_store(corpus.path / TEXT_FILE)
