"""What a league sends to its Ray workers."""

from __future__ import annotations

import random
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from delve_bots.launch import Entry
from delve_games.registry import read_configuration
from delve_games.seeds import secret_seed
from delve_hub.league.pairing import Pairings
from delve_server.clock import Clock
from delve_tournament.checkup import Checkup, examine
from delve_tournament.fixtures import Chunk, ChunkResult, Fixture, Played
from delve_tournament.lineup import Lineup

SLICE_MATCHES = 64
LONGEST_SECONDS, LONGEST_FINAL_SECONDS = 30.0, 300.0
"""A heat's length is only guessed. Past this it starts no more slices, but no match in play is dropped."""


def fixtures_of(pairings: Pairings) -> list[Fixture]:
    """Each bot is its place in `pairings.members`. Every match has a secret seed of its own."""
    members, fixtures = pairings.members, []
    for repeat in range(pairings.repeats):
        for number, group in enumerate(pairings.groups):
            seating = tuple(map(members.index, random.sample(group, len(group))))
            for turn in range(len(group)):
                fixtures.append(
                    Fixture((repeat, number, turn), secret_seed(), seating[turn:] + seating[:turn])
                )
    return fixtures


def by_version(played: Sequence[Played], members: Sequence[int]) -> list[Played]:
    return [
        match._replace(seats=[seat._replace(bot=members[seat.bot]) for seat in match.seats])
        for match in played
    ]


@dataclass(frozen=True)
class Heat:
    """A few bots, started afresh, play some matches."""

    ladder: str
    pairings: Pairings
    lineup: Lineup = field(repr=False)
    final: int | None = None
    """Its row among the heats of the finals."""

    async def run(self, environment: Mapping[str, str] | None) -> ChunkResult:
        """The result names each bot by its version's id, and its seconds count the start-up too."""
        from delve_tournament.venue import Venue

        began, members, results = time.monotonic(), self.pairings.members, []
        async with Venue(self.lineup, environment) as venue:
            for part in self._slices():
                results.append(await venue.play(Chunk(fixtures_of(part), {}, is_played_out=True)))
                if time.monotonic() - began > (LONGEST_FINAL_SECONDS if self.final else LONGEST_SECONDS):
                    break
        printed = [*(result.output for result in results), await venue.last_output()]
        return ChunkResult(
            by_version([match for result in results for match in result.played], members),
            {version: "".join(part.get(bot, "") for part in printed) for bot, version in enumerate(members)},
            time.monotonic() - began,
            sum(result.round_trips for result in results),
        )

    def _slices(self) -> list[Pairings]:
        groups, repeats = self.pairings
        size = max(SLICE_MATCHES // sum(map(len, groups)), 1)
        return [Pairings(groups, min(size, repeats - done)) for done in range(0, repeats, size)]


@dataclass(frozen=True)
class Trial:
    """An upload is built, and plays on each of its ladders against random."""

    version: int
    entry: Entry = field(repr=False)
    tables: tuple[dict[str, Any], ...]
    clock: Clock
    start_seconds: float

    async def run(self, environment: Mapping[str, str] | None) -> Checkup:
        tables = list(map(read_configuration, self.tables))
        checkup = await examine(self.entry, tables, self.clock, self.start_seconds, environment=environment)
        is_needed = checkup.passed and self.entry.manifest and self.entry.manifest.build
        return checkup if is_needed else replace(checkup, built=None)
