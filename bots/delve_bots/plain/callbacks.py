"""Gives a game in plain Python the C functions through which the compiled searches reach any game.

So each search is written once. It runs compiled, and calls back into Python for the rules alone.

The searches keep states in rows of bytes. They sample the root into a row, and then only move that state on.
So one Python state at a time is enough, and a row holds just what a search reads: the mover, the number of
legal actions, and a key that tells information sets apart. A search knows an action by its place in the legal
ones, so a game's own numbers may be of any size. Each decision counts as a turn.
"""

from __future__ import annotations

import contextlib
import ctypes
import time
from collections.abc import Callable, Iterable, Iterator
from random import Random
from typing import Any

import numpy as np

from delve_games.buffers import MAX_LEGAL, NOBODY, Legal, Outcome, Position, Priors, Rng
from delve_games.compiled.calls import Rules
from delve_games.plain.chance import MatchRandom
from delve_games.plain.logic import PlainLogic, PlainState
from delve_games.plain.playouts import play_out
from delve_games.records import Bytes, Int32, Int64, Record

_PLACES = np.arange(MAX_LEGAL, dtype=Legal.dtype["actions"].base).tobytes()


class Row(Position):
    """What a search reads of a state, or of an observation."""

    legal_count: Int32
    key: Int64


def _structure(record: type[Record]) -> Any:
    """Returns a record's type in ctypes, which finds one at an address many times as fast as NumPy does."""
    layout: Any = np.dtype((np.void, record.dtype))
    return np.ctypeslib.as_ctypes_type(layout)


_Row, _Legal, _Outcome, _Priors, _Rng = map(_structure, (Row, Legal, Outcome, Priors, Rng))


class CallbackKernel:
    """A plain game's rules, in the form in which one thread's search takes a compiled game's `Kernel`.

    Where the game has no `estimate`, a random playout to the end takes its place.
    """

    state_bytes = Row.dtype.itemsize

    def __init__(self, logic: PlainLogic, *, has_chance: bool) -> None:
        self._logic, self.has_estimate = logic, logic.offers("estimate")
        self._path_is_key = not (has_chance or logic.game.has_secrets)
        self._error: BaseException | None = None
        functions: dict[str, tuple[Callable[..., int | None], int]] = {
            "sample": (self._sample, 4),
            "apply": (self._apply, 5),
            "observe": (self._observe, 3),
            "legal_actions": (self._legal_actions, 3),
            "playout_action": (self._playout_action, 4),
            "outcome": (self._value, 3),
            "estimate": (self._value, 3),
            "priors": (self._priors, 4),
        }
        self._callbacks = {name: self._callback(*function) for name, function in functions.items()}
        self.rules = self._rules_of(functions.keys() - {"priors"})
        self.tree_rules = self._rules_of(functions)
        """With even priors. A tree would otherwise favour the playout policy's action, which is random."""

    def _rules_of(self, functions: Iterable[str]) -> Rules:
        rules = Rules.new()
        rules.seats, rules.state_bytes = self._logic.seats, self.state_bytes
        for name in functions:
            setattr(rules, name, ctypes.cast(self._callbacks[name], ctypes.c_void_p).value)
        return rules

    @contextlib.contextmanager
    def searching(self, root: PlainState, actions: list[int], seed: int, seconds: float) -> Iterator[Bytes]:
        """Yields the row from which to search some of a state's legal actions, at most MAX_LEGAL.

        After `seconds`, no playout starts. Leaving raises any error that the game made in the search.
        """
        self._root, self._root_actions, self._dice = root, actions, Random(seed)
        self._deadline = time.perf_counter() + seconds
        self._totals, self._playouts = [0.5] * self._logic.seats, 1
        self._error = None
        row = Row.over(memory := np.zeros(self.state_bytes, np.uint8))
        row.mover, row.legal_count = root.mover, len(actions)
        yield memory
        if self._error:
            raise self._error

    def mover(self, state: Bytes) -> int:
        return int(Row.over(state).mover)

    def legal_actions(self, observation: Bytes) -> list[int]:
        return list(range(Row.over(observation).legal_count))

    def _callback(self, function: Callable[..., int | None], arity: int) -> Any:
        """No exception can pass through compiled code. So the first is kept, and the search runs out."""

        def guarded(*arguments: int) -> int:
            try:
                return function(*arguments) or 0
            except BaseException as error:
                self._error = self._error or error
                return 0

        return ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * arity)(guarded)

    def _sample(self, row: int, config: int, seat: int, rng: int) -> None:
        if self._error:
            return
        streams = _Rng.from_address(rng).streams
        self._chance = MatchRandom(streams[0], "search")
        self._state, self._actions = self._logic.sample(self._root, seat, self._chance), self._root_actions
        if self._chance.draws or not self.has_estimate:
            streams[0] += 1  # A search takes several samples only where it sees a draw.

    def _apply(self, address: int, config: int, place: int, rng: int, log: int) -> None:
        row = _Row.from_address(address)
        row.mover = NOBODY  # It stays so after an error, which ends each simulation at once.
        if self._error:
            return
        draws = self._chance.draws
        self._logic.step(self._state, self._actions[place], self._chance)
        if self._chance.draws != draws:
            _Rng.from_address(rng).streams[0] += 1
        self._actions = self._logic.legal_actions(self._state)
        row.turn, row.key = row.turn + 1, hash((row.key, place))
        row.mover, row.legal_count = self._state.mover, min(len(self._actions), MAX_LEGAL)

    def _observe(self, address: int, config: int, seat: int) -> None:
        if not self._path_is_key:
            view = self._logic.view(self._state, seat)
            _Row.from_address(address).key = hash((view.text, view.json, *self._actions))

    def _legal_actions(self, row: int, config: int, address: int) -> None:
        legal = _Legal.from_address(address)
        legal.count = count = _Row.from_address(row).legal_count
        ctypes.memmove(legal.actions, _PLACES, count * len(_PLACES) // MAX_LEGAL)

    def _playout_action(self, row: int, config: int, legal: int, rng: int) -> int:
        return int(self._dice.random() * _Row.from_address(row).legal_count)

    def _priors(self, row: int, config: int, legal: int, priors: int) -> int:
        count = _Row.from_address(row).legal_count
        _Priors.from_address(priors).values[:count] = [1 / count] * count
        return self._playout_action(row, config, legal, 0)

    def _value(self, row: int, config: int, outcome: int) -> None:
        if not self._error:
            _Outcome.from_address(outcome).payoffs[: self._logic.seats] = self._payoffs()

    def _payoffs(self) -> list[float]:
        if self._state.mover == NOBODY:
            return self._logic.outcome(self._state)[0]
        if self.has_estimate:
            return self._logic.estimate(self._state)
        if time.perf_counter() > self._deadline:  # The mean so far favours no action.
            return [total / self._playouts for total in self._totals]
        payoffs = play_out(self._logic, self._state, self._chance, self._dice)
        self._totals = [total + payoff for total, payoff in zip(self._totals, payoffs, strict=True)]
        self._playouts += 1
        return payoffs
