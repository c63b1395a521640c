"""Two kinds of BLEU: the field's, over the corpus, and the challenge's, a mean over turns. Neither needs data files."""

import math
from functools import lru_cache

import numpy as np
from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu
from sacrebleu.metrics.bleu import BLEU

from scenetalk.evaluation.score.metrics import Figures, Metric, Rows, mean

JACKKNIFE_BLOCKS = 100

_SENTENCES, _WORDS = PunktSentenceTokenizer(), NLTKWordTokenizer()
_NGRAM_COUNTER = BLEU(effective_order=True)


def _row(gold: str, predicted: str | None) -> list[float]:
    predicted = predicted or ""
    challenge = sentence_bleu([_tokens(gold)], _tokens(predicted), smoothing_function=SmoothingFunction().method7)
    counted = _NGRAM_COUNTER.sentence_score(predicted, [gold])
    return [challenge, counted.sys_len, counted.ref_len, *counted.counts, *counted.totals]


def _figures(rows: Rows) -> Figures:
    """Corpus BLEU is no mean, so its error comes from leaving out each block of turns in turn."""
    counts = rows[:, 1:]
    total = counts.sum(axis=0)
    blocks = np.array_split(counts, min(JACKKNIFE_BLOCKS, len(counts)))
    without = [_corpus_bleu(total - block.sum(axis=0)) for block in blocks]
    error = math.sqrt((len(blocks) - 1) * np.var(without))
    return {"bleu": _corpus_bleu(total), "bleu_stderr": error, **mean("challenge_bleu", rows[:, 0])}


def _corpus_bleu(counts: Rows) -> float:
    length, gold_length, *ngrams = map(int, counts)
    percent = BLEU.compute_bleu(ngrams[:4], ngrams[4:], length, gold_length, smooth_method="exp").score
    return min(percent / 100, 1.0)  # a perfect score is rounded up past 100


@lru_cache(2**14)  # assistants repeat themselves
def _tokens(text: str) -> list[str]:
    return [word for sentence in _SENTENCES.tokenize(text.lower()) for word in _WORDS.tokenize(sentence)]


RESPONSE = Metric(_row, _figures, 1)
