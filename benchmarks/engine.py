"""The speed of the rules, the search and the batched environment on one core, with no server in the way.

python -m benchmarks.engine fortune --seats 4
"""

from __future__ import annotations

import argparse
import itertools
import math
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.peers.batched_steps import Mask, best_step_rate
from delve_bots.builtin import built_in
from delve_bots.environments import BatchEnv
from delve_bots.search import Mcts
from delve_games import Configuration, Playthrough, load_game
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Row, entry
from delve_games.compiled.playouts import Scratch, play_at_random
from delve_games.compiled.rng import start_search
from delve_games.records import Bytes

GAMES_PER_CALL = 100
OPENINGS = 50
SIMULATIONS = 1000
"""The budget of each search, as for the peer. Only the simulations that are run are counted."""


@entry
def _play_games(rules: Rules, state: Row, scratch: Scratch, seed: int, games: int) -> int:
    start_search(scratch.chance, 2 * seed)
    start_search(scratch.policy_rng, 2 * seed + 1)
    decisions = 0
    for _ in range(games):
        calls.setup(rules, state, scratch.chance, scratch.log)
        decisions += play_at_random(rules, state, scratch)
    return decisions


def playout_rate(game: str, seats: int, seconds: float) -> float:
    """Returns the decisions a second of whole games played at random, set-up and scoring included."""
    kernel = load_game(game).configure(seats).kernel
    state, scratch = np.zeros(kernel.state_bytes, np.uint8), Scratch.new()
    return _rate(lambda seed: _play_games(kernel.rules, state, scratch, seed, GAMES_PER_CALL), seconds)


def search_rate(game: str, seats: int, seconds: float, rollout: str = "random", threads: int = 1) -> float:
    """Returns the simulations a second of MCTS at a game's first choice. `rollout` is the bot's option."""
    configuration = load_game(game).configure(seats)
    search = built_in("mcts", {"sims": SIMULATIONS, "rollout": rollout, "threads": threads}).policy(
        configuration
    )
    assert isinstance(search, Mcts)
    openings = [_opening(configuration, seed) for seed in range(OPENINGS)]

    def search_once(seed: int) -> int:
        search.choose(openings[seed % OPENINGS], seed, math.inf)
        return search.simulations_run

    return _rate(search_once, seconds)


def environment_rate(game: str, seats: int, seconds: float) -> float:
    """Returns the steps a second of the batched environment, at its best batch size."""
    configuration = load_game(game).configure(seats)
    return best_step_rate(lambda games: _Batch(configuration, games), seconds)


class _Batch:
    """A `BatchEnv` as `best_step_rate` takes it."""

    def __init__(self, configuration: Configuration, games: int) -> None:
        self._env = BatchEnv(configuration, games)
        self._last = self._env.reset(0)

    def legal_mask(self) -> Mask:
        return self._last.legal_mask

    def step(self, actions: ArrayLike) -> None:
        self._last = self._env.step(actions)


def _opening(configuration: Configuration, seed: int) -> Bytes:
    """Returns the mover's observation at the first decision that has a choice."""
    match = Playthrough(configuration, seed)
    while len(legal := match.legal_actions()) == 1:
        match.apply(legal[0])
    return configuration.kernel.observe(match.state, match.mover)


def _rate(work: Callable[[int], int], seconds: float) -> float:
    """Calls `work` with seed after seed, and returns the sum of its answers for each second."""
    seeds, done, started = itertools.count(), 0, time.perf_counter()
    while not done or time.perf_counter() - started < seconds:
        done += work(next(seeds))
    return done / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="fortune")
    parser.add_argument("--seats", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=2.0)
    flags = parser.parse_args()
    print(f"random playouts: {playout_rate(flags.game, flags.seats, flags.seconds):,.0f} decisions/s")
    print(f"search: {search_rate(flags.game, flags.seats, flags.seconds):,.0f} simulations/s")
    print(f"environment: {environment_rate(flags.game, flags.seats, flags.seconds):,.0f} steps/s")


if __name__ == "__main__":
    main()
