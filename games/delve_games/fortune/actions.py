"""The number of each action. Replays store these, so they never change."""

from __future__ import annotations

from enum import IntEnum, auto
from itertools import combinations_with_replacement, product

import numpy as np

from delve_games.fortune.records import (
    BOARD_FEATURES,
    COMPANIONS,
    MAX_CARDS,
    MAX_SEATS,
    MONSTERS,
    SHARED_FEATURES,
)

DRAGON_TEAM = 3
TEAM_MEMBERS = [
    team
    for size in range(1, DRAGON_TEAM + 1)
    for team in combinations_with_replacement(range(COMPANIONS), size)
]
"""Every team that could fight a dragon, the smallest first."""
TEAMS = np.array([np.bincount(team, minlength=COMPANIONS) for team in TEAM_MEMBERS], np.int8)
"""The same teams, as a count of each companion."""
STEPS = np.array(2 * list(product(range(COMPANIONS), range(MONSTERS))), np.int8)
"""The companion and the monster of each action from BEAT_ALL to the last BEAT_ONE."""

SEEK, STASH, DESCEND, STAY, FACE, LEAVE_CHESTS, SPARE, OPEN = range(8)  # OPEN + companion
BEAT_ALL = OPEN + COMPANIONS  # + companion * MONSTERS + monster
BEAT_ONE = BEAT_ALL + COMPANIONS * MONSTERS  # + the same
PILFER = BEAT_ONE + COMPANIONS * MONSTERS  # + victim * 2 + from_satchel
SLAY = PILFER + MAX_SEATS * 2  # + team
SCROLL = SLAY + len(TEAMS)  # + card
ACTION_COUNT = SCROLL + MAX_CARDS

FIRST_ACTION_FEATURE = SHARED_FEATURES + MAX_SEATS * BOARD_FEATURES
"""The policy is given the observation's features, then one for each action up to SCROLL, then those below."""


class ActionFeature(IntEnum):
    """A feature of a decision or of one of its actions. Add new ones at the end."""

    RISK = FIRST_ACTION_FEATURE + SCROLL + 1
    AT_RISK = auto()
    PAYOFF_IF_OVER = auto()
    STAIRS_LOST = auto()
    DRAGON_LOST = auto()
    TOKENS = auto()
    VICTIMS_LEAD = auto()
    VICTIMS_DISTANCE = auto()
    BEATEN = auto()
    ENDS_GAME = auto()
    SPARE_COMPANION = auto()
