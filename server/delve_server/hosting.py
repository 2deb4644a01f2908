"""Puts the Arena service on a port, with health checks and reflection."""

from __future__ import annotations

import asyncio
import signal
import socket
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import grpc
from google.protobuf.descriptor import ServiceDescriptor
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from delve_games.background import delaying_cancellation
from delve_games.errors import DelveError
from delve_games.open_files import raise_open_files_limit
from delve_games.text_files import MEGABYTE
from delve_server.admission import compile_for_play
from delve_server.arena import Arena
from delve_server.dispatch import Dispatcher
from delve_server.open_play import OpenPlay
from delve_server.routing import StatusInterceptor, route
from delve_server.service import CONTRACT, ArenaService

LOOPBACK = "127.0.0.1"
MAX_CALLS = 4096

_OPTIONS = (
    ("grpc.so_reuseport", 0),  # Otherwise two servers can share a port, and its calls, with no error.
    ("grpc.max_receive_message_length", 16 * MEGABYTE),  # Past our own limits, so that we can say which.
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.max_ping_strikes", 0),  # A bot may ping as it waits, however long that is.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.keepalive_timeout_ms", 60_000),
    ("grpc.server_handshake_timeout_ms", 20_000),
    ("grpc.max_connection_idle_ms", 60_000),  # With no call open. A client connects again by itself.
)

Services = Mapping[ServiceDescriptor, object]
"""More services to host beside the Arena. Each object has a method for each RPC, as `ArenaService` does."""


class Host:
    """A running gRPC server, for `async with`. Port 0 picks a free one."""

    def __init__(
        self,
        dispatcher: Dispatcher | None = None,
        *,
        host: str = LOOPBACK,
        port: int = 0,
        services: Services | None = None,
        credentials: grpc.ServerCredentials | None = None,
        interceptors: Sequence[grpc.aio.ServerInterceptor] = (),
    ) -> None:
        self._dispatcher = dispatcher or OpenPlay(Arena())
        self._services = {CONTRACT: ArenaService(self._dispatcher), **(services or {})}
        connections = raise_open_files_limit() // 2  # The rest are for databases, bots and their pipes.
        self._server = grpc.aio.server(
            interceptors=[StatusInterceptor(), *interceptors],
            options=[*_OPTIONS, ("grpc.max_allowed_incoming_connections", connections)],
            maximum_concurrent_rpcs=MAX_CALLS,
        )
        self.target = _bind(self._server, host, port, credentials)
        """What a client connects to."""

    def add_unix_socket(self, path: Path) -> str:
        """Adds a Unix socket with no TLS, for a process of our own, and returns its target. Call it first."""
        self._server.add_insecure_port(target := f"unix://{path}")
        return target

    async def __aenter__(self) -> Self:
        checks, names = health.aio.HealthServicer(), [health.SERVICE_NAME, reflection.SERVICE_NAME]
        for contract, service in self._services.items():
            route(self._server, service, contract.methods)
            await checks.set(contract.full_name, health_pb2.HealthCheckResponse.SERVING)
            names.append(contract.full_name)
        health_pb2_grpc.add_HealthServicer_to_server(checks, self._server)
        reflection.enable_server_reflection(names, self._server)
        await self._server.start()
        return self

    async def __aexit__(self, *error: object) -> None:
        self._dispatcher.close_all()
        await delaying_cancellation(self._server.stop(grace=0.5))


def load_games(arena: Arena) -> None:
    """Lets reflection know every game's messages, and compiles the default game."""
    compile_for_play(next(iter(arena.games.values())).configure())


def stop_signal() -> asyncio.Event:
    """Returns an event that SIGINT and SIGTERM set."""
    stopping = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    return stopping


def check_port(host: str, port: int, flag: str = "--port") -> None:
    """Raises DelveError, with the reason, if it cannot be listened on. gRPC would not say why."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host.strip("[]"), port), family=family).close()
    except (OSError, OverflowError, TypeError) as error:
        reason = (getattr(error, "strerror", None) or str(error)).partition(" (")[0]
        raise _cannot_listen(host, port, reason, flag) from None


def _bind(server: grpc.aio.Server, host: str, port: int, credentials: grpc.ServerCredentials | None) -> str:
    check_port(host, port)
    try:
        if credentials:
            return _address(host, server.add_secure_port(_address(host, port), credentials))
        return _address(host, server.add_insecure_port(_address(host, port)))
    except RuntimeError:
        raise _cannot_listen(host, port, "gRPC refused", "--port") from None


def _address(host: str, port: int) -> str:
    return f"[{host.strip('[]')}]:{port}" if ":" in host else f"{host}:{port}"


def _cannot_listen(host: str, port: int, reason: str, flag: str) -> DelveError:
    return DelveError(f"Cannot listen on {_address(host, port)}: {reason}. Try another {flag} or --host.")
