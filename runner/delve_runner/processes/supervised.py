"""Keeps one bot's process running, by a restart policy. It knows no Arena."""

from __future__ import annotations

import abc
import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from delve_games.background import delaying_cancellation
from delve_games.durations import format_duration
from delve_games.errors import DelveError, HarnessError
from delve_runner.packaging.entries import Entry
from delve_runner.processes.confinement import check_sandbox
from delve_runner.processes.installation import Installation
from delve_runner.processes.process import BotProcess, with_log

_OUTPUT_SECONDS = 0.2
"""How often `wait` passes a running bot's output to its log."""


@dataclass(frozen=True)
class RestartPolicy:
    """Exponential backoff between the starts of a bot that keeps failing."""

    first_delay: float = 0.2
    longest_delay: float = 30.0
    healthy_seconds: float = 30.0
    """A process that lives this long resets the count of failures. A shorter life adds one."""
    max_failures: int | None = None
    """After this many failures in a row, the supervisor raises an error. None means never."""

    def delay(self, failures: int) -> float:
        """Returns the seconds to wait before the next start, after this many failures in a row."""
        return min(self.first_delay * 2.0 ** min(max(failures - 1, 0), 32), self.longest_delay)


class ExitReport(NamedTuple):
    """How a bot's process ended."""

    status: int | None
    """None if the supervisor killed it. A signal is negative."""
    description: str
    """A phrase such as "exited with status 1"."""
    log_tail: str


class Credentials(NamedTuple):
    """What one process needs in order to join its server."""

    target: str
    token: str


class SupervisedBot(abc.ABC):
    """A bot with at most one process at a time, and its restart policy, log and exit report.

    A subclass says how a process reaches its server. Call `close` when the bot is no longer needed.
    """

    def __init__(
        self,
        entry: Entry,
        installation: Installation,
        *,
        policy: RestartPolicy,
        log: Callable[[str], object],
        start_seconds: float | None = None,
    ) -> None:
        """`log` is given all that the bot prints. A process has `start_seconds` to join its server."""
        self.entry = entry
        self.start_problem: str | None = None
        """Why the latest process did not start, if it did not."""
        self._installation, self._policy, self._log = installation, policy, log
        self._start_seconds = start_seconds
        self._process: BotProcess | None = None
        self._resources = contextlib.AsyncExitStack()
        self._stopping: asyncio.Task[ExitReport] | None = None
        self._joined_at: float | None = None
        self._failures = 0

    @abc.abstractmethod
    async def _connect(self, resources: contextlib.AsyncExitStack) -> Credentials:
        """Opens a way to the server for the next process. `resources` are closed when that process ends."""

    async def _wait_until_joined(self) -> None:  # noqa: B027 - Only a subclass can know more.
        """Returns when the new process has joined its server. By default, starting counts as joining."""

    @property
    def is_up(self) -> bool:
        """Whether a process has joined, and has not been stopped."""
        return self._joined_at is not None

    @property
    def last_exit(self) -> asyncio.Task[ExitReport] | None:
        """The report on the last process to be stopped. It is ready once that process has gone."""
        return self._stopping

    async def keep_running(self, on_exit: Callable[[ExitReport], object] = lambda report: None) -> None:
        """Starts the bot if it is not up, and again whenever it ends, until this is cancelled.

        Raises:
            DelveError: if it fails more often in a row than the policy allows.
        """
        while True:
            await self.start()
            report = await self.wait()
            if self._has_failed_too_often:
                raise DelveError(f"{self.entry.name} keeps stopping. Try it with `delve bot check`.")
            on_exit(report)
            await asyncio.sleep(self._policy.delay(self._failures))

    async def start(self) -> None:
        """Returns when the bot is up. Tries as often as the policy allows, and at least once."""
        while not self.is_up:
            try:
                await self.start_once()
            except DelveError:
                if self._has_failed_too_often:
                    raise
                await asyncio.sleep(self._policy.delay(self._failures))

    async def start_once(self) -> None:
        """Builds the bot if need be, starts a process, and returns when that has joined.

        Raises:
            DelveError: with the end of the bot's log. It is a HarnessError if the bot is not to blame.
        """
        await self.close()
        try:
            await self._await_join(await self._launch())
        except DelveError as error:
            self.start_problem = str(error)
            self._failures += 1
            raise
        self.start_problem, self._joined_at = None, time.monotonic()

    async def _launch(self) -> BotProcess:
        await self._installation.prepare(self.entry)
        try:
            async with contextlib.AsyncExitStack() as resources:
                target, token = await self._connect(resources)
                self._process = await self._installation.start(self.entry, target, token)
                self._resources = resources.pop_all()
        except OSError as error:
            raise HarnessError(f"Cannot start {self.entry.name}: {error}.") from None
        return self._process

    async def _await_join(self, process: BotProcess) -> None:
        entry, joining = self.entry, asyncio.create_task(self._wait_until_joined())
        try:
            await asyncio.wait(
                [joining, process.ended], timeout=self._start_seconds, return_when=asyncio.FIRST_COMPLETED
            )
            if joining.done() and self._process is process:
                return
        finally:
            joining.cancel()
        is_late = not (process.ended.done() or joining.done())
        report = await self._stop_and_report()
        is_stdio = entry.manifest and entry.manifest.protocol == "stdio"
        if is_late:
            advice = "" if entry.is_packed else " If it needs longer, raise --start-time."
            allowed = format_duration(self._start_seconds or 0)
            question = "Does it read standard input?" if is_stdio else "Does it call `play`?"
            problem = f"{entry.name} did not join the server within {allowed}. {question}{advice}"
        else:
            problem = f"{entry.name} {report.description} before it joined the server."
            if report.status == 0 and not is_stdio:
                problem += ' If it reads its turns from standard input, add protocol = "stdio" to bot.toml.'
        if entry.sandbox:
            await check_sandbox(entry.sandbox)
        raise (HarnessError if entry.built_in else DelveError)(with_log(problem, report.log_tail))

    async def wait(self) -> ExitReport:
        """Passes the bot's output to its log until its process ends, and returns the exit report."""
        while self._process and not self._process.ended.done():
            await asyncio.wait([self._process.ended], timeout=_OUTPUT_SECONDS)
            self._log_output(self._process)
        return await self._stop_and_report()

    def stop(self, grace_seconds: float = 0.0) -> None:
        """Kills the process, if there is one, once it has had `grace_seconds` to exit by itself."""
        if self._joined_at is not None:
            is_healthy = time.monotonic() - self._joined_at >= self._policy.healthy_seconds
            self._failures, self._joined_at = 0 if is_healthy else self._failures + 1, None
        if process := self._process:
            self._process = None
            self._stopping = asyncio.create_task(self._finish(process, self._resources, grace_seconds))

    async def _stop_and_report(self) -> ExitReport:
        self.stop()
        assert self._stopping
        return await asyncio.shield(self._stopping)

    async def _finish(
        self, process: BotProcess, resources: contextlib.AsyncExitStack, grace_seconds: float
    ) -> ExitReport:
        async with resources:
            with contextlib.closing(process):
                await process.stop(grace_seconds)
                self._log_output(process)
                return ExitReport(process.status, process.how_it_ended(), process.log_tail())

    async def flush_log(self) -> None:
        """Passes on all that the bot has printed so far, including the end of a process that is stopping."""
        if self._stopping:
            await asyncio.shield(self._stopping)
        self._log_output(self._process)

    async def catch_up_log(self) -> None:
        """Like `flush_log`, but it also waits for output that is still on its way from the process."""
        if self._process:
            await self._process.catch_up()
        await self.flush_log()

    def _log_output(self, process: BotProcess | None) -> None:
        if process and (text := process.take_output()):
            self._log(text)

    async def close(self) -> None:
        """Stops the process, if there is one, and returns when it has gone, even if this is cancelled."""
        self.stop()
        await delaying_cancellation(self.flush_log())

    def forget_failures(self) -> None:
        """For when the cause of its failures lay elsewhere, and has passed."""
        self._failures = 0

    @property
    def _has_failed_too_often(self) -> bool:
        return self._policy.max_failures is not None and self._failures >= self._policy.max_failures
