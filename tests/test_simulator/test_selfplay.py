"""How the shopper and the assistant behave, on generated stores."""

import random
from collections import Counter
from itertools import pairwise

import pytest
from pydantic import ValidationError

from ontology.acts import Intent
from ontology.description import MentionKind
from ontology.records import InputError
from ontology.splits import HeldOut
from simulator import Simulator
from simulator.settings import DialogSettings


@pytest.fixture(scope="module")
def scenes(small_corpus):
    by_scene = {}
    for view in small_corpus.views():
        by_scene.setdefault(view.scene, []).append(view)
    return [(small_corpus.domains[views[0].domain], views) for views in by_scene.values()]


def play(scenes, each, held_out=None, split="train", **settings):
    dialogs = []
    for domain, views in scenes:
        simulator = Simulator(domain, DialogSettings(**settings), held_out or {})
        dialogs += [simulator.dialog(views, 0, len(dialogs) + n, split) for n in range(each)]
    return dialogs


@pytest.fixture(scope="module")
def dialogs(scenes):
    return play(scenes, 800 // len(scenes))


def with_hidden_values_shuffled(domain):
    attributes = {id_: dict(item.attributes) for id_, item in domain.items.items()}
    for name in (name for name, slot in domain.slots.items() if not slot.visible):
        holders = [own for own in attributes.values() if name in own]
        for own, value in zip(
            holders, random.Random(name).sample([h[name] for h in holders], len(holders)), strict=True
        ):
            own[name] = value
    items = {id_: item.model_copy(update={"attributes": attributes[id_]}) for id_, item in domain.items.items()}
    return domain.model_copy(update={"items": items})


def test_the_shopper_never_peeks(scenes):
    honest = play(scenes, 25)
    shuffled = play([(with_hidden_values_shuffled(domain), views) for domain, views in scenes], 25)
    assert [dialog.turns[0].user for dialog in honest] == [dialog.turns[0].user for dialog in shuffled]
    assert [dialog.turns[0].assistant for dialog in honest] != [dialog.turns[0].assistant for dialog in shuffled]


@pytest.mark.parametrize("noise", [0, 0.3])
def test_dialogs_played_together_are_those_played_one_by_one(scenes, noise):
    domain, views = scenes[0]
    together = Simulator(domain, DialogSettings(noise=noise), {}).dialogs(views, 0, range(20), "train")
    assert together == play(scenes[:1], 20, noise=noise)


def test_a_dialog_does_not_depend_on_those_before_it(scenes):
    domain, views = scenes[0]
    assert play(scenes[:1], 30)[29] == Simulator(domain, DialogSettings(), {}).dialog(views, 0, 29, "train")


def test_both_speakers_use_every_kind_of_mention_in_both_numbers(dialogs):
    for who in ("user", "assistant"):
        mentions = [mention for dialog in dialogs for turn in dialog.turns for mention in getattr(turn, who).mentions]
        assert {mention.kind for mention in mentions} == set(MentionKind)
        assert len({mention.kind for mention in mentions if len(mention.objects) > 1}) >= 6


def test_every_act_about_objects_can_be_ambiguous(dialogs):
    intents = {turn.user.intent for dialog in dialogs for turn in dialog.turns if turn.user.ambiguous_mention}
    assert intents == {Intent.ASK_GET, Intent.INFORM_GET, Intent.REQUEST_COMPARE, Intent.REQUEST_ADD_TO_CART}


def test_the_matched_set_is_balanced(dialogs):
    sides = Counter(bool(turn.user.ambiguous_mention) for dialog in dialogs for turn in dialog.turns if turn.matched)
    assert sides[True] / sides.total() == pytest.approx(0.5, abs=0.06)


def test_the_assistant_serves_what_the_shopper_meant(dialogs):
    asked = [pair for dialog in dialogs for pair in pairwise(dialog.turns) if pair[0].user.ambiguous_mention]
    assert len(asked) > 100
    for turn, following in asked:
        assert following.user.intent is Intent.INFORM_DISAMBIGUATE
        assert set(following.call.objects) == set(turn.user.objects)


def test_a_counted_plural_means_objects_of_one_fixture(scenes):
    fixtures = {(view.scene, seen.id): seen.fixture for _, views in scenes for view in views for seen in view.objects}
    counted = [
        {fixtures[dialog.scene, id_] for id_ in mention.objects}
        for dialog in play(scenes, 60, matched=1.0, transitions={"start": {"compare": 1}, "compare": {"end": 1}})
        for mention in dialog.turns[0].user.mentions
        if mention.description.end and mention.description.fixture and len(mention.objects) > 1
    ]
    assert counted
    assert all(len(holders) == 1 for holders in counted)


def test_the_turn_limit_never_leaves_a_question_open(scenes):
    short = play(scenes, 20, max_turns=3, matched=1.0)
    assert any(turn.user.ambiguous_mention for dialog in short for turn in dialog.turns[1:])
    for dialog in short:
        assert len(dialog.turns) <= 3
        assert dialog.turns[-1].assistant.intent is not Intent.REQUEST_DISAMBIGUATE


def test_a_failed_search_is_relaxed(scenes):
    relaxed = [
        (failed.state.constraints, following.state.constraints)
        for dialog in play(scenes, 40)
        for failed, following in pairwise(dialog.turns)
        if failed.call and not failed.call.found and following.user.intent is Intent.INFORM_REFINE
    ]
    assert len(relaxed) > 20
    for before, after in relaxed:
        assert after[0] == before[0]
        assert set(before) - set(after)


def test_the_transition_graph_decides_the_goals(scenes):
    graph = {"start": {"browse": 1}, "browse": {"add_to_cart": 1}, "add_to_cart": {"end": 1}}
    goals = {tuple(goal.kind for goal in dialog.goals) for dialog in play(scenes, 10, transitions=graph)}
    assert goals == {("browse", "add_to_cart")}


def test_a_graph_with_no_way_out_is_refused():
    with pytest.raises(ValidationError, match='no path leads from "ask" to "end"'):
        DialogSettings(transitions={"start": {"ask": 1}, "ask": {"ask": 1}})


def test_a_held_out_family_is_spoken_only_in_its_split(scenes):
    def families(split):
        dialogs = play(scenes, 10, {"manners": HeldOut(phrases=("polite",))}, split)
        return {family for dialog in dialogs for turn in dialog.turns for family in turn.user.families}

    assert "polite" in families("manners") - families("train")


def test_a_template_that_drops_its_mention_is_refused(scenes):
    domain, views = scenes[0]
    grammar = domain.grammar.model_copy(update={"rules": domain.grammar.rules | {"cart": {"plain": ("Sold!",)}}})
    with pytest.raises(InputError, match='rule "cart" leaves out'):
        play([(domain.model_copy(update={"grammar": grammar}), views)], 20)


def test_a_request_goes_on_in_lower_case_after_a_lead_with_a_comma(dialogs):
    leads = ("Hi, ", "Hello, ", "Okay, ", "Oh, ", "Hmm, ", "Alright, ", "Also, ")
    texts = [turn.user.text for dialog in dialogs for turn in dialog.turns if turn.user.text.startswith(leads)]
    starts = {text.split()[1].partition("'")[0] for text in texts}
    assert {"show", "I"} <= starts
    assert {word for word in starts if word.istitle()} == {"I"}
