"""The Advisor service. It thinks in processes of its own, so that no search holds up a match."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import itertools
import math
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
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

REQUESTS_PER_THINKER = 8
"""The most that one caller may have running or waiting, for each process."""
CALLERS = 8
"""All callers together may have this many times as much."""
NICENESS = 10
"""The matches, and their bots, come first."""


class _OwnProcesses(SpawnContext):
    """A multiprocessing context that lists the processes that it makes. gRPC does not survive a fork."""

    def __init__(self) -> None:
        self.made: list[SpawnProcess] = []

    def Process(self, *arguments: Any, **options: Any) -> SpawnProcess:  # type: ignore[override]  # noqa: N802
        self.made.append(process := SpawnProcess(*arguments, **options))
        return process


@dataclass(eq=False)
class _Job:
    caller: str
    is_hint: bool
    work: Callable[[], bytes]
    result: asyncio.Future[bytes]


class Thinkers:
    """A pool of processes that callers share in turn. Hints go first, and have a spare process.

    A process that is not warmed up starts when it is first needed.
    """

    def __init__(self, size: int, warm_up: Callable[[], None] | None = None) -> None:
        self._size, self._warm_up = size, warm_up
        self._waiting: list[_Job] = []
        self._running: list[_Job] = []
        self._last_turn: dict[str, int] = {}
        """For each caller that has jobs here, when the latest of them started, as a count of starts."""
        self._turns = itertools.count()
        self._is_closed = False
        self._start()

    def _start(self) -> None:
        self._processes = _OwnProcesses()
        self._pool = ProcessPoolExecutor(self._size + 1, self._processes, initializer=_settle_in)
        if self._warm_up:
            for _ in range(self._size):
                self._pool.submit(self._warm_up)

    def close(self) -> None:
        self._is_closed = True
        self._pool.shutdown(wait=False, cancel_futures=True)
        for process in self._processes.made:
            if process.pid:
                process.kill()

    async def think(
        self, work: Callable[..., bytes], *arguments: object, caller: str, is_hint: bool = False
    ) -> bytes:
        """Returns `work(*arguments)`, from another process."""
        alike = [job for job in (*self._running, *self._waiting) if job.is_hint == is_hint]
        if sum(job.caller == caller for job in alike) >= (most := REQUESTS_PER_THINKER * self._size):
            raise OverLimitError(f"The Advisor has {most} requests of yours, the limit. Wait for an answer.")
        if len(alike) >= CALLERS * most:
            raise OverLimitError(f"The Advisor has {CALLERS * most} requests, the limit. Try again soon.")
        job = _Job(
            caller, is_hint, functools.partial(work, *arguments), asyncio.get_running_loop().create_future()
        )
        self._waiting.append(job)
        try:
            self._start_jobs()
            return await job.result
        finally:
            if job in self._waiting:
                self._waiting.remove(job)

    def _start_jobs(self) -> None:
        present = {job.caller for job in (*self._running, *self._waiting)}
        self._last_turn = {caller: turn for caller, turn in self._last_turn.items() if caller in present}
        while self._waiting and not self._is_closed:
            job = min(self._waiting, key=lambda job: (not job.is_hint, self._last_turn.get(job.caller, -1)))
            others = sum(not running.is_hint for running in self._running)
            if len(self._running) > self._size or (others == self._size and not job.is_hint):
                return
            self._waiting.remove(job)
            self._running.append(job)
            self._last_turn[job.caller] = next(self._turns)
            try:
                work = self._pool.submit(job.work)
            except BrokenExecutor:  # A process was lost since the last job started.
                self._start()
                work = self._pool.submit(job.work)
            asyncio.wrap_future(work).add_done_callback(functools.partial(self._finish, job))

    def _finish(self, job: _Job, work: asyncio.Future[bytes]) -> None:
        """A job keeps its process until here, even if its caller has gone."""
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
    def __init__(self, thinkers: int | None = None) -> None:
        """By default, one core is left to the Arena, and at most four are used."""
        size = thinkers or min(max(usable_cores() - 1, 1), 4)
        self.thinkers = Thinkers(size, advice.warm_up)
        self.analysts = Thinkers(math.ceil(size / 2))
        """For whole matches, which would keep a move waiting for many seconds."""

    def close(self) -> None:
        self.thinkers.close()
        self.analysts.close()

    async def advise(self, request: pb.AdviseRequest, context: Context) -> pb.AdviseResponse:
        check_size(request)
        remaining = context.time_remaining()
        deadline = math.inf if remaining is None else time.time() + remaining
        answer = await self.thinkers.think(
            advice.answer, request.SerializeToString(), deadline, caller=caller_of(context)
        )
        return pb.AdviseResponse.FromString(answer)


def _settle_in() -> None:
    """A thinker ends with the server, even one that is killed, and leaves Ctrl-C to it."""

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with contextlib.suppress(OSError):
        os.nice(NICENESS)
    threading.Thread(target=follow_parent, daemon=True).start()
