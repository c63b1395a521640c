"""`scenetalk paraphrase llm`."""

import heapq
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
from rich.console import Console
from rich.progress import Progress

from ontology.dialog import Dialog
from ontology.records import InputError
from paraphrase_ui import dialog_key
from paraphrase_ui.checker import load_judge
from paraphrase_ui.llm import (
    Estimate,
    Job,
    Limits,
    Message,
    Model,
    Models,
    Reply,
    Rewording,
    estimate_of,
    readable_ledger,
)
from scenetalk import model_server
from scenetalk.commands import options
from scenetalk.commands.model_server import KEY_VARIABLE, lost_replies, open_client
from scenetalk.corpus.collected.paraphrases import PRIVATE_FILE, find_private_folder, open_store
from scenetalk.corpus.reader import Corpus

READER_KEY_VARIABLE = "SCENETALK_READER_KEY"


@click.command("llm", context_settings={"show_default": True})
@options.corpus
@click.option("--base-url", required=True, metavar="URL", help="The server, such as http://127.0.0.1:8000/v1.")
@click.option("--model", required=True, metavar="NAME", help="The writer, as the server names it.")
@click.option("--reader-model", metavar="NAME", help="The model that reads the new text blind.  [default: the writer]")
@click.option("--reader-base-url", metavar="URL", help="Its server.  [default: the writer's]")
@click.option("--dry-run", is_flag=True, help="Count requests and tokens; send and write nothing.")
@click.option("--split", metavar="NAME", help="Only this split.")
@click.option("--dialogs", type=click.IntRange(min=1), help="Only a sample; a larger one holds every smaller one.")
@click.option("--retries", type=click.IntRange(0, 10), default=1, help="More tries for the lines that fail.")
@click.option("--max-requests", type=click.IntRange(min=0), default=1000, help="Stop this run after so many.")
@click.option("--concurrency", type=click.IntRange(1, 256), default=4, help="Requests at a time.")
@click.option("--temperature", type=click.FloatRange(0, 2), default=0.7, help="The writer's; the reader's is 0.")
@click.option(
    "--max-tokens", type=click.IntRange(1, 10**9), default=2000, help="Of each reply: a dialog, and any reasoning."
)
@click.option("--timeout", type=click.IntRange(1, 3600), default=600, help="Seconds to wait for a reply.")
def command(
    corpus_path: Path,
    base_url: str,
    model: str,
    reader_model: str | None,
    reader_base_url: str | None,
    dry_run: bool,
    split: str | None,
    dialogs: int | None,
    retries: int,
    max_requests: int,
    concurrency: int,
    temperature: float,
    max_tokens: int,
    timeout: int,
) -> None:
    """Have a model behind an OpenAI-compatible server reword the dialogs of CORPUS, and a model read them back.

    If the server needs a key, put it in SCENETALK_LLM_KEY; that of another server for the reader goes in
    SCENETALK_READER_KEY. Running the command again resumes.
    """
    own_names = {"--model": "--reader-model"} if reader_model else {}
    if reader_base_url and reader_base_url.rstrip("/") != base_url.rstrip("/"):
        own_names |= {"--base-url": "--reader-base-url", KEY_VARIABLE: READER_KEY_VARIABLE}
    models = Models(
        _model(base_url, model, temperature, max_tokens, timeout, {}),
        _model(reader_base_url or base_url, reader_model or model, 0, max_tokens, timeout, own_names),
    )
    corpus = Corpus(corpus_path)
    jobs, total = _jobs(corpus, split, dialogs)
    if dry_run:
        with readable_ledger(find_private_folder(corpus) / PRIVATE_FILE) as ledger:
            _report_estimate(estimate_of(jobs, models, ledger, retries), total, max_requests)
        return
    load_judge()  # before any request is paid for
    with open_store(corpus) as store:
        rewording = Rewording(store, models, Limits(retries, max_requests, concurrency))
        try:
            with Progress(console=Console(stderr=True)) as progress:
                bar = progress.add_task("Dialogs", total=total)
                rewording.run(jobs, lambda: progress.advance(bar))
        finally:
            _report(rewording, models, total)
    if rewording.capped:
        click.echo(f"Stopped at the cap of {max_requests:,} requests. Run it again to go on, or raise --max-requests.")
    click.echo(f"Next: scenetalk export {shlex.quote(str(corpus_path))} OUT --format simmc2.1 --text best")


def _model(
    base_url: str, name: str, temperature: float, max_tokens: int, timeout: int, own_names: Mapping[str, str]
) -> Model:
    """`own_names` has the options and the key that stand in for the writer's, so that an error names the right ones."""

    @contextmanager
    def renaming() -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(re.sub(r"[\w-]+", lambda word: own_names.get(word[0], word[0]), str(error))) from None

    with renaming():
        client = open_client(
            base_url, name, temperature, max_tokens, timeout, own_names.get(KEY_VARIABLE, KEY_VARIABLE)
        )

    @renaming()
    def ask(messages: Sequence[Message]) -> Reply:
        return Reply(*client.ask([model_server.Message(role, text) for role, text in messages]))

    return Model(name, temperature, max_tokens, ask, model_server.answer_in)


def _jobs(corpus: Corpus, split: str | None, sample: int | None) -> tuple[Iterator[Job], int]:
    available = sum(1 for _ in corpus.originals(split))
    if not available:
        raise InputError(f'{corpus.path}: the split "{split}" has no dialogs; name another')
    chosen: Iterable[Dialog] = corpus.originals(split)
    if sample:
        chosen = sorted(heapq.nsmallest(sample, chosen, key=dialog_key), key=lambda dialog: dialog.id)
    jobs = (Job(one, {id_: corpus.view(id_) for id_ in one.views}, corpus.domains[one.domain]) for one in chosen)
    return jobs, min(available, sample or available)


def _costs(tally: Mapping[str, int]) -> str:
    requests, prompt, completion = tally["requests"], tally["prompt tokens"], tally["completion tokens"]
    return f"{requests:,} requests, {prompt:,} prompt tokens and {completion:,} completion tokens"


def _report_estimate(estimated: Estimate, total: int, max_requests: int) -> None:
    click.echo(f"Nothing was sent. Beyond the replies that are stored, {total:,} dialogs would take:")
    click.echo(f"  {_costs(estimated.least)}, if every line passes at once;")
    click.echo(f"  {_costs(estimated.most)}, if every line takes every try.")
    click.echo("Tokens are estimated from characters, and leave out any reasoning.")
    if estimated.most["requests"] > max_requests:
        click.echo(f"One run stops at {max_requests:,} requests; raise --max-requests to be sure of finishing in one.")
    click.echo("Next: the same command without --dry-run")


def _report(rewording: Rewording, models: Models, total: int) -> None:
    tally = rewording.tally
    click.echo(
        f"Finished {tally['dialogs']:,} of {total:,} dialogs; {tally['whole dialogs']:,} have every line reworded."
    )
    if tally["lines"]:
        click.echo(
            f"Accepted {tally['confirmed']:,} of their {tally['lines']:,} lines "
            f"({tally['confirmed'] / tally['lines']:.1%}): the checker passed {tally['checked']:,}, and the reader "
            f"confirmed {tally['confirmed']:,} of those. The rest keep the template's words."
        )
    for line in lost_replies(rewording.endings, models.writer.max_tokens):
        click.echo(line)
    if rewording.endings["filtered"]:
        click.echo("Once the filter is relaxed, a higher --retries asks for those lines again.")
    for kind, option in (("writings", "--model"), ("readings", "--reader-model")):
        if count := tally[f"unusable {kind}"]:
            click.echo(f"Replies with no line in the form that was asked for: {count:,}. Try a larger {option}.")
    click.echo(f"This run: {_costs(tally)}.")
    for model in {model.name: model for model in models}.values():
        prompt, completion = rewording.ledger.total_tokens(model)
        click.echo(f"All runs with {model.name}: {prompt:,} prompt tokens and {completion:,} completion tokens.")
