"""Every use of Numba's private names. When upgrading Numba, check this and `records._Instance.data`.

Compiling Uncharted takes about 25 s of CPU time, and twice that with Numba's own compiler in place of
`_InnerCompiler`. `_QuickCache` saves every process that loads a game about 0.4 s and 50 MB.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.core.caching import FunctionCache
from numba.core.ccallback import CFunc
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher, cpu_target

# Without reference counts or checks for division by zero, the rules run twice as fast. So nothing allocates.
_FLAGS = {"_nrt": False, "error_model": "numpy", "nogil": True}


class _InnerLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever linked into its callers, so only the outermost is optimised and assembled.

    By default, Numba does both for every function, together with all that it calls.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _InnerCompiler(Compiler):  # type: ignore[misc]
    """A compiler that makes no machine code of its own for a function."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.state.flags.no_compile = True
        self.state.library = _InnerLibrary(self.state.targetctx.codegen(), "inner")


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
        # By default, Numba types a function again for each width of integer and each constant it is given.
        # The rules of Uncharted do not compile that way.
        return super().get_call_template([_widen(a) for a in args], {k: _widen(a) for k, a in kws.items()})


def _widen(kind: Any) -> Any:
    kind = types.unliteral(kind)
    is_integer = isinstance(kind, types.Integer | types.IntEnumMember) and kind != types.uint64
    return types.int64 if is_integer else kind


def inner_function(function: Callable[..., Any], **flags: bool) -> Any:
    """Returns a function that is compiled only as a part of its compiled callers."""
    options = {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return _Inner(function, targetoptions=_FLAGS | options | flags, pipeline_class=_InnerCompiler)


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """A cache that loads compiled code without first importing Numba's whole compiler, and SciPy."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def python_function(function: Callable[..., Any], signature: Any) -> Any:
    """Compiles a function for calls from Python with one signature, or loads it from the cache."""
    dispatcher = numba.njit(**_FLAGS)(function)
    dispatcher._cache = _QuickCache(function)
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    return dispatcher


def c_function(function: Callable[..., Any], signature: Any) -> Any:
    """Compiles a function for calls through a C pointer, or loads it from the cache."""
    made = CFunc(function, (signature.args, signature.return_type), locals={}, options=dict(_FLAGS))
    made._cache = _QuickCache(function)
    made.compile()
    return made


def bitcode_of(function: Any) -> bytes:
    """Returns the LLVM bitcode of a `c_function` and all that it calls. The cache keeps it too."""
    return bytes(function._library._get_module_for_linking().as_bitcode())


def processor() -> object:
    """Returns the processor and its features, as Numba compiles for them."""
    return cpu_target.target_context.codegen().magic_tuple()
