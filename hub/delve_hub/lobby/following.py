"""The stream that tells one viewer of a table, and of each moment of its match."""

from __future__ import annotations

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator, Callable

from delve_arena.v1 import lobby_pb2 as pb
from delve_games.errors import GameError
from delve_hub.lobby.moments import Narrator, last_moment
from delve_hub.lobby.registry import TableRegistry, no_table
from delve_hub.lobby.table import Table
from delve_server import messages
from delve_server.clock import Clock
from delve_server.matches import Match

HEARTBEAT_SECONDS = 0.3


class Follower:
    """One FollowTable stream, with what it has been sent."""

    def __init__(self, registry: TableRegistry, table: Table, request: pb.FollowTableRequest) -> None:
        self._registry, self._table, self._is_live = registry, table, request.live
        self._next_moment = request.first_moment
        self._first_view = last_moment(table.match.actions, table.match.departures) if table.match else 0
        self._take_backs = len(table.match.take_backs) if table.match else 0
        if request.HasField("take_backs"):
            self._take_backs = min(self._take_backs, request.take_backs)
        self._narrator: Narrator | None = None

    async def updates(self, viewer: Callable[[], int | None]) -> AsyncIterator[pb.FollowTableResponse]:
        """Yields the stream's messages. `viewer` returns the caller's seat, or refuses it if it has left."""
        table, revision, seat = self._table, None, None
        while not table.is_cleared:
            if revision != table.revision:
                # The seat is checked each time: a friend who has left must not see the next one's secrets.
                seat, revision = viewer(), table.revision
                yield pb.FollowTableResponse(table=self._registry.message(table, seat))
                continue
            changed = table.changed
            if match := table.match:
                is_over = match.over
                try:
                    async for update in self._moments(match, seat):
                        yield update
                except GameError as error:  # No viewer can be told the match from here on.
                    await self._registry.arena.wait_until_stored(match)
                    if match.over and not match.failure:
                        raise
                    self._registry.arena.abandon(match, error)
                    continue
                if is_over and not self._is_live:
                    return
                if self._is_live and not changed.is_set():
                    yield pb.FollowTableResponse(status=self._status(match, seat))
            while not await self._wait(changed):
                table.asked_at = self._registry.settings.monotonic()
                yield pb.FollowTableResponse(heartbeat=pb.Heartbeat())
        raise no_table()

    async def _wait(self, changed: asyncio.Event) -> bool:
        """Returns True at the table's next change, or False when a heartbeat is due."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(HEARTBEAT_SECONDS if self._is_live else None):
                await changed.wait()
        return changed.is_set()

    async def _moments(self, match: Match, seat: int | None) -> AsyncIterator[pb.FollowTableResponse]:
        # These are read together, since the match may move on while a message is being sent.
        actions, departures, latest = match.actions, match.departures, messages.match(match)
        if self._take_backs < latest.take_backs:
            first = self._next_moment = min(self._next_moment, match.last_kept_moment(self._take_backs))
            self._first_view, self._narrator = min(self._first_view, first), None
            self._take_backs, text = latest.take_backs, messages.taken_back(match)
            yield pb.FollowTableResponse(
                rewind=pb.Rewind(first_moment=first, take_backs=latest.take_backs, text=text)
            )
        self._narrator = self._narrator or Narrator(match.configuration, match.seed, match.names, seat)
        first_view = max(self._first_view, self._next_moment)
        for moment in self._narrator.follow(actions, departures, latest, first_view=first_view):
            if moment.number >= self._next_moment:
                self._next_moment = moment.number + 1
                yield pb.FollowTableResponse(moment=moment)
            else:
                await asyncio.sleep(0)

    def _status(self, match: Match, viewer: int | None) -> pb.MatchStatus:
        status = pb.MatchStatus(take_backs=len(match.take_backs))
        if viewer is not None and (decisions := self._table.decisions_to_take_back(viewer)):
            status.take_back_to = decisions[-1]
        if match.clock != Clock():
            for seat, chair in enumerate(self._table.record.chairs):
                clock, seconds = status.clocks.add(), self._registry.play.time_left(match, seat)
                if not (chair.bot or match.has_left(seat)) and math.isfinite(seconds):
                    clock.seconds_left, clock.is_running = seconds, seat == match.mover
        return status
