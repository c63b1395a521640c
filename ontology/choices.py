"""The shorthand [one|another] of templates and synonyms. A choice may be empty or nested."""

import math
import re
from collections.abc import Callable
from functools import lru_cache

DEEPEST = 16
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


def paths(
    pieces: Pieces, extend: Callable[[str, str], str] = str.__add__, starts: tuple[str, ...] = ("",)
) -> list[str]:
    """Folds `extend` over the pieces of every way through the choices. Equal paths are followed once."""
    for piece in pieces:
        if isinstance(piece, str):
            reached = [extend(path, piece) for path in starts]
        else:
            reached = [path for option in piece for path in paths(option, extend, starts)]
        starts = tuple(dict.fromkeys(reached))
    return list(starts)


def count_paths(pieces: Pieces) -> int:
    return math.prod(sum(map(count_paths, piece)) for piece in pieces if isinstance(piece, list))
