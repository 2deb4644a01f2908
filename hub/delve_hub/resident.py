"""A bot that plays on the hub's own Arena, against people and remote bots."""

from __future__ import annotations

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator, Collection

from delve_bots.launch import Entry, Installation
from delve_games.errors import DelveError
from delve_server.dispatch import Dispatcher
from delve_server.door import door
from delve_server.matches import Player
from delve_tournament.venue.stable import Stable

RESTART_SECONDS, MAX_RESTART_SECONDS = 0.2, 30.0


class Resident:
    """Its process is replaced whenever it dies, and takes up the turns that await it."""

    def __init__(self, stable: Stable, target: str) -> None:
        self._stable, self._target = stable, target
        self.player: Player = stable.players[0]
        self.has_started = asyncio.Event()
        """Set once its first process has joined, or failed to."""
        self.problem: str | None = None
        """Why its latest process did not start, if it did not."""
        self.is_up = False
        """Whether a process has joined, and is not known to have ended."""

    def replace_process(self) -> None:
        """Kills the process, if one has joined. Another is started."""
        if self.is_up:
            self.is_up = False
            self._stable.stop(0, patience=0.0)

    async def take_output(self) -> str:
        return (await self._stable.take_output()).get(0, "")

    async def keep_alive(self) -> None:
        pause = RESTART_SECONDS
        while True:
            try:
                process = await self._stable.start(0, self._target)
            except DelveError as error:
                self.problem, pause = str(error), min(2 * pause, MAX_RESTART_SECONDS)
                self.has_started.set()
            else:
                self.problem, self.is_up, pause = None, True, RESTART_SECONDS
                self.has_started.set()
                await asyncio.shield(process.ended)
                self.replace_process()
            await asyncio.sleep(pause)


@contextlib.asynccontextmanager
async def resident(
    entry: Entry,
    dispatcher: Dispatcher,
    configurations: Collection[str],
    start_seconds: float,
    *,
    player: Player | None = None,
) -> AsyncIterator[Resident]:
    """Yields once the bot has joined, or failed to. It gets ready for these configurations first.

    Given a `player`, it takes over that one's seats, and leaves them as they are when it goes.
    """
    async with contextlib.AsyncExitStack() as stack:
        installation = Installation(secrets.token_hex(8), claims_core=False)
        stack.callback(installation.close)
        await installation.prepare(entry)
        target = "" if entry.sandbox else await stack.enter_async_context(door(dispatcher, configurations))
        stable = Stable([entry], start_seconds, installation, dispatcher, configurations)
        if player:
            dispatcher.arena.release(stable.players[0])
            stable.players[0], player.holds = player, player.holds + 1
        stack.push_async_callback(stable.close)
        bot = Resident(stable, target)
        stable.in_background(bot.keep_alive())
        await bot.has_started.wait()
        yield bot
