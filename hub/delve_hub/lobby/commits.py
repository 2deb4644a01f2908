"""Stores the moves that tables have staged, and then publishes them."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from delve_games.errors import DelveError
from delve_hub import server_log
from delve_hub.lobby.store import Store
from delve_hub.lobby.table import Table
from delve_server.arena import Arena
from delve_server.refusals import UnavailableError


class GroupCommit:
    """A queue of tables with staged moves. All that are staged during one write share the next."""

    def __init__(self, arena: Arena, store: Store, uptime: Callable[[], float]) -> None:
        self._arena, self._store, self._uptime = arena, store, uptime
        self._queued: set[Table] = set()
        self._is_due = asyncio.Event()
        self._next_write = asyncio.Event()
        """Is set when the write that has not yet begun is over, whether or not it succeeded."""
        self._writer = ThreadPoolExecutor(1, "commit")
        """A thread of its own, so that a move waits only for the store's other writes, which are short."""

    def add(self, table: Table) -> None:
        self._queued.add(table)
        self._is_due.set()

    async def retry(self) -> None:
        """Tries again to store the moves whose write failed."""
        if self._queued:
            self._is_due.set()

    async def wait(self, table: Table) -> None:
        """Waits for the next write. Raises UnavailableError if it fails to store the table's moves."""
        self._is_due.set()
        await self._next_write.wait()
        if problem := table.problems.get(self):
            raise UnavailableError(f"{problem} The move will be made once it is stored.")

    async def commit_next(self) -> None:
        """Waits until a write is due, and makes it. If it fails, the moves stay staged."""
        await self._is_due.wait()
        self._is_due.clear()
        written, self._next_write = self._next_write, asyncio.Event()
        try:
            await self._commit()
        finally:
            written.set()

    async def _commit(self) -> None:
        staged = {table: table.match.staged for table in self._queued if table.match and table.match.staged}
        self._queued = set(staged)
        if not staged:
            return
        progress, now = {table.record.id: moves.progress for table, moves in staged.items()}, self._uptime()
        try:
            await asyncio.wrap_future(self._writer.submit(self._store.put_progress, progress, now))
        except Exception as error:
            problem = str(error) if isinstance(error, DelveError) else "The server cannot store its tables."
            if any(table.problems.get(self) != problem for table in staged):
                server_log.warning("moves_not_stored", reason=server_log.reason_for(error))
            for table in staged:
                table.report(self, problem)
            return
        for table, moves in staged.items():
            if table.match:  # It may have been cleared during the write.
                table.touched = now
                table.report(self, None)
                self._arena.publish(table.match, moves)
        self._queued = {table for table in self._queued if table.match and table.match.staged}

    def close(self) -> None:
        self._writer.shutdown()
