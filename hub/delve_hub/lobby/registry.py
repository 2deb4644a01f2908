"""The tables in memory. Every change is stored before anyone can see it."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from delve_arena.v1 import lobby_pb2 as pb
from delve_games.errors import DelveError, GameError
from delve_games.game import Configuration
from delve_hub import configurations, server_log
from delve_hub.league import people
from delve_hub.league.folder import League
from delve_hub.lobby.commits import GroupCommit
from delve_hub.lobby.opponents import Opponents
from delve_hub.lobby.secret_passes import SecretPasses
from delve_hub.lobby.settings import LobbySettings
from delve_hub.lobby.store import Store
from delve_hub.lobby.table import Chair, Table, TableRecord
from delve_hub.lobby.take_backs import TakeBackRule
from delve_server.arena import NewMatch, Update
from delve_server.open_play import OpenPlay
from delve_server.persistence import MatchProgress, Persistence
from delve_server.refusals import NotFoundError, NotNowError


class TableRegistry:
    """The Lobby's tables in memory. It loads, creates, changes and removes them, and starts their matches."""

    def __init__(
        self,
        play: OpenPlay,
        store: Store,
        opponents: Opponents,
        league: League | None,
        settings: LobbySettings,
        *,
        is_shared: bool,
    ) -> None:
        """A server is shared unless it is one player's own, which never clears a table."""
        self.play, self.arena = play, play.arena
        self.store, self.opponents, self.settings = store, opponents, settings
        self.league, self.is_shared, self._settling = league, is_shared, asyncio.Lock()
        self.commits = GroupCommit(self.arena, store, self.uptime)
        self._earlier_uptime, self._started = store.uptime(), settings.monotonic()
        self.tables: dict[str, Table] = {}
        """By id. A settled table is here only for a while after it was last asked for."""
        self._by_code: dict[str, Table] = {}
        self._by_match: dict[str, Table] = {}
        self.rematches: dict[str, Table] = {}
        """The rematches that are not over, by the ids of the tables at which they were offered."""
        self.arena.listeners.append(self._on_update)

    def uptime(self) -> float:
        """Returns the seconds for which shared servers have run on this store. Tables age by this alone."""
        return self._earlier_uptime + (self.settings.monotonic() - self._started if self.is_shared else 0.0)

    async def store_uptime(self) -> None:
        await asyncio.to_thread(self.store.put_uptime, self.uptime())

    def age(self, table: Table) -> float:
        return self.uptime() - table.touched

    @property
    def open_tables(self) -> list[Table]:
        return [table for table in self.tables.values() if not table.is_over]

    async def table(self, table_id: str) -> Table:
        """Returns a table, which it loads if need be. Raises NotFoundError if there is none."""
        if table_id not in self.tables and (
            stored := await asyncio.to_thread(self.store.get, table_id[:100])
        ):
            configuration = await asyncio.to_thread(configurations.from_json, stored.configuration_json)
            if table_id not in self.tables:
                restored = Table(stored.record, configuration, stored.touched, is_settled=stored.is_settled)
                self._load(restored, stored.progress)
        if (table := self.tables.get(table_id)) is None:
            raise no_table()
        table.asked_at = self.settings.monotonic()
        return table

    async def load_recent(self) -> None:
        for table_id in self.store.recent(self.settings.wall_time() - self.settings.linger_seconds):
            try:
                await self.table(table_id)
            except Exception as error:
                server_log.warning("table_not_restored", reason=server_log.reason_for(error))

    def by_code(self, code: str) -> tuple[Table, int] | None:
        """Returns the table and the seat that a code belongs to."""
        table = self._by_code.get(code)
        return (table, [chair.code for chair in table.record.chairs].index(code)) if table else None

    def created_with(self, token_hash: str) -> Table | None:
        """Returns the table that was created for this token, if it is in memory."""
        for table in self.tables.values():
            if (
                table.record.chairs[table.record.host].token_hash == token_hash
                and not table.record.rematch_of
            ):
                return table
        return None

    def message(self, table: Table, seat: int | None) -> pb.Table:
        """Returns a table as a seat sees it, with its ladder and any rematch."""
        message, challenge = table.message(seat), table.record.challenge
        if challenge and self.league:
            for ladder in self.league.ladders:
                if ladder.id == challenge.ladder:
                    message.ladder.CopyFrom(ladder.message())
        if rematch := self.rematches.get(table.record.id):
            message.rematch.table_id, message.rematch.seat = rematch.record.id, rematch.record.host
        return message

    def add(self, record: TableRecord, configuration: Configuration, actions: Sequence[int] = ()) -> Table:
        """Stores and opens a new table, whose match begins after these actions."""
        self.store.put(record, configuration, now := self.uptime(), first_actions=actions)
        self._load(table := Table(record, configuration, now), MatchProgress(tuple(actions)))
        self.opponents.start_for(table)
        return table

    def _load(self, table: Table, progress: MatchProgress) -> None:
        pool = table.reservation.enter_context(self.arena.reserving(table.configuration))
        table.configuration = pool.configuration
        self.tables[table.record.id] = table
        for seat in range(len(table.record.chairs)):
            self._fill_seat(table, seat)
        try:
            self._start_if_full(table, progress)
        except DelveError as error:
            self.unload(table)
            raise NotNowError(f"This table cannot be resumed. {error}") from None
        if table.record.rematch_of and not table.is_over:
            self.rematches[table.record.rematch_of] = table
            self._notify(table.record.rematch_of)

    def _withdraw_rematch(self, table: Table) -> None:
        if (offered_at := table.record.rematch_of) and self.rematches.get(offered_at) is table:
            del self.rematches[offered_at]
            self._notify(offered_at)

    def _notify(self, table_id: str) -> None:
        if table := self.tables.get(table_id):
            table.notify()

    def _fill_seat(self, table: Table, seat: int) -> None:
        chair = table.record.chairs[seat]
        if chair.code:
            self._by_code[chair.code] = table
        if not chair.is_empty:
            bot = chair.bot
            player = self.opponents.player(bot, table) if bot else self.arena.enrol_by_hash(chair.token_hash)
            table.leases[seat] = self.arena.lease(player)

    def _start_if_full(self, table: Table, progress: MatchProgress) -> None:
        record = table.record
        if any(chair.is_empty for chair in record.chairs):
            return
        names = tuple(chair.name for chair in record.chairs)
        players = tuple(table.leases[seat].player for seat in range(len(names)))
        new_match = NewMatch(record.seed, names, players)
        clocks = tuple(self.opponents.clock(c.bot) if c.bot else record.clock for c in record.chairs)
        passes = table.secret_passes = self._secret_passes(record)
        persistence = Persistence(
            record.match_id,
            clocks,
            on_staged=lambda: self.commits.add(table),
            stored=lambda: self.commits.wait(table),
            hold_pass=passes.hold,
            is_seed_public=record.is_played_on,
        )
        table.match = self.arena.restore(table.configuration, new_match, record.clock, persistence, progress)
        self._by_match[record.match_id], table.take_back_rule = table, TakeBackRule(table.match)
        if record.mistake:
            self.arena.abandon(table.match, GameError(record.mistake))
        table.note_mover()
        if table.awaited and table.awaited.is_supervised:
            self.opponents.start_for(table)

    def _secret_passes(self, record: TableRecord) -> SecretPasses:
        """Nothing waits if all the others are built-in bots, which never time another seat's move."""
        seats = [seat for seat, chair in enumerate(record.chairs) if not chair.bot]
        can_be_timed = len(seats) > 1 or any(chair.bot and chair.bot.version for chair in record.chairs)
        return SecretPasses(self.play, seats, self.settings.pass_seconds if can_be_timed else 0.0)

    def update(self, table: Table, **changes: Any) -> None:
        record, now = replace(table.record, **changes), self.uptime()
        self.store.put(record, table.configuration, now)
        table.record, table.touched = record, now
        table.notify()

    def change_chair(self, table: Table, seat: int, chair: Chair) -> None:
        """Seats a friend or takes one away, before the match."""
        chairs = table.record.chairs
        self.update(table, chairs=(*chairs[:seat], chair, *chairs[seat + 1 :]))
        del self._by_code[chairs[seat].code]
        if seat in table.leases:
            table.leases.pop(seat).release()
        self._fill_seat(table, seat)
        self._start_if_full(table, MatchProgress())

    def _on_update(self, update: Update) -> None:
        for table in [self._by_match[match.id] for match in update.persistent if match.id in self._by_match]:
            table.note_mover()
            if table.match and (failure := table.match.failure) and not table.record.mistake:
                server_log.warning("game_mistake", reason=str(failure))
                with contextlib.suppress(DelveError):  # If the disk is full, it goes on after a restart.
                    self.update(table, mistake=failure.description)
            if table.is_over:
                self.opponents.remove_table(table)
                self._withdraw_rematch(table)
            else:
                self.opponents.start_for(table)
            table.notify(is_move=not table.is_over)

    async def check_bots(self) -> None:
        """Checks the bots. A table whose bot never started is unrated, or its person could only lose."""
        self.opponents.check()
        for table in [table for table in self.open_tables if table.problems and table.record.challenge]:
            if self.opponents.never_started(table) and not table.has_host_left:
                self.update(table, challenge=None)

    async def settle(self) -> None:
        """Marks finished tables as settled, after adding any rated result. The league ignores a repeat."""
        async with self._settling:
            for table in [table for table in self.tables.values() if not table.is_settled]:
                record, match = table.record, table.match
                if not (match and table.is_over) or (record.challenge and not self.league):
                    continue
                if (challenge := record.challenge) and self.league and not match.failure:
                    bots = [chair.bot.version if chair.bot else None for chair in record.chairs]
                    result = people.Result(challenge.person, challenge.ladder, bots, match.ranks)
                    await asyncio.to_thread(people.add_result, self.league, record.id, result)
                await asyncio.to_thread(self.store.settle, record.id, self.settings.wall_time())
                table.is_settled, table.asked_at = True, self.settings.monotonic()

    def clear(self, table: Table) -> None:
        self.store.delete(table.record.id)
        self.unload(table)

    def unload(self, table: Table) -> None:
        del self.tables[table.record.id]
        self._by_match.pop(table.record.match_id, None)
        for chair in table.record.chairs:
            self._by_code.pop(chair.code, None)
        self.opponents.remove_table(table)
        self._withdraw_rematch(table)
        if table.secret_passes:
            table.secret_passes.stop()
        if table.match:
            self.arena.remove([table.match])
        for lease in table.leases.values():
            lease.release()
        table.reservation.close()
        table.match, table.take_back_rule, table.awaited, table.is_cleared = None, None, None, True
        table.notify()


def no_table() -> NotFoundError:
    return NotFoundError("There is no such table. Its host may have left, or it has been cleared away.")
