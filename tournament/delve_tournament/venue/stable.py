"""The processes of a venue's bots: started, restarted after a fault, and stopped."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Collection, Coroutine, Sequence
from typing import Any, NamedTuple

from delve_bots.launch import BotProcess, Installation
from delve_bots.launch.process import with_log
from delve_games.durations import format_duration
from delve_games.errors import DelveError
from delve_server.arena import Arena
from delve_server.matches import Player
from delve_tournament.lineup import MAX_RUNNING, Lineup

EXIT_SECONDS = 1.0
"""For a bot whose stream has closed to print its last words and exit by itself."""
STARTED_TOGETHER = 3


class Epitaph(NamedTuple):
    how_it_ended: str
    last_words: str


class Stable:
    """Bots are known by their index in the lineup."""

    def __init__(self, lineup: Lineup, installation: Installation, arena: Arena) -> None:
        self._lineup, self._installation, self._arena = lineup, installation, arena
        self.players = [arena.enrol() for _ in lineup.entries]
        for player in self.players:
            player.holds += 1
        self._bots = {player.number: bot for bot, player in enumerate(self.players)}
        self._running: dict[int, BotProcess] = {}
        self._joining: dict[int, asyncio.Future[None]] = {}
        self._stopping: dict[int, asyncio.Task[Epitaph]] = {}
        self._output: defaultdict[int, str] = defaultdict(str)
        self._tasks: set[asyncio.Task[Any]] = set()

    def bot(self, number: int) -> int:
        return self._bots[number]

    def in_background(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    async def start(self, bot: int, target: str) -> None:
        """Returns when the bot has joined. Raises DelveError, with the end of its log, if it does not."""
        if bot in self._stopping:
            await asyncio.shield(self._stopping[bot])
        entry, patience = self._lineup.entries[bot], self._lineup.start_seconds
        joining = self._joining[bot] = asyncio.get_running_loop().create_future()
        process = self._running[bot] = await self._installation.start(entry, target, self.players[bot].token)
        await asyncio.wait([joining, process.ended], timeout=patience, return_when=asyncio.FIRST_COMPLETED)
        if not joining.done():
            problem = (
                f"{entry.name} {process.how_it_ended()} before it joined the server."
                if process.ended.done()
                else f"{entry.name} did not join the server within {format_duration(patience)}. "
                "Does it call `play`? If it needs longer, raise --start-time."
            )
            self.stop(bot, patience=0.0)
            raise DelveError(with_log(problem, (await self._stopping[bot]).last_words))

    async def try_out(self, bots: Sequence[int], target: str) -> None:
        """Starts each bot, and keeps as many running as may."""
        places = asyncio.Semaphore(STARTED_TOGETHER)

        async def try_one(bot: int) -> None:
            async with places:
                await self.start(bot, target)
                if len(self._running) > MAX_RUNNING:
                    self.stop(bot, patience=0.0)

        await asyncio.gather(*(self.in_background(try_one(bot)) for bot in bots))

    def joined(self, player: Player) -> None:
        joining = self._joining.get(self.bot(player.number))
        if joining and not joining.done():
            joining.set_result(None)

    def stop(self, bot: int, *, patience: float) -> None:
        if process := self._running.pop(bot, None):
            self._arena.change_token(self.players[bot])
            self._stopping[bot] = asyncio.create_task(self._finish(bot, process, patience))

    def epitaph(self, bot: int) -> asyncio.Task[Epitaph]:
        """Of the last of the bot's processes to have been stopped."""
        return self._stopping[bot]

    async def _finish(self, bot: int, process: BotProcess, patience: float) -> Epitaph:
        await process.stop(patience)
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
