"""The policy network, compiled. It is given only the mover's observation."""

from __future__ import annotations

import math
from typing import Annotated

from delve_bots.learned.shape import NUMBERED_ACTIONS, POLICY_LAYER
from delve_bots.learned.vectors import rectified_dot, sum_rows
from delve_games.buffers import MAX_ACTION_FEATURES, ActionFeatures, Features, Legal, Priors
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Row, compiled
from delve_games.compiled.reports import describe, describe_all, end_row
from delve_games.records import Array, Float32, Record

LEAST_LOGIT = -14.0
"""Against the likeliest action's. A lower one counts as this."""


class PolicyNetwork(Record):
    """A policy network in memory: its weights and its working space."""

    policy: Annotated[Array[Array[Float32]], MAX_ACTION_FEATURES, POLICY_LAYER]
    policy_bias: Annotated[Array[Float32], POLICY_LAYER]
    logit: Annotated[Array[Float32], POLICY_LAYER]
    shared: Annotated[Array[Float32], POLICY_LAYER]  # The hidden layer's sums for the decision alone.
    hidden: Annotated[Array[Float32], POLICY_LAYER]
    described: ActionFeatures
    features: Features


@compiled
def describe_decision(rules: Rules, network: PolicyNetwork, observation: Row, legal: Legal) -> None:
    """Fills `network.described`."""
    described = network.described
    if rules.action_features:
        calls.action_features(rules, observation, legal, described)
        return
    described.rows = described.count = 0
    calls.features(rules, observation, calls.mover(observation), network.features)
    describe_all(described, network.features)
    end_row(described)
    for index in range(legal.count):
        describe(described, network.features.count + legal.actions[index] % NUMBERED_ACTIONS, 1.0)
        end_row(described)


@compiled
def find_priors(rules: Rules, network: PolicyNetwork, observation: Row, legal: Legal, priors: Priors) -> int:
    """Gives each legal action's probability, and returns the likeliest action."""
    describe_decision(rules, network, observation, legal)
    values, indices, ends = network.described.values, network.described.indices, network.described.ends
    sum_rows(network.shared, network.policy_bias, network.policy, values, indices, 0, ends[0])
    best, total = 0, 0.0
    for index in range(legal.count):
        sum_rows(
            network.hidden, network.shared, network.policy, values, indices, ends[index], ends[index + 1]
        )
        priors.values[index] = rectified_dot(network.hidden, network.logit)
        if priors.values[index] > priors.values[best]:
            best = index
    highest = priors.values[best] + 0.0
    for index in range(legal.count):
        priors.values[index] = math.exp(max(priors.values[index] - highest, LEAST_LOGIT))
        total += priors.values[index]
    for index in range(legal.count):
        priors.values[index] /= total
    return legal.actions[best]
