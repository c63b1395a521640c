"""scenetalk qa export"""

import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import click

from ontology.questions import Passage
from ontology.records import InputError
from paraphrase_ui import dialog_key
from paraphrase_ui.questions import QuestionSets
from scenetalk.commands import options
from scenetalk.corpus.collected.paraphrases import read_store
from scenetalk.corpus.reader import Corpus
from scenetalk.formats.output import Exported, export_folder
from scenetalk.formats.span_questions.writer import AnswerChoice, question_files, write_questions


@click.command("export", context_settings={"show_default": True})
@options.corpus
@options.out
@click.option("--answers", type=click.Choice(get_args(AnswerChoice)), default="all", help="Of each question.")
def command(corpus_path: Path, out: Path, answers: AnswerChoice) -> None:
    """Write the questions that people asked about CORPUS and agreed on, with their paraphrases, into the folder OUT.

    Each split gets a file in FriendsQA's format and one in SQuAD's.
    """
    corpus = Corpus(corpus_path)
    counts = Counter(dict.fromkeys(corpus.splits, 0))
    with read_store(corpus) as store:
        sets = QuestionSets(store)
        dialogs = sets.dialogs_with_kept()
        if not dialogs:
            raise InputError(f"{corpus_path}: no question has passed both rounds; collect some with scenetalk qa serve")

        def passages(split: str) -> Iterator[Passage]:
            for dialog in corpus.dialogs(split):
                for passage in sets.kept(dialog.id, dialog_key(dialog)) if dialog.id in dialogs else ():
                    counts[split] += len(passage.questions)
                    dialogs[dialog.id] -= 1
                    yield passage

        with export_folder(out, corpus, "collected questions") as draft:
            for split in corpus.splits:
                write_questions(draft, split, passages(split), answers)
    if dialogs.total():
        click.echo(f"Sets of questions left out because their dialog no longer exists: {dialogs.total():,}.")
    click.echo(Exported("questions and paraphrases", counts).summary(out))
    gold, _ = question_files(out, counts.most_common(1)[0][0])
    click.echo(f"Next: scenetalk score qa --gold {shlex.quote(str(gold))} --predictions FILE")
