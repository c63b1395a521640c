"""scenetalk domain"""

import shlex
from pathlib import Path

import click

from ontology.records import InputError

LINES_SHOWN = 50  # of each part

name_or_folder = click.argument("domain", metavar="NAME|FOLDER")


@click.group("domain")
def command() -> None:
    """Start, check and preview a domain of your own."""


@command.command("new")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option(
    "--catalog", type=click.Path(path_type=Path), metavar="FILE", help="Your items, as .xlsx, CSV, TSV or JSON."
)
@click.option("--noun", metavar="COLUMN", help="The column that says what an item is.  [default: type or category]")
@click.option("--keep", multiple=True, metavar="COLUMN", help="Speak of this column too. May repeat.")
def new(folder: Path, catalog: Path | None, noun: str | None, keep: tuple[str, ...]) -> None:
    """Write a working domain into the new FOLDER, to be edited.

    With --catalog, its slots, looks and store are drafted from your columns. It speaks only of those that shoppers
    are known to see, and lists the others. Without --catalog, it is a small gift shop.
    """
    from scenetalk.domains.draft import new_domain

    for note in new_domain(folder, catalog, noun, keep):
        click.echo(note)
    click.echo(f"Wrote {folder}. Edit its files, starting with domain.toml.")
    click.echo(f"Next: scenetalk domain check {_as_argument(folder)}")


@command.command("check")
@name_or_folder
def check(domain: str) -> None:
    """Explain what is wrong with a domain's slots, catalog, phrases, looks and stores, and play trial dialogs.

    Prints one line a fault. The exit status is 1 if there is any.
    """
    from ontology.domain import find_domain
    from scenetalk.corpus.building.summary import counted
    from scenetalk.domains.checking import check_domain

    faults = 0
    for report in check_domain(find_domain(domain)):
        faults += len(report.faults)
        fine = f"ok: {report.summary}" if report.summary else "not checked until the faults above are mended"
        click.echo(f"{report.part:<8} {counted(len(report.faults), 'fault') if report.faults else fine}")
        lines = [*report.faults, *(f"note: {remark}" for remark in report.remarks)]
        for line in lines[:LINES_SHOWN]:
            click.echo(f"  {line}")
        if len(lines) > LINES_SHOWN:
            click.echo(f"  ... and {len(lines) - LINES_SHOWN:,} more")
    if faults:
        raise InputError(
            f"{domain}: {counted(faults, 'fault')}; mend {'it' if faults == 1 else 'them'} and check again"
        )
    quoted = shlex.quote(domain)
    click.echo(f"Next: scenetalk domain preview {quoted}, or scenetalk generate OUT --domain {quoted}")


@command.command("preview")
@name_or_folder
@click.argument("out", type=click.Path(path_type=Path), required=False)
@click.option("--items", type=click.IntRange(0), default=480, show_default=True, metavar="N", help="Draw at most N.")
def preview(domain: str, out: Path | None, items: int) -> None:
    """Draw contact sheets of a domain's items, and a floor plan and a view of each store.

    They go into the folder OUT, which is NAME-preview by default.
    """
    from ontology.domain import find_domain, read_schema
    from scenetalk.domains.preview import write_preview

    folder = find_domain(domain)
    for path in write_preview(folder, out or Path(f"{read_schema(folder).name}-preview"), items):
        click.echo(f"Wrote {path}")
    click.echo(f"Next: scenetalk generate OUT --domain {shlex.quote(domain)}")


def _as_argument(folder: Path) -> str:
    """A bare name that a built-in domain has too would mean that one."""
    from ontology.domain import built_in_domains

    return shlex.quote(f"./{folder}" if str(folder) in built_in_domains() else str(folder))
