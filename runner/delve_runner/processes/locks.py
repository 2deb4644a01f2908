"""Locks between the processes of one machine. Each lasts until its file is closed, or its holder dies."""

from __future__ import annotations

import asyncio
import contextlib
import fcntl
import os
from collections.abc import AsyncIterator
from pathlib import Path
from typing import IO


def locked(path: Path, kind: int = fcntl.LOCK_EX) -> IO[str]:
    # On NFS, a shared lock needs a file that is open for reading, and an exclusive one for writing.
    file = path.open("a+")
    try:
        fcntl.flock(file, kind)
    except BaseException:
        file.close()
        raise
    return file


@contextlib.asynccontextmanager
async def turn_at(path: Path) -> AsyncIterator[None]:
    while True:
        try:
            file = locked(path, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            await asyncio.sleep(0.05)
    with file:
        yield


def last_core() -> int:
    return max(os.sched_getaffinity(0))


def claim_core(folder: Path, holding: contextlib.ExitStack) -> int:
    """Returns a core that no other holder has, or if there is none, the last."""
    for core in sorted(os.sched_getaffinity(0)):
        with contextlib.suppress(BlockingIOError):
            holding.enter_context(locked(folder / f"core-{core}", fcntl.LOCK_EX | fcntl.LOCK_NB))
            return core
    return last_core()
