"""Starts a compiled game's matches, and applies answers. Each call from Python deals with many matches."""

from __future__ import annotations

from typing import Annotated

import numba
import numpy as np
from numpy.typing import NDArray

from delve_games.buffers import NOBODY
from delve_games.compiled import calls
from delve_games.compiled.calls import Rules
from delve_games.compiled.jit import Ints, Row, Rows, array_of, compiled, entry, inlined
from delve_games.compiled.playouts import Scratch, is_legal
from delve_games.compiled.rng import bot_seed, start_match, start_search
from delve_games.records import Array
from delve_server.engine.slots import (
    NEEDS_ROOM,
    NO_PLAYER,
    SEAT_SHIFT,
    UNCHANGED,
    Offer,
    Slot,
    charge_time,
    is_open,
)

Slots = Annotated[Array[Slot], array_of(Slot)]
Offers = Annotated[Array[Offer], array_of(Offer)]
Histories = Annotated[NDArray[np.int32], numba.int32[:, ::1]]

_is_open, _charge_time = inlined(is_open), inlined(charge_time)


@compiled
def _apply(rules: Rules, slot: Slot, state: Row, history: Ints, scratch: Scratch, action: int) -> None:
    history[slot.decisions] = action | calls.mover(state) << SEAT_SHIFT
    slot.decisions += 1
    slot.used = 0.0
    calls.apply(rules, state, action, slot.rng, scratch.log)


@compiled
def _advance(rules: Rules, slot: Slot, state: Row, history: Ints, seen: Row, scratch: Scratch) -> int:
    """Plays for seats that have left, until a player must act or the match is over. Returns that player."""
    while calls.mover(state) != NOBODY:
        seat = calls.mover(state)
        if slot.decisions == len(history):
            return NEEDS_ROOM
        if not slot.seats[seat].forfeit:
            slot.awaited = slot.seats[seat].player
            return slot.awaited
        calls.observe(rules, state, seat, seen)
        calls.legal_actions(rules, seen, scratch.legal)
        start_search(scratch.policy_rng, bot_seed(slot.key[0], slot.key[1], seat, slot.decisions))
        action = calls.playout_action(rules, seen, scratch.legal, scratch.policy_rng)
        _apply(rules, slot, state, history, scratch, action)
    calls.outcome(rules, state, scratch.outcome)
    for seat in range(rules.seats):
        slot.seats[seat].payoff = scratch.outcome.payoffs[seat]
        slot.seats[seat].points = scratch.outcome.points[seat]
    slot.awaited = NO_PLAYER
    return NO_PLAYER


@entry
def set_up(rules: Rules, slots: Slots, states: Rows, scratch: Scratch, places: Ints) -> None:
    """Sets up the games of new matches. Call `advance` next."""
    for place in places:
        slot = slots[place]
        start_match(slot.rng, slot.key[0], slot.key[1])
        calls.setup(rules, states[place], slot.rng, scratch.log)


@entry
def advance(
    rules: Rules,
    slots: Slots,
    states: Rows,
    histories: Histories,
    seen: Row,
    scratch: Scratch,
    places: Ints,
    awaited: Ints,
) -> None:
    """Brings the matches in `places` to a player's turn or to their end, and says whom each awaits."""
    for index, place in enumerate(places):
        awaited[index] = _advance(rules, slots[place], states[place], histories[place], seen, scratch)


@entry
def answer(
    rules: Rules,
    slots: Slots,
    states: Rows,
    histories: Histories,
    seen: Row,
    scratch: Scratch,
    offers: Offers,
    actions: Ints,
    seconds_each: float,
    awaited: Ints,
) -> int:
    """Applies an action to each offer, up to the first that is illegal. Returns how many it took."""
    for index, action in enumerate(actions):
        offer = offers[index]
        slot, state, history = slots[offer.place], states[offer.place], histories[offer.place]
        if not _is_open(slot, offer):
            awaited[index] = UNCHANGED
            continue
        if not is_legal(rules, state, scratch, action):
            return index
        _charge_time(slot, slot.seats[offer.seat], seconds_each)
        _apply(rules, slot, state, history, scratch, action)
        awaited[index] = _advance(rules, slot, state, history, seen, scratch)
    return len(actions)
