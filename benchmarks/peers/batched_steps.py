"""Times a batched environment. Ours and pgx's both go through this loop, so it imports neither."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

BATCH_SIZES = (256, 1024, 2048, 4096, 8192, 16384)
WARM_UP_STEPS = 30
"""These compile the step, and bring the games out of step with each other, as they are in training."""

Mask = NDArray[np.bool_]


class Batch(Protocol):
    """Many games, each of which starts again when it ends."""

    def legal_mask(self) -> Mask: ...

    def step(self, actions: NDArray[np.int32]) -> None:
        """Returns once each game's observation, mask, mover, rewards and end flag are in memory."""


def best_step_rate(new_batch: Callable[[int], Batch], seconds: float) -> float:
    """Returns the steps a second at the quickest batch size. The sizes share the seconds."""
    return max(_step_rate(new_batch(games), seconds / len(BATCH_SIZES)) for games in BATCH_SIZES)


def _step_rate(batch: Batch, seconds: float) -> float:
    """The actions are legal and random, and choosing them is off the clock."""
    rng, steps, spent = np.random.default_rng(0), 0, 0.0
    for _ in range(WARM_UP_STEPS):
        batch.step(_any_legal(batch.legal_mask(), rng))
    while not steps or spent < seconds:
        actions = _any_legal(batch.legal_mask(), rng)
        started = time.perf_counter()
        batch.step(actions)
        spent, steps = spent + time.perf_counter() - started, steps + len(actions)
    return steps / spent


def _any_legal(mask: Mask, rng: np.random.Generator) -> NDArray[np.int32]:
    return (mask * (1 + rng.random(mask.shape, np.float32))).argmax(axis=1).astype(np.int32)
