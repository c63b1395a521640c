"""Running a study's site."""

import logging
import shlex
import signal
import socket
from pathlib import Path
from urllib.parse import urlsplit

import click
from waitress.server import create_server

from ontology.records import InputError
from paraphrase_ui.checker import load_judge
from paraphrase_ui.site import MOST_REQUEST_BYTES, Site, create_app, default_files, read_content
from paraphrase_ui.study import REWORDING, ROUND_NAMES, Job
from scenetalk.commands import options
from scenetalk.corpus.building.summary import counted
from scenetalk.corpus.collected.study import (
    has_second_round,
    open_rehearsal,
    open_study,
    queue_without_a_plan,
    study_folder,
)
from scenetalk.corpus.files import atomic_write
from scenetalk.corpus.reader import Corpus

PROLIFIC_QUERY = "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
MOST_HEADER_BYTES = 32 * 1024
MOST_CONNECTIONS = 900  # a browser keeps several open, and a process may commonly have 1,024 files


def serve_command(job: Job, summary: str) -> click.Command:
    @click.command("serve", help=summary, context_settings={"show_default": True})
    @options.corpus
    @click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Where to listen.")
    @click.option("--port", default=8000, type=click.IntRange(0, 65535), metavar="N", help="With 0, any that is free.")
    @click.option("--public-url", metavar="URL", help="Where workers reach the site, through your HTTPS proxy.")
    @click.option("--dry-run", is_flag=True, help="Try the site. Nothing is kept, and no real code is given.")
    def command(corpus_path: Path, host: str, port: int, public_url: str | None, dry_run: bool) -> None:
        _serve(job, corpus_path, host, port, public_url, dry_run)

    return command


def _serve(job: Job, corpus_path: Path, host: str, port: int, public_url: str | None, dry_run: bool) -> None:
    corpus = Corpus(corpus_path)
    public = _origin(public_url) if public_url else None
    if job is REWORDING:
        load_judge()  # now, and not while a worker waits
    pages = study_folder(corpus, job) / "site"
    for name, text in default_files(job).items():
        if not (pages / name).exists():
            atomic_write(pages / name, text.encode())
    content = read_content(pages, job)

    with _listen(host, port) as listener, (open_rehearsal if dry_run else open_study)(corpus, job) as work:
        if work.ledger.plan is None:
            work.ledger.adopt(None, queue_without_a_plan(corpus, job))
        site = Site(work, content, dry_run)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request waits its turn
        server = create_server(
            create_app(site, https=bool(public and public.startswith("https:"))),
            sockets=[listener],
            threads=8,
            connection_limit=MOST_CONNECTIONS,
            asyncore_use_poll=True,
            max_request_body_size=MOST_REQUEST_BYTES,
            max_request_header_size=MOST_HEADER_BYTES,
        )
        local = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        _announce(corpus, site, pages, local, public)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        server.run()
    if not dry_run:
        click.echo(f"Stopped. Next: scenetalk {job.name} status {shlex.quote(str(corpus_path))}")


def _origin(url: str) -> str:
    parts = urlsplit(url.rstrip("/"))
    if parts.scheme not in ("http", "https") or not parts.netloc or any(parts[2:]):
        raise InputError(f'--public-url: "{url}" is not a scheme and a host alone, such as https://study.example.org')
    return parts.geturl()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}; change --host or --port") from error


def _announce(corpus: Corpus, site: Site, pages: Path, local: str, public: str | None) -> None:
    ledger, job = site.work.ledger, site.work.job
    dialogs = counted(len(ledger.queue()), "dialog")
    click.echo(f"Serving {dialogs}, {'as planned' if ledger.plan else 'with no plan'}, on {local}")
    if site.dry_run:
        click.echo("This is a dry run: nothing is kept, and the codes are not the real ones.")
    if not has_second_round(corpus, job):
        click.echo("The corpus has no pictures: workers see outlines, and nothing is verified.")
    for round_ in job.rounds:
        codes = site.codes(round_)
        click.echo(f"{ROUND_NAMES[round_]}: {public or local}/{round_}/" + (f"?{PROLIFIC_QUERY}" if public else ""))
        click.echo(f"  codes: completed {codes.completed}, failed quiz {codes.failed_quiz}, no work {codes.no_work}")
    click.echo(f"Consent, guidelines, quizzes and codes: {pages}")
    click.echo(f"Your page, to share with nobody: {public or local}/requester/?token={site.token}")
    click.echo("Stop with Ctrl-C.", err=True)
