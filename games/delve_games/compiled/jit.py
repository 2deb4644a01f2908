"""The decorators that compile Python with Numba."""

from __future__ import annotations

import functools
import inspect
import typing
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, cast

import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

from delve_games.compiled.cache import cache_for
from delve_games.compiled.numba_internals import c_function, inner_function, python_function
from delve_games.records import Record

F = TypeVar("F", bound=Callable[..., Any])

# The arrays that an entry point may take. All must be contiguous and writable.
Row = Annotated[NDArray[np.uint8], types.uint8[::1]]
Rows = Annotated[NDArray[np.uint8], types.uint8[:, ::1]]
Ints = Annotated[NDArray[np.int64], types.int64[::1]]
Words = Annotated[NDArray[np.uint64], types.uint64[::1]]
Floats = Annotated[NDArray[np.float64], types.float64[::1]]
SingleRows = Annotated[NDArray[np.float32], types.float32[:, ::1]]


def array_of(record: type[Record]) -> Any:
    """Returns the note that declares an entry's array of records: `Annotated[Array[R], array_of(R)]`."""
    return numba.from_dtype(record.dtype)[::1]


def compiled(function: F) -> F:
    """Makes a function callable from compiled code. Called from Python, it runs uncompiled."""
    return cast(F, inner_function(function))


def inlined(function: F) -> F:
    """Like `compiled`, for a small function on a hot path: its code is always copied into its callers."""
    return cast(F, inner_function(function, forceinline=True))


def entry(function: F) -> F:
    """Compiles a function for calls from Python, now, or loads it from the cache.

    Its annotations are its one signature: `int`, `float`, `bool`, records, and the array types above.
    """
    with cache_for(function):
        return cast(F, python_function(function, _signature(function)))


def callback(function: Callable[..., Any], *, owner: object) -> Any:
    """Compiles a function of records and integers as a C function, cached by the sources around `owner`."""
    function = getattr(function, "py_func", function)
    with cache_for(function, owner=owner):
        return c_function(function, _signature(function))


def _signature(function: Callable[..., Any]) -> Any:
    hints = typing.get_type_hints(function, include_extras=True)
    arguments = [_numba_type(hints[name]) for name in inspect.signature(function).parameters]
    return _numba_type(hints["return"])(*arguments)


@functools.cache
def _numba_type(hint: Any) -> Any:
    if typing.get_origin(hint) is Annotated:
        return hint.__metadata__[-1]
    if issubclass(hint, Record):
        return numba.from_dtype(hint.dtype)
    return {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.void}[hint]
