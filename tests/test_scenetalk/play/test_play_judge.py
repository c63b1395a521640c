"""How the live shopper reads replies in other words than the built-in assistants'. They are in replies.toml."""

import random
import tomllib
from functools import cache
from itertools import chain
from pathlib import Path

import pytest

from ontology.acts import Intent
from ontology.catalog import Item
from ontology.description import Description
from ontology.domain import find_domain, load_domain
from ontology.flow import Move, Reference
from ontology.slots import Constraint
from ontology.view import Box, SeenFixture, SeenObject, View
from scenetalk.play.judging import Judge
from scenetalk.play.records import Action
from simulator import Appearance, CatalogStatistics, CommonGround, UserGoal
from simulator.language import language_of
from simulator.perception.views import PerceivedView

CASES = tomllib.loads(Path(__file__).with_name("replies.toml").read_text(encoding="utf-8"))
RED_COAT = (Constraint(slot="type", value="coat"), Constraint(slot="color", value="red"))
ACTS = {"ASK:GET": "INFORM:GET", "REQUEST:COMPARE": "INFORM:COMPARE", "REQUEST:ADD_TO_CART": "CONFIRM:ADD_TO_CART"}


@cache
def shop(name):
    """Its objects stand in a row. The last is on a table, and the others on a rack."""
    domain, stock = load_domain(find_domain(name)), CASES["stock"][name]
    items = {
        id_: Item(id=id_, attributes={slot: tuple(own) if isinstance(own, list) else own for slot, own in item.items()})
        for id_, item in stock.items()
    }
    domain = domain.model_copy(update={"items": domain.items | items})
    boxes = [Box(left=50 + place * 1100 // len(stock), top=200, width=150, height=200) for place in range(len(stock))]
    objects = [
        SeenObject(id=int(id_), item=id_, box=box, pose="facing", fixture=int(box is boxes[-1]))
        for id_, box in zip(stock, boxes, strict=True)
    ]
    fixtures = [
        SeenFixture(id=id_, kind=kind, landmark=False, box=boxes[-id_], pixels=9000, footprint=(0, 0, 1, 1))
        for id_, kind in enumerate(["rail", "table"])
    ]
    view = View(id="row_0", scene="row", domain=name, width=1200, height=700, objects=objects, fixtures=fixtures)
    return Appearance(CatalogStatistics(domain), [view]), PerceivedView(view, domain), language_of(domain)


def ruling(case, text):
    appearance, in_view, language = shop(case.get("shop", "fashion"))
    ground, intent = CommonGround(appearance, in_view), Intent(case["request"])
    wanted = tuple(Constraint(**one) for one in case.get("wanted", ()))
    targets = tuple(Reference(Description(), (id_,)) for id_ in case.get("about", ()))
    request = Move(intent, targets=targets, requested=tuple(case.get("slots", ())), constraints=wanted)
    objects = case.get("objects", case.get("about"))
    action = Action(act=case.get("act", ACTS.get(intent, "INFORM:GET")), objects=objects, text=text)
    ground.cart = action.objects if action.act is Intent.CONFIRM_ADD_TO_CART else ()
    ground.offered = tuple(case.get("spoken_of", ()))
    ground.spoken_of = frozenset(ground.offered)
    ground.heard_of = frozenset().union(*map(appearance.copies, ground.offered))
    return Judge(UserGoal(request, wanted), ground, language).rule_on(action)


def outcome(case, text):
    """The verdict, with the number of unasked facts if a good reply has any."""
    verdict, _, unasked, *_ = ruling(case, text)
    return f"{verdict}+{sum(unasked)}" if unasked and verdict == "served" else verdict


@pytest.mark.parametrize("name", CASES["cases"])
def test_each_reply_gets_its_verdict(name):
    case = CASES["cases"][name]
    expected = {text: verdict for verdict, texts in case["replies"].items() for text in texts}
    assert {text: outcome(case, text) for text in expected} == expected


def test_no_jumble_of_these_replies_breaks_the_judge():
    rng, cases = random.Random(0), list(CASES["cases"].values())
    texts = [text.split() for case in cases for own in case["replies"].values() for text in own if text]
    verdicts = set()
    for _ in range(300):
        pieces = (
            words[rng.randrange(len(words)) :][: rng.randint(1, 6)] for words in rng.sample(texts, rng.randint(1, 5))
        )
        verdicts.add(ruling(rng.choice(cases), " ".join(chain(*pieces))).verdict)
    assert verdicts >= {"served", "misinformed", "wrong", "unanswered"}


def test_a_swap_is_false_of_both_objects_and_a_slip_of_one():
    case = CASES["cases"]["two_prices"]
    assert ruling(case, "The red one is $59.99 and the blue one is $19.99.").belied == (12, 15)
    assert ruling(case, "The red one is $19.99 and the blue one is $58.99.").belied == (15,)


def test_only_the_offers_that_the_search_rules_out_are_misfits():
    search = {"request": "REQUEST:GET", "wanted": [{"slot": "color", "value": "red"}]}
    assert ruling(search | {"objects": [12, 15]}, "Have a look at these.").misfits == (15,)
    assert ruling(search | {"objects": [12]}, "Have a look at this.").misfits == ()


def test_only_a_search_that_is_answered_without_a_word_is_silent():
    cases = CASES["cases"]
    replies = [("offer", ""), ("offer", " ... "), ("offer", "This one?"), ("nothing", ""), ("cart", "")]
    assert [ruling(cases[name], text).silent for name, text in replies] == [True, True, False, True, False]


@pytest.mark.parametrize(
    ("look", "verdict"), [("striped", "no"), ("", "open"), ("plaid", "no"), ("checked", "yes"), ("check", "yes")]
)
def test_a_search_is_confirmed_by_its_words_and_not_by_a_turn_of_phrase(look, verdict):
    wanted = [{"slot": "type", "value": "coat"}, {"slot": "pattern", "value": "checkered"}]
    case = {"request": "REQUEST:GET", "wanted": wanted, "act": "REQUEST:DISAMBIGUATE"}
    assert outcome(case, f"Just to check, a {look} coat?") == verdict


def test_an_open_or_either_or_question_gets_no_yes():
    *_, language = shop("fashion")
    questions = ("A red coat?", "A red or a blue coat?", "What sort of red coat?")
    assert [language.claims(text).asks_to_confirm(RED_COAT) for text in questions] == [True, False, False]
