"""Agreement, articles and lists, on text that may hold the marks which become spans."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from ontology.dialog import Span
from simulator.language.templates import CLOSE, FIRST_MARK, OPEN

_MARKS = re.compile(f"{OPEN}.|{CLOSE}")
_SENTENCE_START = re.compile(f"[.?!] (?:{OPEN}.)*[a-z]")
_PARTICLE_FIRST = re.compile(
    rf"\b((?i:ring|ringing|rung|wrap|throw|toss|check)) (up|in|out) ({OPEN}.(?:it|them){CLOSE})"
)
_PARTICLE = re.compile(f"{OPEN}(?<=[pnt] {OPEN}).(?:it|them){CLOSE}")  # a quick test for the above
_VOWEL_SOUND = re.compile(
    r"(?i:(?!uni|us[abe]|ut[ei]|uk|uri|ufo|eu|ewe|one\b)[aeiou]|hour|honest)|8|1[18]\b|[FHLMNRSX](?![a-z])"
)

NUMBERS = {1: "one", 2: "two", 3: "three"}
ORDINALS = {1: "first", 2: "second", 3: "third"}


class Noun(Struct):
    """A noun phrase, with the words that must agree with it. Templates write `{{ thing }}` or `{{ thing.be }}`."""

    text: str
    subject: str
    a: str  # with "a" for "the", where the mention allows that
    size: int
    plural: bool
    be: str
    do: str
    have: str
    s: str
    it: str
    they: str
    its: str

    def __str__(self) -> str:
        return self.text


def noun_phrase(text: str, plural: bool, subject: str = "", size: int = 1, a: str = "") -> Noun:
    if plural:
        return Noun(text, subject or text, a or text, size, True, "are", "do", "have", "", "them", "they", "their")
    return Noun(text, subject or text, a or text, size, False, "is", "does", "has", "s", "it", "it", "its")


def mark(words: str, number: int) -> str:
    return f"{OPEN}{chr(FIRST_MARK + number)}{words}{CLOSE}"


def unmarked(words: str) -> str:
    return _MARKS.sub("", words) if OPEN in words else words


@lru_cache(4096)
def with_article(words: str) -> str:
    return f"an {words}" if _VOWEL_SOUND.match(unmarked(words)) else f"a {words}"


def listed(parts: Sequence[str], joiner: str = "and") -> str:
    if len(parts) < 3:
        return parts[0] if len(parts) == 1 else f" {joiner} ".join(parts)
    return f"{', '.join(parts[:-1])} {joiner} {parts[-1]}"


def finish(draft: str) -> tuple[str, dict[int, Span], str]:
    """Tidies spaces, starts sentences with capitals, and turns marks into spans. Last comes the text outside those.

    Spans are by the mark's number, in reading order. A mark that is used twice has its first span.
    """
    draft = " ".join(draft.split())
    if _PARTICLE.search(draft):
        draft = _PARTICLE_FIRST.sub(r"\1 \3 \2", draft)  # "ring up the hat", but "ring it up"
    text, *pieces = _SENTENCE_START.sub(_capitalised, draft).split(OPEN)
    spans: dict[int, Span] = {}
    opened: list[tuple[int, int]] = []
    outside = text
    for piece in pieces:
        number, start = ord(piece[0]) - FIRST_MARK, len(text)
        words, closed, rest = piece[1:].partition(CLOSE)
        text += words
        if number not in spans:
            spans[number] = (start, len(text))
        if not closed:  # others lie inside it
            opened.append((number, start))
        while opened and CLOSE in rest:
            words, _, rest = rest.partition(CLOSE)
            text, (number, start) = text + words, opened.pop()
            if spans[number][0] == start:
                spans[number] = (start, len(text))
        text += rest
        if not opened:
            outside = f"{outside} {rest}"
    return text[0].upper() + text[1:] if "a" <= text[:1] <= "z" else text, spans, outside


def _capitalised(start: re.Match[str]) -> str:
    return start[0][:-1] + start[0][-1].upper()
