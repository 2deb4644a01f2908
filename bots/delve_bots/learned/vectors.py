"""The inner loops of a layer, in LLVM's vectors. Numba's own loops cannot keep the sums in registers.

The order of the sums is fixed, so every processor gives the same answer.
"""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

SPAN = 64
"""How many numbers are handled at once. More would not fit in a processor's registers."""
_INDEX, _WORD = ir.IntType(32), ir.IntType(64)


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
        for column in range(0, width, SPAN):
            span = min(SPAN, width - column)
            bias_part, weights_part, outputs_part = (
                builder.gep(address, [_WORD(column)]) for address in (bias_at, weights_at, outputs_at)
            )
            total = cgutils.alloca_once_value(
                builder, builder.load(_as_vector(builder, bias_part, span), align=4)
            )
            with cgutils.for_range(builder, values[-1], start=values[-2]) as loop:
                row = builder.sext(builder.load(builder.gep(rows_at, [loop.index])), _WORD)
                value = builder.load(builder.gep(inputs_at, [loop.index]))
                alone = builder.insert_element(ir.VectorType(ir.FloatType(), span)(None), value, _INDEX(0))
                broadcast = builder.shuffle_vector(alone, alone, ir.VectorType(_INDEX, span)(None))
                first = builder.gep(weights_part, [builder.mul(row, _WORD(width))])
                product = builder.fmul(broadcast, builder.load(_as_vector(builder, first, span), align=4))
                builder.store(builder.fadd(builder.load(total), product), total)
            builder.store(builder.load(total), _as_vector(builder, outputs_part, span), align=4)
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


def _define_active(_: Any, inputs: Any, start: Any, signed: Any) -> Any:
    assert inputs.shape[0] % SPAN == 0

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (inputs_at,) = _addresses(context, builder, signature.args[:1], values)
        numbers = builder.load(_as_vector(builder, builder.gep(inputs_at, [values[1]]), SPAN), align=4)
        signed_bits, positive_bits = (
            builder.bitcast(builder.fcmp_ordered(test, numbers, numbers.type(None)), _WORD)
            for test in ("!=", ">")
        )
        return builder.select(values[2], signed_bits, positive_bits)

    return types.int64(inputs, types.int64, types.boolean), generate


def _define_lowest(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.true_bit)

    return types.int64(types.int64), generate


active_bits = intrinsic(_define_active)
"""`active_bits(inputs, start, signed)` has a bit for each of `SPAN` inputs: set if it is above 0, or, if they
are `signed`, not 0."""
lowest_bit = intrinsic(_define_lowest)
"""`lowest_bit(bits)` is the place of the lowest bit that is set. There must be one."""
sum_rows = intrinsic(_define_sum)
"""`sum_rows(outputs, bias, weights, inputs, rows, start, end)`, on records' arrays of 32-bit numbers.

It sets `outputs` to `bias`, plus `inputs[index] * weights[rows[index]]` for each index from `start` to `end`.
"""
rectified_dot = intrinsic(_define_dot)
"""`rectified_dot(inputs, weights)` sums `max(input, 0) * weight`. Their length is a power of two."""
