"""The groups of the breakdown. Each turn of our corpora falls in one group of each heading."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence

from ontology.description import MentionKind
from ontology.dialog import Dialog
from ontology.view import View

NO_MENTION, SEVERAL, FIRST, OUT_OF_VIEW, UNKNOWN = "no mention", "several", "first mention", "out of view", "unknown"
# The least value of each band.
DISTANCES = {"1": 1, "2": 2, "3-4": 3, "5+": 5}
HIDDEN_SHARES = {"under 10%": -math.inf, "10-30%": 0.1, "30% or more": 0.3}
DEPTHS = {"under 3 m": 0, "3-6 m": 3, "6 m or more": 6}
NEEDED, NOT_NEEDED = "needed", "not needed"
HEADINGS = {
    "picture": (NEEDED, NOT_NEEDED, NO_MENTION),
    "level": ("1", "2", "3", "4", UNKNOWN, NO_MENTION),
    "kind": (*(kind.value for kind in MentionKind), SEVERAL, NO_MENTION),
    "distance": (FIRST, *DISTANCES, NO_MENTION),
    "occlusion": (*HIDDEN_SHARES, OUT_OF_VIEW, UNKNOWN, NO_MENTION),
    "depth": (*DEPTHS, OUT_OF_VIEW, UNKNOWN, NO_MENTION),
}
HEADING_TITLES = {
    "picture": "The picture is",
    "level": "Level",
    "kind": "Kind of mention",
    "distance": "Utterances since said",
    "occlusion": "Share hidden",
    "depth": "From the camera",
}


def turn_groups(dialog: Dialog, views: Mapping[str, View]) -> Iterator[dict[str, str]]:
    """A turn about several objects goes by the one said longest ago, the most hidden and the farthest."""
    last_said: dict[int, int] = {}
    numbered: set[int] = set()  # a prompt gives the numbers of the assistant's objects, and no others
    for number, turn in enumerate(dialog.turns):
        meant = turn.user.objects
        ends_twin = dialog.twin_of is not None and number == len(dialog.turns) - 1
        if meant:
            kinds = {mention.kind.value for mention in turn.user.mentions if mention.role == "target"}
            gaps = [2 * number - last_said[object_id] for object_id in meant if object_id in last_said]
            seen = [each for each in views[turn.view].objects if each.id in meant]
            hidden = [None if each.visible_share is None else round(1 - each.visible_share, 6) for each in seen]
            in_view = len(seen) == len(set(meant))
            yield {
                "picture": NEEDED if ends_twin or not numbered.issuperset(meant) else NOT_NEEDED,
                "level": str(turn.level or UNKNOWN),
                "kind": kinds.pop() if len(kinds) == 1 else SEVERAL,
                "distance": _band(gaps, DISTANCES) if gaps else FIRST,
                "occlusion": _band(hidden, HIDDEN_SHARES) if in_view else OUT_OF_VIEW,
                "depth": _band([each.depth for each in seen], DEPTHS) if in_view else OUT_OF_VIEW,
            }
        elif turn.level:  # its words fit nothing, which takes a look to know
            yield dict.fromkeys(HEADINGS, NO_MENTION) | {"picture": NEEDED, "level": str(turn.level)}
        else:
            yield dict.fromkeys(HEADINGS, NO_MENTION)
        numbered.update(turn.assistant.objects)
        last_said |= dict.fromkeys(meant, 2 * number) | dict.fromkeys(turn.assistant.objects, 2 * number + 1)


def _band(values: Sequence[float | None], bands: Mapping[str, float]) -> str:
    known = [value for value in values if value is not None]
    if len(known) < len(values):
        return UNKNOWN
    return list(bands)[bisect_right(list(bands.values()), max(known)) - 1]
