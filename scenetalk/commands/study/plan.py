"""Freezing a study's plan, and pricing it."""

import shlex
from collections.abc import Callable, Mapping
from typing import Any

import click
from rich import box
from rich.console import Console
from rich.table import Column, Table

from ontology.records import InputError, parse_record
from paraphrase_ui.study import ROUND_NAMES, Job, Plan, Rules, Terms, Time, draw_queue, money, price, study_status
from scenetalk.commands import options
from scenetalk.corpus.building.summary import counted
from scenetalk.corpus.collected.study import dialog_ids, dialog_time, introduction_time, open_study
from scenetalk.corpus.reader import Corpus

# Prolific's terms: its fee by kind of customer, before tax, and the least that it lets a study pay for an hour.
PROLIFIC_FEES = {"academic": 0.333, "corporate": 0.428}
LEAST_POUNDS, LEAST_DOLLARS = 6, 8


def _fee(given: str) -> float:
    try:
        return PROLIFIC_FEES.get(given.lower()) or float(given)
    except ValueError as error:
        raise InputError(f'--fee: "{given}" is no rate; give academic, corporate, or a share such as 0.4') from error


_SHARED_OPTIONS = (
    options.corpus,
    click.option("--dialogs", type=int, metavar="N", help="The size of the sample.  [default: all]"),
    click.option("--split", metavar="NAME", help="Draw from this split alone."),
    click.option("--seed", default=0, metavar="N", help="The same seed draws the same sample."),
    click.option("--per-worker", default=5, metavar="N", help="Dialogs for one worker in the first round."),
    click.option("--requeues", default=Rules().requeues, metavar="N", help="How often a dialog may be done again."),
    click.option("--pay", default=12.0, metavar="AMOUNT", help="For an hour, in the study's currency."),
    click.option(
        "--fee",
        default="academic",
        callback=lambda _context, _option, given: _fee(given),
        metavar="RATE",
        help="What the platform adds: Prolific's academic or corporate rate, or any share, such as 0.4 with tax.",
    ),
    click.option("--bonus", default=0.0, metavar="AMOUNT", help="For each first-round dialog that stays usable."),
    click.option("--dry-run", is_flag=True, help="Give the price, and freeze nothing."),
    click.option("--replace", is_flag=True, help="Replace the frozen plan. Work already stored stays."),
)


def plan_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_SHARED_OPTIONS):
        command = option(command)
    return command


def freeze(
    job: Job, corpus: Corpus, asked: Mapping[str, Any], minutes: tuple[float | None, ...], dry_run: bool, replace: bool
) -> None:
    """`asked` holds the terms, and `minutes` each round's time for a dialog where one is given."""
    ids = dialog_ids(corpus, asked["split"])
    dialogs = len(ids) if asked["dialogs"] is None else asked["dialogs"]
    terms = parse_record(Terms, {**asked, "dialogs": dialogs}, "the plan")
    if terms.dialogs > len(ids):
        raise InputError(f"{corpus.path}: has only {counted(len(ids), 'dialog')} to draw from; lower --dialogs")
    given = {
        round_: parse_record(Time, {"minutes": number, "basis": "as given"}, "the plan")
        for round_, number in zip(job.rounds, minutes, strict=True)
        if number is not None
    }

    with open_study(corpus, job) as work:
        status = study_status(work)
        queue = draw_queue(ids, terms.dialogs, terms.verified, terms.seed)
        times = {round_: dialog_time(work, status, round_, queue) for round_ in job.rounds} | given
        plan = Plan(terms=terms, introduction=introduction_time(status, job), per_dialog=times)
        if status.plan and not (dry_run or replace):
            if status.plan.terms != terms or any(status.plan.per_dialog[name] != given[name] for name in given):
                raise InputError(f"{corpus.path}: has another plan; add --replace, or --dry-run to see the price")
            plan = status.plan
        elif not dry_run:
            work.adopt(plan, queue)
    _show_price(plan)
    if dry_run:
        click.echo("Nothing is frozen. Next: the same command without --dry-run")
    else:
        click.echo(f"The plan is frozen: {counted(terms.dialogs, 'dialog')}, drawn with seed {terms.seed}.")
        click.echo(f"Next: scenetalk {job.name} serve {shlex.quote(str(corpus.path))} --dry-run")


def _show_price(plan: Plan) -> None:
    terms = plan.terms
    rounds = [round_ for round_ in plan.per_dialog if price(plan, round_).dialogs]
    headings = ("Dialogs", "Each", "Places", "Minutes", "Reward", "Cost")
    table = Table("Round", *(Column(name, justify="right") for name in headings), box=box.SIMPLE_HEAD, pad_edge=False)
    for round_ in rounds:
        *counts, reward, cost = price(plan, round_)
        table.add_row(ROUND_NAMES[round_], *(f"{count:,}" for count in counts), money(reward), money(cost))
    table.add_row("Total", *[""] * 5, money(sum(price(plan, round_).cost for round_ in rounds)))
    Console().print(table)
    click.echo(f"At {terms.pay:.2f} an hour, a bonus of {terms.bonus:.2f} a dialog and a fee of {terms.fee:.1%}.")
    click.echo(_fee_note(terms.fee))
    if terms.pay < LEAST_DOLLARS:
        # The plan does not know the study's currency.
        which = "" if terms.pay < LEAST_POUNDS else ", if your study pays in dollars"
        least = f"£{LEAST_POUNDS} or ${LEAST_DOLLARS} an hour"
        click.echo(f"Warning: {terms.pay:.2f} is below Prolific's least pay of {least}{which}; raise --pay.")
    if terms.requeues:
        most = sum(price(plan, round_, passes=1 + terms.requeues).cost for round_ in rounds)
        click.echo(
            f"If every dialog used up its {counted(terms.requeues, 'requeue')}, the total would be {money(most)}."
        )
    click.echo(f"Guidelines and quiz: {plan.introduction.minutes:g} minutes ({plan.introduction.basis}).")
    for round_ in rounds:
        time = plan.per_dialog[round_]
        click.echo(f"{ROUND_NAMES[round_]}: {time.minutes:g} minutes a dialog ({time.basis}).")


def _fee_note(fee: float) -> str:
    used = next((f"Prolific's {name} rate, before tax" for name, rate in PROLIFIC_FEES.items() if rate == fee), None)
    others = (f"--fee {name} is {rate:.1%}" for name, rate in PROLIFIC_FEES.items() if rate != fee)
    return f"The fee is {used or 'as given'} ({', '.join(others)})."
