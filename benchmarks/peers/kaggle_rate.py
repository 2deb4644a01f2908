"""The decisions a second of a game of kaggle-environments, with random agents in this process.

python kaggle_rate.py rps|connectx SECONDS
"""

from __future__ import annotations

import random
import sys
import time
from typing import Any

from kaggle_environments import make  # type: ignore[import-not-found]


def any_sign(observation: Any, configuration: Any) -> int:
    return random.randrange(configuration.signs)


def any_open_column(observation: Any, configuration: Any) -> int:
    board = observation.board
    return random.choice([column for column in range(configuration.columns) if not board[column]])


GAMES = {"rps": (any_sign, 2), "connectx": (any_open_column, 1)}
"""Each game's agent, and how many of the two decide at each step."""


def decision_rate(game: str, seconds: float) -> float:
    """Making the environment is off the clock."""
    agent, deciding = GAMES[game]
    decisions, spent = 0, 0.0
    while not decisions or spent < seconds:
        environment = make(game)
        started = time.perf_counter()
        steps = environment.run([agent, agent])
        spent += time.perf_counter() - started
        assert all(state.status == "DONE" for state in steps[-1])
        decisions += deciding * (len(steps) - 1)
    return decisions / spent


if __name__ == "__main__":
    print(f"{decision_rate(sys.argv[1], float(sys.argv[2])):.1f}")
