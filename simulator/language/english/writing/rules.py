"""Which rule of the grammar words each move."""

from ontology.acts import Intent
from ontology.flow import Move, Purpose, Reaction
from ontology.slots import Constraint, Slot

LEADS = {
    Reaction.ARRIVAL: "lead.hello",
    Reaction.NEW_VIEW: "lead.moved",
    Reaction.OFFER: "lead.offered",
    Reaction.FACTS: "lead.told",
    Reaction.GOOD_NEWS: "lead.good",
    Reaction.COMPROMISE: "lead.compromise",
    Reaction.NEED_GIVEN_UP: "lead.given_up",
    Reaction.PURCHASE: "lead.added",
    Reaction.NOTHING_FOUND: "lead.nothing",
    Reaction.RIGHT_GUESS: "lead.yes",
    Reaction.WRONG_GUESS: "lead.no",
    Reaction.WRONG_REPLY: "lead.wrong",
    Reaction.NO_ANSWER: "lead.unanswered",
    Reaction.NONSENSE: "lead.lost",
    Reaction.NOT_UNDERSTOOD: "lead.again",
    Reaction.NEVER_UNDERSTOOD: "lead.enough",
}
_BY_PURPOSE: dict[Purpose | None, str] = {
    Purpose.FURTHER_SEARCH: "browse.next",
    Purpose.COMPLEMENT: "browse.matching",
    Purpose.PREFERENCE: "refine.answer",
    Purpose.WHICH_FIRST: "which.first",
    Purpose.WHICH_SECOND: "which.second",
    Purpose.REPETITION: "browse.again",
    Purpose.CHANGE_OF_MIND: "refine.change",
    Purpose.CORRECTION: "correction",
    Purpose.AGREEMENT: "lead.yes",
    Purpose.LEAVING: "farewell.content",
    Purpose.GIVING_UP: "farewell.annoyed",
    Purpose.NOT_UNDERSTOOD: "pardon",
    Purpose.NO_SUCH_THING: "no_such_thing",
    Purpose.OFFER_AGAIN: "offer.again",
    Purpose.OUT_OF_SIGHT: "out_of_sight",
}
_BY_INTENT = {
    Intent.REQUEST_GET: "browse",
    Intent.INFORM_REFINE: "refine.narrow",
    Intent.ASK_GET: "ask",
    Intent.REQUEST_COMPARE: "compare",
    Intent.REQUEST_ADD_TO_CART: "cart",
    Intent.INFORM_DISAMBIGUATE: "answer",
    Intent.INFORM_COMPARE: "compared",
    Intent.CONFIRM_ADD_TO_CART: "added",
}
_SEARCHES: dict[Purpose | None, str] = {
    None: "search",
    Purpose.REFINED_SEARCH: "refined",
    Purpose.SIMILAR_ITEMS: "like",
}


def shopper_rule(move: Move, noun: str) -> str:
    if move.intent is Intent.INFORM_REFINE and not (move.constraints or move.dropped):
        return "refine.more"
    if move.intent is Intent.ASK_GET and (move.constraints or move.purpose is Purpose.CORRECTION):
        return "sift" if move.constraints else "ask.correction"
    if move.dropped:
        return "refine.swap" if move.constraints else "refine.drop"
    if move.intent is Intent.INFORM_REFINE and move.purpose is None and move.constraints[0].slot == noun:
        return "refine.restated" if move.constraints[1:] else "refine.noun"
    if move.intent is Intent.REQUEST_GET and all(wanted.slot != noun for wanted in move.constraints):
        return "browse.wish"
    if move.intent is Intent.REQUEST_GET and move.reaction is Reaction.NEED_GIVEN_UP:
        return "browse.instead"
    if move.intent is Intent.REQUEST_ADD_TO_CART and move.purpose is Purpose.SPOTTED:
        return "cart.more" if move.reaction is Reaction.PURCHASE else "cart.spotted"
    if move.reaction is Reaction.COMPROMISE:
        return "cart.settled"
    if move.intent is Intent.INFORM_GET:
        return "similar.shared" if move.requested else "similar.twist" if move.constraints else "similar"
    return _BY_PURPOSE.get(move.purpose) or _BY_INTENT[move.intent]


def objection_rule(missed: Constraint, slot: Slot, noun: str) -> str:
    if slot.kind != "number":
        return "objection.noun" if missed.slot == noun else "objection"
    grade = slot.grades.get(str(missed.value))
    is_ceiling = grade.low is None if grade else missed.operator in ("under", "at_most")
    return "objection.high" if is_ceiling else "objection.low"


def assistant_rule(move: Move, noun: str) -> str:
    if move.purpose is Purpose.SIFTED:
        is_all = bool(move.targets) and move.targets[0].description.every
        return "sifted.all" if is_all else f"sifted.{('none', 'one', 'two', 'three', 'four')[len(move.objects)]}"
    if move.alternatives:
        return "elicit.noun" if move.requested == (noun,) else "elicit"
    if move.purpose is Purpose.NEAREST:
        return "nearest" if move.facts else "nearest.doubtful"
    if move.purpose in _BY_PURPOSE:
        return _BY_PURPOSE[move.purpose]
    if move.purpose is Purpose.CONFIRMATION:
        return "confirm.objects" if move.targets else "confirm.search"
    if move.options:
        return "which.options"
    if move.intent is Intent.REQUEST_DISAMBIGUATE:
        rule = "which.several" if move.purpose is Purpose.WHICH_SEVERAL else "which"
        return f"{rule}.noun" if move.constraints else rule
    if move.intent is not Intent.INFORM_GET:
        return _BY_INTENT[move.intent]
    if move.facts:
        return "told"
    if move.targets:
        return f"offer.{_SEARCHES[move.purpose]}"
    return f"nothing.{_SEARCHES[move.purpose]}" if move.constraints else "nothing.unknown"
