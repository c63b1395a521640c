"""The hard preset on a user's own domain, secret seeds, and what a published test holds."""

import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import scenetalk
from scenetalk.corpus.recipe.config import read_config
from scenetalk.corpus.recipe.request import request_from_config
from scenetalk.corpus.seeds import is_secret, secret_seed

TESTS = Path(__file__).parents[2]
SEED = secret_seed(bytes(range(16)))
OPEN = ("train", "dev")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return scenetalk.generate(
        tmp_path_factory.mktemp("secret") / "corpus",
        preset="hard",
        domains=[str(TESTS.parent / "examples/electronics")],
        seed=SEED,
        dialogs=60,
        scenes=4,
        images=False,
        scene={"cameras": 2, "width": 480, "height": 270},
    )


@pytest.fixture(scope="module")
def published(corpus, run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    for name in ("simmc2.1", "simmc2.0", "huggingface"):
        run("export", corpus.path, folder / name, "--format", name, "--publish")
    return folder


def rows_of(folder, pattern):
    return [row for path in sorted(folder.glob(pattern)) for row in json.loads(path.read_text())["dialogue_data"]]


def filled(value, path=""):
    """The path of every value that is not null."""
    if isinstance(value, dict):
        return {found for key, member in value.items() for found in filled(member, f"{path}.{key}".lstrip("."))}
    if isinstance(value, list):
        return {found for member in value for found in filled(member, path)}
    return set() if value is None else {path}


def test_the_hard_preset_has_enough_scenes_in_each_test_and_holds_out_the_same_for_any_seed():
    first, second = (request_from_config(read_config("hard", None, {"seed": seed})).recipe for seed in (0, SEED))
    for split in ("devtest", "teststd", "new_stores", "new_items"):
        assert sum(scene.split == split for scene in first.scenes) >= 19
    assert first.settings.held_out == second.settings.held_out and first.settings.twins == 0.25
    unseen = {scene.store for scene in first.scenes if scene.split == "new_stores"}
    assert len(unseen) == 2 and unseen.isdisjoint(scene.store for scene in first.scenes if scene.split != "new_stores")


def test_the_hard_preset_works_on_a_domain_with_one_store(corpus, run):
    assert list(corpus.manifest.settings.held_out) == ["new_items"]
    assert any(dialog.twin_of is not None for dialog in corpus.dialogs())
    run("check", corpus.path)


def test_a_secret_seed_is_fresh_and_the_same_command_keeps_it(run, tmp_path):
    def generate(name, seed="secret", status=0):
        options = ("--domain", TESTS / "kiosk", "--scenes", 1, "--dialogs", 2, "--no-images", "--workers", 1)
        output = run("generate", tmp_path / name, "--seed", seed, *options, status=status).output
        return output if status else scenetalk.Corpus(tmp_path / name).manifest

    first = generate("first")
    assert is_secret(first.seed) and first.seed > 2**128 and generate("other").seed != first.seed
    typed = json.loads((tmp_path / "first/manifest.json").read_text())["seed"]
    assert generate("first") == generate("again", typed) == first
    run("reproduce", tmp_path / "first", tmp_path / "rebuilt", "--workers", 1)
    assert typed not in generate("first", 3, status=1)
    assert "copy a secret seed whole" in generate("made up", 2**161, status=1)
    assert "a whole number" in generate("word", "random", status=1)


def test_a_guessable_seed_and_other_formats_are_refused(corpus, small_corpus, run, tmp_path):
    refusal = run("export", small_corpus.path, tmp_path / "out", "--format", "simmc2.1", "--publish", status=1)
    assert "--seed secret" in refusal.output
    assert (
        "--publish goes with" in run("export", corpus.path, tmp_path, "--format", "coco", "--publish", status=1).output
    )
    assert not list(tmp_path.iterdir())


def test_no_export_holds_the_seed(corpus, run, tmp_path):
    for name in ("huggingface", "convlab"):
        run("export", corpus.path, tmp_path / name, "--format", name)
    run("report", corpus.path, "--out", tmp_path / "report.html")
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and str(SEED).encode() in path.read_bytes()]


def test_no_published_file_names_the_seed_the_fingerprint_or_a_test_scene(corpus, published):
    secrets = [str(SEED), corpus.manifest.fingerprint[:12]]
    secrets += [scene.id for scene in corpus.manifest.scenes if scene.split not in OPEN]
    for path in filter(Path.is_file, published.rglob("*")):
        text = str(pq.read_table(path).to_pylist()) if path.suffix == ".parquet" else path.read_text()
        assert not [secret for secret in secrets if secret in text + path.name], path
    assert not [path for path in published.rglob("*retrieval*") if "_dev_" not in path.name]
    canary = (published / "simmc2.1/DATASHEET.md").read_text().splitlines()[2]
    assert "Canary" in canary and all(canary in path.read_text() for path in published.glob("*/*_public.json"))
    assert set(pq.read_table(published / "huggingface/dialogs")["canary"].to_pylist()) == {canary}


@pytest.mark.parametrize("name", ["simmc2.1", "simmc2.0"])
def test_a_published_simmc_test_has_only_what_a_model_is_given(corpus, published, name):
    rows = rows_of(published / name, "*_public.json")
    assert len(rows) == sum(scene.dialogs for scene in corpus.manifest.scenes if scene.split not in OPEN)
    assert {key for row in rows for key in row} == {"dialogue", "dialogue_idx", "domain", "scene_ids"}
    assert filled([row["dialogue"][-1] for row in rows]) == {"turn_idx", "transcript"}
    earlier = {"turn_idx", "transcript", "system_transcript", "system_transcript_annotated.act_attributes.objects"}
    assert filled([row["dialogue"][:-1] for row in rows]) == earlier
    catalog = json.loads((published / name / "electronics_prefab_metadata_all.json").read_text())
    for scene in {scene for row in rows for scene in row["scene_ids"].values()}:
        objects = json.loads((published / name / f"public/{scene}_scene.json").read_text())["scenes"][0]["objects"]
        assert not any(value for each in objects for value in catalog[each["prefab_path"]].values())
        assert all(each["unique_id"] == each["index"] for each in objects)


def test_a_published_hub_test_has_only_what_a_model_is_given(published):
    def rows(table):
        paths = (published / "huggingface" / table).iterdir()
        return [
            row
            for path in paths
            if not path.name.startswith(("train-", "dev-"))
            for row in pq.read_table(path).to_pylist()
        ]

    turn = {"turns.view", "turns.user.text", "turns.assistant.text", "turns.assistant.objects"}
    assert filled(rows("dialogs")) == {"id", "domain", "scene", "canary", *turn}
    assert filled([row["turns"][-1] for row in rows("dialogs")]) == {"view", "user.text"}
    assert {turn["view"] for row in rows("dialogs") for turn in row["turns"]} == {row["id"] for row in rows("views")}
    assert all(row["mask"] is None for row in rows("views"))
    objects = [seen for row in rows("views") for seen in row["objects"]]
    assert filled(objects) == {"id", "item", "box"} and {seen["item"] for seen in objects} == {"undisclosed"}


def test_the_owner_keeps_gold_that_scores_the_published_test(corpus, published, run, tmp_path):
    gold = rows_of(corpus.path / "gold/simmc2.1", "*.json")
    public = {row["dialogue_idx"]: row for row in rows_of(published / "simmc2.1", "*_public.json")}
    assert [row["dialogue_idx"] for row in gold] == list(public)
    pairs = [(row["twin_of"], row["dialogue_idx"]) for row in gold if "twin_of" in row]
    assert all(public[original]["dialogue"] == public[twin]["dialogue"] for original, twin in pairs)
    assert {original < twin for original, twin in pairs} == {True, False}

    file = next((corpus.path / "gold/simmc2.1").glob("*_teststd_private.json"))
    answers = [
        {
            "dialog_id": row["dialogue_idx"],
            "predictions": [{"turn_id": last["turn_idx"], **last["transcript_annotated"]["act_attributes"]}],
        }
        for row in json.loads(file.read_text())["dialogue_data"]
        for last in row["dialogue"][-1:]
    ]
    (tmp_path / "answers.json").write_text(json.dumps(answers))
    result = run("score", "coref", "--last-turn", "--gold", file, "--predictions", tmp_path / "answers.json", "--json")
    assert json.loads(result.stdout)["f1"] == 1


def test_publishing_does_not_reuse_a_folder_that_holds_labels(corpus, run, tmp_path):
    copy = shutil.copytree(corpus.path, tmp_path / "corpus")
    run("export", copy, tmp_path / "out", "--format", "simmc2.1")
    assert "other output" in run("export", copy, tmp_path / "out", "--format", "simmc2.1", "--publish", status=1).output
    assert "the gold" in run("export", copy, copy / "gold", "--format", "simmc2.1", "--publish", status=1).output
