"""Shelves of goods that all look alike, as a shop with no colours has them."""

from ontology.catalog import Item
from ontology.domain import find_domain, load_domain
from ontology.view import Box, SeenFixture, SeenObject, View
from scenetalk.evaluation.check import dialog_faults
from simulator import DialogSettings, Simulator


def test_the_assistant_can_point_out_anything_on_four_shelves_of_five():
    items, objects = {}, []
    for id_ in range(20):
        row, column = divmod(id_, 5)
        items[str(id_)] = Item(id=str(id_), attributes={"type": "hat", "price": 10.0 + 7 * id_, "brand": f"B{id_}"})
        box = Box(left=300 + 130 * column, top=40 + 160 * row, width=100, height=100)
        seen = {"pixels": 9000, "visible_share": 1, "depth": 3, "pose": "standing", "fixture": 0}
        objects.append(SeenObject(id=id_, item=str(id_), box=box, position=(0.3 * column, 1.7 - 0.4 * row, 3), **seen))
    box = Box(left=280, top=20, width=680, height=680)
    shelf = SeenFixture(id=0, kind="shelf", landmark=False, box=box, pixels=90000, footprint=(0, 3, 1.5, 3.4))
    view = View(id="v", scene="s", domain="fashion", width=1280, height=720, objects=objects, fixtures=[shelf])
    domain = load_domain(find_domain("fashion")).model_copy(update={"items": items})

    dialogs = Simulator(domain, DialogSettings(), {}).dialogs([view], 0, range(200), "train")
    offers = [one for dialog in dialogs for turn in dialog.turns for one in turn.assistant.mentions]
    assert any(one.description.tier and one.description.end for one in offers)
    assert any(one.description.anchor and one.description.anchor.end for one in offers)
    # What is in the cart has left its place, and can no longer be an anchor.
    outcomes = {dialog.goals[turn.goal].outcome for dialog in dialogs for turn in dialog.turns if not turn.state.cart}
    assert "out_of_sight" not in outcomes
    assert not [fault for dialog in dialogs for fault in dialog_faults(dialog, {"v": view}, domain)]
