"""The processes of a venue's bots: started, restarted after a fault, and stopped."""

from __future__ import annotations

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Collection, Coroutine, Sequence
from typing import Any, NamedTuple

from delve_bots.launch import BotProcess, Entry, Installation
from delve_bots.launch.confinement import check_sandbox
from delve_bots.launch.process import with_log
from delve_games.durations import format_duration
from delve_games.errors import DelveError, HarnessError
from delve_server.dispatch import Dispatcher
from delve_server.door import door
from delve_server.matches import Player
from delve_tournament.lineup import MAX_RUNNING

EXIT_SECONDS = 1.0
"""For a bot whose stream has closed to print its last words and exit by itself."""
STARTED_TOGETHER = 3


class Epitaph(NamedTuple):
    how_it_ended: str
    last_words: str


class Stable:
    """Bots are known by their index in `entries`."""

    def __init__(
        self,
        entries: Sequence[Entry],
        start_seconds: float,
        installation: Installation,
        dispatcher: Dispatcher,
        configurations: Collection[str] | None = None,
    ) -> None:
        """Bots in sandboxes are told of these `configurations`, or else of all that are in use."""
        self._configurations = configurations
        self._start_seconds, self._installation = start_seconds, installation
        self._dispatcher, self._arena = dispatcher, dispatcher.arena
        self._entries: list[Entry] = []
        self.players: list[Player] = []
        self._bots: dict[int, int] = {}
        for entry in entries:
            self.add(entry)
        self._running: dict[int, BotProcess] = {}
        self._doors: defaultdict[int, contextlib.AsyncExitStack] = defaultdict(contextlib.AsyncExitStack)
        self._stopping: dict[int, asyncio.Task[Epitaph]] = {}
        self._output: defaultdict[int, str] = defaultdict(str)
        self._tasks: set[asyncio.Task[Any]] = set()

    def add(self, entry: Entry) -> int:
        """Adds a bot that is not running yet, and returns its index."""
        player = self._arena.enrol()
        player.holds += 1
        self._bots[player.number] = len(self.players)
        self._entries.append(entry)
        self.players.append(player)
        return self._bots[player.number]

    def bot(self, number: int) -> int:
        return self._bots[number]

    def in_background(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    async def start(self, bot: int, target: str) -> BotProcess:
        """Returns when the bot has joined. Raises DelveError, with the end of its log, if it does not.

        That is a HarnessError if the bot is not to blame. A bot in a sandbox joins by a door of its own,
        rather than at `target`.
        """
        if bot in self._stopping:
            await asyncio.shield(self._stopping[bot])
        entry, player, patience = self._entries[bot], self.players[bot], self._start_seconds
        try:
            if entry.sandbox:
                opening = door(self._dispatcher, self._configurations)
                target = await self._doors[bot].enter_async_context(opening)
            process = self._running[bot] = await self._installation.start(entry, target, player.token)
        except OSError as error:
            raise HarnessError(f"Cannot start {entry.name}: {error}.") from None
        joining = asyncio.get_running_loop().create_future()

        def attend(is_wanted: bool) -> None:
            process.attend(is_wanted)
            if not joining.done():
                joining.set_result(None)

        player.attend = attend
        await asyncio.wait([joining, process.ended], timeout=patience, return_when=asyncio.FIRST_COMPLETED)
        if not joining.done():
            problem = (
                f"{entry.name} {process.how_it_ended()} before it joined the server."
                if process.ended.done()
                else f"{entry.name} did not join the server within {format_duration(patience)}. "
                f"Does it call `play`?{'' if entry.is_packed else ' If it needs longer, raise --start-time.'}"
            )
            self.stop(bot, patience=0.0)
            problem = with_log(problem, (await self._stopping[bot]).last_words)
            if entry.sandbox:
                await check_sandbox(entry.sandbox)
            raise (HarnessError if entry.built_in else DelveError)(problem)
        return process

    async def try_out(self, bots: Sequence[int], target: str) -> None:
        """Starts each bot, and keeps as many running as may."""
        places = asyncio.Semaphore(STARTED_TOGETHER)

        async def try_one(bot: int) -> None:
            async with places:
                await self.start(bot, target)
                if len(self._running) > MAX_RUNNING:
                    self.stop(bot, patience=0.0)

        await asyncio.gather(*(self.in_background(try_one(bot)) for bot in bots))

    def stop(self, bot: int, *, patience: float) -> None:
        if process := self._running.pop(bot, None):
            self._arena.change_token(self.players[bot])
            self._stopping[bot] = asyncio.create_task(self._finish(bot, process, patience))

    def epitaph(self, bot: int) -> asyncio.Task[Epitaph]:
        """Of the last of the bot's processes to have been stopped."""
        return self._stopping[bot]

    async def _finish(self, bot: int, process: BotProcess, patience: float) -> Epitaph:
        await process.stop(patience)
        await self._doors[bot].aclose()
        self._output[bot] += process.take_output()
        epitaph = Epitaph(process.how_it_ended(), process.last_words())
        process.close()
        return epitaph

    def surplus(self, needed: Collection[int]) -> list[int]:
        """Returns the bots to stop, so that those needed can run within the limit."""
        idle = [bot for bot in self._running if bot not in needed]
        return idle[: max(len(idle) + len(needed) - MAX_RUNNING, 0)]

    async def take_output(self) -> dict[int, str]:
        await asyncio.gather(*self._stopping.values())
        for bot, process in self._running.items():
            self._output[bot] += process.take_output()
        output, self._output = self._output, defaultdict(str)
        return {bot: text for bot, text in output.items() if text}

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for bot in list(self._running):
            self.stop(bot, patience=0.0)
        await asyncio.gather(*self._stopping.values())
        for unused in self._doors.values():
            await unused.aclose()
        for player in self.players:
            self._arena.release(player)
