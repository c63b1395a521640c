"""What a language model is asked, and how its reply is read.

It gets one line at a time and no example: a small model answers a dialog, and copies an example's nouns and numbers.
"""

import re
from collections.abc import Sequence

from ontology.dialog import Speaker
from paraphrase_ui.llm.model import Message
from paraphrase_ui.text.debris import has_debris

INSTRUCTION = (
    "You are a text rewriter. Rewrite the {}'s line in different words. "
    "Keep every name, number and description, add none, and do not answer it."
)
ROLES = {"user": "shopper", "assistant": "shop assistant"}
_LABEL = re.compile(r"(?i)^(?:paraphrased?|rewrite|shopper|(?:shop )?assistant):\s*")
_TALK_OF_THE_TASK = re.compile(
    r"(?i)\b(?:paraphras|rephras|reword|rewrit|(?:the|this) (?:original|sentence)\b|as an AI\b|language model"
    r"|(?:can.?t|cannot|unable to) (?:help|assist|comply) with (?:that|this)(?: request)?[.!])"
)


def opening(original: str, speaker: Speaker) -> list[Message]:
    return [Message("system", INSTRUCTION.format(ROLES[speaker])), Message("user", f'Paraphrase: "{original}"')]


def retry(original: str, reply: str, problems: Sequence[str]) -> list[Message]:
    complaint = f'{" ".join(problems)} Paraphrase again: "{original}"'
    return [Message("assistant", reply or "(nothing)"), Message("user", complaint)]


def line_in(reply: str) -> str:
    """The reply without the label or quotation marks that a model may put around it."""
    return _LABEL.sub("", reply.strip()).strip('"“” ')


def is_more_than_a_line(line: str, original: str) -> bool:
    talks_of_the_task = _TALK_OF_THE_TASK.search(line) and not _TALK_OF_THE_TASK.search(original)
    return len(line.splitlines()) > 1 or has_debris(line) or bool(talks_of_the_task)
