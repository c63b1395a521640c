"""How readily each speaker reaches for each way of locating an object. One that does not work gives way to the next.

Short ways weigh most. Counting along a row nearly always works, so it weighs least: people do it as a last resort.
"""

import math
import struct
from collections.abc import Callable, Mapping
from functools import cache, cached_property, lru_cache

from ontology.description import Description, MentionKind
from ontology.streams import stream
from simulator.reference.locators import LOOKLESS, SHORT, kind_of
from simulator.settings import DialogSettings

Weights = Mapping[str, float]

ORDERS = 1024  # enough to keep each locator's chance within about a point of what its weight gives it
SHORTENS = 3  # how much readier a speaker is to use a short way for an object that has a name


class Habits:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.without = cache(self._without)

    @cached_property
    def orders(self) -> list[list[str]]:
        """Orders in which to try the locators, each drawn by weight without replacement. A speaker takes any one.

        Such an order stays true to the weights whichever locators are skipped, so they are all drawn beforehand.
        """
        waits = [[wait / weight for wait in _waits(locator)] for locator, weight in self.weights.items()]
        rows = zip(*waits, strict=True) if waits else [()] * ORDERS
        return [sorted(self.weights, key=dict(zip(self.weights, row, strict=True)).__getitem__) for row in rows]

    @cached_property
    def shortened(self) -> "Habits":
        """For an object that has a name."""
        return Habits({name: weight * (SHORTENS if name in SHORT else 1) for name, weight in self.weights.items()})

    def _without(self, *locators: str) -> "Habits":
        return Habits({name: weight for name, weight in self.weights.items() if name not in locators})


@cache
def _waits(locator: str) -> list[float]:
    """How long it takes to come to mind in each order, at a weight of 1."""
    draws = struct.unpack(f"<{ORDERS}Q", stream(0, "habits", locator).randbytes(8 * ORDERS))
    return [-math.log((place + 0.5) / ORDERS) for place in sorted(range(ORDERS), key=draws.__getitem__)]


_LOCATED: Weights = {
    "side": 9,
    "fixture": 9,
    "fixture_at": 14,
    "tier": 9,
    "zone": 12,
    "middle": 14,
    "landmark": 6,
    "fixture_tier": 7,
    "fixture_at_tier": 4,
    "pose_fixture": 9,
    "pose_fixture_at": 12,
    "pose_fixture_tier": 3,
    "pose_tier": 3,
    "pose_side": 4,
    "pose_zone": 3,
    "pose_landmark": 2,
    "zone_side": 7,
    "tier_side": 7,
    "fixture_side": 1.5,
    "fixture_zone": 1.5,
    "fixture_landmark": 1.5,
    "fixture_middle": 1,
    "tier_middle": 1,
    "anchor": 4,
    "history_anchor": 7,
    "depth": 0.8,
    "height": 0.3,
    "across": 0.15,
    "fixture_across": 0.1,
}
_IN_VIEW: Weights = {"look": 22, **_LOCATED}
_RECALLED: Weights = {"shown": 6, "shown_rank": 9, "asked": 4, "mentioned": 1.5, "carted": 30}

SHOPPER = Habits({**_IN_VIEW, **_RECALLED, "pronoun": 30, "pointing": 22})
SHOPPER_FIRST = Habits({**_IN_VIEW, **_RECALLED, "pointing": 22})  # "it and the red hat" is clumsy
SHOPPER_ALONE = Habits({**SHOPPER.weights, "pronoun_anchor": 25, "other": 60})
# After another mention in the same sentence, "it" or "that one" would seem to mean that one.
SHOPPER_LATER = Habits({**_IN_VIEW, **_RECALLED})
CARELESS = Habits(
    {
        **{"look": 22, "pronoun": 16, "pointing": 6, "shown": 6, "side": 6, "fixture": 8, "fixture_at": 6},
        **{"pose_fixture": 5, "pose_fixture_at": 4, "fixture_tier": 3, "zone_side": 3, "tier_side": 3, "middle": 3},
        **{"tier": 4, "zone": 4, "landmark": 3, "anchor": 2, "history_anchor": 6},
    }
)
CARELESS_LATER = CARELESS.without(*LOOKLESS)
# The forms that one moment of a dialog can use both clearly and ambiguously.
MATCHED = Habits(
    {
        **{"look": 8, "fixture": 4, "fixture_at": 4, "side": 3, "tier": 3, "zone": 3},
        **{"pose_fixture": 3, "landmark": 2, "anchor": 1.5, "history_anchor": 4, "shown": 2},
    }
)
AMONG = Habits(
    {
        **{"look": 30, "side": 30, "fixture": 9, "fixture_at": 9, "tier": 12, "zone": 14, "landmark": 6},
        **{"fixture_tier": 2, "zone_side": 1, "tier_side": 1, "anchor": 4, "history_anchor": 10},
        **{"depth": 2, "height": 1, "across": 0.3, "shown_rank": 10, "shown": 4, "asked": 4},
    }
)
_AMONG_ON_ONE_SIDE = AMONG.without(*(name for name in AMONG.weights if {"side", "at"} & set(name.split("_"))))

OFFER = Habits({**_IN_VIEW, "look": 2.5, "asked": 60, "shown": 90, "carted": 90})
OFFER_ALONE = Habits({**OFFER.weights, "pronoun_anchor": 60})
# On a shelf of look-alikes, nothing shorter may single one out.
LAST_RESORTS = (
    Habits({"tier_across": 8, "fixture_at_across": 4, "fixture_tier_across": 4, "fixture_at_tier_across": 1}),
    Habits({"counted_anchor": 1}),
)
OFFER_TOGETHER = Habits({**_LOCATED, "anchor": 10, "shown": 20})
# Facts and confirmations are about objects that the shopper has just named.
ECHO = Habits({"look": 24, "pronoun": 26, "pointing": 7})
ECHO_EACH = Habits({**AMONG.weights, "look": 300, "shown_rank": 1, "shown": 1, "asked": 1})
BOUGHT = Habits({"look": 2, "pronoun": 3})
APART = Habits({"look": 100, "side": 10, "fixture": 1, "across": 1, "depth": 1, "height": 1})
RECALLING = Habits({"shown": 3, "asked": 3, "mentioned": 1})
LOOK_ALONE, EXCLUDING = Habits({"look": 1}), Habits({"without": 1})
CHAIN = 40.0  # where anchors may be chained


def choosing(unclear: Description) -> Habits:
    """Among things that are all "on the right", none is "the one on the left"."""
    return _AMONG_ON_ONE_SIDE if {"left", "right"} & {unclear.side, unclear.at} else AMONG


def leaning(settings: DialogSettings) -> Callable[[Habits], Habits]:
    """Gives the shopper's habits at the difficulty that is set."""
    return _leaning(settings.anchor_chain > 1, frozenset(settings.mention_kinds.items()))


@lru_cache(8)
def _leaning(chains: bool, kinds: frozenset[tuple[MentionKind, float]]) -> Callable[[Habits], Habits]:
    @cache
    def lean(ways: Habits) -> Habits:
        weights = ways.weights
        if chains and "anchor" in weights:
            weights = {**weights, "chain": CHAIN * weights["anchor"] / _LOCATED["anchor"]}
        scaled = {locator: weight * dict(kinds).get(kind_of(locator), 1) for locator, weight in weights.items()}
        return Habits({locator: weight for locator, weight in scaled.items() if weight})

    return lean
