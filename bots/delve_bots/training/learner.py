"""Fits the network to its experience, with JAX and optax."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.typing import NDArray

from delve_bots.learned.shape import ODDS_SCALE, Layers, layer_shapes
from delve_games.buffers import MAX_SEATS

MINIBATCH = 256
STEPS_PER_CALL = 16
WEIGHT_DECAY = 0.01
AVERAGING = 0.002
"""The weights that play are a running mean of those being fitted, which takes this share at each step."""

_OPTIMISER = optax.chain(optax.scale_by_adam(), optax.add_decayed_weights(WEIGHT_DECAY))


def new_layers(features: int, seed: int) -> Layers:
    """Returns random weights. The last layer is 0, so a new network gives the game's own estimate."""
    rng = np.random.default_rng(seed)
    layers = {name: np.zeros(shape, np.float32) for name, shape in layer_shapes(features).items()}
    for name in ("first", "second"):
        layers[name][:] = rng.normal(0, len(layers[name]) ** -0.5, layers[name].shape)
    return layers


def log_odds(layers: Layers, inputs: Any) -> Any:
    """The network of `learned/network.py`, for many rows of inputs."""
    hidden = jax.nn.relu(inputs @ layers["first"] + layers["first_bias"])
    hidden = jax.nn.relu(hidden @ layers["second"] + layers["second_bias"])
    return hidden @ layers["last"] + layers["last_bias"] + ODDS_SCALE * jnp.tile(inputs[:, -MAX_SEATS:], 2)


def _loss(layers: Layers, inputs: Any, targets: Any) -> tuple[Any, Any]:
    """Returns the cross-entropy, which is what is minimised, and the mean squared error."""
    odds, is_known, targets = log_odds(layers, inputs), ~jnp.isnan(targets), jnp.nan_to_num(targets)
    shares = is_known / is_known.sum(axis=1, keepdims=True) / len(targets)
    entropy, error = jax.nn.softplus(odds) - targets * odds, (jax.nn.sigmoid(odds) - targets) ** 2
    return (shares * entropy).sum(), (shares * error).sum()


@jax.jit
def _fit(state: Any, rate: Any, inputs: Any, targets: Any) -> tuple[Any, Any]:
    def step(state: Any, minibatch: Any) -> tuple[Any, Any]:
        layers, mean, moments = state
        gradients, error = jax.grad(_loss, has_aux=True)(layers, *minibatch)
        changes, moments = _OPTIMISER.update(gradients, moments, layers)
        layers = jax.tree.map(lambda weights, change: weights - rate * change, layers, changes)
        share = jnp.maximum(AVERAGING, 10 / (10 + moments[0].count))
        return (layers, optax.incremental_update(layers, mean, share), moments), error

    state, errors = jax.lax.scan(step, state, (inputs.astype(jnp.float32), targets))
    return state, errors.mean()


class Learner:
    """The optimiser of a network: its weights, their running mean, and Adam's moments."""

    def __init__(self, layers: Layers) -> None:
        self._state = dict(layers), dict(layers), _OPTIMISER.init(dict(layers))

    @property
    def layers(self) -> Layers:
        """The weights to play with."""
        return {name: np.asarray(layer) for name, layer in self._state[1].items()}

    def fit(self, inputs: NDArray[Any], targets: NDArray[Any], rows: NDArray[np.int64], rate: float) -> float:
        """Takes a step for each minibatch of `rows`, and returns the root of the mean squared error."""
        calls = max(1, len(rows) // (STEPS_PER_CALL * MINIBATCH))
        errors = []
        for minibatches in np.resize(rows, (calls, STEPS_PER_CALL, MINIBATCH)):
            self._state, error = _fit(self._state, rate, inputs[minibatches], targets[minibatches])
            errors.append(error)
        return float(np.sqrt(np.mean(errors)))

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Returns all that `restore` needs to go on exactly."""
        return {str(index): np.asarray(leaf) for index, leaf in enumerate(jax.tree.leaves(self._state))}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        structure: Any = jax.tree.structure(self._state)
        self._state = structure.unflatten(arrays[str(index)] for index in range(structure.num_leaves))
