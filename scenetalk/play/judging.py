"""What the shopper makes of a reply. It objects only to what it could know to be wrong."""

from collections.abc import Sequence

from ontology.acts import Intent
from ontology.dialog import SlotValue
from scenetalk.play.records import Action
from simulator import CommonGround, Judgement, UserGoal, look_wrong
from simulator.language import language_of

MOST_NAMED = 5  # objects in a question; with more, halving the view would find any object without understanding a word


def can_be_met(goal: UserGoal, ground: CommonGround) -> bool:
    """All but a search that nothing in plain sight meets."""
    if not goal.is_search:
        return True
    return not ground.in_view.plain.isdisjoint(goal.search(ground).found)


def judge(action: Action, goal: UserGoal, ground: CommonGround) -> Judgement:
    """`ground.cart` already holds whatever the action added."""
    meant, named = set(goal.request.objects), set(action.objects)
    if action.act is Intent.REQUEST_DISAMBIGUATE:
        if not meant:
            return _answer_about_search(action, goal, ground)
        if not 0 < len(named) <= MOST_NAMED:
            return "open"
        return "yes" if named == meant else "choice" if named > meant else "no"
    if (action.act is Intent.CONFIRM_ADD_TO_CART) != (goal.request.intent is Intent.REQUEST_ADD_TO_CART):
        return "unanswered"
    if action.act is Intent.CONFIRM_ADD_TO_CART:
        return "served" if meant.issubset(ground.cart) else "wrong" if named - meant else "unanswered"
    if goal.is_search:
        return _judge_offers(action, goal, ground)
    if named != meant:
        return "wrong" if named - meant else "unanswered"
    return _judge_facts(action, goal.request.requested, ground)


def _answer_about_search(action: Action, goal: UserGoal, ground: CommonGround) -> Judgement:
    claims = language_of(ground.appearance.domain).claims(action.text)
    if claims.misquotes(goal.constraints):
        return "no"
    return "yes" if claims.asks_to_confirm(goal.constraints) else "open"


def _judge_offers(action: Action, goal: UserGoal, ground: CommonGround) -> Judgement:
    domain = ground.appearance.domain
    search, claims = goal.search(ground), language_of(domain).claims(action.text)
    if action.objects:
        if set(action.objects).issubset(search.found + search.doubtful):
            facts = _facts_of((*action.objects, *search.objects), ground)
            return "misinformed" if claims.says_a_falsehood(facts, search.constraints) else "served"
        in_view = set(ground.in_view.ids).issuperset(action.objects)
        return "wrong" if not in_view or look_wrong(action.objects, search, ground.appearance) else "misinformed"
    visible = [wanted for wanted in search.constraints if domain.slots[wanted.slot].visible]
    if claims.without_alternatives().misquotes((*visible, *goal.constraints)):
        return "wrong"
    if not can_be_met(goal, ground):
        return "served"
    return "wrong" if len(visible) == len(search.constraints) else "misinformed"  # it sees one, or takes this on trust


def _judge_facts(action: Action, asked: Sequence[str], ground: CommonGround) -> Judgement:
    domain = ground.appearance.domain
    claims, facts = language_of(domain).claims(action.text), _facts_of(action.objects, ground)
    if claims.says_a_falsehood(facts):
        return "misinformed"

    def is_told(name: str) -> bool:
        return claims.tells([fact for fact in facts if fact.slot == name])

    if asked:
        return "served" if all(map(is_told, asked)) else "unanswered"
    known = {fact.slot for fact in facts if not domain.slots[fact.slot].visible}
    return "served" if any(map(is_told, known)) or not known else "unanswered"


def _facts_of(objects: Sequence[int], ground: CommonGround) -> list[SlotValue]:
    return [
        SlotValue(slot=name, value=value, span=None)
        for id_ in objects
        for name, value in ground.appearance.items[id_].attributes.items()
    ]
