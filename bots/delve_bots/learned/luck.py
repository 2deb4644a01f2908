"""Measures the luck of a match, as AIVAT does for poker.

The luck of a draw is the value of its result, less the mean value of reruns from the same true state. Each
such term averages 0, whatever the network and however the bots play. So a score less its luck has the same
mean as the score, and with a good network far less variance.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from delve_bots.learned.game_settings import GameSettings, settings_for
from delve_bots.learned.network import Evaluator, Network, evaluate
from delve_bots.learned.shape import PAYOFFS, VALUES, Layers
from delve_games.buffers import Log, Rng
from delve_games.compiled import calls
from delve_games.compiled.jit import Ints, Row, Rows, SingleRows, Words, compiled, entry
from delve_games.compiled.rng import bot_seed, position, start_match, start_spread
from delve_games.game import Configuration
from delve_games.records import Array, Float64, Int64, Record
from delve_games.seeds import seed_keys

SET_UP = -1
"""Stands for the action that sets a game up."""
_RERUN_SEEDS = 1 << 40
"""Reruns take the seeds of decisions from here on, which no bot is ever given."""


class Draw(Record):
    """One step of a match, with its luck."""

    reruns: Int64
    rng: Rng  # The match's.
    spare: Rng
    log: Log  # Never listening.
    luck: Annotated[Array[Float64], VALUES]  # As an Evaluation's values are laid out.


class Luck:
    """An estimator of luck, for one configuration and one network."""

    def __init__(
        self, configuration: Configuration, layers: Layers, reruns: int | None = None, half: int = PAYOFFS
    ) -> None:
        self._evaluator, self._seats = Evaluator(configuration, layers, half), configuration.seats
        self._draw = Draw.new()
        # A run that stored weights with no policy was begun with the default, and must go on with it.
        settings = settings_for(configuration.game.name) if "policy" in layers else GameSettings()
        self._draw.reruns = reruns or settings.luck_reruns
        self._rows = np.zeros((3, configuration.kernel.state_bytes), np.uint8)

    def of(self, seed: int, actions: Sequence[int] | ArrayLike) -> list[float]:
        """Returns each seat's luck in a match. The actions must be legal, and may stop before the end."""
        return list(self.by_step(seed, actions).sum(axis=0, dtype=np.float64).tolist())

    def by_step(self, seed: int, actions: Sequence[int] | ArrayLike) -> SingleRows:
        """Returns a row of each seat's luck for the set-up, and then one for each action."""
        taken = np.array(actions, np.int64)
        luck = np.zeros((len(taken) + 1, self._seats), np.float32)
        _measure(self._evaluator.network, self._draw, self._rows, seed_keys([seed])[0], taken, luck)
        return luck


@compiled
def _take(network: Network, draw: Draw, state: Row, action: int, rng: Rng) -> None:
    if action == SET_UP:
        calls.setup(network.rules, state, rng, draw.log)
    else:
        calls.apply(network.rules, state, action, rng, draw.log)


@compiled
def step(network: Network, draw: Draw, rows: Rows, action: int, seed: int) -> None:
    """Takes an action in the first of three `rows`, and leaves its luck in `draw`."""
    state, before, rerun = rows[0], rows[1], rows[2]
    calls.copy(network.rules, before, state)
    undrawn = position(draw.rng)
    _take(network, draw, state, action, draw.rng)
    for output in range(VALUES):
        draw.luck[output] = 0.0
    if position(draw.rng) == undrawn:
        return
    for sample in range(draw.reruns):
        calls.copy(network.rules, rerun, before)
        start_spread(draw.spare, seed, sample)
        _take(network, draw, rerun, action, draw.spare)
        evaluation = evaluate(network, rerun)
        for output in range(VALUES):
            draw.luck[output] -= evaluation.values[output]
    evaluation = evaluate(network, state)
    for output in range(VALUES):
        draw.luck[output] = evaluation.values[output] + draw.luck[output] / draw.reruns


@entry
def _measure(network: Network, draw: Draw, rows: Rows, key: Words, actions: Ints, luck: SingleRows) -> None:
    start_match(draw.rng, key[0], key[1])
    for taken in range(len(actions) + 1):
        seed = bot_seed(key[0], key[1], 0, _RERUN_SEEDS + taken)
        step(network, draw, rows, actions[taken - 1] if taken else SET_UP, seed)
        for seat in range(network.rules.seats):
            luck[taken, seat] = draw.luck[network.half + seat]
