import json
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

from ontology.acts import Intent
from scenetalk.formats.marks import draw_marks, owners_of, place_marks
from scenetalk.formats.prompts import Prompter
from scenetalk.formats.prompts.instructions import ASSISTANT_ACTS, SHOPPER_ACTS

TASKS = ("disambiguation", "candidates", "coref", "dst", "response")


@pytest.fixture(scope="module")
def prompter(small_corpus):
    return Prompter(small_corpus, "boxes")


def examples_of(prompter, dialog, task):
    return [prompter.example(*turn, task) for turn in prompter.turns([dialog], task)]


@pytest.mark.parametrize("task", TASKS)
def test_a_prompt_is_the_same_without_later_turns_and_the_shoppers_secrets(small_corpus, prompter, task):
    dialogs = [dialog for dialog in small_corpus.dialogs() if len(dialog.views) > 1]
    pairs = [(dialog, example) for dialog in dialogs for example in examples_of(prompter, dialog, task)]
    assert pairs
    for dialog, example in pairs:
        *earlier, last = dialog.turns[: example.turn + 1]
        unlabelled = {"objects": (), "mentions": (), "values": (), "requested": (), "intent": Intent.ASK_GET}
        turns = [turn.model_copy(update={"user": turn.user.model_copy(update=unlabelled)}) for turn in (*earlier, last)]
        if task != "response":
            turns[-1] = turns[-1].model_copy(update={"assistant": None, "call": None})
        past = dialog.model_copy(update={"turns": turns, "needs": (), "goals": ()})
        assert prompter.example(past, example.turn, task).prompt == example.prompt
        [text] = example.prompt
        assert text.count("Objects by number") == len(past.views)
        assert last.assistant.text not in text.rpartition(f"Shopper: {last.user.text}\n")[2]


def test_targets_are_the_labels(small_corpus, prompter):
    for dialog in small_corpus.dialogs("devtest"):
        targets = {task: {each.turn: each.target for each in examples_of(prompter, dialog, task)} for task in TASKS}
        for number, turn in enumerate(dialog.turns):
            unclear = turn.user.ambiguous_mention
            meant = ", ".join(map(str, turn.user.objects)) or "none"
            assert targets["coref"].get(number) == (None if unclear else meant)
            assert targets["candidates"].get(number) == (unclear and ", ".join(map(str, unclear.candidates)))
            assert targets["disambiguation"].get(number) == (("yes" if unclear else "no") if turn.matched else None)
            assert json.loads(targets["dst"][number])["act"] == turn.user.intent
            assert targets["response"][number] == turn.assistant.text


def test_the_state_prompt_lists_all_that_its_answer_needs(small_corpus, prompter):
    assert {*SHOPPER_ACTS, *ASSISTANT_ACTS} == set(Intent)
    slots = set()
    for example in (each for dialog in small_corpus.dialogs() for each in examples_of(prompter, dialog, "dst")):
        state = json.loads(example.target)
        guide = dict(line.partition(": ")[::2] for line in example.prompt[-1].partition("The acts are:")[2].split("\n"))
        assert {state["act"], *state["slot_values"], *state["request_slots"]} <= guide.keys()
        for slot, values in state["slot_values"].items():
            assert all(value in guide[slot] or value[-1].isdigit() for value in values.split(", "))
            slots.add(slot)
    assert {"wish", "color", "price"} <= slots


def test_marks_lie_on_their_objects_hide_little_and_touch_no_other(small_corpus):
    slivers, hidden = 0, []
    for view in list(small_corpus.views())[::2]:
        owners, marks = owners_of(view, small_corpus.mask(view.id)), place_marks(view, small_corpus.mask(view.id))
        tags = []
        for seen in view.objects:
            is_sliver = seen.visible_share < 0.15 or seen.pixels < 0.00025 * view.width * view.height
            assert (seen.id not in marks) == is_sliver
            slivers += is_sliver
            if mark := marks.get(seen.id):
                assert owners[mark.y, mark.x] == seen.id + 1
                draw_marks(canvas := Image.new("RGB", view.frame_size), {seen.id: mark})
                tags.append(tag := canvas.getbbox())
                hidden.append((owners[tag[1] : tag[3], tag[0] : tag[2]] == seen.id + 1).sum() / seen.pixels)
        for one, other in combinations(tags, 2):
            assert max(one[0] - other[2], other[0] - one[2], one[1] - other[3], other[1] - one[3]) > 0
    assert slivers
    assert np.median(hidden) < 0.2


def test_without_a_mask_every_box_gets_a_mark_inside_it(small_corpus):
    view = max(small_corpus.views(), key=lambda view: len(view.objects))
    objects = [seen.model_copy(update={"pixels": None}) for seen in view.objects]
    objects.append(objects[0].model_copy(update={"id": 999}))  # it covers the first one's box
    marks = place_marks(view.model_copy(update={"objects": objects}), None)
    for seen in objects:
        assert 0 <= marks[seen.id].x - seen.box.left < seen.box.width
        assert 0 <= marks[seen.id].y - seen.box.top < seen.box.height


def test_the_export_says_where_it_drew_each_mark(pictured_corpus, run, tmp_path):
    run("export", pictured_corpus.path, tmp_path, "--format", "chat")
    marks = json.loads((tmp_path / "marks.json").read_bytes())
    assert marks.keys() == {view.id for view in pictured_corpus.views()}
    for view, places in marks.items():
        paths = (tmp_path / f"images/{view}.png", pictured_corpus.picture(view), pictured_corpus.mask(view))
        marked, plain, mask = (np.array(Image.open(path)) for path in paths)
        changed = (marked != plain).any(axis=2)
        assert all(mask[y, x] == int(id_) + 1 and changed[y, x] for id_, (x, y) in places.items())
        for x, y in places.values():
            changed[max(0, y - 7) : y + 8, max(0, x - 12) : x + 13] = False
        assert not changed.any()
