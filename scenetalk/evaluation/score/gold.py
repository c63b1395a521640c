"""The gold of a file or of a corpus's split, and which of its turns a task scores."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ontology.acts import Intent
from ontology.records import InputError
from scenetalk.corpus.collected.worded import Text, WordedCorpus
from scenetalk.evaluation.score.answers import FIELDS, has_answer
from scenetalk.evaluation.score.entries import BenchmarkTask, Entry
from scenetalk.evaluation.score.files import dialog_entries, read_entries
from scenetalk.evaluation.score.groups import turn_groups
from scenetalk.formats.simmc.dialog_writer import dialog_json
from scenetalk.formats.simmc.export import MASKED_SPLIT
from scenetalk.formats.simmc.retrieval import ResponsePool
from scenetalk.formats.simmc.values import SimmcCatalog

REMEDIES = {
    "disambiguation": "give a labelled dialog file or a corpus",
    "candidates": "SIMMC 2.0 has none, so give labelled 2.1 gold or a corpus",
    "retrieval": "give a retrieval candidates file that has its answers, or a corpus",
}


def read_gold(path: Path, task: BenchmarkTask, split: str | None, text: Text) -> list[Entry]:
    if not path.is_dir():
        if split is not None or text != "best":
            raise InputError(f"--split and --text go with a corpus folder, and {path} is not one; leave them out")
        return read_entries(path, task)
    corpus = WordedCorpus(path, text)
    if split is None:
        raise InputError(f"{path}: say which split to score, with --split {' or '.join(corpus.splits)}")
    if task == "retrieval" and split == MASKED_SPLIT:
        raise InputError(f"{path}: {split} is masked; give its export's {split}_retrieval_candidates_private file")
    entries = list(_corpus_entries(corpus, split, task))
    if not entries:
        raise InputError(f"{path}: the split {split} has no dialogs; name another")
    return entries


def scored_turns(gold: Sequence[Entry], task: BenchmarkTask, last_turn: bool, path: Path) -> list[int]:
    """Positions in `gold`."""
    if last_turn and any(entry.id is None for entry in gold):
        raise InputError(f"{path}: it does not say where dialogs end; for --last-turn give a dialog file")
    if task == "retrieval":
        positions = [position for position, entry in enumerate(gold) if entry.fields.get("gt_index") is not None]
    else:
        positions = [position for position, entry in enumerate(gold) if has_answer(entry.fields, task)]
    if task == "coref":
        unclear = _needing_clarification(gold)
        positions = [position for position in positions if position not in unclear]
    # A twin's earlier turns repeat its original's.
    last = set({entry.id[0]: position for position, entry in enumerate(gold) if entry.id}.values())
    positions = [each for each in positions if each in last or not (last_turn or gold[each].twin_of is not None)]
    if task == "pairs":
        positions = sorted({each for pair in twin_pairs(gold, positions) for each in pair})
        if not positions:
            raise InputError(f"{path}: it has no twins; give a corpus of --preset hard, or its SIMMC 2.1 export")
    if not positions:
        wanted = "gt_index" if task == "retrieval" else FIELDS[task][0]
        raise InputError(f"{path}: no turn to score has {wanted}; {REMEDIES.get(task, 'give gold with its labels')}")
    return positions


def twin_pairs(gold: Sequence[Entry], positions: Sequence[int]) -> list[tuple[int, int]]:
    """Among the positions, each original's turn and its twin's."""
    by_id = {gold[position].id: position for position in positions}
    originals = ((by_id.get((gold[twin].twin_of or "", id_[1])), twin) for id_, twin in by_id.items() if id_)
    return [(original, twin) for original, twin in originals if original is not None]


def _needing_clarification(gold: Sequence[Entry]) -> set[int]:
    """The turns to which the assistant answers with a question about which object is meant."""
    unclear, unstated = set(), []
    for position, entry in enumerate(gold):
        match entry.fields:
            case {"system_transcript_annotated": {"act": act}}:
                if act == Intent.REQUEST_DISAMBIGUATE:
                    unclear.add(position)
            case fields if fields.get("disambiguation_label") or fields.get("disambiguation_candidates"):
                unclear.add(position)
            case _:
                unstated.append(position)
    # The text has no act for the assistant, but the shopper's next one shows that a question was asked.
    following = [*(entry.fields for entry in gold[1:]), {"opens_dialog": True}]
    unclear |= {position for position in unstated if following[position].get("act") == Intent.INFORM_DISAMBIGUATE}
    # Nothing follows a dialog's last turn. There ASK:GET is unclear if it is everywhere else, as in the real corpus.
    asks = {position for position, entry in enumerate(gold) if entry.fields.get("act") == Intent.ASK_GET}
    closing = {position for position in unstated if position in asks and following[position].get("opens_dialog")}
    elsewhere = asks - closing
    return unclear | closing if elsewhere and elsewhere <= unclear else unclear


def _corpus_entries(corpus: WordedCorpus, split: str, task: BenchmarkTask) -> Iterator[Entry]:
    """As the SIMMC export states them. Its 2.0 labels only the matched turns, on which wording gives no hint."""
    catalogs = {name: SimmcCatalog(domain) for name, domain in corpus.domains.items()}
    responses = ((dialog.domain, turn.assistant) for dialog in corpus.dialogs(split) for turn in dialog.turns)
    pool = ResponsePool(responses, corpus.manifest.seed) if task == "retrieval" else None
    for dialog in corpus.dialogs(split):
        views = corpus.views_of(dialog)
        if pool:
            lists = [pool.candidates(dialog, turn) for turn in range(len(dialog.turns))]
            record = {"dialogue_idx": dialog.id, "retrieval_candidates": lists}
        else:
            catalog = catalogs[dialog.domain]
            record = dialog_json(dialog, views.values(), catalog, "2.0" if task == "disambiguation" else "2.1")
        record["twin_of"] = dialog.twin_of
        for entry, groups in zip(dialog_entries(record, str(corpus.path)), turn_groups(dialog, views), strict=True):
            yield replace(entry, groups=groups)
