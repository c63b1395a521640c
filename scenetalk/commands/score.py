"""`scenetalk score`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args

import click

from ontology.records import InputError
from scenetalk.commands import options
from scenetalk.corpus.collected.worded import Text
from scenetalk.evaluation.score.entries import BenchmarkTask
from scenetalk.evaluation.score.groups import HEADING_TITLES
from scenetalk.evaluation.score.metrics import Figures
from scenetalk.evaluation.score.questions import FIGURES, QuestionScore, score_questions
from scenetalk.evaluation.score.scoring import Score, score

BREAKDOWN_FIGURES = {
    "disambiguation": ("accuracy",),
    "candidates": ("precision", "recall", "f1"),
    "coref": ("precision", "recall", "f1"),
    "dst": ("act_f1", "object_f1", "joint_accuracy"),
    "response": ("bleu", "challenge_bleu"),
    "retrieval": ("r1", "mrr"),
    "pairs": ("pair_accuracy", "turn_accuracy"),
}
PRINTED_RANKS = (2, 3, 5, 10)


@click.command("score")
@click.argument("task", type=click.Choice((*get_args(BenchmarkTask), "qa")))
@click.option(
    "--gold",
    type=options.PATH,
    required=True,
    help="A corpus folder, a SIMMC dialog or retrieval candidates file, or text with one turn a line. "
    "For qa: a FriendsQA or SQuAD file.",
)
@click.option(
    "--predictions",
    type=options.PATH,
    required=True,
    help="The challenge's JSON or text, or JSON lines with dialog_id, turn_id and a model's reply. "
    "For qa: JSON that maps question ids to answers.",
)
@click.option("--split", metavar="NAME", help="For a corpus: the split to score.")
@click.option("--text", type=click.Choice(get_args(Text)), default="best", help="For a corpus: as in `export`.")
@click.option("--last-turn", is_flag=True, help="Score only each dialog's last turn, as for a masked test's responses.")
@click.option("--predicted-only", is_flag=True, help="For a trial run: leave out turns with no prediction.")
@click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON.")
def command(
    task: BenchmarkTask | Literal["qa"],
    gold: Path,
    predictions: Path,
    split: str | None,
    text: Text,
    last_turn: bool,
    predicted_only: bool,
    as_json: bool,
) -> None:
    """Score predictions for a task of the benchmark. A turn with no prediction counts as wrong."""
    if task == "qa":
        for option in options.given("split", "text", "last_turn"):
            raise InputError(f"--{option.replace('_', '-')} does not go with qa, whose gold is a file; leave it out")
        answered = score_questions(gold, predictions, predicted_only=predicted_only)
        click.echo(json.dumps(answered.as_json(), indent=2) if as_json else "\n".join(_question_lines(answered)))
        return
    result = score(task, gold, predictions, split=split, text=text, last_turn=last_turn, predicted_only=predicted_only)
    click.echo(json.dumps(result.as_json(), indent=2) if as_json else "\n".join(_lines(result)))


def _lines(result: Score) -> Iterator[str]:
    yield f"{result.task} on {result.counts['turns']:,} turns, with standard errors"
    for name in result.figures:
        if not name.endswith(("_stderr", "_precision", "_recall")):
            yield f"  {name:<16}{_figure(result.figures, name)}"
    names = BREAKDOWN_FIGURES[result.task]
    for heading, groups in result.breakdown.items():
        yield f"\n{HEADING_TITLES[heading]:<22}{'turns':>7}" + "".join(f"{name:>19}" for name in names)
        for group, figures in groups.items():
            yield f"  {group:<20}{figures['turns']:>7,}" + "".join(_figure(figures, name) for name in names)
    yield from (f"\n{note}" for note in result.notes)


def _question_lines(result: QuestionScore) -> Iterator[str]:
    def row(title: str, questions: float, figures: Figures) -> str:
        cells = (f"{figures[name]:10.1f} +- {figures[name + '_stderr']:4.1f}" for name in FIGURES)
        return f"{title:<9}{questions:>9,}{''.join(cells)}"

    questions = result.counts["questions"]
    yield "qa: utterance, span and exact match, from 0 to 100, with standard errors"
    yield f"{'questions':>18}" + "".join(f"{name:>10}{'':8}" for name in FIGURES).rstrip()
    yield row("all", questions, result.figures)
    yield from (row(f"  {kind}", figures["questions"], figures) for kind, figures in result.by_kind.items())
    for rank, figures in result.top_k.items():
        if rank in PRINTED_RANKS or 1 < rank == len(result.top_k):
            yield row(f"top {rank}", questions, figures)
    yield from (f"\n{note}" for note in result.notes)


def _figure(figures: Figures, name: str) -> str:
    return f"{figures[name]:9.4f} +- {figures[name + '_stderr']:.4f}" if name in figures else f"{'-':>19}"
