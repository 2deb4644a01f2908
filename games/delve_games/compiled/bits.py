"""Sets of small numbers, held as the bits of an integer."""

from __future__ import annotations

from typing import Any

from numba import types
from numba.extending import lower_builtin, type_callable


def lowest_bit(bits: int) -> int:
    """Returns the place of the lowest bit that is set. In compiled code this is one instruction."""
    return (bits & -bits).bit_length() - 1


def _type(_: Any) -> Any:
    return lambda bits: types.int64(types.int64)


def _generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
    return builder.cttz(values[0], context.get_constant(types.boolean, False))


type_callable(lowest_bit)(_type)
lower_builtin(lowest_bit, types.int64)(_generate)
