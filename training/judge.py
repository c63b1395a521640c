"""Trains the head of the checker's judge, on a frozen encoder. Needs PyTorch, and a quarter of an hour of one core.

python training/judge.py CORPUS --cache FOLDER
"""

import argparse
import shelve
import tomllib
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import torch

from examples import SHORTEST_TO_SPOIL, Example, corpus_examples, drawn_example, spoiled, swapped, typed
from ontology.streams import stream
from paraphrase_ui.checker.deeds import DEEDS
from paraphrase_ui.checker.encoder import Encoder
from paraphrase_ui.checker.judge import HEAD, features, tokens_for
from paraphrase_ui.checker.weights import model_folder
from scenetalk.corpus.reader import Corpus

DRAWN = 9000
VOTERS, WIDTH = 2, 32  # networks for each score, and the size of each
EPOCHS, BATCH = 8, 32
THRESHOLDS = (0.25, -0.5)  # for sense and deed; chosen on lines that it did not learn from


def in_batches(sized: list, size: int) -> Iterator[list[int]]:
    """Indices of things that are of one length."""
    order = sorted(range(len(sized)), key=lambda index: len(sized[index]))
    for _, same in groupby(order, lambda index: len(sized[index])):
        indices = list(same)
        yield from (indices[start : start + size] for start in range(0, len(indices), size))


def encoded(examples: list[Example], cache: Path) -> list[np.ndarray]:
    encoder = Encoder(model_folder())
    tokens = [tokens_for(encoder, example.text, example.deed) for example in examples]
    cache.mkdir(parents=True, exist_ok=True)
    with shelve.open(cache / "states") as known:
        new = [one for one in tokens if str(one) not in known]
        for batch in in_batches(new, 12):
            for index, states in zip(batch, features(encoder, [new[index] for index in batch]), strict=True):
                known[str(new[index])] = states.astype(np.float16)
        return [known[str(one)] for one in tokens]


def votes(head: dict[str, torch.Tensor], states: torch.Tensor, deeds: torch.Tensor, dropout: float = 0) -> torch.Tensor:
    """`Judge._read`, for a batch and before the vote: by line, score and voter."""
    kept = torch.nn.functional.dropout(torch.ones_like(states[:, :1]), dropout)
    alone = (
        torch.einsum("btf,nfw->bntw", states * kept, head["token"]) + head["deed"][:, deeds].transpose(0, 1)[:, :, None]
    )
    alone = torch.nn.functional.dropout(alone.relu(), dropout / 2)
    padded = torch.nn.functional.pad(alone, (0, 0, 1, 1))
    seen = (torch.cat((padded[:, :, :-2], alone, padded[:, :, 2:]), -1) @ head["neighbours"] + head["bias"]).relu()
    return (torch.cat((seen.amax(2), seen.mean(2)), -1) * head["vote"]).sum(-1).reshape(len(states), 2, VOTERS)


def trained(examples: list[Example], states: list[np.ndarray]) -> dict[str, torch.Tensor]:
    torch.manual_seed(0)
    networks, rng = 2 * VOTERS, stream(0, "judge", "order")
    shapes = {
        "token": (states[0].shape[-1], WIDTH),
        "deed": (len(DEEDS), WIDTH),
        "neighbours": (3 * WIDTH, WIDTH),
        "bias": (1, WIDTH),
        "vote": (2 * WIDTH,),
    }
    spreads = {"token": 0.01, "bias": 0.01}
    head = {
        name: (spreads.get(name, 0.1) * torch.randn(networks, *shape)).requires_grad_()
        for name, shape in shapes.items()
    }
    deeds = torch.tensor([list(DEEDS).index(example.deed) for example in examples])
    truths = torch.tensor([(example.makes_sense, bool(example.does_deed)) for example in examples]).float()
    known = torch.tensor([(True, example.does_deed is not None) for example in examples])
    batches = list(in_batches(states, BATCH))
    optimiser = torch.optim.AdamW(head.values(), weight_decay=0.2)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.002, total_steps=EPOCHS * len(batches), pct_start=0.1)
    for _ in range(EPOCHS):
        for batch in rng.sample(batches, len(batches)):
            scores = votes(head, torch.tensor(np.stack([states[i] for i in batch])).float(), deeds[batch], dropout=0.25)
            targets = truths[batch, :, None].expand_as(scores) * 0.98 + 0.01  # some drawn labels are wrong
            losses = torch.nn.functional.binary_cross_entropy_with_logits(scores, targets, reduction="none")
            optimiser.zero_grad()
            ((losses * known[batch, :, None]).sum() / BATCH).backward()
            optimiser.step()
            schedule.step()
    return head


def written_examples() -> Iterator[Example]:
    """Whole lines, each also as another typist would have it, and the honest ones also spoiled."""
    for deed, lines in tomllib.loads(Path(__file__).with_name("written.toml").read_text()).items():
        for kind, text in ((key, row) for key, rows in lines.items() for row in rows.splitlines()):
            rng = stream(0, "judge", text)
            yield from (Example(one, deed, True, kind == "right") for one in (text, typed(text, rng)))
            if kind == "right":
                yield Example(spoiled(typed(text, rng), rng), deed, False, None)
                if len(text.split()) > SHORTEST_TO_SPOIL and (turned := swapped(text, rng)) != text:
                    yield Example(turned, deed, False, None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="two lines of each dialog are learned from")
    parser.add_argument("--cache", type=Path, required=True, help="keeps the encoder's work for another run")
    arguments = parser.parse_args()
    examples = [*map(drawn_example, range(DRAWN)), *corpus_examples(Corpus(arguments.corpus)), *written_examples()]
    head = trained(examples, encoded(examples, arguments.cache))
    arrays = {name: weights.detach().numpy().astype(np.float16) for name, weights in head.items()}
    np.savez_compressed(HEAD, thresholds=np.array(THRESHOLDS), **arrays)
    print(f"Wrote {HEAD}, from {len(examples):,} lines. Raise CHECKER_VERSION.")


if __name__ == "__main__":
    main()
