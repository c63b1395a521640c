"""An .xlsx workbook reads as the table that it shows. Another library than the reader's writes these."""

import datetime
import zipfile

import pytest
import xlsxwriter

from ontology.catalog import read_catalog
from ontology.domain import load_domain
from ontology.records import InputError
from ontology.slots import Slot
from ontology.spreadsheets import workbooks
from ontology.spreadsheets.tables import read_table

SLOTS = {
    "type": Slot(kind="category", words=("type",), visible=True),
    "size": Slot(kind="category", words=("size",)),
    "price": Slot(kind="number", words=("price",), unit="€"),
}
HEADER = ["id", "type", "size", "price"]


def write_workbook(path, sheets, **options):
    """A cell is a value, or a value and its number format."""
    with xlsxwriter.Workbook(path, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            if name.startswith("Hidden"):
                sheet.hide()
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    value, code = cell if isinstance(cell, tuple) else (cell, "General")
                    sheet.write(row, column, value, book.add_format({"num_format": code}))
    return path


def edited(path, part, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts[part]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data.replace(old, new, 1) if name == part else data)
    return path


@pytest.fixture
def one_row(tmp_path):
    def write(**cells):
        row = {"id": "a", "type": "mug", "size": "S", "price": 1} | cells
        return write_workbook(tmp_path / "a.xlsx", {"Stock": [HEADER, list(row.values())]})

    return write


@pytest.mark.parametrize("inline_strings", [False, True])
def test_the_table_is_found_among_sheets_and_below_a_title(tmp_path, inline_strings):
    rows = [["Stock list", 2026], [], [None, *HEADER], [None, 7, "mug", "Łódź\r\nXL", 1.299, None, "aside"]]
    sheets = {"Read me": [["Ask about the price"], ["or type"]], "Hidden": [HEADER, HEADER[::-1]], "Stock": rows}
    path = write_workbook(tmp_path / "a.xlsx", sheets, constant_memory=inline_strings)
    assert read_catalog(path, SLOTS)["7"].attributes == {"type": "mug", "size": "Łódź XL", "price": 1.299}
    assert read_table(path, HEADER).rows[0].place == "row 4"


def test_two_sheets_that_fit_alike_are_refused(tmp_path):
    rows = [HEADER, ["a", "mug", "S", 1]]
    with pytest.raises(InputError, match='sheets "2025", "2026" could each be the table; hide all but one'):
        read_catalog(write_workbook(tmp_path / "a.xlsx", {"2025": rows, "2026": rows}), SLOTS)


@pytest.mark.parametrize(
    ("cell", "text"),
    [((12, "0000"), "0012"), (5012300000017, "5012300000017"), ((0.07, "0%"), "7%"), (0.1 + 0.2, "0.3"), (0, "0"),
     ((40, '0 "cm"'), "40 cm"), ((12, '"No. "000'), "No. 012"), (True, "yes"), ((4.5, "0"), "4.5")],
)  # fmt: skip
def test_a_number_reads_as_it_shows(one_row, cell, text):
    assert read_catalog(one_row(size=cell), SLOTS)["a"].attributes["size"] == text


@pytest.mark.parametrize(
    "code",
    [
        "0.00",
        '#,##0.00\\ "€"',
        "[$€-407]#,##0.00;[Red]-#,##0.00",
        '_-* #,##0.00\\ [$EUR]_-;\\-* #,##0.00_-;_-* "-"??_-;_-@_-',
    ],
)
def test_a_price_is_rounded_as_it_shows(one_row, code):
    assert read_catalog(one_row(price=(1216.8373, code)), SLOTS)["a"].attributes["price"] == 1216.84


def test_a_draft_takes_the_currency_and_unit_of_a_format(run, tmp_path):
    rows = [["Type", "Price", "Weight"], ["mug", (12.5, "[$CHF-807]\\ #,##0.00"), (0.125, '0.000" kg"')]]
    run("domain", "new", tmp_path / "shop", "--catalog", write_workbook(tmp_path / "a.xlsx", {"Stock": rows}))
    domain = load_domain(tmp_path / "shop")
    assert [slot.unit for slot in domain.slots.values()] == ["", "CHF", "kg"]
    assert domain.items["mug-001"].attributes == {"type": "mug", "price": 12.5, "weight": 0.125}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"size": (datetime.date(2026, 4, 3), "d-mmm")}, 'size: "2026-04-03" is a date'),
        ({"price": (datetime.date(2026, 5, 4), "dd. mmm")}, 'price: "2026-05-04" is a date'),
        ({"size": (datetime.time(1, 18), "h:mm")}, 'size: "01:18:00" is a date or time'),
        ({"size": (1.5, "[h]:mm:ss")}, 'size: "36:00:00" is a date or time'),
        ({"price": (12, "$0.00")}, r'has "\$", which does not convert to €'),
        ({"price": "=2*3"}, "price: .* is a formula with no result yet"),
    ],
)
def test_a_doubtful_cell_is_refused(one_row, cells, message):
    with pytest.raises(InputError, match=f"row 2: .*{message}"):
        read_catalog(one_row(**cells), SLOTS)


def test_a_formula_gives_the_result_that_a_spreadsheet_stored(one_row):
    path = edited(one_row(price="=2*3"), "xl/workbook.xml", b' fullCalcOnLoad="1"', b"")
    edited(path, "xl/worksheets/sheet1.xml", b"</f><v>0</v>", b"</f><v>6</v>")
    edited(path, "xl/worksheets/sheet1.xml", b'ref="A1:D2"', b'ref="A1"')
    assert read_catalog(path, SLOTS)["a"].attributes["price"] == 6


@pytest.mark.parametrize(
    ("part", "old", "new", "message"),
    [
        ("styles", b"<fonts", b" " * 3_000_000 + b"<fonts", "limit of 100 times its size"),
        ("worksheets/sheet1", b'<row r="2"', b'<row r="999999999999"', "limit of .* cells"),
        ("workbook", b"<sheets>", b"<sheets>" + b"<sheet/>" * 200, "limit of 200 sheets"),
        ("sharedStrings", b"<sst", b'<!DOCTYPE sst [<!ENTITY a "a">]><sst', "not a readable .xlsx"),
        ("worksheets/sheet1", b"</sheetData>", b"", "not a readable .xlsx"),
        ("worksheets/sheet1", b"<v>4</v>", b"<v>99</v>", "not a readable .xlsx"),
    ],
    ids=range(6),
)
def test_a_damaged_or_swollen_workbook_is_refused(one_row, monkeypatch, part, old, new, message):
    monkeypatch.setattr(workbooks, "MAX_CELLS", 1000)
    with pytest.raises(InputError, match=message):
        read_catalog(edited(one_row(), f"xl/{part}.xml", old, new), SLOTS)


def test_one_long_text_in_many_cells_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_CHARACTERS", 100_000)
    with pytest.raises(InputError, match="limit of 100,000 characters"):
        read_catalog(write_workbook(tmp_path / "a.xlsx", {"Stock": [HEADER, *[["x" * 30_000]] * 4]}), SLOTS)
