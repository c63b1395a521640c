"""Stores of format 1. test_released.py holds their exports and figures to what that release gave."""

import itertools
import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from folders import RELEASED
from released_record import exported_dialogs, exported_questions, read_json
from studies import Study

from paraphrase_ui.storage.store import Store, writable_store
from paraphrase_ui.study.plan import QUESTIONS, REWORDING
from scenetalk.corpus.collected.paraphrases import TEXT_FILE
from scenetalk.corpus.collected.study import open_study
from scenetalk.corpus.reader import Corpus

RECORD = read_json(RELEASED / "format1/record.json")
PRIVATE = "corpus.private/workers.sqlite"


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(RELEASED / "format1", tmp_path / "old")


def rows(file, statement):
    with closing(sqlite3.connect(file)) as connection:
        return connection.execute(statement).fetchall()


def assert_same_exports(run, corpus, out):
    for text in ("best", "human"):
        assert exported_dialogs(run, corpus, out / text, text) == RECORD[text]
    assert exported_questions(run, corpus, out / "questions") == RECORD["questions"]


def test_a_shared_corpus_exports_the_same_before_and_after_it_is_migrated(old, run, tmp_path):
    shutil.rmtree(old / "corpus.private")
    file = old / "corpus" / TEXT_FILE
    before = file.read_bytes()
    assert_same_exports(run, old / "corpus", tmp_path / "read")
    assert file.read_bytes() == before and not (old / "corpus.private").exists()
    with writable_store(file, tmp_path / "new.sqlite"):
        assert rows(file, "PRAGMA user_version") == [(2,)]
    assert_same_exports(run, old / "corpus", tmp_path / "migrated")


@pytest.mark.parametrize("jobs", list(itertools.permutations([REWORDING, QUESTIONS])), ids=lambda jobs: jobs[0].name)
def test_states_and_pay_stay_decisions_can_be_undone_and_no_worker_enters_the_corpus(jobs, old, run, tmp_path):
    file = old / "corpus" / TEXT_FILE
    tables = {REWORDING: "paraphrases", QUESTIONS: "question_sets"}
    states = {job: dict(rows(file, f"SELECT id, state FROM {table}")) for job, table in tables.items()}
    listed = rows(old / PRIVATE, "SELECT approval_listed, bonus_listed FROM participants ORDER BY id")
    for job in jobs:
        with open_study(Corpus(old / "corpus"), job) as work:
            assert {id_: each.state for id_, each in work.writings().items()} == states[job]
    assert_same_exports(run, old / "corpus", tmp_path)

    with open_study(Corpus(old / "corpus")) as work:
        paid = [each.paid for each in Study(work).status.workers]
        assert [(sum(p.approval for p in each), sum(p.bonus for p in each)) for each in paid] == listed
        people = work.ledger.participants()
        rejected = [each for each in (*people, *work.all_tasks()) if each.decision == "rejected"]
        assert rejected and "rejected" in states[REWORDING].values()
        for subject in rejected:
            work.decide(subject, "rejected", undo=True)
        assert "rejected" not in {each.state for each in work.writings().values()}
    assert not any(each.worker.encode() in file.read_bytes() for each in people if len(each.worker) > 4)


def test_a_crash_at_any_point_of_a_migration_harms_nothing(old, tmp_path):
    def migrate(folder, crash_at=None):
        """True if it came to its end. A child dies as a killed process would, with its changes half written."""
        if child := os.fork():
            return os.waitpid(child, 0)[1] == 0
        execute, steps = Store.execute, itertools.count()

        def dying(store, statement, /, **parameters):
            execute(store, "PRAGMA cache_size = 1")
            return os._exit(9) if next(steps) == crash_at else execute(store, statement, **parameters)

        Store.execute = dying
        try:
            with writable_store(folder / "text", folder / "private"):
                os._exit(0)
        finally:
            os._exit(1)

    def migrated(crash_at):
        (folder := tmp_path / str(crash_at)).mkdir()
        shutil.copy(old / "corpus" / TEXT_FILE, folder / "text")
        shutil.copy(old / PRIVATE, folder / "private")
        crashed = not migrate(folder, crash_at)
        assert migrate(folder)
        with closing(sqlite3.connect(folder / "text")) as text, closing(sqlite3.connect(folder / "private")) as private:
            return crashed, [*text.iterdump(), *private.iterdump()]

    _, whole = migrated(None)
    outcomes = [migrated(crash_at) for crash_at in range(5, 70, 4)]
    assert all(dump == whole for _, dump in outcomes)
    assert sum(crashed for crashed, _ in outcomes) > 12 and not outcomes[-1][0]
