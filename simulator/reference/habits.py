"""How readily each speaker reaches for each way of locating an object. One that does not work gives way to the next."""

from simulator.reference.describer import Habits

_LOCATED: Habits = {
    "fixture": 7,
    "landmark": 7,
    "fixture_landmark": 5,
    "side": 6,
    "fixture_side": 1.5,
    "row": 5,
    "fixture_row": 2.5,
    "height": 2,
    "depth": 32,
    "anchor": 6,
    "history_anchor": 45,
}
_IN_VIEW: Habits = {"look": 10, **_LOCATED}
_RECALLED: Habits = {"shown": 9, "shown_rank": 16, "asked": 12, "mentioned": 4, "carted": 30}

SHOPPER: Habits = {**_IN_VIEW, **_RECALLED, "pronoun": 24, "pointing": 38}
SHOPPER_FIRST: Habits = {**_IN_VIEW, **_RECALLED, "pointing": 38}  # "it and the red hat" is clumsy
SHOPPER_ALONE: Habits = {**SHOPPER, "pronoun_anchor": 14}
# After another mention in the same sentence, "it" or "that one" would seem to mean that one.
SHOPPER_LATER: Habits = {**_IN_VIEW, **_RECALLED}
CARELESS: Habits = {**SHOPPER, "pronoun": 12, "pointing": 9, "history_anchor": 25}
# The forms that one moment of a dialog can use both clearly and ambiguously.
MATCHED: Habits = {
    "look": 8,
    "fixture": 4,
    "landmark": 2,
    "side": 3,
    "fixture_row": 1.5,
    "anchor": 2,
    "history_anchor": 8,
    "shown": 2,
}
AMONG: Habits = {
    "look": 22,
    "side": 30,
    "fixture": 7,
    "landmark": 7,
    "row": 3,
    "height": 4,
    "depth": 16,
    "anchor": 5,
    "history_anchor": 14,
    "shown_rank": 14,
    "shown": 4,
    "asked": 4,
}

OFFER: Habits = {**_IN_VIEW, "look": 3, "asked": 60, "shown": 90}
OFFER_ALONE: Habits = {**OFFER, "pronoun_anchor": 60}
# Facts and confirmations are about objects that the shopper has just named.
ECHO: Habits = {"look": 30, "pronoun": 16, "pointing": 10, "fixture": 2, "landmark": 2, "shown": 1.5, "asked": 1.5}
ECHO_EACH: Habits = {**AMONG, "look": 900, "depth": 4, "anchor": 1, "history_anchor": 1, "shown_rank": 4, "row": 0.1}
APART: Habits = {"look": 100, "side": 10, "fixture": 1, "row": 1, "depth": 1, "height": 1}
OFFER_TOGETHER: Habits = {**_LOCATED, "anchor": 20, "shown": 20}
