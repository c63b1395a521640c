"""Right and wrong lines for the judge to learn from: drawn from lines.toml or a corpus, then roughened or spoiled."""

import random
import re
import string
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from spellchecker import SpellChecker

from ontology.choices import Pieces, parse_choices
from ontology.streams import stream
from paraphrase_ui.checker.deeds import deed_of
from scenetalk.corpus.reader import Corpus

PARTS, LINES = (tomllib.loads(Path(__file__).with_name(name).read_text()) for name in ("parts.toml", "lines.toml"))
SHARES = {
    "search": 4,
    "tell": 4,
    "offer": 3,
    "ask": 2.5,
    "buy": 2.5,
    "compare": 2,
    "confirm": 2,
    "hide": 0.5,
    "repeat": 0.3,
}
SHORTEST_TO_SPOIL = 4  # words


class Example(NamedTuple):
    text: str
    deed: str
    makes_sense: bool
    does_deed: bool | None  # None where there is no sense to go by


@cache
def _words() -> list[str]:
    ranked = sorted(SpellChecker().word_frequency.items(), key=lambda entry: (-entry[1], entry[0]))
    return [word for word, _ in ranked[1500:12000] if word.isalpha() and not word.endswith(("ly", "ed", "y"))]


def draw(patterns: list[str], rng: random.Random) -> str:
    def chosen(pieces: Pieces) -> str:
        return "".join(piece if isinstance(piece, str) else chosen(rng.choice(piece)) for piece in pieces)

    def part(found: re.Match[str]) -> str:
        if found[1] == "mash":
            return "".join(rng.choices(rng.choice(("asdfghjkl", string.ascii_lowercase)), k=rng.randint(4, 9)))
        return rng.choice(_words()) if found[1] == "word" else draw(PARTS[found[1]], rng)

    return re.sub(r"\{(\w+)\}", part, chosen(parse_choices(rng.choice(patterns))))


def chatty(text: str, deed: str, rng: random.Random) -> str:
    speaker = LINES[deed]["speaker"]
    if rng.random() < 0.3:
        closing = draw(PARTS[f"{speaker}_closes"], rng)
        body, mark = (text[:-1], text[-1]) if text[-1] in ".?!" else (text, ".")
        text = f"{body}{mark} {closing}" if closing[-1] in ".?!" else f"{body}{rng.choice((',', ''))} {closing}{mark}"
    while rng.random() < 0.3:
        text = f"{draw(PARTS[f'{speaker}_opens'], rng)} {text}"
    return text


def typed(text: str, rng: random.Random) -> str:
    """As one of several kinds of typist would."""
    text = re.sub(r"\ba (?=[aeiou])", "an ", text)
    if rng.random() < 0.15 and (long := list(re.finditer("[a-z]{4,}", text))):
        start, end = rng.choice(long).span()
        at = rng.randrange(start + 1, end - 1)
        text = (
            text[:at]
            + rng.choice((text[at + 1] + text[at], text[at + 1], text[at] + text[at : at + 2]))
            + text[at + 2 :]
        )
    if rng.random() < 0.55:
        text = re.sub(r"(^|[.?!] )([a-z])", lambda found: found[1] + found[2].upper(), text)
        return text if text[-1] in ".?!)" else text + rng.choice("...!")
    text = text.lower() if rng.random() < 0.8 else text
    text = text.replace("'", "") if rng.random() < 0.5 else text
    text = re.sub(r"\b(the|a) ", "", text) if rng.random() < 0.08 else text
    text = re.sub(r"[,.?!:](?= |$)", "", text) if rng.random() < 0.2 else text
    return text.rstrip(".")


def shuffled(text: str, rng: random.Random) -> str:
    words = text.split()
    return " ".join(rng.sample(words, len(words)))


def swapped(text: str, rng: random.Random) -> str:
    """Unchanged if its halves are clauses, which may come in either order."""
    words = text.split()
    half = (len(words) + rng.randint(0, 1)) // 2
    return text if words[half - 1][-1] in ".?!,;:-" else " ".join(words[half:] + words[:half])


def garbled(text: str, rng: random.Random) -> str:
    words = text.split()
    places = rng.choice(([0, len(words)], [rng.randint(0, len(words)) for _ in range(rng.randint(1, 3))]))
    for place in sorted(places, reverse=True):
        words.insert(place, draw(PARTS["noise"], rng))
    return " ".join(words)


def stuttered(text: str, rng: random.Random) -> str:
    words = text.split()
    at = rng.randrange(len(words))
    return " ".join(rng.choice((words[::-1], words[:at] + words[at : at + 1] * rng.randint(3, 5) + words[at:])))


def spoiled(text: str, rng: random.Random) -> str:
    spoil = rng.choices((shuffled, swapped, garbled, stuttered), (4, 7, 6, 1))[0]
    changed = spoil(text, rng) if spoil is garbled or len(text.split()) >= SHORTEST_TO_SPOIL else text
    if changed == text:
        return garbled(text, rng)
    # Someone who spoils a line may also tidy its marks and capitals.
    bare = re.sub(r"[.?!](?= |$)", "", changed).lower()
    return rng.choices((changed, bare, bare.capitalize() + rng.choice("..?")), (6, 1, 1))[0]


def drawn_example(number: int) -> Example:
    rng = stream(0, "judge", number)
    deed = rng.choices(list(LINES), [SHARES.get(name, 1.3) for name in LINES])[0]
    own, toss = LINES[deed], rng.random()
    if toss < 0.73:
        text = typed(chatty(draw(own["right"], rng), deed, rng), rng)
        return Example(text, deed, True, True) if toss < 0.46 else Example(spoiled(text, rng), deed, False, None)
    if toss < 0.76:
        return Example(typed(draw(PARTS["absurd"], rng), rng), deed, False, False)
    text = draw(own["wrong"], rng)
    if toss > 0.95:
        others = [
            name for name in LINES if LINES[name]["speaker"] == own["speaker"] and name not in (deed, *own["akin"])
        ]
        other = draw(LINES[rng.choice(others)]["right"], rng) if others else ""
        text = other if len(other.split()) > SHORTEST_TO_SPOIL else text
    return Example(typed(chatty(text, deed, rng), rng), deed, True, False)


def corpus_examples(corpus: Corpus) -> Iterator[Example]:
    for dialog in corpus.dialogs():
        rng = stream(0, "judge", dialog.domain, dialog.id)
        for speaker in ("user", "assistant"):
            turn = rng.choice(dialog.turns)
            text, deed = typed(getattr(turn, speaker).text, rng), deed_of(turn, speaker)
            yield (
                Example(text, deed, True, True)
                if rng.random() < 0.65
                else Example(spoiled(text, rng), deed, False, None)
            )
