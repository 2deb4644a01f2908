"""The exact chances of a fight, for views and bots."""

from __future__ import annotations

import functools
import math
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from delve_games.uncharted.records import MAX_ARMOUR, MAX_DICE, MAX_HITS

_COUNTS = range(MAX_DICE + 1)


@functools.cache
def hit_odds() -> NDArray[np.float64]:
    """Returns the chance of at least so many hits, by attack dice, defence dice, armour and hits."""
    scale = np.array([math.factorial(dice) / 6**dice for dice in _COUNTS])
    weights = np.stack([_weigh_rolls(armour) for armour in range(MAX_ARMOUR + 1)], axis=2)
    exactly = weights * scale[:, None, None, None] * scale[None, :, None, None]
    return np.stack([exactly[..., hits:].sum(axis=-1) for hits in range(MAX_HITS + 1)], axis=-1)


def _weigh_rolls(armour: int) -> NDArray[np.float64]:
    """Deals out the faces from 6 down, giving n dice that show one face the multinomial weight 1/n!."""
    size = len(_COUNTS)
    weights = np.zeros((size, size, size))  # By attack dice so far, defence dice so far, and hits.
    weights[0, 0, 0] = 1
    dealing = np.array([[1 / math.factorial(a - b) if a >= b else 0 for b in _COUNTS] for a in _COUNTS])
    for face in range(6, 0, -1):
        defended, weights = dealing @ weights, np.zeros_like(weights)
        for before, after in combinations_with_replacement(_COUNTS, 2):
            for defence in _COUNTS:
                # The new attack dice hit once the defence has no die left that is as high.
                hits = max(0, after - max(before, defence)) if face > armour else 0
                weights[after, defence, hits:] += (
                    defended[before, defence, : size - hits] * dealing[after, before]
                )
    return weights
