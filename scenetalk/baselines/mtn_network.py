"""A Multimodal Transformer Network (Le et al., 2019), with an object's box crop where that has a stretch of video."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from scenetalk.baselines.crops import PLACE_NUMBERS

PAD = 0
MAX_TOKENS = 128
WIDTH, HEADS, LAYERS, DROPOUT = 128, 4, 2, 0.1


@dataclass(frozen=True)
class Source:
    """Something to attend to."""

    vectors: Tensor  # batch, length, width
    present: Tensor  # batch, length


@dataclass(frozen=True)
class Context:
    history: Source
    query: Source
    attended: list[Source]  # for each layer, the query after it has looked at the objects


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.ask = nn.Linear(WIDTH, WIDTH)
        self.offer = nn.Linear(WIDTH, 2 * WIDTH)
        self.merge = nn.Linear(WIDTH, WIDTH)

    def forward(self, vectors: Tensor, source: Source | None = None, present: Tensor | None = None) -> Tensor:
        """To `source`; else to the `present` ones among themselves; else each to those before it."""
        normed = self.norm(vectors)
        present = source.present if source else present
        parts = (self.ask(normed), *self.offer(source.vectors if source else normed).chunk(2, dim=-1))
        queries, keys, values = (part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in parts)
        mask = None if present is None else present[:, None, None]
        mixed = nn.functional.scaled_dot_product_attention(queries, keys, values, mask, is_causal=mask is None)
        return torch.add(vectors, self.merge(mixed.transpose(1, 2).flatten(2)))


class Layer(nn.Module):
    """Attention to itself, then to each source in turn, then a feed-forward step."""

    def __init__(self, sources: int) -> None:
        super().__init__()
        self.inward = Attention()
        self.outward = nn.ModuleList(Attention() for _ in range(sources))
        self.feed = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 4 * WIDTH), nn.ReLU(), nn.Linear(4 * WIDTH, WIDTH)
        )

    def forward(self, vectors: Tensor, sources: list[Source], present: Tensor | None = None) -> Tensor:
        vectors = self.inward(vectors, present=present)
        for attention, source in zip(self.outward, sources, strict=True):
            vectors = attention(vectors, source)
        return torch.add(vectors, self.feed(vectors))


class Network(nn.Module):
    def __init__(self, vocabulary: int, feature_width: int) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary, WIDTH)
        self.positions = nn.Embedding(MAX_TOKENS, WIDTH)
        for table in (self.words, self.positions):
            nn.init.normal_(table.weight, std=WIDTH**-0.5)
        self.looks = nn.Linear(feature_width - PLACE_NUMBERS, WIDTH)
        self.places = nn.Linear(PLACE_NUMBERS, WIDTH)
        self.norm = nn.LayerNorm(WIDTH, elementwise_affine=False)
        self.dropout = nn.Dropout(DROPOUT)
        self.auto_encoder = nn.ModuleList(Layer(sources=1) for _ in range(LAYERS))
        self.decoder = nn.ModuleList(Layer(sources=4) for _ in range(LAYERS))

    def embed(self, tokens: Tensor) -> Source:
        vectors = self.words(tokens) + self.positions.weight[: tokens.shape[1]]
        return Source(self.dropout(self.norm(vectors)), tokens != PAD)

    def encode(self, history: Tensor, query: Tensor, ids: Tensor, features: Tensor) -> Context:
        """An object is its crop, its box and the word for its id, which is how the decoder can name it."""
        seen = self.looks(features[..., :-PLACE_NUMBERS]) + self.places(features[..., -PLACE_NUMBERS:])
        objects = Source(self.norm(seen + self.norm(self.words(ids))), ids != PAD)
        asked = self.embed(query)
        vectors, attended = asked.vectors, []
        for layer in self.auto_encoder:
            vectors = layer(vectors, [objects], asked.present)
            attended.append(Source(self.norm(vectors), asked.present))
        return Context(self.embed(history), asked, attended)

    def decode(self, context: Context, task: Tensor, written: Tensor) -> Tensor:
        """`task` stands where the original has a video's caption: it names the task, and holds a reply's plan."""
        vectors, told = self.embed(written).vectors, self.embed(task)
        for layer, seen in zip(self.decoder, context.attended, strict=True):
            vectors = layer(vectors, [context.history, told, context.query, seen])
        return vectors

    def logits(self, vectors: Tensor) -> Tensor:
        return torch.matmul(self.norm(vectors), self.words.weight.T).float()
