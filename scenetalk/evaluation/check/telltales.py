"""Wording that only one phrase family has, by which a text gives that family away whatever its labels claim."""

import re
from collections.abc import Iterable

from ontology.choices import TAG, expand
from ontology.domain import Domain

ANY = "\0"  # stands for a variable, or for what lies outside a template
# What variables can put into a sentence, beside the domain's own words.
FUNCTION_WORDS = """a some any the this that these those one ones pair pairs of and or both two three first second third
    it they them its their me you is are do does has have"""
Setting = tuple[str, str, str]  # a word between its neighbours


def _words(text: str) -> list[str]:
    return ["a" if word == "an" else word for word in re.findall(r"[\w'\0]+", text.lower())]


def _settings(template: str) -> set[Setting]:
    """Found piece by piece, since a template can have far too many wordings to list."""
    found: set[Setting] = set()

    def extend(path: str, piece: str) -> str:
        text = (path or f"{ANY} ") + (ANY if TAG.fullmatch(piece) else piece)
        whole = _words(re.sub(r"[\w'\0]+$", "", text))  # the next piece may lengthen the last word
        found.update(zip(whole, whole[1:], whole[2:], strict=False))
        return " ".join(whole[-2:]) + " " + re.split(r"[^\w'\0]", text)[-1]

    for path in expand(template, extend):
        extend(path, f" {ANY} ")
    return {(ANY if ANY in left else left, word, ANY if ANY in right else right) for left, word, right in found}


def _could_be(one: tuple[str, str], other: tuple[str, str]) -> bool:
    return all(mine == theirs or ANY in (mine, theirs) for mine, theirs in zip(one, other, strict=True))


def _variable_words(domain: Domain, templates: Iterable[str]) -> set[str]:
    texts = [FUNCTION_WORDS, *(tag for template in templates for tag in TAG.findall(template))]
    for kind in domain.grammar.fixtures.values():
        texts += [*kind.words, kind.preposition]
    for name, slot in domain.slots.items():
        texts += [slot.unit, *domain.cues(name), *slot.words, *(f"{word}s" for word in slot.words)]
        texts += [word for grade in slot.grades.values() for word in grade.words]
        for attribute in {item.attributes.get(name, ()) for item in domain.items.values()}:
            for value in attribute if isinstance(attribute, tuple) else (str(attribute),):
                texts += [value, *slot.words_for(value), *slot.plurals_for(value)]
    return {word.strip("'") for word in _words(" ".join(texts))}


class Telltales:
    """A word is a telltale in a setting that the family's templates have and no other family's could produce."""

    def __init__(self, domain: Domain, family: str) -> None:
        own: set[Setting] = set()
        others: dict[str, set[tuple[str, str]]] = {}
        templates = [
            (name, template)
            for families in domain.grammar.rules.values()
            for name, listed in families.items()
            for template in listed
        ]
        for name, template in templates:
            for left, word, right in _settings(template):
                if name == family:
                    own.add((left, word, right))
                else:
                    others.setdefault(word, set()).add((left, right))
        variable = _variable_words(domain, (template for _, template in templates))
        stems = tuple(stem for word in others if ANY in word and (stem := word.replace(ANY, "")))
        self._settings = {
            (left, word, right)
            for left, word, right in own
            if not (ANY in word or word in variable or word.startswith(stems) or word.isdigit())
            and not any(_could_be((left, right), neighbours) for neighbours in others.get(word, ()))
        }

    def find(self, text: str) -> str | None:
        words = [ANY, *_words(text), ANY]
        for left, word, right in zip(words, words[1:], words[2:], strict=False):
            for setting in ((left, word, right), (left, word, ANY), (ANY, word, right), (ANY, word, ANY)):
                if setting in self._settings:
                    return " ".join(each for each in setting if each != ANY)
        return None
