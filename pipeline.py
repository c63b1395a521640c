"""The `scenetalk` command. A subcommand's module is imported only when it runs, so that help is instant."""

import importlib
from typing import Any

import click

# Each name is a module of scenetalk.commands that defines `command`.
SUMMARIES = {
    "generate": "Make a corpus: stores, pictures and labelled dialogs.",
    "simulate": "Make dialogs about existing SIMMC scenes.",
    "reproduce": "Rebuild a corpus from its manifest and compare.",
    "check": "Verify every file and label of a corpus.",
    "report": "Write a page that shows a corpus.",
    "export": "Write a corpus in another format.",
    "score": "Score predictions for a task of the benchmark.",
    "baseline": "Train a baseline model and write its predictions.",
    "policy": "Solve a POMDP, to plan under uncertainty.",
    "play": "Test an assistant live against the simulated shopper.",
    "domain": "Start, check and preview a domain of your own.",
    "paraphrase": "Have people or a language model reword the dialogs.",
    "qa": "Make span questions about the dialogs, after FriendsQA.",
}


class LazyGroup(click.Group):
    """As `scenetalk.commands.groups.Subcommands`, which it cannot use: help imports none of our packages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in SUMMARIES:
            return None
        command: click.Command = importlib.import_module(f"scenetalk.commands.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(SUMMARIES.items()))

    def invoke(self, ctx: click.Context) -> Any:
        from ontology.records import InputError

        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has gone
        except OSError as error:
            raise click.ClickException(
                f"{error.filename}: {error.strerror}" if error.filename else str(error)
            ) from error


def _show_version(ctx: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked:
        click.echo(f"scenetalk, version {importlib.import_module('scenetalk').__version__}")
        ctx.exit()


@click.group("scenetalk", cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--version", is_flag=True, expose_value=False, callback=_show_version, help="Show the version and exit.")
def main() -> None:
    """Shopping dialogs grounded in pictures of stores, with every label exact."""


if __name__ == "__main__":
    main()
