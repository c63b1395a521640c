"""The shopper of a live episode: it asks as in a corpus, and follows up on whatever the assistant does."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from ontology.acts import Intent
from ontology.description import Description
from ontology.flow import Fact, Move, Purpose, Reaction, Reference
from ontology.streams import stream, stream_seed
from simulator.dialog.shopper import Shopper, Visit
from simulator.perception.appearance import Appearance
from simulator.perception.fit import Ids
from simulator.perception.views import PerceivedView
from simulator.reference import habits
from simulator.reference.common_ground import CommonGround
from simulator.reference.describer import Describer

# What the shopper makes of a reply. The last four answer a question.
Judgement = Literal["served", "misinformed", "wrong", "unanswered", "malformed", "yes", "no", "choice", "open"]
ENDS_GOAL: tuple[Judgement, ...] = ("served", "misinformed")
REACTIONS: dict[Judgement, Reaction] = {
    "wrong": Reaction.WRONG_REPLY,
    "unanswered": Reaction.NO_ANSWER,
    "malformed": Reaction.NONSENSE,
    "yes": Reaction.RIGHT_GUESS,
    "no": Reaction.WRONG_GUESS,
}


class JudgedReply(NamedTuple):
    judgement: Judgement
    act: Intent = Intent.REQUEST_DISAMBIGUATE
    objects: tuple[int, ...] = ()


@lru_cache(4096)
def standalone_mention(appearance: Appearance, in_view: PerceivedView, target: int) -> Reference | None:
    """Words for an object that need nothing but the view, and so hold whatever has been misunderstood."""
    return Describer(CommonGround(appearance, in_view), stream(0, "standalone", target)).clear(
        (target,), habits.SHOPPER_LATER
    )


def pointed_at(objects: Sequence[int], appearance: Appearance) -> tuple[Reference, ...]:
    return tuple(Reference(Description(pointing=True, pair=id_ in appearance.pairs), (id_,)) for id_ in objects)


class LiveShopper(Shopper[JudgedReply]):
    def __init__(self, visit: Visit, seed: int) -> None:
        super().__init__(visit, stream(seed, "shopper"))
        self.seed = seed
        self._exchanges: list[tuple[Move, Move]] = []
        self.mind.can_mention = self._can_describe_afresh

    def turns_left(self) -> int:
        """Its patience is counted goal by goal, so here a goal counts as one turn."""
        return self.settings.max_turns - self.goals_raised

    def _can_describe_afresh(self, object_id: int) -> bool:
        """As it must if it is misunderstood."""
        appearance, in_view = self.ground.appearance, self.ground.in_view
        return object_id in in_view.plain and standalone_mention(appearance, in_view, object_id) is not None

    def open_goal(self, reaction: Reaction | None) -> Move | None:
        # Each goal has its own stream, so that two assistants meet the same requests for as long as they can.
        self.rng.seed(stream_seed(self.seed, "goal", self.goals_raised))
        if request := super().open_goal(reaction):
            self._move, self._exchanges = request, []
        return request

    def respond(self, reply: JudgedReply) -> Move | Reaction:
        taken_as = Move(reply.act, targets=pointed_at(reply.objects, self.ground.appearance))
        self._exchanges.append((self._move, taken_as))
        if reply.judgement in ENDS_GOAL:
            return self._close_goal(taken_as, as_meant=reply.judgement == "served")
        self._move = self._follow_up(reply)
        return self._move

    def farewell(self, content: bool) -> Move:
        return Move(Intent.INFORM_DISAMBIGUATE, Purpose.LEAVING if content else Purpose.GIVING_UP)

    def _follow_up(self, reply: JudgedReply) -> Move:
        goal, judgement = self.goal, reply.judgement
        if judgement == "yes" and not (goal.request.targets and goal.constraints):
            return Move(Intent.INFORM_DISAMBIGUATE, Purpose.AGREEMENT)
        targets = self._describe(Ids(reply.objects) if judgement == "choice" else None)
        if goal.constraints or judgement in ("unanswered", "malformed"):
            move = goal.restated(targets)
        else:
            move = Move(Intent.INFORM_DISAMBIGUATE, Purpose.CORRECTION if judgement in REACTIONS else None, targets)
        move.reaction = REACTIONS.get(judgement)
        return move

    def _close_goal(self, reply: Move, as_meant: bool) -> Reaction:
        request = self.goal.request
        if not self.goal.is_search:
            reply.targets = pointed_at(request.objects, self.ground.appearance)  # without what was added by mistake
            hidden = self.ground.appearance.statistics.hidden_slots(
                frozenset(map(self.ground.appearance.noun, request.objects))
            )
            told = request.requested or (hidden if request.intent is Intent.REQUEST_COMPARE else ())
            reply.facts = tuple(Fact(name, None, request.objects) for name in told)
        self.ground.finish_goal(self._exchanges, None if as_meant else ())
        if self.goal.is_search and len(reply.objects) > 1:
            self.ground.offers_have_order = False  # the text may name them together, or in another order
        return self.mind.take_in(request, self.goal.constraints, reply)

    def _describe(self, among: Ids | None) -> tuple[Reference, ...]:
        appearance, in_view, meant = self.ground.appearance, self.ground.in_view, self.goal.request.objects
        describer = Describer(CommonGround(appearance, in_view), self.rng)
        if among and (chosen := describer.each(meant, habits.AMONG, among)):
            return chosen
        mentions = (
            describer.clear((id_,), habits.SHOPPER_LATER) or standalone_mention(appearance, in_view, id_)
            for id_ in meant
        )
        return tuple(filter(None, mentions))
