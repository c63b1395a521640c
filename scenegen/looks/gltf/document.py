"""A glTF or GLB file: its JSON, the files that it names, and the arrays and pictures in them."""

import base64
import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from PIL import Image

from ontology.records import InputError
from scenegen.looks.files import file_inside, open_picture
from scenegen.looks.shapes.mesh import Array

Json = dict[str, Any]
MOST_MEGABYTES_IN_ALL = 256
MOST_NUMBERS = 150_000_000  # a few bytes of JSON can ask for any amount of unpacking
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError, struct.error)


class Broken(ValueError):
    """The file breaks a rule of glTF, which the message names."""


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        with np.errstate(all="raise", under="ignore"):
            yield
    except (*_MALFORMED, OSError, SyntaxError) as error:  # the last two are Pillow's, for a damaged picture
        cause = f" ({error})" if isinstance(error, Broken) else ""
        raise InputError(f"{path.name} is not a readable glTF 2.0 file{cause}; export it again") from error


def extension(owner: Json, name: str) -> Json:
    """Its settings, which are empty if it is absent."""
    return dict(owner.get("extensions", {}).get(name, {}))


def numbers(owner: Json, key: str, default: Any) -> Array:
    """A number or a list of them, of the default's length."""
    values = np.array(owner.get(key, default), float)
    if values.shape != np.shape(default) or not np.isfinite(values).all():
        raise Broken(f"a {key} is malformed")
    return values


class Document:
    def __init__(self, path: Path, folder: Path) -> None:
        self.name = path.name
        self.files: dict[str, bytes] = {}  # by URI
        self._path, self._folder = path, folder
        self._arrays: dict[int, Array] = {}
        self._unpacked = 0
        text, binary = _chunks(path.read_bytes())
        self.json: Json = json.loads(text)
        asset = self.json["asset"]
        if not asset["version"].startswith("2.") or asset.get("minVersion", "2.0") != "2.0":
            raise Broken("it is of another version")
        buffers, images = self.json.get("buffers", ()), self.json.get("images", ())
        self._buffers = [self._contents(each["uri"]) if "uri" in each else binary for each in buffers]
        self._images = [self._contents(each["uri"]) if "uri" in each else None for each in images]

    def entry(self, kind: str, index: int) -> Json:
        if not 0 <= index < len(self.json.get(kind, ())):
            raise Broken(f"it refers to {kind}[{index}], which is not there")
        found: Json = self.json[kind][index]
        return found

    def count(self, accessor: int) -> int:
        if (count := int(self.entry("accessors", accessor)["count"])) < 0:
            raise Broken(f"accessors[{accessor}] has a negative count")
        return count

    def spend(self, count: int) -> None:
        self._unpacked += count
        if self._unpacked > MOST_NUMBERS:
            raise InputError(f"{self.name} unpacks to more than {MOST_NUMBERS:,} numbers; simplify it")

    def array(self, accessor: int, rows: Array | None = None) -> Array:
        """An accessor's elements, or those in `rows`, as floats along a last axis."""
        if accessor not in self._arrays:
            self._arrays[accessor] = self._unpack(accessor)
        values = self._arrays[accessor]
        if rows is not None and rows.size and not 0 <= rows.min() <= rows.max() < len(values):
            raise Broken(f"an index is past the end of accessors[{accessor}]")
        self.spend(values.size if rows is None else rows.size * values.shape[1])
        return (values if rows is None else values[rows]).astype(float)

    def picture(self, image: int) -> Image.Image:
        """Reads only its header."""
        entry = self.entry("images", image)
        data = self._images[image]
        return open_picture(self._view(entry).tobytes() if data is None else data, f"a texture of {self.name}")

    def _contents(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(unquote(uri.partition(",")[2]))
        if uri not in self.files:
            self.files[uri] = file_inside(self._folder, unquote(uri), self._path.parent).read_bytes()
            if sum(map(len, self.files.values())) > MOST_MEGABYTES_IN_ALL * 2**20:
                raise InputError(f"{self.name} names more than {MOST_MEGABYTES_IN_ALL} MB of files; save smaller ones")
        return self.files[uri]

    def _view(self, user: Json) -> memoryview:
        view = self.entry("bufferViews", user["bufferView"])
        self.entry("buffers", view["buffer"])
        start, buffer = view.get("byteOffset", 0), self._buffers[view["buffer"]]
        if not 0 <= start <= start + view["byteLength"] <= len(buffer):
            raise Broken("its data is cut short")
        return memoryview(buffer)[start : start + view["byteLength"]]

    def _elements(self, user: Json, component: int, count: int, width: int) -> Array:
        kind = np.dtype(_COMPONENTS[component])
        stride = self.entry("bufferViews", user["bufferView"]).get("byteStride") or width * kind.itemsize
        return np.ndarray((count, width), kind, self._view(user), user.get("byteOffset", 0), (stride, kind.itemsize))

    def _unpack(self, index: int) -> Array:
        accessor, count = self.entry("accessors", index), self.count(index)
        component, width = accessor["componentType"], _WIDTHS[accessor["type"]]
        self.spend(count * width)
        values: Array = np.zeros((count, width), _COMPONENTS[component])
        if "bufferView" in accessor:
            values[:] = self._elements(accessor, component, count, width)
        if sparse := accessor.get("sparse"):
            self.spend(abs(sparse["count"]) * width)
            rows = self._elements(sparse["indices"], sparse["indices"]["componentType"], sparse["count"], 1)
            values[rows[:, 0]] = self._elements(sparse["values"], component, sparse["count"], width)
        if accessor.get("normalized") and values.dtype.kind != "f":
            return np.asarray(np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1))
        return values


def _chunks(data: bytes) -> tuple[bytes, bytes]:
    """The JSON, and a GLB's binary chunk."""
    if not data.startswith(b"glTF"):
        return data, b""
    version, _, length = struct.unpack_from("<3I", data, 4)
    if version != 2:
        raise Broken("it is of another version")
    return data[20 : 20 + length], data[28 + length :]
