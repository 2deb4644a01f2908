"""Decides which process plays each seat, and which processes are kept running."""

from __future__ import annotations

import asyncio
import contextlib
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from delve_games.background import delaying_cancellation
from delve_games.errors import DelveError
from delve_runner.matches.arena_bot import ArenaBot
from delve_runner.matches.chunk_state import SeatedFixture
from delve_runner.matches.fixtures import Chunk
from delve_runner.matches.lineup import Lineup
from delve_runner.packaging.bot_options import OptionValue
from delve_runner.processes.installation import Installation
from delve_runner.processes.supervised import RestartPolicy
from delve_server.dispatch import Dispatcher
from delve_server.matches import Player

STARTED_TOGETHER = 3
MAX_SEEDS = 100_000
"""A process is replaced after this many seeds, so that the record of them stays small."""
_RESTARTS = RestartPolicy(first_delay=1.0, healthy_seconds=0.0, max_failures=3)
"""A bot that has joined is restarted at once, because each of its faults already costs it a match."""


@dataclass(eq=False)
class Instance:
    """One of the processes that play for a bot, and the seeds that it has met."""

    bot: int
    number: int
    supervised: ArenaBot
    seeds: set[int] = field(default_factory=set)


class BotProcesses:
    """Starts, restarts and stops the bots' processes for one match runner. Bots are indexed as in the lineup.

    No process of a folder bot meets a seed twice, since it could remember the cards and secrets of the first
    match. So such a bot has as many instances as it needs. A built-in bot remembers nothing, and has one.
    """

    def __init__(
        self,
        lineup: Lineup,
        installation: Installation,
        dispatcher: Dispatcher,
        *,
        configuration_id: str,
        target: str | None,
        remote: Mapping[int, Player],
    ) -> None:
        """The `remote` bots join by themselves, and have no process here."""
        self._lineup, self._installation, self._dispatcher = lineup, installation, dispatcher
        self._configuration_id, self._target, self._remote = configuration_id, target, remote
        self._entries = list(lineup.entries)
        """The lineup's entries, with any options that have been set since."""
        self.by_player: dict[Player, ArenaBot] = {}
        self._instances: defaultdict[int, list[Instance]] = defaultdict(list)
        self._in_use: dict[Instance, None] = {}
        """The instances that may have a process, with the least recently used first."""
        self._output: defaultdict[int, str] = defaultdict(str)
        self._leases = contextlib.ExitStack()

    async def start(self, bots: Iterable[int]) -> None:
        """Starts one instance for each mention of a bot. Raises DelveError if one does not join."""
        instances = [
            self._instance(bot, number) for bot, count in Counter(bots).items() for number in range(count)
        ]
        size = self._lineup.max_processes
        for first in range(0, len(instances), size):
            await self._make_room(part := instances[first : first + size])
            await _start_together(part, ArenaBot.start_once)

    async def set_options(self, bot: int, values: Mapping[str, OptionValue]) -> None:
        """Gives a folder bot options, and stops its processes if those are new. No match may be in play."""
        entry = self._lineup.entries[bot].with_options(values, name=self._entries[bot].name)
        if entry.all_options == self._entries[bot].all_options:
            return
        self._entries[bot] = entry
        await self._stop([instance for instance in self._in_use if instance.bot == bot])
        for instance in self._instances[bot]:
            instance.supervised.entry, instance.supervised.start_problem = entry, None
            instance.supervised.forget_failures()

    async def seat(self, chunk: Chunk) -> list[SeatedFixture]:
        """Chooses and starts the processes for a chunk. No match may be in play."""
        await self._stop([instance for instance in self._in_use if len(instance.seeds) > MAX_SEEDS])
        seated, needed = [], dict[Instance, None]()
        for fixture in chunk.fixtures:
            players, highest = [], 0
            for bot in fixture.bots:
                if bot in self._remote:
                    players.append(self._remote[bot])
                    continue
                instance = self._instance_new_to(bot, fixture.seed)
                players.append(instance.supervised.player)
                needed[instance], highest = None, max(highest, instance.number)
            seated.append(SeatedFixture(fixture, tuple(players), highest))
        await self._make_room(list(needed))
        await _start_together([each for each in needed if each.bot not in chunk.withdrawn], _start_if_it_can)
        return seated

    def _instance_new_to(self, bot: int, seed: int) -> Instance:
        """Returns the bot's first instance that has not met this seed, and records that it now has."""
        if self._lineup.entries[bot].built_in:
            return self._instance(bot, 0)
        number = 0
        while seed in (instance := self._instance(bot, number)).seeds:
            number += 1
        instance.seeds.add(seed)
        return instance

    def _instance(self, bot: int, number: int) -> Instance:
        instances = self._instances[bot]
        if number == len(instances):
            instances.append(Instance(bot, number, self._supervise(bot)))
        return instances[number]

    def _supervise(self, bot: int) -> ArenaBot:
        def log(text: str) -> None:
            self._output[bot] += text

        player = self._dispatcher.arena.enrol()
        self._leases.callback(self._dispatcher.arena.lease(player).release)
        self.by_player[player] = ArenaBot(
            self._entries[bot],
            self._installation,
            self._dispatcher,
            player,
            policy=_RESTARTS,
            log=log,
            start_seconds=self._lineup.start_seconds,
            configurations=[self._configuration_id],
            target=self._target,
        )
        return self.by_player[player]

    async def _make_room(self, needed: Sequence[Instance]) -> None:
        """Stops the least recently used instances that are not needed, down to the lineup's limit."""
        for instance in needed:
            self._in_use.pop(instance, None)
        spare = len(self._in_use) + len(needed) - self._lineup.max_processes
        await self._stop(list(self._in_use)[: max(spare, 0)])
        self._in_use.update(dict.fromkeys(needed))

    async def _stop(self, instances: Sequence[Instance]) -> None:
        await asyncio.gather(*(instance.supervised.close() for instance in instances))
        for instance in instances:
            del self._in_use[instance]
            instance.seeds.clear()

    async def new_output(self, player: Player) -> str:
        """Returns what a player's process has printed since its log was last read, and keeps it there."""
        instance = next(each for each in self._in_use if each.supervised.player is player)
        known = len(self._output.get(instance.bot, ""))
        await instance.supervised.catch_up_log()
        return self._output.get(instance.bot, "")[known:]

    async def take_output(self) -> dict[int, str]:
        """Returns what each bot has printed since the last call."""
        for instance in self._in_use:
            await instance.supervised.flush_log()
        output, self._output = self._output, defaultdict(str)
        return dict(output)

    async def close(self) -> None:
        with self._leases:
            await delaying_cancellation(asyncio.gather(*(bot.close() for bot in self.by_player.values())))


async def _start_if_it_can(bot: ArenaBot) -> None:
    """Starts a bot ahead of its first turn. One that fails is tried again when it must move."""
    if not (bot.is_up or bot.start_problem):
        with contextlib.suppress(DelveError):
            await bot.start_once()


async def _start_together(
    instances: Sequence[Instance], start: Callable[[ArenaBot], Awaitable[None]]
) -> None:
    """Starts a few at a time. The first error cancels the rest, and is raised."""
    places = asyncio.Semaphore(STARTED_TOGETHER)

    async def start_one(instance: Instance) -> None:
        async with places:
            await start(instance.supervised)

    try:
        async with asyncio.TaskGroup() as group:
            for instance in instances:
                group.create_task(start_one(instance))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
