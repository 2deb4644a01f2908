"""Where a search's simulations run: in one tree, or on several threads with a tree each."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import cast

import numpy as np

from delve_bots.search import tree
from delve_bots.search.tree import Edge, Edges, Node, Nodes, Race, Tree
from delve_games.buffers import MAX_LEGAL
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Floats, Ints
from delve_games.compiled.playouts import TO_THE_END, Scratch
from delve_games.records import Bytes

MAX_NODES = 1 << 18
"""A tree stops growing here, or when its edges run out. The simulations go on."""
EDGES_PER_NODE = 24
LEAST_STRETCH, STRETCH_GROWTH = 64, 0.25
"""Threads meet after so many rounds each, or after this share of those played so far, if that is more."""
_SEED_STRIDE = 1 << 40


class Lane:
    slice_seconds = 0.001
    """About how long to simulate between looks at the clock."""

    def __init__(self, rules: Rules, simulations: int, exploration: float, rollout_turns: int) -> None:
        self._rules, self._tree, self._scratch = rules, Tree.new(), Scratch.new()
        self._tree.exploration, self._tree.rollout_turns = exploration, rollout_turns
        nodes = min(MAX_NODES, 1 << simulations.bit_length())
        self._nodes = cast(Nodes, np.zeros(2 * nodes, Node.dtype))
        self._edges = cast(Edges, np.zeros(EDGES_PER_NODE * nodes + MAX_LEGAL, Edge.dtype))
        self._rows = np.zeros((3, rules.state_bytes), np.uint8)

    def begin(self, observation: Bytes, seed: int, actions: Ints) -> int:
        self._rows[0] = observation
        return tree.begin(self._rules, self._tree, self._rows[0], self._scratch, seed, actions)

    def simulate(self, actions: Ints, totals: Floats, race: Race, rounds: int) -> None:
        memory = self._tree, self._nodes, self._edges, self._rows, self._scratch
        tree.simulate(self._rules, *memory, actions, totals, race, rounds)


class Lanes:
    """Acts as one Lane. They share only the root's totals, so they need no lock, and a search repeats."""

    slice_seconds = 0.008

    def __init__(self, lanes: Sequence[Lane]) -> None:
        self._lanes, self._threads = lanes, ThreadPoolExecutor(len(lanes) - 1)
        self._races = [Race.new() for _ in lanes]

    def begin(self, observation: Bytes, seed: int, actions: Ints) -> int:
        for number in reversed(range(len(self._lanes))):
            count = self._lanes[number].begin(observation, seed ^ number * _SEED_STRIDE, actions)
            self._races[number].rounds, self._races[number].least_rounds = 0, TO_THE_END
        return count

    def simulate(self, actions: Ints, totals: Floats, race: Race, rounds: int) -> None:
        """It may stop short of `rounds`, to see whether the race is settled."""
        count = len(self._lanes)
        rounds = min(rounds, max(LEAST_STRETCH * count, int(STRETCH_GROWTH * race.rounds)))

        def run(number: int) -> tuple[Floats, float]:
            own, gained = self._races[number], np.zeros(len(totals))
            own.noise = 0.0
            self._lanes[number].simulate(actions, gained, own, (rounds + number) // count)
            return gained, own.noise

        others = self._threads.map(run, range(1, count))
        for gained, noise in [run(0), *others]:
            totals += gained
            race.noise += noise
        race.rounds += rounds
        tree.settle(race, totals)
