"""The form of a dialog: its order of turns, what each intent may carry, and that its labels name real things."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from ontology.acts import Intent
from ontology.dialog import Dialog, GoalKind, SlotValue, Turn, Utterance
from ontology.domain import Domain
from ontology.slots import Slot
from ontology.view import View


class Request(NamedTuple):
    kind: GoalKind
    reply: Intent
    needs: tuple[str, ...]
    may_have: tuple[str, ...] = ()


REQUESTS = {
    Intent.REQUEST_GET: Request("browse", Intent.INFORM_GET, ("values",)),
    Intent.INFORM_REFINE: Request("refine", Intent.INFORM_GET, (), ("values", "dropped")),
    Intent.INFORM_GET: Request("similar", Intent.INFORM_GET, ("objects",), ("values", "requested")),
    Intent.ASK_GET: Request("ask", Intent.INFORM_GET, ("objects", "requested")),
    Intent.REQUEST_COMPARE: Request("compare", Intent.INFORM_COMPARE, ("objects",), ("requested",)),
    Intent.REQUEST_ADD_TO_CART: Request("add_to_cart", Intent.CONFIRM_ADD_TO_CART, ("objects",)),
}
Fault = tuple[int | None, str]  # the turn, if it is about one


def goals_of(dialog: Dialog) -> Iterator[tuple[int, Sequence[Turn]]]:
    """The turns of each goal, with the index of the first."""
    index = 0
    while index < len(dialog.turns):
        first = dialog.turns[index]
        length = 2 if first.assistant.intent is Intent.REQUEST_DISAMBIGUATE and not first.heard else 1
        yield index, dialog.turns[index : index + length]
        index += length


def form_faults(dialog: Dialog, views: Mapping[str, View], domain: Domain) -> Iterator[Fault]:
    if dialog.domain != domain.name:
        yield None, f"its domain is {dialog.domain}, not {domain.name}"
    if domain.grammar.styles and dialog.style not in domain.grammar.styles:
        yield None, f"the grammar has no style {dialog.style}"
    if missing := [view for view in dialog.views if view not in views]:
        yield None, f"scene {dialog.scene} has no view {missing[0]}"
        return
    yield from ((None, fault) for fault in _view_faults(dialog, views, domain))

    for wanted in (each for need in dialog.needs for each in (*need.demands, *need.likes)):
        slot = domain.slots.get(wanted.slot)
        if slot is None or not _suits(SlotValue(**dict(wanted), span=None), slot):
            yield None, f"a need cannot ask for {wanted.slot} {wanted.operator} {wanted.value!r}"

    goals = list(goals_of(dialog))
    if len(goals) != len(dialog.goals):
        yield None, f"it lists {len(dialog.goals)} goals, and its turns make {len(goals)}"
    for number, ((index, turns), goal) in enumerate(zip(goals, dialog.goals, strict=False)):
        is_open = goal.outcome == "open"
        if is_open and (dialog.twin_of is None or index < len(dialog.turns) - 1):
            yield index, "only a twin's last question may be left open"
        yield from ((index, fault) for fault in _goal_faults(turns, number, goal.kind, is_open))

    families = {family for by_family in domain.grammar.rules.values() for family in by_family}
    seen: set[int] = set()
    for index, turn in enumerate(dialog.turns):
        seen.update(each.id for each in views[turn.view].objects)
        for utterance in filter(None, (turn.user, turn.heard, turn.assistant)):
            yield from ((index, fault) for fault in _unknown_names(utterance, seen, families, domain))


def _view_faults(dialog: Dialog, views: Mapping[str, View], domain: Domain) -> Iterator[str]:
    visits = [views[view] for view, _ in groupby(turn.view for turn in dialog.turns)]
    if len(visits) > len(dialog.views):
        yield "it goes back to a view that it had left"
    for view in visits:
        if (view.scene, view.domain) != (dialog.scene, dialog.domain):
            yield f"view {view.id} is not of its scene {dialog.scene} ({dialog.domain})"
        if any(seen.item not in domain.items for seen in view.objects):
            yield f"view {view.id} shows an item that is not in the catalog"
    for before, after in pairwise(visits):
        if not {seen.id for seen in before.objects} & {seen.id for seen in after.objects}:
            yield f"views {before.id} and {after.id} share no object"


def _goal_faults(turns: Sequence[Turn], number: int, kind: GoalKind, is_open: bool) -> Iterator[str]:
    request, reply = turns[0].user, turns[-1].assistant
    form = REQUESTS.get(request.intent)
    if form is None:
        yield f"a goal cannot start with {request.intent}"
        return
    pardon = reply.intent is Intent.REQUEST_DISAMBIGUATE
    if pardon and not (turns[-1].heard or is_open):
        yield "the assistant's question is left open"
        return
    if kind != form.kind or any(turn.goal != number for turn in turns):
        yield f"{request.intent} starts goal {number}, of kind {form.kind}"
    elicits = reply.intent is Intent.REQUEST_REFINE and request.intent is Intent.REQUEST_GET
    if reply.intent is not form.reply and not (pardon and request.objects) and not elicits:
        yield f"{request.intent} is served by {form.reply}, not {reply.intent}"
    if request.intent is Intent.ASK_GET and any(mention.description.every for mention in request.mentions):
        form = form._replace(needs=("objects", "values"))
    elif any(mention.description.every for mention in request.mentions):
        yield "only a question can be about every one of a set"
    yield from _content_faults(request, form.needs, (*form.may_have, "candidates"))
    if elicits:
        yield from _content_faults(reply, ("values",), ("requested",))
    elif is_open:
        yield from _content_faults(reply, (), ("values", "options"))
        if not pardon or turns[0].heard:
            yield "its goal is open, and the assistant does not ask which object is meant"
    else:
        yield from _content_faults(reply, (), () if pardon else ("objects", "values", "requested", "conclusions"))
    yield from _request_faults(request)
    if turns[0].matched and not request.objects:
        yield "it is marked as matched, and its request is about no object"
    if (turns[-1].call is None) != pardon:
        yield "the assistant makes a call and serves nothing" if pardon else "the request is served without a call"
    if (len(turns) == 2 or is_open) != (request.ambiguous_mention is not None) and not turns[0].heard:
        yield "the assistant must ask which object is meant if, and only if, the request is ambiguous"
    if len(turns) == 2:
        yield from _question_faults(*turns)


def _request_faults(request: Utterance) -> Iterator[str]:
    if sum(bool(mention.candidates) for mention in request.mentions if mention.role == "target") > 1:
        yield "more than one target is ambiguous"
    if request.intent is Intent.REQUEST_COMPARE and len(request.objects) < 2:
        yield "a comparison needs two objects or more"
    if request.intent is Intent.INFORM_GET and len(request.objects) > 1:
        yield "a request for something similar has one referent"
    if any(value.objects or isinstance(value.value, tuple) for value in request.values):
        yield "the shopper's values are single constraints, about no object"
    named = [value.slot for value in request.values] + [name.slot for name in request.requested + request.dropped]
    if len(set(named)) < len(named):
        yield f"the request has a slot twice: {', '.join(named)}"


def _question_faults(asking: Turn, answering: Turn) -> Iterator[str]:
    yield from _content_faults(asking.assistant, (), ("values", "options"))
    yield from _content_faults(answering.user, ("objects",), ())
    if answering.user.intent is not Intent.INFORM_DISAMBIGUATE:
        yield f"the question is answered by {answering.user.intent}"
    if asking.call is not None:
        yield "the assistant makes a call before it knows which object is meant"
    if answering.view != asking.view:
        yield "the view changes between the question and its answer"
    if answering.matched:
        yield "the answer is marked as matched"


def _content_faults(utterance: Utterance, needs: Collection[str], may_have: Collection[str]) -> Iterator[str]:
    has = {
        "objects": any(mention.role == "target" for mention in utterance.mentions) or utterance.objects,
        "values": utterance.values,
        "requested": utterance.requested,
        "dropped": utterance.dropped,
        "conclusions": utterance.conclusions,
        "options": any(mention.role == "option" for mention in utterance.mentions),
        "candidates": any(mention.candidates for mention in utterance.mentions),
    }
    for part, present in has.items():
        if part in needs and not present:
            yield f'{utterance.intent} "{utterance.text}" lacks {part}'
        elif present and part not in needs and part not in may_have:
            yield f'{utterance.intent} "{utterance.text}" may not have {part}'


def _unknown_names(
    utterance: Utterance, seen: Collection[int], families: Collection[str], domain: Domain
) -> Iterator[str]:
    objects = [*utterance.objects, *(each for value in utterance.values for each in value.objects)]
    slots = [value.slot for value in utterance.values] + [name.slot for name in utterance.requested + utterance.dropped]
    slots += [conclusion.slot for conclusion in utterance.conclusions]
    for mention in utterance.mentions:
        objects += mention.objects + mention.candidates
        slots += [slot for slot, _ in mention.description.look]
    yield from (f"object {each} has not been in view" for each in dict.fromkeys(objects) if each not in seen)
    yield from (f"the domain has no slot {slot}" for slot in slots if slot not in domain.slots)
    yield from (f"the grammar has no family {family}" for family in utterance.families if family not in families)
    if not utterance.families:
        yield f'"{utterance.text}" names no phrase family'
    for value in utterance.values:
        if value.slot in domain.slots and not _suits(value, domain.slots[value.slot]):
            yield f"{value.slot} cannot be {value.operator} {value.value!r}"


def _suits(value: SlotValue, slot: Slot) -> bool:
    if value.operator == "grade":
        return value.value in slot.grades
    if slot.wishes:
        return value.operator == "is" and value.value in slot.wishes
    if slot.kind == "number":
        return isinstance(value.value, float)
    return value.operator == "is" and not isinstance(value.value, float)
