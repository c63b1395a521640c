"""A table that fills itself."""

from collections.abc import Callable
from types import MethodType
from typing import Self, TypeVar, cast
from weakref import ref

Key = TypeVar("Key")
Value = TypeVar("Value")


class Memo(dict[Key, Value]):
    """Keeps what a method gives for each key.

    Unlike a cached method it is cheap to make, and lets its owner be freed without the cycle collector.
    """

    def __init__(self, method: Callable[[Key], Value]) -> None:
        bound = cast(MethodType, method)
        self._work_out, self._owner = bound.__func__, ref(bound.__self__)

    def __missing__(self, key: Key) -> Value:
        value: Value = self._work_out(self._owner(), key)
        self[key] = value
        return value


class Shared:
    """For the owner of a memo, which never changes but to fill that. A copy's memo would still ask the original."""

    def __deepcopy__(self, _: object) -> Self:
        return self
