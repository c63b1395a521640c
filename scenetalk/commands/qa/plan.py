"""scenetalk qa plan"""

from pathlib import Path
from typing import Any

import click

from paraphrase_ui.study import QUESTIONS
from scenetalk.commands.study.plan import freeze, plan_options
from scenetalk.corpus.reader import Corpus

RULES = QUESTIONS.rules


@click.command("plan", context_settings={"show_default": True})
@plan_options
@click.option("--per-verifier", default=8, metavar="N", help="Dialogs for one worker in the second round.")
@click.option("--agreement", default=RULES.agreement, metavar="F1", help="Prune a question whose answers score less.")
@click.option("--revision", default=RULES.revision, metavar="SHARE", help="Prune a question that was changed more.")
@click.option(
    "--text",
    type=click.Choice(["best", "template"]),
    default=RULES.text,
    help="Whose words workers read. best: a person's, else a model's, else the template's.",
)
@click.option("--minutes", type=float, metavar="N", help="To ask about a dialog.  [default: as measured, or assumed]")
@click.option("--answer-minutes", type=float, metavar="N", help="To answer a dialog's questions.  [default: likewise]")
def command(
    corpus_path: Path, minutes: float | None, answer_minutes: float | None, dry_run: bool, replace: bool, **asked: Any
) -> None:
    """Freeze a sample of CORPUS for people to ask about, and price the study.

    The site hands out no work beyond the plan. With --replace, new thresholds also hold for the stored questions.
    """
    freeze(QUESTIONS, Corpus(corpus_path), asked | {"verify": 1}, (minutes, answer_minutes), dry_run, replace)
