"""Requests that only harder settings bring: about a set, about nothing, about long ago, and taking one back."""

from itertools import islice

from ontology.acts import Intent
from ontology.description import Description
from ontology.flow import Move, Purpose, Reference
from simulator.dialog.mind import Mind
from simulator.dialog.needs import Pursuit
from simulator.dialog.searching import wanting
from simulator.draws import any_of, weighted_order
from simulator.perception.fit import NOTHING
from simulator.reference import habits
from simulator.reference.drafts import DRAFTERS, spec_for
from simulator.reference.resolver import resolve

LARGEST_SET = 5
PLACES = ("fixture", "fixture_at", "tier", "side", "zone")  # "near the door" has no edge that all would agree on
OBJECTS_TRIED = 6


def challenging_need(mind: Mind) -> Move | None:
    settings = mind.settings
    for chance, start in (
        (settings.comes_back, _come_back),
        (settings.sets, _sift),
        (settings.absent, _ask_for_absent),
    ):
        if chance and mind.rng.random() < chance and (move := start(mind)):
            return move
    return None


def correction(mind: Mind, last: Move) -> Move | None:
    """The last question once more, of another thing of the same sort."""
    pursuit, chance = mind.pursuit, mind.settings.corrections
    is_simple = last.intent is Intent.ASK_GET and len(last.objects) == 1 and last.purpose is not Purpose.CORRECTION
    if not (chance and pursuit and pursuit.noun and is_simple and mind.rng.random() < chance):
        return None
    rivals = mind.rivals(pursuit)
    move = mind.about(Intent.ASK_GET, mind.interest((), rivals)) if rivals else None
    if move:
        pursuit.candidates = [id_ for id_ in pursuit.candidates if id_ not in last.objects]
        pursuit.looked_around, mind.objection = True, None
        move.purpose, move.requested = Purpose.CORRECTION, last.requested
    return move


def _some(mind: Mind, objects: list[int]) -> list[int]:
    return list(islice(weighted_order(dict.fromkeys(objects, 1), mind.rng), OBJECTS_TRIED))


def _come_back(mind: Mind) -> Move | None:
    ground = mind.ground
    passed_over = {id_ for pursuit in mind.pursuits for id_ in pursuit.candidates}.difference(ground.cart, ground.focus)
    for target in _some(mind, sorted(passed_over)):
        untold = mind.knowledge.untold((target,))
        if untold and (mention := mind.describer.clear((target,), habits.RECALLING)):
            pursuit = mind.begin(Pursuit(to_know=[any_of(untold, mind.rng)], for_whom=mind.pursuits[-1].for_whom))
            return Move(Intent.ASK_GET, Purpose.COMING_BACK, (mention,), requested=tuple(pursuit.to_know))
    return None


def _sift(mind: Mind) -> Move | None:
    strangers = mind.of_other_sorts()
    for target in _some(mind, strangers):
        spec = spec_for(mind.ground, target, None)
        spec.most = LARGEST_SET
        drafts = [
            draft for place in PLACES for draft in DRAFTERS[place](place, spec, mind.ground) if draft.option.named
        ]
        for draft in sorted(drafts, key=lambda draft: (-len(draft.fits), len(draft.option.look)))[:3]:
            description = Description(count=None, every=True, look=draft.option.look, **draft.parts)
            members = tuple(sorted(draft.fits))
            if not draft.fits.issubset(strangers) or resolve(description, mind.ground) != draft.fits:
                continue
            pursuit = mind.sampler.sparked_by(members, mind.pursuits)
            bounds = [one for one in (*pursuit.demands, *pursuit.likes) if isinstance(one.value, float)]
            if bounds and mind.describer.each(members, habits.APART, draft.fits):  # so the reply can name any of them
                mind.begin(pursuit).looked_around = True
                return Move(Intent.ASK_GET, targets=(Reference(description, members),), constraints=(bounds[0],))
    return None


def _ask_for_absent(mind: Mind) -> Move | None:
    """The look of one object in the place of another of its sort: only looking shows that there is no such thing."""
    appearance, strangers = mind.ground.appearance, mind.of_other_sorts()
    for target in _some(mind, strangers):
        looks = [option.look for option in appearance.options[target, 1, None, True] if len(option.look) == 2]
        others = sorted(appearance.same_sort(target).intersection(strangers) - {target})
        if not (looks and others and (untold := mind.knowledge.untold((target,)))):
            continue
        spec = spec_for(mind.ground, any_of(others, mind.rng))
        for place in weighted_order(dict.fromkeys(PLACES, 1), mind.rng):
            for draft in DRAFTERS[place](place, spec, mind.ground)[:1]:
                description = Description(look=looks[0], **draft.parts)
                if resolve(description, mind.ground) == NOTHING:
                    pursuit = mind.begin(mind.sampler.sparked_by((target,), mind.pursuits))
                    mind.sampler.add(pursuit, wanting(*looks[0][0]), must=True)
                    pursuit.to_know = [any_of(untold, mind.rng)]
                    return Move(Intent.ASK_GET, targets=(Reference(description, ()),), requested=tuple(pursuit.to_know))
    return None
