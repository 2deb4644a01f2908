"""How a network does against greedy, on seeds that it has never trained on."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence

import numpy as np

from delve_bots.builtin import LEARNED_SAMPLES, GreedyBot, Policy
from delve_bots.learned.luck import Luck
from delve_bots.learned.policy import Learned
from delve_bots.learned.shape import Layers
from delve_games.game import Configuration
from delve_games.openings import opening_actions, with_opening
from delve_games.playthrough import Playthrough


def score_against_greedy(configuration: Configuration, layers: Layers, seeds: Sequence[int]) -> list[float]:
    """Returns, for each seed, the network's mean score as each side in turn, with the luck taken out."""
    configuration = with_opening(configuration, None)
    learned = Learned(configuration, layers, samples=LEARNED_SAMPLES)
    greedy, luck, sides = GreedyBot().policy(configuration), Luck(configuration, layers), configuration.sides

    def score(seed: int, side: int) -> float:
        match = _play(configuration, [learned if own == side else greedy for own in sides], seed)
        seat = sides.index(side)
        return configuration.kernel.outcome(match.state)[0][seat] - luck.of(seed, match.actions)[seat]

    return [float(np.mean([score(seed, side) for side in set(sides)])) for seed in seeds]


def _play(configuration: Configuration, policies: Sequence[Policy], seed: int) -> Playthrough:
    match, rng = Playthrough(configuration, seed), random.Random(seed)
    for action in opening_actions(configuration, seed):
        match.apply(action)
    while not match.over:
        observation = configuration.kernel.observe(match.state, match.mover)
        match.apply(policies[match.mover].choose(observation, rng.getrandbits(63), math.inf))
    return match
