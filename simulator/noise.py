"""A channel that garbles what the assistant hears: a visible value becomes another, and left and right swap."""

import random
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from ontology.description import Description
from ontology.dialog import Mention, SlotValue, Span, Utterance, span_of
from ontology.matching import last_word
from ontology.slots import Constraint
from simulator.appearance import is_adjective
from simulator.draws import any_of
from simulator.english import with_article
from simulator.market import Market
from simulator.moves import Heard

OPPOSITE = {"left": "right", "right": "left", "left_of": "right_of", "right_of": "left_of"}
_SIDE = re.compile(r"\b(?:left|right)(?=most\b|\b)", re.IGNORECASE)
_ARTICLE_BEFORE = re.compile(r"\ban? $", re.IGNORECASE)


class Swap(NamedTuple):
    span: Span
    words: str


def mirrored(description: Description) -> Description | None:
    """With left and right swapped, or None if it has neither."""
    parts = {"side": description.side, "end": description.end, "relation": description.relation}
    changes = {part: OPPOSITE[value] for part, value in parts.items() if value in OPPOSITE}
    return description.model_copy(update=changes) if changes else None


def meaning_of(utterance: Utterance) -> Heard:
    return Heard(
        utterance.intent,
        tuple(mention.description for mention in utterance.mentions if mention.role == "target"),
        tuple(
            Constraint(slot=said.slot, operator=said.operator, value=said.value)
            for said in utterance.values
            if not isinstance(said.value, tuple)
        ),
        tuple(name.slot for name in utterance.requested),
        tuple(name.slot for name in utterance.dropped),
    )


class Channel:
    """`rate` is the chance for each such word by itself."""

    def __init__(self, market: Market, rate: float) -> None:
        self.market, self.domain, self.rate = market, market.domain, rate
        self.confusions = cache(self._confusions)
        self.chance = cache(self._chance)

    def _confusions(self, name: str, value: str) -> tuple[str, ...]:
        """The values that this one can be taken for: any other that fits the same place in a sentence."""
        slot = self.domain.slots[name]

        def grammar(one: str) -> tuple[bool, bool]:
            return slot.is_pair(one), name == self.domain.noun or is_adjective(slot, one)

        own = last_word(value) if slot.shades else value
        others = self.market.values(name, None) if slot.visible else ()
        return tuple(other for other in others if other != own and grammar(other) == grammar(value))

    def _chance(self, name: str, said: str, heard: str) -> float:
        confusions = self.confusions(name, said)
        if said == heard:
            return 1 - self.rate if confusions else 1
        return self.rate / len(confusions) if heard in confusions else 0

    def garble(self, said: Utterance, rng: random.Random) -> Utterance | None:
        """The utterance as it is heard, with no objects behind its mentions. None if it comes through whole."""
        swaps: list[Swap] = []
        # An anchor comes after its target, and must be heard first to become part of it.
        descriptions: list[Description] = []
        for index in reversed(range(len(said.mentions))):
            mention = said.mentions[index]
            anchor = said.mentions[index + 1] if mention.description.anchor else None
            heard = self._mention(said.text, mention, anchor, swaps, rng)
            descriptions.insert(0, heard.model_copy(update={"anchor": descriptions[0]}) if anchor else heard)
        values = [self._value(said.text, value, swaps, rng) for value in said.values]
        if not swaps:
            return None
        swaps = sorted([*swaps, *_articles(said.text, swaps)])

        def moved(label: Any, **changes: object) -> Any:
            return label.model_copy(update={"span": _shifted(span_of(label), swaps), **changes})

        mentions = zip(said.mentions, descriptions, strict=True)
        return said.model_copy(
            update={
                "text": _swapped(said.text, swaps),
                "objects": (),
                "mentions": tuple(moved(one, description=heard, objects=(), candidates=()) for one, heard in mentions),
                "values": tuple(map(moved, values)),
                "requested": tuple(map(moved, said.requested)),
                "dropped": tuple(map(moved, said.dropped)),
            }
        )

    def _mention(
        self, text: str, mention: Mention, anchor: Mention | None, swaps: list[Swap], rng: random.Random
    ) -> Description:
        description, (start, end) = mention.description, span_of(mention)
        own = text[:end]
        if anchor:
            first, last = span_of(anchor)
            own = own[:first] + " " * (last - first) + own[last:]
        look = list(description.look)
        for index, (name, value) in enumerate(description.look):
            if rng.random() < self.rate:
                plural = name == self.domain.noun and description.count != 1
                span = _only_match(_any_of(self._words(name, value, plural)), own, start)
                others = [other for other in self.confusions(name, value) if (name, other) not in look]
                if span and others:
                    look[index] = name, any_of(others, rng)
                    swaps.append(Swap(span, self._words(*look[index], plural)[0]))
        mirror = mirrored(description)
        if mirror and rng.random() < self.rate and (span := _only_match(_SIDE, own, start)):
            swaps.append(Swap(span, OPPOSITE[text[slice(*span)].lower()]))
            description = mirror
        return description.model_copy(update={"look": tuple(look)})

    def _value(self, text: str, said: SlotValue, swaps: list[Swap], rng: random.Random) -> SlotValue:
        value = str(said.value)
        if not self.domain.slots[said.slot].visible or rng.random() >= self.rate:
            return said
        if not (others := self.confusions(said.slot, value)):
            return said
        words = text[slice(*span_of(said))]
        plural = not _any_of(self._words(said.slot, value, False)).fullmatch(words)
        heard = any_of(others, rng)
        swaps.append(Swap(span_of(said), self._words(said.slot, heard, plural)[0]))
        return said.model_copy(update={"value": heard})

    def _words(self, name: str, value: str, plural: bool) -> tuple[str, ...]:
        slot = self.domain.slots[name]
        return slot.plurals_for(value) if plural else slot.words_for(value)


@cache
def _any_of(phrases: tuple[str, ...]) -> re.Pattern[str]:
    longest_first = "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))
    return re.compile(rf"(?<![\w-])(?:{longest_first})(?![\w-])", re.IGNORECASE)


def _only_match(pattern: re.Pattern[str], text: str, start: int) -> Span | None:
    """A word that comes twice, as in "the table on the table", is left alone."""
    spans = [found.span() for found in pattern.finditer(text, start)]
    return spans[0] if len(spans) == 1 else None


def _articles(text: str, swaps: Sequence[Swap]) -> Iterator[Swap]:
    for (start, _), words in swaps:
        if article := _ARTICLE_BEFORE.search(text, 0, start):
            yield Swap((article.start(), start - 1), with_article(words).partition(" ")[0])


def _swapped(text: str, swaps: Sequence[Swap]) -> str:
    for (start, end), words in reversed(swaps):
        opens_sentence = text[:start].rstrip()[-1:] in ("", ".", "?", "!")
        text = text[:start] + (words[0].upper() + words[1:] if opens_sentence else words) + text[end:]
    return text


def _shifted(span: Span, swaps: Sequence[Swap]) -> Span:
    def place(old: int) -> int:
        return old + sum(len(words) - (end - start) for (start, end), words in swaps if end <= old)

    return place(span[0]), place(span[1])
