"""A shopper and an assistant talk about the views of one scene."""

import random
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, partial

from ontology.acts import Intent
from ontology.dialog import Dialog, Goal, Utterance
from ontology.domain import Domain
from ontology.records import InputError
from ontology.splits import HeldOut
from ontology.streams import stream
from ontology.view import View
from simulator.appearance import Appearance
from simulator.assistant import Assistant, Reply
from simulator.describer import Describer
from simulator.grammar import Speaker, Voice
from simulator.ground import Ground
from simulator.market import Market
from simulator.moves import Move
from simulator.noise import Channel, meaning_of
from simulator.phrasing import Phrasing
from simulator.script import DraftTurn, Script
from simulator.searching import Searcher, updated
from simulator.sentences import assistant_utterance, shopper_utterance
from simulator.settings import DialogSettings, goal_graph
from simulator.shopper import GOAL_OF, Shopper, lead_after
from simulator.sight import Sight, is_plain
from simulator.wishes import SEARCHES, Wish, ask_again

FEWEST_PLAIN_OBJECTS = 2
FEWEST_SHARED_OBJECTS = 2
FEATURED = 6.0  # how much likelier a held-out phrase family is in its own split
MOST_REPEATS = 3  # of a request that is misheard
ASSISTANT_STYLE = ""

_goal = cache(Goal)


def can_talk_about(domain: Domain, view: View) -> bool:
    return view.domain == domain.name and sum(is_plain(seen, view) for seen in view.objects) >= FEWEST_PLAIN_OBJECTS


class Stage:
    """What is worked out once for all the dialogs of a scene."""

    def __init__(self, market: Market, views: Sequence[View]) -> None:
        domain = market.domain
        self.views = tuple(views)
        self.appearance = Appearance(market, views)
        self.sights = [Sight(view, domain) for view in views if can_talk_about(domain, view)]
        if not self.sights:
            raise InputError(f"no view of this scene has {FEWEST_PLAIN_OBJECTS} objects that are plain to see")

    @cached_property
    def walks(self) -> list[tuple[Sight, Sight]]:
        """Pairs of views that overlap."""
        pairs = ((here, there) for here in self.sights for there in self.sights if here is not there)
        return [(here, there) for here, there in pairs if len(here.plain & there.plain) >= FEWEST_SHARED_OBJECTS]


class Simulator:
    def __init__(self, domain: Domain, settings: DialogSettings, held_out: Mapping[str, HeldOut]) -> None:
        self.domain, self.settings, self.held_out = domain, settings, held_out
        self.market = Market(domain)
        self.channel = Channel(self.market, settings.noise)
        graph = goal_graph(settings.transitions)
        self.successors = {goal: {then: edge["weight"] for then, edge in graph[goal].items()} for goal in graph}
        self.voice = cache(self._voice)
        self._stage: Stage | None = None

    def _voice(self, style: str, split: str) -> Voice:
        weights = dict(self.domain.grammar.styles.get(style, {}))
        for name, held_out in self.held_out.items():
            for family in held_out.phrases:
                weights[family] = weights.get(family, 1) * (FEATURED if name == split else 0)
        return Voice(self.domain.grammar, weights)

    def dialog(self, views: Sequence[View], seed: int, index: int, split: str) -> Dialog:
        """Dialog `index` of `seed`, set in the scene that these views show."""
        return self.dialogs(views, seed, (index,), split)[0]

    def dialogs(self, views: Sequence[View], seed: int, indexes: Iterable[int], split: str) -> list[Dialog]:
        """The same dialogs as `dialog` gives, in less time."""
        if self._stage is None or self._stage.views != tuple(views):
            self._stage = Stage(self.market, views)
        self._stage.views = tuple(views)  # views that were read again are equal, but slow to compare
        conversations = [_Conversation(self, self._stage, seed, index, split) for index in indexes]
        for conversation in conversations:
            conversation.run()
        return [conversation.worded() for conversation in conversations]

    def forget_scene(self) -> None:
        """Frees what was worked out for the latest scene."""
        self._stage = None


class Visitor(Shopper):
    """A shopper in one scene, with a style, a first view and perhaps a second."""

    def __init__(self, simulator: Simulator, stage: Stage, split: str, rng: random.Random) -> None:
        self.style = rng.choice(sorted(simulator.domain.grammar.styles))
        first, self._next_sight = _choose_views(stage, simulator.settings, rng)
        ground = Ground(stage.appearance, first)
        withheld = [held_out for name, held_out in simulator.held_out.items() if name != split]
        searcher = Searcher(ground, simulator.market, withheld, rng)
        super().__init__(simulator.successors, Describer(ground, rng), searcher, simulator.settings)
        self._goals_before_moving = rng.randint(1, max(1, min(4, len(self.agenda) - 1)))

    def moves_on(self, goals_so_far: int) -> bool:
        """Goes to its second view if the time has come, and says whether it did."""
        if self._next_sight is None or goals_so_far < self._goals_before_moving:
            return False
        self.ground.move_to(self._next_sight)
        self._next_sight = None
        return True


class _Conversation:
    def __init__(self, simulator: Simulator, stage: Stage, seed: int, index: int, split: str) -> None:
        self.simulator, self.index, self.split = simulator, index, split
        self.domain, settings = simulator.domain, simulator.settings
        # The shopper has a stream of its own, so nothing that the assistant knows can sway its opening.
        self.shopper = Visitor(simulator, stage, split, stream(seed, "shopper", index))
        self.ground, self.wording = self.shopper.ground, stream(seed, "wording", index)
        assistant_rng = stream(seed, "assistant", index)
        self.assistant = Assistant(Describer(self.ground, assistant_rng), simulator.market)
        self.noise = stream(seed, "noise", index) if settings.noise else None
        self.script = Script()
        self.turns: list[DraftTurn] = []
        self.goals: list[Goal] = []

    def run(self) -> None:
        lead, most_turns = "lead.hello", self.simulator.settings.max_turns
        while self.shopper.agenda and len(self.turns) < most_turns:
            if self.shopper.moves_on(len(self.goals)):
                lead = "lead.moved"
            lead = self._pursue_goal(lead)

    def worded(self) -> Dialog:
        return Dialog(
            id=self.index,
            domain=self.domain.name,
            scene=self.ground.sight.view.scene,
            split=self.split,
            style=self.shopper.style,
            goals=tuple(self.goals),
            turns=tuple([turn.worded(self.script) for turn in self.turns]),
        )

    def _pursue_goal(self, lead: str) -> str:
        """Plays one request through to its reply. Returns the rule with which the shopper may react to that."""
        most_turns = self.simulator.settings.max_turns
        request = self.shopper.request(may_be_ambiguous=len(self.turns) + 2 <= most_turns)
        reply = self._attempt(request, lead)
        last_turn = min(most_turns, len(self.turns) + MOST_REPEATS)
        while self.turns[-1].heard:
            wish, self.shopper.constraints = Wish.behind(request, self.shopper.constraints), ()
            again = ask_again(wish, reply.move, self.script[self.turns[-1].assistant], self.shopper.describer)
            if again is None or len(self.turns) == last_turn:
                return "lead.enough" if again or not reply.call else ""
            request, self.shopper.constraints = again, () if again.targets else again.constraints
            reply = self._attempt(request, "lead.wrong" if reply.call else "lead.again")
        self.shopper.hear(request, reply.move)
        return lead_after(reply.move)

    def _attempt(self, request: Move, lead: str) -> Reply:
        """One goal of the record, which ends early if the shopper is misheard."""
        reply = self._exchange(request, lead, request)
        exchanges = [(request, reply.move)]
        if reply.move.intent is Intent.REQUEST_DISAMBIGUATE and not self.turns[-1].heard:
            answer = self.shopper.answer(reply.move)
            reply = self._exchange(answer, "", request)
            exchanges.append((answer, reply.move))
        heard = self.turns[-1].heard
        self.ground.finish_goal(exchanges, heard.objects if heard else None)
        self.goals.append(_goal(kind=GOAL_OF[request.intent], outcome="misheard" if heard else reply.outcome))
        return reply

    def _exchange(self, move: Move, lead: str, request: Move) -> Reply:
        said = self._shopper_says(move, lead)
        heard = self._mishear(self.script[said], self.noise) if self.noise else None
        if heard is None:
            reply = self.assistant.reply(move.as_heard())
        else:
            reply = self.assistant.reply_to_garbled(meaning_of(heard))
            if request.intent in SEARCHES:
                self.assistant.constraints = self.shopper.constraints  # the state is what was meant
        speaker = Speaker(self.simulator.voice(ASSISTANT_STYLE, self.split), self.wording)
        phrasing = Phrasing(self.domain, speaker, "assistant")
        cart = self.ground.cart
        if reply.move.intent is Intent.CONFIRM_ADD_TO_CART:
            cart = tuple(dict.fromkeys(cart + reply.move.objects))
        self.turns.append(
            DraftTurn(
                view=self.ground.sight.view.id,
                goal=len(self.goals),
                user=said,
                assistant=self.script.add(partial(assistant_utterance, reply.move, phrasing)),
                call=reply.call,
                constraints=self.assistant.constraints,
                cart=cart,
                matched=move.matched,
                heard=heard,
            )
        )
        return reply

    def _mishear(self, said: Utterance, rng: random.Random) -> Utterance | None:
        heard = self.simulator.channel.garble(said, rng)
        if heard is None:
            return None
        mentions = tuple(
            one.model_copy(update={"objects": self.assistant.takes_for(one.description)})
            if one.role == "target"
            else one
            for one in heard.mentions
        )
        objects = tuple(id_ for mention in mentions for id_ in mention.objects)
        meaning = meaning_of(heard)
        wanted = meaning.constraints
        if said.intent is Intent.INFORM_GET and objects:
            wanted = self.assistant.api.similar(objects[0], meaning.requested, wanted).constraints
        elif said.intent is Intent.INFORM_REFINE:
            wanted = updated(self.shopper.constraints, wanted, ())
        if not self.shopper.searcher.allows(wanted):
            return None  # a held-out pair is never searched for, even by mistake
        return heard.model_copy(update={"mentions": mentions, "objects": objects})

    def _shopper_says(self, move: Move, lead: str) -> int:
        """Returns the number of the line in the script."""
        speaker = Speaker(self.simulator.voice(self.shopper.style, self.split), self.wording)
        phrasing, pair = Phrasing(self.domain, speaker, "user"), self.shopper.wants_a_pair(move)
        return self.script.add(partial(shopper_utterance, move, phrasing, lead, pair))


def _choose_views(stage: Stage, settings: DialogSettings, rng: random.Random) -> tuple[Sight, Sight | None]:
    if rng.random() < settings.two_views and stage.walks:
        return rng.choice(stage.walks)
    return rng.choice(stage.sights), None
