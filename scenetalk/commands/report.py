"""`scenetalk report`."""

from pathlib import Path
from typing import get_args

import click

from ontology.records import InputError, pretty_json
from scenetalk.commands import options
from scenetalk.corpus.collected.worded import Text, WordedCorpus
from scenetalk.corpus.files import output_file
from scenetalk.evaluation.report.figures import count_figures, table_rows
from scenetalk.evaluation.report.from_corpus import corpus_subject
from scenetalk.evaluation.report.from_simmc import simmc_subject
from scenetalk.evaluation.report.page import write_report
from scenetalk.formats.output import Json


@click.command("report")
@click.argument("source", type=options.PATH)
@click.option(
    "--out",
    type=options.PATH,
    help="The page to write, by default SOURCE/report.html, or a .json file for the figures.",
)
@click.option(
    "--json", "as_json", is_flag=True, help="Print every figure as JSON. --out gets the same, unless it ends in .html."
)
@click.option("--text", type=click.Choice(get_args(Text)), default="best", help="Whose words, as for `export`.")
def command(source: Path, out: Path | None, as_json: bool, text: Text) -> None:
    """Measure SOURCE, a corpus or a SIMMC dialog file, and write an offline page of its charts and dialogs."""
    if source.is_dir():
        subject = corpus_subject(WordedCorpus(source, text))
        out = out or (None if as_json else source / "report.html")
    elif text == "best":
        subject = simmc_subject(source)
    else:
        raise InputError(f"--text goes with a corpus folder; leave it out for {source}")
    if not subject.size:
        raise InputError(f"{source}: holds no dialogs; name a corpus or file that has some")
    if out and (out.suffix.lower() == ".json" or (as_json and out.suffix.lower() not in (".html", ".htm"))):
        with output_file(out, "a report") as file:
            figures = count_figures(subject)
            file.write(pretty_json(figures))
        click.echo(pretty_json(figures) if as_json else f"{_summary(figures, subject.kind)}\n", nl=False)
        click.echo(f"Wrote the figures to {out}.", err=as_json)
        return
    figures = write_report(subject, out) if out else count_figures(subject)
    if as_json:
        click.echo(pretty_json(figures), nl=False)
        return
    click.echo(_summary(figures, subject.kind))
    if out:
        click.echo(f"Wrote {out} ({out.stat().st_size / 1e6:.1f} MB).\nNext: open {out.resolve().as_uri()}")
    else:
        click.echo("Next: add --out report.html for a page of charts and dialogs.")


def _summary(figures: Json, kind: str) -> str:
    rows = [("", f"This {kind}", "SIMMC 2.0"), *table_rows(figures)]
    table = "\n".join(f"{label:<30}{ours:>12}{paper:>12}" for label, ours, paper in rows)
    counts = "{dialogs:,} dialogs, {turns:,} turns, {two_view_dialogs:,} dialogs with two views.".format_map(figures)
    return f"{table}\n{counts}"
