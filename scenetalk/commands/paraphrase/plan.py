"""scenetalk paraphrase plan"""

from pathlib import Path
from typing import Any

import click

from ontology.records import InputError
from paraphrase_ui.study import REWORDING
from scenetalk.commands.study.plan import freeze, plan_options
from scenetalk.corpus.collected.study import has_pictures
from scenetalk.corpus.reader import Corpus

VERIFIED_SHARE = 0.3
RULES = REWORDING.rules


@click.command("plan", context_settings={"show_default": True})
@plan_options
@click.option("--verify", type=float, metavar="SHARE", help="Of the sample.  [default: 0.3, or 0 with no pictures]")
@click.option("--per-verifier", default=15, metavar="N", help="Dialogs that one worker verifies.")
@click.option("--agreement", default=RULES.agreement, metavar="SHARE", help="Prune a paraphrase that scores less.")
@click.option("--minutes", type=float, metavar="N", help="To reword a dialog.  [default: as measured, or assumed]")
@click.option("--verify-minutes", type=float, metavar="N", help="To verify a dialog.  [default: likewise]")
def command(
    corpus_path: Path, minutes: float | None, verify_minutes: float | None, dry_run: bool, replace: bool, **asked: Any
) -> None:
    """Freeze a sample of CORPUS for people to reword, and price the study.

    The site hands out no work beyond the plan. Once a pilot has stored some answers, their times set the price.
    """
    corpus = Corpus(corpus_path)
    if asked["verify"] is None:
        asked["verify"] = VERIFIED_SHARE if has_pictures(corpus) else 0
    if asked["verify"] and not has_pictures(corpus):
        raise InputError(f"{corpus_path}: verifying needs pictures; generate it with them, or give --verify 0")
    freeze(REWORDING, corpus, asked, (minutes, verify_minutes), dry_run, replace)
