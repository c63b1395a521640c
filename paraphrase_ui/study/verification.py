"""The verification round: what a reader of a reworded dialog is asked, and when an answer agrees with the labels."""

from ontology.dialog import Utterance
from ontology.records import Record
from paraphrase_ui.storage.store import Texts, by_line
from paraphrase_ui.study.materials import Material


class Reading(Record):
    """What a verifier took one utterance to mean."""

    objects: tuple[int, ...] = ()
    unclear: bool = False


def questions(material: Material, texts: Texts) -> list[int]:
    """The reworded lines that speak of objects. There is nothing to ask without the pictures."""
    if material.pictures.keys() != material.views.keys():
        return []
    reworded = by_line(texts)
    return [number for number, line in enumerate(material.lines) if line.utterance.objects and reworded[number]]


def agrees(reading: Reading, utterance: Utterance) -> bool:
    """An ambiguous utterance must still be found ambiguous, so hitting on the very object meant disagrees."""
    if mention := utterance.ambiguous_mention:
        return reading.unclear or set(reading.objects) == {*utterance.objects, *mention.candidates}
    return not reading.unclear and set(reading.objects) == set(utterance.objects)
