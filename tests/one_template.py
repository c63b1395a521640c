"""Saying a single template."""

import random

from ontology.domain import Grammar
from simulator.language.grammar import Expander, WeightedGrammar


def say(template, seed=0, **variables):
    voice = WeightedGrammar(Grammar(rules={"rule": {"plain": (template,)}}), {})
    return Expander(voice, random.Random(seed)).say("rule", variables)
