from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontology.catalog import Item
from ontology.domain import Domain, Grammar
from ontology.records import InputError
from ontology.slots import Slot
from ontology.splits import SPLIT_SHARES, HeldOut
from scenetalk.corpus.manifest import Settings
from scenetalk.corpus.recipe.held_out import check_held_out, split_shares, stock_rules
from scenetalk.corpus.recipe.plan import apportion, default_scene_count, plan_scenes

SLOTS = {
    "type": Slot(kind="category", words=("type",), visible=True),
    "color": Slot(kind="list", words=("color",), visible=True, shades=True),
    "tags": Slot(kind="list", words=("tags",)),
    "price": Slot(kind="number", words=("price",)),
}


def domain(name, family, **items):
    return Domain(
        name=name,
        noun="type",
        slots=SLOTS,
        items={id: Item(id=id, attributes=dict(zip(SLOTS, values, strict=False))) for id, values in items.items()},
        grammar=Grammar(rules={"hello": {"plain": ("hi",), family: ("hello",)}}),
    )


DOMAINS = {
    "farm": domain(
        "farm",
        "rustic",
        blue_pail=("pail", ("blue",), ("new", "sale"), 5.0),
        dark_pail=("pail", ("dark blue", "red")),
        red_pail=("pail", ("red", "blue")),
        blue_rake=("rake", ("blue",)),
    ),
    "gym_kit": domain("gym_kit", "sporty", ball=("ball", ("white",))),
}
STORES = {"farm": ("barn", "shed", "yard", "loft"), "gym_kit": ("hall",)}


def plan(scenes, dialogs, seed=0, weights=((1, 1), (1, 1)), **held_out):
    shares = {name: {"scenes": pair[0], "dialogs": pair[1]} for name, pair in zip(DOMAINS, weights, strict=True)}
    settings = Settings(
        domains=tuple(DOMAINS), scenes=scenes, dialogs=dialogs, shares=shares, held_out=held_out, scene={}, dialog={}
    )
    splits = {name: split_shares(held_out, DOMAINS[name], STORES[name]) for name in DOMAINS}
    return plan_scenes(seed, settings, STORES, splits)


def dialogs_by_split(scenes, name):
    return Counter(scene.split for scene in scenes if scene.domain == name for _ in range(scene.dialogs))


@given(st.integers(0, 500), st.lists(st.floats(0.01, 100), min_size=1, max_size=8))
def test_apportioning_loses_nothing_and_leaves_nobody_out(total, weights):
    counts = apportion(total, dict(enumerate(weights)))
    assert sum(counts.values()) == total
    assert sum(count > 0 for count in counts.values()) == min(total, len(weights))


@given(st.integers(1, 60), st.integers(0, 3000), st.integers(0, 5))
def test_every_dialog_is_in_one_shard_of_one_scene(scene_count, dialogs, seed):
    scenes = plan(scene_count, dialogs, seed)
    shards = [shard for scene in scenes for shard in scene.shards()]
    assert [index for _, ids in shards for index in ids] == list(range(dialogs))
    assert len(dict(shards)) == len(shards)
    assert len({scene.id for scene in scenes}) == scene_count


@pytest.mark.parametrize("scene_count", [8, 13, 160])
def test_each_split_of_each_domain_gets_its_share_of_dialogs(scene_count):
    scenes = plan(scene_count, 4000, weights=((1, 3), (1, 1)))
    for name, total in (("farm", 3000), ("gym_kit", 1000)):
        assert dialogs_by_split(scenes, name) == {split: round(total * share) for split, share in SPLIT_SHARES.items()}


def test_one_scene_and_one_dialog_are_for_training():
    (scene,) = plan(1, 1)
    assert (scene.split, scene.dialogs) == ("train", 1)


def test_the_seed_draws_the_splits_and_training_sees_every_store():
    first, second = plan(40, 100, seed=0), plan(40, 100, seed=1)
    assert [scene.split for scene in first] != [scene.split for scene in second]
    assert {scene.store for scene in first if scene.split == "train"} == {*STORES["farm"], *STORES["gym_kit"]}


def test_no_view_name_holds_what_simmc_scripts_strip():
    assert not [scene.id for scene in plan(10, 10) if "m_" in f"{scene.id}_00"]


@pytest.mark.parametrize(("dialogs", "expected"), [(0, 1), (1, 1), (200, 8), (3000, 43)])
def test_scenes_grow_with_the_dialogs(dialogs, expected):
    assert default_scene_count(dialogs, dict.fromkeys(DOMAINS, 1), dict.fromkeys(DOMAINS, SPLIT_SHARES)) == expected


def test_a_held_out_store_is_in_its_split_alone():
    scenes = plan(40, 800, new_store=HeldOut(stores=("loft",)))
    assert all((scene.store == "loft") == (scene.split == "new_store") for scene in scenes)
    assert dialogs_by_split(scenes, "farm")["new_store"] == 100


def test_holding_out_all_of_a_domains_stores_holds_out_the_domain():
    scenes = plan(20, 200, new_domain=HeldOut(stores=("hall",)))
    assert all((scene.domain == "gym_kit") == (scene.split == "new_domain") for scene in scenes)


@pytest.mark.parametrize(
    "held",
    [{"items": ("red_pail",)}, {"pairs": ({"type": "rake", "color": "red"},)}, {"phrases": ("rustic",)}],
    ids=lambda held: next(iter(held)),
)
def test_a_split_takes_its_share_only_of_the_domains_it_concerns(held):
    scenes = plan(40, 800, unseen=HeldOut(**held, share=0.25))
    assert Counter(scene.domain for scene in scenes if scene.split == "unseen") == {"farm": 5}
    assert dialogs_by_split(scenes, "farm") == {"unseen": 100, "train": 195, "dev": 15, "devtest": 45, "teststd": 45}


@pytest.mark.parametrize(
    ("pair", "items"),
    [
        ({"type": "pail", "color": "blue"}, {"blue_pail", "dark_pail"}),  # shades count; a second colour does not
        ({"type": "pail", "color": "dark blue"}, {"dark_pail"}),
        ({"type": "pail", "tags": "sale"}, {"blue_pail"}),  # any value of a hidden list counts
    ],
)
def test_a_pair_holds_out_what_a_search_for_it_would_find(pair, items):
    held_out = {"unseen": HeldOut(pairs=(pair,))}
    assert stock_rules(held_out, DOMAINS["farm"], "train") == (items, set())
    assert stock_rules(held_out, DOMAINS["farm"], "unseen") == (set(), items)


def test_an_item_that_two_splits_hold_out_is_in_neither():
    held_out = {"a": HeldOut(items=("blue_pail", "blue_rake")), "b": HeldOut(pairs=({"type": "pail", "tags": "new"},))}
    assert stock_rules(held_out, DOMAINS["farm"], "a") == ({"blue_pail"}, {"blue_rake"})
    assert stock_rules(held_out, DOMAINS["farm"], "b") == ({"blue_pail", "blue_rake"}, set())


@pytest.mark.parametrize(
    ("held_out", "complaint"),
    [
        ({"x": {"stores": ["attic"]}}, 'no store "attic"; name one of barn, hall'),
        ({"x": {"items": ["spade"]}}, 'no item "spade"'),
        ({"x": {"stores": ["barn"], "items": ["ball"]}}, 'no item "ball" in farm'),
        ({"x": {"phrases": ["posh"]}}, 'no phrase family "posh"'),
        ({"x": {"pairs": [{"type": "pail", "color": "teal"}]}}, 'color "teal"'),
        ({"x": {"pairs": [{"type": "pail", "colour": "red"}]}}, 'colour "red"'),
        ({"x": {"pairs": [{"type": "pail", "price": "5"}]}}, 'price "5"'),
        ({"x": {"pairs": [{"type": "ball", "color": "red"}]}}, "no one domain"),
        ({"x": {"pairs": [{}]}}, "two slots"),
        ({"x": {}}, "holds nothing out"),
        ({"dev": {"items": ["ball"]}}, "standard split"),
        ({"../x": {"items": ["ball"]}}, "lower-case letters"),
        ({"x": {"stores": ["barn"]}, "y": {"stores": ["barn"]}}, 'held_out.x has the store "barn" too'),
    ],
)
def test_names_that_match_nothing_are_refused(held_out, complaint):
    with pytest.raises(InputError, match=complaint):
        check_held_out({name: HeldOut(**held) for name, held in held_out.items()}, DOMAINS, STORES)


def test_shares_must_leave_something_to_train_on():
    with pytest.raises(InputError, match="every farm scene"):
        plan(10, 10, a=HeldOut(stores=("barn", "shed")), b=HeldOut(items=("red_pail",), share=0.5))
