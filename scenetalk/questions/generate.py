"""Choosing a dialog's questions, one of each kind that it supports, and wording them."""

import difflib
import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path

from ontology.dialog import Dialog
from ontology.domain import Domain, Grammar, read_phrases
from ontology.questions import KINDS, Answer, Kind, Passage, Question, question_id
from ontology.records import InputError
from ontology.streams import stream
from scenetalk.corpus.reader import Corpus
from scenetalk.questions import about_searches, about_things
from scenetalk.questions.probe import Name, Probe
from scenetalk.questions.talk import Talk
from simulator import Appearance, CatalogStatistics
from simulator.language import Expander, Lost, QuestionSubject, WeightedGrammar, check_templates, language_of

ENOUGH_KINDS = 4
CACHED_VIEWS = 64


def read_wording(path: Path | None, domains: Collection[Domain]) -> Grammar:
    """The built-in wording, in which each rule of the file takes the place of the rule with its name."""
    rules = language_of(next(iter(domains))).question_grammar().rules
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
        self.corpus, self.grammar, self.seed = corpus, WeightedGrammar(wording, {}), seed
        self._statistics = {name: CatalogStatistics(domain) for name, domain in corpus.domains.items()}
        self._appearance = lru_cache(CACHED_VIEWS)(self._appearance_in)
        self._shop_grammar = cache(self._grammar_of)

    def passage(self, dialog: Dialog) -> Passage:
        talk = Talk(dialog, self._appearance(dialog.domain, dialog.views))
        rng = stream(self.seed, "questions", dialog.id)
        own, shop = Expander(self.grammar, rng), Expander(self._shop_grammar(dialog.domain, dialog.split), rng)
        questions = []
        for kind, (rule, probe, answers) in _chosen(talk, self._by_kind(talk), rng).items():
            subject = QuestionSubject(probe.order, probe.slot, probe.wish, *(probe.thing or Name(())))
            text = language_of(talk.domain).question(rule, subject, own, shop)
            questions.append(Question(id=question_id(talk.passage.title, kind), kind=kind, text=text, answers=answers))
        return Passage(title=talk.passage.title, lines=talk.passage.lines, questions=tuple(questions))

    def _by_kind(self, talk: Talk) -> dict[Kind, dict[str, list[Probe]]]:
        """By rule within each kind."""
        found: dict[Kind, dict[str, list[Probe]]] = {kind: {} for kind in KINDS}
        for probe in (*about_things.probes(talk), *about_searches.probes(talk)):
            own = [f"{probe.rule}.{talk.domain.phrases_name(probe.slot)}"] if probe.slot else []
            for name in (*own, probe.rule):
                if kinds := [kind for kind in KINDS if f"{kind}.{name}" in self.grammar.rules]:
                    for kind in kinds:
                        found[kind].setdefault(f"{kind}.{name}", []).append(probe)
                    break
        return found

    def _appearance_in(self, domain: str, views: Sequence[str]) -> Appearance:
        return Appearance(self._statistics[domain], map(self.corpus.view, views))

    def _grammar_of(self, domain: str, split: str) -> WeightedGrammar:
        """Phrases that are held out for a split stay out of the others' questions too."""
        held_out = self.corpus.manifest.settings.held_out
        withheld = {family: 0 for name, own in held_out.items() if name != split for family in own.phrases}
        return WeightedGrammar(self.corpus.domains[domain].grammar, withheld)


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
