"""How often the paraphrase checker is right: on people's words, and on corruptions of ours.

python benchmarks/paraphrase_checker.py --simmc FOLDER --corpus CORPUS
"""

import argparse
import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson

from ontology.dialog import Dialog, SlotValue, Utterance, span_of
from ontology.domain import Domain
from ontology.matching import last_word, word_values
from ontology.streams import stream
from scenetalk.corpus.reader import Corpus
from scenetalk.formats.simmc.catalog import read_catalogs
from simulator.dialog.replay import Moment, replay
from simulator.language import language_of
from simulator.language.english.reading.cues import Reading
from simulator.language.english.reading.lexicon import Lexicon
from simulator.language.english.reading.values import find_value
from simulator.language.english.rewording.comparison import OWN_WORDS
from simulator.reference.resolver import resolve

FLIPS = (("left", "right"), ("under", "over"), ("less", "more"), ("most", "least"))
NEGATIONS = (
    (r"\b(is|are|will|would|should|might|may|could)\b(?! (you|there|I|we)\b)", r"\1 not"),
    (r"\bI (need|want)\b", r"I don't \1"),
    (r"\b(Add|Put|Compare|Show me|Find me)\b", r"Don't \1"),
    (r"\b(cost|sell|come|retail|score|average)s\b", r"doesn't \1"),
)
OFFERS = ("Sure, we have {} right here.", "No problem, I found {} for you.", "Good news: there are {} in this section.")


def values_of(domain: Domain, slot: str) -> list[str]:
    found = {value for item in domain.items.values() for value in word_values(item.attributes.get(slot))}
    return sorted(found | domain.slots[slot].grades.keys())


def real_turns(simmc: Path) -> tuple[Domain, list[tuple[str, list[SlotValue]]]]:
    """The opening turn of each dialog of the dev set, with its slots."""
    domain = read_catalogs([simmc / "fashion_prefab_metadata_all.json"])["fashion"]
    turns = []
    for dialog in orjson.loads((simmc / "simmc2.1_dials_dstc11_dev.json").read_bytes())["dialogue_data"]:
        turn = dialog["dialogue"][0]
        values = [
            SlotValue(
                slot=slot, operator="grade" if domain.slots[slot].kind == "number" else "is", value=part, span=None
            )
            for slot, value in turn["transcript_annotated"]["act_attributes"]["slot_values"].items()
            for part in (value.split(", ") if domain.slots[slot].kind == "list" else [value])
        ]
        turns.append((turn["transcript"], values))
    return domain, turns


def measure_real(domain: Domain, turns: list[tuple[str, list[SlotValue]]]) -> dict[str, tuple[int, int]]:
    """Swaps are tried on accepted turns alone: one that is rejected anyway would count for nothing."""
    counts, siblings = Counter[str](), {slot: values_of(domain, slot) for slot in domain.slots}
    lexicon = Lexicon(domain)
    original = Utterance(intent="REQUEST:GET", text="")  # with one, slips are mended, as in any rewording
    for text, values in turns:
        reading = Reading(text, lexicon, original)
        counts["exact"] += all(str(value.value).lower() in text.lower() for value in values)
        if any(find_value(value, reading.cues, reading).fault for value in values):
            continue
        counts["accepted"] += 1
        swaps = [
            value.model_copy(update={"value": sibling})
            for value in values
            for sibling in siblings[value.slot]
            if all((other.slot, other.value) != (value.slot, sibling) for other in values)
        ]
        caught = [bool(find_value(swap, reading.cues, reading).fault) for swap in swaps]
        counts["one"] += stream(0, "swap", text).choice(caught)
        counts["every"] += all(caught)
    return {
        "accepted by exact matching": (counts["exact"], len(turns)),
        "accepted": (counts["accepted"], len(turns)),
        "then rejected after one seeded swap": (counts["one"], counts["accepted"]),
        "then rejected after every possible swap": (counts["every"], counts["accepted"]),
    }


def _put(text: str, span: tuple[int, int], words: str) -> str:
    return text[: span[0]] + words + text[span[1] :]


def _look_words(moment: Moment) -> Iterator[tuple[str, str, tuple[int, int], bool]]:
    """The slot, value and span of each word of a look, and whether other objects would fit without it."""
    said, domain = moment.utterance, moment.domain
    for mention in said.mentions:
        start, end = span_of(mention)
        for name, value in mention.description.look:
            slot = domain.slots[name]
            words = sorted((*slot.plurals_for(value), *slot.words_for(value)), key=len, reverse=True)
            if found := re.compile(rf"\b({'|'.join(map(re.escape, words))})\b").search(said.text, start, end):
                rest = tuple(part for part in mention.description.look if part != (name, value))
                among = None if mention.role == "anchor" else moment.among
                fits = resolve(mention.description.model_copy(update={"look": rest}), moment.ground, among)
                wider = bool(fits and fits > {*mention.objects, *mention.candidates})
                yield name, value, found.span(), wider and name != domain.noun


def _is_news(value: SlotValue, moment: Moment) -> bool:
    """A fact, or a wish that the shopper has not told before. Only these must be said."""
    told = any((one.slot, one.value) == (value.slot, value.value) for one in moment.former)
    return bool(value.objects) or (moment.speaker == "user" and not told)


def value_corruptions(moment: Moment, rng: random.Random) -> Iterator[tuple[str, str]]:
    said, domain, text = moment.utterance, moment.domain, moment.utterance.text
    worded = [(v.slot, v.value, span_of(v), _is_news(v, moment)) for v in said.values if not isinstance(v.value, float)]
    for name, value, span, is_needed in (*worded, *_look_words(moment)):
        slot = domain.slots[name]
        # "Dark blue" for "blue" keeps the value, and may be true.
        others = [v for v in values_of(domain, name) if v != value and not (slot.shades and last_word(v) == value)]
        if others:
            other = rng.choice(others)
            yield (
                "value swapped",
                _put(text, span, slot.grades[other].words[0] if slot.grades else slot.words_for(other)[0]),
            )
        if is_needed and text.count(text[slice(*span)]) == 1:
            yield "needed value dropped", _put(text, span, "one" if name == domain.noun else "")
    for value in said.values:
        span = span_of(value)
        words = text[slice(*span)]
        if isinstance(value.value, float):
            slot = domain.slots[value.slot]
            changed = slot.amount(round(value.value + rng.choice((0.1, 1, 10, value.value)), 2))
            yield "number changed", _put(text, span, words.replace(slot.amount(value.value), changed))
            if _is_news(value, moment):
                yield "needed value dropped", _put(text, span, "")
            if value.operator != "is":
                yield "bound flipped", _put(text, span, _flipped(words, FLIPS[1:]))
        for other in said.values:
            if other.slot == value.slot and other.value != value.value and span < span_of(other):
                yield (
                    "values swapped between objects",
                    _put(_put(text, span_of(other), words), span, text[slice(*span_of(other))]),
                )


def _flipped(words: str, pairs: tuple[tuple[str, str], ...]) -> str:
    opposite = dict(pairs) | {second: first for first, second in pairs}
    return re.sub(rf"\b({'|'.join(opposite)})(?=\b|most)", lambda found: opposite[found[0]], words, count=1)


def mention_corruptions(said: Utterance, items: dict, domain: Domain, rng: random.Random) -> Iterator[tuple[str, str]]:
    for mention in said.mentions:
        span = span_of(mention)
        words, description = said.text[slice(*span)], mention.description
        if (flipped := _flipped(words, FLIPS[:1])) != words:
            yield "left for right", _put(said.text, span, flipped)
        if description.rank and description.rank > 1:
            yield (
                "number changed",
                _put(
                    said.text, span, re.sub("second|third", {2: "third", 3: "second"}[description.rank], words, count=1)
                ),
            )
        if not re.match(r"(?i)(the|that|those|this|these) \w", words):
            continue
        determiner, rest = words.split(" ", 1)
        for name, slot in domain.slots.items():
            if not slot.visible or name == domain.noun or name in dict(description.look):
                continue
            seen = {
                id_: word_values(items[id_].attributes.get(name)) for id_ in (*mention.objects, *mention.candidates)
            }
            own = seen[mention.objects[0]]
            if own and any(own[0] not in seen[id_] for id_ in mention.candidates):
                yield "ambiguity resolved", _put(said.text, span, f"{determiner} {slot.words_for(own[0])[0]} {rest}")
            false = [v for v in values_of(domain, name) if last_word(v) not in map(last_word, own)]
            if own and false:
                added = slot.words_for(rng.choice(false))[0]
                yield "false detail added", _put(said.text, span, f"{determiner} {added} {rest}")


def turn_corruptions(turn, following, speaker: str, domain: Domain, rng: random.Random) -> Iterator[tuple[str, str]]:
    said: Utterance = getattr(turn, speaker)
    if (unclear := said.ambiguous_mention) and following:
        answer = following.user.text[slice(*span_of(following.user.mentions[0]))]
        if len(unclear.objects) == 1:
            yield "ambiguity resolved", _put(said.text, span_of(unclear), answer)
            yield "ambiguity resolved", f"{said.text} I mean {answer}."
    searched = turn.call is not None and turn.call.name in ("search", "similar")
    if speaker == "assistant" and searched and not said.objects:
        if not turn.call.found:
            wanted = " ".join(said.text[slice(*span_of(value))] for value in said.values) or "some"
            yield "nothing found turned into an offer", rng.choice(OFFERS).format(wanted)
    elif labels := said.mentions or said.values:
        start, end = span_of(labels[0])
        opening = max(said.text.rfind(mark, 0, start) for mark in (". ", "! ", "? ")) + 1
        closing = re.compile(r"[.!?]( |$)|$").search(said.text, end).start()
        for pattern, negated in NEGATIONS:
            sentence, changes = re.subn(pattern, negated, said.text[opening:closing], count=1)
            # "Would it not be…?" asks the same.
            if changes and said.text[closing : closing + 1] != "?":
                yield "negation added", _put(said.text, (opening, closing), sentence)
    if speaker == "user" and searched and said.values and not said.mentions:
        free = [
            name
            for name, slot in domain.slots.items()
            if slot.kind != "number" and not slot.wishes and all(c.slot != name for c in turn.call.constraints)
        ]
        if free:
            name = rng.choice(free)
            added = domain.slots[name].words_for(rng.choice(values_of(domain, name)))[0]
            yield "constraint added", f"{said.text} It should be {added}."


def measure_corruptions(corpus: Corpus, dialogs: Iterable[Dialog], misses: list[str]) -> dict[str, tuple[int, int]]:
    """Of the rules alone. A corrupted line is a near copy too, and that complaint does not count as catching it."""
    results: dict[str, list[bool]] = defaultdict(list)
    for dialog in dialogs:
        domain, views = corpus.domains[dialog.domain], {id_: corpus.view(id_) for id_ in dialog.views}
        moments, rng = replay(dialog, views, domain), stream(0, "corruption", dialog.id)
        items = {seen.id: domain.items[seen.item] for view in views.values() for seen in view.objects}
        for turn, following in zip(dialog.turns, (*dialog.turns[1:], None), strict=True):
            for speaker in ("user", "assistant"):
                said, moment = getattr(turn, speaker), next(moments)
                corruptions = (
                    *value_corruptions(moment, rng),
                    *mention_corruptions(said, items, domain, rng),
                    *turn_corruptions(turn, following, speaker, domain, rng),
                )
                for kind, text in (("uncorrupted, and passed", said.text), *corruptions):
                    checklist = language_of(domain).compare(moment, text).checklist
                    faulted = any(faults for label, faults in checklist if label != OWN_WORDS)
                    right = faulted != kind.startswith("uncorrupted")
                    results[kind].append(right)
                    if not right:
                        misses.append(f"{kind}: {said.text} -> {text}")
    results["all corruptions"] = [r for kind, rights in results.items() if not kind.startswith("unc") for r in rights]
    return {kind: (sum(rights), len(rights)) for kind, rights in results.items()}


def show(title: str, figures: dict[str, tuple[int, int]]) -> None:
    print(title)
    for name, (part, whole) in figures.items():
        print(f"  {name:42} {part:6,} of {whole:6,}  {part / whole:6.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simmc", type=Path, help="a folder with SIMMC 2.1's dev dialogs and fashion catalog")
    parser.add_argument("--corpus", type=Path, help="a corpus whose lines are to be corrupted")
    parser.add_argument("--misses", action="store_true", help="list the corruptions that pass")
    arguments = parser.parse_args()
    if arguments.simmc:
        domain, turns = real_turns(arguments.simmc)
        for title, part in (("All", turns), ("Development half", turns[::2]), ("Held-back half", turns[1::2])):
            show(f"{title} of the real opening turns", measure_real(domain, part))
    if arguments.corpus:
        misses: list[str] = []
        start = time.process_time()
        corpus = Corpus(arguments.corpus)
        figures = measure_corruptions(corpus, corpus.dialogs(), misses)
        show("Corruptions caught", figures)
        checks = figures["all corruptions"][1] + figures["uncorrupted, and passed"][1]
        print(f"  {(time.process_time() - start) / checks * 1000:.1f} ms of CPU a check")
        print(*(misses if arguments.misses else ()), sep="\n")


if __name__ == "__main__":
    main()
