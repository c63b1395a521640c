"""The paper's second baseline, which sees the picture and no catalog: its inputs, its loss and its decoding."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from ontology.records import Record
from scenetalk.baselines.crops import CropFeatures
from scenetalk.baselines.dialogs import Dialog, Frame, Turn
from scenetalk.baselines.flat import parse_state, plan_text, reply_text, request_text, state_text
from scenetalk.baselines.model import Card, Run, saving
from scenetalk.baselines.mtn_network import MAX_TOKENS, PAD, Context, Network
from scenetalk.baselines.scenes import Scenes
from scenetalk.baselines.training import device, fit, load_weights, precision, seed_torch
from scenetalk.corpus.files import atomic_write
from scenetalk.formats.simmc.files import read_record

VOCABULARY = "vocabulary.json"
MAX_WORDS = 20_000
MARKS = ("<pad>", "<unknown>", "<edge>", "<state>", "<reply>")
UNKNOWN, EDGE, STATE, REPLY = 1, 2, 3, 4  # EDGE starts and ends a text, and keeps any source from being empty
PIECE = re.compile(r" ?\w+| ?[^\w\s]")  # with its space, so that joining the pieces gives the text back
AUTO_ENCODING_WEIGHT = 0.2


class Vocabulary(Record):
    numbers: dict[str, int]

    def encode(self, text: str) -> list[int]:
        return [self.numbers.get(piece, UNKNOWN) for piece in PIECE.findall(text)]


@dataclass(frozen=True)
class Example:
    turn: Turn
    history: list[int]  # latest first, so that a position says how long ago
    query: list[int]
    ids: list[int]
    features: Tensor


class Mtn:
    def __init__(self, vocabulary: Vocabulary, crops: CropFeatures, bfloat16: bool) -> None:
        self.vocabulary, self.crops, self.bfloat16 = vocabulary, crops, bfloat16
        self.pieces = list(vocabulary.numbers)
        self.network: Network = Network(len(self.pieces), crops.width).to(device()).eval()

    def states(self, dialog: Dialog, scenes: Scenes) -> list[Frame]:
        examples = list(self.examples(dialog, scenes))
        return [parse_state(text) for text in self._write(examples, [[STATE]] * len(examples))]

    def responses(self, dialog: Dialog, scenes: Scenes) -> list[str]:
        examples = [example for example in self.examples(dialog, scenes) if example.turn.plan]
        return self._write(examples, [self._reply_task(example.turn) for example in examples]) if examples else []

    @torch.no_grad()
    def rank(self, dialog: Dialog, scenes: Scenes, candidates: Sequence[str]) -> list[float]:
        """By mean log-probability of a token."""
        *_, example = self.examples(dialog, scenes)
        tasks = [self._reply_task(example.turn)] * len(candidates)
        with precision(self.bfloat16):
            losses, present = self._losses(self._context([example] * len(candidates)), tasks, candidates)
        return [-each.mean().item() for each in torch.split(losses, present.sum(dim=1).tolist())]

    def examples(self, dialog: Dialog, scenes: Scenes) -> Iterator[Example]:
        history: list[int] = []
        for turn in dialog.turns:
            query = self.vocabulary.encode(request_text(turn))
            ids = [self.vocabulary.numbers.get(f" {seen.index}", UNKNOWN) for seen in scenes.objects(turn.scene)]
            yield Example(turn, history, query, ids, self.crops.of(scenes, turn.scene))
            history = (self.vocabulary.encode(reply_text(turn))[::-1] + query[::-1] + history)[:MAX_TOKENS]

    def loss(self, examples: list[Example]) -> Tensor:
        """State, reply, and the query as rebuilt from what it saw, which keeps that tied to the words."""
        turns = [example.turn for example in examples]
        with precision(self.bfloat16):
            context = self._context(examples)
            states, _ = self._losses(context, [[STATE]] * len(turns), [state_text(t.state or Frame()) for t in turns])
            replies, _ = self._losses(context, list(map(self._reply_task, turns)), [t.reply or "" for t in turns])
            seen, query = context.attended[-1], _padded([[EDGE, *example.query] for example in examples])
            rebuilt = cross_entropy(self.network.logits(seen.vectors[seen.present]), query[seen.present])
        return states.mean() + replies.mean() + AUTO_ENCODING_WEIGHT * rebuilt

    def _reply_task(self, turn: Turn) -> list[int]:
        return [REPLY, *self.vocabulary.encode(plan_text(turn.plan or Frame()))]

    def _context(self, examples: Sequence[Example]) -> Context:
        blank = torch.zeros(1, self.crops.width)
        features = pad_sequence([torch.cat([blank, each.features])[:MAX_TOKENS] for each in examples], batch_first=True)
        return self.network.encode(
            _padded([[EDGE, *example.history] for example in examples]),
            _padded([[EDGE, *example.query] for example in examples]),
            _padded([[EDGE, *example.ids] for example in examples]),
            features.to(device()),
        )

    def _losses(self, context: Context, tasks: list[list[int]], answers: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Of all the answers' tokens in a row, and where those lie in the batch."""
        tokens = _padded([[EDGE, *self.vocabulary.encode(f" {answer.strip()}"), EDGE] for answer in answers])
        wanted = tokens[:, 1:]
        vectors = self.network.decode(context, _padded(tasks), tokens[:, :-1])
        present = wanted != PAD
        return cross_entropy(self.network.logits(vectors[present]), wanted[present], reduction="none"), present

    @torch.no_grad()
    def _write(self, examples: Sequence[Example], tasks: list[list[int]]) -> list[str]:
        """Greedy decoding."""
        written, told = _padded([[EDGE]] * len(examples)), _padded(tasks)
        with precision(self.bfloat16):
            context = self._context(examples)
            while written.shape[1] < MAX_TOKENS and not (written[:, 1:] == EDGE).any(dim=1).all():
                logits = self.network.logits(self.network.decode(context, told, written)[:, -1])
                written = torch.cat([written, logits.argmax(dim=-1, keepdim=True)], dim=1)
        rows = ([*row[1:], EDGE] for row in written.tolist())
        return ["".join(self.pieces[token] for token in row[: row.index(EDGE)]).strip() for row in rows]


def train(dialogs: Sequence[Dialog], scenes: Scenes, run: Run) -> None:
    counts = Counter(piece for dialog in dialogs for text in _texts(dialog, scenes) for piece in PIECE.findall(text))
    pieces = [*MARKS, *(piece for piece, _ in counts.most_common(MAX_WORDS))]
    vocabulary = Vocabulary(numbers={piece: number for number, piece in enumerate(pieces)})
    with saving(run.folder) as draft:
        atomic_write(draft / VOCABULARY, vocabulary.model_dump_json().encode())
    crops = CropFeatures(run.pretrained, run.bfloat16, run.folder / "features")
    seed_torch(run.seed, "first weights")
    model = Mtn(vocabulary, crops, run.bfloat16)
    run.say("Encoding the objects in the pictures.")
    examples = [example for dialog in dialogs for example in model.examples(dialog, scenes)]
    fit(model.network, examples, model.loss, run, batch=16, default_rate=2e-3)


def load(folder: Path, card: Card, bfloat16: bool) -> Mtn:
    model = Mtn(read_record(Vocabulary, folder / VOCABULARY), CropFeatures(card.pretrained, bfloat16, None), bfloat16)
    load_weights(model.network, folder)
    return model


def _texts(dialog: Dialog, scenes: Scenes) -> Iterator[str]:
    for turn in dialog.turns:
        yield from (request_text(turn), reply_text(turn), state_text(turn.state or Frame()))
        yield plan_text(turn.plan or Frame())
        yield "".join(f" {seen.index}" for seen in scenes.objects(turn.scene))


def _padded(rows: Sequence[list[int]]) -> Tensor:
    length = min(MAX_TOKENS, max(map(len, rows)))
    return torch.tensor([row[:length] + [PAD] * (length - len(row)) for row in rows], device=device())
