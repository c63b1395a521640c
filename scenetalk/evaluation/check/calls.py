"""What serving a request must do: its call, the state after it, the reply's offers and facts, and the outcome."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ontology.acts import Intent
from ontology.description import Description
from ontology.dialog import ApiCall, Outcome, SlotValue, State, Utterance, span_of
from ontology.slots import Constraint
from scenetalk.evaluation.check.attributes import is_listed, look_verdict, meets, values_of
from scenetalk.evaluation.check.mentions import same_objects
from scenetalk.evaluation.check.resolver import Context, resolve
from scenetalk.evaluation.check.truth import Truth, Unsayable


def as_constraint(value: SlotValue) -> Constraint | None:
    if isinstance(value.value, tuple) or value.objects:
        return None
    return Constraint(slot=value.slot, operator=value.operator, value=value.value)


def _said_constraints(request: Utterance) -> tuple[Constraint, ...]:
    return tuple(filter(None, map(as_constraint, request.values)))


def state_after(request: Utterance, state: State) -> State:
    constraints, cart = state.constraints, state.cart
    if request.intent is Intent.REQUEST_GET:
        constraints = _said_constraints(request)
    elif request.intent is Intent.INFORM_REFINE:
        gone = [value.slot for value in request.values] + [name.slot for name in request.dropped]
        constraints = (*(each for each in constraints if each.slot not in gone), *_said_constraints(request))
    elif request.intent is Intent.INFORM_GET:
        constraints = ()
    elif request.intent is Intent.REQUEST_ADD_TO_CART:
        cart = tuple(dict.fromkeys(cart + request.objects))
    return State(constraints=constraints, cart=cart)


def expected_call(request: Utterance, reply: Utterance, state: State, context: Context) -> ApiCall:
    """`state` is the state after the request."""
    slots = tuple(name.slot for name in request.requested)
    if request.intent is Intent.REQUEST_ADD_TO_CART:
        return ApiCall(name="add_to_cart", objects=request.objects)
    if request.intent is Intent.ASK_GET and (bounds := _said_constraints(request)):
        found = tuple(each for each in _find(bounds, context) if each in request.objects)
        return ApiCall(name="sift", objects=request.objects, constraints=bounds, found=found)
    if request.intent in (Intent.ASK_GET, Intent.REQUEST_COMPARE):
        chosen = [value.slot for value in reply.values] + [name.slot for name in reply.requested]
        return ApiCall(name="lookup", objects=request.objects, slots=slots or tuple(dict.fromkeys(chosen)))
    if request.intent is not Intent.INFORM_GET:
        found = _find(state.constraints, context)
        doubtful = tuple(each for each in _may_find(state.constraints, context) if each not in found)
        return ApiCall(name="search", constraints=state.constraints, found=found, doubtful=doubtful)

    if not request.objects:
        return ApiCall(name="similar", slots=slots)
    referent = context.domain.items[context.objects[request.objects[0]].item]
    shared = {slot: referent.attributes.get(slot) for slot in slots or (context.domain.noun,)}
    constraints = _said_constraints(request) + tuple(
        Constraint(slot=slot, value=value[0] if isinstance(value, tuple) else value)
        for slot, value in shared.items()
        if value is not None
    )
    found = () if None in shared.values() else _find(constraints, context)
    others = tuple(each for each in found if context.objects[each].item != referent.id)
    return ApiCall(name="similar", objects=request.objects, slots=slots, constraints=constraints, found=others)


def _find(constraints: Sequence[Constraint], context: Context) -> tuple[int, ...]:
    domain = context.domain
    return tuple(
        seen.id
        for seen in context.view.objects
        if all(meets(domain, domain.items[seen.item], constraint) for constraint in constraints)
    )


def _may_find(constraints: Sequence[Constraint], context: Context) -> Iterator[int]:
    """The objects that meet all but a wish, and are doubtful for that."""
    domain = context.domain
    for wanted in constraints:
        if wish := domain.slots[wanted.slot].wishes.get(str(wanted.value)):
            for each in _find([other for other in constraints if other != wanted], context):
                if is_listed(wish.doubtful, domain.items[context.objects[each].item], domain.slots):
                    yield each


def differences(label: str, recorded: ApiCall | State, derived: ApiCall | State) -> Iterator[str]:
    """Field by field, in any order within a field."""
    for (field, has), (_, should) in zip(recorded, derived, strict=True):
        if has != should and (isinstance(has, str) or Counter(has) != Counter(should)):
            yield f"its {label} has {field} {_shown(has)}, and should have {_shown(should)}"


def _shown(field: str | tuple[object, ...]) -> str:
    if isinstance(field, str):
        return field
    parts = (f"{each.slot} {each.operator} {each.value}" if isinstance(each, Constraint) else each for each in field)
    return f"[{', '.join(map(str, parts))}]"


def reply_faults(reply: Utterance, call: ApiCall, context: Context) -> Iterator[str]:
    if reply.intent is Intent.REQUEST_REFINE:
        yield from _alternative_faults(reply, call, context)
        return
    if call.name in ("search", "similar"):
        if reply.objects and not call.found:
            yield from _nearest_faults(reply, call, context)
        elif strays := [each for each in reply.objects if each not in call.found]:
            yield f"it offers {strays}, which the call does not find"
        if not reply.objects and (obvious := [each for each in call.found if _is_obvious(each, context)]):
            yield f"it offers nothing, though a look alone points out {obvious}"
    elif not same_objects(reply.objects, due := call.found if call.name == "sift" else call.objects):
        yield f"it speaks of {list(reply.objects)}, and should speak of {list(due)}"
    for name in reply.requested:
        if name.slot not in call.slots:
            yield f"it names the slot {name.slot}, which is not in the call"
    for value in reply.values:
        if not value.objects and as_constraint(value) not in call.constraints:
            yield f"it says {value.slot} {value.operator} {value.value}, which is neither a fact nor in the call"
    yield from _fact_faults(reply, call, context)
    yield from _conclusion_faults(reply)


def _alternative_faults(question: Utterance, call: ApiCall, context: Context) -> Iterator[str]:
    """It names two or more values of one open slot, each of which shows on a match that is plain to see."""
    alternatives = [value for value in question.values if as_constraint(value) not in call.constraints]
    slots = {value.slot for value in alternatives} | {name.slot for name in question.requested}
    if len(alternatives) < 2 or len(slots) > 1 or any(wanted.slot in slots for wanted in call.constraints):
        yield "it should name several values of one slot that the search leaves open"
    for value in alternatives:
        look = Description(count=None, look=((value.slot, str(value.value)),))
        shown = (context.objects[each] for each in call.found if each in context.plain)
        if not any(look_verdict(context.domain, look, seen) is Truth.FITS for seen in shown):
            yield f"it names {value.value}, which no match in plain sight shows"


def _nearest_faults(reply: Utterance, call: ApiCall, context: Context) -> Iterator[str]:
    """With nothing found it may offer what misses one constraint, if it says how, or what is doubtful for a wish."""
    for each in reply.objects:
        item = context.domain.items[context.objects[each].item]
        missed = [wanted.slot for wanted in call.constraints if not meets(context.domain, item, wanted)]
        told = [value.slot for value in reply.values if each in value.objects]
        is_referent = any(context.objects[referent].item == item.id for referent in call.objects)
        is_near = len(missed) == 1 and missed == told and missed != [context.domain.noun] and not is_referent
        if not is_near and each not in call.doubtful:
            yield f"it offers {[each]}, which the call does not find, and does not say the one way in which it differs"


def _conclusion_faults(reply: Utterance) -> Iterator[str]:
    targets = [mention for mention in reply.mentions if mention.role == "target"]
    for conclusion in reply.conclusions:
        values = {each: fact.value for fact in reply.values if fact.slot == conclusion.slot for each in fact.objects}
        if conclusion.sense == "same":
            follows = len(set(values.values())) == 1 and same_objects(list(values), conclusion.objects)
        else:
            numbers = {each: value for each, value in values.items() if isinstance(value, float)}
            best = (min if conclusion.sense == "lower" else max)(numbers.values(), default=None)
            subjects = [mention.objects for mention in targets if span_of(mention) < span_of(conclusion)]
            follows = (
                [tuple(each for each in numbers if numbers[each] == best)] == [conclusion.objects] == subjects[-1:]
            )
        if not follows or len(values) != len(reply.objects) or len(values) < 2:
            yield f"its facts do not make the {conclusion.slot} of {list(conclusion.objects)} {conclusion.sense}"


def _fact_faults(reply: Utterance, call: ApiCall, context: Context) -> Iterator[str]:
    catalog = {each: context.domain.items[context.objects[each].item].attributes for each in reply.objects}
    told = []
    for value in sorted(reply.values, key=span_of):
        for each in value.objects:
            told.append((each, value.slot))
            if each not in catalog:
                yield f"it gives the {value.slot} of object {each}, which it does not mention"
            elif value.operator != "is" or value.value != catalog[each].get(value.slot):
                listed = catalog[each].get(value.slot)
                yield f"it gives the {value.slot} of object {each} as {value.value}, and the catalog has {listed}"
    order = list(dict.fromkeys(each for each, _ in told))
    if order != [each for each in reply.objects if each in order]:
        yield f"its facts are about {order} in turn, and its mentions about {list(reply.objects)}"
    if call.name == "lookup":
        due = [(each, slot) for each in catalog for slot in call.slots if slot in catalog[each]]
        if sorted(told) != sorted(due):
            yield f"it gives the facts {told}, and should give {due}"
        if not call.slots:
            yield "it compares nothing"


def _is_obvious(target: int, context: Context) -> bool:
    """Whether an object is plain to see and the only one with its noun. Harder descriptions are not searched for."""
    if target not in context.plain:
        return False
    domain = context.domain
    nouns = values_of(domain.items[context.objects[target].item], domain.noun)
    with suppress(Unsayable):
        return resolve(Description(look=tuple((domain.noun, noun) for noun in nouns)), context) == [target]
    return False


def outcome(reply: Utterance, call: ApiCall) -> Outcome:
    if reply.intent is Intent.REQUEST_REFINE:
        return "too_wide"
    if call.name in ("lookup", "add_to_cart"):
        return "met" if call.objects else "not_found"
    if reply.objects:
        return "met" if call.found else "nearest"
    return "out_of_sight" if call.found else "not_found"
