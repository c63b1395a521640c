"""The learned judgement: does a line make sense, and does it do its deed? training/judge.py makes the head."""

import re
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np

from paraphrase_ui.checker.deeds import DEEDS
from paraphrase_ui.checker.encoder import Encoder, Floats
from paraphrase_ui.checker.weights import model_folder

HEAD = Path(__file__).with_name("head.npz")
READ_LAYERS = (3, 7, 11)
WARINESS = 2.0  # how much surer it must be of a deed done in unusual words, or of the sense of a line out of joint
TRUST = 1.5  # how much less sure it may be of a deed done in the plainest words
# It ends as no sentence does, or has a sentence's capital and full stop everywhere but at its own start and end.
OUT_OF_JOINT = re.compile(r"(,|\b(the|an?|and|but|my|your))$|^[a-z].*[.?!] [A-Z].*[\w,]$")
CLOSE_CALL = 0.01  # single precision moves a score by about 0.00001 from one machine to another

_loading = Lock()


class Scores(NamedTuple):
    """Each passes if it is above 0."""

    sense: float
    deed: float


class Judge:
    def __init__(self) -> None:
        self.encoder = Encoder(model_folder())
        with np.load(HEAD) as head:
            self._head = {name: head[name].astype(np.float32) for name in head}
        self.scores = lru_cache(4096)(self._scores)  # a line is checked as it is typed, and again when it is sent

    def _scores(self, text: str, deed: str, wary: bool = False, trusting: bool = False) -> Scores:
        """A close call is worked out again in double precision, so that rounding decides no verdict."""
        batch = [tokens_for(self.encoder, text, deed)]
        for precision in (np.float32, np.float64):
            scores = self._read(features(self.encoder, batch, precision)[0], list(DEEDS).index(deed))
            scores -= WARINESS * np.array((bool(OUT_OF_JOINT.search(text)), wary))
            scores[1] += TRUST * trusting
            if abs(scores).min() > CLOSE_CALL:
                break
        return Scores(*scores.tolist())

    def _read(self, states: Floats, deed: int) -> Floats:
        """For each score, a few small networks look at every token with its neighbours, and then vote."""
        head = self._head
        alone = np.maximum(states @ head["token"] + head["deed"][:, deed, None], 0)
        padded = np.pad(alone, ((0, 0), (1, 1), (0, 0)))
        near = np.concatenate((padded[:, :-2], alone, padded[:, 2:]), -1)
        seen = np.maximum(near @ head["neighbours"] + head["bias"], 0)
        votes = (np.concatenate((seen.max(1), seen.mean(1)), -1) * head["vote"]).sum(-1)
        scores: Floats = votes.reshape(len(Scores._fields), -1).mean(1) - head["thresholds"]
        return scores


def tokens_for(encoder: Encoder, text: str, deed: str) -> list[int]:
    return encoder.tokens(text.lower() if text.isupper() else text, DEEDS[deed].claim)


def features(encoder: Encoder, batch: list[list[int]], precision: type = np.float32) -> Floats:
    """Each token's state at a few depths, each brought to unit scale."""
    states = [state for layer, state in enumerate(encoder.states(batch, precision)) if layer in READ_LAYERS]
    return np.concatenate([state / state.std(-1, keepdims=True) for state in states], -1)


def load_judge() -> Judge:
    """Fetches the model if need be. A command that will check lines calls this first, so that it stops early."""
    with _loading:
        return _judge()


_judge = cache(Judge)
