"""The details of a description, one by one, and the objects that each is true of."""

from typing import NamedTuple, cast, get_args

from ontology.description import Description, Pose, Recall, Side, Tier, Zone
from ontology.dialog import Mention
from ontology.domain import Domain
from ontology.matching import names
from simulator.dialog.replay import Moment
from simulator.language.english.reading.lexicon import Sense
from simulator.language.english.writing.agreement import NUMBERS, ORDINALS
from simulator.perception.fit import NO_FIT, Fit, Ids
from simulator.perception.regions import in_pose, in_tier, in_zone
from simulator.reference.common_ground import CommonGround
from simulator.reference.resolver import resolve

ENDS = {
    "left": "leftmost",
    "right": "rightmost",
    "top": "highest",
    "bottom": "lowest",
    "near": "nearest",
    "far": "farthest",
}
DEPTHS: dict[str, str] = {"front": "near", "back": "far"}
ZONES: dict[str, Zone] = {"near": "front", "far": "back"}
HISTORIES = {
    "shown": "that the assistant showed it earlier",
    "asked": "that the shopper asked about it earlier",
    "mentioned": "that it was mentioned earlier",
    "carted": "that it is in the cart",
    "other": "that it is the other one",
}


class Detail(NamedTuple):
    sense: Sense
    words: str  # for telling someone that it is missing


def direction(place: str) -> Sense:
    """People say "at the back" both of a part of the room and of the last of a row, so the two are one sense."""
    return Sense("side", place) if place in get_args(Side) else Sense("end", DEPTHS.get(place, place))


def details_of(description: Description, domain: Domain) -> list[Detail]:
    """All but the relation to an anchor."""
    details = [
        Detail(Sense("value", value, slot), f"“{domain.slots[slot].words_for(value)[0]}”")
        for slot, value in description.look
    ]
    if description.count and description.count > 1:
        details.append(Detail(Sense("count", str(description.count)), f"“{NUMBERS[description.count]}”"))
    for name in filter(None, (description.fixture, description.landmark)):
        kind = domain.grammar.fixtures[name]
        preposition = kind.preposition if name == description.fixture else "near"
        details.append(Detail(Sense("place", name), f"“{preposition} the {kind.words[0]}”"))
    if description.at:
        details.append(
            Detail(
                direction(description.at),
                f"“{description.at} {domain.grammar.fixtures[description.fixture or ''].words[0]}”",
            )
        )
    for region in filter(None, (description.tier, description.zone)):
        details.append(Detail(direction(region), f"“at the {region}”"))
    if description.without:
        slot, value = description.without
        details.append(Detail(Sense("without", value, slot), f"“not {domain.slots[slot].words_for(value)[0]}”"))
    if description.pose:
        details.append(Detail(Sense("pose", description.pose), f"“{description.pose}”"))
    if description.side == "middle":
        details.append(Detail(Sense("side", "middle"), "“in the middle”"))
    elif description.side:
        details.append(Detail(Sense("side", description.side), f"“on the {description.side}”"))
    later = (description.rank or 1) > 1
    if description.rank and (later or not description.end):
        details.append(Detail(Sense("rank", str(description.rank)), f"“{ORDINALS[description.rank]}”"))
    if description.end:
        words = f"from the {description.end}" if later else ENDS[description.end]
        details.append(Detail(Sense("end", description.end), f"“{words}”"))
    if description.history in HISTORIES:
        details.append(Detail(Sense("history", description.history), HISTORIES[description.history]))
    return details


def fit_of(sense: Sense, ground: CommonGround) -> Fit | None:
    """None for a detail that is not true or false of an object by itself, such as "second"."""
    in_view = ground.in_view
    match sense.kind:
        case "value":
            return ground.appearance.fit(((sense.slot, sense.meaning),))
        case "side":
            return in_view.on_side[cast(Side, sense.meaning)]
        case "end" if sense.meaning in ZONES:
            return in_zone(in_view, ZONES[sense.meaning])
        case "end" if sense.meaning in get_args(Tier):
            return in_tier(in_view, cast(Tier, sense.meaning))
        case "pose":
            return in_pose(in_view, cast(Pose, sense.meaning))
        case "place":
            return in_view.on_fixture.get(sense.meaning, NO_FIT).either(in_view.by_landmark.get(sense.meaning, NO_FIT))
        case "history":
            return ground.recall(cast(Recall, sense.meaning))
    return None


def may_be_said_of(sense: Sense, objects: Ids, ground: CommonGround) -> bool:
    """A look must be there to see. A place need only not be wrong."""
    if sense.kind == "value":
        slot, seen = ground.appearance.domain.slots[sense.slot], ground.appearance.seen_values
        return all(any(names(slot, sense.meaning, value) for value in seen(id_, sense.slot)) for id_ in objects)
    fit = fit_of(sense, ground)
    return fit is not None and objects <= fit.possible


def picks_the_same(description: Description, mention: Mention, moment: Moment) -> bool:
    among = None if mention.role == "anchor" else moment.among
    # Objects spoken of earlier may be out of view, where they have no place to be counted by.
    if (
        description.end
        and description.history
        and not moment.ground.recall(description.history).possible <= moment.ground.in_view.noticeable
    ):
        return False
    return resolve(description, moment.ground, among) == Ids(mention.candidates or mention.objects)
