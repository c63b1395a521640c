"""The belief-tracking assistant, and the rehearsals from which it learns a small POMDP for each kind of goal."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import get_args

from ontology.dialog import GoalKind
from ontology.streams import stream
from scenetalk.play.assistants import ParsingAssistant
from scenetalk.play.env import GIVING_UP, MOST_PATIENCE, REWARDS, TURN, ShopEnv
from scenetalk.play.records import Meaning
from simulator import ENDS_GOAL, GOAL_OF, LiveReplies, Reply
from simulator.planning import BANDS, CHOICES, Belief, Choice, Guess, Step, SummaryPolicy, Tally, in_order

Chooser = Callable[[GoalKind, float, int], Choice]  # from the best guess's chance and the turns left

REHEARSALS = 400
REHEARSED_SCENES = 16
# One step of each sort, so that a case which no rehearsal met still has a model.
EXPECTED = (
    Step(True, "act", TURN + REWARDS["served"], None),
    Step(False, "act", TURN + REWARDS["wrong"], (True, 0.9)),
    Step(True, "confirm", TURN, (True, 1)),
    Step(False, "confirm", TURN + REWARDS["no"], (True, 0.9)),
    Step(True, "ask", TURN, (True, 0.9)),
    Step(False, "ask", TURN, (True, 0.9)),
)


class BeliefAssistant(ParsingAssistant):
    belief: Belief
    guess: Guess | None
    chance: float
    choice: Choice

    def __init__(self, env: ShopEnv, choose: Chooser) -> None:
        super().__init__(env)
        self.choose = choose

    def decide(self, meaning: Meaning, replies: LiveReplies, opening: bool) -> Reply:
        if opening:
            self.belief = Belief(self.env.simulator(replies.appearance.domain.name).channel)
        self._take_in(meaning)
        self.guess, self.chance = self.belief.best
        self.choice = self.choose(GOAL_OF[self.request.intent], self.chance, meaning.turns_left)
        if self.guess is None or self.choice == "ask":
            self.choice = "ask"
            return replies.ask()
        return replies.act(self.request, *self.guess) if self.choice == "act" else replies.confirm(*self.guess)

    def _take_in(self, meaning: Meaning) -> None:
        heard, verdict, belief = meaning.heard, meaning.reacts_to, self.belief
        if verdict is None:
            belief.open(heard, meaning.ground)
            return
        if (last := self.guess) and verdict in ("yes", "no"):
            # A question about objects leaves their constraints open.
            named = {one for one in belief.chances if (one.objects == last.objects if last.objects else one == last)}
            belief.exclude(belief.chances.keys() - named if verdict == "yes" else named)
        elif last and verdict == "wrong":
            belief.exclude([last])
        if heard.descriptions or heard.constraints:
            belief.hear(heard, meaning.ground)


def rehearse(env: ShopEnv, episodes: int = REHEARSALS) -> dict[GoalKind, Tally]:
    """Plays in training scenes at the same noise, choosing at random unless it is sure, and counts what follows."""
    has_training = any(scene.split == "train" for scene in env.corpus.manifest.scenes)
    shop = ShopEnv(
        env.corpus, split="train" if has_training else None, noise=env.noise, patience=MOST_PATIENCE, meanings=True
    )
    rng = stream(0, "rehearsal")
    shop.scenes = rng.sample(shop.scenes, min(REHEARSED_SCENES, len(shop.scenes)))
    assistant = BeliefAssistant(shop, lambda _, chance, __: "act" if chance > BANDS[-1] else rng.choice(CHOICES))
    steps: defaultdict[GoalKind, list[Step]] = defaultdict(list)
    for _ in range(episodes):
        observation, _ = shop.reset(seed=-rng.getrandbits(32))  # no episode of `play` has a negative seed
        last: tuple[GoalKind, Step] | None = None
        over = False
        while not over:
            action, goal = assistant.reply(observation), shop.shopper.goal
            noun = shop.shopper.domain.noun
            right = assistant.guess == Guess(tuple(sorted(goal.request.objects)), in_order(goal.constraints, noun))
            if last:
                steps[last[0]].append(last[1]._replace(then=(right, assistant.chance)))
            kind = GOAL_OF[goal.request.intent]
            observation, reward, over, _, info = shop.step(action)
            last = kind, Step(right, assistant.choice, reward, None)
            if info["verdict"] in ENDS_GOAL:
                steps[kind].append(last[1])
                last = None
    pooled = Tally.of([*EXPECTED, *(step for own in steps.values() for step in own)])
    return {kind: Tally.of(steps[kind]).leaning_on(pooled) for kind in get_args(GoalKind)}


def planning_assistant(env: ShopEnv, planner: str, tallies: Mapping[GoalKind, Tally]) -> BeliefAssistant:
    policies = {kind: SummaryPolicy(tally, planner, env.patience, GIVING_UP) for kind, tally in tallies.items()}
    return BeliefAssistant(env, lambda kind, chance, turns_left: policies[kind].choose(chance, turns_left))
