"""Puts one stored decision to a bot that runs in the user's terminal."""

from __future__ import annotations

import asyncio
import contextlib
import shlex
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from delve_bots.sdk.environment import SERVER, TOKEN
from delve_bots.sdk.turn_lines import TurnLines, read_answer
from delve_games.errors import DelveError
from delve_games.notes import clean_note
from delve_runner.packaging.entries import Entry
from delve_runner.processes.foreground import in_foreground, under_gdb
from delve_runner.processes.installation import Installation
from delve_runner.processes.process import describe_status
from delve_server import messages
from delve_server.arena import Arena
from delve_server.debug_play import DebugPlay, typed_turn
from delve_server.matches import Match

EXIT_SECONDS = 2.0
"""How long a bot has to exit once it has answered, unless a debugger holds it."""
_BREAKPOINT = "delve_bots.sdk.terminal_breakpoint.set_trace"


class Answer(NamedTuple):
    """A bot's answer. The action may be illegal."""

    action: int
    note: str


@dataclass(frozen=True, kw_only=True)
class DebugSession:
    """A bot, the match whose present turn it is to answer, and how to run it."""

    entry: Entry
    arena: Arena
    match: Match
    command: str | None = None
    """A shell command that takes the place of the bot's `run`."""
    gdb: bool = False
    stdout: int | None = None
    """A descriptor for what it prints, in place of this process's standard output."""

    @property
    def _is_under_debugger(self) -> bool:
        """Then it is the user who ends the process, and may run the bot several times first."""
        return self.gdb or self.command is not None

    def turn_line(self) -> bytes:
        """Returns the turn as a bot with `protocol = "stdio"` reads it."""
        configuration = messages.configuration(self.match.configuration)
        rules = bool(self.entry.manifest and self.entry.manifest.rules)
        return TurnLines(lambda _: configuration, rules=rules).line(typed_turn(self.match))

    async def run(self, on_start: Callable[[], object] = lambda: None) -> Answer:
        """Builds and runs the bot, and returns its last answer. Use it on the main thread.

        Raises:
            DelveError: if the bot cannot be built, or ends without an answer.
        """
        entry, manifest = self.entry, self.entry.manifest
        with contextlib.closing(Installation(games=[self.match.configuration.game])) as installation:
            await installation.prepare(entry)
            environment = installation.environment(entry)
            folder = installation.home(entry) if manifest else Path.cwd()
            run = self.command or (manifest.run if manifest else f"python -P -m delve_bots {entry.built_in}")
            on_start()
            if not manifest or manifest.protocol != "stdio":
                return await self._ask_by_grpc(under_gdb(run) if self.gdb else run, folder, environment)
            environment.setdefault("PYTHONBREAKPOINT", _BREAKPOINT)
            return await (self._ask_by_files if self.gdb else self._ask_by_pipes)(run, folder, environment)

    async def _ask_by_grpc(self, run: str, folder: Path, environment: dict[str, str]) -> Answer:
        answers: list[Answer] = []
        loop = asyncio.get_running_loop()

        def on_answer(action: int, note: str) -> None:
            if not (answers or self._is_under_debugger):
                deadline.reschedule(loop.time() + EXIT_SECONDS)
            answers.append(Answer(action, note))

        async with DebugPlay(self.arena, self.match, on_answer).serving() as target:
            environment = environment | {SERVER: target, TOKEN: self.match.players[0].token}
            async with in_foreground(run, folder, environment, stdout=self.stdout) as process:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(None) as deadline:
                        await process.wait()
        if not answers:
            raise self._no_answer(process)
        return answers[-1]

    async def _ask_by_pipes(self, run: str, folder: Path, environment: dict[str, str]) -> Answer:
        pipe = asyncio.subprocess.PIPE
        async with in_foreground(run, folder, environment, stdin=pipe, stdout=pipe) as process:
            assert process.stdin
            assert process.stdout
            process.stdin.write(self.turn_line())
            try:
                while (line := await process.stdout.readline()).isspace():
                    pass
            except ValueError:
                raise DelveError(f"{self.entry.name} printed a line too long to be an answer.") from None
            if not line or self._is_under_debugger:
                process.stdin.close()
                await process.wait()
        if not line:
            raise self._no_answer(process, " It must print one line for each turn, and flush it.")
        return self._read(line)

    async def _ask_by_files(self, run: str, folder: Path, environment: dict[str, str]) -> Answer:
        """gdb needs the terminal for itself, and each of its runs must read the turn afresh."""
        with tempfile.TemporaryDirectory(prefix="delve-") as scratch:
            turn, answer = Path(scratch, "turn.json"), Path(scratch, "answer.txt")
            turn.write_bytes(self.turn_line())
            answer.touch()
            command = under_gdb(run, f"< {shlex.quote(str(turn))} > {shlex.quote(str(answer))}")
            async with in_foreground(command, folder, environment, stdout=self.stdout) as process:
                await process.wait()
            with answer.open("rb") as file:
                line = file.read(1 << 16).lstrip().partition(b"\n")[0]
        if not line:
            raise self._no_answer(process)
        return self._read(line)

    def _read(self, line: bytes) -> Answer:
        try:
            action, note = read_answer(line)
        except DelveError as error:
            raise DelveError(f"{self.entry.name}: {error}") from None
        return Answer(action, clean_note(note))

    def _no_answer(self, process: asyncio.subprocess.Process, advice: str = "") -> DelveError:
        if self.gdb:
            return DelveError(f"gdb ended before {self.entry.name} answered.")
        return DelveError(
            f"{self.entry.name} {describe_status(process.returncode)} before it answered.{advice}"
        )
