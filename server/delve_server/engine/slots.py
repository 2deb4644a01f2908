"""The records in which a pool keeps its matches."""

from __future__ import annotations

from typing import Annotated

import numba
import numpy as np
from numpy.typing import NDArray

from delve_games.buffers import MAX_SEATS, Rng
from delve_games.compiled.jit import array_of, inlined
from delve_games.records import Array, Float64, Int8, Int32, Record, Word

NO_PLAYER = 0
"""Whom a match awaits once it is over. Players are numbered from 1."""
SEAT_SHIFT = 16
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
    points: Int32


class Slot(Record):
    """A match, apart from its state and its history."""

    id: Word
    key: Annotated[Array[Word], 2]  # The seed.
    rng: Rng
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


Slots = Annotated[Array[Slot], array_of(Slot)]
Offers = Annotated[Array[Offer], array_of(Offer)]
Histories = Annotated[NDArray[np.int32], numba.int32[:, ::1]]


@inlined
def is_open(slot: Slot, offer: Offer) -> bool:
    """Whether a turn still needs an answer. A call may have answered or undone it, or ended its match."""
    is_same = slot.id == offer.match_id and slot.rewinds == offer.rewinds and slot.decisions == offer.decision
    return bool(is_same and slot.awaited != NO_PLAYER)
