"""What can be asked about a dialog's objects: facts, places, who saw them first, which were meant or bought."""

from collections.abc import Iterator, Sequence
from functools import partial

from ontology.acts import Intent
from ontology.description import Look
from ontology.dialog import SlotValue
from ontology.matching import word_values
from ontology.questions import Answer
from scenetalk.questions import spans
from scenetalk.questions.probe import Name, Occurrence, Probe, Role
from scenetalk.questions.talk import Exchange, Said, Talk
from simulator.language import found_span


def probes(talk: Talk) -> Iterator[Probe]:
    for find in (_facts, _winners, _places, _first_speakers, _purchases, _clarifications):
        yield from find(talk)


def _facts(talk: Talk) -> Iterator[Probe]:
    for line, fact in talk.values:
        # A visible value is also said in mentions, where it has no span of its own.
        if len(fact.objects) != 1 or talk.domain.slots[fact.slot].visible or not (same := _sayings(talk, fact)):
            continue
        answers = partial(spans.labels, talk, [(line, fact), *same])
        for said in (said for said in talk.targets(line) if said.mention.objects == fact.objects):
            yield from (Probe("fact", answers, name, slot=fact.slot) for name in _names(talk, said))
            if sum(bool(other.objects) for _, other in same) == 1 and (look := talk.name(said)):
                asked = partial(spans.requests, talk, talk.exchange_at[line].lines[::2])
                yield Probe("told", asked, Name(look), slot=fact.slot)


def _sayings(talk: Talk, fact: SlotValue) -> list[tuple[int, SlotValue]]:
    """Wherever the fact is told, or searched for. Nowhere if "highly rated" or one of a list is half an answer."""
    (object_id,) = fact.objects
    goals = [one for one in talk.exchanges if one.call and object_id in (*one.offers, *one.call.objects)]
    searched = False
    for wanted in (wanted for goal in goals for wanted in goal.constraints):
        if (wanted.slot, wanted.operator, wanted.value) == (fact.slot, "is", fact.value):
            searched = True
        elif (wanted.slot, wanted.operator) == (fact.slot, "grade") or wanted.value in word_values(fact.value):
            return []
    return [
        (line, other)
        for line, other in talk.values
        if (other.slot, other.operator, other.value) == (fact.slot, "is", fact.value)
        and (searched or object_id in other.objects)
    ]


def _winners(talk: Talk) -> Iterator[Probe]:
    comparisons = talk.of_kind("compare")
    if len(comparisons) != 1:
        return
    reply = talk.utterances[comparisons[0].reply]
    for slot in talk.domain.slots:
        facts = [fact for fact in reply.values if fact.slot == slot]
        numbers = {id_: fact.value for fact in facts if isinstance(fact.value, float) for id_ in fact.objects}
        if len(numbers) < max(2, len(reply.objects)):
            continue
        for rule, extreme in (("least", min(numbers.values())), ("most", max(numbers.values()))):
            winners = [id_ for id_, number in numbers.items() if number == extreme]
            if len(winners) == 1:
                answers = partial(spans.things, talk, winners, comparisons[0])
                yield Probe(f"{rule}.{'two' if len(numbers) == 2 else 'several'}", answers, slot=slot)


def _places(talk: Talk) -> Iterator[Probe]:
    def answers(said: Said) -> list[Answer]:
        mentions = talk.mentions_of(said.mention.objects[0])
        sides = {one.mention.description.side or one.mention.description.end for one in mentions}
        evident = [answer for one in talk.thread(said) for answer in spans.places(talk, one)]
        # The left one of two may be on the right of the store, and a lone "leftmost" makes a poor answer.
        if sides >= {"left", "right"} or not any(" " in answer.text for answer in evident):
            return []
        return evident + [answer for one in mentions for answer in spans.places(talk, one)]

    # What stands by an anchor also tells where the anchor is, in no words that could be selected.
    anchors = {said.mention.objects for said in talk.mentions if said.mention.role == "anchor"}
    for said in talk.mentions:
        if said.mention.objects not in anchors and not said.mention.candidates:
            yield from (Probe("place", partial(answers, said), name) for name in _names(talk, said))


def _first_speakers(talk: Talk) -> Iterator[Probe]:
    """Of objects that both speak of, which each is about as likely to have brought up."""
    for object_id in talk.objects:
        first, *later = (one for one in talk.mentions if object_id in (*one.mention.objects, *one.mention.candidates))
        mention, look = first.mention, talk.name(first)
        named_at_once = look and set(look) <= set(mention.description.look) and not mention.candidates
        if look and named_at_once and mention.role == "target" and any(one.line % 2 != first.line % 2 for one in later):
            yield Probe("pointed", partial(spans.speaker, talk, first.line), Name(look))


def _purchases(talk: Talk) -> Iterator[Probe]:
    purchases = talk.of_kind("add_to_cart")
    if not purchases or not all(one.is_sound for one in purchases):
        return
    ends: dict[Occurrence, Exchange] = (
        {"first": purchases[0], "last": purchases[-1]} if purchases[1:] else {"": purchases[0]}
    )
    for order, exchange in ends.items():
        objects = talk.utterances[exchange.reply].objects
        if not order or len(objects) == 1:
            yield Probe("bought", partial(spans.things, talk, objects, exchange), order=order)


def _clarifications(talk: Talk) -> Iterator[Probe]:
    unclear = [one for one in talk.exchanges if talk.utterances[one.request + 1].intent is Intent.REQUEST_DISAMBIGUATE]
    if unclear:
        yield Probe("unclear", partial(_unclear_requests, talk, [one.request for one in unclear]))
    for exchange in (one for one in unclear if len(one.lines) > 2):
        answers, noun = partial(_clarifying_words, talk, exchange.request + 2), _unclear_noun(talk, exchange)
        others = [id_ for one in unclear if one is not exchange for id_ in talk.utterances[one.request].objects]
        if noun and talk.appearance.fit(noun).possible.isdisjoint(others):
            yield Probe("clarified", answers, Name(noun))
        elif len(unclear) == 1:
            yield Probe("explained", answers)


def _unclear_noun(talk: Talk, exchange: Exchange) -> Look:
    mention = talk.utterances[exchange.request].ambiguous_mention
    look = mention.description.look if mention and len(mention.objects) == 1 else ()
    return tuple(part for part in look if part[0] == talk.domain.noun)


def _unclear_requests(talk: Talk, lines: Sequence[int]) -> list[Answer]:
    mentions = [(line, mention) for line in lines if (mention := talk.utterances[line].ambiguous_mention)]
    return spans.requests(talk, lines) + spans.labels(talk, mentions)


def _clarifying_words(talk: Talk, line: int) -> list[Answer]:
    targets = talk.targets(line)
    edges = [edge for said in targets for edge in found_span(said.mention)]
    places = [answer for said in targets for answer in spans.places(talk, said)]
    whole = talk.passage.span_answer(line, (min(edges), max(edges)))
    return [whole, *spans.labels(talk, targets), *places, *spans.requests(talk, [line])]


def _names(talk: Talk, said: Said) -> Iterator[Name]:
    """By its look, and by what became of it, which takes another part of the dialog to work out."""
    if not (look := talk.name(said)):
        return
    yield Name(look)
    noun = look[-1:]
    rivals = talk.appearance.fit(noun).possible
    roles: dict[Role, list[Exchange]] = {
        "bought": talk.of_kind("add_to_cart"),
        "suggested": [exchange for exchange in talk.exchanges if exchange.offers],
    }
    for role, exchanges in roles.items():
        own = [one for exchange in exchanges for one in talk.targets(exchange.reply) if rivals & {*one.mention.objects}]
        alone = all(one.mention.objects == said.mention.objects for one in own)
        if alone and look in map(talk.name, own) and all(exchange.is_sound for exchange in exchanges):
            yield Name(noun, role)
