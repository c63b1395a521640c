"""The built-in catalogs and shapes: they keep their promised sizes, and show what the catalog says."""

import random
from dataclasses import replace

import numpy as np
import pytest

from ontology.domain import find_domain, load_domain
from ontology.records import InputError
from scenegen.geometry.world import Body, World
from scenegen.looks import Looks
from scenegen.looks.materials import FINISHES, finish, parse_color
from scenegen.looks.materials.cloth import PATTERNS, cloth
from scenegen.looks.shapes import SHAPES
from scenegen.looks.shapes.look import Look
from scenegen.looks.shapes.mesh import bounds, merged
from scenegen.views.lens import aimed_camera
from scenegen.views.raster import Film, rasterize

LONG = {"jeans", "trousers", "joggers", "coat", "dress", "suit"}
RED, WHITE = parse_color("red"), parse_color("white")


@pytest.fixture(scope="module", params=["fashion", "furniture"])
def shop(request):
    folder = find_domain(request.param)
    domain = load_domain(folder)
    return folder, domain, Looks(folder, domain)


def front_view(model):
    """The index of the part that each covered pixel shows, from the front and a little above."""
    low, high = (corner.astype(float) for corner in bounds(model))
    eye = (low + high) / 2 + 2 * np.linalg.norm(high - low) * np.array([0, np.sin(0.35), np.cos(0.35)])
    camera = aimed_camera(tuple(eye), 180, -20, 30)
    faces, _ = rasterize(World([Body(model)]), camera, Film.of(camera, 96, 96))
    return np.searchsorted(np.cumsum([len(part.faces) for part in model]), faces[faces >= 0], side="right")


def typical_color(material):
    texture = np.ones((1, 1, 3)) if material.texture is None else material.texture[::7, ::7]
    return np.median(texture.reshape(-1, 3), axis=0) * material.color


def near(color, wanted):
    return np.abs(np.sqrt(color) - np.sqrt(wanted)).max() < 0.2


def test_catalogs_are_large_varied_and_consistent(shop):
    _, domain, _ = shop
    rows = [item.attributes for item in domain.items.values()]
    items, types = {"fashion": (290, 16), "furniture": (110, 10)}[domain.name]
    assert len(rows) >= items
    assert len({row["type"] for row in rows}) >= types
    for row in rows:
        assert len(row["color"]) == (1 if row.get("pattern", "plain") == "plain" else 2)
        assert "size" not in row or row["size"] in row["availableSizes"]


def test_every_model_is_sound_and_fits_its_pose(shop):
    _, domain, looks = shop
    for item in domain.items.values():
        for pose in looks.poses(item.id):
            model = looks.model(item.id, pose)
            low, high = bounds(model)
            width, height, depth = looks.size(item.id, pose)
            assert (width, height, depth) == pytest.approx(high - low)
            assert (low + high)[::2] == pytest.approx(0, abs=0.005), item.id
            assert sum(len(part.faces) for part in model) < 7500
            for part in model:
                assert np.isfinite(part.uvs).all()
                assert np.abs(np.linalg.norm(part.normals, axis=1) - 1).max() < 1e-3, item.id
                assert 0 <= part.faces.min() <= part.faces.max() < len(part.vertices)
            if pose in ("facing", "side"):
                assert 0 < high[1] < 0.006
                assert -low[1] <= (1.35 if item.attributes["type"] in LONG else 0.92), item.id
                assert width <= 0.68
                assert pose == "facing" or depth <= 0.09
            else:
                assert low[1] == pytest.approx(0, abs=1e-6)
                if domain.name == "fashion":
                    assert np.less_equal((width, depth), (0.34, 0.3) if pose == "folded" else 0.36).all(), item.id


def test_the_main_colour_covers_most_of_every_item(shop):
    _, domain, looks = shop
    outweighed = []
    for item in domain.items.values():
        wanted = parse_color(item.attributes["color"][0])
        for pose in set(looks.poses(item.id)) - {"side"}:
            model = looks.model(item.id, pose)
            dyed = np.array([near(typical_color(part.material), wanted) for part in model])
            if dyed[front_view(model)].mean() <= 0.5:
                outweighed.append((item.id, pose))
    assert not outweighed


def test_a_model_does_not_depend_on_what_was_built_before(shop):
    folder, domain, looks = shop
    fresh = Looks(folder, domain)
    for item in list(domain.items)[::-17]:
        pose = looks.poses(item)[-1]
        for first, second in zip(looks.model(item, pose), fresh.model(item, pose), strict=True):
            assert first.vertices.tobytes() == second.vertices.tobytes()
            assert first.uvs.tobytes() == second.uvs.tobytes()


@pytest.mark.parametrize("name", ["shirt", "tshirt", "blouse", "sweater", "hoodie", "jacket", "coat", "dress"])
def test_sleeves_are_as_long_as_the_catalog_says(name):
    def reach(style, sleeves):
        """How far down the cloth of the sleeves goes."""
        parts = SHAPES[name].build(Look(RED, WHITE, sleeves=sleeves, style=style), random.Random(1))
        bare = SHAPES[name].build(Look(RED, WHITE, sleeves="sleeveless", style=style), random.Random(1))
        arms = [part for part in parts if all(part.material.bump is not other.material.bump for other in bare)]
        return -bounds(arms)[0][1]

    for style in SHAPES[name].styles:
        assert reach(style, "long") > reach(style, "short") + 0.2


def test_styles_differ():
    for name, shape in SHAPES.items():
        models = [merged(shape.build(Look(RED, WHITE, style=style), random.Random(1))) for style in shape.styles]
        drawn = {tuple((part.vertices.tobytes(), *typical_color(part.material)) for part in model) for model in models}
        assert len(drawn) == len(models), name


@pytest.mark.parametrize("pattern", [pattern for pattern in PATTERNS if pattern != "plain"])
def test_a_pattern_shows_on_every_garment_and_leaves_the_main_colour_in_the_lead(pattern):
    printed, plain = cloth("cotton", RED, pattern, WHITE), cloth("cotton", RED)
    dye = printed.texture / plain.texture
    nearer_white = np.linalg.norm(dye - WHITE, axis=2) < np.linalg.norm(dye - RED, axis=2)
    assert 0.05 < nearer_white.mean() < 0.35
    for name, shape in SHAPES.items():
        if "facing" in shape.poses or shape.printed:
            look = Look(RED, WHITE, pattern, style=shape.styles[0])
            model = merged(shape.build(look, random.Random(1)))
            hues = [
                0 if part.material.texture is None else np.ptp(part.material.texture[::9, ::9], axis=2).max()
                for part in model
            ]
            assert np.greater(hues, 0.1)[front_view(model)].mean() > 0.5, name


def test_material_changes_the_surface():
    def surface(name, material):
        look = replace(Look(RED, WHITE, style=SHAPES[name].styles[0]), material=material)
        made = SHAPES[name].build(look, random.Random(1))[0].material
        return made.texture.tobytes()

    assert len({surface("jacket", material) for material in ("cotton", "denim", "leather", "wool", "nylon")}) == 5
    assert len({surface("coffee table", material) for material in ("wood", "metal", "marble")}) == 3
    assert surface("sofa", "leather") != surface("sofa", "fabric") == surface("sofa", "velour")


@pytest.mark.parametrize("name", FINISHES)
def test_a_finish_keeps_its_colour_and_shares_its_texture(name):
    red, orange = finish(name, RED), finish(name, parse_color("orange"))
    assert red.texture is orange.texture
    assert (1 if red.texture is None else red.texture.mean()) * np.array(red.color) == pytest.approx(RED, rel=0.01)


def test_colour_words():
    assert parse_color(" Dark-GRAY ") == parse_color("dark grey")
    assert parse_color("#FF8000") == pytest.approx((1, 0.216, 0), abs=0.001)
    assert sum(parse_color("dark teal")) < sum(parse_color("teal")) < sum(parse_color("light teal"))
    for word in ("", "blurple", "#12345", "light"):
        with pytest.raises(InputError, match="unknown colour"):
            parse_color(word)
