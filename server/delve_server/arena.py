"""Every match on a server, and who holds its seats. Use it from one event loop alone."""

from __future__ import annotations

import asyncio
import itertools
import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from delve_games.game import Configuration
from delve_games.results import Forfeit
from delve_server.clock import Clock
from delve_server.engine import NO_PLAYER, Batch, Pool
from delve_server.matches import Match, Player
from delve_server.refusals import NotFoundError

Ints = NDArray[np.int64]


class Table(NamedTuple):
    """A match to be started."""

    seed: int
    names: tuple[str, ...]
    players: tuple[Player, ...]
    absent: Mapping[int, Forfeit] | None = None
    """Seats that forfeit before the first move."""


class Step(NamedTuple):
    """Some matches of a pool have moved on."""

    pool: Pool
    places: Ints
    awaited: Ints
    """For each place, the number of the player who must now act, or less than 1."""
    ended: list[Match]


class Arena:
    def __init__(self) -> None:
        self.pools: dict[str, Pool] = {}
        """By configuration id."""
        self.matches: dict[str, Match] = {}
        """By id, oldest first."""
        self.listeners: list[Callable[[Step], None]] = []
        self._players: dict[str, Player] = {}
        self._placed: dict[Pool, dict[int, Match]] = {}
        self._watched: dict[Match, asyncio.Event] = {}
        self._numbers, self._serials = itertools.count(NO_PLAYER + 1), itertools.count(1)

    def player(self, token: str) -> Player | None:
        return self._players.get(token)

    def enrol(self, token: str = "") -> Player:
        """Returns the player with this token, who may be new. With no token, it makes one."""
        token = token or new_token()
        if token not in self._players:
            self._players[token] = Player(next(self._numbers), token)
        return self._players[token]

    def change_token(self, player: Player) -> None:
        """Shuts out whoever knows the player's token."""
        del self._players[player.token]
        player.token = new_token()
        self._players[player.token] = player

    def release(self, player: Player) -> None:
        """Gives up one of `player.holds`."""
        player.holds -= 1
        if not player.holds:
            del self._players[player.token]

    def pool(self, configuration: Configuration) -> Pool:
        if configuration.id not in self.pools:
            pool = self.pools[configuration.id] = Pool(configuration)
            self._placed[pool] = {}
        return self.pools[configuration.id]

    def drop_pool(self, pool: Pool) -> None:
        """Forgets a configuration that has no matches."""
        del self.pools[pool.configuration.id], self._placed[pool]

    def match(self, match_id: str) -> Match:
        if match_id not in self.matches:
            raise NotFoundError(
                f"There is no match {match_id[:40]!r}. ListMatches gives those that are held."
            )
        return self.matches[match_id]

    def match_at(self, pool: Pool, place: int) -> Match:
        return self._placed[pool][place]

    def start(self, configuration: Configuration, tables: Sequence[Table], clock: Clock) -> list[Match]:
        pool = self.pool(configuration)
        numbers = [[player.number for player in table.players] for table in tables]
        places = pool.open([table.seed for table in tables], numbers, clock)
        matches = []
        for table, place, number in zip(
            tables, places.tolist(), pool.slots(places)["id"].tolist(), strict=True
        ):
            match = Match(f"{number:016x}", next(self._serials), pool, place, *table[:3], clock)
            self.matches[match.id] = self._placed[pool][place] = match
            matches.append(match)
            for player in table.players:
                player.holds += 1
        awaited = pool.settle(places)
        for index, table in enumerate(tables):
            if table.absent and awaited[index] != NO_PLAYER:
                awaited[index] = pool.forfeit(places[index], table.absent)[0]
        self._announce(pool, places, awaited)
        return matches

    def remove(self, matches: Sequence[Match]) -> None:
        """Forgets matches of one pool, whether or not they are over."""
        for match in matches:
            del self.matches[match.id], self._placed[match.pool][match.place]
            for player in match.players:
                self.release(player)
            if match in self._watched:
                self._watched.pop(match).set()
        if matches:
            matches[0].pool.close([match.place for match in matches])

    def answer(self, batch: Batch, actions: Ints, seconds: float) -> int:
        """Applies actions to a batch's first turns, up to one that is illegal. Returns how many it took."""
        places, awaited = batch.pool.answer(batch, actions, seconds / len(actions))
        self._announce(batch.pool, places, awaited)
        return len(places)

    def forfeit(self, match: Match, seat: int, forfeit: Forfeit) -> None:
        self._announce(match.pool, np.array([match.place]), match.pool.forfeit(match.place, {seat: forfeit}))

    async def changed(self, match: Match) -> None:
        """Waits until a match moves on. Raises NotFoundError if it has been removed."""
        self.match(match.id)
        await self._watched.setdefault(match, asyncio.Event()).wait()
        self.match(match.id)

    def _announce(self, pool: Pool, places: Ints, awaited: Ints) -> None:
        placed = self._placed[pool]
        if self._watched:
            for place in places[awaited >= NO_PLAYER].tolist():
                if placed[place] in self._watched:
                    self._watched.pop(placed[place]).set()
        step = Step(pool, places, awaited, [placed[place] for place in places[awaited == NO_PLAYER].tolist()])
        for listener in self.listeners:
            listener(step)


def new_token() -> str:
    return secrets.token_hex(16)
