"""The simulated shopper meets the simulated assistant, perhaps through a noisy channel."""

from msgspec.structs import replace

from ontology.acts import Intent
from ontology.description import HIGHEST_LEVEL, LONG_AGO
from ontology.dialog import Goal, State
from ontology.flow import Flow, FlowTurn, Move, Purpose, Reaction
from ontology.light import light
from ontology.streams import stream
from simulator.dialog.assistant import Assistant, Reply
from simulator.dialog.needs import Pursuit
from simulator.dialog.noise import Channel
from simulator.dialog.searching import is_withheld, updated
from simulator.dialog.shopper import GOAL_OF, TURNS_FOR_A_NEED, Shopper, Visit
from simulator.dialog.user_goal import ask_again
from simulator.reference.describer import Describer

MOST_REPEATS = 3  # of a request that is misheard

_Goal, _State = light(Goal), light(State)


def play_flow(visit: Visit, channel: Channel, seed: int, index: int) -> Flow:
    return _SelfPlay(visit, channel, seed, index).run()


class _SelfPlay(Shopper[Reply]):
    """A shopper who also keeps the record. To ask again after being misheard is a new goal there."""

    def __init__(self, visit: Visit, channel: Channel, seed: int, index: int) -> None:
        # The shopper has a stream of its own, so nothing that the assistant knows can sway its opening.
        super().__init__(visit, stream(seed, "shopper", index))
        self.assistant = Assistant(Describer(self.ground, stream(seed, "assistant", index)))
        self.channel, self.noise = channel, stream(seed, "noise", index) if channel.rate else None
        self.turns: list[FlowTurn] = []
        self.goals: list[Goal] = []
        self.mind.may_challenge = self.settings.has_challenges and not channel.rate and "ask" in self.mind.goals
        self._exchanges: list[tuple[Move, Move]] = []  # of the open goal
        self._repeats, self._withheld = 0, visit.withheld
        self._refines = self.mind.may_leave_noun_open = "refine" in visit.successors.get("browse", {})

    def run(self) -> Flow:
        move = self.next_move(None)
        while move:
            move = self.next_move(self._exchange(move))
        needs = tuple(map(Pursuit.need, self.mind.pursuits))
        return Flow(self.ground.in_view.view.scene, self.style, needs, tuple(self.goals), tuple(self.turns))

    def turns_left(self) -> int:
        return self.settings.max_turns - len(self.turns)

    def respond(self, reply: Reply) -> Move | Reaction | None:
        heard = self.turns[-1].heard
        if reply.move.intent is Intent.REQUEST_DISAMBIGUATE and not heard:
            return self.answer(reply.move)
        exchanges, self._exchanges = self._exchanges[-2:], []
        request = exchanges[0][0]
        self.ground.finish_goal(exchanges, heard.objects if heard else None)
        outcome, need = "misheard" if heard else reply.outcome, len(self.mind.pursuits) - 1
        self.goals.append(
            _Goal(
                kind=GOAL_OF[request.intent],
                outcome=outcome,
                need=need,
                objection=request.objection,
                corrects=request.purpose is Purpose.CORRECTION,
            )
        )
        if heard:
            return self._after_mishearing(reply)
        self._repeats = 0
        return self.mind.take_in(request, self.goal.constraints, reply.move)

    def _after_mishearing(self, reply: Reply) -> Move | Reaction | None:
        again, self.mind.search = ask_again(self.goal, reply.move, self.describer), ()
        if again is None or self._repeats == MOST_REPEATS or not self.turns_left():
            self._repeats = 0
            self.mind.give_up()
            return Reaction.NEVER_UNDERSTOOD if again or not reply.call else Reaction.NEED_GIVEN_UP
        self._repeats += 1
        self.goal = replace(self.goal, request=again)
        self.mind.search = () if again.targets else again.constraints
        again.reaction = Reaction.WRONG_REPLY if reply.call else Reaction.NOT_UNDERSTOOD
        return again

    def _exchange(self, move: Move) -> Reply:
        heard = self._misheard(move)
        self.assistant.may_ask_what_matters = self._refines and not heard and self.turns_left() > TURNS_FOR_A_NEED
        if heard is None:
            reply = self.assistant.reply(move.as_heard())
        else:
            reply = self.assistant.reply_to_garbled(heard.as_heard())
            if self.goal.is_search:
                self.assistant.constraints = self.mind.search  # the state is what was meant
        # Where it may have misheard, an assistant who offers nothing says what it looked for.
        if self.noise and reply.move.constraints and reply.outcome != "met":
            reply.move.restates = True
        cart = self.ground.cart
        if reply.move.intent is Intent.CONFIRM_ADD_TO_CART:
            cart = tuple(dict.fromkeys(cart + reply.move.objects))
        state = self.turns[-1].state if self.turns else None
        if state is None or state.constraints is not self.assistant.constraints or state.cart is not cart:
            state = _State(constraints=self.assistant.constraints, cart=cart)
        view = self.ground.in_view.view.id
        self._exchanges.append((move, reply.move))
        self.turns.append(
            FlowTurn(view, len(self.goals), move, reply.move, reply.call, state, heard, self._level(move))
        )
        return reply

    def _level(self, move: Move) -> int:
        level = 0
        for one in move.targets:
            steps = one.description.steps + bool(one.description.history and self._is_long_ago(one.objects))
            level = max(level, steps)
        return min(level, HIGHEST_LEVEL)

    def _is_long_ago(self, objects: tuple[int, ...]) -> bool:
        for turn in reversed(self.turns[1 - LONG_AGO :]):
            if not set(objects).isdisjoint(turn.assistant.objects) or not set(objects).isdisjoint(turn.user.objects):
                return False
        return True

    def _misheard(self, said: Move) -> Move | None:
        heard = self.channel.garble(said, self.noise) if self.noise else None
        if heard is None:
            return None
        targets = (replace(one, objects=self.assistant.takes_for(one.description)) for one in heard.targets)
        heard = replace(heard, targets=tuple(targets))
        wanted = heard.constraints
        if said.intent is Intent.INFORM_GET and heard.objects:
            wanted = self.assistant.api.similar(heard.objects[0], heard.requested, wanted).constraints
        elif said.intent is Intent.INFORM_REFINE:
            wanted = updated(self.mind.search, wanted, ())
        return None if is_withheld(wanted, self._withheld) else heard  # not even by mistake
