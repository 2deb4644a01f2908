"""Plays a game in plain Python on at random, without reporting events."""

from __future__ import annotations

import math
from random import Random

from delve_games.buffers import NOBODY
from delve_games.plain.logic import PlainLogic, PlainState


def play_on(logic: PlainLogic, state: PlainState, chance: Random, dice: Random, decisions: float) -> None:
    """Plays that many decisions, or to the end. The game draws from `chance`, and the seats from `dice`."""
    last, legal_actions, step, random = (
        state.decisions + decisions,
        logic.legal_actions,
        logic.step,
        dice.random,
    )
    while state.mover != NOBODY and state.decisions < last:
        actions = legal_actions(state)
        step(state, actions[int(random() * len(actions))], chance)


def play_out(logic: PlainLogic, state: PlainState, chance: Random, dice: Random) -> list[float]:
    """Plays `state` to its end, and returns the payoffs."""
    play_on(logic, state, chance, dice, math.inf)
    return logic.outcome(state)[0]
