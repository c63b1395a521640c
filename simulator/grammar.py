"""Expanding a domain's phrase rules."""

import random
from bisect import bisect
from collections.abc import Mapping
from functools import cache, partial
from itertools import accumulate
from typing import NamedTuple

from jinja2 import TemplateError

from ontology.domain import Grammar
from ontology.records import InputError
from simulator.templates import Scope, compile_template, render

DEEPEST_RULE = 12


class Menu(NamedTuple):
    templates: list[tuple[str, str]]  # family, source
    thresholds: list[float]


class Voice:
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


class Speaker:
    """Expands rules for one utterance, and remembers which families it used."""

    def __init__(self, voice: Voice, rng: random.Random) -> None:
        self.voice, self.rng = voice, rng
        self.families: set[str] = set()

    def has(self, rule: str) -> bool:
        return rule in self.voice.rules

    def say(self, rule: str, variables: Scope, depth: int = 0) -> str:
        templates, thresholds = self.voice.menu(rule)
        random = self.rng.random
        family, source = templates[bisect(thresholds, random() * thresholds[-1])]
        self.families.add(family)
        try:
            if depth > DEEPEST_RULE:
                raise TemplateError(f"rules call one another more than {DEEPEST_RULE} deep")
            template = compile_template(source)
            if type(template) is str:
                return template
            if "say(" in source:
                variables = {**variables, "say": partial(self.say, variables=variables, depth=depth + 1)}
            return render(template, variables, random)
        except KeyError as error:
            raise InputError(f'phrase rule "{rule}", template {source!r}: {error} is undefined here') from error
        except (TemplateError, AttributeError) as error:
            raise InputError(f'phrase rule "{rule}", template {source!r}: {error}') from error
