"""The jobs of a tournament, each for a worker's match runner."""

from __future__ import annotations

from dataclasses import dataclass

from delve_runner.matches.fixtures import Chunk, ChunkResult
from delve_tournament.workers.worker import Worker


@dataclass(frozen=True)
class StartBots:
    """A job that starts bots before the first match, and fails if one does not join."""

    bots: list[int]

    async def run(self, worker: Worker) -> None:
        await worker.runner.start_bots(self.bots)


@dataclass(frozen=True)
class PlayChunk:
    """A job that plays a chunk."""

    chunk: Chunk

    async def run(self, worker: Worker) -> ChunkResult:
        return await worker.runner.play(self.chunk)


class StopBots:
    """A job that stops the bots, and returns the last of what each has printed."""

    async def run(self, worker: Worker) -> dict[int, str]:
        await worker.close()
        return await worker.runner.take_output()
