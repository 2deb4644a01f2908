"""Many games at once, stepped by one compiled call."""

from __future__ import annotations

from typing import Annotated, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from delve_games.buffers import NOBODY, Features, Rng
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Ints, Row, Rows, SingleRows, array_of, compiled, entry
from delve_games.compiled.playouts import Scratch, is_legal
from delve_games.compiled.rng import start_search
from delve_games.errors import InputError
from delve_games.game import Configuration
from delve_games.records import Array

MAX_GAMES = 1 << 20
_ALL_LEGAL = -1

Rngs = Annotated[Array[Rng], array_of(Rng)]


class Step(NamedTuple):
    """Each array has a row for each game, and is the caller's to keep."""

    observations: NDArray[np.float32]
    """The mover's features, as `play_batches` gives them."""
    legal_mask: NDArray[np.bool_]
    seats: NDArray[np.int64]
    """Who must act."""
    rewards: NDArray[np.float32]
    """Each seat's payoff, from 0 to 1, if the last action ended the game. Otherwise 0."""
    done: NDArray[np.bool_]
    """Whether it did. The other fields then already describe the next game."""


class BatchEnv:
    def __init__(self, configuration: Configuration, games: int) -> None:
        if not 1 <= games <= MAX_GAMES:
            raise InputError(f"A batch holds 1 to {MAX_GAMES:,} games, not {games}.")
        self.configuration, self._kernel = configuration, configuration.kernel
        self._states = np.zeros((games + 1, self._kernel.state_bytes), np.uint8)  # The last is for observing.
        self._rngs = cast(Rngs, np.zeros(games, Rng.dtype))
        self._scratch, self._features = Scratch.new(), Features.new()
        self.reset()

    def reset(self, seed: int | None = None) -> Step:
        """Starts every game anew. The same seed and actions give the same games."""
        seeds = np.random.default_rng(seed).integers(1 << 62, size=len(self._rngs))
        _deal(self._kernel.rules, self._states, self._rngs, self._scratch, seeds)
        return self._describe(*self._no_rewards())

    def step(self, actions: ArrayLike) -> Step:
        """Takes an action in each game. Raises InputError, and changes nothing, if one is not legal."""
        given, (rewards, done) = np.asarray(actions), self._no_rewards()
        if given.shape != done.shape or given.dtype.kind not in "iu":
            raise InputError(f"Give {len(done)} whole numbers, one action for each game.")
        taken = given.astype(np.int64)
        wrong = _advance(self._kernel.rules, self._states, self._rngs, self._scratch, taken, rewards, done)
        if wrong != _ALL_LEGAL:
            raise InputError(f"Action {given[wrong]} is not legal in game {wrong}. Choose by `legal_mask`.")
        return self._describe(rewards, done)

    def _no_rewards(self) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
        return np.zeros((len(self._rngs), self._kernel.seats), np.float32), np.zeros(
            len(self._rngs), np.uint8
        )

    def _describe(self, rewards: NDArray[np.float32], done: NDArray[np.uint8]) -> Step:
        game, games = self.configuration.game, len(done)
        observations = np.empty((games, game.feature_count), np.float32)
        mask, seats = np.zeros((games, game.action_count), np.uint8), np.empty(games, np.int64)
        _observe(self._kernel.rules, self._states, self._scratch, self._features, observations, mask, seats)
        return Step(observations, mask.view(np.bool_), seats, rewards, done.view(np.bool_))


@entry
def _deal(rules: Rules, states: Rows, rngs: Rngs, scratch: Scratch, seeds: Ints) -> None:
    for game, seed in enumerate(seeds):
        start_search(rngs[game], seed)
        calls.setup(rules, states[game], rngs[game], scratch.log)


@compiled
def _end(rules: Rules, state: Row, rng: Rng, scratch: Scratch, rewards: SingleRows, game: int) -> None:
    calls.outcome(rules, state, scratch.outcome)
    for seat in range(rules.seats):
        rewards[game, seat] = scratch.outcome.payoffs[seat]
    calls.setup(rules, state, rng, scratch.log)


@entry
def _advance(
    rules: Rules, states: Rows, rngs: Rngs, scratch: Scratch, actions: Ints, rewards: SingleRows, done: Row
) -> int:
    """Returns the first game whose action is not legal, or _ALL_LEGAL."""
    for game, action in enumerate(actions):
        if not is_legal(rules, states[game], scratch, action):
            return game
    for game, action in enumerate(actions):
        calls.apply(rules, states[game], action, rngs[game], scratch.log)
        if calls.mover(states[game]) == NOBODY:
            done[game] = True
            _end(rules, states[game], rngs[game], scratch, rewards, game)
    return _ALL_LEGAL


@entry
def _observe(
    rules: Rules,
    states: Rows,
    scratch: Scratch,
    features: Features,
    observations: SingleRows,
    mask: Rows,
    seats: Ints,
) -> None:
    seen = states[-1]
    for game in range(len(seats)):
        seat = seats[game] = calls.mover(states[game])
        calls.observe(rules, states[game], seat, seen)
        calls.features(rules, seen, seat, features)
        calls.copy_bytes(observations[game], features.values, 4 * features.count)
        calls.legal_actions(rules, seen, scratch.legal)
        for index in range(scratch.legal.count):
            mask[game, scratch.legal.actions[index]] = True
