"""A table: what is stored about it, and what each viewer sees of it."""

from __future__ import annotations

import asyncio
import contextlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field

import pydantic

from delve_arena.v1 import lobby_pb2 as pb
from delve_games.game import Configuration
from delve_hub.lobby.secret_passes import SecretPasses
from delve_hub.lobby.take_backs import TakeBackRule
from delve_server import messages
from delve_server.clock import Clock
from delve_server.matches import Lease, Match, Player

CODE_LETTERS = "ABCDEFGHJKMNPQRSTVWXYZ23456789"
"""No two of these look alike."""
CODE_LENGTH = 8


def new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))


def new_ids() -> tuple[str, str]:
    """Returns an id for a table, and one for its match."""
    return secrets.token_hex(12), secrets.token_hex(8)


def normalise_code(typed: str) -> str:
    return "".join(filter(str.isalnum, typed[:200])).upper()


@pydantic.dataclasses.dataclass(frozen=True)
class Bot:
    """A bot that the server plays: a built-in bot, or a version in the league."""

    name: str
    version: int | None = None


@pydantic.dataclasses.dataclass(frozen=True)
class Chair:
    """A seat at a table, and the person or bot in it."""

    name: str = ""
    bot: Bot | None = None
    code: str = ""
    """The code with which a friend joins. It stays once it is used, so that the request can be repeated."""
    token_hash: str = ""
    character: str = ""
    """The one that was chosen for this seat, if one was."""

    @property
    def is_empty(self) -> bool:
        return not (self.bot or self.token_hash)


@pydantic.dataclasses.dataclass(frozen=True)
class Challenge:
    """The person and the ladder, by id, for which a table is rated."""

    person: int
    ladder: int


@pydantic.dataclasses.dataclass(frozen=True)
class TableRecord:
    """All that is stored about a table, but for its configuration and its moves."""

    id: str
    match_id: str
    seed: int
    clock: Clock
    chairs: tuple[Chair, ...]
    host: int
    """The host's seat."""
    address: str | None
    """The host's address, or None for this machine."""
    challenge: Challenge | None
    is_custom: bool
    """Whether it has options or components of its own."""
    hints: int = 0
    is_seeded: bool = False
    """Whether the host chose the seed."""
    is_played_on: bool = False
    """Whether it began at a position of a finished match, whose seed it has."""
    rematch_of: str | None = None
    """The id of the finished table at which it was offered."""
    mistake: str | None = None
    """The game's mistake, if its match was abandoned for one."""


@dataclass(eq=False)
class Table:
    """A table in memory: its stored record, its match once every chair is filled, and its problems."""

    record: TableRecord
    configuration: Configuration
    touched: float
    """The `TableRegistry.uptime` at which it was created, joined or last played at."""
    asked_at: float = 0.0
    """When it was last asked for, or was settled, by the monotonic clock."""
    is_settled: bool = False
    """Whether its match is over and stored, and any rating has been counted."""
    leases: dict[int, Lease] = field(default_factory=dict)
    """By seat."""
    reservation: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    """Keeps its configuration in the Arena while it is loaded."""
    match: Match | None = None
    take_back_rule: TakeBackRule | None = None
    secret_passes: SecretPasses | None = None
    """These two are set with the match."""
    awaited: Player | None = None
    """Who must act. It is noted at each move, since every table is asked this every second."""
    problems: dict[object, str] = field(default_factory=dict)
    """What holds the table up, keyed by the object that reports it."""
    is_cleared: bool = False
    revision: int = 0
    """Rises with each change that a follower must be sent, other than a move."""
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    """Is set at the next change of any kind, and then replaced."""

    @property
    def is_over(self) -> bool:
        return bool(self.match and not self.awaited)

    @property
    def has_host_left(self) -> bool:
        return bool(self.match and self.match.has_left(self.record.host))

    @property
    def is_practice(self) -> bool:
        """Whether it is unrated, and the server plays every seat but one."""
        return not self.record.challenge and sum(not chair.bot for chair in self.record.chairs) == 1

    def decisions_to_take_back(self, seat: int) -> list[int]:
        """Returns the decisions that a seat may go back to, oldest first."""
        rule = self.take_back_rule
        return rule.decisions(seat, is_unlimited=self.is_practice) if rule else []

    def note_mover(self) -> None:
        mover = self.match.mover if self.match else None
        self.awaited = None if mover is None else self.leases[mover].player
        if self.match and self.secret_passes:
            self.secret_passes.note_position(self.match)

    def seat_of(self, player: Player | None) -> int | None:
        return next((seat for seat, lease in self.leases.items() if lease.player is player), None)

    def notify(self, *, is_move: bool = False) -> None:
        if not is_move:
            self.revision += 1
        self.changed.set()
        self.changed = asyncio.Event()

    def report(self, reporter: object, problem: str | None) -> None:
        if self.problems.get(reporter) != problem:
            self.problems.pop(reporter, None)
            if problem:
                self.problems[reporter] = problem
            self.notify()

    def message(self, seat: int | None) -> pb.Table:
        record, configuration = self.record, self.configuration
        return pb.Table(
            id=record.id,
            game=configuration.game.name,
            configuration_id=configuration.id,
            chairs=chair_messages(record.chairs, configuration, with_codes=seat == record.host),
            match=messages.match(self.match) if self.match else None,
            seat=seat,
            rated=bool(record.challenge),
            problem=" ".join(self.problems.values()),
            caveat=self._caveat() if sum(not chair.bot for chair in record.chairs) > 1 else "",
        )

    def _caveat(self) -> str:
        caveats = {
            "The host chose the seed, and so could know what will be drawn.": self.record.is_seeded,
            "A player has taken a hint.": self.record.hints,
        }
        return " ".join(text for text, applies in caveats.items() if applies)


def chair_messages(
    chairs: Sequence[Chair], configuration: Configuration, *, with_codes: bool = False
) -> list[pb.Chair]:
    roles = configuration.game.roles(configuration) or ("",) * configuration.seats
    return [
        pb.Chair(
            name=chair.name,
            is_bot=bool(chair.bot),
            role=role.capitalize(),
            code=_with_hyphen(chair.code) if chair.is_empty and with_codes else "",
        )
        for chair, role in zip(chairs, roles, strict=True)
    ]


def _with_hyphen(code: str) -> str:
    return f"{code[: CODE_LENGTH // 2]}-{code[CODE_LENGTH // 2 :]}"
