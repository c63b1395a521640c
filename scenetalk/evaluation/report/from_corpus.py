"""A corpus as the subject of a report."""

from functools import cache

from ontology.dialog import Dialog, Turn, Utterance
from ontology.domain import Domain
from ontology.view import View
from paraphrase_ui.tasks import frame_size
from scenetalk.evaluation.report.subject import Attributes, Line, Reference, Round, Stage, Subject, Talk, slot_label
from scenetalk.formats.frames import attribute_text, condition_text, user_conditions
from scenetalk.formats.paraphrase_text import WordedCorpus, source_of


def corpus_subject(corpus: WordedCorpus) -> Subject:
    return Subject(
        kind="corpus",
        provenance=f"seed {corpus.manifest.seed} · fingerprint {corpus.manifest.fingerprint[:12]}",
        notes=corpus.provenance(),
        size=sum(corpus.dialog_counts().values()),
        talks=map(_talk, corpus.dialogs()),
        stage=cache(lambda view_id: _stage(corpus.view(view_id))),
        picture=corpus.picture,
        items={name: _items(domain) for name, domain in corpus.domains.items()},
    )


def _talk(dialog: Dialog) -> Talk:
    return Talk(
        dialog.id, dialog.domain, dialog.split, dialog.style, dialog.views, [_round(turn) for turn in dialog.turns]
    )


def _round(turn: Turn) -> Round:
    asked = [slot_label(condition.slot, condition_text(condition)) for condition in user_conditions(turn)]
    if turn.heard:
        asked.append(f"heard as: {turn.heard.text}")
    told = [slot_label(value.slot, condition_text(value), value.objects) for value in turn.assistant.values]
    return Round(turn.view, _line(turn.user, asked), _line(turn.assistant, told))


def _line(utterance: Utterance, values: list[str]) -> Line:
    slots = [
        *values,
        *[f"{name.slot}?" for name in utterance.requested],
        *[slot_label(name.slot, "any") for name in utterance.dropped],
    ]
    source = source_of(utterance)
    return Line(
        utterance.intent,
        utterance.text,
        utterance.objects,
        [Reference(each.span, each.kind, each.role, each.objects, each.candidates) for each in utterance.mentions],
        slots,
        [
            span
            for labels in (utterance.values, utterance.requested, utterance.dropped)
            for label in labels
            if (span := label.span)
        ],
        None if source == "template" else source,
    )


def _stage(view: View) -> Stage:
    objects = [
        (seen.id, seen.item, seen.box.left, seen.box.top, seen.box.width, seen.box.height) for seen in view.objects
    ]
    return Stage(view.store, *frame_size(view), objects)


def _items(domain: Domain) -> dict[str, Attributes]:
    slots = [domain.noun, *(slot for slot in domain.slots if slot != domain.noun)]
    return {
        item.id: [(slot, attribute_text(item.attributes[slot])) for slot in slots if slot in item.attributes]
        for item in domain.items.values()
    }
