"""`scenetalk qa generate`."""

import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import click
from rich.console import Console
from rich.progress import track

from ontology.questions import KINDS, Passage
from scenetalk.commands import options
from scenetalk.corpus.collected.worded import Text, WordedCorpus
from scenetalk.formats.output import Exported, empty_splits_note, export_folder
from scenetalk.formats.span_questions.writer import AnswerChoice, question_files, write_questions
from scenetalk.questions.generate import ENOUGH_KINDS, Questioner, read_wording


@click.command("generate", context_settings={"show_default": True})
@options.corpus
@options.out
@click.option(
    "--answers",
    type=click.Choice(get_args(AnswerChoice)),
    default="all",
    help="Which of each question's answers to write. Scoring needs all; one may suit training.",
)
@click.option("--text", type=click.Choice(get_args(Text)), default="best", help="Whose words, as in `export`.")
@click.option("--wording", type=options.PATH, metavar="FILE", help="Question templates of your own, as TOML.")
@click.option("--seed", type=int, default=0, metavar="N", help="Another seed draws other questions.")
def command(corpus_path: Path, out: Path, answers: AnswerChoice, text: Text, wording: Path | None, seed: int) -> None:
    """Write questions about the dialogs of CORPUS into the folder OUT, as FriendsQA's JSON and as SQuAD's."""
    corpus = WordedCorpus(corpus_path, text)
    grammar = read_wording(wording, corpus.domains.values())
    questioner, dialogs = Questioner(corpus, grammar, seed), corpus.original_counts()
    counts: dict[str, int] = dict.fromkeys(corpus.splits, 0)
    kinds: Counter[str] = Counter()
    sizes: Counter[int] = Counter()

    def passages(split: str) -> Iterator[Passage]:
        originals = corpus.originals(split)
        for dialog in track(originals, split, dialogs[split], console=Console(stderr=True), transient=True):
            passage = questioner.passage(dialog)
            counts[split] += len(passage.questions)
            kinds.update(question.kind for question in passage.questions)
            sizes[len(passage.questions)] += 1
            yield passage

    with export_folder(out, corpus, corpus.export_kind("generated questions")) as draft:
        for split in corpus.splits:
            write_questions(draft, split, passages(split), answers)
    enough = sum(count for size, count in sizes.items() if size >= ENOUGH_KINDS)
    notes = (
        *corpus.provenance(),
        *corpus.omissions(),
        f"Questions by kind: {', '.join(f'{kind} {kinds[kind]:,}' for kind in KINDS)}.",
        f"Dialogs with {ENOUGH_KINDS} kinds or more: {enough:,} of {sizes.total():,}.",
        *([f"Dialogs left out because they support no question: {sizes[0]:,}."] if sizes[0] else []),
        *empty_splits_note(dialogs, "those files hold no question"),
    )
    click.echo(Exported("questions", counts, notes).summary(out))
    example, _ = question_files(out, "dev" if counts["dev"] else max(counts, key=counts.__getitem__))
    click.echo(f"Next: scenetalk baseline reader {shlex.quote(str(example))} ANSWERS")
