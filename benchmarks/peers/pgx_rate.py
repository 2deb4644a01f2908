"""The steps a second of pgx's Connect Four on the CPU, jitted and vmapped, at its best batch size.

python pgx_rate.py SECONDS
"""

from __future__ import annotations

import sys

import jax
import numpy as np
import pgx  # type: ignore[import-not-found]
from batched_steps import Mask, best_step_rate  # type: ignore[import-not-found]
from numpy.typing import NDArray
from pgx.experimental import auto_reset  # type: ignore[import-not-found]


class PgxBatch:
    """pgx's environment as `best_step_rate` takes it.

    Every game starts from one state that is made in advance. That spares pgx the random choice of a first
    player, which it would otherwise work out for every game at every step, and which ours does not make.
    """

    def __init__(self, games: int) -> None:
        env, key = pgx.make("connect_four"), jax.random.key(0)
        first = env.init(key)
        step = auto_reset(env.step, lambda _: first)
        self._step = jax.jit(jax.vmap(lambda state, action: step(state, action, key)))
        self._states = jax.tree.map(lambda field: np.repeat(np.asarray(field)[None], games, axis=0), first)

    def legal_mask(self) -> Mask:
        return np.asarray(self._states.legal_action_mask)

    def step(self, actions: NDArray[np.int32]) -> None:
        self._states = jax.block_until_ready(self._step(self._states, actions))


if __name__ == "__main__":
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_cpu_enable_async_dispatch", False)  # On one core, a second thread only costs time.
    print(f"{best_step_rate(PgxBatch, float(sys.argv[1])):.1f}")
