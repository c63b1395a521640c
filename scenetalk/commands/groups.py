"""A group of subcommands, each a module that is imported only when it runs."""

import importlib
import keyword
from collections.abc import Mapping
from typing import Any

import click


class Subcommands(click.Group):
    """Each name in `summaries` is a module of `package` that defines `command`."""

    def __init__(self, name: str, package: str, summaries: Mapping[str, str], **settings: Any) -> None:
        super().__init__(name, **settings)
        self.package, self.summaries = package, summaries

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.summaries)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.summaries:
            return None
        module = f"{cmd_name}_" if keyword.iskeyword(cmd_name) else cmd_name
        subcommand: click.Command = importlib.import_module(f"{self.package}.{module}").command
        return subcommand

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(self.summaries.items()))
