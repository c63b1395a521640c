"""The client, against the bodies that real servers send."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mock_model import KEY, completion, serving

from ontology.records import InputError
from scenetalk.commands.model_server import open_client
from scenetalk.model_server import Message, Reply, client
from scenetalk.model_server.responses import read_response

HELLO = [Message("system", "Be brief."), Message("user", "Hello")]
TEXT = {"type": "text", "text": "Hi."}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("SCENETALK_LLM_KEY", KEY)
    monkeypatch.setattr(client, "PAUSES", (0, 0))
    with serving(lambda _: "Hi.") as server:
        yield server


def ask(server, answer=None, timeout=30):
    if answer:
        server.answer = lambda _: answer
    return open_client(server.url, "mock", 0.5, 99, timeout).ask(HELLO)


def complaint(server, answer=None, timeout=30):
    with pytest.raises(InputError) as error:
        ask(server, answer, timeout)
    assert str(error.value).isprintable()
    return str(error.value).removeprefix(f"{server.url}: ")


def error(message, **fields):
    return {"error": {"message": message, **fields}}


@pytest.mark.parametrize(
    "answer",
    [
        completion([{"type": "text", "text": "H"}, {"type": "text", "text": "i."}]),
        completion([{"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}, TEXT]),
        completion([{"type": "reasoning", "text": "Hm"}, {"type": "image_url", "image_url": {}}, None, TEXT]),
        completion(TEXT),
        completion("<think>\nHm\n</think>\n\nHi."),
        completion("Hm, the template opened this.</think>Hi."),
        completion("<think>Should I write </think> now?</think>Hi."),
        completion("<Thinking>Hm</Thinking>Hi.<think>Was that"),
        completion("[THINK]Hm[/THINK]Hi."),
        completion("<think>Hm</think><answer>Hi.</answer><|im_end|>"),
        completion("<|channel|>analysis<|message|>Hm<|end|><|start|>assistant<|channel|>final<|message|>Hi.<|return|>"),
        completion("Hi.", reasoning_content="Hm", refusal=None),
        completion("Hi.", None, reasoning="Hm"),
        (200, b"\n \n" + json.dumps(completion("Hi.", "eos")[1] | {"error": None}).encode()),
    ],
)
def test_only_the_answer_is_read(server, answer):
    assert ask(server, answer) == Reply("Hi.", "finished", 10, 3)


@pytest.mark.parametrize(
    ("answer", "text", "ending"),
    [
        (completion("Hi th", "length"), "Hi th", "cut off"),
        (completion("Hi th", "MAX_TOKENS"), "Hi th", "cut off"),
        (completion("<think>I could say Hi.", "length"), "", "cut off"),
        (completion(None, "length", reasoning_content="Hi."), "", "cut off"),
        ((400, error("Could not finish because max_tokens or model output limit was reached.")), "", "cut off"),
        (completion("<think>I could say Hi."), "", "finished"),
        (completion("Hi, my", "content_filter"), "", "filtered"),
        ((200, {"choices": [{"finish_reason": "content_filter"}], "usage": {"prompt_tokens": "x"}}), "", "filtered"),
        ((400, error("The response was filtered", code="content_filter", param="prompt")), "", "filtered"),
        (completion(None, refusal="No."), "", "refused"),
        (completion([TEXT, {"type": "refusal", "refusal": "No."}]), "", "refused"),
        (completion("Hi \ud83d or \U0001f600"), "Hi \ufffd or \U0001f600", "finished"),
        ((200, b'{"choices": [{"message": {"content": "Hi \xf0\x9f"}}]}'), "Hi \ufffd", "finished"),
    ],
)
def test_the_ending_is_told(server, answer, text, ending):
    assert ask(server, answer)[:2] == (text, ending)


CREDIT, LATER = "add credit to the account, or raise its spending limit", "try again later"
ADDRESS, LENGTH = "check --base-url and --model", "change --max-tokens, or give the model a longer context"
TOO_LARGE = "'max_tokens' or 'max_completion_tokens' is too large: 99"
UPSTREAM = {"raw": json.dumps(error("No images")), "provider_name": "Azure"}
FAILURES = {
    "OpenAI, credit": (429, error("Check your plan.", type="insufficient_quota"), f"Check your plan; {CREDIT}", 1),
    "OpenAI, rate": (429, error("Slow, or see /billing", code="rate_limit_exceeded"), f"/billing; {LATER}", 3),
    "OpenAI, key": (401, error(f"Bad key {KEY}."), "HTTP 401: Bad key [key]; check SCENETALK_LLM_KEY", 1),
    "Anthropic, credit": (400, error("Your credit balance is too low"), f"too low; {CREDIT}", 1),
    "Gemini, rate": (429, [error("You exceeded your current quota.\nPlease retry in 9s.")], f"in 9s; {LATER}", 3),
    "OpenRouter, credit": (402, error("Fewer max_tokens", code=402), f"Fewer max_tokens; {CREDIT}", 1),
    "OpenRouter, credit under 200": (200, error("Top up", code=402), f"Top up; {CREDIT}", 1),
    "OpenRouter, under 200": (200, error("Model is down", code=502), f"Model is down; {LATER}", 3),
    "OpenRouter, provider": (400, error("Provider error", metadata=UPSTREAM), f"error: No images; {ADDRESS}", 1),
    "OpenRouter, in a choice": (200, {"choices": [error("Lost", code=502) | {"message": {}}]}, f"Lost; {LATER}", 3),
    "vLLM, aborted": (*completion("Hi th", "abort"), f'"abort"; {LATER}', 3),
    "vLLM, older": (404, {"object": "error", "message": "No such model"}, f"No such model; {ADDRESS}", 1),
    "vLLM, length": (400, error(TOO_LARGE, type="BadRequestError"), f"{TOO_LARGE}; {LENGTH}", 1),
    "llama.cpp, context": (400, error("Too many", type="exceed_context_size_error"), f"Too many; {LENGTH}", 1),
    "llama.cpp, loading": (503, error("Loading model", type="unavailable_error"), f"Loading model; {LATER}", 3),
    "Ollama, model": (404, error("Pull it first", code=None), f"Pull it first; {ADDRESS}", 1),
    "Ollama, path": (404, b"404 page not found", f"404 page not found; {ADDRESS}", 1),
    "a string under 200": (200, {"error": "Not loaded"}, f"Not loaded; {ADDRESS}", 1),
    "FastAPI": (422, {"detail": [{"loc": ["body", "model"], "msg": "Required"}]}, f"model: Required; {ADDRESS}", 1),
    "a proxy": (502, b"<html>\n<h1>Bad Gateway</h1></html>", f"HTTP 502: Bad Gateway; {LATER}", 3),
    "a web page": (200, b"<p>Sign in</p>", "no chat completion: Sign in; check that the address ends in /v1", 1),
    "no choices": (200, {"choices": []}, f"no chat completion; {LATER}", 3),
    "odd characters": (400, error("\x1b[2J\ud83d"), f"[2J\ufffd; {ADDRESS}", 1),
    "a deep body": (400, b"[" * 100_000, f"[[[; {ADDRESS}", 1),
}


@pytest.mark.parametrize(("status", "body", "end", "requests"), FAILURES.values(), ids=FAILURES)
def test_a_failure_has_the_servers_message_and_its_own_remedy(server, status, body, end, requests):
    assert complaint(server, (status, body)).endswith(end)
    assert len(server.requests) == requests


NAMES = st.sampled_from(
    ["choices", "message", "content", "error", "usage", "code", "text", "type", "metadata", "raw", "finish_reason"]
)
LEAVES = st.none() | st.integers() | st.floats() | NAMES | st.just("\ud83d")
BODIES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=3))


@given(st.sampled_from([200, 400]), BODIES, st.booleans())
def test_any_json_gives_text_that_can_be_stored(status, body, as_choice):
    outcome = read_response(status, json.dumps({"choices": [body], "usage": body} if as_choice else body))
    assert "\ud83d" not in (outcome.text if isinstance(outcome, Reply) else outcome.message)


def refusing(server, refusals):
    def answer(messages):
        sent = {*server.requests[-1], messages[0]["role"]}
        return next((refusal for name, refusal in refusals.items() if name in sent), "Hi.")

    server.answer = answer


USE_NEWER = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
ONLY_DEFAULT = "Unsupported value: 'temperature' does not support 0.5 with this model."


def test_what_the_server_refuses_is_learnt_once(server, capsys):
    refusing(server, {"max_tokens": (400, error(USE_NEWER)), "temperature": (400, error(ONLY_DEFAULT))})
    shared = open_client(server.url, "mock", 0.5, 99, 30)
    with ThreadPoolExecutor(4) as pool:
        assert {reply.text for reply in pool.map(shared.ask, [HELLO] * 20)} == {"Hi."}
    assert len(server.requests) <= 20 + 2 * 4
    assert server.requests[-1]["max_completion_tokens"] == 99
    assert capsys.readouterr().err == "The server refuses --temperature, so it uses its own.\n"


def extra(name):
    return 422, {"detail": [{"loc": ["body", name], "msg": "Extra inputs are not permitted"}]}


@pytest.mark.parametrize(
    ("refusals", "left"),
    [
        ({"temperature": (400, error("Not here", param="temperature"))}, {"max_tokens"}),
        ({"max_tokens": (200, error("Send max_completion_tokens"))}, {"temperature", "max_completion_tokens"}),
        ({name: extra(name) for name in ("temperature", "max_tokens", "max_completion_tokens")}, set()),
    ],
)
def test_only_the_refused_parameters_go(server, refusals, left):
    refusing(server, refusals)
    assert ask(server).text == "Hi."
    assert server.requests[-1].keys() == {"model", "messages", *left}


def test_a_model_without_a_system_role_still_gets_the_instruction(server):
    refusing(server, {"system": (500, error("System role not supported"))})
    assert ask(server).text == "Hi."
    assert server.requests[-1]["messages"] == [{"role": "user", "content": "Be brief.\n\nHello"}]


def test_a_refusal_that_nothing_mends_is_passed_on(server):
    assert ONLY_DEFAULT[:-1] in complaint(server, (400, error(ONLY_DEFAULT)))
    assert len(server.requests) == 2


@pytest.mark.parametrize("key", ["", KEY])
def test_no_openai_variable_changes_a_request(server, monkeypatch, key):
    monkeypatch.setenv("SCENETALK_LLM_KEY", key)
    ask(server)
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET", "API_VERSION"):
        monkeypatch.setenv(f"OPENAI_{name}", "secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: secret\nAuthorization: Bearer secret")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/secret")
    ask(server)
    before, after = zip(server.paths, map(str, server.headers), server.requests, strict=True)
    assert before == after
    assert server.headers[1]["Authorization"] == (f"Bearer {key}" if key else None)


def test_the_key_goes_to_no_proxy_and_follows_no_redirect(server, monkeypatch):
    with serving(lambda _: "Hi.") as other:
        monkeypatch.setenv("HTTP_PROXY", other.url.removesuffix("/v1"))
        server.sends["Location"] = f"{other.url}/chat/completions"
        assert ask(server, (307, b"")).text == "Hi."
    assert (len(server.requests), [headers["Authorization"] for headers in other.headers]) == (1, [None])


def test_a_placeholder_key_is_not_cut_out_of_replies(server, monkeypatch):
    monkeypatch.setenv("SCENETALK_LLM_KEY", "none")
    assert ask(server, "We have none.").text == "We have none."


def test_a_long_wait_and_a_huge_answer_are_refused(server, monkeypatch):
    server.sends = {"Retry-After": "3600"}
    assert complaint(server, (429, error("Daily limit"))) == f"HTTP 429: Daily limit; {LATER}"
    assert len(server.requests) == 1
    monkeypatch.setattr(client, "LONGEST_RESPONSE", 2**20)
    assert "longer than 1 MiB" in complaint(server, "x" * 2**20)


def test_a_slow_server_is_named(server):
    server.delay, server.handle_error = 0.5, lambda *_: None
    assert complaint(server, timeout=0.02) == "no reply within 0.02 s; raise --timeout"
