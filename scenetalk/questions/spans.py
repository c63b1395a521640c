"""The answers that say a thing, a place, a wish or a request, in template words or a paraphrase.

Each function gives its plainest answer first. Where some right answer cannot be found, it raises `Lost`.
"""

from collections.abc import Collection, Sequence
from itertools import zip_longest

from ontology.dialog import Label, SlotValue, Span
from ontology.questions import Answer
from scenetalk.questions.talk import Exchange, Said, Talk
from simulator.language import found_span


def speaker(talk: Talk, line: int) -> list[Answer]:
    return [talk.passage.speaker_answer(line)]


def labels(talk: Talk, said: Sequence[tuple[int, Label]]) -> list[Answer]:
    return [talk.passage.span_answer(line, found_span(label)) for line, label in said]


def bounds(talk: Talk, said: Sequence[tuple[int, SlotValue]]) -> list[Answer]:
    """Such as "under $80", and "$80"."""
    answers = labels(talk, said)
    for line, bound in said:
        amount = talk.domain.slots[bound.slot].amount(bound.value) if isinstance(bound.value, float) else ""
        if amount and (start := talk.utterances[line].text.find(amount, *found_span(bound))) >= 0:
            answers += _answers(talk, line, [(start, start + len(amount))])
    return answers


def things(talk: Talk, objects: Collection[int], exchange: Exchange) -> list[Answer]:
    """Every mention of these objects and no other.

    Nothing, unless the words of the exchange lead to a description of each object.
    """
    own = [said for said in talk.mentions if set(said.mention.objects) <= set(objects) and not said.is_bare]
    threads = [one for line in exchange.lines for said in talk.targets(line) for one in talk.thread(said)]
    evident = [said for said in own if said in threads]
    if {id_ for said in evident for id_ in said.mention.objects} != set(objects):
        return []
    answers = []
    for said, following in zip_longest(own, own[1:]):
        then = following.mention if following and following.line == said.line else None
        answers += _answers(talk, said.line, talk.excerpts(said.line).thing(said.mention, then))
    return sorted(answers, key=lambda answer: all(answer.utterance != said.line for said in evident))


def places(talk: Talk, said: Said) -> list[Answer]:
    return _answers(talk, said.line, talk.excerpts(said.line).place(said.mention))


def wish(talk: Talk, line: int) -> list[Answer]:
    return _answers(talk, line, talk.excerpts(line).search())


def requests(talk: Talk, lines: Sequence[int]) -> list[Answer]:
    return [answer for line in lines for answer in _answers(talk, line, talk.excerpts(line).request())]


def refusal(talk: Talk, line: int) -> list[Answer]:
    return _answers(talk, line, talk.excerpts(line).refusal())


def rationale(talk: Talk, line: int) -> list[Answer]:
    return _answers(talk, line, talk.excerpts(line).rationale())


def _answers(talk: Talk, line: int, stretches: Sequence[Span]) -> list[Answer]:
    return [talk.passage.span_answer(line, stretch) for stretch in stretches]
