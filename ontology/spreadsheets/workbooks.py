"""The visible sheets of an .xlsx workbook, with each cell as its spreadsheet shows it."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring, iterparse
from ftfy import fix_encoding
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from ontology.records import InputError
from ontology.spreadsheets.cells import UNCALCULATED, Cell, Figure, tidy

MAX_UNPACKED_BYTES = 100_000_000
MAX_PACKING = 100  # times smaller than its contents; spreadsheets reach about 20
ANY_PACKING_BYTES = 2_000_000
MAX_SHEETS = 200
MAX_CELLS = 6_000_000  # blank ones too
MAX_CHARACTERS = 40_000_000  # one stored text can fill any number of cells

_LEAST_ROW = 5  # cells that any row counts as, so that the limit ends soon after a sheet's last possible row
_EXCEL_DIGITS = Context(prec=15, rounding=ROUND_HALF_UP)
# A number format's pieces: quoted text, an escaped character, a currency, what shows nothing, and any one character.
_FORMAT_PIECE = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|[_*].|\[[^\]]*\]|(General|[Ee][-+]|.)')


class Workbook:
    def __init__(self, path: Path, data: bytes) -> None:
        self._path = path
        self._cells = self._characters = 0
        with self.reading():
            archive = ZipFile(io.BytesIO(data))
            unpacked = sum(part.file_size for part in archive.infolist())
            self._limit(unpacked, MAX_UNPACKED_BYTES, f"{MAX_UNPACKED_BYTES // 10**6} MB when unpacked")
            for part in archive.infolist():
                most = max(MAX_PACKING * part.compress_size, ANY_PACKING_BYTES)
                self._limit(part.file_size, most, f"{MAX_PACKING} times its size")
            index = fromstring(archive.read(_index_name(archive)))
            self._limit(len(index.findall("{*}sheets/*")), MAX_SHEETS, f"{MAX_SHEETS} sheets")
            # A program that writes formulas stores nothing or zero as their results, and sets this flag.
            calculated = all(each.get("fullCalcOnLoad") not in ("1", "true") for each in index.findall("{*}calcPr"))
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=calculated, keep_links=False)
        self.sheets = [Sheet(self, sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore"):  # about charts, styles and the like
                yield
        except InputError:
            raise
        except Exception as error:  # openpyxl lets through whatever a damaged part causes
            raise InputError(
                f'{self._path}: is not a readable .xlsx workbook; save it as "Excel Workbook (.xlsx)" or "CSV UTF-8"'
            ) from error

    def count(self, cells: int, characters: int) -> None:
        self._cells += cells
        self._characters += characters
        self._limit(self._cells, MAX_CELLS, f"{MAX_CELLS:,} cells")
        self._limit(self._characters, MAX_CHARACTERS, f"{MAX_CHARACTERS:,} characters")

    def _limit(self, amount: int, most: int, limit: str) -> None:
        if amount > most:
            raise InputError(f"{self._path}: holds more than the limit of {limit}; copy the table into a new workbook")


def _index_name(archive: ZipFile) -> str:
    """Of the part that lists the sheets."""
    parts = fromstring(archive.read("[Content_Types].xml")).findall("{*}Override")
    names = (part.attrib["PartName"].lstrip("/") for part in parts if part.attrib["ContentType"].endswith("main+xml"))
    return next(names, "xl/workbook.xml")


class Sheet:
    """Read it within its workbook's `reading()`."""

    def __init__(self, workbook: Workbook, sheet: Any) -> None:
        self.name: str = tidy(sheet.title)
        self._workbook, self._sheet = workbook, sheet
        sheet.reset_dimensions()  # some programs state them wrongly

    def rows(self) -> Iterator[tuple[int, list[Cell]]]:
        """Those that hold anything, with their numbers."""
        for number, row in enumerate(self._sheet.iter_rows(), 1):
            texts = [value for cell in row if isinstance(value := cell.value, str)]
            self._workbook.count(max(len(row), _LEAST_ROW), sum(map(len, texts)))
            cells = [_shown(cell) for cell in row]
            if cells.count("") < len(cells):
                yield number, cells

    def hidden_columns(self) -> list[range]:
        """Counted from 1. openpyxl tells them only after loading a whole workbook, which no limit could stop."""
        hidden = []
        with self._sheet._get_source() as source:
            for _, element in iterparse(source, events=("start",)):
                if element.tag.endswith("}sheetData"):
                    break
                if element.tag.endswith("}col") and element.get("hidden") in ("1", "true"):
                    hidden.append(range(int(element.attrib["min"]), int(element.attrib["max"]) + 1))
        return hidden


def _shown(cell: Any) -> Cell:
    match cell.value:
        case None:
            return ""
        case _ if cell.data_type == "f":
            return UNCALCULATED
        case bool(truth):
            return "yes" if truth else "no"
        case int(number) | float(number):
            return _figure(number, _number_format(cell.number_format or ""))
        case datetime() as moment:
            return moment.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case time() as clock:
            return clock.isoformat("seconds")
        case timedelta() as span:
            minutes, seconds = divmod(round(span.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02d}:{seconds:02d}"
        case text:
            return _text(str(text))


@lru_cache(4096)
def _text(stored: str) -> str:
    text = unescape(stored)
    return tidy(text if text.isascii() else fix_encoding(text))


class _NumberFormat(NamedTuple):
    before: str
    after: str
    digits: int  # at least, before the point
    decimals: int
    percent: bool


@lru_cache(1024)
def _number_format(code: str) -> _NumberFormat:
    """Of its first section, which is for positive numbers."""
    before = after = pattern = ""
    for quoted, escaped, currency, plain in _FORMAT_PIECE.findall(code[:255]):
        if plain == ";":
            break
        if plain and (plain in "0#?.,/@" or len(plain) > 1):
            pattern += plain
        elif pattern:
            after += quoted + escaped + currency + plain
        else:
            before += quoted + escaped + currency + plain
    whole, _, fraction = pattern.partition(".")
    decimals = 0 if "E" in fraction.upper() else sum(map(fraction.count, "0#?"))
    percent = "%" in re.sub(r'"[^"]*"|\\.', "", code)
    return _NumberFormat(before, after, whole.count("0"), decimals, percent)


def _figure(stored: float, form: _NumberFormat) -> Decimal | Figure:
    number = _EXCEL_DIGITS.create_decimal(repr(stored * 100 if form.percent else stored))
    # A price that a formula gives has more decimals than it shows. With under two, a format hides what was typed.
    if form.decimals >= 2 and number.adjusted() + form.decimals < _EXCEL_DIGITS.prec:
        number = number.quantize(Decimal(10) ** -form.decimals, ROUND_HALF_UP) or number
    digits = f"{number.normalize(_EXCEL_DIGITS):f}"
    unit = tidy(f"{form.before} {form.after}".strip(" -\u2013\u2014:()"))
    if not unit and len(digits) >= form.digits:
        return Decimal(digits)
    return Figure(Decimal(digits), unit, tidy(form.before + digits.zfill(form.digits) + form.after))
