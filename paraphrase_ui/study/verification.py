"""The verification round: what a reader of a reworded dialog is asked, and when an answer agrees with the labels."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pydantic import Field

from ontology.dialog import Utterance
from ontology.records import Record
from paraphrase_ui.storage.store import Texts, by_line
from paraphrase_ui.study.choices import Choice, item_option
from paraphrase_ui.study.materials import Material


class Reading(Record):
    """What a verifier took one utterance to mean."""

    objects: tuple[int, ...] = ()
    unclear: bool = False
    nonsense: bool = False
    answers: dict[str, str] = Field({}, description="By the choice's number, then any object's id: '2' or '2 17'.")


class Outcome(NamedTuple):
    agreed: int
    excused: int  # lines whose template was misread as well
    struck: tuple[int, ...]


def asked_lines(material: Material, texts: Texts) -> list[int]:
    """Those that are reworded. There is nothing to ask without the pictures."""
    if material.pictures.keys() != material.views.keys():
        return []
    return [number for number, text in enumerate(by_line(texts)) if text]


def put_choices(choices: Sequence[Choice], objects: Sequence[int]) -> Iterator[tuple[str, Choice, int | None]]:
    """To a verifier who chose these objects: each under the key of its answer, with the object that it is about."""
    for number, choice in enumerate(choices):
        if choice.about == "each":
            yield from ((f"{number} {each}", choice, each) for each in objects)
        elif choice.about == "line" or objects:
            yield str(number), choice, None


def is_complete(reading: Reading, material: Material, number: int) -> bool:
    if reading.nonsense:
        return reading == Reading(nonsense=True)
    present = {seen.id for view in material.views.values() for seen in view.objects}
    offered = {
        key: (*choice.options, *(map(item_option, reading.objects) if choice.about == "items" else ()))
        for key, choice, _ in put_choices(material.choices[number], reading.objects)
    }
    return (
        bool(reading.objects) + reading.unclear == bool(material.lines[number].utterance.objects)
        and present.issuperset(reading.objects)
        and reading.answers.keys() == offered.keys()
        and all(answer in offered[key] for key, answer in reading.answers.items())
    )


def finds_objects(reading: Reading, utterance: Utterance) -> bool:
    """An ambiguous utterance must still be found ambiguous, so hitting on the very object meant disagrees."""
    if mention := utterance.ambiguous_mention:
        return reading.unclear or set(reading.objects) == {*utterance.objects, *mention.candidates}
    return not reading.unclear and set(reading.objects) == set(utterance.objects)


def wrong_answers(reading: Reading, choices: Sequence[Choice]) -> Iterator[tuple[str, str, set[str]]]:
    """The prompt, the answer given, and those that are right."""
    for key, choice, subject in put_choices(choices, reading.objects):
        if key in reading.answers and subject in choice.right and reading.answers[key] not in choice.right[subject]:
            yield choice.prompt, reading.answers[key], choice.right[subject]


def agrees(reading: Reading, material: Material, number: int) -> bool:
    return (
        not reading.nonsense
        and finds_objects(reading, material.lines[number].utterance)
        and not any(wrong_answers(reading, material.choices[number]))
    )


def lines_in_doubt(readings: Mapping[int, Reading], material: Material) -> list[int]:
    """They were misread, and that may be the template's fault. Nonsense is never the template's."""
    return [
        number
        for number, reading in sorted(readings.items())
        if not reading.nonsense and not agrees(reading, material, number)
    ]


def outcome_of(readings: Mapping[int, Reading], of_templates: Mapping[int, Reading], material: Material) -> Outcome:
    """An excused line stays only if it was read just as its template was, so that the rewording changed nothing."""
    misread = {number for number, reading in readings.items() if not agrees(reading, material, number)}
    excused = {number for number, reading in of_templates.items() if not agrees(reading, material, number)}
    faithful = {number for number in excused if _are_alike(readings[number], of_templates[number])}
    return Outcome(len(readings) - len(misread), len(excused), tuple(sorted(misread - faithful)))


def _are_alike(one: Reading, other: Reading) -> bool:
    return (set(one.objects), one.unclear, one.answers) == (set(other.objects), other.unclear, other.answers)
