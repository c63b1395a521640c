"""The built-in assistants that follow fixed rules. All but the random one read an observation's `meaning`."""

import random
from abc import ABC, abstractmethod

from ontology.acts import Intent
from ontology.streams import stream
from scenetalk.evaluation.play.env import ShopEnv
from scenetalk.evaluation.play.records import ACTS, Action, Meaning, Observation
from scenetalk.evaluation.play.replies import Replies
from scenetalk.formats.frames import attribute_text
from simulator.assistant import MOST_OPTIONS
from simulator.belief import Guess, Search, in_order
from simulator.fit import Ids
from simulator.ground import Ground
from simulator.moves import Heard
from simulator.resolver import is_clear, resolve
from simulator.searching import updated
from simulator.selfplay import ASSISTANT_STYLE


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
        voice = self.env.simulator(meaning.ground.appearance.domain.name).voice(ASSISTANT_STYLE, self.env.split)
        replies = Replies(meaning.ground, observation["catalog"], voice, _stream_for(observation))
        return self.decide(meaning, replies, opening=not observation["history"])

    @abstractmethod
    def decide(self, meaning: Meaning, replies: Replies, opening: bool) -> Action: ...


class RuleAssistant(ParsingAssistant):
    """Takes the last words at face value, and asks only if they fit too many objects or none."""

    _search: Search = ()
    _options: Ids | None = None
    _guess: Guess

    def decide(self, meaning: Meaning, replies: Replies, opening: bool) -> Action:
        heard = meaning.heard
        if opening:
            self._search = ()
        if meaning.reacts_to == "yes" and not heard.constraints:
            return replies.act(self.request, self._guess)
        readings = self._readings(meaning)
        objects = tuple(sorted(Ids().union(*readings)))
        counts = [description.count for description in heard.descriptions]
        if meaning.reacts_to == "yes":
            objects = self._guess.objects
        elif not all(map(is_clear, counts, readings)) or len(objects) < sum(map(len, readings)):
            if counts == [1] and 1 < len(objects) <= MOST_OPTIONS and not heard.constraints:
                self._options = Ids(objects)
                return replies.offer_choice(objects)
            return replies.ask()
        carried = self._search if heard.intent is Intent.INFORM_REFINE else ()
        search = in_order(updated(carried, heard.constraints, heard.dropped), replies.appearance.domain.noun)
        self._guess = Guess(objects, search)
        if not objects:
            self._search = search
        return self._when_clear(meaning, replies)

    def _when_clear(self, meaning: Meaning, replies: Replies) -> Action:
        return replies.act(self.request, self._guess)

    def _readings(self, meaning: Meaning) -> list[Ids]:
        ground = meaning.ground
        if meaning.reacts_to:
            ground = Ground(ground.appearance, ground.sight)  # a follow-up needs nothing but the view
        among = self._options if meaning.reacts_to == "choice" else None
        return [
            (among and resolve(description, ground, among)) or resolve(description, ground) or Ids()
            for description in meaning.heard.descriptions
        ]


class ConfirmingAssistant(RuleAssistant):
    """Acts only on a yes."""

    def _when_clear(self, meaning: Meaning, replies: Replies) -> Action:
        if meaning.reacts_to == "yes":
            return replies.act(self.request, self._guess)
        return replies.confirm(self._guess)
