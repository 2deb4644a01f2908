"""Plays by a network: a first look at the actions, and then perhaps a search, or a slip on purpose."""

from __future__ import annotations

import functools
import math
import time
from typing import NamedTuple

import numpy as np

from delve_bots.learned.first_look import PER_LOGIT, new_look, take_first_look
from delve_bots.learned.game_settings import GameSettings, settings_for
from delve_bots.learned.network import Evaluator
from delve_bots.learned.shape import PAYOFFS, WINS, Layers
from delve_bots.search.mcts import EXPLORATION, Mcts
from delve_games.buffers import MAX_LEGAL
from delve_games.compiled.jit import Floats, Ints
from delve_games.game import Configuration
from delve_games.records import Bytes

# A search takes in more actions as the square root of its budget grows, so none is ruled out for good.
WIDTH, MARGIN = 0.33, 0.15
"""For each unit of that root: the actions searched, and how far from the best, in the network's errors."""
SIMULATIONS_A_SECOND = 20_000
"""Turns a budget in time into one in simulations, for those two."""
ERROR_WITHOUT_NETWORK = 0.03
EXPLORATION_WITH_POLICY = 0.15
SECRETS, STATED_SECRETS = 4, 32
"""The samples of the secrets that a first look averages over: in play, and for a stated value."""

PLAUSIBLE = 4
"""With no policy, a slip is among this many best actions."""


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
    """The log of each one's prior, or zeros where there is no policy."""
    swing: float
    """How far a gain moves the payoff here, against how far it does in an even game."""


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
        mean_slip: float = 0.0,
        half: int = PAYOFFS,
        adds_prior: bool = True,
    ) -> None:
        """With no `layers`, it goes by the game's estimate.

        Args:
            mean_slip: the payoff that it is willing to lose at a move of an even game, on average.
            half: WINS to value an action by its chance of coming first.
            adds_prior: whether the policy has a share in the first look's values.
        """
        self._configuration, self._layers, self._samples = configuration, layers, samples
        self._simulations, self._mean_slip = simulations or math.inf, mean_slip
        self._settings = settings_for(configuration.game.name) if layers else GameSettings()
        self._evaluator = Evaluator(configuration, layers, half) if layers else None
        self._rules = self._evaluator.rules if self._evaluator else configuration.kernel.rules
        self._rows, self._look, self._first = new_look(configuration, self._rules, samples)
        if not adds_prior:
            self._first.policy_share = 0.0
        if not layers:
            self._first.error = ERROR_WITHOUT_NETWORK
        self._valued = self._look.stack[0].legal
        self._columns = [
            np.asarray(each) for each in (self._valued.actions, self._look.values, self._first.logits)
        ]
        self._belief = self._evaluator.network.belief if self._evaluator else None
        self._search = None
        if simulations or seconds:
            self._search = Mcts(
                configuration,
                simulations=simulations,
                seconds=seconds,
                rules=self._rules,
                rollout_turns=self._settings.rollout_turns if layers else None,
                exploration=EXPLORATION_WITH_POLICY if self._rules.priors else EXPLORATION,
            )
        self._for_wins: Learned | None = None

    def choose(self, observation: Bytes, seed: int, time_left: float) -> int:
        if len(legal := self._configuration.kernel.legal_actions(observation)) == 1:
            return legal[0]
        deadline = self._search.deadline(time_left) if self._search else math.inf
        return self._pick(observation, self.rate(observation, seed, deadline), self._slip(seed))

    def advise(self, observation: Bytes, seed: int, seconds: float = math.inf) -> tuple[int, list[Choice]]:
        """Returns the action that it would take, and every legal one, best first. Any search ends in time."""
        deadline = time.perf_counter() + seconds
        wins = self._win_chances(observation, seed)
        rating = self.rate(observation, seed, deadline, every=True, secrets=STATED_SECRETS)
        # No hint puts first an action that it would not take itself, for looking absurd.
        first = rating.actions.tolist().index(self._pick(observation, rating, 0.0))
        values = np.minimum(rating.values, rating.values[first]).clip(0, 1)
        if wins:
            absurd = functools.partial(
                self._configuration.game.looks_absurd, self._configuration, observation
            )
            most = wins[int(rating.actions[first])]
            wins = {
                action: min(chance, most) if absurd(action) else chance for action, chance in wins.items()
            }
        seat, choices = self._configuration.kernel.mover(observation), []
        for action, score in zip(rating.actions.tolist(), values.tolist(), strict=True):
            chance = wins[action] if wins else rough_win_chance(self._configuration, score)
            choices.append(
                Choice(action, score, self._settings.stated_chance(self._configuration, seat, chance))
            )
        choices.insert(0, choices.pop(first))
        return self._pick(observation, rating, self._slip(seed)), choices

    def rate(
        self,
        observation: Bytes,
        seed: int,
        deadline: float,
        *,
        every: bool = False,
        gumbel: bool = False,
        secrets: int = SECRETS,
    ) -> Rating:
        """Values the actions that the budget can afford, or `every` one.

        With `gumbel`, the actions to search are drawn by their values, as in Gumbel AlphaZero.
        """
        budget = min(self._simulations, SIMULATIONS_A_SECOND * max(0, deadline - time.perf_counter()))
        reach = math.sqrt(budget) if self._search else 0.0
        width = 2 + int(WIDTH * reach)
        self._first.width = MAX_LEGAL if every or not self._search else 2 * width
        actions, values, logits, swing = self._first_look(observation, seed, secrets, 8 + int(reach))
        if self._search:
            error, merits = self._first.error * swing, values
            if gumbel:
                merits = values + np.random.default_rng(seed).gumbel(0, PER_LOGIT * error, len(values))
            close = np.argsort(-merits, kind="stable")[:width]
            close = close[merits[close] > merits.max() - MARGIN * reach * error]
            if len(close) > 1:
                best, values[close] = self._search.refine(
                    observation, seed, actions[close], values[close], error, deadline
                )
                rest = actions != actions[close[best]]
                values[rest] = np.minimum(values[rest], np.nextafter(values[close[best]], -math.inf))
        order = np.argsort(-values, kind="stable")
        return Rating(actions[order], values[order], logits[order], swing)

    def _first_look(self, observation: Bytes, seed: int, secrets: int, for_search: int) -> Rating:
        """Averages over a few samples of the secrets, and leaves more of them for a search to draw on."""
        look, first, self._rows[0] = self._look, self._first, observation
        look.hidden_samples = secrets = min(secrets, self._samples)
        belief = self._belief
        if self._evaluator and belief is not None:
            seat = self._configuration.kernel.mover(observation)
            self._evaluator.believe(observation, seat, seed, max(secrets, for_search))
            belief.used = min(belief.count, secrets)
        take_first_look(self._rules, self._rows, look, first, seed)
        if belief is not None:
            belief.used = belief.count
        count = self._valued.count
        actions, values, logits = (column[:count] for column in self._columns)
        return Rating(actions.astype(np.int64), values.copy(), logits.copy(), float(first.swing))

    def _slip(self, seed: int) -> float:
        return np.random.default_rng(seed).exponential(self._mean_slip) if self._mean_slip else 0.0

    def _pick(self, observation: Bytes, rating: Rating, slip: float) -> int:
        """Returns the best action, or the plausible one whose loss is nearest to a slip.

        An action that looks absurd is taken only if it is better than all others by the network's error.
        """
        configuration, actions = self._configuration, rating.actions.tolist()
        losses = (rating.values[0] - rating.values) / rating.swing
        misses = losses
        if slip:
            is_plausible = np.arange(len(losses)) < PLAUSIBLE
            if self._rules.priors:
                is_plausible = rating.logits > rating.logits.max() + math.log(self._settings.least_slip_prior)
            is_slip = (is_plausible & (losses < self._settings.worst_slip)) | (losses == 0)
            misses = np.where(is_slip, np.abs(losses - slip), math.inf)
        for index in np.argsort(misses, kind="stable").tolist():
            is_allowed = losses[index] < self._first.error or (slip and misses[index] < math.inf)
            if is_allowed and not configuration.game.looks_absurd(configuration, observation, actions[index]):
                return int(actions[index])
        return int(actions[0])

    def _win_chances(self, observation: Bytes, seed: int) -> dict[int, float] | None:
        """Returns None where the scores are as good a guide: with two sides, or with no network."""
        if self._layers is None or len(set(self._configuration.sides)) <= 2:
            return None
        if self._for_wins is None:
            self._for_wins = Learned(self._configuration, self._layers, samples=self._samples, half=WINS)
        rating = self._for_wins.rate(observation, seed, math.inf, secrets=STATED_SECRETS)
        return dict(zip(rating.actions.tolist(), rating.values.clip(0, 1).tolist(), strict=True))
