"""Fits the network to its experience, with JAX and optax."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.typing import NDArray

from delve_bots.learned.shape import (
    BELIEFS,
    ODDS_SCALE,
    OUTPUTS,
    POLICY_LAYERS,
    Layers,
    corner,
    layer_shapes,
    policy_inputs,
)
from delve_bots.training.experience import ReplayBuffer
from delve_games.buffers import MAX_SEATS
from delve_games.game import Game

MINIBATCH, STEPS_PER_CALL = 512, 8
POLICY_ROWS = 2048
"""A minibatch of decisions has this many rows: one for each decision, and one for each action."""
WEIGHT_DECAY = 0.05
AVERAGING = 0.0005
"""The weights that play are a running mean of those being fitted, which takes at least this share of each."""
BELIEF_WEIGHT = 0.1
"""Telling true states from samples has noisy targets, so it counts for less than the values do."""
POLICY_RATE = 3.0
"""The policy's learning rate, as a multiple of the value network's."""

_OPTIMISER = optax.chain(optax.scale_by_adam(), optax.add_decayed_weights(WEIGHT_DECAY))


def new_layers(game: Game, seed: int, start: Layers) -> Layers:
    """Returns `start`, with random weights for the units that it lacks. They change none of its outputs.

    With no `start`, the values are the game's own estimate, and the policy finds all actions equally likely.
    """
    rng = np.random.default_rng(seed)
    shapes = layer_shapes(game.feature_count + game.extra_feature_count, policy_inputs(game))
    layers = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
    for name, active_inputs in (
        ("first", len(layers["first"])),
        ("second", len(layers["second"])),
        ("policy", 16),
    ):
        layers[name][:] = rng.normal(0, active_inputs**-0.5, layers[name].shape)
    for name, layer in start.items():
        layers[name][..., : layer.shape[-1]] = 0
        layers[name][corner(layer)] = layer
    return layers


def log_odds(layers: Layers, inputs: Any, odds_at: int) -> Any:
    """The network of `learned/network.py`, for many rows of inputs."""
    hidden = jax.nn.relu(inputs @ layers["first"] + layers["first_bias"])
    hidden = jax.nn.relu(hidden @ layers["second"] + layers["second_bias"])
    estimate = ODDS_SCALE * inputs[:, odds_at : odds_at + MAX_SEATS]
    return hidden @ layers["last"] + layers["last_bias"] + jnp.hstack([estimate, estimate, 0 * estimate])


def logits(layers: Layers, features: Any, first_rows: Any) -> Any:
    """The policy of `learned/priors.py`, for rows of action features."""
    sums = features @ layers["policy"]
    return jax.nn.relu(sums + sums[first_rows] + layers["policy_bias"]) @ layers["logit"]


def _value_loss(odds_at: int, layers: Layers, inputs: Any, targets: Any) -> tuple[Any, Any]:
    """Returns the cross-entropy, which is what is minimised, and the values' mean squared error."""
    odds, is_known = log_odds(layers, inputs.astype(jnp.float32), odds_at), ~jnp.isnan(targets)
    is_value, targets = is_known & (jnp.arange(OUTPUTS) < BELIEFS), jnp.nan_to_num(targets)
    shares = is_value / jnp.maximum(1, is_value.sum(axis=1, keepdims=True))
    entropy, error = jax.nn.softplus(odds) - targets * odds, (jax.nn.sigmoid(odds) - targets) ** 2
    weights = jnp.where(is_value, shares, BELIEF_WEIGHT * is_known)
    return (weights * entropy).sum() / len(targets), (shares * error).sum() / shares.sum()


def _policy_loss(layers: Layers, features: Any, first_rows: Any, targets: Any) -> tuple[Any, Any]:
    """Returns the cross-entropy for a fixed number of decisions, and its mean."""
    is_action, targets = ~jnp.isnan(targets), jnp.nan_to_num(targets)
    scores = jnp.where(is_action, logits(layers, features.astype(jnp.float32), first_rows), -1e9)
    scores -= jax.lax.stop_gradient(jax.ops.segment_max(scores, first_rows, POLICY_ROWS))[first_rows]
    totals = jax.ops.segment_sum(jnp.exp(scores), first_rows, POLICY_ROWS)[first_rows]
    entropy = (targets * (jnp.log(totals) - scores)).sum()
    return entropy / (POLICY_ROWS / 8), entropy / targets.sum()


def _step(loss: Callable[..., Any], state: Any, rate: Any, minibatch: Any) -> tuple[Any, Any]:
    layers, mean, moments = state
    gradients, error = jax.grad(loss, has_aux=True)(layers, *minibatch)
    changes, moments = _OPTIMISER.update(gradients, moments, layers)
    layers = jax.tree.map(lambda weights, change: weights - rate * change, layers, changes)
    share = jnp.maximum(AVERAGING, 10 / (10 + moments[0].count))
    return (layers, optax.incremental_update(layers, mean, share), moments), error


@functools.partial(jax.jit, static_argnums=0)
def _fit_values(odds_at: int, state: Any, rate: Any, minibatches: Any) -> tuple[Any, Any]:
    loss = functools.partial(_value_loss, odds_at)
    state, errors = jax.lax.scan(lambda state, each: _step(loss, state, rate, each), state, minibatches)
    return state, errors.mean()


_fit_policy = jax.jit(functools.partial(_step, _policy_loss))


class Learner:
    """The optimiser of a network. Its values and its policy each have weights, their mean, and moments."""

    def __init__(self, game: Game, layers: Layers) -> None:
        self._odds_at = game.feature_count
        policy = {name: layers[name] for name in POLICY_LAYERS}
        values = {name: layer for name, layer in layers.items() if name not in policy}
        self._values, self._policy = ((part, part, _OPTIMISER.init(part)) for part in (values, policy))

    @property
    def layers(self) -> Layers:
        """The weights to play with."""
        return {name: np.asarray(layer) for name, layer in (self._values[1] | self._policy[1]).items()}

    def fit(
        self, buffer: ReplayBuffer, positions: int, decisions: int, rate: float, rng: np.random.Generator
    ) -> float:
        """Fits about so many examples of each kind. Returns the root of the values' mean squared error."""
        errors = []
        for _ in range(max(1, positions // (STEPS_PER_CALL * MINIBATCH))):
            minibatches = buffer.positions((STEPS_PER_CALL, MINIBATCH), rng)
            self._values, error = _fit_values(self._odds_at, self._values, rate, minibatches)
            errors.append(float(error))
        for minibatch in buffer.decisions(decisions, POLICY_ROWS, rng):
            self._policy, _ = _fit_policy(self._policy, POLICY_RATE * rate, minibatch)
        return float(np.sqrt(np.mean(errors)))

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Returns all that `restore` needs to go on exactly."""
        leaves = jax.tree.leaves((self._values, self._policy))
        return {str(index): np.asarray(leaf) for index, leaf in enumerate(leaves)}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        structure: Any = jax.tree.structure((self._values, self._policy))
        leaves = (arrays[str(index)] for index in range(structure.num_leaves))
        self._values, self._policy = structure.unflatten(leaves)
