"""`scenetalk play`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import click
from rich.console import Console
from rich.progress import track

from scenetalk.commands import options
from scenetalk.evaluation.play.env import MOST_PATIENCE, PATIENCE, ShopEnv
from scenetalk.evaluation.play.folder import EPISODES, PAGE, RESULTS, Run, claim_run, results_json, write_episodes
from scenetalk.evaluation.play.players import BUILT_IN, built_in_assistant, users_assistant
from scenetalk.evaluation.play.records import Episode
from scenetalk.evaluation.play.results import Figures, episode_seeds, play, table_rows

MOST_EPISODES = 1_000_000


@click.command("play")
@click.argument("corpus", type=click.Path(path_type=Path))
@options.out
@click.option(
    "--assistant",
    "name",
    default="rule",
    show_default=True,
    metavar="NAME|FILE.py:CLASS",
    help=f"{', '.join(BUILT_IN)}, or a class of yours.",
)
@click.option("--episodes", type=click.IntRange(1, MOST_EPISODES), default=200, show_default=True, metavar="N")
@options.seed
@options.noise
@click.option("--split", help="Whose scenes to play in.  [default: devtest, or all if there is none]")
@click.option(
    "--patience",
    type=click.IntRange(1, MOST_PATIENCE),
    default=PATIENCE,
    show_default=True,
    metavar="N",
    help="The turns that the shopper gives each goal.",
)
@click.option("--meanings", is_flag=True, help="Give your class the shopper's words parsed, as the built-in ones get.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def command(
    corpus: Path,
    out: Path,
    name: str,
    episodes: int,
    seed: int | None,
    noise: float | None,
    split: str | None,
    patience: int,
    meanings: bool,
    as_json: bool,
) -> None:
    """Let an assistant serve the simulated shopper in the scenes of CORPUS. Figures and transcripts go to OUT."""
    env = ShopEnv(corpus, split=split, noise=noise or 0, patience=patience, meanings=meanings)
    assistant = users_assistant(name) if ":" in name else built_in_assistant(name, env)
    run = Run(
        assistant=name,
        corpus=env.corpus.manifest.fingerprint,
        splits=tuple(dict.fromkeys(scene.split for scene in env.scenes)),
        seed=seed or 0,
        noise=env.noise,
        patience=patience,
        meanings=env.meanings,
        planned=episodes,
    )
    claim_run(out, run)
    stops: list[BaseException] = []
    played = _until_stopped(play(env, assistant, episode_seeds(env, run.seed, episodes)), stops)
    figures = write_episodes(out, run, track(played, "Episodes", episodes, console=Console(stderr=True)))
    if stops:
        click.echo(f"Stopped after {figures.episodes:,} of {episodes:,} episodes, which are kept in {out}.", err=True)
        raise stops[0]
    if as_json:
        click.echo(results_json(run, figures), nl=False)
        return
    click.echo(_table(figures))
    click.echo(f"Wrote {EPISODES}, {RESULTS} and {PAGE} to {out}.\nNext: open {(out / PAGE).resolve().as_uri()}")


def _until_stopped(episodes: Iterable[Episode], stops: list[BaseException]) -> Iterator[Episode]:
    """A model's episodes take time and money, so those that are over outlast Ctrl-C or a failure."""
    some = False
    try:
        for episode in episodes:
            some = True
            yield episode
    except (Exception, KeyboardInterrupt) as stop:
        if not some:
            raise
        stops.append(stop)


def _table(figures: Figures) -> str:
    rows = [(f"{figures.episodes:,} episodes", "", "95% interval"), *table_rows(figures)]
    return "\n".join(f"{label:<34}{value:>8}   {interval}".rstrip() for label, value, interval in rows)
