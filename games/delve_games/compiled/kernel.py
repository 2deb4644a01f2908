"""A game's compiled rules, bound to one configuration, for calls from Python one at a time."""

from __future__ import annotations

import ctypes
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from delve_games.buffers import NOBODY, Event, Features, Legal, Log, Outcome, Position, Rng, Wire
from delve_games.compiled import calls
from delve_games.compiled.jit import Words, entry
from delve_games.compiled.rng import start_match
from delve_games.records import Bytes, Record
from delve_games.seeds import seed_keys


def match_rng(seed: int) -> Rng:
    """Returns the random streams of the match with this seed, at their start."""
    rng = Rng.new()
    _start_match(rng, seed_keys([seed])[0])
    return rng


@entry
def _start_match(rng: Rng, key: Words) -> None:
    start_match(rng, key[0], key[1])


class Kernel:
    """A game's compiled rules for one configuration. It runs them on states held as rows of bytes.

    Nothing here checks its arguments: an action must be legal, and a state must come from these rules or from
    `Game.read_view`. `Playthrough` is the checked way to play.
    """

    def __init__(self, compiled: Mapping[str, Any], config: Record, seats: int, state: type[Record]) -> None:
        """`compiled` has the `jit.callback` of each of a game's `Functions`, by name."""
        self._functions: dict[str, Callable[..., int]] = {
            name: ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * _arity(function))(function.address)
            for name, function in compiled.items()
        }
        self.config: Any = config
        self._config_address = address_of(self.config)
        self._functions["prepare"](self._config_address)
        self.seats = seats
        self.state_bytes = -(-state.dtype.itemsize // 8) * 8

        self.rules = calls.Rules.new()
        """What compiled code takes. It points into this object, so keep the kernel while it is in use."""
        self.rules.seats, self.rules.state_bytes = self.seats, self.state_bytes
        self.rules.config = self._config_address
        for name in compiled.keys() - {"prepare"}:
            setattr(self.rules, name, compiled[name].address)

    def _call(self, name: str, state: Bytes, *arguments: int | Record) -> int:
        operands = [address_of(a) if isinstance(a, np.void) else a for a in arguments]
        return self._functions[name](state.ctypes.data, self._config_address, *operands)

    def setup(self, rng: Rng) -> tuple[Bytes, list[Event]]:
        """Returns a new game's state, and the events of setting it up."""
        state, log = np.zeros(self.state_bytes, np.uint8), _listening_log()
        self._call("setup", state, rng, log)
        return state, _events(log)

    def mover(self, state: Bytes) -> int:
        return int(Position.over(state).mover)

    def legal_actions(self, state: Bytes) -> list[int]:
        legal = self._legal(state)
        return legal.actions[: legal.count].tolist()

    def _legal(self, state: Bytes) -> Legal:
        legal = Legal.new()
        if self.mover(state) != NOBODY:
            self._call("legal_actions", state, legal)
        return legal

    def apply(self, state: Bytes, action: int, rng: Rng) -> list[Event]:
        """Changes `state` by a legal action, and returns what happened."""
        log = _listening_log()
        self._call("apply", state, action, rng, log)
        return _events(log)

    def outcome(self, state: Bytes) -> tuple[list[float], list[int]]:
        """Returns a finished game's payoffs and points."""
        outcome = Outcome.new()
        self._call("outcome", state, outcome)
        return outcome.payoffs[: self.seats].tolist(), outcome.points[: self.seats].tolist()

    def estimate(self, state: Bytes) -> list[float]:
        """Returns the game's quick estimate of an unfinished game's payoffs."""
        outcome = Outcome.new()
        self._call("estimate", state, outcome)
        return outcome.payoffs[: self.seats].tolist()

    def observe(self, state: Bytes, seat: int) -> Bytes:
        observation = state.copy()
        self._call("observe", observation, seat)
        return observation

    def sample(self, observation: Bytes, seat: int, rng: Rng) -> Bytes:
        state = observation.copy()
        self._call("sample", state, seat, rng)
        return state

    def playout_action(self, state: Bytes, rng: Rng) -> int:
        return self._call("playout_action", state, self._legal(state), rng)

    def features(self, observation: Bytes, seat: int) -> NDArray[np.float32]:
        features = Features.new()
        self._call("features", observation, seat, features)
        return np.array(features.values[: features.count], np.float32)

    def view_bytes(self, observation: Bytes, seat: int) -> bytes:
        """Returns the typed view of an observation, serialised."""
        return self._write("write_view", observation, seat)

    def action_bytes(self, observation: Bytes, action: int) -> bytes:
        """Returns the typed message of a legal action, serialised."""
        return self._write("write_action", observation, action)

    def _write(self, name: str, observation: Bytes, argument: int) -> bytes:
        wire = Wire.new()
        self._call(name, observation, argument, wire)
        return np.asarray(wire.content[: wire.length]).tobytes()


def _arity(function: Any) -> int:
    return len(inspect.signature(function.__wrapped__).parameters)


def address_of(record: Any) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(record.base))


def _listening_log() -> Log:
    log = Log.new()
    log.listening = True
    return log


def _events(log: Log) -> list[Event]:
    return list(np.array(log.events[: log.count]))
