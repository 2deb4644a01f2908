"""The server of a player who names none.

All of a user's terminals share it. It is the child of whichever holds the lock, and when that one leaves,
another starts it again on the same tables and ports.
"""

from __future__ import annotations

import asyncio
import contextlib
import fcntl
import os
import socket
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from delve_bots.launch.locks import locked
from delve_bots.launch.process import BotProcess, with_log
from delve_bots.sdk.channels import Server
from delve_clients.commands.connection import HOST
from delve_clients.play import saved
from delve_clients.play.backstage import running
from delve_games.errors import DelveError

_POLL_SECONDS = 0.1
_MAX_FALSE_STARTS = 3


class Ports(saved.Saved):
    """They are kept, so that a friend's link still works when the match is resumed."""

    port: int = 0
    web_port: int = 0


@contextlib.contextmanager
def own_server() -> Iterator[Callable[[], Server]]:
    """Yields what says where the server is. That raises DelveError if it cannot be started."""
    folder = saved.private_folder("server")
    with running(_keep(folder)) as ended:

        def locate() -> Server:
            while True:
                if ended.done():
                    raise ended.exception() or DelveError("The game's server has been stopped.")
                if port := _ports(folder).port:
                    return Server(f"{HOST}:{port}")
                time.sleep(_POLL_SECONDS)

        yield locate


def _ports(folder: Path) -> Ports:
    path = folder / "ports.json"
    return saved.read(path, Ports) if path.exists() else Ports()


async def _keep(folder: Path) -> None:
    while True:
        with contextlib.suppress(BlockingIOError), locked(folder / "lock", fcntl.LOCK_EX | fcntl.LOCK_NB):
            await _host(folder)
        await asyncio.sleep(_POLL_SECONDS)


async def _host(folder: Path) -> None:
    false_starts = 0
    while True:
        ports = await _free_ports(_ports(folder))
        saved.write(folder / "ports.json", ports)
        command = [sys.executable, "-P", "-m", "delve_clients", "serve", "--thinkers=1"]
        command += [f"--port={ports.port}", f"--web-port={ports.web_port}", f"--tables={folder / 'tables'}"]
        with contextlib.closing(await BotProcess.start(command, Path.cwd(), os.environ)) as process:
            try:
                await asyncio.shield(process.ended)
            finally:
                await process.stop()
            false_starts = 0 if "listening on" in process.take_output() else false_starts + 1
            if false_starts == _MAX_FALSE_STARTS:
                problem = f"The game's server {process.how_it_ended()} as it started."
                raise DelveError(with_log(problem, process.last_words()))


async def _free_ports(last: Ports) -> Ports:
    for _ in range(10):  # The server of a terminal that was just killed takes a moment to go.
        with contextlib.suppress(OSError, OverflowError):
            return _try_ports(last)
        await asyncio.sleep(_POLL_SECONDS)
    return _try_ports(Ports())


def _try_ports(ports: Ports) -> Ports:
    with (
        socket.create_server((HOST, ports.port)) as one,
        socket.create_server((HOST, ports.web_port)) as other,
    ):
        return Ports(port=one.getsockname()[1], web_port=other.getsockname()[1])
