"""The built-in assistants that follow fixed rules. All but the random one read an observation's `meaning`."""

import random
from abc import ABC, abstractmethod

from ontology.acts import Intent
from ontology.flow import Heard
from ontology.streams import stream
from scenetalk.formats.frames import attribute_text
from scenetalk.play.env import ShopEnv
from scenetalk.play.records import ACTS, Action, Meaning, Observation
from simulator import MOST_OPTIONS, CommonGround, LiveReplies, Reply, is_clear, resolve, updated
from simulator.planning import Guess, Search, in_order


def _stream_for(observation: Observation) -> random.Random:
    return stream(len(observation["history"]), observation["view"], observation["text"])


class RandomAssistant:
    """Any act, about up to two objects of the view, with their true facts."""

    def reply(self, observation: Observation) -> Action:
        rng, boxes = _stream_for(observation), list(observation["boxes"])
        objects = rng.sample(boxes, min(len(boxes), rng.randint(0, 2)))
        catalog = observation["catalog"]
        facts = [
            f"The {catalog.slots[name].words[0]} is {said}."
            for entry in catalog.lookup(objects).values()
            for name, value in entry.items()
            for said in [catalog.slots[name].amount(value) if isinstance(value, float) else attribute_text(value)]
        ]
        return Action(act=rng.choice(ACTS), objects=tuple(objects), text=" ".join(facts))


class ParsingAssistant(ABC):
    request: Heard  # the words that opened the goal

    def __init__(self, env: ShopEnv) -> None:
        self.env = env

    def reply(self, observation: Observation) -> Action:
        meaning = observation["meaning"]
        if meaning.reacts_to is None:
            self.request = meaning.heard
        rng, simulator = _stream_for(observation), self.env.simulator(meaning.ground.appearance.domain.name)
        reply = self.decide(meaning, LiveReplies(meaning.ground, rng), opening=not observation["history"])
        move = reply.move
        if reply.call:
            observation["catalog"].calls.append(reply.call)
        said = simulator.language.assistant_says(move, simulator.grammar(self.env.split), rng)
        objects = tuple(id_ for reference in move.targets + move.options for id_ in reference.objects)
        return Action(act=move.intent, objects=objects, text=said.text)

    @abstractmethod
    def decide(self, meaning: Meaning, replies: LiveReplies, opening: bool) -> Reply: ...


class RuleAssistant(ParsingAssistant):
    """Takes the last words at face value, and asks only if they fit too many objects or none."""

    _search: Search = ()
    _options: frozenset[int] | None = None
    _guess: Guess

    def decide(self, meaning: Meaning, replies: LiveReplies, opening: bool) -> Reply:
        heard = meaning.heard
        if opening:
            self._search = ()
        if meaning.reacts_to == "yes" and not heard.constraints:
            return replies.act(self.request, *self._guess)
        readings = self._readings(meaning)
        objects = tuple(sorted(frozenset().union(*readings)))
        counts = [description.count for description in heard.descriptions]
        if meaning.reacts_to == "yes":
            objects = self._guess.objects
        elif not all(map(is_clear, counts, readings)) or len(objects) < sum(map(len, readings)):
            if counts == [1] and 1 < len(objects) <= MOST_OPTIONS and not heard.constraints:
                self._options = frozenset(objects)
                return replies.offer_choice(objects)
            return replies.ask()
        carried = self._search if heard.intent is Intent.INFORM_REFINE else ()
        search = in_order(updated(carried, heard.constraints, heard.dropped), replies.appearance.domain.noun)
        self._guess = Guess(objects, search)
        if not objects:
            self._search = search
        return self._when_clear(meaning, replies)

    def _when_clear(self, meaning: Meaning, replies: LiveReplies) -> Reply:
        return replies.act(self.request, *self._guess)

    def _readings(self, meaning: Meaning) -> list[frozenset[int]]:
        ground = meaning.ground
        if meaning.reacts_to:
            ground = CommonGround(ground.appearance, ground.in_view)  # a follow-up needs nothing but the view
        among = self._options if meaning.reacts_to == "choice" else None
        return [
            (among and resolve(description, ground, among)) or resolve(description, ground) or frozenset()
            for description in meaning.heard.descriptions
        ]


class ConfirmingAssistant(RuleAssistant):
    """Acts only on a yes."""

    def _when_clear(self, meaning: Meaning, replies: LiveReplies) -> Reply:
        if meaning.reacts_to == "yes":
            return replies.act(self.request, *self._guess)
        return replies.confirm(*self._guess)
