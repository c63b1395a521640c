"""A study's figures, and its payment lists."""

import shlex
from collections.abc import Iterator
from pathlib import Path

import click
import orjson
from rich import box
from rich.console import Console
from rich.table import Table

from ontology.records import InputError
from paraphrase_ui.questions import QuestionFigures, QuestionWork
from paraphrase_ui.study import ROUND_NAMES, Job, Status, due_lists, issue_lists, money, study_status
from scenetalk.commands import options
from scenetalk.corpus.collected.study import open_study, study_folder
from scenetalk.corpus.files import atomic_write
from scenetalk.corpus.reader import Corpus

WIDTH = 140  # a narrower terminal wraps the lines, where a narrower table would cut the ids short


def status_command(job: Job, summary: str) -> click.Command:
    @click.command("status", help=summary)
    @options.corpus
    @click.option(
        "--lists", is_flag=True, help="Write the approval and bonus lists that are due, and note them as issued."
    )
    @click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
    def command(corpus_path: Path, lists: bool, as_json: bool) -> None:
        _status(job, corpus_path, lists, as_json)

    return command


def _status(job: Job, corpus_path: Path, lists: bool, as_json: bool) -> None:
    corpus = Corpus(corpus_path)
    with open_study(corpus, job) as work:
        status = study_status(work)
        questions = work.sets.figures() if isinstance(work, QuestionWork) else None
        folder = study_folder(corpus, job) / "prolific"
        written = issue_lists(work, lambda name, data: _write_list(folder / name, data)) if lists else []
    if as_json:
        figures = status.model_dump() | ({"questions": questions.model_dump()} if questions else {})
        click.echo(orjson.dumps(figures, option=orjson.OPT_INDENT_2))
    else:
        _show(status, questions)
    for name in written:
        click.echo(f"Wrote {folder / name}", err=as_json)
    if written:
        click.echo("Next: upload each list to its Prolific study, once. No later list repeats these.", err=as_json)
    elif lists:
        click.echo(f"Nothing new is due. Earlier lists are in {folder}.", err=as_json)
    elif not as_json and any(due_lists(status.workers)):
        click.echo(f"Next: scenetalk {job.name} status {shlex.quote(str(corpus_path))} --lists")
    if questions and questions.after_pruning.questions and not (as_json or lists):
        click.echo(f"To write the kept questions: scenetalk qa export {shlex.quote(str(corpus_path))} OUT")


def _write_list(path: Path, data: bytes) -> None:
    """No list is replaced, edited or not, since it may have been uploaded."""
    if path.exists() and path.read_bytes() != data:
        raise InputError(
            f"{path}: is a list that the ledger does not know, so this batch is not issued; move it away if it was "
            "never uploaded, or else restore the ledger that wrote it"
        )
    atomic_write(path, data)


def _show(status: Status, questions: QuestionFigures | None) -> None:
    console = Console(width=WIDTH, markup=False, highlight=False)
    if any(progress.planned for progress in status.rounds.values()):
        console.print(_rounds(status))
    if status.workers:
        console.print(_workers(status, flags=questions is None))
    if not status.plan:
        click.echo("There is no plan, so the site hands out every dialog.")
    if status.introduction_minutes is not None:
        click.echo(f"Guidelines and quiz: {_minutes(status.introduction_minutes)} minutes")
    click.echo("\n".join(_question_lines(questions) if questions else _paraphrase_lines(status)))
    for name, lines in due_lists(status.workers):
        click.echo(f"\nDue on {name}:\n" + "\n".join(lines))


def _paraphrase_lines(status: Status) -> Iterator[str]:
    yield f"Agreement: {status.agreement if status.agreement.asked else 'nothing is verified yet'}"
    for source in ("human", "model"):
        counts = ", ".join(f"{count:,} {state}" for state, count in status.paraphrases.get(source, {}).items())
        yield f"{source.capitalize()} paraphrases: {counts or 'none'}"
    if "held" in status.paraphrases.get("human", {}):
        yield "Held ones are left out of exports: review them on your page, whose link `paraphrase serve` prints."


def _question_lines(figures: QuestionFigures) -> Iterator[str]:
    fates = ", ".join(f"{count:,} {fate}" for fate, count in figures.fates.items())
    yield f"Questions: {figures.asked:,} asked, {figures.before_pruning.questions:,} answered ({fates})"
    for when, scores in (("before", figures.before_pruning), ("after", figures.after_pruning)):
        if scores.questions:
            yield f"Agreement {when} pruning: F1 {scores.f1:.2f}, exact match {scores.exact_match:.2f}"


def _rounds(status: Status) -> Table:
    table = _table(["Round"], ["Planned", "Done", "In hand", "Open", "Waiting", "Given up", "Requeued", "Minutes"])
    for round_, each in status.rounds.items():
        counts = (each.planned, each.done, each.in_hand, each.open, each.waiting, each.given_up, each.requeued)
        table.add_row(ROUND_NAMES[round_], *(f"{count:,}" for count in counts), _minutes(each.minutes))
    return table


def _workers(status: Status, flags: bool) -> Table:
    headings = ["Dialogs", "Minutes", *["Flags"] * flags, "Agreement", "Paid", "Bonus due"]
    table = _table(["Worker", "Round", "Standing"], headings)
    for each in status.workers:
        paid = "\n".join(map(str, each.paid))
        figures = (each.dialogs, _minutes(each.minutes), *[each.flags] * flags, each.agreement, paid or "-")
        table.add_row(each.worker, ROUND_NAMES[each.round], each.standing, *map(str, figures), money(each.bonus))
    return table


def _table(names: list[str], figures: list[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in names + figures:
        table.add_column(heading, justify="left" if heading in names else "right", overflow="fold")
    return table


def _minutes(minutes: float | None) -> str:
    return "-" if minutes is None else f"{minutes:.1f}"
