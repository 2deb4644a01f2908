"""OpenSpiel's side of benchmarks/engine.py, at Connect Four. It needs an interpreter that has `open_spiel`.

python open_spiel_rates.py playouts|search SECONDS
"""

from __future__ import annotations

import argparse
import statistics
import time
from typing import Any

import pyspiel  # type: ignore[import-not-found]

SIMULATIONS = 1000
"""In each search, as in benchmarks/engine.py."""

PLAYOUTS_PER_CALL = 2000
SAMPLE_GAMES = 10_000


def playout_rate(game: Any, seconds: float) -> float:
    """Returns the decisions a second of whole games at random, with no Python between the games.

    A search of one simulation does nothing but have its evaluator play them from the start.
    """
    bot = _mcts(game, simulations=1, playouts=PLAYOUTS_PER_CALL)
    return _simulation_rate(game, bot, seconds) * PLAYOUTS_PER_CALL * _mean_decisions(game)


def search_rate(game: Any, seconds: float) -> float:
    """Returns the simulations a second of MCTS at the first decision, each played to the end at random."""
    return _simulation_rate(game, _mcts(game, simulations=SIMULATIONS, playouts=1), seconds)


def _mcts(game: Any, simulations: int, playouts: int) -> Any:
    return pyspiel.MCTSBot(
        game,
        pyspiel.RandomRolloutEvaluator(n_rollouts=playouts, seed=1),
        uct_c=2.0,
        max_simulations=simulations,
        max_memory_mb=1000,
        solve=False,
        seed=1,
        verbose=False,
    )


def _simulation_rate(game: Any, bot: Any, seconds: float) -> float:
    state, simulations, started = game.new_initial_state(), 0, time.perf_counter()
    while not simulations or time.perf_counter() - started < seconds:
        simulations += bot.mcts_search(state).explore_count
    return simulations / (time.perf_counter() - started)


def _mean_decisions(game: Any) -> float:
    """Returns the mean length of a random game, which the evaluator does not report."""
    bots = [pyspiel.make_uniform_random_bot(player, player) for player in range(game.num_players())]
    states = [game.new_initial_state() for _ in range(SAMPLE_GAMES)]
    for state in states:
        pyspiel.evaluate_bots(state, bots, 0)
    return statistics.fmean(state.move_number() for state in states)


def main() -> None:
    measures = {"playouts": playout_rate, "search": search_rate}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("seconds", type=float)
    flags = parser.parse_args()
    print(f"{measures[flags.measure](pyspiel.load_game('connect_four'), flags.seconds):.1f}")


if __name__ == "__main__":
    main()
