"""Where a search's simulations run: in one tree, or on several threads with a tree each."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import cast

import numpy as np

from delve_bots.search import tree
from delve_bots.search.tree import Edge, Edges, Halving, Node, Nodes, Tree
from delve_games.buffers import MAX_LEGAL
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Floats, Ints
from delve_games.compiled.playouts import TO_THE_END, Scratch
from delve_games.records import Bytes

EDGES_PER_NODE = 24
LEAST_SYNC_ROUNDS, SYNC_GROWTH = 64, 0.25
"""Threads add up their totals after this many rounds each, or this share of all so far if that is more."""
_SEED_STRIDE = 1 << 40


class SearchThread:
    """One thread's part of a search: a tree, and the working space to simulate in it."""

    slice_seconds = 0.001
    """About how long to simulate between looks at the clock."""

    def __init__(self, rules: Rules, nodes: int, exploration: float, rollout_turns: int) -> None:
        self._rules, self._tree, self._scratch = rules, Tree.new(), Scratch.new()
        self._tree.exploration, self._tree.rollout_turns = exploration, rollout_turns
        self._nodes = cast(Nodes, np.zeros(2 * nodes, Node.dtype))
        self._edges = cast(Edges, np.zeros(EDGES_PER_NODE * nodes + MAX_LEGAL, Edge.dtype))
        self._rows = np.zeros((3, rules.state_bytes), np.uint8)

    def begin(self, observation: Bytes, seed: int, actions: Ints) -> int:
        self._rows[0] = observation
        return tree.begin(self._rules, self._tree, self._rows[0], self._scratch, seed, actions)

    def simulate(self, actions: Ints, totals: Floats, halving: Halving, rounds: int) -> None:
        arrays = self._tree, self._nodes, self._edges, self._rows, self._scratch
        tree.simulate(self._rules, *arrays, actions, totals, halving, rounds)


class ParallelSearch:
    """Several search threads that act as one. They share only the root's totals, so a search repeats."""

    slice_seconds = 0.008

    def __init__(self, threads: Sequence[SearchThread]) -> None:
        self._threads, self._executor = threads, ThreadPoolExecutor(len(threads) - 1)
        self._halvings = [Halving.new() for _ in threads]

    def begin(self, observation: Bytes, seed: int, actions: Ints) -> int:
        for number in reversed(range(len(self._threads))):
            count = self._threads[number].begin(observation, seed ^ number * _SEED_STRIDE, actions)
            self._halvings[number].rounds, self._halvings[number].least_rounds = 0, TO_THE_END
        return count

    def simulate(self, actions: Ints, totals: Floats, halving: Halving, rounds: int) -> None:
        """Runs up to `rounds`, shared among the threads, and then checks whether the halving is settled."""
        count = len(self._threads)
        rounds = min(rounds, max(LEAST_SYNC_ROUNDS * count, int(SYNC_GROWTH * halving.rounds)))

        def run(number: int) -> tuple[Floats, float]:
            own, gained = self._halvings[number], np.zeros(len(totals))
            own.noise = 0.0
            self._threads[number].simulate(actions, gained, own, (rounds + number) // count)
            return gained, own.noise

        others = self._executor.map(run, range(1, count))
        for gained, noise in [run(0), *others]:
            totals += gained
            halving.noise += noise
        halving.rounds += rounds
        tree.check_settled(halving, totals)
