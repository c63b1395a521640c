"""The client of the commands that talk to a model."""

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ontology.records import InputError

if TYPE_CHECKING:
    from paraphrase_ui.llm_client import Client


def open_client(base_url: str, model: str, temperature: float, max_tokens: int, timeout: float) -> "Client":
    if find_spec("openai") is None:
        raise InputError("this needs the llm extra; install it with: pip install 'scenetalk[llm]'")
    from paraphrase_ui.llm_client import Client

    return Client(base_url, model, os.environ.get("SCENETALK_LLM_KEY", "").strip(), temperature, max_tokens, timeout)
