"""The shorthand [one|another] of templates and synonyms. A choice may be empty or nested."""

import re
from collections.abc import Callable
from functools import lru_cache

from ontology.records import InputError

DEEPEST = 16
MOST_PATHS = 5000
TAG = re.compile(r"\{% *if\b.*?\{% *endif *%\}|\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)  # its brackets are jinja2's own
_TOKEN = re.compile(rf"{TAG.pattern}|[][|]|[^][|{{]+|\{{", re.DOTALL)

Pieces = tuple["str | list[Pieces]", ...]  # each a stretch of text, a tag, or a choice


class ChoiceError(ValueError):
    pass


@lru_cache(4096)
def parse_choices(source: str) -> Pieces:
    open_choices: list[list[list[str | list[Pieces]]]] = [[[]]]
    for token in _TOKEN.findall(source):
        if token == "[":
            if len(open_choices) > DEEPEST:
                raise ChoiceError(f"choices are nested more than {DEEPEST} deep; move some into a rule")
            open_choices.append([[]])
        elif token == "|" and len(open_choices) > 1:
            open_choices[-1].append([])
        elif token == "]" and len(open_choices) > 1:
            choice = [tuple(option) for option in open_choices.pop()]
            open_choices[-1][-1].append(choice)
        else:
            open_choices[-1][-1].append(token)
    if len(open_choices) > 1:
        raise ChoiceError("a [ is never closed")
    return tuple(open_choices[0][0])


def expand(source: str, extend: Callable[[str, str], str] = str.__add__) -> list[str]:
    """Folds `extend` over the pieces of every way through the choices. Equal paths are followed once."""
    try:
        return _paths(parse_choices(source), extend, ("",))
    except ChoiceError as error:
        raise InputError(f"the phrase {source[:80]!r}: {error}") from error


def _paths(pieces: Pieces, extend: Callable[[str, str], str], starts: tuple[str, ...]) -> list[str]:
    for piece in pieces:
        if isinstance(piece, str):
            reached = [extend(path, piece) for path in starts]
        else:
            reached = [path for option in piece for path in _paths(option, extend, starts)]
        starts = tuple(dict.fromkeys(reached))
        if len(starts) > MOST_PATHS:
            raise ChoiceError(f"it has too many wordings, over {MOST_PATHS:,}; split it up")
    return list(starts)
