"""The labelled pieces of one utterance: mentions, values and slot names, each marked so that its span is known."""

from collections.abc import Callable, Sequence
from math import floor
from operator import itemgetter
from typing import Any, Literal, get_args

from msgspec.structs import force_setattr

from ontology.description import Description
from ontology.dialog import Conclusion, Label, Mention, SlotName, SlotValue, Speaker, Utterance
from ontology.domain import FixtureKind
from ontology.flow import Inference, Move, Reference
from ontology.light import light
from ontology.records import InputError
from ontology.slots import Attribute, Constraint
from simulator.draws import Choice
from simulator.language.english.writing.agreement import (
    NUMBERS,
    ORDINALS,
    Noun,
    finish,
    listed,
    mark,
    noun_phrase,
    unmarked,
    with_article,
)
from simulator.language.english.writing.slot_words import DomainWords, SlotWords
from simulator.language.grammar import Expander

Role = Literal["target", "anchor", "option"]
Part = Literal["mentions", "values", "requested", "dropped", "conclusions"]  # of an utterance
LATE_WORDS = {
    "with": 1,
    "at": 1,
    "for": 2,
    "to": 2,
    "under": 2,
    "priced": 2,
    "that": 3,
}  # the order of what follows a noun
DEMONSTRATIVES = {False: ("that", "this"), True: ("those", "these")}
BEFORE_THE_NOUN, NAME_BEFORE_THE_NOUN = 0.6, 0.25  # for a value that can also follow it
POINTS = 0.2  # how often a mention starts with "that" or "those"

_Mention, _Value, _Name = light(Mention), light(SlotValue), light(SlotName)
_Conclusion, _Utterance = light(Conclusion), light(Utterance)
_NO_PARTS = dict.fromkeys(get_args(Part), ())
_order_after_noun = itemgetter(0, 1)


class Phrasing:
    """What was misheard is worded with the choices made for what was said, so that only the slips differ."""

    def __init__(self, domain: DomainWords, expander: Expander, who: Speaker, heard: Sequence[Constraint] = ()) -> None:
        self.domain, self.slots, self.who = domain, domain.slots, who
        self.expander, self.random, self._heard = expander, expander.random, heard
        self._labels: list[tuple[Part, Any]] = []  # they get their spans last
        self.between_labels = ""  # the rest of the finished text

    def choose(self, words: Sequence[Choice]) -> Choice:
        return words[0] if len(words) == 1 else words[floor(self.random() * len(words))]

    def _word(self, words_for: Callable[[str], Sequence[str]], said: str, heard: str) -> str:
        word = self.choose(words_for(said))
        return word if heard == said else words_for(heard)[0]

    def _mark(self, words: str, part: Part, label: Label | Conclusion) -> str:
        self._labels.append((part, label))
        return mark(words, len(self._labels) - 1)

    def own_rule(self, rule: str, slot: str) -> str:
        """The slot's own version of a rule, or "" if the grammar has none."""
        return self.slots[slot].own_rules.get(rule, "")

    def rule_for(self, rule: str, slot: str) -> str:
        """The slot's own version of a rule, or else the one for slots of its kind, or else ""."""
        return self.slots[slot].rules.get(rule, "")

    def small_talk(self, rule: str, search: Sequence[Constraint]) -> str:
        """The version of a rule for the search's wish, or else for another of its values, or else ""."""
        found = ""
        for wanted in search:
            version = f"{rule}.{wanted.slot}.{wanted.value}"
            if version in self.expander.rules and (not found or self.slots[wanted.slot].is_a_wish):
                found = version
        return found

    def names(self, slot: str) -> dict[str, str]:
        return self.choose(self.slots[slot].names)

    def _wrap(self, rule: str, inner: str, mirrored: bool = False, **variables: str) -> str:
        if not mirrored:
            variables["inner"] = inner
            return self.expander.say(f"mention.{rule}", variables)
        # Only the rule's own side changes, and not one in the words that it wraps.
        frame = self._wrap(rule, "\0", False, **variables | {"anchor": "\1"})
        frame = frame.replace("left", "right") if "left" in rule else frame.replace("right", "left")
        return frame.replace("\0", inner).replace("\1", variables.get("anchor", ""))

    def mentions(self, references: Sequence[Reference], role: Role = "target", joiner: str = "and") -> Noun:
        return joined([self.mention(reference, role=role) for reference in references], joiner)

    def mention(self, reference: Reference, heard: Reference | None = None, role: Role = "target") -> Noun:
        heard = heard or reference
        description, noun = heard.description, None
        for name, value in description.look:
            if name == self.domain.noun:
                noun = value
        pair_noun = noun in self.domain.pairs
        plural = description.count != 1 or (pair_noun and not description.rank)
        if description.history == "pronoun":
            plural = plural or description.pair
            words, subject = ("them", "they") if plural else ("it", "it")
        elif description.pointing:
            form = "pair" if description.pair else NUMBERS[description.count] if description.count else "some"
            words = subject = self.expander.say(f"mention.pointing.{form}", {})
        else:
            determiner = self._determiner(description, role, plural)
            words = subject = f"{determiner} {self._described(reference, heard, pair_noun, role, plural)}"
        label = _Mention(
            kind=description.kind,
            role=role,
            span=None,
            description=description,
            objects=heard.objects,
            candidates=heard.candidates,
        )
        number = len(self._labels)
        marked, a = self._mark(words, "mentions", label), ""
        is_describable = noun and not (plural or description.rank or description.history or reference.anchor)
        if is_describable and self.who == "assistant":
            a = mark(with_article(words.partition(" ")[2]), number)
        as_subject = marked if subject is words else mark(subject, number)
        return noun_phrase(marked, plural, as_subject, len(reference.objects), a)

    def possessive(self, pronoun: Noun) -> str:
        """The possessive form, marked as the mention that was worded last."""
        number = max(number for number, (part, _) in enumerate(self._labels) if part == "mentions")
        return mark(pronoun.its, number)

    def _determiner(self, description: Description, role: Role, plural: bool) -> str:
        points = not description.rank and role == "target" and description.history != "other"
        points = points and self.random() < POINTS
        words = self.choose(DEMONSTRATIVES[plural][: 1 + (self.who == "assistant")]) if points else "the"
        if description.rank and not description.end:
            return f"{words} {ORDINALS[description.rank]}"
        return f"{words} {NUMBERS[description.count]}" if description.count and description.count > 1 else words

    def _described(self, said: Reference, taken_for: Reference, pair_noun: bool, role: Role, plural: bool) -> str:
        description, heard = said.description, taken_for.description
        words, be = self._core(description, heard, pair_noun), "are" if plural or description.pair else "is"
        if description.says_where:
            words = self._located(words, description, heard)
        if description.relation and said.anchor:
            # Without "that is", the relation could belong to the target instead.
            words = self._wrap("linked", words, be=be) if role == "anchor" else words
            anchor = self.mention(said.anchor, taken_for.anchor, "anchor").text
            words = self._wrap(description.relation, words, heard.relation != description.relation, anchor=anchor)
        if description.without:
            trait = self.choose(self.slots[description.without[0]].words_for(description.without[1]))
            one = "ones" if plural else "pair" if description.pair else "one"
            return self._wrap("without.other" if description.history else "without", words, be=be, trait=trait, one=one)
        return self._wrap(f"{description.history}.{self.who}", words) if description.history else words

    def _located(self, words: str, description: Description, heard: Description) -> str:
        kinds = self.domain.fixtures
        if description.end and description.rank:
            rule = f"{'first' if description.rank == 1 else 'later'}.{description.end}"
            shopper = "me" if self.who == "user" else "you"
            words = self._wrap(
                rule, words, heard.end != description.end, nth=ORDINALS[description.rank], shopper=shopper
            )
        if description.pose:
            words = self._wrap(f"pose.{description.pose}", words)
        edge = None if description.fixture or description.landmark else description.tier or description.zone
        if edge and description.side in ("left", "right"):
            return self._wrap(f"corner.{edge}", words, side=str(heard.side))
        if description.fixture:
            words = self._on_fixture(words, kinds[description.fixture], description, heard)
        elif description.tier:
            words = self._wrap(f"tier.{description.tier}", words)
        if description.landmark:
            words = self._wrap("landmark", words, landmark=self.choose(kinds[description.landmark].words))
        if description.zone:
            words = self._wrap(f"zone.{description.zone}", words)
        if description.side:
            words = self._wrap(f"side.{description.side}", words, heard.side != description.side)
        return words

    def _on_fixture(self, words: str, kind: FixtureKind, description: Description, heard: Description) -> str:
        fixture = self.choose(kind.words)
        if description.at:
            fixture = self._wrap(f"at.{description.at}", fixture, heard.at != description.at)
        if not description.tier:
            return self._wrap("fixture", words, on=kind.preposition, fixture=fixture)
        tier = kind.tier if kind.tier != "row" and not description.at else f"row of the {fixture}"
        return self._wrap(f"tier.{description.tier}.fixture", words, tier=tier)

    def _core(self, description: Description, heard: Description, pair_noun: bool) -> str:
        several = description.count != 1
        head = "ones" if several else "pair" if description.pair else "one"
        adjectives, latest = "", None
        for place, (name, value) in enumerate(description.look):
            slot, heard_value = self.slots[name], heard.look[place][1]
            if name == self.domain.noun:
                head = self._word(slot.plurals_for if several else slot.words_for, value, heard_value)
            else:
                word = self._word(slot.words_for, value, heard_value)
                adjectives, latest = f"{adjectives}and {word} " if name == latest else f"{adjectives}{word} ", name
        if pair_noun and (several or description.rank):
            return f"{'pairs' if several else 'pair'} of {adjectives}{head}"
        return adjectives + head

    def slot_name(self, name: str, part: Part = "requested", words: str = "") -> str:
        return self._mark(words or self.choose(self.slots[name].words), part, _Name(slot=name, span=None))

    def fact(self, name: str, value: Attribute, objects: tuple[int, ...]) -> str:
        slot = self.slots[name]
        if isinstance(value, float):
            words = slot.amount(value)
        elif isinstance(value, str):
            words = slot.words_for(value)[0]
        else:
            words = listed([slot.words_for(part)[0] for part in value])
        return self._mark(words, "values", _Value(slot=name, value=value, span=None, objects=objects))

    def conclusion(self, inference: Inference, variables: dict[str, Any]) -> str:
        name, rule = inference.slot, f"verdict.{inference.sense}"
        words = self.expander.say(self.own_rule(rule, name) or rule, variables | self.names(name))
        label = _Conclusion(slot=name, sense=inference.sense, objects=inference.objects, span=None)
        return self._mark(words, "conclusions", label)

    def value(self, constraint: Constraint, plural: bool = False, after: bool = False) -> str:
        name, operator, value = constraint.slot, constraint.operator, constraint.value
        slot = self.slots[name]
        if isinstance(value, float):
            words = self.expander.say(f"bound.{operator}", {"amount": slot.amount(value)})
        elif operator == "grade":
            words = self.choose(slot.words_after(value) if after else slot.slot.grades[value].words)
        else:
            said = value
            for heard in self._heard:
                value = str(heard.value) if heard.slot == name else value
            words_for = slot.words_after if after else slot.plurals_for if plural else slot.words_for
            words = self._word(words_for, said, value)
        return self._mark(words, "values", _Value(slot=name, operator=operator, value=value, span=None))

    def _before(self, constraint: Constraint, slot: SlotWords, is_only_trait: bool) -> str:
        """Its words if they come before the noun this time, or else ""."""
        value = constraint.value
        if isinstance(value, float) or slot.is_a_wish:
            return ""
        if rule := slot.own_rules.get("before"):
            named = is_only_trait and self.random() < NAME_BEFORE_THE_NOUN
            return self.expander.say(rule, {"value": self.value(constraint)}) if named else ""
        is_a_value = constraint.operator == "is"
        if is_a_value and not slot.is_adjective(value):
            return ""
        # A value with words of its own is an adjective and nothing else: "wooden", never "in wooden".
        may_follow = (is_a_value and "want" in slot.own_rules and value not in slot.slot.values) or slot.words_after(
            value
        )
        return self.value(constraint) if not may_follow or self.random() < BEFORE_THE_NOUN else ""

    def _after(self, constraint: Constraint, slot: SlotWords) -> tuple[int, bool, str]:
        """Its words after the noun, behind the keys that put such words in order."""
        if slot.is_a_wish or slot.words_after(constraint.value):
            words = self.value(constraint, after=not slot.is_a_wish)
        else:
            variables = {"value": self.value(constraint), **self.choose(slot.names)}
            words = self.expander.say(slot.rules.get("want", ""), variables)
        if slot.visible:  # the words of a look decide nothing, since they may be misheard
            return 0 if slot.slot.shades else LATE_WORDS["with"], True, words
        return LATE_WORDS.get(unmarked(words).split()[0], 0), not slot.is_a_wish, words

    def _traits(self, traits: list[Constraint], has_noun: bool) -> tuple[list[str], str]:
        """The words before the noun, and those after it."""
        if len(traits) > 1:
            traits.sort(key=self._spoken_order)
        before: list[str] = []
        after = []
        for constraint in traits:
            slot = self.slots[constraint.slot]
            # One opinion before the noun is enough: not "a cheap top-rated lamp".
            crowded = before and constraint.operator == "grade" and slot.words_after(constraint.value)
            if not crowded and (words := self._before(constraint, slot, has_noun and len(traits) == 1)):
                before.append(words)
            else:
                after.append(self._after(constraint, slot))
        tail, latest = "", None
        for rank, _, words in sorted(after, key=_order_after_noun):
            tail, latest = f"{tail} and {words}" if rank == latest == LATE_WORDS["with"] else f"{tail} {words}", rank
        return before, tail.strip()

    def _spoken_order(self, constraint: Constraint) -> tuple[int, int]:
        slot = self.slots[constraint.slot]
        return slot.order_of_grade if constraint.operator == "grade" else slot.order

    def search(self, constraints: Sequence[Constraint], topic: str | None = None) -> dict[str, Any]:
        """A search as the noun phrases that templates choose from. `topic` is what it is for, if it has no noun."""
        noun, others = None, []
        for wanted in constraints:
            if noun is None and wanted.slot == self.domain.noun:
                noun = wanted
            else:
                others.append(wanted)
        before, tail = self._traits(others, noun is not None) if others else ([], "")
        traits = f"{listed(before)} {tail}".strip() if before else tail
        pair = (topic if noun is None else noun.value) in self.domain.pairs
        one, many = ("pair", "pairs") if pair else ("one", self.choose(("ones", "ones", "options", "items")))
        if noun:
            one, many = self.value(noun), self.value(noun, plural=True)
        adjectives = " ".join(before)
        single = f"{adjectives} {one} {tail}".strip()
        if noun and pair:
            a_thing = noun_phrase(f"{self.choose(('a pair of', 'some'))} {single}", True)
        elif noun or topic:
            a_thing = noun_phrase(with_article(single) if noun or before or pair else single, False)
        else:
            a_thing, many = noun_phrase(f"something {traits}", False), self.choose(("items", "options", "things"))
        return {
            "a_thing": a_thing,
            "things": f"{adjectives} {many} {tail}".strip(),
            "traits": traits,
            "that_is": f"that's {traits}" if before else traits,
            "that_are": f"that are {traits}" if before else traits,
            "bare": not tail,
        }

    def utterance(self, move: Move, rule: str, draft: str) -> Utterance:
        """A light one."""
        text, spans, self.between_labels = finish(draft)
        objects: tuple[int, ...] = ()
        parts: dict[str, Any] = _NO_PARTS.copy()
        for number, span in spans.items():
            part, label = self._labels[number]
            force_setattr(label, "span", span)
            parts[part] += (label,)
            if part == "mentions" and label.role == "target":
                objects += label.objects
        families = tuple(sorted(self.expander.families))
        said = _Utterance(intent=move.intent, text=text, objects=objects, families=families, **parts)
        if objects != move.objects or (self.who == "user" and not _says_all(move, said)):
            raise InputError(f'a template of phrase rule "{rule}" leaves out or reorders part of it: {text!r}')
        return said


def joined(nouns: Sequence[Noun], joiner: str = "and") -> Noun:
    if len(nouns) == 1:
        return nouns[0]
    first, rest = nouns[0], joined(nouns[1:], joiner)
    link = f" {joiner} " if len(nouns) == 2 else ", "
    text, subject, a = first.text + link + rest.text, first.subject + link + rest.subject, first.a + link + rest.a
    return noun_phrase(text, True, subject, first.size + rest.size, a)


def _says_all(move: Move, said: Utterance) -> bool:
    counts = (len(said.values), len(said.requested), len(said.dropped))
    return counts == (len(move.constraints), len(move.requested), len(move.dropped))
