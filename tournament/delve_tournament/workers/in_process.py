"""A worker in a thread of this process, which needs no Ray."""

from __future__ import annotations

import asyncio
import contextlib
from concurrent.futures import Future

from delve_games.background import in_event_loop
from delve_runner.matches.lineup import Lineup
from delve_tournament.workers.worker import Job, R_co, Worker, WorkerHandle


class ThreadHandle(WorkerHandle):
    """A handle on a worker that has an event loop in a thread of its own."""

    def __init__(self) -> None:
        self._worker = Worker()
        self._loop: Future[asyncio.AbstractEventLoop] = Future()
        self._thread = contextlib.ExitStack()
        self._thread.enter_context(in_event_loop(self._serve()))

    async def _serve(self) -> None:
        """Keeps the loop running until it is cancelled. Then it ends the worker's calls, and its bots."""
        self._loop.set_result(asyncio.get_running_loop())
        try:
            await asyncio.Future()
        finally:
            await self._worker.halt()
            await self._worker.close()

    def open(self, lineup: Lineup | None) -> Future[None]:
        return asyncio.run_coroutine_threadsafe(self._worker.open(lineup, None), self._loop.result())

    def run(self, job: Job[R_co]) -> Future[R_co]:
        return asyncio.run_coroutine_threadsafe(self._worker.run(job), self._loop.result())

    def halt(self) -> None:
        asyncio.run_coroutine_threadsafe(self._worker.halt(), self._loop.result())

    def kill(self) -> None:
        self._thread.close()
