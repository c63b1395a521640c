import shutil
import sqlite3

import pytest

from ontology.records import InputError
from paraphrase_ui.storage.proofs import Proof
from paraphrase_ui.storage.store import Paraphrase, Verification, readable_store, writable_store
from scenetalk.corpus.collected.paraphrases import open_store, read_store
from scenetalk.corpus.integrity import file_faults
from scenetalk.corpus.reader import Corpus


def paraphrase(text, source="human", key="k", route="csv"):
    return Paraphrase(key=key, dialog=0, source=source, route=route, texts=((text, "Sure."), ("Thanks", None)))


@pytest.fixture
def store(tmp_path):
    with writable_store(tmp_path / "text #1?.sqlite", tmp_path / "private.sqlite") as store:
        yield store


def test_adding_twice_changes_nothing(store):
    assert store.add(paraphrase("a"), "ann")
    store.mark(paraphrase("a").id, withdrawn=True)
    assert not store.add(paraphrase("a", route="json"), "ann")
    assert store.usable("k") == []
    assert store.written(paraphrase("a").id) == paraphrase("a")


def test_the_best_comes_first(store):
    store.add(paraphrase("model", "model"))
    store.add(paraphrase("elsewhere", key="other"))
    for state in ("accepted", "review", "pruned", "rejected", "verified"):
        store.add(paraphrase(state), f"writer of the {state} one")
        store.mark(paraphrase(state).id, flagged=state == "review", withdrawn=state == "rejected")
    for state in ("pruned", "verified"):
        store.put_verification(Verification(state, paraphrase(state).id, 1, 1, passed=state == "verified"))
    assert [found.texts[0][0] for found in store.usable("k", unread=True)] == ["verified", "accepted", "model"]


def test_a_models_line_needs_the_checker_and_a_blind_reader_and_its_first_proof_stands(store):
    def add(*proofs):
        store.add(paraphrase("a", "model").model_copy(update={"proofs": dict(enumerate(proofs))}))
        return [found.texts for found in store.usable("k")]

    assert add() == add(Proof(2, None, {"values": [(0, 1)]})) == []
    assert add(Proof(3, "reader", {}), Proof(3, None, {}), Proof(None, "reader", {})) == [(("a", None), (None, None))]
    assert store.usable("k")[0].proofs[0] == Proof(2, "reader", {"values": [(0, 1)]})
    assert store.usable("k", unread=True)[0].texts == paraphrase("a").texts


def test_struck_utterances_fall_back_to_the_template(store):
    store.add(paraphrase("a"))
    store.put_verification(Verification("v", paraphrase("a").id, 2, 4, passed=True, misread=(1, 2)))
    assert store.usable("k")[0].texts == (("a", None), (None, None))


def test_a_failed_transaction_changes_neither_file(store):
    with pytest.raises(ZeroDivisionError), store.transaction():
        store.add(paraphrase("a"), "ann")
        raise ZeroDivisionError
    assert store.usable("k") == store.execute("SELECT * FROM authors") == []


def test_text_travels_with_the_corpus_and_workers_do_not(small_corpus, tmp_path):
    corpus = Corpus(shutil.copytree(small_corpus.path, tmp_path / "corpus"))
    with read_store(corpus) as store:
        assert store.usable("k") == []
    assert not (corpus.path / "paraphrases").exists()
    with open_store(corpus) as store:
        store.add(paraphrase("a"), "worker-4711")
    assert b"worker-4711" in (tmp_path / "corpus.private" / "workers.sqlite").read_bytes()

    shared = Corpus(shutil.copytree(corpus.path, tmp_path / "shared"))
    with read_store(shared) as store:
        assert store.usable("k") == [paraphrase("a")]
    assert not (tmp_path / "shared.private").exists()
    assert not any(b"worker-4711" in path.read_bytes() for path in shared.path.rglob("*") if path.is_file())
    assert list(file_faults(shared)) == []


def test_damaged_and_newer_files_are_refused(tmp_path):
    (tmp_path / "damaged").write_text("not a database " * 100)
    with pytest.raises(InputError, match="damaged: file is not a database"), readable_store(tmp_path / "damaged"):
        pass
    sqlite3.connect(tmp_path / "newer").execute("PRAGMA user_version = 3").connection.close()
    with (
        pytest.raises(InputError, match="newer: is in store format 3"),
        writable_store(tmp_path / "a", tmp_path / "newer"),
    ):
        pass
