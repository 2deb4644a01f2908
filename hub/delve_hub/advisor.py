"""The Advisor service. It searches in processes of its own, so that no search holds up a match."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import gc
import itertools
import math
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, wait
from dataclasses import dataclass
from multiprocessing.context import SpawnContext, SpawnProcess
from typing import Any

from delve_arena.v1 import advisor_pb2 as pb
from delve_games.cores import usable_cores
from delve_hub import advice
from delve_hub.callers import caller_of
from delve_server.admission import check_size
from delve_server.refusals import OverLimitError, UnavailableError
from delve_server.routing import Context

REQUESTS_PER_WORKER = 8
"""The most that one caller may have running or waiting, for each process."""
CALLERS = 8
"""All callers together may have this many times as much."""
NICENESS = 10
"""The workers run at low priority, so that the matches and their bots come first."""


class _ListingContext(SpawnContext):
    """A multiprocessing context that lists the processes that it spawns. (gRPC does not survive a fork.)"""

    def __init__(self) -> None:
        self.made: list[SpawnProcess] = []

    def Process(self, *arguments: Any, **options: Any) -> SpawnProcess:  # type: ignore[override]  # noqa: N802
        self.made.append(process := SpawnProcess(*arguments, **options))
        return process


@dataclass(eq=False)
class _Job:
    """A request that waits for a worker, or is running in one."""

    caller: str
    is_hint: bool
    work: Callable[[], bytes]
    result: asyncio.Future[bytes]


class SearchWorkers:
    """Worker processes that callers share in turn. Hints go first, and have a spare process.

    With `warm_up`, they start at once, and each calls it before it takes a job. The spare one starts when a
    job that is no hint takes the last of the others. Without, each starts when it is first needed.
    """

    def __init__(self, size: int, warm_up: Callable[[], None] | None = None) -> None:
        self._size, self._warm_up = size, warm_up
        self._waiting: list[_Job] = []
        self._running: list[_Job] = []
        self._last_start: dict[str, int] = {}
        """For each caller that has jobs here, when the latest of them started, as a count of starts."""
        self._starts = itertools.count()
        self._is_closed = False
        self._start()

    def _start(self) -> None:
        self._processes = _ListingContext()
        self._executor = ProcessPoolExecutor(
            self._size + 1, self._processes, initializer=_prepare_worker, initargs=(self._warm_up,)
        )
        self._first_jobs = [
            self._executor.submit(os.getpid) for _ in range(self._size if self._warm_up else 0)
        ]
        """Jobs that do nothing. The executor starts a process for each."""

    async def wait_until_warm(self, seconds: float) -> None:
        """Returns when a process is ready for a job, or after `seconds`."""
        await asyncio.to_thread(wait, self._first_jobs[:1], seconds)

    def close(self) -> None:
        self._is_closed = True
        for process in self._processes.made:
            if process.pid:
                process.kill()
        self._executor.shutdown()  # It waits, since Python's exit races with an executor that is closing.

    async def run(
        self, work: Callable[..., bytes], *arguments: object, caller: str, is_hint: bool = False
    ) -> bytes:
        """Returns `work(*arguments)`, from another process."""
        same_kind = [job for job in (*self._running, *self._waiting) if job.is_hint == is_hint]
        if sum(job.caller == caller for job in same_kind) >= (most := REQUESTS_PER_WORKER * self._size):
            raise OverLimitError(f"The Advisor has {most} requests of yours, the limit. Wait for an answer.")
        if len(same_kind) >= CALLERS * most:
            raise OverLimitError(f"The Advisor has {CALLERS * most} requests, the limit. Try again soon.")
        job = _Job(caller, is_hint, functools.partial(work, *arguments), asyncio.Future())
        self._waiting.append(job)
        try:
            self._start_jobs()
            return await job.result
        finally:
            if job in self._waiting:
                self._waiting.remove(job)

    def _start_jobs(self) -> None:
        present = {job.caller for job in (*self._running, *self._waiting)}
        self._last_start = {caller: start for caller, start in self._last_start.items() if caller in present}
        while self._waiting and not self._is_closed:
            job = min(self._waiting, key=lambda job: (not job.is_hint, self._last_start.get(job.caller, -1)))
            others = sum(not running.is_hint for running in self._running)
            if len(self._running) > self._size or (others == self._size and not job.is_hint):
                return
            self._waiting.remove(job)
            self._running.append(job)
            self._last_start[job.caller] = next(self._starts)
            try:
                work = self._executor.submit(job.work)
            except BrokenExecutor:  # A process was lost since the last job started.
                self._start()
                work = self._executor.submit(job.work)
            asyncio.wrap_future(work).add_done_callback(functools.partial(self._finish, job))
            is_last = not job.is_hint and others + 1 == self._size
            if is_last and self._warm_up and len(self._processes.made) <= self._size:
                with contextlib.suppress(BrokenExecutor):
                    self._executor.submit(os.getpid)

    def _finish(self, job: _Job, work: asyncio.Future[bytes]) -> None:
        """Passes on a job's result and frees its worker, which stays busy even if the caller has gone."""
        self._running.remove(job)
        error = BrokenExecutor() if work.cancelled() else work.exception()
        if isinstance(error, BrokenExecutor):
            error = UnavailableError("The Advisor's process was lost. Ask again.")
        if not job.result.done():
            if error:
                job.result.set_exception(error)
            else:
                job.result.set_result(work.result())
        self._start_jobs()


class AdvisorService:
    """The Advisor's one RPC, and the search workers that it shares with the Lobby."""

    def __init__(self, workers: int | None = None, *, loads_games: bool = True) -> None:
        """By default, one core is left to the Arena, and at most four are used.

        Unless it `loads_games`, the first request for Fortune or Uncharted waits for that game to load.
        """
        size = workers or min(max(usable_cores() - 1, 1), 4)
        self.move_workers = SearchWorkers(size, advice.warm_up if loads_games else advice.warm_up_search)
        self.analysis_workers = SearchWorkers(math.ceil(size / 2))
        """For whole matches, which would keep a move waiting for many seconds."""

    def close(self) -> None:
        self.move_workers.close()
        self.analysis_workers.close()

    async def advise(self, request: pb.AdviseRequest, context: Context) -> pb.AdviseResponse:
        check_size(request)
        remaining = context.time_remaining()
        deadline = math.inf if remaining is None else time.time() + remaining
        answer = await self.move_workers.run(
            advice.answer, request.SerializeToString(), deadline, caller=caller_of(context)
        )
        return pb.AdviseResponse.FromString(answer)


def _prepare_worker(warm_up: Callable[[], None] | None) -> None:
    """Makes a worker exit with the server, even if that is killed, and leave Ctrl-C to the server."""

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with contextlib.suppress(OSError):
        os.nice(NICENESS)
    threading.Thread(target=exit_with_parent, daemon=True).start()
    if warm_up:
        warm_up()
    gc.freeze()  # Else each full collection walks all of Numba, in the middle of a request.
