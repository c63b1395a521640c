"""Phrase templates: sandboxed jinja2, with [one|another] as a shorthand for a choice."""

import re
from collections.abc import Callable
from functools import cache
from operator import itemgetter
from typing import Any

from jinja2 import StrictUndefined, TemplateError, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from simulator.english import Noun

Scope = dict[str, Any]
Piece = str | Callable[[Scope], object] | list["Template"]  # text, an expression, or a choice
Template = str | tuple[Piece, ...]  # plain text, which most choices are, needs no rendering

_ENVIRONMENT = ImmutableSandboxedEnvironment(undefined=StrictUndefined)
_TOKENS = re.compile(r"\{% *if\b.*?\{% *endif *%\}|\{\{.*?\}\}|\{%.*?%\}|[][|]|[^][|{]+|\{", re.DOTALL)
_AGREEING_WORDS = frozenset(vars(Noun("", plural=False)))


@cache
def compile_template(source: str) -> Template:
    open_choices: list[list[list[Piece]]] = [[[]]]
    for token in _TOKENS.findall(source):
        if token == "[":
            open_choices.append([[]])
        elif token == "|" and len(open_choices) > 1:
            open_choices[-1].append([])
        elif token == "]" and len(open_choices) > 1:
            choice = [_joined(pieces) for pieces in open_choices.pop()]
            open_choices[-1][-1].append(choice)
        else:
            open_choices[-1][-1].append(_compile_tag(token) if token.startswith(("{{", "{%")) else token)
    if len(open_choices) > 1:
        raise TemplateError("a [ is never closed")
    return _joined(open_choices[0][0])


def _joined(pieces: list[Piece]) -> Template:
    texts = [piece for piece in pieces if isinstance(piece, str)]
    return "".join(texts) if len(texts) == len(pieces) else tuple(pieces)


@cache
def _compile_tag(tag: str) -> Callable[[Scope], object]:
    """Nearly every tag is a variable, its agreeing word or a rule. Those skip jinja2's costly set-up for a render."""
    match _ENVIRONMENT.parse(tag).body:
        case [nodes.Output(nodes=[nodes.Name(name=name)])]:
            return itemgetter(name)
        case [nodes.Output(nodes=[nodes.Getattr(node=nodes.Name(name=name), attr=word)])] if word in _AGREEING_WORDS:
            return lambda scope: getattr(scope[name], word)
        case [
            nodes.Output(
                nodes=[nodes.Call(node=nodes.Name(name="say" | "cue" as call), args=[nodes.Const(value=text)])]
            )
        ]:
            return lambda scope: scope[call](text)
    if any("[" in text.data for text in _ENVIRONMENT.parse(tag).find_all(nodes.TemplateData)):
        raise TemplateError("an {% if %} block cannot hold a [choice]; put the block inside the choice")
    return _ENVIRONMENT.from_string(tag).render


def render(template: Template, scope: Scope, random: Callable[[], float]) -> str:
    if isinstance(template, str):
        return template
    words = ""
    for piece in template:
        if type(piece) is str:
            words += piece
        elif type(piece) is list:
            chosen = piece[int(random() * len(piece))]
            words += chosen if type(chosen) is str else render(chosen, scope, random)
        else:
            words += str(piece(scope))  # type: ignore[operator]
    return words
