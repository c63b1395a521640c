"""A corpus and its private folder are never parted, or mixed up, in silence."""

import shutil
import sqlite3

import pytest
from folders import ROOT, hashes

from ontology.records import InputError
from scenetalk.corpus.collected.paraphrases import open_store
from scenetalk.corpus.reader import Corpus

RELEASED = ROOT / "tests/released/format1"


@pytest.fixture(params=["as released", "paired"])
def home(request, run, tmp_path):
    for name in ("corpus", "corpus.private"):
        shutil.copytree(RELEASED / name, tmp_path / name)
    if request.param == "paired":
        run("paraphrase", "status", tmp_path / "corpus")
    return tmp_path


def test_a_renamed_corpus_stops_and_creates_nothing(home, run):
    renamed = (home / "corpus").rename(home / "renamed")
    before = (hashes(home), sorted(home.rglob("*")))
    for group, command, *options in (
        ("paraphrase", "status"),
        ("paraphrase", "export", home / "tasks"),
        ("paraphrase", "import", home / "results.csv"),
        ("qa", "status"),
    ):
        line = run(group, command, renamed, *options, status=1).output
        assert f"{home / 'renamed.private'}: is missing" in line and f"it may be {home / 'corpus.private'}" in line
    with pytest.raises(InputError, match="is missing"):
        open_store(Corpus(renamed))
    assert (hashes(home), sorted(home.rglob("*"))) == before
    (home / "corpus.private").rename(home / "renamed.private")
    assert "There is no plan" not in run("paraphrase", "status", renamed).output


def test_a_shared_corpus_is_exported_worked_on_and_handed_back(home, run):
    shared = shutil.copytree(home / "corpus", home / "away/shared", ignore=shutil.ignore_patterns(".*"))
    assert "Utterances by source" in run("export", shared, home / "out", "--format", "chat").output
    (home / "away/shared.private").mkdir()
    assert "There is no plan" in run("paraphrase", "status", shared).output
    assert (home / "away/shared.private").stat().st_mode & 0o077 == 0
    shutil.rmtree(home / "corpus")
    shared.rename(home / "corpus")
    assert "There is no plan" not in run("paraphrase", "status", home / "corpus").output


def test_the_same_dialogs_made_again_do_not_take_the_folder(home, run):
    shutil.rmtree(home / "corpus/paraphrases")
    before = hashes(home)
    assert "move it aside" in run("paraphrase", "status", home / "corpus", status=1).output
    assert hashes(home) == before


@pytest.mark.parametrize(
    "change", ["UPDATE facts SET value = 'x' WHERE name = 'dialogs'", "UPDATE model_replies SET key = 'x' || key"]
)
def test_an_unpaired_folder_about_other_dialogs_is_refused(change, tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    sqlite3.connect(tmp_path / "corpus.private/workers.sqlite").executescript(change).connection.close()
    with pytest.raises(InputError, match="other dialogs"):
        open_store(Corpus(tmp_path / "corpus"))


def test_an_import_lists_only_the_first_rejections_unless_asked(run, tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    (tmp_path / "sheet.csv").write_text("task,line,paraphrase\n" + "".join(f"t{n},u1,Hi\n" for n in range(80)))
    command = ("paraphrase", "import", tmp_path / "corpus", tmp_path / "sheet.csv")
    short = run(*command, status=1).output
    assert short.count("is not a task's name") == 50 and "and 30 more" in short
    assert run(*command, "--all-rejections", status=1).output.count("is not a task's name") == 80
