"""Expanding a domain's phrase rules."""

import random
from bisect import bisect
from collections.abc import Mapping
from functools import cache, partial
from itertools import accumulate, chain
from math import floor
from typing import Any

from jinja2 import TemplateError
from msgspec import Struct

from ontology.domain import Grammar
from ontology.records import InputError
from simulator.language.templates import LONGEST_TEXT, TOO_LONG, Scope, Template, compile_template

DEEPEST_RULE = 12
MOST_RULES = 200  # that one rule may say, with all that those say
SHOWN_CHARACTERS = 120


class _Entry(Struct):
    family: str
    source: str
    template: Template


class WeightedGrammar:
    """A grammar with the weights that one style, in one split, gives to phrase families."""

    def __init__(self, grammar: Grammar, weights: Mapping[str, float]) -> None:
        self.rules, self._weights = grammar.rules, weights
        self.menu = cache(self._menu)

    def _menu(self, rule: str) -> tuple[list[_Entry], list[float]]:
        """Its templates, and the running sum of their weights."""
        entries = []
        for family, sources in self.rules.get(rule, {}).items():
            for source in sources if self._weights.get(family, 1) else ():
                try:
                    entries.append(_Entry(family, source, compile_template(source)))
                except TemplateError as error:
                    raise _fault(rule, source, error) from error
        if not entries:
            raise InputError(f'phrase rule "{rule}" has no template left; add one, or hold out fewer phrase families')
        return entries, list(accumulate(self._weights.get(entry.family, 1) for entry in entries))


class Expander:
    """Expands rules for one utterance, and remembers which families it used."""

    def __init__(self, grammar: WeightedGrammar, rng: random.Random) -> None:
        self.rules, self._menu, self.random = grammar.rules, grammar.menu, rng.random
        self.families: set[str] = set()
        self._said = 0

    def say(self, rule: str, variables: Scope, depth: int = 0) -> str:
        entries, thresholds = self._menu(rule)
        entry = entries[bisect(thresholds, self.random() * thresholds[-1])]
        self.families.add(entry.family)
        try:
            if not depth:
                self._said = 0
            elif depth > DEEPEST_RULE or self._said == MOST_RULES:
                raise TemplateError(f"rules call one another more than {DEEPEST_RULE} deep or {MOST_RULES} times")
            else:
                self._said += 1
            template = entry.template
            words = template if type(template) is str else self._render(template, variables, depth)
            if len(words) > LONGEST_TEXT:
                raise TemplateError(TOO_LONG)
            return words
        except KeyError as error:
            raise _fault(rule, entry.source, f"{error} is undefined here") from error
        except (TemplateError, AttributeError) as error:
            raise _fault(rule, entry.source, error) from error

    def _render(self, pieces: Any, variables: Scope, depth: int) -> str:
        words = ""
        for piece in pieces:
            texts = piece.texts
            text = texts[0] if len(texts) == 1 else texts[floor(self.random() * len(texts))]
            if piece.variable:
                then = variables[piece.variable]
                if piece.word:
                    then = getattr(then, piece.word)
            elif choices := piece.choices:
                then = choices[floor(self.random() * len(choices))]
                if type(then) is not str:
                    then = self._render(then, variables, depth)
            elif piece.rule:
                then = self.say(piece.rule, variables, depth + 1)
            elif piece.cue:
                then = variables["cue"](piece.cue)
            elif piece.jinja:
                then = piece.jinja(variables | {"say": partial(self.say, variables=variables, depth=depth + 1)})
            else:
                then = ""
            words = f"{words}{text}{then!s}"
        return words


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
