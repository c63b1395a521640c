"""Each setting of difficulty has its effect, and the check follows what it brings."""

from collections import Counter

import pytest

from ontology.description import MentionKind
from scenetalk.evaluation.check import dialog_faults
from simulator import Simulator
from simulator.settings import DialogSettings

HARD = {"mention_kinds": {"look": 0.15, "anchor": 4}, "sparing": True, "anchor_chain": 3, "views": 4, "two_views": 0.7}
HARD |= {"exclusions": 0.4, "comes_back": 0.5, "sets": 0.4, "absent": 0.3, "corrections": 0.2}
HARD |= {"max_turns": 14, "min_goals": 5}


def play(corpus, each, **settings):
    dialogs = []
    for scene in corpus.manifest.scenes:
        views = [corpus.view(view) for view in corpus.manifest.views[scene.id]]
        simulator = Simulator(corpus.domains[scene.domain], DialogSettings(**settings), {})
        dialogs += simulator.dialogs(views, 0, range(len(dialogs), len(dialogs) + each), "train")
    return dialogs


@pytest.fixture(scope="module")
def hard(small_corpus):
    return play(small_corpus, 120 // len(small_corpus.manifest.scenes), **HARD)


@pytest.fixture(scope="module")
def faults(small_corpus):
    def of(dialog):
        views = {view: small_corpus.view(view) for view in dialog.views}
        return " | ".join(dialog_faults(dialog, views, small_corpus.domains[dialog.domain]))

    return of


def targets(dialogs):
    turns = [turn for dialog in dialogs for turn in dialog.turns]
    return [mention for turn in turns for mention in turn.user.mentions if mention.role == "target"]


def new_things(dialogs):
    told = [mention.description for mention in targets(dialogs)]
    return {
        "exclusions": sum(bool(one.without) for one in told),
        "sets": sum(one.every for one in told),
        "chains": sum(bool(one.anchor and one.anchor.anchor) for one in told),
        "absent": sum(not mention.objects for mention in targets(dialogs)),
        "corrections": sum(goal.corrects for dialog in dialogs for goal in dialog.goals),
        "long walks": sum(len(dialog.views) > 2 for dialog in dialogs),
    }


def with_turn(dialog, index, **changes):
    turns = list(dialog.turns)
    turns[index] = turns[index].model_copy(update=changes)
    return dialog.model_copy(update={"turns": tuple(turns)})


def test_hard_dialogs_pass_the_check(hard, faults):
    assert [fault for fault in map(faults, hard) if fault] == []


def test_only_the_settings_bring_the_new_things_to_say(hard, small_corpus):
    assert 0 not in new_things(hard).values()
    assert set(new_things(list(small_corpus.dialogs())).values()) == {0}


def test_levels_rise(hard, small_corpus):
    def share_above_one(dialogs):
        levels = Counter(turn.level for dialog in dialogs for turn in dialog.turns if turn.level)
        return 1 - levels[1] / levels.total()

    assert share_above_one(hard) > share_above_one(small_corpus.dialogs()) + 0.1


def test_a_kind_of_mention_can_be_turned_off(small_corpus):
    def first_words(dialogs):
        return {mention.kind for dialog in dialogs for mention in dialog.turns[0].user.mentions}

    assert MentionKind.FIXTURE in first_words(small_corpus.dialogs())
    assert MentionKind.FIXTURE not in first_words(play(small_corpus, 10, mention_kinds={"fixture": 0}))


def test_a_wrong_level_is_a_fault(hard, faults):
    assert "its level is" in faults(with_turn(hard[0], 0, level=hard[0].turns[0].level + 1))


def test_a_wrong_answer_about_a_set_is_a_fault(hard, faults):
    turns = [(dialog, index, turn.call) for dialog in hard for index, turn in enumerate(dialog.turns) if turn.call]
    dialog, index, call = next(one for one in turns if one[2].name == "sift" and one[2].found)
    assert "has found" in faults(with_turn(dialog, index, call=call.model_copy(update={"found": call.found[1:]})))
