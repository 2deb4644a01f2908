"""The steps a second of the `raw_env` of PettingZoo's `connect_four`, each with its observation and mask.

python pettingzoo_rate.py SECONDS
"""

from __future__ import annotations

import random
import sys
import time

from pettingzoo.classic.connect_four.connect_four import raw_env


def step_rate(seconds: float) -> float:
    """Picking legal actions is off the clock."""
    env, steps, spent = raw_env(), 0, 0.0
    env.reset()
    seen = env.observe(env.agent_selection)
    while not steps or spent < seconds:
        action = random.choice(seen["action_mask"].nonzero()[0].tolist())
        started = time.perf_counter()
        env.step(action)
        if any(env.terminations.values()):
            env.reset()
        seen = env.observe(env.agent_selection)
        spent, steps = spent + time.perf_counter() - started, steps + 1
    return steps / spent


if __name__ == "__main__":
    print(f"{step_rate(float(sys.argv[1])):.1f}")
