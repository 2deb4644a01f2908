"""Turns a bitboard into features, eight at a time, with the processor's vector instructions."""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from delve_games.buffers import Features
from delve_games.compiled.jit import inlined

_LANES, _HALF_WORD = 8, 32
_INT32 = ir.IntType(_HALF_WORD)
_INTS, _FLOATS = ir.VectorType(_INT32, _LANES), ir.VectorType(ir.FloatType(), _LANES)


@inlined
def push_bits(features: Features, bits: int, count: int) -> None:
    """Adds a feature for each of the lowest `count` bits.

    It writes up to seven values past the last. `Layout` leaves that much room.
    """
    first = features.count
    for place in range(0, 2 * _HALF_WORD, _LANES):  # With a constant limit, the compiler unrolls this.
        if place < count:
            _write_eight(features.values, first + place, bits >> (place & _HALF_WORD), place % _HALF_WORD)
    features.count = first + count


def _in_every_lane(builder: Any, value: Any) -> Any:
    zeros = ir.Constant(_INTS, [0] * _LANES)
    first = builder.insert_element(zeros, builder.trunc(value, _INT32), _INT32(0))
    return builder.shuffle_vector(first, zeros, zeros)


def _define_write(_: Any, values: Any, index: Any, bits: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        places = builder.add(_in_every_lane(builder, given[3]), ir.Constant(_INTS, list(range(_LANES))))
        shifted = builder.lshr(_in_every_lane(builder, given[2]), places)
        flags = builder.sitofp(builder.and_(shifted, ir.Constant(_INTS, [1] * _LANES)), _FLOATS)
        start = builder.gep(context.make_array(values)(context, builder, given[0]).data, [given[1]])
        builder.store(flags, builder.bitcast(start, _FLOATS.as_pointer()), align=4)
        return context.get_dummy_value()

    return types.void(values, types.int64, types.int64, types.int64), generate


_write_eight = intrinsic(_define_write)
"""`_write_eight(values, index, bits, place)` puts eight bits from `place`, at most 24, at `values[index]`."""
