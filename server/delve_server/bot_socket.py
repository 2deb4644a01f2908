"""A Unix socket for one bot. It serves the bot's own turns and Simulate, and nothing else."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import AsyncIterator, Collection
from pathlib import Path

import grpc

from delve_games.background import delaying_cancellation
from delve_games.text_files import MEGABYTE
from delve_server.dispatch import Dispatcher
from delve_server.routing import StatusInterceptor, route
from delve_server.service import CONTRACT, ArenaService

MAX_CALLS = 16
_SERVED = ("ListGames", "GetConfiguration", "Play", "Simulate")
_OPTIONS = (
    ("grpc.max_receive_message_length", 2 * MEGABYTE),
    ("grpc.http2.max_ping_strikes", 0),
    ("grpc.max_concurrent_streams", MAX_CALLS),
)


@contextlib.asynccontextmanager
async def bot_socket(
    dispatcher: Dispatcher, configurations: Collection[str] | None = None
) -> AsyncIterator[str]:
    """Yields the socket's address. Each bot has its own server, so that none can use up another's calls."""
    server = grpc.aio.server(
        interceptors=[StatusInterceptor()], options=_OPTIONS, maximum_concurrent_rpcs=MAX_CALLS
    )
    methods = [CONTRACT.methods_by_name[name] for name in _SERVED]
    route(server, ArenaService(dispatcher, configurations), methods)
    with tempfile.TemporaryDirectory(prefix="delve-", dir="/tmp") as private:  # Its path must be short.
        socket = Path(private, "arena.sock")
        server.add_insecure_port(f"unix://{socket}")
        socket.chmod(0o666)  # The sandbox may run as another user. Its folder keeps the rest out.
        await server.start()
        try:
            yield f"unix://{socket}"
        finally:
            await delaying_cancellation(server.stop(grace=None))
