"""Many games at once, stepped by one compiled call."""

from __future__ import annotations

from typing import Annotated, Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from delve_games.buffers import NOBODY, Features, Rng
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Ints, Row, Rows, SingleRows, array_of, compiled, entry
from delve_games.compiled.playouts import Scratch
from delve_games.compiled.rng import start_search
from delve_games.errors import InputError
from delve_games.game import Configuration
from delve_games.records import Array, Record

MAX_GAMES = 1 << 20
_ALL_LEGAL = -1
_NO_ACTIONS = np.zeros(0, np.int64)

Rngs = Annotated[Array[Rng], array_of(Rng)]


class Step(NamedTuple):
    """What a reset or a step returns. Each array has a row for each game, and is the caller's to keep."""

    observations: NDArray[np.float32]
    """The mover's features, as `play_batches` gives them."""
    legal_mask: NDArray[np.bool_]
    seats: NDArray[np.int64]
    """Who must act."""
    rewards: NDArray[np.float32]
    """Each seat's payoff, from 0 to 1, if the last action ended the game. Otherwise 0."""
    done: NDArray[np.bool_]
    """Whether the last action ended the game. The other fields then already describe the next game."""


class Workspace(Record):
    """The rules and all the working space, as one argument: a call from Python pays for each."""

    rules: Rules
    scratch: Scratch
    features: Features


class BatchEnv:
    """A vectorised environment: many games, each of which starts again when it ends."""

    def __init__(self, configuration: Configuration, games: int) -> None:
        if not 1 <= games <= MAX_GAMES:
            raise InputError(f"An environment holds 1 to {MAX_GAMES:,} games, not {games}.")
        self.configuration, kernel, game = configuration, configuration.kernel, configuration.game
        self._states = np.zeros((games + 1, kernel.state_bytes), np.uint8)  # The last is for observing.
        self._rngs = cast(Rngs, np.zeros(games, Rng.dtype))
        self._mask = np.zeros((games, game.action_count), np.uint8)
        self._space = _workspace(configuration)
        self._shapes = (games, game.feature_count), (games, kernel.seats)
        self._seeds = np.random.default_rng()
        self.reset()

    def __getstate__(self) -> dict[str, Any]:
        """Leaves out the working space, which holds addresses in this process."""
        return {name: value for name, value in vars(self).items() if name != "_space"}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes, _space=_workspace(attributes["configuration"]))

    def reset(self, seed: int | None = None) -> Step:
        """Starts every game anew. A seed fixes these games, and those of later resets that give none."""
        if seed is not None:
            self._seeds = np.random.default_rng(seed)
        seeds = self._seeds.integers(1 << 62, size=len(self._rngs))
        _set_up(self._space, self._states, self._rngs, seeds)
        return self._take(_NO_ACTIONS)

    def step(self, actions: ArrayLike) -> Step:
        """Takes an action in each game. Raises InputError, and changes nothing, if one is not legal."""
        given = np.asarray(actions)
        if given.shape != self._rngs.shape or given.dtype.kind not in "iu":  # type: ignore[attr-defined]
            raise InputError(f"Give {len(self._rngs)} whole numbers, one action for each game.")
        return self._take(given.astype(np.int64))

    def _take(self, actions: NDArray[np.int64]) -> Step:
        observations, rewards = np.empty(self._shapes[0], np.float32), np.zeros(self._shapes[1], np.float32)
        seats, done = np.empty(len(rewards), np.int64), np.zeros(len(rewards), np.uint8)
        wrong = _step(
            self._space, self._states, self._rngs, self._mask, actions, observations, seats, rewards, done
        )
        if wrong != _ALL_LEGAL:
            raise InputError(f"Action {actions[wrong]} is not legal in game {wrong}. Choose by `legal_mask`.")
        return Step(observations, self._mask.view(np.bool_).copy(), seats, rewards, done.view(np.bool_))


def _workspace(configuration: Configuration) -> Workspace:
    space = Workspace.new()
    space.rules = configuration.kernel.rules
    return space


@entry
def _set_up(space: Workspace, states: Rows, rngs: Rngs, seeds: Ints) -> None:
    for game, seed in enumerate(seeds):
        start_search(rngs[game], seed)
        calls.setup(space.rules, states[game], rngs[game], space.scratch.log)


@compiled
def _end(rules: Rules, state: Row, rng: Rng, scratch: Scratch, rewards: SingleRows, game: int) -> None:
    calls.outcome(rules, state, scratch.outcome)
    for seat in range(rules.seats):
        rewards[game, seat] = scratch.outcome.payoffs[seat]
    calls.setup(rules, state, rng, scratch.log)


@entry
def _step(
    space: Workspace,
    states: Rows,
    rngs: Rngs,
    mask: Rows,
    actions: Ints,
    observations: SingleRows,
    seats: Ints,
    rewards: SingleRows,
    done: Row,
) -> int:
    """Takes any actions, and describes each game. Returns the first with an illegal one, or _ALL_LEGAL."""
    rules, scratch, features, seen = space.rules, space.scratch, space.features, states[-1]
    for game, action in enumerate(actions):
        if not (0 <= action < mask.shape[1] and mask[game, action]):
            return game
    for game, action in enumerate(actions):
        calls.apply(rules, states[game], action, rngs[game], scratch.log)
        if calls.mover(states[game]) == NOBODY:
            done[game] = True
            _end(rules, states[game], rngs[game], scratch, rewards, game)
    mask[:] = False
    for game in range(len(seats)):
        state = states[game]
        seat = seats[game] = calls.mover(state)
        calls.observe(rules, state, seat, seen)
        calls.features(rules, seen, seat, features)
        calls.copy_bytes(observations[game], features.values, 4 * features.count)
        calls.legal_actions(rules, seen, scratch.legal)
        row = mask[game]
        for index in range(scratch.legal.count):
            row[np.uint16(scratch.legal.actions[index])] = True  # Unsigned, it needs no check for wrapping.
    return _ALL_LEGAL
