"""Candidates for SIMMC's response retrieval task."""

from bisect import bisect_left
from collections.abc import Iterable

from ontology.dialog import Dialog, Utterance
from ontology.streams import stream
from scenetalk.corpus.collected.worded import Source, source_of
from scenetalk.formats.output import Json

CANDIDATES = 100


class ResponsePool:
    """A split's distinct responses by domain. They are sorted, so that an index says nothing of a dialog."""

    def __init__(self, responses: Iterable[tuple[str, Utterance]], seed: int) -> None:
        distinct: dict[str, dict[Source, set[str]]] = {}
        for domain, response in responses:
            distinct.setdefault(domain, {}).setdefault(source_of(response), set()).add(response.text)
        self.texts = {domain: sorted(set().union(*distinct[domain].values())) for domain in sorted(distinct)}
        self._indices = {
            (domain, source): [index for index, text in enumerate(texts) if text in own]
            for domain, texts in self.texts.items()
            for source, own in sorted(distinct[domain].items())
        }
        self._seed = seed

    def candidates(self, dialog: Dialog, turn: int) -> Json:
        """All from the answer's own source, or its style would give it away."""
        response = dialog.turns[turn].assistant
        choices = self._indices[dialog.domain, source_of(response)]
        rng = stream(self._seed, "retrieval", dialog.id, turn)
        answer = bisect_left(self.texts[dialog.domain], response.text)
        indices = rng.sample(choices, min(CANDIDATES, len(choices)))
        if answer not in indices:
            indices[rng.randrange(len(indices))] = answer
        return {"turn_idx": turn, "retrieval_candidates": indices, "gt_index": indices.index(answer)}

    def shortages(self) -> dict[str, int]:
        return {
            domain if source == "template" else f"{domain} ({source})": len(indices)
            for (domain, source), indices in self._indices.items()
            if len(indices) < CANDIDATES
        }
