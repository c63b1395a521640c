"""The ways of locating an object, by name, and which of them a speaker could use at all."""

from functools import cache, lru_cache

from ontology.description import End, MentionKind, Recall
from simulator.reference.common_ground import PLACE_PARTS, CommonGround, Term

RECALLS: tuple[Recall, ...] = ("shown", "asked", "mentioned", "carted")
ANCHORED = ("anchor", "chain", "counted_anchor", "history_anchor", "pronoun_anchor")
ROWS = ("fixture", "tier", "fixture_at", "fixture_tier", "fixture_at_tier")  # along which one can count
COUNTING_IN_ROWS = tuple(f"{row}_across" for row in ROWS)
ENDS: dict[str, tuple[End, End]] = {
    "across": ("left", "right"),
    **dict.fromkeys(COUNTING_IN_ROWS, ("left", "right")),
    "height": ("top", "bottom"),
    "depth": ("near", "far"),
}
# Each is named for the parts of a description that it joins.
REGIONS: tuple[str, ...] = (
    *("fixture", "landmark", "middle", "tier", "zone", "fixture_at", "fixture_tier", "fixture_at_tier"),
    *("fixture_landmark", "fixture_side", "fixture_middle", "fixture_zone", "tier_side", "tier_middle", "zone_side"),
    *("pose_fixture", "pose_fixture_at", "pose_fixture_tier", "pose_tier", "pose_side", "pose_zone", "pose_landmark"),
)
LOOKLESS = ("pronoun", "pointing")
SHORT = ("look", "other", *LOOKLESS)
OF_THE_KNOWN = (*RECALLS, "other", "shown_rank", "pronoun")
PLACELESS = ("look", "pointing", *OF_THE_KNOWN)
_JUST_NAMED = ("mentioned", "asked", "shown", "shown_rank")  # not "the one from before" of what was named a moment ago
_PART_OF = {"middle": "side", "across": "end", "height": "end", "depth": "end"}


def kind_of(locator: str) -> MentionKind:
    parts = set(locator.split("_"))
    if parts & {"anchor", "chain"}:
        return MentionKind.ANCHOR if parts.isdisjoint(("history", "pronoun")) else MentionKind.HISTORY_ANCHOR
    if locator in OF_THE_KNOWN:
        return MentionKind.HISTORY
    if parts & {"zone", "depth"}:
        return MentionKind.DEPTH
    if parts & {"side", "middle", "across", "height"}:
        return MentionKind.ORDER
    return (
        MentionKind.FIXTURE
        if locator in REGIONS
        else MentionKind.POINTING
        if locator == "pointing"
        else MentionKind.LOOK
    )


def unusable(target: int, ground: CommonGround) -> frozenset[str]:
    """The locators that plainly cannot apply, which are most of those that need a history."""
    focus, spoken_of = ground.focus, ground.spoken_of
    if target in focus:
        return _unusable(target in ground.cart, not spoken_of, _JUST_NAMED if len(focus) == 1 else ("mentioned",))
    # After a failed search, "that" would be the search.
    return _unusable(
        target in ground.cart,
        not spoken_of,
        () if target in spoken_of else OF_THE_KNOWN,
        LOOKLESS if focus or ground.topic else (),
    )


@cache
def _unusable(is_in_cart: bool, is_first: bool, *others: tuple[str, ...]) -> frozenset[str]:
    placing = (*REGIONS, *ENDS, *ANCHORED, "side", "without") if is_in_cart else ()  # it has left its place
    return frozenset(placing).union(("history_anchor",) if is_first else (), *others)


@lru_cache(4096)
def saying_more(name: frozenset[Term]) -> frozenset[str]:
    """The locators that need a part of a description which this name lacks."""
    return _needing_more(frozenset([part for part, _ in name if part in PLACE_PARTS]))


@cache
def _needing_more(parts: frozenset[str]) -> frozenset[str]:
    said = {locator: {_PART_OF.get(word, word) for word in locator.split("_")} for locator in (*REGIONS, *ENDS, "side")}
    said |= {locator: {"relation"} for locator in ANCHORED}
    return frozenset(locator for locator, own in said.items() if not own <= parts)
