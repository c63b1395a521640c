"""Light twins of records write what the records would."""

import pytest
from pydantic import ValidationError

from ontology.description import Description, MentionKind
from ontology.dialog import Dialog
from ontology.light import light, validated
from simulator import DialogSettings, Simulator

HARDER = {"anchor_chain": 2, "exclusions": 0.3, "comes_back": 0.5, "sets": 0.3, "absent": 0.2, "corrections": 0.2}


def test_a_twin_has_the_records_defaults_and_properties():
    twin = light(Description)(side="left").model_copy(update={"count": 2})
    assert (twin.kind, twin.steps, twin.look) == (MentionKind.ORDER, 2, ())
    assert validated(twin) == Description(side="left", count=2)


def test_a_wrong_twin_is_refused_when_it_is_validated():
    with pytest.raises(ValidationError, match="side"):
        validated(light(Description)(side="up"))


@pytest.mark.parametrize("settings", [{}, {"noise": 0.3}, HARDER], ids=["default", "noisy", "harder"])
@pytest.mark.parametrize("domain", ["fashion", "furniture"])
def test_dialogs_are_written_byte_for_byte_as_their_records_are(small_corpus, domain, settings):
    scene = next(scene for scene in small_corpus.manifest.scenes if scene.domain == domain)
    views = [small_corpus.view(view) for view in small_corpus.manifest.views[scene.id]]
    simulator = Simulator(small_corpus.domains[domain], DialogSettings(**settings), {})
    for line in simulator.dialogs_as_json(views, 0, range(25), "train"):
        assert Dialog.model_validate_json(line).model_dump_json().encode() == line
