"""The labelled pieces of one utterance: mentions, values and slot names, each marked so that its span is known."""

from collections.abc import Sequence
from typing import Any, Literal

from ontology.description import Description
from ontology.dialog import Speaker, Utterance
from ontology.domain import Domain
from ontology.flow import Move, Reference
from ontology.records import InputError
from ontology.slots import Attribute, Constraint, Slot
from ontology.spreadsheets.quantities import known_unit
from simulator.draws import any_of
from simulator.language.english.writing.agreement import NUMBERS, ORDINALS, Noun, finish, listed, mark, with_article
from simulator.language.grammar import Expander
from simulator.perception.appearance import is_adjective

Role = Literal["target", "anchor", "option"]
Label = Literal["mentions", "values", "requested", "dropped"]
SUPPLIES = ("data", "time", "term", "charge", "power")  # "16 GB of memory", but "a width of 2 m"
POINTS = 0.18  # how often a mention starts with "that" or "those"


class Phrasing:
    """What was misheard is worded with the choices made for what was said, so that only the slips differ."""

    def __init__(self, domain: Domain, expander: Expander, who: Speaker, heard: Sequence[Constraint] = ()) -> None:
        self.domain, self.expander, self.who = domain, expander, who
        self._heard_values = {constraint.slot: constraint.value for constraint in heard}
        self._labels: list[tuple[Label, dict[str, Any]]] = []

    def choose(self, words: Sequence[str]) -> str:
        return words[0] if len(words) == 1 else any_of(words, self.expander.rng)

    def _word(self, slot: Slot, said: str, heard: str, plural: bool = False) -> str:
        words_for = slot.plurals_for if plural else slot.words_for
        word = self.choose(words_for(said))
        return word if heard == said else words_for(heard)[0]

    def _mark(self, words: str, label: Label, fields: dict[str, Any]) -> str:
        self._labels.append((label, fields))
        return mark(words, len(self._labels) - 1)

    def own_rule(self, rule: str, slot: str) -> str:
        """The slot's own version of a rule, or "" if the grammar has none."""
        own = f"{rule}.{self.domain.phrases_name(slot)}"
        return own if self.expander.has(own) else ""

    def rule_for(self, rule: str, name: str) -> str:
        """The slot's own version of a rule, or else the one for slots of its kind, or else ""."""
        slot = self.domain.slots[name]
        unit = known_unit(slot.unit)
        general = f"{rule}.{'measure' if unit and unit.measure in SUPPLIES else slot.kind}"
        return self.own_rule(rule, name) or (general if self.expander.has(general) else "")

    def names(self, slot: str) -> dict[str, str]:
        name = self.choose(self.domain.slots[slot].words)
        return {"name": name, "a_name": with_article(name)}

    def _wrap(self, rule: str, inner: str, mirrored: bool = False, **variables: str) -> str:
        if not mirrored:
            return self.expander.say(f"mention.{rule}", {"inner": inner, **variables})
        # Only the rule's own side changes, and not one in the words that it wraps.
        frame = self._wrap(rule, "\0", False, **variables | {"anchor": "\1"})
        frame = frame.replace("left", "right") if "left" in rule else frame.replace("right", "left")
        return frame.replace("\0", inner).replace("\1", variables.get("anchor", ""))

    def mentions(self, references: Sequence[Reference], role: Role = "target", joiner: str = "and") -> Noun:
        return joined([self.mention(reference, role) for reference in references], joiner)

    def mention(self, reference: Reference, role: Role = "target", heard: Reference | None = None) -> Noun:
        heard = heard or reference
        description = heard.description
        noun_slot = self.domain.noun
        noun = dict(description.look).get(noun_slot)
        pair_noun = noun is not None and self.domain.slots[noun_slot].is_pair(noun)
        plural = description.count != 1 or (pair_noun and not description.rank)
        if description.history == "pronoun":
            plural = plural or description.pair
            words, subject = ("them", "they") if plural else ("it", "it")
        elif description.pointing:
            form = "pair" if description.pair else NUMBERS[description.count] if description.count else "some"
            words = subject = self.expander.say(f"mention.pointing.{form}", {})
        else:
            words = subject = (
                f"{self._determiner(description, role, plural)} {self._located(reference, heard, pair_noun)}"
            )
        fields = {
            "kind": description.kind,
            "role": role,
            "description": description,
            "objects": heard.objects,
            "candidates": heard.candidates,
        }
        marked = self._mark(words, "mentions", fields)
        as_subject = marked if subject == words else mark(subject, len(self._labels) - 1)
        return Noun(marked, plural, as_subject, len(reference.objects))

    def possessive(self, pronoun: Noun) -> str:
        """The possessive form, marked as the mention that was worded last."""
        number = max(number for number, (label, _) in enumerate(self._labels) if label == "mentions")
        return mark(pronoun.its, number)

    def _determiner(self, description: Description, role: Role, plural: bool) -> str:
        points = not description.rank and role == "target" and self.expander.rng.random() < POINTS
        words = ("those" if plural else "that") if points else "the"
        if description.rank and not description.end:
            return f"{words} {ORDINALS[description.rank]}"
        return f"{words} {NUMBERS[description.count]}" if description.count and description.count > 1 else words

    def _located(self, said: Reference, taken_for: Reference, pair_noun: bool) -> str:
        description, heard, kinds = said.description, taken_for.description, self.domain.grammar.fixtures
        words = self._core(description, heard, pair_noun)
        if description.end and description.rank:
            rule = f"{'first' if description.rank == 1 else 'later'}.{description.end}"
            shopper = "me" if self.who == "user" else "you"
            words = self._wrap(
                rule, words, heard.end != description.end, nth=ORDINALS[description.rank], shopper=shopper
            )
        if description.fixture:
            kind = kinds[description.fixture]
            words = self._wrap("fixture", words, on=kind.preposition, fixture=self.choose(kind.words))
        if description.landmark:
            words = self._wrap("landmark", words, landmark=self.choose(kinds[description.landmark].words))
        if description.side:
            words = self._wrap(f"side.{description.side}", words, heard.side != description.side)
        if description.relation and said.anchor:
            anchor = self.mention(said.anchor, "anchor", taken_for.anchor).text
            words = self._wrap(description.relation, words, heard.relation != description.relation, anchor=anchor)
        return self._wrap(f"{description.history}.{self.who}", words) if description.history else words

    def _core(self, description: Description, heard: Description, pair_noun: bool) -> str:
        several = description.count != 1
        head = "ones" if several else "pair" if description.pair else "one"
        adjectives: dict[str, list[str]] = {}
        for (name, value), (_, heard_value) in zip(description.look, heard.look, strict=True):
            slot = self.domain.slots[name]
            if name == self.domain.noun:
                head = self._word(slot, value, heard_value, several)
            else:
                adjectives.setdefault(name, []).append(self._word(slot, value, heard_value))
        words = " ".join([*map(listed, adjectives.values()), head])
        if pair_noun and (several or description.rank):
            return f"{'pairs' if several else 'pair'} of {words}"
        return words

    def slot_name(self, name: str, label: Label = "requested", words: str = "") -> str:
        return self._mark(words or self.choose(self.domain.slots[name].words), label, {"slot": name})

    def fact(self, name: str, value: Attribute, objects: tuple[int, ...]) -> str:
        slot = self.domain.slots[name]
        if isinstance(value, float):
            words = slot.amount(value)
        else:
            words = listed([slot.words_for(part)[0] for part in ((value,) if isinstance(value, str) else value)])
        return self._mark(words, "values", {"slot": name, "value": value, "objects": objects})

    def value(self, constraint: Constraint, plural: bool = False) -> str:
        slot, value = self.domain.slots[constraint.slot], constraint.value
        if isinstance(value, float):
            words = self.expander.say(f"bound.{constraint.operator}", {"amount": slot.amount(value)})
        elif constraint.operator == "grade":
            words = self.choose(slot.grades[value].words)
        else:
            said, value = value, self._heard_values.get(constraint.slot, value)
            words = self._word(slot, said, str(value), plural)
        return self._mark(words, "values", {"slot": constraint.slot, "operator": constraint.operator, "value": value})

    def _goes_before(self, constraint: Constraint) -> bool:
        if constraint.operator != "is":
            return constraint.operator == "grade"
        slot = self.domain.slots[constraint.slot]
        if not is_adjective(slot, str(constraint.value)):
            return False
        # A value with words of its own is an adjective and nothing else: "wooden", never "in wooden".
        either_way = constraint.value not in slot.values and self.own_rule("want", constraint.slot)
        return not either_way or self.expander.rng.random() < 0.65

    def _after(self, constraint: Constraint) -> str:
        variables = {"value": self.value(constraint), **self.names(constraint.slot)}
        return self.expander.say(self.rule_for("want", constraint.slot), variables)

    def search(self, constraints: Sequence[Constraint], pair: bool) -> dict[str, Any]:
        """A search as the noun phrases that templates choose from. `pair` is for constraints with no noun."""
        before, after, noun = [], [], None
        if len(constraints) > 1:
            order = list(self.domain.slots)
            constraints = sorted(constraints, key=lambda wanted: _adjective_order(wanted, order, self.domain))
        for constraint in constraints:
            if constraint.slot == self.domain.noun:
                noun = constraint
            elif self._goes_before(constraint):
                before.append(self.value(constraint))
            else:
                after.append(self._after(constraint))
        one, many = ("pair", "pairs") if pair else ("one", "ones")
        if noun:
            pair = self.domain.slots[noun.slot].is_pair(str(noun.value))
            one, many = self.value(noun), self.value(noun, plural=True)
        tail = _strung_together(after)
        single = " ".join([*before, one, tail]).strip()
        if noun and pair:
            a_thing = Noun(f"{self.choose(('a pair of', 'some'))} {single}", plural=True)
        else:
            a_thing = Noun(with_article(single) if noun or before or pair else single, plural=False)
        things = " ".join([*before, many, tail]).strip()
        traits = f"{listed(before)} {tail}".strip()
        that_is, that_are = (f"that is {traits}", f"that are {traits}") if before else (traits, traits)
        return {"a_thing": a_thing, "things": things, "traits": traits, "that_is": that_is, "that_are": that_are}

    def utterance(self, move: Move, rule: str, draft: str) -> Utterance:
        text, spans = finish(draft)
        said: tuple[int, ...] = ()
        parts: dict[str, Any] = {"intent": move.intent, "text": text, "families": sorted(self.expander.families)}
        for number, span in spans.items():
            label, fields = self._labels[number]
            fields["span"] = span
            parts.setdefault(label, []).append(fields)
            if label == "mentions" and fields["role"] == "target":
                said += fields["objects"]
        if said != move.objects or (self.who == "user" and not _says_all(move, parts)):
            raise InputError(f'a template of phrase rule "{rule}" leaves out or reorders part of it: {text!r}')
        return Utterance(objects=said, **parts)


def joined(nouns: Sequence[Noun], joiner: str = "and") -> Noun:
    if len(nouns) == 1:
        return nouns[0]
    text, subject = listed([noun.text for noun in nouns], joiner), listed([noun.subject for noun in nouns], joiner)
    return Noun(text, True, subject, sum([noun.size for noun in nouns]))


def _strung_together(phrases: list[str]) -> str:
    """Short phrases first, and one "with" for all that start with it."""
    if len(phrases) < 2:
        return "".join(phrases)
    having = [phrase.removeprefix("with ") for phrase in phrases if phrase.startswith("with ")]
    rest = [phrase for phrase in phrases if not phrase.startswith("with ")]
    if having:
        rest.append(f"with {listed(having)}")
    return listed(rest) if len(rest) > 2 else " ".join(rest)


def _adjective_order(constraint: Constraint, slots: list[str], domain: Domain) -> tuple[int, int]:
    """Opinion, then looks as in mentions, then the rest: "cheap striped blue cotton"."""
    place = slots.index(constraint.slot)
    if constraint.operator == "grade":
        return 0, place
    return (1, -place) if domain.slots[constraint.slot].visible else (2, place)


def _says_all(move: Move, parts: dict[str, Any]) -> bool:
    counts = (len(parts.get("values", ())), len(parts.get("requested", ())), len(parts.get("dropped", ())))
    return counts == (len(move.constraints), len(move.requested), len(move.dropped))
