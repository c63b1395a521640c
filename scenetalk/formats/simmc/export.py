"""A corpus in the layout of SIMMC 2.0 or 2.1."""

from collections.abc import Callable, Iterator
from pathlib import Path

from ontology.dialog import Dialog
from scenetalk.corpus.collected.worded import WordedCorpus
from scenetalk.formats.output import (
    Exported,
    Json,
    copy_pictures,
    empty_splits_note,
    tested_turn,
    write_json,
)
from scenetalk.formats.simmc.dialog_writer import Version, dialog_json, masked_json
from scenetalk.formats.simmc.files import picture_name
from scenetalk.formats.simmc.retrieval import CANDIDATES, ResponsePool
from scenetalk.formats.simmc.scene_writer import bbox_json, scene_json, scene_name
from scenetalk.formats.simmc.values import SimmcCatalog

MASKED_SPLIT = "teststd"
PREFIXES = {"2.0": "simmc2_dials_dstc10", "2.1": "simmc2.1_dials_dstc11"}
HEADERS = {"2.0": {"year": 2021, "version": "simmc_2_dstc10"}, "2.1": {"year": 2022, "version": "simmc_2.1_dstc11"}}


def export_simmc(corpus: WordedCorpus, out: Path, version: Version, canary: str = "") -> Exported:
    writer = _Writer(corpus, out, version, canary)
    counts = corpus.dialog_counts()
    notes = [*empty_splits_note(counts, "their files are valid and empty"), *writer.scenes()]
    shortages = []
    for split in corpus.splits:
        writer.dialogs(split, split, map(writer.labelled, corpus.dialogs(split)))
        if split != "train":
            pool = writer.masked_test() if split == MASKED_SPLIT else writer.retrieval(split)
            shortages += [f"{split} {name} {size}" for name, size in pool.shortages().items()]
    if shortages:
        notes.append(f"Too few responses for {CANDIDATES} retrieval candidates a turn: {', '.join(shortages)}.")
    return Exported("dialogs", counts, tuple(notes))


def dialog_file(corpus: WordedCorpus, split: str, dialogs: Iterator[Json], version: Version, canary: str) -> Json:
    header = {"split": split, "domain": "/".join(corpus.domains), **HEADERS[version]}
    return ({"canary": canary} if canary else {}) | {"dialogue_data": dialogs, **header}


class _Writer:
    def __init__(self, corpus: WordedCorpus, out: Path, version: Version, canary: str) -> None:
        self.corpus = corpus
        self.canary = canary
        self.out = out
        self.version: Version = version
        self.seed = corpus.manifest.seed
        self.catalogs = {name: SimmcCatalog(domain) for name, domain in corpus.domains.items()}

    def scenes(self) -> tuple[str, ...]:
        for domain, catalog in self.catalogs.items():
            write_json(self.out / f"{domain}_prefab_metadata_all.json", catalog.by_prefab())
        pictures = {}
        for view in self.corpus.views():
            name, catalog = scene_name(view.id), self.catalogs[view.domain]
            write_json(self.out / "public" / f"{name}_scene.json", scene_json(view, catalog))
            write_json(self.out / "public" / f"{picture_name(name)}_bbox.json", bbox_json(view, catalog))
            pictures[view.id] = f"{picture_name(name)}.png"
        return copy_pictures(self.corpus, self.out / "images", pictures)

    def labelled(self, dialog: Dialog) -> Json:
        return dialog_json(dialog, map(self.corpus.view, dialog.views), self.catalogs[dialog.domain], self.version)

    def dialogs(self, name: str, split: str, dialogs: Iterator[Json]) -> None:
        write_json(self._path(name), dialog_file(self.corpus, split, dialogs, self.version, self.canary))

    def retrieval(self, split: str) -> ResponsePool:
        pool = self._pool(split, lambda dialog: 0)
        self._candidates(
            split, "", pool, lambda dialog: [pool.candidates(dialog, turn) for turn in range(len(dialog.turns))]
        )
        return pool

    def masked_test(self) -> ResponsePool:
        """Dialogs cut short and masked, and their gold, which is cut alike because the scorers go by position."""

        def gold() -> Iterator[Json]:
            for dialog in self.corpus.dialogs(MASKED_SPLIT):
                yield self.labelled(dialog.model_copy(update={"turns": dialog.turns[: self._last_turn(dialog) + 1]}))

        def private(dialog: Dialog) -> list[Json]:
            last = self._last_turn(dialog)
            return [*({"turn_idx": turn} for turn in range(last)), pool.candidates(dialog, last)]

        def public(dialog: Dialog) -> Json:
            return {key: value for key, value in private(dialog)[-1].items() if key != "gt_index"}

        # A response that the masked file shows could be struck off the list unread, so the pool is the hidden ones.
        pool = self._pool(MASKED_SPLIT, self._last_turn)
        self.dialogs(f"{MASKED_SPLIT}_private", MASKED_SPLIT, gold())
        self.dialogs(f"{MASKED_SPLIT}_public", MASKED_SPLIT, map(masked_json, gold()))
        self._candidates(MASKED_SPLIT, "_private", pool, private)
        self._candidates(MASKED_SPLIT, "_public", pool, public)
        return pool

    def _last_turn(self, dialog: Dialog) -> int:
        return tested_turn(self.corpus, dialog)

    def _pool(self, split: str, first_turn: Callable[[Dialog], int]) -> ResponsePool:
        dialogs = self.corpus.dialogs(split)
        responses = ((each.domain, turn.assistant) for each in dialogs for turn in each.turns[first_turn(each) :])
        return ResponsePool(responses, self.seed)

    def _candidates(self, split: str, suffix: str, pool: ResponsePool, lists: Callable[[Dialog], object]) -> None:
        rows = ({"dialogue_idx": each.id, "retrieval_candidates": lists(each)} for each in self.corpus.dialogs(split))
        contents = {"split": split, "system_transcript_pool": pool.texts, "retrieval_candidates": rows}
        write_json(self._path(f"{split}_retrieval_candidates{suffix}"), contents)

    def _path(self, name: str) -> Path:
        return self.out / f"{PREFIXES[self.version]}_{name}.json"
