"""What a person has asked for, before any menu."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from delve_arena.v1.arena_pb2 import Clock
from delve_bots.sdk.channels import Server


@dataclass(frozen=True, kw_only=True)
class TableWishes:
    """What is left out takes the value that suits a newcomer."""

    game: str | None = None
    side: str | None = None
    character: str | None = None
    players: int | None = None
    level: str | None = None
    bots: Sequence[str] = ()
    challenges: Sequence[str] = ()
    friends: int = 0
    options: Mapping[str, str] = field(default_factory=dict)
    components: str = ""
    """The text of a component file."""
    seed: str = ""
    clock: Clock | None = None


@dataclass(frozen=True, kw_only=True)
class Wishes:
    table: TableWishes | None = None
    """With none of this and the next three, menus ask."""
    join: str | None = None
    watch: str | None = None
    resume: bool = False
    name: str | None = None
    server: Server | None = None
    """If None, a server of the player's own."""
    token: str | None = None
    """Lets the player set tables, on a server that asks for that."""
    plain: bool = False
    pace: float | None = None
    """The seconds for which a usual move is shown."""
    replay: Path | None = None
