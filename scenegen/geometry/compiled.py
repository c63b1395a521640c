"""Compiling inner loops, and the vector arithmetic that they share.

Numba notices a change only in a loop's own file: after editing a helper or constant that another file uses, delete
each __pycache__ under scenegen.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Vector = tuple[float, float, float]
Function = TypeVar("Function", bound=Callable[..., Any])


# No fast-math, so that every processor rounds alike. Loops make no arrays, so they need not count references, and
# nothing is wrapped for callers that it lacks: both would add much to the time that compiling takes.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
HELPER_OPTIONS: dict[str, Any] = {**OPTIONS, "no_cpython_wrapper": True}


def compiled(function: Function) -> Function:
    """For loops that Python calls. They fill in arrays that they are given."""
    return cast(Function, numba.njit(cache=True, **OPTIONS)(function))


def inlined(function: Function) -> Function:
    """For helpers of compiled loops. Python cannot call them."""
    return cast(Function, numba.njit(forceinline=True, **HELPER_OPTIONS)(function))


@inlined
def row(array: NDArray[Any], index: int) -> Vector:
    at = np.uint64(index)  # unsigned, or it would be tested for counting from the end
    return array[at, 0] * 1.0, array[at, 1] * 1.0, array[at, 2] * 1.0


@inlined
def put(array: NDArray[Any], index: int, a: Vector) -> None:
    at = np.uint64(index)
    array[at, 0], array[at, 1], array[at, 2] = a


@inlined
def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inlined
def subtract(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def scale(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inlined
def multiply(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inlined
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def unit(a: Vector) -> Vector:
    return scale(a, 1.0 / math.sqrt(dot(a, a) + 1e-30))
