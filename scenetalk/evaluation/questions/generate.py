"""Choosing a dialog's questions, one of each kind that it supports, and wording them."""

import difflib
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from ontology.description import Description
from ontology.dialog import Dialog
from ontology.domain import Domain, Grammar, read_phrases
from ontology.questions import KINDS, Answer, Kind, Passage, Question, question_id
from ontology.records import InputError
from ontology.streams import stream
from scenetalk.corpus.reader import Corpus
from scenetalk.evaluation.questions import about_searches, about_things
from scenetalk.evaluation.questions.probe import Name, Probe
from scenetalk.evaluation.questions.spans import Lost
from scenetalk.evaluation.questions.talk import Talk
from simulator.appearance import Appearance
from simulator.english import Noun, finish
from simulator.grammar import Speaker, Voice, check_templates
from simulator.market import Market
from simulator.moves import Reference
from simulator.phrasing import Phrasing

WORDING = Path(__file__).with_name("wording.toml")
ENOUGH_KINDS = 4
CACHED_VIEWS = 64


def read_wording(path: Path | None = None, domains: Iterable[Domain] = ()) -> Grammar:
    """The built-in wording, in which each rule of the file takes the place of the rule with its name."""
    rules = read_phrases(WORDING).rules
    own = read_phrases(path).rules if path else {}
    names = {rule.partition(".")[2] for rule in rules if rule.startswith(KINDS)}
    endings = {"", *(f".{domain.phrases_name(slot)}" for domain in domains for slot in domain.slots)}
    known = {*rules, *(f"{kind}.{name}{ending}" for kind in KINDS for name in names for ending in endings)}
    for rule in (rule for rule in own if rule not in known):
        close = difflib.get_close_matches(rule, known, n=1, cutoff=0)[0]
        raise InputError(f'{path}: rule "{rule}" words no question about this corpus; did you mean "{close}"?')
    check_templates(Grammar(rules=own), path)
    return Grammar(rules=rules | own)


class Questioner:
    """A dialog's questions depend on its words and labels, the wording and the seed, and on no other dialog."""

    def __init__(self, corpus: Corpus, wording: Grammar, seed: int) -> None:
        self.corpus, self.voice, self.seed = corpus, Voice(wording, {}), seed
        self._markets = {name: Market(domain) for name, domain in corpus.domains.items()}
        self._appearance = lru_cache(CACHED_VIEWS)(self._appearance_in)
        self._shop_voice = cache(self._voice_of)

    def passage(self, dialog: Dialog) -> Passage:
        talk = Talk(dialog, self._appearance(dialog.domain, dialog.views))
        rng = stream(self.seed, "questions", dialog.id)
        phrasing = Phrasing(talk.domain, Speaker(self._shop_voice(dialog.domain, dialog.split), rng), "user")
        speaker = Speaker(self.voice, rng)
        questions = []
        for kind, (rule, probe, answers) in _chosen(talk, self._by_kind(talk), rng).items():
            text, _ = finish(speaker.say(rule, _variables(probe, phrasing, speaker)))
            text = text.replace(" ?", "?")  # left by an empty variable
            questions.append(Question(id=question_id(talk.passage.title, kind), kind=kind, text=text, answers=answers))
        return Passage(title=talk.passage.title, lines=talk.passage.lines, questions=tuple(questions))

    def _by_kind(self, talk: Talk) -> dict[Kind, dict[str, list[Probe]]]:
        """By rule within each kind."""
        found: dict[Kind, dict[str, list[Probe]]] = {kind: {} for kind in KINDS}
        for probe in (*about_things.probes(talk), *about_searches.probes(talk)):
            own = [f"{probe.rule}.{talk.domain.phrases_name(probe.slot)}"] if probe.slot else []
            for name in (*own, probe.rule):
                if kinds := [kind for kind in KINDS if f"{kind}.{name}" in self.voice.rules]:
                    for kind in kinds:
                        found[kind].setdefault(f"{kind}.{name}", []).append(probe)
                    break
        return found

    def _appearance_in(self, domain: str, views: Sequence[str]) -> Appearance:
        return Appearance(self._markets[domain], map(self.corpus.view, views))

    def _voice_of(self, domain: str, split: str) -> Voice:
        """Phrases that are held out for a split stay out of the others' questions too."""
        held_out = self.corpus.manifest.settings.held_out
        withheld = {family: 0 for name, own in held_out.items() if name != split for family in own.phrases}
        return Voice(self.corpus.domains[domain].grammar, withheld)


Choice = tuple[str, Probe, tuple[Answer, ...]]


def _chosen(talk: Talk, found: Mapping[Kind, Mapping[str, list[Probe]]], rng: random.Random) -> dict[Kind, Choice]:
    """Two questions share their first answer only if the dialog would otherwise have too few."""
    chosen: dict[Kind, Choice] = {}
    repeats: dict[Kind, Choice] = {}
    for kind in sorted(KINDS, key=lambda kind: (len(found[kind]), rng.random())):  # the scarcest chooses first
        for choice in _answerable(talk, found[kind], rng):
            if all(choice[2][0] != answers[0] for _, _, answers in chosen.values()):
                chosen[kind] = choice
                break
            repeats.setdefault(kind, choice)
    for kind, choice in repeats.items():
        if len(chosen) < ENOUGH_KINDS:
            chosen.setdefault(kind, choice)
    return {kind: chosen[kind] for kind in KINDS if kind in chosen}


def _answerable(talk: Talk, by_rule: Mapping[str, list[Probe]], rng: random.Random) -> Iterator[Choice]:
    for rule in rng.sample(list(by_rule), len(by_rule)):
        for probe in rng.sample(by_rule[rule], len(by_rule[rule])):
            try:
                answers = probe.answers()
            except Lost:
                continue
            if answers and all(talk.exchange_at[answer.utterance].is_sound for answer in answers):
                yield rule, probe, tuple(dict.fromkeys(answers))


def _variables(probe: Probe, phrasing: Phrasing, speaker: Speaker) -> dict[str, Any]:
    variables: dict[str, Any] = {"order": probe.order}
    if probe.slot:
        variables |= phrasing.names(probe.slot)
    if probe.wish:
        variables |= phrasing.wish(probe.wish, pair=False)
    if probe.thing:
        variables |= _thing(probe.thing, phrasing, speaker)
    return variables


def _thing(name: Name, phrasing: Phrasing, speaker: Speaker) -> dict[str, Any]:
    thing = phrasing.mention(Reference(Description(look=name.look), ()), "option")
    noun = phrasing.choose(phrasing.domain.slots[phrasing.domain.noun].words_for(name.look[-1][1]))
    if name.role:
        thing = Noun(speaker.say(f"name.{name.role}", {"noun": noun}), thing.plural)
    return {"thing": thing, "noun": noun}
