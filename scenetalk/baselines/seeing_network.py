"""A network that points at objects. Every word is a classifier of objects, and a mention multiplies its words'."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from scenetalk.baselines.colours import COLOUR_NUMBERS
from scenetalk.baselines.sights import BOX_NUMBERS, RELATIONS

PAD = 0
MENTIONS = 3  # the most objects that it finds in one utterance
PAST_NUMBERS = 12
WIDTH, SENSE = 64, 32
SHAPE_DROPOUT, COLOUR_DROPOUT = 0.6, 0.2  # a corpus has few objects for its words, and they are soon known by heart
RULED_OUT = -1e4


class Batch(NamedTuple):
    words: Tensor  # utterance, word
    present: Tensor  # utterance, object; the rest have a further axis of numbers
    shapes: Tensor
    colours: Tensor
    boxes: Tensor
    past: Tensor
    relations: Tensor  # utterance, object, other object, relation


class Guess(NamedTuple):
    """Logits."""

    objects: Tensor  # utterance, mention, object
    how_many: Tensor  # utterance, number of mentions
    ambiguous: Tensor  # utterance


def _layers(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class Network(nn.Module):
    def __init__(self, vocabulary: int, shape_numbers: int) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary, WIDTH)
        self.senses = nn.Embedding(vocabulary, 3 * SENSE)
        nn.init.normal_(self.words.weight, std=0.3)
        nn.init.normal_(self.senses.weight, std=0.02)
        self.onward, self.backward = (nn.LSTM(WIDTH, WIDTH, batch_first=True) for _ in range(2))
        self.roles = nn.Linear(2 * WIDTH, 3 * MENTIONS)
        self.shape = nn.Sequential(nn.Dropout(SHAPE_DROPOUT), nn.Linear(shape_numbers, SENSE))
        self.colour = nn.Sequential(nn.Dropout(COLOUR_DROPOUT), _layers(COLOUR_NUMBERS, WIDTH, SENSE))
        self.box = _layers(BOX_NUMBERS, WIDTH, SENSE)
        self.recall = nn.Linear(2 * WIDTH, 2 * PAST_NUMBERS)
        self.situation = _layers(BOX_NUMBERS + PAST_NUMBERS + 2 * RELATIONS, WIDTH, SENSE)
        self.wanted = nn.Linear(2 * WIDTH, SENSE + 2 * RELATIONS)
        self.count = nn.Linear(2 * WIDTH, MENTIONS + 1)
        self.ambiguous = _layers(2 * WIDTH + MENTIONS, WIDTH, 1)

    def forward(self, batch: Batch) -> Guess:
        spoken, absent = (batch.words != PAD)[..., None], ~batch.present[:, None]
        read = self._read(batch.words)
        # For each mention: the words that describe its object, those that describe its anchor, and those for the rest.
        describing, steering = self.roles(read).masked_fill(~spoken, RULED_OUT).mT.split(2 * MENTIONS, dim=1)
        queries = steering.softmax(dim=-1) @ read

        seen = torch.cat([self.shape(batch.shapes) / 4, self.colour(batch.colours * 4), self.box(batch.boxes)], dim=-1)
        true_of = nn.functional.logsigmoid(self.senses(batch.words) @ seen.mT)
        recalled = torch.cat(self.recall(queries).chunk(2, dim=-1), dim=1) @ batch.past.mT
        fits = (describing.sigmoid() @ true_of + recalled).masked_fill(absent, RULED_OUT)

        # "Leftmost" asks that no rival lie to the left, and "beside the lamp" that an anchor lie close by.
        shares = (fits - fits.amax(dim=-1, keepdim=True)).exp()
        rivals, anchors = torch.einsum("bmp,bopr->bmor", shares, batch.relations).chunk(2, dim=1)
        around = torch.cat([rivals.log1p(), (anchors + 0.05).log() / 3 + 1], dim=-1)
        own = torch.cat([batch.boxes, batch.past], dim=-1)[:, None].expand(-1, MENTIONS, -1, -1)
        situations = torch.cat([self.situation(torch.cat([own, around], dim=-1)), around], dim=-1)
        objects = fits[:, :MENTIONS] + (situations * self.wanted(queries)[:, :, None]).sum(dim=-1)

        gist = read.masked_fill(~spoken, -1).amax(dim=1)
        doubt = torch.special.entr(objects.detach().softmax(dim=-1)).sum(dim=-1)
        return Guess(objects, self.count(gist), self.ambiguous(torch.cat([gist, doubt], dim=-1))[:, 0])

    def _read(self, words: Tensor) -> Tensor:
        """Both ways. Each row is reversed within its length, so that padding changes nothing."""
        vectors, places = self.words(words), torch.arange(words.shape[1], device=words.device)
        mirror = ((words != PAD).sum(dim=1, keepdim=True) - 1 - places) % len(places)
        rows = torch.arange(len(words), device=words.device)[:, None]
        return torch.cat([self.onward(vectors)[0], self.backward(vectors[rows, mirror])[0][rows, mirror]], dim=-1)
