"""The action with the best expected gain for the present turn.

It is expectimax to the end of the mover's turn, scored by the game's own estimate. Chance is sampled, with
the same samples for every action, and each position is valued once however often it comes up.
"""

from __future__ import annotations

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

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
"""After each so many samples, an action that is so many standard errors from its rival needs no more."""
HIDDEN_SAMPLES = 4
"""For an action with no chance in it, where the seat does not know the whole state."""


class Choice(Record):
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
    key: Word
    value: Float64


class Look(Record):
    """How hard to look ahead, and the working space for it."""

    samples: Int64
    rates_forced: Bool  # Whether an action is valued even if it is the only one.
    decision: Int64  # Counts the calls.
    values: Annotated[Array[Float64], MAX_LEGAL]  # Of the actions at the bottom of the stack.
    scratch: Scratch
    stack: Annotated[Array[Choice], MAX_DEPTH]
    memos: Annotated[Array[Memo], MEMO_SIZE]


class Greedy:
    def __init__(self, configuration: Configuration, *, samples: int, rules: Rules | None = None) -> None:
        """`rules` can bring another estimate than the game's."""
        self._kernel = configuration.kernel
        self._rules = self._kernel.rules if rules is None else rules
        self.look = Look.new()
        self.look.samples = samples
        self.rows = np.zeros((MAX_DEPTH + 2, self._kernel.state_bytes), np.uint8)

    def choose(self, observation: Bytes, seed: int, time_left: float) -> int:
        self.rows[0], self.look.rates_forced = observation, False
        return _look_ahead(self._rules, self.rows, self.look, seed)

    def rate(self, observation: Bytes, seed: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """Returns the legal actions, best first, and the payoff that the mover can expect from each."""
        self.rows[0], self.look.rates_forced = observation, True
        _look_ahead(self._rules, self.rows, self.look, seed)
        legal = self.look.stack[0].legal
        actions, values = np.array(legal.actions[: legal.count]), np.array(self.look.values[: legal.count])
        order = np.argsort(-values, kind="stable")
        return actions[order].astype(np.int64), values[order]


@compiled
def _open(rules: Rules, choice: Choice, observation: Row, key: np.uint64) -> None:
    calls.legal_actions(rules, observation, choice.legal)
    choice.key, choice.best_value, choice.best_action = key, -np.inf, choice.legal.actions[0]
    choice.tried, choice.samples, choice.total, choice.squares = 0, 0, 0.0, 0.0


@compiled
def _try(
    rules: Rules, choice: Choice, observation: Row, state: Row, scratch: Scratch, seed: int, most: int
) -> None:
    """Leaves in `state` one sample of what the action being tried leads to, and settles how many it needs."""
    start_spread(scratch.chance, seed, choice.samples)
    before = position(scratch.chance)
    calls.sample(rules, observation, calls.mover(observation), scratch.chance, state)
    sampled = position(scratch.chance)
    calls.apply(rules, state, choice.legal.actions[choice.tried], scratch.chance, scratch.log)
    if position(scratch.chance) != sampled:
        choice.wanted = most
    elif choice.samples == 0:
        choice.wanted = 1 if sampled == before else min(most, HIDDEN_SAMPLES)


@compiled
def _put_gambles_last(
    rules: Rules, choice: Choice, observation: Row, state: Row, scratch: Scratch, seed: int
) -> None:
    """Moves the actions with no chance in them to the front, to give the others a rival to be measured by."""
    actions, sure = choice.legal.actions, 0
    for index in range(choice.legal.count):
        choice.tried = index
        _try(rules, choice, observation, state, scratch, seed, HIDDEN_SAMPLES + 1)
        if choice.wanted <= HIDDEN_SAMPLES:
            actions[sure], actions[index] = actions[index], actions[sure]
            sure += 1
    choice.tried = 0


@compiled
def _is_clear(choice: Choice) -> bool:
    """Whether the action being tried is plainly worse than an earlier one, or is last and plainly best."""
    mean = choice.total / choice.samples
    error = math.sqrt(max(0.0, choice.squares / choice.samples - mean * mean) / choice.samples)
    gap = choice.best_value - mean
    return (abs(gap) if choice.tried == choice.legal.count - 1 else gap) > CLEAR_GAP * error > 0


@compiled
def _add_sample(look: Look, depth: int, value: float) -> None:
    choice, is_root = look.stack[depth], depth == 0
    choice.total += value
    choice.squares += value * value
    choice.samples += 1
    if choice.samples >= choice.wanted or (
        is_root and choice.samples % CHECK_EVERY == 0 and _is_clear(choice)
    ):
        mean = choice.total / choice.samples
        if is_root:
            look.values[choice.tried] = mean
        if mean > choice.best_value:
            choice.best_value, choice.best_action = mean, choice.legal.actions[choice.tried]
        choice.tried, choice.samples, choice.total, choice.squares = choice.tried + 1, 0, 0.0, 0.0


@compiled
def look_ahead(rules: Rules, rows: Rows, look: Look, seed: int) -> int:
    """Returns the best action for the observation in the first of `rows`.

    The rest hold the observation of each later choice on the stack, and last the state being looked at.
    """
    look.decision += 1
    stack, memos, scratch, samples, decision = (
        look.stack,
        look.memos,
        look.scratch,
        look.samples,
        look.decision,
    )
    state, seat, turn = rows[-1], calls.mover(rows[0]), calls.turn(rows[0])
    root, depth, steps = stack[0], 0, 0
    _open(rules, root, rows[0], np.uint64(0))
    _put_gambles_last(rules, root, rows[0], state, scratch, seed)
    while (root.legal.count > 1 or look.rates_forced) and root.tried < root.legal.count:
        choice = stack[depth]
        if choice.tried == choice.legal.count:
            memo = memos[(choice.key ^ np.uint64(decision)) % np.uint64(MEMO_SIZE)]  # type: ignore[call-overload]
            memo.key, memo.value = choice.key, choice.best_value
            depth -= 1
            _add_sample(look, depth, choice.best_value)
            continue
        steps = 0 if depth == 0 and choice.samples == 0 else steps + 1
        may_go_deeper = depth + 1 < MAX_DEPTH and steps * root.legal.count < samples * STEPS_PER_SAMPLE
        most = samples if depth == 0 else 1 + samples // LATER_CHANCE
        _try(rules, choice, rows[depth], state, scratch, seed + depth, most)
        if calls.mover(state) == seat and calls.turn(state) == turn:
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


@entry
def _look_ahead(rules: Rules, rows: Rows, look: Look, seed: int) -> int:
    return look_ahead(rules, rows, look, seed)
