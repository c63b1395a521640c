"""A baseline that finds objects by their pixels. It learns looks from the talk alone, and never opens a catalog."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.nn.utils.rnn import pad_sequence

from ontology.records import InputError, Record
from scenetalk.baselines import text_only
from scenetalk.baselines.crops import PLACE_NUMBERS, CropFeatures
from scenetalk.baselines.dialogs import Dialog, Frame, Turn
from scenetalk.baselines.model import Card, Run, saving
from scenetalk.baselines.scenes import Scenes
from scenetalk.baselines.seeing_network import MENTIONS, PAD, RULED_OUT, Batch, Guess, Network
from scenetalk.baselines.sights import RELATIONS, Sight, sight_of
from scenetalk.baselines.training import device, fit, load_weights, seed_torch
from scenetalk.corpus.files import atomic_write
from scenetalk.formats.simmc.files import read_record

VOCABULARY = "vocabulary.json"
MARKS = ("<pad>", "<unknown>", "<request>", "<answer>", "<offer>")
UNKNOWN, REQUEST, ANSWER, OFFER = 1, 2, 3, 4
MAX_WORDS = 48  # of an utterance, counted from its end
CANDIDATE_SHARE = 0.2  # of the likeliest object's probability


class Vocabulary(Record):
    numbers: dict[str, int]

    def encode(self, text: str) -> list[int]:
        return [self.numbers.get(word, UNKNOWN) for word in text_only.words_of(text)[-MAX_WORDS:]]


@dataclass(frozen=True)
class Example:
    words: list[int]
    sight: Sight
    past: Tensor
    label: Frame = field(default_factory=Frame)


class Seeing:
    """Acts, slots and replies are those of `text-only`."""

    def __init__(self, vocabulary: Vocabulary, crops: CropFeatures, text: text_only.TextOnly) -> None:
        self.vocabulary, self.crops, self.text = vocabulary, crops, text
        self.responses, self.rank = text.responses, text.rank
        self.network: Network = Network(len(vocabulary.numbers), crops.width - PLACE_NUMBERS).to(device()).eval()
        self._sights: dict[tuple[Scenes, str], Sight] = {}

    @torch.no_grad()
    def states(self, dialog: Dialog, scenes: Scenes) -> list[Frame]:
        states = self.text.states(dialog, scenes)
        if requests := dict(self._requests(dialog, scenes)):
            guesses = zip(*self.network(_batch(list(requests.values()))), strict=True)
            for (number, example), guess in zip(requests.items(), guesses, strict=True):
                states[number] = _pointed(states[number], Guess(*guess), example.sight.ids)
        return states

    def lessons(self, dialog: Dialog, scenes: Scenes) -> Iterator[Example]:
        """The shopper's turns, and the assistant's offers, which describe new objects in the same way."""
        for number, example in self._requests(dialog, scenes):
            turn = dialog.turns[number]
            state = turn.state or Frame()
            yield replace(example, label=state)
            if turn.shown and not state.objects:
                words = [OFFER, *self.vocabulary.encode(turn.reply or "")]
                yield replace(example, words=words, label=Frame(objects=turn.shown))

    def loss(self, examples: list[Example]) -> Tensor:
        guess: Guess = self.network(_batch(examples))
        wanted, taken = torch.zeros(guess.objects.shape), torch.zeros(guess.objects.shape)
        for row, example in enumerate(examples):
            for mention, places in enumerate(_targets(example)):
                wanted[row, mention, places] = 1 / len(places)
                taken[row, mention + 1 :, places] = RULED_OUT
        pointing = -(wanted.to(device()) * (guess.objects + taken.to(device())).log_softmax(dim=-1)).sum()
        labels = [example.label for example in examples]
        counts = [min(len(label.objects) + bool(label.candidates), MENTIONS) for label in labels]
        unclear, known = torch.tensor([(bool(x.ambiguous), x.ambiguous is not None) for x in labels]).float().T
        return (
            pointing / len(examples)
            + cross_entropy(guess.how_many, torch.tensor(counts, device=device()))
            + binary_cross_entropy_with_logits(guess.ambiguous, unclear.to(device()), known.to(device()))
        )

    def _requests(self, dialog: Dialog, scenes: Scenes) -> Iterator[tuple[int, Example]]:
        """For the turns whose scene has objects. An answer to a question is read after the request that raised it."""
        asked: list[int] = []
        for number, turn in enumerate(dialog.turns):
            words = self.vocabulary.encode(turn.request)
            if scenes.objects(turn.scene):
                if (scenes, turn.scene) not in self._sights:
                    self._sights[scenes, turn.scene] = sight_of(scenes, turn.scene, self.crops)
                sight = self._sights[scenes, turn.scene]
                past = _past(dialog.turns[:number], sight.ids)
                yield number, Example([*asked, ANSWER if asked else REQUEST, *words], sight, past)
            asked = [REQUEST, *words] if "?" in (turn.reply or "") and not turn.shown else []


def train(dialogs: Sequence[Dialog], scenes: Scenes, run: Run) -> None:
    turns = [turn for dialog in dialogs for turn in dialog.turns]
    if not any(scenes.objects(turn.scene) for turn in turns):
        raise InputError(f"{run.dialog_file}: none of its scenes has an object; for words alone, train text-only")
    counts = Counter(word for turn in turns for word in text_only.words_of(f"{turn.request} {turn.reply}"))
    words = [*MARKS, *(word for word, count in counts.items() if count > 1)]  # the rest teach it the unknown word
    vocabulary = Vocabulary(numbers={word: number for number, word in enumerate(words)})
    with saving(run.folder) as draft:
        atomic_write(draft / VOCABULARY, vocabulary.model_dump_json().encode())
    crops = CropFeatures(run.pretrained, run.bfloat16, run.folder / "features")
    seed_torch(run.seed, "first weights")
    model = Seeing(vocabulary, crops, text_only.load(run.folder))
    run.say("Encoding the objects in the pictures.")
    examples = [example for dialog in dialogs for example in model.lessons(dialog, scenes)]
    fit(model.network, examples, model.loss, run, batch=32, default_rate=5e-3)


def load(folder: Path, card: Card, bfloat16: bool) -> Seeing:
    vocabulary = read_record(Vocabulary, folder / VOCABULARY)
    model = Seeing(vocabulary, CropFeatures(card.pretrained, bfloat16, None), text_only.load(folder))
    load_weights(model.network, folder)
    return model


def _past(earlier: Sequence[Turn], ids: list[int]) -> Tensor:
    """For each object: its place in the latest reply with objects and in the latest with new ones, and its age."""
    latest: tuple[int, ...] = ()
    newest: tuple[int, ...] = ()
    ages: dict[int, int] = {}
    for number, turn in enumerate(earlier):
        latest = turn.shown or latest
        newest = tuple(id_ for id_ in turn.shown if id_ not in ages) or newest
        ages |= dict.fromkeys(turn.shown, len(earlier) - number)

    def numbers(id_: int) -> list[float]:
        places = [group[place : place + 1] == (id_,) for group in (latest, newest) for place in range(3)]
        age = ages.get(id_, 0)
        return [*places, id_ in latest, latest == (id_,), id_ in newest, age > 0, age == 1, age and 1 / age]

    return torch.tensor([numbers(id_) for id_ in ids], dtype=torch.float32)


def _batch(examples: Sequence[Example]) -> Batch:
    sights = [example.sight for example in examples]
    most = max(len(sight.ids) for sight in sights)
    relations = torch.zeros(len(sights), most, most, RELATIONS)
    for row, sight in zip(relations, sights, strict=True):
        row[: len(sight.ids), : len(sight.ids)] = sight.relations
    rows = (
        [torch.tensor(example.words) for example in examples],
        [torch.ones(len(sight.ids), dtype=torch.bool) for sight in sights],
        [sight.shapes for sight in sights],
        [sight.colours for sight in sights],
        [sight.boxes for sight in sights],
        [example.past for example in examples],
    )
    padded = [pad_sequence(each, batch_first=True, padding_value=PAD) for each in rows]
    return Batch._make(tensor.to(device()) for tensor in (*padded, relations))


def _targets(example: Example) -> list[list[int]]:
    """The rows that each mention may mean. Labels do not say which of several mentions is the ambiguous one."""
    label, ids = example.label, example.sight.ids
    if label.candidates:
        groups = [] if label.objects else [label.candidates]
    else:
        groups = [(id_,) for id_ in dict.fromkeys(label.objects)]
    return [rows for group in groups if (rows := [ids.index(id_) for id_ in group if id_ in ids])][:MENTIONS]


def _pointed(state: Frame, guess: Guess, ids: list[int]) -> Frame:
    """Each mention takes its likeliest free object. If one is ambiguous, it is the least sure of them."""
    free, chances = guess.objects[:, : len(ids)].clone(), []
    for mention in range(min(int(guess.how_many.argmax()), len(ids))):
        chances.append(free[mention].softmax(dim=0))
        free[:, chances[-1].argmax()] = RULED_OUT
    candidates: tuple[int, ...] = ()
    if chances and guess.ambiguous > 0:
        unsure = chances.pop(min(range(len(chances)), key=lambda mention: float(chances[mention].max())))
        likely = max(2, int((unsure >= CANDIDATE_SHARE * unsure.max()).sum()))
        candidates = tuple(ids[row] for row in unsure.argsort(descending=True)[:likely].tolist())
    objects = tuple(ids[int(chance.argmax())] for chance in chances)
    return replace(state, objects=objects, ambiguous=bool(candidates), candidates=candidates)
