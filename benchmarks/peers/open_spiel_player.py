"""OpenSpiel's C++ MCTS at Connect Four, with its solver, for benchmarks/connect_four.py.

Each line of input is a JSON object with a match's `actions`, a `seed` and the `seconds` to think. Each line
of output is the action chosen, the CPU time that it took, and the number of simulations.
"""

from __future__ import annotations

import json
import sys
import time

import pyspiel  # type: ignore[import-not-found]

EXPLORATION = 2.0
"""As in OpenSpiel's own examples."""


def main() -> None:
    game = pyspiel.load_game("connect_four")
    for line in sys.stdin:
        request, state = json.loads(line), game.new_initial_state()
        for action in request["actions"]:
            state.apply_action(action)
        bot = pyspiel.MCTSBot(
            game,
            pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=request["seed"]),
            uct_c=EXPLORATION,
            max_simulations=1 << 30,
            max_memory_mb=1000,
            solve=True,
            seed=request["seed"],
            verbose=False,
            max_wall_clock_time=request["seconds"],
        )
        started = time.process_time()
        root = bot.mcts_search(state)
        print(root.best_child().action, time.process_time() - started, root.explore_count, flush=True)


if __name__ == "__main__":
    main()
