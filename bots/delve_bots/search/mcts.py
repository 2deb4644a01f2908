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

from delve_bots.search.threads import ParallelSearch, SearchThread
from delve_bots.search.tree import Halving
from delve_games.buffers import MAX_LEGAL
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Floats, Ints
from delve_games.compiled.playouts import TO_THE_END
from delve_games.game import Configuration
from delve_games.records import Bytes

MAX_NODES = 1 << 18
"""A tree stops growing here, or when its edges run out. The simulations go on."""
EXPLORATION = 0.5
CLOCK_SHARE = 0.7
"""The most of a move's time that a budget in time will use."""
FAVOURITE_EDGE = 0.1
"""What another action must gain on the playout policy's, after one round. It shrinks as the noise does."""
TOLERANCE = 0.02
"""A halving stops early once its expected loss of payoff is below this over the budget's square root."""
LEAST_ROUNDS, LEAST_SHARE = 12, 1 / 16
"""No halving stops before this many rounds, or this share of them: the tree needs time to find deep moves."""

Merit = Callable[[Ints, Floats], Floats]
"""Ranks the actions that are left, given their indices and their total payoffs."""


class Mcts:
    """The policy of the mcts bot: information-set Monte Carlo tree search."""

    def __init__(
        self,
        configuration: Configuration,
        *,
        simulations: int | None = None,
        seconds: float | None = None,
        rollout_turns: int | None = None,
        exploration: float = EXPLORATION,
        rules: Rules | None = None,
        threads: int = 1,
        max_nodes: int = MAX_NODES,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        """The search ends with the first of its budgets to run out. With no `seconds`, it is repeatable.

        A simulation plays `rollout_turns` past the tree and then takes the game's estimate. None is the
        game's choice. An `Evaluator`'s `rules` give its network's estimate, priors and beliefs,
        but serve only one thread.
        """
        if simulations is None and seconds is None:
            raise ValueError("A search needs a budget of simulations or of seconds.")
        self._kernel = configuration.kernel  # The rules point into it, so it must outlive the search.
        rules = self._kernel.rules if rules is None else rules
        self._simulations = simulations or TO_THE_END
        self._seconds, self._clock = seconds or math.inf, clock
        self._halving = Halving.new()
        self._halving.tolerance = TOLERANCE / math.sqrt(self._simulations)
        turns = configuration.game.rollout_turns(configuration) if rollout_turns is None else rollout_turns
        nodes = min(max_nodes, 1 << self._simulations.bit_length())
        searches = [SearchThread(rules, nodes, exploration, turns) for _ in range(threads)]
        self._search = searches[0] if threads == 1 else ParallelSearch(searches)
        self._actions = np.zeros(MAX_LEGAL, np.int64)
        self.simulations_run = 0
        """How many simulations the last search ran."""

    def choose(self, observation: Bytes, seed: int, time_left: float) -> int:
        deadline = self.deadline(time_left)
        actions = self._candidates(self._begin(observation, seed), seed)

        def merit(kept: Ints, totals: Floats) -> Floats:
            return np.where(kept == 0, totals + FAVOURITE_EDGE * math.sqrt(self._halving.rounds), totals)

        return int(actions[self._halve(actions, merit, deadline)])

    def refine(
        self, observation: Bytes, seed: int, actions: Ints, guesses: Floats, error: float, deadline: float
    ) -> tuple[int, Floats]:
        """Weighs guesses at some actions' values against a search. Returns the best, and new values.

        `error` is about how far a guess misjudges one action against another. The more rounds the search
        plays, the less the guesses count.
        """
        self._begin(observation, seed)
        values = guesses.copy()

        def merit(kept: Ints, totals: Floats) -> Floats:
            rounds = max(self._halving.rounds, 1)
            weight = LEAST_ROUNDS + self._halving.noise / rounds / error**2  # Of a guess, in rounds.
            means = (totals + weight * guesses[kept]) / (rounds + weight)
            values[kept] = means - means.mean() + values[kept].mean()  # The luck that all shared drops out.
            return means

        return self._halve(actions, merit, deadline), values

    def deadline(self, time_left: float) -> float:
        """Returns when a search that starts now must end, by its `clock`."""
        seconds = self._seconds if math.isinf(self._seconds) else min(self._seconds, CLOCK_SHARE * time_left)
        return self._clock() + seconds

    def _begin(self, observation: Bytes, seed: int) -> int:
        self.simulations_run, self._halving.rounds, self._halving.noise = 0, 0, 0.0
        return self._search.begin(observation, seed, self._actions)

    def _halve(self, actions: Ints, merit: Merit, deadline: float) -> int:
        """Returns the index of the last action left."""
        kept, totals = np.arange(len(actions)), np.zeros(len(actions))
        while len(kept) > 1:
            halvings = math.ceil(math.log2(len(kept)))
            budget = (self._simulations - self.simulations_run) // halvings
            now = self._clock()
            self._play_rounds(actions[kept], totals, budget // len(kept), now + (deadline - now) / halvings)
            better = np.argsort(-merit(kept, totals), kind="stable")[: (len(kept) + 1) // 2]
            kept, totals = kept[better], totals[better]
        return int(kept[0])

    def _candidates(self, count: int, seed: int) -> Ints:
        """Returns the root's actions, or as many as the budget can try once each and then halve."""
        affordable = max(1, self._simulations // 3)
        if count > affordable:
            np.random.default_rng(seed).shuffle(self._actions[1:count])
        return self._actions[: min(count, affordable)]

    def _play_rounds(self, actions: Ints, totals: Floats, wanted: int, deadline: float) -> None:
        """Plays `wanted` more rounds, or until the deadline, or until it is plain which half to drop."""
        halving, done = self._halving, int(self._halving.rounds)
        affordable = (self._simulations - self.simulations_run) // len(actions)
        last = done + min(max(wanted, 1), affordable)
        halving.is_settled, halving.least_rounds = False, max(LEAST_ROUNDS, math.ceil(LEAST_SHARE * last))
        step = last if math.isinf(deadline) else 1
        while halving.rounds < last and not halving.is_settled:
            started = self._clock()
            if started >= deadline and halving.rounds > 0:
                break
            self._search.simulate(actions, totals, halving, min(step, last - halving.rounds))
            if self._clock() - started < self._search.slice_seconds / 2:
                step *= 2
        self.simulations_run += (int(halving.rounds) - done) * len(actions)
