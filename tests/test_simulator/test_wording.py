"""Templates, articles and spans."""

from collections import Counter

import pytest
from one_template import say

from ontology.choices import expand
from ontology.domain import built_in_domains, find_domain, read_grammar
from ontology.records import InputError
from ontology.slots import Slot
from simulator.language.english.writing.agreement import finish, mark, with_article
from simulator.language.templates import compile_template


def test_choices_nest():
    assert {say("[a|b[1|2]|]{{ x[0] }}", seed, x="!") for seed in range(60)} == {"a!", "b1!", "b2!", "!"}


@pytest.mark.parametrize(
    "tail", ["", "{{ x }}", "[|||||||||||||||||||||||||||||||||||||||]"], ids=["text", "tag", "many"]
)
def test_the_options_of_a_choice_are_equally_likely_however_they_nest(tail):
    said = Counter(say(f"[a|[b|c|d{tail}]]{tail}", seed, x="") for seed in range(1500))
    assert [said[word] / 1500 for word in "abcd"] == pytest.approx([1 / 2, 1 / 6, 1 / 6, 1 / 6], abs=0.04)


def test_a_value_is_never_read_as_a_template():
    assert say("{{ brand }}", brand="[a|b] {{ 7 * 7 }}") == "[a|b] {{ 7 * 7 }}"


@pytest.mark.parametrize(
    "template",
    [
        "{{ nope }}",
        "[a|b",
        "{{ say('rule') }}",
        "{{ x.__class__.__mro__ }}",
        "{{ x.be }}",
        "{% if 1 %}[a|b]{% endif %}",
    ],
)
def test_a_faulty_template_is_named(template):
    with pytest.raises(InputError, match='phrase rule "rule"'):
        say(template, x="")


@pytest.mark.parametrize("name", built_in_domains())
def test_every_built_in_template_compiles_and_calls_only_known_rules(name):
    rules = read_grammar(find_domain(name)).rules
    for source in (source for families in rules.values() for sources in families.values() for source in sources):
        compile_template(source)
        assert all(call.partition("'")[0] in rules for call in source.split("say('")[1:])


@pytest.mark.parametrize(
    "phrase", ["an orange hat", "a blue hat", "an XL coat", "a T-shirt", "a uniform", "an 8 GB tablet", "an hourglass"]
)
def test_articles(phrase):
    article, _, words = phrase.partition(" ")
    assert with_article(mark(words, 0)).startswith(f"{article} ")


def test_spans_survive_tidying():
    text, spans, _ = finish(f" okay.  {mark('the hat by ' + mark('the coat', 1), 0)}?")
    assert text == "Okay. The hat by the coat?"
    assert [text[slice(*spans[number])] for number in (0, 1)] == ["The hat by the coat", "the coat"]


@pytest.mark.parametrize(("words", "said"), [("it", "Ring it up."), ("the hat", "Ring up the hat.")])
def test_a_pronoun_comes_before_the_particle(words, said):
    text, spans, _ = finish(f"ring up {mark(words, 0)}.")
    assert (text, text[slice(*spans[0])]) == (said, words)


@pytest.mark.parametrize(
    ("unit", "number", "words"),
    [
        ("$", 1299.0, "$1,299"),
        ("$", 49.9, "$49.90"),
        ("CHF", 12.5, "12.50 CHF"),
        ("GB", 16.0, "16 GB"),
        ("", 4.5, "4.5"),
        ("", 100.0, "100"),
    ],
)
def test_amounts(unit, number, words):
    assert Slot(kind="number", words=("size",), unit=unit).amount(number) == words


def test_synonyms_and_templates_read_nested_choices_alike():
    source = "[a|[b|c] d] e"
    assert set(expand(source)) == {say(source, seed) for seed in range(40)} == {"a e", "b d e", "c d e"}
