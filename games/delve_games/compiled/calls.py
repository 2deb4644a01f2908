"""How code that knows no game calls a game's rules. All pointer handling is here.

Each function of a rules module is compiled as a C function on record pointers, and `Rules` holds their
addresses. So the server and the search are compiled once for all games, and see a state only as a row of
bytes.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from delve_games.buffers import ActionFeatures, Features, Legal, Log, Outcome, Position, Priors, Rng, Wire
from delve_games.compiled.jit import Row, inlined
from delve_games.compiled.rng import scramble
from delve_games.records import Int64, Record

_MOVER_OFFSET = Position.dtype.fields["mover"][1]  # type: ignore[index]
_POINTER, _INT64 = ir.IntType(8).as_pointer(), ir.IntType(64)


class Rules(Record):
    """The addresses of a game's compiled functions, and of the config that they are called with."""

    seats: Int64
    state_bytes: Int64  # A multiple of 8.
    config: Int64  # This and the rest are addresses.
    setup: Int64
    legal_actions: Int64
    apply: Int64
    outcome: Int64
    observe: Int64
    sample: Int64
    estimate: Int64
    playout_action: Int64
    features: Int64
    write_view: Int64
    write_action: Int64
    extra_features: Int64  # This and the rest may be 0.
    settle: Int64
    action_features: Int64
    # A network's functions, which are given `evaluator` in place of the config.
    evaluate: Int64  # Takes the place of `outcome` and `estimate` in `value`.
    infer: Int64  # Takes the place of `sample` in `likely_sample`.
    priors: Int64  # Takes the place of `playout_action` in a search.
    evaluator: Int64


def _c_call(result: Any) -> Any:
    """Makes an intrinsic that calls a C function's address with a tuple of rows, records and integers."""

    def define(_: Any, address: Any, arguments: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pairs = zip(signature.args[1], cgutils.unpack_tuple(builder, values[1]), strict=True)
            operands = [_operand(context, builder, kind, value) for kind, value in pairs]
            returns = ir.VoidType() if result == types.void else _INT64
            pointer = ir.FunctionType(returns, [operand.type for operand in operands]).as_pointer()
            answer = builder.call(builder.inttoptr(values[0], pointer), operands)
            return context.get_dummy_value() if result == types.void else answer

        return result(address, arguments), generate

    return intrinsic(define)


def _operand(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        return builder.bitcast(context.make_array(kind)(context, builder, value).data, _POINTER)
    if isinstance(kind, types.Record):
        return builder.bitcast(value, _POINTER)
    return context.cast(builder, value, kind, types.int64)


_run, _ask = _c_call(types.void), _c_call(types.int64)


def _reader(kind: Any) -> Any:
    """Makes an intrinsic that indexes a row as if it held integers of this kind."""

    def define(_: Any, row: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            start = _operand(context, builder, row, values[0])
            items = builder.bitcast(start, context.get_value_type(kind).as_pointer())
            return builder.load(builder.gep(items, [values[1]]), align=1)

        return kind(row, types.int64), generate

    return intrinsic(define)


def _define_copy(_: Any, target: Any, source: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        to = _operand(context, builder, target, values[0])
        cgutils.raw_memmove(builder, to, _operand(context, builder, source, values[1]), values[2], 1)
        return context.get_dummy_value()

    return types.void(target, source, types.int64), generate


_word_at, _int32_at = _reader(types.uint64), _reader(types.int32)
copy_bytes = intrinsic(_define_copy)
"""`copy_bytes(target, source, size)`, between contiguous arrays or records."""


@inlined
def mover(state: Row) -> int:
    """Returns the seat that must act, or NOBODY."""
    return int(np.int64(np.int8(state[_MOVER_OFFSET])))


@inlined
def turn(state: Row) -> int:
    return int(np.int64(_int32_at(state, 0)))


@inlined
def copy(rules: Rules, target: Row, source: Row) -> None:
    copy_bytes(target, source, rules.state_bytes)


@inlined
def fingerprint(rules: Rules, state: Row) -> np.uint64:
    """Returns a 64-bit hash of a state or an observation."""
    digest = np.uint64(0)
    for index in range(rules.state_bytes // 8):
        digest = (digest ^ _word_at(state, index)) * np.uint64(0x9E3779B97F4A7C15)
        digest ^= digest >> np.uint64(32)
    return scramble(digest)


@inlined
def setup(rules: Rules, state: Row, rng: Rng, log: Log) -> None:
    for index in range(rules.state_bytes):
        state[index] = 0
    _run(rules.setup, (state, rules.config, rng, log))


@inlined
def legal_actions(rules: Rules, state: Row, legal: Legal) -> None:
    legal.count = 0
    _run(rules.legal_actions, (state, rules.config, legal))


@inlined
def apply(rules: Rules, state: Row, action: int, rng: Rng, log: Log) -> None:
    _run(rules.apply, (state, rules.config, action, rng, log))


@inlined
def outcome(rules: Rules, state: Row, result: Outcome) -> None:
    _run(rules.outcome, (state, rules.config, result))


@inlined
def observe(rules: Rules, state: Row, seat: int, observation: Row) -> None:
    copy(rules, observation, state)
    _run(rules.observe, (observation, rules.config, seat))


@inlined
def sample(rules: Rules, observation: Row, seat: int, rng: Rng, state: Row) -> None:
    copy(rules, state, observation)
    _run(rules.sample, (state, rules.config, seat, rng))


@inlined
def likely_sample(rules: Rules, observation: Row, seat: int, number: int, rng: Rng, state: Row) -> None:
    """Like `sample`. Where a network has a belief, gives the sample of this number in it."""
    if rules.infer:
        copy(rules, state, observation)
        _run(rules.infer, (state, rules.evaluator, seat, number, rng))
    else:
        sample(rules, observation, seat, rng, state)


@inlined
def value(rules: Rules, state: Row, result: Outcome) -> None:
    """Gives a finished game's payoffs, and an estimate of any other's."""
    if rules.evaluate:
        _run(rules.evaluate, (state, rules.evaluator, result))
    else:
        _run(rules.outcome if mover(state) < 0 else rules.estimate, (state, rules.config, result))


@inlined
def playout_action(rules: Rules, state: Row, legal: Legal, rng: Rng) -> int:
    return int(_ask(rules.playout_action, (state, rules.config, legal, rng)))


@inlined
def features(rules: Rules, observation: Row, seat: int, numbers: Features) -> None:
    numbers.count = 0
    _run(rules.features, (observation, rules.config, seat, numbers))


@inlined
def extra_features(rules: Rules, state: Row, seat: int, numbers: Features) -> None:
    """Adds to the features that `numbers` already holds."""
    _run(rules.extra_features, (state, rules.config, seat, numbers))


@inlined
def settle(rules: Rules, state: Row, settled: Row) -> None:
    copy(rules, settled, state)
    if rules.settle:
        _run(rules.settle, (settled, rules.config))


@inlined
def action_features(rules: Rules, observation: Row, legal: Legal, described: ActionFeatures) -> None:
    described.rows = described.count = 0
    _run(rules.action_features, (observation, rules.config, legal, described))


@inlined
def priors(rules: Rules, state: Row, legal: Legal, result: Priors) -> int:
    """Gives a network's probability for each action, by what the mover knows. Returns the likeliest."""
    return int(_ask(rules.priors, (state, rules.evaluator, legal, result)))


@inlined
def write_view(rules: Rules, observation: Row, seat: int, wire: Wire) -> None:
    wire.length = 0
    _run(rules.write_view, (observation, rules.config, seat, wire))


@inlined
def write_action(rules: Rules, observation: Row, action: int, wire: Wire) -> None:
    wire.length = 0
    _run(rules.write_action, (observation, rules.config, action, wire))
