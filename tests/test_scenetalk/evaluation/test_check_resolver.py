"""The check's resolver on views made by hand, at the borders that docs/labels.md draws.

Agreeing with the simulator shows that the check is not too strict. These show that it is not too lenient.
"""

from dataclasses import replace

import pytest

from ontology.catalog import Item
from ontology.description import Description
from ontology.dialog import Mention, Utterance
from ontology.domain import find_domain, load_domain
from ontology.view import Box, SeenFixture, SeenObject, View
from scenetalk.evaluation.check.history import History
from scenetalk.evaluation.check.mentions import mention_faults
from scenetalk.evaluation.check.resolver import Context, resolve
from scenetalk.evaluation.check.truth import Unsayable

FASHION = load_domain(find_domain("fashion"))
FIXTURES = tuple(
    SeenFixture(
        id=number,
        kind=kind,
        landmark=kind == "door",
        box=Box(left=0, top=0, width=99, height=99),
        pixels=pixels,
        footprint=(-1, 0, 0, 1),
    )
    for number, (kind, pixels) in enumerate(
        [("rail", 1000), ("rail", 1000), ("round rack", 1000), ("rail", 999), ("door", 1000)]
    )
)


def thing(words="red shirt", left=100, top=100, **labels):
    color, _, noun = words.rpartition(" ")
    attributes = {"type": noun, "color": tuple(color.split("/")), "sleeveLength": "long"}
    defaults = {"pixels": 5000, "visible_share": 1, "depth": 4, "pose": "facing", "fixture": 0}
    defaults["position"] = (1, 2 - top / 200, 0)
    return attributes, {"box": Box(left=left, top=top, width=100, height=100)} | defaults | labels


def context_of(things, offers=()):
    items = {str(number): Item(id=str(number), attributes=each[0]) for number, each in enumerate(things)}
    objects = tuple(SeenObject(id=number, item=str(number), **each[1]) for number, each in enumerate(things))
    view = View(id="view", scene="scene", domain="fashion", width=1000, height=1000, objects=objects, fixtures=FIXTURES)
    history = History()
    history.offers += offers
    return Context.of(FASHION.model_copy(update={"items": items}), view, history, {})


def picked(description, things, offers=(), **context):
    try:
        return resolve(Description(**description), replace(context_of(things, offers), **context))
    except Unsayable:
        return None


BLUE = {"look": [("color", "blue")]}
LEFTMOST = {"end": "left", "rank": 1}
COAT = thing("black coat", left=500, top=400)


def by_the_coat(relation):
    return {"relation": relation, "anchor": {"look": [("type", "coat")]}}


@pytest.mark.parametrize(
    ("description", "things", "expected"),
    [
        (BLUE, [thing("blue shirt"), thing("dark blue shirt"), thing()], [0, 1]),
        ({"look": [("color", "dark blue")]}, [thing("dark blue shirt"), thing("blue shirt")], None),
        (BLUE, [thing("blue shirt"), thing("red/blue shirt")], None),
        (BLUE, [thing("blue shirt"), thing("blue jeans")], None),
        (BLUE | {"pair": True}, [thing("blue shirt"), thing("blue jeans")], [1]),
        (BLUE | {"count": None}, [thing("blue shirt"), thing()], None),
        (BLUE, [thing("blue shirt"), thing("blue shirt", visible_share=0.15)], [0, 1]),
        (BLUE, [thing("blue shirt"), thing("blue shirt", visible_share=0.14)], [0]),
        (BLUE, [thing("blue shirt"), thing("blue shirt", pixels=249)], [0]),
        ({"look": [("type", "jacket")]}, [thing("red jacket"), thing("red coat")], None),
        ({"look": [("sleeveLength", "long")]}, [thing(), thing(pose="folded")], None),
        ({"look": [("brand", "Halcott")]}, [thing()], None),
        ({"fixture": "rail"}, [thing(), thing(fixture=1), thing(fixture=None)], [0, 1]),
        ({"fixture": "rail"}, [thing(), thing(fixture=2)], None),
        ({"fixture": "rail"}, [thing(), thing(fixture=3)], None),
        ({"landmark": "door"}, [thing(position=(2.2, 1, 0)), thing(position=(3.21, 1, 0))], [0]),
        ({"landmark": "door"}, [thing(), thing(position=(3.2, 1, 0))], None),
        ({"landmark": "mirror"}, [thing()], None),
        ({"side": "left"}, [thing(left=330), thing(left=451)], [0]),
        ({"side": "left"}, [thing(), thing(left=331)], None),
        (LEFTMOST, [thing(left=160), thing()], [1]),
        (LEFTMOST, [thing(left=159), thing()], None),
        (LEFTMOST, [thing()], None),
        (LEFTMOST | {"rank": 2}, [thing(visible_share=0.39), thing(left=200), thing(left=300)], None),
        (LEFTMOST | {"fixture": "rail"}, [thing(), thing(left=200), thing(left=300, fixture=1)], [0, 2]),
        ({"end": "top", "rank": 1}, [thing(top=300), thing()], [1]),
        ({"end": "top", "rank": 1}, [thing(top=300), thing(fixture=1)], None),
        ({"end": "top", "rank": 1}, [thing(top=300, position=(1, 1.3, 0)), thing()], None),
        ({"end": "near", "rank": 1}, [thing(depth=4.8), thing()], [1]),
        ({"end": "near", "rank": 1}, [thing(depth=4.79), thing()], None),
        (by_the_coat("left_of"), [COAT, thing(left=340, top=400, depth=5), thing(left=199, top=400)], [1]),
        (by_the_coat("left_of"), [COAT, thing(left=340, top=400), thing(left=200, top=400)], None),
        (by_the_coat("left_of"), [COAT, thing(left=340, top=400, depth=5.01)], None),
        (by_the_coat("next_to"), [COAT, thing(left=400, top=400), thing(left=600, top=400)], [1, 2]),
        (by_the_coat("above"), [COAT, thing(left=550, top=230)], [1]),
        (by_the_coat("above"), [COAT, thing(left=551, top=230)], None),
        (by_the_coat("above"), [COAT, thing(left=500, top=230, fixture=1)], None),
        (by_the_coat("behind"), [COAT, thing(left=500, top=350, depth=4.6)], [1]),
        (by_the_coat("behind"), [COAT, thing(left=500, top=350, depth=4.59)], None),
        (by_the_coat("in_front_of"), [COAT, thing(left=500, top=350, depth=4.6)], None),
        (by_the_coat("below"), [thing("black coat", visible_share=0.39), thing(top=200)], None),
    ],
)
def test_a_description_in_a_view(description, things, expected):
    assert picked(description, things) == expected


@pytest.mark.parametrize(
    ("description", "context", "expected"),
    [
        (BLUE, {"focus": (1, 3)}, [1]),
        (BLUE, {"focus": (3,)}, [0, 1, 2]),
        (BLUE, {"earlier": {1}}, None),
        (BLUE, {"among": (2, 3)}, [2]),
        ({"side": "right"}, {"focus": (0, 1)}, [1]),
        ({"pointing": True}, {"focus": (0, 3)}, [0, 3]),
        ({"history": "pronoun"}, {}, None),
        ({"history": "shown", "rank": 2}, {"offers": [(2,), (0,)]}, [0]),
        ({"history": "shown", "rank": 1}, {"offers": [(2,)]}, None),
        ({"history": "shown", "rank": 1}, {"offers": [(2,), (0, 1)]}, None),
    ],
)
def test_a_description_in_a_dialog(description, context, expected):
    things = [thing("blue shirt", left=left) for left in (0, 100, 800)] + [thing()]
    assert picked(description, things, **context) == expected


def test_a_target_is_no_candidate_of_its_own_anchor():
    description = Description(relation="left_of", anchor=BLUE)
    target = Mention(kind="anchor", role="target", span=(0, 35), description=description, objects=[0])
    anchor = Mention(kind="look", role="anchor", span=(23, 35), description=BLUE, objects=[1], candidates=[0, 1])
    said = Utterance(
        intent="ASK:GET", text="the one to the left of the blue one", objects=[0], mentions=[target, anchor]
    )
    [fault] = mention_faults(said, context_of([thing("blue shirt"), thing("blue shirt", left=200)]))
    assert "its own anchor" in fault
