"""A working, commented domain folder, drafted from a spreadsheet."""

import json
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ontology.catalog import Item, catalog_csv, inspect_catalog
from ontology.domain import Domain, built_in_domains, load_domain
from ontology.matching import word_values
from ontology.records import InputError, read_toml
from ontology.slots import Slot
from ontology.spreadsheets.cells import Cell
from ontology.spreadsheets.quantities import known_unit
from ontology.spreadsheets.tables import Row, Table, read_table
from scenegen.looks import Looks
from scenetalk.corpus.building.summary import counted
from scenetalk.corpus.files import is_empty
from scenetalk.domains import draft_slots
from scenetalk.domains.draft_looks import AXES, LookDrafter, color_code
from scenetalk.domains.draft_slots import NOUN, Column
from scenetalk.domains.draft_store import Size, draft_store
from scenetalk.domains.vocabulary import TEMPLATES, find_heading, heading_parts, vocabulary

STARTER = TEMPLATES / "catalog.csv"
UNKNOWN_COLOR = "grey"


class Draft(NamedTuple):
    files: dict[str, bytes]  # by path within the folder
    notes: list[str]  # what was made of the spreadsheet, for its owner to confirm


def new_domain(folder: Path, catalog: Path | None, noun: str | None, keep: Sequence[str] = ()) -> list[str]:
    """Writes the folder, whole or not at all, and returns notes on the choices made."""
    if folder.exists() and not (folder.is_dir() and is_empty(folder)):
        raise InputError(f"{folder}: is not empty; name a new folder")
    files, notes = _draft(_domain_name(folder), catalog or STARTER, noun, keep)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        staged = Path(scratch) / "domain"
        for name, data in files.items():
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).write_bytes(data)
        (staged / "stores").mkdir()
        store = draft_store(_sizes(staged, load_domain(staged)))
        (staged / "stores/shop.toml").write_bytes(_render("store.toml", **store))
        folder.mkdir(exist_ok=True)  # it may be the current folder, which cannot be replaced
        for entry in sorted(staged.iterdir()):
            entry.rename(folder / entry.name)
    return notes


def _domain_name(folder: Path) -> str:
    name = re.sub(r"^[^a-z]+", "", "-".join(re.findall(r"[a-z0-9]+", folder.resolve().name.lower())))[:36] or "shop"
    return f"my-{name}" if name in built_in_domains() else name


def _draft(name: str, catalog: Path, noun: str | None, keep: Sequence[str]) -> Draft:
    known = vocabulary()
    expected = [
        *(h for role in known.headings.values() for h in role),
        *(h for s in known.slots.values() for h in s.headings),
    ]
    whole = read_table(catalog, [*expected, *known.words["shown"], *keep, *([noun] if noun else [])])
    kept = [draft_slots.named_heading(whole, heading, "--keep") for heading in keep]
    chosen = draft_slots.named_heading(whole, noun, "--noun") if noun else None
    hidden = [heading for heading in whole.headings if heading in whole.hidden and heading not in (chosen, *kept)]
    table = whole._replace(headings=tuple(heading for heading in whole.headings if heading not in hidden))

    noun_heading = chosen or draft_slots.noun_heading(table)
    rest = [heading for heading in table.headings if heading != noun_heading and draft_slots.filled(table, heading)]
    id_heading = find_heading(rest, known.headings["id"])
    looks = LookDrafter(table, read_toml(TEMPLATES / "own_shapes.toml")["shapes"])
    taken = {
        noun_heading,
        id_heading or "",
        find_heading(rest, known.headings["currency"]) or "",
        *looks.headings.values(),
    }
    spoken = [heading for heading in rest if heading in kept and heading != id_heading]
    columns, left_out = draft_slots.draft_columns(table, taken, spoken)
    left_out |= dict.fromkeys(hidden, "hidden in the workbook")

    nouns = [draft_slots.plain_noun(row.cells.get(noun_heading, "")) for row in table.rows]
    columns = {NOUN: Column(noun_heading, draft_slots.noun_slot(nouns))} | columns
    items = _items(table, columns, id_heading, nouns)
    slots = {name: draft_slots.with_grades(name, column.slot, items) for name, column in columns.items()}
    drawn = [
        item.model_copy(update={"extras": looks.look(row, str(item.attributes[NOUN]))})
        for row, item in zip(table.rows, items.values(), strict=True)
    ]
    drawn, colors, color_notes = _settle_colors(drawn)
    files = {
        "domain.toml": _render("domain.toml", name=name, slots={n: _declared(slot) for n, slot in slots.items()}),
        "catalog.csv": catalog_csv(slots, drawn),
        "shapes.toml": _render("shapes.toml", colors=colors) + (TEMPLATES / "own_shapes.toml").read_bytes(),
        "phrases/shop.toml": _render("phrases.toml"),
    }
    notes = [f'Read the sheet "{table.sheet}", and no other.'] * bool(table.sheet)
    notes += [*_slot_notes(items, columns, left_out), *_look_notes(looks), *color_notes]
    return Draft(files | looks.files, notes)


def _items(table: Table, columns: Mapping[str, Column], id_heading: str | None, nouns: list[str]) -> dict[str, Item]:
    """Reads the chosen columns as any catalog is read, so that a fault names the spreadsheet's own row."""
    headings = {}
    for name, (heading, slot) in columns.items():
        unit = heading_parts(heading)[1] if slot.kind == "number" and slot.unit else ""
        headings[heading] = f"{name} ({unit})" if unit and known_unit(unit) and name != "price" else name
    headings |= {id_heading: "id"} if id_heading else {}
    rows = []
    for row, noun in zip(table.rows, nouns, strict=True):
        cells: dict[str, Cell] = {headings[heading]: cell for heading, cell in row.cells.items() if heading in headings}
        rows.append(Row(row.place, cells | {NOUN: noun} if noun else cells))
    chosen = table._replace(headings=tuple(headings.values()), rows=tuple(rows))
    items, faults = inspect_catalog(chosen, {name: column.slot for name, column in columns.items()}, NOUN)
    if faults:
        raise InputError("\n".join(faults[:10] + [f"... and {len(faults) - 10:,} more"] * (len(faults) > 10)))
    return items


def _settle_colors(items: Sequence[Item]) -> tuple[list[Item], dict[str, str], list[str]]:
    """The items, the colour words that shapes.toml must define, and notes.

    An item is never labelled with a colour it is not drawn in.
    """
    codes = {word: color_code(word) for item in items for word in word_values(item.attributes.get("color"))}
    settled = []
    unknown: dict[str, str] = {}
    for item in items:
        attributes = dict(item.attributes)
        if words := [word for word in word_values(attributes.get("color")) if not codes[word]]:
            unknown |= {word: unknown.get(word, item.id) for word in words}
            attributes["color"] = (UNKNOWN_COLOR,) if "shape" in item.extras and "photo" not in item.extras else ()
        settled.append(item.model_copy(update={"attributes": attributes}))
    listed = ", ".join(f"{word} ({item_id})" for word, item_id in sorted(unknown.items())[:12])
    note = (
        f"Unknown colours: {listed}. Their items are drawn and called {UNKNOWN_COLOR}, or keep their photo. "
        "Give the words values in shapes.toml, and write them back into catalog.csv."
    )
    undefined = {word: code for word, code in sorted(codes.items()) if code and code != word}
    return settled, undefined, [note] if unknown else []


def _declared(slot: Slot) -> dict[str, Any]:
    return slot.model_dump(exclude_defaults=True)


def _sizes(folder: Path, domain: Domain) -> dict[str, list[Size | None]]:
    looks = Looks(folder, domain)
    sizes: dict[str, list[Size | None]] = {}
    for item in domain.items.values():
        size: Size | None = None
        if all(axis in item.extras for axis in AXES):  # which spares building its model
            width, height, depth = (float(item.extras[axis].removesuffix(" cm")) / 100 for axis in AXES)
            size = width, height, depth
        elif "standing" in looks.poses(item.id):
            size = looks.size(item.id, "standing")
        sizes.setdefault(str(item.attributes[NOUN]), []).append(size)
    return sizes


def _slot_notes(items: Mapping[str, Item], columns: Mapping[str, Column], left_out: Mapping[str, str]) -> Iterator[str]:
    nouns = sorted({str(item.attributes[NOUN]) for item in items.values()})
    listed = ", ".join(nouns[:12]) + ", ..." * (len(nouns) > 12)
    yield f"{counted(len(items), 'item')} of {counted(len(nouns), 'type')}: {listed}"
    for name, (heading, slot) in columns.items():
        traits = [f"{slot.kind} in {slot.unit}" if slot.unit else slot.kind, *["visible"] * slot.visible]
        yield f'  slot {name} ({", ".join(traits)}) from "{heading}"'
    for heading, reason in left_out.items():
        yield f'  left out "{heading}": {reason}'
    if left_out:
        yield "What is left out is not in the folder. To speak of such a column, draft again with --keep COLUMN."


def _look_notes(looks: LookDrafter) -> Iterator[str]:
    enlarged = looks.counts.pop("enlarged")
    yield "Looks: " + ", ".join(f"{count:,} from {source}" for source, count in looks.counts.items()) + "."
    if looks.counts["a plain solid"]:
        yield "A plain solid does not show what an item is; give such items a photo, a model or a shape of their own."
    if enlarged:
        yield f"{counted(enlarged, 'item')} drawn larger than life, to be seen across a room."
    if looks.unusable:
        yield f"{counted(len(looks.unusable), 'file')} could not be used; the first is in {looks.unusable[0]}."
    yield from looks.notes


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(key)} = {_toml(inner)}" for key, inner in value.items())
        return f"{{ {pairs} }}" if value else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _render(template: str, **variables: Any) -> bytes:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {"toml": _toml, "key": _key}
    return environment.get_template(f"{template}.jinja").render(variables).encode()
