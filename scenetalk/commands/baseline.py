"""`scenetalk baseline`."""

from collections import defaultdict
from pathlib import Path
from typing import get_args

import click
from rich.console import Console
from rich.progress import track

from ontology.records import InputError, parse_record
from scenetalk.baselines import folders, predictions
from scenetalk.baselines.dialogs import read_dialogs
from scenetalk.baselines.model import Name, Run, TrainingSettings
from scenetalk.baselines.scenes import Scenes
from scenetalk.commands import options
from scenetalk.commands.options import PATH
from scenetalk.corpus.files import output_folder
from scenetalk.formats.output import write_json
from scenetalk.formats.span_questions.reader import read_passages

POSITIVE = click.FloatRange(0, min_open=True)
no_scenes_option = click.option(
    "--no-scenes", is_flag=True, help="Use the words alone, for a dialog file that has no scene files beside it."
)
bfloat16_option = click.option(
    "--bfloat16", is_flag=True, help="Compute in 16 bits: faster on hardware that has them, far slower elsewhere."
)


@click.group("baseline", context_settings={"show_default": True})
def command() -> None:
    """Train a baseline on a SIMMC dialog file, and write predictions that `score` reads.

    `export --format simmc2.1` makes such files, with the scenes, catalogs and pictures beside them.
    `reader` needs no training, and answers the questions that `qa` makes.
    """


@command.command()
@click.argument("name", type=click.Choice(get_args(Name)))
@click.argument("dialog_file", metavar="DIALOGS", type=PATH)
@click.argument("folder", metavar="MODEL", type=PATH)
@click.option("--epochs", type=POSITIVE, default=10, help="For a network: passes over the dialogs.")
@click.option("--minutes", type=POSITIVE, help="For a network: fit the training into this time.")
@click.option("--learning-rate", type=POSITIVE, help="For seeing (0.005 by default), gpt2 (0.0003) and mtn (0.002).")
@click.option(
    "--pretrained",
    metavar="NAME|FOLDER",
    help=f"The language model of gpt2 ({folders.PRETRAINED['gpt2']} by default), "
    f"or the image encoder of seeing and mtn ({folders.PRETRAINED['mtn']}).",
)
@click.option("--seed", type=int, default=0)
@no_scenes_option
@bfloat16_option
def train(
    name: Name,
    dialog_file: Path,
    folder: Path,
    epochs: float,
    minutes: float | None,
    learning_rate: float | None,
    pretrained: str | None,
    seed: int,
    no_scenes: bool,
    bfloat16: bool,
) -> None:
    """Train on the file DIALOGS, into the folder MODEL.

    Run it again to go on from the last checkpoint, with the same budget or a larger one.
    """
    neural = options.given("epochs", "minutes", "learning_rate", "pretrained", "bfloat16")
    if neural and name not in folders.PRETRAINED:
        raise InputError(f"--{neural[0].replace('_', '-')} goes with seeing, gpt2 and mtn; leave it out for {name}")
    settings = parse_record(
        TrainingSettings, {"epochs": epochs, "minutes": minutes, "learning_rate": learning_rate}, "options"
    )
    pretrained = pretrained or folders.PRETRAINED.get(name, "")
    folders.train(Run(name, dialog_file, folder, not no_scenes, pretrained, seed, settings, bfloat16, click.echo))
    click.echo(f"Trained {name} in {folder}.\nNext: scenetalk baseline predict {folder} DIALOGS OUT")


@command.command()
@click.argument("folder", metavar="MODEL", type=PATH)
@click.argument("dialog_file", metavar="DIALOGS", type=PATH)
@options.out
@click.option(
    "--task",
    "tasks",
    type=click.Choice(get_args(predictions.PredictionKind)),
    multiple=True,
    default=("state", "response"),
    help="May repeat. state covers disambiguation, candidates, coref, dst and pairs.",
)
@click.option("--candidates", "candidates_file", type=PATH, help="For retrieval: the split's retrieval candidates.")
@click.option("--dialogs", "count", type=click.IntRange(1), metavar="N", help="Predict for a fixed sample of dialogs.")
@click.option(
    "--control",
    type=click.Choice(["wrong-picture"]),
    help="For seeing and mtn: keep the boxes, but cut them from the picture of another view.",
)
@no_scenes_option
@bfloat16_option
def predict(
    folder: Path,
    dialog_file: Path,
    out: Path,
    tasks: tuple[predictions.PredictionKind, ...],
    candidates_file: Path | None,
    count: int | None,
    control: str | None,
    no_scenes: bool,
    bfloat16: bool,
) -> None:
    """Write the predictions of MODEL for the file DIALOGS into the folder OUT."""
    if ("retrieval" in tasks) != (candidates_file is not None):
        raise InputError("--task retrieval and --candidates go together; give both or neither")
    everything = read_dialogs(dialog_file)
    dialogs = predictions.sample(everything, count)
    candidates = predictions.read_candidates(candidates_file, dialogs) if candidates_file else {}
    card = folders.read_card(folder)
    with_scenes = card.scenes and not no_scenes
    scenes = Scenes(dialog_file.parent if with_scenes else None)
    if control:
        if card.name not in folders.PICTURED or not with_scenes:
            raise InputError(f"--control {control} goes with seeing and mtn, and with scenes; leave it out here")
        scenes.swap_pictures(everything)
    kind = f"predictions of {card.name}" + (" with wrong pictures" if control else "")
    with output_folder(out, kind, adding=True) as draft:
        model = folders.load(folder, card, bfloat16)
        files = defaultdict(list)
        for dialog in track(dialogs, "Dialogs", console=Console(stderr=True), transient=True):
            for name, entry in predictions.predict(model, dialog, scenes, tasks, candidates):
                files[name].append(entry)
        for name, entries in files.items():
            write_json(draft / f"{name}.json", {"dialogue_data": entries} if name == "dst" else entries)
    click.echo(f"Predicted for {len(dialogs):,} dialogs. Next:")
    sampled = " --predicted-only" if count else ""
    state_tasks = ("coref", "dst", *(["pairs"] if any(dialog.twin_of is not None for dialog in dialogs) else []))
    for name in files:
        path = out / f"{name}.json"
        gold = candidates_file if name == "retrieval" else dialog_file
        for task in state_tasks if name == "dst" else (name,):
            click.echo(f"  scenetalk score {task} --gold {gold} --predictions {path}{sampled}")


@command.command()
@click.argument("question_file", metavar="QUESTIONS", type=PATH)
@options.out
@click.option("--pretrained", metavar="NAME|FOLDER", default=folders.PRETRAINED["reader"], help="An extractive model.")
@click.option("--top-k", type=click.IntRange(1, 20), default=20, metavar="K", help="Ranked answers for each question.")
@click.option("--window", type=click.IntRange(32), default=384, metavar="N", help="Word pieces read at a time.")
@click.option("--dialogs", "count", type=click.IntRange(1), metavar="N", help="Answer for a fixed sample of dialogs.")
@bfloat16_option
def reader(
    question_file: Path, out: Path, pretrained: str, top_k: int, window: int, count: int | None, bfloat16: bool
) -> None:
    """Answer the span questions of the file QUESTIONS with a pretrained BERT, into the folder OUT."""
    folders.require_packages("reader")
    passages = predictions.sample(read_passages(question_file), count, lambda passage: passage.title)
    from scenetalk.baselines.reader import Reader

    with output_folder(out, "predictions of reader") as draft:
        model = Reader(pretrained, window, bfloat16)
        answers = {
            question.id: [found._asdict() for found in model.answers(passage, question.text, top_k)]
            for passage in track(passages, "Dialogs", console=Console(stderr=True), transient=True)
            for question in passage.questions
        }
        write_json(draft / "qa.json", answers)
    path, sampled = out / "qa.json", " --predicted-only" if count else ""
    click.echo(f"Wrote answers to {len(answers):,} questions about {len(passages):,} dialogs to {path}.")
    click.echo(f"Next: scenetalk score qa --gold {question_file} --predictions {path}{sampled}")
