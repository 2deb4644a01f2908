"""The states of a game in plain Python. The bot's process runs the game's code, which the server sends."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator
from random import Random
from typing import TYPE_CHECKING, Any

from delve_arena.v1 import arena_pb2 as pb
from delve_bots.sdk.states import Sampler, State
from delve_games.buffers import NOBODY
from delve_games.game import Configuration
from delve_games.plain.adapter import plain_logic
from delve_games.plain.logic import PlainState
from delve_games.plain.playouts import play_on
from delve_games.registry import configuration_in

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_loaded: dict[str, Configuration] = {}


def load_rules(configuration: pb.Configuration) -> Configuration:
    """Runs a game's code, unless that has been done, and returns the configuration with its rules."""
    if configuration.id not in _loaded:
        _loaded[configuration.id] = configuration_in(configuration, runs_code=True)
    return _loaded[configuration.id]


class PlainSampler(Sampler):
    """The sampler of a plain game's turn. Raises InputError if the game cannot be sampled."""

    def __init__(self, turn: pb.Turn, configuration: pb.Configuration) -> None:
        self.rules = load_rules(configuration)
        self.logic = plain_logic(self.rules)
        self.logic.is_in_a_bot = True
        self.logic.require("sample", "`turn.sample()`")
        super().__init__(turn, configuration)
        self._root = self.logic.unpack(turn.packed_observation)

    def _sample(self, seed: int, seeds: Iterator[int]) -> PlainSample:
        rng = Random(seed)
        return PlainSample(self, self.logic.sample(self._root, self.turn.seat, rng), rng, seeds)


class PlainSample(State):
    """A state of a plain game. Each decision is a turn, and its sensible playout is a random one."""

    __slots__ = ("_logic", "_rng", "_sampler", "_seeds", "_state")
    _sampler: PlainSampler

    def __init__(self, sampler: PlainSampler, state: PlainState, rng: Random, seeds: Iterator[int]) -> None:
        self._sampler, self._logic, self._state = sampler, sampler.logic, state
        self._rng, self._seeds = rng, seeds

    @property
    def mover(self) -> int | None:
        return None if self.over else self._state.mover

    @property
    def over(self) -> bool:
        return self._state.mover == NOBODY

    def legal_actions(self) -> list[int]:
        return self._logic.legal_actions(self._state)

    def labels(self) -> list[str]:
        return [self._logic.label(self._state, action) for action in self.legal_actions()]

    def details(self) -> list[Any]:
        return [self._sampler.rules.details(self._state, action) for action in self.legal_actions()]

    def view(self, seat: int | None = None) -> Any:
        return self._logic.view(self._state, self._viewer(seat))

    def features(self, seat: int | None = None) -> NDArray[np.float32]:
        return self._logic.features(self._state, self._viewer(seat))

    def observation(self, seat: int | None = None) -> bytes:
        return self._logic.view(self._state, self._viewer(seat)).SerializeToString()

    def apply(self, action: int) -> None:
        if (number := operator.index(action)) not in self.legal_actions():
            raise self._not_legal(action)
        self._logic.step(self._state, number, self._rng)

    def copy(self, seed: int | None = None) -> PlainSample:
        rng = Random(next(self._seeds) if seed is None else operator.index(seed))
        return PlainSample(self._sampler, self._state.copy(), rng, self._seeds)

    def estimate(self) -> list[float]:
        return self._logic.outcome(self._state)[0] if self.over else self._logic.estimate(self._state)

    def _play_on(self, is_sensible: bool, turns: int) -> None:
        play_on(self._logic, self._state, self._rng, self._rng, turns or math.inf)
