"""Information-set Monte Carlo tree search, with sequential halving at the root.

The root's actions are simulated in equal measure, the worse half is dropped, and so on until one is left.
That finds the best action with fewer simulations than a bandit does, since only the final choice counts at
the root.

A plain choice is made early, so a budget is a limit, and most of it goes to the close choices that matter.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from delve_bots.search.lanes import Lane, Lanes
from delve_bots.search.tree import Race
from delve_games.buffers import MAX_LEGAL
from delve_games.compiled.calls import Rules
from delve_games.compiled.playouts import TO_THE_END
from delve_games.game import Configuration
from delve_games.records import Bytes

CLOCK_SHARE = 0.7
"""The most of a move's time that a budget in time will use."""
FAVOURITE_EDGE = 0.1
"""What another action must gain on the playout policy's, after one round. It shrinks as the noise does."""
TOLERANCE = 0.02
"""Over the root of the budget, the expected loss of payoff at which a halving stops short of its share."""
LEAST_ROUNDS, LEAST_SHARE = 12, 1 / 16
"""No halving stops before so many rounds, or this share of them: the tree needs time to find deep moves."""
GUESS_ERROR = 0.01
"""About how far a network misjudges one action against another."""

Merit = Callable[[NDArray[np.int64], NDArray[np.float64]], NDArray[np.float64]]
"""Ranks the actions that are left, given their indices and their total payoffs."""


class Mcts:
    def __init__(
        self,
        configuration: Configuration,
        *,
        simulations: int | None = None,
        seconds: float | None = None,
        rollout_turns: int | None = None,
        exploration: float = 0.5,
        rules: Rules | None = None,
        threads: int = 1,
    ) -> None:
        """The search ends with the first of its budgets to run out. With no `seconds`, it is repeatable.

        A simulation plays `rollout_turns` past the tree and then takes the game's estimate. None is the
        game's choice. `rules` can bring another estimate than the game's, but only to one thread.
        """
        if simulations is None and seconds is None:
            raise ValueError("A search needs a budget of simulations or of seconds.")
        self._kernel = configuration.kernel
        self._rules = self._kernel.rules if rules is None else rules
        self._simulations = simulations or TO_THE_END
        self._seconds = seconds or math.inf
        self._race = Race.new()
        self._race.tolerance = TOLERANCE / math.sqrt(self._simulations)
        turns = configuration.game.rollout_turns(configuration) if rollout_turns is None else rollout_turns
        lanes = [Lane(self._rules, self._simulations, exploration, turns) for _ in range(threads)]
        self._lane = lanes[0] if threads == 1 else Lanes(lanes)
        self._actions = np.zeros(MAX_LEGAL, np.int64)
        self.simulations_run = 0
        """By the last search."""

    def choose(self, observation: Bytes, seed: int, time_left: float) -> int:
        deadline = self.deadline(time_left)
        actions = self._candidates(self._begin(observation, seed), seed)
        is_favourite = np.arange(len(actions)) == 0

        def merit(kept: NDArray[np.int64], totals: NDArray[np.float64]) -> NDArray[np.float64]:
            edge: NDArray[np.float64] = is_favourite[kept] * FAVOURITE_EDGE * math.sqrt(self._race.rounds)
            return totals + edge

        return int(actions[self._halve(actions, merit, deadline)])

    def refine(
        self,
        observation: Bytes,
        seed: int,
        actions: NDArray[np.int64],
        guesses: NDArray[np.float64],
        deadline: float,
    ) -> tuple[int, NDArray[np.float64]]:
        """Weighs guesses at some actions' values against a search. Returns the best, and new values."""
        self._begin(observation, seed)
        values = guesses.copy()

        def merit(kept: NDArray[np.int64], totals: NDArray[np.float64]) -> NDArray[np.float64]:
            rounds = max(self._race.rounds, 1)
            weight = LEAST_ROUNDS + self._race.noise / rounds / GUESS_ERROR**2  # Of a guess, in rounds.
            means = (totals + weight * guesses[kept]) / (rounds + weight)
            values[kept] = means - means.mean() + values[kept].mean()  # The luck that all shared drops out.
            return means

        return self._halve(actions, merit, deadline), values

    def deadline(self, time_left: float) -> float:
        """Returns when a search that starts now must end, by `time.perf_counter`."""
        seconds = self._seconds if math.isinf(self._seconds) else min(self._seconds, CLOCK_SHARE * time_left)
        return time.perf_counter() + seconds

    def _begin(self, observation: Bytes, seed: int) -> int:
        self.simulations_run, self._race.rounds, self._race.noise = 0, 0, 0.0
        return self._lane.begin(observation, seed, self._actions)

    def _halve(self, actions: NDArray[np.int64], merit: Merit, deadline: float) -> int:
        """Returns the index of the last action left."""
        kept, totals = np.arange(len(actions)), np.zeros(len(actions))
        while len(kept) > 1:
            halvings = math.ceil(math.log2(len(kept)))
            budget = (self._simulations - self.simulations_run) // halvings
            now = time.perf_counter()
            self._play_rounds(actions[kept], totals, budget // len(kept), now + (deadline - now) / halvings)
            better = np.argsort(-merit(kept, totals), kind="stable")[: (len(kept) + 1) // 2]
            kept, totals = kept[better], totals[better]
        return int(kept[0])

    def _candidates(self, count: int, seed: int) -> NDArray[np.int64]:
        """Returns the root's actions, or as many as the budget can try once each and then halve."""
        affordable = max(1, self._simulations // 3)
        if count > affordable:
            np.random.default_rng(seed).shuffle(self._actions[1:count])
        return self._actions[: min(count, affordable)]

    def _play_rounds(
        self, actions: NDArray[np.int64], totals: NDArray[np.float64], wanted: int, deadline: float
    ) -> None:
        """Plays `wanted` more rounds, or until the deadline, or until it is plain which half to drop."""
        race, done = self._race, int(self._race.rounds)
        affordable = (self._simulations - self.simulations_run) // len(actions)
        last = done + min(max(wanted, 1), affordable)
        race.is_settled, race.least_rounds = False, max(LEAST_ROUNDS, math.ceil(LEAST_SHARE * last))
        step = last if math.isinf(deadline) else 1
        while race.rounds < last and not race.is_settled:
            started = time.perf_counter()
            if started >= deadline and race.rounds > 0:
                break
            self._lane.simulate(actions, totals, race, min(step, last - race.rounds))
            step *= 2 if time.perf_counter() - started < self._lane.slice_seconds / 2 else 1
        self.simulations_run += (int(race.rounds) - done) * len(actions)
