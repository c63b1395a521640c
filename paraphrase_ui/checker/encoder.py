"""DeBERTa-v3's encoder in NumPy (He et al., 2021), so that judging a line needs no PyTorch."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

Floats = NDArray[np.floating[Any]]

# From the config.json of the pinned model.
LAYERS, HEADS = 12, 6
BUCKETS, LONGEST_DISTANCE = 256, 512
EPSILON = 1e-7


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        file = safe_open(folder / "model.safetensors", framework="numpy")
        vocabulary = "deberta.embeddings.word_embeddings.weight"
        self._embeddings = file.get_slice(vocabulary)  # two thirds of the file, read a row at a time
        names = set(file.keys()) - {vocabulary}
        self._weights = {name.removeprefix("deberta."): file.get_tensor(name) for name in names}
        distances = self._normalised("encoder.LayerNorm", self._weights["encoder.rel_embeddings.weight"].astype(float))
        self._distances = {
            name: _by_head(self._linear(name, distances[None]).astype(np.float32))
            for layer in range(LAYERS)
            for name in (f"encoder.layer.{layer}.attention.self.{part}_proj" for part in ("query", "key"))
        }

    def tokens(self, text: str, second: str | None = None) -> list[int]:
        return list(self._tokenizer.encode(normalize("NFKC", text).replace("[", "("), second).ids)  # "[SEP]" stays text

    def states(self, batch: list[list[int]], precision: type = np.float32) -> Iterator[Floats]:
        """After each layer, by text and token. The texts are of one length."""
        rows = [[self._embeddings[token : token + 1][0] for token in tokens] for tokens in batch]
        state = self._normalised("embeddings.LayerNorm", np.array(rows, precision))
        buckets = _buckets(len(batch[0]))
        for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
            attended = self._attention(f"{layer}.attention.self", state, buckets)
            state += self._linear(f"{layer}.attention.output.dense", attended)
            state = self._normalised(f"{layer}.attention.output.LayerNorm", state)
            state += self._linear(f"{layer}.output.dense", _gelu(self._linear(f"{layer}.intermediate.dense", state)))
            state = self._normalised(f"{layer}.output.LayerNorm", state)
            yield state.copy()

    def _attention(self, name: str, state: Floats, buckets: NDArray[np.intp]) -> Floats:
        query, key, value = (_by_head(self._linear(f"{name}.{part}_proj", state)) for part in ("query", "key", "value"))
        low, high = buckets.min(), buckets.max() + 1
        places = np.arange(len(buckets))[:, None]
        to_distances = query @ self._distances[f"{name}.key_proj"][:, :, low:high].mT
        from_distances = key @ self._distances[f"{name}.query_proj"][:, :, low:high].mT
        scores = (
            query @ key.mT + to_distances[..., places, buckets - low] + from_distances[..., places.T, buckets - low]
        )
        shares = np.exp((scores - scores.max(-1, keepdims=True)) / (3 * query.shape[-1]) ** 0.5)
        mixed: Floats = shares @ value / shares.sum(-1, keepdims=True)
        return mixed.swapaxes(1, 2).reshape(state.shape)

    def _linear(self, name: str, state: Floats) -> Floats:
        flat = self._weights[f"{name}.weight"] @ state.reshape(-1, state.shape[-1]).T  # for few tokens, the faster way
        biased: Floats = np.add(flat.T, self._weights[f"{name}.bias"], order="C")
        return biased.reshape(*state.shape[:-1], -1)

    def _normalised(self, name: str, state: Floats) -> Floats:
        centred = state - state.mean(-1, keepdims=True)
        centred /= np.sqrt(np.square(centred).mean(-1, keepdims=True) + EPSILON)
        scaled: Floats = centred * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
        return scaled


def _by_head(state: Floats) -> Floats:
    return state.reshape(*state.shape[:2], HEADS, -1).swapaxes(1, 2)


def _gelu(state: Floats) -> Floats:
    """The form with tanh, which NumPy has and erf it has not."""
    gate: Floats = np.tanh(state * (0.7978845608 + 0.0356774081 * state * state))
    return 0.5 * state * (1 + gate)


def _buckets(length: int) -> NDArray[np.intp]:
    """The row of the table of distances for each pair of tokens. Far apart, neighbours share a row."""
    distance, half = np.subtract.outer(np.arange(length), np.arange(length)), BUCKETS // 2
    share = np.log(np.maximum(abs(distance), half) / half) / np.log((LONGEST_DISTANCE - 1) / half)
    bucket = np.where(abs(distance) <= half, distance, np.sign(distance) * (np.ceil(share * (half - 1)) + half))
    return np.asarray(np.clip(bucket + BUCKETS, 0, 2 * BUCKETS - 1), np.intp)
