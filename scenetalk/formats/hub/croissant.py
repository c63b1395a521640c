"""Croissant 1.1 metadata for a folder of parquet tables."""

import datetime
from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
from pydantic import Field

from ontology.records import Record
from scenetalk.formats.hub.tables import IMAGE
from scenetalk.formats.output import Json

PARQUET = "application/x-parquet"
ARRAY = {"isArray": True, "arrayShape": "-1"}
_TERMS = """arrayShape citeAs column containedIn equivalentProperty extract field fileObject fileProperty fileSet format
    includes isArray isLiveDataset jsonPath key md5 parentField path recordSet references regex repeated replace
    samplingRate separator source subField transform"""
CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",  # mlcroissant refuses the specification's http://
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "name": {"@container": "@language"},
    "description": {"@container": "@language"},
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _TERMS.split()},
}
DATA_TYPES = {
    "string": "sc:Text",
    "int32": "sc:Integer",
    "int64": "sc:Integer",
    "double": "sc:Float",
    "bool": "sc:Boolean",
}


class About(Record):
    """What only the publisher of a dataset can say."""

    name: str = Field("Scenetalk", pattern=r"^[^\n]+$")
    license: str | None = None
    creator: str | None = None
    url: str | None = None
    date: datetime.date | None = None


class Shard(Record):
    table: str
    split: str
    path: str
    sha256: str


def croissant(about: About, description: str, shards: Sequence[Shard], schemas: Mapping[str, pa.Schema]) -> Json:
    publisher = {
        "license": about.license,
        "creator": about.creator and {"@type": "sc:Organization", "name": about.creator},
        "url": about.url,
        "datePublished": about.date,
    }
    files = [
        {"@type": "cr:FileObject", "@id": s.path, "contentUrl": s.path, "encodingFormat": PARQUET, "sha256": s.sha256}
        for s in shards
    ]
    file_sets = [
        {"@type": "cr:FileSet", "@id": f"{table}-files", "includes": f"{table}/*.parquet", "encodingFormat": PARQUET}
        for table in schemas
    ]
    splits = {
        "@type": "cr:RecordSet",
        "@id": "splits",
        "dataType": "cr:Split",
        "key": {"@id": "splits/name"},
        "field": [{"@type": "cr:Field", "@id": "splits/name", "dataType": "sc:Text"}],
        "data": [{"splits/name": split} for split in dict.fromkeys(shard.split for shard in shards)],
    }
    return {
        "@context": CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.1",
        "name": about.name,
        "description": description,
        **{key: value for key, value in publisher.items() if value},
        "version": "1.0.0",
        "inLanguage": "en",
        "keywords": ["synthetic", "dialog", "multimodal"],
        "rai:dataCollection": "Simulated. Every label is derived from the scene, the catalog and the turns before it.",
        "rai:personalSensitiveInformation": "None.",
        "distribution": files + file_sets,
        "recordSet": [splits, *(_record_set(table, schema) for table, schema in schemas.items())],
    }


def _record_set(table: str, schema: pa.Schema) -> Json:
    files = {"fileSet": {"@id": f"{table}-files"}}
    split = {
        "@type": "cr:Field",
        "@id": f"{table}/split",
        "dataType": "sc:Text",
        "source": {**files, "extract": {"fileProperty": "filename"}, "transform": {"regex": "^([^-]+)"}},
        "references": {"field": {"@id": "splits/name"}},
    }
    columns = [
        _field(f"{table}/{column.name}", column.type, {**files, "extract": {"column": column.name}})
        for column in schema
    ]
    return {"@type": "cr:RecordSet", "@id": table, "field": [split, *columns]}


def _field(name: str, kind: pa.DataType, source: Json) -> Json:
    field = {"@type": "cr:Field", "@id": name}
    if kind == IMAGE:
        return field | {"dataType": "sc:ImageObject", "source": source | {"transform": {"jsonPath": "bytes"}}}
    if _is_list_of_structs(kind):
        return field | ARRAY | {"subField": list(_leaves(name, kind.value_type, source))}
    if pa.types.is_list(kind):
        return _field(name, kind.value_type, source) | ARRAY
    return field | {"dataType": DATA_TYPES[str(kind)], "source": source}


def _leaves(name: str, struct: pa.StructType, source: Json, path: tuple[str, ...] = ()) -> Iterator[Json]:
    """A field for each value in a list's elements. Records listed within them are left to the card."""
    for member in struct:
        steps = (*path, member.name)
        if pa.types.is_struct(member.type):
            yield from _leaves(name, member.type, source, steps)
        elif not _is_list_of_structs(member.type):
            transform = {"transform": {"jsonPath": ".".join(steps)}}
            yield _field(f"{name}/{'_'.join(steps)}", member.type, source | transform)


def _is_list_of_structs(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) and pa.types.is_struct(kind.value_type))
