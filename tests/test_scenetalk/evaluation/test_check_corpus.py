"""The label check on grammars, views, held-out splits and whole corpora."""

import shutil

import numpy as np
import orjson
import pytest
from made_up_views import made_up_views
from PIL import Image

from ontology.domain import find_domain, load_domain
from ontology.slots import Constraint
from ontology.splits import HeldOut
from scenetalk.corpus.manifest import MANIFEST, scene_file
from scenetalk.corpus.reader import Corpus
from scenetalk.evaluation.check import dialog_faults, label_faults
from scenetalk.evaluation.check.leaks import Leaks
from scenetalk.evaluation.check.lexicon import rule_faults
from scenetalk.evaluation.check.telltales import Telltales
from scenetalk.evaluation.check.views import identity_faults
from simulator import Simulator
from simulator.settings import DialogSettings


@pytest.fixture(scope="module")
def fashion():
    return load_domain(find_domain("fashion"))


@pytest.fixture(scope="module")
def views(fashion):
    return made_up_views(fashion, 3)


def talk(domain, views, count, held_out=None, split="train"):
    simulator = Simulator(domain, DialogSettings(), held_out or {})
    return [simulator.dialog(views, 0, index, split) for index in range(count)]


def with_rule(domain, rule, template):
    grammar = domain.grammar.model_copy(update={"rules": domain.grammar.rules | {rule: {"plain": (template,)}}})
    return domain.model_copy(update={"grammar": grammar})


@pytest.mark.parametrize(
    ("rule", "template"),
    [
        ("mention.side.left", "{{ inner }} on the [left|right]"),
        ("mention.side.left", "{{ inner }} over there"),
        ("mention.side.left", "{{ inner }} not on the left"),
        ("mention.first.top", "lowest {{ inner }}"),
        ("mention.first.near", "{{ inner }} farthest from us"),
        ("mention.later.left", "{{ inner }} from the left"),
        ("mention.behind", "{{ inner }} in front of {{ anchor }}"),
        ("mention.next_to", "{{ inner }} to the right of {{ anchor }}"),
        ("mention.landmark", "{{ inner }} far from the {{ landmark }}"),
        ("mention.shown.user", "{{ inner }} I showed you"),
        ("mention.asked.user", "{{ inner }} in my cart"),
        ("mention.pointing.two", "those three"),
        ("bound.under", "no more than {{ amount }}"),
        ("bound.at_most", "{{ amount }} or more"),
    ],
)
def test_a_rule_that_means_something_else_is_caught(fashion, rule, template):
    [fault] = rule_faults(with_rule(fashion, rule, template))
    assert f"rule {rule}:" in fault


def test_a_domain_may_add_sound_wording(fashion):
    domain = with_rule(fashion, "bound.at_most", "[up to|not more than] {{amount}}")
    assert (
        list(rule_faults(with_rule(domain, "mention.shown.user", "{{ inner }} you [dug up|picked [out|for me]]"))) == []
    )


def test_dialogs_worded_by_a_wrong_rule_are_caught(fashion, views):
    domain = with_rule(fashion, "mention.side.left", "{{ inner }} on the right")
    domain = with_rule(domain, "mention.first.left", "{{ inner }} furthest on the right")
    by_id = {view.id: view for view in views}
    faults = [fault for dialog in talk(domain, views, 200) for fault in dialog_faults(dialog, by_id, domain)]
    assert faults and all("on the right" in fault for fault in faults)


def test_held_out_stores_items_and_pairs_are_found_in_views(fashion, views):
    view = views[0].model_copy(update={"store": "corner shop"})
    item = fashion.items[view.objects[0].item]
    pair = {"type": item.attributes["type"], "color": item.attributes["color"][0].split()[-1]}
    for held in (HeldOut(stores=("corner shop",)), HeldOut(items=(item.id,)), HeldOut(pairs=(pair,))):
        leaks = Leaks(fashion, {"unseen": held, "other": HeldOut(stores=("mall",))})
        assert list(leaks.in_view(view, "unseen")) == []
        for split in ("train", "other"):
            fault = next(leaks.in_view(view, split))
            assert fault.startswith(f"view {view.id}") and fault.endswith(f"leaks into {split}")


def test_a_held_out_pair_is_found_in_a_search(fashion, views):
    leaks = Leaks(fashion, {"unseen": HeldOut(pairs=({"type": "coat", "color": "blue"},))})
    [dialog] = talk(fashion, views, 1)

    def searching(color):
        constraints = (Constraint(slot="type", value="coat"), Constraint(slot="color", value=color))
        state = dialog.turns[0].state.model_copy(update={"constraints": constraints})
        return dialog.model_copy(update={"turns": (dialog.turns[0].model_copy(update={"state": state, "call": None}),)})

    assert [len(list(leaks.in_dialog(searching(color), "dev"))) for color in ("blue", "dark blue", "red")] == [1, 1, 0]


@pytest.mark.parametrize("family", ["polite", "story", "indirect"])
def test_a_held_out_family_is_found_by_label_and_by_text(fashion, views, family):
    held_out = {"unseen": HeldOut(phrases=(family,))}
    leaks, telltales = Leaks(fashion, held_out), Telltales(fashion, family)
    assert [fault for dialog in talk(fashion, views, 25, held_out) for fault in leaks.in_dialog(dialog, "train")] == []

    dialogs = talk(fashion, views, 100, held_out, "unseen")  # enough for the share below not to be luck
    marked = [(dialog, turn) for dialog in dialogs for turn in dialog.turns if family in turn.user.families]
    # Families share much of their wording, so the text gives away only some of the dialogs that use one.
    given_away = {dialog.id for dialog, turn in marked if telltales.find(turn.user.text)}
    assert len(given_away) > len({dialog.id for dialog, _ in marked}) / 3
    dialog, turn = next(each for each in marked if telltales.find(each[1].user.text))
    assert list(leaks.in_dialog(dialog, "unseen")) == []
    assert any(f": the phrase family {family}" in fault for fault in leaks.in_dialog(dialog, "train"))
    unmarked = turn.model_copy(update={"user": turn.user.model_copy(update={"families": ("plain",)})})
    assert "the wording" in next(leaks.in_dialog(dialog.model_copy(update={"turns": (unmarked,)}), "train"))


def test_generated_corpora_have_no_faults(small_corpus, pictured_corpus):
    assert [*label_faults(small_corpus), *label_faults(pictured_corpus)] == []


@pytest.fixture
def copy(pictured_corpus, tmp_path):
    return Corpus(shutil.copytree(pictured_corpus.path, tmp_path / "corpus"))


def edit(path, change):
    data = orjson.loads(path.read_bytes())
    change(data)
    path.write_bytes(orjson.dumps(data))


def faults_of(corpus):
    return list(label_faults(Corpus(corpus.path)))


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda view: view["objects"][0]["box"].update(left=view["objects"][0]["box"]["left"] + 1), "has the box"),
        (lambda view: view["objects"][0]["box"].update(width=0), "empty box"),
        (lambda view: view["objects"][0].update(pixels=view["objects"][0]["pixels"] + 1), "pixels in the mask"),
        (lambda view: view["objects"][0].update(visible_share=1.2), "visible share"),
        (lambda view: view["objects"][0].update(depth=view["objects"][0]["depth"] + 0.1), "from the camera"),
        (lambda view: view["objects"][0].update(item="no such item"), "not in the catalog"),
        (lambda view: view["objects"].pop(), "has no label"),
        (lambda view: view["objects"].reverse(), "once each, by id"),
        (
            lambda view: view["graph"][0].update(source=view["graph"][0]["target"], target=view["graph"][0]["source"]),
            "say otherwise",
        ),
        (lambda view: view["graph"][0].update(target=9999), "lacks one of them"),
        (lambda view: view["fixtures"][0].update(pixels=10**7), "cannot hold"),
        (lambda view: view.update(width=view["width"] + 1), "and the view is"),
        (lambda view: view.update(store="elsewhere"), "should be of scene"),
    ],
)
def test_a_changed_view_is_named(copy, change, expected):
    view = next(copy.views())
    edit(copy.path / scene_file(view.scene), lambda scene: change(scene["views"][0]))
    assert any(fault.startswith(f"view {view.id}:") and expected in fault for fault in faults_of(copy))


def test_a_view_that_the_manifest_does_not_list_is_named(copy):
    name = scene_file(next(copy.views()).scene)
    edit(copy.path / name, lambda scene: scene["views"].append(scene["views"][0] | {"id": "stowaway"}))
    assert f"{name}: its views are not those that the manifest lists" in faults_of(copy)


def test_an_id_keeps_its_meaning_across_a_scene(views):
    from_both = next(seen for seen in views[1].objects if seen.id in {each.id for each in views[0].objects})
    changed = views[1].model_copy(update={"objects": (from_both.model_copy(update={"item": "another"}),)})
    assert list(identity_faults(views)) == []
    [fault] = identity_faults([views[0], changed])
    assert fault.startswith(f"view {changed.id}: object {from_both.id}")


def test_a_changed_mask_is_named(copy):
    view = next(copy.views())
    mask = np.array(Image.open(copy.mask(view.id)))
    mask.flat[np.argmin(mask)] = 5000
    Image.fromarray(mask).save(copy.mask(view.id))
    assert faults_of(copy) == [f"view {view.id}: object 4999 is in the mask and has no label"]


def test_check_names_a_picture_cut_short(copy, run):
    view = next(copy.views())
    picture = copy.picture(view.id)
    picture.write_bytes(picture.read_bytes()[:2000])
    assert faults_of(copy) == [f"view {view.id}: pictures/{picture.name} cannot be decoded"]
    assert picture.name in run("check", copy.path, status=1).stdout


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda dialog: dialog["turns"][0]["state"].update(cart=[9999]), "dialog 0, turn 0: its state has cart [9999]"),
        (lambda dialog: dialog.update(split="dev"), "dialog 0: it should be of scene"),
        (lambda dialog: dialog.update(id=1), "00000000.jsonl: its ids are not"),
    ],
)
def test_check_names_a_changed_dialog(copy, run, change, expected):
    shard = next(copy.path.glob("dialogs/*/00000000.jsonl"))
    first, *rest = shard.read_bytes().splitlines()
    dialog = orjson.loads(first)
    change(dialog)
    shard.write_bytes(b"\n".join([orjson.dumps(dialog), *rest]))
    assert expected in run("check", copy.path, status=1).stdout


def test_a_corpus_is_held_to_its_held_out_splits(copy):
    view = next(copy.views())
    held = {"items": [view.objects[0].item], "phrases": ["plain"]}
    edit(copy.path / MANIFEST, lambda manifest: manifest["settings"]["held_out"].update(unseen=held))
    faults = faults_of(copy)
    assert any(fault.startswith(f"view {view.id}: the item {view.objects[0].item}") for fault in faults)
    assert any(fault.startswith("dialog 0") and "phrase family plain" in fault for fault in faults)


def test_workers_find_the_same_faults_in_the_same_order(twinned, run, tmp_path, monkeypatch):
    monkeypatch.setattr("scenetalk.evaluation.check.corpus.LEAST_SHARE", 1)
    folder = shutil.copytree(twinned.path, tmp_path / "copy")
    first, *_, last = sorted(folder.glob("dialogs/*/*.jsonl"))
    first.write_bytes(first.read_bytes().replace(b'"cart":[]', b'"cart":[9999]', 3))
    last.write_bytes(last.read_bytes().replace(b'"cart":[]', b'"cart":[8888]', 1) + b"{cut short")
    alone, shared = (run("check", folder, "--workers", workers, status=1).output for workers in (1, 2))
    assert alone == shared
    assert 0 < alone.index("cart [9999]") < alone.index("cart [8888]") < alone.index(f"Checking stopped at {last}")
