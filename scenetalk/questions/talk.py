"""A dialog laid out for asking about: its goals with their lines, and what the words call each object."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, groupby
from typing import NamedTuple

from ontology.description import Look
from ontology.dialog import ApiCall, Dialog, GoalKind, Mention, Outcome, SlotValue, Turn
from ontology.domain import Domain
from ontology.questions import passage_of
from ontology.slots import Constraint
from simulator import Appearance
from simulator.language import Excerpts, language_of


class Exchange(NamedTuple):
    """One goal: a request, perhaps a question and its answer, and the reply."""

    kind: GoalKind
    outcome: Outcome
    lines: range
    last_turn: Turn

    @property
    def request(self) -> int:
        return self.lines[0]

    @property
    def reply(self) -> int:
        return self.lines[-1]

    @property
    def call(self) -> ApiCall | None:
        return self.last_turn.call

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        return self.call.constraints if self.call else ()

    @property
    def is_sound(self) -> bool:
        """The reply answers what the shopper said."""
        is_odd = self.call is not None and (self.call.name == "sift" or (self.kind == "ask" and not self.call.objects))
        return not is_odd and self.outcome != "misheard" and self.call is not None

    @property
    def offers(self) -> tuple[int, ...]:
        return self.last_turn.assistant.objects if self.call and self.call.name in ("search", "similar") else ()

    @property
    def came_up_empty(self) -> bool:
        """Of a search. To ask what matters is no failure."""
        return not self.offers and self.outcome != "too_wide"


class Said(NamedTuple):
    line: int
    mention: Mention

    @property
    def is_bare(self) -> bool:
        """Such as "it" or "that one", which would answer nothing."""
        return self.mention.description.history == "pronoun" or self.mention.description.pointing


class Talk:
    def __init__(self, dialog: Dialog, appearance: Appearance) -> None:
        self.domain: Domain = appearance.domain
        self.appearance = appearance
        self.passage = passage_of(dialog)
        self.utterances = [utterance for turn in dialog.turns for utterance in (turn.user, turn.assistant)]
        self.exchanges = list(_exchanges(dialog))
        self.exchange_at = {line: exchange for exchange in self.exchanges for line in exchange.lines}
        self.mentions = [Said(line, one) for line, said in enumerate(self.utterances) for one in said.mentions]
        self.values: list[tuple[int, SlotValue]] = [
            (line, value) for line, said in enumerate(self.utterances) for value in said.values
        ]
        self.objects = tuple(dict.fromkeys(id_ for said in self.mentions for id_ in said.mention.objects))
        self.excerpts = cache(self._excerpts)
        self.name = cache(self._name)

    def of_kind(self, *kinds: GoalKind) -> list[Exchange]:
        return [exchange for exchange in self.exchanges if exchange.kind in kinds]

    def mentions_of(self, object_id: int) -> list[Said]:
        """Alone or among others, clear or not."""
        return [said for said in self.mentions if object_id in said.mention.objects]

    def targets(self, line: int) -> list[Said]:
        return [Said(line, one) for one in self.utterances[line].mentions if one.role == "target"]

    def thread(self, said: Said) -> list[Said]:
        """The mentions that a reader without the picture can tell are of the same single object."""
        exchange = self.exchange_at[said.line]
        if said.mention.role != "target" or not exchange.is_sound:
            return [said]
        if exchange.offers and said.line == exchange.reply:
            return [said]
        request = self.targets(exchange.request)
        if [one.mention.objects for one in request] != [said.mention.objects]:
            return [said]
        thread = [one for line in exchange.lines for one in self.targets(line)]
        before = self.targets(exchange.request - 1) if exchange.request and request[0].is_bare else []
        if [one.mention.objects for one in before] == [said.mention.objects]:
            thread = self.thread(before[0]) + thread
        return [one for one in thread if one.mention.objects == said.mention.objects]

    def only_one(self, look: Look, object_id: int) -> bool:
        """No other object of the dialog could be taken for it."""
        return self.appearance.fit(look).possible.intersection(self.objects) == {object_id}

    def _name(self, said: Said) -> Look | None:
        """A noun, with adjectives said along the thread, that fits the mention's object and no other of the dialog."""
        if len(said.mention.objects) != 1:
            return None
        thread = self.thread(said)
        adjectives: dict[str, Look] = {}
        for one in thread:
            for slot, parts in groupby(one.mention.description.look, lambda part: part[0]):
                adjectives[slot] = max(adjectives.get(slot, ()), tuple(parts), key=lambda look: len(str(look)))
        noun = adjectives.pop(self.domain.noun, None) or self._noun_understood(thread[0])
        if not noun:
            return None
        slots = [slot for slot in self.domain.slots if slot in adjectives]
        # A bare noun is a poor name if an adjective was said, so the fewest adjectives tried is one.
        choices = (chosen for size in range(bool(slots), len(slots) + 1) for chosen in combinations(slots, size))
        looks = (sum((adjectives[slot] for slot in reversed(chosen)), ()) + noun for chosen in choices)
        return next((look for look in looks if self.only_one(look, said.mention.objects[0])), None)

    def _noun_understood(self, said: Said) -> Look:
        """What "the red one" is: what the shopper searched for, or called every object of the request."""
        exchange, noun = self.exchange_at[said.line], self.domain.noun
        if said.mention.role != "target" or exchange.kind == "similar":
            return ()
        nouns = {str(wanted.value) for wanted in exchange.constraints if wanted.slot == noun}
        nouns |= {dict(one.mention.description.look).get(noun, "") for one in self.targets(exchange.request)}
        return ((noun, nouns.pop()),) if len(nouns) == 1 and "" not in nouns else ()

    def _excerpts(self, line: int) -> Excerpts:
        return language_of(self.domain).excerpts(self.utterances[line])


def _exchanges(dialog: Dialog) -> Iterator[Exchange]:
    for goal, numbered in groupby(enumerate(dialog.turns), lambda pair: pair[1].goal):
        turns: Sequence[tuple[int, Turn]] = list(numbered)
        lines = range(2 * turns[0][0], 2 * turns[-1][0] + 2)
        yield Exchange(dialog.goals[goal].kind, dialog.goals[goal].outcome, lines, turns[-1][1])
