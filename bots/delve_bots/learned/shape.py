"""The shape of the value network, which the compiled code, the training and the weights' files share.

Its inputs are a state's features, and then the log odds of the game's own estimate for each side. Two hidden
layers give a correction to those log odds. So a network of zeros gives the game's estimate.
"""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from delve_games.buffers import MAX_SEATS

FIRST_LAYER, SECOND_LAYER = 128, 32
PAYOFFS, WINS = 0, MAX_SEATS
"""Where each half of the outputs starts: the expected payoffs, and the chances of coming first."""
OUTPUTS = 2 * MAX_SEATS
ODDS_SCALE = 4.0
"""The log odds are divided by this, to be of a size with the features."""

Layers = Mapping[str, NDArray[np.float32]]
"""A network's arrays of weights, by name."""


def layer_shapes(features: int) -> dict[str, tuple[int, ...]]:
    """Returns the shape of each array of weights."""
    return {
        "first": (features + MAX_SEATS, FIRST_LAYER),
        "first_bias": (FIRST_LAYER,),
        "second": (FIRST_LAYER, SECOND_LAYER),
        "second_bias": (SECOND_LAYER,),
        "last": (SECOND_LAYER, OUTPUTS),
        "last_bias": (OUTPUTS,),
    }
