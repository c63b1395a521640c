"""What the shopper makes of a reply. It objects only to what it could know to be wrong."""

from collections.abc import Sequence

from ontology.acts import Intent
from ontology.dialog import SlotValue
from scenetalk.evaluation.play.claims import (
    misquotes,
    read,
    repeats,
    says_a_falsehood,
    takes_no_yes,
    tells,
    without_alternatives,
)
from scenetalk.evaluation.play.records import Action, Verdict
from simulator.ground import Ground
from simulator.wishes import Wish, look_wrong

MOST_NAMED = 5  # objects in a question; with more, halving the view would find any object without understanding a word


def can_be_met(wish: Wish, ground: Ground) -> bool:
    """All but a search that nothing in plain sight meets."""
    if not wish.is_search:
        return True
    return not ground.sight.plain.isdisjoint(wish.search(ground).found)


def judge(action: Action, wish: Wish, ground: Ground) -> Verdict:
    """`ground.cart` already holds whatever the action added."""
    meant, named = set(wish.request.objects), set(action.objects)
    if action.act is Intent.REQUEST_DISAMBIGUATE:
        if not meant:
            return _answer_about_search(action, wish, ground)
        if not 0 < len(named) <= MOST_NAMED:
            return "open"
        return "yes" if named == meant else "choice" if named > meant else "no"
    if (action.act is Intent.CONFIRM_ADD_TO_CART) != (wish.request.intent is Intent.REQUEST_ADD_TO_CART):
        return "unanswered"
    if action.act is Intent.CONFIRM_ADD_TO_CART:
        return "served" if meant.issubset(ground.cart) else "wrong" if named - meant else "unanswered"
    if wish.is_search:
        return _judge_offers(action, wish, ground)
    if named != meant:
        return "wrong" if named - meant else "unanswered"
    return _judge_facts(action, wish.request.requested, ground)


def _answer_about_search(action: Action, wish: Wish, ground: Ground) -> Verdict:
    domain = ground.appearance.domain
    reading = read(action.text, domain)
    if misquotes(reading, wish.constraints):
        return "no"
    repeated = all(repeats(reading, wanted) for wanted in wish.constraints if domain.slots[wanted.slot].visible)
    return "yes" if repeated and not takes_no_yes(reading, wish.constraints) else "open"


def _judge_offers(action: Action, wish: Wish, ground: Ground) -> Verdict:
    domain = ground.appearance.domain
    search, reading = wish.search(ground), read(action.text, domain)
    if action.objects:
        if set(action.objects).issubset(search.found):
            facts = _facts_of((*action.objects, *search.objects), ground)
            return "misinformed" if says_a_falsehood(reading, facts, search.constraints) else "served"
        in_view = set(ground.sight.ids).issuperset(action.objects)
        return "wrong" if not in_view or look_wrong(action.objects, search, ground.appearance) else "misinformed"
    visible = [wanted for wanted in search.constraints if domain.slots[wanted.slot].visible]
    if misquotes(without_alternatives(reading), (*visible, *wish.constraints)):
        return "wrong"
    if not can_be_met(wish, ground):
        return "served"
    return "wrong" if len(visible) == len(search.constraints) else "misinformed"  # it sees one, or takes this on trust


def _judge_facts(action: Action, asked: Sequence[str], ground: Ground) -> Verdict:
    domain = ground.appearance.domain
    reading, facts = read(action.text, domain), _facts_of(action.objects, ground)
    if says_a_falsehood(reading, facts):
        return "misinformed"

    def is_told(name: str) -> bool:
        return tells(reading, [fact for fact in facts if fact.slot == name])

    if asked:
        return "served" if all(map(is_told, asked)) else "unanswered"
    known = {fact.slot for fact in facts if not domain.slots[fact.slot].visible}
    return "served" if any(map(is_told, known)) or not known else "unanswered"


def _facts_of(objects: Sequence[int], ground: Ground) -> list[SlotValue]:
    return [
        SlotValue(slot=name, value=value, span=None)
        for id_ in objects
        for name, value in ground.appearance.items[id_].attributes.items()
    ]
