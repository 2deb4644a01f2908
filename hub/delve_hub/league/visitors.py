"""Remote bots' matches. They run on the hub's own Arena, against hosted bots that are started beside it."""

from __future__ import annotations

import asyncio
import random
import time

from delve_arena.v1 import league_pb2 as pb
from delve_hub import metrics, server_log
from delve_hub.league import logs, results, versions
from delve_hub.league.folder import Ladder, League
from delve_hub.league.job_choice import lineup_of
from delve_hub.league.jobs import by_version, chunk_of, output_by_version
from delve_hub.league.pairing import Pairings, choose_rivals, contenders
from delve_hub.league.sandbox_status import SandboxStatus
from delve_hub.league.versions import GREEDY, Version
from delve_runner.matches.lineup import Lineup
from delve_runner.matches.runner import open_runner
from delve_runner.packaging.entries import Entry
from delve_server.dispatch import Dispatcher
from delve_server.matches import Lease
from delve_server.refusals import OverLimitError

MAX_VISITORS, MAX_SESSIONS = 200, 2
"""Connected, and playing at one time. The others wait their turn."""
SESSION_SECONDS = 15.0
"""How long a remote bot plays the same rivals, a few matches at a time. Those are lost if it drops."""
POLL_SECONDS, RECOVERY_SECONDS = 0.2, 5.0


class Visit:
    """One connection of one remote version."""

    def __init__(self, version: Version, lease: Lease) -> None:
        self.version, self.lease, self.player = version, lease, lease.player
        self.ended = asyncio.Event()


class Visitors:
    def __init__(self, league: League, dispatcher: Dispatcher, sandbox: SandboxStatus) -> None:
        """While the sandbox has a problem, their only rival is greedy."""
        self._league, self._sandbox = league, sandbox
        self._dispatcher, self._arena = dispatcher, dispatcher.arena
        self._visits: dict[int, Visit] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._places = asyncio.Semaphore(MAX_SESSIONS)
        self._dice = random.Random()

    def arrive(self, version: Version) -> Visit:
        """An earlier connection of the version is ended, and the new one takes up its matches."""
        if earlier := self._visits.get(version.id):
            self.leave(earlier)
            self._visits[version.id] = Visit(version, earlier.lease)
            return self._visits[version.id]
        if len(self._visits) >= MAX_VISITORS:
            raise OverLimitError(
                f"{MAX_VISITORS} remote bots are connected, which is the limit. Try again later."
            )
        visit = self._visits[version.id] = Visit(version, self._arena.lease(self._arena.enrol()))
        self._tasks.add(task := asyncio.create_task(self._entertain(version.id)))
        task.add_done_callback(self._tasks.discard)
        return visit

    def leave(self, visit: Visit) -> None:
        """Its matches in play go on, and their clocks run. Else it could call off a loss by leaving."""
        if not visit.ended.is_set():
            visit.ended.set()
            self._arena.change_token(visit.player)
            self._dispatcher.shut_out(visit.player)

    async def close(self) -> None:
        """The server is stopping, so the matches in play count for nobody."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _is_ready(self, version: int) -> bool:
        visit = self._visits[version]
        return self._dispatcher.has_joined(visit.player) and self._league.season == pb.SEASON_OPEN

    async def _entertain(self, version: int) -> None:
        try:
            while not self._visits[version].ended.is_set():
                await asyncio.sleep(POLL_SECONDS)
                async with self._places:
                    try:
                        if self._is_ready(version):
                            await self._session(version)
                    except Exception as error:
                        server_log.warning("remote_session_failed", reason=server_log.reason_for(error))
                        await asyncio.sleep(RECOVERY_SECONDS)
        finally:
            self._leave_for_good(self._visits.pop(version))

    def _leave_for_good(self, visit: Visit) -> None:
        self.leave(visit)
        visit.lease.release()

    async def _session(self, version: int) -> None:
        """Plays a remote bot against one choice of hosted rivals, until time is up or a rival has a fault."""
        if not (chosen := await asyncio.to_thread(self._choose, version)):
            return
        ladder, pairings = chosen
        members, output = pairings.members, list[dict[int, str]]()
        lineup = await asyncio.to_thread(self._lineup, ladder, members)
        remote = {members.index(version): self._visits[version].player}
        async with open_runner(lineup, dispatcher=self._dispatcher, remote=remote) as runner:
            try:
                await runner.start_bots(bot for bot in range(len(members)) if bot not in remote)
                until = time.monotonic() + SESSION_SECONDS
                while time.monotonic() < until and self._is_ready(version):
                    result = await runner.play(chunk_of(pairings))
                    output.append(result.output)
                    played = by_version(result.played, members)
                    await asyncio.to_thread(results.add_matches, self._league, ladder, played)
                    metrics.note_matches(ladder.name, played)
                    if any(seat.forfeit and seat.bot != version for match in played for seat in match.seats):
                        break
            finally:
                output.append(await runner.take_output())
                await asyncio.to_thread(logs.add_logs, self._league, output_by_version(output, members))

    def _lineup(self, ladder: Ladder, members: list[int]) -> Lineup:
        league = self._league
        entries = [
            Entry(each.label, each.label, {}) if each.is_remote else versions.entry_of(league, each)
            for each in (versions.by_id(league, member) for member in members)
        ]
        return lineup_of(league, ladder, entries)

    def _choose(self, version: int) -> tuple[Ladder, Pairings] | None:
        fields = [(ladder, contenders(self._league, ladder)) for ladder in self._league.ladders]
        choices = [
            (own, field, ladder) for ladder, field in fields for own in field if own.version == version
        ]
        if not choices:
            return None
        own, field, ladder = max(choices, key=lambda choice: choice[0].urgency)
        field = [c for c in field if not self._sandbox.problem or c.version == GREEDY]
        seats = ladder.configuration.seats
        group = tuple(member.version for member in choose_rivals(own, field, seats, seats, self._dice))
        return ladder, Pairings([group], max(4 // seats, 1))
