"""A paraphrase as the requester reviews it: beside its template, with what the checker and its verifier found."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ontology.view import Box
from paraphrase_ui.storage.store import Verification, by_line
from paraphrase_ui.study.materials import Material, NumberedUtterance
from paraphrase_ui.study.rewording import RewordingWork
from paraphrase_ui.study.verification import Reading, finds_objects, wrong_answers
from paraphrase_ui.study.work import Lease, Writing


class Evidence(NamedTuple):
    picture: int
    size: tuple[int, int]
    labelled: list[Box]
    chosen: list[Box]


class ReviewedLine(NamedTuple):
    speaker: str
    original: str
    text: str | None
    flag: str | None
    problems: tuple[str, ...]
    misreadings: tuple[str, ...]
    excused: bool  # the template's line was misread too
    evidence: Evidence | None


@dataclass(frozen=True)
class Review:
    id: str
    dialog: int
    task: Lease | None  # an import has none
    writing: Writing
    verification: Verification | None
    lines: list[ReviewedLine]


def reviews_of(
    work: RewordingWork, subjects: Iterable[tuple[str, Lease | None]], writings: Mapping[str, Writing]
) -> list[Review]:
    """Each subject is a paraphrase's id, and the task that wrote or verified it."""
    verifications = work.store.verifications()
    return [_review(work, id_, task, writings[id_], verifications) for id_, task in subjects]


def _review(
    work: RewordingWork, id_: str, task: Lease | None, writing: Writing, verifications: Mapping[str, Verification]
) -> Review:
    paraphrase, flags = work.store.written(id_), task.flags if task else {}
    material = work.materials(paraphrase.dialog)
    verification = verifications.get(task.id if task and task.round == "verify" else writing.verification or "")
    readings = work.readings(verification.id) if verification else {}
    of_templates = work.readings(verification.id, "second_look") if verification else {}
    lines = []
    for number, (line, text) in enumerate(zip(material.lines, by_line(paraphrase.texts), strict=True)):
        problems = material.check(line, text or "").problems if number in flags else ()
        reading = readings.get(number, Reading())
        misreadings = tuple(_misreadings(material, number, reading)) if number in readings else ()
        misplaced = number in readings and not reading.nonsense and not finds_objects(reading, line.utterance)
        lines.append(
            ReviewedLine(
                speaker=line.speaker,
                original=line.utterance.text,
                text=text,
                flag=flags.get(number),
                problems=problems,
                misreadings=misreadings,
                excused=number in of_templates and any(_misreadings(material, number, of_templates[number])),
                evidence=_evidence(material, line, reading) if misplaced or problems else None,
            )
        )
    return Review(id_, paraphrase.dialog, task, writing, verification, lines)


def _evidence(material: Material, line: NumberedUtterance, reading: Reading) -> Evidence | None:
    view, unclear = material.views[line.view], line.utterance.ambiguous_mention
    meant = {*line.utterance.objects, *(unclear.candidates if unclear else ())}
    if not meant or view.id not in material.pictures:
        return None
    return Evidence(
        picture=list(material.views).index(view.id),
        size=view.frame_size,
        labelled=[seen.box for seen in view.objects if seen.id in meant],
        chosen=[seen.box for seen in view.objects if seen.id in reading.objects],
    )


def _misreadings(material: Material, number: int, reading: Reading) -> Iterator[str]:
    utterance, domain = material.lines[number].utterance, material.domain
    items = {seen.id: seen.item for view in material.views.values() for seen in view.objects}

    def named(objects: tuple[int, ...]) -> str:
        return ", ".join(f"{domain.items[items[each]].attributes[domain.noun]} {each}" for each in objects)

    if reading.nonsense:
        yield "The verifier found that it makes no sense."
    elif not finds_objects(reading, utterance):
        given = "could not tell" if reading.unclear else f"chose {named(reading.objects)}"
        label = "ambiguous" if utterance.ambiguous_mention else named(utterance.objects)
        yield f"The verifier {given}. The label is {label}."
    for prompt, answer, right in wrong_answers(reading, material.choices[number]):
        yield f"{prompt} The verifier chose “{answer}”. The label is “{' or '.join(sorted(right))}”."
