"""The shopper of a live episode: it asks as in a corpus, and follows up on whatever the assistant does."""

from collections.abc import Sequence
from functools import lru_cache

from ontology.acts import Intent
from ontology.description import Description
from ontology.dialog import Utterance
from ontology.streams import stream, stream_seed
from scenetalk.evaluation.play.records import Action, Verdict
from simulator import habits
from simulator.appearance import Appearance
from simulator.describer import Describer
from simulator.fit import Ids
from simulator.grammar import Speaker
from simulator.ground import Ground
from simulator.moves import Fact, Move, Reference
from simulator.phrasing import Phrasing
from simulator.selfplay import Simulator, Stage, Visitor
from simulator.sentences import shopper_utterance
from simulator.shopper import lead_after
from simulator.sight import Sight
from simulator.wishes import Wish

LEADS: dict[Verdict, str] = {
    "wrong": "lead.wrong",
    "unanswered": "lead.unanswered",
    "malformed": "lead.lost",
    "yes": "lead.yes",
    "no": "lead.no",
}


@lru_cache(4096)
def standalone_mention(appearance: Appearance, sight: Sight, target: int) -> Reference | None:
    """Words for an object that need nothing but the view, and so hold whatever has been misunderstood."""
    return Describer(Ground(appearance, sight), stream(0, "standalone", target)).clear((target,), habits.SHOPPER_LATER)


def pointed_at(objects: Sequence[int], appearance: Appearance) -> tuple[Reference, ...]:
    return tuple(Reference(Description(pointing=True, pair=id_ in appearance.pairs), (id_,)) for id_ in objects)


class LiveShopper(Visitor):
    wish: Wish

    def __init__(self, simulator: Simulator, stage: Stage, split: str, seed: int) -> None:
        self.simulator, self.split, self.seed = simulator, split, seed
        super().__init__(simulator, stage, split, stream(seed, "shopper"))
        self._lead, self._raised = "lead.hello", 0
        self._exchanges: list[tuple[Move, Move]] = []

    @property
    def is_done(self) -> bool:
        return not self.agenda or self._raised == self.settings.max_turns

    def interest(self, goal: str) -> dict[int, float]:
        """Only in objects that it could describe afresh if it were misunderstood."""
        ground = self.ground
        return {
            id_: weight
            for id_, weight in super().interest(goal).items()
            if id_ in ground.sight.plain and standalone_mention(ground.appearance, ground.sight, id_)
        }

    def open_goal(self) -> Utterance:
        # Each goal has its own stream, so that two assistants meet the same requests for as long as they can.
        self.rng.seed(stream_seed(self.seed, "goal", self._raised))
        if self.moves_on(self._raised):
            self._lead = "lead.moved"
        self._move = self.request(may_be_ambiguous=True)
        self.wish, self._exchanges = Wish.behind(self._move, self.constraints), []
        self._raised += 1
        return self._say(self._move, self._lead)

    def follow_up(self, action: Action | None, verdict: Verdict) -> Utterance:
        self._note(action)
        wish = self.wish
        if verdict == "yes" and not (wish.request.targets and wish.constraints):
            self._move = Move(Intent.INFORM_DISAMBIGUATE, "lead.yes")
            return self._say(self._move, "")
        targets = self._describe(Ids(action.objects) if action and verdict == "choice" else None)
        if wish.constraints or verdict in ("unanswered", "malformed"):
            self._move = wish.restated(targets)
        else:
            self._move = Move(
                Intent.INFORM_DISAMBIGUATE, "correction" if verdict in LEADS else "answer", targets=targets
            )
        return self._say(self._move, LEADS.get(verdict, ""))

    def close_goal(self, action: Action, as_meant: bool) -> None:
        reply, request = self._note(action), self.wish.request
        if not self.wish.is_search:
            reply.targets = pointed_at(request.objects, self.ground.appearance)  # without what was added by mistake
            reply.facts = tuple(Fact(name, None, request.objects) for name in request.requested)
        self.ground.finish_goal(self._exchanges, None if as_meant else ())
        if self.wish.is_search and len(action.objects) > 1:
            self.ground.offers_have_order = False  # the text may name them together, or in another order
        self.hear(request, reply)
        self._lead = "lead.told" if request.intent is Intent.REQUEST_COMPARE else lead_after(reply)

    def farewell(self, content: bool) -> str:
        return self._say(Move(Intent.INFORM_DISAMBIGUATE, f"farewell.{'content' if content else 'annoyed'}"), "").text

    def _note(self, action: Action | None) -> Move:
        reply = Move(action.act if action else Intent.REQUEST_DISAMBIGUATE, "")
        reply.targets = pointed_at(action.objects if action else (), self.ground.appearance)
        self._exchanges.append((self._move, reply))
        return reply

    def _describe(self, among: Ids | None) -> tuple[Reference, ...]:
        appearance, sight, meant = self.ground.appearance, self.ground.sight, self.wish.request.objects
        describer = Describer(Ground(appearance, sight), self.rng)
        if among and (chosen := describer.each(meant, habits.AMONG, among)):
            return chosen
        mentions = (
            describer.clear((id_,), habits.SHOPPER_LATER) or standalone_mention(appearance, sight, id_) for id_ in meant
        )
        return tuple(filter(None, mentions))

    def _say(self, move: Move, lead: str) -> Utterance:
        speaker = Speaker(self.simulator.voice(self.style, self.split), self.rng)
        return shopper_utterance(move, Phrasing(self.domain, speaker, "user"), lead, self.wants_a_pair(move))
