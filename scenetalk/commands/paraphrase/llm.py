"""`scenetalk paraphrase llm`."""

import heapq
from collections.abc import Iterable, Sequence
from pathlib import Path

import click
from rich.console import Console
from rich.progress import Progress

from ontology.dialog import Dialog
from ontology.records import InputError
from paraphrase_ui import dialog_key
from paraphrase_ui.llm import Job, Limits, Message, Model, Reply, Rewording
from scenetalk import model_server
from scenetalk.commands.model_server import lost_replies, open_client
from scenetalk.corpus.collected.paraphrases import open_store
from scenetalk.corpus.reader import Corpus


@click.command("llm", context_settings={"show_default": True})
@click.argument("corpus_path", metavar="CORPUS", type=click.Path(path_type=Path))
@click.option("--base-url", required=True, metavar="URL", help="The server, such as http://127.0.0.1:8000/v1.")
@click.option("--model", required=True, metavar="NAME", help="As the server names it.")
@click.option("--split", metavar="NAME", help="Only this split.")
@click.option("--dialogs", type=click.IntRange(min=1), help="Only a sample; a larger one holds every smaller one.")
@click.option("--retries", type=click.IntRange(0, 10), default=2, help="More tries for a line that is rejected.")
@click.option("--max-requests", type=click.IntRange(min=0), default=1000, help="Stop this run after so many.")
@click.option("--concurrency", type=click.IntRange(1, 256), default=4, help="Requests at a time.")
@click.option("--temperature", type=click.FloatRange(0, 2), default=0.7)
@click.option("--max-tokens", type=click.IntRange(1, 10**9), default=150, help="Of each reply, with any reasoning.")
@click.option("--timeout", type=click.IntRange(1, 3600), default=120, help="Seconds to wait for a reply.")
def command(
    corpus_path: Path,
    base_url: str,
    model: str,
    split: str | None,
    dialogs: int | None,
    retries: int,
    max_requests: int,
    concurrency: int,
    temperature: float,
    max_tokens: int,
    timeout: int,
) -> None:
    """Have a model behind an OpenAI-compatible server reword the dialogs of CORPUS.

    If the server needs a key, put it in SCENETALK_LLM_KEY. Running the command again resumes.
    """
    client = open_client(base_url, model, temperature, max_tokens, timeout)

    def ask(messages: Sequence[Message]) -> Reply:
        return Reply(*client.ask([model_server.Message(role, text) for role, text in messages]))

    writer = Model(model, temperature, max_tokens, ask, model_server.answer_in)
    corpus = Corpus(corpus_path)
    available = sum(1 for _ in corpus.dialogs(split))
    if not available:
        raise InputError(f'{corpus_path}: the split "{split}" has no dialogs; name another')
    total = min(available, dialogs or available)
    chosen: Iterable[Dialog] = corpus.dialogs(split)
    if dialogs:
        chosen = sorted(heapq.nsmallest(dialogs, chosen, key=dialog_key), key=lambda dialog: dialog.id)
    jobs = (Job(one, {id_: corpus.view(id_) for id_ in one.views}, corpus.domains[one.domain]) for one in chosen)
    with open_store(corpus) as store:
        rewording = Rewording(store, writer, Limits(retries, max_requests, concurrency))
        try:
            with Progress(console=Console(stderr=True)) as progress:
                bar = progress.add_task("Dialogs", total=total)
                rewording.run(jobs, lambda: progress.advance(bar))
        finally:
            _report(rewording, total, max_tokens)
    if rewording.capped:
        click.echo(f"Stopped at the cap of {max_requests:,} requests. Run it again to go on, or raise --max-requests.")
    click.echo(f"Next: scenetalk export {corpus_path} OUT --format simmc2.1 --text best")


def _report(rewording: Rewording, total: int, max_tokens: int) -> None:
    tally, (prompt, completion) = rewording.tally, rewording.ledger.total_tokens()
    click.echo(
        f"Finished {tally['dialogs']:,} of {total:,} dialogs; {tally['whole dialogs']:,} have every line reworded."
    )
    if tally["lines"]:
        share = tally["accepted"] / tally["lines"]
        click.echo(
            f"Accepted {tally['accepted']:,} of their {tally['lines']:,} lines ({share:.1%}), "
            f"{tally['accepted at once']:,} at the first try. The rest keep the template's words."
        )
    for line in lost_replies(rewording.endings, max_tokens):
        click.echo(line)
    if rewording.endings["filtered"]:
        click.echo("Once the filter is relaxed, a higher --retries asks for those lines again.")
    if tally["empty replies"]:
        click.echo(f"Replies with nothing in them, or only reasoning: {tally['empty replies']:,}. Check --model.")
    click.echo(
        f"This run: {tally['requests']:,} requests, {tally['prompt tokens']:,} prompt tokens and "
        f"{tally['completion tokens']:,} completion tokens. All runs with this model: {prompt:,} and {completion:,}."
    )
