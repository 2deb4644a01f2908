"""Carries a bot's plain connection to a server over TLS, so that no bot need speak it."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator

from delve_bots.sdk.channels import Server


@contextlib.asynccontextmanager
async def tunnel(server: Server) -> AsyncIterator[str]:
    """Yields the target that a bot on this machine should join."""
    if not server.uses_tls:
        yield server.address
        return
    context = server.tls_context()

    async def carry(near_in: asyncio.StreamReader, near_out: asyncio.StreamWriter) -> None:
        with contextlib.closing(near_out), contextlib.suppress(OSError, asyncio.CancelledError):
            far_in, far_out = await asyncio.open_connection(server.host, server.port, ssl=context)
            await asyncio.gather(_pump(near_in, far_out), _pump(far_in, near_out))

    with contextlib.closing(await asyncio.start_server(carry, "127.0.0.1", 0)) as listener:
        yield f"127.0.0.1:{listener.sockets[0].getsockname()[1]}"


async def _pump(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with contextlib.closing(sink), contextlib.suppress(OSError):
        while data := await source.read(1 << 16):
            sink.write(data)
            await sink.drain()
