"""What can be asked about a dialog's searches: the wish, how it changed, and what came of it."""

from collections.abc import Iterator, Sequence
from functools import partial

from ontology.dialog import Label, SlotValue
from ontology.matching import names
from ontology.questions import Answer
from ontology.slots import Constraint
from scenetalk.questions import spans
from scenetalk.questions.probe import Name, Occurrence, Probe
from scenetalk.questions.talk import Exchange, Talk
from simulator import resembles

Run = Sequence[Exchange]  # a search from the request that starts it through all its refinements


def probes(talk: Talk) -> Iterator[Probe]:
    searches = talk.of_kind("browse", "refine", "similar")
    for run in (run for run in _runs(searches) if all(search.is_sound for search in run)):
        for search in run:
            yield from _offers(talk, search)
        noun = tuple(wanted for wanted in run[0].constraints if wanted.slot == talk.domain.noun)
        if run[0].kind != "browse" or not noun:
            continue
        if run[0].request == 0:
            yield Probe("sought", partial(_opening_wish, talk, run))
        for search in run:
            yield from _outcome(talk, search, searches)
        if not any(_asks_for(talk, other, noun) for other in searches if other not in run):
            yield from _bounds(talk, run, noun)
            yield from _change(talk, run, noun)
    failures = [line for search in searches if search.came_up_empty for line in search.lines[::2]]
    if failures and all(search.outcome != "nearest" for search in searches):  # a near miss may be read either way
        yield Probe("empty", partial(spans.requests, talk, failures))


def _runs(searches: Sequence[Exchange]) -> list[list[Exchange]]:
    runs: list[list[Exchange]] = []
    for search in searches:
        if search.kind != "refine" or not runs:
            runs.append([])
        runs[-1].append(search)
    return runs


def _opening_wish(talk: Talk, run: Run) -> list[Answer]:
    # The values of such a reply are the choices, or what the offer has instead.
    lines = run[0].lines[:-1] if run[0].outcome in ("nearest", "too_wide") else run[0].lines
    stated = [answer for line in lines for answer in spans.wish(talk, line)]
    return stated + spans.labels(talk, _values(talk, run, talk.domain.noun))


def _outcome(talk: Talk, search: Exchange, searches: Sequence[Exchange]) -> Iterator[Probe]:
    wish = search.constraints
    first, *later = (other for other in searches if _asks_for(talk, other, wish))
    order: Occurrence = "first" if later else ""
    if first is search and search.offers:
        yield Probe("suggested", partial(spans.things, talk, search.offers, search), wish=wish, order=order)
    elif first is search and search.came_up_empty and all(other.offers for other in later):
        yield Probe("failed", partial(spans.refusal, talk, search.reply), wish=wish, order=order)


def _bounds(talk: Talk, run: Run, noun: tuple[Constraint, ...]) -> Iterator[Probe]:
    """Limits on a number that the shopper neither changed nor gave up."""
    dropped = {name.slot for search in run for name in talk.utterances[search.request].dropped}
    bounds = [one for one in run[-1].constraints if one.operator not in ("is", "grade") and one.slot not in dropped]
    for bound in bounds:
        said = _values(talk, run, bound.slot)
        if all((one.operator, one.value) == (bound.operator, bound.value) for _, one in said):
            rule = "ceiling" if bound.operator in ("under", "at_most") else "floor"
            yield Probe(rule, partial(spans.bounds, talk, said), wish=noun, slot=bound.slot)


def _change(talk: Talk, run: Run, noun: tuple[Constraint, ...]) -> Iterator[Probe]:
    if len(run) != 2:
        return
    before, after = run
    if before.came_up_empty:
        yield Probe("retried", partial(spans.refusal, talk, before.reply), wish=noun)
    if dropped := talk.utterances[after.request].dropped:
        given_up = [value for name in dropped for value in _wished(talk, before, name.slot)]
        said: list[tuple[int, Label]] = [*((after.request, name) for name in dropped), *given_up]
        yield Probe("dropped", partial(spans.labels, talk, said), wish=noun)
    elif set(before.constraints) < set(after.constraints):
        slots = [wanted.slot for wanted in after.constraints if wanted not in before.constraints]
        added = [value for slot in slots for value in _wished(talk, after, slot)]

        def answers() -> list[Answer]:
            return [
                *spans.wish(talk, after.request),
                *spans.labels(talk, added),
                *spans.requests(talk, [after.request]),
            ]

        yield Probe("narrowed", answers, wish=noun)


def _offers(talk: Talk, search: Exchange) -> Iterator[Probe]:
    for said in talk.targets(search.reply):
        offers = [other for other in talk.exchanges if said.mention.objects[0] in other.offers]
        if offers[0] is search and (look := talk.name(said)):
            asked = partial(spans.requests, talk, search.lines[::2])
            yield Probe("offered", asked, Name(look), order="first" if offers[1:] else "")
            # In a refinement the earlier wishes are reasons too, and a near miss is offered in spite of a wish.
            if search.kind != "refine" and all(offer.outcome != "nearest" for offer in offers):
                yield Probe("reason", partial(_reasons, talk, offers), Name(look))


def _reasons(talk: Talk, offers: Sequence[Exchange]) -> list[Answer]:
    found = []
    for offer in offers:
        found += spans.requests(talk, [offer.request])
        if any(value.slot != talk.domain.noun for value in talk.utterances[offer.request].values):
            found += spans.wish(talk, offer.request)  # a noun alone does not read as a reason
        found += spans.rationale(talk, offer.reply)
    return found


def _values(talk: Talk, run: Run, slot: str) -> list[tuple[int, SlotValue]]:
    return [(line, value) for line, value in talk.values if value.slot == slot and talk.exchange_at[line] in run]


def _wished(talk: Talk, search: Exchange, slot: str) -> list[tuple[int, SlotValue]]:
    """Without what a near miss has instead."""
    said = _values(talk, [search], slot)
    return [(line, value) for line, value in said if not (search.outcome == "nearest" and value.objects)]


def _asks_for(talk: Talk, search: Exchange, wish: Sequence[Constraint]) -> bool:
    """Whether a reader might say that it does, going by what the shopper meant or by what the assistant heard."""

    def might_be(wanted: Constraint, made: Constraint) -> bool:
        said, value, slot = str(wanted.value), str(made.value), talk.domain.slots[wanted.slot]
        return wanted.slot == made.slot and (names(slot, said, value) or resembles(slot, said, value))

    made = (*search.constraints, *search.last_turn.state.constraints)
    if search.kind == "similar":  # "more like that lamp" is a search for lamps
        nouns = map(talk.appearance.noun, talk.utterances[search.request].objects)
        made += tuple(Constraint(slot=talk.domain.noun, value=noun) for noun in nouns)
    return all(any(might_be(wanted, one) for one in made) for wanted in wish)
