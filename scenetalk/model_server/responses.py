"""Reading the body of a server's response: a reply, or a failure with its cause and remedy."""

import json
import re
from typing import Any, NamedTuple

from scenetalk.model_server.messages import Ending, Reply, answer_in, whole_characters

READ = 4000  # characters of an error's text
# Finish reasons: OpenAI's first, then those that other servers and gateways pass through.
_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded")
_FILTERED = ("content_filter", "safety", "recitation", "sensitive", "prohibited_content", "guardrail_intervened")
_BROKEN_OFF = ("error", "abort", "cancelled", "network_error", "insufficient_system_resource")

_NO_CREDIT = re.compile(
    r"(?i)insufficient.(?:quota|credit|balance|funds)|credit.balance|(?:out of|no|enough) credit|billing.hard.limit"
    r"|budget.(?:has been )?exceeded|spend(?:ing)?.limit|exceeded your current quota(?!.*retry in)"
)
_TOO_LONG = re.compile(r"(?i)context.(?:length|size|window)|max_(?:completion_)?tokens")
_PROMPT_FILTERED = re.compile(r"(?i)content_filter|content_policy_violation|input was flagged")
_LIMIT_REACHED = re.compile(r"max_tokens or model output limit was reached")


class Failure(NamedTuple):
    status: int  # under HTTP 200, the one that the body names, if any
    message: str  # the server's own
    labels: str = ""  # the error's code and type, and the parameter at fault
    advice: str | None = None  # where the status and the message do not tell

    def says(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(f"{self.labels} {self.message}"))

    @property
    def lacks_credit(self) -> bool:
        """OpenAI sends this with the status of a rate limit, and Anthropic with that of a bad request."""
        return self.status == 402 or self.says(_NO_CREDIT)

    @property
    def may_pass(self) -> bool:
        return not self.lacks_credit and (self.status in (408, 409, 429) or self.status >= 500)

    @property
    def remedy(self) -> str:
        if self.advice:
            return self.advice
        if self.lacks_credit:
            return "add credit to the account, or raise its spending limit"
        if self.status in (401, 403):
            return "check SCENETALK_LLM_KEY"
        if self.status != 429 and self.says(_TOO_LONG):
            return "change --max-tokens, or give the model a longer context"
        return "try again later" if self.may_pass else "check --base-url and --model"


def read_response(status: int, text: str) -> Reply | Failure:
    body = _parsed(text)
    if status >= 300 or _is_error(body):
        return _unless_about_one_reply(_failure(status, body))
    match body:
        case {"choices": [dict(choice), *_]}:
            return _read_choice(choice, body.get("usage"))
    return _no_completion(body)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, strict=False)  # orjson would refuse the whole body for half an emoji
    except (ValueError, RecursionError):
        return text


def _is_error(body: object) -> bool:
    match body:
        case [dict(first)]:  # Gemini
            return _is_error(first)
        case dict():
            return bool(body.get("error")) or body.get("object") == "error"
    return False


def _read_choice(choice: dict[str, Any], usage: object) -> Reply | Failure:
    reason, message = str(choice.get("finish_reason")).lower(), choice.get("message")
    if choice.get("error") and not reason.startswith(_FILTERED):
        return _unless_about_one_reply(_failure(200, choice))
    if reason in _BROKEN_OFF:
        return Failure(502, f'the reply broke off with the finish reason "{reason}"')
    tokens = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    if reason.startswith(_FILTERED):
        return Reply("", "filtered", *tokens)
    if not isinstance(message, dict):
        return _no_completion(choice)
    content = message.get("content")
    parts = [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []
    if reason == "refusal" or any(part.get("refusal") for part in (message, *parts)):
        return Reply("", "refused", *tokens)
    ending: Ending = "cut off" if reason in _CUT_OFF else "finished"
    return Reply(answer_in(content), ending, *tokens)


def _count(usage: object, name: str) -> int:
    count = usage.get(name) if isinstance(usage, dict) else None
    return int(count) if isinstance(count, int | float) and 0 <= count < 2**31 else 0


def _unless_about_one_reply(failure: Failure) -> Reply | Failure:
    """Some servers report as an error what others report as an ending. One such line must not stop a run for good."""
    if failure.status < 500 and failure.says(_PROMPT_FILTERED):
        return Reply("", "filtered", 0, 0)
    return Reply("", "cut off", 0, 0) if failure.says(_LIMIT_REACHED) else failure


def _no_completion(body: object) -> Failure:
    message = ": ".join(filter(None, ("its answer is no chat completion", _one_line(_message(body)))))
    if isinstance(body, dict) and "choices" in body:
        return Failure(502, message)
    return Failure(200, message, advice="check that the address ends in /v1")


def _failure(status: int, body: Any) -> Failure:
    outer = body[0] if isinstance(body, list) and body else body
    error = outer if isinstance(outer, dict) else {}
    error = error["error"] if isinstance(error.get("error"), dict) else error
    code, labels = str(error.get("code")), [error.get(name) for name in ("code", "type", "param")]
    if status < 300 and re.fullmatch(r"[45]\d\d", code):
        status = int(code)
    elif status < 300 and re.search("rate_limit|overloaded|server_error", str(labels)):
        status = 503
    return Failure(status, _one_line(_message(body)), " ".join(str(label) for label in labels if label))


def _message(body: object, depth: int = 0) -> str:
    """What a person should read of an error, wherever the server puts it."""
    if depth > 8:
        return ""
    match body:
        case str():
            return re.sub(r"<[^<>]*>", " ", body[:READ]) if body.lstrip().startswith("<") else body
        case list():
            return "; ".join(filter(None, (_message(each, depth + 1) for each in body[:5])))
        case {"message": str(message), "metadata": {"raw": raw}}:  # OpenRouter, quoting the provider behind it
            return f"{message}: {_message(_parsed(raw) if isinstance(raw, str) else raw, depth + 1)}"
        case {"loc": [*_, field], "msg": str(message)}:  # FastAPI
            return f"{field}: {message}"
        case dict():
            said = (_message(body.get(name), depth + 1) for name in ("error", "message", "detail", "msg"))
            return ": ".join(dict.fromkeys(filter(None, said)))
    return ""


def _one_line(text: str) -> str:
    """Without control characters, which a terminal would obey."""
    return " ".join("".join(each if each.isprintable() else " " for each in whole_characters(text[:READ])).split())
