"""Plays by a network: a look ahead to the end of the turn, and then perhaps a search, or noise."""

from __future__ import annotations

import math
import time
from typing import NamedTuple

import numpy as np

from delve_bots.learned.network import Evaluator
from delve_bots.learned.shape import WINS, Layers
from delve_bots.search import Greedy, Mcts
from delve_games.game import Configuration
from delve_games.records import Bytes

CANDIDATES, CANDIDATE_MARGIN = 6, 0.03
"""A search weighs at most this many actions: those that the look ahead puts this close to the best."""
MARGIN_WITHOUT_NETWORK = 0.15
"""The same with no network, since the game's own estimate is rougher."""
PLAUSIBLE = 4
"""Even with noise, it takes one of this many best actions."""


class Choice(NamedTuple):
    """A legal action, with its estimated value."""

    action: int
    score: float
    """The payoff that the mover can expect."""
    win_chance: float


def rough_win_chance(configuration: Configuration, score: float) -> float:
    """Returns the chance of coming first that a score implies, if the rivals are all equally placed."""
    return score / (score + max(len(set(configuration.sides)) - 1, 1) * (1 - score))


class Learned:
    """The policy of the learned bot, and of every difficulty level."""

    def __init__(
        self,
        configuration: Configuration,
        layers: Layers | None,
        *,
        samples: int,
        simulations: int | None = None,
        seconds: float | None = None,
        noise: float = 0.0,
    ) -> None:
        """With no `layers`, it goes by the game's estimate. `noise` is how far it misjudges a payoff."""
        self._configuration, self._layers, self._samples, self._noise = configuration, layers, samples, noise
        self._evaluator = Evaluator(configuration, layers) if layers else None
        rules = self._evaluator.rules if self._evaluator else None
        self._greedy = Greedy(configuration, samples=samples, rules=rules)
        self._search = None
        if simulations or seconds:
            turns = 0 if layers else None
            self._search = Mcts(
                configuration, simulations=simulations, seconds=seconds, rollout_turns=turns, rules=rules
            )
        self._for_wins: tuple[Evaluator, Greedy] | None = None

    def choose(self, observation: Bytes, seed: int, time_left: float) -> int:
        if not (self._search or self._noise):
            return self._greedy.choose(observation, seed, time_left)
        if len(legal := self._configuration.kernel.legal_actions(observation)) == 1:
            return legal[0]
        deadline = self._search.deadline(time_left) if self._search else math.inf
        return self._score_actions(observation, seed, deadline)[0]

    def advise(self, observation: Bytes, seed: int, seconds: float = math.inf) -> tuple[int, list[Choice]]:
        """Returns the action that it would take, and every legal one, best first. Any search ends in time."""
        deadline = time.perf_counter() + seconds
        wins = self._win_chances(observation, seed)
        action, scores = self._score_actions(observation, seed, deadline)
        choices = [
            Choice(legal, score, wins[legal] if wins else rough_win_chance(self._configuration, score))
            for legal, score in scores.items()
        ]
        return action, sorted(choices, key=lambda choice: -choice.score)

    def _score_actions(self, observation: Bytes, seed: int, deadline: float) -> tuple[int, dict[int, float]]:
        actions, values = self._greedy.rate(observation, seed)
        best = 0
        margin = CANDIDATE_MARGIN if self._layers else MARGIN_WITHOUT_NETWORK
        if self._search and (close := min(int((values > values[0] - margin).sum()), CANDIDATES)) > 1:
            best, values[:close] = self._search.refine(
                observation, seed, actions[:close], values[:close], deadline
            )
        if self._noise:
            errors = np.random.default_rng(seed).gumbel(0, self._noise, PLAUSIBLE)[: len(values)]
            best = int((values[:PLAUSIBLE] + errors).argmax())
        return int(actions[best]), dict(zip(actions.tolist(), values.clip(0, 1).tolist(), strict=True))

    def _win_chances(self, observation: Bytes, seed: int) -> dict[int, float] | None:
        """Returns None where the scores are as good a guide: with two sides, or with no network."""
        if self._layers is None or len(set(self._configuration.sides)) <= 2:
            return None
        if self._for_wins is None:
            evaluator = Evaluator(self._configuration, self._layers, WINS)
            greedy = Greedy(self._configuration, samples=self._samples, rules=evaluator.rules)
            self._for_wins = evaluator, greedy
        actions, chances = self._for_wins[1].rate(observation, seed)
        return dict(zip(actions.tolist(), chances.tolist(), strict=True))
