"""The number of each action. Replays store these, so they never change."""

from __future__ import annotations

from itertools import combinations_with_replacement

import numpy as np

from delve_games.uncharted.records import (
    FEAT,
    FIGURES,
    MAX_BOSS_KINDS,
    MAX_COMMAND_KINDS,
    MAX_HEROES,
    MAX_LINEUP,
    MAX_MINION_KINDS,
    MAX_MOVE,
    NONE,
    TARGETS,
)

LINEUP_MEMBERS = [
    members
    for size in range(1, MAX_LINEUP + 1)
    for members in combinations_with_replacement(range(MAX_MINION_KINDS), size)
    if len(set(members)) <= 2
]
"""Every group of minions from one or two bestiary lines, the smallest first."""
LINEUPS = np.array([members + (NONE,) * (MAX_LINEUP - len(members)) for members in LINEUP_MEMBERS], np.int8)

MOVE_SPAN = 2 * MAX_MOVE + 1

PASS, USE_FEAT, FACE = range(3)  # FACE + facing
ACTIVATE = FACE + 4  # + figure
FIGHT = ACTIVATE + FIGURES  # + target
SHOOT = FIGHT + TARGETS  # + figure
INVOKE = SHOOT + FIGURES  # + power * TARGETS + target, for a spell or a treasure
MOVE = INVOKE + FEAT * TARGETS  # + (dy + MAX_MOVE) * MOVE_SPAN + dx + MAX_MOVE
RAISE = MOVE + MOVE_SPAN**2  # + pile * MAX_MINION_KINDS + kind of minion
PLAY = RAISE + FIGURES * MAX_MINION_KINDS  # + kind of card * MAX_HEROES + the hero to hinder
MUSTER = PLAY + MAX_COMMAND_KINDS * MAX_HEROES  # + line-up
SUMMON = MUSTER + len(LINEUPS)  # + kind of boss
ACTION_COUNT = SUMMON + MAX_BOSS_KINDS

STAY = MOVE + MAX_MOVE * MOVE_SPAN + MAX_MOVE
"""The move that goes nowhere, which is never legal. A move is STAY + dy * MOVE_SPAN + dx."""
