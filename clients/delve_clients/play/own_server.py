"""The server of a player who names none.

All of a user's terminals share it. It is the child of whichever holds the lock, and when that one leaves,
another starts it again on the same tables and ports. A game that is not installed has a server of its own.
"""

from __future__ import annotations

import asyncio
import contextlib
import hashlib
import os
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock
import grpc
from pydantic import Field

from delve_arena.v1.lobby_pb2 import GetLobbyRequest
from delve_arena.v1.lobby_pb2_grpc import LobbyStub
from delve_bots.sdk.channels import Server
from delve_clients.defaults import HOST
from delve_clients.play import saved
from delve_games.background import in_event_loop
from delve_games.errors import DelveError
from delve_runner.processes.process import BotProcess, with_log

_POLL_SECONDS = 0.1
_MAX_FALSE_STARTS = 3


class Ports(saved.Saved):
    """The server's stored ports. The page's port never changes, since links and a browser's seats need it."""

    port: int = Field(default=0, ge=0, le=65535)
    web_port: int = Field(default=0, ge=0, le=65535)


@contextlib.contextmanager
def own_server(handover_seconds: float = 10.0, *, game: str | None = None) -> Iterator[Callable[[], Server]]:
    """Yields a function that returns the server's address, or raises DelveError if it cannot be started.

    The server of a terminal that was just killed has `handover_seconds` to release its ports. `game` is
    an absolute path, or the name of one of OpenSpiel's.
    """
    name = f"server-{hashlib.sha256(os.fsencode(game)).hexdigest()[:16]}" if game else "server"
    folder, is_located = saved.private_folder(name), threading.Event()
    flags = [f"--game={game}"] if game else []
    with in_event_loop(_run_when_free(folder, flags, is_located, handover_seconds)) as ended:

        def locate() -> Server:
            while True:
                if ended.done():
                    raise ended.exception() or DelveError("The game's server has been stopped.")
                if is_located.is_set() and (port := _ports(folder).port):
                    return Server(f"{HOST}:{port}")
                time.sleep(_POLL_SECONDS)

        yield locate


def _ports(folder: Path) -> Ports:
    path = folder / "ports.json"
    return saved.read(path, Ports) if path.exists() else Ports()


async def _run_when_free(
    folder: Path, flags: list[str], is_located: threading.Event, handover_seconds: float
) -> None:
    """`is_located` is set while the stored port is that of the user's server, and no other program's."""
    while True:
        with contextlib.suppress(filelock.Timeout), filelock.FileLock(folder / "lock", blocking=False):
            await _host(folder, flags, is_located, handover_seconds)
        is_located.set()
        await asyncio.sleep(_POLL_SECONDS)


async def _host(folder: Path, flags: list[str], is_located: threading.Event, handover_seconds: float) -> None:
    false_starts = 0
    while True:
        is_located.clear()
        ports = await _free_ports(folder, handover_seconds)
        saved.write(folder / "ports.json", ports)
        is_located.set()
        command = [sys.executable, "-P", "-m", "delve_clients", "serve", "--thinkers=1", *flags]
        command += [f"--port={ports.port}", f"--web-port={ports.web_port}", f"--tables={folder / 'tables'}"]
        with contextlib.closing(await BotProcess.start(command, Path.cwd(), os.environ)) as process:
            try:
                false_starts = 0 if await _comes_up(process, ports.port) else false_starts + 1
                await asyncio.shield(process.ended)
            finally:
                await process.stop()
            if false_starts == _MAX_FALSE_STARTS:
                problem = f"The game's server {process.how_it_ended()} as it started."
                raise DelveError(with_log(problem, process.log_tail()))


async def _comes_up(process: BotProcess, port: int) -> bool:
    """Returns True once the server answers and has its page, or False if its process ends first."""
    with Server(f"{HOST}:{port}").channel() as channel:
        while not (await asyncio.wait([process.ended], timeout=_POLL_SECONDS))[0]:
            with contextlib.suppress(grpc.RpcError):
                lobby = await asyncio.to_thread(LobbyStub(channel).GetLobby, GetLobbyRequest(), timeout=1)
                if lobby.web_address:
                    return True
    return False


async def _free_ports(folder: Path, handover_seconds: float) -> Ports:
    """Raises DelveError if the page's port is taken. The other may move, since terminals look it up."""
    last, deadline = _ports(folder), time.monotonic() + handover_seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            return _try_ports(last)
        await asyncio.sleep(_POLL_SECONDS)
    try:
        return _try_ports(Ports(web_port=last.web_port))
    except OSError as error:
        raise DelveError(
            f"The game's server cannot listen on port {last.web_port}: {os.strerror(error.errno or 0)}. "
            "Your links, and any seats in a browser, work only at that port, so stop what is using it. "
            f"Or delete {folder / 'ports.json'} to move: the matches saved in a terminal still go on."
        ) from None


def _try_ports(ports: Ports) -> Ports:
    with (
        socket.create_server((HOST, ports.web_port)) as web,
        socket.create_server((HOST, ports.port)) as grpc,
    ):
        return Ports(port=grpc.getsockname()[1], web_port=web.getsockname()[1])
