"""Replaying a dialog goal by goal, and working out each of its labels again."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ontology.acts import Intent
from ontology.description import HIGHEST_LEVEL, LONG_AGO
from ontology.dialog import Dialog, Goal, Mention, Speaker, State, Turn, Utterance
from ontology.domain import Domain
from ontology.view import View
from scenetalk.evaluation.check import calls
from scenetalk.evaluation.check.asides import aside_faults
from scenetalk.evaluation.check.form import Fault, form_faults, goals_of
from scenetalk.evaluation.check.hearing import hearing_faults, understood
from scenetalk.evaluation.check.history import SEARCHES, History
from scenetalk.evaluation.check.mentions import mention_faults, same_objects
from scenetalk.evaluation.check.needs import ShoppersMind, manner_faults, numbering_faults
from scenetalk.evaluation.check.resolver import Context
from scenetalk.evaluation.check.words import unlabelled_slots, word_faults


def dialog_faults(dialog: Dialog, views: Mapping[str, View], domain: Domain) -> list[str]:
    """One line for each wrong label. Turns count from 0. A dialog whose form is wrong is read no further."""
    faults = [
        *_lost_spans(dialog),
        *form_faults(dialog, views, domain),
        *((None, one) for one in numbering_faults(dialog)),
    ]
    faults = faults or list(_replay(dialog, views, domain))
    return [f"dialog {dialog.id}{'' if turn is None else f', turn {turn}'}: {fault}" for turn, fault in faults]


def _lost_spans(dialog: Dialog) -> Iterator[Fault]:
    for index, turn in enumerate(dialog.turns):
        heard = turn.heard.labels if turn.heard else ()
        if any(
            label.span is None
            for label in (*turn.user.labels, *turn.assistant.labels, *turn.assistant.conclusions, *heard)
        ):
            yield index, "a label has no span"


def _replay(dialog: Dialog, views: Mapping[str, View], domain: Domain) -> Iterator[Fault]:
    yield from ((index, fault) for index, turn in enumerate(dialog.turns) for fault in aside_faults(turn))
    yield from _level_faults(dialog)
    history, state, mind = History(), State(), ShoppersMind(dialog.needs)
    context = Context.of(domain, views[dialog.turns[0].view], history, {})
    for (index, turns), goal in zip(goals_of(dialog), dialog.goals, strict=True):
        request, reply = turns[0].user, turns[-1].assistant
        if turns[0].view != context.view.id:
            context = replace(
                Context.of(domain, views[turns[0].view], history, context.objects), earlier=context.earlier
            )
        yield from ((index, fault) for fault in _utterance_faults(request, "user", context))
        if request.intent is Intent.INFORM_REFINE:
            yield from ((index, fault) for fault in _refinement_faults(request, state))
        yield from ((index, fault) for fault in hearing_faults(turns[0], context))
        yield from ((index, f"user: {fault}") for fault in mind.faults(request, goal, state, context))
        for number, turn in enumerate(turns if dialog.needs else (), index):
            yield from ((number, fault) for fault in manner_faults(turn, turns[0], state.cart, context))

        earlier, last = context.earlier, index + len(turns) - 1
        if (len(turns) == 2 or goal.outcome == "open") and (ambiguous := request.ambiguous_mention):
            choosing = replace(context, earlier=earlier.union(request.objects), focus=(), among=ambiguous.candidates)
            yield from ((index, fault) for fault in _question_faults(turns[0], ambiguous, state, choosing))
            if len(turns) == 1:
                return  # a twin ends on the question
            yield from ((last, fault) for fault in _answer_faults(turns[1].user, ambiguous, choosing))
            yield from ((last, fault) for fault in hearing_faults(turns[1], choosing))

        taken = understood(request, turns[-1])
        context = replace(context, earlier=earlier.union(taken.objects), focus=taken.objects)
        # The state keeps the search that was meant, and the cart that was filled.
        acted_on = calls.state_after(taken, state) if turns[-1].call else state
        state = State(constraints=calls.state_after(request, state).constraints, cart=acted_on.cart)
        yield from ((last, fault) for fault in _service_faults(taken, turns[-1], goal, acted_on, context))
        yield from ((last, fault) for fault in calls.differences("state", turns[-1].state, state))
        history.finish(turns, goal.corrects)
        mind.learn(turns[-1], goal)
        agreed = () if turns[-1].heard else request.objects
        context = replace(context, earlier=earlier.union(agreed, reply.objects), focus=reply.objects)


def _level_faults(dialog: Dialog) -> Iterator[Fault]:
    last_spoken_of: dict[int, int] = {}
    for index, turn in enumerate(dialog.turns if dialog.needs else ()):
        level = 0
        for mention in (mention for mention in turn.user.mentions if mention.role == "target"):
            ago = index - max((last_spoken_of.get(each, -LONG_AGO) for each in mention.objects), default=index)
            level = max(
                level, mention.description.steps + (mention.description.history is not None and ago >= LONG_AGO)
            )
        if turn.level != min(level, HIGHEST_LEVEL):
            yield index, f"its level is {min(level, HIGHEST_LEVEL)}, not {turn.level}"
        last_spoken_of |= dict.fromkeys(turn.user.objects + turn.assistant.objects, index)


def _utterance_faults(utterance: Utterance, speaker: Speaker, context: Context) -> Iterator[str]:
    for fault in (*mention_faults(utterance, context), *word_faults(utterance, speaker, context.domain)):
        yield f"{speaker}: {fault}"


def _refinement_faults(request: Utterance, state: State) -> Iterator[str]:
    if not state.constraints:
        yield "user: there is no search to refine"
    elif request.labels and set(calls.state_after(request, state).constraints) == set(state.constraints):
        yield "user: the refinement changes nothing"
    for name in request.dropped:
        if all(constraint.slot != name.slot for constraint in state.constraints):
            yield f"user: it drops {name.slot}, which the search does not ask for"


def _question_faults(turn: Turn, ambiguous: Mention, state: State, context: Context) -> Iterator[str]:
    question, noun = turn.assistant, context.domain.noun
    yield from _utterance_faults(question, "assistant", context)
    options = [each for mention in question.mentions if mention.role == "option" for each in mention.objects]
    if options and not same_objects(options, ambiguous.candidates):
        yield f"assistant: it names the options {options}, and the candidates are {list(ambiguous.candidates)}"
    for value in question.values:
        if value.objects or value.slot != noun or (noun, value.value) not in ambiguous.description.look:
            yield f"assistant: it says {value.value}, which is not the noun of the ambiguous mention"
    yield from calls.differences("state", turn.state, state)


def _answer_faults(answer: Utterance, ambiguous: Mention, context: Context) -> Iterator[str]:
    yield from _utterance_faults(answer, "user", context)
    if not same_objects(answer.objects, ambiguous.objects):
        yield f"user: the answer gives {list(answer.objects)}, and the request meant {list(ambiguous.objects)}"


def _service_faults(request: Utterance, turn: Turn, goal: Goal, state: State, context: Context) -> Iterator[str]:
    if (goal.outcome == "misheard") != (turn.heard is not None):
        yield "its goal's outcome is misheard if, and only if, its last turn was garbled"
    if turn.call is None:
        return  # the assistant asks to hear it again
    call = calls.expected_call(request, turn.assistant, state, context)
    choosing = context if request.intent in SEARCHES else replace(context, among=request.objects)
    yield from _utterance_faults(turn.assistant, "assistant", choosing)
    yield from (f"assistant: {fault}" for fault in calls.reply_faults(turn.assistant, call, context))
    if request.intent is Intent.REQUEST_COMPARE and not request.requested:  # the call cannot show a lost label here
        for slot in unlabelled_slots(request, call.slots, context.domain):
            yield f"user: the request names the slot {slot}, and has no label for it"
    yield from calls.differences("call", turn.call, call)
    if goal.outcome not in ("misheard", outcome := calls.outcome(turn.assistant, call)):
        yield f"its goal's outcome is {outcome}, not {goal.outcome}"
