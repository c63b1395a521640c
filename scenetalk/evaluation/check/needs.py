"""Each request against the shopper's need, and against what the shopper knew by then."""

from collections.abc import Iterator, Sequence

from ontology.acts import Intent
from ontology.description import Description
from ontology.dialog import Dialog, Goal, Need, State, Turn, Utterance
from ontology.slots import Constraint
from scenetalk.evaluation.check.attributes import is_listed, look_verdict, meets, values_of
from scenetalk.evaluation.check.calls import as_constraint
from scenetalk.evaluation.check.history import SEARCHES
from scenetalk.evaluation.check.resolver import Context
from scenetalk.evaluation.check.truth import Truth


def numbering_faults(dialog: Dialog) -> Iterator[str]:
    """Needs are pursued one after another. A dialog of release 0.1.0 has none."""
    expected: Sequence[int | None] = list(range(len(dialog.needs))) if dialog.needs else [None]
    if list(dict.fromkeys(goal.need for goal in dialog.goals)) != expected:
        yield "its goals do not take up its needs one by one"
    elif [goal.need or 0 for goal in dialog.goals] != sorted(goal.need or 0 for goal in dialog.goals):
        yield "it goes back to a need that it had left"
    for number, need in enumerate(dialog.needs):
        bought = {goal.need for goal in dialog.goals if goal.kind == "add_to_cart"}
        if need.follows is not None and (need.follows >= number or need.follows not in bought):
            yield f"need {number} follows from no earlier purchase"


class ShoppersMind:
    def __init__(self, needs: Sequence[Need]) -> None:
        self._needs = needs
        self._told: set[tuple[int, str]] = set()
        self._offered_as: set[tuple[int, Constraint]] = set()
        self._sifted_out: set[tuple[int, Constraint]] = set()
        self._last: Turn | None = None
        self._search_failed = self._is_repeat = False

    def faults(self, request: Utterance, goal: Goal, before: State, context: Context) -> Iterator[str]:
        if goal.need is None:
            return
        need = self._needs[goal.need]
        said = [wanted for value in request.values if (wanted := as_constraint(value))]
        for wanted in said:
            if wanted not in (*need.demands, *need.likes):
                yield f"it asks for {wanted.slot} {wanted.value}, which is no part of its need"
        if goal.objection:
            yield from self._objection_faults(goal.objection.objects, goal.objection.missed, goal.need, context)
        if goal.corrects and not self._is_corrected_by(request):
            yield "it corrects a question, and does not ask the same of another object"
        if self._is_repeat:
            return  # it was misheard, and says the same again
        if request.intent is Intent.INFORM_REFINE:
            gone = {name.slot for name in request.dropped} | {wanted.slot for wanted in said}
            for old in (old for old in before.constraints if old.slot in gone and old not in said):
                if not self._search_failed or old not in need.likes:
                    yield f"it gives up {old.slot} {old.value}, though that is a must or the search succeeded"
        elif request.intent is Intent.INFORM_GET:
            for wanted in said:
                if self._knows(request.objects[0], wanted, context):
                    yield f"it wants something similar but {wanted.value}, which this already is"
        elif request.intent is Intent.REQUEST_ADD_TO_CART:
            yield from self._purchase_faults(request.objects, need, context)
        elif request.objects:
            yield from self._question_faults(request, need, context)

    def _is_corrected_by(self, request: Utterance) -> bool:
        call = self._last.call if self._last else None
        same_slots = call is not None and sorted(call.slots) == sorted(name.slot for name in request.requested)
        return bool(call and same_slots and call.name == "lookup" and set(call.objects).isdisjoint(request.objects))

    def learn(self, last: Turn, goal: Goal) -> None:
        self._is_repeat, self._last = goal.outcome == "misheard", last
        if self._is_repeat or last.call is None:
            return
        self._told.update((each, value.slot) for value in last.assistant.values for each in value.objects)
        if last.call.name == "lookup":  # "not listed" is an answer too
            self._told.update((each, slot) for each in last.call.objects for slot in last.call.slots)
        elif last.call.name != "add_to_cart":
            self._offered_as.update((each, one) for each in last.assistant.objects for one in last.call.constraints)
            self._search_failed = goal.outcome in ("not_found", "nearest")
        if last.call.name == "sift":
            left_out = set(last.call.objects) - set(last.call.found)
            self._sifted_out.update((each, one) for each in left_out for one in last.call.constraints)

    def _knows(self, target: int, wanted: Constraint, context: Context) -> bool | None:
        """Whether the object meets the constraint; None if the shopper could not tell."""
        domain, seen = context.domain, context.objects[target]
        item, slot = domain.items[seen.item], domain.slots[wanted.slot]

        def shows(name: str, value: str) -> Truth:
            return look_verdict(domain, Description(count=None, look=((name, value),)), seen)

        if (target, wanted.slot) in self._told:
            return meets(domain, item, wanted)
        if (target, wanted) in self._offered_as:
            return True
        if (target, wanted) in self._sifted_out:
            return False
        if slot.wishes:
            visible = [name for name, own in domain.slots.items() if own.visible and name in item.attributes]
            shown = [name for name in visible if shows(name, values_of(item, name)[0]) is Truth.FITS]
            return is_listed(slot.wishes[str(wanted.value)].fit, item, shown) or None
        truth = shows(wanted.slot, str(wanted.value)) if slot.visible else Truth.DOUBTFUL
        return None if truth is Truth.DOUBTFUL else truth is Truth.FITS

    def _objection_faults(
        self, objects: Sequence[int], missed: Constraint, need: int, context: Context
    ) -> Iterator[str]:
        if not any(missed in (*one.demands, *one.likes) for one in self._needs[max(0, need - 1) : need + 1]):
            yield f"it objects to the {missed.slot}, which is no part of its need"
        elif not objects or any(
            i not in context.earlier or self._knows(i, missed, context) is not False for i in objects
        ):
            yield f"it turns down {list(objects)} for the {missed.slot}, which it does not know to be wrong"

    def _purchase_faults(self, objects: Sequence[int], need: Need, context: Context) -> Iterator[str]:
        for target in objects:
            for wanted in need.demands:
                if not self._knows(target, wanted, context):
                    yield f"it buys {target} without knowing that its {wanted.slot} is right"

    def _question_faults(self, request: Utterance, need: Need, context: Context) -> Iterator[str]:
        matters = {*need.to_know, *(wanted.slot for wanted in (*need.demands, *need.likes))}
        for name in request.requested:
            if name.slot not in matters or all((each, name.slot) in self._told for each in request.objects):
                yield f"it asks for the {name.slot}, which it knows already or does not care about"
        for target in request.objects:
            if any(self._knows(target, wanted, context) is False for wanted in need.demands):
                yield f"it asks about {target}, which it knows will not do"


def manner_faults(turn: Turn, first: Turn, cart: Sequence[int], context: Context) -> Iterator[str]:
    """Mentions that would pick out the right objects, and still mislead a listener."""
    noun = context.domain.noun
    offers = turn.call is not None and first.user.intent in SEARCHES
    searched = {str(wanted.value) for wanted in turn.call.constraints if wanted.slot == noun} if turn.call else set()
    topics = ((turn.user, turn is first, set(map(context.noun, context.focus))), (turn.assistant, offers, searched))
    for utterance, needs_topic, topic in topics:
        for mention in utterance.mentions:
            told, is_anchor = mention.description, mention.role == "anchor"
            if is_anchor and not set(mention.objects).isdisjoint(utterance.objects):
                yield f"object {mention.objects[0]} is both a target and an anchor"
            if (is_anchor or told.says_where) and len(mention.objects) == 1 and mention.objects[0] in cart:
                yield f"object {mention.objects[0]} is given a place in the store, and is in the cart"
            has_no_noun = not (noun in dict(told.look) or told.pointing or told.history == "pronoun")
            if has_no_noun and needs_topic and {*map(context.noun, mention.candidates or mention.objects)} != topic:
                yield f"a mention of {list(mention.objects)} has no noun, and no such thing is under discussion"
