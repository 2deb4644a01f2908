"""Carries a bot's plain connection to a server over TLS, so that no bot needs TLS itself."""

from __future__ import annotations

import asyncio
import contextlib
import ssl
from collections.abc import AsyncIterator, Callable

from delve_bots.sdk.channels import Server

CONNECT_SECONDS = 8
"""Less than the SDK waits, so that the cause is reported before the bot gives up."""


@contextlib.asynccontextmanager
async def tunnel(server: Server, on_error: Callable[[str], object]) -> AsyncIterator[str]:
    """Yields the target that a bot on this machine should join.

    `on_error` is given the reason that the server cannot be reached, once for each cause until it is.
    """
    if not server.uses_tls:
        yield server.address
        return
    context, reported = server.tls_context(), set[str]()

    def report(problem: str) -> None:
        if problem not in reported:
            reported.add(problem)
            on_error(f"{problem}\n")

    async def forward(bot_in: asyncio.StreamReader, bot_out: asyncio.StreamWriter) -> None:
        with contextlib.closing(bot_out), contextlib.suppress(asyncio.CancelledError):
            try:
                async with asyncio.timeout(CONNECT_SECONDS):
                    server_in, server_out = await asyncio.open_connection(
                        server.host, server.port, ssl=context
                    )
            except (OSError, UnicodeError) as error:
                report(f"Cannot reach {server.address} by TLS: {_explain(error)}")
                return
            reported.clear()
            sending = asyncio.create_task(_copy(bot_in, server_out))
            error_from_server = await _copy(server_in, bot_out)
            if error_from_server and not sending.done():  # Once the bot has hung up, an error is no news.
                report(f"The connection to {server.address} broke: {error_from_server}.")
            await sending

    with contextlib.closing(await asyncio.start_server(forward, "127.0.0.1", 0)) as listener:
        yield f"127.0.0.1:{listener.sockets[0].getsockname()[1]}"


def _explain(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = error.verify_message.rstrip(".")
        return f"its certificate is not trusted ({cause}). If the certificate is its own, give that as --ca."
    if isinstance(error, (ssl.SSLError, ConnectionResetError)):
        return "the handshake failed. If it has no TLS, add --insecure."
    return f"{str(error) or 'it does not answer'}. Is it running?"


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> OSError | None:
    """Copies until either end closes. Returns the error, if it was reading that failed."""
    with contextlib.closing(sink):
        while True:
            try:
                data = await source.read(1 << 16)
            except OSError as error:
                return error
            if not data:
                return None
            try:
                sink.write(data)
                await sink.drain()
            except OSError:
                return None
