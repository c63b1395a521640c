"""A look for every row of a spreadsheet: its model, a built-in shape, its photo, or else a plain solid."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from statistics import median
from urllib.parse import unquote

from PIL import Image, ImageOps

from ontology.catalog import is_missing, value_key
from ontology.records import InputError
from ontology.spreadsheets.cells import Cell, cell_text
from ontology.spreadsheets.quantities import NumberColumn, decimal_marks, known_unit, parse_amount
from ontology.spreadsheets.tables import Row, Table, split_heading
from scenegen.looks import LONGEST, SHAPES, check_gltf, file_inside, parse_color, solids
from scenetalk.domains.draft_slots import filled
from scenetalk.domains.vocabulary import find_heading, heading_parts, vocabulary

AXES = ("width", "height", "depth")
PHOTO_PIXELS = 768
SMALLEST = 0.18  # metres; a product with no side this long is lost in a view of a room
THINNEST = 0.005
BULKY = 0.6  # most things this large are more like a box than like a ball
# Types with nothing to go by take these in turn, so that they at least differ.
PLAIN_SOLIDS = tuple(
    (form, size)
    for size in ((0.24, 0.24, 0.2), (0.14, 0.32, 0.14), (0.34, 0.16, 0.22))
    for form in ("box", "cylinder", "cone", "sphere")
)
_TIMES = re.compile(r" ?[x\u00d7*] ?", re.IGNORECASE)
Size = dict[str, float]  # metres by axis


class LookDrafter:
    """Collects the files to copy, and counts of what it did, as it goes through the rows."""

    def __init__(self, table: Table, shapes: Mapping[str, str]) -> None:
        self.files: dict[str, bytes] = {}
        self.counts = Counter[str]()
        self.notes: list[str] = []
        self.unusable: list[str] = []
        self._table = table
        self._shapes = {value_key(name): name for name in (*SHAPES, *shapes)}
        self._plain: dict[str, int] = {}
        self._photos: dict[Path, tuple[str, float]] = {}
        used = [heading for heading in table.headings if filled(table, heading)]
        roles = ("photo", "model", "shape", *AXES, "length", "dimensions")
        found = {role: find_heading(used, vocabulary().headings[role]) for role in roles}
        found["dimensions"] = found["dimensions"] or next((h for h in used if h.lower().startswith("dimensions")), None)
        self.headings = {role: heading for role, heading in found.items() if heading and self._suits(role, heading)}
        self._numbers = self._measurements()

    def _suits(self, role: str, heading: str) -> bool:
        """A column called 'model', 'shape' or 'size' may mean something else."""
        texts = [cell_text(cell) for cell in filled(self._table, heading)]
        if role == "model":
            return any(text.lower().endswith((".glb", ".gltf")) for text in texts)
        if role == "shape":
            return all(value_key(text) in self._shapes for text in texts)
        if role == "dimensions":
            return 2 * sum(bool(re.search(r"\d.{0,4}[x\u00d7*] ?\D?\d", text, re.I)) for text in texts) > len(texts)
        return role == "photo" or 2 * sum(bool(parse_amount(text)) for text in texts) > len(texts)

    def _lengths(self, row: Row) -> Iterator[tuple[str, str, Cell]]:
        """The role, heading and cell of each length that the row gives."""
        for role in (*AXES, "length"):
            if (cell := self._cell(row, role)) is not None:
                yield role, self.headings[role], cell
        if (cell := self._cell(row, "dimensions")) is not None:
            heading = self.headings["dimensions"]
            parts = _TIMES.split(cell_text(cell))
            last = parse_amount(parts[-1])
            order = re.search(r"([lwhd]) ?[x\u00d7] ?([lwhd]) ?[x\u00d7] ?([lwhd])", heading.lower())
            roles = {role[0]: role for role in (*AXES, "length")}
            for letter, part in zip(order.groups() if order else "whd", parts, strict=False):
                amount = parse_amount(part)
                yield roles[letter], heading, f"{part} {last.unit}" if last and amount and not amount.unit else part

    def _measurements(self) -> dict[str, NumberColumn]:
        cells: dict[str, list[Cell]] = {}
        for row in self._table.rows:
            for _, heading, cell in self._lengths(row):
                cells.setdefault(heading, []).append(cell)
        every = [cell for column in cells.values() for cell in column]
        bare = [min(a.readings.values()) for a in map(parse_amount, every) if a and not a.unit]
        typical = median(bare) if bare else 0
        likely = "mm" if typical > 250 else "cm" if typical > 2.5 else "m"
        columns = {}
        for heading, column in cells.items():
            said = (heading_parts(heading)[1], *re.findall(r"\b(?:mm|cm|inches)\b", heading.lower()))
            amounts = list(filter(None, map(parse_amount, column)))
            unit = next((unit for unit in said if unit and known_unit(unit)), "")
            if not unit and any(not amount.unit for amount in amounts):
                self.notes.append(f'"{heading}" names no unit, so it is read as {likely}.')
            marks = decimal_marks(column), decimal_marks(every)
            columns[heading] = NumberColumn("m", unit or likely, *marks, self._table.comma_separated)
        heading = self.headings.get("dimensions", "")
        if heading and not re.search(r"[lwhd] ?[x\u00d7] ?[lwhd]", heading.lower()):
            name = split_heading(heading)[0]
            self.notes.append(f'"{heading}" is read as width x height x depth; else call it "{name} L x W x H".')
        return columns

    def _cell(self, row: Row, role: str) -> Cell | None:
        cell = row.cells.get(self.headings.get(role, ""))
        return None if cell is None or is_missing(cell) else cell

    def _size(self, row: Row) -> Size:
        size: Size = {}
        for role, heading, cell in self._lengths(row):
            try:
                metres = self._numbers[heading].read(cell)
                if not 0 <= metres <= LONGEST:
                    raise ValueError(f"is {metres:g} m, and the limit is {LONGEST:g} m; give its unit")
            except ValueError as error:
                raise InputError(
                    f"{self._table.path}: {row.place}: {heading}: {cell_text(cell)[:40]!r} {error}"
                ) from error
            if metres:
                size.setdefault(role, metres)
        if length := size.pop("length", None):
            # Of length and width, the length is the side that faces the shopper.
            size = {"depth": size["width"]} | size | {"width": length} if "width" in size else size | {"width": length}
        return size

    def look(self, row: Row, noun: str) -> dict[str, str]:
        """The row's look columns."""
        size = self._size(row)
        named = self._cell(row, "shape")
        shape = self._shapes.get(value_key(cell_text(named or noun))) or self._shapes.get(value_key(noun.split()[-1]))
        if model := self._model(row):
            return self._done("a glTF model", {"model": model}, size)
        if shape and shape not in solids.SHAPES:
            stands = shape not in SHAPES or "standing" in SHAPES[shape].poses
            return self._done("a ready-made shape", {"shape": shape}, size if stands else {})
        if photo := self._photo(row):
            name, aspect = photo
            usual = (0.3 * min(aspect, 1), 0.3 / max(aspect, 1), 0.08)
            carrier = shape if shape in ("panel", "cylinder") else "box"
            return self._done("a photo", {"photo": name, "shape": carrier}, _completed(size, usual))
        form, usual = PLAIN_SOLIDS[self._plain.setdefault(noun, len(self._plain)) % len(PLAIN_SOLIDS)]
        form = shape or ("box" if max(size.values(), default=0) > BULKY else form)
        return self._done("a plain solid", {"shape": form}, _completed(size, usual))

    def _done(self, source: str, cells: dict[str, str], size: Size) -> dict[str, str]:
        self.counts[source] += 1
        front = [size[axis] for axis in AXES[:2] if axis in size]
        growth = min(max(SMALLEST / max(front), 1), LONGEST / max(size.values())) if front else 1
        self.counts["enlarged"] += growth > 1
        return cells | {axis: f"{max(metres * growth, THINNEST) * 100:.4g} cm" for axis, metres in size.items()}

    def _find(self, row: Row, role: str) -> Path | None:
        """The file, under the catalog's folder. Of a web address or another computer's path only the name counts."""
        cell = self._cell(row, role)
        if cell is None:
            return None
        text = cell[0] if isinstance(cell, tuple) else re.split(r", |[;|]", cell_text(cell))[0]
        name = PureWindowsPath(unquote(text.partition("?")[0])).name
        folder = self._table.path.parent
        for attempt in (
            text,
            name,
            *(f"{inner}/{name}" for inner in ("images", "photos", "pictures", "img", "models")),
        ):
            with suppress(InputError):
                return file_inside(folder, attempt)
        self.unusable.append(f"{row.place}: {name[:60]!r} is not in the catalog's folder")
        return None

    def _model(self, row: Row) -> str | None:
        if not (path := self._find(row, "model")):
            return None
        folder = self._table.path.parent.resolve()
        try:
            companions = [file_inside(folder, unquote(uri), path.parent) for uri in check_gltf(path, folder)]
        except InputError as error:
            self.unusable.append(f"{row.place}: {error}")
            return None
        names = {
            file: f"models/{file.relative_to(folder).as_posix().removeprefix('models/')}"
            for file in (path, *companions)
        }
        self.files |= {name: file.read_bytes() for file, name in names.items()}
        return names[path]

    def _photo(self, row: Row) -> tuple[str, float] | None:
        """The copy's name and its width over its height. It is small, and has none of the camera's metadata."""
        path = self._find(row, "photo")
        if path and path not in self._photos:
            try:
                with Image.open(path, formats=("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")) as original:
                    original.thumbnail((PHOTO_PIXELS, PHOTO_PIXELS))
                    picture = ImageOps.exif_transpose(original).convert("RGBA")
            except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
                self.unusable.append(f"{row.place}: {path.name} is not a readable picture")
                return None
            name = f"photos/{len(self._photos) + 1:03d}-{re.sub(r'[^A-Za-z0-9]+', '-', path.stem)[:40]}.webp"
            Image.frombytes("RGBA", picture.size, picture.tobytes()).save(buffer := io.BytesIO(), "WEBP", quality=90)
            self.files[name] = buffer.getvalue()
            self._photos[path] = name, picture.width / picture.height
        return self._photos[path] if path else None


def _completed(size: Size, usual: tuple[float, float, float]) -> Size:
    """Missing sides keep the usual proportions."""
    sides = dict(zip(AXES, usual, strict=True))
    scale = min((metres / sides[axis] for axis, metres in size.items()), default=1)
    return {axis: size.get(axis) or min(side * scale, LONGEST) for axis, side in sides.items()}


def color_code(word: str) -> str | None:
    """What to draw a colour word as: itself, the colour in it ('space grey'), or a trade name's value."""
    words = word.replace("-", " ").split()
    for name in (word, *reversed(words)):
        with suppress(InputError):
            parse_color(name)
            return name
        if name in vocabulary().colors:
            return vocabulary().colors[name]
    return None
