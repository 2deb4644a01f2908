"""One chunk, as it is played: which matches to start next, and what came of those that ended."""

from __future__ import annotations

import asyncio
import time
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from delve_bots.launch.process import with_log
from delve_games.results import Forfeit, rank_seats
from delve_server.matches import Match
from delve_tournament.fixtures import Chunk, Fixture, Key, Played, SeatResult, pack_actions
from delve_tournament.venue.stable import Epitaph

SLOW_SECONDS = 3.0
SLOW_FAULTS = 3
"""A chunk that has had this long and this many faults is cut short, so that the driver can withdraw a bot."""
ALWAYS_FINISHED = 2
"""But its first matches are played out, since withdrawals are judged in schedule order."""
_COLUMNS = ("points", "forfeit", "left_at", "moves", "thought", "longest")


class Fault(NamedTuple):
    problem: str
    epitaph: asyncio.Task[Epitaph] | None

    async def told(self) -> str:
        if self.epitaph is None:
            return self.problem
        how_it_ended, last_words = await self.epitaph
        return with_log(f"{self.problem} It {how_it_ended}.", last_words)


class Sitting:
    def __init__(self, chunk: Chunk, batch: int) -> None:
        self.withdrawn = chunk.withdrawn
        self.waiting = deque(chunk.fixtures)
        self.in_play: dict[Match, Fixture] = {}
        self.ended: list[Match] = []
        self.finished = asyncio.Event()
        self._batch, self._is_played_out = batch, chunk.is_played_out
        self._first = {fixture.key for fixture in chunk.fixtures[:ALWAYS_FINISHED]}
        self._played: dict[Key, Played] = {}
        self._faults: dict[tuple[Key, int], Fault] = {}
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def is_worth_tending(self) -> bool:
        """Starting and recording matches costs much the same for one as for many, so they are let gather."""
        return 8 * len(self.ended) >= len(self.in_play)

    def next_fixtures(self) -> list[Fixture]:
        return [
            self.waiting.popleft() for _ in range(min(self._batch - len(self.in_play), len(self.waiting)))
        ]

    def absent(self, fixture: Fixture) -> Mapping[int, Forfeit] | None:
        if not self.withdrawn:
            return None
        return {seat: self.withdrawn[bot] for seat, bot in enumerate(fixture.bots) if bot in self.withdrawn}

    def note_fault(self, match: Match, seat: int, fault: Fault) -> None:
        self._faults[self.in_play[match].key, seat] = fault

    @property
    def is_crawling(self) -> bool:
        return not self._is_played_out and len(self._faults) >= SLOW_FAULTS and self.seconds >= SLOW_SECONDS

    def abandon(self) -> list[Match]:
        """Starts no more matches, and returns those in play that are to be handed back."""
        self.waiting.clear()
        kept = self._first | {key for key, _ in self._faults}
        return [
            match for match, fixture in self.in_play.items() if fixture.key not in kept and not match.over
        ]

    def record(self, matches: Sequence[Match]) -> None:
        """Notes the results of matches that have ended."""
        pool, places = matches[0].pool, [match.place for match in matches]
        seats = pool.slots(places)["seats"][:, : pool.configuration.seats]
        columns = [rank_seats(seats["payoff"], seats["forfeit"]), *(seats[name] for name in _COLUMNS)]
        for match, actions, *rows in zip(
            matches, pool.all_actions(places), *(column.tolist() for column in columns), strict=True
        ):
            fixture = self.in_play[match]
            results = list(map(SeatResult, fixture.bots, *rows))
            for seat in self.absent(fixture) or ():
                results[seat] = results[seat]._replace(withdrawn=True)
            self._played[fixture.key] = Played(
                fixture.key, fixture.seed, results, len(actions), pack_actions(actions)
            )

    async def results(self) -> list[Played]:
        for (key, seat), fault in self._faults.items():
            if key in self._played:
                seats = self._played[key].seats
                seats[seat] = seats[seat]._replace(problem=await fault.told())
        return list(self._played.values())
