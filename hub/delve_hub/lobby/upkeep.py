"""Holds the tables to their limits, counts results for ratings, and clears away what is abandoned."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable

from delve_games.errors import DelveError
from delve_games.game import Configuration
from delve_games.results import Forfeit
from delve_hub import metrics, server_log
from delve_hub.league import people
from delve_hub.league.folder import League
from delve_hub.lobby.hall import Hall
from delve_hub.lobby.table import Table
from delve_server.refusals import OverLimitError

HOUR, DAY = 3600.0, 24 * 3600.0
MAX_TABLES, MAX_TABLES_EACH = 1000, 50
"""Waiting or in play: on the server, and for one address."""
MAX_CUSTOM, MAX_CUSTOM_EACH = 32, 8
"""Configurations with options or components of their own, among those tables."""
MAX_FINISHED = 20_000
WAITING_SECONDS, IDLE_SECONDS, FINISHED_SECONDS = DAY, 7 * DAY, 30 * DAY
"""How long a table is kept without its friends, without a move, and after its end, by `Hall.uptime`."""
CROWDED_SECONDS = HOUR
"""At a limit, a table that has been idle this long is abandoned to make room."""
LINGER_SECONDS = 600.0
"""A finished match stays in the Arena this long after its table was last asked for."""
ROUND_SECONDS, UPTIME_SECONDS, PRUNE_SECONDS = 1.0, 60.0, HOUR


class Upkeep:
    """The Lobby's background tasks. Each is tried again after any error, which is logged."""

    def __init__(self, hall: Hall, league: League | None) -> None:
        self._hall, self._league = hall, league
        self._settling = asyncio.Lock()

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await self._hall.restore(time.time() - LINGER_SECONDS)
        chores: list[tuple[float, Callable[[], Awaitable[None]]]] = [
            (0.0, self._hall.commits.commit_next),
            (ROUND_SECONDS, self._check_bots),
            (ROUND_SECONDS, self._check_tables),
            (ROUND_SECONDS, self.settle),
        ]
        if self._hall.is_shared:
            chores += [(UPTIME_SECONDS, self._store_uptime), (PRUNE_SECONDS, self._prune)]
        tasks = [asyncio.create_task(_every(seconds, chore)) for seconds, chore in chores]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            with contextlib.suppress(DelveError):  # The tables then only last a little longer.
                await self._store_uptime()

    def make_room(self, address: str | None, configuration: Configuration, *, is_custom: bool) -> None:
        """Raises OverLimitError if there is none for another table."""
        tables = self._hall.open_tables
        own = [table for table in tables if address and table.sheet.address == address]
        if len(own) >= MAX_TABLES_EACH:
            self._give_way(own, f"Your address has {MAX_TABLES_EACH} tables open, the limit. Finish one.")
        elif len(tables) >= MAX_TABLES:
            self._give_way(tables, f"{MAX_TABLES:,} tables are open, the limit. Wait until one is finished.")
        if is_custom and self._hall.is_shared:
            self._make_room_for_custom(address, configuration)

    def _make_room_for_custom(self, address: str | None, configuration: Configuration) -> None:
        """Only the caller's own tables give way, since one caller could reach this limit."""
        custom = [table for table in self._hall.open_tables if table.sheet.is_custom]
        own = [table for table in custom if table.sheet.address == address]
        for tables, most in ((own if address else [], MAX_CUSTOM_EACH), (custom, MAX_CUSTOM)):
            if len({table.configuration.id for table in tables} - {configuration.id}) >= most:
                advice = "Play with the usual ones, or try again later."
                self._give_way(own, f"Tables with {most} sets of options or components are open. {advice}")
                return

    def _give_way(self, tables: list[Table], refusal: str) -> None:
        idlest = min(tables, key=lambda table: table.touched, default=None)
        if not (idlest and self._hall.is_shared) or self._hall.uptime() - idlest.touched < CROWDED_SECONDS:
            raise OverLimitError(refusal)
        self._abandon(idlest, "crowded")

    def _abandon(self, table: Table, reason: str) -> None:
        """A rated match is called off only if a bot holds it up, and its person has not yet lost."""
        hall, mover = self._hall, table.seat_of(table.awaited)
        facts = {
            "table": table.sheet.id,
            "reason": reason,
            "idle_seconds": round(hall.uptime() - table.touched),
        }
        is_lost = table.sheet.challenge and (mover == table.sheet.host or table.has_host_left)
        if is_lost and table.match and mover is not None:
            hall.arena.forfeit(table.match, mover, Forfeit.TIMEOUT)
            table.touched = hall.uptime()
            server_log.info("table_forfeited", **facts)
        else:
            hall.clear(table)
            server_log.info("table_cleared", **facts)

    async def _check_bots(self) -> None:
        hall = self._hall
        hall.opponents.look_over()
        for table in [table for table in hall.open_tables if table.problems and table.sheet.challenge]:
            if hall.opponents.never_started(table) and not table.has_host_left:
                hall.amend(table, challenge=None)  # Else the person's only way out would be a loss.

    async def _check_tables(self) -> None:
        hall, now, uptime = self._hall, time.monotonic(), self._hall.uptime()
        hall.commits.retry()
        for table in list(hall.tables.values()):
            if table.is_settled:
                if now - table.asked_at > LINGER_SECONDS:
                    hall.put_away(table)
            elif hall.is_shared and _is_idle(table, uptime):
                self._abandon(table, "idle")
        metrics.TABLES.set(len(hall.open_tables))

    async def settle(self) -> None:
        """Counts the rated matches that have ended. One that is counted again after a crash counts once."""
        async with self._settling:
            for table in [table for table in self._hall.tables.values() if not table.is_settled]:
                sheet, match = table.sheet, table.match
                if not (match and table.is_over) or (sheet.challenge and not self._league):
                    continue
                if sheet.challenge and self._league:
                    bots = [chair.bot.version if chair.bot else None for chair in sheet.chairs]
                    result = people.Result(sheet.challenge.person, sheet.challenge.ladder, bots, match.ranks)
                    await asyncio.to_thread(people.add_result, self._league, sheet.id, result)
                await asyncio.to_thread(self._hall.store.settle, sheet.id, time.time())
                table.is_settled, table.asked_at = True, time.monotonic()

    async def _store_uptime(self) -> None:
        await asyncio.to_thread(self._hall.store.put_uptime, self._hall.uptime())

    async def _prune(self) -> None:
        before = self._hall.uptime() - FINISHED_SECONDS
        for table_id in await asyncio.to_thread(self._hall.store.prune, before, MAX_FINISHED):
            server_log.info("table_cleared", table=table_id, reason="finished")


def _is_idle(table: Table, uptime: float) -> bool:
    if table.is_over or (table.match and table.match.staged):  # It waits for the server itself.
        return False
    return uptime - table.touched > (IDLE_SECONDS if table.match else WAITING_SECONDS)


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    logged = None
    while True:
        try:
            await chore()
            logged = None
        except Exception as error:
            if (reason := server_log.reason_for(error)) != logged:
                server_log.warning("upkeep_failed", reason=reason)
            logged = reason
        await asyncio.sleep(seconds)
