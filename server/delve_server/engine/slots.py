"""The records in which every pool keeps its matches, and the rules of their clocks.

The functions here are compiled for single records, and run as they are on record arrays.
"""

from __future__ import annotations

from typing import Annotated, Any

import numpy as np

from delve_games.buffers import MAX_SEATS, Rng
from delve_games.records import Array, Float64, Int8, Int32, Record, Word

NO_PLAYER = 0
"""Whom a match awaits once it is over. Players are numbered from 1."""
NEEDS_ROOM = -1
"""Stands in place of the awaited player if a match's history is full. Widen it, and call `advance`."""
UNCHANGED = -2
"""Stands in place of the awaited player if a match has not moved on."""
SEAT_SHIFT = 24
"""An entry of a match's history holds the action in its low bits, and the seat above them."""


class Seat(Record):
    """One seat's player, clock and result."""

    player: Int32
    forfeit: Int8  # A Forfeit, or 0.
    left_at: Int32  # The decision at which it forfeited.
    bank: Float64  # This and the other times are in seconds. Infinity is no limit.
    moves: Int32
    seconds: Float64  # Over all its moves.
    longest: Float64
    payoff: Float64
    points: Float64


class Slot(Record):
    """A match, apart from its state and its history."""

    id: Word
    key: Annotated[Array[Word], 2]  # The seed.
    rng: Rng  # Only a compiled game's.
    awaited: Int32  # The player who must act: NO_PLAYER once the match is over, or the slot is free.
    decisions: Int32
    rewinds: Int32  # How often it has been set up again. A decision's number is unique only between these.
    move_time: Float64
    increment: Float64
    used: Float64  # Time spent on the present turn before its clock last stopped.
    seats: Annotated[Array[Seat], MAX_SEATS]


class Offer(Record):
    """A turn in a batch."""

    place: Int32
    match_id: Word
    decision: Int32
    rewinds: Int32
    seat: Int32
    seed: Word
    time_left: Float64


def is_open(slot: Slot, offer: Offer) -> Any:
    """Whether a turn still needs an answer. A call may have answered or undone it, or ended its match."""
    is_same = (
        (slot.id == offer.match_id) & (slot.rewinds == offer.rewinds) & (slot.decisions == offer.decision)
    )
    return is_same & (slot.awaited != NO_PLAYER)


def time_left(slot: Slot, seat: Seat) -> Any:
    return np.maximum(np.minimum(slot.move_time, seat.bank) - slot.used, 0.0)


def charge_time(slot: Slot, seat: Seat, seconds: float) -> None:
    """Counts a move against a seat, with these seconds and any that its turn had used before."""
    taken = seconds + slot.used
    seat.bank = np.maximum(seat.bank - taken, 0.0) + slot.increment
    seat.moves += 1
    seat.seconds += taken
    seat.longest = np.maximum(seat.longest, taken)
