"""`scenetalk evaluate`."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, get_args

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from ontology.records import InputError
from scenetalk.commands import options
from scenetalk.commands.model_server import lost_replies, open_client
from scenetalk.commands.users_class import users_object
from scenetalk.corpus.collected.worded import Text
from scenetalk.corpus.files import claim_folder, file_hash, output_folder
from scenetalk.corpus.manifest import digest
from scenetalk.evaluation.benchmark import by_files
from scenetalk.evaluation.benchmark.asking import Ask, Journal, asking_class, asking_server
from scenetalk.evaluation.benchmark.exam import Control, Exam, Setup
from scenetalk.evaluation.benchmark.grading import grade
from scenetalk.evaluation.benchmark.page import PAGE, write_page
from scenetalk.evaluation.benchmark.results import REPLIES, RESULTS, Replies, results_of, table, write_results
from scenetalk.formats.prompts import ObjectStyle, Picture, Task
from scenetalk.model_server import Reply

SERVER_CONCURRENCY = 4
COUNT = click.IntRange(min=1)


@click.command("evaluate", context_settings={"show_default": True})
@options.corpus
@options.out
@click.option("--base-url", metavar="URL", help="The model's server, such as http://127.0.0.1:8000/v1.")
@click.option("--model", metavar="NAME", help="As the server names it; otherwise a name for the results.")
@click.option("--assistant", metavar="FILE.py:CLASS", help="A class of yours with reply(prompt), in place of a server.")
@click.option(
    "--by-files", "files", is_flag=True, help="Write the prompts to OUT/prompts, and score replies put there."
)
@click.option("--split", metavar="NAME", help="[default: devtest, or all if there is none]")
@click.option(
    "--task",
    "tasks",
    type=click.Choice(get_args(Task)),
    multiple=True,
    help="Repeat it for several.  [default: all but point and box]",
)
@click.option("--dialogs", type=COUNT, metavar="N", help="A sample, with its twins. A larger one holds every smaller.")
@click.option("--turns", type=COUNT, metavar="N", help="Of each task only N turns or pairs, spread over the dialogs.")
@click.option("--needing-picture", is_flag=True, help="Only the turns that need the picture.")
@click.option("--control", type=click.Choice(get_args(Control)), help="Show no picture, or another scene's.")
@click.option("--objects", type=click.Choice(get_args(ObjectStyle)), default="marks", help="As in `export`.")
@click.option("--text", type=click.Choice(get_args(Text)), default="best", help="As in `export`.")
@click.option("--concurrency", type=click.IntRange(1, 256), help="Requests at a time.  [default: 4, or 1 for a class]")
@click.option("--temperature", type=click.FloatRange(0, 2), default=0.0)
@click.option("--max-tokens", type=click.IntRange(1, 10**9), default=1024, help="Of each reply, with any reasoning.")
@click.option("--timeout", type=click.IntRange(1, 3600), default=120, help="Seconds to wait for a reply.")
@click.option("--dry-run", is_flag=True, help="Count the requests that are left, and send none.")
def command(
    corpus_path: Path,
    out: Path,
    base_url: str | None,
    model: str | None,
    assistant: str | None,
    files: bool,
    concurrency: int | None,
    temperature: float,
    max_tokens: int,
    timeout: int,
    dry_run: bool,
    **setup: Any,
) -> None:
    """Score a model on the static tasks of CORPUS. Its figures, replies and errors go to OUT.

    If the server needs a key, put it in SCENETALK_LLM_KEY. Running the command again resumes.
    """
    _check_choice_of_model(base_url, model, dry_run)
    name = model or (Path(assistant).name if assistant else "a model")
    exam = Exam(corpus_path, Setup(**setup))
    # Other tasks, a larger sample and a higher --max-tokens may go on in the same folder.
    fixed = exam.setup.model_dump(exclude={"tasks", "dialogs", "turns", "needing_picture"})
    settings = digest([exam.corpus.manifest.fingerprint, fixed, name, temperature, files, bool(assistant)])[:8]
    kind = f"evaluation of {' '.join(name.split())} with {exam.setup.control or 'no'} control, settings {settings}"
    source = Path(assistant.rpartition(":")[0]) if assistant else None
    version = file_hash(source) if source and source.is_file() else ""  # a class that was edited is asked again
    open_journal = partial(Journal, out, exam, kind + version, max_tokens)
    if dry_run:
        click.echo("\n".join(_plan(exam, open_journal())))
        return
    replies: Replies
    if files:
        claim_folder(out, kind)
        replies, notes = _by_files(exam, out / by_files.FOLDER, kind)
        if not replies:
            return
    else:
        if assistant:
            ask = asking_class(exam, users_object(assistant, "prompt").reply, assistant)
        else:
            ask = asking_server(exam, open_client(str(base_url), name, temperature, max_tokens, timeout).ask)
        replies = _asked(out, kind, open_journal, ask, concurrency or (1 if assistant else SERVER_CONCURRENCY))
        notes = lost_replies(Counter(reply.ending for reply in replies.values()), max_tokens)
    grades = [grade(exam.corpus, question, replies.get(question.id)) for question in exam.questions]
    model_options = {"temperature": temperature, "max_tokens": max_tokens} if base_url else {}
    results = results_of(exam, grades, name, model_options, notes)
    with output_folder(out, kind) as draft:
        write_results(draft, results, grades, replies)
        write_page(draft, exam, results, grades, replies)
    click.echo("\n".join(table(results)))
    click.echo(f"Wrote {RESULTS}, {REPLIES}/ and {PAGE} to {out}.")
    click.echo(f"Next: open {(out / PAGE).resolve().as_uri()}, or scenetalk compare OTHER_RUN {shlex.quote(str(out))}")


def _check_choice_of_model(base_url: str | None, model: str | None, dry_run: bool) -> None:
    routes = options.given("base_url", "assistant", "files")
    if len(routes) > 1 or not (routes or dry_run):
        raise InputError("say where the model is, with one of --base-url, --assistant and --by-files")
    if base_url is not None and not model:
        raise InputError("--base-url needs --model; give the model's name on that server")
    for option in options.given("temperature", "max_tokens", "timeout") if routes and base_url is None else ():
        raise InputError(f"--{option.replace('_', '-')} goes with --base-url; leave it out")


def _plan(exam: Exam, journal: Journal) -> Iterator[str]:
    pending = [question.example for question in journal.pending()]
    turns, requests = Counter(each.example.task for each in exam.questions), Counter(each.task for each in pending)
    yield f"{'Task':<16}{'Turns':>8}{'Requests':>10}"
    yield from (f"{task:<16}{turns[task]:>8,}{requests[task]:>10,}" for task in exam.tasks)
    parts = [part for example in pending for part in example.prompt]
    pictures = sum(isinstance(part, Picture) for part in parts)
    characters = sum(len(part) for part in parts if isinstance(part, str))
    yield f"{len(pending):,} requests are left, with {pictures:,} pictures and {characters:,} characters in all."


def _asked(out: Path, kind: str, open_journal: Callable[[], Journal], ask: Ask, concurrency: int) -> Replies:
    usage = Counter[str]()

    def count(reply: Reply) -> None:
        usage.update(requests=1, prompt_tokens=reply.prompt_tokens, completion_tokens=reply.completion_tokens)
        progress.advance(bar)

    # This keeps a second run out, and lets `kill` wait for the requests that are under way, as Ctrl-C does.
    with output_folder(out, kind, adding=True):
        claim_folder(out, kind)
        journal = open_journal()
        if kept := len(journal.replies()):
            click.echo(f"Going on from {kept:,} replies in {out}. To start afresh, name a new folder.", err=True)
        total = len(journal.pending())
        try:
            with Progress(
                *Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)
            ) as progress:
                bar = progress.add_task("Requests", total=total)
                journal.fill(ask, concurrency, count)
        finally:
            journal.discard_if_empty()
            spent = (
                "{requests:,} requests, {prompt_tokens:,} prompt tokens and {completion_tokens:,} completion tokens."
            )
            click.echo(spent.format_map(usage), err=True)
            if left := total - usage["requests"]:
                click.echo(f"{left:,} requests are left. The same command goes on from here.", err=True)
    return journal.replies()


def _by_files(exam: Exam, folder: Path, kind: str) -> tuple[Replies, list[str]]:
    replies, unknown = by_files.read_replies(exam, folder)
    if len(replies) < len(exam.questions):
        by_files.write_prompts(exam, folder, kind)
    if not replies:
        click.echo(f"Wrote {len(exam.questions):,} prompts to {folder / by_files.PROMPTS}. That folder holds no label.")
        click.echo(f"Next: write a line {by_files.SHAPE} for each to {folder / 'replies.jsonl'}, and run this again")
    notes = [f"Replies to no prompt, ignored: {len(unknown):,}. The first: {unknown[0]}"] if unknown else []
    return replies, notes
