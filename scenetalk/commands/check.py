"""scenetalk check"""

import shlex
from collections.abc import Iterator
from pathlib import Path

import click

from ontology.records import InputError
from scenetalk.commands import options
from scenetalk.corpus.building.summary import contents, counted
from scenetalk.corpus.integrity import file_faults
from scenetalk.corpus.reader import Corpus
from scenetalk.evaluation.check import label_faults

FAULTS_SHOWN = 50  # of each kind


@click.command("check")
@options.corpus
def command(corpus_path: Path) -> None:
    """Verify each file of CORPUS against the manifest, then work out every label again.

    Prints one line a fault. The exit status is 1 if there is any.
    """
    corpus = Corpus(corpus_path)
    click.echo(f"Checking {contents(corpus)}...", err=True)
    in_files, in_labels = _show(file_faults(corpus)), _show(label_faults(corpus))
    if in_files or in_labels:
        remedy = "; copy it again, or repeat the command that made it to mend its files" if in_files else ""
        raise InputError(f"{corpus_path}: {counted(in_files, 'fault')} in files and {in_labels:,} in labels{remedy}")
    click.echo(f"{corpus_path}: all {counted(len(corpus.manifest.files), 'file')} are whole and every label is right.")
    click.echo(f"Next: scenetalk export {shlex.quote(str(corpus_path))} OUT --format simmc2.1")


def _show(faults: Iterator[str]) -> int:
    count = 0
    try:
        for count, fault in enumerate(faults, 1):
            if count <= FAULTS_SHOWN:
                click.echo(fault)
    except InputError as error:
        click.echo(f"Checking stopped at {error}")
        count += 1
    if count > FAULTS_SHOWN:
        click.echo(f"... and {count - FAULTS_SHOWN:,} more")
    return count
