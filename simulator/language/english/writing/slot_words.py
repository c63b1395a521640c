"""What wording needs to know of each slot, worked out once for a domain."""

from functools import lru_cache, partial

from ontology.domain import Domain
from ontology.spreadsheets.quantities import known_unit
from simulator.language.english.writing.agreement import with_article
from simulator.perception.sights import is_adjective

SUPPLIES = ("data", "time", "term", "charge", "power")  # "16 GB of memory", but "a width of 2 m"

_remembered = lru_cache(4096)


class SlotWords:
    def __init__(self, domain: Domain, name: str) -> None:
        self.slot = slot = domain.slots[name]
        self.visible, self.is_a_wish, self.words = slot.visible, bool(slot.wishes), slot.words
        self.names = [{"name": word, "a_name": with_article(word)} for word in slot.words]  # as templates' variables
        self.words_for, self.plurals_for = _remembered(slot.words_for), _remembered(slot.plurals_for)
        self.words_after, self.amount = _remembered(slot.words_after), _remembered(slot.amount)
        self.is_adjective = _remembered(partial(is_adjective, slot))
        self.pairs = frozenset(filter(slot.is_pair, slot.values))

        # Opinion, then looks as in mentions, then the rest: "cheap striped blue cotton".
        place = list(domain.slots).index(name)
        self.order_of_grade, self.order = (0, place), (1, -place) if slot.visible else (2, place)

        unit = known_unit(slot.unit)
        kind = "measure" if unit and unit.measure in SUPPLIES else slot.kind
        self.own_rules = _versions(domain, domain.phrases_name(name))
        self.rules = _versions(domain, kind) | self.own_rules  # its own version, or the one for slots of its kind


class DomainWords:
    def __init__(self, domain: Domain) -> None:
        self.noun, self.fixtures = domain.noun, domain.grammar.fixtures
        self.slots = {name: SlotWords(domain, name) for name in domain.slots}
        self.pairs = self.slots[domain.noun].pairs


def _versions(domain: Domain, name: str) -> dict[str, str]:
    """By rule, the version that the grammar has of it under this name."""
    return {rule.removesuffix(f".{name}"): rule for rule in domain.grammar.rules if rule.endswith(f".{name}")}
