"""Utterances a CPU second: makes the dialogs of CORPUS again, by the tasks of `generate`, in a temporary folder.

The time covers reading the domains and views, compiling the grammar, self-play, sentences, and writing and hashing.
"""

import shutil
import tempfile
import time
from pathlib import Path

import click

from scenetalk.corpus.building.tasks import Run, make_dialogs
from scenetalk.corpus.files import file_hash
from scenetalk.corpus.manifest import UNFINISHED, Recipe
from scenetalk.corpus.reader import Corpus, read_shard


@click.command(help=__doc__)
@click.argument("corpus", type=Corpus)
@click.option("--scenes", default=32, help="How many of its first scenes.")
def main(corpus: Corpus, scenes: int) -> None:
    shards = [(scene, *shard) for scene in corpus.manifest.scenes[:scenes] for shard in scene.shards()]
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        for name in ("domains", "scenes"):
            shutil.copytree(corpus.path / name, out / name)
        (out / UNFINISHED).write_text(corpus.manifest.model_dump_json(include=set(Recipe.model_fields)))
        run = Run(out, file_hash(out / UNFINISHED))
        start = time.process_time()
        for shard in shards:
            make_dialogs(run, *shard, recorded={})
        seconds = time.process_time() - start
        turns = [len(dialog.turns) for _, name, _ in shards for dialog in read_shard(out / name)]
    utterances = 2 * sum(turns)
    click.echo(
        f"{len(turns):,} dialogs, {utterances:,} utterances, {seconds:.2f} s: {utterances / seconds:,.0f} a second"
    )


if __name__ == "__main__":
    main()
