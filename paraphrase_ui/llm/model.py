"""All that rewording needs of a language model."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

FINISHED, CUT_OFF = "finished", "cut off"


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    text: str


class Reply(NamedTuple):
    text: str  # without any reasoning
    ending: str  # FINISHED, CUT_OFF, or a word for whatever else went wrong
    prompt_tokens: int
    completion_tokens: int


class Model(NamedTuple):
    name: str
    temperature: float
    max_tokens: int
    ask: Callable[[Sequence[Message]], Reply]  # called from several threads
    answer_in: Callable[[object], str]  # the text of a reply, given its content as the server sent it


class Models(NamedTuple):
    writer: Model
    reader: Model
