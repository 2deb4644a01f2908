"""The examples that self-play makes, and the store of the latest ones that fitting draws on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_POSITIONS = 250_000
MAX_DECISIONS = 30_000
"""Fitting draws on this many of the latest positions and searched decisions. A checkpoint leaves them out."""


class Positions(NamedTuple):
    """Examples for the value network."""

    inputs: NDArray[np.float16]
    targets: NDArray[np.float32]
    """For each output of the network. NaN where there is nothing to learn."""


class Decision(NamedTuple):
    """An example for the policy: a decision's `ActionFeatures`, and what its search made of each action."""

    ends: NDArray[np.int32]
    indices: NDArray[np.int16]
    values: NDArray[np.float16]
    probabilities: NDArray[np.float32]


class Experience(NamedTuple):
    """The examples from some games."""

    positions: Positions
    decisions: list[Decision]


class ReplayBuffer:
    """The latest examples."""

    def __init__(self, inputs: int, outputs: int, action_features: int) -> None:
        self._inputs = np.zeros((MAX_POSITIONS, inputs), np.float16)
        self._targets = np.zeros((MAX_POSITIONS, outputs), np.float32)
        self._added, self._action_features = 0, action_features
        self._decisions: list[Decision] = []

    def add(self, experiences: Sequence[Experience]) -> None:
        for (inputs, targets), decisions in experiences:
            rows = (self._added + np.arange(len(inputs))) % MAX_POSITIONS
            self._inputs[rows], self._targets[rows] = inputs, targets
            self._added += len(inputs)
            self._decisions += decisions
        del self._decisions[:-MAX_DECISIONS]

    def positions(self, shape: tuple[int, ...], rng: np.random.Generator) -> Positions:
        """Returns positions drawn at random, in an array of this shape."""
        rows = rng.integers(min(self._added, MAX_POSITIONS), size=shape)
        return Positions(self._inputs[rows], self._targets[rows])

    def decisions(
        self, count: int, rows: int, rng: np.random.Generator
    ) -> Iterator[tuple[NDArray[Any], ...]]:
        """Draws about `count` decisions, and yields them in minibatches of `rows` rows."""
        chosen: list[Decision] = []
        used = 0
        for index in rng.integers(len(self._decisions), size=count).tolist() if count else ():
            decision = self._decisions[index]
            if used + len(decision.ends) > rows:
                yield self._minibatch(chosen, rows)
                chosen, used = [], 0
            chosen.append(decision)
            used += len(decision.ends)
        if chosen:
            yield self._minibatch(chosen, rows)

    def _minibatch(self, decisions: Sequence[Decision], rows: int) -> tuple[NDArray[Any], ...]:
        """Returns the features of each row, the first row of its decision, and its probability.

        A decision's first row holds what its actions share. It and any spare rows have NaN for a probability.
        """
        ends, indices, values, probabilities = map(np.concatenate, zip(*decisions, strict=True))
        sizes = np.array([len(decision.ends) for decision in decisions])
        firsts, lengths = np.cumsum(sizes) - sizes, np.diff(ends, prepend=0)
        lengths[firsts] = ends[firsts]
        features = np.zeros((rows, self._action_features), np.float16)
        features[np.repeat(np.arange(len(ends)), lengths), indices] = values
        first_rows, targets = np.zeros(rows, np.int32), np.full(rows, np.nan, np.float32)
        first_rows[: len(ends)] = np.repeat(firsts, sizes)
        targets[np.flatnonzero(first_rows[: len(ends)] != np.arange(len(ends)))] = probabilities
        return features, first_rows, targets
