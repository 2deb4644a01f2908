"""The shape of the network, which the compiled code, the training and the weights' files share.

The value network's inputs are a state's features, the log odds of the game's own estimate for each side, and
the extra features. Two hidden layers give a correction to those log odds. So a network of zeros gives the
game's estimate.

The policy has one hidden layer. It reads the features of a decision and of one action, and gives that
action's logit.
"""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from delve_games.buffers import MAX_ACTION_FEATURES, MAX_FEATURES, MAX_SEATS
from delve_games.game import Game

FIRST_LAYER, SECOND_LAYER, POLICY_LAYER = 256, 64, 64
PAYOFFS, WINS, BELIEFS = 0, MAX_SEATS, 2 * MAX_SEATS
"""Where each part of the outputs starts: the expected payoffs, the chances of coming first, and the log odds
that the state is the true one rather than a sample of that seat's observation."""
VALUES, OUTPUTS = BELIEFS, 3 * MAX_SEATS
ODDS_SCALE = 4.0
"""The log odds are divided by this, to be of a size with the features."""
NUMBERED_ACTIONS = MAX_ACTION_FEATURES - MAX_FEATURES
"""Where a game describes no action, the policy tells this many apart by their numbers."""

POLICY_LAYERS = ("policy", "policy_bias", "logit")

Layers = Mapping[str, NDArray[np.float32]]
"""A network's arrays of weights, by name."""
Shapes = dict[str, tuple[int, ...]]


def policy_inputs(game: Game) -> int:
    return game.action_feature_count or game.feature_count + min(game.action_count, NUMBERED_ACTIONS)


def layer_shapes(features: int, action_features: int) -> Shapes:
    """Returns the shape of each array of weights. `features` counts the extra ones too."""
    return _value_shapes(features, FIRST_LAYER, SECOND_LAYER, OUTPUTS) | {
        "policy": (action_features, POLICY_LAYER),
        "policy_bias": (POLICY_LAYER,),
        "logit": (POLICY_LAYER,),
    }


def narrow_layer_shapes(features: int) -> Shapes:
    """Returns the shapes in version 1 of the weights. Each array is a corner of the one that it is now."""
    return _value_shapes(features, 128, 32, VALUES)


def corner(array: NDArray[np.float32]) -> tuple[slice, ...]:
    """Returns the index of the part of a larger array that this one fills."""
    return tuple(map(slice, array.shape))


def _value_shapes(features: int, first: int, second: int, outputs: int) -> Shapes:
    return {
        "first": (features + MAX_SEATS, first),
        "first_bias": (first,),
        "second": (first, second),
        "second_bias": (second,),
        "last": (second, outputs),
        "last_bias": (outputs,),
    }
