"""Every match on a server, and who holds its seats."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import itertools
import secrets
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from delve_games.errors import DelveError, GameError
from delve_games.game import Configuration, Game
from delve_games.registry import game_names, load_game
from delve_games.results import Departure, Forfeit
from delve_server.clock import Clock
from delve_server.engine import NO_PLAYER, UNCHANGED, Batch, Pool, Snapshot, pool_type
from delve_server.matches import Lease, Match, Player, hashed
from delve_server.persistence import MatchProgress, Persistence, Staged, catch_up
from delve_server.refusals import NotFoundError, NotNowError

if TYPE_CHECKING:
    from delve_games.compiled.jit import Ints


class NewMatch(NamedTuple):
    """A match to be started."""

    seed: int
    names: tuple[str, ...]
    players: tuple[Player, ...]
    absent: Mapping[int, Forfeit] | None = None
    """Seats that forfeit before the first move."""
    is_evictable: bool = False
    """Whether the server may forget it once it is over, to make room. If not, its starter removes it."""
    opening: Sequence[int] = ()
    """Legal actions that are taken before any player is asked."""


class Update(NamedTuple):
    """A notice to listeners that some matches of a pool have moved on."""

    pool: Pool
    places: Ints
    awaited: Ints
    """For each place, the number of the player who must now act, or NO_PLAYER or UNCHANGED."""
    players: set[int]
    """The distinct numbers in `awaited`."""
    ended: list[Match]
    persistent: list[Match]
    """The persistent matches among those that have moved on."""


class Arena:
    """The registry of a server's matches and players. Use it from one event loop alone."""

    def __init__(
        self, games: Sequence[Game] = (), *, max_matches: int = 10_000, max_configurations: int = 64
    ) -> None:
        """It offers these `games`, and then those that are installed."""
        self._given_games = games
        self.max_matches, self.max_configurations = max_matches, max_configurations
        """These limit CreateMatch, which evicts finished matches to stay within them."""
        self.pools: dict[str, Pool] = {}
        """By configuration id."""
        self.matches: dict[str, Match] = {}
        """By id, oldest first."""
        self.listeners: list[Callable[[Update], None]] = []
        self._players: dict[str, Player] = {}
        """By the hash of their tokens."""
        self._placed: dict[Pool, dict[int, Match]] = {}
        self._reservations: Counter[Pool] = Counter()
        self._persistent: Counter[Pool] = Counter()
        """The number of persistent matches in each pool that has any."""
        self._watched: dict[Match, asyncio.Event] = {}
        self._numbers, self._serials = itertools.count(NO_PLAYER + 1), itertools.count(1)

    @functools.cached_property
    def games(self) -> dict[str, Game]:
        """The games that a caller may ask for, by name. The first is the default."""
        given: dict[str, Game] = {}
        for game in self._given_games:
            given.setdefault(game.name, game)
        return given | {name: load_game(name) for name in game_names() if name not in given}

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
        """Gives a player a new token, so that the old one no longer works."""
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
            pool = self.pools[configuration.id] = pool_type(configuration)(configuration)
            self._placed[pool] = {}
        return self.pools[configuration.id]

    def drop_pool(self, pool: Pool) -> None:
        """Forgets a configuration that has no matches."""
        del self.pools[pool.configuration.id], self._placed[pool]

    @contextlib.contextmanager
    def reserving(self, configuration: Configuration) -> Iterator[Pool]:
        """Keeps a configuration's pool until the block ends. After the last such block, an empty one goes."""
        self._reservations[pool := self.pool(configuration)] += 1
        try:
            yield pool
        finally:
            self._reservations -= Counter([pool])
            if not (self.is_reserved(pool) or len(pool)):
                self.drop_pool(pool)

    def is_reserved(self, pool: Pool) -> bool:
        return pool in self._reservations

    def match(self, match_id: str) -> Match:
        if match_id not in self.matches:
            raise NotFoundError(
                f"There is no match {match_id[:40]!r}. ListMatches gives those that are held."
            )
        return self.matches[match_id]

    def check_seed_not_in_play(self, seed: int) -> None:
        """Raises NotNowError if the replay of a match with this seed would give another's secrets away."""
        in_play = (match for match in self.matches.values() if match.seed == seed and not match.over)
        if not all(match.persistence and match.persistence.is_seed_public for match in in_play):
            raise NotNowError(
                "A replay holds the seed, so it waits until every match with that seed is over."
            )

    def match_at(self, pool: Pool, place: int) -> Match:
        return self._placed[pool][place]

    def start(self, configuration: Configuration, wanted: Sequence[NewMatch], clock: Clock) -> list[Match]:
        pool = self.pool(configuration)
        ids = np.frombuffer(secrets.token_bytes(8 * len(wanted)), np.uint64).tolist()
        players = [[player.number for player in new.players] for new in wanted]
        places = pool.open(ids, [new.seed for new in wanted], players, clock)
        awaited, matches = pool.advance(places), []
        if any(new.opening for new in wanted):
            awaited = pool.play_openings(places, [new.opening for new in wanted])
        for index, (new, place) in enumerate(zip(wanted, places.tolist(), strict=True)):
            matches.append(self._add(f"{ids[index]:016x}", pool, place, new, clock))
            if new.absent and awaited[index] != NO_PLAYER:
                awaited[index] = pool.forfeit(place, [Departure(0, *left) for left in new.absent.items()])[0]
        self._announce(pool, places, awaited)
        return matches

    def restore(
        self,
        configuration: Configuration,
        new: NewMatch,
        clock: Clock,
        persistence: Persistence,
        progress: MatchProgress,
    ) -> Match:
        """Starts a persistent match, or goes on with one."""
        pool, players = self.pool(configuration), [player.number for player in new.players]
        (place,) = pool.open([int(persistence.match_id, 16)], [new.seed], [players], clock).tolist()
        try:
            catch_up(pool, place, persistence, progress)
        except DelveError:
            pool.close([place])
            raise
        match = self._add(persistence.match_id, pool, place, new, clock)
        match.persistence, match.take_backs = persistence, progress.take_backs
        self._persistent[pool] += 1
        self._announce(pool, np.array([place]), np.array([pool.awaited(place)]))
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
            if match.persistence:
                self._persistent -= Counter([match.pool])
            for lease in match.leases:
                lease.release()
            if match in self._watched:
                self._watched.pop(match).set()
        if matches:
            matches[0].pool.close([match.place for match in matches])

    def answer(self, batch: Batch, actions: Ints, seconds: float) -> int:
        """Applies actions to a batch's first turns, up to one that is illegal. Returns how many it took."""
        published = self._begin_moves(batch.pool, batch.places[: len(actions)]) if self._persistent else {}
        places, awaited = batch.pool.answer(batch, actions, seconds / len(actions))
        self._end_moves(batch.pool, places, awaited, published)
        return len(places)

    def forfeit(self, match: Match, seat: int, forfeit: Forfeit) -> None:
        """Takes a seat out, unless a staged move has already done so, or has ended the match."""
        places, awaited = np.array([match.place]), np.array([UNCHANGED])
        published = self._begin_moves(match.pool, places)
        if not (match.over or match.has_left(seat)):
            awaited = match.pool.forfeit(match.place, [Departure(match.decisions, seat, forfeit)])
        self._end_moves(match.pool, places, awaited, published)

    def abandon(self, match: Match, error: GameError) -> None:
        """Ends a match in which the game has made a mistake. Nothing is stored, since no move is made."""
        if not (match.over or match.staged):
            match.pool.abandon(match.place, error)
            self._announce(match.pool, np.array([match.place]), np.array([NO_PLAYER]))

    def take_back(self, match: Match, decision: int, banks: Sequence[float], seconds_used: float) -> None:
        """Stages a persistent match's return to an earlier decision, whose clock has run for `seconds_used`.

        The match must have nothing staged, and no seat may have left after that decision.
        """
        assert match.persistence
        pool, place, published = match.pool, match.place, match.pool.snapshot(match.place)
        kept, take_backs = tuple(match.actions[:decision]), (*match.take_backs, decision)
        progress = MatchProgress(kept, tuple(match.departures), tuple(banks), take_backs)
        pool.rewind(place)
        catch_up(pool, place, match.persistence, progress)
        pool.use_time(place, seconds_used)
        match.staged = Staged(pool.snapshot(place), progress)
        pool.restore(place, published, is_paused=True)
        match.persistence.on_staged()

    def _begin_moves(self, pool: Pool, places: Ints) -> dict[Match, Snapshot]:
        """Returns the persistent matches as published, and loads their staged moves, which come first."""
        if pool not in self._persistent:
            return {}
        matches = map(self._placed.get(pool, {}).get, places.tolist())
        published = {match: pool.snapshot(match.place) for match in matches if match and match.persistence}
        for match in published:
            if match.staged:
                pool.restore(match.place, match.staged.snapshot)
        return published

    def _end_moves(self, pool: Pool, places: Ints, awaited: Ints, published: dict[Match, Snapshot]) -> None:
        """Stages the moves of persistent matches and takes them back out of the pool. Announces the rest."""
        for match, snapshot in published.items():
            has_moved = (places == match.place) & (awaited != UNCHANGED)
            if match.persistence and has_moved.any():
                take_backs = match.staged.progress.take_backs if match.staged else match.take_backs
                progress = replace(match.progress, take_backs=take_backs)
                match.staged = Staged(pool.snapshot(match.place), progress)
                awaited[has_moved] = UNCHANGED
                match.persistence.on_staged()
            pool.restore(match.place, snapshot, is_paused=bool(match.staged))
        if not published or (awaited != UNCHANGED).any():
            self._announce(pool, places, awaited)

    async def wait_until_stored(self, match: Match) -> None:
        """Waits until any staged moves are stored and published. Raises a RefusedError if they cannot be."""
        while match.persistence and match.staged:
            await match.persistence.stored()
            self.match(match.id)  # It may have been removed meanwhile.

    def publish(self, match: Match, stored: Staged) -> None:
        """Lets everyone see staged moves, now that they are stored. Any that were staged later stay so."""
        if match.staged is stored:
            match.staged = None
        match.take_backs = stored.progress.take_backs
        match.pool.restore(match.place, stored.snapshot, is_paused=bool(match.staged))
        self._announce(match.pool, np.array([match.place]), np.array([match.pool.awaited(match.place)]))

    async def changed(self, match: Match) -> None:
        """Waits until a match moves on. Raises NotFoundError if it has been removed."""
        self.match(match.id)
        await self._watched.setdefault(match, asyncio.Event()).wait()
        self.match(match.id)

    def _announce(self, pool: Pool, places: Ints, awaited: Ints) -> None:
        placed, persistent = self._placed.get(pool, {}), []  # A late answer can outlive its pool.
        if self._watched or pool in self._persistent:
            for match in map(placed.__getitem__, places[awaited >= NO_PLAYER].tolist()):
                if match in self._watched:
                    self._watched.pop(match).set()
                if match.persistence:
                    persistent.append(match)
                    pool.set_clock(match.place, match.clock_of(match.mover or 0))
        players, ended = set(awaited.tolist()), []
        if NO_PLAYER in players:
            ended = [placed[place] for place in places[awaited == NO_PLAYER].tolist()]
        if pool.failures:
            for match in ended:
                with contextlib.suppress(NotNowError):
                    if match.failure:
                        self.check_seed_not_in_play(match.seed)
                        match.may_show_seed = True
        update = Update(pool, places, awaited, players, ended, persistent)
        for listener in self.listeners:
            listener(update)


def new_token() -> str:
    return secrets.token_hex(16)
