"""From a move to an utterance: which rule words it, and the variables that the rule's templates get."""

import random
from collections.abc import Sequence
from copy import copy
from typing import Any

from ontology.acts import Intent
from ontology.dialog import Utterance
from ontology.domain import Domain
from ontology.flow import Fact, Move
from ontology.slots import regular_plural
from simulator.language.english.writing.agreement import Noun, listed
from simulator.language.english.writing.phrasing import Phrasing, joined
from simulator.language.english.writing.rules import LEADS, assistant_rule, shopper_rule
from simulator.language.grammar import Expander, WeightedGrammar

OWN_WORDING = 0.55  # how often a slot with rules of its own uses them rather than the general ones
TRIES_TO_RESTATE = 30


def shopper_says(
    domain: Domain, move: Move, heard: Move | None, grammar: WeightedGrammar, rng: random.Random
) -> tuple[Utterance, Utterance | None]:
    """What is said and, if the move was garbled, the same sentence as it is heard."""
    misheard = _request(domain, move, heard, Expander(grammar, copy(rng))) if heard else None
    return _request(domain, move, move, Expander(grammar, rng)), misheard


def assistant_says(domain: Domain, move: Move, grammar: WeightedGrammar, rng: random.Random) -> Utterance:
    for _ in range(TRIES_TO_RESTATE):  # a grammar with no template that restates is no fault
        said = _reply(move, Phrasing(domain, Expander(grammar, rng), "assistant"))
        if said.values or not move.restates:
            break
    return said


def _request(domain: Domain, move: Move, heard: Move, expander: Expander) -> Utterance:
    phrasing = Phrasing(domain, expander, "user", () if heard is move else heard.constraints)
    rule = shopper_rule(move, domain.noun)
    variables: dict[str, Any] = {}
    if move.constraints:
        variables |= phrasing.search(move.constraints, domain.slots[domain.noun].is_pair(move.topic or ""))
    if move.dropped:
        own = phrasing.own_rule("dropped", move.dropped[0])
        variables["dropped"] = phrasing.slot_name(move.dropped[0], "dropped", expander.say(own, {}) if own else "")
    if move.targets:
        nouns = [phrasing.mention(said, "target", one) for said, one in zip(move.targets, heard.targets, strict=True)]
        variables |= {"thing": joined(nouns), "first": nouns[0], "second": nouns[-1]}
        if rule == "compare" and len(nouns) == 2 and expander.rng.random() < 0.5:
            rule = "compare.apart"
    if move.requested:
        rule = _name_slots(move, rule, phrasing, variables)
    opening = expander.say(LEADS[move.reaction], {}) if move.reaction else ""
    words = expander.say(rule, variables)
    if opening.endswith(",") and not words.startswith(("I ", "I'")):
        words = words[:1].lower() + words[1:]
    return phrasing.utterance(heard, rule, f"{opening} {words}")


def _name_slots(move: Move, rule: str, phrasing: Phrasing, variables: dict[str, Any]) -> str:
    expander, slots, thing = phrasing.expander, move.requested, variables["thing"]
    words = [phrasing.choose(phrasing.domain.slots[name].words) for name in slots]
    variables["aspects"] = listed([phrasing.slot_name(n, words=word) for n, word in zip(slots, words, strict=True)])
    # Only slots with phrases of their own are known to be countable: "prices", but not "memories".
    countable = thing.size > 1 and all(phrasing.own_rule("fact", name) for name in slots)
    countable = countable and not any(" of " in word for word in words)
    words = [regular_plural(word) for word in words] if countable else words
    names = [phrasing.slot_name(name, words=word) for name, word in zip(slots, words, strict=True)]
    variables["names"] = Noun(listed(names), plural=len(names) > 1 or countable)

    def cue_for(name: str) -> Any:
        return lambda cue: phrasing.slot_name(name, words=cue)

    variables["cue"] = cue_for(slots[0])
    own = phrasing.own_rule(rule, slots[0])
    if len(slots) == 1 and own and expander.rng.random() < OWN_WORDING:
        return own
    if rule == "ask" and all(phrasing.own_rule("wonder", name) for name in slots) and expander.rng.random() < 0.4:
        subjects = [thing, *[Noun(thing.it, thing.plural, thing.they)] * 2]
        clauses = [
            expander.say(phrasing.own_rule("wonder", name), {"thing": subject, "cue": cue_for(name)})
            for name, subject in zip(slots, subjects, strict=False)
        ]
        variables["wonders"] = listed(clauses)
        return "ask.wondering"
    if rule == "ask" and move.targets[0].description.history == "pronoun":
        variables["whose"] = phrasing.possessive(thing)
        return "ask.it"
    return f"{rule}.by" if rule.startswith("compare") else rule


def _reply(move: Move, phrasing: Phrasing) -> Utterance:
    expander, rule = phrasing.expander, assistant_rule(move)
    variables: dict[str, Any] = {}
    if move.constraints:
        variables |= phrasing.search(move.constraints, pair=False)
    if move.intent is Intent.REQUEST_DISAMBIGUATE and not move.targets:
        if move.options:
            variables["options"] = phrasing.mentions(move.options, "option", "or")
        elif move.constraints:
            noun = move.constraints[0]
            pair = phrasing.domain.slots[noun.slot].is_pair(str(noun.value))
            variables["noun"] = f"pair of {phrasing.value(noun)}" if pair else phrasing.value(noun)
    elif move.facts:
        variables["facts"] = _facts(move, phrasing)
    elif move.targets:
        nouns = [phrasing.mention(target) for target in move.targets]
        variables |= {"thing": joined(nouns), "either": joined(nouns, "or"), "first": nouns[0], "second": nouns[-1]}
        if len(nouns) == 2 and expander.has(f"{rule}.two") and expander.rng.random() < OWN_WORDING:
            rule += ".two"
    return phrasing.utterance(move, rule, expander.say(rule, variables))


def _facts(move: Move, phrasing: Phrasing) -> str:
    """A clause for each target. A plural target stands for objects that agree on every fact."""
    clauses = []
    for target in move.targets:
        own = [Fact(slot, value, target.objects) for slot, value, about in move.facts if about == target.objects[:1]]
        clauses.append(_clause(phrasing.mention(target), own, phrasing))
    if len(clauses) == 2:
        same = len({(fact.slot, fact.value) for fact in move.facts}) * 2 == len(move.facts)
        return phrasing.expander.say("facts.same" if same else "facts.differ", {"one": clauses[0], "other": clauses[1]})
    return ". ".join(clauses)


def _clause(thing: Noun, facts: Sequence[Fact], phrasing: Phrasing) -> str:
    expander = phrasing.expander
    predicates = all(fact.value is not None and phrasing.rule_for("fact", fact.slot) for fact in facts)
    parts = []
    for name, value, objects in facts:
        variables: dict[str, Any] = {"thing": thing, **phrasing.names(name)}
        if value is None:
            parts.append(expander.say("entry.missing", variables))
        else:
            variables["value"] = phrasing.fact(name, value, objects)
            parts.append(expander.say(phrasing.rule_for("fact", name) if predicates else "entry", variables))
    # A list of sizes has an "and" of its own, so it goes last.
    if len(parts) > 1:
        parts = [
            part for _, part in sorted(zip(facts, parts, strict=True), key=lambda e: isinstance(e[0].value, tuple))
        ]
    return expander.say("clause" if predicates else "clause.entries", {"thing": thing, "parts": listed(parts)})
