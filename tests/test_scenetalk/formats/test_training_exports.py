import ast
import hashlib
import io
import json
import zipfile

import numpy as np
import pyarrow.parquet as pq
import pytest
from PIL import Image

from scenetalk.formats.hub import export as huggingface


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.mark.parametrize("objects", ["marks", "boxes"])
def test_chat_shows_objects_as_marks_or_boxes(pictured_corpus, run, tmp_path, objects):
    run("export", pictured_corpus.path, tmp_path, "--format", "chat", "--task", "dst", "--objects", objects)
    assert [path.name for path in tmp_path.glob("*.jsonl")] == ["train.jsonl"]
    example = lines(tmp_path / "train.jsonl")[0]
    view = pictured_corpus.view(next(pictured_corpus.dialogs()).views[0])
    paths = (tmp_path / example["images"][0], pictured_corpus.picture(view.id))
    assert np.array_equal(*(np.asarray(Image.open(path)) for path in paths)) == (objects == "boxes")
    seen = view.objects[0]
    listed = f"{seen.id}: [{seen.box.left}, {seen.box.top}, {seen.box.left + seen.box.width}, "
    assert (listed in example["messages"][0]["content"][-1]["text"]) == (objects == "boxes")


def test_hub_tables_join_and_croissant_describes_them(pictured_corpus, run, tmp_path, monkeypatch):
    monkeypatch.setitem(huggingface.FILE_ROWS, "dialogs", 5)
    about = ["license=mit", "creator=A lab", "url=https://example.org/a?b=c", "date=2030-01-31"]
    run("export", pictured_corpus.path, tmp_path, "--format", "huggingface", *(f"--about={pair}" for pair in about))
    assert len(list(tmp_path.glob("dialogs/train-*-of-00003.parquet"))) == 3
    dialogs, views, items = (pq.read_table(tmp_path / name).to_pylist() for name in ("dialogs", "views", "items"))
    for row, dialog in zip(dialogs, pictured_corpus.dialogs(), strict=True):
        assert [(t["view"], t["user"]["text"]) for t in row["turns"]] == [(t.view, t.user.text) for t in dialog.turns]
    for row, view in zip(views, pictured_corpus.views(), strict=True):
        assert Image.open(io.BytesIO(row["image"]["bytes"])).size == (view.width, view.height)
        rows, columns = np.nonzero(
            np.asarray(Image.open(io.BytesIO(row["mask"]["bytes"]))) == row["objects"][0]["id"] + 1
        )
        assert row["objects"][0]["box"] == [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]
        assert {seen["item"] for seen in row["objects"]} <= {i["id"] for i in items if i["domain"] == row["domain"]}
    croissant = json.loads((tmp_path / "croissant.json").read_bytes())
    assert {"conformsTo", "name", "description", "license", "url", "creator", "datePublished"} <= set(croissant)
    assert {entry["contentUrl"]: entry["sha256"] for entry in croissant["distribution"] if "sha256" in entry} == {
        path.relative_to(tmp_path).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in tmp_path.glob("*/*.parquet")
    }
    card = (tmp_path / "README.md").read_text(encoding="utf-8")
    assert 'path: "views/train-*.parquet"' in card
    assert "dev-*" not in card


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("coco", "--task", "dst"), "--task goes with --format chat"),
        (("huggingface", "--about", "licence=mit"), "licence: unknown key"),
        (("huggingface", "--about", "mit"), "KEY=VALUE"),
    ],
)
def test_a_misplaced_option_is_refused(small_corpus, run, tmp_path, options, message):
    assert message in run("export", small_corpus.path, tmp_path / "out", "--format", *options, status=1).stderr
    assert not (tmp_path / "out").exists()


def test_convlab_acts_are_all_in_its_ontology(small_corpus, run, tmp_path):
    run("export", small_corpus.path, tmp_path, "--format", "convlab")
    with zipfile.ZipFile(tmp_path / "scenetalk_dialogs" / "data.zip") as archive:
        ontology, dialogs = (json.loads(archive.read(f"data/{name}.json")) for name in ("ontology", "dialogues"))
        assert {member.date_time[0] for member in archive.infolist()} == {1980}
    assert json.loads((tmp_path / "scenetalk_dialogs" / "dummy_data.json").read_bytes()) == dialogs[:10]
    assert len({dialog["dialogue_id"] for dialog in dialogs}) == len(list(small_corpus.dialogs()))
    assert {dialog["data_split"] for dialog in dialogs} == {"train", "validation", "devtest", "test"}
    declared = {
        (group, act["intent"], act["domain"], act["slot"], speaker)
        for group, texts in ontology["dialogue_acts"].items()
        for act in map(ast.literal_eval, texts)
        for speaker in ("user", "system")
        if act[speaker]
    }
    used = set()
    for dialog in dialogs:
        slots = ontology["domains"][dialog["domains"][0]]["slots"]
        for number, turn in enumerate(dialog["turns"]):
            assert (turn["utt_idx"], turn["speaker"]) == (number, ("user", "system")[number % 2])
            acts = turn["dialogue_acts"]
            used |= {
                (group, a["intent"], a["domain"], a["slot"], turn["speaker"]) for group in acts for a in acts[group]
            }
            assert any(acts.values())
            assert all(
                set(a["value"].split("|")) <= set(slots[a["slot"]]["possible_values"]) for a in acts["categorical"]
            )
            assert all(turn["utterance"][a["start"] : a["end"]] == a["value"] for a in acts["non-categorical"])
    assert used == declared
