"""Slips of the finger: "shrit" is read as "shirt", but "skirt" is not."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from string import ascii_lowercase

from spellchecker import SpellChecker

from simulator.language.english.reading.words import ENGLISH

RARE = 700  # in the dictionary's counts; such a word as "cheep" is more likely a slip than meant
COMMON = 5000  # gibberish is often one slip from some word that is rarer than this
EXPECTED, FAMILIAR = 10_000, 30  # how much likelier a word is if the original has it, or the word lists do
TWO_SLIPS, LONGEST = 7, 24  # letters


@cache
def _dictionary() -> SpellChecker:
    return SpellChecker()


def mended(word: str, expected: Collection[str], familiar: Collection[str]) -> str:
    if word in expected or word in familiar or not (3 <= len(word) <= LONGEST and word.isascii() and word.isalpha()):
        return word
    counts = _dictionary()
    if counts[word] >= RARE:
        return word

    def likelihood(other: str) -> float:
        if other in expected:
            return (counts[other] + RARE) * EXPECTED
        if counts[word]:
            return 0
        return (counts[other] + RARE) * FAMILIAR if other in familiar else counts[other] * (counts[other] > COMMON)

    near = _slips(word)
    best = max(sorted(near), key=likelihood)
    if likelihood(best):
        return best
    long = (other for other in sorted(expected) if TWO_SLIPS <= len(other) <= LONGEST and not counts[word])
    return next((other for other in long if other[0] == word[0] and near & _slips(other)), word)


def mended_in_context(words: Sequence[str]) -> Iterator[str]:
    """As in "not to expensive" and "less then $50"."""
    for previous, word, following in zip(("", *words), words, (*words[1:], ""), strict=False):
        slip = ENGLISH.slips.get(word)
        yield slip.meant if slip and (previous in slip.after or following in slip.before) else word


def non_words(words: Iterable[str], expected: Collection[str], familiar: Collection[str]) -> list[str]:
    unknown = (
        word for word in words if len(word) > 2 and word.isalpha() and word not in expected and word not in familiar
    )
    return [word for word in unknown if word not in _dictionary()]


def is_superlative(word: str) -> bool:
    """As "nearest" and "leftmost" are, but not "vest", "suggest" or "almost"."""
    if word.endswith("most"):
        return word != "almost"
    has_comparative = word.endswith("est") and len(word) > 5 and f"{word[:-2]}r" in _dictionary()
    return word == "best" or (has_comparative and word not in ("honest", "earnest"))


def _slips(word: str) -> set[str]:
    """With a letter dropped, added, changed, or exchanged with the next."""
    found = set()
    for head, tail in ((word[:at], word[at:]) for at in range(len(word) + 1)):
        found |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        found |= {head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])}
    return found
