"""scenetalk reproduce"""

from pathlib import Path

import click

from ontology.records import InputError
from scenetalk.commands import options
from scenetalk.corpus.building.summary import contents
from scenetalk.corpus.manifest import DIGESTED_FOLDERS, digests
from scenetalk.corpus.reader import Corpus
from scenetalk.corpus.versions import STAGE_VERSIONS, is_current, other_versions, stage_differences


@click.command("reproduce")
@options.corpus
@options.out
@options.workers
@options.scheduler
def command(corpus_path: Path, out: Path, workers: int, scheduler: str | None) -> None:
    """Rebuild CORPUS from its manifest in the folder OUT, and say which digests match.

    The exit status is 1 if any differs.
    """
    from scenetalk.corpus.building.build import build
    from scenetalk.corpus.recipe.request import request_from_corpus

    original = Corpus(corpus_path)
    if out.resolve().is_relative_to(corpus_path.resolve()):
        raise InputError(f"{out}: is the corpus itself, or inside it; name a new folder elsewhere")
    request = request_from_corpus(original)
    theirs = original.manifest
    stages = [stage for stage in STAGE_VERSIONS if theirs.digests.get(stage)]
    differences = (
        each for stage in stages for each in stage_differences(theirs.versions, stage, "in the corpus", "here")
    )
    for difference in dict.fromkeys(differences):
        click.echo(f"Another version: {difference}.")
    rebuilt = build(out, request, workers, scheduler)
    click.echo(f"Wrote {contents(rebuilt)} to {out}.")

    ours = rebuilt.manifest
    expected = theirs.digests
    if theirs.settings.twins and not ours.settings.twins:  # their scenes are left out with their dialogs
        twins = tuple(scene.id for scene in theirs.scenes if scene.twin_of)
        expected = digests({name: own for name, own in theirs.files.items() if not Path(name).name.startswith(twins)})
    differing = [stage for stage in STAGE_VERSIONS if ours.digests[stage] != expected.get(stage)]
    for stage in STAGE_VERSIONS:
        if stage in differing:
            left_out = stage == "dialogs" and not is_current(theirs.versions, stage)
            click.echo(f"{stage}: {'left out, as they are of another version' if left_out else 'differ'}")
        elif stage in stages:
            copied = theirs.settings.scene is None and stage != "dialogs"
            click.echo(f"{stage}: {'copied, as they were imported' if copied else 'match'}")
    if differing:
        first = differing[0]  # the later stages are made from scenes, so they may differ for that alone
        names = [
            name for name in sorted(theirs.files | ours.files) if name.partition("/")[0] in DIGESTED_FOLDERS[first]
        ]
        names = [name for name in names if theirs.files.get(name) != ours.files.get(name)]
        where = ", ".join(names[:3]) or "in its digests"
        raise InputError(f"the rebuilt corpus differs ({where}): {other_versions(theirs.versions, first)}")
