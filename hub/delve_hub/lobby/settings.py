"""The Lobby's limits, periods and clocks."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from delve_runner.processes.supervised import RestartPolicy

MINUTE, HOUR, DAY = 60.0, 3600.0, 24 * 3600.0


@dataclass(frozen=True, kw_only=True)
class LobbySettings:
    """The limits, periods and clocks of one Lobby. Tables age by `TableRegistry.uptime`."""

    max_tables: int = 1000
    """Tables that wait or are in play."""
    max_tables_an_address: int = 50
    max_custom: int = 32
    """Configurations with options or components of their own, among those tables."""
    max_custom_an_address: int = 8
    max_finished: int = 20_000
    waiting_seconds: float = DAY
    idle_seconds: float = 7 * DAY
    finished_seconds: float = 30 * DAY
    """These three are how long a table is kept without its friends, without a move, and after its end."""
    crowded_seconds: float = HOUR
    """At a limit, a table that has been idle this long is abandoned to make room."""
    linger_seconds: float = 10 * MINUTE
    """A finished table stays in memory this long after it was last asked for."""

    pass_seconds: float = 2.0
    """The usual delay of a pass at a secret question, where another seat could time it."""

    max_league_bots: int = 8
    """How many may run at once. The one that has gone longest without a turn is stopped to make room."""
    max_lapses: int = 3
    """A bot that fails this often at one decision forfeits that match, and goes on with its others."""
    bot_hung_seconds: float = 60.0
    """A built-in bot's process is replaced if it takes this long over a move."""
    bot_slow_seconds: float = 10.0
    """A table that has waited this long for a bot to start or to move says so."""
    bot_idle_seconds: float = 10 * MINUTE
    """A bot that has had no turn for this long is stopped, until it has one."""
    restarts: RestartPolicy = field(default_factory=RestartPolicy)

    check_period: float = 1.0
    uptime_period: float = MINUTE
    prune_period: float = HOUR
    monotonic: Callable[[], float] = time.monotonic
    wall_time: Callable[[], float] = time.time
