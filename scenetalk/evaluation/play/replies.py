"""How the built-in assistants put a decision into an act, objects and words."""

import random
from copy import copy

from ontology.acts import Intent
from scenetalk.evaluation.play.catalog import Catalog
from scenetalk.evaluation.play.records import Action
from scenetalk.evaluation.play.shopper import pointed_at
from simulator import habits
from simulator.assistant import Assistant, can_be_said
from simulator.belief import Guess
from simulator.describer import Describer
from simulator.fit import Ids
from simulator.grammar import Speaker, Voice
from simulator.ground import Ground
from simulator.moves import Heard, Move
from simulator.phrasing import Phrasing
from simulator.sentences import assistant_utterance


class Replies:
    """For one turn. Where no words single an object out, the assistant points at it."""

    def __init__(self, ground: Ground, catalog: Catalog, voice: Voice, rng: random.Random) -> None:
        self.ground, self.catalog, self.voice, self.rng = ground, catalog, voice, rng
        self.appearance = ground.appearance

    def ask(self) -> Action:
        return self._say(Move(Intent.REQUEST_DISAMBIGUATE, "pardon"))

    def offer_choice(self, objects: tuple[int, ...]) -> Action:
        return self._name("which.options", objects, Ids(objects))

    def confirm(self, guess: Guess) -> Action:
        if guess.objects:
            return self._name("confirm.objects", guess.objects, None)
        return self._say(Move(Intent.REQUEST_DISAMBIGUATE, "confirm.search", constraints=guess.constraints))

    def act(self, request: Heard, guess: Guess) -> Action:
        intent = Intent.REQUEST_GET if request.intent is Intent.INFORM_REFINE else request.intent
        assistant = Assistant(Describer(copy(self.ground), self.rng), self.appearance.market)
        reply = assistant.serve(Heard(intent, (), guess.constraints, request.requested, ()), [Ids(guess.objects)])
        move, call = reply.move, reply.call
        assert call is not None
        self.catalog.calls.append(call)
        if not move.targets and call.name in ("lookup", "add_to_cart"):
            move.targets = pointed_at(guess.objects, self.appearance)
        elif not move.targets and (plain := [id_ for id_ in call.found if id_ in self.ground.sight.plain]):
            move.rule, move.targets = "offer.search", pointed_at(plain[:1], self.appearance)
        return self._say(move) if can_be_said(reply) else self.ask()

    def _name(self, rule: str, objects: tuple[int, ...], among: Ids | None) -> Action:
        describer = Describer(Ground(self.appearance, self.ground.sight), self.rng)
        named = describer.each(objects, habits.AMONG if among else habits.OFFER, among)
        named = named or pointed_at(objects, self.appearance)
        move = Move(Intent.REQUEST_DISAMBIGUATE, rule, options=named if among else (), targets=() if among else named)
        return self._say(move)

    def _say(self, move: Move) -> Action:
        said = assistant_utterance(move, Phrasing(self.appearance.domain, Speaker(self.voice, self.rng), "assistant"))
        objects = tuple(id_ for reference in move.targets + move.options for id_ in reference.objects)
        return Action(act=move.intent, objects=objects, text=said.text)
