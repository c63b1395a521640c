"""Live play: how the shopper reacts, what is scored, and the built-in assistants."""

import gc
import json
import random
from contextlib import suppress
from copy import copy, deepcopy
from functools import partial

import numpy as np
import pytest
from folders import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

from ontology.acts import Intent
from ontology.records import InputError
from scenetalk import ShopEnv
from scenetalk.play.assistants import RuleAssistant
from scenetalk.play.planner import planning_assistant, rehearse
from scenetalk.play.players import built_in_assistant
from scenetalk.play.results import Totals, episode_seeds, figures_of, mean_count, mean_of, play, share_of
from simulator import JudgedReply
from simulator.dialog.goals import next_request
from simulator.planning.belief import Guess, in_order

ASK, CART, SEARCH = Intent.ASK_GET, Intent.REQUEST_ADD_TO_CART, Intent.REQUEST_GET
EXAMPLE = ROOT / "examples/play_assistant.py"


@pytest.fixture(scope="module")
def env(small_corpus):
    return ShopEnv(small_corpus, meanings=True)


def reach(env, intent, holds=lambda goal: True):
    """The observation with which the shopper opens a clear request of this sort."""
    assistant = RuleAssistant(env)
    for seed in range(2000):
        observation, info = env.reset(seed=seed)
        while "episode" not in info:
            goal = env.shopper.goal
            clear = not any(target.candidates for target in goal.request.targets)
            if observation["meaning"].reacts_to is None and goal.request.intent is intent and clear and holds(goal):
                return observation, goal
            observation, *_, info = env.step(assistant.reply(observation))
    raise AssertionError("no such request")


def asks_one_price(goal):
    return goal.request.requested == ("price",) and len(goal.request.objects) == 1


def other_than(observation, goal):
    return next(id_ for id_ in observation["boxes"] if id_ not in (*goal.request.objects, *observation["cart"]))


def reply(act, objects=(), text=""):
    return {"act": act, "objects": objects, "text": text}


def figures(env, assistant, episodes):
    return figures_of([Totals.of(episode) for episode in play(env, assistant, episode_seeds(0, episodes))])


def test_an_episode_depends_on_its_seed_alone(small_corpus):
    def episodes(seeds):
        noisy = ShopEnv(small_corpus, noise=0.3)
        return list(play(noisy, built_in_assistant("rule", noisy), seeds))

    assert episodes(range(12)) == episodes(reversed(range(12)))[::-1]


def test_a_deep_copy_goes_on_as_the_original_would_after_that_has_moved_on(small_corpus):
    def told(shop):
        return [shop.step({"act": "REQUEST:DISAMBIGUATE"})[0]["text"] for _ in range(3)]

    original = ShopEnv(small_corpus, split="train")
    original.reset(seed=0)
    copied, expected = deepcopy(original), told(original)
    for seed in range(1, 12):
        original.reset(seed=seed)
    del original
    gc.collect()
    assert told(copied) == expected


def test_an_observation_gives_away_neither_the_goal_nor_any_look(small_corpus):
    observation, info = ShopEnv(small_corpus).reset(seed=3)
    assert observation.keys() == {"text", "history", "view", "picture", "size", "boxes", "cart", "catalog"}
    assert info == {"seed": 3}
    catalog = observation["catalog"]
    told = {name for entry in catalog.lookup(observation["boxes"]).values() for name in entry}
    assert "price" in told
    assert not any(catalog.slots[name].visible for name in told)
    first = next(iter(observation["boxes"]))
    assert first in catalog.search({"brand": catalog.lookup([first])[first]["brand"]})
    for name in ("type", "color", "wish"):
        for call in (partial(catalog.search, {name: "red"}), partial(catalog.similar, first, [name])):
            with pytest.raises(InputError, match=f"only the picture shows {name}"):
                call()
    with pytest.raises(InputError, match="only the picture shows which are of one sort"):
        catalog.similar(first)


def test_the_shopper_corrects_a_wrong_item_which_stays_in_the_cart(env):
    observation, goal = reach(env, CART)
    wrong = other_than(observation, goal)
    observation, reward, over, _, info = env.step(reply("CONFIRM:ADD_TO_CART", [wrong]))
    assert (info["verdict"], reward, over) == ("wrong", -26, False)
    assert observation["text"].startswith(("No", "That's not"))
    observation, reward, _, _, info = env.step(reply("CONFIRM:ADD_TO_CART", goal.request.objects))
    assert (info["verdict"], reward) == ("served", 9)
    assert {wrong, *goal.request.objects} <= set(observation["cart"])
    while "episode" not in info:
        *_, info = env.step(None)
    assert "spoiled" in [goal.result for goal in info["episode"].goals]
    assert Totals.of(info["episode"]).wrong_items == 1


def test_the_shopper_answers_each_sort_of_question_and_then_gives_up(env):
    observation, goal = reach(env, ASK, asks_one_price)
    (meant,), other = goal.request.objects, other_than(observation, goal)
    steps = [env.step(reply("REQUEST:DISAMBIGUATE", named)) for named in ([], [other], [meant, other], [meant], [])]
    assert [info["verdict"] for *_, info in steps] == ["open", "no", "choice", "yes", "open"]
    assert [(reward, over) for _, reward, over, _, _ in steps] == [(-1, 0), (-2, 0), (-1, 0), (-1, 0), (-11, 1)]
    episode = steps[-1][-1]["episode"]
    assert [turn.user.objects for turn in episode.turns[-4:]] == [(meant,)] * 3 + [()]
    assert all(turn.needless for turn in episode.turns[-5:])
    assert episode.goals[-1].result == "gave_up"
    with pytest.raises(RuntimeError):
        env.step(None)


def test_a_question_that_names_half_the_view_learns_nothing_from_it(env):
    observation, goal = reach(env, CART)
    others = [id_ for id_ in observation["boxes"] if id_ not in goal.request.objects][:6]
    questions = (reply("REQUEST:DISAMBIGUATE", named) for named in (others, [*others, *goal.request.objects]))
    assert [env.step(question)[-1]["verdict"] for question in questions] == ["open", "open"]


def test_the_shopper_goes_on_after_an_offer_of_many_objects(env):
    def found(goal):
        return goal.search(env.shopper.ground).found

    def mentionable(goal):
        return tuple(filter(env.shopper.mind.can_mention, found(goal)))

    _, goal = reach(env, SEARCH, lambda goal: len(mentionable(goal)) > 3)
    shopper = env.shopper
    shopper.respond(JudgedReply("served", Intent.INFORM_GET, mentionable(goal)))
    requests = [next_request(copy(shopper.mind), "ask") for _ in range(20)]
    assert max(len(request.objects) for request in requests if request) == 2


def test_a_right_offer_with_a_false_price_misinforms(env):
    def found(goal):
        return goal.search(env.shopper.ground).found

    _, goal = reach(env, SEARCH, found)
    _, reward, *_, info = env.step(reply("INFORM:GET", found(goal)[:1], "This one is $1.23."))
    assert (info["verdict"], reward) == ("misinformed", -26)


def test_a_wordless_offer_and_unasked_facts_cost_something(env):
    def reward_for(wording):
        observation, goal = reach(env, SEARCH, lambda goal: len(goal.constraints) == 1 and found(goal))
        facts = observation["catalog"].lookup(found(goal))[found(goal)[0]]
        return env.step(reply("INFORM:GET", found(goal)[:1], wording.format_map(facts)))[1]

    def found(goal):
        return goal.constraints[0].slot == "type" and goal.search(env.shopper.ground).found

    wordings = ("This one?", "", "This is by {brand}.", "This is by {brand}, at ${price}.")
    assert list(map(reward_for, wordings)) == [9, 6, 8, 3]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("It is ${price:.2f}.", "served"),
        ("Item {id} costs {price:g} dollars.", "served"),
        ("It is ${other:.2f}.", "misinformed"),
        ("It is ${price:.2f} or ${other:.2f}.", "misinformed"),
        ("It is a bargain.", "unanswered"),
    ],
)
def test_facts_are_read_from_the_text(env, text, verdict):
    observation, goal = reach(env, ASK, asks_one_price)
    (id_,) = goal.request.objects
    price = observation["catalog"].lookup([id_])[id_]["price"]
    *_, info = env.step(reply("INFORM:GET", [id_], text.format(id=id_, price=price, other=price + 3)))
    assert info["verdict"] == verdict


def test_the_shopper_objects_only_to_offers_that_it_can_see_are_wrong(env):
    def dearer(goal):
        """Of the right sort and over the budget."""
        if [wanted.slot for wanted in goal.constraints] != ["type", "price"]:
            return None
        noun, price = goal.constraints
        catalog = env.shopper.ground.appearance
        return next(
            (
                id_
                for id_ in sorted(env.shopper.ground.in_view.plain)
                if catalog.noun(id_) == noun.value and price.operator == "under"
                if catalog.items[id_].attributes["price"] > price.value
            ),
            None,
        )

    observation, goal = reach(env, SEARCH, lambda goal: dearer(goal) is not None)
    right_sort = observation["catalog"].search({"type": goal.constraints[0].value})
    other_sort = next(id_ for id_ in observation["boxes"] if id_ not in right_sort)
    assert env.step(reply("INFORM:GET", [other_sort]))[-1]["verdict"] == "wrong"
    assert env.step(reply("INFORM:GET", [dearer(goal)]))[-1]["verdict"] == "misinformed"


@pytest.mark.parametrize(
    "action",
    [
        None,
        7,
        "hello",
        "[]",
        {},
        reply("ASK:GET"),
        reply("INFORM:GET", [9999]),
        *(reply("INFORM:GET", text=text) for text in ("a" * 5000, "$1 " * 1000, "red " * 1000)),
    ],
)
def test_a_malformed_reply_is_a_failed_turn(env, action):
    env.reset(seed=0)
    observation, reward, over, _, info = env.step(action)
    assert (info["verdict"], reward, over) == ("malformed", -6, False)
    assert info["fault"].startswith("reply: ")
    assert len(observation["history"]) == 2


@pytest.mark.parametrize("form", [dict, json.dumps, lambda one: one | {"objects": np.array(one["objects"])}])
def test_a_reply_may_come_as_programs_and_models_write_it(env, form):
    _, goal = reach(env, CART)
    action = {"act": "confirm:add_to_cart ", "objects": list(goal.request.objects), "text": None, "why": "asked"}
    assert env.step(form(action))[-1]["verdict"] == "served"


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.text(st.characters(), max_size=30))
def test_no_reply_breaks_an_episode_or_its_transcript(env, seed, junk):
    rng, rule = random.Random(seed), RuleAssistant(env)
    observation, info = env.reset(seed=seed)
    while "episode" not in info:
        text = rng.choice([junk, f"{junk} $", "1e999 or 99999999999999999999.5 stars", "\ud800"])
        wild = reply(rng.choice(list(Intent)), rng.sample(list(observation["boxes"]), rng.randint(0, 2)), text)
        sound = observation["meaning"].reacts_to is None and rule.reply(observation)
        observation, *_, info = env.step(sound if sound and rng.random() < 0.8 else wild)
    assert len(json.loads(info["episode"].model_dump_json())["turns"]) == len(observation["history"]) // 2


def test_the_catalog_takes_the_shoppers_words_and_refuses_nonsense(small_corpus):
    env = ShopEnv(small_corpus, search_looks=True)
    seed = next(seed for seed in range(99) if env.scene_of(seed).domain == "furniture")
    observation, _ = env.reset(seed=seed)
    catalog, items = observation["catalog"], env.shopper.ground.appearance.items
    first = items[next(iter(observation["boxes"]))].attributes
    plural = catalog.slots["type"].plurals_for(first["type"])[-1].upper()
    assert catalog.search({"type": plural, "price": {"at_most": np.int64(first["price"])}}) == [
        id_
        for id_ in observation["boxes"]
        if items[id_].attributes["type"] == first["type"] and items[id_].attributes["price"] <= first["price"]
    ]
    for wanted in ({"hue": "red"}, {"price": "red"}, {"price": {"near": 3}}, {"type": {"under": 3}}, "sofa"):
        with pytest.raises(InputError):
            catalog.search(wanted)
    for shared, message in (("brand", "no list"), (["price"], "is a number")):
        with pytest.raises(InputError, match=message):
            catalog.similar(next(iter(observation["boxes"])), shared)
    with pytest.raises(InputError, match="no list"):
        catalog.lookup(0)


def test_with_no_noise_the_rule_assistant_meets_the_goals_and_a_random_one_does_not(small_corpus):
    env = ShopEnv(small_corpus, split="train")
    rule = figures(env, built_in_assistant("rule", env), 120)
    assert rule.success.mean >= 0.99
    assert (rule.wrong_items.mean, rule.needless_questions.mean) == (0, 0)
    assert figures(env, built_in_assistant("random", env), 120).success.mean < 0.2
    assert figures(env, built_in_assistant("always-confirm", env), 20).needless_questions.mean > 2


@pytest.fixture(scope="module")
def noisy(small_corpus):
    env = ShopEnv(small_corpus, noise=0.3, meanings=True)
    return env, rehearse(env, 100)


def test_under_noise_the_planner_beats_the_rules_and_spoils_fewer_carts_than_the_mdp(noisy):
    env, tallies = noisy
    planner, mdp = (figures(env, planning_assistant(env, name, tallies), 100) for name in ("pbvi", "mdp"))
    for rival in ("rule", "always-confirm"):
        theirs = figures(env, built_in_assistant(rival, env), 100)
        assert planner.reward.low > theirs.reward.high
        assert planner.success.low > theirs.success.high
    assert planner.wrong_items.mean < mdp.wrong_items.mean


@pytest.mark.parametrize("planner", ["pbvi", "qmdp", "grid"])
def test_a_planner_wants_to_be_surer_before_it_fills_the_cart(noisy, planner):
    env, tallies = noisy
    choose = planning_assistant(env, planner, tallies).choose
    assert [choose("add_to_cart", chance, 5) == "act" for chance in (0.4, 0.8, 1)] == [False, False, True]
    assert choose("ask", 0.6, 5) != choose("ask", 0.6, 1) == "act"  # the shopper will not wait for another answer


def test_the_belief_is_as_sure_as_it_is_right(noisy):
    env, tallies = noisy
    assistant, guesses = planning_assistant(env, "qmdp", tallies), []
    for seed in range(100):
        observation, info = env.reset(seed=seed)
        while "episode" not in info:
            action, goal = assistant.reply(observation), env.shopper.goal
            meant = Guess(tuple(sorted(goal.request.objects)), in_order(goal.constraints, "type"))
            guesses.append((assistant.chance, assistant.guess == meant))
            observation, *_, info = env.step(action)
    for low, high in ((0, 0.6), (0.6, 0.95), (0.95, 1)):
        chance, right = np.mean([guess for guess in guesses if low < guess[0] <= high], axis=0)
        assert right == pytest.approx(chance, abs=0.12)


def test_intervals_cover_the_truth_though_an_episodes_goals_go_together():
    rng = np.random.default_rng(0)
    samples = [rng.binomial(5, rng.beta(1.6, 0.4, 60)) for _ in range(300)]
    shares = [share_of([(hits, 5) for hits in sample]) for sample in samples]
    assert np.mean([one.low <= 0.8 <= one.high for one in shares]) == pytest.approx(0.95, abs=0.035)
    assert np.mean([one.low <= 4 <= one.high for one in map(mean_of, samples)]) == pytest.approx(0.95, abs=0.035)
    assert share_of([(4, 4)] * 10).low == pytest.approx(0.722, abs=0.001)  # Wilson's, for 10 of 10
    assert share_of([(0, 0)]).mean is None
    assert mean_count([0] * 10).high == pytest.approx(0.369, abs=0.001)


def test_pass_k_is_the_chance_that_k_trials_of_a_seed_are_all_flawless():
    def trial(seed, flawless):
        return Totals(seed, 9 * flawless, 1, 0, 0, 0, (("ask", True, "met" if flawless else "gave_up"),), flawless)

    once = [trial(seed, number < flawless) for seed, flawless in enumerate((4, 2, 0)) for number in range(4)]
    own = figures_of(once, trials=4)
    assert [estimate.mean for estimate in own.pass_k.values()] == pytest.approx([1 / 2, (1 + 1 / 6) / 3, 1 / 3, 1 / 3])
    twice = figures_of(once * 2, trials=8)  # more trials of the same seeds say little of other seeds
    assert (twice.success, twice.reward) == (own.success, own.reward)


def test_the_command_plays_a_users_class_and_keeps_its_folder_for_that_run(run, small_corpus, tmp_path):
    command = "play", small_corpus.path, tmp_path, "--assistant", f"{EXAMPLE}:Blind", "--episodes", 8, "--json"
    results = json.loads(run(*command).stdout)
    episodes = (tmp_path / "episodes.jsonl").read_bytes()
    rewards = [sum(turn["reward"] for turn in json.loads(line)["turns"]) for line in episodes.splitlines()]
    assert results["reward"]["mean"] == sum(rewards) / 8
    assert 0 < results["success"]["mean"] < 1
    run(*command)
    assert "holds other output" in run(*command, "--noise", 0.1, status=1).output
    assert (tmp_path / "episodes.jsonl").read_bytes() == episodes


def test_a_failing_class_keeps_its_finished_episodes_unless_they_would_replace_a_whole_run(run, small_corpus, tmp_path):
    def play_until(last, out):
        source = f"""class Tiring:
            episodes = 0
            def reset(self): self.episodes += 1
            def reply(self, observation): return 1 / ({last} + 1 - self.episodes)"""
        (tmp_path / "mine.py").write_text(source)
        with suppress(ZeroDivisionError):
            run("play", small_corpus.path, out, "--assistant", f"{tmp_path}/mine.py:Tiring", "--episodes", 4)
        results = json.loads((out / "results.json").read_text())
        return results["assistant"], results["episodes"]

    assert [play_until(last, tmp_path / "out") for last in (2, 4, 1)] == [("mine.py:Tiring", n) for n in (2, 4, 4)]


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--assistant", "clever", "name one of rule"),
        ("--assistant", "nowhere.py:Mine", "no such file"),
        ("--assistant", "no_such_module:Mine", "no module"),
        ("--assistant", f"{EXAMPLE}:Deaf", "has no class Deaf"),
        ("--split", "test", "name one of"),
    ],
)
def test_a_wrong_option_gets_one_line(run, small_corpus, tmp_path, option, value, message):
    assert message in run("play", small_corpus.path, tmp_path / "out", option, value, status=1).output
    assert not (tmp_path / "out").exists()
