"""A dialog as SIMMC 2.0 or 2.1 writes it, whole or masked for a test."""

from collections.abc import Iterable, Mapping
from typing import Literal

from ontology.dialog import Dialog, Turn, Utterance
from ontology.view import View
from scenetalk.corpus.collected.worded import source_field
from scenetalk.formats.frames import (
    candidates,
    clear_objects,
    heard_field,
    requested_slots,
    twin_field,
    user_conditions,
)
from scenetalk.formats.output import Json
from scenetalk.formats.simmc.scene_writer import scene_name
from scenetalk.formats.simmc.values import SimmcCatalog

Version = Literal["2.0", "2.1"]


def dialog_json(dialog: Dialog, views: Iterable[View], catalog: SimmcCatalog, version: Version) -> Json:
    entries = {seen.id: catalog.entries[seen.item] for view in views for seen in view.objects}
    turns = dialog.turns
    return {
        "dialogue": [_turn_json(number, turn, entries, catalog, version) for number, turn in enumerate(turns)],
        "dialogue_idx": dialog.id,
        **twin_field(dialog),
        "domain": dialog.domain,
        "mentioned_object_ids": sorted({i for turn in turns for i in (*turn.user.objects, *turn.assistant.objects)}),
        "scene_ids": {
            str(number): scene_name(turn.view)
            for number, turn in enumerate(turns)
            if number == 0 or turn.view != turns[number - 1].view
        },
    }


def masked_json(gold: Json) -> Json:
    """What a test's takers get: no label of the shopper's, and the assistant's last act in place of its words."""
    *earlier, last = gold["dialogue"]
    turns = [
        {
            "turn_idx": turn["turn_idx"],
            "system_transcript": turn["system_transcript"],
            "system_transcript_annotated": {
                "act_attributes": {"objects": turn["system_transcript_annotated"]["act_attributes"]["objects"]}
            },
            "transcript": turn["transcript"],
        }
        for turn in earlier
    ]
    turns.append({key: last[key] for key in ("turn_idx", "system_transcript_annotated", "transcript")})
    for masked, turn in zip(turns, gold["dialogue"], strict=True):
        if "disambiguation_label" in turn:
            masked["disambiguation_label"] = None
    return {"dialogue": turns, **{key: gold[key] for key in ("dialogue_idx", "domain", "scene_ids")}}


def _turn_json(number: int, turn: Turn, entries: Mapping[int, Json], catalog: SimmcCatalog, version: Version) -> Json:
    answer = catalog.slot_values(value for value in turn.assistant.values if not value.objects)
    for fact in turn.assistant.values:
        for object_id in fact.objects:
            if turn.call and turn.call.name != "lookup":  # the nearest thing to a match, and how it differs
                answer[fact.slot] = entries[object_id][fact.slot]
            answer.setdefault(f"Object ID: {object_id}", {})[fact.slot] = entries[object_id][fact.slot]
    objects = clear_objects(turn.user) if version == "2.1" else turn.user.objects
    request = _annotation(turn.user, catalog.slot_values(user_conditions(turn)), objects)
    result = {
        "turn_idx": number,
        "system_transcript": turn.assistant.text,
        "system_transcript_annotated": _annotation(turn.assistant, answer, turn.assistant.objects),
        "transcript": turn.user.text,
        "transcript_annotated": request,
        **source_field(turn.assistant, "system_transcript_source"),
        **source_field(turn.user, "transcript_source"),
        **heard_field(turn, "transcript_heard"),
    }
    rivals = candidates(turn.user)
    if version == "2.1":
        request["disambiguation_label"] = int(bool(rivals))
        request["disambiguation_candidates"] = request["disambiguation_candidates_raw"] = rivals
    elif turn.matched:
        result["disambiguation_label"] = int(bool(rivals))
    return result


def _annotation(utterance: Utterance, slot_values: Json, objects: Iterable[int]) -> Json:
    attributes = {"slot_values": slot_values, "request_slots": requested_slots(utterance), "objects": list(objects)}
    return {"act": utterance.intent.value, "act_attributes": attributes}
