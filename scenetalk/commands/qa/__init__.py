"""`scenetalk qa`. A subcommand's module is imported only when it runs."""

import click

from scenetalk.commands.groups import Subcommands

SUMMARIES = {
    "generate": "Derive questions and their answers from a corpus's labels.",
}


@click.group("qa", cls=Subcommands, package=__name__, summaries=SUMMARIES)
def command() -> None:
    """Make span questions about the dialogs, after FriendsQA."""
