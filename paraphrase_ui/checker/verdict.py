"""The check of one reworded utterance, from its parts."""

from collections.abc import Iterator, Mapping

from ontology.dialog import Dialog, Mention, SlotName, SlotValue, Span, Utterance
from ontology.domain import Domain
from ontology.records import Record
from ontology.view import View
from paraphrase_ui.characters import has_invisible_characters
from paraphrase_ui.checker.additions import Additions
from paraphrase_ui.checker.copying import is_near_copy
from paraphrase_ui.checker.english import WORDS
from paraphrase_ui.checker.facts import find_facts
from paraphrase_ui.checker.lexicon import Sense, lexicon_of
from paraphrase_ui.checker.mentions import MentionFinder
from paraphrase_ui.checker.phrases import phrases_of
from paraphrase_ui.checker.purpose import added_name_faults, find_name, purpose_faults
from paraphrase_ui.checker.reading import Cue, Reading
from paraphrase_ui.checker.setting import Setting, settings_of
from paraphrase_ui.checker.values import Said, find_value
from paraphrase_ui.plain_words import Speaker, purpose, value_words
from simulator.english import listed

LONGEST_TEXT = 500  # characters, or twice the original if that is more
NEAR_COPY = "This is too close to the original: say it in your own words."
OWN_WORDS = "In your own words"
NOTHING_ADDED = "Nothing added"


class Kept(Record):
    label: str
    ok: bool


class Verdict(Record):
    accepted: bool
    problems: tuple[str, ...]
    kept: tuple[Kept, ...]
    utterance: Utterance


class Checker:
    """Checks rewordings of one dialog's utterances."""

    def __init__(self, dialog: Dialog, views: Mapping[str, View], domain: Domain) -> None:
        self._lexicon = lexicon_of(domain)
        self._settings = list(settings_of(dialog, views, domain))

    def check(self, turn: int, speaker: Speaker, text: str) -> Verdict:
        setting = self._settings[2 * turn + (speaker == "assistant")]
        descriptions = [mention.description for mention in setting.utterance.mentions]
        places = {kind for one in descriptions for kind in (one.fixture, one.landmark) if kind}
        refusal = _refusal(text, setting.utterance)
        original = Reading(setting.utterance.text, self._lexicon, places)
        comparison = _Comparison(setting, Reading("" if refusal else text, self._lexicon, places), original)
        items = [(label, list(faults)) for label, faults in comparison.checklist()]
        problems = (refusal,) if refusal else tuple(dict.fromkeys(fault for _, faults in items for fault in faults))
        return Verdict(
            accepted=not problems,
            problems=problems,
            kept=tuple(Kept(label=label, ok=not (refusal or faults)) for label, faults in items),
            utterance=comparison.relabelled(text),
        )


def _refusal(text: str, original: Utterance) -> str:
    limit = max(LONGEST_TEXT, 2 * len(original.text))
    if len(text) > limit:
        return f"Keep it to {limit} characters."
    if not any(char.isalnum() for char in text):
        return "Write your version of this line."
    if has_invisible_characters(text):
        return "Remove the invisible characters: type the line instead of pasting it."
    return ""


class _Comparison:
    def __init__(self, setting: Setting, reading: Reading, original: Reading) -> None:
        self.setting, self.reading, self.original = setting, reading, original
        self.utterance = setting.utterance
        self.phrases = phrases_of(reading)
        self.finder = MentionFinder(setting, reading, self.phrases)
        self.values = self._find_values()
        self.names = {
            name: find_name(name, reading, setting) for name in (*self.utterance.requested, *self.utterance.dropped)
        }
        self.used = {cue for found in self.finder.found for cue in found.used}
        self.used |= {cue for said in self.values for cue in said.cues} | set(filter(None, self.names.values()))

    def _find_values(self) -> list[Said]:
        found, reading = self.finder.found, self.reading
        describing = {cue for one in found for cue in one.used}
        owned = {cue for phrase in self.phrases if phrase.owned for cue in phrase.tight}
        free = [cue for cue in reading.cues if cue not in describing and cue not in owned]
        facts = find_facts([value for value in self.utterance.values if value.objects], self.finder, free)
        if self.setting.speaker == "user":  # what stands before a mention's noun describes it, and is no wish
            named = [
                p for p in self.phrases if p.determiner in WORDS["definite"] and any(map(reading.is_noun, p.tight))
            ]
            described = [one.phrases[0] for one in found if one.phrases] + (named if found else [])
            free = [cue for cue in free if not any(cue in phrase.tight for phrase in described)]
        else:  # "the red lamp on the left" also repeats that a red lamp was wanted
            free += [cue for cue in reading.cues if cue in describing]
        items = [self.setting.domain.items[seen.item] for seen in self.setting.ground.sight.view.objects]
        wishes = [
            find_value(value, free, reading, [item.attributes.get(value.slot) for item in items])
            for value in self.utterance.values
            if not value.objects
        ]
        by_label = {said.value: said for said in (*facts, *wishes)}
        return [by_label[value] for value in self.utterance.values]

    def checklist(self) -> Iterator[tuple[str, Iterator[str] | list[str]]]:
        setting, reading, slots = self.setting, self.reading, self.setting.domain.slots
        for found in self.finder.found:
            said = self._quoted(found.mention)
            yield said, [f"For {said}, keep {listed(found.missing)}."] if found.missing else []
        for value in self.values:
            yield self._value_item(value)
        for name, cue in self.names.items():
            word = slots[name.slot].words[0]
            if name in self.utterance.dropped:
                yield f"The {word} no longer matters", [] if cue else [f"Say that the {word} no longer matters."]
            else:
                yield f"About the {word}", [] if cue else [f"Make clear that this is about the {word}."]
        labelled = {cue.start for cue in self.used} | {one.phrases[0].start for one in self.finder.found if one.phrases}
        yield (
            purpose(setting.turn, setting.speaker).rstrip("."),
            purpose_faults(setting, reading, self.original, labelled),
        )
        additions = Additions(self.finder, self.phrases, self.used, self._scenery())
        yield NOTHING_ADDED, [*additions.faults(), *added_name_faults(setting, reading, self.original)]
        copied = is_near_copy(reading.text, self.utterance)
        yield OWN_WORDS, [NEAR_COPY] if copied else []

    def _value_item(self, said: Said) -> tuple[str, list[str]]:
        value = said.value
        slot = self.setting.domain.slots[value.slot]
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
        update |= {"requested": names(self.utterance.requested), "dropped": names(self.utterance.dropped)}
        return self.utterance.model_copy(update=update)
