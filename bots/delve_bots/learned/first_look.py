"""A first value for each action, from the value network's view of its results and from the policy."""

from __future__ import annotations

import math
from typing import Annotated

import numpy as np

from delve_bots.learned.game_settings import value_error_in
from delve_bots.search.greedy import MAX_DEPTH, Greedy, Lookahead, look_ahead
from delve_games.buffers import MAX_LEGAL, Legal, Priors
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Rows, compiled, entry
from delve_games.game import Configuration
from delve_games.records import Array, Float64, Int64, Record

POLICY_SHARE = 0.5
"""The policy's share in an action's value. It errs in other ways than the value network does."""
PER_LOGIT, MOST_POLICY_SHIFT = 0.4, 1.3
"""The payoff that a logit stands for, and the most that the policy moves a value, in units of `error`."""
LEAST_SWING = 0.05


class FirstLook(Record):
    """The settings and the results of a first look."""

    width: Int64  # The most actions to value: those that the policy likes best.
    least_prior: Float64  # As a share of the highest. An action with less is left out.
    policy_share: Float64
    error: Float64  # The value network's, in an even game. It shrinks with the `swing`.
    # The results follow the order of the look ahead's actions, as its `values` do.
    logits: Annotated[Array[Float64], MAX_LEGAL]
    swing: Float64
    legal: Legal
    priors: Priors


def new_look(configuration: Configuration, rules: Rules, samples: int) -> tuple[Rows, Lookahead, FirstLook]:
    """Returns the working space for `take_first_look`, set to value every action.

    A network with no policy was trained to look to the end of the turn. One with a policy looks one decision
    ahead.
    """
    greedy, first = Greedy(configuration, samples=samples), FirstLook.new()
    greedy.look.depth, greedy.look.rates_forced = 1 if rules.priors else MAX_DEPTH, True
    first.width, first.policy_share = MAX_LEGAL, POLICY_SHARE
    first.error = value_error_in(configuration)
    return greedy.rows, greedy.look, first


@compiled
def swing_at(payoff: float) -> float:
    """Returns how far a small gain moves this expected payoff, against how far it moves an even game's."""
    return max(LEAST_SWING, 4 * payoff * (1 - payoff))


@compiled
def choose_likely(rules: Rules, rows: Rows, look: Lookahead, first: FirstLook) -> None:
    """Lists in `look.only` the actions that are to be valued for the observation in the first row."""
    legal, priors, only = first.legal, first.priors.values, look.only
    only.count = 0
    if not rules.priors:
        return
    calls.legal_actions(rules, rows[0], legal)
    calls.priors(rules, rows[0], legal, first.priors)
    while only.count < min(first.width, legal.count):
        at = best = only.count
        for index in range(at + 1, legal.count):
            best = index if priors[index] > priors[best] else best
        legal.actions[at], legal.actions[best] = legal.actions[best], legal.actions[at]
        priors[at], priors[best] = priors[best], priors[at]
        if priors[at] < first.least_prior * priors[0]:
            return
        only.actions[at], only.count = legal.actions[at], at + 1


@compiled
def value_likely(rules: Rules, rows: Rows, look: Lookahead, first: FirstLook, seed: int) -> int:
    """Values the actions that `choose_likely` listed. Returns the best one's index."""
    look_ahead(rules, rows, look, seed)
    valued, values, best = look.stack[0].legal, look.values, 0
    for index in range(valued.count):
        best = index if values[index] > values[best] else best
    first.swing = swing_at(values[best])
    if not rules.priors:
        return best
    mean_value = mean_logit = total = 0.0
    for index in range(valued.count):
        at = 0
        while first.legal.actions[at] != valued.actions[index]:
            at += 1
        prior = np.float64(first.priors.values[at])
        first.logits[index], total = math.log(prior), total + prior
        mean_value, mean_logit = mean_value + prior * values[index], mean_logit + prior * first.logits[index]
    error = first.error * first.swing
    most = MOST_POLICY_SHIFT * error
    for index in range(valued.count):
        by_policy = mean_value / total + PER_LOGIT * error * (first.logits[index] - mean_logit / total)
        values[index] += max(-most, min(first.policy_share * (by_policy - values[index]), most))
    for index in range(valued.count):
        best = index if values[index] > values[best] else best
    return best


@entry
def take_first_look(rules: Rules, rows: Rows, look: Lookahead, first: FirstLook, seed: int) -> None:
    choose_likely(rules, rows, look, first)
    value_likely(rules, rows, look, first, seed)
