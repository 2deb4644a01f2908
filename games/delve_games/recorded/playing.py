"""Plays the actions of many matches in one compiled call, and checks each."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from delve_games.basic.soundness import is_sound
from delve_games.buffers import NOBODY, Outcome
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Ints, Row, Words, array_of, compiled, entry
from delve_games.compiled.playouts import Scratch
from delve_games.compiled.rng import start_match
from delve_games.game import Configuration
from delve_games.records import Array
from delve_games.seeds import seed_keys

_Outcomes = Annotated[Array[Outcome], array_of(Outcome)]


class Ending(IntEnum):
    """Where a match's actions lead."""

    REFUSED = 0  # One is not legal, or the game has made a mistake.
    UNFINISHED = 1
    OVER = 2


class Endings(NamedTuple):
    """Each match's `Ending`, and a row of payoffs and one of points, which are 0 unless it is over."""

    endings: NDArray[np.int64]
    payoffs: NDArray[np.float64]
    points: NDArray[np.int64]


def play_all(configuration: Configuration, seeds: Sequence[int], actions: Sequence[NDArray[Any]]) -> Endings:
    """Plays one or more matches of a compiled game, without their events."""
    kernel, seats = configuration.kernel, configuration.seats
    endings, outcomes = np.zeros(len(seeds), np.int64), np.zeros(len(seeds), Outcome.dtype)
    _play_all(
        kernel.rules,
        configuration.game.action_count,
        np.zeros(kernel.state_bytes, np.uint8),
        Scratch.new(),
        seed_keys(seeds).ravel(),
        np.concatenate(actions, dtype=np.int64),
        np.cumsum([0, *map(len, actions)]),
        endings,
        outcomes,  # type: ignore[arg-type]
    )
    return Endings(endings, outcomes["payoffs"][:, :seats], outcomes["points"][:, :seats])


@compiled
def _is_allowed(rules: Rules, action_count: int, state: Row, scratch: Scratch, actions: Ints) -> bool:
    """Applies the actions, as far as they are legal. Returns whether all were."""
    legal = scratch.legal
    for action in actions:
        if calls.mover(state) == NOBODY or not is_sound(rules, state, legal, action_count):
            return False
        is_legal = False
        for index in range(legal.count):
            is_legal |= legal.actions[index] == action
        if not is_legal:
            return False
        calls.apply(rules, state, action, scratch.chance, scratch.log)
    return is_sound(rules, state, legal, action_count)


@entry
def _play_all(
    rules: Rules,
    action_count: int,
    state: Row,
    scratch: Scratch,
    keys: Words,
    actions: Ints,
    starts: Ints,
    endings: Ints,
    outcomes: _Outcomes,
) -> None:
    """`keys` has two words for each match, and `starts` has where its actions begin, and then their end."""
    for match in range(len(endings)):
        start_match(scratch.chance, keys[2 * match], keys[2 * match + 1])
        calls.setup(rules, state, scratch.chance, scratch.log)
        if not _is_allowed(rules, action_count, state, scratch, actions[starts[match] : starts[match + 1]]):
            endings[match] = Ending.REFUSED
        elif calls.mover(state) != NOBODY:
            endings[match] = Ending.UNFINISHED
        else:
            endings[match] = Ending.OVER
            calls.outcome(rules, state, outcomes[match])
