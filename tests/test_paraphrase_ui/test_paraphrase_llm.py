import shutil
import sqlite3
from contextlib import closing

import pytest
from mock_model import KEY, completion, serving

from paraphrase_ui.storage.store import Paraphrase
from paraphrase_ui.tasks import dialog_key
from scenetalk.corpus.collected.paraphrases import PRIVATE_FILE, open_store, private_folder, read_store
from scenetalk.corpus.reader import Corpus


def reworded(messages):
    """What a faithful model might say: the line's words, with new ones before and among them."""
    line = messages[1]["content"].partition('"')[2][:-1]
    first, _, rest = line.rpartition(". ") if ". " in line else line.partition(" ")
    return f'"Listen, friend, honestly: {first}{". Indeed," if ". " in line else " truly"} {rest}"'


@pytest.fixture
def server():
    with serving(reworded) as server:
        yield server


@pytest.fixture
def corpus(small_corpus, tmp_path):
    return Corpus(shutil.copytree(small_corpus.path, tmp_path / "corpus"))


@pytest.fixture
def llm(run, corpus, server, monkeypatch):
    monkeypatch.delenv("SCENETALK_LLM_KEY", raising=False)

    def run_llm(*options, status=0):
        arguments = ("--base-url", server.url, "--model", "mock", "--dialogs", 3, *options)
        return run("paraphrase", "llm", corpus.path, *arguments, status=status).output

    return run_llm


def stored(corpus):
    with read_store(corpus) as store:
        return [one for dialog in corpus.dialogs() for one in store.usable(dialog_key(dialog), unread=True)]


def lines(corpus):
    return [text for one in stored(corpus) for turn in one.texts for text in turn if text]


def test_accepted_lines_are_stored_and_counted(llm, corpus, server):
    server.delay = 0.01
    output = llm("--concurrency", 2)
    assert [(one.source, one.model) for one in stored(corpus)] == [("model", "mock")] * 3
    assert all(text.startswith("Listen, friend") for text in lines(corpus))
    assert f"Accepted {len(lines(corpus))} of" in output
    count = len(server.requests)
    assert f"{count} requests, {10 * count:,} prompt tokens and {3 * count} completion tokens" in output
    assert server.busiest == 2


def test_a_retry_quotes_the_complaint(llm, corpus, server):
    server.answer = lambda messages: reworded(messages) if messages[2:] else messages[1]["content"].partition(" ")[2]
    assert " 0 at the first try" in llm("--retries", 1)
    assert "too close to the original" in server.requests[-1]["messages"][-1]["content"]
    assert max(len(request["messages"]) for request in server.requests) == 4
    assert lines(corpus)


@pytest.mark.parametrize(
    "prefix",
    ["Here is my rephrasing: ", "Two ideas\n", "I can't help with that. ", "\ud83d", "<plan>Hm</plan>", '{"line": '],
)
def test_chatter_and_debris_are_not_kept(llm, corpus, server, prefix):
    server.answer = lambda messages: prefix + reworded(messages)
    assert "Accepted 0 of" in llm("--retries", 0)
    assert stored(corpus) == []


@pytest.mark.parametrize(
    ("finish", "fields", "cause"),
    [
        ("length", {}, "cut off at --max-tokens 150; raise it"),
        ("content_filter", {}, "content filter"),
        ("stop", {"refusal": "No."}, "refused by the model"),
    ],
)
def test_an_unfinished_reply_is_not_kept_and_every_run_says_why(llm, corpus, server, finish, fields, cause):
    server.answer = lambda messages: completion(reworded(messages), finish, **fields)
    assert cause in llm()
    again = llm()
    assert (cause in again, "This run: 0 requests" in again, stored(corpus)) == (True, True, [])


def test_parts_and_reasoning_give_the_same_lines_as_plain_text(llm, corpus, server):
    llm()
    server.answer = lambda messages: [{"type": "text", "text": f"<think>Hm.</think> {reworded(messages)}"}]
    llm("--model", "thinker")
    plain, thought = ([one.texts for one in stored(corpus) if one.model == name] for name in ("mock", "thinker"))
    assert plain == thought != []


def test_a_higher_limit_asks_again_only_for_what_was_cut_off(llm, corpus, server):
    server.answer = lambda messages: reworded(messages) if server.requests[3:] else completion("<think>Hm", "length")
    assert "3 replies were cut off" in llm("--retries", 0)
    output = llm("--retries", 0, "--max-tokens", 2000)
    assert "This run: 3 requests" in output
    assert "cut off" not in output


@pytest.mark.parametrize("change", [("--temperature", 0.2), ("--max-tokens", 20), ("--model", "other")])
def test_another_request_gets_no_stored_reply(llm, server, change):
    llm()
    count = len(server.requests)
    assert f"This run: {count} requests" in llm(*change)
    assert "This run: 0 requests" in llm()


FORMAT_1 = """CREATE TABLE model_replies (
    key TEXT NOT NULL, model TEXT NOT NULL, turn INTEGER NOT NULL, speaker TEXT NOT NULL, attempt INTEGER NOT NULL,
    text TEXT NOT NULL, cut_off INTEGER NOT NULL, prompt_tokens INTEGER NOT NULL, completion_tokens INTEGER NOT NULL,
    PRIMARY KEY (key, model, turn, speaker, attempt))"""


@pytest.mark.parametrize(
    "as_stored", [str, "<think>Hm.</think>{}".format, lambda text: str([{"type": "text", "text": text}])]
)
def test_replies_of_format_1_are_read_afresh_and_not_paid_for_again(llm, corpus, server, as_stored):
    llm("--model", "new", "--retries", 0)
    with closing(sqlite3.connect(private_folder(corpus) / PRIVATE_FILE)) as private, private:
        rows = private.execute("SELECT key, turn, speaker, text FROM model_requests").fetchall()
        private.execute(FORMAT_1)
        private.executemany(
            "INSERT INTO model_replies VALUES (?, 'mock', ?, ?, 0, ?, ?, 10, 150)",
            [(*place, as_stored(text), index == 0) for index, (*place, text) in enumerate(rows)],
        )
    output = llm("--retries", 0)
    assert "This run: 0 requests" in output
    assert f"with this model: {10 * len(rows):,} and" in output
    assert "1 reply was cut off" in output
    assert "This run: 1 requests" in llm("--retries", 0, "--max-tokens", 151)
    new, old = (
        {text for one in stored(corpus) if one.model == name for turn in one.texts for text in turn if text}
        for name in ("new", "mock")
    )
    assert old == new != set()
    assert f"This run: {len(rows)} requests" in llm("--retries", 0, "--temperature", 0)


def test_debris_that_was_once_accepted_is_not_used(corpus):
    dialog = next(corpus.dialogs())
    texts = (("<think>Hm.</think> Hi.", "[{'type': 'text', 'text': 'Hi.'}]"), ("Hi.", None))
    with open_store(corpus) as store:
        store.add(Paraphrase(key=dialog_key(dialog), dialog=dialog.id, source="model", route="llm", texts=texts))
    assert lines(corpus) == ["Hi."]


def test_no_reply_is_paid_for_twice(llm, corpus, server):
    assert "Stopped at the cap of 5 requests" in llm("--max-requests", 5)
    assert len(server.requests) == 5
    server.answer = lambda messages: reworded(messages) if len(server.requests) < 10 else (500, {})
    assert "try again later" in llm(status=1)
    server.answer = reworded
    assert "All runs with this model: 90 and 27" in llm("--max-requests", 0)
    assert "Finished 3 of 3" in llm()
    before = stored(corpus), len(server.requests)
    assert "This run: 0 requests" in llm()
    assert (stored(corpus), len(server.requests)) == before


def test_a_busy_server_is_asked_again(llm, server):
    server.answer = lambda messages: (429, {}) if len(server.requests) == 1 else reworded(messages)
    assert "Finished 3 of 3" in llm()


def test_the_key_is_sent_and_never_kept(llm, corpus, server, monkeypatch):
    monkeypatch.setenv("SCENETALK_LLM_KEY", KEY)
    server.answer = lambda messages: f"Your key is {KEY}" if len(server.requests) < 4 else (401, f"bad key {KEY}")
    output = llm(status=1)
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert "check SCENETALK_LLM_KEY" in output
    assert KEY not in output
    assert not any(KEY.encode() in path.read_bytes() for path in corpus.path.parent.rglob("*") if path.is_file())


def test_there_is_no_default_host_and_no_password_in_the_address(run, llm, corpus, server):
    assert "--base-url" in run("paraphrase", "llm", corpus.path, "--model", "mock", status=2).output
    output = llm("--base-url", server.url.replace("//", f"//me:{KEY}@"), status=1)
    assert "remove the password" in output
    assert KEY not in output
    assert "not an address" in llm("--base-url", server.url.removeprefix("http://"), status=1)
    assert server.requests == []
