"""`check` finds dialogs that are repeated, missing or out of place, though the manifest's hashes vouch for them."""

import json
import shutil
from pathlib import Path

import pytest
from folders import TINY, edit_json, mend_hashes

import scenetalk
from scenetalk.corpus import manifest
from scenetalk.corpus.building.generator import CorpusGenerator


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return scenetalk.generate(tmp_path_factory.mktemp("order"), **TINY | {"scenes": 2, "dialogs": 12})


@pytest.fixture
def folder(original, tmp_path):
    return Path(shutil.copytree(original.path, tmp_path / "corpus"))


def edit_shards(folder, change):
    """`change` gets the dialogs of each shard, the longest first."""
    shards = {path: list(map(json.loads, path.read_text().splitlines())) for path in folder.glob("dialogs/*/*")}
    change(*sorted(shards.values(), key=len, reverse=True))
    for path, dialogs in shards.items():
        path.write_text("".join(json.dumps(dialog) + "\n" for dialog in dialogs))


def overwrite(dialogs, source, *kept):
    dialogs[-1] = source | {key: dialogs[-1][key] for key in kept}


def faults(run, folder):
    mend_hashes(folder)
    return run("check", folder, status=1).stdout


def test_rewriting_the_files_is_no_fault_in_itself(run, folder):
    edit_shards(folder, lambda *_: None)
    mend_hashes(folder)
    run("check", folder)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda ours, _: overwrite(ours, ours[0], "id"), "is a copy of dialog"),
        (lambda ours, _: overwrite(ours, dict(reversed(ours[0].items())), "id"), "is a copy of dialog"),
        (lambda ours, _: overwrite(ours, ours[0]), "its ids are not"),
        (lambda ours, _: ours.append(ours[-1]), "its ids are not"),
        (lambda ours, _: ours.append(ours[0] | {"id": ours[-1]["id"] + 1}), "its ids are not"),
        (lambda ours, _: ours.pop(1), "its ids are not"),
        (lambda ours, _: ours.clear(), "its ids are not"),
        (lambda ours, _: ours.reverse(), "its ids are not"),
        (lambda ours, theirs: theirs.append(ours.pop()), "its ids are not"),
        (lambda ours, theirs: overwrite(ours, theirs[0], "id"), "it should be of scene"),
        (lambda ours, theirs: overwrite(ours, theirs[0], "id", "scene", "split"), "view"),
    ],
)
def test_a_dialog_out_of_place_is_named(run, folder, change, fault):
    edit_shards(folder, change)
    assert fault in faults(run, folder)


def test_a_copy_is_found_in_another_shard_of_its_scene(run, tmp_path, monkeypatch):
    monkeypatch.setattr(manifest, "DIALOGS_PER_SHARD", 4)
    scenetalk.generate(tmp_path, **TINY)
    edit_shards(tmp_path, lambda first, second: overwrite(second, first[1], "id"))
    assert faults(run, tmp_path) == "dialogs/train/00000004.jsonl: dialog 5 is a copy of dialog 1\n"


def test_twins_that_the_seed_gives_are_no_fault(run, folder, monkeypatch):
    edit_shards(folder, lambda ours, _: overwrite(ours, ours[0], "id"))
    mend_hashes(folder)
    simulate = CorpusGenerator.dialog
    monkeypatch.setattr(CorpusGenerator, "dialog", lambda self, scene, views, _: simulate(self, scene, views, 0))
    run("check", folder)


def test_a_shard_that_is_copied_or_lost_is_named(run, folder):
    shard = next(folder.glob("dialogs/train/*"))
    (folder / "dialogs/dev").mkdir(exist_ok=True)
    shutil.copy(shard, folder / "dialogs/dev/00000099.jsonl")
    assert "dialogs/dev/00000099.jsonl: is listed in manifest.json, and belongs to none" in faults(run, folder)
    shard.unlink()
    assert f"{shard.name}: is needed" in faults(run, folder)


def test_a_scene_that_is_planned_twice_is_named(run, folder):
    edit_json(folder / "manifest.json", lambda data: data["scenes"].append(data["scenes"][0]))
    assert "listed twice" in faults(run, folder)


def test_an_arrangement_is_held_to_its_views(run, folder):
    def restock(arrangement):
        for product in arrangement["products"]:
            product["item"] = "white-tin"

    edit_json(next(folder.glob("arrangements/*")), restock)
    assert "has another item, pose or fixture in its scene's arrangement" in faults(run, folder)
