"""Terms: the closed vocabulary in which a reader reports a line, such as `color = red` or `on the back wall`.

Labels and a reader's words are both brought to the same terms, so that code can compare them. A word that is not in
the vocabulary becomes a term that no label has. Nothing here is shared with the checker's own reading.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, get_args

from ontology.description import Description
from ontology.dialog import Recipient, Sense, SlotValue
from ontology.domain import Domain
from ontology.slots import Constraint, regular_plural

Terms = frozenset[str]

COUNTS = {None: "several", 2: "two", 3: "three"}
ORDINALS = {1: "first", 2: "second", 3: "third"}
SIDES = {"left": "on the left", "right": "on the right", "middle": "in the middle"}
ZONES = {"front": "in the front", "back": "in the back"}
TIERS = {"top": "top row", "bottom": "bottom row"}
ENDS = {
    "left": "leftmost",
    "right": "rightmost",
    "top": "topmost",
    "bottom": "bottommost",
    "near": "nearest",
    "far": "farthest",
}
HISTORIES = {
    "shown": "shown",
    "asked": "asked about",
    "mentioned": "mentioned",
    "carted": "in the cart",
    "other": "other",
}
RELATIONS = ("left of", "right of", "next to", "above", "below", "behind", "in front of")
BOUNDS = {"under": "under", "over": "over", "at most": "at_most", "at least": "at_least", "not": "not"}
RECIPIENTS = {one: f"for {one}" for one in get_args(Recipient) if one != "self"}
MOST_ANCHORS = 5  # in a row; more than any description has

_FIXTURE_PLACES = ("left", "right", "middle", "front", "back")
_OTHER_WORDS = {
    "far left": "leftmost",
    "on far left": "leftmost",
    "far right": "rightmost",
    "on far right": "rightmost",
    "closest": "nearest",
    "ones": "several",
    "all": "several",
    "both": "two",
    "on top row": "top row",
    "on bottom row": "bottom row",
    **SIDES,
    **ZONES,
}
_FILLERS = "a an and or it they them this that these those one pair pairs of is with in none nothing n/a"
_TOKEN = re.compile(
    r"(?<!\w)-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?!\d)|n/a|[^\W_]+|[^\s_*`'\"“”\u2018\u2019=:.|\[\]{}-]"
)
_RELATION = re.compile(rf"(?i)\b(?:to the )?({'|'.join(RELATIONS)})\b\s*")
_NUMBER = re.compile(r"-?\d[\d,]{0,20}(\.\d+)?")


class _Meaning(NamedTuple):
    kind: Literal["value", "plural", "slot", "unit", "bound", "term", "filler", "unknown"]
    text: str  # a term, or a bound's operator
    slot: str = ""


def _tokens(text: str) -> tuple[str, ...]:
    return tuple(token for token in _TOKEN.findall(text.casefold()) if token != "the")


class Vocabulary:
    """Of one domain."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        shared = Counter(slot.words[0] for slot in domain.slots.values())
        self.names = {
            name: slot.words[0] if shared[slot.words[0]] == 1 else name for name, slot in domain.slots.items()
        }
        self.values = {name: self._values_of(name) for name in domain.slots}
        self._meanings: dict[tuple[str, ...], list[_Meaning]] = defaultdict(list)
        for words, meaning in (*self._domain_words(), *self._general_words()):
            self._meanings[_tokens(words)].append(meaning)
        self._longest = max(map(len, self._meanings))

    # From labels to terms.

    def of_value(self, said: SlotValue | Constraint) -> Terms:
        if isinstance(said.value, str | tuple):
            values = (said.value,) if isinstance(said.value, str) else said.value
            return Terms(self._valued(said.slot, value) for value in values)
        bound = "" if said.operator == "is" else f"{said.operator.replace('_', ' ')} "
        return Terms([self._valued(said.slot, bound + self.domain.slots[said.slot].amount(said.value))])

    def of_conclusion(self, slot: str, sense: str) -> str:
        return f"{sense} {self.names[slot]}"

    def of_description(self, description: Description) -> Terms:
        """None for a bare "it" or "those two"."""
        terms = {self._valued(slot, value) for slot, value in description.look}
        if description.without:
            terms.add(_negated(self._valued(*description.without)))
        if description.fixture:
            terms.add(self._on(description.fixture, description.at))
        if description.landmark:
            terms.add(self._near(description.landmark))
        if description.end:
            rank = description.rank or 1
            terms.add(ENDS[description.end] if rank == 1 else f"{ORDINALS[rank]} from the {description.end}")
        elif description.rank:
            terms.add(ORDINALS[description.rank])
        if description.relation and description.anchor:
            terms.add(_related(description.relation.replace("_", " "), self.of_description(description.anchor)))
        parts = (SIDES, description.side), (ZONES, description.zone), (TIERS, description.tier)
        terms.update(table[part] for table, part in (*parts, (HISTORIES, description.history)) if part in table)
        if terms and description.count in COUNTS:
            terms.add(COUNTS[description.count])
        return Terms(terms)

    # From a reader's words to terms.

    def slots_in(self, text: str, searched: bool) -> Terms:
        """`searched` is for what only a search can hold, which settles a word that two slots share."""
        found = set()
        for meanings in self._scan(text):
            named = [one for one in meanings if one.kind == "slot"]
            if named:
                found.add(self.names[self._choose(named, "", searched).slot])
            elif all(one.kind != "filler" for one in meanings):
                found.add(f"“{meanings[0].text}”")
        return Terms(found)

    def terms_in(self, text: str, searched: bool = False, anchors: int = MOST_ANCHORS) -> Terms:
        if not (anchors and (relation := _RELATION.search(text))):
            return self._plain_terms_in(text, searched)
        anchor, rest = _anchor_and_rest(text[relation.end() :])
        related = _related(relation[1].lower(), self.terms_in(anchor, searched, anchors - 1))
        return self.terms_in(f"{text[: relation.start()]}, {rest}", searched, anchors - 1) | {related}

    def _plain_terms_in(self, text: str, searched: bool) -> Terms:
        terms: set[str] = set()
        named, valued = set[str](), set[str]()
        slot, operator = "", "is"
        for meanings in self._scan(text):
            meaning = self._choose(meanings, slot, searched)
            number = next((one.text for one in meanings if one.kind == "unknown" and _NUMBER.fullmatch(one.text)), None)
            if number and slot and operator != "not" and self.domain.slots[slot].kind == "number":
                bound = {"slot": slot, "operator": operator, "value": float(number.replace(",", ""))}
                terms |= self.of_value(Constraint.model_validate(bound))
                valued.add(slot)
                operator = "is"
            elif meaning.kind in ("slot", "unit"):
                slot = meaning.slot
                named.add(slot)
            elif meaning.kind == "bound":
                operator = meaning.text
            elif meaning.kind == "value" and operator == "not":
                terms.add(_negated(meaning.text))
                valued.add(meaning.slot)
                operator = "is"
            elif meaning.kind != "filler":
                terms.add(f"“{meaning.text}”" if meaning.kind == "unknown" else meaning.text)
                valued.add(meaning.slot)
                if meaning.kind == "plural":
                    terms.add(COUNTS[None])
        dangling = [self.names[name] for name in named - valued] + [operator] * (operator != "is")
        return Terms(terms | {f"“{word}”" for word in dangling})

    def _scan(self, text: str) -> Iterator[list[_Meaning]]:
        """The meanings of each longest known phrase, or of a word that is none."""
        tokens, start = _tokens(text), 0
        while start < len(tokens):
            ends = range(min(len(tokens), start + self._longest), start, -1)
            end = next((end for end in ends if tokens[start:end] in self._meanings), start + 1)
            unknown = [_Meaning("unknown", tokens[start])] if end == start + 1 else []
            yield self._meanings.get(tokens[start:end], []) + unknown
            start = end

    def _choose(self, meanings: list[_Meaning], named: str, searched: bool) -> _Meaning:
        """A value of the slot just named; or else the first meaning that can stand there."""
        usable = [one for one in meanings if not (searched and one.slot and not self.domain.slots[one.slot].searchable)]
        own = [one for one in usable if one.slot == named and one.kind in ("value", "plural", "unit")]
        return (own or usable or meanings)[0]

    # The words.

    def _valued(self, slot: str, value: str) -> str:
        return f"{self.names[slot]} = {value}"

    def _on(self, fixture: str, at: str | None) -> str:
        return " ".join(filter(None, ("on the", at, self.domain.grammar.fixtures[fixture].words[0])))

    def _near(self, landmark: str) -> str:
        return f"near the {self.domain.grammar.fixtures[landmark].words[0]}"

    def _values_of(self, name: str) -> list[str]:
        slot = self.domain.slots[name]
        held = (item.attributes.get(name) for item in self.domain.items.values())
        words = {
            word
            for value in held
            for word in (value if isinstance(value, tuple) else (value,))
            if isinstance(word, str)
        }
        shades = {word.split()[-1] for word in words} if slot.shades else set()
        return sorted({*words, *shades, *slot.values, *slot.grades})

    def _domain_words(self) -> Iterator[tuple[str, _Meaning]]:
        """Where two have the same words, the earlier is the likelier."""
        slots = self.domain.slots
        for name, slot in slots.items():
            yield from ((words, _Meaning("slot", words, name)) for words in (self.names[name], *slot.words, name))
        for name in sorted(slots, key=lambda name: (name != self.domain.noun, not slots[name].visible)):
            slot = slots[name]
            for value in self.values[name]:
                term, said = (
                    self._valued(name, value),
                    slot.grades[value].words if value in slot.grades else slot.words_for(value),
                )
                yield from (
                    (words, _Meaning("value", term, name)) for words in (value, *said, *slot.words_after(value))
                )
                if name == self.domain.noun:
                    yield from ((words, _Meaning("plural", term, name)) for words in slot.plurals_for(value))
        yield from ((cue, _Meaning("slot", cue, name)) for name in slots for cue in self.domain.cues(name))
        for name, slot in slots.items():
            yield from ((words, _Meaning("slot", words, name)) for words in map(regular_plural, slot.words))
            for sense in get_args(Sense):
                conclusion = _Meaning("term", self.of_conclusion(name, sense), name)
                yield from ((f"{sense} {words}", conclusion) for words in (self.names[name], *slot.words))
            if slot.unit:
                yield slot.unit, _Meaning("unit", slot.unit, name)

    def _general_words(self) -> Iterator[tuple[str, _Meaning]]:
        counted = (f"{ORDINALS[rank]} from the {end}" for rank in (2, 3) for end in ENDS)
        tables = (COUNTS, ORDINALS, SIDES, ZONES, TIERS, ENDS, HISTORIES, RECIPIENTS)
        phrases = {term: term for term in (*counted, *(term for table in tables for term in table.values()))}
        phrases |= {f"for {owner} {one}": term for one, term in RECIPIENTS.items() for owner in ("a", "my")}
        for words, term in (*phrases.items(), *self._places(), *_OTHER_WORDS.items()):
            yield words, _Meaning("term", term)
        yield from ((words, _Meaning("bound", operator)) for words, operator in BOUNDS.items())
        yield from ((word, _Meaning("filler", word)) for word in (*_FILLERS.split(), *",;()"))

    def _places(self) -> Iterable[tuple[str, str]]:
        for kind, said in self.domain.grammar.fixtures.items():
            for words in said.words:
                yield from ((f"{near} {words}", self._near(kind)) for near in ("near", "by"))
                for at in (None, *_FIXTURE_PLACES):
                    yield from ((f"{on} {at or ''} {words}", self._on(kind, at)) for on in ("on", said.preposition, ""))


_latest: dict[str, Vocabulary] = {}


def vocabulary_of(domain: Domain) -> Vocabulary:
    if domain.name not in _latest or _latest[domain.name].domain is not domain:
        _latest[domain.name] = Vocabulary(domain)
    return _latest[domain.name]


def _anchor_and_rest(text: str) -> tuple[str, str]:
    """An anchor ends with its bracket or, if it has none, at a comma."""
    depth = 0
    for place, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if depth <= 0 and character in "),;":
            return text[:place], text[place + 1 :]
    return text, ""


def _negated(value: str) -> str:
    return value.replace(" = ", " = not ", 1)


def _related(relation: str, anchor: Terms) -> str:
    return f"{relation} ({', '.join(sorted(anchor)) or 'it'})"
