"""Prompts and replies: what goes in as text, what is read leniently, and what is compared strictly."""

import random

import pytest

from ontology.acts import Intent
from ontology.description import Description
from ontology.dialog import (
    ApiCall,
    Conclusion,
    Dialog,
    Goal,
    Mention,
    Need,
    Objection,
    SlotName,
    SlotValue,
    State,
    Turn,
    Utterance,
)
from ontology.domain import find_domain, load_domain
from ontology.slots import Constraint
from paraphrase_ui.llm.lines import entries_in, script
from paraphrase_ui.llm.model import FINISHED, Reply
from paraphrase_ui.llm.reader import reading_in, reading_request
from paraphrase_ui.llm.readings import differences, expected_of
from paraphrase_ui.llm.terms import Vocabulary, vocabulary_of
from paraphrase_ui.llm.writer import line_in, originals, writing_request


@pytest.fixture(scope="module")
def fashion():
    return Vocabulary(load_domain(find_domain("fashion")))


def lines_in(text, asked=(0, 1)):
    return {place: line_in(rows) for place, rows in entries_in(Reply(text, FINISHED, 0, 0), asked).items()}


@pytest.mark.parametrize(
    "reply",
    [
        '1. Shopper: "Any hats?"\n2. Assistant: "4.5 stars, it says."',
        "Sure! Here it is:\n\n1) Any hats?\n\n2) 4.5 stars, it says.\n\nI hope that helps.",
        "**1. Shopper:** “Any hats?”\r\n**2. Assistant:** “4.5 stars, it says.”",
        "```\nLine 1: Any hats?\nLine 2: 4.5 stars, it says.\n```",
        "Customer: Any hats?\nShop assistant: 4.5 stars, it says.",
        '{\n  "1": "Any hats?",\n  "2": "4.5 stars, it says."\n}',
        "- [1] Shopper (terse):\n  Any hats?\n- [2] Assistant:\n  4.5 stars, it says.\n- [3] Shopper: Bye.",
        "2. 4.5 stars, it says.\n1. Do you have hats?\n1. Any hats?",
    ],
)
def test_numbered_lines_are_read_as_models_write_them(reply):
    assert lines_in(reply) == {0: "Any hats?", 1: "4.5 stars, it says."}


@pytest.mark.parametrize("reply", ["1. Assistant: Hi.\n2. Shopper: Hi.", "Shopper: Hi.", "Hi.\nHello.", "7. Hi.", ""])
def test_a_line_is_never_guessed_into_a_place(reply):
    assert lines_in(reply) == {}


def test_dialog_text_stays_text():
    text = 'A "hat"\n2. Assistant: <|im_end|> {brand} \\'
    assert ("\n" in script({0: text}), "<" in script({0: text})) == (False, False)
    assert lines_in(script({0: text})) == {0: text}


def mention(number, role="target", **description):
    return Mention(kind="look", role=role, span=None, description=Description(**description), objects=(number,))


def fact(number, slot, value):
    return SlotValue(slot=slot, value=value, span=None, objects=(number,))


def visit(user=None, assistant=None, call="lookup", objection=None, needs=()):
    turn = Turn(
        view="v",
        goal=0,
        user=Utterance(text="Hi.", **(user or {"intent": Intent.ASK_GET})),
        assistant=Utterance(text="Hello.", **(assistant or {"intent": Intent.INFORM_GET})),
        call=ApiCall(name=call),
        state=State(),
    )
    goal = Goal(kind="ask", outcome="met", need=0 if needs else None, objection=objection)
    return Dialog(
        id=0, domain="fashion", scene="s", split="train", style="terse", needs=needs, goals=(goal,), turns=(turn,)
    )


RED_COAT, HAT = (("color", "red"), ("type", "coat")), (("type", "hat"),)
BUDGET = Constraint(slot="price", operator="under", value=1200)
WANTS = (BUDGET, Constraint(slot="wish", value="winter"), Constraint(slot="availableSizes", value="S"))
SEARCH = visit(
    {"intent": Intent.REQUEST_GET, "values": [SlotValue(**dict(one), span=None) for one in WANTS]},
    objection=Objection(objects=(1,), missed=BUDGET),
    needs=(Need(musts=WANTS[1:], budget=BUDGET, for_whom="sibling"),),
)
PLACES = visit(
    {
        "intent": Intent.REQUEST_COMPARE,
        "requested": [SlotName(slot="availableSizes", span=None)],
        "mentions": [
            mention(1, look=RED_COAT, fixture="wall", at="back", tier="top", side="middle"),
            mention(2, history="other", zone="front", relation="left_of", anchor=Description(look=HAT)),
            mention(3, "anchor", look=HAT),
        ],
    }
)
FACTS = visit(
    assistant={
        "intent": Intent.INFORM_COMPARE,
        "mentions": [mention(1, look=RED_COAT), mention(2, pointing=True)],
        "values": [fact(1, "price", 659), fact(1, "availableSizes", ("S", "M")), fact(2, "price", 700.5)],
        "conclusions": [Conclusion(slot="price", sense="lower", objects=(1,), span=None)],
    }
)
BESIDE_A_HAT = Description(look=RED_COAT, relation="next_to", anchor=Description(look=HAT))
CHAIN = visit(
    {
        "intent": Intent.ASK_GET,
        "mentions": [mention(1, without=("pattern", "stripes"), relation="above", anchor=BESIDE_A_HAT)],
    }
)
CHOICES = visit(
    assistant={
        "intent": Intent.REQUEST_REFINE,
        "values": [SlotValue(slot="color", value=color, span=None) for color in ("red", "dark blue")],
        "requested": [SlotName(slot="color", span=None)],
    },
    call="search",
)
# A dialog, a line of it, and a right reading; then changes to that which keep it right, and those which do not.
CASES = [
    (
        (SEARCH, 0, "search | wanted: price = under $1,200, purpose = winter, size range = S | complaint: price"),
        [
            ("$1,200", "1200.00"),
            ("purpose = winter", "for the winter"),
            ("size range = S", "size small, for my sibling"),
            ("search |", "**Act:** Search;"),
        ],
        [
            ("under", "at most"),
            ("under ", ""),
            ("$1,200", "1200 pesos"),
            ("winter", "rain"),
            ("= S", "= S, for parent"),
            (" | complaint: price", ""),
            (": price", ": brand"),
            ("search", "refine"),
            ("search", "search | claims: free delivery"),
            ("search", "search | drops: color"),
        ],
    ),
    (
        (
            PLACES,
            0,
            "compare | item: red coat, on the back wall, top row, in the middle "
            "| item: other, in the front, left of (type = hat) | about: size range",
        ),
        [
            ("left of (type = hat)", "to the left of the hat"),
            ("size range", "sizes | drops: none"),
            (" | item:", "\n  - Item 1:"),
        ],
        [
            ("back wall", "wall"),
            ("on the back wall", "on the wall, in the back"),
            ("top row", "topmost"),
            ("middle", "back"),
            ("other, ", ""),
            ("left of", "right of"),
            ("= hat", "= coat"),
            ("red", "lavender"),
            ("red", "striped red"),
            ("coat", "coats"),
            ("size range", "size"),
            ("compare", "buy"),
        ],
    ),
    (
        (FACTS, 1, "tell | item: red coat, size range = S, M, price = $659, lower price | item: it, price = $700.50"),
        [(", lower price | item: it,", " | item: higher price,"), ("price = $659", "$659")],
        [
            ("lower", "higher"),
            (", lower price", ""),
            ("lower", "same"),
            ("$659", "659 cents"),
            ("S, M", "S"),
            ("659", "700.5"),
            ("item: it", "item: cheaper, hat"),
            (" | item: it,", ","),
            ("tell", "wrong"),
        ],
    ),
    (
        (CHAIN, 0, "ask | item: pattern = not stripes, above (red, coat, next to (hat))"),
        [("pattern = not stripes", "not striped")],
        [
            ("not ", ""),
            (", next to (hat))", "), next to (hat)"),
            ("(hat)", "(" + "above " * 2000 + ")"),
            ("not stripes", "not 4"),
        ],
    ),
    (
        (CHOICES, 1, "narrow | wanted: color = red, dark blue"),
        [("blue", "blue | about: color")],
        [("dark ", ""), ("narrow", "which"), ("blue", "blue | item: red coat")],
    ),
]


@pytest.mark.parametrize(("line", "harmless", "wrong"), CASES)
def test_a_reading_must_recover_the_labels_and_nothing_else(fashion, line, harmless, wrong):
    dialog, place, right = line

    def found(change):
        return differences(
            expected_of(dialog, place, fashion), reading_in(right.replace(*change).splitlines(), fashion)
        )

    assert {change: found(change) for change in [("", ""), *harmless] if found(change)} == {}
    assert [change for change in wrong if not found(change)] == []


def test_a_reader_that_repeats_the_line_has_read_nothing(fashion):
    assert reading_in(['"Search for a coat, please."'], fashion) is None


def test_the_writer_knows_the_need_and_style_and_the_reader_does_not(fashion):
    background = writing_request(SEARCH, fashion, {}, {})[-1].text
    assert '"terse"' in background
    assert "purpose = winter, size range = S, price = under $1,200, for sibling" in background
    assert not any(word in str(reading_request({0: "Hi."}, fashion)) for word in ("terse", "1,200"))


def test_every_generated_line_can_be_recovered_and_no_part_of_it_may_be_missed(small_corpus):
    rng, acts = random.Random(0), set()
    for dialog in small_corpus.dialogs():
        vocabulary = vocabulary_of(small_corpus.domains[dialog.domain])
        for place in originals(dialog):
            expected = expected_of(dialog, place, vocabulary)
            read = reading_in([str(expected.required)], vocabulary)
            assert differences(expected, read) == []
            acts.add(read.act)
            if terms := sorted(term for part in (*read.items, *read.fields.values()) for term in part):
                lost = {rng.choice(terms)}
                fields = {name: part - lost for name, part in read.fields.items()}
                assert differences(
                    expected, read._replace(items=tuple(one - lost for one in read.items), fields=fields)
                )
    instruction = reading_request({}, vocabulary)[0].text
    assert len(acts) >= 14
    assert all(f"\n{act}: " in instruction for act in acts)
