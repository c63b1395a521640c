"""The example programs, run as their first lines say."""

import json
import os
import runpy
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
CHAT_TEMPLATE = (
    "{% for part in messages[0].content %}{{ part.text if part.type == 'text' else '<image>' }}{% endfor %} Assistant:"
)


def run_example(monkeypatch, name, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")


def test_draw_dialog_prints_a_dialog_and_writes_nothing(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    run_example(monkeypatch, "draw_dialog.py", 9000)
    title, *lines = capsys.readouterr().out.splitlines()
    assert title.startswith("Dialog 9000, in scene ")
    assert [line.split()[0] for line in lines] == ["Shopper:", "Assistant:"] * max(1, len(lines) // 2)
    assert not list(tmp_path.iterdir())


@pytest.fixture
def tiny_model(tmp_path):
    """SmolVLM's architecture, with random weights."""
    if not (find_spec("torch") and find_spec("transformers")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the extra `baselines` is not installed")
    import torch
    import transformers
    from tokenizers import ByteLevelBPETokenizer

    torch.manual_seed(0)
    pieces, folder = ByteLevelBPETokenizer(), tmp_path / "model"
    pieces.train_from_iterator([], special_tokens=["<end_of_utterance>"], show_progress=False)
    pieces.save(str(tmp_path / "pieces.json"))
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(tmp_path / "pieces.json"), pad_token="<end_of_utterance>"
    )
    pictures = transformers.Idefics3ImageProcessorPil(size={"longest_edge": 32}, max_image_size={"longest_edge": 32})
    processor = transformers.Idefics3Processor(pictures, tokenizer, image_seq_len=1, chat_template=CHAT_TEMPLATE)
    processor.save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.Idefics3Config(
        vision_config=sizes | {"image_size": 32, "patch_size": 16},
        text_config=sizes | {"model_type": "llama", "vocab_size": len(tokenizer), "pad_token_id": 0},
        image_token_id=processor.image_token_id,
        pad_token_id=0,
    )
    transformers.Idefics3ForConditionalGeneration(config).save_pretrained(folder)
    return folder


def test_vision_language_trains_and_writes_replies_that_score_reads(
    run, pictured_corpus, tiny_model, monkeypatch, capsys, tmp_path
):
    chat, replies = tmp_path / "chat", tmp_path / "replies.jsonl"
    run("export", pictured_corpus.path, chat, "--format", "chat", "--task", "coref")
    options = ("--model", tiny_model, "--split", "train", "--steps", 2, "--turns", 3)
    with pytest.raises(SystemExit, match="0"):
        run_example(monkeypatch, "vision_language.py", chat, replies, *options)
    assert "step 2: loss " in capsys.readouterr().out
    assert [json.loads(line)["task"] for line in replies.read_text(encoding="utf-8").splitlines()] == ["coref"] * 3
    gold = ("--gold", pictured_corpus.path, "--split", "train")
    assert "coref on 3 turns" in run("score", "coref", *gold, "--predictions", replies, "--predicted-only").output
