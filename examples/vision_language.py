"""Fine-tune a small vision-language model on a chat export, and write replies that `scenetalk score` reads.

scenetalk export out/demo out/chat --format chat --task coref
python examples/vision_language.py out/chat out/replies.jsonl
scenetalk score coref --gold out/demo --split dev --predictions out/replies.jsonl --predicted-only
"""

import json
from pathlib import Path

import click
import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

from ontology.streams import stream

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
TUNED_LAYERS = 8  # the last ones of the language model, which keeps a step cheap
MAX_REPLY_TOKENS = {"dst": 96, "response": 96, "coref": 12, "candidates": 32, "disambiguation": 4}


def read_sample(path, count):
    if not path.is_file():
        raise click.ClickException(f"{path}: missing; name a chat export that has this split")
    examples = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    return stream(0, path.stem).sample(examples, min(count, len(examples)))


def prompt_inputs(processor, folder, example):
    """The pictures and the prompt, without the target. A picture is one tile, or 64 tokens."""
    text = processor.apply_chat_template(example["messages"][:1], add_generation_prompt=True)
    images = [Image.open(folder / name).convert("RGB") for name in example["images"]]
    return processor(text=text, images=images or None, do_image_splitting=False, return_tensors="pt")


def target_loss(model, processor, inputs, example):
    target = f" {example['messages'][1]['content'][0]['text']}<end_of_utterance>"
    wanted = processor.tokenizer(target, add_special_tokens=False, return_tensors="pt").input_ids.to(model.device)
    tokens = torch.cat([inputs["input_ids"], wanted[:, :-1]], dim=1)
    inputs = {**inputs, "input_ids": tokens, "attention_mask": torch.ones_like(tokens)}
    logits = model(**inputs, logits_to_keep=wanted.shape[1], use_cache=False).logits
    return torch.nn.functional.cross_entropy(logits[0].float(), wanted[0])


@click.command(context_settings={"show_default": True})
@click.argument("folder", metavar="CHAT_EXPORT", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("replies", type=click.File("w", encoding="utf-8", lazy=True))
@click.option("--model", "name", default=MODEL, help="One of the SmolVLM family, by its name on the hub or its folder.")
@click.option("--split", default="dev", help="The split to answer.")
@click.option("--steps", type=click.IntRange(0), default=16, help="Training examples, one a step.")
@click.option("--turns", type=click.IntRange(1), default=24, help="Turns to answer.")
@click.option("--bfloat16", is_flag=True, help="Faster on hardware that has it.")
def main(folder, replies, name, split, steps, turns, bfloat16):
    lessons, questions = read_sample(folder / "train.jsonl", steps), read_sample(folder / f"{split}.jsonl", turns)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    processor = AutoProcessor.from_pretrained(name)
    model = AutoModelForImageTextToText.from_pretrained(name, dtype=torch.float32).to(device).requires_grad_(False)
    tuned = model.model.text_model.layers[-TUNED_LAYERS:].requires_grad_(True)
    optimizer = torch.optim.AdamW(tuned.parameters(), lr=1e-4)

    for step, example in enumerate(lessons, 1):
        with torch.autocast(device, torch.bfloat16, enabled=bfloat16):
            loss = target_loss(model, processor, prompt_inputs(processor, folder, example).to(device), example)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(tuned.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        click.echo(f"step {step}: loss {loss.item():.3f}")

    model.to(torch.bfloat16 if bfloat16 else torch.float32)
    for example in questions:
        inputs = prompt_inputs(processor, folder, example).to(device)
        tokens = model.generate(**inputs, max_new_tokens=MAX_REPLY_TOKENS[example["task"]], do_sample=False)
        reply = processor.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True).strip()
        ids = {key: example[key] for key in ("dialog_id", "turn_id", "task")}
        click.echo(json.dumps({**ids, "reply": reply}), replies)


if __name__ == "__main__":
    main()
