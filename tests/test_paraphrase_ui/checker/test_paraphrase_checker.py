import runpy
from functools import partial

import pytest
from folders import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

from ontology.description import Description
from ontology.dialog import ApiCall, Dialog, Goal, Mention, SlotName, SlotValue, State, Turn, Utterance
from ontology.domain import find_domain, load_domain
from ontology.slots import Constraint
from ontology.view import Box, SeenObject, View
from paraphrase_ui.checker import Checker
from simulator import DialogSettings, Simulator, replay
from simulator.language import language_of

DOMAINS = {name: load_domain(find_domain(name)) for name in ("fashion", "furniture")}
DOMAINS["electronics"] = load_domain(ROOT / "examples/electronics")
STOCK = [("jacket", "red", 20.0, 4.5), ("jacket", "blue", 50.0, 3.9), ("hat", "grey", 15.0, 4.0)]


def said(intent, text, mentions=(), values=(), requested=(), dropped=()):
    def span(words):
        return text.index(words), text.index(words) + len(words)

    labels = []
    for words, objects, fields in mentions:
        fields = {"role": "target", "candidates": ()} | fields
        role, candidates = fields.pop("role"), fields.pop("candidates")
        meaning = Description(**fields)
        labels.append(
            Mention(
                kind=meaning.kind,
                role=role,
                span=span(words),
                description=meaning,
                objects=objects,
                candidates=candidates,
            )
        )
    return Utterance(
        intent=intent,
        text=text,
        objects=tuple(id_ for label in labels if label.role == "target" for id_ in label.objects),
        mentions=labels,
        values=[SlotValue(span=span(words), **fields) for words, fields in values],
        requested=[SlotName(slot=slot, span=span(words)) for words, slot in requested],
        dropped=[SlotName(slot=slot, span=span(words)) for words, slot in dropped],
    )


@pytest.fixture(scope="module")
def checker():
    """A red jacket, a blue jacket and a grey hat, from left to right, and a dialog about them."""
    template = next(iter(DOMAINS["fashion"].items.values()))
    items, objects = {}, []
    for id_, (noun, color, price, rating) in enumerate(STOCK):
        attributes = {"type": noun, "color": (color,), "price": price, "customerReview": rating}
        items[str(id_)] = template.model_copy(update={"id": str(id_), "attributes": attributes})
        box = Box(left=(50, 800, 920)[id_], top=100, width=100, height=200)
        objects.append(SeenObject(id=id_, item=str(id_), box=box, depth=3, pose="facing"))
    domain = DOMAINS["fashion"].model_copy(update={"items": DOMAINS["fashion"].items | items})
    view = View(id="v", scene="s", domain="fashion", width=1280, height=720, objects=objects)

    jacket, hat = ("type", "jacket"), ("type", "hat")
    red, blue = {"look": (("color", "red"), jacket)}, {"look": (("color", "blue"), jacket)}
    wishes = [
        ("grey", {"slot": "color", "value": "grey"}),
        ("coat", {"slot": "type", "value": "coat"}),
        ("under $50", {"slot": "price", "operator": "under", "value": 50.0}),
        ("XL", {"slot": "availableSizes", "value": "XL"}),
    ]
    search = ApiCall(name="search", constraints=[Constraint(**fields) for _, fields in wishes])
    wider = ApiCall(name="search", constraints=search.constraints[1:])
    facts = [
        ("$20", {"slot": "price", "value": 20.0, "objects": (0,)}),
        ("4.5", {"slot": "customerReview", "value": 4.5, "objects": (0,)}),
        ("$50", {"slot": "price", "value": 50.0, "objects": (1,)}),
        ("3.9", {"slot": "customerReview", "value": 3.9, "objects": (1,)}),
    ]
    beside = {"look": (jacket,), "relation": "left_of", "anchor": Description(look=(hat,))}
    exchanges = [
        (
            said("REQUEST:GET", "Show me a grey coat under $50 in size XL.", values=wishes),
            said("INFORM:GET", "Sorry, nothing here matches that."),
            search,
        ),
        (
            said("INFORM:REFINE", "Never mind the color.", dropped=[("color", "color")]),
            said("INFORM:GET", "I'm afraid that leaves nothing in this area."),
            wider,
        ),
        (
            said(
                "ASK:GET",
                "What is the price of the jacket?",
                [("the jacket", (0,), {"look": (jacket,), "candidates": (0, 1)})],
                requested=[("price", "price")],
            ),
            said("REQUEST:DISAMBIGUATE", "Which one do you mean?"),
            None,
        ),
        (
            said(
                "INFORM:DISAMBIGUATE", "I mean the one on the left.", [("the one on the left", (0,), {"side": "left"})]
            ),
            said("INFORM:GET", "It costs $20.", [("It", (0,), {"history": "pronoun"})], facts[:1]),
            ApiCall(name="lookup", objects=(0,), slots=("price",)),
        ),
        (
            said(
                "REQUEST:COMPARE",
                "Compare the red jacket and the blue jacket.",
                [("the red jacket", (0,), red), ("the blue jacket", (1,), blue)],
            ),
            said(
                "INFORM:COMPARE",
                "The red jacket is $20 and is rated 4.5, while the blue jacket is $50 and is rated 3.9.",
                [("The red jacket", (0,), red), ("the blue jacket", (1,), blue)],
                facts,
            ),
            ApiCall(name="lookup", objects=(0, 1), slots=("price", "customerReview")),
        ),
        (
            said(
                "REQUEST:ADD_TO_CART",
                "Add the jacket to the left of the hat to my cart.",
                [
                    ("the jacket to the left of the hat", (1,), beside),
                    ("the hat", (2,), {"look": (hat,), "role": "anchor"}),
                ],
            ),
            said("CONFIRM:ADD_TO_CART", "I have added it to your cart.", [("it", (1,), {"history": "pronoun"})]),
            ApiCall(name="add_to_cart", objects=(1,)),
        ),
    ]
    turns = [
        Turn(
            view="v",
            goal=0,
            user=user,
            assistant=assistant,
            call=call,
            state=State(constraints=call.constraints if call else ()),
        )
        for user, assistant, call in exchanges
    ]
    dialog = Dialog(
        id=0,
        domain="fashion",
        scene="s",
        split="train",
        style="",
        goals=[Goal(kind="browse", outcome="met")],
        turns=turns,
    )
    return Checker(dialog, {"v": view}, domain)


@pytest.mark.parametrize(
    ("turn", "speaker", "text"),
    [
        (0, "user", "Got an extra large gray coat for less than fifty dollars?"),
        (0, "user", "I lost my jacket, and I can't find any X-large grey overcoats below 50 bucks."),
        (0, "assistant", "We're all out of those, I'm afraid. Can I show you something else?"),
        (1, "user", "It doesn't have to be gray."),
        (1, "user", "Any colour will do."),
        (2, "user", "That lovely jacket right there, how much would it set me back?"),
        (2, "assistant", "I see two jackets. Could you be more specific?"),
        (3, "user", "Sorry, I was looking at the red jacket on the far left."),
        (3, "assistant", "That will be twenty dollars."),
        (4, "user", "I can't decide between the blue jacket and the red one."),
        (4, "assistant", "It's $50 for the blue jacket, with 3.9 stars. The red one is cheaper at $20 and gets 4.5/5."),
        (4, "assistant", "The red and blue jackets cost $20 and $50, and score four and a half and 3.9 respectively."),
        (5, "user", "Left of the hat there's a blue jacket. I'll take it!"),
        (5, "assistant", "No problem, that's in your basket now."),
        (0, "user", "gray caot, xl, under 50 bucks?"),
        (0, "user", "Need a grey XL coat to go with my lavender scarf, under $50 if you can."),
        (0, "assistant", "nope, sorry"),
        (2, "user", "how much for the jaket"),
        (2, "assistant", "left or right?"),
        (3, "user", "the red one"),
        (3, "assistant", "its 20 bucks"),
        (4, "user", "red jacket vs blue?"),
        (4, "assistant", "red $20, 4.5 stars. blue $50, 3.9 stars"),
        (
            4,
            "assistant",
            "The red one wins on reviews, 4.5 stars, at $20. The blue one has 3.9 and is $30 more at $50.",
        ),
        (5, "user", "ill take the blue jacket"),
        (5, "assistant", "done, its in your basket"),
        (0, "user", "Moths got my coat. Do you sell a grey one in XL for under $50?"),
        (0, "user", "You wouldn't have any grey XL coats below $50, would you?"),
        (0, "user", "Which grey XL coats do you have for less then $50?"),
        (2, "user", "how much dose the jacket cost"),
        (2, "user", "What are you asking for the jacket?"),
        (2, "assistant", "Which jacket? Can you show me?"),
        (3, "assistant", "I'll take a look. It's $20."),
        (3, "assistant", "It's $20. Does that suit you?"),
        (4, "assistant", "The red one is easier on the wallet at $20, with 4.5 stars. The blue is $50, with 3.9."),
        (4, "assistant", "The red one wins on reviews and price: 4.5 stars and $20. The blue has 3.9 and is $50."),
        (5, "user", "See the hat? I'll buy the jacket on its left."),
        (5, "user", "Could you put the blue one in my basket?"),
        (5, "assistant", "Into the cart it goes, right this second."),
        (5, "assistant", "I just dropped the jacket in the shopping cart."),
        (5, "assistant", "No problem, the jacket is in your cart."),
        (0, "assistant", "No, we have nothing like that today."),
        (5, "assistant", "my pleasure its in the cart"),
    ],
)
def test_ordinary_wording_is_accepted(checker, turn, speaker, text):
    verdict = checker.check(turn, speaker, text)
    assert (verdict.problems, verdict.accepted) == ((), True)
    assert all(item.ok for item in verdict.kept)


@pytest.mark.parametrize(
    ("turn", "speaker", "text", "complaint"),
    [
        (0, "user", "Got an extra large coat for less than $50?", "Keep the color: grey."),
        (0, "user", "Got a large gray coat for less than $50?", "XL"),
        (0, "user", "Got an XL dark gray coat for less than $50?", "Keep the color: grey."),
        (0, "user", "Got an XL gray coat for less than fifteen dollars?", "under $50"),
        (0, "user", "Got an XL gray coat for more than $50?", "exactly: under $50"),
        (0, "user", "Got an XL gray coat for $50 or less?", "exactly: under $50"),  # one item costs just that
        (0, "user", "Got an XL gray wool coat for less than $50?", "Leave out “wool”"),
        (0, "user", "For less than $50, I don't want an XL gray coat.", "denies"),
        (0, "user", "show me a grey coat under $50 in size XL, please!", "too close"),
        (0, "user", "Show me a grey coat under $50 in size XL. Lovely weather today.", "too close"),
        (0, "assistant", "No problem, we have one over here.", "nothing was found"),
        (1, "user", "Whatever you do, don't forget the color.", "no longer matters"),
        (2, "user", "How much do you want for the red jacket?", "unclear on purpose"),
        (2, "user", "How much do you want for the shiny jacket?", "unclear on purpose"),
        (2, "user", "How much do you want for the jacket with the zipper?", "unclear on purpose"),
        (2, "user", "How much is the jacket? I mean the one on the left.", "unclear on purpose"),
        (2, "user", "Who makes the jacket, do you know?", "about the price"),
        (2, "user", "Who makes the jacket, and what does it cost?", "does not ask"),
        (3, "user", "Sorry, I was looking at the one on the right.", "“on the left”"),
        (3, "user", "Sorry, I was looking at the blue one on the left.", "Leave out “blue”"),
        (3, "assistant", "That will be twenty euros.", "Keep the price: $20."),
        (3, "assistant", "That won't cost you $20.", "denies"),
        (
            4,
            "assistant",
            "You pay $50 for the red jacket, at 4.5 stars, and $20 for the blue one, at 3.9.",
            "Make clear that $20",
        ),
        (4, "assistant", "Buyers give the $20 red jacket 3.9 stars and the $50 blue one 4.5.", "Make clear that 4.5"),
        (
            4,
            "assistant",
            "The red jacket is pricier at $20, with 4.5 stars; the blue one is $50, with 3.9.",
            "“pricier”",
        ),
        (5, "user", "I'll buy the hat that is left of the jacket.", "in that order"),
        (5, "user", "Tell me about the jacket just left of the hat.", "wants to buy"),
        (5, "assistant", "Sure, put it in my cart please.", "Speak as the assistant"),
        (3, "user", "Sorry, I was looking at the lavender one on the left.", "“lavender”"),
        (3, "user", "Sorry, I was looking at the puce one.", "“puce”"),
        (3, "user", "Sorry, I was looking at the shimmering one.", "“on the left”"),
        (3, "user", "Sorry, I was looking at the jacket.", "“on the left”"),  # that is no clearer than before
        (0, "user", "To go with my coat, do you sell a grey one in XL for under $50?", "Keep the type: coat."),
        (0, "user", "Moths got my hat. Do you sell a grey one in XL for under $50?", "Keep the type: coat."),
        (3, "assistant", "It's $20. I'll take it.", "Speak as the assistant"),
        (3, "assistant", "That suit is $20.", "“suit”"),
        (4, "assistant", "Red is $20 with 4.5 stars. Blue is easier on the wallet at $50, with 3.9.", "not follow"),
        (5, "user", "See the hat? I'll buy the jacket on its right.", "in that order"),
        (5, "user", "Put the blue jacket in my basket? Never.", "say something else"),
        (5, "assistant", "I just dropped the jacket from your cart.", "what happens to the cart"),
        (5, "assistant", "Nope. The jacket is in your cart.", "opposite answer"),
        (0, "assistant", "Yes! Sadly we have nothing like that.", "opposite answer"),
        (5, "assistant", "The scarf is in your cart.", "“scarf”"),
        (5, "assistant", "The gizmo is in your cart.", "a word for it"),
        (0, "user", "Got an XL gray coat for less than $50, and a belt?", "“belt”"),
        (3, "assistant", "It's listed at 20 cents.", "Keep the price: $20."),
        (3, "assistant", "That will be 20 pesos.", "Keep the price: $20."),
        (3, "assistant", "That will be $20, with free shipping.", "no such promise"),
        (4, "assistant", "Red is $20 with 4.5 stars. The blue one is the better deal at $50, with 3.9.", "not follow"),
        (4, "assistant", "They cost the same: red is $20 with 4.5 stars, and blue is $50 with 3.9.", "not follow"),
        (0, "user", "Grey XL coats under $50? No thanks, I hate those.", "say something else"),
        (5, "user", "I refuse to buy that jacket left of the hat.", "say something else"),
        (3, "assistant", "I doubt that it is $20.", "say something else"),
        (5, "user", "banana I'll buy the jacket left of the hat blah", "a person would say"),
        (0, "user", "coat for less than $50? Have you got an extra large gray", "a person would say"),
        (3, "assistant", "dollars will twenty be That.", "a person would say"),
        (5, "assistant", "now basket your that's in problem, No", "a person would say"),
        (5, "assistant", "It's in your basket, flurbix wozzle.", "not English words"),
        (0, "user", "$50 in size XL. Show me a grey coat under", "too close"),
        (5, "assistant", "In your basket it goes\x00", "invisible"),
        (5, "assistant", "In your basket it goes" + "!" * 10**6, "500 characters"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_changed_meaning_is_rejected_in_plain_words(checker, turn, speaker, text, complaint):
    verdict = checker.check(turn, speaker, text)
    assert not verdict.accepted
    assert complaint in " ".join(verdict.problems)


def test_the_checklist_is_ticked_off_as_one_types(checker):
    def ticked(text):
        return [item.label for item in checker.check(0, "user", text).kept[:4] if item.ok]

    assert not any(item.ok for item in checker.check(0, "user", " ").kept)
    assert ticked("I need a gray") == ["Color: grey"]
    assert ticked("I need a gray coat below $50") == ["Color: grey", "Type: coat", "Price: under $50"]


def test_spans_are_found_again_or_dropped(checker):
    def spoken(turn, speaker, text):
        return [
            label.span and text[slice(*label.span)] for label in checker.check(turn, speaker, text).utterance.labels
        ]

    assert spoken(0, "user", "🙂 An extra-large Gray coat, less than fifty dollars?") == [
        "Gray",
        "coat",
        "less than fifty dollars",
        "extra-large",
    ]
    assert spoken(5, "user", "I'll buy that jacket left of the hat, thanks") == [
        "that jacket left of the hat",
        "the hat",
    ]
    assert spoken(3, "assistant", "Only twenty bucks!") == [None, "twenty bucks"]


@settings(max_examples=100)
@given(st.data())
def test_any_text_gets_a_verdict_with_sound_spans(checker, data):
    words = "the a that it one red jacket hats on left of not $ 20 4.5 under or less , . ? both and by wall two ½ 's -"
    text = data.draw(st.text(max_size=30) | st.lists(st.sampled_from(words.split()), max_size=14).map(" ".join))
    verdict = checker.check(data.draw(st.integers(0, 5)), data.draw(st.sampled_from(["user", "assistant"])), text)
    assert verdict.accepted == all(item.ok for item in verdict.kept)
    assert all(0 <= label.span[0] < label.span[1] <= len(text) for label in verdict.utterance.labels if label.span)


@pytest.fixture(scope="module")
def benchmark():
    return runpy.run_path(str(ROOT / "benchmarks/paraphrase_checker.py"))


def test_real_opening_turns_keep_their_values_and_no_others(shared, benchmark):
    figures = benchmark["measure_real"](*benchmark["real_turns"](shared / "data/simmc"))
    accepted, turns = figures["accepted"]
    assert turns == 563
    assert accepted >= 0.909 * turns
    assert figures["then rejected after every possible swap"][0] >= 0.95 * accepted


def test_our_own_lines_pass_and_their_corruptions_do_not(small_corpus, benchmark):
    misses = []
    figures = benchmark["measure_corruptions"](small_corpus, list(small_corpus.dialogs())[::6], misses)
    assert [miss for miss in misses if miss.startswith("uncorrupted")] == []
    caught, corruptions = figures["all corruptions"]
    assert corruptions > 700
    assert caught >= 0.95 * corruptions


def lines_with(corpus, wanted):
    """Each line that `wanted` holds of, and the problems of another text in its place, but for being a copy."""
    for dialog in corpus.dialogs():
        domain = corpus.domains[dialog.domain]
        if any(wanted(said) for turn in dialog.turns for said in (turn.user, turn.assistant)):
            for moment in replay(dialog, corpus.views_of(dialog), domain):
                if wanted(moment.utterance):
                    yield moment.utterance, partial(rule_faults, moment)


def rule_faults(moment, text):
    return [fault for _, faults in language_of(moment.domain).compare(moment, text).checklist[:-1] for fault in faults]


def test_a_conclusion_must_be_kept(small_corpus):
    lines = list(
        lines_with(small_corpus, lambda said: len(said.conclusions) == 1 and said.conclusions[0].sense != "same")
    )
    assert len(lines) > 5
    for said, faults in lines:
        start, end = said.conclusions[0].span
        assert faults(said.text) == []
        assert any("Say that" in fault for fault in faults(f"{said.text[:start]}is nice{said.text[end:]}"))


def test_a_wish_must_be_kept(small_corpus):
    def wishes(said):
        return [value for value in said.values if value.slot == "wish" and said.intent == "REQUEST:GET"]

    lines = list(lines_with(small_corpus, wishes))
    assert len(lines) > 5
    for said, faults in lines:
        start, end = wishes(said)[0].span
        assert any(
            "Keep the purpose" in fault for fault in faults(f"{said.text[:start]}for a funeral{said.text[end:]}")
        )


def test_a_pose_may_go_where_the_noun_picks_the_same(small_corpus):
    def hangs(said):
        return " hanging " in said.text and any(one.description.pose == "hanging" for one in said.mentions)

    assert any(not faults(said.text.replace(" hanging ", " ")) for said, faults in lines_with(small_corpus, hangs))


def test_a_vest_is_no_superlative():
    domain = DOMAINS["fashion"]
    vests = [item.id for item in domain.items.values() if item.attributes["type"] == "vest"][:4]
    boxes = (Box(left=50 + 300 * place, top=100, width=100, height=200) for place in range(4))
    objects = [SeenObject(id=id_, item=vests[id_], box=box, depth=3, pose="facing") for id_, box in enumerate(boxes)]
    view = View(id="v", scene="s", domain="fashion", width=1280, height=720, objects=objects)
    dialogs = Simulator(domain, DialogSettings(careless=1), {}).dialogs([view], 0, range(30), "train")
    moments = (moment for dialog in dialogs for moment in replay(dialog, {"v": view}, domain))
    vague = [one for one in moments if one.utterance.ambiguous_mention and "vest" in one.utterance.text]
    assert vague and [fault for one in vague for fault in rule_faults(one, one.utterance.text)] == []
