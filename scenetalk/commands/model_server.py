"""What the commands that talk to a model share."""

import os
from collections import Counter
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

import click

from ontology.records import InputError

if TYPE_CHECKING:
    from scenetalk.model_server.client import Client


KEY_VARIABLE = "SCENETALK_LLM_KEY"


def open_client(
    base_url: str, model: str, temperature: float, max_tokens: int, timeout: float, key_variable: str = KEY_VARIABLE
) -> "Client":
    if find_spec("httpx2") is None:
        raise InputError("this needs the llm extra; install it with: pip install '.[llm]'")
    from scenetalk.model_server.client import Client

    key = os.environ.get(key_variable, "").strip()
    return Client(base_url, model, key, temperature, max_tokens, timeout, partial(click.echo, err=True))


def lost_replies(endings: Counter[str], max_tokens: int) -> list[str]:
    """A line for each ending that spoilt some replies, with its remedy."""
    causes = {
        "cut off": f"cut off at --max-tokens {max_tokens}; raise it, to thousands for a model that reasons first",
        "filtered": "stopped by the server's content filter; relax that, or use another model",
        "refused": "refused by the model; use another one",
    }
    return [
        f"{count:,} {'reply was' if count == 1 else 'replies were'} {cause}."
        for ending, cause in causes.items()
        if (count := endings[ending])
    ]
