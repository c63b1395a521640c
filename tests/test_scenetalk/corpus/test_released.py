"""Every reading command opens a corpus of each released format, and finds the same words and labels."""

import json
import zipfile

import pyarrow.parquet
import pytest
from crowd import Visitor, serving
from released_record import read_json, read_record, within

from scenetalk.corpus.collected.paraphrases import open_store
from scenetalk.corpus.reader import Corpus


def best_words(release):
    dialogs = read_json(release / "record.json")["best"].values()
    return [turn[side] for turns in dialogs for turn in turns for side in ("transcript", "system_transcript")]


def all_strings(data):
    if isinstance(data, dict | list):
        return [text for part in (data.values() if isinstance(data, dict) else data) for text in all_strings(part)]
    return [data] if isinstance(data, str) else []


def test_words_labels_questions_and_ledgers_are_as_recorded(run, release, tmp_path):
    recorded = read_json(release / "record.json")
    assert recorded["best"] != recorded["template"] and recorded["human"] and recorded["questions"]
    found = read_record(run, release / "corpus", tmp_path)
    assert within(found, recorded) == recorded
    assert found["human"].keys() == recorded["human"].keys()


def test_model_lines_that_nobody_read_blind_are_left_out_and_counted(run, release, tmp_path):
    def export(text):
        said = run("export", release / "corpus", tmp_path / text, "--format", "simmc2.1", "--text", text).stdout
        return said, (tmp_path / text / "simmc2.1_dials_dstc11_train.json").read_text().count("Listen, friend")

    (said, none), (said_with, unread) = export("best"), export("best+unread")
    assert none == 0 < unread and f"confirmed them: {unread}; --text best+unread" in said
    assert f"no blind reader has confirmed: {unread}." in said_with
    refused = run("export", release / "corpus", tmp_path / "out", "--format", "chat", "--text", "model", status=1)
    assert "--text model+unread takes them" in refused.stderr


def test_it_passes_check(run, release):
    assert "every label is right" in run("check", release / "corpus").stdout


@pytest.mark.parametrize("file_format", ["simmc2.0", "chat", "convlab", "huggingface"])
def test_other_exports_hold_the_same_words(run, release, tmp_path, file_format):
    every_turn = ("--task", "dst") if file_format == "chat" else ()
    run("export", release / "corpus", tmp_path / "out", "--format", file_format, "--text", "best+unread", *every_turn)
    said = "\n".join(all_strings([contents(path) for path in (tmp_path / "out").rglob("*")]))
    shoppers = best_words(release)[::2]
    assert [line for line in shoppers if line not in said] == []


def contents(path):
    match path.suffix:
        case ".json":
            return read_json(path)
        case ".jsonl":
            return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        case ".parquet":
            return pyarrow.parquet.read_table(path).to_pylist()
        case ".zip":
            with zipfile.ZipFile(path) as archive:
                return [json.loads(archive.read(name)) for name in archive.namelist() if name.endswith(".json")]


def test_the_report_counts_its_turns(run, release):
    figures = json.loads(run("report", release / "corpus", "--json").stdout)
    assert figures["turns"] == len(best_words(release)) / 2
    run("report", release / "corpus")
    assert (release / "corpus/report.html").is_file()


def test_its_recorded_labels_get_a_full_score(run, release, tmp_path):
    dialogs = read_json(release / "record.json")["best"]
    predictions = [{"dialogue_idx": int(number), "dialogue": turns} for number, turns in dialogs.items()]
    (tmp_path / "predictions.json").write_text(json.dumps({"dialogue_data": predictions}))
    files = ("--gold", release / "corpus", "--predictions", tmp_path / "predictions.json")
    assert json.loads(run("score", "coref", *files, "--split", "train", "--json").stdout)["f1"] == 1


def test_tasks_and_questions_are_made_from_it(run, release, tmp_path):
    recorded = read_json(release / "record.json")["template"]
    run("paraphrase", "export", release / "corpus", tmp_path / "tasks")
    originals = {turn["transcript"] for turns in recorded.values() for turn in turns}
    assert originals <= set(all_strings(read_json(tmp_path / "tasks/tasks.json")))

    run("qa", "generate", release / "corpus", tmp_path / "questions", "--text", "best+unread")
    passages = "\n".join(all_strings(read_json(tmp_path / "questions/squad_train.json")))
    assert best_words(release)[0] in passages


def test_it_can_be_played_in(run, release, tmp_path):
    figures = json.loads(run("play", release / "corpus", tmp_path / "play", "--episodes", 3, "--json").stdout)
    assert figures["episodes"] == 3 and figures["success"]["mean"] > 0


def test_its_study_goes_on(run, release):
    assert "Nothing new is due" in run("paraphrase", "status", release / "corpus", "--lists").stdout
    corpus = Corpus(release / "corpus")
    with serving(corpus) as server:
        assert Visitor(server.url, "newcomer").start(corpus).task["lines"]


def test_questions_whose_dialog_is_gone_are_reported(run, release, tmp_path):
    assert "left out" not in run("qa", "export", release / "corpus", tmp_path / "whole").stdout
    with open_store(Corpus(release / "corpus")) as store:
        first = "SELECT id FROM question_set_states WHERE state = 'verified' LIMIT 1"
        store.execute(f"UPDATE question_sets SET key = 'of another dialog' WHERE id = ({first})")
    assert "their dialog no longer exists: 1." in run("qa", "export", release / "corpus", tmp_path / "less").stdout
