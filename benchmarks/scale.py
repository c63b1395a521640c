"""Time and peak memory of making the paper preset in OUT/corpus without pictures, checking it and exporting it."""

import tempfile
from pathlib import Path

import click

from benchmarks.usage import SCENETALK, measure
from scenetalk.commands.export import NEXT_STEPS
from scenetalk.corpus.recipe.presets import PRESETS

PAPER = PRESETS["paper"]


@click.command(help=__doc__)
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--scenes", default=PAPER["scenes"], help="Fewer scenes get fewer dialogs, in proportion.")
@click.option("--times", default=1, help="How many times the paper's dialogs, in the same scenes.")
def main(out: Path, scenes: int, times: int) -> None:
    out.mkdir(parents=True)  # in a folder that held the corpus, `generate` would have nothing to do
    corpus, dialogs = out / "corpus", times * (PAPER["dialogs"] * scenes // PAPER["scenes"])

    def show(name: str, *arguments: object) -> None:
        click.echo(f"{name:12} {measure(*SCENETALK, *arguments)}")

    options = "--preset", "paper", "--scenes", scenes, "--dialogs", dialogs, "--no-images", "--workers", 1
    show("generate", "generate", corpus, *options)
    show("check", "check", corpus)
    for name in NEXT_STEPS:
        with tempfile.TemporaryDirectory(dir=out) as export:
            show(name, "export", corpus, export, "--format", name)
    show("report", "report", corpus)


if __name__ == "__main__":
    main()
