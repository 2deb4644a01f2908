"""A worker, the jobs that it runs, and the handle by which it is called in this process or on Ray."""

from __future__ import annotations

import abc
import contextlib
from collections.abc import Mapping
from concurrent.futures import Future
from typing import TYPE_CHECKING, Protocol, TypeVar

from delve_games.errors import DelveError
from delve_runner.matches.lineup import Lineup

if TYPE_CHECKING:
    from delve_runner.matches.runner import MatchRunner

R_co = TypeVar("R_co", covariant=True)


class Job(Protocol[R_co]):
    """A piece of work that can be pickled, and run on any worker."""

    async def run(self, worker: Worker) -> R_co:
        """Returns the result, or raises DelveError."""


class Worker:
    """Runs one job at a time, on one CPU. If it is given a lineup, it keeps a match runner open for it."""

    def __init__(self) -> None:
        self.environment: Mapping[str, str] | None = None
        """The environment for bots. None stands for that of the worker's process."""
        self._runner: MatchRunner | None = None
        self._resources = contextlib.AsyncExitStack()

    @property
    def runner(self) -> MatchRunner:
        assert self._runner, "The executor was given no lineup."
        return self._runner

    async def open(self, lineup: Lineup | None, environment: Mapping[str, str] | None) -> None:
        """Builds the lineup's bots and compiles its rules. Raises DelveError if that fails."""
        self.environment = environment
        if lineup:
            from delve_runner.matches.runner import open_runner

            self._runner = await self._resources.enter_async_context(open_runner(lineup, environment))

    async def run(self, job: Job[R_co]) -> R_co:
        return await job.run(self)

    async def halt(self) -> None:
        """Makes the match runner return at once, with the matches that have ended."""
        if self._runner:
            self._runner.halt()

    async def close(self) -> None:
        """Stops the match runner's bots."""
        await self._resources.aclose()


class WorkerLostError(DelveError):
    """The error of a job whose worker died. The job can be submitted again."""


class WorkerHandle(abc.ABC):
    """The executor's connection to one worker."""

    host = ""
    """The worker's machine, if that is not this one."""
    node = ""
    """Ray's id of the node to which it is tied, if it is tied to one."""
    is_placed = True
    """Whether the worker has been given a CPU."""

    @abc.abstractmethod
    def open(self, lineup: Lineup | None) -> Future[None]:
        """Calls `Worker.open`, with the right environment for the worker's machine."""

    @abc.abstractmethod
    def run(self, job: Job[R_co]) -> Future[R_co]:
        """Calls `Worker.run`. The future raises WorkerLostError if the worker dies."""

    @abc.abstractmethod
    def halt(self) -> None: ...

    def poll(self) -> list[str]:
        """Takes the next step of opening the worker. Returns the lines that it has newly printed."""
        return []

    @abc.abstractmethod
    def kill(self) -> None: ...
