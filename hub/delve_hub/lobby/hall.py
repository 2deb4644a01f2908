"""The tables in memory. Every change is stored before anyone can hear of it."""

from __future__ import annotations

import asyncio
import time
from dataclasses import replace
from typing import Any

from delve_games.errors import DelveError
from delve_games.game import Configuration
from delve_hub import server_log
from delve_hub.lobby import configurations
from delve_hub.lobby.commits import GroupCommit
from delve_hub.lobby.opponents import Opponents
from delve_hub.lobby.store import Store
from delve_hub.lobby.table import Chair, Sheet, Table
from delve_server import arena
from delve_server.persistence import MatchProgress, Persistence
from delve_server.refusals import NotFoundError, NotNowError


class Hall:
    """The registry of tables."""

    def __init__(self, held_in: arena.Arena, store: Store, opponents: Opponents, *, is_shared: bool) -> None:
        """A server is shared unless it is one player's own, which never clears a table."""
        self.arena, self.store, self.opponents, self.is_shared = held_in, store, opponents, is_shared
        self.commits = GroupCommit(held_in, store, self.uptime)
        self._earlier_uptime, self._started = store.uptime(), time.monotonic()
        self.tables: dict[str, Table] = {}
        """By id. A settled table is here only for a while after it was last asked for."""
        self._by_code: dict[str, Table] = {}
        self._by_match: dict[str, Table] = {}
        held_in.listeners.append(self._hear)

    def uptime(self) -> float:
        """Returns the seconds for which shared servers have run on this store. Tables age by this alone."""
        return self._earlier_uptime + (time.monotonic() - self._started if self.is_shared else 0.0)

    @property
    def open_tables(self) -> list[Table]:
        return [table for table in self.tables.values() if not table.is_over]

    async def table(self, table_id: str) -> Table:
        """Raises NotFoundError if there is none."""
        if table_id not in self.tables and (
            stored := await asyncio.to_thread(self.store.get, table_id[:100])
        ):
            configuration = await asyncio.to_thread(configurations.ready_from, stored.configuration_json)
            if table_id not in self.tables:
                restored = Table(stored.sheet, configuration, stored.touched, is_settled=stored.is_settled)
                self._take_in(restored, stored.progress)
        if (table := self.tables.get(table_id)) is None:
            raise no_table()
        table.asked_at = time.monotonic()
        return table

    async def restore(self, settled_since: float) -> None:
        for table_id in self.store.current(settled_since):
            try:
                await self.table(table_id)
            except Exception as error:
                server_log.warning("table_not_restored", reason=server_log.reason_for(error))

    def by_code(self, code: str) -> tuple[Table, int] | None:
        """Returns the table and the seat."""
        table = self._by_code.get(code)
        return (table, [chair.code for chair in table.sheet.chairs].index(code)) if table else None

    def add(self, sheet: Sheet, configuration: Configuration) -> Table:
        self.store.put(sheet, configuration, now := self.uptime())
        self._take_in(table := Table(sheet, configuration, now), MatchProgress())
        self.opponents.attend(table)
        return table

    def _take_in(self, table: Table, progress: MatchProgress) -> None:
        table.configuration = self.arena.pool(table.configuration).configuration
        self.arena.reserved[table.configuration.id] += 1
        self.tables[table.sheet.id] = table
        for seat in range(len(table.sheet.chairs)):
            self._sit(table, seat)
        try:
            self._start_if_full(table, progress)
        except DelveError as error:
            self.put_away(table)
            raise NotNowError(f"This table cannot be taken up again. {error}") from None

    def _sit(self, table: Table, seat: int) -> None:
        chair = table.sheet.chairs[seat]
        if chair.code:
            self._by_code[chair.code] = table
        if not chair.is_empty:
            bot = chair.bot
            player = self.opponents.player(bot, table) if bot else self.arena.enrol_by_hash(chair.token_hash)
            table.leases[seat] = self.arena.lease(player)

    def _start_if_full(self, table: Table, progress: MatchProgress) -> None:
        sheet = table.sheet
        if any(chair.is_empty for chair in sheet.chairs):
            return
        names = tuple(chair.name for chair in sheet.chairs)
        players = tuple(table.leases[seat].player for seat in range(len(names)))
        seating = arena.NewMatch(sheet.seed, names, players)
        clocks = tuple(self.opponents.clock(c.bot) if c.bot else sheet.clock for c in sheet.chairs)
        persistence = Persistence(
            sheet.match_id, clocks, lambda: self.commits.add(table), lambda: self.commits.wait(table)
        )
        table.match = self.arena.restore(table.configuration, seating, sheet.clock, persistence, progress)
        self._by_match[sheet.match_id] = table
        table.note_mover()
        if table.awaited and table.awaited.on_lapse:
            self.opponents.attend(table)

    def amend(self, table: Table, **changes: Any) -> None:
        sheet, now = replace(table.sheet, **changes), self.uptime()
        self.store.put(sheet, table.configuration, now)
        table.sheet, table.touched = sheet, now
        table.announce()

    def change_chair(self, table: Table, seat: int, chair: Chair) -> None:
        """Seats a friend or takes one away, before the match."""
        chairs = table.sheet.chairs
        self.amend(table, chairs=(*chairs[:seat], chair, *chairs[seat + 1 :]))
        del self._by_code[chairs[seat].code]
        if seat in table.leases:
            table.leases.pop(seat).release()
        self._sit(table, seat)
        self._start_if_full(table, MatchProgress())

    def _hear(self, update: arena.Update) -> None:
        for table in [self._by_match[match.id] for match in update.persistent if match.id in self._by_match]:
            table.note_mover()
            (self.opponents.leave if table.is_over else self.opponents.attend)(table)
            table.announce(is_move=not table.is_over)

    def clear(self, table: Table) -> None:
        self.store.delete(table.sheet.id)
        self.put_away(table)

    def put_away(self, table: Table) -> None:
        """Takes a table out of memory."""
        del self.tables[table.sheet.id]
        self._by_match.pop(table.sheet.match_id, None)
        for chair in table.sheet.chairs:
            self._by_code.pop(chair.code, None)
        self.opponents.leave(table)
        if table.match:
            self.arena.remove([table.match])
        for lease in table.leases.values():
            lease.release()
        self.arena.unreserve(table.configuration)
        table.match, table.awaited, table.is_cleared = None, None, True
        table.announce()


def no_table() -> NotFoundError:
    return NotFoundError("There is no such table. Its host may have left, or it has been cleared away.")
