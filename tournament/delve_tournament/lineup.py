"""What a venue needs to know of a run."""

from __future__ import annotations

import secrets
from dataclasses import dataclass, field
from typing import Any

from delve_bots.launch import Entry
from delve_server.clock import Clock

MAX_RUNNING = 64
"""The most bots that one venue keeps running. A chunk names no more than this."""


@dataclass(frozen=True, kw_only=True)
class Lineup:
    configuration: dict[str, Any]
    """As `Configuration.to_json` gives it."""
    entries: tuple[Entry, ...]
    clock: Clock
    start_seconds: float
    batch: int
    """The most matches in play at once."""
    luck: bytes | None = None
    """The weights by which to measure each match's luck."""
    key: str = field(default_factory=lambda: secrets.token_hex(8))
    """Venues on one machine that have the same key share the bots' builds."""
