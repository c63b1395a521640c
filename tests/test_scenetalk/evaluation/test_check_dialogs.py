"""The label check against the simulator: they agree, and no changed label or word gets past."""

import re
from collections import Counter
from functools import cache
from itertools import islice

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from made_up_views import made_up_views

from ontology.acts import Intent
from ontology.description import MentionKind
from ontology.dialog import Dialog
from ontology.domain import find_domain, load_domain
from scenetalk.evaluation.check import dialog_faults
from scenetalk.formats.simmc.scene_reader import read_scenes
from simulator import Simulator, can_talk_about
from simulator.settings import DialogSettings


@cache
def domain_and_simulator(name):
    domain = load_domain(find_domain(name))
    return domain, Simulator(domain, DialogSettings(two_views=0.4), {})


def talk(name, seed, count, **known):
    domain, simulator = domain_and_simulator(name)
    views = [view for view in made_up_views(domain, seed, **known) if can_talk_about(domain, view)]
    by_id = {view.id: view for view in views}
    return [(simulator.dialog(views, seed, index, "train"), by_id, domain) for index in range(count if views else 0)]


@pytest.fixture(scope="module")
def cases():
    found = [case for seed in range(20) for case in talk("furniture" if seed % 4 == 0 else "fashion", seed, 12)]
    return [case for case in found if not dialog_faults(*case)]  # a fault must come from the change alone


@settings(max_examples=40)
@given(st.sampled_from(["fashion", "furniture"]), st.integers(0, 10**6), st.booleans(), st.booleans(), st.booleans())
def test_simulator_and_check_agree_on_made_up_views(name, seed, masks, depth, fixtures):
    found = talk(name, seed, 4, masks=masks, depth=depth, fixtures=fixtures)
    assume(found)
    assert [fault for case in found for fault in dialog_faults(*case)] == []


def test_simulator_and_check_agree_on_real_scenes(shared):
    folder = shared / "data" / "simmc"
    imported = read_scenes(folder / "scenes", sorted(folder.glob("*prefab*.json")))
    for view in imported.views:
        domain = imported.domains[view.domain]
        simulator = Simulator(domain, DialogSettings(), {})
        for index in range(25):
            assert dialog_faults(simulator.dialog([view], 0, index, "train"), {view.id: view}, domain) == []


def utterances(data):
    return [turn[speaker] for turn in data["turns"] for speaker in ("user", "assistant")]


def labels(data, field):
    return [label for utterance in utterances(data) for label in utterance[field]]


def test_the_cases_cover_every_kind_of_label(cases):
    everything = [dialog.model_dump() for dialog, _, _ in cases]
    assert {mention["kind"] for data in everything for mention in labels(data, "mentions")} == set(MentionKind)
    assert {utterance["intent"] for data in everything for utterance in utterances(data)} == set(Intent)
    assert any(len(dialog.views) == 2 for dialog, _, _ in cases)


def other(*choices):
    return lambda value: next(choice for choice in choices if choice != value)


def without_last(values):
    return values[:-1]


def shifted(numbers):
    return [number + 1 for number in numbers]


def changed_value(value):
    return (
        value + 1
        if isinstance(value, float)
        else value[:-1]
        if isinstance(value, list)
        else other("red", "blue")(value)
    )


def calls(data):
    return [turn["call"] for turn in data["turns"] if turn["call"]]


PLACES = {
    "dialog": lambda data: [data],
    "goal": lambda data: data["goals"],
    "turn": lambda data: data["turns"],
    "search": lambda data: [turn for turn in data["turns"] if not turn["user"]["objects"]],
    "answer": lambda data: [turn for turn in data["turns"] if turn["user"]["intent"] == "INFORM:DISAMBIGUATE"],
    "state": lambda data: [turn["state"] for turn in data["turns"]],
    "call": calls,
    "constraint": lambda data: [each for call in calls(data) for each in call["constraints"]],
    "utterance": utterances,
    "request": lambda data: [turn["user"] for turn in data["turns"]],
    "facts": lambda data: [each for each in utterances(data) if each["values"] and each["values"][-1]["objects"]],
    "mention": lambda data: labels(data, "mentions"),
    "description": lambda data: [mention["description"] for mention in labels(data, "mentions")],
    "value": lambda data: labels(data, "values"),
    "name": lambda data: labels(data, "requested") + labels(data, "dropped"),
}
CHANGES = [
    ("dialog", "domain", other("fashion", "furniture")),
    ("dialog", "scene", other("elsewhere")),
    ("dialog", "style", other("operatic")),
    ("dialog", "goals", without_last),
    ("dialog", "turns", lambda turns: turns[:-1] or turns * 2),
    ("goal", "kind", other("ask", "browse")),
    ("goal", "outcome", other("met", "not_found")),
    ("goal", "outcome", other("out_of_sight", "not_found")),
    ("turn", "view", other("elsewhere")),
    ("turn", "goal", lambda goal: goal + 1),
    ("turn", "call", lambda call: None if call else {"name": "search"}),
    ("search", "matched", other(True)),
    ("answer", "matched", other(True)),
    ("state", "cart", lambda cart: cart[:-1] if cart else [0]),
    ("state", "constraints", without_last),
    ("call", "name", other("search", "similar")),
    ("call", "objects", shifted),
    ("call", "slots", without_last),
    ("call", "constraints", without_last),
    ("call", "found", without_last),
    ("call", "found", lambda found: [*found, 0]),
    ("constraint", "value", changed_value),
    ("constraint", "operator", other("under", "at_most")),
    *(("utterance", "intent", lambda _, intent=intent: intent.value) for intent in Intent),
    ("utterance", "objects", shifted),
    ("utterance", "objects", without_last),
    ("utterance", "mentions", without_last),
    ("utterance", "dropped", without_last),
    ("utterance", "families", lambda families: [*families, "operatic"]),
    ("request", "values", without_last),
    ("request", "requested", without_last),
    ("facts", "values", without_last),
    ("mention", "kind", other("look", "order")),
    *(("mention", "role", lambda _, role=role: role) for role in ("target", "anchor", "option")),
    ("mention", "span", shifted),
    ("mention", "span", lambda span: [span[0], span[1] - 1]),
    ("mention", "objects", shifted),
    ("mention", "objects", without_last),
    ("mention", "candidates", without_last),
    ("mention", "candidates", lambda candidates: [*candidates, 0]),
    ("description", "count", other(1, 2)),
    ("description", "look", without_last),
    ("description", "look", lambda look: [[slot, changed_value(value)] for slot, value in look]),
    ("description", "pair", other(True, False)),
    ("description", "fixture", other("table", "rail")),
    ("description", "landmark", other("door", "mirror")),
    ("description", "side", other("left", "right")),
    ("description", "end", other("left", "right")),
    ("description", "rank", other(1, 2)),
    ("description", "relation", other("next_to", "above")),
    ("description", "anchor", lambda _: None),
    ("description", "history", other("shown", "mentioned")),
    ("description", "pointing", other(True, False)),
    ("value", "slot", other("brand", "color")),
    ("value", "operator", other("under", "at_most")),
    ("value", "value", changed_value),
    ("value", "span", shifted),
    ("value", "objects", lambda objects: shifted(objects) or [0]),
    ("name", "slot", other("price", "brand")),
    ("name", "span", shifted),
]


@pytest.mark.parametrize(("place", "field", "change"), CHANGES, ids=[f"{place}.{field}" for place, field, _ in CHANGES])
def test_a_changed_label_is_caught(cases, place, field, change):
    tried = 0
    for dialog, views, domain in cases:
        data = dialog.model_dump(mode="json")
        records = [record for record in PLACES[place](data) if change(record[field]) != record[field]]
        if records:
            record = records[tried * 5 % len(records)]
            record[field] = change(record[field])
            faults = dialog_faults(Dialog.model_validate(data), views, domain)
            assert faults and faults[0].startswith(f"dialog {dialog.id}"), record
            if (tried := tried + 1) == 12:
                break
    assert tried >= 3


# Each word gives way to the first of its row that differs from it, and any other word to nonsense.
RIVALS = [
    ("left", "right"),
    ("leftmost", "rightmost"),
    ("above", "below", "under", "underneath", "behind", "beside"),
    ("closest", "farthest"),
    ("second", "third", "first"),
    ("two", "three"),
    ("one", "ones", "pair"),
    ("it", "them"),
    ("that", "those"),
    ("this", "these"),
    ("i", "you"),
    ("my", "your"),
    ("less", "more"),
    ("least", "most"),
    ("red", "blue", "green", "black", "white", "grey", "brown"),
    ("table", "wall", "rack", "rail", "shelves", "door", "mirror"),
    ("jacket", "coat", "shirt", "sofa", "chair", "price", "brand"),
]


def with_word_replaced(utterance, start, end, word):
    """The spans move with the text, so that only the word is wrong."""
    grown = len(word) - (end - start)
    fields = {"text": utterance.text[:start] + word + utterance.text[end:]}
    for field in ("mentions", "values", "requested", "dropped"):
        fields[field] = tuple(
            label.model_copy(update={"span": tuple(at + grown * (at >= end) for at in label.span)})
            for label in getattr(utterance, field)
        )
    return utterance.model_copy(update=fields)


def with_utterance(dialog, index, speaker, utterance):
    turn = dialog.turns[index].model_copy(update={speaker: utterance})
    return dialog.model_copy(update={"turns": (*dialog.turns[:index], turn, *dialog.turns[index + 1 :])})


def test_any_changed_word_of_a_span_is_caught(cases):
    tried = Counter()
    for dialog, views, domain in cases:
        for index, speaker in (
            (index, speaker) for index in range(len(dialog.turns)) for speaker in ("user", "assistant")
        ):
            said = getattr(dialog.turns[index], speaker)
            spans = [label.span for label in (*said.mentions, *said.values, *said.requested, *said.dropped)]
            for found in (each for span in spans for each in re.compile(r"\w+").finditer(said.text, *span)):
                word = found[0].lower()
                if tried[word] < 2:
                    tried[word] += 1
                    rivals = next((row for row in RIVALS if word in row), ("7" if word.isdigit() else "zorp", "8"))
                    changed = with_word_replaced(said, *found.span(), other(*rivals)(word))
                    faults = dialog_faults(with_utterance(dialog, index, speaker, changed), views, domain)
                    assert any(f"turn {index}: {speaker}:" in fault for fault in faults), (said.text, changed.text)
    assert len(tried) > 200


def test_words_outside_the_spans_are_free(cases):
    for dialog, views, domain in cases[:10]:
        changed = with_word_replaced(dialog.turns[0].user, -1, -1, "Well now. ")
        changed = changed.model_copy(update={"text": f"Well now. {dialog.turns[0].user.text}"})
        assert dialog_faults(with_utterance(dialog, 0, "user", changed), views, domain) == []


def test_a_dialog_may_not_end_on_a_question(cases):
    dialog, views, domain = next(case for case in cases if case[0].turns[-1].user.intent is Intent.INFORM_DISAMBIGUATE)
    [fault] = dialog_faults(dialog.model_copy(update={"turns": dialog.turns[:-1]}), views, domain)
    assert "left open" in fault


def test_a_fact_is_held_to_the_catalog(cases):
    dialog, views, domain, fact = next(
        (*case, value)
        for case in cases
        for turn in case[0].turns
        for value in turn.assistant.values
        if value.objects and value.slot == "price"
    )
    shown = {seen.id: domain.items[seen.item] for view in views.values() for seen in view.objects}
    item = shown[fact.objects[0]]
    dearer = item.model_copy(update={"attributes": item.attributes | {"price": fact.value + 1}})
    faults = dialog_faults(dialog, views, domain.model_copy(update={"items": domain.items | {item.id: dearer}}))
    assert any(f"the catalog has {fact.value + 1}" in fault for fault in faults)


def test_views_overlap_and_are_not_gone_back_to(cases):
    dialog, views, domain = next(case for case in cases if len(case[0].views) == 2)
    first, second = dialog.views
    back = dialog.model_copy(update={"turns": (*dialog.turns, dialog.turns[0])})
    assert any("goes back to a view" in fault for fault in dialog_faults(back, views, domain))
    apart = views | {first: views[first].model_copy(update={"objects": ()})}
    assert any("share no object" in fault for fault in dialog_faults(dialog, apart, domain))
    elsewhere = views | {second: views[second].model_copy(update={"scene": "elsewhere"})}
    assert any("not of its scene" in fault for fault in dialog_faults(dialog, elsewhere, domain))


@pytest.mark.parametrize("known", [{"masks": False}, {"depth": False}, {"fixtures": False}])
def test_a_changed_view_changes_the_labels(cases, known):
    """Labels made with a full view do not hold for the same view with less known about it."""

    def is_caught(dialog, _, domain):
        views = made_up_views(domain, int(dialog.scene.removeprefix("scene-")), **known)
        return bool(dialog_faults(dialog, {view.id: view for view in views}, domain))

    assert len(list(islice((case for case in cases if is_caught(*case)), 10))) == 10


@pytest.mark.parametrize("intent", [Intent.INFORM_GET, Intent.ASK_GET, Intent.REQUEST_ADD_TO_CART])
def test_a_request_that_lost_its_objects_is_a_fault_and_no_crash(cases, intent):
    dialog, views, domain = next(case for case in cases if intent in {turn.user.intent for turn in case[0].turns})
    data = dialog.model_dump(mode="json")
    next(turn for turn in data["turns"] if turn["user"]["intent"] == intent)["user"]["objects"] = []
    assert dialog_faults(Dialog.model_validate(data), views, domain)
