"""The inner loops of a layer, in LLVM's vectors. Numba's own loops cannot keep the sums in registers.

The order of the sums is fixed, so every processor gives the same answer.
"""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

_INDEX = ir.IntType(32)


def _addresses(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    pairs = zip(kinds, values, strict=False)
    return [context.make_array(kind)(context, builder, value).data for kind, value in pairs]


def _as_vector(builder: Any, address: Any, width: int) -> Any:
    return builder.bitcast(address, ir.VectorType(ir.FloatType(), width).as_pointer())


def _define_sum(
    _: Any, outputs: Any, bias: Any, weights: Any, inputs: Any, rows: Any, start: Any, end: Any
) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        width = outputs.shape[0]
        outputs_at, bias_at, weights_at, inputs_at, rows_at = _addresses(
            context, builder, signature.args[:-2], values
        )
        total = cgutils.alloca_once_value(builder, builder.load(_as_vector(builder, bias_at, width), align=4))
        with cgutils.for_range(builder, values[-1], start=values[-2]) as loop:
            row = builder.sext(builder.load(builder.gep(rows_at, [loop.index])), ir.IntType(64))
            value = builder.load(builder.gep(inputs_at, [loop.index]))
            alone = builder.insert_element(ir.VectorType(ir.FloatType(), width)(None), value, _INDEX(0))
            broadcast = builder.shuffle_vector(alone, alone, ir.VectorType(_INDEX, width)(None))
            first = builder.gep(weights_at, [builder.mul(row, row.type(width))])
            product = builder.fmul(broadcast, builder.load(_as_vector(builder, first, width), align=4))
            builder.store(builder.fadd(builder.load(total), product), total)
        builder.store(builder.load(total), _as_vector(builder, outputs_at, width), align=4)
        return context.get_dummy_value()

    return types.void(outputs, bias, weights, inputs, rows, types.int64, types.int64), generate


def _define_dot(_: Any, inputs: Any, weights: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        width = inputs.shape[0]
        hidden, factors = (
            builder.load(_as_vector(builder, address, width), align=4)
            for address in _addresses(context, builder, signature.args, values)
        )
        zeros = hidden.type(None)
        terms = builder.fmul(builder.select(builder.fcmp_ordered(">", hidden, zeros), hidden, zeros), factors)
        while width > 1:
            width //= 2
            low, high = (
                builder.shuffle_vector(terms, terms, ir.VectorType(_INDEX, width)([*range(at, at + width)]))
                for at in (0, width)
            )
            terms = builder.fadd(low, high)
        return builder.extract_element(terms, _INDEX(0))

    return types.float32(inputs, weights), generate


sum_rows = intrinsic(_define_sum)
"""`sum_rows(outputs, bias, weights, inputs, rows, start, end)`, on records' arrays of 32-bit numbers.

It sets `outputs` to `bias`, plus `inputs[index] * weights[rows[index]]` for each index from `start` to `end`.
"""
rectified_dot = intrinsic(_define_dot)
"""`rectified_dot(inputs, weights)` sums `max(input, 0) * weight`. Their length is a power of two."""
