"""Chat requests to an OpenAI-compatible server. Needs the `llm` extra.

It speaks plain HTTP: the openai library fills its requests from OPENAI_* variables, which are meant for another server.
"""

import json
import re
import threading
import time
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx2

from ontology.records import InputError
from scenetalk.model_server.messages import Message, Reply, data_address
from scenetalk.model_server.responses import Failure, read_response

LOOPBACK = ("localhost", "127.0.0.1", "::1")
LONGEST_COMPLAINT = 400
LONGEST_RESPONSE = 16 * 2**20  # bytes
PAUSES = (0.5, 2.0)  # seconds before each new try, unless the server names its own
LONGEST_PAUSE = 60
SHORTEST_SECRET = 8  # a shorter key is a placeholder such as "none", which a reply may well use as a word


class Workaround(NamedTuple):
    refusal: re.Pattern[str]
    note: str | None  # for the user, if it may change the replies


def _refusal_of(limit: str) -> re.Pattern[str]:
    """A complaint about the limit's size is not a refusal of it."""
    size = r"too (?:large|long|big|high)|context|at (?:most|least)|less than|exceed|maximum|range|<="
    return re.compile(rf"(?i)^(?=.*\b{limit}\b)(?!.*(?:{size}))")


# `max_tokens` is tried first, since a server that does not know the newer name may ignore it and set no limit.
NEWER_LIMIT = Workaround(_refusal_of("max_(?:completion_)?tokens"), None)
NO_LIMIT = Workaround(_refusal_of("max_completion_tokens"), "The server refuses --max-tokens, so it uses its own.")
NO_TEMPERATURE = Workaround(re.compile(r"(?i)\btemperature\b"), "The server refuses --temperature, so it uses its own.")
NO_SYSTEM = Workaround(
    re.compile(
        r"(?i)system (?:role|message|prompt)s? (?:is |are )?not supported|not support '?system"
        r"|developer instruction is not enabled|roles must alternate"
    ),
    "The model takes no system message, so the instruction opens the first user message.",
)
WORKAROUNDS = (NEWER_LIMIT, NO_TEMPERATURE, NO_SYSTEM, NO_LIMIT)

_tls = cache(httpx2.create_ssl_context)  # reading the certificates is slow


class Client:
    """Safe to share between threads. What the server refuses is learnt once, and `notify` is told of it."""

    def __init__(
        self,
        base_url: str,
        model: str,
        key: str,
        temperature: float,
        max_tokens: int,
        timeout: float,
        notify: Callable[[str], object],
    ) -> None:
        _check_address(base_url, key)
        self._base_url, self._model, self._key = base_url, model, key
        self._temperature, self._max_tokens, self._timeout = temperature, max_tokens, timeout
        self._url = f"{base_url.rstrip('/').removesuffix('/chat/completions')}/chat/completions"
        self._notify, self._lock = notify, threading.Lock()
        self._workarounds = frozenset[Workaround]()
        limits = httpx2.Limits(max_connections=None)
        # A transport of our own takes no proxy from the environment, to which the key would go unencrypted.
        direct = httpx2.HTTPTransport(_tls(), limits=limits) if urlsplit(base_url).hostname in LOOPBACK else None
        try:
            self._http = httpx2.Client(
                headers={"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {}),
                timeout=timeout,
                limits=limits,
                transport=direct,
                verify=_tls(),
                follow_redirects=True,  # without the key, if to another server
            )
        except (ImportError, ValueError, httpx2.InvalidURL):
            raise InputError("HTTPS_PROXY, HTTP_PROXY or ALL_PROXY: unusable; give an http:// proxy, or none") from None

    def ask(self, messages: Sequence[Message]) -> Reply:
        pauses = iter(PAUSES)
        while True:  # each round uses up a workaround or a pause
            tried = self._workarounds
            outcome, asked_pause = self._post(self._request(messages, tried))
            if isinstance(outcome, Reply):
                is_secret = len(self._key) >= SHORTEST_SECRET
                return outcome._replace(text=self._without_key(outcome.text)) if is_secret else outcome
            if self._work_around(outcome, tried):
                continue
            pause = next(pauses, None)
            if pause is None or not outcome.may_pass or asked_pause > LONGEST_PAUSE:
                complaint = self._without_key(outcome.message)[:LONGEST_COMPLAINT].rstrip(".")
                raise InputError(f"{self._base_url}: {complaint}; {outcome.remedy}")
            time.sleep(asked_pause or pause)

    def _request(self, messages: Sequence[Message], workarounds: frozenset[Workaround]) -> dict[str, object]:
        if NO_SYSTEM in workarounds and messages[0].role == "system":
            instruction, first, *rest = messages
            messages = [first._replace(text=f"{instruction.text}\n\n{first.text}"), *rest]
        request: dict[str, object] = {"model": self._model, "messages": [_as_sent(message) for message in messages]}
        if NO_TEMPERATURE not in workarounds:
            request["temperature"] = self._temperature
        if NO_LIMIT not in workarounds:
            request["max_completion_tokens" if NEWER_LIMIT in workarounds else "max_tokens"] = self._max_tokens
        return request

    def _post(self, request: dict[str, object]) -> tuple[Reply | Failure, float]:
        """With the seconds that the server asks us to wait, or 0."""
        body, deadline = bytearray(), time.monotonic() + self._timeout
        try:
            with self._http.stream("POST", self._url, content=json.dumps(request)) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline:  # a gateway may send blanks for as long as its model is silent
                        raise httpx2.ReadTimeout("")
                    if len(body) > LONGEST_RESPONSE:
                        return Failure(200, f"its answer is longer than {LONGEST_RESPONSE >> 20} MiB"), 0
        except (httpx2.ReadTimeout, httpx2.WriteTimeout):
            return Failure(408, f"no reply within {self._timeout:g} s", advice="raise --timeout"), 0
        except (httpx2.RequestError, httpx2.InvalidURL, UnicodeError) as error:
            return Failure(503, str(error) or "no connection", advice="check --base-url, and that the server runs"), 0
        outcome = read_response(response.status_code, body.decode("utf-8-sig", errors="replace"))
        if isinstance(outcome, Failure) and not response.is_success:
            outcome = outcome._replace(message=f"HTTP {response.status_code}: {outcome.message or 'no message'}")
        return outcome, _asked_pause(response.headers)

    def _work_around(self, failure: Failure, tried: frozenset[Workaround]) -> bool:
        """False if the failure is no refusal of something that the request could do without."""
        untried = [each for each in WORKAROUNDS if each not in tried]
        found = next((each for each in untried if failure.says(each.refusal)), None)
        statuses = (200, 400, 422, 500) if found == NO_SYSTEM else (200, 400, 422)  # 500: a chat template raised
        if not found or failure.lacks_credit or failure.status not in statuses:
            return False
        with self._lock:
            if found.note and found not in self._workarounds:
                self._notify(found.note)
            self._workarounds |= {found}
        return True

    def _without_key(self, text: str) -> str:
        if len(self._key) >= SHORTEST_SECRET:
            return text.replace(self._key, "[key]")
        return re.sub(rf"(?<!\w){re.escape(self._key)}(?!\w)", "[key]", text) if self._key else text


def _asked_pause(headers: httpx2.Headers) -> float:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    return 0


def _as_sent(message: Message) -> dict[str, object]:
    parts = [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {"type": "image_url", "image_url": {"url": data_address(part)}}
        for part in (*message.before, message.text)
    ]
    return {"role": message.role, "content": parts if message.before else message.text}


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
