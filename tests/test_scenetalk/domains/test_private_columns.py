"""Nothing of a shop's own business reaches a draft or a corpus unasked."""

import json
import shutil

import pytest
import xlsxwriter
from folders import KIOSK

from ontology.domain import built_in_domains, find_domain, load_domain
from scenetalk.corpus.reader import Corpus
from scenetalk.corpus.recipe.sources import kept_of
from scenetalk.formats.simmc.catalog import original_entry, read_catalogs

TINY = "scenes = 1\ndialogs = 4\nimages = false\nscene = { cameras = 2, width = 320, height = 180 }"
SECRET = "Northgate"
ROWS = [line.split(",") for line in (KIOSK / "catalog.csv").read_text().splitlines()]


def leaks(folder):
    return [path for path in folder.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


def draft(run, folder, text, *options, status=0):
    (folder / "stock.csv").write_text(text)
    return run("domain", "new", folder / "shop", "--catalog", folder / "stock.csv", *options, status=status).output


@pytest.mark.parametrize(
    "heading",
    ["Vendor", "COGS", "Bought from", "Lieferant", "Name", "Brand (supplier)", "supplier.brand", "Size (internal)"],
)
def test_a_draft_lists_a_column_that_it_does_not_know(run, tmp_path, heading):
    said = draft(run, tmp_path, f"Category,{heading},Price,Weight (g)\nMugs,{SECRET},3,300\nVases,{SECRET},4,500\n")
    assert f'left out "{heading}"' in said and "--keep" in said
    assert list(load_domain(tmp_path / "shop").slots) == ["type", "price", "weight"]
    assert not leaks(tmp_path / "shop")


def test_a_cost_is_not_taken_for_the_price(run, tmp_path):
    draft(run, tmp_path, "Category,Price (wholesale),cost.price,Retail price\nMugs,3,4,9\n")
    assert load_domain(tmp_path / "shop").items["mug-001"].attributes == {"type": "mug", "price": 9}


def test_a_qualified_price_is_the_price_if_it_is_kept(run, tmp_path):
    draft(run, tmp_path, "Category,Price (excl. VAT),Voltage (V)\nLamps,3,12\n", "--keep", "price (excl. VAT)")
    assert {name: slot.unit for name, slot in load_domain(tmp_path / "shop").slots.items() if slot.unit} == {
        "price": "$",
        "voltage": "V",
    }


def test_keep_takes_a_column(run, tmp_path):
    text = "Category,Vendor,Deposit,Name,Width (cm),COGS\nMugs,Acme,$2,=Dawn,20,3\n"
    assert 'no column "Vender"' in draft(run, tmp_path, text, "--keep", "Vender", status=1)
    draft(run, tmp_path, text, *(f"--keep={heading}" for heading in ("vendor", "Deposit", "Name", "width")))
    item = load_domain(tmp_path / "shop").items["mug-001"]
    assert list(item.attributes.values()) == ["mug", "Acme", 2, "=Dawn", 20]
    assert item.attributes["brand"] == "Acme" and item.extras["width"] == "20 cm"


def workbook(path):
    with xlsxwriter.Workbook(path) as book:
        book.set_properties({"author": SECRET})
        sheet = book.add_worksheet("Stock")
        sheet.write(0, 0, f"Prices agreed with {SECRET}")
        for number, cells in enumerate(ROWS, 1):
            sheet.write_row(number, 0, [*cells, SECRET if number > 1 else "Brand"])
        sheet.set_column(4, 4, options={"hidden": True})
        sheet.write_comment(2, 1, SECRET)
        book.add_worksheet("Suppliers").write_column(0, 0, ["Who", SECRET])


def test_a_draft_takes_only_the_visible_table_of_a_workbook(run, tmp_path):
    workbook(tmp_path / "stock.xlsx")
    said = run("domain", "new", tmp_path / "shop", "--catalog", tmp_path / "stock.xlsx").output
    assert 'the sheet "Stock"' in said and 'left out "Brand": hidden' in said
    assert not leaks(tmp_path / "shop")


def lines(rows):
    return "".join(",".join(cells) + "\n" for cells in rows)


ENTRIES = [dict(zip(ROWS[0], cells, strict=True)) for cells in ROWS[1:]]
CATALOGS = {
    "catalog.csv": lines([[*ROWS[0], "supplier"], *([*cells, SECRET] for cells in ROWS[1:])]),
    "titled.csv": f"Bought from {SECRET}\n" + lines(ROWS),
    "unnamed.csv": lines([["", *ROWS[0]], *([SECRET, *cells] for cells in ROWS[1:])]),
    "nested.json": json.dumps([entry | {"bought": {"from": SECRET}} for entry in ENTRIES]),
    "wrapped.json": json.dumps({"account": SECRET, "products": ENTRIES}),
    "stock.xlsx": None,
}


@pytest.fixture
def kiosk(tmp_path):
    return shutil.copytree(KIOSK, tmp_path / "kiosk")


def give_catalog(folder, name, text):
    (folder / name).write_text(text) if text else workbook(folder / name)
    (folder / "domain.toml").write_text(f"catalog = '{name}'  # ours\n" + (KIOSK / "domain.toml").read_text())


@pytest.mark.parametrize("name", CATALOGS)
def test_a_corpus_holds_only_the_columns_that_it_uses(run, kiosk, tmp_path, name):
    give_catalog(kiosk, name, CATALOGS[name])
    (tmp_path / "config.toml").write_text(TINY)
    run("generate", tmp_path / "corpus", "--domain", kiosk, "--config", tmp_path / "config.toml", "--workers", 1)
    corpus = Corpus(tmp_path / "corpus")
    assert not leaks(corpus.path) and not list(corpus.path.rglob("*.xlsx"))
    assert corpus.domains["kiosk"] == load_domain(corpus.path / "domains/kiosk/source") == load_domain(KIOSK)
    shutil.rmtree(kiosk)
    assert "dialogs: match" in run("reproduce", corpus.path, tmp_path / "again", "--workers", 1).output


def test_the_columns_of_a_look_stay_and_check_names_the_others(run, kiosk):
    rows = [[*ROWS[0], "Tall (cm)", "margin"], *([*cells, "30", "2"] for cells in ROWS[1:])]
    give_catalog(kiosk, "catalog.csv", lines(rows))
    with (kiosk / "shapes.toml").open("a") as file:
        file.write('\n[columns]\nheight = "tall"\n')
    assert kept_of(kiosk, load_domain(kiosk)).domain.items["red-box"].extras == {"tall": "30 cm"}
    assert "no corpus holds: margin" in run("domain", "check", kiosk).output


@pytest.mark.parametrize("document", [ENTRIES, {"data": ENTRIES}, {entry["id"]: entry for entry in ENTRIES}])
def test_a_catalog_with_nothing_unused_is_kept_as_it_is(kiosk, document):
    give_catalog(kiosk, "items.json", json.dumps(document))
    for folder in (kiosk, *map(find_domain, built_in_domains())):
        domain = load_domain(folder)
        kept = kept_of(folder, domain)
        assert kept.domain == domain and all(source == folder / name for name, source in kept.files.items())


def test_a_simmc_catalog_keeps_only_the_fields_that_are_used(tmp_path):
    entry = {"type": "hat", "assetType": "hat_display", "size": "", "pattern": "plain", "price": 3}
    (tmp_path / "a.json").write_text(json.dumps({"hat1": entry | {"supplier": SECRET}}))
    domain = read_catalogs([tmp_path / "a.json"])["fashion"]
    assert original_entry(domain.items["hat1"]) == entry and SECRET not in domain.model_dump_json()


@pytest.mark.parametrize(
    "name", ["domain.toml", "catalog.csv", "shapes.toml", "stores", "stores/stall.toml", "phrases", "phrases/a.toml"]
)
def test_a_link_out_of_the_folder_is_refused(run, kiosk, tmp_path, name):
    (kiosk / "phrases").mkdir()
    (kiosk / "phrases/a.toml").touch()
    (kiosk / name).symlink_to((kiosk / name).rename(tmp_path / "elsewhere"))
    for command in (("generate", tmp_path / "out", "--domain"), ("domain", "check"), ("domain", "preview")):
        assert "outside the domain's folder" in run(*command, kiosk, status=1).output
    assert not (tmp_path / "out").exists()


def test_links_to_the_folder_and_within_it_are_followed(kiosk, tmp_path):
    (kiosk / "catalog.csv").symlink_to((kiosk / "catalog.csv").rename(kiosk / "spring.csv"))
    (tmp_path / "link").symlink_to(kiosk)
    assert "catalog.csv" in kept_of(tmp_path / "link", load_domain(tmp_path / "link")).files
