"""Whether a mention that says less than the original, or something else, still picks out the same objects."""

from collections.abc import Iterable
from itertools import islice, product
from typing import get_args

from ontology.description import Description, Tier
from ontology.dialog import Mention
from simulator.dialog.replay import Moment
from simulator.language.english.reading.lexicon import Sense
from simulator.language.english.rewording.details import ZONES, picks_the_same
from simulator.perception.fit import Ids
from simulator.perception.regions import in_pose

MOST_READINGS = 32


def is_still_clear(senses: Iterable[Sense], mention: Mention, moment: Moment, anchored: bool) -> bool:
    """With these details and no others, and with its anchor if `anchored`."""
    old, senses, appearance = mention.description, list(dict.fromkeys(senses)), moment.ground.appearance
    look, noun = tuple((slot, meaning) for kind, meaning, slot in senses if kind == "value"), moment.domain.noun
    meant = Ids(mention.candidates or mention.objects)
    nouns = set(map(appearance.noun, meant))
    pose = old.pose if _noun_implies_pose(look, mention, moment) else None
    if noun not in dict(look) and len(nouns) == 1 and nouns <= _nouns_at_issue(moment):
        look += ((noun, nouns.pop()),)
    base = Description(
        count=old.count,
        every=old.every,
        look=look,
        pose=pose,
        pair=noun not in dict(look) and meant <= appearance.pairs,
    )
    anchor = {"relation": old.relation, "anchor": old.anchor} if anchored else {}
    for reading in islice(product(*(_parts(sense, old, moment) for sense in senses)), MOST_READINGS):
        parts = dict(filter(None, reading))
        if len(parts) < sum(map(bool, reading)) or ("at" in parts and "fixture" not in parts):
            continue
        first = {"rank": 1} if "end" in parts else {}
        if picks_the_same(base.model_copy(update=first | anchor | parts), mention, moment):
            return True
    return False


def _noun_implies_pose(look: tuple[tuple[str, str], ...], mention: Mention, moment: Moment) -> bool:
    """The word "hanging" may only rule out folded things whose sort is unclear, and none of them is that sort."""
    ground, noun = moment.ground, dict(look).get(moment.domain.noun)
    if mention.description.pose != "hanging" or mention.candidates or noun is None:
        return False
    fit, hanging = ground.appearance.fit(look), in_pose(ground.in_view, "hanging")
    if hanging is None:
        return False
    others = fit.possible - hanging.sure
    return others.isdisjoint(fit.sure) and noun not in map(ground.appearance.noun, others)


def _parts(sense: Sense, old: Description, moment: Moment) -> list[tuple[str, object] | None]:
    """What it may be in a description: "left" is a side, the end of a row, or where a rack is."""
    kind, meaning, _ = sense
    if kind == "place":
        holds = meaning != old.landmark and meaning in moment.ground.in_view.on_fixture
        return [("fixture" if holds else "landmark", meaning)]
    if kind == "without":
        return [(kind, old.without)]
    if kind == "side":
        return [("side", meaning), ("at", meaning), *([("end", meaning)] if old.end == meaning else [])]
    if kind == "end" and meaning in ZONES:
        return [("zone", ZONES[meaning]), ("at", ZONES[meaning]), ("end", meaning)]
    if kind == "end":
        return [("end", meaning), ("tier" if meaning in get_args(Tier) else "side", meaning)]
    return [None if kind in ("value", "count") else (kind, int(meaning) if kind == "rank" else meaning)]


def _nouns_at_issue(moment: Moment) -> set[str | None]:
    """What "the red one" is taken to be: the sort that was asked for, or else the one under discussion."""
    if moment.among:
        nouns: set[str | None] = set(map(moment.ground.appearance.noun, moment.among))
        return nouns if len(nouns) == 1 else set()
    searched = {str(wanted.value) for wanted in moment.in_force if wanted.slot == moment.domain.noun}
    return {*searched} if searched and moment.speaker == "assistant" else {moment.ground.topic}


def is_understood(mentions: Iterable[Mention], moment: Moment) -> bool:
    """Whether these are just the objects under discussion, so that "it", "both" or no word at all will do."""
    meant = Ids(id_ for mention in mentions for id_ in mention.candidates or mention.objects)
    if moment.speaker == "assistant":
        return meant == moment.among
    return bool(meant) and moment.among is None and meant == Ids(moment.ground.focus)
