"""Wording a question about a dialog."""

from pathlib import Path
from typing import Any

from ontology.description import Description
from ontology.domain import Grammar, read_phrases
from ontology.flow import Reference
from simulator.language.english.writing.agreement import finish, noun_phrase
from simulator.language.english.writing.phrasing import Phrasing
from simulator.language.english.writing.slot_words import DomainWords
from simulator.language.grammar import Expander
from simulator.language.interface import QuestionSubject


def question_grammar() -> Grammar:
    return read_phrases(Path(__file__).with_suffix(".toml"))


def question(domain: DomainWords, rule: str, subject: QuestionSubject, own: Expander, shop: Expander) -> str:
    """`own` expands the rules of questions, and `shop` those of the domain."""
    phrasing = Phrasing(domain, shop, "user")
    variables: dict[str, Any] = {"order": subject.order}
    if subject.slot:
        variables |= phrasing.names(subject.slot)
    if subject.search:
        variables |= phrasing.search(subject.search)
    if subject.look:
        thing = phrasing.mention(Reference(Description(look=subject.look), ()), role="option")
        noun = phrasing.choose(domain.slots[domain.noun].words_for(subject.look[-1][1]))
        if subject.role:
            thing = noun_phrase(own.say(f"name.{subject.role}", {"noun": noun}), thing.plural)
        variables |= {"thing": thing, "noun": noun}
    return finish(own.say(rule, variables))[0].replace(" ?", "?")  # an empty variable leaves a space
