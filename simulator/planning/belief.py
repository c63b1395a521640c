"""A Bayesian belief about what the shopper wants, from words that may have been garbled.

The evidence for an object is the sum, over the true descriptions of it that could have been heard so, of how readily a
shopper says that description times the chance of the mishearing.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, product
from typing import NamedTuple, TypeVar

from ontology.acts import Intent
from ontology.description import Description, Look
from ontology.flow import Heard
from ontology.matching import last_word
from ontology.slots import Constraint
from simulator.dialog.needs import BY_LAST_WORD, IN_SIGHT
from simulator.dialog.noise import Channel, mirrored
from simulator.dialog.searching import Search, updated, wanting
from simulator.perception.fit import Ids
from simulator.reference.common_ground import CommonGround
from simulator.reference.resolver import is_clear, resolve

Key = TypeVar("Key")
Objects = tuple[int, ...]

NEGLIGIBLE = 1e-4  # a reading this much less likely than the best is dropped
MOST_READINGS = 80
REVIVED = 0.001  # the prior of a reading that an earlier turn had dropped
AMBIGUOUS = 0.5  # how readily a request leaves several objects open, against one that does not
IN_FOCUS, SPOKEN_OF, ALL_STRANGERS = 3.0, 1.0, 5.0  # priors; the last is shared by all other objects


class Guess(NamedTuple):
    objects: Objects  # sorted
    constraints: Search  # the noun first


class Belief:
    """It follows one shopper from goal to goal, as a refinement builds on the search before it."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.chances: dict[Guess, float] = {}
        self._excluded: set[Guess] = set()
        self._searches: dict[Search, float] = {(): 1.0}

    @property
    def best(self) -> tuple[Guess | None, float]:
        return next(iter(self.chances.items()), (None, 0.0))

    def open(self, heard: Heard, ground: CommonGround) -> None:
        self._excluded.clear()
        starts: Mapping[Search, float] = self._searches if heard.intent is Intent.INFORM_REFINE else {(): 1.0}
        searches = self._likely_searches(starts, heard, ground)
        objects = self._evidence(heard.descriptions, ground, AMBIGUOUS)
        self._set(
            {
                Guess(some, search): evidence * _prior(some, ground) * chance
                for (some, evidence), (search, chance) in product(objects.items(), searches.items())
            }
        )

    def hear(self, heard: Heard, ground: CommonGround) -> None:
        """Take in a follow-up, which says all of the request's objects and constraints again."""
        alone = CommonGround(ground.appearance, ground.in_view)  # its descriptions need nothing but the view
        objects = self._evidence(heard.descriptions, alone, 0)
        searches = self._likely_searches({(): 1.0}, heard, ground)
        chances: defaultdict[Guess, float] = defaultdict(float)
        for guess, chance in self.chances.items():
            chances[guess] = chance * objects.get(guess.objects, 0) * self._heard_as(guess.constraints, heard)
        for (some, evidence), (search, chance) in product(objects.items(), searches.items()):
            chances[Guess(some, search)] += REVIVED * evidence * _prior(some, ground) * chance
        if any(chance for guess, chance in chances.items() if guess not in self._excluded):
            self._set(chances)

    def exclude(self, guesses: Iterable[Guess]) -> None:
        self._excluded.update(guesses)
        self._set(self.chances)

    def _set(self, weights: Mapping[Guess, float]) -> None:
        kept = _likeliest({guess: weight for guess, weight in weights.items() if guess not in self._excluded})
        total = sum(kept.values())
        self.chances = {guess: weight / total for guess, weight in kept.items()}
        if searches := {guess.constraints: p for guess, p in self.chances.items() if not guess.objects}:
            self._searches = searches

    def _evidence(
        self, descriptions: tuple[Description, ...], ground: CommonGround, ambiguous: float
    ) -> dict[Objects, float]:
        together: dict[Objects, float] = {(): 1.0}
        for description in descriptions:
            meanings = _likeliest(self._meanings(description, ground, ambiguous))
            joined: defaultdict[Objects, float] = defaultdict(float)
            for (before, so_far), (these, evidence) in product(together.items(), meanings.items()):
                if set(before).isdisjoint(these):
                    joined[tuple(sorted(before + these))] += so_far * evidence
            together = _likeliest(joined)
        return together

    def _meanings(self, heard: Description, ground: CommonGround, ambiguous: float) -> dict[Objects, float]:
        meanings: defaultdict[Objects, float] = defaultdict(float)
        best = 0.0
        originals = dict(self._originals(heard, ground))
        for (look, flipped, anchor_look), weight in sorted(originals.items(), key=lambda entry: -entry[1]):
            if weight <= NEGLIGIBLE * best:
                break
            changes: dict[str, object] = {"look": look}
            if heard.anchor:
                changes["anchor"] = heard.anchor.model_copy(update={"look": anchor_look})
            said = ((flipped and mirrored(heard)) or heard).model_copy(update=changes)
            fits = resolve(said, ground) or Ids()
            if is_clear(said.count, fits):
                groups, share = [tuple(sorted(fits))], 1.0
            else:
                groups = list(combinations(sorted(fits), said.count or 2))
                share = ambiguous * len(fits) / max(1, len(groups))
            for group in filter(ground.in_view.plain.issuperset, groups):
                meanings[group] += weight * share
                best = max(best, weight * share)
        return meanings

    def _originals(self, heard: Description, ground: CommonGround) -> Iterator[tuple[tuple[Look, bool, Look], float]]:
        """What may have been said: a look, whether left and right were swapped, and the anchor's look."""
        mirror, rate = mirrored(heard), self.channel.rate
        sides = [(heard, 1 - rate), (mirror, rate)] if mirror else [(heard, 1.0)]
        for target in sorted(ground.in_view.plain):
            for (look, weight), (said, chance) in product(self._looks(target, heard, ground), sides):
                if heard.anchor is None:
                    yield (look, said is mirror, ()), weight * chance
                else:
                    for anchor, relation in ground.in_view.anchors_of(target, ground.in_view.plain):
                        for its_look, its_weight in (
                            self._looks(anchor, heard.anchor, ground) if relation == said.relation else ()
                        ):
                            yield (look, said is mirror, its_look), weight * chance * its_weight

    def _looks(self, target: int, heard: Description, ground: CommonGround) -> Iterator[tuple[Look, float]]:
        """The object's true looks that could have been heard so."""
        if not heard.look:
            yield (), 1.0
            return
        for option in ground.appearance.options[target, heard.count, tuple(dict(heard.look)), False]:
            if len(option.look) == len(heard.look) and option.pair == heard.pair:
                chance = option.weight
                for (name, said), (other_name, word) in zip(option.look, heard.look, strict=True):
                    chance *= self.channel.chance(name, said, word) if name == other_name else 0
                if chance:
                    yield option.look, chance

    def _likely_searches(
        self, starts: Mapping[Search, float], heard: Heard, ground: CommonGround
    ) -> dict[Search, float]:
        noun = self.channel.domain.noun
        searches: Mapping[Search, float] = starts
        for word in sorted(heard.constraints, key=lambda one: one.slot != noun):
            wider: defaultdict[Search, float] = defaultdict(float)
            for search, so_far in searches.items():
                rest = updated(search, (), (word.slot,))
                keeps_noun = word.slot == noun and len(rest) < len(search)  # as a refinement does
                for wanted, prior in [(search[0], 1.0)] if keeps_noun else self._wishes(word, rest, ground):
                    wider[updated(search, (wanted,), ())] += so_far * prior * self._chance(wanted, word)
            searches = _likeliest(wider)
        final: defaultdict[Search, float] = defaultdict(float)
        for search, chance in searches.items():
            final[in_order(updated(search, (), heard.dropped), noun)] += chance
        return final

    def _wishes(self, word: Constraint, rest: Search, ground: CommonGround) -> Iterator[tuple[Constraint, float]]:
        """What a shopper might want in this slot: mostly a value of something in sight that meets the rest."""
        slot, appearance = self.channel.domain.slots[word.slot], ground.appearance
        if not slot.visible:
            yield word, 1.0
            return
        running = ground.in_view.plain & appearance.seen_to_meet(rest).sure
        priors: defaultdict[str, float] = defaultdict(float)
        seen = Counter(value for id_ in sorted(running) for value in appearance.seen_values(id_, word.slot)[:1])
        for value, count in seen.items():
            share = IN_SIGHT * count / seen.total()
            priors[value] += share * (1 - BY_LAST_WORD)
            priors[last_word(value) if slot.shades else value] += share * BY_LAST_WORD
        stocked = self.channel.statistics.values(word.slot, None)
        elsewhere = (1 - IN_SIGHT if seen else 1) / sum(stocked.values())
        for value, weight in ({str(word.value): 1.0} | stocked).items():
            priors[value] += elsewhere * weight
        for value, prior in priors.items():
            yield wanting(word.slot, value), prior

    def _chance(self, wanted: Constraint, word: Constraint) -> float:
        if wanted.slot == word.slot and self.channel.domain.slots[word.slot].visible:
            return self.channel.chance(word.slot, str(wanted.value), str(word.value))
        return float(wanted == word)

    def _heard_as(self, search: Search, heard: Heard) -> float:
        words = in_order(heard.constraints, self.channel.domain.noun)
        return math.prod(map(self._chance, search, words)) if len(search) == len(words) else 0


def in_order(constraints: Iterable[Constraint], noun: str) -> Search:
    return tuple(sorted(constraints, key=lambda one: (one.slot != noun, one.slot)))


def _prior(objects: Objects, ground: CommonGround) -> float:
    stranger = ALL_STRANGERS / max(ALL_STRANGERS, len(ground.in_view.plain - ground.spoken_of))
    return math.prod(
        IN_FOCUS if id_ in ground.focus else SPOKEN_OF if id_ in ground.spoken_of else stranger for id_ in objects
    )


def _likeliest(weights: Mapping[Key, float]) -> dict[Key, float]:
    """The likeliest first."""
    least = NEGLIGIBLE * max(weights.values(), default=0)
    ranked = sorted((entry for entry in weights.items() if entry[1] > least), key=lambda entry: -entry[1])
    return dict(ranked[:MOST_READINGS])
