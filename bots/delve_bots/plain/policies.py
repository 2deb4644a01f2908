"""The built-in policies as they play a game in plain Python. They take a packed sample as the observation."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import fields
from random import Random
from statistics import fmean
from typing import Any, Generic, TypeVar, cast

from delve_bots.learned.policy import Choice, Learned, Rating
from delve_bots.plain.callbacks import CallbackKernel
from delve_bots.search import Greedy, Mcts
from delve_bots.search.mcts import CLOCK_SHARE
from delve_games.buffers import MAX_LEGAL, NOBODY
from delve_games.game import Configuration
from delve_games.plain.adapter import plain_logic
from delve_games.plain.logic import PlainState
from delve_games.plain.playouts import play_out
from delve_games.records import Bytes

P = TypeVar("P", bound=Greedy | Mcts | Learned)

ESTIMATE_SAMPLES, PLAYOUT_SAMPLES = 64, 16
"""The most results of an action that a look ahead values, by the game's estimate or else by playouts."""
ESTIMATE_ERROR, PLAYOUT_ERROR = 0.05, 0.2
"""About how far such a look misjudges one action against another."""
EXPLORATION = 3.0
"""A random playout says less than a compiled game's own policy does, so a tree must look wider."""
SECRET_SAMPLES = 4
"""The samples that a seat's chance of winning is averaged over."""


class _Searched(Configuration):
    """A plain game's configuration as the searches take it: with a kernel."""

    @functools.cached_property
    def kernel(self) -> Any:
        return CallbackKernel(plain_logic(self), has_chance=self.has_chance)


def plain_mcts(searched: Configuration, **options: Any) -> Mcts:
    """Returns the search for a `PlainPolicy`. It takes the options of `Mcts`, and has defaults of its own."""
    kernel = cast(CallbackKernel, searched.kernel)
    defaults: dict[str, Any] = {"rollout_turns": 0, "exploration": EXPLORATION}
    return Mcts(searched, rules=kernel.tree_rules, **defaults | options)


class PlainPolicy(Generic[P]):
    """A compiled policy that plays a game in plain Python. Its playouts stop in time for the clock."""

    def __init__(
        self, configuration: Configuration, make: Callable[[Configuration], P], seconds: float = math.inf
    ) -> None:
        """`make` is given the configuration that the policy is to search. `seconds` limits a move."""
        searched = _Searched(*(getattr(configuration, field.name) for field in fields(configuration)))
        self._logic, self._seconds = plain_logic(searched), seconds
        self._kernel: CallbackKernel = searched.kernel
        self._policy = make(searched)

    def choose(self, observation: Bytes, seed: int, time_left: float) -> int:
        with self._searching(observation, seed, CLOCK_SHARE * time_left) as (row, actions):
            place = self._policy.choose(row, seed, time_left)
        return actions[place]

    @contextlib.contextmanager
    def _searching(self, observation: Bytes, seed: int, seconds: float) -> Iterator[tuple[Bytes, list[int]]]:
        """Yields the root's row, and its legal actions. Only the first MAX_LEGAL of them are searched."""
        root = self._logic.unpack(bytes(observation))
        actions = self._logic.legal_actions(root)
        Random(seed).shuffle(actions)  # A search breaks ties by this order, and tries the first ones first.
        with self._kernel.searching(root, actions[:MAX_LEGAL], seed, min(seconds, self._seconds)) as row:
            yield row, actions


class _LevelPolicy(Learned):
    """A level's policy, which knows how rough its first look at a plain game is."""

    def __init__(
        self, configuration: Configuration, *, simulations: int | None, seconds: float, mean_slip: float
    ) -> None:
        super().__init__(configuration, None, samples=_samples(configuration), mean_slip=mean_slip)
        if simulations:
            self._simulations = simulations
            self._search = plain_mcts(configuration, simulations=simulations, seconds=seconds)
        self._first.error = value_error(configuration)
        self._has_estimate = plain_logic(configuration).offers("estimate")

    def choose(self, observation: Bytes, seed: int, time_left: float) -> int:
        if self._search and not self._has_estimate:  # Playouts do more good in the tree than in a first look.
            return self._search.choose(observation, seed, time_left)
        return super().choose(observation, seed, time_left)

    def _first_look(self, observation: Bytes, seed: int, secrets: int, for_search: int) -> Rating:
        """A network errs less where a game is all but won. These values err as much there as anywhere."""
        return super()._first_look(observation, seed, secrets, for_search)._replace(swing=1.0)


class PlainLevel(PlainPolicy[Learned]):
    """A level that plays a game in plain Python, and rates its actions."""

    def __init__(
        self, configuration: Configuration, *, simulations: int | None, seconds: float, mean_slip: float = 0.0
    ) -> None:
        make = functools.partial(_LevelPolicy, simulations=simulations, seconds=seconds, mean_slip=mean_slip)
        super().__init__(configuration, make, seconds)

    def advise(self, observation: Bytes, seed: int, seconds: float = math.inf) -> tuple[int, list[Choice]]:
        """As `Learned.advise`. Actions that were too many to search are rated as the worst that was."""
        with self._searching(observation, seed, seconds) as (row, actions):
            place, rated = self._policy.advise(row, seed, min(seconds, self._seconds))
        choices = [choice._replace(action=actions[choice.action]) for choice in rated]
        return actions[place], choices + [choices[-1]._replace(action=rest) for rest in actions[MAX_LEGAL:]]


class PlainEvaluator:
    """The `Evaluator` of a plain game. It values a state by the game's estimate, or else by playouts."""

    def __init__(self, configuration: Configuration) -> None:
        self._logic = plain_logic(configuration)

    def values(self, state: PlainState) -> list[float]:
        """Returns each seat's expected payoff."""
        if state.mover == NOBODY:
            return self._logic.outcome(state)[0]
        if self._logic.offers("estimate"):
            return self._logic.estimate(state)
        rng = Random(state.decisions)
        results = [play_out(self._logic, state.copy(), rng, rng) for _ in range(PLAYOUT_SAMPLES)]
        return [fmean(payoffs) for payoffs in zip(*results, strict=True)]

    def likely_states(self, observation: Bytes, seat: int, count: int) -> list[PlainState]:
        """Returns up to `count` samples of what a seat knows. With no secret, one."""
        state, rng = self._logic.unpack(bytes(observation)), Random(0)
        count = min(count, SECRET_SAMPLES) if self._logic.game.has_secrets else 1
        return [self._logic.sample(state, seat, rng) for _ in range(count)]


def value_error(configuration: Configuration) -> float:
    return ESTIMATE_ERROR if plain_logic(configuration).offers("estimate") else PLAYOUT_ERROR


def _samples(configuration: Configuration) -> int:
    return ESTIMATE_SAMPLES if plain_logic(configuration).offers("estimate") else PLAYOUT_SAMPLES
