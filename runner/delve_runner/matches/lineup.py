"""What a match runner needs to know before its first match."""

from __future__ import annotations

import secrets
from dataclasses import dataclass, field
from typing import Any

from delve_runner.packaging.entries import Entry
from delve_server.clock import Clock

MAX_PROCESSES = 64


@dataclass(frozen=True, kw_only=True)
class Lineup:
    """The game, the bots and the clock for a match runner. It can be pickled, and sent to another machine."""

    configuration: dict[str, Any]
    """As `Configuration.to_json` gives it."""
    entries: tuple[Entry, ...]
    clock: Clock
    start_seconds: float
    """How long a bot's process has to join the server."""
    batch: int
    """The most matches in play at once."""
    max_processes: int = MAX_PROCESSES
    """The most bot processes that are kept running, unless one chunk needs more."""
    luck: bytes | None = None
    """The weights by which to measure each match's luck."""
    keeps_notes: bool = False
    """Whether results carry the bots' notes on their moves. A league's do not, so no rival can see them."""
    key: str = field(default_factory=lambda: secrets.token_hex(8))
    """Runners on one machine that have the same key share the bots' builds."""
