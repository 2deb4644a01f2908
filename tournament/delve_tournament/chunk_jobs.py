"""The jobs of a tournament, each for a worker's match runner."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from delve_games.results import Forfeit
from delve_runner.matches.fixtures import Chunk
from delve_tournament.runs.blocks import Block, encode
from delve_tournament.schedule import Keys, Schedule
from delve_tournament.workers.worker import Worker


class EncodedChunk(NamedTuple):
    """A `ChunkResult` whose matches are ready to be stored."""

    blocks: list[Block]
    output: dict[int, str]
    seconds: float
    round_trips: int

    @property
    def matches(self) -> int:
        return sum(block.matches for block in self.blocks)


@dataclass(frozen=True)
class StartBots:
    """A job that starts bots before the first match, and fails if one does not join."""

    bots: list[int]

    async def run(self, worker: Worker) -> None:
        await worker.runner.start_bots(self.bots)


@dataclass(frozen=True, eq=False)
class PlayChunk:
    """A job that plays a chunk. It makes the fixtures and encodes the results, to spare the driver."""

    schedule: Schedule
    keys: Keys
    """In schedule order."""
    withdrawn: Mapping[int, Forfeit]
    luck_bots: frozenset[int]
    """Luck is measured in each match that has at least two of these."""

    async def run(self, worker: Worker) -> EncodedChunk:
        fixtures = [self.schedule.fixture(tuple(key)) for key in self.keys.tolist()]
        without_luck = {f.key for f in fixtures if len(self.luck_bots.intersection(f.bots)) < 2}
        result = await worker.runner.play(Chunk(fixtures, self.withdrawn, without_luck=without_luck))
        return EncodedChunk(encode(result.played), result.output, result.seconds, result.round_trips)


class StopBots:
    """A job that stops the bots, and returns the last of what each has printed."""

    async def run(self, worker: Worker) -> dict[int, str]:
        await worker.close()
        return await worker.runner.take_output()
