"""How the live shopper reads replies in other words than the built-in assistants'."""

import pytest

from ontology.dialog import SlotValue
from ontology.domain import find_domain, load_domain
from ontology.slots import Constraint
from simulator.language import language_of

SHIRT = {
    "type": "shirt",
    "price": 19.99,
    "customerReview": 4.1,
    "materials": "linen",
    "brand": "Tessaly",
    "size": "S",
    "availableSizes": ("S", "M", "L"),
}
RED_COAT = (Constraint(slot="type", value="coat"), Constraint(slot="color", value="red"))


@pytest.fixture(scope="module")
def fashion():
    return load_domain(find_domain("fashion"))


def answer(domain, slot, text, items=(SHIRT,)):
    facts = [SlotValue(slot=name, value=value, span=None) for item in items for name, value in item.items()]
    claims = language_of(domain).claims(text)
    if claims.says_a_falsehood(facts):
        return "false"
    return "told" if claims.tells([fact for fact in facts if fact.slot == slot]) else "untold"


@pytest.mark.parametrize(
    ("slot", "text", "expected"),
    [
        ("price", "The one below is $19.99 plus tax.", "told"),
        ("price", "It's $19.99, so about $20, and well under $50.", "told"),
        ("price", "It's $19.99, and would go with denim jeans.", "told"),
        ("price", "It's not bad at $19.99.", "told"),
        ("price", "It's about $20.", "untold"),
        ("price", "It's not $19.99.", "untold"),
        ("price", "It's $19.99, so under $10.", "false"),
        ("price", "This denim shirt is $19.99.", "false"),
        ("customerReview", "It gets 4.1 on a 5-star scale.", "told"),
        ("customerReview", "It gets 4.1 of 5 stars.", "told"),
        ("customerReview", "It has a rating of 5 stars.", "false"),
        ("materials", "It's not made of silk or wool, but of linen, which is lighter than cotton.", "told"),
        ("materials", "It isn't made of linen.", "untold"),
        ("materials", "It's linen or cotton.", "false"),
        ("brand", "It's by Tessaly, not Fennick.", "told"),
        ("size", "It's a small, and comes in S, M and L.", "told"),
        ("size", "It's size M, and comes in S, M and L.", "untold"),
        ("availableSizes", "S\u2013L, but not XL.", "told"),
        ("availableSizes", "S, M and L. XS and XL are sold out.", "told"),
        ("availableSizes", "S, M, L and XL.", "false"),
    ],
)
def test_only_what_is_claimed_of_the_object_counts(fashion, slot, text, expected):
    assert answer(fashion, slot, text) == expected


@pytest.mark.parametrize(("gap", "expected"), [(40, "told"), (30, "false")])
def test_a_comparison_may_do_sums(fashion, gap, expected):
    text = f"At $19.99 it costs less than $59.99. You save ${gap}, or pay $79.98 for both."
    assert answer(fashion, "price", text, (SHIRT, SHIRT | {"price": 59.99})) == expected


@pytest.mark.parametrize(
    ("text", "misquoted"),
    [("Nothing in red, but we have hats.", False), ("None, sorry. Would blue do?", False), ("No blue coats.", True)],
)
def test_an_alternative_is_no_misquotation(fashion, text, misquoted):
    assert language_of(fashion).claims(text).without_alternatives().misquotes(RED_COAT) == misquoted


def test_an_open_or_either_or_question_gets_no_yes(fashion):
    questions = ("A red coat?", "A red or a blue coat?", "What sort of red coat?")
    assert [language_of(fashion).claims(text).asks_to_confirm(RED_COAT) for text in questions] == [True, False, False]
