"""Remote bots' matches. They run on the hub's own Arena, against hosted bots that are started beside it."""

from __future__ import annotations

import asyncio
import contextlib
import random
import time

from delve_arena.v1 import league_pb2 as pb
from delve_games.results import Forfeit
from delve_hub import journal, metrics
from delve_hub.league import logs, results, versions
from delve_hub.league.errands import by_version, fixtures_of
from delve_hub.league.folder import Ladder, League
from delve_hub.league.pairing import Pairings, choose_rivals, contenders
from delve_hub.league.sandbox_status import SandboxStatus
from delve_hub.league.versions import GREEDY, Version
from delve_hub.resident import resident
from delve_server.arena import NewMatch, Step
from delve_server.dispatch import Dispatcher
from delve_server.matches import Player
from delve_server.refusals import OverLimitError
from delve_tournament.fixtures import Chunk, Played
from delve_tournament.venue.sitting import Sitting

MAX_VISITORS, MAX_SESSIONS = 200, 2
"""Connected, and playing at one time. The others wait their turn."""
SESSION_SECONDS = 15.0
"""How long a remote bot plays the same rivals, a few matches at a time. Those are lost if it drops."""
POLL_SECONDS, RECOVERY_SECONDS = 0.2, 5.0
_PROBLEMS: dict[int, str] = {
    Forfeit.TIMEOUT: "It gave no legal answer in time.",
    Forfeit.RESIGNED: "It resigned.",
}


class Visit:
    """One connection of one remote version."""

    def __init__(self, version: Version, player: Player) -> None:
        self.version, self.player = version, player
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
            self._visits[version.id] = Visit(version, earlier.player)
            return self._visits[version.id]
        if len(self._visits) >= MAX_VISITORS:
            raise OverLimitError(
                f"{MAX_VISITORS} remote bots are connected, which is the limit. Try again later."
            )
        visit = self._visits[version.id] = Visit(version, self._arena.enrol())
        visit.player.holds += 1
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
                        journal.alarm("remote_session_failed", reason=journal.reason_for(error))
                        await asyncio.sleep(RECOVERY_SECONDS)
        finally:
            self._leave_for_good(self._visits.pop(version))

    def _leave_for_good(self, visit: Visit) -> None:
        self.leave(visit)
        self._arena.release(visit.player)

    async def _session(self, version: int) -> None:
        league = self._league
        if not (chosen := await asyncio.to_thread(self._choose, version)):
            return
        ladder, pairings = chosen
        await asyncio.to_thread(lambda: ladder.configuration.kernel)
        self._arena.pool(ladder.configuration)
        members = [versions.by_id(league, member) for member in pairings.members]
        async with contextlib.AsyncExitStack() as stack:
            hosts = {}
            for member in (member for member in members if member.id != version):
                entry = await asyncio.to_thread(versions.entry_of, league, member)
                staying = resident(
                    entry, self._dispatcher, [ladder.configuration.id], league.rules.start_time
                )
                hosts[member.id] = await stack.enter_async_context(staying)
            players = [hosts[m.id].player if m.id in hosts else self._visits[version].player for m in members]
            until, is_clean = (
                time.monotonic() + SESSION_SECONDS,
                not any(host.problem for host in hosts.values()),
            )
            while is_clean and time.monotonic() < until and self._is_ready(version):
                played = by_version(await self._play(ladder, pairings, members, players), pairings.members)
                await asyncio.to_thread(results.add_matches, league, ladder, played)
                metrics.note_matches(ladder.name, played)
                is_clean = not any(
                    seat.forfeit for match in played for seat in match.seats if seat.bot in hosts
                )
            output = {member: await host.take_output() for member, host in hosts.items()}
        await asyncio.to_thread(logs.add_logs, league, output)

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

    async def _play(
        self, ladder: Ladder, pairings: Pairings, members: list[Version], players: list[Player]
    ) -> list[Played]:
        fixtures = fixtures_of(pairings)
        sitting = Sitting(Chunk(fixtures, {}), len(fixtures))

        def hear(step: Step) -> None:
            if ended := [match for match in step.ended if match in sitting.in_play]:
                sitting.record(ended)
                sitting.ended += ended
            if len(sitting.ended) == len(fixtures):
                sitting.finished.set()

        tables = [
            NewMatch(
                f.seed, tuple(members[bot].label for bot in f.bots), tuple(players[bot] for bot in f.bots)
            )
            for f in fixtures
        ]
        matches = self._arena.start(ladder.configuration, tables, self._league.rules.clock())
        sitting.in_play.update(zip(matches, fixtures, strict=True))
        self._arena.listeners.append(hear)
        try:
            await sitting.finished.wait()
        finally:
            self._arena.listeners.remove(hear)
            for match in matches:
                while not match.over and match.id in self._arena.matches and match.mover is not None:
                    self._arena.forfeit(match, match.mover, Forfeit.RESIGNED)  # This stops its clocks.
            self._arena.remove([match for match in matches if match.id in self._arena.matches])
        return [
            result._replace(
                seats=[seat._replace(problem=_PROBLEMS.get(seat.forfeit)) for seat in result.seats]
            )
            for result in await sitting.results()
        ]
