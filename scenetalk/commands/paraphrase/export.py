"""`scenetalk paraphrase export`."""

import shlex
from pathlib import Path

import click

from ontology.records import InputError
from scenetalk.commands import options
from scenetalk.corpus.collected.paraphrases import PRIVATE_FILE, find_private_folder
from scenetalk.corpus.collected.study import dialog_ids, open_study
from scenetalk.corpus.reader import Corpus
from scenetalk.formats.output import export_folder
from scenetalk.formats.paraphrases.tasks import CARD_FORMATS, PICTURES, export_cards, export_tasks, tasks_kind

NEXT_STEPS = {
    "json": 'fill in each "paraphrase" of tasks.json',
    "csv": "give the folder to your workers; instructions.txt tells them how to fill in the sheets",
    "label-studio": "make a Label Studio project from config.xml, import tasks-*.json, and export its results as JSON",
    "turkle": "make a Turkle project from template.html and a batch from each tasks-*.csv, and download the results",
}
LOCAL_PICTURES = {
    "label-studio": "For the pictures, start Label Studio with LABEL_STUDIO_LOCAL_FILES_SERVING_ENABLED=true and "
    "LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT={root}, and add {pictures} to the project as local storage, unsynced.",
    "turkle": "The pictures will load on this computer alone, while it runs `python -m http.server 8001 --bind "
    "127.0.0.1 -d {pictures}`. For other people, host that folder and export again with --pictures-url.",
}


@click.command("export")
@options.corpus
@options.out
@click.option("--format", "file_format", type=click.Choice(list(NEXT_STEPS)), default="json", show_default=True)
@click.option("--pictures-url", "url", metavar="URL", help="Where workers will find the files of OUT/pictures.")
def command(corpus_path: Path, out: Path, file_format: str, url: str | None) -> None:
    """Write a task for each dialog of CORPUS, or of its plan if it has one, into the folder OUT."""
    if url is not None and file_format not in CARD_FORMATS:
        raise InputError(f"--pictures-url goes with --format {', '.join(CARD_FORMATS)}; leave it out for {file_format}")
    if url is not None and not url.startswith(("https://", "http://", "/")):
        raise InputError(f"--pictures-url {url}: not a web address; start it with https://")
    corpus = Corpus(corpus_path)
    sample = _planned(corpus)
    with export_folder(out, corpus, tasks_kind(file_format, sample)) as draft:
        if file_format in CARD_FORMATS:
            exported = export_cards(corpus, draft, sample, file_format, url)
        else:
            exported = export_tasks(corpus, draft, sample)
    if sample:
        click.echo(f"The plan chooses {len(sample):,} of the corpus's {len(dialog_ids(corpus)):,} dialogs.")
    click.echo(exported.summary(out))
    if file_format in LOCAL_PICTURES and not url:
        root, pictures = (shlex.quote(str(path.resolve())) for path in (out, out / PICTURES))
        click.echo(LOCAL_PICTURES[file_format].format(root=root, pictures=pictures))
    click.echo(
        f"Next: {NEXT_STEPS[file_format]}. Then: scenetalk paraphrase import {shlex.quote(str(corpus_path))} FILE"
    )


def _planned(corpus: Corpus) -> set[int] | None:
    """None if there is no plan. Looking for one creates nothing, so a write-protected corpus can be exported."""
    if not (find_private_folder(corpus) / PRIVATE_FILE).exists():
        return None
    with open_study(corpus) as work:
        return {queued.dialog for queued in work.ledger.queue()} if work.ledger.plan else None
