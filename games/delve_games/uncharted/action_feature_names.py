"""The index of each feature that `action_features` gives the policy. Add new ones at the end."""

from __future__ import annotations

from enum import IntEnum, auto

from delve_games.uncharted.records import (
    MAX_BOSS_KINDS,
    MAX_HEROES,
    MAX_MINION_KINDS,
    Command,
    Effect,
    Goal,
    Phase,
)

# Each of these begins a run of features, one for each value.
PHASE = 0
GOAL = PHASE + len(Phase) + 1
ACTIVE_HERO = GOAL + len(Goal) + 1
HERO = ACTIVE_HERO + MAX_HEROES  # The one that an action picks or aims at.
EFFECT = HERO + MAX_HEROES
CARD = EFFECT + len(Effect) + 1
MINION = CARD + len(Command) + 1
BOSS = MINION + MAX_MINION_KINDS


class Feature(IntEnum):
    """A single feature of a decision or of one of its actions."""

    # The decision.
    ROUNDS_LEFT = BOSS + MAX_BOSS_KINDS
    LAST_ROUND = auto()
    LAST_ROUND_BUT_ONE = auto()
    ROUNDS_TO_SPARE = auto()
    ZONES_TO_COME = auto()
    LAST_ZONE_NEEDED = auto()
    READY_HEROES = auto()
    ENEMIES = auto()
    WANTED_ENEMIES = auto()
    MOST_WOUNDS = auto()
    HAS_RUNNER = auto()
    COMMANDS = auto()
    HAND = auto()
    INTERRUPTS = auto()
    OWN_WOUNDS = auto()
    OWN_SHOT = auto()
    OWN_RUN = auto()
    OWN_BOSS = auto()
    OWN_FRONTS = auto()
    # The kind of action.
    PASS = auto()
    MOVE = auto()
    FIGHT = auto()
    SHOT = auto()
    SPELL = auto()
    TREASURE = auto()
    FEAT = auto()
    ACTIVATE = auto()
    RAISE = auto()
    BEST_FACING = auto()
    # The chances of success that it has, or leads to, as in `Prospects`.
    ON_FIGURE = auto()
    ON_WANTED = auto()
    ON_BOSS = auto()
    ON_LAST_WOUND = auto()
    ON_DOOR = auto()
    ON_CHEST = auto()
    ON_WANTED_LOCK = auto()
    # The square where it ends. Each "NEARER" is a gain in steps.
    TO_AIM = auto()
    NEARER_AIM = auto()
    AIM_IN_REACH = auto()
    NEARER_DOOR = auto()
    DOOR_IN_REACH = auto()
    NEARER_CHEST = auto()
    CHEST_IN_REACH = auto()
    TO_FOE = auto()
    DEPTH = auto()  # Into the dungeon, against the party's mean.
    NEWEST_ZONE = auto()
    GOAL_SQUARE = auto()
    DOORWAY = auto()
    BESIDE_DOOR = auto()
    BESIDE_CHEST = auto()
    BESIDE_ALTAR = auto()
    BESIDE_FOES = auto()
    BESIDE_READY_HEROES = auto()
    BESIDE_CARRIER = auto()
    BESIDE_FRIENDS = auto()
    FRONTS = auto()
    THREAT = auto()
    BLOCKS_RUNNER = auto()
    FREE_STRIKES = auto()
    TRAP = auto()
    # The figure, lock or power that it picks.
    WOUNDS = auto()
    LEVEL = auto()
    DICE = auto()
    SHOOTS = auto()
    IS_BOSS = auto()
    IS_DONE = auto()
    IS_SELF = auto()
    IS_RUNNER = auto()
    IS_ENGAGED = auto()
    IS_BOXED_IN = auto()
    ITS_DEPTH = auto()
    ITS_STEPS = auto()
    LOCK_TRAP = auto()
    MAJOR = auto()
    AMOUNT = auto()
    USEFUL_AMOUNT = auto()
    TARGETS = auto()
    PLAYOUT_WORTH = auto()


SIDES = 2
"""The heroes and the Overlord each have every feature to themselves, as index * SIDES + side."""
ACTION_FEATURE_COUNT = SIDES * (max(Feature) + 1)
