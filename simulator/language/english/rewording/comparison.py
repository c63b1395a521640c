"""The comparison of one rewording with its original, from its parts."""

from collections.abc import Iterator

from ontology.dialog import Mention, SlotName, SlotValue, Span, Utterance
from simulator.dialog.replay import Moment
from simulator.language.english.reading.cues import Cue, Reading
from simulator.language.english.reading.lexicon import Lexicon, Sense
from simulator.language.english.reading.phrases import phrases_of
from simulator.language.english.reading.values import Said, find_value
from simulator.language.english.reading.words import WORDS
from simulator.language.english.rewording.additions import Additions
from simulator.language.english.rewording.copying import is_near_copy
from simulator.language.english.rewording.facts import find_facts
from simulator.language.english.rewording.mentions import MentionFinder
from simulator.language.english.rewording.purpose import added_name_faults, find_name, purpose_faults
from simulator.language.english.writing.agreement import listed
from simulator.language.english.writing.glosses import instruction, purpose, value_words
from simulator.language.interface import Comparison

NEAR_COPY = "This is too close to the original: say it in your own words."
OWN_WORDS = "In your own words"
NOTHING_ADDED = "Nothing added"


def compare(moment: Moment, text: str, lexicon: Lexicon) -> Comparison:
    utterance = moment.utterance
    found = _Comparison(moment, Reading(text, lexicon, utterance), Reading(utterance.text, lexicon, utterance))
    return Comparison([(label, list(faults)) for label, faults in found.checklist()], found.relabelled(text))


class _Comparison:
    def __init__(self, moment: Moment, reading: Reading, original: Reading) -> None:
        self.moment, self.reading, self.original = moment, reading, original
        self.utterance = moment.utterance
        self.phrases = phrases_of(reading)
        self.finder = MentionFinder(moment, reading, self.phrases)
        self.values = self._find_values()
        self.names = {
            name: find_name(name, reading, moment) for name in (*self.utterance.requested, *self.utterance.dropped)
        }
        self.used = {cue for found in self.finder.found for cue in found.used}
        self.used |= {cue for said in self.values for cue in said.cues} | set(filter(None, self.names.values()))

    def _find_values(self) -> list[Said]:
        found, reading = self.finder.found, self.reading
        describing = {cue for one in found for cue in one.used}
        owned = {cue for phrase in self.phrases if phrase.owned for cue in phrase.tight}
        free = [cue for cue in reading.cues if cue not in describing and cue not in owned]
        facts = find_facts([value for value in self.utterance.values if value.objects], self.finder, free)
        if self.moment.speaker == "user":  # what stands before a mention's noun describes it, and is no wish
            named = [
                p for p in self.phrases if p.determiner in WORDS["definite"] and any(map(reading.is_noun, p.tight))
            ]
            described = [one.phrases[0] for one in found if one.phrases] + (named if found else [])
            free = [cue for cue in free if not any(cue in phrase.tight for phrase in described)]
        else:  # "the red lamp on the left" also repeats that a red lamp was wanted
            free += [cue for cue in reading.cues if cue in describing]
        items = [self.moment.domain.items[seen.item] for seen in self.moment.ground.in_view.view.objects]
        wishes = [
            find_value(value, free, reading, [item.attributes.get(value.slot) for item in items])
            for value in self.utterance.values
            if not value.objects
        ]
        by_label = {said.value: said for said in (*facts, *wishes)}
        return [by_label[value] for value in self.utterance.values]

    def checklist(self) -> Iterator[tuple[str, Iterator[str] | list[str]]]:
        moment, reading, slots = self.moment, self.reading, self.moment.domain.slots
        for found in self.finder.found:
            said = self._quoted(found.mention)
            yield said, [f"For {said}, keep {listed(found.missing)}."] if found.missing else []
        for value in self.values:
            yield self._value_item(value)
        for name, cue in self.names.items():
            word = slots[name.slot].words[0]
            label = f"The {word} no longer matters" if name in self.utterance.dropped else f"About the {word}"
            yield label, [] if cue else [instruction(moment.domain, name, self.utterance)]
        labelled = {cue.start for cue in self.used} | {one.phrases[0].start for one in self.finder.found if one.phrases}
        yield (
            purpose(moment.turn, moment.speaker).rstrip("."),
            purpose_faults(moment, reading, self.original, labelled),
        )
        additions = Additions(self.finder, self.phrases, self.used, self._scenery())
        yield NOTHING_ADDED, [*additions.faults(), *added_name_faults(moment, reading, self.original)]
        copied = is_near_copy(reading.text, self.utterance)
        yield OWN_WORDS, [NEAR_COPY] if copied else []

    def _value_item(self, said: Said) -> tuple[str, list[str]]:
        value = said.value
        slot = self.moment.domain.slots[value.slot]
        owners = [one for one in self.utterance.mentions if one.role == "target" and one.objects == value.objects]
        whose = f" of {self._quoted(owners[0])}" if owners and len(self.utterance.objects) > len(value.objects) else ""
        what, words = f"{slot.words[0]}{whose}", value_words(value, slot)
        faults = {
            "": [],
            "missing": [f"Keep the {what}: {words}."],
            "misplaced": [f"Make clear that {words} is the {what}."],
            "bound": [f"Keep the {what} exactly: {words}."],
        }
        return f"{what[0].upper()}{what[1:]}: {words}", faults[said.fault]

    def _quoted(self, mention: Mention) -> str:
        return f"“{self.utterance.text[slice(*mention.span)]}”" if mention.span else "the item"

    def _scenery(self) -> set[Sense]:
        spans = [label.span for label in self.utterance.labels if label.span]
        starts = {cue: self.original.tokens[cue.end - 1].start for cue in self.original.cues if not cue.everyday}
        return {s for cue, start in starts.items() if not any(a <= start < b for a, b in spans) for s in cue.senses}

    def relabelled(self, text: str) -> Utterance:
        def span(cues: list[Cue]) -> Span | None:
            return self.reading.span(min(cue.start for cue in cues), max(cue.end for cue in cues)) if cues else None

        def names(labels: tuple[SlotName, ...]) -> tuple[SlotName, ...]:
            return tuple(
                SlotName(slot=name.slot, span=span([cue] if (cue := self.names[name]) else [])) for name in labels
            )

        values: list[SlotValue] = [
            said.value.model_copy(update={"span": None if said.fault else span(said.cues)}) for said in self.values
        ]
        mentions = [found.mention.model_copy(update={"span": self.finder.span(found)}) for found in self.finder.found]
        update = {"text": text, "mentions": tuple(mentions), "values": tuple(values), "families": ()}
        update["conclusions"] = tuple(one.model_copy(update={"span": None}) for one in self.utterance.conclusions)
        update |= {"requested": names(self.utterance.requested), "dropped": names(self.utterance.dropped)}
        return self.utterance.model_copy(update=update)
