"""Asking for something like an object."""

from ontology.acts import Intent
from ontology.flow import Move
from simulator.dialog.goals.searches import narrowing, untold_miss
from simulator.dialog.mind import Mind
from simulator.dialog.needs import Pursuit
from simulator.dialog.searching import wanting
from simulator.draws import any_of, draw

WAYS_TO_BE_SIMILAR = {"sort": 3, "look": 4, "hidden": 3}
MATCHES_PURCHASE = 0.5
WORTH_MATCHING = 0.3  # nobody asks for the same pattern as a plain shirt


def similar(mind: Mind) -> Move | None:
    pursuit, focus = mind.pursuit, mind.ground.focus
    if pursuit is None:
        matching = (
            mind.just_bought and len(mind.ground.cart) == len(focus) == 1 and mind.rng.random() < MATCHES_PURCHASE
        )
        return _matching(mind, focus[0]) if matching else _like_a_stranger(mind)
    # Such a request forgets the search, so it suits only one that asked for no more than the sort of thing.
    if pursuit.looked_around or pursuit.noun is None or not pursuit.revealed <= set(pursuit.musts[:1]):
        return None
    news = untold_miss(mind, pursuit)
    referents = [id_ for id_ in focus if mind.knowledge.meets(id_, pursuit.musts[0])]
    if not news and (referents != pursuit.candidates or not mind.is_more_in_sight(pursuit.musts)):
        return None
    referents = [id_ for id_ in referents if not (news and mind.knowledge.meets(id_, news))]
    if (news and news.slot == mind.domain.noun) or not (
        move := mind.about(Intent.INFORM_GET, mind.interest(referents, ()))
    ):
        return None
    pursuit.looked_around = True
    if news:
        twist = narrowing(mind, Intent.INFORM_GET, pursuit, (news,))
        move.constraints, move.objection, move.last_try = (news,), twist.objection, twist.last_try
    return move


def _like_a_stranger(mind: Mind) -> Move | None:
    """Something on the shelf is nearly what it wants."""
    strangers, appearance = mind.of_other_sorts(), mind.ground.appearance
    with_rivals = [id_ for id_ in strangers if len(appearance.same_sort(id_).intersection(strangers)) > 1]
    if not (move := mind.about(Intent.INFORM_GET, mind.interest((), with_rivals))):
        return None
    pursuit, (referent,) = mind.begin(mind.sampler.sparked_by(move.objects, mind.pursuits)), move.objects
    pursuit.looked_around, way = True, draw(WAYS_TO_BE_SIMILAR, mind.rng)
    if way == "look":
        slots = [name for name, slot in mind.domain.slots.items() if slot.visible and slot.searchable]
        looks = (look for name in slots for look in mind.sampler.other_looks(name, (pursuit.musts[0],)))
        twists = [one for one in looks if mind.knowledge.meets(referent, one) is False and one.slot != mind.domain.noun]
        if twists and mind.sampler.add(pursuit, twist := any_of(twists, mind.rng)):
            move.constraints = (twist,)
    elif way == "hidden" and pursuit.likes:
        move.constraints = (pursuit.likes[0],)
    return move


def _matching(mind: Mind, bought: int) -> Move | None:
    """Anything with the same value of one slot as the purchase, of which there is more in sight if it shows."""
    appearance, shareable = mind.ground.appearance, []
    for name in mind.sampler.statistics.slots_of(appearance.noun(bought)):
        slot, seen = mind.domain.slots[name], appearance.seen_values(bought, name)
        if seen and not slot.hidden_when and appearance.sights[bought].salience[name] > WORTH_MATCHING:
            shareable += [name] * mind.is_more_in_sight([wanting(name, seen[0])])
        elif slot.searchable and not slot.visible and slot.kind == "category":
            shareable.append(name)
    if not shareable or not (move := mind.about(Intent.INFORM_GET, {bought: 1})):
        return None
    price = [name for name, slot in mind.domain.slots.items() if slot.better == "lower"][:1]
    mind.begin(Pursuit(to_know=price, for_whom=mind.pursuits[-1].for_whom, follows=len(mind.pursuits) - 1))
    move.requested = (any_of(shareable, mind.rng),)
    return move
