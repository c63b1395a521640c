import json
import re

import pytest
from PIL import Image

from ontology.description import Description
from paraphrase_ui.tasks import Task, dialog_key
from scenetalk.formats.paraphrases.tasks import corpus_tasks
from simulator.language import language_of


def test_the_folder_holds_all_that_a_task_needs(pictured_corpus, run, tmp_path):
    run("paraphrase", "export", pictured_corpus.path, tmp_path, "--format", "json")
    contents = json.loads((tmp_path / "tasks.json").read_bytes())
    assert contents["corpus"] == pictured_corpus.manifest.fingerprint
    for row, dialog in zip(contents["tasks"], pictured_corpus.dialogs(), strict=True):
        task = Task.model_validate(row)
        assert task.key == dialog_key(dialog)
        assert [turn.user.text for turn in task.turns] == [turn.user.text for turn in dialog.turns]
        for view in task.views:
            assert Image.open(tmp_path / view.picture).size == (view.width, view.height)
        boxed = {object_id for view in task.views for object_id in view.boxes}
        assert {i for turn in dialog.turns for i in (*turn.user.objects, *turn.assistant.objects)} <= boxed


def test_the_key_changes_with_one_word(small_corpus):
    dialog = next(small_corpus.dialogs())
    first = dialog.turns[0]
    reworded = first.model_copy(update={"user": first.user.model_copy(update={"text": first.user.text + " Thanks."})})
    assert dialog_key(dialog.model_copy(update={"turns": (reworded, *dialog.turns[1:])})) != dialog_key(dialog)
    assert dialog_key(type(dialog).model_validate_json(dialog.model_dump_json())) == dialog_key(dialog)


def test_every_label_has_its_instruction(small_corpus):
    ambiguous = 0
    for task, dialog in zip(corpus_tasks(small_corpus), small_corpus.dialogs(), strict=True):
        for kept_turn, turn in zip(task.turns, dialog.turns, strict=True):
            for kept, said in ((kept_turn.user, turn.user), (kept_turn.assistant, turn.assistant)):
                assert [slot.slot for slot in kept.slots] == [name.slot for name in (*said.requested, *said.dropped)]
                for value, source in zip(kept.values, said.values, strict=True):
                    assert (value.slot, value.operator, value.value) == (source.slot, source.operator, source.value)
                    numbers = re.findall(r"\d+", said.text[slice(*source.span)])
                    assert set(numbers) <= set(re.findall(r"\d+", value.instruction))
                for mention, source in zip(kept.mentions, said.mentions, strict=True):
                    assert said.text[slice(*source.span)] in mention.instruction
                    assert mention.ambiguous == bool(source.candidates) == ("add nothing" in mention.instruction)
                    ambiguous += mention.ambiguous
    assert ambiguous


@pytest.mark.parametrize(
    ("description", "details"),
    [
        (
            Description(look=(("pattern", "stripes"), ("type", "tshirt")), fixture="table", end="left", rank=2),
            ("one item", "striped", "T-shirt", "on the table", "second from the left"),
        ),
        (
            Description(count=2, relation="next_to", anchor=Description(look=(("color", "red"),), history="carted")),
            ("two items", "next to another (red, already in the cart)"),
        ),
    ],
)
def test_details_are_in_plain_words(small_corpus, description, details):
    assert language_of(small_corpus.domains["fashion"]).details(description) == details
