"""What a match runner is given, and what it returns."""

from __future__ import annotations

import json
import zlib
from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from delve_games.action_bytes import actions_from, bytes_of
from delve_games.errors import GameError
from delve_games.game import Configuration
from delve_games.replay import Replay
from delve_games.results import Departure, Forfeit

Key = tuple[int, int, int]
"""A match's round, group and rotation, each from 0. Keys sort in schedule order."""

BEFORE_ALL: Key = (-1, 0, 0)
WORTH_PACKING = 150
"""Compressing fewer actions than this saves little room, and takes longer than playing them did."""


class Fixture(NamedTuple):
    """A scheduled match: its place in the schedule, its seed, and who has each seat."""

    key: Key
    seed: int
    bots: tuple[int, ...]
    """For each seat, an index into the run's entries."""


class SeatResult(NamedTuple):
    """One seat's result in a played match."""

    bot: int
    rank: int
    points: float
    forfeit: int
    """A Forfeit, or 0."""
    left_at: int
    """The decision at which it forfeited, if it did."""
    moves: int
    seconds: float
    longest: float
    """The seconds of its slowest move."""
    withdrawn: bool = False
    """Whether it forfeited without playing, because it had been withdrawn."""
    problem: str | None = None
    """What its fault was, in words."""
    luck: float | None = None
    """The part of its score that the cards and dice gave it, if that is measured."""


class PlayedMatch(NamedTuple):
    """A finished match, with all that is needed to rate it and to replay it."""

    key: Key
    seed: int
    seats: list[SeatResult]
    decisions: int
    actions: bytes
    """See `pack_actions`."""
    notes: bytes | None = None
    """See `pack_notes`."""


class Chunk(NamedTuple):
    """The work that a worker is given at one time."""

    fixtures: list[Fixture]
    withdrawn: Mapping[int, Forfeit]
    """The bots that forfeit at once, each with the fault to record."""
    is_played_out: bool = False
    """Whether to finish it however many faults slow it, so that a bot cannot avoid matches by crashing."""
    without_luck: Container[Key] = ()
    """The matches whose luck is not to be measured, though the lineup has weights for it."""
    skips_abandoned: bool = False
    """Whether to go on without a match in which the game makes a mistake. If not, the mistake is raised."""


class ChunkResult(NamedTuple):
    """A worker's reply to a chunk."""

    played: list[PlayedMatch]
    """Its finished matches. Some are missing if the chunk was halted, or slowed by faults."""
    output: dict[int, str]
    """What each bot has printed."""
    seconds: float
    round_trips: int
    mistakes: tuple[GameError, ...] = ()
    """Those of the game, each of which has cost a match."""
    reported_mistakes: tuple[str, ...] = ()
    """Those that bots say they have met as they searched. They have cost nothing, and may be untrue."""


def pack_actions(actions: NDArray[np.unsignedinteger[Any]]) -> bytes:
    # A small window is far quicker to set up, and loses nothing on a few hundred bytes.
    packer = zlib.compressobj(level=int(len(actions) > WORTH_PACKING), wbits=10, memLevel=4)
    return packer.compress(bytes_of(actions)) + packer.flush()


def unpack_actions(packed: bytes) -> NDArray[np.unsignedinteger[Any]]:
    return actions_from(zlib.decompress(packed))


def pack_notes(notes: Mapping[int, str]) -> bytes | None:
    """Returns the bots' notes, which are by decision, as compressed JSON. With none, it returns None."""
    return zlib.compress(json.dumps(notes, ensure_ascii=False).encode(), level=1) if notes else None


def unpack_notes(packed: bytes | None) -> dict[int, str]:
    return {int(at): note for at, note in json.loads(zlib.decompress(packed)).items()} if packed else {}


def as_replay(played: PlayedMatch, configuration: Configuration, names: Sequence[str]) -> Replay:
    """Returns a played match as a replay. `names` are those of the run's entries."""
    seats = played.seats
    departures = (Departure(s.left_at, seat, Forfeit(s.forfeit)) for seat, s in enumerate(seats) if s.forfeit)
    return Replay(
        configuration=configuration,
        seed=played.seed,
        players=tuple(names[seat.bot] for seat in seats),
        actions=tuple(unpack_actions(played.actions).tolist()),
        departures=tuple(sorted(departures)),
        ranks=tuple(seat.rank for seat in seats),
        points=tuple(seat.points for seat in seats),
        notes=unpack_notes(played.notes),
    )
