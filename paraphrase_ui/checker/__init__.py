"""One checker for every route: does a reworded utterance still say what its labels say?"""

from collections.abc import Mapping

from ontology.dialog import Dialog, Speaker, Utterance
from ontology.domain import Domain
from ontology.records import Record
from ontology.view import View
from paraphrase_ui.checker.deeds import DEEDS, deed_of
from paraphrase_ui.checker.judge import load_judge
from paraphrase_ui.text.characters import has_invisible_characters, without_emoji
from simulator import replay
from simulator.language import Comparison, language_of

__all__ = ["CHECKER_VERSION", "Checker", "Kept", "Verdict", "load_judge"]

CHECKER_VERSION = 5  # raise it whenever a line could get another verdict; release 0.1.0 had 1
LONGEST_TEXT = 500  # characters, or twice the original if that is more


class Kept(Record):
    label: str
    ok: bool


class Verdict(Record):
    accepted: bool
    problems: tuple[str, ...]
    kept: tuple[Kept, ...]
    utterance: Utterance


class Checker:
    """Checks rewordings of one dialog's utterances."""

    def __init__(self, dialog: Dialog, views: Mapping[str, View], domain: Domain) -> None:
        self._language = language_of(domain)
        self._moments = list(replay(dialog, views, domain))

    def relabelled(self, turn: int, speaker: Speaker, text: str) -> Utterance:
        """The text with the line's labels, and their spans found again. It judges nothing, so it needs no model."""
        return self._language.compare(self._moments[2 * turn + (speaker == "assistant")], text).utterance

    def check(self, turn: int, speaker: Speaker, text: str) -> Verdict:
        moment = self._moments[2 * turn + (speaker == "assistant")]
        refusal = _refusal(text, moment.utterance)
        compared = self._language.compare(moment, "" if refusal else text)
        faults = (fault for _, own in compared.checklist for fault in own)
        problems = (refusal,) if refusal else tuple(dict.fromkeys(faults))
        # The judge is slow and names no word to mend, so it reads only what the rules pass.
        problems = problems or _judged(compared, deed_of(moment.turn, speaker))
        kept = (Kept(label=label, ok=not (refusal or own)) for label, own in compared.checklist)
        return Verdict(
            accepted=not problems,
            problems=problems,
            kept=(*kept, Kept(label="Makes sense", ok=not problems)),
            utterance=compared.utterance.model_copy(update={"text": text}),
        )


def _judged(compared: Comparison, deed: str) -> tuple[str, ...]:
    words = " ".join(without_emoji(compared.mended_text).split())  # the judge would take an emoji for gibberish
    scores = load_judge().scores(words, deed, wary=compared.doubtful, trusting=compared.plain)
    if scores.sense <= 0:
        return ("This does not read as something that a person would say: check its words and their order.",)
    return () if scores.deed > 0 else (f"This seems to say something else. {DEEDS[deed].advice}",)


def _refusal(text: str, original: Utterance) -> str:
    limit = max(LONGEST_TEXT, 2 * len(original.text))
    if len(text) > limit:
        return f"Keep it to {limit} characters."
    if not any(char.isalnum() for char in text):
        return "Write your version of this line."
    if has_invisible_characters(text):
        return "Remove the invisible characters: type the line instead of pasting it."
    return ""
