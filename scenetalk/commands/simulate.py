"""scenetalk simulate"""

from pathlib import Path

import click

from scenetalk.commands import options


@click.command("simulate")
@options.out
@click.option(
    "--scenes",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="A folder of SIMMC *_scene.json files.",
)
@click.option(
    "--catalog",
    "catalogs",
    required=True,
    multiple=True,
    type=options.PATH,
    metavar="FILE",
    help="A SIMMC *_prefab_metadata_all.json file. May repeat.",
)
@options.config
@options.corpus_seed
@options.dialogs
@options.noise
@options.workers
def command(
    out: Path,
    scenes: Path,
    catalogs: tuple[Path, ...],
    config: Path | None,
    seed: str | None,
    noise: float | None,
    workers: int,
    **numbers: int | None,
) -> None:
    """Make a corpus in the folder OUT, with new dialogs about scenes that exist already."""
    from scenetalk.corpus.building.build import build
    from scenetalk.corpus.recipe.config import read_dialog_config
    from scenetalk.corpus.recipe.request import request_from_views
    from scenetalk.formats.simmc.scene_reader import read_scenes

    settings = read_dialog_config(config, {**numbers, **options.seed_flag(seed, out), **options.dialog_flags(noise)})
    imported = read_scenes(scenes, catalogs)
    request = request_from_views(settings, imported.domains, imported.views, imported.pictures)
    corpus = build(out, request, workers)
    for note in imported.notes:
        click.echo(note)
    if left_out := len({view.scene for view in imported.views}) - len(request.recipe.scenes):
        click.echo(f"Scenes with too few objects plain to see, left out: {left_out}.")
    options.say_what_was_written(corpus)
