"""OpenSpiel's side of benchmarks/engine.py. Run it with an interpreter that has `open_spiel`.

python open_spiel_rates.py playouts|search SECONDS
"""

from __future__ import annotations

import argparse
import random
import time
from typing import Any

import pyspiel  # type: ignore[import-not-found]

SIMULATIONS = 1000
"""In each search, as in benchmarks/engine.py."""


def playout_rate(game: Any, seconds: float) -> float:
    """Returns the decisions a second of its C++ random bots. Counting them, in Python, is off the clock."""
    bots = [pyspiel.make_uniform_random_bot(player, player) for player in range(game.num_players())]
    games, decisions, spent = 0, 0, 0.0
    while not games or spent < seconds:
        state = game.new_initial_state()
        started = time.perf_counter()
        pyspiel.evaluate_bots(state, bots, games)
        spent += time.perf_counter() - started
        decisions += sum(step.player >= 0 for step in state.full_history())
        games += 1
    return decisions / spent


def search_rate(game: Any, seconds: float) -> float:
    """Returns the simulations a second of its C++ MCTS at the first decision, each played to the end."""
    bot = pyspiel.MCTSBot(
        game,
        pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=1),
        uct_c=2.0,
        max_simulations=SIMULATIONS,
        max_memory_mb=1000,
        solve=False,
        seed=1,
        verbose=False,
    )
    dice, simulations, spent = random.Random(1), 0, 0.0
    while not simulations or spent < seconds:
        state = game.new_initial_state()
        while state.is_chance_node():
            state.apply_action(dice.choice(state.legal_actions()))
        started = time.perf_counter()
        simulations += bot.mcts_search(state).explore_count
        spent += time.perf_counter() - started
    return simulations / spent


def main() -> None:
    measures = {"playouts": playout_rate, "search": search_rate}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("seconds", type=float)
    flags = parser.parse_args()
    print(f"{measures[flags.measure](pyspiel.load_game('connect_four'), flags.seconds):.1f}")


if __name__ == "__main__":
    main()
