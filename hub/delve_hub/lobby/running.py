"""Puts the Lobby together, and takes it down again."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator, Callable
from pathlib import Path

from delve_hub.advisor import AdvisorService
from delve_hub.league.folder import League
from delve_hub.lobby.archive import Archive
from delve_hub.lobby.hall import Hall
from delve_hub.lobby.opponents import Opponents
from delve_hub.lobby.service import LobbyService
from delve_hub.lobby.store import Store
from delve_hub.lobby.upkeep import Upkeep
from delve_server.open_play import OpenPlay


@contextlib.asynccontextmanager
async def run_lobby(
    play: OpenPlay,
    store: Store,
    advisor: AdvisorService,
    *,
    runs: dict[str, Path] | None = None,
    league: League | None = None,
    sandbox_problem: Callable[[], str | None] = lambda: None,
    is_shared: bool = True,
) -> AsyncIterator[LobbyService]:
    """Yields the service, once the stored tables have been taken up again.

    A server that is not shared is one player's own, and never clears a table.
    """
    async with contextlib.AsyncExitStack() as stack:
        opponents = Opponents(play, league, sandbox_problem)
        stack.push_async_callback(opponents.close)
        hall = Hall(play.arena, store, opponents, is_shared=is_shared)
        stack.callback(hall.commits.close)
        upkeep = Upkeep(hall, league)
        await stack.enter_async_context(upkeep.running())
        yield LobbyService(hall, upkeep, Archive(hall, league, runs or {}), advisor, league)
