"""Store files as people write them."""

import re
from functools import cache

import pytest
from folders import ROOT

from ontology.domain import find_domain, load_domain
from ontology.records import InputError
from scenegen.studio import SceneSettings, Studio

MANUAL = (ROOT / "docs/scenes.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]
fashion = cache(lambda: load_domain(find_domain("fashion")))


def studio_with(folder, text):
    (folder / "stores").mkdir()
    (folder / "stores/shop.toml").write_text(text, encoding="utf-8")
    return Studio(folder, fashion(), SceneSettings(cameras=2, width=160, height=90))


def test_the_manuals_store_gives_views(tmp_path):
    shots = studio_with(tmp_path, EXAMPLE).scene(0, "s", "shop").shots()
    assert [shot.view.id for shot in shots] == ["s_00", "s_01"]
    assert {"wall", "table"} <= {fixture.kind for shot in shots for fixture in shot.view.fixtures}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("at = [5.8, 2.4]", "at = [3.4, 2.4]", "fixture 3 (counter) overlaps fixture 2 (table) by 0.20 m"),
        ("at = [5.8, 2.4]", "at = [6.9, 2.4]", "fixture 3 (counter): it spans x 6.55 to 7.25"),
        ("at = [5.8, 2.4]", "at = 5.8", "fixture 3 (counter): write at = [x, z]"),
        ('kind = "counter"', 'kind = "till"', "fixture 3 (till): kind must be one of wall, shelf"),
        ('facing = "west"', 'facing = "left"', "facing: write one of south, east, north, west"),
        ('facing = "west"', "rows = []", "fixture 3 (counter): rows: unknown key; this kind takes"),
        ('facing = "west"', 'finish = "oak"', '"oak" is no finish'),
        ('facing = "west"', "height = 5", "above the ceiling"),
        ('show = "shoes"', 'show = "boots"', 'fixture 1 (wall): "boots" is no type of the catalog'),
        ('show = "tops" }', 'show = "tops", count = 20 }', "row 1: no shirt or tshirt or sweater fits a place of 0.2"),
        ('show = "tops" }', 'show = "shoes" }', "row 1: no shoes can hang"),
        ("height = 2.05", "height = 2.55", "row 1: its height must be from 0.08 to 2.36 m"),
        ("height = 2.05", "height = 2.05, bays = 2", "row 1: there is no bay 2"),
        ("height = 2.05", "height = -1", "row 1: height:"),
        ('show = ["tops", "jeans"]', "places = [{ at = [1, 0], size = [1, 0.5] }]", "place 1 reaches over the edge"),
        ('show = ["tops", "jeans"]', "count = 60\nlines = 60", "more than 1000 places"),
        ("width = 7", "width = 700", "room.width"),
    ],
)
def test_a_fault_gets_one_line_that_names_it(tmp_path, old, new, message):
    assert old in EXAMPLE
    with pytest.raises(InputError) as error:
        studio_with(tmp_path, EXAMPLE.replace(old, new))
    assert message in str(error.value) and "shop.toml" in str(error.value) and "\n" not in str(error.value)


def test_a_store_that_no_camera_can_see_says_so(tmp_path):
    walled_in = EXAMPLE[: EXAMPLE.index('[[fixture]]\nkind = "table"')]
    walled_in += '[[fixture]]\nkind = "partition"\nat = [3.5, 0.6]\nwidth = 7\n'
    with pytest.raises(InputError, match="no camera finds 5 products"):
        studio_with(tmp_path, walled_in).scene(0, "s", "shop").shots()
