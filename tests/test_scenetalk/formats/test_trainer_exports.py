"""The exports for trainers: chat, TRL and LLaMA-Factory."""

import json
import shutil
from collections import Counter
from itertools import pairwise
from typing import get_args

import numpy as np
import pytest
from PIL import Image

import scenetalk
from ontology.acts import Intent
from scenetalk.evaluation.benchmark.exam import Exam, Question, Setup
from scenetalk.evaluation.benchmark.grading import grade
from scenetalk.formats import llama_factory
from scenetalk.formats.prompts import Prompter
from scenetalk.formats.prompts.conversations import conversation
from scenetalk.formats.prompts.faults import Fault, rejected_reply
from scenetalk.formats.prompts.instructions import TOOLS
from scenetalk.model_server import Reply
from scenetalk.play.catalog import Catalog
from simulator import Appearance, CatalogStatistics, CommonGround
from simulator.language import language_of
from simulator.perception.views import PerceivedView
from simulator.settings import DEFAULT_TRANSITIONS

MIXED = ("--task", "coref", "--task", "box", "--task", "conversation")


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def words(message):
    return "".join(part.get("text", "<image>") for part in message["content"])


@pytest.fixture
def datasets(tiny_vision, monkeypatch, tmp_path):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    return datasets


@pytest.fixture(scope="module")
def tricky(tmp_path_factory):
    """With twins and noise, and no pictures."""
    scene = {"cameras": 2, "width": 480, "height": 270}
    settings = {"domains": ["fashion"], "scenes": 1, "dialogs": 30, "images": False, "scene": scene}
    # Only after a purchase does a shopper ask for the same brand, which is rare by default.
    dialog = {"noise": 0.1, "transitions": DEFAULT_TRANSITIONS | {"add_to_cart": {"similar": 9, "end": 1}}}
    return scenetalk.generate(tmp_path_factory.mktemp("tricky") / "c", twins=0.3, dialog=dialog, **settings)


@pytest.mark.parametrize("file_format", ["chat", "trl"])
def test_the_printed_step_works_from_any_folder_and_the_loss_is_on_the_answer(
    run, pictured_corpus, datasets, tiny_vision, monkeypatch, tmp_path, file_format
):
    from trl import SFTConfig, SFTTrainer

    monkeypatch.chdir(tmp_path)
    step = run("export", pictured_corpus.path, "my 'data'", "--format", file_format, *MIXED).stdout.split("Next: ")[1]
    monkeypatch.chdir(tiny_vision)
    examples = eval(step, {"datasets": datasets, "scenetalk": scenetalk})["train"]
    config = SFTConfig(tmp_path / "model", max_length=None, bf16=False)
    trainer = SFTTrainer(str(tiny_vision), config, train_dataset=examples)
    kinds = zip(examples["task"], examples["completion"], strict=True)
    one_of_each = {(task, "tool_calls" in answer): place for place, (task, [answer]) in enumerate(kinds)}
    assert len(one_of_each) == 4
    rows = [examples[place] for place in one_of_each.values()]
    batch = trainer.data_collator([dict(row) for row in rows])
    for row, tokens, labels in zip(rows, batch["input_ids"], batch["labels"], strict=True):
        [answer] = row["completion"]
        calls = (f"<tool_call>{json.dumps(call['function'])}</tool_call>" for call in answer.get("tool_calls", ()))
        learnt = trainer.processing_class.decode(labels[labels != -100])
        assert learnt == f"{words(answer)}{''.join(calls)}<end_of_utterance>"
        assert (tokens == trainer.processing_class.image_token_id).sum() == len(row["images"]) > 0


def test_a_trl_export_can_move_and_holds_the_prompts_of_evaluate(run, pictured_corpus, datasets, tmp_path):
    tasks = ("coref", "dst", "point")
    run("export", pictured_corpus.path, tmp_path / "here", "--format", "trl", *(f"--task={task}" for task in tasks))
    assert datasets.load_dataset(str(tmp_path / "here"))["train"][0]["images"]
    moved = shutil.move(tmp_path / "here", tmp_path / "there")
    examples = datasets.load_dataset(str(moved))["train"]
    exam = Exam(pictured_corpus.path, Setup(tasks=tasks))
    asked = {question.id: question.example for question in exam.questions}
    ids = list(zip(examples["task"], examples["dialog_id"], examples["turn_id"], strict=True))
    assert sorted(ids) == sorted(asked)
    for place in range(0, len(ids), 7):
        row, example = examples[place], asked[ids[place]]
        assert words(*row["prompt"]) == "".join(part if isinstance(part, str) else "<image>" for part in example.prompt)
        assert words(*row["completion"]) == example.target
        shown = [exam.image(part) for part in example.prompt if not isinstance(part, str)]
        assert all(np.array_equal(*pair) for pair in zip(row["images"], shown, strict=True))
    assert len(list(moved.rglob("*.png"))) <= 2 * len(list(pictured_corpus.views()))  # marked, and clean


def test_trl_keeps_the_splits_apart_also_without_pictures(run, small_corpus, datasets, tmp_path):
    run("export", small_corpus.path, tmp_path / "out", "--format", "trl", "--preferences")
    splits = datasets.load_dataset(str(tmp_path / "out"))
    assert tuple(splits) == small_corpus.splits
    for split, pairs in splits.items():
        assert set(pairs["dialog_id"]) == {dialog.id for dialog in small_corpus.dialogs(split)}
        assert pairs[0]["images"] == []
        assert words(*pairs[0]["chosen"]) != words(*pairs[0]["rejected"])


def test_trl_loads_when_only_some_views_have_a_picture(run, small_corpus, datasets, monkeypatch, tmp_path):
    view = next(small_corpus.dialogs("train")).views[0]
    monkeypatch.setattr(scenetalk.Corpus, "picture", lambda corpus, id_: corpus.mask(id_) if id_ == view else None)
    run("export", small_corpus.path, tmp_path / "out", "--format", "trl", "--objects", "boxes")
    splits = datasets.load_dataset(str(tmp_path / "out"))
    assert [len(examples[0]["images"]) for examples in splits.values()] == [1, 0, 0, 0]


def test_trl_has_each_message_of_a_conversation_once(run, tricky, datasets, tmp_path):
    for file_format in ("chat", "trl"):
        run("export", tricky.path, tmp_path / file_format, "--format", file_format, "--task", "conversation")
    rows = datasets.load_dataset(str(tmp_path / "trl"))["train"].to_list()
    (tmp_path / "chat/replies.jsonl").touch()
    assert rows == scenetalk.load_chat(tmp_path / "chat")["train"].to_list()
    for whole in lines(tmp_path / "chat/train.jsonl"):
        own = [row for row in rows if row["dialog_id"] == whole["dialog_id"]]
        assert own[-1]["prompt"] + own[-1]["completion"] == whole["messages"]
        if "twin_of" in whole:
            assert {row["turn_id"] for row in own} == {whole["turn_id"]}
        else:
            assert [row["completion"] for row in own] == [[m] for m in whole["messages"] if m["role"] == "assistant"]


@pytest.mark.parametrize("options", [(), ("--preferences",)])
def test_llama_factory_rows_keep_the_rules_of_its_loader(run, pictured_corpus, tmp_path, options):
    run("export", pictured_corpus.path, tmp_path, "--format", "llama-factory", *MIXED, *options)
    [(name, info)] = json.loads((tmp_path / "dataset_info.json").read_bytes()).items()
    assert (name, info["formatting"], info["ranking"]) == ("scenetalk_train", "sharegpt", bool(options))
    rows = lines(tmp_path / info["file_name"])
    assert {row["task"] for row in rows} == set(MIXED[1::2])
    assert len({tuple((key, type(value)) for key, value in sorted(row.items())) for row in rows}) == 1
    for row in rows:
        assert row.keys() >= set(info["columns"].values())
        messages = row["conversations"][row["conversations"][0]["from"] == "system" :]
        messages += [row["chosen"]] if options else []
        for asks, answers in zip(messages[::2], messages[1::2], strict=True):
            assert asks["from"] in ("human", "observation") and answers["from"] in ("gpt", "function_call")
            if answers["from"] == "function_call":
                assert json.loads(answers["value"])["name"] in {tool["name"] for tool in json.loads(row["tools"])}
        assert sum(message["value"].count("<image>") for message in messages) == len(row["images"]) > 0
        assert all(Image.open(tmp_path / image).size == (480, 270) for image in row["images"])


def test_words_are_never_taken_for_a_picture():
    content = [{"type": "text", "text": "An <image> or <video> print"}, {"type": "image"}]
    assert (
        llama_factory._message({"role": "user", "content": content})["value"] == "An < image> or < video> print<image>"
    )


def test_several_tasks_are_each_as_alone_and_are_scored_apart(run, tricky, tmp_path):
    run("export", tricky.path, tmp_path / "all", "--format", "chat", *(f"--task={t}" for t in ("dst", "pairs", "dst")))
    rows = lines(tmp_path / "all/train.jsonl")
    for task, figure in (("dst", "joint_accuracy"), ("pairs", "pair_accuracy")):
        asked = [question.id for question in Exam(tricky.path, Setup(tasks=[task])).questions]
        assert [(task, row["dialog_id"], row["turn_id"]) for row in rows if row["task"] == task] == asked
        files = ("--gold", tricky.path, "--split", "train", "--predictions", tmp_path / "all/train.jsonl")
        assert json.loads(run("score", task, *files, "--json").stdout)[figure] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("trl", "--task", "point"), "points and boxes need pictures"),
        (("llama-factory", "--task", "pairs"), "no dialog has a turn for the task pairs"),
        (("trl", "--publish"), "trl has no form for a test"),
        (("convlab", "--preferences"), "--preferences goes with --format chat or trl or llama-factory"),
    ],
)
def test_what_cannot_be_exported_is_refused(run, small_corpus, tmp_path, options, message):
    assert message in run("export", small_corpus.path, tmp_path / "out", "--format", *options, status=1).stderr
    assert not (tmp_path / "out").exists()


def test_a_conversation_says_no_hidden_fact_that_the_catalog_did_not_give(small_corpus, tricky):
    schemas, names = {tool["function"]["name"]: tool["function"]["parameters"] for tool in TOOLS}, Counter()
    for corpus in (small_corpus, tricky):
        prompter = Prompter(corpus, "boxes")
        for dialog in corpus.dialogs():
            slots = corpus.domains[dialog.domain].slots
            for turn, messages in zip(dialog.turns, conversation(prompter, dialog), strict=True):
                heard = next(message for message in messages if message.role == "user")
                assert heard.parts[-1].endswith(f"Shopper: {(turn.heard or turn.user).text}")
                calls = [message.call for message in messages if message.call]
                told = {k: v for m in messages if m.role == "tool" for k, v in json.loads(*m.parts).items()}
                for name, arguments in calls:
                    names[name] += 1
                    assert list(arguments) == schemas[name]["required"]
                assert set(told.get("found", ())) >= set(turn.call.found if "found" in told else ())
                for fact in (fact for fact in turn.assistant.values if not slots[fact.slot].visible):
                    for id_ in fact.objects:
                        assert json.dumps(told["values"][str(id_)][fact.slot]) == json.dumps(fact.value)
                reply = json.loads(*messages[-1].parts)
                assert (reply["act"], reply["text"]) == (turn.assistant.intent, turn.assistant.text)
                assert reply["act"] == Intent.REQUEST_DISAMBIGUATE or reply["objects"] == list(turn.assistant.objects)
    assert names.keys() == schemas.keys()


def test_the_live_shops_catalog_answers_a_conversations_calls_alike(small_corpus):
    prompter = Prompter(small_corpus, "boxes")
    statistics = {name: CatalogStatistics(domain) for name, domain in small_corpus.domains.items()}
    for dialog in small_corpus.dialogs():
        domain, views = small_corpus.domains[dialog.domain], small_corpus.views_of(dialog)
        appearance = Appearance(statistics[dialog.domain], list(views.values()))
        for turn, messages in zip(dialog.turns, conversation(prompter, dialog), strict=True):
            for asked, answer in (pair for pair in pairwise(messages) if pair[0].call):
                ground = CommonGround(appearance, PerceivedView(views[turn.view], domain))
                tool = getattr(Catalog(ground, language_of(domain), search_looks=False), asked.call.name)
                [given] = json.loads(*answer.parts).values()
                assert json.loads(json.dumps(tool(*asked.call.arguments.values()))) == given


def test_evaluate_marks_every_rejected_answer_wrong(small_corpus):
    prompter, faults = Prompter(small_corpus), Counter()
    for task in ("disambiguation", "candidates", "coref", "dst", "pairs", "point", "box"):
        dialogs = list(small_corpus.dialogs("devtest"))
        for dialog, number in prompter.turns(dialogs, "dst" if task == "pairs" else task):
            question = Question(prompter.example(dialog, number, task), dialog, dialog.scene, {})
            wrong = rejected_reply(prompter, dialog, number, task)
            replies = (Reply(text, "finished", 0, 0) for text in (question.example.target, wrong.text))
            chosen, rejected = (grade(small_corpus, question, reply) for reply in replies)
            assert (chosen.right, rejected.right, rejected.fault) == (True, False, None)
            faults[wrong.fault] += 1
            if task in ("candidates", "coref", "point", "box"):
                hits, wanted, given = rejected.row
                missed_and_extra = {"missing_object": (1, 0), "extra_object": (0, 1), "wrong_object": (1, 1)}
                assert (wanted - hits, given - hits) == missed_and_extra[wrong.fault]
    assert faults.keys() == set(get_args(Fault)) - {"wrong_fact", "swapped_facts"}


def test_a_rejected_reply_changes_its_facts_or_its_objects(small_corpus):
    prompter, faults = Prompter(small_corpus, "boxes"), Counter()
    for dialog in small_corpus.dialogs():
        for number, right in enumerate(turn.assistant for turn in dialog.turns):
            if not (wrong := rejected_reply(prompter, dialog, number, "conversation")):
                continue
            faults[wrong.fault] += 1
            reply = json.loads(wrong.text)
            assert (reply["text"] == right.text) == wrong.fault.endswith("object")
            assert (set(reply["objects"]) == set(right.objects)) != wrong.fault.endswith("object")
            facts = [fact.span for fact in right.values if fact.objects]
            if wrong.fault == "swapped_facts":
                assert sorted(reply["text"]) == sorted(right.text)
            if wrong.fault == "wrong_fact":
                kept = ((right.text[:start], right.text[end:]) for start, end in facts)
                assert any(reply["text"].startswith(before) and reply["text"].endswith(after) for before, after in kept)
    assert faults.keys() == {"wrong_fact", "swapped_facts", "wrong_object", "missing_object", "extra_object"}
