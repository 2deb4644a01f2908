"""The action with the best expected gain for the present turn.

It is expectimax to the end of the mover's turn, scored by the game's own estimate. Chance is sampled, with
the same samples for every action, and each position is valued once however often it comes up.
"""

from __future__ import annotations

import math
from typing import Annotated

import numpy as np

from delve_games.buffers import MAX_LEGAL, Legal
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Row, Rows, compiled, entry
from delve_games.compiled.playouts import Scratch
from delve_games.compiled.rng import position, start_spread
from delve_games.game import Configuration
from delve_games.records import Array, Bool, Bytes, Float64, Int64, Record, Word

MAX_DEPTH = 16
MEMO_SIZE = 1 << 16
STEPS_PER_SAMPLE = 100
"""Caps the work of one decision. Past the cap, the rest of a turn is left to the estimate."""
LATER_CHANCE = 64
"""Chance later in the turn gets this many times fewer samples than the first action's."""
CHECK_EVERY, CLEAR_GAP = 128, 4.0
"""At this interval of samples, sampling stops for an action this many standard errors from its rival."""
HIDDEN_SAMPLES = 4


class Frame(Record):
    """A decision within the turn, part-way through being valued. They form a stack."""

    key: Word
    tried: Int64  # Actions that have a value.
    samples: Int64  # Taken so far, for the action being tried.
    wanted: Int64
    total: Float64
    squares: Float64
    best_value: Float64
    best_action: Int64
    legal: Legal


class Memo(Record):
    """The value of a position that has been met before."""

    key: Word
    value: Float64


class Lookahead(Record):
    """The settings and the working space of a look ahead."""

    samples: Int64
    rates_forced: Bool  # Whether an action is valued even if it is the only one.
    depth: Int64  # The most decisions of the turn that are looked at.
    hidden_samples: Int64  # For an action with no chance in it, where the seat does not know the whole state.
    only: Legal  # The actions to value, or none for all.
    decision: Int64  # Counts the calls.
    values: Annotated[Array[Float64], MAX_LEGAL]  # Of the actions at the bottom of the stack.
    scratch: Scratch
    stack: Annotated[Array[Frame], MAX_DEPTH]
    memos: Annotated[Array[Memo], MEMO_SIZE]


class Greedy:
    """The policy of the greedy bot: expectimax to the end of the turn."""

    def __init__(self, configuration: Configuration, *, samples: int) -> None:
        self._kernel = configuration.kernel
        self.look = Lookahead.new()
        self.look.samples, self.look.hidden_samples, self.look.depth = samples, HIDDEN_SAMPLES, MAX_DEPTH
        self.rows = np.zeros((MAX_DEPTH + 2, self._kernel.state_bytes), np.uint8)

    def choose(self, observation: Bytes, seed: int, time_left: float) -> int:
        self.rows[0] = observation
        return look_ahead(self._kernel.rules, self.rows, self.look, seed)


@compiled
def _open(rules: Rules, frame: Frame, observation: Row, key: np.uint64) -> None:
    calls.legal_actions(rules, observation, frame.legal)
    frame.key, frame.best_value, frame.best_action = key, -np.inf, frame.legal.actions[0]
    frame.tried, frame.samples, frame.total, frame.squares = 0, 0, 0.0, 0.0


@compiled
def _try(
    rules: Rules, frame: Frame, observation: Row, state: Row, look: Lookahead, seed: int, most: int
) -> None:
    """Leaves in `state` one sample of what the action being tried leads to, and settles how many it needs."""
    scratch = look.scratch
    start_spread(scratch.chance, seed, frame.samples)
    before = position(scratch.chance)
    calls.likely_sample(rules, observation, calls.mover(observation), frame.samples, scratch.chance, state)
    sampled = position(scratch.chance)
    calls.apply(rules, state, frame.legal.actions[frame.tried], scratch.chance, scratch.log)
    if position(scratch.chance) != sampled:
        frame.wanted = most
    elif frame.samples == 0:
        frame.wanted = 1 if sampled == before else min(most, look.hidden_samples)


@compiled
def _put_chance_last(
    rules: Rules, frame: Frame, observation: Row, state: Row, look: Lookahead, seed: int
) -> None:
    """Moves the actions with no chance in them to the front, to give the others a rival to be measured by."""
    actions, sure = frame.legal.actions, 0
    for index in range(frame.legal.count):
        frame.tried = index
        _try(rules, frame, observation, state, look, seed, look.hidden_samples + 1)
        if frame.wanted <= look.hidden_samples:
            actions[sure], actions[index] = actions[index], actions[sure]
            sure += 1
    frame.tried = 0


@compiled
def _is_clear(frame: Frame) -> bool:
    """Whether the action being tried is plainly worse than an earlier one, or is last and plainly best."""
    mean = frame.total / frame.samples
    error = math.sqrt(max(0.0, frame.squares / frame.samples - mean * mean) / frame.samples)
    gap = frame.best_value - mean
    return (abs(gap) if frame.tried == frame.legal.count - 1 else gap) > CLEAR_GAP * error > 0


@compiled
def _add_sample(look: Lookahead, depth: int, value: float) -> None:
    frame, is_root = look.stack[depth], depth == 0
    frame.total += value
    frame.squares += value * value
    frame.samples += 1
    if frame.samples >= frame.wanted or (is_root and frame.samples % CHECK_EVERY == 0 and _is_clear(frame)):
        mean = frame.total / frame.samples
        if is_root:
            look.values[frame.tried] = mean
        if mean > frame.best_value:
            frame.best_value, frame.best_action = mean, frame.legal.actions[frame.tried]
        frame.tried, frame.samples, frame.total, frame.squares = frame.tried + 1, 0, 0.0, 0.0


@entry
def look_ahead(rules: Rules, rows: Rows, look: Lookahead, seed: int) -> int:
    """Returns the best action for the observation in the first of `rows`.

    The rest hold the observation of each later decision on the stack, and last the state being looked at.
    """
    look.decision += 1
    stack, memos, scratch = look.stack, look.memos, look.scratch
    samples, decision = look.samples, look.decision
    state, seat, turn = rows[-1], calls.mover(rows[0]), calls.turn(rows[0])
    root, depth, steps = stack[0], 0, 0
    _open(rules, root, rows[0], np.uint64(0))
    if look.only.count:
        root.legal.count = look.only.count
        calls.copy_bytes(root.legal.actions, look.only.actions, 2 * look.only.count)
    _put_chance_last(rules, root, rows[0], state, look, seed)
    while (root.legal.count > 1 or look.rates_forced) and root.tried < root.legal.count:
        frame = stack[depth]
        if frame.tried == frame.legal.count:
            memo = memos[(frame.key ^ np.uint64(decision)) % np.uint64(MEMO_SIZE)]  # type: ignore[call-overload]
            memo.key, memo.value = frame.key, frame.best_value
            depth -= 1
            _add_sample(look, depth, frame.best_value)
            continue
        steps = 0 if depth == 0 and frame.samples == 0 else steps + 1
        may_go_deeper = depth + 1 < look.depth and steps * root.legal.count < samples * STEPS_PER_SAMPLE
        most = samples if depth == 0 else 1 + samples // LATER_CHANCE
        _try(rules, frame, rows[depth], state, look, seed + depth, most)
        if look.depth > 1 and calls.mover(state) == seat and calls.turn(state) == turn:
            calls.observe(rules, state, seat, rows[depth + 1])
            # The decision's number makes older memos miss, yet leaves each position in the same slot.
            digest = calls.fingerprint(rules, rows[depth + 1])
            key = digest ^ np.uint64(decision)
            memo = memos[digest % np.uint64(MEMO_SIZE)]  # type: ignore[call-overload]
            if memo.key == key:
                _add_sample(look, depth, memo.value)
                continue
            if may_go_deeper:
                depth += 1
                _open(rules, stack[depth], rows[depth], key)
                continue
        calls.value(rules, state, scratch.outcome)
        _add_sample(look, depth, scratch.outcome.payoffs[seat])
    return root.best_action
