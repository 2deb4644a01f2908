"""Starts and stops the Lobby, with its background tasks."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path

from delve_games.errors import DelveError
from delve_hub import server_log
from delve_hub.advisor import AdvisorService
from delve_hub.league.folder import League
from delve_hub.lobby.archive import Archive
from delve_hub.lobby.commits import GroupCommit
from delve_hub.lobby.erasure import Erasure
from delve_hub.lobby.expiry import expire_tables, prune_finished
from delve_hub.lobby.opponents import Opponents
from delve_hub.lobby.registry import TableRegistry
from delve_hub.lobby.service import LobbyService
from delve_hub.lobby.settings import LobbySettings
from delve_hub.lobby.store import Store
from delve_server.open_play import OpenPlay


@contextlib.asynccontextmanager
async def run_lobby(
    play: OpenPlay,
    store: Store,
    advisor: AdvisorService,
    settings: LobbySettings,
    *,
    runs: dict[str, Path] | None = None,
    league: League | None = None,
    sandbox_problem: Callable[[], str | None] = lambda: None,
    is_shared: bool = True,
) -> AsyncIterator[LobbyService]:
    """Yields the service, once the stored tables are loaded."""
    async with contextlib.aclosing(Opponents(play, league, sandbox_problem, settings)) as opponents:
        registry = TableRegistry(play, store, opponents, league, settings, is_shared=is_shared)
        await registry.load_recent()
        periodic: list[tuple[float, Callable[[], Awaitable[None]]]] = [
            (settings.check_period, registry.commits.retry),
            (settings.check_period, registry.check_bots),
            (settings.check_period, lambda: expire_tables(registry)),
            (settings.check_period, registry.settle),
        ]
        if league:
            periodic.append((settings.check_period, Erasure(registry, league).check))
        if is_shared:
            periodic.append((settings.uptime_period, registry.store_uptime))
            periodic.append((settings.prune_period, lambda: prune_finished(registry)))
        tasks = [asyncio.create_task(_repeat(seconds, work)) for seconds, work in periodic]
        tasks.append(asyncio.create_task(_write_moves(registry.commits)))
        try:
            yield LobbyService(registry, Archive(registry, runs or {}), advisor)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            registry.commits.close()
            with contextlib.suppress(DelveError):  # The tables then only last a little longer.
                await registry.store_uptime()


async def _write_moves(commits: GroupCommit) -> None:
    """Stores and publishes moves for ever. It needs no pause, since each write waits for a move."""
    await _repeat(0.0, commits.commit_next)


async def _repeat(seconds: float, work: Callable[[], Awaitable[None]]) -> None:
    """Does some work for ever, with a pause each time. An error is logged, unless it repeats the last."""
    logged = None
    while True:
        try:
            await work()
            logged = None
        except Exception as error:
            if (reason := server_log.reason_for(error)) != logged:
                server_log.warning("task_failed", reason=reason)
            logged = reason
        await asyncio.sleep(seconds)
