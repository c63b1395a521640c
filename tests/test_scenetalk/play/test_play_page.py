import json
import re
import shutil

import pytest
from folders import RELEASED
from playwright.sync_api import expect
from report_pages import HOSTILE, expect_found, lit_boxes, packed_dialogs, point_at, visiting

from scenetalk.corpus.reader import Corpus
from scenetalk.evaluation.report.from_corpus import misheard
from scenetalk.play.folder import read_episodes

# The rule assistant, with a slip at the start of each episode: from the third on, it asks what was meant.
# From the tenth on, it also answers every question about the wrong object.
CLUMSY = f"""
from scenetalk.play.assistants import RuleAssistant
from scenetalk.play.env import ShopEnv

class Clumsy(RuleAssistant):
    def __init__(self):
        super().__init__(ShopEnv(CORPUS, split="train"))
        self.env.reset(seed=0)
        self.episode = 0

    def reply(self, observation):
        self.episode += not observation["history"]
        slips = {{
            1: {HOSTILE!r},
            2: {{"act": "CONFIRM:ADD_TO_CART", "objects": list(observation["boxes"])[:2], "text": {HOSTILE!r}}},
        }}
        reply = super().reply(observation)
        if observation["meaning"].reacts_to is None:
            self.is_asked = observation["meaning"].heard.intent in ("ASK:GET", "REQUEST:COMPARE")
        if self.episode >= 10 and self.is_asked:
            return {{"act": "INFORM:GET", "objects": [min(observation["boxes"])], "text": "It is nice."}}
        return reply if observation["history"] else slips.get(self.episode, {{"act": "REQUEST:DISAMBIGUATE"}})
"""


@pytest.mark.parametrize(
    ("said", "heard", "changed"),
    [
        ("A red hat by the red coat.", "A red hat by the blue coat.", ["blue"]),
        ("Is a grey shirt left?", "Is an orange T-shirt left?", ["an orange T-shirt"]),
        ("The leftmost dark blue one.", "The rightmost red one.", ["rightmost red"]),
    ],
)
def test_the_changed_words(said, heard, changed):
    assert [heard[start:end] for start, end in misheard(said, heard).changed] == changed


def test_a_noisy_corpus_marks_the_same_words_once_it_is_reworded(run, tmp_path):
    corpus = Corpus(shutil.copytree(RELEASED / "format2/corpus", tmp_path / "corpus"))
    turns = [turn for dialog in corpus.dialogs() for turn in dialog.turns]
    heard = json.loads(json.dumps([turn.heard and misheard(turn.user.text, turn.heard.text) for turn in turns]))
    for text, is_reworded in (("template", False), ("best", True)):
        run("report", corpus.path, "--text", text)
        rounds = [each for row in sorted(packed_dialogs(corpus.path / "report.html")) for each in row[5]]
        assert [each[3] for each in rounds] == heard
        garbled = [(turn.user.text, each[1][1]) for turn, each in zip(turns, rounds, strict=True) if turn.heard]
        assert any(said != shown for said, shown in garbled) == is_reworded


@pytest.fixture(scope="module")
def out(run, pictured_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clumsy")
    (folder / "clumsy.py").write_text(f"CORPUS = {str(pictured_corpus.path)!r}{CLUMSY}")
    options = ("--assistant", f"{folder / 'clumsy.py'}:Clumsy", "--meanings", "--noise", 0.05, "--episodes", 12)
    run("play", pictured_corpus.path, folder / "out", *options)
    return folder / "out"


@pytest.fixture
def episodes(out):
    return list(read_episodes(out))


@pytest.fixture
def page(browser, out):
    with visiting(browser, out / "report.html") as visited:
        yield visited


def opened(page, episodes, episode):
    page.click("#dialogs-tab")
    page.fill("[name=text]", f"#{episode.seed}")
    expect(page.locator(".dialog h2")).to_have_text([f"Episode {episodes.index(episode) + 1}"])
    return page.locator(".turn")


def test_a_runs_figures_and_filters(page, out, episodes):
    def shows(passes):
        count = sum(map(passes, episodes))
        assert 0 < count < len(episodes)
        expect_found(page, count)

    results, interval = json.loads((out / "results.json").read_bytes()), "{mean:.1%}{low:.1%} to {high:.1%}"
    expect(page.locator("#scores tr").nth(1)).to_contain_text(interval.format_map(results["success"]))
    expect(page.locator("[href$='goal=ask']")).to_contain_text(interval.format_map(results["success_by_goal"]["ask"]))
    expect(page.locator("#results b")).to_have_text(list(map(str, results["results"].values())))
    page.click("[href$='goal=compare']")
    shows(lambda episode: any(goal.kind == "compare" for goal in episode.goals))
    page.click("#clear")
    for name, passes in {
        "failed": lambda episode: any(goal.result not in ("met", "declined") for goal in episode.goals),
        "wrongItems": lambda episode: any(turn.wrong_items for turn in episode.turns),
        "misheard": lambda episode: any(turn.heard for turn in episode.turns),
    }.items():
        page.check(f"[name={name}]")
        shows(passes)
        page.uncheck(f"[name={name}]")

    # The second episode's first goal is spoiled, and its others are not.
    pairs = [{(goal.kind, goal.result) for goal in episode.goals} for episode in episodes]
    kinds = {goal.kind for goal in episodes[1].goals}
    assert any((kind, "spoiled") not in pairs[1] for kind in kinds)
    page.select_option("[name=result]", "spoiled")
    for kind in sorted(kinds):
        page.select_option("[name=goal]", kind)
        expect_found(page, sum((kind, "spoiled") in each for each in pairs))
        for ending in page.locator(".turn.match .ending").all_inner_texts():
            assert f"{kind.replace('_', ' ')}: spoiled" in ending


def test_a_failed_episode_leads_with_its_goal_and_cause(page, episodes):
    episode = episodes[1]
    turn, wrong = opened(page, episodes, episode).first, episode.turns[0].wrong_items
    failure, goal = page.locator(".outcome .bad").first, episode.goals[0].kind.replace("_", " ")
    expect(failure).to_have_text(
        f"Goal 1, {goal}: spoiled by a wrong item · #{wrong[0]}, #{wrong[1]} went into the cart unasked"
    )
    expect(failure).to_be_in_viewport()
    expect(page.locator(".dialog header .good")).to_have_count(0)
    expect(page.locator(".tag").first).to_contain_text(str(abs(sum(one.reward for one in episode.turns))))
    expect(turn.locator(".assistant .mention.wrong")).to_have_text([f"#{id_}" for id_ in wrong])
    expect(page.locator(f"[data-object='{wrong[0]}']")).to_have_attribute("data-resting", "wrong")
    failure.click()
    assert lit_boxes(page.locator(".dialog"))[wrong[0]] == "wrong"
    stroke = page.locator(".box.wrong rect").evaluate("node => getComputedStyle(node).stroke")
    red, green, _ = map(int, re.findall(r"\d+", stroke))
    assert red > 2 * green
    expect(page.locator(".stage image")).to_have_count(1)


def test_a_wrong_object_is_lit_beside_the_one_that_was_meant(page, episodes):
    episode = next(one for one in episodes[9:] if one.goals[-1].kind in ("ask", "compare") and one.turns[-1].misfits)
    asked = next(turn for turn in episode.turns if turn.goal == len(episode.goals) - 1)
    [wrong], meant = episode.turns[-1].reply.objects, asked.user.objects
    point_at(opened(page, episodes, episode).locator(".mention.wrong").last)
    assert lit_boxes(page.locator(".dialog")) == dict.fromkeys(meant, "target") | {wrong: "wrong"}
    expect(page.locator(".outcome .bad").last).to_contain_text(f"gave up · it took #{wrong} for #{meant[0]}")


def test_each_reply_shows_what_came_of_it(page, episodes):
    expect(opened(page, episodes, episodes[0]).first.locator(".malformed code")).to_have_text(
        episodes[0].turns[0].fault
    )
    episode = episodes[1]
    turn, wrong = opened(page, episodes, episode).first, episode.turns[0].wrong_items
    expect(turn.locator(".assistant p")).to_have_text(HOSTILE)
    expect(turn.locator(".judgement")).to_contain_text(f"Wrongly in the cart: #{wrong[0]}, #{wrong[1]}\N{MINUS SIGN}46")
    expect(page.locator(".ending")).to_have_count(len(episode.goals))
    expect(page.locator(".farewell")).to_have_text(episode.farewell)
    expect(page.locator("img")).to_have_count(0)
    clear = next(one for one in episodes[2:] if not (one.turns[0].heard or one.turns[0].user.ambiguous_mention))
    expect(opened(page, episodes, clear).first.locator(".judgement")).to_contain_text("Needless question")
    episode, number = next((one, n) for one in episodes for n, turn in enumerate(one.turns) if turn.heard)
    heard = misheard(episode.turns[number].user.text, episode.turns[number].heard)
    turn = opened(page, episodes, episode).nth(number)
    expect(turn.locator(".heard span")).to_have_text(heard.text)
    expect(turn.locator("mark")).to_have_text([heard.text[start:end] for start, end in heard.changed])
