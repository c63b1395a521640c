"""A domain's items and slot values, spelled as SIMMC's files spell them."""

from collections.abc import Iterable
from typing import Any

from ontology.catalog import Item
from ontology.domain import Domain
from scenetalk.formats.frames import Condition, by_slot, condition_text
from scenetalk.formats.simmc.catalog import Entry, original_entry


class SimmcCatalog:
    """Imported items get their own entries back, and dialogs about them use those entries' spellings."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self.prefabs: dict[str, str] = {}
        self.entries: dict[str, Entry] = {}
        self._spellings: dict[tuple[str, str | float], Any] = {}
        prefix = f"{domain.name}/"
        for item in domain.items.values():
            original = original_entry(item)
            # SIMMC's loaders merge all catalogs into one table, so our ids need their domain.
            self.prefabs[item.id] = item.id if original or item.id.startswith(prefix) else prefix + item.id
            self.entries[item.id] = entry = original or self._entry(item)
            for slot, value in item.attributes.items():
                if not isinstance(value, tuple):
                    self._spellings.setdefault((slot, value), entry[slot])

    def by_prefab(self) -> dict[str, Entry]:
        return {self.prefabs[item]: entry for item, entry in self.entries.items()}

    def slot_values(self, conditions: Iterable[Condition]) -> dict[str, Any]:
        return {slot: self._value(slot, group) for slot, group in by_slot(conditions).items()}

    def _value(self, slot: str, conditions: list[Condition]) -> Any:
        texts = [condition_text(condition) for condition in conditions]
        if self._is_json_list(slot):
            return texts
        if len(conditions) == 1 and conditions[0].operator == "is" and not isinstance(conditions[0].value, tuple):
            return self._spellings.get((slot, conditions[0].value), conditions[0].value)
        return (" and " if self._domain.slots[slot].kind == "number" else ", ").join(texts)

    def _entry(self, item: Item) -> Entry:
        entry: Entry = {}
        for slot in (name for name, own in self._domain.slots.items() if not own.wishes):
            value = item.attributes.get(slot, ())
            if isinstance(value, tuple):
                entry[slot] = list(value) if self._is_json_list(slot) else ", ".join(value)
            else:
                entry[slot] = value
        return entry

    def _is_json_list(self, slot: str) -> bool:
        """SIMMC joins what can be seen into one string, and keeps other lists as lists."""
        return self._domain.slots[slot].kind == "list" and not self._domain.slots[slot].visible
