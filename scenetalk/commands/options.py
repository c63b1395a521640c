"""Arguments, options and messages that commands share."""

import os
import secrets
import shlex
from contextlib import suppress
from pathlib import Path

import click
from click.core import ParameterSource

from ontology.records import InputError
from scenetalk.corpus.building.summary import summary
from scenetalk.corpus.reader import Corpus, started_recipe
from scenetalk.corpus.seeds import SECRET_BYTES, is_secret, secret_seed

DEFAULT_WORKERS = min(os.cpu_count() or 1, 8)  # each holds a scene's meshes, so many cores could exhaust memory

PATH = click.Path(path_type=Path)

corpus = click.argument("corpus_path", metavar="CORPUS", type=PATH)
out = click.argument("out", type=PATH)
config = click.option("--config", type=PATH, metavar="FILE", help="Settings, as TOML.")
seed = click.option("--seed", type=int, metavar="N", help="The same seed gives the same bytes.  [default: 0]")
corpus_seed = click.option(
    "--seed",
    metavar="N|secret",
    help='The same seed gives the same bytes. "secret" draws one that nobody can guess.  [default: 0]',
)
dialogs = click.option("--dialogs", type=int, metavar="N", help="Dialogs over all domains.  [default: 200]")
noise = click.option(
    "--noise",
    type=click.FloatRange(0, 1),
    metavar="RATE",
    help="The chance that the assistant mishears each word for a look or a side.  [default: 0]",
)
workers = click.option(
    "--workers",
    type=click.IntRange(1, 1024),
    default=DEFAULT_WORKERS,
    metavar="N",
    help="Local processes.  [default: one a core, up to 8]",
)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, whose workers must see OUT at the same path."
)


def given(*names: str) -> list[str]:
    """Those of the running command's parameters that its user set."""
    context = click.get_current_context()
    return [name for name in names if context.get_parameter_source(name) is not ParameterSource.DEFAULT]


def seed_flag(typed: str | None, out: Path) -> dict[str, int]:
    """The same command must finish an interrupted run, so `secret` keeps the one that was drawn for the folder."""
    if typed is None:
        return {}
    if typed != "secret":
        try:
            return {"seed": int(typed)}
        except ValueError as error:
            raise InputError(f'--seed {typed[:50]}: give a whole number, or "secret"') from error
    with suppress(InputError):  # building says what is wrong with the folder
        if (started := started_recipe(out)) and is_secret(started.seed):
            return {"seed": started.seed}
    return {"seed": secret_seed(secrets.token_bytes(SECRET_BYTES))}


def dialog_flags(noise: float | None) -> dict[str, object]:
    return {} if noise is None else {"dialog": {"noise": noise}}


def say_what_was_written(corpus: Corpus) -> None:
    path = shlex.quote(str(corpus.path))
    click.echo("\n".join(summary(corpus)))
    click.echo(f"Next: scenetalk report {path}, or scenetalk check {path}")
