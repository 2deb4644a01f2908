"""A table: what is stored about it, and what each viewer is told."""

from __future__ import annotations

import asyncio
import secrets
import time
from dataclasses import dataclass, field

from delve_arena.v1 import lobby_pb2 as pb
from delve_games.game import Configuration
from delve_server import messages
from delve_server.clock import Clock
from delve_server.matches import Lease, Match, Player

CODE_LETTERS = "ABCDEFGHJKMNPQRSTVWXYZ23456789"
"""None looks like another."""
CODE_LENGTH = 8


def new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))


def plain_code(typed: str) -> str:
    return "".join(filter(str.isalnum, typed[:200])).upper()


@dataclass(frozen=True)
class Bot:
    """One that the server plays: a built-in bot, or a version in the league."""

    name: str
    version: int | None = None


@dataclass(frozen=True)
class Chair:
    name: str = ""
    bot: Bot | None = None
    code: str = ""
    """A friend's. It stays once it is used, so that the request can be repeated."""
    token_hash: str = ""

    @property
    def is_empty(self) -> bool:
        return not (self.bot or self.token_hash)


@dataclass(frozen=True)
class Challenge:
    """What a result counts for."""

    person: int
    ladder: int


@dataclass(frozen=True)
class Sheet:
    """All that is stored about a table, but for its configuration and its moves."""

    id: str
    match_id: str
    seed: int
    clock: Clock
    chairs: tuple[Chair, ...]
    host: int
    """A seat."""
    address: str | None
    """The host's, unless that is this machine."""
    challenge: Challenge | None
    is_custom: bool
    """Whether the host gave options or components."""
    hints: int = 0
    is_seeded: bool = False
    """Whether the host chose the seed."""


@dataclass(eq=False)
class Table:
    sheet: Sheet
    configuration: Configuration
    touched: float
    """The `Hall.uptime` at which it was set, joined or last played at."""
    asked_at: float = field(default_factory=time.monotonic)
    """When it was last asked for, or settled."""
    is_settled: bool = False
    """Whether its match is over and stored, and any rating has been counted."""
    leases: dict[int, Lease] = field(default_factory=dict)
    """By seat."""
    match: Match | None = None
    awaited: Player | None = None
    """Who must act. It is noted at each move, since every table is asked this every second."""
    problems: dict[object, str] = field(default_factory=dict)
    """By who reports them."""
    is_cleared: bool = False
    edition: int = 0
    """Rises with each change that a follower must be told of, other than a move."""
    news: asyncio.Event = field(default_factory=asyncio.Event)
    """Is set at the next change of any kind, and then replaced."""

    @property
    def is_over(self) -> bool:
        return bool(self.match and not self.awaited)

    @property
    def has_host_left(self) -> bool:
        return bool(self.match and self.match.slot.seats[self.sheet.host].forfeit)

    def note_mover(self) -> None:
        mover = self.match.mover if self.match else None
        self.awaited = None if mover is None else self.leases[mover].player

    def seat_of(self, player: Player | None) -> int | None:
        return next((seat for seat, lease in self.leases.items() if lease.player is player), None)

    def announce(self, *, is_move: bool = False) -> None:
        self.edition += not is_move
        self.news.set()
        self.news = asyncio.Event()

    def report(self, reporter: object, problem: str | None) -> None:
        if self.problems.get(reporter) != problem:
            self.problems.pop(reporter, None)
            self.problems |= {reporter: problem} if problem else {}
            self.announce()

    def message(self, seat: int | None) -> pb.Table:
        sheet, configuration = self.sheet, self.configuration
        roles = configuration.game.roles(configuration) or ("",) * configuration.seats
        return pb.Table(
            id=sheet.id,
            game=configuration.game.name,
            configuration_id=configuration.id,
            chairs=[
                pb.Chair(
                    name=chair.name,
                    is_bot=bool(chair.bot),
                    role=role.capitalize(),
                    code=_spelt(chair.code) if chair.is_empty and seat == sheet.host else "",
                )
                for chair, role in zip(sheet.chairs, roles, strict=True)
            ],
            match=messages.match(self.match) if self.match else None,
            seat=seat,
            rated=bool(sheet.challenge),
            problem=" ".join(self.problems.values()),
            caveat=self._caveat() if sum(not chair.bot for chair in sheet.chairs) > 1 else "",
        )

    def _caveat(self) -> str:
        told = ["The host chose the seed, and so could know what will be drawn."] * self.sheet.is_seeded
        return " ".join(told + ["A player has taken a hint."] * bool(self.sheet.hints))


def _spelt(code: str) -> str:
    return f"{code[: CODE_LENGTH // 2]}-{code[CODE_LENGTH // 2 :]}"
