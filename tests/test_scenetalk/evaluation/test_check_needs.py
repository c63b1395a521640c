"""The check of a dialog against its needs, and of the words outside its spans."""

import pytest

from ontology.acts import Intent
from ontology.dialog import Objection
from ontology.slots import Constraint
from scenetalk.evaluation.check import dialog_faults


def changed(record, **changes):
    return record.model_copy(update=changes)


def replaced(items, place, item):
    return (*items[:place], item, *items[place + 1 :])


@pytest.fixture(scope="module")
def faults(small_corpus):
    def of(dialog):
        views = {view: small_corpus.view(view) for view in dialog.views}
        return " | ".join(dialog_faults(dialog, views, small_corpus.domains[dialog.domain]))

    return of


@pytest.fixture(scope="module")
def dialogs(small_corpus):
    return list(small_corpus.dialogs())


def kinds_of(dialog, need):
    return {goal.kind for goal in dialog.goals if goal.need == need}


PENNY = Constraint(slot="price", operator="under", value=0.01)
OTHER_NEEDS = {
    "is no part of its need": (lambda need: changed(need, musts=()), "browse"),
    "without knowing that its price is right": (lambda need: changed(need, budget=PENNY), "add_to_cart"),
    "does not care about": (lambda need: changed(need, musts=need.musts[:1], budget=None, likes=(), to_know=()), "ask"),
}


@pytest.mark.parametrize("complaint", OTHER_NEEDS)
def test_a_move_that_another_need_would_not_explain_is_a_fault(dialogs, faults, complaint):
    change, kind = OTHER_NEEDS[complaint]
    cases = [dialog for dialog in dialogs if kind in kinds_of(dialog, 0)][:15]
    assert len(cases) == 15
    for dialog in cases:
        assert complaint in faults(changed(dialog, needs=replaced(dialog.needs, 0, change(dialog.needs[0]))))


def test_a_must_cannot_be_given_up(dialogs, faults):
    cases = [dialog for dialog in dialogs if any(turn.user.dropped for turn in dialog.turns)]
    assert cases
    for dialog in cases:
        needs = tuple(changed(need, musts=need.musts + need.likes, likes=()) for need in dialog.needs)
        assert "it gives up" in faults(changed(dialog, needs=needs))


def test_an_objection_needs_a_known_reason(dialogs, faults):
    cases = [(dialog, number) for dialog in dialogs for number, goal in enumerate(dialog.goals) if goal.objection]
    cases = [(one, n) for one, n in cases if one.goals[n].objection.missed.slot == "price" and one.needs[0].musts]
    cases = [(dialog, number) for dialog, number in cases if dialog.goals[number].need == 0]
    assert cases
    for dialog, number in cases:
        goal = dialog.goals[number]
        wrong_sort = Objection(objects=goal.objection.objects, missed=dialog.needs[0].musts[0])
        goals = replaced(dialog.goals, number, changed(goal, objection=wrong_sort))
        assert "which it does not know to be wrong" in faults(changed(dialog, goals=goals))


def test_a_conclusion_must_follow_from_the_facts_and_the_words(dialogs, faults):
    cases = [(dialog, n) for dialog in dialogs for n, turn in enumerate(dialog.turns) if turn.assistant.conclusions]
    assert len(cases) > 30
    for dialog, n in cases[:30]:
        turn = dialog.turns[n]
        first = turn.assistant.conclusions[0]
        for change in ({"sense": "higher" if first.sense == "lower" else "lower"}, {"objects": turn.user.objects[:0]}):
            reply = changed(turn.assistant, conclusions=(changed(first, **change),))
            assert "its facts do not" in faults(
                changed(dialog, turns=replaced(dialog.turns, n, changed(turn, assistant=reply)))
            )


@pytest.mark.parametrize(
    ("speaker", "intent", "words"),
    [
        ("user", Intent.REQUEST_ADD_TO_CART, "No, do not add anything."),
        ("user", Intent.REQUEST_ADD_TO_CART, "Actually, I don't want it."),
        ("user", Intent.ASK_GET, "I'll take it."),
        ("user", Intent.REQUEST_GET, "I can spend $5."),
        ("assistant", Intent.CONFIRM_ADD_TO_CART, "Sorry, that has not been added."),
        ("assistant", Intent.INFORM_COMPARE, "Both are sold out."),
        ("assistant", Intent.INFORM_GET, "I have put one in your cart."),
    ],
)
def test_words_outside_the_spans_may_not_contradict_the_labels(dialogs, faults, speaker, intent, words):
    dialog, n = next(
        (one, n) for one in dialogs for n, turn in enumerate(one.turns) if getattr(turn, speaker).intent is intent
    )
    said = getattr(dialog.turns[n], speaker)
    turn = changed(dialog.turns[n], **{speaker: changed(said, text=f"{said.text} {words}")})
    assert faults(dialog) == ""
    assert "outside its labels" in faults(changed(dialog, turns=replaced(dialog.turns, n, turn)))
