"""Scenes of the built-in stores, checked against rays and vertices, not against the code that placed them."""

import statistics
from collections import Counter
from functools import cache

import numpy as np
import pytest

from ontology.domain import find_domain, load_domain
from scenegen.floor_plans import floor_plan
from scenegen.geometry.outline import gap, rectangle
from scenegen.geometry.world import World
from scenegen.rendering.lighting import mesh_construction, rtcore_scene
from scenegen.studio import PictureSettings, SceneSettings, Studio
from simulator.perception.views import is_plain

SETTINGS = SceneSettings(cameras=4, width=320, height=180)
STORES = [(name, path.stem) for name in ("fashion", "furniture") for path in sorted(find_domain(name).glob("stores/*"))]
every_store = pytest.mark.parametrize(("domain", "store"), STORES)


@cache
def studio_of(domain):
    folder = find_domain(domain)
    return Studio(folder, load_domain(folder), SETTINGS)


@cache
def scene_of(domain, store):
    return studio_of(domain).scene(0, store, store)


@cache
def shots_of(domain, store):
    return scene_of(domain, store).shots()


def tracer_of(world):
    tracer = rtcore_scene.EmbreeScene()
    mesh_construction.TriangleMesh(tracer, world.vertices, world.faces)

    def cast(starts, directions):
        starts, directions = (np.array(each, np.float32) for each in np.broadcast_arrays(starts, directions))
        hits = tracer.run(starts, directions, output=1)
        return world.owners[hits["primID"]], hits["tfar"]

    return cast


def pixel_rays(view, margin=0):
    camera = view.camera
    focal = view.width / 2 / np.tan(np.radians(camera.field_of_view / 2))
    x, y = np.meshgrid(*(np.arange(-margin * side, (1 + margin) * side) + 0.5 for side in (view.width, view.height)))
    x, y = ((x - view.width / 2) / focal).reshape(-1, 1), ((view.height / 2 - y) / focal).reshape(-1, 1)
    return x * camera.right + y * camera.up + camera.forward


@every_store
def test_every_product_in_the_mask_is_labelled_with_its_extent(domain, store):
    for shot in shots_of(domain, store):
        assert [seen.id + 1 for seen in shot.view.objects] == [value for value in np.unique(shot.mask) if value]
        for seen in shot.view.objects:
            rows, columns = np.nonzero(shot.mask == seen.id + 1)
            box = seen.box
            assert (box.left, box.left + box.width - 1) == (columns.min(), columns.max())
            assert (box.top, box.top + box.height - 1) == (rows.min(), rows.max())
            assert seen.pixels == len(rows)


@pytest.mark.parametrize(("domain", "store"), [("fashion", "loft"), ("furniture", "showroom")])
def test_masks_depths_and_visible_shares_agree_with_traced_rays(domain, store):
    scene, shot = scene_of(domain, store), shots_of(domain, store)[0]
    view = shot.view
    bodies, depths = tracer_of(scene.world)(view.camera.position, pixel_rays(view))
    assert (np.where(bodies < len(scene.products), bodies + 1, 0) != shot.mask.ravel()).mean() < 0.0005
    assert (abs(depths * 1000 - scene.depth(view).ravel()) > 2).mean() < 0.001
    wide = pixel_rays(view, margin=1).astype(np.float32)
    for seen in sorted(view.objects, key=lambda seen: -seen.pixels)[::3]:
        alone, _ = tracer_of(World([scene.world.bodies[seen.id]]))(view.camera.position, wide)
        assert seen.visible_share == pytest.approx(seen.pixels / (alone == 0).sum(), abs=0.01)


@every_store
def test_no_product_floats_or_collides(domain, store):
    studio = studio_of(domain)
    cast = tracer_of(World(scene_of(domain, store).interior.bodies))
    checked = set()
    for seed in range(8):
        scene = studio.scene(seed, store, store)
        world = scene.world
        sizes = [studio.looks.size(product.item, product.pose) for product in scene.products]
        lows, highs = world.lows[: len(sizes)], world.highs[: len(sizes)]
        shared = (np.minimum(highs, highs[:, None]) - np.maximum(lows, lows[:, None])).min(axis=2)
        for first, second in np.argwhere(np.triu(shared > 0.001, 1)):
            outlines = (rectangle(scene.products[each].frame, *sizes[each][::2]) for each in (first, second))
            assert gap(*outlines) > -0.002, (seed, scene.products[first].item, scene.products[second].item)
        for body, product in enumerate(scene.products):
            origin = np.array(product.frame.position)
            if product.pose in ("facing", "side"):
                vertices = world.vertices[world.vertex_starts[body] : world.vertex_starts[body + 1]]
                origin[::2] = vertices[vertices[:, 1].argmax(), ::2]  # the top of its hook
            _, (drop,) = cast([np.add(origin, (0, 0.002, 0))], [(0, -1, 0)])
            under = (world.lows <= origin).all(axis=1) & (origin <= world.highs + 0.001).all(axis=1)
            on_another = any(other != body for other in np.flatnonzero(under[: len(sizes)]))
            assert drop < 0.005 or on_another, (seed, product.item, "has nothing under it")
            touching = world.highs[body, 1] if product.pose in ("facing", "side") else world.lows[body, 1]
            assert abs(touching - origin[1]) < 0.008
            if (product.item, product.frame) not in checked:
                checked.add((product.item, product.frame))
                faces = world.faces[world.face_starts[body] : world.face_starts[body + 1]]
                corners = world.vertices[faces[seed :: len(faces) // 150 + 1]]
                corners = corners[(abs(corners[..., 1] - origin[1]) > 0.003).all(axis=1)]  # clear of what it rests on
                _, reach = cast(corners[:, 0], corners[:, 1] - corners[:, 0] + 1e-7)
                assert (reach > 1).all(), (seed, product.item, "cuts through", product.station.name)


@every_store
def test_cameras_stand_where_a_shopper_could(domain, store):
    scene, shots = scene_of(domain, store), shots_of(domain, store)
    room = scene.layout.store.room
    assert len(shots) == SETTINGS.cameras
    for shot in shots:
        x, y, z = shot.view.camera.position
        assert 0.125 <= x / room.width <= 0.875 and 0.125 <= z / room.depth <= 0.875
        assert abs(y - scene.layout.store.camera.height) <= 0.081
        assert all(gap(station.outline, ((x, z),)) >= 0.35 for station in scene.layout.stations)
        assert len(shot.view.objects) >= 5
        assert (shot.mask > 0).mean() > 0.05
        assert max(seen.pixels for seen in shot.view.objects) < 0.31 * shot.mask.size


def test_views_are_varied_readable_and_overlapping():
    scenes = [[shot.view for shot in shots_of(*store)] for store in STORES]
    views = [view for scene in scenes for view in scene]
    counts = [len(view.objects) for view in views]
    assert 15 < statistics.mean(counts) < 25 and statistics.stdev(counts) > 4
    assert statistics.mean(is_plain(seen, view) for view in views for seen in view.objects) > 0.6
    assert statistics.mean(seen.visible_share < 0.8 for view in views for seen in view.objects) > 0.2
    assert statistics.mean(any(fixture.landmark for fixture in view.fixtures) for view in views) > 0.7
    ids = {view.id: {seen.id for seen in view.objects} for view in views}
    overlaps = [
        any(other is not view and len(ids[view.id] & ids[other.id]) >= 4 for other in scene)
        for scene in scenes
        for view in scene
    ]
    assert statistics.mean(overlaps) > 0.9


def test_graph_edges_point_the_way_they_say():
    for shot in shots_of("fashion", "high-street"):
        boxes = {seen.id: seen.box for seen in shot.view.objects}
        centres = {key: (box.left + box.width / 2, box.top + box.height / 2) for key, box in boxes.items()}
        assert max(Counter((edge.source, edge.direction) for edge in shot.view.graph).values()) == 3
        for edge in shot.view.graph:
            across, down = np.subtract(centres[edge.target], centres[edge.source])
            assert {"left": -across, "right": across, "up": -down, "down": down}[edge.direction] > 0


def test_a_scene_depends_on_its_seed_and_name_alone_and_not_on_pictures():
    folder, quality = find_domain("furniture"), PictureSettings(quality="draft")
    before = shots_of("furniture", "gallery")
    fresh = Studio(folder, load_domain(folder), SETTINGS).scene(0, "gallery", "gallery")
    fresh.picture(before[1].view, quality)
    picture = fresh.picture(before[0].view, quality)
    assert picture.tobytes() == scene_of("furniture", "gallery").picture(before[0].view, quality).tobytes()
    assert [(shot.view, shot.mask.tobytes()) for shot in fresh.shots()] == [
        (shot.view, shot.mask.tobytes()) for shot in before
    ]
    other = studio_of("furniture").scene(1, "gallery", "gallery")
    assert [product.item for product in other.products] != [product.item for product in fresh.products]


def test_banned_items_never_appear_and_favoured_ones_are_common():
    studio, items = studio_of("fashion"), list(load_domain(find_domain("fashion")).items)
    banned, favoured = frozenset(items[::2]), frozenset(items[1::20])
    shown = [each.item for seed in range(3) for each in studio.scene(seed, "a", "loft", banned, favoured).products]
    assert banned.isdisjoint(shown)
    assert statistics.mean(item in favoured for item in shown) > 0.2  # they are a tenth of what is left


def test_twins_occur_but_most_products_differ():
    items = [[product.item for product in scene_of(*store).products] for store in STORES]
    assert 0.6 < sum(len(set(scene)) for scene in items) / sum(map(len, items)) < 0.95


def test_a_floor_plan_draws_fixtures_where_they_stand():
    plan = floor_plan(studio_of("fashion"), "tailor")
    scale = 1000 / 11
    assert plan.getpixel((round(60 + 10.5 * scale), round(60 + 0.5 * scale))) == (220, 220, 220)  # the walled corner
    assert plan.getpixel((round(60 + 5.5 * scale), round(60 + 7.5 * scale))) == (255, 255, 255)
