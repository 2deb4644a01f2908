"""A bot's process in the user's own terminal, perhaps under a debugger."""

from __future__ import annotations

import asyncio
import contextlib
import shlex
import shutil
import signal
from collections.abc import AsyncIterator, Mapping
from pathlib import Path

from delve_games.errors import DelveError, InputError

_SHELL_SIGNS = frozenset(";&|<>()$`*")


def under_gdb(run: str, redirections: str = "") -> str:
    """Returns a shell command that loads a bot's command into gdb. `redirections` are for the bot alone.

    Raises:
        DelveError: if there is no gdb, or the command is more than a program and its arguments.
    """
    if not shutil.which("gdb"):
        raise DelveError("--gdb needs gdb, which is not installed. For another debugger, use --command.")
    words: list[str] = []
    with contextlib.suppress(ValueError):
        words = shlex.split(run.strip().removeprefix("exec "))
    if not words or "=" in words[0] or _SHELL_SIGNS & set(run):
        raise InputError(f"gdb needs one program, but `{run}` is a shell script. Name it with --command.")
    arguments = f"set args {shlex.join(words[1:])} {redirections}"
    return shlex.join(["exec", "gdb", "--quiet", "-ex", arguments, words[0]])


@contextlib.asynccontextmanager
async def in_foreground(
    command: str,
    folder: Path,
    environment: Mapping[str, str],
    *,
    stdin: int | None = None,
    stdout: int | None = None,
) -> AsyncIterator[asyncio.subprocess.Process]:
    """Runs a shell command, which is killed if it outlasts the block. Use it on the main thread.

    Meanwhile Ctrl-C is left to the command, since it is how a debugger interrupts its program.
    """
    earlier = signal.signal(signal.SIGINT, lambda *_: None)  # SIG_IGN would be inherited.
    try:
        process = await asyncio.create_subprocess_shell(
            command, stdin=stdin, stdout=stdout, cwd=folder, env=environment
        )
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            if process.stdin:
                process.stdin.close()
            await process.wait()
    finally:
        signal.signal(signal.SIGINT, earlier)
