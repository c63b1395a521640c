"""What the shopper makes of a reply. It objects only to what it could know to be wrong."""

from collections.abc import Iterable, Sequence

from ontology.acts import Intent
from ontology.dialog import SlotValue
from ontology.slots import Constraint
from paraphrase_ui.checker.lexicon import lexicon_of
from paraphrase_ui.checker.reading import Cue, Reading
from paraphrase_ui.checker.values import find_value, runs_of, says
from scenetalk.evaluation.play.records import Action, Verdict
from simulator.catalog_api import CatalogApi
from simulator.ground import Ground
from simulator.wishes import Wish, look_wrong


def can_be_met(wish: Wish, ground: Ground) -> bool:
    """All but a search that nothing in plain sight meets."""
    if not wish.is_search:
        return True
    return not ground.sight.plain.isdisjoint(wish.search(CatalogApi(ground.appearance.domain, ground)).found)


def judge(action: Action, wish: Wish, ground: Ground) -> Verdict:
    """`ground.cart` already holds whatever the action added."""
    meant, named = set(wish.request.objects), set(action.objects)
    if action.act is Intent.REQUEST_DISAMBIGUATE:
        if not meant:
            return _answer_about_search(action, wish, ground)
        return "open" if not named else "yes" if named == meant else "choice" if named > meant else "no"
    if (action.act is Intent.CONFIRM_ADD_TO_CART) != (wish.request.intent is Intent.REQUEST_ADD_TO_CART):
        return "unanswered"
    if action.act is Intent.CONFIRM_ADD_TO_CART:
        return "served" if meant.issubset(ground.cart) else "wrong" if named - meant else "unanswered"
    if wish.is_search:
        return _judge_offers(action, wish, ground)
    if named != meant:
        return "wrong" if named - meant else "unanswered"
    return _judge_facts(action, wish.request.requested, ground)


def _read(action: Action, ground: Ground) -> Reading:
    return Reading(action.text, lexicon_of(ground.appearance.domain))


def _answer_about_search(action: Action, wish: Wish, ground: Ground) -> Verdict:
    reading, slots = _read(action, ground), ground.appearance.domain.slots
    if _misquotes(reading, wish.constraints):
        return "no"
    visible = [wanted for wanted in wish.constraints if slots[wanted.slot].visible]
    return "yes" if all(_repeats(reading, wanted) for wanted in visible) else "open"


def _judge_offers(action: Action, wish: Wish, ground: Ground) -> Verdict:
    domain = ground.appearance.domain
    search = wish.search(CatalogApi(domain, ground))
    if action.objects:
        if set(action.objects).issubset(search.found):
            return "served"
        in_view = {seen.id for seen in ground.sight.view.objects}.issuperset(action.objects)
        return "wrong" if not in_view or look_wrong(action.objects, search, ground.appearance) else "misinformed"
    visible = [wanted for wanted in search.constraints if domain.slots[wanted.slot].visible]
    if _misquotes(_read(action, ground), (*visible, *wish.constraints)):
        return "wrong"
    if not can_be_met(wish, ground):
        return "served"
    return "wrong" if len(visible) == len(search.constraints) else "misinformed"  # it sees one, or takes this on trust


def _repeats(reading: Reading, wanted: Constraint) -> bool:
    def is_meant(cue: Cue) -> bool:
        # "A check shirt" has a pattern, and "just to check" has none.
        placed = cue.end in reading.cue_at or reading.word(cue.start - 1) in ("in", "with", "of", "from")
        return not cue.everyday or placed or reading.is_noun(cue)

    return any(is_meant(cue) and says(cue, wanted, reading) for cue in reading.cues)


def _misquotes(reading: Reading, constraints: Iterable[Constraint]) -> bool:
    return any(_values_of(wanted.slot, reading) and not _repeats(reading, wanted) for wanted in constraints)


def _values_of(slot: str, reading: Reading) -> list[Cue]:
    """The cues that surely give a value of the slot: not the "two" of "those two", nor an object's id."""

    def is_sure(cue: Cue) -> bool:
        return bool(cue.amount.unit or cue.amount.number % 1) if cue.amount else not cue.everyday

    return [cue for run in runs_of(slot, list(filter(is_sure, reading.cues)), reading) for cue in run]


def _judge_facts(action: Action, asked: Sequence[str], ground: Ground) -> Verdict:
    reading, slots = _read(action, ground), ground.appearance.domain.slots
    facts = [
        SlotValue(slot=name, value=value, span=None)
        for id_ in action.objects
        for name, value in ground.appearance.items[id_].attributes.items()
    ]
    hidden = [name for name, slot in slots.items() if not slot.visible]
    for name in hidden:
        for cue in _values_of(name, reading):
            is_a_look = any(sense.slot and slots[sense.slot].visible for sense in cue.senses)
            if not is_a_look and not any(says(cue, fact, reading) for fact in facts):
                return "misinformed"

    def is_told(name: str) -> bool:
        return not any(find_value(fact, reading.cues, reading).fault for fact in facts if fact.slot == name)

    if asked:
        return "served" if all(map(is_told, asked)) else "unanswered"
    known = {fact.slot for fact in facts}.intersection(hidden)
    return "served" if any(map(is_told, known)) or not known else "unanswered"
