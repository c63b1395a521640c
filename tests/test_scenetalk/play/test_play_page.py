import json

import pytest
from crowd import reworded
from playwright.sync_api import expect
from report_pages import HOSTILE, packed_dialogs

from paraphrase_ui.storage.store import Paraphrase
from paraphrase_ui.tasks import dialog_key
from scenetalk.corpus.collected.paraphrases import open_store
from scenetalk.corpus.collected.study import materials_of
from scenetalk.corpus.reader import Corpus
from scenetalk.evaluation.report.from_corpus import misheard
from scenetalk.play.folder import read_episodes

# The rule assistant, with a slip at the start of each episode: from the third on, it asks what was meant.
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
    (tmp_path / "one.toml").write_text("scenes = 1\ndialogs = 1\nscene = { cameras = 2, width = 480, height = 270 }")
    options = ("--config", tmp_path / "one.toml", "--domain", "fashion", "--no-images", "--noise", 1, "--workers", 1)
    run("generate", tmp_path / "corpus", *options)
    corpus = Corpus(tmp_path / "corpus")
    [dialog] = corpus.dialogs()
    texts = reworded(materials_of(corpus)(dialog.id))
    pairs = tuple(zip(texts[::2], texts[1::2], strict=True))
    with open_store(corpus) as store:
        store.add(Paraphrase(key=dialog_key(dialog), dialog=dialog.id, source="human", route="csv", texts=pairs))
    heard = [turn.heard and misheard(turn.user.text, turn.heard.text) for turn in dialog.turns]
    assert any(heard)
    for text, first in (("template", dialog.turns[0].user.text), ("best", texts[0])):
        run("report", corpus.path, "--text", text)
        [row] = packed_dialogs(corpus.path / "report.html")
        assert row[5][0][1][1] == first
        assert [turn[3] for turn in row[5]] == json.loads(json.dumps(heard))


def test_browsing_a_run(run, pictured_corpus, tmp_path, browser):
    (tmp_path / "clumsy.py").write_text(f"CORPUS = {str(pictured_corpus.path)!r}{CLUMSY}")
    options = ("--assistant", f"{tmp_path / 'clumsy.py'}:Clumsy", "--meanings", "--noise", 0.1, "--episodes", 12)
    results = json.loads(run("play", pictured_corpus.path, tmp_path / "out", *options, "--json").stdout)
    episodes, address = list(read_episodes(tmp_path / "out")), (tmp_path / "out/report.html").as_uri()
    page, faults, requests = browser.new_page(offline=True), [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)

    def shows(passes):
        count = sum(map(passes, episodes))
        assert 0 < count < len(episodes)
        expect(page.locator("#range")).to_have_text(f"1\N{EN DASH}{min(count, 10)} of {count}")

    def opened(episode):
        page.fill("[name=text]", f"#{episode.seed}")
        expect(page.locator(".dialog h2")).to_have_text([f"Episode {episodes.index(episode) + 1}"])
        return page.locator(".turn")

    interval = "{mean:.1%}{low:.1%} to {high:.1%}"
    expect(page.locator("#scores tr").nth(1)).to_contain_text(interval.format_map(results["success"]))
    expect(page.locator("[data-value=ask]")).to_contain_text(interval.format_map(results["success_by_goal"]["ask"]))
    expect(page.locator("#results b")).to_have_text(list(map(str, results["results"].values())))
    page.click("[data-value=compare]")
    shows(lambda episode: any(goal.kind == "compare" for goal in episode.goals))
    page.select_option("[name=goal]", "")
    for name, passes in {
        "failed": lambda episode: any(goal.result not in ("met", "declined") for goal in episode.goals),
        "wrongItems": lambda episode: any(turn.wrong_items for turn in episode.turns),
        "misheard": lambda episode: any(turn.heard for turn in episode.turns),
    }.items():
        page.check(f"[name={name}]")
        shows(passes)
        page.uncheck(f"[name={name}]")

    expect(opened(episodes[0]).first.locator(".malformed code")).to_have_text(episodes[0].turns[0].fault)
    episode = episodes[1]
    turn, wrong = opened(episode).first, episode.turns[0].wrong_items
    expect(turn.locator(".assistant p")).to_have_text(HOSTILE)
    expect(turn.locator(".judgement")).to_contain_text(f"Wrongly in the cart: #{wrong[0]}, #{wrong[1]}\N{MINUS SIGN}46")
    expect(page.locator(".ending")).to_have_count(len(episode.goals))
    expect(page.locator(".ending").first).to_contain_text("spoiled by a wrong item")
    expect(page.locator(".farewell")).to_have_text(episode.farewell)
    expect(page.locator(".dialog header .note")).to_contain_text(str(abs(sum(one.reward for one in episode.turns))))
    turn.locator(".assistant .mention").first.hover()
    expect(page.locator(".box.lit")).to_have_attribute("data-object", str(wrong[0]))
    expect(page.locator(".stage image")).to_have_count(1)
    clear = next(one for one in episodes[2:] if not (one.turns[0].heard or one.turns[0].user.ambiguous_mention))
    expect(opened(clear).first.locator(".judgement")).to_contain_text("Needless question")
    episode, number = next((one, n) for one in episodes for n, turn in enumerate(one.turns) if turn.heard)
    heard = misheard(episode.turns[number].user.text, episode.turns[number].heard)
    turn = opened(episode).nth(number)
    expect(turn.locator(".heard span")).to_have_text(heard.text)
    expect(turn.locator("mark")).to_have_text([heard.text[start:end] for start, end in heard.changed])
    assert (faults, requests, page.locator("img").count()) == ([], [address], 0)
