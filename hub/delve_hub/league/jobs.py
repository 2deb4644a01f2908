"""The jobs that a league gives its workers."""

from __future__ import annotations

import random
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from delve_games.registry import read_configuration
from delve_games.seeds import secret_seed
from delve_hub.league.pairing import Pairings
from delve_runner.matches.fixtures import Chunk, ChunkResult, Fixture, PlayedMatch
from delve_runner.matches.lineup import Lineup
from delve_runner.packaging.entries import Entry
from delve_server.clock import Clock
from delve_tournament.checkup import Checkup, check_entry
from delve_tournament.workers.worker import Worker

CHUNK_MATCHES = 64
"""A job gives its match runner about this many matches at a time, and checks its time between them."""


def chunk_of(pairings: Pairings) -> Chunk:
    """Returns the fixtures, each with a secret seed of its own. Bots are indexed as in `pairings.members`."""
    members, fixtures = pairings.members, []
    for repeat in range(pairings.repeats):
        for number, group in enumerate(pairings.groups):
            seating = tuple(map(members.index, random.sample(group, len(group))))
            for turn in range(len(group)):
                bots = seating[turn:] + seating[:turn]
                fixtures.append(Fixture((repeat, number, turn), secret_seed(), bots))
    return Chunk(fixtures, {}, is_played_out=True, skips_abandoned=True)


def by_version(played: Sequence[PlayedMatch], members: Sequence[int]) -> list[PlayedMatch]:
    """Returns the matches with each bot named by its version's id, in place of its index in `members`."""
    return [
        match._replace(seats=[seat._replace(bot=members[seat.bot]) for seat in match.seats])
        for match in played
    ]


def output_by_version(parts: Sequence[Mapping[int, str]], members: Sequence[int]) -> dict[int, str]:
    """Joins what each bot printed in several chunks, under its version's id."""
    return {version: "".join(part.get(bot, "") for part in parts) for bot, version in enumerate(members)}


@dataclass(frozen=True, eq=False)
class MatchesJob:
    """A job in which a few bots, started afresh, play some matches on one ladder."""

    ladder: str
    pairings: Pairings
    lineup: Lineup = field(repr=False)
    longest_seconds: float
    """The time after which it starts no more matches. Those in play are finished."""
    finals_job: int | None = None
    """The id under which the finals have stored it, if it belongs to them."""

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.lineup.entries]

    async def run(self, worker: Worker) -> ChunkResult:
        """Returns a result that names each bot by its version's id, and whose time includes the start-up."""
        from delve_runner.matches.runner import open_runner

        began, members, results = time.monotonic(), self.pairings.members, []
        async with open_runner(self.lineup, worker.environment) as runner:
            for chunk in self._chunks():
                results.append(await runner.play(chunk))
                if time.monotonic() - began > self.longest_seconds:
                    break
        printed = [*(result.output for result in results), await runner.take_output()]
        return ChunkResult(
            by_version([match for result in results for match in result.played], members),
            output_by_version(printed, members),
            time.monotonic() - began,
            sum(result.round_trips for result in results),
            tuple(mistake for result in results for mistake in result.mistakes),
            tuple({text for result in results for text in result.reported_mistakes}),
        )

    def _chunks(self) -> Iterator[Chunk]:
        groups, repeats = self.pairings
        size = max(CHUNK_MATCHES // sum(map(len, groups)), 1)
        return (chunk_of(Pairings(groups, min(size, repeats - done))) for done in range(0, repeats, size))


@dataclass(frozen=True, eq=False)
class TrialJob:
    """A job that builds an upload, and plays it against random on each of its ladders."""

    version: int
    entry: Entry = field(repr=False)
    configurations: tuple[dict[str, Any], ...]
    clock: Clock
    start_seconds: float

    async def run(self, worker: Worker) -> Checkup:
        configurations = list(map(read_configuration, self.configurations))
        checkup = await check_entry(
            self.entry,
            configurations,
            self.clock,
            self.start_seconds,
            skips_abandoned=True,  # A trial's seeds are fixed, so trying again would meet the same mistake.
            environment=worker.environment,
        )
        is_needed = checkup.passed and self.entry.manifest and self.entry.manifest.build
        return checkup if is_needed else replace(checkup, built=None)


LeagueJob = MatchesJob | TrialJob
