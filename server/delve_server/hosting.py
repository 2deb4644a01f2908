"""Puts the Arena service on a port, with health checks and reflection."""

from __future__ import annotations

import asyncio
import contextlib
import re
import signal
import socket
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Self

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from delve_arena.v1 import arena_pb2 as pb
from delve_games.errors import DelveError, InputError
from delve_games.registry import game_names, load_game
from delve_games.text_files import MEGABYTE
from delve_server.arena import Arena
from delve_server.dispatch import Dispatcher
from delve_server.open_play import OpenPlay
from delve_server.refusals import RefusedError
from delve_server.service import ArenaService, Context

LOOPBACK = "127.0.0.1"
MAX_CALLS = 4096

_SERVICE = pb.DESCRIPTOR.services_by_name["Arena"]
_OPTIONS = (
    ("grpc.so_reuseport", 0),  # Otherwise two servers can share a port, and its calls, with no error.
    ("grpc.max_receive_message_length", 16 * MEGABYTE),  # Past our own limits, so that we can say which.
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.max_ping_strikes", 0),  # A bot may ping as it waits, however long that is.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.keepalive_timeout_ms", 60_000),
)

Services = Mapping[ServiceDescriptor, object]
"""To host beside the Arena. Each object has a method for each RPC, as `ArenaService` does."""


class Host:
    """A running gRPC server, for `async with`. Port 0 picks a free one."""

    def __init__(
        self,
        dispatcher: Dispatcher | None = None,
        *,
        host: str = LOOPBACK,
        port: int = 0,
        services: Services | None = None,
    ) -> None:
        self._dispatcher = dispatcher or OpenPlay(Arena())
        self._services = {_SERVICE: ArenaService(self._dispatcher), **(services or {})}
        self._server = grpc.aio.server(options=_OPTIONS, maximum_concurrent_rpcs=MAX_CALLS)
        self.target = _bind(self._server, host, port)
        """What a client connects to."""

    async def __aenter__(self) -> Self:
        checks, names = health.aio.HealthServicer(), [health.SERVICE_NAME, reflection.SERVICE_NAME]
        for contract, service in self._services.items():
            handlers = {method.name: _handler(service, method) for method in contract.methods}
            self._server.add_generic_rpc_handlers(
                [grpc.method_handlers_generic_handler(contract.full_name, handlers)]
            )
            await checks.set(contract.full_name, health_pb2.HealthCheckResponse.SERVING)
            names.append(contract.full_name)
        health_pb2_grpc.add_HealthServicer_to_server(checks, self._server)
        reflection.enable_server_reflection(names, self._server)
        await self._server.start()
        return self

    async def __aexit__(self, *error: object) -> None:
        self._dispatcher.close_all()
        await self._server.stop(grace=0.5)


def serve(
    host: str = LOOPBACK,
    port: int = 0,
    *,
    on_ready: Callable[[str], None] = print,
    services: Services | None = None,
) -> None:
    """Runs an open server until SIGINT or SIGTERM. `on_ready` is given its target."""

    async def run() -> None:
        games = [load_game(name) for name in game_names()]  # So that reflection knows all their messages.
        server = Host(host=host, port=port, services=services)
        _ = games[0].configure().kernel
        stopping = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        async with server:
            on_ready(server.target)
            await stopping.wait()

    asyncio.run(run())


def _bind(server: grpc.aio.Server, host: str, port: int) -> str:
    host = host.strip("[]")
    shown = f"[{host}]" if ":" in host else host
    try:
        # gRPC does not say why it cannot bind, and a plain socket does.
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
        return f"{shown}:{server.add_insecure_port(f'{shown}:{port}')}"
    except (OSError, RuntimeError, OverflowError, TypeError) as error:
        reason = (getattr(error, "strerror", None) or str(error)).partition(" (")[0]
        raise DelveError(
            f"Cannot listen on {shown}:{port}: {reason}. Try another --port or --host."
        ) from None


def _handler(service: object, method: MethodDescriptor) -> grpc.RpcMethodHandler[Any, Any]:
    """Binds an RPC to the method of the same name, and turns its refusals into statuses."""
    rpc: Callable[[Any, Context], Awaitable[Any]]
    rpc = getattr(service, re.sub(r"(?<=.)(?=[A-Z])", "_", method.name).lower())
    request_type, response_type = GetMessageClass(method.input_type), GetMessageClass(method.output_type)

    async def call(request: Any, context: Context) -> Any:
        try:
            return await rpc(
                request if method.client_streaming else request_type.FromString(request), context
            )
        except DecodeError:
            code, problem = grpc.StatusCode.INVALID_ARGUMENT, f"This is not a {method.input_type.name}."
        except (RefusedError, InputError) as error:
            code = error.code if isinstance(error, RefusedError) else grpc.StatusCode.INVALID_ARGUMENT
            problem = str(error)[:1000]
        with contextlib.suppress(grpc.aio.UsageError):  # The caller has gone.
            await context.abort(code, problem)
        return None

    if method.client_streaming:
        return grpc.stream_stream_rpc_method_handler(call)
    kind = (
        grpc.unary_stream_rpc_method_handler
        if method.server_streaming
        else grpc.unary_unary_rpc_method_handler
    )
    return kind(call, response_serializer=response_type.SerializeToString)
