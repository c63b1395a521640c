"""Each kind of study in Chromium: from the quiz to the code, through the second round, to the requester's page."""

import json
import shutil

import numpy as np
import pytest
from crowd import TALK, Visitor, reworded, right_reading, say, serving, settings
from PIL import Image
from playwright.sync_api import expect
from task_pages import drag, expect_answers, expect_line, marked, pass_quiz, word

from paraphrase_ui.study.plan import QUESTIONS, Queued
from paraphrase_ui.tasks import dialog_key
from scenetalk.corpus.collected.paraphrases import private_folder, read_store
from scenetalk.corpus.collected.study import open_study, study_folder
from scenetalk.corpus.reader import Corpus

HOSTILE = "</script><img src=x onerror=\"document.title='run'\"><script>alert(1)</script> ${x} =SUM(A1) {{ 7 * 7 }}"


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
    yield page
    assert faults == []


@pytest.fixture
def study(pictured_corpus, run, tmp_path):
    """A plan of one dialog: the shortest that has an ambiguous mention."""
    corpus = Corpus(shutil.copytree(pictured_corpus.path, tmp_path / "corpus"))
    run("paraphrase", "plan", corpus.path, "--dialogs", 1, "--verify", 1)
    unclear = [dialog for dialog in corpus.dialogs() if any(turn.user.ambiguous_mention for turn in dialog.turns)]
    dialog = min(unclear, key=lambda dialog: len(dialog.turns))
    with open_study(corpus) as work:
        work.ledger.adopt(None, [Queued(dialog.id, True)])
        material = work.materials(dialog.id)
    (private_folder(corpus) / "site").mkdir()
    (private_folder(corpus) / "site" / "consent.md").write_text(f"## Our own terms\n\n{HOSTILE}", encoding="utf-8")
    with serving(corpus) as server:
        yield corpus, server, material


def begin(page, corpus, link, round_):
    page.goto(link)
    expect(page.locator(".prose h2")).to_have_text("Our own terms")
    expect(page.locator(".prose p")).to_have_text(HOSTILE)
    page.get_by_role("button", name="I agree").click()
    pass_quiz(page, corpus, round_)


def click_object(page, material, view_id, object_id):
    """With the mouse, on the pixel that lies deepest inside the object."""
    inside = np.asarray(Image.open(material.masks[view_id])) == object_id + 1
    while (core := inside & np.all([np.roll(inside, s, axis) for s in (1, -1) for axis in (0, 1)], axis=0)).any():
        inside = core
    row, column = np.argwhere(inside)[0]
    frame = page.locator("#stage").bounding_box()
    scale = frame["width"] / inside.shape[1]
    page.mouse.click(frame["x"] + (column + 0.5) * scale, frame["y"] + (row + 0.5) * scale)


def reword_by_keyboard(page, material, texts):
    """The last line is one that the checker refuses, and is flagged."""
    for number, line in enumerate(material.lines):
        expect_line(page, number)
        box = page.locator(".current textarea")
        expect(box).to_be_focused()
        lit = {each for mention in line.utterance.mentions for each in mention.candidates or mention.objects}
        assert marked(page) == lit & {seen.id for seen in material.views[line.view].objects}
        assert page.locator(".current .kept .ok").count() == 0
        page.keyboard.insert_text(texts[number])
        if line.utterance.ambiguous_mention:
            page.reload()
            expect(box).to_have_value(texts[number])
            expect(page.locator(".line.passed")).to_have_count(number + 1)
            expect(page.locator(".current .caution")).to_be_visible()
            assert page.locator(".current .kept .ok").count() == page.locator(".current .kept li").count() > 0
            whole = page.get_attribute("#stage", "viewBox")
            page.keyboard.press("Alt+z")
            assert (page.get_attribute("#stage", "viewBox") != whole) == bool(marked(page))
        page.keyboard.press("Enter")
    expect(page.locator(".current.refused .problems p").first).to_be_visible()
    page.keyboard.press("Alt+w")
    page.keyboard.insert_text(HOSTILE)
    page.keyboard.press("Enter")
    expect(page.locator("#submit")).to_be_focused()
    page.keyboard.press("Enter")


def verify_by_mouse(page, material):
    for number, line in enumerate(material.lines):
        expect_line(page, number)
        expect(page.locator(".line:visible")).to_have_count(number + 1)
        assert marked(page) == set()
        if line.utterance.ambiguous_mention:
            page.click(".current .unclear")
        else:
            for object_id in line.utterance.objects:
                reached = material.dialog.views[: material.dialog.views.index(line.view) + 1]
                view = max(reached, key=lambda each: pixels_of(material.views[each], object_id))
                if len(reached) > 1:
                    page.locator("#views button").nth(reached.index(view)).click()
                click_object(page, material, view, object_id)
        for answer in right_reading(material, number).answers.values():
            page.click(f".current .options [value={json.dumps(answer, ensure_ascii=False)}]")
        page.click(".current .next")
    page.reload()
    page.click("#submit")


def answer_none_of_these(page, material, numbers):
    """By keyboard."""
    for number in numbers:
        expect_line(page, number)
        if material.lines[number].utterance.objects and not marked(page, ".target"):
            page.keyboard.press("u")
        while options := page.locator(".current .options button").count():
            page.keyboard.press(str(options % 10))
        page.keyboard.press("Enter")


def pixels_of(view, object_id):
    return sum(seen.pixels for seen in view.objects if seen.id == object_id)


def test_a_whole_study(page, study, run):
    corpus, server, material = study
    texts = [*reworded(material)[:-1], f"{HOSTILE} It costs $7,777, and is on the left and the right."]
    begin(page, corpus, f"{server.url}/?PROLIFIC_PID=ann&STUDY_ID=first&SESSION_ID=a1", "reword")
    reword_by_keyboard(page, material, texts)
    expect(page.locator("#code")).to_have_text(settings(corpus, "reword")["codes"]["completed"])

    verifying = f"{server.url}/verify/?PROLIFIC_PID=bob&STUDY_ID=second&SESSION_ID=b1"
    page.goto(server.url + server.requester)
    assert "token" not in page.url
    expect(page.locator(".review .written")).to_have_text(texts[-1])
    expect(page.locator(".review .notice")).to_contain_text(HOSTILE)
    page.get_by_role("button", name="Approve dialog").click()
    expect(page.locator("#reword .figure")).to_have_text("1 of 1 dialogs")

    begin(page, corpus, verifying, "verify")
    expect(page.locator(".said").last).to_have_text(texts[-1])
    verify_by_mouse(page, material)
    expect(page.locator("#code")).to_have_text(settings(corpus, "verify")["codes"]["completed"])
    with read_store(corpus) as store:
        assert [text for turn in store.usable(dialog_key(material.dialog))[0].texts for text in turn] == texts

    asked = len(material.lines)
    page.goto(f"{server.url}/requester/")
    expect(page.locator("#agreement .figure")).to_have_text(f"100% {asked} of {asked} lines")
    assert f"Agreement: 100% ({asked} of {asked})" in run("paraphrase", "status", corpus.path).output
    page.get_by_role("link", name="ann").click()
    expect(page.locator(".written")).to_have_text(texts)
    page.get_by_role("button", name="Reject worker").click()
    expect(page.locator(".review .badge")).to_have_text("rejected")
    assert page.title() == "Your study"


def test_verifying_by_keyboard_through_an_outage(page, study):
    corpus, server, material = study
    writer = Visitor(server.url, "ann")
    writer.send(writer.start(corpus).task["address"], body={"texts": reworded(material)})
    begin(page, corpus, f"{server.url}/verify/?PROLIFIC_PID=bob", "verify")
    numbers = range(len(material.lines))
    first = next(number for number in numbers if material.lines[number].utterance.objects)
    answer_none_of_these(page, material, range(first))
    expect_line(page, first)
    page.keyboard.press("Enter")
    expect(page.locator(".current.refused")).to_be_visible()

    reached = set()
    for _ in (in_view := material.views[material.lines[first].view].objects):
        page.keyboard.press("ArrowRight")
        reached |= marked(page, ".cursor")
    assert reached == {seen.id for seen in in_view}
    page.keyboard.press("Space")
    assert marked(page, ".target") == marked(page, ".cursor")
    answer_none_of_these(page, material, numbers[first:])

    server.kill()
    page.keyboard.press("Enter")
    expect(page.locator("#trouble")).to_contain_text("Your work is still here")
    with serving(corpus, port=server.port):
        page.keyboard.press("Enter")
        expect(page.locator(".talk > .notice").first).to_contain_text("in other words")
        expect(page.locator(".current .original")).to_have_text(material.lines[0].utterance.text)
        verify_by_mouse(page, material)  # the template's lines are clear, so the fault was the writer's
        expect(page.locator("#code")).to_have_text(settings(corpus, "verify")["codes"]["completed"])
        page.goto(server.url + server.requester)
        page.get_by_role("link", name="ann").click()
        expect(page.locator(".review .badge")).to_have_text("pruned")
        expect(page.locator(".notice.bad").last).to_contain_text("The verifier chose “None of these”")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def ask_questions(page):
    box, problems = page.locator(".current textarea"), page.locator(".current .problems")
    expect(page.locator("#passage p").nth(1)).to_have_text(TALK[1])
    page.keyboard.insert_text(f"What does the shopper need? {HOSTILE}")
    page.click(".current .next")
    expect(problems).to_have_text("Select its answer in the conversation.")
    drag(page, 0, "dress", "café-coloured")
    expect(problems).to_be_empty()
    word(page, 0, "Friday").click()
    expect_answers(page, "café-coloured dress", "Friday")
    word(page, 0, "Friday").click()
    expect_answers(page, "café-coloured dress")
    page.click(".current .next")

    expect_line(page, 1)
    page.keyboard.insert_text("Where is the suggested dress?")
    for each in ("by", "window"):
        word(page, 1, each).click(modifiers=["Shift"] if each == "window" else [])
    expect_answers(page, "by the window")
    page.click(".current .next")

    expect_line(page, 2)
    page.keyboard.insert_text("Who has a sister?")
    press(page, "Enter", "ArrowUp", "Home", "ArrowLeft", "Space")
    expect_answers(page, "Shopper")
    page.click("#submit")
    expect(page.locator("#trouble")).to_have_text("Write questions of at least 4 kinds: you have 3.")

    press(page, "Alt+ArrowDown")
    page.keyboard.insert_text("When my sister is getting married on Friday?")
    press(page, "Enter", "Home", *["ArrowRight"] * 6, "Shift+ArrowRight", "Space", "Enter")
    expect(problems).to_contain_text("copies line 1")
    page.reload()
    expect(box).to_have_value("When my sister is getting married on Friday?")
    expect_answers(page, "on Friday")
    box.fill("When is the weding?")
    press(page, "Enter", "Enter")
    expect_line(page, 4)
    press(page, "Enter")  # no why question
    expect_line(page, 5)
    page.keyboard.insert_text("How much is the dress on offer?")
    word(page, 1, "$1,299.50").click()
    press(page, "Enter")
    expect(page.locator("#submit")).to_be_focused()
    press(page, "Enter")


def answer_questions(page):
    paraphrase = page.locator(".current [name=paraphrase]")
    expect(page.locator(".current .original")).to_have_text(f"What does the shopper need? {HOSTILE}")
    assert page.locator(".chosen, .answers li").count() == 0
    press(page, "End", "Space", "Enter")
    page.keyboard.insert_text(f"Please, what does the shopper need? {HOSTILE}")
    press(page, "Enter")
    expect(page.locator(".current .problems")).to_contain_text("only repeats the question")
    paraphrase.fill(f"Which garment is wanted? {HOSTILE}")
    press(page, "Enter")

    expect_line(page, 1)
    word(page, 0, "Friday").click()
    paraphrase.fill("In which place does the dress hang?")
    press(page, "Enter")
    expect_line(page, 2)
    press(page, "Alt+u", "Enter")

    expect_line(page, 3)
    page.set_viewport_size({"width": 390, "height": 780})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    word(page, 0, "on").click()
    word(page, 0, "Friday").click()
    expect_answers(page, "on Friday")
    paraphrase.fill("On which day does the sister marry?")
    page.fill(".current [name=text]", "When is the wedding?")
    page.click(".current .next")
    expect_line(page, 4)
    drag(page, 1, "costs", "$1,299.50")
    paraphrase.fill("What is the price of the offered dress?")
    page.click("#submit")


def test_both_rounds_of_questions(page, small_corpus, run, tmp_path):
    corpus = Corpus(shutil.copytree(small_corpus.path, tmp_path / "corpus"))
    run("qa", "plan", corpus.path, "--dialogs", 1, "--split", "train")
    with open_study(corpus, QUESTIONS) as work:
        dialog = work.ledger.queue()[0].dialog
    say(corpus, dialog, TALK)
    (pages := study_folder(corpus, QUESTIONS) / "site").mkdir()
    (pages / "consent.md").write_text(f"## Our own terms\n\n{HOSTILE}", encoding="utf-8")
    with serving(corpus, group="qa") as server:
        begin(page, corpus, f"{server.url}/?PROLIFIC_PID=ann", "ask")
        ask_questions(page)
        expect(page.locator("#code")).to_have_text(settings(corpus, "ask")["codes"]["completed"])
        page.goto(f"{server.url}/answer/?PROLIFIC_PID=ann")  # the only questions are her own
        expect(page.locator("#code")).to_have_text(settings(corpus, "answer")["codes"]["no_work"])
        begin(page, corpus, f"{server.url}/answer/?PROLIFIC_PID=bob", "answer")
        answer_questions(page)
        expect(page.locator("#code")).to_have_text(settings(corpus, "answer")["codes"]["completed"])

        page.goto(server.url + server.requester)
        # The F1s are 2/3, 0, 0, 1 and 2/3, and only the fourth matches exactly.
        rows = ["Before pruning", "5", "46.7", "20.0", "After pruning", "3", "77.8", "33.3"]
        expect(page.locator(".scores td")).to_have_text(rows)
        page.get_by_role("link", name="ann").click()
        expect(page.locator(".fate .badge")).to_have_text(["kept", "disagreed", "unanswerable", "kept", "kept"])
        expect(page.locator(".question p").nth(1)).to_have_text(f"Paraphrased Which garment is wanted? {HOSTILE}")
        assert page.title() == "Your study"

    run("qa", "export", corpus.path, tmp_path / "out")
    (entry,) = json.loads((tmp_path / "out" / "squad_train.json").read_bytes())["data"]
    context, qas = entry["paragraphs"][0]["context"], entry["paragraphs"][0]["qas"]
    assert {
        each["question"]: [context[given["answer_start"] :][: len(given["text"])] for given in each["answers"]]
        for each in qas
    } == {
        f"What does the shopper need? {HOSTILE}": ["café-coloured dress", "dress"],
        f"Which garment is wanted? {HOSTILE}": ["café-coloured dress", "dress"],
        "When is the wedding?": ["on Friday"],
        "On which day does the sister marry?": ["on Friday"],
        "How much is the dress on offer?": ["$1,299.50", "costs $1,299.50"],
        "What is the price of the offered dress?": ["$1,299.50", "costs $1,299.50"],
    }
