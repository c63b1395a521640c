"""Training a baseline into a folder, and loading it from there. Only the neural ones import PyTorch."""

from importlib.util import find_spec
from pathlib import Path

from ontology.records import InputError
from scenetalk.baselines import majority, text_only
from scenetalk.baselines.dialogs import read_dialogs
from scenetalk.baselines.model import CARD, CHECKPOINT, Baseline, Card, Run, saving
from scenetalk.baselines.scenes import Scenes
from scenetalk.corpus.files import atomic_write, file_hash
from scenetalk.formats.simmc.files import read_record

PICTURED = ("seeing", "mtn")
PRETRAINED = {
    "seeing": "facebook/dinov2-small",
    "gpt2": "distilbert/distilgpt2",
    "mtn": "facebook/dinov2-small",
    "reader": "distilbert/distilbert-base-cased-distilled-squad",
}


def train(run: Run) -> None:
    if run.name == "seeing" and not run.scenes:
        raise InputError("seeing learns from pictures; leave out --no-scenes, or train text-only")
    require_packages(run.name)
    dialogs = read_dialogs(run.dialog_file)
    if not all(turn.state and turn.plan and turn.reply for dialog in dialogs for turn in dialog.turns):
        raise InputError(f"{run.dialog_file}: has turns without labels or replies; train on a file that is not masked")
    card = Card(
        name=run.name,
        training_file_hash=file_hash(run.dialog_file),
        scenes=run.scenes,
        seed=run.seed,
        pretrained=run.pretrained,
    )
    _claim(run.folder, card)
    scenes = Scenes(run.dialog_file.parent if run.scenes else None)
    if run.name == "gpt2":
        from scenetalk.baselines import gpt2

        gpt2.train(dialogs, scenes, run)
    elif run.name == "mtn":
        from scenetalk.baselines import mtn

        mtn.train(dialogs, scenes, run)
    else:
        with saving(run.folder) as draft:
            majority.train(dialogs, draft)
            if run.name in ("text-only", "seeing"):  # each falls back on the one before
                text_only.train(dialogs, draft, run.seed)
        if run.name == "seeing":
            from scenetalk.baselines import seeing

            seeing.train(dialogs, scenes, run)


def read_card(folder: Path) -> Card:
    if not (folder / CARD).is_file():
        raise InputError(f"{folder}: has no {CARD}; name a folder that `baseline train` wrote")
    return read_record(Card, folder / CARD)


def load(folder: Path, card: Card, bfloat16: bool) -> Baseline:
    require_packages(card.name)
    if card.name == "gpt2":
        from scenetalk.baselines import gpt2

        return gpt2.load(folder, bfloat16)
    if card.name == "mtn":
        from scenetalk.baselines import mtn

        return mtn.load(folder, card, bfloat16)
    if card.name == "seeing":
        from scenetalk.baselines import seeing

        return seeing.load(folder, card, bfloat16)
    if card.name == "text-only":
        return text_only.load(folder)
    return majority.load(folder, latest_mention=card.name == "latest-mention")


def require_packages(name: str) -> None:
    if name in PRETRAINED and not (find_spec("torch") and find_spec("transformers")):
        raise InputError(f"{name} needs PyTorch and Transformers; install the extra with: pip install '.[baselines]'")


def _claim(folder: Path, card: Card) -> None:
    with saving(folder, f"baseline {card.name}") as draft:
        if (folder / CHECKPOINT).is_file():
            earlier = read_record(Card, folder / CARD)
            if changed := [key for key, value in card if getattr(earlier, key) != value]:
                raise InputError(
                    f"{folder}: was trained with another {changed[0].replace('_', ' ')}; name a new folder"
                )
        atomic_write(draft / CARD, card.model_dump_json(indent=2).encode())
