"""Expanding a domain's phrase rules."""

import random
from bisect import bisect
from collections.abc import Mapping
from functools import cache, partial
from itertools import accumulate, chain
from typing import NamedTuple

from jinja2 import TemplateError

from ontology.domain import Grammar
from ontology.records import InputError
from simulator.language.templates import LONGEST_TEXT, TOO_LONG, Scope, compile_template, render

DEEPEST_RULE = 12
MOST_RULES = 200  # that one rule may say, with all that those say
SHOWN_CHARACTERS = 120


class Menu(NamedTuple):
    templates: list[tuple[str, str]]  # family, source
    thresholds: list[float]


class WeightedGrammar:
    """A grammar with the weights that one style, in one split, gives to phrase families."""

    def __init__(self, grammar: Grammar, weights: Mapping[str, float]) -> None:
        self.rules, self._weights = grammar.rules, weights
        self.menu = cache(self._menu)

    def _menu(self, rule: str) -> Menu:
        families = self.rules.get(rule, {})
        templates = [(name, source) for name in families if self._weights.get(name, 1) for source in families[name]]
        if not templates:
            raise InputError(f'phrase rule "{rule}" has no template left; add one, or hold out fewer phrase families')
        return Menu(templates, list(accumulate(self._weights.get(family, 1) for family, _ in templates)))


class Expander:
    """Expands rules for one utterance, and remembers which families it used."""

    def __init__(self, grammar: WeightedGrammar, rng: random.Random) -> None:
        self.grammar, self.rng = grammar, rng
        self.families: set[str] = set()
        self._said = 0

    def has(self, rule: str) -> bool:
        return rule in self.grammar.rules

    def say(self, rule: str, variables: Scope, depth: int = 0) -> str:
        templates, thresholds = self.grammar.menu(rule)
        random = self.rng.random
        family, source = templates[bisect(thresholds, random() * thresholds[-1])]
        self.families.add(family)
        try:
            if depth:
                self._said += 1
                if depth > DEEPEST_RULE or self._said > MOST_RULES:
                    raise TemplateError(f"rules call one another more than {DEEPEST_RULE} deep or {MOST_RULES} times")
            template = compile_template(source)
            if type(template) is str:
                return template
            if "say(" in source:
                if not depth:
                    self._said = 0
                variables = {**variables, "say": partial(self.say, variables=variables, depth=depth + 1)}
            words = render(template, variables, random)
            if len(words) > LONGEST_TEXT:
                raise TemplateError(TOO_LONG)
            return words
        except KeyError as error:
            raise _fault(rule, source, f"{error} is undefined here") from error
        except (TemplateError, AttributeError) as error:
            raise _fault(rule, source, error) from error


def check_templates(grammar: Grammar, place: object) -> None:
    """Refuses a template that could never be rendered, before any work, and whether or not a dialog would draw it."""
    for rule, families in grammar.rules.items():
        for source in chain.from_iterable(families.values()):
            try:
                compile_template(source)
            except TemplateError as error:
                raise InputError(f"{place}: {_fault(rule, source, error)}") from error


def _fault(rule: str, source: str, cause: object) -> InputError:
    shown = source if len(source) <= SHOWN_CHARACTERS else f"{source[:SHOWN_CHARACTERS]}..."
    return InputError(f'phrase rule "{rule}", template {shown!r}: {cause}')
