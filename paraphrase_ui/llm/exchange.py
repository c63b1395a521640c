"""All that is asked about one dialog: write it, mend the lines that failed, and have the rest read back."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ontology.dialog import Dialog
from ontology.domain import Domain
from ontology.view import View
from paraphrase_ui.checker import Checker, Verdict
from paraphrase_ui.llm.ledger import Ledger, Request
from paraphrase_ui.llm.lines import Lines, entries_in
from paraphrase_ui.llm.model import CUT_OFF, FINISHED, Models, Reply
from paraphrase_ui.llm.reader import reading_in, reading_request
from paraphrase_ui.llm.readings import differences, expected_of
from paraphrase_ui.llm.terms import vocabulary_of
from paraphrase_ui.llm.writer import is_more_than_a_line, line_in, originals, writing_request
from paraphrase_ui.storage import Paraphrase, proof_of
from paraphrase_ui.tasks import dialog_key

ROUTE = "llm"


class Job(NamedTuple):
    dialog: Dialog
    views: Mapping[str, View]
    domain: Domain


class Exchange:
    """It depends on nothing but the replies, so a run that is repeated makes the same requests."""

    def __init__(self, job: Job, models: Models, ledger: Ledger, ask: Callable[[Request], Reply]) -> None:
        self._job, self._models, self._ledger, self._ask = job, models, ledger, ask
        self._key, self._vocabulary = dialog_key(job.dialog), vocabulary_of(job.domain)
        self.originals = originals(job.dialog)
        self._drafts: Lines = {}  # the latest try
        self._problems: dict[int, Sequence[str]] = dict.fromkeys(self.originals, ("It is missing.",))
        self._checked: dict[int, Verdict] = {}  # the latest try that the checker accepted
        self._confirmed: set[int] = set()
        self._tally = Counter[str]()

    def run(self, retries: int) -> None:
        """The first retry comes before the reading, which keeps a dialog to three requests. Each later one adds two."""
        for place, text in self._ledger.lines_of_format_1(self._key, self._models.writer):
            if place in self._problems:
                self._consider(place, line_in(text.splitlines()))
        for attempt in range(1 + retries):
            hopeless = bool(self._problems) and not self._write(attempt)
            if hopeless or attempt >= min(1, retries):
                self._read(attempt)
            if hopeless:
                return

    @property
    def failed(self) -> Lines:
        """The originals of the lines that the writer is to be asked for."""
        return {place: self.originals[place] for place in self._problems}

    @property
    def tally(self) -> Counter[str]:
        lines, confirmed = len(self.originals), len(self._confirmed)
        counts = {"dialogs": 1, "whole dialogs": int(confirmed == lines), "lines": lines}
        return self._tally + Counter(counts) + Counter(checked=len(self._checked), confirmed=confirmed)

    def paraphrase(self) -> Paraphrase | None:
        """The lines that the checker accepted. The proof of each that was confirmed names the reader."""
        dialog, (writer, reader) = self._job.dialog, self._models
        proofs = {
            place: proof_of(verdict, reader.name if place in self._confirmed else None)
            for place, verdict in self._checked.items()
        }
        texts = tuple((self._text(2 * turn), self._text(2 * turn + 1)) for turn in range(len(dialog.turns)))
        about = {"key": self._key, "dialog": dialog.id, "source": "model", "route": ROUTE, "model": writer.name}
        return Paraphrase.model_validate(about | {"texts": texts, "proofs": proofs}) if proofs else None

    @cached_property
    def _checker(self) -> Checker:
        return Checker(*self._job)

    def _text(self, place: int) -> str | None:
        return self._checked[place].utterance.text if place in self._checked else None

    def _write(self, attempt: int) -> bool:
        """False if the reply was all reasoning, which no complaint shortens."""
        messages = writing_request(self._job.dialog, self._vocabulary, self._drafts, self._problems)
        reply = self._ask(Request(self._models.writer, self._key, attempt, messages))
        entries = entries_in(reply, self._problems)
        self._tally["unusable writings"] += reply.ending == FINISHED and not entries
        for place, rows in entries.items():
            self._consider(place, line_in(rows))
        return reply.ending != CUT_OFF or bool(reply.text)

    def _consider(self, place: int, line: str) -> None:
        if is_more_than_a_line(line, self.originals[place]):
            self._problems[place] = ("Give its words alone, on one line.",)
            return
        self._drafts[place] = line
        if line == self._text(place):  # the reader has refused it, and gets no second guess
            return
        verdict = self._checker.check(place // 2, "assistant" if place % 2 else "user", line)
        if verdict.accepted:
            self._checked[place] = verdict
            del self._problems[place]
        else:
            self._problems[place] = verdict.problems

    def _read(self, attempt: int) -> None:
        """Lines that are confirmed already are shown as well, as "the red one" is an answer only after a question."""
        lines = {place: one.utterance.text for place, one in self._checked.items() if place not in self._problems}
        if not (unread := lines.keys() - self._confirmed):
            return
        messages = reading_request(lines, self._vocabulary)
        # The first reading is one request, whichever try it follows.
        reply = self._ask(Request(self._models.reader, self._key, max(1, attempt), messages))
        entries = entries_in(reply, lines)
        readings = {place: read for place, rows in entries.items() if (read := reading_in(rows, self._vocabulary))}
        self._tally["unusable readings"] += reply.ending == FINISHED and not readings
        for place in unread & readings.keys():
            if found := differences(expected_of(self._job.dialog, place, self._vocabulary), readings[place]):
                self._problems[place] = found
            else:
                self._confirmed.add(place)
