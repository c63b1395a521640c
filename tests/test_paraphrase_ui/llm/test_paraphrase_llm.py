"""The command, on the first two dialogs of a corpus that 0.1.0 wrote, with replies written for them."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from mock_model import KEY, completion, serving

import pipeline
from scenetalk.corpus.collected.worded import WordedCorpus

FORMAT_1 = Path(__file__).parents[2] / "released" / "format1"
# The template's line, its rewording, and what a reader makes of that.
LINES = [
    (
        "I'm thinking about getting a box. What do you have?",
        "I'm in the market for a box. Can you show me some?",
        "search | wanted: type = box",
    ),
    (
        "The rightmost tin fits that description. Any interest?",
        "Take a look at the tin on the far right. Would that do?",
        "offer | item: type = tin, rightmost",
    ),
    (
        "No, you misheard me. I am looking for a box.",
        "Sorry, that's not it. What I need is a box.",
        "search | wanted: box",
    ),
    (
        "Happy to help. How about the blue box over on the right or that red box on the shelves?",
        "Of course. You might like the blue box on the right, or else the red box on the shelves.",
        "offer | item: blue box, on the right | item: red box on the shelves",
    ),
    (
        "Hmm. Find me a tin costing under $15.",
        "Could you show me a tin for less than $15?",
        "search | wanted: type = tin, price = under $15",
    ),
    (
        "We do have a match in this area, but it's hard to pick out from here.",
        "There is one nearby, but I can't really point it out from where we stand.",
        "hidden",
    ),
    (
        "I came in for a box in blue under $15, but I don't know where to start.",
        "Can you help me find a blue box for less than $15?",
        "search | wanted: color = blue, type = box, price under 15",
    ),
    (
        "Have a look at the second box from the right on the shelving.",
        "You could try the second box from the right on the shelves.",
        "offer | item: type = box, second from the right, on the shelves",
    ),
    (
        "This is a better view. Scratch that. Let's find one for under $10 instead.",
        "Actually, can we make it less than $10?",
        "refine | wanted: price = under $10",
    ),
    (
        "For a blue box costing under $10, take a second look at that one I recommended.",
        "If you want a blue box for less than $10, the one I suggested still works.",
        "offer | item: shown | wanted: blue, box, price = under $10",
    ),
]
ORIGINALS, REWORDED, READINGS = zip(*LINES, strict=True)
WRITER, READER = dict(zip(ORIGINALS, REWORDED, strict=True)), dict(zip(REWORDED, READINGS, strict=True))


def asked(messages):
    rows = re.findall(r'(?m)^(\d+)\. \w+: (".*")$', messages[-1]["content"])
    return {int(number): json.loads(text) for number, text in rows}


def is_reading(messages):
    return messages[0]["content"].startswith("You annotate")


def is_retry(messages):
    return messages[-1]["content"].startswith("These lines failed")


def model(first=None, reader=None):
    """One that follows instructions, but for the given first tries and readings."""

    def answer(messages):
        answers = (
            READER | (reader or {}) if is_reading(messages) else WRITER | ({} if is_retry(messages) else first or {})
        )
        return "\n".join(f"{number}. {answers.get(text, 'wrong')}" for number, text in asked(messages).items())

    return answer


@pytest.fixture
def server():
    with serving(model()) as server:
        yield server


@pytest.fixture
def corpus(tmp_path):
    """Without the work that was collected for it."""
    return shutil.copytree(FORMAT_1 / "corpus", tmp_path / "corpus", ignore=shutil.ignore_patterns("paraphrases"))


@pytest.fixture
def llm(run, corpus, server, monkeypatch):
    monkeypatch.delenv("SCENETALK_LLM_KEY", raising=False)
    monkeypatch.delenv("SCENETALK_READER_KEY", raising=False)

    def run_llm(*options, status=0, corpus=corpus):
        arguments = ("--base-url", server.url, "--model", "mock", "--dialogs", 2, *options)
        return run("paraphrase", "llm", corpus, *arguments, status=status).output

    return run_llm


def exported(corpus, text="best"):
    turns = [turn for dialog in WordedCorpus(corpus, text).dialogs() for turn in dialog.turns]
    lines = [utterance for turn in turns for utterance in (turn.user, turn.assistant)]
    return {line.text for line in lines if getattr(line, "source", None) == "model"}


def sent(server, kind):
    return [request for request in server.requests if kind(request["messages"])]


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_dialog_is_written_whole_and_then_read_blind(llm, corpus, server):
    server.delay = 0.05
    output = llm("--concurrency", 2)
    assert exported(corpus) == exported(corpus, "model") == set(REWORDED)
    assert "2 have every line reworded" in output
    assert "Accepted 10 of their 10 lines" in output
    assert "This run: 4 requests, 40 prompt tokens and 12 completion tokens" in output
    assert server.busiest == 2
    readings = sent(server, is_reading)
    assert sorted(len(asked(request["messages"])) for request in readings) == [4, 6]
    assert [request["temperature"] for request in readings] == [0, 0]
    assert not any(original in json.dumps(readings) for original in ORIGINALS)


def test_only_the_lines_that_failed_are_asked_for_again(llm, corpus, server):
    server.answer = model({ORIGINALS[4]: "Could you show me a tin for less than $50?", ORIGINALS[7]: ORIGINALS[7]})
    assert "This run: 6 requests" in llm("--concurrency", 1)
    first, second = (request["messages"] for request in sent(server, is_retry))
    assert (asked(first), asked(second)) == ({5: ORIGINALS[4]}, {2: ORIGINALS[7]})
    assert REWORDED[3] in first[-2]["content"]
    assert "too close to the original" in second[-1]["content"]
    assert exported(corpus) == set(REWORDED)


def test_a_line_that_the_reader_takes_otherwise_is_not_exported(llm, corpus, server):
    server.answer = model(reader={REWORDED[1]: "offer | item: tin, leftmost", REWORDED[8]: "wrong", REWORDED[9]: ""})
    assert "the checker passed 10, and the reader confirmed 7" in llm()
    assert exported(corpus) == set(REWORDED) - {REWORDED[1], REWORDED[8], REWORDED[9]}
    assert exported(corpus, "best+unread") == set(REWORDED)


def test_further_retries_mend_what_the_reader_refused(llm, corpus, server):
    unclear = "You might like the rightmost tin. Would that do?"
    server.answer = model({ORIGINALS[1]: unclear}, {unclear: "offer | item: tin, on the right"})
    llm()
    assert "This run: 2 requests" in llm("--retries", 5)
    assert "A reader missed: rightmost." in sent(server, is_retry)[0]["messages"][-1]["content"]
    assert exported(corpus, "model") == set(REWORDED)


def test_the_reader_gets_no_second_guess_at_the_same_words(llm, corpus, server):
    server.answer = model(reader={REWORDED[1]: "wrong"})
    llm("--retries", 3)
    assert (len(sent(server, is_retry)), len(sent(server, is_reading))) == (2, 2)


@pytest.mark.parametrize(
    "prefix", ["Here is my rephrasing: ", "Two ideas\n", "\ud83d", "<plan>Hm</plan>", '{"line": ', "buy | item: it | "]
)
def test_chatter_and_debris_are_not_kept(llm, corpus, server, prefix):
    server.answer = model({original: prefix + line for original, line in WRITER.items()})
    assert "the checker passed 0," in llm("--retries", 0)
    assert exported(corpus, "best+unread") == set()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion("<think>Hm", "length"), "cut off at --max-tokens 2000; raise it"),
        (completion("1. Hi.", "content_filter"), "content filter"),
        (completion("1. Hi.", refusal="No."), "refused by the model"),
        ("Sure, I like shops!", "asked for: 4. Try a larger --model"),
    ],
)
def test_every_run_says_why_replies_were_of_no_use(llm, corpus, server, reply, cause):
    server.answer = lambda _: reply
    assert cause in llm()
    again = llm()
    assert (cause in again, "This run: 0 requests" in again, exported(corpus)) == (True, True, set())


def test_a_reply_that_was_cut_off_gives_its_whole_lines(llm, corpus, server):
    server.answer = lambda messages: completion(model()(messages), "length" if len(server.requests) == 1 else "stop")
    assert "1 reply was cut off" in llm("--concurrency", 1)
    assert asked(server.requests[1]["messages"]) == {6: ORIGINALS[5]}
    output = llm("--max-tokens", 4000)
    assert ("This run: 1 requests" in output, "cut off" in output) == (True, False)


@pytest.mark.parametrize(
    ("change", "requests"),
    [
        (("--temperature", 0.2), 2),
        (("--max-tokens", 900), 4),
        (("--model", "other"), 4),
        (("--reader-model", "big"), 2),
    ],
)
def test_only_what_a_change_touches_is_paid_for_again(llm, change, requests):
    llm()
    assert f"This run: {requests} requests" in llm(*change)
    assert "This run: 0 requests" in llm()


def test_a_better_reader_confirms_what_was_written_before(llm, corpus, server):
    server.answer = lambda messages: "I see a shop." if is_reading(messages) else model()(messages)
    assert "asked for: 2. Try a larger --reader-model" in llm()
    assert exported(corpus) == set()
    server.answer = model()
    assert "All runs with big: 20 prompt tokens" in llm("--reader-model", "big")
    assert exported(corpus) == set(REWORDED)


def test_each_server_gets_its_own_key_and_none_is_kept(llm, corpus, server, monkeypatch):
    monkeypatch.setenv("SCENETALK_LLM_KEY", KEY)
    with serving(lambda _: (401, "who are you")) as other:
        output = llm("--reader-base-url", other.url, status=1)
        assert ("check SCENETALK_READER_KEY" in output, other.headers[0]["Authorization"]) == (True, None)
        monkeypatch.setenv("SCENETALK_READER_KEY", f"{KEY}-reader")
        other.answer = lambda messages: f"{model()(messages)}\n\nYour key is {KEY}-reader"
        output += llm("--reader-base-url", other.url)
    assert other.headers[-1]["Authorization"] == f"Bearer {KEY}-reader"
    assert [headers["Authorization"] for headers in server.headers] == [f"Bearer {KEY}"] * 2
    assert exported(corpus) == set(REWORDED)
    assert not any(KEY.encode() in contents for contents in (output.encode(), *files(corpus.parent).values()))


def test_there_is_no_default_host_and_no_password_in_the_address(run, llm, corpus, server):
    assert "--base-url" in run("paraphrase", "llm", corpus, "--model", "mock", status=2).output
    output = llm("--base-url", server.url.replace("//", f"//me:{KEY}@"), status=1)
    assert ("remove the password" in output, KEY in output) == (True, False)
    assert "--reader-base-url: not an address" in llm("--reader-base-url", server.url.removeprefix("http://"), status=1)
    assert server.requests == []


def test_a_dry_run_counts_what_is_left_and_sends_and_writes_nothing(llm, corpus, server):
    def counted(*options):
        before = files(corpus.parent), len(server.requests)
        output = llm("--dry-run", *options)
        assert (files(corpus.parent), len(server.requests)) == before
        return [
            [int(number) for number in re.findall(r"\d+", row.replace(",", ""))] for row in output.splitlines()[1:3]
        ]

    least, most = counted()
    assert (least[0], most[0], counted("--retries", 3)[1][0]) == (4, 6, 14)
    llm("--max-requests", 3, "--concurrency", 1)
    assert [row[0] for row in counted()] == [1, 1]
    llm()
    assert counted() == [[0, 0, 0], [0, 0, 0]]
    characters = sum(len(message["content"]) for request in server.requests for message in request["messages"])
    assert 3 < characters / least[1] < 4


def test_no_reply_is_paid_for_twice(llm, corpus, server):
    assert "Stopped at the cap of 1 requests" in llm("--max-requests", 1, "--concurrency", 1)
    server.answer = lambda messages: model()(messages) if len(server.requests) < 4 else (500, {})
    assert "try again later" in llm("--concurrency", 1, status=1)
    server.answer = model()
    assert "All runs with mock: 30 prompt tokens and 9" in llm("--max-requests", 0)
    assert "This run: 1 requests" in llm()
    assert exported(corpus) == set(REWORDED)


def test_a_killed_run_loses_only_the_reply_on_its_way(llm, corpus, server):
    def answer(messages):
        if len(server.requests) == 2:
            process.kill()
            process.wait()
        return model()(messages)

    server.answer = answer
    options = "--base-url", server.url, "--model", "mock", "--dialogs", "2", "--concurrency", "1"
    process = subprocess.Popen([sys.executable, pipeline.__file__, "paraphrase", "llm", corpus, *options])
    assert process.wait() != 0
    assert "This run: 3 requests" in llm()
    assert exported(corpus) == set(REWORDED)


@pytest.mark.parametrize(
    "as_stored", [str, "<think>Hm.</think>{}".format, lambda text: str([{"type": "text", "text": text}])]
)
def test_lines_that_0_1_0_paid_for_need_only_be_read(llm, server, tmp_path, as_stored):
    corpus = shutil.copytree(FORMAT_1, tmp_path / "old") / "corpus"
    with closing(sqlite3.connect(corpus.with_suffix(".private") / "workers.sqlite")) as private, private:
        keys = [key for (key,) in private.execute("SELECT DISTINCT key FROM model_replies ORDER BY key LIMIT 2")]
        places = [
            (key, turn, who)
            for key, turns in zip(keys, (3, 2), strict=True)
            for turn in range(turns)
            for who in ("user", "assistant")
        ]
        private.execute("DELETE FROM model_replies")
        private.executemany(
            "INSERT INTO model_replies VALUES (?, 'mock', ?, ?, 0, ?, ?, 10, 150)",
            [
                (*place, as_stored(f'"{line}"'), line == REWORDED[0])
                for place, line in zip(places, REWORDED, strict=True)
            ],
        )
    before = files(corpus.parent)
    assert "  3 requests" in llm("--dry-run", corpus=corpus)
    assert files(corpus.parent) == before
    output = llm(corpus=corpus)
    assert [asked(request["messages"]) for request in sent(server, is_retry)] == [{1: ORIGINALS[0]}]
    assert "This run: 3 requests" in output
    assert "All runs with mock: 130 prompt tokens" in output
    assert exported(corpus, "model") == set(REWORDED)
