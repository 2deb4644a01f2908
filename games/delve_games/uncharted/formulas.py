"""The formulas that scale a game to its party and its size."""

from __future__ import annotations

import math
from collections.abc import Sequence

from delve_games.uncharted.records import STARTING_HAND

COMMAND_STEPS = (9, 17)
"""The total hero levels at which the Overlord moves on to his next number of commands."""


def minion_cap(levels: Sequence[int]) -> int:
    return _average(levels) + 2


def boss_cap(levels: Sequence[int], bosses: int) -> int:
    return _average(levels) + (len(levels) if bosses == 1 else 1)


def commands_a_turn(levels: Sequence[int], commands: Sequence[int]) -> int:
    return commands[sum(sum(levels) >= step for step in COMMAND_STEPS)]


def timer(zones: int, cards_per_zone: int) -> int:
    """Returns the rounds of a game, which are the cards in the Command deck."""
    return max(1, zones * cards_per_zone - STARTING_HAND)


def first_deep_zone(zones: int) -> int:
    """Returns where the far half of the dungeon begins. Only its chests and altars count for some goals."""
    return zones // 2 + 1


def _average(levels: Sequence[int]) -> int:
    return math.ceil(sum(levels) / len(levels))
