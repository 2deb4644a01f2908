"""Runs one bot against a server that is already there."""

from __future__ import annotations

import asyncio
import contextlib
import secrets
from collections.abc import Callable

from delve_bots.launch.entries import Entry
from delve_bots.launch.installation import Installation
from delve_games.errors import DelveError

_POLL_SECONDS = 0.1


def run_bot(entry: Entry, server: str, token: str, *, on_output: Callable[[str], object]) -> None:
    """Returns when the bot exits, and raises DelveError if it failed. `on_output` is given what it prints."""

    async def run() -> None:
        with contextlib.closing(Installation(secrets.token_hex(8))) as installation:
            await installation.prepare(entry)
            with contextlib.closing(await installation.start(entry, server, token)) as process:
                try:
                    while not process.ended.done():
                        await asyncio.wait([process.ended], timeout=_POLL_SECONDS)
                        if text := process.take_output():
                            on_output(text)
                finally:
                    await process.stop()
                    if text := process.take_output():
                        on_output(text)
        if process.status != 0:
            raise DelveError(f"{entry.name} {process.how_it_ended()}.")

    asyncio.run(run())
