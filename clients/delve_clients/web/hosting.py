"""Holds the page's port, and supervises the gateway that serves it.

The gateway has a process to itself, so that turning views into JSON never delays a move. The first
connection starts it, so a server that only bots use does not pay for it.
"""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import errno
import json
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING

from delve_bots.sdk.channels import is_loopback
from delve_games.errors import DelveError

if TYPE_CHECKING:
    from delve_hub import NetworkSettings
    from delve_hub.serving import WebFrontEnd, WebPortStore

_NEARBY_PORTS = 10
"""How many ports are tried, from the usual one up, when no port is given or remembered."""
_RESTART_SECONDS, _STOP_SECONDS = 1.0, 5.0
_EVERYWHERE = ("0.0.0.0", "::")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings that the gateway's process is started with."""

    target: str
    """The gRPC server, at an address that needs no TLS."""
    listener: int
    """The descriptor of a socket that is already listening."""
    names: list[str]
    """The host names that the page answers to, besides localhost and IP addresses."""
    certificate: str | None
    key: str | None


def web_front_end(
    host: str,
    port: int | None,
    network: NetworkSettings,
    on_ready: Callable[[str], None] = print,
    usual_port: int = 8080,
) -> WebFrontEnd:
    """Returns a front end for `delve_hub.serve`. Its port is remembered with the tables, unless that is 0.

    With no port, it takes the remembered one or fails, since a browser keeps its seats by address. The first
    time, it takes the usual one, or the next that is free.
    """
    host = host.strip("[]")

    @contextlib.asynccontextmanager
    async def serve_page(target: str, store: WebPortStore) -> AsyncIterator[str]:
        with _listen(host, port, store.web_port(), usual_port) as listener:
            if port != 0:
                store.put_web_port(listener.getsockname()[1])
            machine = socket.gethostname()
            settings = Settings(
                target=target,
                listener=listener.fileno(),
                names=[] if is_loopback(host) else [host, machine, f"{machine}.local"],
                certificate=str(network.certificate) if network.certificate else None,
                key=str(network.key) if network.key else None,
            )
            name = machine if host in _EVERYWHERE else f"[{host}]" if ":" in host else host
            address = f"{'https' if network.certificate else 'http'}://{name}:{listener.getsockname()[1]}/"
            supervising = asyncio.create_task(_supervise_gateway(settings))
            try:
                on_ready(address)
                yield address
            finally:
                supervising.cancel()
                await asyncio.wait([supervising])

    return serve_page


def _listen(host: str, port: int | None, remembered: int | None, usual: int) -> socket.socket:
    advice = "Try another --web-port, or --no-web."
    if port is not None:
        ports = [port]
    elif remembered:
        ports = [remembered]
        advice = (
            "Browsers find their seats and ratings only at that port, so stop what is using it. "
            "Or move the page with --web-port, or give --no-web."
        )
    else:
        ports = [*range(usual, usual + _NEARBY_PORTS), 0]
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    while True:
        tried = ports.pop(0)
        try:
            return socket.create_server((host, tried), family=family, dualstack_ipv6=host == "::")
        except OSError as error:
            if not ports or error.errno != errno.EADDRINUSE:
                reason = (error.strerror or str(error)).partition(" (")[0]
                problem = f"Cannot serve the page on port {tried} of {host}: {reason}."
                raise DelveError(f"{problem} {advice}") from None


async def _supervise_gateway(settings: Settings) -> None:
    while True:
        await until_readable(settings.listener)
        await _run_gateway(settings)
        await asyncio.sleep(_RESTART_SECONDS)


async def until_readable(descriptor: int) -> None:
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(descriptor, readable.set)
    try:
        await readable.wait()
    finally:
        loop.remove_reader(descriptor)


async def _run_gateway(settings: Settings) -> None:
    gateway = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "delve_clients.web", json.dumps(dataclasses.asdict(settings))),
        stdin=subprocess.PIPE,  # It stops when this closes, even if the server is killed.
        stdout=subprocess.DEVNULL,
        pass_fds=[settings.listener],
        start_new_session=True,
    )
    try:
        await gateway.wait()
    finally:
        assert gateway.stdin
        gateway.stdin.close()
        try:
            await asyncio.wait_for(gateway.wait(), _STOP_SECONDS)
        except TimeoutError:
            gateway.kill()
            await gateway.wait()
