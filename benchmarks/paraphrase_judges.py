"""Other learned judges beside the checker's own, each at the threshold that refuses 2% of honest lines. Needs PyTorch.

python benchmarks/paraphrase_judges.py CORPUS LINES.jsonl

The rules play no part. The files are those of paraphrase_lines.py.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import orjson
import torch
from paraphrase_lines import spoiled
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification, AutoTokenizer

from ontology.streams import stream
from paraphrase_ui.checker import load_judge
from paraphrase_ui.checker.deeds import deed_of
from paraphrase_ui.checker.weights import MODEL
from scenetalk.corpus.reader import Corpus

FALSE_ALARMS = 2  # percent


def inference():
    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModelForSequenceClassification.from_pretrained(MODEL)
    return lambda text, original, _: -model(**tokenizer(original, text, return_tensors="pt")).logits.softmax(-1)[0, 0]


def perplexity():
    name = "distilbert/distilgpt2"
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForCausalLM.from_pretrained(name)

    def score(text, *_):
        tokens = tokenizer(tokenizer.bos_token + text, return_tensors="pt").input_ids
        return -model(tokens, labels=tokens).loss

    return score


def ours():
    judge = load_judge()
    return lambda text, _, deed: min(judge.scores(text, deed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("lines", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every so many honest lines")
    arguments = parser.parse_args()
    dialogs, kinds = {dialog.id: dialog for dialog in Corpus(arguments.corpus).dialogs()}, defaultdict(list)
    for number, row in enumerate(map(orjson.loads, arguments.lines.read_bytes().splitlines())):
        turn, rng = dialogs[row["dialog"]].turns[row["turn"]], stream(0, "judges", number)
        place = getattr(turn, row["speaker"]).text, deed_of(turn, row["speaker"])
        if not row["honest"]:
            kinds["wrong"].append((row["text"], *place))
        elif number % arguments.every == 0:
            kinds["honest"].append((row["text"], *place))
            kind, text = rng.choice(list(spoiled(row["text"], rng)))
            kinds[kind].append((text, *place))
    for make in (ours, perplexity, inference):
        judge, start = make(), time.process_time()
        with torch.no_grad():
            scores = {kind: np.array([float(judge(*line)) for line in lines]) for kind, lines in kinds.items()}
        milliseconds = (time.process_time() - start) / sum(map(len, kinds.values())) * 1000
        threshold = np.percentile(scores["honest"], FALSE_ALARMS)
        refused = (f"{kind} {(own < threshold).sum()} of {len(own)}" for kind, own in sorted(scores.items()))
        print(f"{make.__name__}, {milliseconds:.0f} ms a line, refuses:", ", ".join(refused), flush=True)


if __name__ == "__main__":
    main()
