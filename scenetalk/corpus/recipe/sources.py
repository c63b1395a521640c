"""What a corpus keeps of a domain: enough to be reproduced alone, and nothing that merely lay nearby."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import NamedTuple
from urllib.parse import unquote

from ontology.catalog import catalog_csv, read_catalog_table, unused_columns
from ontology.domain import Domain, catalog_path, read_schema, refuse_links_out, toml_files
from ontology.records import InputError
from scenegen.looks import Columns, check_gltf, read_palette, read_shapes_file

TRIMMED_CATALOG = "catalog.csv"
_CATALOG_KEY = re.compile(rb"""(?m)^((?:\xef\xbb\xbf)?[ \t]*["']?catalog["']?[ \t]*=)\s*("{3}|'{3}|"|')(?s:.*?)\2""")


class Kept(NamedTuple):
    domain: Domain
    files: dict[str, bytes | Path]  # by path within the folder
    left_out: list[str]  # the headings of the catalog's columns that no slot or look uses


def kept_of(folder: Path, domain: Domain) -> Kept:
    schema, shapes = read_schema(folder), read_shapes_file(folder)
    columns = Columns(domain, shapes.columns, read_palette(shapes, folder), folder)
    names = sorted({*map(_plain, (*toml_files(folder), schema.catalog, *_look_files(folder, domain, columns)))})
    for name in names:
        if PurePath(name).is_absolute() or ".." in PurePath(name).parts:
            raise InputError(
                f"{folder}: a corpus could not keep {name}; put it in the folder and give its path from there"
            )
    refuse_links_out(folder, names)
    files: dict[str, bytes | Path] = {name: folder / name for name in names}

    table = read_catalog_table(catalog_path(folder, schema), schema.slots)
    left_out = unused_columns(table, schema.slots, columns.used)
    if left_out or table.holds_more:
        domain = _with_extras(domain, columns.used)
        del files[_plain(schema.catalog)]
        files[TRIMMED_CATALOG] = catalog_csv(schema.slots, domain.items.values())
        if schema.catalog != TRIMMED_CATALOG:
            settings = (folder / "domain.toml").read_bytes()
            files["domain.toml"] = _CATALOG_KEY.sub(rf'\1 "{TRIMMED_CATALOG}"'.encode(), settings, count=1)
    return Kept(domain, files, left_out)


def _plain(name: str) -> str:
    return PurePath(os.path.normpath(name.replace("\\", "/"))).as_posix()


def _with_extras(domain: Domain, names: set[str]) -> Domain:
    items = {
        item.id: item.model_copy(update={"extras": {name: text for name, text in item.extras.items() if name in names}})
        for item in domain.items.values()
    }
    return domain.model_copy(update={"items": items})


def _look_files(folder: Path, domain: Domain, columns: Columns) -> Iterator[str]:
    for item in domain.items.values():
        if model := columns.text(item, "model").replace("\\", "/"):
            yield model
            yield from (str(PurePath(model).parent / unquote(uri)) for uri in check_gltf(folder / model, folder))
        elif photo := columns.text(item, "photo"):
            yield photo
