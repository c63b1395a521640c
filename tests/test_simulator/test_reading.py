"""Reading numbers, words and synonyms."""

import pytest
from folders import ROOT

from ontology.dialog import SlotValue, Utterance
from ontology.domain import Synonyms, find_domain, load_domain
from ontology.matching import word_values
from scenetalk.formats.simmc.catalog import read_catalogs
from simulator.language.english.reading.cues import Reading
from simulator.language.english.reading.lexicon import Lexicon, Sense
from simulator.language.english.reading.spelling import is_superlative
from simulator.language.english.reading.values import find_value
from simulator.language.english.reading.words import phrases_in, words_of

DOMAINS = {name: load_domain(find_domain(name)) for name in ("fashion", "furniture")}
DOMAINS["electronics"] = load_domain(ROOT / "examples/electronics")


@pytest.mark.parametrize(
    ("text", "slot", "operator", "value", "kept"),
    [
        ("a hundred and five dollars", "price", "is", 105, True),
        ("forty-nine ninety-nine", "price", "is", 49.99, True),
        ("49 dollars and 99 cents", "price", "is", 49.99, True),
        ("49,99 $", "price", "is", 49.99, True),
        ("USD 1.299,50", "price", "is", 1299.5, True),
        ("twelve hundred bucks", "price", "is", 1200, True),
        ("under $500, at least", "price", "under", 500, True),
        ("$500, at most", "price", "at_most", 500, True),
        ("$1.2k tops", "price", "at_most", 1200, True),
        ("I don't want to pay more than $1,200", "price", "at_most", 1200, True),
        ("four point two stars and up", "rating", "at_least", 4.2, True),
        ("1 TB of storage", "storage", "is", 1000, True),
        ("16GB of RAM or more", "memory", "at_least", 16, True),
        ("16 GB of storage and 512 GB of memory", "memory", "is", 16, False),
        ("rated at least 4 priced under $150", "rating", "at_least", 4, True),
        ("16 hours", "memory", "is", 16, False),
    ],
)
def test_numbers_are_read_with_their_bounds_and_units(text, slot, operator, value, kept):
    reading = Reading(text, Lexicon(DOMAINS["electronics"]))
    label = SlotValue(slot=slot, operator=operator, value=float(value), span=None)
    assert (not find_value(label, reading.cues, reading).fault) == kept


@pytest.mark.parametrize(
    ("text", "sense", "is_read"),
    [
        ("the coat right over the shoes", Sense("relation", "above"), True),
        ("the coat right over there by the shoes", Sense("relation", "above"), False),
        ("the coat close to the shoes", Sense("relation", "next_to"), True),
        ("anything else close to the coat?", Sense("relation", "next_to"), False),
        ("the coat I asked about", Sense("history", "asked"), True),
        ("not what I asked for", Sense("history", "asked"), False),
        ("the brown one second from the left", Sense("rank", "2"), True),
        ("one second, the brown one", Sense("rank", "2"), False),
        ("the suit you showed me", Sense("value", "suit", "type"), True),
        ("a lite blue shirt", Sense("value", "light blue", "color"), True),
        ("a coat thats not to expensive", Sense("grade", "affordable", "price"), True),
        ("a cheap coat", Sense("grade", "affordable", "price"), False),  # the grades find different items
    ],
)
def test_a_word_is_read_by_its_neighbours(text, sense, is_read):
    reading = Reading(text, Lexicon(DOMAINS["fashion"]), Utterance(intent="REQUEST:GET", text="Hello."))
    assert any(sense in cue.senses for cue in reading.cues) == is_read


def assert_no_phrase_joins_two_values(domain):
    lexicon = Lexicon(domain)
    for phrase, senses in lexicon.senses.items():
        slots = [sense.slot for sense in senses if sense.kind in ("value", "grade")]
        assert len(slots) == len(set(slots)), phrase
    for name, slot in domain.slots.items():
        for value in {value for item in domain.items.values() for value in word_values(item.attributes.get(name))}:
            for word in slot.words_for(value):
                assert Sense("value", value, name) in Reading(word, lexicon).cues[0].senses, word


@pytest.mark.parametrize("domain", DOMAINS.values(), ids=DOMAINS)
def test_no_synonym_joins_two_values(domain):
    assert_no_phrase_joins_two_values(domain)
    for synonyms in domain.grammar.synonyms.values():
        phrases = [
            p for key, patterns in synonyms.values.items() for p in set(map(words_of, (key, *phrases_in(patterns))))
        ]
        assert len(phrases) == len(set(phrases))


def test_a_synonym_gives_way_to_a_value_of_the_catalog():
    joining = Synonyms(values={"sofa": ("bed", "seat"), "chair": ("seat",)})
    furniture = DOMAINS["furniture"]
    grammar = furniture.grammar.model_copy(update={"synonyms": {"type": joining}})
    senses = Lexicon(furniture.model_copy(update={"grammar": grammar})).senses
    assert senses[("bed",)] == (Sense("value", "bed", "type"),)
    assert ("seat",) not in senses


def test_no_synonym_joins_two_values_of_the_real_catalogs(shared):
    for domain in read_catalogs(sorted((shared / "data/simmc").glob("*_prefab_metadata_all.json"))).values():
        assert_no_phrase_joins_two_values(domain)


def test_superlatives():
    assert all(map(is_superlative, ("nearest", "furthest", "darkest", "prettiest", "leftmost", "most", "best")))
    assert not any(map(is_superlative, ("vest", "chest", "armrest", "forest", "suggest", "honest", "almost")))
