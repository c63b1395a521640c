"""`scenetalk compare`."""

from pathlib import Path

import click

from ontology.records import pretty_json
from scenetalk.commands import options
from scenetalk.evaluation.benchmark.compare import compare, comparison_table


@click.command("compare")
@click.argument("first", type=options.PATH)
@click.argument("second", type=options.PATH)
@click.option("--json", "as_json", is_flag=True, help="Print every figure and breakdown as JSON.")
def command(first: Path, second: Path, as_json: bool) -> None:
    """Give the scores of the run SECOND less those of FIRST, on the turns that `evaluate` asked of both."""
    comparison = compare(first, second)
    if as_json:
        click.echo(pretty_json(comparison.model_dump()), nl=False)
    else:
        click.echo("\n".join(comparison_table(comparison)))
