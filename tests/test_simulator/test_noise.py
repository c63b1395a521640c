"""The channel that garbles the shopper's words, and corpora made with it."""

import json
import random
from collections import Counter
from itertools import pairwise

import pytest

from ontology.acts import Intent
from ontology.description import Description
from ontology.flow import Move, Reference
from ontology.slots import Constraint
from ontology.splits import HeldOut
from paraphrase_ui.checker import Checker
from scenetalk.corpus.reader import Corpus
from scenetalk.evaluation.check import dialog_faults
from simulator import Simulator
from simulator.dialog.noise import Channel
from simulator.language import WeightedGrammar, language_of
from simulator.perception.statistics import CatalogStatistics
from simulator.settings import DialogSettings


def talk(corpus, each, held_out=None, **settings):
    dialogs = []
    for scene in corpus.manifest.scenes:
        simulator = Simulator(corpus.domains[scene.domain], DialogSettings(**settings), held_out or {})
        views = [corpus.view(view) for view in corpus.manifest.views[scene.id]]
        dialogs += [simulator.dialog(views, 0, len(dialogs) + n, "train") for n in range(each)]
    return dialogs


def faults(corpus, dialog):
    return dialog_faults(dialog, {view: corpus.view(view) for view in dialog.views}, corpus.domains[dialog.domain])


@pytest.fixture(scope="module")
def noisy(small_corpus):
    return talk(small_corpus, 25, noise=0.25)


@pytest.fixture(scope="module")
def statistics(small_corpus):
    return CatalogStatistics(small_corpus.domains["fashion"])


def test_noise_is_off_by_default(small_corpus):
    assert not any(turn.heard for dialog in small_corpus.dialogs() for turn in dialog.turns)


def test_every_label_of_a_noisy_dialog_is_right(small_corpus, noisy):
    assert [fault for dialog in noisy for fault in faults(small_corpus, dialog)] == []
    replies = Counter(turn.assistant.intent for dialog in noisy for turn in dialog.turns if turn.heard)
    assert len(replies) == 4  # it asks again, and also acts on what it misheard


def test_a_wrong_item_stays_in_the_cart_and_the_shopper_asks_again(noisy):
    mistakes = [
        (turn, following)
        for dialog in noisy
        for turn, following in zip(dialog.turns, dialog.turns[1:], strict=False)
        if turn.heard
        and turn.call
        and turn.call.name == "add_to_cart"
        and turn.user.intent is Intent.REQUEST_ADD_TO_CART
        if set(turn.user.objects).isdisjoint(turn.state.cart)
    ]
    assert mistakes
    for turn, following in mistakes:
        assert set(turn.heard.objects) <= set(following.state.cart)
    assert any(following.user.objects == turn.user.objects for turn, following in mistakes)


def test_a_shopper_who_is_never_understood_says_that_it_moves_on(noisy):
    leads = {
        following.user.text.partition(".")[0]
        for dialog in noisy
        for turn, following in pairwise(dialog.turns)
        if turn.heard and not turn.call and turn.view == following.view
    }
    again = {"Let me say that again", "Let me try again", "I'll say it again", "Once more"}
    assert leads - again == {"Let's leave it there", "Let's move on", "We can leave that for now"}


def test_a_request_to_hear_it_again_is_reworded_as_one(small_corpus, noisy):
    dialog, n = next((one, n) for one in noisy for n, turn in enumerate(one.turns) if turn.heard and not turn.call)
    views = {view: small_corpus.view(view) for view in dialog.views}
    checker = Checker(dialog, views, small_corpus.domains[dialog.domain])
    verdicts = [checker.check(n, "assistant", text) for text in ("Pardon? Could you repeat that?", "Good choice!")]
    assert [verdict.problems for verdict in verdicts] == [
        (),
        ("This seems to say something else. Ask to hear it again.",),
    ]


def said_and_heard(statistics, rate, move, template, seed):
    domain, rng = statistics.domain, random.Random(seed)
    rules = domain.grammar.rules | {rule: {"plain": (template,)} for rule in ("browse", "answer")}
    grammar = WeightedGrammar(domain.grammar.model_copy(update={"rules": rules}), {})
    said, heard = language_of(domain).shopper_says(move, Channel(statistics, rate).garble(move, rng), grammar, rng)
    return said, heard or said


def test_each_word_is_garbled_at_the_rate_and_articles_follow(statistics):
    wanted = [("color", "is", "orange"), ("type", "is", "jacket"), ("price", "under", 50)]
    move = Move(Intent.REQUEST_GET, constraints=tuple(Constraint(slot=s, operator=o, value=v) for s, o, v in wanted))
    pairs = [said_and_heard(statistics, 0.3, move, "I want {{ a_thing }}.", seed) for seed in range(2000)]
    values = [{value.slot: value.value for value in heard.values} for _, heard in pairs]
    shares = [sum(one[slot] != value for one in values) / len(values) for slot, _, value in wanted]
    assert shares == [pytest.approx(0.3, abs=0.04), pytest.approx(0.3, abs=0.04), 0]
    texts = {(said.text, heard.text) for said, heard in pairs}
    assert ("I want an orange jacket under $50.", "I want a red jacket under $50.") in texts
    chances = (Channel(statistics, 0.3).chance("color", "orange", color) for color in {one["color"] for one in values})
    assert sum(chances) == pytest.approx(1)


def test_left_and_right_swap_in_the_same_sentence(statistics):
    move = Move(Intent.INFORM_DISAMBIGUATE, targets=(Reference(Description(end="left", rank=1), (3,)),))
    for seed in range(10):
        said, heard = said_and_heard(statistics, 1, move, "{{ thing }}.", seed)
        assert (heard.text, heard.objects) == (said.text.replace("left", "right"), ())
        assert (heard.mentions[0].span, heard.mentions[0].description.end) == ((0, len(heard.text) - 1), "right")


def test_a_held_out_pair_is_not_searched_for_by_mistake(small_corpus):
    def searches(held_out):
        turns = [turn for dialog in talk(small_corpus, 12, held_out, noise=0.5) for turn in dialog.turns]
        wanted = ({one.slot: one.value for one in turn.call.constraints} for turn in turns if turn.heard and turn.call)
        return Counter((one["type"], one["color"]) for one in wanted if {"type", "color"} <= one.keys())

    pairs = [pair for pair, _ in searches({}).most_common(12)]
    held_out = {"pairs": HeldOut(pairs=[{"type": noun, "color": color} for noun, color in pairs])}
    assert searches(held_out).keys().isdisjoint(pairs)


def changed(record, **changes):
    return record.model_copy(update=changes)


TAMPERINGS = {
    "heard is lost": lambda turn: changed(turn, heard=None),
    "heard is what was said": lambda turn: changed(turn, heard=turn.user),
    "other words": lambda turn: changed(turn, heard=changed(turn.heard, text=turn.heard.text + " Now.")),
    "other labels": lambda turn: changed(
        turn, heard=changed(turn.heard, values=turn.user.values, mentions=turn.user.mentions)
    ),
    "other objects": lambda turn: changed(turn, heard=changed(turn.heard, objects=(*turn.heard.objects, 0))),
}


@pytest.mark.parametrize("tampering", TAMPERINGS)
def test_the_check_notices_a_wrong_hearing(small_corpus, noisy, tampering):
    garbled = [(dialog, n) for dialog in noisy for n, turn in enumerate(dialog.turns) if turn.heard][:25]
    for dialog, n in garbled:
        turns = (*dialog.turns[:n], TAMPERINGS[tampering](dialog.turns[n]), *dialog.turns[n + 1 :])
        assert faults(small_corpus, changed(dialog, turns=turns))
    assert len(garbled) == 25


def test_a_noisy_corpus_keeps_both_texts_through_check_and_export(run, tmp_path):
    (tmp_path / "config.toml").write_text("scene = { cameras = 2, width = 480, height = 270 }")
    options = "--config", tmp_path / "config.toml", "--domain", "furniture", "--scenes", 1, "--dialogs", 10
    run("generate", tmp_path / "corpus", *options, "--noise", 0.4, "--no-images", "--workers", 1)
    run("check", tmp_path / "corpus")
    run("export", tmp_path / "corpus", tmp_path / "simmc", "--format", "simmc2.1")
    turns = [turn for dialog in Corpus(tmp_path / "corpus").dialogs() for turn in dialog.turns]
    (exported,) = (tmp_path / "simmc").glob("*dials*train.json")
    pairs = [
        (turn["transcript"], turn.get("transcript_heard"))
        for dialog in json.loads(exported.read_text())["dialogue_data"]
        for turn in dialog["dialogue"]
    ]
    assert pairs == [(turn.user.text, turn.heard and turn.heard.text) for turn in turns]
    assert any(heard for _, heard in pairs)
