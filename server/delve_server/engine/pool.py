"""The matches of one configuration."""

from __future__ import annotations

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from delve_arena.v1 import arena_pb2 as pb
from delve_games.buffers import MAX_LEGAL
from delve_games.compiled.playouts import Scratch
from delve_games.game import Configuration
from delve_games.records import Bytes
from delve_games.results import Forfeit, is_walkover
from delve_games.seeds import seed_keys
from delve_server.clock import Clock
from delve_server.engine import stepping, turns
from delve_server.engine.slots import NO_PLAYER, SEAT_SHIFT, Offer, Slot, is_open, limit

MAX_BATCH = 4096
_FIRST_HISTORY = 256

Ints = NDArray[np.int64]


@dataclass(eq=False)
class Batch:
    """Turns of one pool that are put to one player, who answers them in order."""

    pool: Pool
    offers: Any  # An array of Offer.

    def __len__(self) -> int:
        return len(self.offers)

    def __getitem__(self, part: slice) -> Batch:
        return Batch(self.pool, self.offers[part])

    @property
    def first(self) -> Offer:
        return cast(Offer, self.offers[0])

    @property
    def time_left(self) -> float:
        """For the first turn."""
        return float(self.offers["time_left"][0])

    @property
    def first_is_open(self) -> bool:
        return is_open(self.pool.slot(self.first.slot), self.first)


class Pool:
    """Each match has a place, which indexes its slot, its state and its history.

    Whatever moves matches on returns whom each now awaits: a player's number, or NO_PLAYER at its end.
    """

    def __init__(self, configuration: Configuration) -> None:
        self.configuration = configuration
        self._rules = _plain(configuration.kernel.rules)
        self._slots: Any = np.zeros(0, Slot.dtype)
        self._states = np.zeros((0, configuration.kernel.state_bytes), np.uint8)
        self._histories = np.zeros((0, _FIRST_HISTORY), np.int32)
        self._free: list[int] = []
        self._seen = np.zeros(configuration.kernel.state_bytes, np.uint8)
        self._scratch, self._desk, self._parcel = (
            _plain(kind.new()) for kind in (Scratch, turns.Desk, turns.Parcel)
        )
        self._pieces, self._piece_starts = turns.ready_made(configuration)

    def __len__(self) -> int:
        return len(self._slots) - len(self._free)

    def slot(self, place: int) -> Slot:
        """The record is a view, which holds until the next `open`."""
        return cast(Slot, self._slots[place])

    def slots(self, places: Sequence[int] | Ints) -> Any:
        """Returns a copy of these slots, as a structured array."""
        return self._slots[places]

    def state(self, place: int) -> Bytes:
        return cast(Bytes, self._states[place])

    def actions(self, place: int) -> NDArray[np.uint16]:
        return cast("NDArray[np.uint16]", self._history(place).astype(np.uint16))

    def all_actions(self, places: Sequence[int]) -> list[NDArray[np.uint16]]:
        rows, lengths = self._histories[places].astype(np.uint16), self._slots["decisions"][places].tolist()
        return [row[:length] for row, length in zip(rows, lengths, strict=True)]

    def mover_at(self, place: int, decision: int) -> int:
        return int(self._history(place)[decision]) >> SEAT_SHIFT

    def _history(self, place: int) -> Any:
        return self._histories[place, : self._slots["decisions"][place]]

    def open(self, seeds: Sequence[int], players: Sequence[Sequence[int]], clock: Clock) -> Ints:
        """Sets up a match for each seed, with its row of players, and returns their places. Settle them."""
        self._make_room(len(seeds))
        places = np.array([self._free.pop() for _ in seeds])
        fresh = np.zeros(len(seeds), Slot.dtype)
        fresh["id"] = np.frombuffer(secrets.token_bytes(8 * len(seeds)), np.uint64)
        fresh["key"] = seed_keys(seeds)
        fresh["move_time"], fresh["increment"] = limit(clock.move), clock.increment
        fresh["seats"]["player"][:, : self.configuration.seats] = players
        fresh["seats"]["bank"] = limit(clock.bank)
        self._slots[places] = fresh
        stepping.deal(self._rules, self._slots, self._states, self._scratch, places)
        return places

    def close(self, places: Sequence[int]) -> None:
        self._slots["awaited"][places] = NO_PLAYER
        self._free.extend(places)

    def _make_room(self, wanted: int) -> None:
        if (short := wanted - len(self._free)) > 0:
            size = len(self._slots)
            more = max(short, size)
            self._slots = np.concatenate([self._slots, np.zeros(more, Slot.dtype)], dtype=Slot.dtype)
            self._states = np.pad(self._states, ((0, more), (0, 0)))
            self._histories = np.pad(self._histories, ((0, more), (0, 0)))
            self._free[:0] = reversed(range(size, size + more))

    def settle(self, places: Ints) -> Ints:
        """Plays for seats that have left, until each match awaits a player or is over."""
        awaited = np.empty(len(places), np.int64)
        stepping.settle(*self._memory(), places, awaited)
        return self._finish_settling(places, awaited)

    def _finish_settling(self, places: Ints, awaited: Ints) -> Ints:
        if np.count_nonzero(cramped := awaited == stepping.NEEDS_ROOM):
            self._histories = np.pad(self._histories, ((0, 0), (0, self._histories.shape[1])))
            awaited[cramped] = self.settle(places[cramped].astype(np.int64))
        return awaited

    def _memory(self) -> tuple[Any, Any, Any, Any, Any, Any]:
        return self._rules, self._slots, self._states, self._histories, self._seen, self._scratch

    def answer(self, batch: Batch, actions: Ints, seconds_each: float) -> tuple[Ints, Ints]:
        """Applies an action to each of a batch's first turns, and stops short at one that is illegal.

        Returns the places of the turns that it took, and whom each awaits. That is negative for a turn that
        no longer stood.
        """
        awaited = np.empty(len(actions), np.int64)
        taken = stepping.answer(*self._memory(), batch.offers, actions, seconds_each, awaited)
        places = batch.offers["slot"][:taken]
        return places, self._finish_settling(places, awaited[:taken])

    def forfeit(self, place: int, leaving: Mapping[int, Forfeit]) -> Ints:
        """Takes seats out of a match, which ends at once if that leaves no contest."""
        slot = self.slot(place)
        for seat, forfeit in leaving.items():
            slot.seats[seat].forfeit, slot.seats[seat].left_at = forfeit, slot.decisions
        left = [seat for seat in range(self.configuration.seats) if slot.seats[seat].forfeit]
        if not is_walkover(self.configuration.sides, left):
            return self.settle(np.array([place]))
        self._slots["seats"]["payoff"][place] = 1.0
        slot.awaited = NO_PLAYER
        return np.array([NO_PLAYER])

    def turns_of(self, player: int, *, place: int | None = None) -> Batch:
        """Returns the turns that await a player, in all its matches or in one."""
        first, last = (0, len(self._slots)) if place is None else (place, place + 1)
        offers: Any = np.empty(last - first, Offer.dtype)
        return Batch(self, offers[: turns.gather(self._slots, self._states, player, first, last, offers)])

    def write(self, batch: Batch, view: int, first_id: int) -> tuple[Batch, bytes]:
        """Returns as much of a batch as fits one message, and that PlayResponse, serialised."""
        desk = self._seen, self._desk, self._pieces, self._piece_starts, first_id, self._parcel
        if view in (pb.VIEW_PACKED, pb.VIEW_FEATURES):
            game = self.configuration.game
            features = game.feature_count if view == pb.VIEW_FEATURES else 0
            most_bytes = (4 * features or len(self._seen)) + 2 * min(game.action_count, MAX_LEGAL) + 32
            batch = batch[: min(MAX_BATCH, 3 * turns.BATCH_BYTES // most_bytes)]
            turns.write_columns(self._rules, self._states, batch.offers, *desk, features)
        else:
            batch = batch[: turns.write_typed(self._rules, self._states, batch.offers[:MAX_BATCH], *desk)]
        return batch, self._parcel["content"][: self._parcel["length"]].tobytes()


def _plain(record: Any) -> Any:
    """Returns the same memory without named attributes, which slow down each call that it is passed to."""
    return record.base.view(np.dtype((np.void, record.dtype)))[0]
