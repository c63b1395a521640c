"""`scenetalk paraphrase`. A subcommand's module is imported only when it runs."""

import click

from scenetalk.commands.groups import Subcommands

SUMMARIES = {
    "plan": "Choose the dialogs of a study, and price it.",
    "serve": "Run the site on which people reword and verify.",
    "status": "Show progress, agreement and whom to pay.",
    "llm": "Have a language model reword the dialogs.",
    "export": "Write tasks for a spreadsheet, Label Studio or Turkle.",
    "import": "Check and store the results of exported tasks.",
}


@click.group("paraphrase", cls=Subcommands, package=__name__, summaries=SUMMARIES)
def command() -> None:
    """Have people or a language model reword the dialogs."""
