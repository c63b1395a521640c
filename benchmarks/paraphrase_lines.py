"""How many free rewordings the checker accepts, honest and wrong, and how many lines that are spoiled here.

python benchmarks/paraphrase_lines.py CORPUS LINES.jsonl

Each row has `dialog` (its id), `turn` (from 0), `speaker` ("user" or "assistant"), `text` and `honest`.
It may have a `kind`, which gets a figure of its own.
"""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import orjson

from ontology.streams import stream
from paraphrase_ui.checker import CHECKER_VERSION, Checker, load_judge
from scenetalk.corpus.reader import Corpus

SHORTEST_TO_REORDER = 5  # words; fewer often make as good a line in another order
GIBBERISH = [
    "banana",
    "blah",
    "asdfgh",
    "wibble",
    "carrot",
    "hippo",
    "zxcv",
    "lorem",
    "tuba",
    "flurb",
    "walrus",
    "kazoo",
]


def spoiled(text: str, rng: random.Random) -> Iterator[tuple[str, str]]:
    words = text.split()
    if len(words) >= SHORTEST_TO_REORDER:
        if (shuffled := rng.sample(words, len(words))) != words:
            yield "words shuffled", " ".join(shuffled)
        half = len(words) // 2
        yield "halves swapped", " ".join(words[half:] + words[:half])
    for place in rng.choice(((len(words), 0), sorted(rng.choices(range(len(words) + 1), k=2), reverse=True))):
        words.insert(place, rng.choice(GIBBERISH))
    yield "gibberish added", " ".join(words)


def trials(rows: list[dict], dialogs: dict) -> Iterator[tuple[dict, list[str], str]]:
    """Each row's place, the kinds that a text counts under, and the text."""
    for number, row in enumerate(rows):
        group = "honest" if row["honest"] else "wrong"
        yield row, [group, *([f"{group}: {row['kind']}"] if "kind" in row else [])], row["text"]
        if row["honest"]:
            template = getattr(dialogs[row["dialog"]].turns[row["turn"]], row["speaker"]).text
            for source, text in (("an honest line", row["text"]), ("the template's line", template)):
                for kind, changed in spoiled(text, stream(0, "spoil", number, source)):
                    yield row, ["spoiled", f"spoiled: {kind}", f"spoiled: {kind}, in {source}"], changed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("lines", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the wrong verdicts")
    arguments = parser.parse_args()
    corpus = Corpus(arguments.corpus)
    dialogs = {dialog.id: dialog for dialog in corpus.dialogs()}
    rows = [orjson.loads(row) for row in arguments.lines.read_bytes().splitlines() if row.strip()]

    @cache
    def checker(id_: int) -> Checker:
        return Checker(dialogs[id_], corpus.views_of(dialogs[id_]), corpus.domains[dialogs[id_].domain])

    load_judge()
    accepted, seconds = defaultdict(list), []
    for row, kinds, text in trials(rows, dialogs):
        check, start = checker(row["dialog"]).check, time.process_time()
        verdict = check(row["turn"], row["speaker"], text)
        if kinds[0] == "honest":
            seconds.append(time.process_time() - start)
        for kind in kinds:
            accepted[kind].append(verdict.accepted)
        if arguments.misses and verdict.accepted != (kinds[0] == "honest"):
            print(
                f"{kinds[-1]} ({row['dialog']}, {row['turn']}, {row['speaker']}): {text}",
                *verdict.problems,
                sep="\n    ",
            )
    print(f"Accepted by checker {CHECKER_VERSION}")
    for kind, verdicts in sorted(accepted.items()):
        print(f"  {kind:56} {sum(verdicts):5,} of {len(verdicts):5,}  {np.mean(verdicts):6.1%}")
    if seconds:
        median, high = np.percentile(seconds, (50, 99)) * 1000
        print(f"CPU for an honest line: median {median:.0f} ms, 99th percentile {high:.0f} ms")


if __name__ == "__main__":
    main()
