"""Light twins of records, for what the simulator makes itself and so need not be validated."""

from collections.abc import Mapping
from types import FunctionType
from typing import Any, cast

import msgspec

from ontology.records import AnyRecord, Record

_encode = msgspec.json.Encoder(enc_hook=vars).encode  # the hook meets the full records that a light one holds


def light(record: type[AnyRecord]) -> type[AnyRecord]:
    """A class with the record's fields, defaults and methods, which is many times as quick to make, read and write.

    It is no pydantic model, and equals none: pass an instance through `validated` before a user or a record gets it.
    """
    fields = [
        (name, Any) if field.is_required() else (name, Any, msgspec.UNSET if field.exclude_if else field.default)
        for name, field in record.model_fields.items()
    ]
    methods = {
        name: member
        for name, member in vars(record).items()
        if isinstance(member, property | FunctionType) and not name.startswith(("_", "model_"))
    }
    namespace = methods | {"model_copy": _copy, "record": record}
    twin = msgspec.defstruct(record.__name__, fields, namespace=namespace, frozen=True, kw_only=True, gc=False)
    return cast(type[AnyRecord], twin)


def _copy(self: msgspec.Struct, update: Mapping[str, Any]) -> msgspec.Struct:
    return msgspec.structs.replace(self, **update)


def light_json(twin: Record) -> bytes:
    """The JSON of the record that it stands for."""
    return _encode(twin)


def validated(twin: AnyRecord) -> AnyRecord:
    record: type[AnyRecord] = getattr(twin, "record", type(twin))
    return record.model_validate_json(_encode(twin))
