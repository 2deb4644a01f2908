"""The matches of one configuration."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from delve_arena.v1 import arena_pb2 as pb
from delve_games.buffers import MAX_LEGAL
from delve_games.compiled import calls
from delve_games.compiled.jit import Ints
from delve_games.compiled.playouts import Scratch
from delve_games.game import Configuration
from delve_games.records import Bytes
from delve_games.results import Departure, Forfeit, is_walkover, rank_seats
from delve_games.seeds import seed_keys
from delve_server.clock import Clock
from delve_server.engine import stepping, turns
from delve_server.engine.slots import NO_PLAYER, SEAT_SHIFT, Offer, Slot, is_open

MAX_BATCH = 4096
_FIRST_HISTORY = 256
_PAUSED = 2**31 - 1
"""Whom a paused match awaits. No player has this number."""

Snapshot = tuple[Bytes, Bytes, NDArray[np.int32]]
"""A copy of a match, which only `Pool.restore` reads."""


class SeatColumns(NamedTuple):
    """The results of finished matches. Each field is indexed by match, and then by seat."""

    ranks: list[list[int]]
    points: list[list[int]]
    forfeits: list[list[int]]
    left_at: list[list[int]]
    moves: list[list[int]]
    seconds: list[list[float]]
    longest: list[list[float]]


@dataclass(eq=False)
class Batch:
    """Turns of one pool that are sent to one player, who answers them in order."""

    pool: Pool
    _offers: Any  # An array of Offer.

    def __len__(self) -> int:
        return len(self._offers)

    def __getitem__(self, part: slice) -> Batch:
        return Batch(self.pool, self._offers[part])

    @property
    def places(self) -> Ints:
        return cast(Ints, self._offers["place"])

    @property
    def first_match_id(self) -> int:
        """The id of the first turn's match."""
        return int(self._offers["match_id"][0])

    @property
    def first_seat(self) -> int:
        return int(self._offers["seat"][0])

    @property
    def first_decision(self) -> int:
        return int(self._offers["decision"][0])

    @property
    def time_left(self) -> float:
        """The seconds allowed for the first turn."""
        return float(self._offers["time_left"][0])

    @property
    def first_is_open(self) -> bool:
        """Whether the first turn still needs an answer."""
        return is_open(self.pool._slots[self.places[0]], self._offers[0])

    def singly(self) -> Iterator[Batch]:
        """Yields each turn as a batch of its own, if it still needs an answer when it is reached."""
        turns = (self[index : index + 1] for index in range(len(self)))
        return (turn for turn in turns if turn.first_is_open)


class Pool:
    """The store of one configuration's matches. Each match is known by its index here, its place.

    A method that moves matches on returns whom each now awaits: a player's number, or NO_PLAYER at its end.
    """

    def __init__(self, configuration: Configuration) -> None:
        self.configuration = configuration
        self._rules = _plain(configuration.kernel.rules)
        self._slots: Any = np.zeros(0, Slot.dtype)
        self._states = np.zeros((0, configuration.kernel.state_bytes), np.uint8)
        self._histories = np.zeros((0, _FIRST_HISTORY), np.int32)
        self._free: list[int] = []
        self._seen = np.zeros(configuration.kernel.state_bytes, np.uint8)
        self._scratch, self._turn_scratch = _plain(Scratch.new()), _plain(turns.TurnScratch.new())
        self._buffer, self._constants = (
            _plain(turns.ResponseBuffer.new()),
            turns.constant_fields(configuration),
        )

    def __len__(self) -> int:
        return len(self._slots) - len(self._free)

    def state(self, place: int) -> Bytes:
        return cast(Bytes, self._states[place])

    def awaited(self, place: int) -> int:
        return int(self._slots["awaited"][place])

    def decisions(self, place: int) -> int:
        return int(self._slots["decisions"][place])

    def mover(self, place: int) -> int:
        return calls.mover(self._states[place])

    def mover_at(self, place: int, decision: int) -> int:
        return int(self._histories[place, decision]) >> SEAT_SHIFT

    def departures(self, place: int) -> list[Departure]:
        leaving = zip(
            self._seats("left_at")[place].tolist(), self._seats("forfeit")[place].tolist(), strict=True
        )
        return sorted(Departure(at, seat, Forfeit(why)) for seat, (at, why) in enumerate(leaving) if why)

    def actions(self, places: Sequence[int]) -> list[NDArray[np.uint16]]:
        rows, lengths = self._histories[places].astype(np.uint16), self._slots["decisions"][places].tolist()
        return [row[:length] for row, length in zip(rows, lengths, strict=True)]

    def results(self, places: Sequence[int]) -> SeatColumns:
        seats = self._slots["seats"][places, : self.configuration.seats]
        columns = (seats[name] for name in ("points", "forfeit", "left_at", "moves", "seconds", "longest"))
        ranks = rank_seats(seats["payoff"], seats["forfeit"])
        return SeatColumns(ranks.tolist(), *(column.tolist() for column in columns))

    def _seats(self, field: str) -> Any:
        return self._slots["seats"][field][:, : self.configuration.seats]

    def banks(self, place: int) -> tuple[float, ...]:
        """Returns the seconds left in each seat's bank. Infinity is no limit."""
        return tuple(self._seats("bank")[place].tolist())

    def set_banks(self, place: int, banks: Sequence[float]) -> None:
        self._seats("bank")[place] = banks

    def set_clock(self, places: Ints | int, clock: Clock) -> None:
        """Sets the time for a move, and the increment, for whichever seat moves."""
        self._slots["move_time"][places] = clock.move or math.inf
        self._slots["increment"][places] = clock.increment

    def use_time(self, place: int, seconds: float) -> None:
        """Counts time against the present turn, though it has not been answered."""
        self._slots["used"][place] += seconds

    def snapshot(self, place: int) -> Snapshot:
        slot, history = self._slots[place : place + 1], self._histories[place, : self.decisions(place)]
        return slot.view(np.uint8).copy(), self._states[place].copy(), history.copy()

    def restore(self, place: int, snapshot: Snapshot, *, is_paused: bool = False) -> None:
        """A paused match is not over, but is in no player's turns until it is restored again."""
        self._slots[place : place + 1].view(np.uint8)[:], self._states[place], history = snapshot
        self._histories[place, : len(history)] = history
        if is_paused:
            self._slots["awaited"][place] = _PAUSED

    def open(
        self, ids: Sequence[int], seeds: Sequence[int], players: Sequence[Sequence[int]], clock: Clock
    ) -> Ints:
        """Sets up a match for each 64-bit id, and returns their places. Call `advance` next."""
        self._make_room(len(seeds))
        places = np.array([self._free.pop() for _ in seeds])
        fresh = np.zeros(len(seeds), Slot.dtype)
        fresh["id"], fresh["key"] = np.array(ids, np.uint64), seed_keys(seeds)
        fresh["seats"]["player"][:, : self.configuration.seats] = players
        fresh["seats"]["bank"] = clock.bank or math.inf
        self._slots[places] = fresh
        self.set_clock(places, clock)
        stepping.set_up(self._rules, self._slots, self._states, self._scratch, places)
        return places

    def rewind(self, place: int) -> None:
        """Sets a match up again, and closes every turn of it that has been offered. Call `advance` next."""
        self._slots["rewinds"][place] += 1
        self._slots["decisions"][place] = self._slots["used"][place] = self._seats("forfeit")[place] = 0
        stepping.set_up(self._rules, self._slots, self._states, self._scratch, np.array([place]))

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

    def advance(self, places: Ints) -> Ints:
        """Plays for seats that have left, until each match awaits a player or is over."""
        awaited = np.empty(len(places), np.int64)
        stepping.advance(*self._arrays(), places, awaited)
        return self._grow_histories(places, awaited)

    def _grow_histories(self, places: Ints, awaited: Ints) -> Ints:
        """Makes room for any match whose history is full, and plays on in it."""
        if np.count_nonzero(is_full := awaited == stepping.NEEDS_ROOM):
            self._histories = np.pad(self._histories, ((0, 0), (0, self._histories.shape[1])))
            awaited[is_full] = self.advance(places[is_full].astype(np.int64))
        return awaited

    def _arrays(self) -> tuple[Any, Any, Any, Any, Any, Any]:
        return self._rules, self._slots, self._states, self._histories, self._seen, self._scratch

    def answer(self, batch: Batch, actions: Ints, seconds_each: float) -> tuple[Ints, Ints]:
        """Applies an action to each of a batch's first turns, and stops short at one that is illegal.

        Returns the places of the turns that it took, and whom each awaits: UNCHANGED if its turn was closed.
        """
        awaited = np.empty(len(actions), np.int64)
        taken = stepping.answer(*self._arrays(), batch._offers, actions, seconds_each, awaited)
        places = batch.places[:taken]
        return places, self._grow_histories(places, awaited[:taken])

    def forfeit(self, place: int, departures: Sequence[Departure]) -> Ints:
        """Takes seats out of a match, which ends at once if that leaves no contest."""
        for decision, seat, forfeit in departures:
            self._seats("left_at")[place, seat], self._seats("forfeit")[place, seat] = decision, forfeit
        if not is_walkover(self.configuration.sides, [left.seat for left in self.departures(place)]):
            return self.advance(np.array([place]))
        self._seats("payoff")[place], self._slots["awaited"][place] = 1.0, NO_PLAYER
        return np.array([NO_PLAYER])

    def turns_of(self, player: int, *, place: int | None = None) -> Batch:
        """Returns the turns that await a player, in all its matches or in one."""
        first, last = (0, len(self._slots)) if place is None else (place, place + 1)
        offers: Any = np.empty(last - first, Offer.dtype)
        return Batch(self, offers[: turns.gather(self._slots, self._states, player, first, last, offers)])

    def write(
        self, batch: Batch, view: int, first_id: int, *, with_packed: bool = False
    ) -> tuple[Batch, bytes]:
        """Returns as much of a batch as fits one message, and that PlayResponse, serialised."""
        common = self._seen, self._turn_scratch, *self._constants, first_id, self._buffer
        if view in (pb.VIEW_PACKED, pb.VIEW_FEATURES):
            game = self.configuration.game
            features = game.feature_count if view == pb.VIEW_FEATURES else 0
            most_bytes = (4 * features or len(self._seen)) + 2 * min(game.action_count, MAX_LEGAL) + 32
            batch = batch[: min(MAX_BATCH, 3 * turns.BATCH_BYTES // most_bytes)]
            turns.write_columns(self._rules, self._states, batch._offers, *common, features)
        else:
            offers, packed_bytes = batch._offers[:MAX_BATCH], len(self._seen) if with_packed else 0
            batch = batch[: turns.write_typed(self._rules, self._states, offers, *common, packed_bytes)]
        return batch, self._buffer["content"][: self._buffer["length"]].tobytes()


def _plain(record: Any) -> Any:
    """Returns the same memory without named attributes, which slow down each call that it is passed to."""
    return record.base.view(np.dtype((np.void, record.dtype)))[0]
