"""Holds the tables to their limits, counts results for ratings, and clears away what is abandoned."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable

from delve_games.errors import DelveError
from delve_games.game import Configuration
from delve_games.results import Forfeit
from delve_hub import journal, metrics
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
"""How long a table is kept without its friends, without a move, and after its end."""
CROWDED_SECONDS = HOUR
"""At a limit, a table that has been idle this long is abandoned to make room."""
LINGER_SECONDS = 600.0
"""A finished match stays in the Arena this long after its table was last asked for."""
ROUND_SECONDS, FLUSH_SECONDS, PRUNE_SECONDS = 1.0, 5.0, HOUR


class Upkeep:
    def __init__(self, hall: Hall, league: League | None) -> None:
        self._hall, self._league = hall, league
        self._settling = asyncio.Lock()

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await self._hall.restore(time.time() - LINGER_SECONDS)
        chores = [
            asyncio.create_task(_every(seconds, chore))
            for seconds, chore in (
                (ROUND_SECONDS, self.go_round),
                (FLUSH_SECONDS, self._flush),
                (PRUNE_SECONDS, self._prune),
            )
        ]
        try:
            yield
        finally:
            for chore in chores:
                chore.cancel()
            await asyncio.wait(chores)

    def make_room(self, address: str | None, configuration: Configuration, *, is_custom: bool) -> None:
        """Raises OverLimitError if there is none for another table."""
        tables = self._hall.open_tables
        own = [table for table in tables if address and table.sheet.address == address]
        if len(own) >= MAX_TABLES_EACH:
            self._give_way(own, f"Your address has {MAX_TABLES_EACH} tables open, the limit. Finish one.")
        elif len(tables) >= MAX_TABLES:
            self._give_way(tables, f"{MAX_TABLES:,} tables are open, which is the limit. Try again later.")
        if is_custom:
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
        if not idlest or time.time() - idlest.touched < CROWDED_SECONDS:
            raise OverLimitError(refusal)
        self._abandon(idlest)

    def _abandon(self, table: Table) -> None:
        """A rated match is lost, or leaving would be a way to call off a defeat."""
        if table.sheet.challenge and table.match and table.seat_of(table.awaited) == table.sheet.host:
            self._hall.arena.forfeit(table.match, table.sheet.host, Forfeit.TIMEOUT)
        else:
            self._hall.clear(table)

    async def go_round(self) -> None:
        hall, now = self._hall, time.time()
        hall.opponents.look_over()
        hall.save([table for table in hall.tables.values() if table.problems])
        for table in list(hall.tables.values()):
            idle = now - table.touched
            if table.is_settled:
                if idle > LINGER_SECONDS:
                    hall.put_away(table)
            elif table.problems and table.sheet.challenge and hall.opponents.have_failed(table):
                hall.amend(table, challenge=None)  # Else the person's only way out would be a loss.
            elif idle > (IDLE_SECONDS if table.match else WAITING_SECONDS):
                self._abandon(table)
        metrics.TABLES.set(len(hall.open_tables))
        await self.settle()

    async def settle(self) -> None:
        """Counts the rated matches that have ended. One that is counted again after a crash counts once."""
        async with self._settling:
            for table in [table for table in self._hall.tables.values() if not table.is_settled]:
                sheet, match = table.sheet, table.match
                if not (match and table.is_over) or (sheet.challenge and not self._league):
                    continue
                self._hall.save([table])
                if sheet.challenge and self._league:
                    bots = [chair.bot.version if chair.bot else None for chair in sheet.chairs]
                    result = people.Result(sheet.challenge.person, sheet.challenge.ladder, bots, match.ranks)
                    await asyncio.to_thread(people.add_result, self._league, sheet.id, result)
                self._hall.store.settle(sheet.id, time.time())
                table.is_settled = True

    async def _flush(self) -> None:
        await asyncio.to_thread(self._hall.store.flush)

    async def _prune(self) -> None:
        self._hall.store.prune(time.time() - FINISHED_SECONDS, MAX_FINISHED)


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    told = None
    while True:
        try:
            await chore()
            told = None
        except DelveError as error:
            if told != (told := str(error)):
                journal.alarm("upkeep_failed", reason=told)
        await asyncio.sleep(seconds)
