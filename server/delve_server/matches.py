"""A match and its players, as the server's Python code holds them."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from delve_games.errors import GameError
from delve_games.game import Configuration
from delve_games.logic import State
from delve_games.notes import MatchNotes
from delve_games.replay import Replay
from delve_games.results import Departure
from delve_server.clock import Clock
from delve_server.engine import NO_PLAYER, Batch, Pool
from delve_server.persistence import MatchProgress, Persistence, Staged, TurnStart
from delve_server.refusals import NotAllowedError


def hashed(token: str) -> str:
    """Returns a token's hash. A token is long and random, so a quick hash with no salt is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


@dataclass(eq=False, slots=True)
class Player:
    """The holder of a token, which may have seats in many matches."""

    number: int
    token_hash: str
    token: str = ""
    """Empty if the player was enrolled by the hash alone."""
    leases: set[Lease] = field(default_factory=set)
    """The server forgets a player when its last lease is released."""
    on_turns: Callable[[bool], None] | None = None
    """Called with whether its stream has turns open: when it joins, and whenever that may have changed."""
    on_leave: Callable[[bool], None] | None = None
    """Called when its stream closes, with whether it may still have an error to print or endings to hear."""
    on_missed_turn: Callable[[Match], None] | None = None
    """Called with the match where it ran out of time, or whose turn alone was open as its stream ended."""
    untried: Iterator[Batch] = field(default_factory=lambda: iter(()))
    """In open play, the turns that were open when a supervised bot's stream ended. It gets them singly."""
    may_blame_game: bool = False
    """Whether it is believed if it says that the game has made a mistake, which abandons a match."""
    reported_mistake: str = ""
    """The last mistake of the game's that it has met as it searched, or says that it has."""

    @property
    def is_supervised(self) -> bool:
        """Whether it is a bot that the server restarts. Such a bot is not timed while it has no stream."""
        return self.on_missed_turn is not None


class Lease:
    """A claim on a player, which keeps its token valid. Each seat and each open stream has one."""

    __slots__ = ("_forget", "player")

    def __init__(self, player: Player, forget: Callable[[Player], None]) -> None:
        self.player, self._forget = player, forget
        player.leases.add(self)

    @property
    def is_last(self) -> bool:
        return len(self.player.leases) == 1 and self in self.player.leases

    def release(self) -> None:
        """Releasing it again does nothing."""
        if self in (leases := self.player.leases):
            leases.remove(self)
            if not leases:
                self._forget(self.player)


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
    """The result of moves that are not stored yet. The properties below leave those moves out."""
    take_backs: tuple[int, ...] = ()
    """As in `MatchProgress`. Only a persistent match has any."""
    take_backs_told: dict[Player, int] = field(default_factory=dict)
    """How many there had been when each player last asked for its turn."""
    turn_starts: dict[int, TurnStart] = field(default_factory=dict)
    """By decision, for a persistent match, since the server started."""
    may_show_seed: bool = False
    """Whether it was abandoned when no match in play had its seed."""
    notes: MatchNotes | None = None
    """What its bots say about their moves. They are dropped unless whoever started it sets this."""

    @property
    def configuration(self) -> Configuration:
        return self.pool.configuration

    @property
    def state(self) -> State:
        """An abandoned match has none that is fit to use."""
        return self.pool.state(self.place)

    @property
    def failure(self) -> GameError | None:
        """The game's mistake, if the match was abandoned for one."""
        return self.pool.failures.get(self.place)

    @property
    def mistake(self) -> str:
        """The `failure` in words that anyone may be shown, or nothing."""
        if not (failure := self.failure):
            return ""
        return str(failure if self.may_show_seed else GameError(failure.description))

    @property
    def over(self) -> bool:
        return self.pool.awaited(self.place) == NO_PLAYER

    @property
    def decisions(self) -> int:
        return self.pool.decisions(self.place)

    @property
    def mover(self) -> int | None:
        return None if self.over else self.pool.mover(self.place)

    @property
    def actions(self) -> list[int]:
        return list(self.pool.actions([self.place])[0].tolist())

    @property
    def departures(self) -> list[Departure]:
        return self.pool.departures(self.place)

    @property
    def progress(self) -> MatchProgress:
        banks = self.pool.banks(self.place)
        return MatchProgress(tuple(self.actions), tuple(self.departures), banks, self.take_backs)

    @property
    def secret_pass(self) -> int | None:
        """The action that may be the mover's only one, for all that the other seats know."""
        return None if self.over else self.configuration.game.secret_pass(self.configuration, self.state)

    @property
    def ranks(self) -> list[int]:
        """Each seat's rank, once the match is over."""
        return self.pool.results([self.place]).ranks[0]

    @property
    def points(self) -> list[float]:
        return self.pool.results([self.place]).points[0]

    def observation(self, seat: int) -> bytes:
        """Returns what a seat knows, as in VIEW_PACKED."""
        return self.pool.observation(self.place, seat)

    def has_left(self, seat: int) -> bool:
        return any(left.seat == seat for left in self.departures)

    def mover_at(self, decision: int) -> int:
        return self.pool.mover_at(self.place, decision)

    def last_kept_moment(self, take_backs: int) -> int:
        """Returns the number of the last moment that still holds for someone who missed some take backs.

        They have heard of the first `take_backs`. Moments are those of `Playback.moments`.
        """
        decision = min(self.take_backs[take_backs:])
        return decision + sum(left.decision < decision for left in self.departures)

    def turn(self) -> Batch:
        """Returns the mover's turn, in a match that is not over."""
        return self.pool.turns_of(self.pool.awaited(self.place), place=self.place)

    def clock_of(self, seat: int) -> Clock:
        return self.persistence.clocks[seat] if self.persistence else self.clock

    def seats_of(self, player: Player | None) -> list[int]:
        """Returns a player's seats here. Raises NotAllowedError if it has none."""
        if not (seats := [seat for seat, holder in enumerate(self.players) if holder is player]):
            raise NotAllowedError(f"This token holds no seat in match {self.id}. Use one from CreateMatch.")
        return seats

    def replay(self) -> Replay:
        record = self.actions, self.departures, self.ranks, self.points
        return Replay(self.configuration, self.seed, self.names, *map(tuple, record))  # type: ignore[arg-type]
