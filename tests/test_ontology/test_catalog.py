import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontology.catalog import Item, catalog_csv, read_catalog
from ontology.domain import load_domain
from ontology.records import InputError
from ontology.slots import Slot, Term
from ontology.spreadsheets import tables
from ontology.spreadsheets.quantities import NumberColumn

SLOTS = {
    "type": Slot(
        kind="category",
        words=("type",),
        visible=True,
        values={"laptop": Term(words=("laptop", "notebook")), "TV": Term()},
    ),
    "color": Slot(kind="list", words=("color", "colour"), visible=True),
    "brand": Slot(kind="category", words=("brand",)),
    "price": Slot(kind="number", words=("price",), unit="$"),
    "storageSpace": Slot(kind="number", words=("storage",), unit="GB"),
}
CLEAN = """id,type,color,brand,price,storageSpace,width
a1,laptop,"silver, black",Névra,1299.5,1000,0.35
a2,TV,dark blue,Névra,849,,1.2
"""
EXPECTED = {
    "a1": Item(
        id="a1",
        attributes={
            "type": "laptop",
            "color": ("silver", "black"),
            "brand": "Névra",
            "price": 1299.5,
            "storageSpace": 1000.0,
        },
        extras={"width": "0.35"},
    ),
    "a2": Item(
        id="a2",
        attributes={"type": "TV", "color": ("dark blue",), "brand": "Névra", "price": 849.0},
        extras={"width": "1.2"},
    ),
}
ENTRIES = [{"id": item.id, **item.attributes, "width": float(item.extras["width"])} for item in EXPECTED.values()]
GERMAN = """id;type;color;brand;price;storageSpace;width
a1;laptop;silver, black;Névra;1.299,50;1.000;0,35
a2;TV;dark blue;Névra;849;;1,2
"""
TYPED = """SKU , TYPE,Colour,Brand,Price ($),Storage space (TB),Width
a1, Notebook ,Silver/BLACK,NÉVRA,"$1,299.50",1,0.35
a2,tv,Dark  Blue.,Névra,849 USD,n/a,1.2
"""


@pytest.fixture
def read(tmp_path):
    def read_text(content, name="catalog.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_catalog(tmp_path / name, SLOTS, "type")

    return read_text


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        TYPED,
        GERMAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        GERMAN.replace("\n", "\r\n"),
        GERMAN.replace(";", "\t").encode("utf-16"),
        "sep=;\n" + GERMAN,
        CLEAN + "Total,,,,2148.5,1000,\n",
        CLEAN.replace("\na1", "\n,,-,,$,(TB),\na1").replace("1000", "1"),
        f"```csv\n{CLEAN}```\n",
        "Stock list, spring, all shops, by type\n\n" + GERMAN,
        "Stock list,,,,,,\n,,,,,,\n" + CLEAN.replace("\na2", "\n\n,,,,,,\na2"),
        "".join(f",{line},,\n" for line in CLEAN.splitlines()),
        CLEAN.replace("\na2", "\n" + CLEAN.splitlines()[0] + "\na2"),
        CLEAN.replace("1000", "1 TB").replace("Névra,849", "Ne\u0301vra\u200b,849\u00a0"),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(read, content):
    assert read(content) == EXPECTED


@pytest.mark.parametrize(
    "document",
    [
        ENTRIES,
        {entry["id"]: {key: value for key, value in entry.items() if key != "id"} for entry in ENTRIES},
        {"shop": "Ours", "links": [{"rel": "self"}], "data": {"products": ENTRIES}},
        {"meta": {"count": 2}, "items": {entry["id"]: entry for entry in ENTRIES}},
        [ENTRIES[0] | {"price": "$1,299.50"}, {key.upper(): value for key, value in ENTRIES[1].items()}],
    ],
)
def test_json_may_be_a_list_a_map_or_wrapped(read, document):
    assert read(json.dumps(document), "catalog.json") == EXPECTED


def test_json_lines(read):
    assert read("".join(json.dumps(entry) + "\n" for entry in ENTRIES), "catalog.jsonl") == EXPECTED


def test_without_an_id_column_items_are_numbered_within_their_type(read):
    rows = "type,color,brand,price,storage\nlaptop,,,1,\ntv,,,2,\nlaptop,,,3,\n"
    assert list(read(rows)) == ["laptop-001", "TV-001", "laptop-002"]


def test_a_measurement_keeps_the_unit_of_its_heading(read):
    assert read(GERMAN.replace("width", "Width (cm)"))["a2"].extras == {"width": "1.2 cm"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("a2", "A1"), 'row 3: the id "A1" is also that of row 2'),
        (CLEAN.replace("a2", ""), 'row 3: "id" is empty'),
        ("Title\n\n" + CLEAN.replace("TV", "n/a"), 'row 5: "type" is empty'),
        (CLEAN.replace("849", "849 €"), 'row 3: price: "849 €" has "€", which does not convert to \\$'),
        (CLEAN.replace("849", "800-900"), "row 3: price"),
        (CLEAN.replace("849", "1.2k"), "row 3: price"),
        (CLEAN.replace("849", "inf"), "row 3: price.*not a number"),
        (CLEAN.replace("1000", "3 kg"), "row 2: storageSpace.*does not convert to GB"),
        (CLEAN.replace("849", "1,849.00"), "row 3: has more cells than the header"),
        (CLEAN.replace("849,,1.2", "1,849.00,,") + "a3,TV,,,1,,\n", "row 3: has more cells than the header"),
        (GERMAN.replace("1.299,50", "12"), 'row 2: storageSpace: "1.000" could mean 1000 or 1.000'),
        (CLEAN.replace("dark blue", "dark\ue000blue"), "row 3: color.*U\\+E000"),
        (CLEAN.replace("Névra,849", "\x1b[1m,849"), "row 3: brand.*U\\+001B"),
        (CLEAN.replace("Névra,849", "#REF!,849"), "row 3: brand.*formula"),
        (CLEAN.replace("Névra,849", "x" * 81 + ",849"), "row 3: brand.*limit of 80"),
        (CLEAN.replace("dark blue", '"dark blue'), "row 3: a quoted cell"),
        (CLEAN.replace("brand", "maker"), 'no column for the slot "brand"'),
        (CLEAN.replace("width", "Price"), 'two columns are called "price"'),
        (CLEAN.splitlines()[0], "has no items"),
        ("", "has no items"),
        (b"PK\x03\x04rest", "not a readable .xlsx workbook"),
        (b"\xd0\xcf\x11\xe0rest", "is an .xls workbook, or has a password"),
        (CLEAN.encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_a_doubtful_sheet_is_refused_with_its_row_and_cause(read, content, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(content)
    assert str(refusal.value).isprintable()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": {"type": "TV"}, "a": {"type": "TV"}}', "'a' appears twice"),
        ('[{"type": "TV"},\n]', "not valid JSON"),
        (json.dumps({"old": ENTRIES, "new": ENTRIES}), "several collections"),
        ("[1, 2]", "no list of items"),
        ("[" * 100_000, "nested too deeply"),
        (json.dumps([ENTRIES[0] | {"price": 1e30}]), "entry 1: price.*limit"),
        (json.dumps([ENTRIES[0] | {"brand": "\ud800"}]), "entry 1: brand.*U\\+D800"),
    ],
    ids=range(7),
)
def test_doubtful_json_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "catalog.json")


@pytest.mark.parametrize("ending", ["\n", "\r", "\r\n"])
@pytest.mark.parametrize(
    ("encoding", "brand"),
    [("mac_roman", "I\u2019d"), ("cp1250", "Łódź"), ("cp1252", "Névra"), ("cp1251", "Дом"), ("shift_jis", "無印")],
)
def test_an_encoding_that_the_file_does_not_state_is_refused(read, encoding, brand, ending):
    text = CLEAN.replace("Névra", brand).replace("\n", ending)
    with pytest.raises(InputError, match=r'not UTF-8 text.*save it as .*\.xlsx.* or "CSV UTF-8"'):
        read(text.encode(encoding))
    assert read(text)["a1"].attributes["brand"] == brand


@pytest.mark.parametrize(
    "cell",
    ["3-Apr", "Apr-03", "03. Apr", "Mrz 42", "5-juin", "3-Apr-26", "4/3/2026", "03.04.2026", "2026-04-03", "4月3日",
     "2026-04-03 00:00:00", "4/3/26", "1:18:00", "1:18 AM", "5.01230E+12", "5,0123E+12"],
)  # fmt: skip
@pytest.mark.parametrize(("old", "column"), [("Névra", "brand"), ("1.299,50", "price")])
def test_what_a_spreadsheet_made_a_date_or_shortened_is_refused(read, cell, old, column):
    with pytest.raises(InputError, match=f'row 2: {column}: "{re.escape(cell)}" is a .*format the column as Text'):
        read(GERMAN.replace(old, cell, 1))


def test_an_id_that_lost_digits_is_refused(read):
    with pytest.raises(InputError, match=r"row 2: id: .* a spreadsheet shortened"):
        read(CLEAN.replace("a1", "5.01230E+12"))


@pytest.mark.parametrize("cell", ["3-4", "8/10/12", "32/34", "1:18", "10-10-10", "May", "Marc 10", "1E5", "6-pack"])
def test_values_that_only_resemble_dates_are_kept(read, cell):
    assert read(CLEAN.replace("Névra", cell))["a1"].attributes["brand"] == cell


@pytest.mark.parametrize("slot", [{"words": ("release date",)}, {"words": ("line",), "values": {"3-Apr": Term()}}])
def test_a_date_may_be_meant(tmp_path, slot):
    (tmp_path / "a.csv").write_text("id,line\na,3-Apr\n")
    assert read_catalog(tmp_path / "a.csv", {"line": Slot(kind="category", **slot)})["a"].attributes["line"] == "3-Apr"


@pytest.mark.parametrize(
    ("unit", "cell", "number"),
    [("CHF", "CHF 1'249.00", 1249), ("CHF", "Fr. 1\u2019249.\u2013", 1249), ("CHF", "Fr.12.50", 12.5),
     ("CHF", "12.-", 12), ("CHF", "SFr. 1`249.90", 1249.9), ("€", "12€50", 12.5), ("€", "12,-- EUR", 12),
     ("€", "€12 EUR", 12), ("SEK", "1 299:-", 1299), ("SEK", "199 kr", 199), ("DKK", "kr. 1.299,95", 1299.95),
     ("PLN", "1 299,99 zł", 1299.99), ("CZK", "1 299,- Kč", 1299), ("BRL", "R$ 1.299,90", 1299.9),
     ("CAD", "$12.99 CAD", 12.99), ("CAD", "12,99 $", 12.99), ("$", "$12.99 USD", 12.99), ("$", "$.99", 0.99),
     ("₹", "Rs.1,29,999/-", 129999), ("¥", "\uffe5\uff11,\uff12\uff19\uff19", 1299), ("¥", "1,299円", 1299)],
)  # fmt: skip
def test_money_as_each_country_writes_it(unit, cell, number):
    assert NumberColumn(unit, "", set(), set(), True).read(cell) == number


@pytest.mark.parametrize(
    ("unit", "cell"), [("CHF", "12 €"), ("$", "$12 CAD"), ("$", "A$12"), ("SEK", "12 NOK"), ("CHF", "CHF 1.249")]
)
def test_another_currency_or_a_doubtful_price_is_refused(unit, cell):
    with pytest.raises(ValueError, match=r"does not convert|could mean"):
        NumberColumn(unit, "", set(), set(), True).read(cell)


def test_a_written_catalog_reads_the_same_and_runs_no_formula(read):
    items = read(CLEAN.replace("Névra,849", "-2+A1,0.125").replace("1299.5", "-3"))
    written = catalog_csv(SLOTS, items.values())
    assert read(written) == items and b", -2+A1," in written


def test_limits(read):
    with pytest.raises(InputError, match="limit of 20,000 rows"):
        read(CLEAN + "x,TV\n" * tables.MAX_ROWS)
    with pytest.raises(InputError, match="limit of 20 MB"):
        read(b"," * (tables.MAX_BYTES + 1))


@given(
    cents=st.integers(0, 10**11),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
    form=st.sampled_from(["{}", "€{}", "{} €", "EUR {}"]),
    decimals=st.booleans(),
    comma_separated=st.booleans(),
)
def test_a_price_is_read_right_or_refused(cents, marks, form, decimals, comma_separated):
    price = cents / 100 if decimals else cents // 100
    digits = f"{price:,.{2 * decimals}f}".translate(str.maketrans(",.", marks))
    try:
        assert NumberColumn("€", "", set(), set(), comma_separated).read(form.format(digits)) == price
    except ValueError:
        assert not decimals and 1000 <= price < 10**6


@given(st.text(st.sampled_from(list('a1,;\t".\n -$(é\ue000')), max_size=40))
def test_any_rows_give_items_or_one_line(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes((CLEAN + rows).encode())
    try:
        assert list(read_catalog(path, SLOTS, "type"))[:2] == ["a1", "a2"]
    except InputError as error:
        assert str(error).startswith(f"{path}: row ") and str(error).isprintable()


NOUN = '[slots.type]\nkind = "category"\nwords = ["type"]\nvisible = true\n'
NUMBER = '[slots.price]\nkind = "number"\nwords = ["price"]\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('catalog = "../items.csv"\n' + NOUN, "catalog: .* not a file inside the domain's folder"),
        ('catalog = "/items.csv"\n' + NOUN, "not a file inside"),
        ("catalog = 'C:\\items.csv'\n" + NOUN, "not a file inside"),
        (NUMBER, 'the noun slot "type" must be declared'),
        (NOUN + 'values.a.words = ["x"]\nvalues.b.words = ["X"]', '"X" also means "a"'),
        (NOUN + 'values.a = { words = ["x", "y"], plurals = ["xs"] }', "one for each of its 2 words"),
        (NOUN + 'values.a.words = ["\\ue001"]', "values.a.words.*U\\+E001"),
        (NOUN + 'values.a.words = [""]', "is empty"),
        (NOUN + 'hidden_when = ["boxed"]', "no pose 'boxed'"),
        (NOUN + NUMBER + 'grades.low = { words = ["low"] }', "fit every number"),
        (NOUN + NUMBER + 'grades.low = { words = ["low"], low = 2, high = 1 }', "fit no number"),
        (NOUN + NUMBER.replace("slots.price", "slots.Type"), 'could not be told from the column "type"'),
    ],
)
def test_a_faulty_schema_is_refused(tmp_path, text, message):
    (tmp_path / "domain.toml").write_text('name = "shop"\n' + text)
    with pytest.raises(InputError, match=message):
        load_domain(tmp_path)


def test_text_that_a_spreadsheet_garbled_is_repaired(tmp_path):
    path = tmp_path / "garbled.csv"
    path.write_text("type,name\nlamp,voilà le límite\n".encode().decode("latin-1"), encoding="utf-8")
    assert "voilà le límite" in tables.read_table(path, ["type"]).rows[0].cells.values()
