"""Plays by a network: a first look at the actions, and then perhaps a search, or noise."""

from __future__ import annotations

import math
import time
from typing import NamedTuple

import numpy as np

from delve_bots.learned.first_look import PER_LOGIT, new_look, take_first_look
from delve_bots.learned.network import Evaluator
from delve_bots.learned.shape import PAYOFFS, WINS, Layers
from delve_bots.search import Mcts
from delve_games.buffers import MAX_LEGAL
from delve_games.compiled.jit import Floats, Ints
from delve_games.game import Configuration
from delve_games.records import Bytes

PLAUSIBLE = 4
"""Without a policy to judge by, a level errs only among this many best actions."""
STATED_SECRETS = 32
"""The samples of what a seat does not know, over which a stated value is averaged."""


class Tuning(NamedTuple):
    """The settings of the search."""

    error: float = 1.0
    margin: float = 0.15
    width: float = 0.33
    exploration: float = 0.15
    turns: int | None = None
    secrets: int = 2
    rate: float = 20_000
    plausible: float = 0.01
    most_loss: float = 0.1


class Choice(NamedTuple):
    """A legal action, with its estimated value."""

    action: int
    score: float
    """The payoff that the mover can expect."""
    win_chance: float


class Rating(NamedTuple):
    """The values of a decision's actions, the best first."""

    actions: Ints
    values: Floats
    logits: Floats
    """The policy's, or zeros."""
    swing: float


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
        half: int = PAYOFFS,
        trusts_policy: bool = True,
        tuning: Tuning = Tuning(),
    ) -> None:
        """With no `layers`, it goes by the game's estimate. `noise` is how far it misjudges a payoff."""
        self._configuration, self._layers, self._samples, self._noise = configuration, layers, samples, noise
        self._simulations, self._tuning = simulations or math.inf, tuning
        self.evaluator = Evaluator(configuration, layers, half) if layers else None
        self._rules = self.evaluator.rules if self.evaluator else configuration.kernel.rules
        self._rows, self._look, self._first = new_look(configuration, self._rules, samples)
        if not trusts_policy:
            self._first.policy_share = 0.0
        self._search = None
        if simulations or seconds:
            self._search = Mcts(
                configuration,
                simulations=simulations,
                seconds=seconds,
                rules=self._rules,
                rollout_turns=tuning.turns,
                exploration=tuning.exploration,
            )
        self._for_wins: Learned | None = None

    def choose(self, observation: Bytes, seed: int, time_left: float) -> int:
        if len(legal := self._configuration.kernel.legal_actions(observation)) == 1:
            return legal[0]
        deadline = self._search.deadline(time_left) if self._search else math.inf
        return self._pick(self.rate(observation, seed, deadline), seed)

    def advise(self, observation: Bytes, seed: int, seconds: float = math.inf) -> tuple[int, list[Choice]]:
        """Returns the action that it would take, and every legal one, best first. Any search ends in time."""
        rating = self.rate(
            observation, seed, time.perf_counter() + seconds, every=True, secrets=STATED_SECRETS
        )
        wins = self._win_chances(observation, seed)
        choices = [
            Choice(action, score, wins[action] if wins else rough_win_chance(self._configuration, score))
            for action, score in zip(rating.actions.tolist(), rating.values.clip(0, 1).tolist(), strict=True)
        ]
        return self._pick(rating, seed), choices

    def rate(
        self,
        observation: Bytes,
        seed: int,
        deadline: float,
        *,
        every: bool = False,
        gumbel: bool = False,
        secrets: int | None = None,
    ) -> Rating:
        """Values the actions that the budget can afford, or `every` one.

        With `gumbel`, the actions to search are drawn by their values, as in Gumbel AlphaZero.
        """
        tuning = self._tuning
        budget = (
            min(self._simulations, tuning.rate * max(0, deadline - time.perf_counter()))
            if self._search
            else 0
        )
        reach = math.sqrt(budget)
        width = 2 + int(tuning.width * reach)
        if self.evaluator:
            seat, belief = self._configuration.kernel.mover(observation), self.evaluator.network.belief
            secrets = secrets or tuning.secrets
            self.evaluator.believe(observation, seat, seed, max(secrets, 8 + int(reach)))
            belief.used, self._look.hidden_samples = min(belief.count, secrets), secrets
        self._first.width = MAX_LEGAL if every or not self._search else 2 * width
        self._rows[0] = observation
        take_first_look(self._rules, self._rows, self._look, self._first, seed)
        valued, swing = self._look.stack[0].legal, float(self._first.swing)
        actions = np.array(valued.actions[: valued.count], np.int64)
        values, logits = (
            np.array(self._look.values[: valued.count]),
            np.array(self._first.logits[: valued.count]),
        )
        if self._search:
            error = self._first.error * swing
            merits = values
            if gumbel:
                merits = values + np.random.default_rng(seed).gumbel(0, PER_LOGIT * error, len(values))
            close = np.argsort(-merits, kind="stable")[:width]
            close = close[merits[close] > merits.max() - tuning.margin * reach * error]
            if len(close) > 1:
                if self.evaluator:
                    belief.used = belief.count
                best, values[close] = self._search.refine(
                    observation, seed, actions[close], values[close], tuning.error * error, deadline
                )
                values = np.minimum(values, values[close[best]] - 1e-9 * (actions != actions[close[best]]))
        order = np.argsort(-values, kind="stable")
        return Rating(actions[order], values[order], logits[order], swing)

    def _pick(self, rating: Rating, seed: int) -> int:
        """Returns the best action, or with noise the plausible one whose loss is nearest to a random amount."""
        if not self._noise:
            return int(rating.actions[0])
        losses = (rating.values[0] - rating.values) / rating.swing
        is_plausible = np.arange(len(losses)) < PLAUSIBLE
        if self._rules.priors:
            is_plausible = rating.logits > rating.logits.max() + math.log(self._tuning.plausible)
        is_plausible &= losses < self._tuning.most_loss
        is_plausible[0] = True
        misses = np.abs(losses - np.random.default_rng(seed).exponential(self._noise))
        return int(rating.actions[np.where(is_plausible, misses, math.inf).argmin()])

    def _win_chances(self, observation: Bytes, seed: int) -> dict[int, float] | None:
        """Returns None where the scores are as good a guide: with two sides, or with no network."""
        if self._layers is None or len(set(self._configuration.sides)) <= 2:
            return None
        if self._for_wins is None:
            self._for_wins = Learned(self._configuration, self._layers, samples=self._samples, half=WINS)
        rating = self._for_wins.rate(observation, seed, math.inf, secrets=STATED_SECRETS)
        return dict(zip(rating.actions.tolist(), rating.values.clip(0, 1).tolist(), strict=True))
