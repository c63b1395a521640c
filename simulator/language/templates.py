"""Phrase templates: the part of jinja2 that cannot be costly, with [one|another] as a shorthand for a choice."""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from math import lcm
from typing import Any

from jinja2 import StrictUndefined, TemplateError, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment
from msgspec import Struct
from msgspec.structs import replace

from ontology.catalog import unspeakable
from ontology.choices import DEEPEST, TAG, ChoiceError, Pieces, parse_choices

Scope = dict[str, Any]


class Piece(Struct):
    """One of some texts, then at most one of the rest. Nearly every tag is a variable, its agreeing word or a call."""

    texts: tuple[str, ...] = ("",)  # equally likely
    choices: "tuple[Template, ...]" = ()
    variable: str = ""
    word: str = ""  # of the variable
    rule: str = ""
    cue: str = ""
    jinja: Callable[[Scope], str] | None = None  # its set-up for a render costs more than a whole sentence


Template = str | tuple[Piece, ...]  # plain text, which most choices are, needs no rendering

# Private-use characters. A label is marked by OPEN, one character that numbers it, its words, and CLOSE.
OPEN, CLOSE, FIRST_MARK = "\ue000", "\ue001", 0xE100
LONGEST_TAG, MOST_TAG_WORDS = 1000, 120
LONGEST_TEXT = 10_000
MOST_TEXTS = 64  # that the choices of a piece are multiplied out to
TOO_LONG = f"it gives over {LONGEST_TEXT:,} characters; shorten it, or the rules that it says"

_CALLS = ("say", "cue")
_FILTERS = ("lower", "upper", "capitalize", "title", "trim", "replace", "default", "string", "length", "first", "last")
_METHODS = ("lower", "upper", "capitalize", "title", "strip", "startswith", "endswith")
_TESTS = ("defined", "undefined", "none", "string", "number", "lower", "upper")
_HARMLESS = (
    *(nodes.Output, nodes.TemplateData, nodes.Name, nodes.Const, nodes.Concat, nodes.Add, nodes.Slice, nodes.Neg),
    *(nodes.If, nodes.CondExpr, nodes.And, nodes.Or, nodes.Not, nodes.Compare, nodes.Operand),
)
_ENVIRONMENT = ImmutableSandboxedEnvironment(undefined=StrictUndefined, optimized=False)
_ENVIRONMENT.globals.clear()
_INNERMOST_MARK = re.compile(f"{OPEN}[\ue100-\uf8ff][^{OPEN}{CLOSE}]*{CLOSE}")
_AGREEING_WORDS = ("text", "plural", "size", "subject", "a", "be", "do", "have", "s", "it", "they", "its")


@cache
def compile_template(source: str) -> Template:
    try:
        return _compiled(parse_choices(source))
    except ChoiceError as error:
        raise TemplateError(str(error)) from error


def _compiled(parsed: Pieces) -> Template:
    pieces: list[Piece] = []
    texts: tuple[str, ...] = ("",)
    for part in parsed:
        piece = (
            _choice(part) if isinstance(part, list) else _compile_tag(part) if TAG.fullmatch(part) else Piece((part,))
        )
        if len(texts) * len(piece.texts) > MOST_TEXTS:
            pieces, texts = [*pieces, Piece(texts)], ("",)
        texts = tuple(before + text for before in texts for text in piece.texts)
        if piece != Piece(piece.texts):
            pieces, texts = [*pieces, replace(piece, texts=texts)], ("",)
    if pieces or len(texts) > 1:
        return tuple(pieces) if texts == ("",) else (*pieces, Piece(texts))
    return texts[0]


def _choice(options: list[Pieces]) -> Piece:
    """As texts, if its options are nothing else. Each option gets as many, so that they stay equally likely."""
    choices = tuple(map(_compiled, options))
    texts = [(one,) if isinstance(one, str) else one[0].texts for one in choices]
    is_plain = all(one in (its[0], (Piece(its),)) for one, its in zip(choices, texts, strict=True))
    each = lcm(*map(len, texts))
    if not is_plain or each * len(texts) > MOST_TEXTS:
        return Piece(choices=choices)
    return Piece(tuple(text for its in texts for text in its * (each // len(its))))


@cache
def _compile_tag(tag: str) -> Piece:
    tree = _parse(tag)
    match tree.body:
        case [nodes.Output(nodes=[nodes.Name(name=name)])]:
            return Piece(variable=name)
        case [nodes.Output(nodes=[nodes.Getattr(node=nodes.Name(name=name), attr=word)])]:
            return Piece(variable=name, word=word)
        case [nodes.Output(nodes=[nodes.Call(node=nodes.Name(name=call), args=[nodes.Const(value=text)])])] if text:
            return Piece(rule=text) if call == "say" else Piece(cue=text)
    return Piece(jinja=partial(_render_tag, _ENVIRONMENT.from_string(tree).render))


def _parse(tag: str) -> nodes.Template:
    """The sizes are checked first, so that no verdict depends on the room left on Python's stack."""
    if len(tag) > LONGEST_TAG:
        raise TemplateError(f"a tag or block has over {LONGEST_TAG:,} characters; split it")
    words = [word for _, kind, word in _ENVIRONMENT.lex(tag) if kind in ("name", "operator")]
    if len(words) > MOST_TAG_WORDS or sum(word in ("(", "[", "{") for word in words) > DEEPEST:
        raise TemplateError("a tag is too intricate; split it, or move a part into a rule")
    if tag.startswith("{%") and words and words[0] not in ("if", "elif", "else", "endif"):
        raise _not_allowed(f"{{% {words[0]} %}}")
    tree = _ENVIRONMENT.parse(tag)
    _check_all(tree.body)
    return tree


def _check_all(parts: Iterable[nodes.Node | None]) -> None:
    for part in filter(None, parts):
        _check_all(_parts(part))


def _parts(node: nodes.Node) -> Iterable[nodes.Node | None]:
    """What is left to check of an allowed node. None of these repeats, or makes more text than it is given."""
    match node:
        case nodes.TemplateData(data=text) if "[" in text:
            raise TemplateError("an {% if %} block cannot hold a [choice]; put the block inside the choice")
        case nodes.Const(value=str(text)) if trouble := unspeakable(" ".join(text.split())):
            raise TemplateError(f"a string {trouble}")
        case nodes.Name(name=name) if name in (*_CALLS, "self"):
            raise TemplateError(f"{name} is no variable; a call is written as say('rule') or cue('words')")
        case nodes.Add(left=nodes.Const(value=int() | float())) | nodes.Add(right=nodes.Const(value=int() | float())):
            raise TemplateError("arithmetic is not allowed; write the words out")
        case nodes.Call(node=nodes.Name(name="say" | "cue"), args=[nodes.Const(value=int() | float() | None)]):
            raise TemplateError("a call takes words; put them in quotes")
        case nodes.Call(node=nodes.Name(name=name), args=[argument]) if name in _CALLS and _plain(node):
            return [argument]
        case nodes.Call(node=nodes.Getattr(node=text, attr=name)) if name in _METHODS and _plain(node):
            return [text, *(each for argument in node.args for each in _members(argument))]
        case nodes.Filter(name=name) if name in _FILTERS and _plain(node):
            return [node.node, *node.args]
        case nodes.Test(name=name) if name in _TESTS and _plain(node):
            return [node.node, *node.args]
        case nodes.Getattr(node=nodes.Name() as noun, attr=word) if word in _AGREEING_WORDS:
            return [noun]
        case nodes.Getitem(arg=nodes.Const(value=int()) | nodes.Neg(node=nodes.Const()) | nodes.Slice()):
            return node.iter_child_nodes()
        case nodes.Operand(op="in" | "notin", expr=among):
            return _members(among)
        case _ if isinstance(node, _HARMLESS):
            return node.iter_child_nodes()
        case nodes.Filter(name=name) | nodes.Test(name=name) | nodes.Getattr(attr=name):
            what = f'"{name}"'
        case nodes.BinExpr(operator=operator):
            what = f"arithmetic ({operator})"
        case _:
            what = f"{{% {type(node).__name__.lower()} %}}" if isinstance(node, nodes.Stmt) else "this expression"
    raise _not_allowed(what)


def _not_allowed(what: str) -> TemplateError:
    return TemplateError(
        f"{what} is not allowed; use variables, say(), cue(), if and the filters {', '.join(_FILTERS)}"
    )


def _plain(call: nodes.Call | nodes.Filter | nodes.Test) -> bool:
    return not (call.kwargs or call.dyn_args or call.dyn_kwargs)


def _members(node: nodes.Expr) -> list[nodes.Expr]:
    """A list is only ever searched. As text, a list of lists would double its backslashes at each level."""
    return node.items if isinstance(node, nodes.List | nodes.Tuple) else [node]


def _replace(text: object, old: object, new: object) -> str:
    text, old, new = str(text), str(old), str(new)
    if len(text) + text.count(old) * len(new) > LONGEST_TEXT:
        raise TemplateError(TOO_LONG)
    return text.replace(old, new)


_ENVIRONMENT.filters["replace"] = _replace


def _render_tag(render_tag: Callable[[Scope], str], scope: Scope) -> str:
    try:
        words = bare = render_tag(scope)
    except (TypeError, ValueError, ArithmeticError) as error:
        raise TemplateError(f"{error}; join words with ~, and compare like with like") from error
    while OPEN in bare or CLOSE in bare:
        bare, found = _INNERMOST_MARK.subn("", bare)
        if not found:
            raise TemplateError("it cuts a mention or a value apart; use the variable whole")
    return words
