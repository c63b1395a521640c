"""From a dialog's answers to paraphrases. Each line is checked alone, so a bad one costs no other."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ontology.dialog import Dialog, Speaker
from paraphrase_ui.checker import Checker
from paraphrase_ui.files.names import line_name, parse_line_name
from paraphrase_ui.files.results import Answer
from paraphrase_ui.storage.proofs import Proof, proof_of
from paraphrase_ui.storage.store import Texts

_CELL_ERROR = re.compile(r"#[A-Z/0]+[?!]|#N/A|Err:\d+")


class Rejection(NamedTuple):
    answer: Answer
    reason: str


class Draft(NamedTuple):
    """One worker's accepted lines of one dialog."""

    route: str
    worker: str
    withdrawn: bool
    lines: dict[tuple[int, Speaker], str]
    proofs: dict[int, Proof]

    def texts(self, turns: int) -> Texts:
        return tuple((self.lines.get((turn, "user")), self.lines.get((turn, "assistant"))) for turn in range(turns))


def judge(answers: Iterable[Answer], dialog: Dialog, checker: Checker) -> Iterator[Draft | Rejection]:
    """A line that a worker wrote twice in different words starts another draft; in the same words it counts once."""
    drafts: dict[tuple[str, str, bool], list[Draft]] = {}
    for answer in answers:
        line = parse_line_name(answer.line)
        if line is None or line[0] >= len(dialog.turns):
            last = line_name(len(dialog.turns) - 1, "assistant")
            yield Rejection(answer, f"The dialog has no such line: it runs from shopper_1 to {last}.")
        elif damage := _damage(answer.text):
            yield Rejection(answer, damage)
        elif not (verdict := checker.check(*line, answer.text)).accepted:
            yield Rejection(answer, " ".join(verdict.problems))
        else:
            author = (answer.route, answer.worker, answer.withdrawn)
            own = drafts.setdefault(author, [])
            if all(draft.lines.get(line, answer.text) != answer.text for draft in own):
                own.append(Draft(*author, {}, {}))
            draft = next(draft for draft in own if draft.lines.get(line, answer.text) == answer.text)
            draft.lines[line] = answer.text
            draft.proofs[2 * line[0] + (line[1] == "assistant")] = proof_of(verdict)
    for own in drafts.values():
        yield from own


def _damage(text: str) -> str | None:
    if _CELL_ERROR.fullmatch(text):
        return "The spreadsheet took the text for a formula and lost it; type it again, starting with a letter."
    if re.search("[\ufffd\ud800-\udfff]", text):
        return "Some of its characters were lost when the file was saved; type them again, and save as UTF-8."
    return None
