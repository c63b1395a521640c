"""Rewards for answers, fresh examples and the live shop, first alone and then in TRL's own GRPOTrainer."""

import json
import runpy
import shutil
import sys
from itertools import islice

import numpy as np
import pytest
from folders import ROOT
from safetensors.numpy import load_file
from tiny_vision import END

from ontology.dialog import Dialog
from scenetalk import InputError, ShopEnv
from scenetalk.play.assistants import RuleAssistant
from scenetalk.play.results import play
from scenetalk.rewards import Rewards, fresh_examples, live_shop

TASKS = ("coref", "disambiguation", "dst", "response", "point", "box")


@pytest.fixture(scope="module")
def rows(run, pictured_corpus, tiny_vision, tmp_path_factory):
    from datasets import load_dataset

    out = tmp_path_factory.mktemp("rewarded")
    run("export", pictured_corpus.path, out / "trl", "--format", "trl", *(f"--task={task}" for task in TASKS))
    return list(load_dataset(str(out / "trl"), cache_dir=out / "cache")["train"].remove_columns("images"))


@pytest.fixture(scope="module")
def rewards(pictured_corpus):
    return Rewards(pictured_corpus.path)


def target(row):
    return row["completion"][0]["content"][0]["text"]


def called(function, rows, texts):
    """As TRL calls it, which leaves the column `completion` out."""
    columns = {name: [row[name] for row in rows] for name in rows[0] if name not in ("prompt", "completion")}
    completions = [[{"role": "assistant", "content": text}] for text in texts]
    return function(prompts=[row["prompt"] for row in rows], completions=completions, trainer_state=None, **columns)


def test_every_target_of_an_export_earns_the_full_reward_and_silence_none(rows, rewards):
    some = [row for task in TASKS for row in [row for row in rows if row["task"] == task][:8]]
    texts = [f"Let me look at image 1.\nAnswer: {target(row)}" for row in some]
    assert called(rewards.correct, some, texts) == [None if row["task"] == "response" else 1 for row in some]
    assert called(rewards.overlap, some, texts) == [1] * len(some)
    assert set(called(rewards.readable, some, texts)) == {1}
    for function in (rewards.correct, rewards.overlap, rewards.readable):
        assert not any(called(function, some, [""] * len(some)))


def test_a_part_of_the_answer_earns_a_part_and_pointing_at_everything_little(rows, rewards):
    row = next(row for row in rows if row["task"] == "coref" and target(row).count(",") == 1)
    texts = [target(row).partition(",")[0], ", ".join(map(str, range(198))), "none"]
    assert called(rewards.overlap, [row] * 3, texts) == pytest.approx([2 / 3, 0.02, 0])
    assert called(rewards.correct, [row] * 3, texts) == [0, 0, 0]
    row = next(row for row in rows if row["task"] == "dst" and json.loads(target(row))["objects"])
    assert 0 < called(rewards.overlap, [row], [json.dumps(json.loads(target(row)) | {"objects": []})])[0] < 1


def test_a_response_with_a_wrong_price_earns_nothing_however_close_its_words(rows, rewards, pictured_corpus):
    turns = {
        (dialog.id, number): turn for dialog in pictured_corpus.dialogs() for number, turn in enumerate(dialog.turns)
    }

    def tells_a_price(row):
        return any(
            one.slot == "price" and one.objects for one in turns[row["dialog_id"], row["turn_id"]].assistant.values
        )

    row = next(row for row in rows if row["task"] == "response" and tells_a_price(row))
    wordy, wrong = called(rewards.overlap, [row] * 2, [f"Well, {target(row)}", target(row).replace("$", "$1", 1)])
    assert (wordy > 0.5, wrong) == (True, 0)


def test_rows_that_cannot_be_graded_are_refused(rows, rewards, small_corpus):
    with pytest.raises(InputError, match="is not the one in the row"):
        called(Rewards(small_corpus.path).correct, rows[:20], ["none"] * 20)
    with pytest.raises(InputError, match="train in `live_shop`"):
        called(rewards.correct, [rows[0] | {"task": "conversation"}], ["none"])
    with pytest.raises(InputError, match="no column task"):
        rewards.correct(completions=["none"])


@pytest.mark.parametrize("level", [1, 3])
def test_fresh_examples_are_new_at_their_level_and_the_same_for_a_seed(pictured_corpus, tiny_vision, rewards, level):
    def some(count, **options):
        return list(islice(fresh_examples(pictured_corpus.path, ["coref", "point"], level=level, **options), count))

    own = some(6)
    dialogs = [Dialog.model_validate_json(row["dialog"]) for row in own]
    assert {dialog.turns[row["turn_id"]].level for dialog, row in zip(dialogs, own, strict=True)} == {level}
    assert len({dialog.turns[0].user.text for dialog in (*dialogs, *pictured_corpus.dialogs())}) == 6 + 12
    assert [row["task"] for row in own] == ["coref", "point"] * 3
    assert all(len(row["images"]) == json.dumps(row["prompt"]).count('"image"') > 0 for row in own)
    assert called(rewards.correct, own, map(target, own)) == [1] * 6
    assert some(1)[0]["prompt"] == own[0]["prompt"] != some(1, seed=1)[0]["prompt"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tasks": "pairs"}, "name some of"),
        ({"level": 5}, "from 0 to 4"),
        ({"split": "test"}, "name one of"),
        ({"tasks": "point"}, "need pictures"),
        ({"dialog": {"carless": 1}}, "unknown key"),
    ],
)
def test_a_stream_that_cannot_be_is_refused_at_once(small_corpus, tiny_vision, options, message):
    with pytest.raises(InputError, match=message):
        fresh_examples(small_corpus.path, **options)


def test_the_live_shop_pays_an_episodes_return_and_nothing_for_stopping_early(small_corpus):
    env, factory = ShopEnv(small_corpus, split="train", meanings=True), live_shop(small_corpus.path)
    (episode,) = play(env, RuleAssistant(env), [3])
    whole, early = factory(), factory()
    for shop in (whole, early):
        assert shop.reset(seed=3, prompt=[]).endswith(f"Shopper: {episode.turns[0].user.text}")
    assert "only the picture shows" in whole.search({"color": "red"})
    early.reply(**episode.turns[0].reply.model_dump())
    heard = [whole.reply(**turn.reply.model_dump()) for turn in episode.turns]
    assert all(turn.user.text in text for turn, text in zip(episode.turns[1:], heard, strict=False))
    assert "has left" in heard[-1] and "has left" in whole.reply("INFORM:GET")
    assert whole.get_reward() == whole.get_reward() == sum(turn.reward for turn in episode.turns)
    assert early.get_reward() == episode.turns[0].reward - 40
    with pytest.raises(InputError, match="shop_episodes"):
        whole.reset(prompt=[])


def call(name, **arguments):
    return f"<tool_call>{json.dumps({'name': name, 'arguments': arguments})}</tool_call>"


def saying_only(phrases, tiny_vision, folder):
    """Each phrase is one token, so that a random model's tries are readable and differ in reward."""
    from transformers import AutoModelForImageTextToText, AutoProcessor

    processor, model = (kind.from_pretrained(tiny_vision) for kind in (AutoProcessor, AutoModelForImageTextToText))
    tokenizer = processor.tokenizer
    tokenizer.add_tokens(phrases)
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    # Every token's first feature outweighs the rest, and only these tokens follow from it.
    model.get_input_embeddings().weight.data[:, 0] = 1
    model.lm_head.weight.data[tokenizer.convert_tokens_to_ids([*phrases, END]), 0] = 5
    calls = {"open": "<tool_call>", "close": "</tool_call>", "repeats": True, "content": "json"}
    calls["transform"] = {"type": "function", "function": "{content}"}
    fields = {"tool_calls": calls, "content": {"close": END, "content": "text"}}
    tokenizer.response_template = {"defaults": {"role": "assistant"}, "start_anchor": "assistant:", "fields": fields}
    shutil.copytree(tiny_vision, folder)
    processor.save_pretrained(folder)
    model.save_pretrained(folder)
    return folder


@pytest.mark.parametrize("source", ["fresh", "export", "live"])
def test_grpo_takes_steps(run, pictured_corpus, tiny_vision, monkeypatch, tmp_path, source):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    if source == "export":
        run("export", pictured_corpus.path, tmp_path / "trl", "--format", "trl", "--task", "disambiguation")
    answers = ["Answer: yes", "Answer: no"]
    calls = [call("reply", act="REQUEST:DISAMBIGUATE", text="Which?"), call("search", wanted={"price": "cheap"})]
    phrases, options = {
        "fresh": (answers, ["--task", "disambiguation", "--level", 1, "--max-tokens", 1]),
        "export": (answers, ["--export", tmp_path / "trl", "--max-tokens", 1]),
        "live": (calls, ["--live", "--max-tokens", 400]),
    }[source]
    model, out = saying_only(phrases, tiny_vision, tmp_path / "model"), tmp_path / "tuned"
    arguments = [
        pictured_corpus.path,
        out,
        "--model",
        model,
        "--steps",
        2,
        "--group",
        4 if source == "live" else 6,
        *options,
    ]
    monkeypatch.setattr(sys, "argv", ["train_grpo.py", *map(str, arguments)])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path(str(ROOT / "examples/train_grpo.py"), run_name="__main__")
    steps = [step for step in json.loads((out / "trainer_state.json").read_text())["log_history"] if "reward" in step]
    assert len(steps) == 2
    assert any(step["reward_std"] > 0 and step["grad_norm"] > 0 for step in steps)
    before, after = (load_file(folder / "model.safetensors") for folder in (model, out))
    assert any(not np.array_equal(before[name], after[name]) for name in before)
    if source == "live":
        assert all(step["tools/call_frequency"] > 0 == step["tools/failure_frequency"] for step in steps)
        assert max(step["reward"] for step in steps) > -40
