"""What is said to a model and by it, and which part of what it says is its answer."""

import base64
import re
from typing import Literal, NamedTuple

Ending = Literal["finished", "cut off", "filtered", "refused"]

_THINKING = r"(?:\w+:)?(?:think|thinking|thought|reasoning)"
_OPENS = rf"<{_THINKING}>|\[THINK\]|◁think▷|<\|channel\|>analysis|<\|channel>thought|<\|begin_of_thought\|>"
_CLOSES = rf"</{_THINKING}>|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>|<channel\|>|<\|end_of_thought\|>"
_REASONING_TAG = re.compile(f"(?P<opens>{_OPENS})|{_CLOSES}", re.IGNORECASE)
_WRAPPING = re.compile(r"</?(?:answer|response)>|<\|\w+\|>|<end_of_(?:turn|utterance)>|</s>")
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    text: str
    before: tuple[str | bytes, ...] = ()  # what comes before the text: other texts, and pictures as PNG


class Reply(NamedTuple):
    text: str  # the answer alone; empty if it was filtered or refused
    ending: Ending
    prompt_tokens: int
    completion_tokens: int


def answer_in(content: object) -> str:
    """The words of a message's content, be it a string or a list of parts, without the model's reasoning."""
    parts = content if isinstance(content, list) else [content]
    text = _without_reasoning("".join(map(_text_of, parts)))
    return whole_characters(_WRAPPING.sub("", text).strip())


def data_address(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def whole_characters(text: str) -> str:
    """JSON can spell half an emoji, which no file or request can hold."""
    return _HALF_A_CHARACTER.sub("\N{REPLACEMENT CHARACTER}", text)


def _text_of(part: object) -> str:
    match part:
        case str(text) | {"type": "text" | "output_text", "text": str(text) | {"value": str(text)}}:
            return text
        case {"text": str(text), **rest} if not rest:
            return text
    return ""


def _without_reasoning(text: str) -> str:
    """A block may lack its opening tag, which the chat template wrote, or its closing one, if it was cut off."""
    kept: list[str] = []
    start, reasoning = 0, False
    for tag in _REASONING_TAG.finditer(text):
        if not reasoning and tag["opens"]:
            kept.append(text[start : tag.start()])
        elif not reasoning:
            kept.clear()
        start, reasoning = tag.end(), bool(tag["opens"])
    return "".join(kept) + ("" if reasoning else text[start:])
