"""Starts programs in a sandbox, each under a monitor."""

from __future__ import annotations

import contextlib
import os
import shlex
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from delve_games.background import run_to_end
from delve_games.errors import DelveError, HarnessError
from delve_games.files import replacing
from delve_games.text_files import MEGABYTE
from delve_runner.packaging.requirements import PACKAGES
from delve_runner.processes.process import BotProcess
from delve_runner.sandbox import monitor
from delve_runner.sandbox.bubblewrap import BOT, SOURCE, Sandbox
from delve_runner.sandbox.system_calls import system_call_filter

_FILTER = "system-calls.bpf"
_PROBE_SECONDS = 30


async def start_confined(
    sandbox: Sandbox,
    command: str,
    *,
    shown: Mapping[str, Path],
    environment: Mapping[str, str],
    core: int,
    folder: Path,
    output: Path = Path(os.devnull),
) -> BotProcess:
    """Starts a command in a sandbox, with none of our environment. The filter is kept in `folder`."""
    try:
        if not (folder / _FILTER).exists():
            with replacing(folder / _FILTER) as file:
                file.write(system_call_filter())
        confined = sandbox.command(command, shown)
        control_in, control_out = os.pipe()
    except OSError as error:
        raise HarnessError(f"Cannot start a sandbox: {error}.") from None
    try:
        limits = (control_in, core, sandbox.memory_mb * MEGABYTE, folder / _FILTER, output)
        words = [sys.executable, "-I", "-S", monitor.__file__, *map(str, limits), *confined]
        given = sandbox.environment(PACKAGES) | dict(environment)
        return await BotProcess.start(words, Path("/"), given, control=(control_in, control_out))
    except BaseException:
        os.close(control_out)
        raise
    finally:
        os.close(control_in)


def build_script(command: str) -> str:
    """Returns a script that builds in scratch space and outputs a zip, so we never walk its files."""
    out = monitor.OUTPUT_DESCRIPTOR
    steps = [f"cp -R {SOURCE}/. {BOT}", f"/bin/sh -c {shlex.quote(command)} {out}>&-"]
    return " && ".join([*steps, "python -m zipfile -c /tmp/built.zip .", f"cat /tmp/built.zip >&{out}"])


async def check_sandbox(sandbox: Sandbox) -> None:
    """Raises HarnessError if it does not work. Call it before blaming a bot that failed to start in it."""
    if problem := await sandbox_problem(sandbox):
        raise HarnessError(f"There is no sandbox here. {problem}")


def require_sandbox() -> None:
    """Raises HarnessError if `--sandbox` cannot be used on this machine."""
    if problem := run_to_end(sandbox_problem(Sandbox())):
        raise HarnessError(
            f"There is no sandbox here, so --sandbox cannot be used, and no bot was started. {problem}"
        )


async def sandbox_problem(sandbox: Sandbox) -> str | None:
    """Returns why this machine cannot run a sandbox, if it cannot."""
    if sys.platform != "linux":
        return "It needs Linux."
    if not Path("/proc/thread-self/children").exists():
        return "It needs a kernel with CONFIG_PROC_CHILDREN, to watch a bot's memory."
    try:
        with tempfile.TemporaryDirectory() as folder:
            process = await start_confined(
                sandbox,
                "python -c 'from delve_bots import play'",
                shown={},
                environment={},
                core=min(os.sched_getaffinity(0)),
                folder=Path(folder),
            )
            with contextlib.closing(process):
                await process.stop(_PROBE_SECONDS)
                printed = process.log_tail()
    except (DelveError, OSError) as error:
        return f"{str(error).rstrip('.')}."
    if process.status == 0:
        return None
    return f"It needs bubblewrap 0.8 or later, and user namespaces. A trial said: {printed or 'nothing'}"
