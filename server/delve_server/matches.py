"""A match and its players, as the server's Python code holds them."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from delve_games.game import Configuration
from delve_games.records import Bytes
from delve_games.replay import Replay
from delve_games.results import Departure, Forfeit, rank_seats
from delve_server.clock import Clock
from delve_server.engine import NO_PLAYER, Pool, Slot
from delve_server.persistence import MatchProgress, Persistence, Staged
from delve_server.refusals import NotAllowedError


def hashed(token: str) -> str:
    """A token is long and random, so a quick hash with no salt is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


@dataclass(eq=False, slots=True)
class Player:
    """Whoever knows a token."""

    number: int
    token_hash: str
    token: str = ""
    """Empty if the player was enrolled by the hash alone."""
    leases: set[Lease] = field(default_factory=set)
    """The server forgets a player when its last lease is released."""
    on_turns: Callable[[bool], None] | None = None
    """Is told whether its stream has turns open: when it joins, and whenever that may have changed."""
    on_leave: Callable[[bool], None] | None = None
    """Is called when its stream closes, with whether the server dismissed it."""
    on_lapse: Callable[[Match], None] | None = None
    """For a bot that the server itself starts, and so does not time while it has no stream. Is told of the
    match in which it ran out of time, or had to move when its stream ended."""


class Lease:
    """A claim on a player, which keeps its token valid. Each seat and each open stream has one."""

    __slots__ = ("_forget", "player")

    def __init__(self, player: Player, forget: Callable[[Player], None]) -> None:
        self.player, self._forget = player, forget
        player.leases.add(self)

    @property
    def is_last(self) -> bool:
        return self.player.leases == {self}

    def release(self) -> None:
        """Releasing it again does nothing."""
        if self.is_last:
            self._forget(self.player)
        self.player.leases.discard(self)


@dataclass(eq=False, slots=True)
class Match:
    """A match's players and settings. Its position is read from its pool."""

    id: str
    serial: int
    pool: Pool
    place: int
    seed: int
    names: tuple[str, ...]
    players: tuple[Player, ...]
    clock: Clock
    leases: list[Lease]
    """One for each seat."""
    is_evictable: bool
    persistence: Persistence | None = None
    staged: Staged | None = None
    """Moves that are not stored yet. Nothing else here shows them."""

    @property
    def configuration(self) -> Configuration:
        return self.pool.configuration

    @property
    def slot(self) -> Slot:
        return self.pool.slot(self.place)

    @property
    def _fields(self) -> Any:
        """The slot as a plain array, whose fields are several times quicker to read than a record's."""
        return np.asarray(self.slot)

    @property
    def state(self) -> Bytes:
        return self.pool.state(self.place)

    @property
    def over(self) -> bool:
        return int(self._fields["awaited"]) == NO_PLAYER

    @property
    def decisions(self) -> int:
        return int(self._fields["decisions"])

    @property
    def mover(self) -> int | None:
        return None if self.over else self.configuration.kernel.mover(self.state)

    @property
    def actions(self) -> list[int]:
        return list(self.pool.actions(self.place).tolist())

    @property
    def departures(self) -> list[Departure]:
        seats = self._fields["seats"]
        leaving = enumerate(zip(seats["left_at"].tolist(), seats["forfeit"].tolist(), strict=True))
        return sorted(Departure(at, seat, Forfeit(why)) for seat, (at, why) in leaving if why)

    @property
    def ranks(self) -> list[int]:
        """Of a match that is over."""
        seats = self.slot.seats[: len(self.players)]
        return list(rank_seats([seat.payoff for seat in seats], [seat.forfeit for seat in seats]).tolist())

    @property
    def points(self) -> list[int]:
        return [int(seat.points) for seat in self.slot.seats[: len(self.players)]]

    @property
    def progress(self) -> MatchProgress:
        banks = self._fields["seats"]["bank"][: len(self.players)].tolist()
        return MatchProgress(tuple(self.actions), tuple(self.departures), tuple(banks))

    def clock_of(self, seat: int) -> Clock:
        return self.persistence.clocks[seat] if self.persistence else self.clock

    async def commit(self) -> None:
        """Waits until any staged moves are stored and published. Raises a RefusedError if they cannot be."""
        while self.persistence and self.staged:
            await self.persistence.stored()

    def seats_of(self, player: Player | None) -> list[int]:
        """Returns a player's seats here. Raises NotAllowedError if it has none."""
        if not (seats := [seat for seat, holder in enumerate(self.players) if holder is player]):
            raise NotAllowedError(f"This token holds no seat in match {self.id}. Use one from CreateMatch.")
        return seats

    def replay(self) -> Replay:
        record = self.actions, self.departures, self.ranks, self.points
        return Replay(self.configuration, self.seed, self.names, *map(tuple, record))  # type: ignore[arg-type]
