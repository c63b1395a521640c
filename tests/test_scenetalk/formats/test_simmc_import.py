import json

import pytest
from PIL import Image

from ontology.records import InputError
from scenetalk.corpus.reader import Corpus
from scenetalk.formats.simmc.scene_reader import read_scenes


def garment(kind, color, pattern="plain", asset="top_hanging", sleeves="long"):
    return {
        "assetType": asset,
        "type": kind,
        "color": color,
        "pattern": pattern,
        "sleeveLength": sleeves,
        "brand": "Hale and Hearty, Ltd",
        "availableSizes": ["M", "S"],
        "size": "M",
        "price": 20.5,
        "customerReview": 4.0,
    }


CLOTHES = {
    "a/coat": garment("coat", "red, dark blue", "diagonal stripes"),
    "a/set": garment("skirt, blouse", "green", "swirls", "top_folded"),
    "a/skirt": garment("skirt", "green", asset="skirt", sleeves=""),
}
FURNISHINGS = {
    "b/table": {
        "type": "CoffeeTable",
        "color": "red and grey",
        "price": "$1,199",
        "customerRating": 3,
        "materials": "oak",
    },
    "b/rug": {"type": "AreaRug", "color": "blue", "price": "$80", "customerRating": 4.5, "materials": "jute"},
}


def placed(index, prefab, bbox=None):
    return {"index": index, "prefab_path": prefab, "bbox": bbox or [100 * index, 20, 90, 60], "position": [index, 1, 4]}


@pytest.fixture
def store(tmp_path):
    """`store(name=objects, ...)` writes those scenes and both catalogs, and reads them."""
    (tmp_path / "scenes").mkdir()
    catalogs = [tmp_path / "clothes.json", tmp_path / "furnishings.json"]
    for path, catalog in zip(catalogs, (CLOTHES, FURNISHINGS), strict=True):
        path.write_text(json.dumps(catalog))

    def read(relationships=None, **scenes):
        for name, objects in scenes.items():
            contents = {"scenes": [{"objects": objects, "relationships": relationships or {}}]}
            (tmp_path / "scenes" / f"{name}_scene.json").write_text(json.dumps(contents))
        return read_scenes(tmp_path / "scenes", catalogs)

    return read


def test_catalog_values_become_sayable(store):
    domains = store(shop=[placed(0, "a/coat")], home=[placed(0, "b/table")]).domains
    fashion, furniture = domains["fashion"], domains["furniture"]
    assert furniture.items["b/table"].attributes == {
        "type": "coffee table",
        "color": ("red", "grey"),
        "materials": "oak",
        "price": 1199,
        "customerRating": 3,
    }
    assert "brand" not in furniture.slots
    assert "area rug" in furniture.slots["type"].words_for(furniture.items["b/rug"].attributes["type"])
    assert fashion.items["a/coat"].attributes["color"] == ("red", "dark blue")
    assert fashion.items["a/coat"].attributes["brand"] == "Hale and Hearty, Ltd"
    assert "sleeveLength" not in fashion.items["a/skirt"].attributes
    assert fashion.slots["pattern"].words_for("diagonal stripes") == ("diagonally striped",)
    assert "swirls" not in fashion.slots["pattern"].values
    assert fashion.slots["type"].plurals_for("skirt and blouse") == ("skirt and blouse sets",)


def test_a_value_of_unknown_look_may_be_mistaken_for_a_known_one(store):
    slots = store(shop=[placed(0, "a/coat")]).domains["fashion"].slots
    assert any({"plain", "swirls"} <= set(group) for group in slots["pattern"].alike)
    assert not any({"plain", "diagonal stripes"} <= set(group) for group in slots["pattern"].alike)
    assert any({"skirt", "skirt and blouse"} <= set(group) for group in slots["type"].alike)


def test_what_the_files_do_not_tell_stays_unknown(store):
    (view,) = store(shop=[placed(2, "a/skirt"), placed(1, "a/set", [5, 6, 70, 30])]).views
    assert (view.width, view.height, view.camera, view.fixtures, view.graph) == (None,) * 5
    assert {(seen.pixels, seen.visible_share, seen.depth) for seen in view.objects} == {(None, None, None)}
    assert [(seen.id, seen.pose) for seen in view.objects] == [(1, "folded"), (2, None)]
    assert view.objects[0].box.model_dump() == {"left": 5, "top": 6, "height": 70, "width": 30}


def test_an_empty_box_leaves_with_its_edges(store):
    objects = [placed(0, "a/coat"), placed(1, "a/coat", [9, 9, 2, 0]), placed(2, "a/set")]
    imported = store({"right": {"0": [1, 2], "1": [2]}}, shop=objects)
    assert [seen.id for seen in imported.views[0].objects] == [0, 2]
    assert [(edge.source, edge.direction, edge.target) for edge in imported.views[0].graph] == [(0, "right", 2)]
    assert "Objects with an empty box, left out: 1." in imported.notes


@pytest.mark.parametrize(("camera", "depth"), [([0, 9, 0], 5), ([0, 160, -400], None)])
def test_pictures_give_size_and_bbox_files_give_depth_in_metres(store, tmp_path, camera, depth):
    (tmp_path / "images").mkdir()
    Image.new("RGB", (640, 200)).save(tmp_path / "images" / "shop.png")
    items = [{"name": "camera", "prefabPath": "camera", "bbox": [-1] * 4, "position": camera}]
    (tmp_path / "scenes" / "shop_bbox.json").write_text(json.dumps({"Items": items}))
    imported = store(m_shop=[placed(3, "a/coat")])
    assert imported.pictures == {"m_shop": tmp_path / "images" / "shop.png"}
    assert (imported.views[0].width, imported.views[0].height, imported.views[0].objects[0].depth) == (640, 200, depth)


def test_views_share_a_scene_only_if_their_ids_agree(store):
    coat, skirt = placed(0, "a/coat"), placed(1, "a/skirt")
    renumbered = [placed(0, "a/skirt")]
    views = store(
        m_s_1_1=[coat], m_s_1_2=[coat, skirt], s_1_1=[coat], s_1_2=renumbered, m_s_1_3=renumbered, s_2=[coat]
    ).views
    assert {view.id: view.scene for view in views} == {
        "m_s_1_1": "s_1_1",
        "m_s_1_2": "s_1_1",
        "s_1_1": "s_1_1",
        "m_s_1_3": "s_1_3",
        "s_2": "s_2",
    }


@pytest.mark.parametrize(
    ("objects", "message"),
    [
        ([placed(4, "a/cape")], "shop_scene.json: object 4: 'a/cape' is in no catalog"),
        ([placed(0, "a/coat"), placed(0, "a/set")], "2 objects have the index 0"),
        ([placed(0, "a/coat"), placed(1, "b/rug")], "mixes items of fashion and furniture"),
        ([placed(0, "a/coat", [1, 2, 3])], r"shop_scene.json: scenes.0.objects.0.bbox"),
        ([], "no scene file lists any object"),
    ],
)
def test_a_bad_scene_is_named(store, objects, message):
    with pytest.raises(InputError, match=message):
        store(shop=objects)


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("clothes.json", "[]", "clothes.json: not a SIMMC catalog"),
        ("clothes.json", '{"a/coat": {', "clothes.json: not valid JSON"),
        ("clothes.json", '{"a/coat": {"kind": "coat"}}', "match no built-in domain"),
        ("clothes.json", '{"a/coat": {"type": "coat", "price": "12,50"}}', "'a/coat': price: '12,50' is not a number"),
        ("clothes.json", '{"a/coat": {"type": ""}}', "'a/coat': type is missing"),
        ("scenes/shop.png", "cut short", "shop.png: not a whole PNG"),
        ("scenes/shop_bbox.json", "{}", "shop_bbox.json: Items"),
    ],
)
def test_a_bad_file_is_named(store, tmp_path, name, contents, message):
    (tmp_path / name).write_text(contents)
    with pytest.raises(InputError, match=message):
        store(shop=[placed(0, "a/coat")])


def test_real_scenes_come_back_in_their_own_spelling(shared, run, tmp_path):
    real = shared / "data" / "simmc"
    paths = sorted(real.glob("*_prefab_metadata_all.json"))
    options = [word for path in paths for word in ("--catalog", path)]
    run("simulate", tmp_path / "corpus", "--scenes", real / "scenes", *options, "--dialogs", 60, "--workers", 1)
    run("export", tmp_path / "corpus", tmp_path / "out", "--format", "simmc2.1")
    catalog = {}
    for path in paths:
        assert json.loads((tmp_path / "out" / path.name).read_text()) == json.loads(path.read_text())
        catalog |= json.loads(path.read_text())
    types = {entry["type"] for entry in catalog.values()}
    facts = 0
    for split in Corpus(tmp_path / "corpus").splits:
        for dialog in json.loads((tmp_path / "out" / f"simmc2.1_dials_dstc11_{split}.json").read_text())[
            "dialogue_data"
        ]:
            scene = json.loads((real / "scenes" / f"{dialog['scene_ids']['0']}_scene.json").read_text())
            objects = {each["index"]: each for each in scene["scenes"][0]["objects"]}
            assert all(min(objects[i]["bbox"][2:]) > 0 for i in dialog["mentioned_object_ids"])
            for turn in dialog["dialogue"]:
                assert turn["transcript_annotated"]["act_attributes"]["slot_values"].get("type") in {None, *types}
                for key, values in turn["system_transcript_annotated"]["act_attributes"]["slot_values"].items():
                    if key.startswith("Object ID"):
                        assert values.items() <= catalog[objects[int(key.split()[-1])]["prefab_path"]].items()
                        facts += 1
    assert facts > 10
