"""Reading the [choices|of a template] without the simulator's grammar."""

import re
from collections.abc import Callable

from ontology.records import InputError

MOST_STEPS = 50_000  # paths times pieces
TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
_TOKEN = re.compile(rf"({TAG.pattern}|[\[|\]])", re.DOTALL)


def walk(template: str, extend: Callable[[str, str], str]) -> set[str]:
    """Fold `extend` over the pieces of every path through the choices. A piece is a stretch of text or one tag."""
    paths, steps = {""}, 0
    open_choices: list[tuple[set[str], set[str]]] = []  # the paths before each, and those through its options so far
    for token in _TOKEN.split(template):
        if token == "[":
            open_choices.append((paths, set()))
        elif token == "|" and open_choices:
            before, through = open_choices[-1]
            through |= paths
            paths = before
        elif token == "]" and open_choices:
            paths = paths | open_choices.pop()[1]
        else:
            if (steps := steps + len(paths)) > MOST_STEPS:
                raise InputError(f"the template {template[:80]!r} has too many wordings to check; split it up")
            paths = {extend(path, token) for path in paths}
    return paths


def wordings(template: str) -> list[str]:
    """Each way to word a template, in lower case, with its variables written as <name>."""

    def extend(path: str, piece: str) -> str:
        return path + (f"<{piece[2:-2].strip()}>" if TAG.fullmatch(piece) else piece)

    return sorted(" ".join(path.lower().split()) for path in walk(template, extend))
