"""One chunk as it is played: the matches that are waiting, in play and finished."""

from __future__ import annotations

import asyncio
import time
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from delve_games.errors import GameError
from delve_games.results import Forfeit
from delve_runner.matches.fixtures import (
    Chunk,
    Fixture,
    Key,
    PlayedMatch,
    SeatResult,
    pack_actions,
    pack_notes,
)
from delve_runner.processes.process import with_log
from delve_runner.processes.supervised import ExitReport
from delve_server.arena import Update
from delve_server.matches import Match, Player

SLOW_SECONDS = 3.0
SLOW_FAULTS = 3
"""A chunk that has had this long and this many faults is cut short, so that the driver can withdraw a bot."""
ALWAYS_FINISHED = 2
"""This many of a chunk's first matches are played out even so, since withdrawals go by schedule order."""
_USUAL_PROBLEMS: dict[int, str] = {
    Forfeit.TIMEOUT: "It gave no legal answer in time.",
    Forfeit.RESIGNED: "It resigned.",
}
"""For the forfeits that open play does not explain."""


class SeatedFixture(NamedTuple):
    """A fixture, with the player that takes each seat."""

    fixture: Fixture
    players: tuple[Player, ...]
    highest_instance: int


class _Problem(NamedTuple):
    text: str
    exit_report: asyncio.Task[ExitReport] | None

    async def with_exit_report(self) -> str:
        if self.exit_report is None:
            return self.text
        report = await self.exit_report
        return with_log(f"{self.text} It {report.description}.", report.log_tail)


class ChunkState:
    """The match runner's record of the chunk that it is playing."""

    def __init__(self, chunk: Chunk, seated: Sequence[SeatedFixture]) -> None:
        first, rest = seated[:ALWAYS_FINISHED], seated[ALWAYS_FINISHED:]
        # Matches of the same processes are played together, which keeps their batches large.
        self.waiting = deque([*first, *sorted(rest, key=lambda each: each.highest_instance)])
        self.in_play: dict[Match, Fixture] = {}
        self.mistakes: list[GameError] = []
        """Those of the game, each of which has cost a match."""
        self._chunk = chunk
        self._ended: list[Match] = []
        self._played: dict[Key, PlayedMatch] = {}
        self._problems: dict[tuple[Key, int], _Problem] = {}
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def withdrawn_seats(self, fixture: Fixture) -> Mapping[int, Forfeit] | None:
        """Returns the seats whose bots are withdrawn, each with the fault to record."""
        if not (withdrawn := self._chunk.withdrawn):
            return None
        return {seat: withdrawn[bot] for seat, bot in enumerate(fixture.bots) if bot in withdrawn}

    def note_update(self, update: Update) -> None:
        self._ended += update.ended

    def have_enough_ended(self) -> bool:
        """Recording and starting many matches costs little more than one, so an eighth must end first."""
        return 8 * len(self._ended) >= len(self.in_play) or bool(self._ended and self._ended[0].pool.failures)

    def note_fault(
        self, match: Match, seat: int, problem: str, exit_report: asyncio.Task[ExitReport] | None = None
    ) -> None:
        self._problems[self.in_play[match].key, seat] = _Problem(problem, exit_report)

    @property
    def is_slowed_by_faults(self) -> bool:
        has_many = len(self._problems) >= SLOW_FAULTS
        return not self._chunk.is_played_out and has_many and self.seconds >= SLOW_SECONDS

    def cut_short(self) -> list[Match]:
        """Drops the waiting matches, and returns those in play that need not be finished."""
        first = {fixture.key for fixture in self._chunk.fixtures[:ALWAYS_FINISHED]}
        kept = first | {key for key, _ in self._problems}
        self.waiting = deque(each for each in self.waiting if each.fixture.key in kept)
        return [match for match, fixture in self.in_play.items() if fixture.key not in kept]

    def record_ended(self) -> list[Match]:
        """Records the results of the matches that have ended since the last call, and returns them.

        Raises:
            GameError: if one was abandoned, unless the chunk skips those.
        """
        ended, self._ended = [match for match in self._ended if match in self.in_play], []
        if not ended:
            return []
        pool, matches = ended[0].pool, ended
        if pool.failures:
            self.mistakes += [match.failure for match in ended if match.failure]
            matches = [match for match in ended if not match.failure]
        if self.mistakes and not self._chunk.skips_abandoned:
            raise self.mistakes[0]
        places = [match.place for match in matches]
        seats = pool.results(places)
        has_forfeits = bool(self._chunk.withdrawn) or any(map(any, seats.forfeits))
        for match, actions, *columns in zip(matches, pool.actions(places), *seats, strict=True):
            fixture = self.in_play[match]
            results = list(map(SeatResult, fixture.bots, *columns))
            if has_forfeits:
                results = list(map(self._explained, results))
            notes = pack_notes(match.notes.by_decision) if match.notes else None
            self._played[fixture.key] = PlayedMatch(
                fixture.key, fixture.seed, results, len(actions), pack_actions(actions), notes
            )
        return ended

    def _explained(self, result: SeatResult) -> SeatResult:
        """Adds the reason for a seat's forfeit, if it has one."""
        if result.bot in self._chunk.withdrawn:
            return result._replace(withdrawn=True)
        return result._replace(problem=_USUAL_PROBLEMS.get(result.forfeit))

    async def results(self) -> list[PlayedMatch]:
        """Returns the finished matches, once the exit reports of their faults are ready."""
        for (key, seat), problem in self._problems.items():
            if key in self._played:
                seats = self._played[key].seats
                seats[seat] = seats[seat]._replace(problem=await problem.with_exit_report())
        return list(self._played.values())
