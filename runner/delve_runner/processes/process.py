"""A bot's process, or its build, run under a reaper."""

from __future__ import annotations

import asyncio
import contextlib
import os
import re
import signal
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from delve_games.background import delaying_cancellation
from delve_games.errors import error_for
from delve_runner.sandbox.monitor import RESUME, SUSPEND

_REAPER = Path(__file__).with_name("reaper.py")
_END_BYTES, _END_LINES = 2000, 12
_CONTROLS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class BotProcess:
    """A command that runs under a reaper, with a log.

    It and all its descendants end when `stop` is called, or when this process dies in any way.
    """

    def __init__(self, reaper: asyncio.subprocess.Process, log: int, control: int | None) -> None:
        self._reaper, self._log, self._control = reaper, log, control
        self._is_running = True
        self._taken = 0
        self._has_caught_up = asyncio.Event()
        self.status: int | None = None
        """How it exited, once it has, unless it was killed here. A signal is negative."""
        self.ended = asyncio.ensure_future(self._wait())

    @staticmethod
    async def start(
        command: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        control: tuple[int, int] | None = None,
    ) -> BotProcess:
        """Starts a command. A sandbox monitor has a `control` pipe, whose writing end `close` closes."""

        async def spawn(log: int, undo: contextlib.AsyncExitStack) -> BotProcess:
            reaper = await asyncio.create_subprocess_exec(
                *(sys.executable, "-I", "-S", str(_REAPER), str(log), *command),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                pass_fds=[log, *(control or ())[:1]],
                cwd=folder,
                env=environment,
                start_new_session=True,
            )
            process = BotProcess(reaper, log, control[1] if control else None)
            undo.push_async_callback(process.stop)
            return process

        try:
            async with contextlib.AsyncExitStack() as undo:
                with tempfile.TemporaryFile() as file:  # It has no name, so it is never left on the disk.
                    log = os.dup(file.fileno())
                undo.callback(os.close, log)
                # A spawn that is cancelled leaves its pipes open, so the command would run on.
                process = await delaying_cancellation(spawn(log, undo))
                undo.pop_all()
        except OSError as error:
            raise error_for(error, f"Cannot start a bot's process: {error}.") from None
        return process

    def set_running(self, is_running: bool) -> None:
        """Resumes or suspends a program in a sandbox. It does nothing to any other."""
        if self._control is not None and is_running != self._is_running:
            self._is_running = is_running
            with contextlib.suppress(OSError):
                os.write(self._control, RESUME if is_running else SUSPEND)

    async def _wait(self) -> None:
        assert self._reaper.stdout
        try:
            while (report := await self._reaper.stdout.readline()) == b"\n":
                self._has_caught_up.set()
            self.status = int(report) if report else None
        finally:  # An event loop that is closing cancels this task, and the process must still end.
            self._has_caught_up.set()
            self._kill()
            await delaying_cancellation(self._reaper.wait())

    def _kill(self) -> None:
        assert self._reaper.stdin
        self._reaper.stdin.close()

    async def stop(self, grace_seconds: float = 0.0) -> None:
        """Kills it, unless it exits within `grace_seconds`. A suspended one is killed at once.

        If this is cancelled, it still kills the process, and waits until that has gone.
        """
        try:
            await asyncio.wait([self.ended], timeout=grace_seconds if self._is_running else 0)
        finally:
            self._kill()
            await delaying_cancellation(self.ended)

    async def catch_up(self) -> None:
        """Returns when all that it has printed so far is in its log."""
        assert self._reaper.stdin
        if not self._reaper.stdin.is_closing():
            self._has_caught_up.clear()
            self._reaper.stdin.write(b"?")
            await self._has_caught_up.wait()

    def take_output(self) -> str:
        """Returns the lines that it has printed since the last call, as text that is safe for a terminal.

        Several processes may share a log, so an unfinished line waits until the process has ended.
        """
        data = os.pread(self._log, 1 << 20, self._taken)
        if not self.ended.done():
            data = data[: data.rfind(b"\n") + 1]
        self._taken += len(data)
        return _as_text(data.removesuffix(b"\n") + b"\n") if data else ""

    def log_tail(self) -> str:
        """Returns the last lines that it printed."""
        size = os.fstat(self._log).st_size
        text = _as_text(os.pread(self._log, _END_BYTES, max(size - _END_BYTES, 0)))
        return "\n".join(text.rstrip().splitlines()[-_END_LINES:])

    def how_it_ended(self) -> str:
        return describe_status(self.status)

    def close(self) -> None:
        os.close(self._log)
        if self._control is not None:
            os.close(self._control)
            self._control = None


def describe_status(status: int | None) -> str:
    """Returns a phrase such as "exited with status 1". None is for a process that was killed from here."""
    if status is None:
        return "was stopped"
    with contextlib.suppress(ValueError):
        if status < 0:
            return f"was killed by {signal.Signals(-status).name}"
    return f"exited with status {status}"


def _as_text(data: bytes) -> str:
    return _CONTROLS.sub("", data.decode(errors="replace"))


def with_log(problem: str, log_tail: str) -> str:
    """Returns a message that ends with what a bot printed."""
    if not log_tail:
        return f"{problem} It printed nothing."
    return f"{problem} Its log ends:\n" + "\n".join(f"  {line}" for line in log_tail.splitlines())
