"""What a verifier is asked about a line's act and facts."""

from collections import Counter

import pytest
from crowd import right_reading

from ontology.acts import Intent
from paraphrase_ui.study.choices import OTHER
from paraphrase_ui.study.verification import Reading, agrees, is_complete, put_choices
from scenetalk.corpus.collected.study import materials_of


@pytest.fixture(scope="module")
def lines(small_corpus):
    materials = map(materials_of(small_corpus), range(100))
    return [(material, number, line.utterance) for material in materials for number, line in enumerate(material.lines)]


def test_the_label_agrees_and_no_other_answer_does(lines):
    for material, number, _ in lines:
        right = right_reading(material, number)
        assert is_complete(right, material, number) and agrees(right, material, number)
        for key, choice, subject in put_choices(material.choices[number], right.objects):
            assert len(set(choice.options)) == len(choice.options)
            for option in set(choice.options) - choice.right[subject]:
                assert not agrees(right.model_copy(update={"answers": right.answers | {key: option}}), material, number)
        assert not agrees(Reading(nonsense=True), material, number)
        assert not is_complete(right.model_copy(update={"answers": {}}), material, number)


def test_every_act_value_slot_and_conclusion_is_asked_about(lines):
    assert {said.intent for _, _, said in lines} == set(Intent)
    acts = {act for material, number, _ in lines for act in material.choices[number][0].right[None]}
    assert {"Offers items", "Offers a near match", "Asks what matters", "Gives facts"} <= acts and OTHER not in acts
    assert any(said.conclusions for _, _, said in lines)
    for material, number, said in lines:
        values = {(value.slot, bool(value.objects)) for value in said.values}
        names = bool(said.requested) + bool(said.dropped)
        assert len(material.choices[number]) == 1 + len(values) + names + len(said.conclusions)


def test_the_place_of_an_option_does_not_give_the_label_away(lines):
    places = Counter()
    for material, number, _ in lines:
        for choice in material.choices[number][1:]:
            assert choice.about == "items" or len(choice.options) >= 3
            if choice.about == "line":
                places[choice.options.index(*choice.right[None])] += 1
    assert max(places.values()) < 0.5 * places.total()


def test_facts_that_change_hands_disagree(lines):
    swapped = 0
    for material, number, said in lines:
        right = right_reading(material, number)
        for place, choice in enumerate(material.choices[number]):
            keys = [f"{place} {each}" for each in said.objects]
            if choice.about == "each" and len({right.answers[key] for key in keys}) == len(keys) == 2:
                answers = right.answers | {keys[0]: right.answers[keys[1]], keys[1]: right.answers[keys[0]]}
                assert not agrees(right.model_copy(update={"answers": answers}), material, number)
                swapped += 1
    assert swapped
