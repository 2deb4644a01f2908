"""Memory from the C library, and addresses as records and arrays, for the functions that C calls."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from delve_games.records import Record

R = TypeVar("R", bound=Record)

malloc = types.ExternalFunction("malloc", types.int64(types.int64))
calloc = types.ExternalFunction("calloc", types.int64(types.int64, types.int64))
free = types.ExternalFunction("free", types.void(types.int64))


def record_at(record: type[R]) -> Callable[[int], R]:
    """Returns a compiled function that gives the record at an address."""
    kind = numba.from_dtype(record.dtype)

    def define(_: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.inttoptr(values[0], context.get_value_type(kind))

        return kind(types.int64), generate

    return cast("Callable[[int], R]", intrinsic(define))


def _define_bytes(_: Any, address: Any, size: Any) -> Any:
    kind = types.uint8[::1]

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        row, one = context.make_array(kind)(context, builder), context.get_constant(types.intp, 1)
        data = builder.inttoptr(values[0], row.data.type)
        context.populate_array(row, data=data, shape=[values[1]], strides=[one], itemsize=one, meminfo=None)
        return row._getvalue()

    return kind(types.int64, types.int64), generate


def _define_call(_: Any, function: Any, argument: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [values[1].type])
        builder.call(builder.inttoptr(values[0], kind.as_pointer()), [values[1]])
        return context.get_dummy_value()

    return types.void(types.int64, types.int64), generate


bytes_at = intrinsic(_define_bytes)
"""`bytes_at(address, size)` is the row of bytes there."""
call = intrinsic(_define_call)
"""`call(function, argument)` calls a C function of one pointer. Both are addresses."""
