"""Runs one bot against a server that is already there."""

from __future__ import annotations

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from delve_bots.launch.entries import Entry
from delve_bots.launch.installation import Installation
from delve_bots.launch.process import BotProcess
from delve_bots.launch.tunnel import tunnel
from delve_bots.sdk.channels import Server
from delve_games.background import run_to_end
from delve_games.errors import DelveError

_POLL_SECONDS = 0.1

Runner = Callable[[str, asyncio.Future[Any]], Awaitable[BotProcess]]
"""Runs the bot with a token until it exits, or the future is done. Returns its process, which has ended."""


def run_bot(entry: Entry, server: str | Server, token: str, *, on_output: Callable[[str], object]) -> None:
    """Returns when the bot exits, and raises DelveError if it failed. `on_output` is given what it prints."""

    async def run() -> None:
        async with installed(entry, server, on_output) as play:
            process = await play(token, asyncio.Future())
        if process.status != 0:
            raise DelveError(f"{entry.name} {process.how_it_ended()}.")

    run_to_end(run())


@contextlib.asynccontextmanager
async def installed(
    entry: Entry, server: str | Server, on_output: Callable[[str], object]
) -> AsyncIterator[Runner]:
    """A `server` that is text is handed to the bot as it is."""
    with contextlib.closing(Installation(secrets.token_hex(8))) as installation:
        await installation.prepare(entry)
        async with (
            contextlib.nullcontext(server) if isinstance(server, str) else tunnel(server, on_output) as target
        ):

            async def play(token: str, until: asyncio.Future[Any]) -> BotProcess:
                with contextlib.closing(await installation.start(entry, target, token)) as process:
                    try:
                        while not (process.ended.done() or until.done()):
                            await asyncio.wait([process.ended], timeout=_POLL_SECONDS)
                            if text := process.take_output():
                                on_output(text)
                    finally:
                        await process.stop()
                        if text := process.take_output():
                            on_output(text)
                return process

            yield play
