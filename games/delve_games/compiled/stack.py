"""Working space for compiled code, which cannot allocate and must leave none in a state."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from llvmlite import ir
from numba.extending import lower_builtin, type_callable

from delve_games.records import Record

R = TypeVar("R", bound=Record)

_ALIGNMENT = 32


def on_stack(record: type[R]) -> Callable[[], R]:
    """Returns a function that makes a record on its caller's stack.

    The record starts with arbitrary contents, and is gone when that caller returns: pass it down, never back.
    """
    kind = numba.from_dtype(record.dtype)

    def make() -> R:
        return record.new()

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        with builder.goto_entry_block():
            memory = builder.alloca(ir.ArrayType(ir.IntType(8), record.dtype.itemsize))
        memory.align = _ALIGNMENT
        return builder.bitcast(memory, context.get_value_type(kind))

    type_callable(make)(lambda _: lambda: kind)
    lower_builtin(make)(generate)
    return make
