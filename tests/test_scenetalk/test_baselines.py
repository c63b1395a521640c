"""The baselines, from an export to `score`. The neural ones are tiny and start from random weights."""

import json
import os
import random
from dataclasses import replace
from importlib.util import find_spec
from itertools import cycle
from statistics import fmean

import pytest
from PIL import Image

from ontology.records import InputError
from scenetalk.baselines import folders, predictions, trees
from scenetalk.baselines.dialogs import Frame, read_dialogs
from scenetalk.baselines.flat import parse_state, plan_text, reply_text, request_text, state_text
from scenetalk.baselines.scenes import Scenes

FILE = "simmc2.1_dials_dstc11_{}.json"
NEURAL = ("gpt2", "mtn")
TRAINING = {"gpt2": ("--epochs", 60, "--learning-rate", 0.01), "mtn": ("--epochs", 70), "seeing": ("--epochs", 3)}
PAINTS = ("red", "green", "blue", "yellow", "purple")


@pytest.fixture(scope="module")
def export(run, small_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    run("export", small_corpus.path, folder, "--format", "simmc2.1")
    return folder


@pytest.fixture(scope="module")
def lesson(run, pictured_corpus, tmp_path_factory):
    """A few pictured dialogs, which a tiny model can learn in seconds."""
    folder = tmp_path_factory.mktemp("lesson")
    run("export", pictured_corpus.path, folder, "--format", "simmc2.1")
    dialogs = json.loads((folder / FILE.format("train")).read_text())["dialogue_data"]
    openings = [{**dialog, "dialogue": dialog["dialogue"][:4]} for dialog in dialogs if len(dialog["dialogue"]) > 3]

    def has_every_label(dialog):
        """A figure is 0 where the gold has nothing of its kind, and the commonest act is right if there is no other."""
        states = [turn["transcript_annotated"] for turn in dialog["dialogue"]]
        filled = all(any(state["act_attributes"][key] for state in states) for key in ("slot_values", "objects"))
        return filled and len({state["act"] for state in states}) > 2

    first, second, *_ = sorted(filter(has_every_label, openings), key=lambda dialog: len(json.dumps(dialog)))
    # By their ids, gpt2 learns some dialogs without their scenes. These are not among them.
    renumbered = [first | {"dialogue_idx": 0}, second | {"dialogue_idx": 1}]
    (folder / "lesson.json").write_text(json.dumps({"dialogue_data": renumbered}))
    return folder / "lesson.json"


@pytest.fixture(scope="module")
def pretrained(lesson, tmp_path_factory):
    """Stand-ins for the models on the hub."""
    if not (find_spec("torch") and find_spec("transformers")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the extra `baselines` is not installed")
    import torch
    import transformers
    from tokenizers import ByteLevelBPETokenizer

    torch.manual_seed(0)
    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp("pretrained")
    turns = [turn for dialog in read_dialogs(lesson) for turn in dialog.turns]
    texts = [request_text(t) + reply_text(t) + state_text(t.state) + plan_text(t.plan) for t in turns]
    pieces = ByteLevelBPETokenizer()
    words = (lesson.parent / "fashion_prefab_metadata_all.json").read_text().replace('"', " ")
    pieces.train_from_iterator([*texts, words], 1000, min_frequency=1, special_tokens=["<end>"], show_progress=False)
    pieces.save(str(folder / "pieces.json"))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(folder / "pieces.json"), eos_token="<end>")
    tokenizer.save_pretrained(folder / "gpt2")
    config = transformers.GPT2Config(
        vocab_size=len(tokenizer), n_embd=48, n_layer=2, n_head=2, bos_token_id=0, eos_token_id=0, initializer_range=0.2
    )
    transformers.GPT2LMHeadModel(config).save_pretrained(folder / "gpt2")
    encoder = transformers.ResNetConfig(embedding_size=4, hidden_sizes=[16], depths=[1], layer_type="basic")
    transformers.ResNetModel(encoder).save_pretrained(folder / "mtn")
    torch.manual_seed(0)  # again, as the size of the vocabulary decides how many numbers were drawn above
    transformers.ResNetModel(encoder).save_pretrained(folder / "seeing")
    return folder


@pytest.fixture(scope="module")
def trained(run, lesson, request, tmp_path_factory):
    """`trained(name)` is the folder of a model that has learned the lesson."""
    root = tmp_path_factory.mktemp("models")

    def folder_of(name):
        if not (root / name).exists():
            start = ("--pretrained", request.getfixturevalue("pretrained") / name) if name in TRAINING else ()
            run("baseline", "train", name, lesson, root / name, *start, *TRAINING.get(name, ()))
        return root / name

    return folder_of


def loaded(folder):
    return folders.load(folder, folders.read_card(folder), bfloat16=False)


def scores(run, task, gold, file, *options):
    return json.loads(run("score", task, "--gold", gold, "--predictions", file, "--json", *options).stdout)


def answers(model, dialog, scenes, task):
    """One for each turn."""
    entries = dict(predictions.predict(model, dialog, scenes, [task], {}))
    return entries["dst"]["dialogue"] if task == "state" else entries["response"]["predictions"]


def test_cheap_baselines_rank_as_expected_on_unseen_dialogs(run, export, tmp_path):
    test, candidates = export / FILE.format("devtest"), export / FILE.format("devtest_retrieval_candidates")
    found = {}
    for name in ("majority", "latest-mention", "text-only"):
        run("baseline", "train", name, export / FILE.format("train"), tmp_path / name)
        tasks = ("--task", "state", "--task", "response", "--task", "retrieval", "--candidates", candidates)
        printed = run("baseline", "predict", tmp_path / name, test, tmp_path / f"{name}-out", *tasks).stdout
        commands = [line.split()[1:] for line in printed.splitlines()[1:]]
        found[name] = {words[1]: json.loads(run(*words, "--json").stdout) for words in commands}
    majority, latest, text = found.values()
    assert set(majority) == {"disambiguation", "candidates", "coref", "dst", "response", "retrieval"}
    assert latest["coref"]["f1"] > majority["coref"]["f1"] + 0.1
    assert text["dst"]["act_f1"] > majority["dst"]["act_f1"] + 0.2
    assert text["dst"]["slot_f1"] > majority["dst"]["slot_f1"] + 0.2
    assert text["retrieval"]["mrr"] > majority["retrieval"]["mrr"] + 0.1


def test_text_only_follows_wishes_and_answers_to_what_matters(run, export, tmp_path):
    train = export / FILE.format("train")
    run("baseline", "train", "text-only", train, tmp_path)
    model, wishes, answered = loaded(tmp_path), [], []
    for dialog in read_dialogs(train):
        states, replies = model.states(dialog, Scenes(None)), model.responses(dialog, Scenes(None))
        for number, (turn, state) in enumerate(zip(dialog.turns, states, strict=True)):
            if "wish" in turn.state.slots:
                wishes.append(state.slots.get("wish") == turn.state.slots["wish"])
            if number and dialog.turns[number - 1].plan.act == "REQUEST:REFINE":
                answered.append((state.act, state.slots) == (turn.state.act, turn.state.slots))
                assert "?" in replies[number - 1]
    assert fmean(wishes) > 0.7
    assert fmean(answered) > 0.5


def test_text_only_gets_no_pair_of_twins(run, twinned, tmp_path):
    run("export", twinned.path, tmp_path / "out", "--format", "simmc2.1")
    gold = tmp_path / "out" / FILE.format("train")
    run("baseline", "train", "text-only", gold, tmp_path / "model")  # not even with the answers to learn from
    printed = run("baseline", "predict", tmp_path / "model", gold, tmp_path / "answers", "--dialogs", 30).stdout
    (command,) = (line.split()[1:] for line in printed.splitlines() if "score pairs" in line)
    assert json.loads(run(*command, "--json").stdout)["pair_accuracy"] == 0
    assert scores(run, "pairs", gold, gold)["pair_accuracy"] == 1
    dialogs = read_dialogs(gold)
    sampled = {dialog.id for dialog in predictions.sample(dialogs, 30)}
    assert all((twin.id in sampled) == (twin.twin_of in sampled) for twin in dialogs if twin.twin_of is not None)


@pytest.mark.parametrize("name", NEURAL)
def test_a_tiny_network_learns(name, run, trained, lesson, tmp_path):
    found = {}
    for each in (name, "majority"):
        run("baseline", "predict", trained(each), lesson, tmp_path / each)
        found[each] = scores(run, "dst", lesson, tmp_path / each / "dst.json")
        found[each] |= scores(run, "response", lesson, tmp_path / each / "response.json")
    for figure in ("act_f1", "slot_f1", "object_f1", "bleu"):
        assert found[name][figure] > max(0.6, found["majority"][figure]), figure


@pytest.mark.parametrize("name", NEURAL)
def test_a_learned_reply_ranks_first_however_candidates_are_grouped(name, trained, lesson):
    model, scenes, dialogs = loaded(trained(name)), Scenes(lesson.parent), read_dialogs(lesson)
    replies = [dialogs[0].turns[-1].reply, *(turn.reply for turn in dialogs[1].turns)]
    together = model.rank(dialogs[0], scenes, replies)
    assert max(together) == together[0]
    assert together == pytest.approx([model.rank(dialogs[0], scenes, [reply])[0] for reply in replies], abs=1e-3)


@pytest.mark.parametrize("name", ["latest-mention", "text-only", "seeing", *NEURAL])
def test_no_answer_depends_on_later_turns_or_on_its_own_gold(name, trained, lesson):
    model, scenes = loaded(trained(name)), Scenes(lesson.parent)
    dialog, *_, other = read_dialogs(lesson)
    expected = {task: answers(model, dialog, scenes, task) for task in ("state", "response")}
    for number, turn in enumerate(dialog.turns):
        past = tuple(replace(earlier, state=None, plan=None) for earlier in dialog.turns[:number])
        later = tuple(replace(each, id=number + 1 + each.id) for each in other.turns[:2])
        for task, plan in (("state", other.turns[0].plan), ("response", turn.plan)):
            falsified = replace(turn, state=other.turns[0].state, plan=plan, reply="No.", shown=(77,))
            found = answers(model, replace(dialog, turns=(*past, falsified, *later)), scenes, task)
            assert found[-3] == expected[task][number]


def test_a_model_is_handed_no_label_that_its_task_forbids(lesson):
    handed = {}

    class Spy:
        def states(self, dialog, scenes):
            handed["state"] = dialog.turns
            return [Frame()] * len(dialog.turns)

        def responses(self, dialog, scenes):
            handed["response"] = dialog.turns
            return [""] * len(dialog.turns)

        def rank(self, dialog, scenes, candidates):
            handed["retrieval"] = dialog.turns
            return [0.0]

    dialog = read_dialogs(lesson)[0]
    list(predictions.predict(Spy(), dialog, Scenes(None), ["state", "response", "retrieval"], {dialog.id: {1: ["a"]}}))
    assert not any(turn.state for turns in handed.values() for turn in turns)
    assert not any(turn.plan for turn in handed["state"])
    assert [turn.reply for turn in handed["retrieval"]] == [dialog.turns[0].reply, None]


def test_gpt2_scores_a_branch_as_it_would_the_plain_sequence(trained, lesson):
    """In training a dialog's answers share one sequence, so a wrong mask would show one of them the gold of another."""
    import torch

    from scenetalk.baselines.gpt2 import Branch

    model = loaded(trained("gpt2"))
    trunk, branches = list(range(10, 40)), [Branch(12, [5, 6], [7, 8, 9]), Branch(25, [3], [50, 51])]
    for branch, losses in zip(branches, model._losses(trunk, branches), strict=True):
        tokens = torch.tensor([trunk[: branch.fork] + branch.prompt + branch.answer], device=losses.device)
        logits = model.network(tokens).logits[0, -len(branch.answer) - 1 : -1]
        plain = torch.nn.functional.cross_entropy(logits, tokens[0, -len(branch.answer) :], reduction="none")
        assert losses.tolist() == pytest.approx(plain.tolist(), abs=1e-3)


def test_mtn_looks_at_the_picture(trained, lesson, tmp_path):
    dialog, scenes = read_dialogs(lesson)[0], Scenes(lesson.parent)
    (tmp_path / "public").symlink_to(lesson.parent / "public")
    (tmp_path / "images").mkdir()
    for picture in (lesson.parent / "images").iterdir():
        with Image.open(picture) as image:
            Image.new("RGB", image.size, "red").save(tmp_path / "images" / picture.name)
    model = loaded(trained("mtn"))
    assert model.rank(dialog, scenes, ["Yes."]) != model.rank(dialog, Scenes(tmp_path), ["Yes."])


def painted_shop(folder, scenes):
    """Rows of painted squares, two of each row alike, and no catalog. Neither an id nor a box tells a colour."""
    chance, dialogs = random.Random(folder.name), []
    for name in ("public", "images"):
        (folder / name).mkdir(parents=True)

    def turn(words, ids, candidates=()):
        label = {"act": "ASK:GET", "act_attributes": {"objects": ids}, "disambiguation_label": int(bool(candidates))}
        return {
            "transcript": f"How much is {words}?",
            "transcript_annotated": label | {"disambiguation_candidates": candidates},
            "system_transcript": "Which one?" if candidates else "Ten dollars.",
            "system_transcript_annotated": {
                "act": "REQUEST:DISAMBIGUATE" if candidates else "INFORM:GET",
                "act_attributes": {"objects": ids},
            },
        }

    # Each paint is the doubled one equally often, or its name alone would hint that a request is ambiguous.
    for shop, twice in zip(range(scenes), cycle(PAINTS)):
        scene, once = f"shop{shop}", [paint for paint in PAINTS if paint != twice]
        row = list(zip(chance.sample(range(50), 6), chance.sample([twice, twice, *once], 6), strict=True))
        picture, objects = Image.new("RGB", (240, 100), "grey"), []
        for place, (id_, paint) in enumerate(row):
            left, top = 40 * place + chance.randrange(16), chance.randrange(76)
            picture.paste(paint, (left, top, left + 24, top + 24))
            objects.append({"prefab_path": "square", "index": id_, "bbox": [left, top, 24, 24]})
        picture.save(folder / "images" / f"{scene}.png")
        (folder / "public" / f"{scene}_scene.json").write_text(json.dumps({"scenes": [{"objects": objects}]}))
        alike = [id_ for id_, paint in row if paint == twice]
        for number, (id_, paint) in enumerate(each for each in row if each[1] != twice):
            turns = [turn(f"the {paint} one", [id_]), turn("it", [id_]), turn(f"the {twice} one", [], alike)]
            turns.append(turn(f"the {('left', 'right')[number % 2]} one", [alike[number % 2]]))
            turns = [each | {"turn_idx": index} for index, each in enumerate(turns)]
            dialogs.append(
                {"dialogue": turns, "dialogue_idx": len(dialogs), "domain": "paint", "scene_ids": {"0": scene}}
            )
    (folder / "dialogs.json").write_text(json.dumps({"dialogue_data": dialogs}))
    return folder / "dialogs.json"


def test_seeing_learns_from_pixels_what_holds_in_unseen_scenes(run, pretrained, tmp_path):
    train, test, model = painted_shop(tmp_path / "train", 50), painted_shop(tmp_path / "test", 10), tmp_path / "model"
    run("baseline", "train", "seeing", train, model, "--pretrained", pretrained / "seeing", "--epochs", 8)
    run("baseline", "predict", model, test, tmp_path / "right")
    run("baseline", "predict", model, test, tmp_path / "wrong", "--control", "wrong-picture")
    right, wrong = (scores(run, "coref", test, tmp_path / name / "dst.json")["f1"] for name in ("right", "wrong"))
    assert right > 0.9
    assert 0.3 < wrong < 0.7  # a third of the turns say "it", which needs no picture
    assert scores(run, "candidates", test, tmp_path / "right/candidates.json")["f1"] > 0.8


def test_a_wrong_picture_is_never_that_of_the_same_camera(tmp_path):
    first, *_, last = read_dialogs(painted_shop(tmp_path, 2))
    (tmp_path / "public/twin_scene.json").symlink_to(tmp_path / "public/shop0_scene.json")
    twin = replace(first, turns=tuple(replace(turn, scene="twin") for turn in first.turns))
    scenes = Scenes(tmp_path)
    scenes.swap_pictures([first, twin, last])
    assert scenes.picture("shop0").stem == scenes.picture("twin").stem == "shop1"
    with pytest.raises(InputError, match="no other view of its domain"):
        Scenes(tmp_path).swap_pictures([first, twin, replace(last, domain="other")])


def test_an_interrupted_run_ends_with_the_weights_of_an_unbroken_one(run, pretrained, lesson, tmp_path, monkeypatch):
    import torch

    from scenetalk.baselines import mtn, training

    def train(folder, *options, status=0):
        start = ("--pretrained", pretrained / "mtn", "--epochs", 5)
        return run("baseline", "train", "mtn", lesson, tmp_path / folder, *start, *options, status=status).output

    def loss_until_saved(model, examples, loss=mtn.Mtn.loss):
        if (tmp_path / "broken/checkpoint.pt").exists():
            raise KeyboardInterrupt
        return loss(model, examples)

    train("whole")
    with monkeypatch.context() as patch:
        patch.setattr(training, "CHECKPOINT_SECONDS", 0)
        patch.setattr(mtn.Mtn, "loss", loss_until_saved)
        train("broken", status=1)
    assert "another seed" in train("broken", "--seed", 1, status=1)
    assert "Resuming after step 1." in train("broken")
    whole, broken = (torch.load(tmp_path / name / "checkpoint.pt")["network"] for name in ("whole", "broken"))
    torch.testing.assert_close(whole, broken)


def test_a_long_dialog_is_read_in_pieces_that_fit(lesson):
    dialog = read_dialogs(lesson)[0]
    long = replace(dialog, turns=dialog.turns * 10)
    pieces = list(trees.trunks(long, Scenes(lesson.parent), lambda text: list(text.encode())))
    assert len(pieces) > 1
    assert max(len(piece.tokens) for piece in pieces) <= trees.MAX_TRUNK
    assert tuple(turn for piece in pieces for turn, _ in piece.forks) == long.turns


def test_every_state_survives_being_written_as_text(export):
    for dialog in read_dialogs(export / FILE.format("train")):
        for turn in dialog.turns:
            slots = {slot: value if isinstance(value, list) else str(value) for slot, value in turn.state.slots.items()}
            assert parse_state(state_text(turn.state)) == replace(turn.state, slots=slots)


def test_a_masked_test_gets_every_state_and_its_last_replies(run, trained, export, tmp_path):
    candidates = export / FILE.format("teststd_retrieval_candidates_public")
    tasks = ("--task", "state", "--task", "response", "--task", "retrieval", "--candidates", candidates)
    run("baseline", "predict", trained("text-only"), export / FILE.format("teststd_public"), tmp_path, *tasks)
    for name, key in (("response", "predictions"), ("retrieval", "candidate_scores")):
        assert {len(entry[key]) for entry in json.loads((tmp_path / f"{name}.json").read_text())} == {1}
    assert scores(run, "dst", export / FILE.format("teststd_private"), tmp_path / "dst.json")["notes"] == []


def test_the_real_dev_file_is_predicted_for(run, trained, shared, tmp_path):
    real = shared / "data/simmc/simmc2_dials_dstc10_dev.json"
    run("baseline", "predict", trained("text-only"), real, tmp_path, "--task", "state")
    assert scores(run, "dst", real, tmp_path / "dst.json")["turns"] == 3494


def test_bad_input_is_refused_in_one_line(run, export, trained, tmp_path):
    train, model = export / FILE.format("train"), tmp_path / "model"
    for arguments, remedy in [
        (("train", "majority", export, model), "name a dialog file"),
        (("train", "majority", export / "fashion_prefab_metadata_all.json", model), "name a SIMMC dialog file"),
        (("train", "majority", export / FILE.format("teststd_public"), model), "not masked"),
        (("train", "majority", train, export), "new or empty folder"),
        (("train", "majority", train, model, "--minutes", 1), "goes with seeing, gpt2 and mtn"),
        (("train", "seeing", train, model, "--no-scenes"), "leave out --no-scenes"),
        (("predict", trained("text-only"), train, model, "--control", "wrong-picture"), "goes with seeing and mtn"),
        (("predict", export, train, model), "that `baseline train` wrote"),
        (("predict", export, train, model, "--task", "retrieval"), "give both or neither"),
    ]:
        (line,) = run("baseline", *arguments, status=1).output.splitlines()
        assert remedy in line
    assert not model.exists()
