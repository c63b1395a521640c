"""How the shopper and the assistant behave, on generated stores."""

import random
import re
from collections import Counter
from itertools import pairwise

import pytest
from pydantic import ValidationError

from ontology.acts import Intent
from ontology.description import MentionKind
from ontology.matching import may_meet
from ontology.records import InputError
from ontology.splits import HeldOut
from simulator import Simulator
from simulator.dialog.goals.searches import refine
from simulator.dialog.needs import Pursuit
from simulator.dialog.searching import wanting
from simulator.dialog.selfplay import _SelfPlay
from simulator.reference import habits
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
    """Among things of one sort, since a shopper knows what such things cost."""
    attributes = {id_: dict(item.attributes) for id_, item in domain.items.items()}
    for name in (name for name, slot in domain.slots.items() if not slot.visible):
        for noun in {own[domain.noun] for own in attributes.values()}:
            holders = [own for own in attributes.values() if name in own and own[domain.noun] == noun]
            values = random.Random(name).sample([own[name] for own in holders], len(holders))
            for own, value in zip(holders, values, strict=True):
                own[name] = value
    items = {id_: item.model_copy(update={"attributes": attributes[id_]}) for id_, item in domain.items.items()}
    return domain.model_copy(update={"items": items})


def without_wishes(domain):
    return domain.model_copy(update={"slots": {name: slot for name, slot in domain.slots.items() if not slot.wishes}})


def test_the_shopper_never_peeks(scenes):
    # Which wishes a sort of thing can meet is general knowledge too, and shuffling would change it.
    scenes = [(without_wishes(domain), views) for domain, views in scenes]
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


def test_a_counted_plural_means_objects_of_one_fixture(scenes, monkeypatch):
    for ways in ("MATCHED", "SHOPPER_LATER"):
        monkeypatch.setattr(habits, ways, habits.Habits({"fixture_across": 1}))
    fixtures = {(view.scene, seen.id): seen.fixture for _, views in scenes for view in views for seen in view.objects}
    counted = [
        {fixtures[dialog.scene, id_] for id_ in mention.objects}
        for dialog in play(scenes, 30, matched=1.0, transitions={"start": {"compare": 1}, "compare": {"end": 1}})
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


def test_only_a_failed_search_is_loosened_and_only_by_a_like(dialogs):
    loosened = [
        (
            dialog.needs[dialog.goals[turn.goal].need],
            before.call,
            set(before.state.constraints) - set(turn.state.constraints),
        )
        for dialog in dialogs
        for before, turn in pairwise(dialog.turns)
        if turn.user.intent is Intent.INFORM_REFINE and before.call and before.call.name == "search"
    ]
    loosened = [(need, call, given_up) for need, call, given_up in loosened if given_up]
    assert len(loosened) > 20
    for need, call, given_up in loosened:
        assert not call.found and given_up <= set(need.likes)


def test_what_is_bought_meets_the_need(dialogs, scenes):
    domains = {domain.name: domain for domain, _ in scenes}
    items = {(view.scene, seen.id): seen.item for _, views in scenes for view in views for seen in view.objects}
    purchases = [
        (domains[dialog.domain], dialog.needs[dialog.goals[turn.goal].need], items[dialog.scene, id_])
        for dialog in dialogs
        for turn in dialog.turns
        if turn.call and turn.call.name == "add_to_cart"
        for id_ in turn.call.objects
    ]
    assert sum(need.budget is not None for _, need, _ in purchases) > 400
    for domain, need, item in purchases:
        assert all(may_meet(domain.slots[wanted.slot], wanted, domain.items[item]) for wanted in need.demands)


def test_a_visit_has_all_its_turns_of_events(dialogs):
    goals = [goal for dialog in dialogs for goal in dialog.goals]
    needs = [need for dialog in dialogs for need in dialog.needs]
    assert {goal.outcome for goal in goals} == {"met", "not_found", "out_of_sight", "nearest", "too_wide"}
    assert {goal.objection.missed.slot for goal in goals if goal.objection} >= {"price", "availableSizes", "color"}
    assert any(need.follows is not None for need in needs) and any(need.caught_its_eye for need in needs)
    assert len({wanted.value for need in needs for wanted in need.musts if wanted.slot == "wish"}) > 10
    assert any(not dialog.turns[-1].state.cart for dialog in dialogs)


def test_people_point_as_people_do(dialogs):
    texts = [
        utterance.text.lower() for one in dialogs for turn in one.turns for utterance in (turn.user, turn.assistant)
    ]
    for words in (
        "top row",
        "bottom row",
        "in the middle",
        "on the back wall",
        "left wall",
        "up front",
        "the other one",
    ):
        assert any(words in text for text in texts), words
    assert sum(bool(re.search("leftmost|rightmost|f[au]rthest", text)) for text in texts) < 0.02 * len(texts)


def test_nobody_names_the_type_of_a_folded_stack(dialogs, scenes):
    folded = {
        (view.scene, seen.id) for _, views in scenes for view in views for seen in view.objects if seen.pose == "folded"
    }
    looks = [
        dict(mention.description.look)
        for dialog in dialogs
        for turn in dialog.turns
        for mention in turn.user.mentions + turn.assistant.mentions
        if (dialog.scene, mention.objects[0]) in folded
    ]
    assert len(looks) > 20 and not any("type" in look for look in looks)


def test_a_comparison_of_two_prices_says_what_it_comes_to(dialogs):
    replies = [turn.assistant for dialog in dialogs for turn in dialog.turns]
    compared = [reply for reply in replies if reply.intent is Intent.INFORM_COMPARE and len(reply.objects) == 2]
    priced = [reply for reply in compared if any(value.slot == "price" for value in reply.values)]
    assert len(priced) > 100
    assert all(any(conclusion.slot == "price" for conclusion in reply.conclusions) for reply in priced)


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
    assert "I" in starts and starts & {"can", "could", "do", "what", "how"}
    assert {word for word in starts if word.istitle()} == {"I"}


def test_things_that_are_all_on_one_side_are_not_told_apart_by_side(dialogs):
    def sides(mentions):
        return {"left", "right"} & {word for one in mentions for word in (one.description.side, one.description.at)}

    questions = [
        (turn.assistant, answer.user)
        for dialog in dialogs
        for turn, answer in pairwise(dialog.turns)
        if turn.user.ambiguous_mention and sides([turn.user.ambiguous_mention])
    ]
    assert len(questions) > 20
    assert not any(sides(one for one in said.mentions if one.role != "anchor") for both in questions for said in both)


@pytest.mark.parametrize("noun_was_said", [True, False])
def test_a_refinement_drops_a_like_only_if_it_need_not_bring_the_noun(scenes, noun_was_said):
    domain, views = next(scene for scene in scenes if scene[0].name == "fashion")
    simulator = Simulator(domain, DialogSettings(), {})
    mind = _SelfPlay(simulator.visit(views, "train"), simulator.channel, 0, 0).mind
    offer = mind.sampler.strangers()[0]
    noun, size = wanting("type", mind.ground.appearance.noun(offer)), wanting("availableSizes", "XS")
    brand = wanting("brand", "Halcott")
    mind.begin(Pursuit(noun.value, [noun, size], likes=[brand], revealed={brand}, given_up={brand}))
    mind.search, mind.search_failed, mind.ground.focus = (noun, brand) if noun_was_said else (brand,), True, (offer,)
    mind.knowledge.sort_out((offer,), (), size)
    move = refine(mind)
    assert (move.constraints, move.dropped) == (((size,), ("brand",)) if noun_was_said else ((noun, size), ()))
