"""What a run would cost, worked out without a request."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from paraphrase_ui.llm.exchange import Exchange, Job
from paraphrase_ui.llm.ledger import Ledger, Request
from paraphrase_ui.llm.lines import script
from paraphrase_ui.llm.model import Message, Models, Reply
from paraphrase_ui.llm.reader import reading_request
from paraphrase_ui.llm.readings import expected_of
from paraphrase_ui.llm.terms import vocabulary_of
from paraphrase_ui.llm.writer import writing_request

CHARACTERS_A_TOKEN = 3.5
A_PROBLEM = "x" * 60  # as long as a usual one


class Estimate(NamedTuple):
    """Each counts `requests`, `prompt tokens` and `completion tokens` that are not paid for yet."""

    least: Counter[str]  # if every line passes at its next try
    most: Counter[str]  # if every line takes every try


class _Unpaid(Exception):
    def __init__(self, request: Request) -> None:
        self.request = request


def estimate_of(jobs: Iterable[Job], models: Models, ledger: Ledger, retries: int) -> Estimate:
    """It follows each dialog's stored replies as far as they go. The template's words stand in for those to come."""

    def stored(request: Request) -> Reply:
        if reply := ledger.find(request):
            return reply
        raise _Unpaid(request)

    total = Estimate(Counter(), Counter())
    for job in jobs:
        exchange = Exchange(job, models, ledger, stored)
        try:
            exchange.run(retries)
        except _Unpaid as unpaid:
            for sum_, cost in zip(total, _rest_of(job, exchange, unpaid.request, models, retries), strict=True):
                sum_.update(cost)
    return total


def _rest_of(job: Job, exchange: Exchange, request: Request, models: Models, retries: int) -> Estimate:
    vocabulary, lines, open_lines = vocabulary_of(job.domain), exchange.originals, exchange.failed
    read = "\n".join(f"{place + 1}. {expected_of(job.dialog, place, vocabulary).required}" for place in lines)
    reading = _cost(reading_request(lines, vocabulary), read)
    retry = _cost(writing_request(job.dialog, vocabulary, lines, dict.fromkeys(lines, (A_PROBLEM,))), script(lines))
    is_reading = request.model is models.reader
    least = _cost(request.messages, read) if is_reading else _cost(request.messages, script(open_lines)) + reading
    most = least.copy()
    for attempt in range(request.attempt + 1, retries + 1):
        most += retry + reading if attempt > 1 else retry
    return Estimate(least, most)


def _cost(messages: Sequence[Message], reply: str) -> Counter[str]:
    lengths = {"prompt tokens": sum(len(message.text) for message in messages), "completion tokens": len(reply)}
    return Counter({name: round(length / CHARACTERS_A_TOKEN) for name, length in lengths.items()} | {"requests": 1})
