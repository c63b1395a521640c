"""Stocking look-alikes, and the edits that make a twin."""

import math
from pathlib import Path

import pytest

from ontology.domain import load_domain
from scenegen import SceneSettings, Studio

FOLDER = Path(__file__).parents[2] / "examples/electronics"


@pytest.fixture(scope="module")
def domain():
    return load_domain(FOLDER)


def test_look_alikes_stand_together(domain):
    def alike_neighbours(look_alikes):
        studio, count = Studio(FOLDER, domain, SceneSettings(look_alikes=look_alikes)), 0
        for seed in range(3):
            products = studio.scene(seed, "scene", "showroom").arrangement.products
            looks = [
                [domain.items[each.item].attributes.get(slot) for slot in (domain.noun, "color")] for each in products
            ]
            for one, look in zip(products, looks, strict=True):
                others = (id_ for id_, other in enumerate(products) if other is not one)
                count += looks[min(others, key=lambda id_: math.dist(products[id_].position, one.position))] == look
        return count

    assert alike_neighbours(2) > 1.5 * alike_neighbours(0)


@pytest.mark.parametrize("kind", ["swap", "recolor", "look_alike"])
def test_an_edit_changes_only_its_own_places_and_brings_in_nothing_banned(domain, kind):
    studio, banned = Studio(FOLDER, domain, SceneSettings()), frozenset(list(domain.items)[::3])
    before = studio.scene(0, "scene", "showroom", banned).arrangement
    editor, ids = studio.editor(before, banned), range(len(before.products))
    applied = [(edit, after) for edit in editor.proposals(kind, ids[:6], ids) if (after := editor.applied(edit))]
    assert applied
    for edit, after in applied:
        changed = {id_: new for id_, new in enumerate(after.products) if new != before.products[id_]}
        assert {id_: new.item for id_, new in changed.items()} == edit.items and banned.isdisjoint(edit.items.values())
        assert all(math.dist(new.position, before.products[id_].position) < 0.3 for id_, new in changed.items())
