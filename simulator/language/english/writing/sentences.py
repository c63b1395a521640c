"""From a move to an utterance: which rule words it, and the variables that the rule's templates get."""

import random
import re
from collections.abc import Sequence
from copy import copy
from functools import cache
from typing import Any

from ontology.acts import Intent
from ontology.dialog import Utterance
from ontology.flow import Fact, Inference, Move, Purpose, Reaction
from ontology.matching import word_values
from ontology.slots import regular_plural
from simulator.language.english.writing.agreement import Noun, listed, noun_phrase, unmarked
from simulator.language.english.writing.phrasing import Phrasing, joined
from simulator.language.english.writing.rules import LEADS, assistant_rule, objection_rule, shopper_rule
from simulator.language.english.writing.slot_words import DomainWords
from simulator.language.grammar import Expander, WeightedGrammar

OWN_WORDING = 0.55  # how often a slot with rules of its own uses them rather than the general ones
OWN_WORDING_FOR_SEVERAL = 0.9
SAYS_IT_NOTICED = 0.3
MOVING_ON = (Reaction.NEED_GIVEN_UP, Reaction.NEVER_UNDERSTOOD)
MOST_TRIES, TRIES_AT_STYLE = 30, 4
# The start of each word that would be noticed if it came twice: "thanks" and "thank you" are one word.
_NOTICEABLE = re.compile(
    r"\b(?=[a-z]{2})(?!th[aei][tmys]\b|what|have|with|your|does|from)(?:[a-z]{4,5}|too\b|now\b|add|see|ok|so,)"
)


def shopper_says(
    domain: DomainWords, move: Move, heard: Move | None, grammar: WeightedGrammar, rng: random.Random
) -> tuple[Utterance, Utterance | None]:
    """What is said and, if the move was garbled, the same sentence as it is heard."""
    misheard = None
    for _ in range(TRIES_AT_STYLE):
        if heard:
            misheard = _request(move, heard, Phrasing(domain, Expander(grammar, copy(rng)), "user", heard.constraints))
        said = _request(move, move, phrasing := Phrasing(domain, Expander(grammar, rng), "user"))
        if not _repeats_a_word(phrasing.between_labels):
            break
    return said, misheard


def assistant_says(domain: DomainWords, move: Move, grammar: WeightedGrammar, rng: random.Random) -> Utterance:
    may_repeat = move.facts and len(move.targets) > 1
    for tries in range(MOST_TRIES):  # a grammar with no such template is no fault
        said = _reply(move, phrasing := Phrasing(domain, Expander(grammar, rng), "assistant"))
        if (not move.constraints or _restates_as_it_should(move, said)) and (
            may_repeat or tries >= TRIES_AT_STYLE or not _repeats_a_word(phrasing.between_labels)
        ):
            break
    return said


def _restates_as_it_should(move: Move, said: Utterance) -> bool:
    """It says the search again where it must, and never where an offer's own words say all of it."""
    restated = any(not value.objects for value in said.values)
    if restated or move.restates:
        searched = {one.slot for one in move.constraints}
        is_evident = not move.facts and any(searched.issubset(dict(one.description.look)) for one in move.targets)
        return restated != is_evident
    return True


def _repeats_a_word(text: str) -> bool:
    """As when a lead and a request both say "please"."""
    words = list(filter(None, map(_noticeable, text.split())))
    return len(set(words)) < len(words)


@cache  # outside the labels there are only the grammar's own words
def _noticeable(word: str) -> str:
    start = _NOTICEABLE.search(word.lower())
    return start[0] if start else ""


def _request(move: Move, heard: Move, phrasing: Phrasing) -> Utterance:
    expander, rule = phrasing.expander, shopper_rule(move, phrasing.domain.noun)
    variables = phrasing.search(move.constraints, move.topic) if move.constraints else {}
    if move.dropped:
        own = phrasing.own_rule("dropped", move.dropped[0])
        variables["dropped"] = phrasing.slot_name(move.dropped[0], "dropped", expander.say(own, {}) if own else "")
    if move.targets:
        nouns = list(map(phrasing.mention, move.targets, heard.targets))
        variables |= {"thing": joined(nouns), "first": nouns[0], "second": nouns[-1]}
        if rule == "compare" and len(nouns) == 2 and expander.random() < 0.5:
            rule = "compare.apart"
        elif rule == "cart" and len(nouns) == 2 and expander.random() < 0.4:
            rule = "cart.two"
    if rule == "sift":
        variables["meets"] = _meets(variables["thing"], move, phrasing)
    if move.requested:
        rule = _name_slots(move, rule, phrasing, variables)
    opening, words = _opening(move, rule, phrasing), expander.say(rule, variables).lstrip()
    if not opening.endswith((".", "!", "?")) and not words.startswith(("I ", "I'")):
        words = words[:1].lower() + words[1:]
    return phrasing.utterance(heard, rule, f"{opening} {words} {_closing(move, phrasing)}")


def _meets(thing: Noun, move: Move, phrasing: Phrasing) -> str:
    (bound,) = move.constraints
    variables = {"thing": thing, "value": phrasing.value(bound), **phrasing.names(bound.slot)}
    return phrasing.expander.say(phrasing.rule_for("meets", bound.slot), variables)


def _closing(move: Move, phrasing: Phrasing) -> str:
    if move.last_try:
        return phrasing.expander.say("last_try", {})
    if not move.for_whom:
        return ""
    why = phrasing.small_talk("why", move.constraints) or ("reason" if move.reaction is Reaction.ARRIVAL else "")
    return phrasing.expander.say(f"for.{move.for_whom}", {"why": why}) if why else ""


def _opening(move: Move, request: str, phrasing: Phrasing) -> str:
    expander = phrasing.expander
    if move.purpose is Purpose.CORRECTION and move.intent is Intent.ASK_GET:
        return ""
    if move.purpose is Purpose.COMING_BACK and not move.objection and move.reaction not in MOVING_ON:
        return expander.say("lead.coming_back", {})
    if move.objection:
        missed, several = move.objection.missed, len(move.objection.objects) > 1
        rule = objection_rule(missed, phrasing.slots[missed.slot].slot, phrasing.domain.noun)
        plural = several or move.turned_down in phrasing.domain.pairs
        variables = {
            "that": noun_phrase("those" if plural else "that", plural),
            "several": several,
            **phrasing.names(missed.slot),
        }
        objection = expander.say(phrasing.own_rule(rule, missed.slot) or rule, variables)
        return f"{objection} {expander.say(LEADS[move.reaction], {})}" if move.reaction in MOVING_ON else objection
    if (
        move.purpose is Purpose.SPOTTED
        and move.reaction not in (None, *MOVING_ON)
        and expander.random() < SAYS_IT_NOTICED
    ):
        return _lead("lead.spotted", request, expander)
    return _lead(LEADS[move.reaction], request, expander) if move.reaction else ""


def _lead(rule: str, request: str, expander: Expander) -> str:
    suited = f"{rule}.{request.partition('.')[0]}"
    return expander.say(suited if suited in expander.rules else rule, {})


def _name_slots(move: Move, rule: str, phrasing: Phrasing, variables: dict[str, Any]) -> str:
    expander, slots, thing = phrasing.expander, move.requested, variables["thing"]
    words = [phrasing.choose(phrasing.slots[name].words) for name in slots]
    plurals = {
        name: own for name in slots if (own := phrasing.own_rule("names", name)) and expander.random() < OWN_WORDING
    }
    said = {name: expander.say(own, {}) for name, own in plurals.items()}
    aspects = [phrasing.slot_name(name, words=said.get(name, word)) for name, word in zip(slots, words, strict=True)]
    variables["aspects"] = listed(aspects)
    # Only slots with phrases of their own are known to be countable: "prices", but not "memories".
    countable = thing.size > 1 and all(phrasing.own_rule("fact", name) for name in slots)
    countable = countable and not any(" of " in word for word in words)
    words = [regular_plural(word) for word in words] if countable else words
    names = [phrasing.slot_name(name, words=said.get(name, word)) for name, word in zip(slots, words, strict=True)]
    variables["names"] = noun_phrase(listed(names), plural=len(names) > 1 or countable or bool(plurals))

    def cue_for(name: str) -> Any:
        return lambda cue: phrasing.slot_name(name, words=cue)

    variables["cue"] = cue_for(slots[0])
    own = phrasing.own_rule(rule, slots[0])
    # "The prices of these" sounds like a comparison, so a mere question about several is put more directly.
    directly = OWN_WORDING_FOR_SEVERAL if rule == "ask" and thing.size > 1 else OWN_WORDING
    if len(slots) == 1 and own and expander.random() < directly:
        return own
    again = noun_phrase(thing.it, thing.plural, thing.they)
    queries = [phrasing.own_rule("query", name) for name in slots]
    if rule == "ask" and len(slots) == 2 and all(queries) and expander.random() < directly:
        for part, query, name, subject in zip(("first", "then"), queries, slots, (thing, again), strict=True):
            variables[part] = expander.say(query, {"thing": subject, "cue": cue_for(name)})
        return "ask.twice"
    if rule == "ask" and all(phrasing.own_rule("wonder", name) for name in slots) and expander.random() < 0.4:
        subjects = [thing, again, again]
        clauses = [
            expander.say(phrasing.own_rule("wonder", name), {"thing": subject, "cue": cue_for(name)})
            for name, subject in zip(slots, subjects, strict=False)
        ]
        variables["wonders"] = listed(clauses)
        return "ask.wondering"
    if rule in ("ask", "compare") and [one.description.history for one in move.targets] == ["pronoun"]:
        variables["whose"] = phrasing.possessive(thing)
        return f"{rule}.it"
    return f"{rule}.by" if rule.startswith("compare") else rule


def _reply(move: Move, phrasing: Phrasing) -> Utterance:
    expander, rule = phrasing.expander, assistant_rule(move, phrasing.domain.noun)
    variables = phrasing.search(move.constraints) if move.constraints else {}
    if move.intent is Intent.REQUEST_DISAMBIGUATE and not move.targets:
        if move.options:
            variables["options"] = phrasing.mentions(move.options, "option", "or")
        elif move.constraints:
            noun = move.constraints[0]
            pair = noun.value in phrasing.domain.pairs
            variables["noun"] = f"pair of {phrasing.value(noun)}" if pair else phrasing.value(noun)
    elif move.purpose is Purpose.SIFTED:
        variables["thing"] = thing = phrasing.mentions(move.targets) if move.targets else noun_phrase("", plural=True)
        variables["meets"] = _meets(thing, move, phrasing)
    elif move.alternatives:
        values = [phrasing.value(one, plural=one.slot == phrasing.domain.noun) for one in move.alternatives]
        variables |= {
            "any_of": listed(values, "or"),
            "all_of": listed(values),
            "name": phrasing.slot_name(move.requested[0]),
        }
    elif move.purpose is Purpose.NEAREST:
        variables["thing"] = thing = phrasing.mention(move.targets[0])
        if move.facts:
            parts, predicates = _parts(thing, move.facts, phrasing)
            variables["difference"] = f"{thing.they} {parts}" if predicates else parts
    elif move.facts:
        variables["facts"] = _facts(move, phrasing)
    elif move.targets:
        nouns = list(map(phrasing.mention, move.targets))
        variables |= {"thing": joined(nouns), "either": joined(nouns, "or"), "first": nouns[0], "second": nouns[-1]}
        variables["tip"] = phrasing.small_talk("tip", move.constraints) or "praising"
        variables["named"] = move.targets[0].description.history != "pronoun"
        if len(nouns) == 2 and f"{rule}.two" in expander.rules and expander.random() < OWN_WORDING:
            rule += ".two"
    return phrasing.utterance(move, rule, expander.say(rule, variables))


def _facts(move: Move, phrasing: Phrasing) -> str:
    """A clause for each target, and what they come to. A plural target stands for objects that agree on every fact."""
    expander = phrasing.expander
    clauses: list[str] = []
    for target in move.targets:
        own = [Fact(one.slot, one.value, target.objects) for one in move.facts if one.objects == target.objects[:1]]
        wins = [one for one in move.inferences if one.sense != "same" and one.objects == target.objects]
        clauses.append(_clause(phrasing.mention(target), own, wins, not clauses, phrasing))
    facts = ". ".join(clauses)
    if len(clauses) == 1 and not move.inferences:
        return facts
    same = len({(fact.slot, fact.value) for fact in move.facts}) == len({fact.slot for fact in move.facts})
    has_winner = any(one.sense != "same" for one in move.inferences)
    if len(clauses) == 2:
        rule = "facts.same" if same else "facts.apart" if has_winner else "facts.differ"
        facts = expander.say(rule, {"one": clauses[0], "other": clauses[1]})
    ties = [one for one in move.inferences if one.sense == "same"]
    if has_winner:  # then only a tie of numbers is worth saying
        ties = [one for one in ties if phrasing.slots[one.slot].slot.kind == "number"]
    if ties:
        verdict = listed([phrasing.conclusion(one, {}) for one in ties])
        return expander.say("facts.tie", {"facts": facts, "verdict": verdict, "alike": same})
    return facts


def _clause(thing: Noun, facts: list[Fact], wins: Sequence[Inference], is_first: bool, phrasing: Phrasing) -> str:
    """A verdict comes before the first clause's facts, and after the second's, next to the deciding fact."""
    if len(facts) > 1:  # a list has an "and" of its own, so it goes last
        deciding = [win.slot for win in wins]
        facts.sort(key=lambda fact: ((fact.slot in deciding) != is_first, isinstance(fact.value, tuple)))
    parts, predicates = _parts(thing, facts, phrasing)
    variables = {"thing": thing, "parts": parts}
    if wins and predicates:
        verdict = _coordinated([phrasing.conclusion(win, {"thing": thing}) for win in wins], thing)
        place = "only" if len(facts) == 1 else "first" if is_first else "second"
        if len(facts) == 1 and facts[0].value is not None:
            variables["value"] = phrasing.fact(facts[0].slot, facts[0].value, facts[0].objects)
        return phrasing.expander.say(f"clause.winner.{place}", variables | {"verdict": verdict})
    return phrasing.expander.say("clause" if predicates else "clause.entries", variables)


def _parts(thing: Noun, facts: Sequence[Fact], phrasing: Phrasing) -> tuple[str, bool]:
    """The facts as predicates of the thing, and True; or, where a slot has none, as entries of a list."""
    rules = [_fact_rule(fact, phrasing) for fact in facts]
    parts: list[str] = []
    for fact, rule in zip(facts, rules, strict=True):
        variables: dict[str, Any] = {"thing": thing, **phrasing.names(fact.slot)}
        if fact.value is not None:
            variables["value"] = phrasing.fact(fact.slot, fact.value, fact.objects)
        entry = "entry.missing" if fact.value is None else "entry"
        parts.append(
            _predicate(rule, variables, parts, phrasing) if all(rules) else phrasing.expander.say(entry, variables)
        )
    return _coordinated(parts, thing), all(rules)


def _coordinated(predicates: list[str], thing: Noun) -> str:
    """A shared "is" is said once: "is made of oak and priced at $90"."""
    be = f"{thing.be} "
    if len(predicates) > 1 and all(unmarked(predicate).startswith(be) for predicate in predicates):
        return listed([predicates[0], *(predicate.replace(be, "", 1) for predicate in predicates[1:])])
    return listed(predicates)


def _predicate(rule: str, variables: dict[str, Any], before: Sequence[str], phrasing: Phrasing) -> str:
    """With a verb that those before it do not have, if one can be drawn."""
    if not before:
        return phrasing.expander.say(rule, variables)
    verbs = {part.split()[0] for part in before}
    for _ in range(TRIES_AT_STYLE):
        if (words := phrasing.expander.say(rule, variables)).split()[0] not in verbs:
            break
    return words


def _fact_rule(fact: Fact, phrasing: Phrasing) -> str:
    slot = phrasing.slots[fact.slot]
    if slot.visible and fact.value and all(map(slot.is_adjective, word_values(fact.value))):
        return "fact.look"
    return phrasing.rule_for("fact", fact.slot) if fact.value is not None else ""
