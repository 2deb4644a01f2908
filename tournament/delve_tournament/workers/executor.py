"""Hands jobs to workers, and replaces the workers that are lost."""

from __future__ import annotations

import concurrent.futures
import contextlib
import socket
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from delve_games.errors import DelveError
from delve_runner.matches.lineup import Lineup
from delve_tournament.workers.worker import Job, WorkerHandle, WorkerLostError

POLL_SECONDS = 0.2
PLACEMENT_SECONDS = 20
"""Work starts without any worker for which a busy cluster has found no CPU by then."""
STOP_SECONDS = 3
LOSSES_PER_WORKER = 5
"""After this many losses for each worker, with no job finished between them, the executor gives up."""

R = TypeVar("R")


class Machine(NamedTuple):
    """A machine that an executor knows, with the number of workers that have opened there."""

    host: str
    workers: int
    problem: str | None = None
    """Why it is given no jobs."""


@dataclass(eq=False)
class _Slot:
    """A worker, and what the executor is waiting for from it."""

    handle: WorkerHandle
    call: Future[Any] | None
    """The call that opens the worker or runs its job. None if the worker is idle."""
    result: Future[Any] | None = None
    """The future that was returned for its job."""

    @property
    def is_opening(self) -> bool:
        return self.call is not None and self.result is None


class Executor:
    """Runs jobs on a fixed number of workers, which are numbered from 0. Use it from one thread.

    Its state and the futures that it returns change only during `wait`. See `open_executor`.
    """

    def __init__(
        self,
        start_worker: Callable[[], WorkerHandle],
        size: int,
        lineup: Lineup | None,
        say: Callable[[str], object],
    ) -> None:
        self._start_worker, self._lineup, self._say = start_worker, lineup, say
        self._slots = [self._open(start_worker()) for _ in range(size)]
        self._started = time.monotonic()
        self._losses = 0
        self._said: set[str] = set()

    def _open(self, handle: WorkerHandle) -> _Slot:
        return _Slot(handle, handle.open(self._lineup))

    def __len__(self) -> int:
        return len(self._slots)

    @property
    def idle(self) -> list[int]:
        """The workers that can take a job."""
        return [worker for worker, slot in enumerate(self._slots) if slot.call is None]

    @property
    def is_ready(self) -> bool:
        """Whether every worker has opened, apart from any that a busy cluster has not placed in time."""
        is_late = time.monotonic() - self._started > PLACEMENT_SECONDS
        opening = [slot for slot in self._slots if slot.is_opening and (slot.handle.is_placed or not is_late)]
        return bool(self.idle) and not opening

    @property
    def machines(self) -> list[Machine]:
        opened = Counter(slot.handle.host for slot in self._slots if not slot.is_opening)
        return [Machine(host or socket.gethostname(), workers) for host, workers in opened.items()]

    def host(self, worker: int) -> str:
        return self._slots[worker].handle.host

    def submit(self, job: Job[R], worker: int | None = None) -> Future[R]:
        """Gives a job to an idle worker. The future raises the job's DelveError, or WorkerLostError."""
        slot = self._slots[self.idle[0] if worker is None else worker]
        slot.call, slot.result = slot.handle.run(job), Future()
        return slot.result

    def wait(self, seconds: float = POLL_SECONDS) -> None:
        """Waits up to this long for a worker to open or a job to end.

        Raises:
            DelveError: if a worker cannot open, or workers keep being lost.
        """
        if calls := [slot.call for slot in self._slots if slot.call]:
            concurrent.futures.wait(calls, seconds, FIRST_COMPLETED)
        else:
            time.sleep(seconds)
        for worker, slot in enumerate(self._slots):
            for notice in slot.handle.poll():
                if notice not in self._said:
                    self._said.add(notice)
                    self._say(notice)
            if slot.call and slot.call.done():
                self._finish(worker, slot.call)

    def _finish(self, worker: int, call: Future[Any]) -> None:
        slot, error = self._slots[worker], call.exception()
        result, slot.call, slot.result = slot.result, None, None
        if isinstance(error, DelveError) and not isinstance(error, WorkerLostError) and slot.handle.host:
            error = DelveError(f"On {slot.handle.host}: {error}")
        if error:
            self._note_failure(worker, error, was_opening=result is None)
        if result and error:
            result.set_exception(error)
        elif result:
            self._losses = 0
            result.set_result(call.result())

    def _note_failure(self, worker: int, error: BaseException, *, was_opening: bool) -> None:
        if isinstance(error, WorkerLostError):
            self._replace(worker, error)
        elif was_opening:
            raise error

    def _replace(self, worker: int, error: WorkerLostError) -> None:
        self._slots[worker].handle.kill()
        self._losses += 1
        if self._losses >= LOSSES_PER_WORKER * len(self):
            raise DelveError(f"Workers keep being lost, so the run stops. The last said: {error}")
        self._say("A worker was lost. Another will take its place, and its work will be done again.")
        self._slots[worker] = self._open(self._start_worker())

    def map(self, jobs: Sequence[Job[R]]) -> list[R]:
        """Runs all the jobs, and returns their results in order. A job whose worker is lost is run again."""
        waiting, running, results = deque(range(len(jobs))), dict[Future[R], int](), dict[int, R]()
        while waiting or running:
            while waiting and self.idle:
                running[self.submit(jobs[waiting[0]])] = waiting[0]
                waiting.popleft()
            self.wait()
            for future in [future for future in running if future.done()]:
                index = running.pop(future)
                try:
                    results[index] = future.result()
                except WorkerLostError:
                    waiting.appendleft(index)
        return [results[index] for index in range(len(jobs))]

    def halt(self) -> None:
        """Halts every match runner, and waits a few seconds for the jobs to end."""
        for slot in self._slots:
            if slot.result:
                slot.handle.halt()
        self.drain([slot.result for slot in self._slots if slot.result])

    def drain(self, futures: Sequence[Future[Any]]) -> None:
        """Waits a few seconds at most for these jobs to end."""
        deadline = time.monotonic() + STOP_SECONDS
        while not all(future.done() for future in futures) and time.monotonic() < deadline:
            self.wait()

    def close(self) -> None:
        """Ends every worker, and so every bot that it has started."""
        for slot in self._slots:
            slot.handle.kill()


@contextlib.contextmanager
def open_executor(
    workers: int | None,
    *,
    ray_address: str | None = None,
    lineup: Lineup | None = None,
    most_jobs: int | None = None,
    say: Callable[[str], object] = lambda notice: None,
    is_cancelled: Callable[[], bool] = lambda: False,
    isolated: bool = False,
) -> Iterator[Executor]:
    """Yields an executor whose workers are still opening.

    Args:
        workers: How many. None is one for each of Ray's CPUs, as far as memory and `most_jobs` allow.
        ray_address: A cluster to join. Without it, Ray is started here if it is needed and not running.
        lineup: If given, each worker keeps a match runner open for it.
        say: Is given each notice for the user.
        is_cancelled: See `ray_session`.
        isolated: Whether to use Ray even for one worker, which would otherwise be a thread of this process.
    """
    with contextlib.ExitStack() as stack:
        start_worker: Callable[[], WorkerHandle]
        if uses_ray(workers, ray_address) or isolated:
            from delve_tournament.workers.ray_runtime import ray_session

            stack.enter_context(ray_session(ray_address, workers, is_cancelled=is_cancelled))
            from delve_tournament.workers.on_ray import RayHandle, worker_count

            start_worker, size = RayHandle, worker_count(workers, most_jobs, say)
        else:
            from delve_tournament.workers.in_process import ThreadHandle

            start_worker, size = ThreadHandle, 1
        yield stack.enter_context(contextlib.closing(Executor(start_worker, size, lineup, say)))


def uses_ray(workers: int | None, ray_address: str | None) -> bool:
    return workers != 1 or bool(ray_address)
