"""Every match on a server, and who holds its seats. Use it from one event loop alone."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import secrets
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from delve_games.errors import DelveError
from delve_games.game import Configuration
from delve_games.results import Forfeit
from delve_server.clock import Clock
from delve_server.engine import NO_PLAYER, Batch, Pool
from delve_server.engine.stepping import UNCHANGED
from delve_server.matches import Lease, Match, Player, hashed
from delve_server.persistence import (
    AWAITING_STORAGE,
    MatchProgress,
    Persistence,
    Snapshot,
    Staged,
    catch_up,
    set_clock,
)
from delve_server.refusals import NotFoundError, NotNowError

Ints = NDArray[np.int64]


class NewMatch(NamedTuple):
    """A match to be started."""

    seed: int
    names: tuple[str, ...]
    players: tuple[Player, ...]
    absent: Mapping[int, Forfeit] | None = None
    """Seats that forfeit before the first move."""
    is_evictable: bool = False
    """Whether the server may forget it once it is over, to make room. If not, its starter removes it."""


class Update(NamedTuple):
    """Some matches of a pool have moved on."""

    pool: Pool
    places: Ints
    awaited: Ints
    """For each place, the number of the player who must now act, or less than 1."""
    ended: list[Match]
    persistent: list[Match]
    """Those of them that have a `persistence`."""


class Arena:
    def __init__(self) -> None:
        self.pools: dict[str, Pool] = {}
        """By configuration id."""
        self.matches: dict[str, Match] = {}
        """By id, oldest first."""
        self.reserved: Counter[str] = Counter()
        """How many reasons there are to keep each configuration, whatever the limits."""
        self.listeners: list[Callable[[Update], None]] = []
        self._players: dict[str, Player] = {}
        """By the hash of their tokens."""
        self._placed: dict[Pool, dict[int, Match]] = {}
        self._watched: dict[Match, asyncio.Event] = {}
        self._numbers, self._serials = itertools.count(NO_PLAYER + 1), itertools.count(1)

    def player(self, token: str) -> Player | None:
        return self._players.get(hashed(token))

    def enrol(self, token: str = "") -> Player:
        """Returns the player with this token, who may be new. With no token, it makes one."""
        token = token or new_token()
        player = self.enrol_by_hash(hashed(token))
        player.token = token
        return player

    def enrol_by_hash(self, token_hash: str) -> Player:
        if token_hash not in self._players:
            self._players[token_hash] = Player(next(self._numbers), token_hash)
        return self._players[token_hash]

    def change_token(self, player: Player) -> None:
        """Shuts out whoever knows the player's token."""
        del self._players[player.token_hash]
        player.token = new_token()
        player.token_hash = hashed(player.token)
        self._players[player.token_hash] = player

    def lease(self, player: Player) -> Lease:
        return Lease(player, self._forget)

    def _forget(self, player: Player) -> None:
        del self._players[player.token_hash]

    @contextlib.contextmanager
    def listening(self, listener: Callable[[Update], None]) -> Iterator[None]:
        """Calls `listener` with each update, until the block ends."""
        self.listeners.append(listener)
        try:
            yield
        finally:
            self.listeners.remove(listener)

    def pool(self, configuration: Configuration) -> Pool:
        if configuration.id not in self.pools:
            pool = self.pools[configuration.id] = Pool(configuration)
            self._placed[pool] = {}
        return self.pools[configuration.id]

    def drop_pool(self, pool: Pool) -> None:
        """Forgets a configuration that has no matches."""
        del self.pools[pool.configuration.id], self._placed[pool]

    def unreserve(self, configuration: Configuration) -> None:
        """Gives up one of `reserved`. After the last, a configuration that has no matches is forgotten."""
        self.reserved -= Counter([configuration.id])
        if configuration.id not in self.reserved and not len(pool := self.pools[configuration.id]):
            self.drop_pool(pool)

    def match(self, match_id: str) -> Match:
        if match_id not in self.matches:
            raise NotFoundError(
                f"There is no match {match_id[:40]!r}. ListMatches gives those that are held."
            )
        return self.matches[match_id]

    def check_seed_is_spent(self, seed: int) -> None:
        """Raises NotNowError if the replay of a match with this seed would give another's secrets away."""
        if any(match.seed == seed and not match.over for match in self.matches.values()):
            raise NotNowError(
                "A replay holds the seed, so it waits until every match with that seed is over."
            )

    def match_at(self, pool: Pool, place: int) -> Match:
        return self._placed[pool][place]

    def start(self, configuration: Configuration, tables: Sequence[NewMatch], clock: Clock) -> list[Match]:
        pool = self.pool(configuration)
        numbers = [[player.number for player in table.players] for table in tables]
        places = pool.open([table.seed for table in tables], numbers, clock)
        matches = []
        for table, place, number in zip(
            tables, places.tolist(), pool.slots(places)["id"].tolist(), strict=True
        ):
            matches.append(self._add(f"{number:016x}", pool, place, table, clock))
        awaited = pool.settle(places)
        for index, table in enumerate(tables):
            if table.absent and awaited[index] != NO_PLAYER:
                awaited[index] = pool.forfeit(places[index], table.absent)[0]
        self._announce(pool, places, awaited)
        return matches

    def restore(
        self,
        configuration: Configuration,
        table: NewMatch,
        clock: Clock,
        persistence: Persistence,
        progress: MatchProgress,
    ) -> Match:
        """Starts a kept match, or goes on with one. Its configuration must be `reserved` while it is held."""
        pool = self.pool(configuration)
        places = pool.open([table.seed], [[player.number for player in table.players]], clock)
        try:
            catch_up(pool, place := int(places[0]), persistence, progress)
        except DelveError:
            pool.close(places.tolist())
            raise
        match = self._add(persistence.match_id, pool, place, table, clock)
        match.persistence = persistence
        self._announce(pool, places, np.array([match.slot.awaited]))
        return match

    def _add(self, match_id: str, pool: Pool, place: int, new: NewMatch, clock: Clock) -> Match:
        leases, serial = list(map(self.lease, new.players)), next(self._serials)
        match = Match(
            match_id, serial, pool, place, new.seed, new.names, new.players, clock, leases, new.is_evictable
        )
        self.matches[match_id] = self._placed[pool][place] = match
        return match

    def remove(self, matches: Sequence[Match]) -> None:
        """Forgets matches of one pool, whether or not they are over."""
        for match in matches:
            del self.matches[match.id], self._placed[match.pool][match.place]
            match.staged = None
            for lease in match.leases:
                lease.release()
            if match in self._watched:
                self._watched.pop(match).set()
        if matches:
            matches[0].pool.close([match.place for match in matches])

    def answer(self, batch: Batch, actions: Ints, seconds: float) -> int:
        """Applies actions to a batch's first turns, up to one that is illegal. Returns how many it took."""
        pool, each = batch.pool, seconds / len(actions)
        return self._move(
            pool, batch.offers["slot"][: len(actions)], lambda: pool.answer(batch, actions, each)
        )

    def forfeit(self, match: Match, seat: int, forfeit: Forfeit) -> None:
        """Takes a seat out, unless a staged move has already done so, or has ended the match."""
        places = np.array([match.place])

        def apply() -> tuple[Ints, Ints]:
            if match.over or match.slot.seats[seat].forfeit:
                return places, np.array([UNCHANGED])
            return places, match.pool.forfeit(match.place, {seat: forfeit})

        self._move(match.pool, places, apply)

    def _move(self, pool: Pool, places: Ints, apply: Callable[[], tuple[Ints, Ints]]) -> int:
        """Makes moves in some places, but only stages those of kept matches. Returns how many were taken.

        `apply` returns the places that it has dealt with, and whom each then awaits.
        """
        published = {match: Snapshot.take(pool, match.place) for match in self._kept_at(pool, places)}
        for match in published:
            if match.staged:
                match.staged.snapshot.restore(pool, match.place)
        taken, awaited = apply()
        for match, snapshot in published.items():
            has_moved = (taken == match.place) & (awaited != UNCHANGED)
            if match.persistence and has_moved.any():
                match.staged = Staged(Snapshot.take(pool, match.place), match.progress)
                awaited[has_moved] = UNCHANGED
                match.persistence.on_staged()
            _show(match, snapshot)
        self._announce(pool, taken, awaited)
        return len(taken)

    def _kept_at(self, pool: Pool, places: Ints) -> list[Match]:
        if pool.configuration.id not in self.reserved:
            return []
        held = map(self._placed.get(pool, {}).get, places.tolist())
        return [match for match in held if match and match.persistence]

    def publish(self, match: Match, stored: Staged) -> None:
        """Lets everyone see staged moves, now that they are stored. Any that were staged later stay so."""
        if match.staged is stored:
            match.staged = None
        _show(match, stored.snapshot)
        self._announce(match.pool, np.array([match.place]), np.array([match.slot.awaited]))

    async def changed(self, match: Match) -> None:
        """Waits until a match moves on. Raises NotFoundError if it has been removed."""
        self.match(match.id)
        await self._watched.setdefault(match, asyncio.Event()).wait()
        self.match(match.id)

    def _announce(self, pool: Pool, places: Ints, awaited: Ints) -> None:
        placed, kept = self._placed.get(pool, {}), []  # A late answer can outlive its pool.
        if self._watched or pool.configuration.id in self.reserved:
            for match in map(placed.__getitem__, places[awaited >= NO_PLAYER].tolist()):
                if match in self._watched:
                    self._watched.pop(match).set()
                if match.persistence:
                    kept.append(match)
                    set_clock(pool, match.place, match.clock_of(match.mover or 0))
        ended = [placed[place] for place in places[awaited == NO_PLAYER].tolist()]
        update = Update(pool, places, awaited, ended, kept)
        for listener in self.listeners:
            listener(update)


def _show(match: Match, snapshot: Snapshot) -> None:
    snapshot.restore(match.pool, match.place)
    if match.staged:
        match.slot.awaited = AWAITING_STORAGE


def new_token() -> str:
    return secrets.token_hex(16)
