import json
from functools import cache

import pytest

from ontology.slots import Constraint
from scenetalk.formats.simmc.retrieval import ResponsePool
from scenetalk.formats.simmc.scene_reader import read_scenes
from scenetalk.formats.simmc.scene_writer import scene_name
from scenetalk.formats.simmc.values import SimmcCatalog

PREFIXES = {"2.0": "simmc2_dials_dstc10", "2.1": "simmc2.1_dials_dstc11"}


@cache
def load(path):
    return json.loads(path.read_bytes())


@pytest.fixture(scope="module")
def folders(small_corpus, run, tmp_path_factory):
    folders = {version: tmp_path_factory.mktemp("simmc") for version in PREFIXES}
    for version, folder in folders.items():
        run("export", small_corpus.path, folder, "--format", f"simmc{version}")
    return folders


@pytest.fixture(scope="module")
def read(folders):
    return lambda version, name: load(folders[version] / f"{PREFIXES[version]}_{name}.json")


@pytest.fixture(scope="module")
def turns(small_corpus, read):
    """For each version, every turn as (ours, exported, its exported dialog)."""
    return {
        version: [
            (turn, exported_turn, exported)
            for split in small_corpus.splits
            for dialog, exported in zip(small_corpus.dialogs(split), read(version, split)["dialogue_data"], strict=True)
            for turn, exported_turn in zip(dialog.turns, exported["dialogue"], strict=True)
        ]
        for version in PREFIXES
    }


def test_an_ambiguous_turn_of_2_1_gives_candidates_and_hides_its_referent(turns):
    assert any(turn.user.ambiguous_mention for turn, _, _ in turns["2.1"])
    for turn, exported, _ in turns["2.1"]:
        labels, unclear = exported["transcript_annotated"], turn.user.ambiguous_mention
        assert labels["disambiguation_label"] == (unclear is not None)
        assert labels["disambiguation_candidates"] == list(unclear.candidates if unclear else ())
        hidden = unclear.objects if unclear else ()
        assert labels["act_attributes"]["objects"] == [i for i in turn.user.objects if i not in hidden]


def test_2_0_labels_exactly_the_matched_turns_and_keeps_true_objects(turns):
    assert {exported.get("disambiguation_label") for _, exported, _ in turns["2.0"]} == {None, 0, 1}
    for turn, exported, _ in turns["2.0"]:
        expected = int(turn.user.ambiguous_mention is not None) if turn.matched else None
        assert exported.get("disambiguation_label") == expected
        assert list(exported["transcript_annotated"]) == ["act", "act_attributes"]
        assert exported["transcript_annotated"]["act_attributes"]["objects"] == list(turn.user.objects)


def test_a_refinement_states_the_whole_search(turns):
    carried = 0
    for turn, exported, _ in turns["2.1"]:
        if turn.user.intent == "INFORM:REFINE":
            slots = set(exported["transcript_annotated"]["act_attributes"]["slot_values"])
            assert slots == {constraint.slot for constraint in turn.state.constraints}
            carried += len(slots - {value.slot for value in turn.user.values})
    assert carried


def test_facts_equal_the_exported_catalog(turns, folders):
    facts = 0
    for turn, exported, dialog in turns["2.1"]:
        start = max(int(number) for number in dialog["scene_ids"] if int(number) <= exported["turn_idx"])
        assert dialog["scene_ids"][str(start)] == scene_name(turn.view)
        catalog = load(folders["2.1"] / f"{dialog['domain']}_prefab_metadata_all.json")
        scenes = [load(folders["2.1"] / "public" / f"{name}_scene.json") for name in dialog["scene_ids"].values()]
        entries = {each["index"]: catalog[each["prefab_path"]] for s in scenes for each in s["scenes"][0]["objects"]}
        slots = exported["system_transcript_annotated"]["act_attributes"]["slot_values"]
        for value in turn.assistant.values:
            for i in value.objects:
                assert slots[f"Object ID: {i}"][value.slot] == entries[i][value.slot]
                facts += 1
    assert facts > 50


def test_slot_values_are_spelled_as_in_simmc(small_corpus):
    search = [
        Constraint(slot="color", value="red"),
        Constraint(slot="color", value="white"),
        Constraint(slot="price", operator="at_most", value=1250.0),
        Constraint(slot="customerReview", operator="grade", value="good"),
        Constraint(slot="availableSizes", value="M"),
    ]
    assert SimmcCatalog(small_corpus.domains["fashion"]).slot_values(search) == {
        "color": "red, white",
        "price": "at most 1250",
        "customerReview": "good",
        "availableSizes": ["M"],
    }


@pytest.mark.parametrize("version", PREFIXES)
def test_the_masked_test_gives_nothing_away(read, version):
    files = [read(version, name)["dialogue_data"] for name in ("teststd", "teststd_private", "teststd_public")]
    assert any(len(gold["dialogue"]) < len(whole["dialogue"]) for whole, gold, _ in zip(*files, strict=True))
    for whole, gold, public in zip(*files, strict=True):
        assert gold["dialogue"] == whole["dialogue"][: len(public["dialogue"])]
        assert list(public) == ["dialogue", "dialogue_idx", "domain", "scene_ids"]
        assert all(int(start) < len(public["dialogue"]) for start in public["scene_ids"])
        *earlier, last = public["dialogue"]
        assert "system_transcript" not in last
        assert last["system_transcript_annotated"] == gold["dialogue"][-1]["system_transcript_annotated"]
        assert all(list(turn["system_transcript_annotated"]["act_attributes"]) == ["objects"] for turn in earlier)
        for masked, turn in zip(public["dialogue"], gold["dialogue"], strict=True):
            assert "transcript_annotated" not in masked
            assert masked.get("disambiguation_label", "unscored") == (
                None if "disambiguation_label" in turn else "unscored"
            )


def test_retrieval_candidates_hold_the_response_once(read):
    retrieval = read("2.0", "devtest_retrieval_candidates")
    positions = set()
    for dialog, row in zip(read("2.0", "devtest")["dialogue_data"], retrieval["retrieval_candidates"], strict=True):
        pool = retrieval["system_transcript_pool"][dialog["domain"]]
        for turn, options in zip(dialog["dialogue"], row["retrieval_candidates"], strict=True):
            texts = [pool[i] for i in options["retrieval_candidates"]]
            assert len(set(texts)) == len(texts) == min(100, len(pool))
            assert texts[options["gt_index"]] == turn["system_transcript"]
            positions.add(options["gt_index"])
    assert len(positions) > 10


def test_a_large_pool_gives_a_hundred_candidates(small_corpus):
    dialogs = [dialog for dialog in small_corpus.dialogs() if dialog.domain == "fashion"]
    pool = ResponsePool((("fashion", turn.assistant) for dialog in dialogs for turn in dialog.turns), 0)
    for dialog in dialogs:
        options = pool.candidates(dialog, 0)
        assert len(set(options["retrieval_candidates"])) == 100 < len(pool.texts["fashion"])
        answer = options["retrieval_candidates"][options["gt_index"]]
        assert pool.texts["fashion"][answer] == dialog.turns[0].assistant.text


def test_masked_retrieval_candidates_match_their_gold(read):
    public, private = (read("2.0", f"teststd_retrieval_candidates_{side}") for side in ("public", "private"))
    dialogs = read("2.0", "teststd_private")["dialogue_data"]
    for dialog, shown, kept in zip(
        dialogs, public["retrieval_candidates"], private["retrieval_candidates"], strict=True
    ):
        last = len(dialog["dialogue"]) - 1
        answer = kept["retrieval_candidates"][last]
        assert shown["retrieval_candidates"] == {
            "turn_idx": last,
            "retrieval_candidates": answer["retrieval_candidates"],
        }
        index = answer["retrieval_candidates"][answer["gt_index"]]
        assert (
            public["system_transcript_pool"][dialog["domain"]][index] == dialog["dialogue"][last]["system_transcript"]
        )


def test_scene_files_read_back_as_the_same_views(small_corpus, folders):
    imported = read_scenes(folders["2.1"] / "public", sorted(folders["2.1"].glob("*_prefab_metadata_all.json")))
    back = {view.id: view for view in imported.views}
    for view in small_corpus.views():
        again = back[scene_name(view.id)]
        assert [(seen.id, seen.box) for seen in again.objects] == [(seen.id, seen.box) for seen in view.objects]
        assert [seen.depth for seen in again.objects] == pytest.approx([seen.depth for seen in view.objects], abs=0.02)
        assert set(again.graph) == set(view.graph)
        items = load(folders["2.1"] / "public" / f"{again.id}_bbox.json")["Items"]
        box = view.objects[0].box
        assert items[0]["bbox"] == [box.left, box.top, box.height, box.width]
        assert [item["name"] for item in items[-4:]] == ["camera", "camera_right", "camera_forward", "camera_up"]


@pytest.mark.parametrize(
    ("view_id", "picture"), [("showroom_1", "showroom-1"), ("m_gym_2_1", "gym-2_1"), ("a_1", "a_1")]
)
def test_deleting_every_m_prefix_gives_the_picture_name(view_id, picture):
    assert scene_name(view_id).replace("m_", "") == picture


def test_a_tiny_corpus_gets_pictures_and_valid_empty_splits(pictured_corpus, run, tmp_path):
    result = run("export", pictured_corpus.path, tmp_path, "--format", "simmc2.0")
    assert "Nothing falls in dev, devtest, teststd" in result.stdout
    assert load(tmp_path / "simmc2_dials_dstc10_teststd_public.json")["dialogue_data"] == []
    assert load(tmp_path / "simmc2_dials_dstc10_dev_retrieval_candidates.json")["retrieval_candidates"] == []
    for view in pictured_corpus.views():
        copy = tmp_path / "images" / f"{scene_name(view.id)}.png"
        assert copy.read_bytes() == pictured_corpus.picture(view.id).read_bytes()


def test_a_folder_takes_only_the_same_export_again(small_corpus, pictured_corpus, folders, run):
    def contents():
        return {path: path.read_bytes() for path in folders["2.1"].rglob("*.json")}

    before = contents()
    refused = run("export", pictured_corpus.path, folders["2.1"], "--format", "simmc2.1", status=1)
    assert "name a new or empty folder" in refused.stderr
    assert "Too few responses" in run("export", small_corpus.path, folders["2.1"], "--format", "simmc2.1").stdout
    assert contents() == before


def test_a_held_out_split_is_exported_under_its_name(run, tmp_path):
    config = tmp_path / "config.toml"
    config.write_text(
        "scenes = 2\ndialogs = 6\nimages = false\nscene = { cameras = 1, width = 480, height = 270 }\n"
        'held_out.new_store.stores = ["loft"]'
    )
    run("generate", tmp_path / "corpus", "--config", config, "--domain", "fashion", "--workers", 1)
    run("export", tmp_path / "corpus", tmp_path / "out", "--format", "simmc2.1")
    held, train, retrieval = (
        load(tmp_path / "out" / f"{PREFIXES['2.1']}_{name}.json")
        for name in ("new_store", "train", "new_store_retrieval_candidates")
    )
    assert 0 < len(held["dialogue_data"]) == len(retrieval["retrieval_candidates"]) == 6 - len(train["dialogue_data"])
