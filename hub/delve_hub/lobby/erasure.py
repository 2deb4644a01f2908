"""Clears the tables at which a bot sat whose author has been removed from the league.

A table's record holds the names of its bots. A rated result stays in the league, without a name.
"""

from __future__ import annotations

import asyncio
import contextlib

from delve_games.errors import InputError
from delve_hub.league import versions
from delve_hub.league.folder import League
from delve_hub.lobby import folder
from delve_hub.lobby.registry import TableRegistry
from delve_hub.lobby.store import Store


class Erasure:
    """A running Lobby's periodic check for removed bots."""

    def __init__(self, registry: TableRegistry, league: League) -> None:
        self._registry, self._league = registry, league
        self._erased: set[int] = set()

    async def check(self) -> None:
        if (removed := await asyncio.to_thread(_removed, self._league)) == self._erased:
            return
        await self._registry.settle()
        for table in list(self._registry.tables.values()):
            if any(chair.bot and chair.bot.version in removed for chair in table.record.chairs):
                self._registry.unload(table)
        self._registry.opponents.stop_versions(removed)
        if await asyncio.to_thread(self._registry.store.erase_tables_of, removed):
            self._erased = removed


def erase_unless_served(league: League) -> None:
    """Clears such tables in the league's folder, unless a server has them, which does that itself."""
    if (league.folder / "tables.db").exists():
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(folder.claim(league.folder, lambda _: None))
            except InputError:
                return
            stack.enter_context(contextlib.closing(Store(league.folder))).erase_tables_of(_removed(league))


def _removed(league: League) -> set[int]:
    return {row[0] for row in league.db.rows("SELECT id FROM versions WHERE status = ?", versions.REMOVED)}
