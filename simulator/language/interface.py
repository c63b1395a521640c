"""All that the rest of Scenetalk asks of a language. A folder beside `english` that provides this is a second one."""

import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from ontology.acts import Intent
from ontology.description import Description, Look
from ontology.dialog import Label, Mention, Span, Speaker, Turn, Utterance
from ontology.domain import Grammar
from ontology.flow import Move
from ontology.slots import Constraint
from simulator.dialog.replay import Moment
from simulator.language.grammar import Expander, WeightedGrammar
from simulator.reference.common_ground import CommonGround


class Comparison(NamedTuple):
    checklist: list[tuple[str, list[str]]]  # each thing that a rewording must keep, and its faults in that
    utterance: Utterance  # the new text with the old labels; each span is found again, or is None
    mended_text: str  # without its slips of spelling
    doubtful: bool  # it has none of the usual words for its purpose
    plain: bool = False  # it has words that leave little doubt of its purpose


class Claims(Protocol):
    """What a reply in free words says of a search."""

    def misquotes(self, constraints: Iterable[Constraint]) -> bool: ...
    def asks_to_confirm(self, constraints: Sequence[Constraint]) -> bool: ...
    def refuses_another(self, constraints: Sequence[Constraint]) -> bool: ...


class Account(NamedTuple):
    """What a reply in free words says of the objects that it points at."""

    misdescribes: bool  # its words are for another object
    denies: bool  # it says that there is no such thing, so its objects are at most the nearest
    withholds: bool  # it says that something is not put in the cart
    told: set[tuple[int, str]]  # each object and slot whose value it makes plain
    mentioned: set[tuple[int, frozenset[str]]]  # each true fact, plain or not, with the slots that it could be of
    belied: set[int]  # the objects of which it says something false
    counts: bool  # it goes by an order, as "the first" and "respectively" do


class Lost(Exception):
    """A paraphrase says it in a way that no span can be trusted to hold."""


def found_span(label: Label) -> Span:
    if label.span is None:
        raise Lost
    return label.span


class Excerpts(Protocol):
    """The stretches of an utterance that can answer a question, the plainest first. Each may raise `Lost`."""

    def thing(self, mention: Mention, following: Mention | None) -> list[Span]: ...
    def place(self, mention: Mention) -> list[Span]: ...
    def search(self) -> list[Span]: ...
    def request(self) -> list[Span]: ...
    def refusal(self) -> list[Span]: ...
    def rationale(self) -> list[Span]: ...


class QuestionSubject(NamedTuple):
    """What a question about a dialog speaks of."""

    order: str
    slot: str
    search: tuple[Constraint, ...]
    look: Look  # of a thing; its noun comes last
    role: str | None  # what happened to that thing, if it is called by that


class Language(Protocol):
    """Of one domain."""

    intents: dict[Intent, str]  # what each is for

    # From meaning to words. The utterances are light ones.
    def shopper_says(
        self, move: Move, heard: Move | None, grammar: WeightedGrammar, rng: random.Random
    ) -> tuple[Utterance, Utterance | None]: ...
    def assistant_says(self, move: Move, grammar: WeightedGrammar, rng: random.Random) -> Utterance: ...
    def question_grammar(self) -> Grammar: ...
    def question(self, rule: str, subject: QuestionSubject, own: Expander, shop: Expander) -> str: ...

    # Labels, put for someone who has never seen the ontology.
    def purpose(self, turn: Turn, speaker: Speaker) -> str: ...
    def details(self, description: Description) -> tuple[str, ...]: ...
    def instruction(self, label: Label, utterance: Utterance) -> str: ...

    # From words to meaning.
    def compare(self, moment: Moment, text: str) -> Comparison: ...
    def values_in(self, text: str) -> int:
        """Roughly, and quickly."""

    def claims(self, text: str) -> Claims: ...
    def account(
        self, text: str, pointed: tuple[int, ...], ground: CommonGround, wanted: Sequence[Constraint] = ()
    ) -> Account: ...
    def excerpts(self, utterance: Utterance) -> Excerpts: ...
    def value_called(self, slot: str, words: str) -> str: ...
