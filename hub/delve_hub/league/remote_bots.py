"""Remote bots' matches. They run on the hub's own Arena, against hosted bots that are started beside it."""

from __future__ import annotations

import asyncio
import random
import time

from delve_arena.v1 import league_pb2 as pb
from delve_games.results import Forfeit
from delve_hub import metrics, server_log
from delve_hub.league import logs, results
from delve_hub.league.folder import Ladder, League
from delve_hub.league.job_choice import lineup_of
from delve_hub.league.jobs import by_version, chunk_of, output_by_version
from delve_hub.league.pairing import Pairings, choose_rivals, contenders
from delve_hub.league.sandbox_status import SandboxStatus
from delve_hub.league.versions import GREEDY
from delve_runner.matches.fixtures import PlayedMatch
from delve_runner.matches.runner import open_runner
from delve_server.dispatch import Dispatcher
from delve_server.matches import Lease
from delve_server.refusals import OverLimitError

MAX_CONNECTED, MAX_SESSIONS = 200, 2
"""How many remote bots may be connected, and how many play at once while the others wait."""
SESSION_SECONDS = 15.0
"""How long a remote bot plays the same rivals, a few matches at a time. It loses those if it disconnects."""
POLL_SECONDS, RECOVERY_SECONDS = 0.2, 5.0


class Connection:
    """One connection of one remote version."""

    def __init__(self, lease: Lease) -> None:
        self.lease, self.player = lease, lease.player
        self.ended = asyncio.Event()


class RemoteBots:
    """The connected remote bots, each with a task that plays its matches in sessions."""

    def __init__(self, league: League, dispatcher: Dispatcher, sandbox: SandboxStatus) -> None:
        self._league, self._sandbox = league, sandbox
        self._dispatcher, self._arena = dispatcher, dispatcher.arena
        self._connections: dict[int, Connection] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._session_slots = asyncio.Semaphore(MAX_SESSIONS)
        self._rng = random.Random()

    def connect(self, version: int) -> Connection:
        """Adds a connection. It replaces any earlier one of the version, and takes over its matches."""
        if earlier := self._connections.get(version):
            self.disconnect(earlier)
            lease = earlier.lease
        elif len(self._connections) >= MAX_CONNECTED:
            raise OverLimitError(f"{MAX_CONNECTED} remote bots are connected, the limit. Try again later.")
        else:
            lease = self._arena.lease(self._arena.enrol())
            self._tasks.add(task := asyncio.create_task(self._play_while_connected(version)))
            task.add_done_callback(self._tasks.discard)
        connection = self._connections[version] = Connection(lease)
        return connection

    def disconnect(self, connection: Connection) -> None:
        """Ends a connection. Its matches and their clocks go on, or a bot could avoid a loss by leaving."""
        if not connection.ended.is_set():
            connection.ended.set()
            self._arena.change_token(connection.player)
            self._dispatcher.disconnect(connection.player)

    async def close(self) -> None:
        """Stops every session. The matches in play count for nobody."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _is_ready(self, version: int) -> bool:
        connection = self._connections[version]
        return self._dispatcher.has_joined(connection.player) and self._league.season == pb.SEASON_OPEN

    async def _play_while_connected(self, version: int) -> None:
        try:
            while not self._connections[version].ended.is_set():
                await asyncio.sleep(POLL_SECONDS)
                async with self._session_slots:
                    try:
                        if self._is_ready(version):
                            await self._play_session(version)
                    except Exception as error:
                        server_log.warning("remote_session_failed", reason=server_log.reason_for(error))
                        await asyncio.sleep(RECOVERY_SECONDS)
        finally:
            self.disconnect(connection := self._connections.pop(version))
            connection.lease.release()

    async def _play_session(self, version: int) -> None:
        """Plays a remote bot against one choice of hosted rivals, until time is up or a rival has a fault."""
        if not (chosen := await asyncio.to_thread(self._choose, version)):
            return
        ladder, pairings = chosen
        members, output = pairings.members, list[dict[int, str]]()
        lineup = await asyncio.to_thread(lineup_of, self._league, ladder, members)
        remote = {members.index(version): self._connections[version].player}
        async with open_runner(lineup, dispatcher=self._dispatcher, remote=remote) as runner:
            try:
                await runner.start_bots(bot for bot in range(len(members)) if bot not in remote)
                until = time.monotonic() + SESSION_SECONDS
                while time.monotonic() < until and self._is_ready(version):
                    result = await runner.play(chunk_of(pairings))
                    output.append(result.output)
                    played = by_version(result.played, members)
                    rated = [match for match in played if not _rival_timed_out(match, version)]
                    await asyncio.to_thread(results.add_matches, self._league, ladder, rated)
                    metrics.note_matches(ladder.name, rated)
                    if any(seat.forfeit and seat.bot != version for match in played for seat in match.seats):
                        break
            finally:
                output.append(await runner.take_output())
                await asyncio.to_thread(logs.add_logs, self._league, output_by_version(output, members))

    def _choose(self, version: int) -> tuple[Ladder, Pairings] | None:
        """Returns the ladder on which the bot most needs matches, and its rivals there."""
        fields = [(ladder, contenders(self._league, ladder)) for ladder in self._league.ladders]
        choices = [(c, field, ladder) for ladder, field in fields for c in field if c.version == version]
        if not choices:
            return None
        own, field, ladder = max(choices, key=lambda choice: choice[0].urgency)
        if self._sandbox.problem:
            field = [contender for contender in field if contender.version == GREEDY]
        seats = ladder.configuration.seats
        group = tuple(member.version for member in choose_rivals(own, field, seats, seats, self._rng))
        return ladder, Pairings([group], max(4 // seats, 1))


def _rival_timed_out(match: PlayedMatch, version: int) -> bool:
    """Such a rival shares a core with other bots that think at the same time, so it may be blameless."""
    return any(seat.forfeit == Forfeit.TIMEOUT and seat.bot != version for seat in match.seats)
