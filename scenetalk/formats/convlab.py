"""A corpus in ConvLab-3's unified format, with views and object ids as extra keys of each turn."""

import zipfile
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import Path

from ontology.acts import Intent
from ontology.dialog import Dialog, SlotValue, Turn, Utterance
from ontology.domain import Domain
from ontology.slots import Attribute
from scenetalk.corpus.collected.worded import WordedCorpus, source_field
from scenetalk.corpus.files import atomic_open, atomic_write
from scenetalk.corpus.reader import Corpus
from scenetalk.corpus.seeds import seed_name
from scenetalk.formats.frames import by_slot, candidates, condition_text, heard_field, twin_field
from scenetalk.formats.output import Exported, Json, json_chunks, write_json
from simulator.language import language_of

NAME = "scenetalk_dialogs"  # ConvLab imports the folder of this name, so it must differ from our package's
SPLIT_NAMES = {"dev": "validation", "teststd": "test"}
SAMPLE_DIALOGS = 10
GROUPS = ("categorical", "non-categorical", "binary")
DROP_INTENT = "DROP"
PREPROCESS = '''def preprocess():
    """Nothing to convert: `scenetalk export --format convlab` wrote data.zip in the unified format."""
'''
CARD = """# Dataset Card for Scenetalk

Simulated shopping dialogs about {domains}, made by Scenetalk from {seed} (fingerprint `{fingerprint}`).

Beside the unified format's keys, each turn has `scene_id` (the view in sight), `objects` (the ids meant) and
`disambiguation_candidates` (the ids that ambiguous words fit). A fact names the `objects` that it is about.
`db_results` lists the objects that the assistant found or looked up, with their catalog entries.
"""

Speakers = dict[tuple[str, str, str, str], set[str]]  # who uses each group, intent, domain and slot


def export_convlab(corpus: WordedCorpus, out: Path) -> Exported:
    folder = out / NAME
    speakers: Speakers = {}
    with atomic_open(folder / "data.zip") as file, zipfile.ZipFile(file, "w") as archive:
        _add(archive, "data/dialogues.json", _noting_speakers(_dialogs(corpus), speakers))
        _add(archive, "data/ontology.json", _ontology(corpus.domains, speakers))
    write_json(folder / "dummy_data.json", islice(_dialogs(corpus), SAMPLE_DIALOGS))
    atomic_write(folder / "preprocess.py", PREPROCESS.encode())
    manifest = corpus.manifest
    card = CARD.format(
        domains=" and ".join(corpus.domains), seed=seed_name(manifest.seed), fingerprint=manifest.fingerprint
    )
    if provenance := corpus.provenance():
        card += f"\nEach turn's `source` says who wrote it. {' '.join(provenance)}\n"
    atomic_write(folder / "README.md", card.encode())
    return Exported("dialogs", {_split_name(split): count for split, count in corpus.dialog_counts().items()})


def _add(archive: zipfile.ZipFile, name: str, value: object) -> None:
    member = zipfile.ZipInfo(name)  # dated 1980, not now
    member.compress_type = zipfile.ZIP_DEFLATED
    with archive.open(member, "w", force_zip64=True) as file:
        file.writelines(json_chunks(value))


def _split_name(split: str) -> str:
    return f"held_out_{split}" if split in SPLIT_NAMES.values() else SPLIT_NAMES.get(split, split)


def _parts(value: Attribute) -> tuple[str, ...]:
    return value if isinstance(value, tuple) else (str(value),)


def _dialogs(corpus: Corpus) -> Iterator[Json]:
    for split in corpus.splits:
        # Counted over the whole split, so that a dialog has one id whichever others are exported.
        shards = (ids for scene in corpus.scenes(split) for _, ids in scene.shards())
        numbers = {dialog_id: number for number, dialog_id in enumerate(chain.from_iterable(shards))}
        for dialog in corpus.dialogs(split):
            domain = corpus.domains[dialog.domain]
            searches = [turn for turn in dialog.turns if turn.state.constraints]
            asked = (name.slot for turn in dialog.turns for name in turn.user.requested)
            yield {
                "dataset": NAME,
                "data_split": _split_name(split),
                "dialogue_id": f"{NAME}-{_split_name(split)}-{numbers[dialog.id]}",
                "original_id": dialog.id,
                **twin_field(dialog),
                "domains": [domain.name],
                "goal": {
                    "description": ", then ".join(goal.kind.replace("_", " ") for goal in dialog.goals),
                    "inform": {domain.name: _state(searches[-1]) if searches else {}},
                    "request": {domain.name: dict.fromkeys(asked, "")},
                },
                "turns": list(_turns(corpus, dialog, domain)),
            }


def _state(turn: Turn) -> dict[str, str]:
    return {slot: "|".join(map(condition_text, group)) for slot, group in by_slot(turn.state.constraints).items()}


def _turns(corpus: Corpus, dialog: Dialog, domain: Domain) -> Iterator[Json]:
    items = {seen.id: domain.items[seen.item] for view in dialog.views for seen in corpus.view(view).objects}
    for number, turn in enumerate(dialog.turns):
        state = {domain.name: dict.fromkeys(domain.slots, "") | _state(turn)}
        said = _utterance(turn.user, turn, domain) | heard_field(turn, "heard")
        yield {"speaker": "user", "utt_idx": 2 * number, **said, "state": state}
        found = []
        if turn.call:
            found = list(turn.call.found if turn.call.name in ("search", "similar") else turn.call.objects)
        yield {
            "speaker": "system",
            "utt_idx": 2 * number + 1,
            **_utterance(turn.assistant, turn, domain),
            "db_results": {domain.name: [{"object": i, **items[i].attributes} for i in found]},
        }


def _utterance(utterance: Utterance, turn: Turn, domain: Domain) -> Json:
    intent = utterance.intent.value
    acts: dict[str, list[Json]] = {group: [] for group in GROUPS}
    for value in utterance.values:
        group = "non-categorical" if domain.slots[value.slot].kind == "number" else "categorical"
        acts[group].append({"intent": intent, "domain": domain.name, **_valued(value, utterance.text, group)})
    binary = [(intent, name.slot) for name in utterance.requested]
    binary += [(DROP_INTENT, name.slot) for name in utterance.dropped]
    if not utterance.values and not utterance.requested:
        binary.insert(0, (intent, ""))
    acts["binary"] = [{"intent": act, "domain": domain.name, "slot": slot} for act, slot in dict.fromkeys(binary)]
    return {
        "utterance": utterance.text,
        **source_field(utterance),
        "dialogue_acts": acts,
        "scene_id": turn.view,
        "objects": utterance.objects,
        "disambiguation_candidates": candidates(utterance),
    }


def _valued(value: SlotValue, text: str, group: str) -> Json:
    said: Json
    if group == "categorical":
        said = {"value": "|".join(_parts(value.value))}
    elif value.span:
        said = {"value": text[slice(*value.span)], "start": value.span[0], "end": value.span[1]}
    else:
        said = {"value": condition_text(value)}
    return {"slot": value.slot, **said, **({"objects": value.objects} if value.objects else {})}


def _noting_speakers(dialogs: Iterator[Json], speakers: Speakers) -> Iterator[Json]:
    for dialog in dialogs:
        for turn in dialog["turns"]:
            for group, acts in turn["dialogue_acts"].items():
                for act in acts:
                    speakers.setdefault((group, act["intent"], act["domain"], act["slot"]), set()).add(turn["speaker"])
        yield dialog


def _ontology(domains: Mapping[str, Domain], speakers: Speakers) -> Json:
    acts: dict[str, list[str]] = {group: [] for group in GROUPS}
    for (group, intent, domain, slot), who in sorted(speakers.items()):
        # ConvLab reads these as Python, not JSON.
        act = {"user": "user" in who, "system": "system" in who, "intent": intent, "domain": domain, "slot": slot}
        acts[group].append(repr(act))
    language = language_of(next(iter(domains.values())))
    intents = {intent.value: meaning for intent, meaning in language.intents.items()}
    intents[Intent.INFORM_GET.value] += " The assistant offers items or gives facts."
    intents[DROP_INTENT] = "The shopper no longer cares about a slot."
    return {
        "domains": {
            name: {"description": f"Shopping for {name}", "slots": _slots(domain)} for name, domain in domains.items()
        },
        "intents": {intent: {"description": meaning} for intent, meaning in intents.items()},
        "state": {name: dict.fromkeys(domain.slots, "") for name, domain in domains.items()},
        "dialogue_acts": acts,
    }


def _slots(domain: Domain) -> Json:
    slots = {}
    for name, slot in domain.slots.items():
        values: set[str] = set()
        if slot.kind != "number":
            values = {part for item in domain.items.values() for part in _parts(item.attributes.get(name, ()))}
        values |= slot.wishes.keys()
        if slot.shades:
            values |= {value.split()[-1] for value in values}
        slots[name] = {"description": slot.words[0], "is_categorical": bool(values), "possible_values": sorted(values)}
    return slots
