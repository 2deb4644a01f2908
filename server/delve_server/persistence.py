"""Persistent matches, which are stored so that they can go on after a restart.

Nobody may see a move in such a match before it is stored, so it is made in three steps:

1. Stage. `Arena.answer`, `Arena.forfeit` or `Arena.take_back` works the move out, and keeps the result in
   `Match.staged`. The pool still shows the match as it was, paused.
2. Store. The match's owner is called with `Persistence.on_staged`, and writes `Staged.progress` to its disk.
3. Publish. The owner calls `Arena.publish`, which puts the result in the pool and announces it.

An RPC that makes a move waits for the last two steps with `Arena.wait_until_stored`.
"""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from delve_games.errors import DelveError
from delve_games.results import Departure
from delve_server.clock import Clock
from delve_server.engine import NO_PLAYER, Pool, Snapshot


@dataclass(frozen=True)
class MatchProgress:
    """All that must be stored of a match in play, beside its seed."""

    actions: tuple[int, ...] = ()
    departures: tuple[Departure, ...] = ()
    banks: tuple[float, ...] = ()
    """The seconds left to each seat. It is empty before the first move."""
    take_backs: tuple[int, ...] = ()
    """The decision that each take back returned to, oldest first."""


@dataclass(frozen=True)
class Persistence:
    """How a persistent match is stored. The Arena never evicts one, and only its players can list it."""

    match_id: str
    """16 hexadecimal digits."""
    clocks: tuple[Clock, ...]
    """By seat."""
    on_staged: Callable[[], None]
    stored: Callable[[], Awaitable[None]]
    """Waits for an attempt to store and publish what is staged. Raises a RefusedError if that fails."""
    hold_pass: Callable[[], Awaitable[None]] | None = None
    """Waits until the mover's `Match.secret_pass` may be taken."""
    is_seed_public: bool = False
    """Whether the seed is that of a finished match, so that it need not be kept secret for this one."""


class TurnStart(NamedTuple):
    """The clocks of a match when a decision was first asked."""

    time: float
    """By the event loop's clock."""
    banks: tuple[float, ...]


class Staged(NamedTuple):
    """A match as it will be, once `progress` has been stored."""

    snapshot: Snapshot
    progress: MatchProgress


def catch_up(pool: Pool, place: int, persistence: Persistence, progress: MatchProgress) -> None:
    """Replays stored progress in a match that has just been opened. Raises DelveError if the rules refuse."""
    pool.advance(np.array([place]))
    for decision, action in enumerate(progress.actions):
        turn = pool.turns_of(awaited := pool.awaited(place), place=place)
        if awaited == NO_PLAYER or not len(pool.answer(turn, np.array([action]), 0.0)[0]):
            raise DelveError(f"The stored action {action} is not legal at decision {decision}.")
    # Seats leave only now, so that the actions once taken for them are repeated, and not chosen afresh.
    if progress.departures:
        pool.forfeit(place, progress.departures)
    pool.set_banks(place, progress.banks or [clock.bank or math.inf for clock in persistence.clocks])
