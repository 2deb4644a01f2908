"""Matches that someone stores, so that they can be taken up again after a restart.

A move in such a match is staged first: it is worked out, and set aside. The match stays as it was, for all
who look at it, until the move has been stored. Only then is the move published.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from delve_games.errors import DelveError
from delve_games.records import Bytes
from delve_games.results import Departure
from delve_server.clock import Clock
from delve_server.engine import NO_PLAYER, Pool
from delve_server.engine.slots import limit

AWAITING_STORAGE = 2**31 - 1
"""Whom a match awaits while it has a staged move. No player has this number, so none is offered the turn."""


@dataclass(frozen=True)
class MatchProgress:
    """How far a match has come."""

    actions: tuple[int, ...] = ()
    departures: tuple[Departure, ...] = ()
    banks: tuple[float, ...] = ()
    """The seconds left to each seat. It is empty before the first move."""


@dataclass(frozen=True)
class Persistence:
    """What sets a kept match apart. The Arena's limits never evict it, and only its players can list it."""

    match_id: str
    """16 hexadecimal digits."""
    clocks: tuple[Clock, ...]
    """By seat."""
    on_staged: Callable[[], None]
    """Is called when a move has been staged. Whoever stores the move then calls `Arena.publish`."""
    stored: Callable[[], Awaitable[None]]
    """Waits for an attempt to store and publish what is staged. Raises a RefusedError if that fails."""


class Snapshot(NamedTuple):
    """A copy of a match's slot and state. Its history needs none: the slot says how much of that counts."""

    slot: Any
    state: Bytes

    @classmethod
    def take(cls, pool: Pool, place: int) -> Snapshot:
        return cls(np.asarray(pool.slot(place)).copy(), pool.state(place).copy())

    def restore(self, pool: Pool, place: int) -> None:
        np.asarray(pool.slot(place))[...] = self.slot
        pool.state(place)[:] = self.state


class Staged(NamedTuple):
    """A match as it will be, once `progress` has been stored."""

    snapshot: Snapshot
    progress: MatchProgress


def catch_up(pool: Pool, place: int, persistence: Persistence, progress: MatchProgress) -> None:
    """Brings a match that has just been opened to where it was. Raises DelveError if the rules refuse."""
    pool.slot(place).id = np.uint64(int(persistence.match_id, 16))
    pool.settle(np.array([place]))
    for decision, action in enumerate(progress.actions):
        awaited = int(pool.slot(place).awaited)
        turn = pool.turns_of(awaited, place=place) if awaited != NO_PLAYER else None
        if not (turn and len(pool.answer(turn, np.array([action]), 0.0)[0])):
            raise DelveError(f"The stored action {action} is not legal at decision {decision}.")
    # Seats leave only now, so that the actions once taken for them are repeated, and not chosen afresh.
    if progress.departures:
        pool.forfeit(place, {left.seat: left.forfeit for left in progress.departures})
    seats = pool.slot(place).seats
    for left in progress.departures:
        seats[left.seat].left_at = left.decision
    for seat, bank in enumerate(progress.banks or [limit(clock.bank) for clock in persistence.clocks]):
        seats[seat].bank = bank


def set_clock(pool: Pool, place: int, clock: Clock) -> None:
    """A slot has one time for a move, so it is set for each mover in turn."""
    slot = pool.slot(place)
    slot.move_time, slot.increment = limit(clock.move), clock.increment
