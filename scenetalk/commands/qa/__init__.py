"""`scenetalk qa`. A subcommand's module is imported only when it runs."""

import click

from scenetalk.commands.groups import Subcommands

SUMMARIES = {
    "generate": "Derive questions and their answers from a corpus's labels.",
    "plan": "Choose the dialogs that people ask about, and price the study.",
    "serve": "Run the site on which people ask and answer.",
    "status": "Show progress, agreement, pruning and whom to pay.",
    "export": "Write the questions that people agreed on.",
}


@click.group("qa", cls=Subcommands, package=__name__, summaries=SUMMARIES)
def command() -> None:
    """Make span questions about the dialogs, after FriendsQA."""
