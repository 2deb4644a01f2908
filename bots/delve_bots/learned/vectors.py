"""The inner loop of a layer, in LLVM's vectors. Numba's own loop cannot keep the sums in registers."""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic


def _define(_: Any, outputs: Any, bias: Any, weights: Any, inputs: Any, rows: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        width = outputs.shape[0]
        vector = ir.VectorType(ir.FloatType(), width)
        outputs_at, bias_at, weights_at, inputs_at, rows_at = (
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(signature.args[:-1], values, strict=False)
        )

        def as_vector(address: Any) -> Any:
            return builder.bitcast(address, vector.as_pointer())

        total = cgutils.alloca_once_value(builder, builder.load(as_vector(bias_at), align=4))
        with cgutils.for_range(builder, values[-1]) as loop:
            row = builder.load(builder.gep(rows_at, [loop.index]))
            value = builder.load(builder.gep(inputs_at, [row]))
            alone = builder.insert_element(vector(None), value, ir.IntType(32)(0))
            broadcast = builder.shuffle_vector(alone, alone, ir.VectorType(ir.IntType(32), width)(None))
            start = builder.gep(weights_at, [builder.mul(row, row.type(width))])
            product = builder.fmul(broadcast, builder.load(as_vector(start), align=4))
            builder.store(builder.fadd(builder.load(total), product), total)
        builder.store(builder.load(total), as_vector(outputs_at), align=4)
        return context.get_dummy_value()

    return types.void(outputs, bias, weights, inputs, rows, types.int64), generate


sum_rows = intrinsic(_define)
"""`sum_rows(outputs, bias, weights, inputs, rows, count)`, on records' arrays of 32-bit floats.

It sets `outputs` to `bias`, plus `inputs[row] * weights[row]` for the first `count` of `rows`. The order of
the sums is fixed, so every processor gives the same answer.
"""
