"""Whether the words of each span say exactly what its label says."""

import re
from collections.abc import Collection, Iterator
from itertools import combinations, product

from ontology.description import Description
from ontology.dialog import Mention, SlotValue, Span, Speaker, Utterance, span_of
from ontology.domain import Domain, FixtureKind
from ontology.slots import Slot, regular_plural
from scenetalk.evaluation.check.lexicon import senses_in, sound_wordings
from scenetalk.evaluation.check.mentions import anchor_mention

RULES_OF_COMPARISONS = ("compare", "lead", "objection", "liking", "reason")
NUMBERS = {1: "one", 2: "two", 3: "three"}
ORDINALS = {1: "first", 2: "second", 3: "third"}
_INSIDE_A_WORD = re.compile(r"(?<=\w)(?=\w|-\w)|(?<=\w-)(?=\w)|(?<=\d)(?=[.,]\d)|(?<=\d[.,])(?=\d)")


def word_faults(utterance: Utterance, speaker: Speaker, domain: Domain) -> Iterator[str]:
    text = utterance.text
    labels = utterance.labels
    for label in labels:
        start, end = span_of(label)
        if not 0 <= start < end <= len(text) or _INSIDE_A_WORD.match(text, start) or _INSIDE_A_WORD.match(text, end):
            yield f"the span {list(span_of(label))} does not hold whole words"
        elif isinstance(label, Mention):
            if not _says_mention(utterance, label, speaker, domain):
                yield f'"{text[start:end]}" does not say {label.description.model_dump_json(exclude_defaults=True)}'
        elif isinstance(label, SlotValue):
            if not _says_value(_words(text, span_of(label)), label, domain):
                yield f'"{text[start:end]}" does not say {label.slot} {label.operator} {label.value}'
        elif _words(text, span_of(label)) not in _slot_names(label.slot, domain):
            yield f'"{text[start:end]}" does not name the slot {label.slot}'

    for conclusion in utterance.conclusions:
        said, slot = _words(text, span_of(conclusion)), conclusion.slot
        names_slot = any(name in said for name in _slot_names(slot, domain))
        if not names_slot or senses_in(said, domain.slots[slot].better) != {conclusion.sense}:
            yield f'"{said}" does not say that the {slot} is {conclusion.sense}'

    outermost = [span_of(label) for label in labels if not (isinstance(label, Mention) and label.role == "anchor")]
    for one, other in combinations(sorted(outermost), 2):
        if other[0] < one[1]:
            yield f"the spans {list(one)} and {list(other)} overlap"


def unlabelled_slots(request: Utterance, slots: Collection[str], domain: Domain) -> Iterator[str]:
    """Those of `slots` that a comparison names outside its mentions, in words that its templates do not have."""
    rest = request.text
    for start, end in (span_of(mention) for mention in request.mentions):
        rest = rest[:start] + " " * (end - start) + rest[end:]
    for slot in slots:
        if said := re.search(rf"\b({'|'.join(map(re.escape, _slot_names(slot, domain)))})\b", rest.lower()):
            literal = " ".join(
                re.sub(r"\{\{.*?\}\}", " ", template)
                for rule, families in domain.grammar.rules.items()
                if rule.partition(".")[0] in RULES_OF_COMPARISONS
                for template in sum(families.values(), ())
            )
            if not re.search(rf"\b{re.escape(said[0])}\b", literal.lower()):
                yield slot


def _words(text: str, span: Span) -> str:
    return text[slice(*span)].lower()  # a span may start a sentence


def _lower(words: Collection[str]) -> list[str]:
    return [word.lower() for word in words]


def _slot_names(slot: str, domain: Domain) -> list[str]:
    words = domain.slots[slot].words
    return _lower([*words, *map(regular_plural, words), *domain.cues(slot)])


def _says_value(said: str, label: SlotValue, domain: Domain) -> bool:
    slot, value = domain.slots[label.slot], label.value
    if isinstance(value, float):
        amount = slot.amount(value).lower()
        amounts = [amount, re.sub(r"(\.\d)0 ", r"\1 ", amount)]  # corpora of 0.1.0 say "12.5 CHF"
        if label.operator == "is":
            return said in amounts
        return said in _fill(domain, f"bound.{label.operator}", amount=amounts)
    if isinstance(value, tuple):
        each = ["(?:{})".format("|".join(map(re.escape, _lower(slot.words_for(part))))) for part in value]
        return re.fullmatch(" and ".join(filter(None, [", ".join(each[:-1]), *each[-1:]])), said) is not None
    if label.operator == "grade":
        return said in _lower(slot.grades[value].words + slot.words_after(value))
    plurals = slot.plurals_for(value) if label.slot == domain.noun else ()
    return said in _lower(slot.words_for(value) + plurals + slot.words_after(value))


def _fill(domain: Domain, rule: str, **variables: Collection[str]) -> list[str]:
    filled = list(sound_wordings(domain, rule))
    for name, choices in variables.items():
        filled = [wording.replace(f"<{name}>", choice.lower()) for wording in filled for choice in choices]
    return filled


def _says_mention(utterance: Utterance, mention: Mention, speaker: Speaker, domain: Domain) -> bool:
    """Peel the span from the outside in, keeping every remainder that some wording leaves."""
    description, said = mention.description, _words(utterance.text, span_of(mention))
    if description.history == "pronoun":
        singular = description.count == 1 and not description.pair
        return said in (("it", "its") if singular else ("they", "them", "their"))
    if description.pointing:
        number = "pair" if description.pair else NUMBERS[description.count] if description.count else "some"
        return said in _fill(domain, f"mention.pointing.{number}")

    anchor = anchor_mention(utterance, mention)
    remainders = {said}
    anchor_words = _words(utterance.text, span_of(anchor)) if anchor else ""
    for layer in _layers(description, anchor_words, mention.role == "anchor", speaker, domain):
        remainders = {
            remainder[len(before) : len(remainder) - len(after)]
            for before, _, after in (wording.partition("<inner>") for wording in layer)
            for remainder in remainders
            if remainder.startswith(before) and remainder.endswith(after)
        }
    return not remainders.isdisjoint(_cores(description, domain))


def _layers(
    description: Description, anchor: str, is_anchor: bool, speaker: Speaker, domain: Domain
) -> Iterator[list[str]]:
    """The wordings of each thing that wraps the core, outermost first."""
    noun = dict(description.look).get(domain.noun)
    bare_pair = noun is not None and domain.slots[domain.noun].is_pair(noun) and not description.rank
    plural = description.count != 1 or bare_pair
    articles = ("a", "an") if speaker == "assistant" and not (description.rank or description.history) else ()
    yield [f"{word} <inner>" for word in (("the", "those", "these") if plural else ("the", "that", "this", *articles))]
    if description.count and description.count > 1:
        yield [f"{NUMBERS[description.count]} <inner>"]
    if description.rank and not description.end:
        yield [f"{ORDINALS[description.rank]} <inner>"]

    if description.without:
        trait = domain.slots[description.without[0]].words_for(description.without[1])
        rule = "mention.without.other" if description.history == "other" else "mention.without"
        yield _fill(domain, rule, trait=trait, be=("is", "are"), one=("one", "ones", "pair"))
    elif description.history:
        yield _fill(domain, f"mention.{description.history}.{speaker}")
    if description.relation:
        yield _fill(domain, f"mention.{description.relation}", anchor=[anchor])
        if is_anchor:
            yield _fill(domain, "mention.linked", be=("is", "are"))
    edge = None if description.fixture or description.landmark else description.tier or description.zone
    if edge and description.side in ("left", "right"):
        yield _fill(domain, f"mention.corner.{edge}", side=[str(description.side)])
    else:
        yield from _place_layers(description, domain)
    if description.pose:
        yield _fill(domain, f"mention.pose.{description.pose}")
    if description.end:
        rank = description.rank or 1
        rule = f"mention.{'first' if rank == 1 else 'later'}.{description.end}"
        yield _fill(domain, rule, nth=[ORDINALS[rank]], shopper=["me" if speaker == "user" else "you"])


def _place_layers(description: Description, domain: Domain) -> Iterator[list[str]]:
    kinds = domain.grammar.fixtures
    if description.side:
        yield _fill(domain, f"mention.side.{description.side}")
    if description.zone:
        yield _fill(domain, f"mention.zone.{description.zone}")
    if description.landmark:
        kind = kinds.get(description.landmark)
        yield _fill(domain, "mention.landmark", landmark=kind.words) if kind else []
    if description.fixture:
        kind = kinds.get(description.fixture)
        yield _on_fixture(description, kind, domain) if kind else []
    elif description.tier:
        yield _fill(domain, f"mention.tier.{description.tier}")


def _on_fixture(description: Description, kind: FixtureKind, domain: Domain) -> list[str]:
    called = _fill(domain, f"mention.at.{description.at}", inner=kind.words) if description.at else list(kind.words)
    if not description.tier:
        return _fill(domain, "mention.fixture", fixture=called, on=[kind.preposition])
    tiers = [f"row of the {words}" for words in called] + [kind.tier] * (kind.tier != "row" and not description.at)
    return _fill(domain, f"mention.tier.{description.tier}.fixture", tier=tiers)


def _cores(description: Description, domain: Domain) -> list[str]:
    several = description.count != 1
    choices: list[Collection[str]] = []
    heads: Collection[str] = ["pair" if description.pair else "ones" if several else "one"]
    previous = None
    for slot_name, value in description.look:
        slot = domain.slots[slot_name]
        if slot_name != domain.noun:
            choices += [["and"]] * (slot_name == previous) + [_adjectives(slot, value)]
            previous = slot_name
            continue
        heads = slot.plurals_for(value) if several else slot.words_for(value)
        if slot.is_pair(value) and (several or description.rank):
            choices.insert(0, ["pairs of" if several else "pair of"])
    return [" ".join(words).lower() for words in product(*choices, heads)]


def _adjectives(slot: Slot, value: str) -> tuple[str, ...]:
    return slot.words_for(value) if slot.adjective or value in slot.values else ()
