"""The Advisor service. It thinks in processes of its own, so that no search holds up a match."""

from __future__ import annotations

import asyncio
import contextlib
import math
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

from delve_arena.v1 import advisor_pb2 as pb
from delve_games.cores import usable_cores
from delve_hub import advice
from delve_server.admission import check_size
from delve_server.refusals import OverLimitError, UnavailableError
from delve_server.routing import Context

REQUESTS_PER_THINKER = 8
"""Past this, in hand or waiting, a request is refused."""
NICENESS = 10
"""The matches, and their bots, come first."""


class Thinkers:
    """A pool of processes. With nothing to warm them up, each starts when it is first needed."""

    def __init__(self, size: int, warm_up: Callable[[], None] | None = None) -> None:
        self._size, self._warm_up = size, warm_up
        self._pool = self._start()
        self._jobs: set[Future[bytes]] = set()

    def _start(self) -> ProcessPoolExecutor:
        # gRPC does not survive a fork.
        pool = ProcessPoolExecutor(self._size, multiprocessing.get_context("spawn"), initializer=_settle_in)
        if self._warm_up:
            for _ in range(self._size):
                pool.submit(self._warm_up)
        return pool

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    async def think(self, work: Callable[..., bytes], *arguments: object) -> bytes:
        self._jobs = {job for job in self._jobs if not job.done()}
        if len(self._jobs) >= (most := REQUESTS_PER_THINKER * self._size):
            raise OverLimitError(
                f"The Advisor has {most} requests in hand, which is the limit. Try again soon."
            )
        pool = self._pool
        try:
            self._jobs.add(job := pool.submit(work, *arguments))
            return await asyncio.wrap_future(job)
        except BrokenExecutor:
            if pool is self._pool:
                self._pool = self._start()
            raise UnavailableError(
                "The Advisor's process was lost, and has been replaced. Ask again."
            ) from None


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
        for thinker in multiprocessing.active_children():
            thinker.kill()

    async def advise(self, request: pb.AdviseRequest, context: Context) -> pb.AdviseResponse:
        check_size(request)
        remaining = context.time_remaining()
        deadline = math.inf if remaining is None else time.time() + remaining
        answer = await self.thinkers.think(advice.answer, request.SerializeToString(), deadline)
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
