"""A study's plan: which dialogs, how many each worker gets, how many are verified, and what that costs."""

import heapq
import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

from pydantic import Field

from ontology.records import Record
from ontology.streams import stream_seed

Round = Literal["reword", "verify", "ask", "answer"]
ROUND_NAMES: dict[Round, str] = {
    "reword": "Rewording",
    "verify": "Verification",
    "ask": "Asking",
    "answer": "Answering",
}
WRITING_ROUNDS: tuple[Round, ...] = ("reword", "ask")
MOST_DIALOGS = 100_000


class Rules(Record):
    """What holds with a plan or without one."""

    requeues: int = Field(1, ge=0, le=10, description="How often one dialog may be handed out again.")
    agreement: float = Field(0.75, ge=0, le=1, description="A paraphrase or question that scores less is pruned.")
    revision: float = Field(0.4, ge=0, le=1, description="A question that was changed more is pruned.")
    text: Literal["best", "template"] = Field("best", description="The words about which questions are asked.")


class Job(NamedTuple):
    """A kind of study. In its first round a worker writes, and in its second another tests what they wrote."""

    name: str  # of its commands' group
    rounds: tuple[Round, Round]
    rules: Rules  # the defaults


REWORDING = Job("paraphrase", ("reword", "verify"), Rules())
QUESTIONS = Job("qa", ("ask", "answer"), Rules(agreement=0.6))  # above the 0.5 of "red jacket" against "blue jacket"


class Terms(Rules):
    dialogs: int = Field(ge=1, le=MOST_DIALOGS)
    seed: int
    split: str | None
    per_worker: int = Field(ge=1, le=1000)
    per_verifier: int = Field(ge=1, le=1000)
    verify: float = Field(ge=0, le=1, description="The share of the dialogs that is verified.")
    pay: float = Field(ge=0, le=1e6, description="For an hour, in the study's currency.")
    fee: float = Field(ge=0, le=1, description="The platform's, as a share of what workers get.")
    bonus: float = Field(ge=0, le=1e6, description="For each dialog of the first round that stays usable.")

    @property
    def verified(self) -> int:
        return math.ceil(round(self.dialogs * self.verify, 6))


class Time(Record):
    minutes: float = Field(ge=0, le=1000)
    basis: str


class Plan(Record):
    terms: Terms
    introduction: Time = Field(description="For the guidelines and the quiz.")
    per_dialog: dict[Round, Time]


class Price(NamedTuple):
    """Of one round. Money is in cents."""

    dialogs: int
    per_worker: int
    places: int
    minutes: int
    reward: int
    cost: int


class Queued(NamedTuple):
    dialog: int
    verify: bool


def draw_queue(dialog_ids: Iterable[int], count: int, verified: int, seed: int) -> list[Queued]:
    """A larger sample with the same seed begins with the smaller one, so a pilot counts towards its study."""
    sample = heapq.nsmallest(count, dialog_ids, key=lambda dialog: stream_seed(seed, "plan", dialog))
    chosen = set(heapq.nsmallest(verified, sample, key=lambda dialog: stream_seed(seed, "verify", dialog)))
    return [Queued(dialog, dialog in chosen) for dialog in sample]


def price(plan: Plan, round_: Round, passes: int = 1) -> Price:
    """If each dialog of the round is handed out `passes` times."""
    terms = plan.terms
    dialogs, per_worker, bonus = (
        (terms.dialogs, terms.per_worker, terms.bonus)
        if round_ in WRITING_ROUNDS
        else (terms.verified, terms.per_verifier, 0)
    )
    per_worker = min(per_worker, max(dialogs, 1))
    places = math.ceil(dialogs / per_worker) * passes
    minutes = max(1, math.ceil(round(plan.introduction.minutes + per_worker * plan.per_dialog[round_].minutes, 6)))
    reward = math.ceil(round(minutes * terms.pay * 100 / 60, 6))
    cost = round((places * reward + dialogs * cents(bonus)) * (1 + terms.fee))
    return Price(dialogs * passes, per_worker, places, minutes, reward, cost)


def cents(amount: float) -> int:
    return round(amount * 100)


def money(amount_in_cents: int) -> str:
    return f"{amount_in_cents / 100:.2f}"
