"""The words outside an utterance's spans, for what would contradict its labels."""

import re
from collections.abc import Iterator

from ontology.acts import Intent
from ontology.dialog import Mention, Turn, Utterance, span_of

# In the text that these patterns read, @ stands for a mention and # for a value or a slot's name.
_NOT = r"(?:\bnot|n't|\bnever|\brefuse to|\bno longer|\bwithout|\bno need to)"
_THING = r"(?:@|it\b|them\b|that\b(?! much)|those\b|anything\b)"
_UNDOES_PURCHASE = re.compile(
    rf"{_NOT}(?: (?:be|been|going to|want to|able to|really|actually|ever|yet))* "
    rf"(?:(?:add|buy|tak|purchas|order|put|plac)\w*\b|(?:want|get|need) {_THING}|in (?:my|your|the) (?:cart|basket))"
    r"|\b(?:remov|cancel)\w*|\bout of (?:my|your|the) (?:cart|basket)|\bchanged my mind"
)
_BUYS = re.compile(
    rf"\b(?:i'll|i will) (?:take|buy) {_THING}|\b(?:add|added|put|placed) [^.?!]*\b(?:my|your) (?:cart|basket)"
)
_REJECTS_SEARCH = re.compile(
    rf"(?:{_NOT} (?:want|need|like|show me|looking for)|\bhate|\banything but)(?: an?| any| some)? #"
)
_DENIES_FACT = re.compile(rf"{_NOT}(?: (?:cost|come|made|rated|available|priced|in|of|from|by|at|an?))* #")
_DENIES_OFFER = re.compile(rf"{_NOT} (?:have|carry|sell|recommend) @|\b(?:sold out|out of stock)")
_HAS_IT = re.compile(r"(?:^|[.?!] )(?:yes, )?(?:we|i)(?: do)? (?:have|found|carry)(?: an?| some| plenty of)? #")
_COUNTS = ("none|no", "one|only|just", "two|both", "three", "four", "five")
_AMOUNT = re.compile(r"[$€£¥] ?\d")


def aside_faults(turn: Turn) -> Iterator[str]:
    for speaker, utterance in (("user", turn.user), ("assistant", turn.assistant)):
        rest = _outside_spans(utterance)
        for pattern, meaning in _contradictions(turn, utterance):
            if found := pattern.search(rest):
                yield f'{speaker}: outside its labels it says "{found[0].strip(".?! ")}", which {meaning}'


def _contradictions(turn: Turn, utterance: Utterance) -> Iterator[tuple[re.Pattern[str], str]]:
    yield _AMOUNT, "is an amount with no label"
    if utterance.intent in (Intent.REQUEST_ADD_TO_CART, Intent.CONFIRM_ADD_TO_CART):
        yield _UNDOES_PURCHASE, "undoes the purchase"
    else:
        yield _BUYS, "makes a purchase"
    if utterance is turn.user:
        if utterance.values:
            yield _REJECTS_SEARCH, "turns down what is searched for"
    elif turn.call and turn.call.name == "sift":
        wrong = [words for number, words in enumerate(_COUNTS) if number != len(turn.call.found)]
        wrong += ["all"] * (len(turn.call.found) < len(turn.call.objects))
        yield re.compile(rf"\b(?:{'|'.join(wrong)})\b"), "is not how many were found"
    elif utterance.objects:
        yield _DENIES_OFFER, "denies its objects"
        if turn.call and turn.call.name == "lookup":
            yield _DENIES_FACT, "denies a fact"
    elif turn.call and not turn.call.found:
        yield _HAS_IT, "claims what was not found"


def _outside_spans(utterance: Utterance) -> str:
    text, end = "", 0
    for label in sorted(utterance.labels, key=span_of):
        start, stop = span_of(label)
        if start >= end:  # an anchor lies inside its target
            text, end = text + utterance.text[end:start] + ("@" if isinstance(label, Mention) else "#"), stop
    return (text + utterance.text[end:]).lower().replace("\u2019", "'")
