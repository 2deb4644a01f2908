"""The decisions a second of kaggle-environments' `rps`, with random agents in this process.

python kaggle_rate.py SECONDS
"""

from __future__ import annotations

import random
import sys
import time
from typing import Any

from kaggle_environments import make  # type: ignore[import-not-found]


def agent(observation: Any, configuration: Any) -> int:
    return random.randrange(configuration.signs)


def decision_rate(seconds: float) -> float:
    """Both agents decide at each step. Making the environment is off the clock."""
    decisions, spent = 0, 0.0
    while not decisions or spent < seconds:
        environment = make("rps")
        started = time.perf_counter()
        steps = environment.run([agent, agent])
        spent += time.perf_counter() - started
        assert all(state.status == "DONE" for state in steps[-1])
        decisions += 2 * (len(steps) - 1)
    return decisions / spent


if __name__ == "__main__":
    print(f"{decision_rate(float(sys.argv[1])):.1f}")
