"""The decorators that compile Python with Numba."""

from __future__ import annotations

import inspect
import typing
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, cast

import numba
import numpy as np
from numba.core import types
from numba.core.caching import FunctionCache
from numba.core.ccallback import CFunc
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numpy.typing import NDArray

from delve_games.compiled.cache import cache_for
from delve_games.records import Record

F = TypeVar("F", bound=Callable[..., Any])

# The arrays that an entry point may take. All must be contiguous and writable.
Row = Annotated[NDArray[np.uint8], types.uint8[::1]]
Rows = Annotated[NDArray[np.uint8], types.uint8[:, ::1]]
Ints = Annotated[NDArray[np.int64], types.int64[::1]]
Words = Annotated[NDArray[np.uint64], types.uint64[::1]]
Floats = Annotated[NDArray[np.float64], types.float64[::1]]
SingleRows = Annotated[NDArray[np.float32], types.float32[:, ::1]]

# Without reference counts or checks for division by zero, the rules run twice as fast. So nothing allocates.
_FLAGS = {"_nrt": False, "error_model": "numpy", "nogil": True}


def array_of(record: type[Record]) -> Any:
    """Returns the note that declares an entry's array of records: `Annotated[Array[R], array_of(R)]`."""
    return numba.from_dtype(record.dtype)[::1]


class _Unfinished(JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever linked into its callers, so only the outermost is optimised and assembled.

    Left alone, Numba does both for every function together with all that it calls, which takes twice as long.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _InnerCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.state.flags.no_compile = True
        self.state.library = _Unfinished(self.state.targetctx.codegen(), "inner")


class _Inner(CPUDispatcher):  # type: ignore[misc]
    """A function that is compiled into its compiled callers, and runs as plain Python for all others."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.py_func(*args, **kwargs)

    def add_overload(self, result: Any) -> None:
        # Callers find an overload by its entry point, and this one has no machine code to point to.
        result = result._replace(entry_point=object())
        self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Left alone, Numba compiles a function again for each width of integer and each constant it is given.
        return super().get_call_template([_widen(a) for a in args], {k: _widen(a) for k, a in kws.items()})


def _widen(kind: Any) -> Any:
    kind = types.unliteral(kind)
    is_integer = isinstance(kind, types.Integer | types.IntEnumMember) and kind != types.uint64
    return types.int64 if is_integer else kind


def _inner(function: F, **flags: bool) -> F:
    options = {**_FLAGS, **flags, "nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, _Inner(function, targetoptions=options, pipeline_class=_InnerCompiler))


def compiled(function: F) -> F:
    """Makes a function callable from compiled code. Called from Python, it runs uncompiled."""
    return _inner(function)


def inlined(function: F) -> F:
    """Like `compiled`, for a small function on a hot path: its code is always copied into its callers."""
    return _inner(function, forceinline=True)


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Left alone, Numba imports its whole compiler, and SciPy, even to load what is already compiled."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def entry(function: F) -> F:
    """Compiles a function for calls from Python, now, or loads it from the cache.

    Its annotations are its one signature: `int`, `float`, `bool`, records, and the array types above.
    """
    with cache_for(function):
        dispatcher = numba.njit(**_FLAGS)(function)
        dispatcher._cache = _QuickCache(function)
        dispatcher.compile(_signature(function))
        dispatcher.disable_compile()
    return cast(F, dispatcher)


def callback(function: Callable[..., Any], *, owner: object) -> Any:
    """Compiles a function of records and integers as a C function, cached by the sources around `owner`."""
    function = getattr(function, "py_func", function)
    with cache_for(function, owner=owner):
        signature = _signature(function)
        made = CFunc(function, (signature.args, signature.return_type), locals={}, options=dict(_FLAGS))
        made._cache = _QuickCache(function)
        made.compile()
    return made


def _signature(function: Callable[..., Any]) -> Any:
    hints = typing.get_type_hints(function, include_extras=True)
    arguments = [_numba_type(hints[name]) for name in inspect.signature(function).parameters]
    return _numba_type(hints["return"])(*arguments)


def _numba_type(hint: Any) -> Any:
    if typing.get_origin(hint) is Annotated:
        return hint.__metadata__[-1]
    if issubclass(hint, Record):
        return numba.from_dtype(hint.dtype)
    return {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.void}[hint]
