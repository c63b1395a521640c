"""What is stored with a line when it is accepted: what proved it, and where its labels lie in its words."""

from typing import NamedTuple

from ontology.dialog import Span, Utterance
from paraphrase_ui.checker import CHECKER_VERSION, Verdict


class Proof(NamedTuple):
    checker: int | None  # the version that accepted it; None if that refused it, and its writer flagged the refusal
    reader: str | None  # the model that recovered its labels from the text alone
    spans: dict[str, list[Span | None]]  # by the utterance's field

    def fits(self, original: Utterance, text: str) -> bool:
        return all(
            len(spans) == len(getattr(original, name, ()))
            and all(0 <= start <= end <= len(text) for start, end in filter(None, spans))
            for name, spans in self.spans.items()
        )

    def relabelled(self, original: Utterance, text: str) -> Utterance:
        labels = {
            name: tuple(
                label.model_copy(update={"span": span and tuple(span)})
                for label, span in zip(getattr(original, name), spans, strict=True)
            )
            for name, spans in self.spans.items()
        }
        return original.model_copy(update={"text": text, "families": (), **labels})


def proof_of(verdict: Verdict, reader: str | None = None) -> Proof:
    spans = {
        name: [label.span for label in labels]
        for name, labels in verdict.utterance
        if isinstance(labels, tuple) and labels and hasattr(labels[0], "span")
    }
    return Proof(CHECKER_VERSION if verdict.accepted else None, reader, spans)
