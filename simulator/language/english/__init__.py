"""English, as a `Language`."""

from collections.abc import Sequence
from functools import cached_property, partial

from ontology.dialog import Utterance
from ontology.domain import Domain
from ontology.slots import Constraint
from simulator.dialog.replay import Moment
from simulator.language.english.reading.cues import Reading
from simulator.language.english.reading.excerpts import EnglishExcerpts
from simulator.language.english.reading.lexicon import Lexicon
from simulator.language.english.reading.numbers import amount_at
from simulator.language.english.reading.words import words_of
from simulator.language.english.replies.facts import account_of
from simulator.language.english.replies.searches import EnglishClaims
from simulator.language.english.rewording.comparison import compare
from simulator.language.english.writing import glosses, questions, sentences
from simulator.language.english.writing.slot_words import DomainWords
from simulator.language.interface import Account, Comparison
from simulator.reference.common_ground import CommonGround


class English:
    def __init__(self, domain: Domain) -> None:
        self.domain, words = domain, DomainWords(domain)
        self.shopper_says = partial(sentences.shopper_says, words)
        self.assistant_says = partial(sentences.assistant_says, words)
        self.question_grammar, self.question = questions.question_grammar, partial(questions.question, words)
        self.purpose, self.intents = glosses.purpose, glosses.PURPOSES
        self.details, self.instruction = partial(glosses.details, domain), partial(glosses.instruction, domain)

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.domain)

    def compare(self, moment: Moment, text: str) -> Comparison:
        return compare(moment, text, self._lexicon)

    def values_in(self, text: str) -> int:
        words = words_of(text)
        return sum(word in self._lexicon.value_words or bool(amount_at(words, at)) for at, word in enumerate(words))

    def claims(self, text: str) -> EnglishClaims:
        return EnglishClaims(Reading(text, self._lexicon))

    def account(
        self, text: str, pointed: tuple[int, ...], ground: CommonGround, wanted: Sequence[Constraint] = ()
    ) -> Account:
        return account_of(text, pointed, ground, wanted, self._lexicon)

    def excerpts(self, utterance: Utterance) -> EnglishExcerpts:
        return EnglishExcerpts(utterance, Reading(utterance.text, self._lexicon, utterance))

    def value_called(self, slot: str, words: str) -> str:
        """The shopper says "couches" where the catalog has "sofa"."""
        senses = self._lexicon.senses.get(words_of(words), ())
        return next((sense.meaning for sense in senses if sense.slot == slot and sense.kind != "name"), words)
