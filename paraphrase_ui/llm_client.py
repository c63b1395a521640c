"""One chat request to an OpenAI-compatible server. Needs the `llm` extra."""

import base64
from collections.abc import Sequence
from typing import cast
from urllib.parse import urlsplit

import openai
from openai.types.chat import ChatCompletion, ChatCompletionMessage, ChatCompletionMessageParam

from ontology.records import InputError
from paraphrase_ui.llm import Reply
from paraphrase_ui.llm_prompt import Message

LOOPBACK = ("localhost", "127.0.0.1", "::1")
LONGEST_COMPLAINT = 200


class Client:
    def __init__(
        self, base_url: str, model: str, key: str, temperature: float, max_tokens: int, timeout: float
    ) -> None:
        _check_address(base_url, key)
        self._base_url, self._model, self._key = base_url, model, key
        self._temperature, self._max_tokens = temperature, max_tokens
        # The library would take these from OPENAI_* variables, and send them to a server they were not meant for.
        self._client = openai.OpenAI(base_url=base_url, api_key=key or "none", timeout=timeout)
        self._client.organization = self._client.project = None

    def ask(self, messages: Sequence[Message]) -> Reply:
        try:
            answer = self._client.chat.completions.create(
                model=self._model,
                messages=[_as_sent(message) for message in messages],
                temperature=self._temperature,
                max_tokens=self._max_tokens,
            )
        except openai.APIStatusError as error:
            remedy = "check SCENETALK_LLM_KEY" if error.status_code in (401, 403) else "check --base-url and --model"
            remedy = "try again later" if error.status_code == 429 or error.status_code >= 500 else remedy
            complaint = " ".join(self._without_key(error.message).split())[:LONGEST_COMPLAINT]
            raise InputError(f"{self._base_url}: {complaint}; {remedy}") from None
        except openai.APIConnectionError as error:
            raise InputError(
                f"{self._base_url}: {error.message} Check that the server runs, or raise --timeout"
            ) from None
        except ValueError:  # not JSON
            answer = None
        if not (isinstance(answer, ChatCompletion) and _has_message(answer)):
            raise InputError(f"{self._base_url}: its answer is no chat completion; check that the address ends in /v1")
        choice, usage = answer.choices[0], answer.usage
        return Reply(
            text=self._without_key(str(choice.message.content or "")),
            cut_off=choice.finish_reason == "length",
            prompt_tokens=(usage and usage.prompt_tokens) or 0,
            completion_tokens=(usage and usage.completion_tokens) or 0,
        )

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text


def _has_message(answer: ChatCompletion) -> bool:
    """The library builds its records from whatever JSON arrives."""
    choices = answer.choices if isinstance(answer.choices, list) else []
    return bool(choices) and isinstance(getattr(choices[0], "message", None), ChatCompletionMessage)


def _as_sent(message: Message) -> ChatCompletionMessageParam:
    content: object = message.text
    if message.png:
        address = f"data:image/png;base64,{base64.b64encode(message.png).decode()}"
        content = [{"type": "image_url", "image_url": {"url": address}}, {"type": "text", "text": message.text}]
    return cast(ChatCompletionMessageParam, {"role": message.role, "content": content})


def _check_address(base_url: str, key: str) -> None:
    try:
        address = urlsplit(base_url)
        sound = address.scheme in ("http", "https") and bool(address.hostname) and address.port != 0
    except ValueError:
        sound = False
    if not sound or not base_url.isprintable():
        raise InputError("--base-url: not an address; give one such as http://127.0.0.1:8000/v1")
    if "@" in address.netloc or address.query:
        raise InputError("--base-url: remove the password or query from it, and put the key in SCENETALK_LLM_KEY")
    if not (key.isascii() and key.isprintable()):
        raise InputError("SCENETALK_LLM_KEY: it has characters that no key has; copy it again")
    if key and address.scheme == "http" and address.hostname not in LOOPBACK:
        raise InputError("--base-url: the key would travel unencrypted; use https, or a tunnel to 127.0.0.1")
