"""The matches of one configuration."""

from __future__ import annotations

import abc
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from delve_games import mistakes
from delve_games.errors import GameError
from delve_games.game import Configuration
from delve_games.logic import State
from delve_games.records import Bytes
from delve_games.results import Departure, Forfeit, is_walkover, rank_seats
from delve_games.seeds import seed_keys
from delve_server.clock import Clock
from delve_server.engine.slots import NEEDS_ROOM, NO_PLAYER, SEAT_SHIFT, Offer, Slot, is_open, time_left

if TYPE_CHECKING:
    from delve_games.compiled.jit import Ints

MAX_BATCH = 4096
BATCH_BYTES = 1 << 20
"""A batch ends with the turn that passes this, well within the 4 MB that gRPC clients accept."""
_FIRST_HISTORY = 256
_HIGH_ACTION_BITS = (1 << SEAT_SHIFT) - (1 << 16)
_SLOT_BYTES = np.dtype((np.void, Slot.dtype.itemsize))
"""NumPy copies a slot far quicker as bytes than field by field."""
_PAUSED = 2**31 - 1
"""Whom a paused match awaits. No player has this number."""


class Snapshot(NamedTuple):
    """A copy of a match, which only `Pool.restore` reads."""

    slot: Bytes
    history: NDArray[np.int32]
    state: Any
    failure: GameError | None


class SeatColumns(NamedTuple):
    """The results of finished matches. Each field is indexed by match, and then by seat."""

    ranks: list[list[int]]
    points: list[list[float]]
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
        return cast("Ints", self._offers["place"])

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
        return bool(is_open(self.pool._slots[self.places[0]], self._offers[0]))

    def singly(self) -> Iterator[Batch]:
        """Yields each turn as a batch of its own, if it still needs an answer when it is reached."""
        turns = (self[index : index + 1] for index in range(len(self)))
        return (turn for turn in turns if turn.first_is_open)


class Pool(abc.ABC):
    """The store of one configuration's matches. Each match is known by its index here, its place.

    This keeps the seats, clocks, histories and results, and a subclass keeps and steps the states.
    A method that moves matches on returns whom each now awaits: a player's number, or NO_PLAYER at its end.
    A match in which the game makes a mistake is abandoned, which ends it.
    """

    def __init__(self, configuration: Configuration) -> None:
        self.configuration = configuration
        self.failures: dict[int, GameError] = {}
        """The mistake that ended each abandoned match, by place."""
        self._slots: Any = np.zeros(0, Slot.dtype)
        self._histories = np.zeros((0, _FIRST_HISTORY), np.int32)
        self._free: list[int] = []

    @abc.abstractmethod
    def state(self, place: int) -> State: ...

    @abc.abstractmethod
    def observation(self, place: int, seat: int) -> bytes:
        """Returns what a seat knows, as in VIEW_PACKED."""

    @abc.abstractmethod
    def turns_of(self, player: int, *, place: int | None = None) -> Batch:
        """Returns the turns that await a player, in all its matches or in one."""

    @abc.abstractmethod
    def write(
        self, batch: Batch, view: int, first_id: int, *, with_packed: bool = False
    ) -> tuple[Batch, bytes]:
        """Returns as much of a batch as fits one message, and that PlayResponse, serialised.

        Raises:
            GameError: if the game makes a mistake in the first turn. One in a later turn ends the message.
        """

    @abc.abstractmethod
    def _add_states(self, count: int) -> None: ...

    @abc.abstractmethod
    def _set_up(self, places: Ints) -> None: ...

    @abc.abstractmethod
    def _advance(self, places: Ints, awaited: Ints) -> None:
        """As `advance`, but it fills in `awaited`, and may give NEEDS_ROOM."""

    @abc.abstractmethod
    def _answer(self, offers: Any, actions: Ints, seconds_each: float, awaited: Ints) -> int:
        """As `answer`, but it fills in `awaited`, and may give NEEDS_ROOM. Returns how many turns it took."""

    @abc.abstractmethod
    def _save_state(self, place: int) -> Any: ...

    @abc.abstractmethod
    def _load_state(self, place: int, saved: Any) -> None: ...

    def __len__(self) -> int:
        return len(self._slots) - len(self._free)

    def awaited(self, place: int) -> int:
        return int(self._slots["awaited"][place])

    def decisions(self, place: int) -> int:
        return int(self._slots["decisions"][place])

    def mover(self, place: int) -> int:
        return self.configuration.logic.mover(self.state(place))

    def legal_actions(self, place: int) -> list[int]:
        return self.configuration.logic.legal_actions(self.state(place))

    def seed(self, place: int) -> int:
        return int.from_bytes(self._slots["key"][place].tobytes(), "little")

    def mover_at(self, place: int, decision: int) -> int:
        return int(self._histories[place, decision]) >> SEAT_SHIFT

    def departures(self, place: int) -> list[Departure]:
        leaving = zip(
            self._seats("left_at")[place].tolist(), self._seats("forfeit")[place].tolist(), strict=True
        )
        return sorted(Departure(at, seat, Forfeit(why)) for seat, (at, why) in enumerate(leaving) if why)

    def actions(self, places: Sequence[int]) -> list[NDArray[np.unsignedinteger[Any]]]:
        """Returns each match's actions so far. They have 16 bits, unless some need more."""
        rows, lengths = self._histories[places], self._slots["decisions"][places].tolist()
        is_narrow = self.configuration.game.is_compiled or not (rows & _HIGH_ACTION_BITS).any()
        numbers = rows.astype(np.uint16) if is_narrow else (rows & ((1 << SEAT_SHIFT) - 1)).astype(np.uint32)
        return [row[:length] for row, length in zip(numbers, lengths, strict=True)]

    def results(self, places: Sequence[int]) -> SeatColumns:
        seats = self._slots["seats"][places, : self.configuration.seats]
        columns = (seats[name] for name in ("forfeit", "left_at", "moves", "seconds", "longest"))
        ranks = rank_seats(seats["payoff"], seats["forfeit"])
        return SeatColumns(ranks.tolist(), _listed(seats["points"]), *(column.tolist() for column in columns))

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
        return Snapshot(
            slot.view(np.uint8).copy(), history.copy(), self._save_state(place), self.failures.get(place)
        )

    def restore(self, place: int, snapshot: Snapshot, *, is_paused: bool = False) -> None:
        """A paused match is not over, but is in no player's turns until it is restored again."""
        self._slots[place : place + 1].view(np.uint8)[:] = snapshot.slot
        self._histories[place, : len(snapshot.history)] = snapshot.history
        self._load_state(place, snapshot.state)
        self.failures.pop(place, None)
        if snapshot.failure:
            self.failures[place] = snapshot.failure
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
        self._slots.view(_SLOT_BYTES)[places] = fresh.view(_SLOT_BYTES)
        self.set_clock(places, clock)
        self._set_up(places)
        return places

    def rewind(self, place: int) -> None:
        """Sets a match up again, and closes every turn of it that has been offered. Call `advance` next."""
        self._slots["rewinds"][place] += 1
        self._slots["decisions"][place] = self._slots["used"][place] = self._seats("forfeit")[place] = 0
        self._set_up(np.array([place]))

    def close(self, places: Sequence[int]) -> None:
        self._slots["awaited"][places] = NO_PLAYER
        self._free.extend(places)
        for place in self.failures.keys() & places:
            del self.failures[place]

    def _make_room(self, wanted: int) -> None:
        if (short := wanted - len(self._free)) > 0:
            size = len(self._slots)
            more = max(short, size)
            self._slots = np.concatenate([self._slots, np.zeros(more, Slot.dtype)], dtype=Slot.dtype)
            self._add_states(more)
            self._histories = np.pad(self._histories, ((0, more), (0, 0)))
            self._free[:0] = reversed(range(size, size + more))

    def advance(self, places: Ints) -> Ints:
        """Plays for seats that have left, until each match awaits a player or is over."""
        awaited = np.empty(len(places), np.int64)
        self._advance(places, awaited)
        return self._grow_histories(places, awaited)

    def _grow_histories(self, places: Ints, awaited: Ints) -> Ints:
        """Makes room for any match whose history is full, and plays on in it."""
        if NEEDS_ROOM in awaited.tolist():
            is_full = awaited == NEEDS_ROOM
            game, length = self.configuration.game, self._histories.shape[1]
            if length < game.max_decisions:
                self._histories = np.pad(self._histories, ((0, 0), (0, length)))
                awaited[is_full] = self.advance(places[is_full].astype(np.int64))
            else:
                apply = game.functions().apply if game.is_compiled else None
                for place in places[is_full].tolist():
                    self.abandon(place, GameError(mistakes.never_ends(game.name, length, apply)))
                awaited[is_full] = NO_PLAYER
        return awaited

    def answer(self, batch: Batch, actions: Ints, seconds_each: float) -> tuple[Ints, Ints]:
        """Applies an action to each of a batch's first turns, and stops short at one that is illegal.

        Returns the places of the turns that it took, and whom each awaits: UNCHANGED if its turn was closed.
        """
        awaited = np.empty(len(actions), np.int64)
        taken = self._answer(batch._offers, actions, seconds_each, awaited)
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

    def abandon(self, place: int, error: GameError) -> None:
        """Ends a match, with no result, because of a mistake in the game."""
        self.failures.setdefault(place, error.in_match(self.seed(place), self.decisions(place)))
        self._seats("payoff")[place] = self._seats("points")[place] = 0.0
        self._slots["awaited"][place] = NO_PLAYER

    def play_openings(self, places: Ints, openings: Sequence[Sequence[int]]) -> Ints:
        """Takes these legal actions in matches that have just begun. They count as no seat's moves."""
        banks = self._seats("bank")[places]
        for decision in range(max(map(len, openings))):
            is_live = self._slots["awaited"][places] != NO_PLAYER
            due = [at for at, actions in enumerate(openings) if decision < len(actions) and is_live[at]]
            actions = np.array([openings[at][decision] for at in due], np.int64)
            self.answer(self._turns_at(places[due]), actions, 0.0)
        self._seats("bank")[places], self._seats("moves")[places] = banks, 0
        return cast("Ints", self._slots["awaited"][places].astype(np.int64))

    def _turns_at(self, places: Ints) -> Batch:
        """Returns the turns of matches that are not over, without their seeds."""
        slots: Any = self._slots[places].view(np.recarray)
        offers: Any = np.zeros(len(places), Offer.dtype)
        offers["place"], offers["seat"] = places, list(map(self.mover, places.tolist()))
        offers["match_id"], offers["decision"], offers["rewinds"] = slots.id, slots.decisions, slots.rewinds
        offers["time_left"] = time_left(slots, self._slots["seats"][places, offers["seat"]].view(np.recarray))
        return Batch(self, offers)


def _listed(points: NDArray[np.float64]) -> list[list[float]]:
    """Returns rows of points, in which each whole number is an int."""
    if ((whole := points.astype(np.int64)) == points).all():
        return cast(list[list[float]], whole.tolist())
    return [[int(each) if each.is_integer() else each for each in row] for row in points.tolist()]
