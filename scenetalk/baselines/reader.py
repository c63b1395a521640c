"""A pretrained extractive model that answers span questions about a dialog."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from ontology.dialog import Span
from ontology.questions import Line, Passage, normalized
from ontology.records import InputError
from scenetalk.baselines.training import device, precision
from scenetalk.formats.span_questions.writer import context_of

LONGEST_ANSWER = 30  # word pieces


class Found(NamedTuple):
    score: float
    text: str
    utterance_id: int


class Part(NamedTuple):
    """A stretch of the context that no answer may leave: one speaker's name, or one utterance's words."""

    span: Span
    utterance: int
    is_speaker: bool


class Reader:
    """`window` counts word pieces. A question may fill a quarter of it, and neighbours overlap by a third."""

    def __init__(self, pretrained: str, window: int, bfloat16: bool) -> None:
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(pretrained)
            network, loading = AutoModelForQuestionAnswering.from_pretrained(
                pretrained, dtype=torch.float32, output_loading_info=True
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"--pretrained {pretrained}: cannot be loaded; name an extractive model on the hub or a folder"
            ) from error
        if loading["missing_keys"]:
            raise InputError(f"--pretrained {pretrained}: was not trained to find answers; name one tuned on SQuAD")
        longest = min(self.tokenizer.model_max_length, getattr(network.config, "max_position_embeddings", window))
        if window > longest:
            raise InputError(f"--window {window}: {pretrained} reads at most {longest} word pieces; give no more")
        self.network, self.window, self.bfloat16 = network.to(device()).eval(), window, bfloat16

    def answers(self, passage: Passage, question: str, count: int) -> list[Found]:
        """The best `count` over all windows, no two with the same words in the same utterance."""
        context, parts = context_of(passage.lines).text, list(_parts(passage.lines))
        windows = self.tokenizer(
            self._shortened(question),
            context,
            truncation="only_second",
            max_length=self.window,
            stride=self.window // 3,
            return_overflowing_tokens=True,
        )
        found: list[Found] = []
        for number, pieces in enumerate(windows.encodings):
            inputs = {name: torch.tensor([windows[name][number]]) for name in self.tokenizer.model_input_names}
            with torch.inference_mode(), precision(self.bfloat16):
                output = self.network(**{name: tensor.to(device()) for name, tensor in inputs.items()})
            places = [place for place, sequence in enumerate(pieces.sequence_ids) if sequence == 1]
            starts, ends = (side[0, places].float().cpu().numpy() for side in (output.start_logits, output.end_logits))
            offsets = pieces.offsets
            found += _distinct(_ranked(context, parts, [offsets[place] for place in places], starts, ends), count)
        return _distinct(iter(sorted(found, key=lambda one: -one.score)), count)

    def _shortened(self, question: str) -> str:
        offsets = self.tokenizer(question, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
        return question[: offsets[: self.window // 4][-1][1]] if offsets else "?"


def _parts(lines: Sequence[Line]) -> Iterator[Part]:
    context = context_of(lines)
    for number, (line, start, words) in enumerate(zip(lines, context.line_starts, context.text_starts, strict=True)):
        for speaker in line.speakers:
            start = context.text.index(speaker, start) + len(speaker)
            yield Part((start - len(speaker), start), number, is_speaker=True)
        yield Part((words, words + len(line.text)), number, is_speaker=False)


def _ranked(
    context: str, parts: Sequence[Part], pieces: Sequence[Span], starts: NDArray[np.float32], ends: NDArray[np.float32]
) -> Iterator[Found]:
    """One window's spans, best first. A span is whole words of one part; part of a name stands for all of it."""
    owners = np.array([bisect(parts, end - 1, key=lambda part: part.span[0]) - 1 for _, end in pieces])
    inside = np.array([end <= parts[owner].span[1] for (_, end), owner in zip(pieces, owners, strict=True)], bool)
    edges = np.array([[_is_word_edge(context, edge) for edge in piece] for piece in pieces], bool).reshape(-1, 2)
    lengths = np.arange(len(pieces)) - np.arange(len(pieces))[:, None]
    allowed = np.outer(inside & edges[:, 0], inside & edges[:, 1]) & (owners == owners[:, None])
    firsts, lasts = np.nonzero(allowed & (lengths >= 0) & (lengths < LONGEST_ANSWER))
    scores = starts[firsts] + ends[lasts]
    for best in np.argsort(-scores, kind="stable"):
        part = parts[owners[firsts[best]]]
        start, end = part.span if part.is_speaker else (pieces[firsts[best]][0], pieces[lasts[best]][1])
        yield Found(float(scores[best]), context[start:end].strip(), part.utterance)


def _is_word_edge(text: str, place: int) -> bool:
    return not (0 < place < len(text) and text[place - 1 : place + 1].isalnum())


def _distinct(ranked: Iterator[Found], count: int) -> list[Found]:
    kept: dict[tuple[str, int], Found] = {}
    while len(kept) < count and (one := next(ranked, None)):
        kept.setdefault((normalized(one.text), one.utterance_id), one)
    return list(kept.values())
