"""The bots that the server plays. One process serves all the tables of one bot at one game."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from delve_games.durations import format_duration
from delve_games.errors import DelveError
from delve_games.results import Forfeit
from delve_hub import server_log
from delve_hub.league import logs, versions
from delve_hub.league.folder import League
from delve_hub.lobby.table import Bot, Table
from delve_runner.matches.arena_bot import ArenaBot
from delve_runner.packaging.entries import Entry, read_entry
from delve_runner.processes.installation import Installation
from delve_runner.processes.supervised import RestartPolicy
from delve_server.clock import Clock
from delve_server.matches import Match, Player
from delve_server.open_play import OpenPlay

RESTARTS = RestartPolicy()
START_SECONDS = 600.0
"""For a built-in bot, which may have to compile its search."""
SLOW_SECONDS, HUNG_SECONDS = 10.0, 60.0
"""A table that waits this long for a start or a move is told so; and then the bot's process is replaced."""
IDLE_SECONDS = 600.0
"""A bot that has had no turn for this long is stopped, until it has one."""
MAX_LAPSES = 3
"""A bot that fails so often at one decision forfeits that match, and goes on with its others."""
MAX_LEAGUE_BOTS = 8
"""Running at once. The one that has waited longest for a turn makes way."""
MAX_CONFIGURATIONS = 64
"""A process keeps what it has prepared for each, so it is replaced after meeting this many."""


class Opponent:
    """A bot that the server plays at some tables. Its seats belong to one player, across restarts."""

    def __init__(
        self, bot: Bot, play: OpenPlay, read: Callable[[], tuple[Entry, float]], log: Callable[[str], object]
    ) -> None:
        """`read` returns its entry and the seconds that it has to start. `log` is given what it prints."""
        self.bot, self._play, self._read, self._log = bot, play, read, log
        self.player = play.arena.enrol()
        self.player.on_lapse = self._note_lapse
        self.lease = play.arena.lease(self.player)
        self.tables: set[Table] = set()
        self.needed_at = time.monotonic()
        self.due_at = 0.0
        """Before this it is not started, and of those who wait for a place, the earliest goes first."""
        self._configurations: set[str] = set()
        """Those that its process has met."""
        self._lapses: Counter[tuple[str, int]] = Counter()
        self._stay: asyncio.Task[None] | None = None
        self._supervised: ArenaBot | None = None
        self._failure: str | None = None
        self._logged: str | None = None
        self._awaited_down_since = time.monotonic()

    @property
    def is_running(self) -> bool:
        return self._stay is not None and not self._stay.done()

    @property
    def is_awaited(self) -> bool:
        return any(table.awaited is self.player for table in self.tables)

    @property
    def failure(self) -> str | None:
        """Why it cannot be started, if it cannot."""
        return self._supervised.start_problem if self._supervised else self._failure

    def start(self) -> None:
        self._configurations.clear()
        self._stay = asyncio.create_task(self._run())

    def stop(self) -> None:
        if self._stay and not self._stay.cancelling():
            self._failure = self.failure
            self.due_at = time.monotonic() + (RESTARTS.longest_delay if self._failure else 0.0)
            self._stay.cancel()

    async def close(self) -> None:
        self.stop()
        if self._stay:
            await asyncio.wait([self._stay])
        self.player.on_lapse = None
        self.lease.release()

    async def _run(self) -> None:
        try:
            entry, start_seconds = await asyncio.to_thread(self._read)
            async with contextlib.AsyncExitStack() as stack:
                self._supervised = ArenaBot(
                    entry,
                    stack.enter_context(contextlib.closing(Installation(claims_core=False))),
                    self._play,
                    self.player,
                    policy=RESTARTS,
                    log=self._log,
                    start_seconds=start_seconds,
                    configurations=_ConfigurationsOf(self.tables),
                )
                stack.push_async_callback(self._supervised.close)
                await self._supervised.keep_running()
        except (DelveError, OSError) as error:
            self._failure, self.due_at = str(error), time.monotonic() + RESTARTS.longest_delay
        finally:
            self._supervised = None

    def _note_lapse(self, match: Match) -> None:
        if self._supervised and self._supervised.is_up:
            self._supervised.stop()
        if match.id in self._play.arena.matches and (seat := match.mover) is not None:
            self._lapses[turn := (match.id, match.decisions)] += 1
            if self._lapses[turn] >= MAX_LAPSES and match.players[seat] is self.player:
                server_log.warning("bot_forfeited", bot=self.bot.name, decision=match.decisions)
                self._play.arena.forfeit(match, seat, Forfeit.CRASH)

    def look_over(self) -> None:
        """Replaces a process that is stuck, stops an idle one, and tells the tables what holds them up."""
        now, thinking = time.monotonic(), self._play.thinking_for(self.player)
        if self.is_awaited:
            self.needed_at = now
        else:
            self._awaited_down_since = now
        if self._supervised and self._supervised.is_up:
            self._awaited_down_since, self._failure = now, None
            self._configurations.update(_ConfigurationsOf(self.tables))
            if self._is_hung(thinking):
                self._supervised.stop()
        if now - self.needed_at > IDLE_SECONDS or len(self._configurations) > MAX_CONFIGURATIONS:
            self.stop()
        if self.failure != self._logged and self.failure:
            server_log.warning("bot_not_started", bot=self.bot.name, reason=self.failure)
        self._logged = self.failure
        in_play = {table.sheet.match_id for table in self.tables}
        self._lapses = Counter({turn: count for turn, count in self._lapses.items() if turn[0] in in_play})
        problem = self._problem(thinking, now - self._awaited_down_since)
        for table in self.tables:
            table.report(self, problem if table.awaited is self.player else None)

    def _is_hung(self, thinking: float) -> bool:
        """A league's bot has a clock for this."""
        return self.bot.version is None and thinking > HUNG_SECONDS

    def _problem(self, thinking: float, starting: float) -> str | None:
        name = self.bot.name
        if self.failure:  # What a league's bot prints is for its author and the organiser alone.
            reason = "The server's log says why." if self.bot.version else self.failure[:1000]
            return f"{name} cannot be started, and the server keeps trying. {reason}"
        if starting > SLOW_SECONDS:
            return f"{name} is still starting. The first time on a machine, that can take a minute or two."
        if thinking > SLOW_SECONDS and self.bot.version is None:
            return f"{name} is slow to answer. After {format_duration(HUNG_SECONDS)}, it is started afresh."
        return None


def _key(bot: Bot, table: Table) -> tuple[Bot, str]:
    """A league's bot is on a clock, so it has a process for each configuration, which gets ready for that."""
    return bot, table.configuration.id if bot.version else table.configuration.game.name


class _ConfigurationsOf:
    """The ids that some tables have, at whatever time it is read."""

    def __init__(self, tables: set[Table]) -> None:
        self._tables = tables

    def __iter__(self) -> Iterator[str]:
        return iter({table.configuration.id for table in self._tables})

    def __len__(self) -> int:
        return len(set(self))

    def __contains__(self, wanted: object) -> bool:
        return wanted in set(self)


class Opponents:
    def __init__(
        self, play: OpenPlay, league: League | None, sandbox_problem: Callable[[], str | None]
    ) -> None:
        self._play, self._league, self._sandbox_problem = play, league, sandbox_problem
        self._all: dict[tuple[Bot, str], Opponent] = {}
        self._log_writer = ThreadPoolExecutor(1, "opponent-logs")

    def can_host(self, bot: Bot) -> bool:
        return bot.version in (None, versions.GREEDY) or not self._sandbox_problem()

    def clock(self, bot: Bot) -> Clock:
        return self._league.rules.clock() if self._league and bot.version else Clock()

    def player(self, bot: Bot, table: Table) -> Player:
        if (key := _key(bot, table)) not in self._all:
            self._all[key] = Opponent(
                bot, self._play, lambda: self._read(bot), lambda text: self._log(bot, text)
            )
        return self._all[key].player

    def at(self, table: Table) -> list[Opponent]:
        keys = {_key(chair.bot, table) for chair in table.sheet.chairs if chair.bot}
        return [self._all[key] for key in keys if key in self._all]

    def never_started(self, table: Table) -> bool:
        """Whether a table waits for a bot that cannot be started, and that has made no move there."""
        if not (match := table.match) or not any(
            o.failure and o.player is table.awaited for o in self.at(table)
        ):
            return False
        movers = {match.pool.mover_at(match.place, decision) for decision in range(match.decisions)}
        return all(match.players[seat] is not table.awaited for seat in movers)

    def attend(self, table: Table) -> None:
        """Gets a table's bots ready to move."""
        for opponent in self.at(table):
            opponent.tables.add(table)
            opponent.needed_at = time.monotonic()
            self._start(opponent)

    def leave(self, table: Table) -> None:
        for opponent in self.at(table):
            opponent.tables.discard(table)
            table.report(opponent, None)

    def _start(self, opponent: Opponent) -> None:
        if opponent.is_running or time.monotonic() < opponent.due_at:
            return
        running = [other for other in self._all.values() if other.bot.version and other.is_running]
        if opponent.bot.version is None or len(running) < MAX_LEAGUE_BOTS:
            opponent.start()
        elif opponent.is_awaited and (idle := [o for o in running if o.failure or not o.is_awaited]):
            min(idle, key=lambda other: other.needed_at).stop()

    def look_over(self) -> None:
        for key, opponent in sorted(self._all.items(), key=lambda item: item[1].due_at):
            opponent.look_over()
            if opponent.is_awaited:
                self._start(opponent)
            elif opponent.lease.is_last and not opponent.is_running:  # It has no seat left.
                self._all.pop(key).lease.release()

    async def close(self) -> None:
        await asyncio.gather(*(opponent.close() for opponent in self._all.values()))
        await asyncio.to_thread(self._log_writer.shutdown)

    def _log(self, bot: Bot, text: str) -> None:
        """What a league's bot prints goes to its author's log, and what any other prints to the server's."""
        if self._league and bot.version:
            self._log_writer.submit(_add_to_log, self._league, bot.version, text)
        else:
            server_log.info("bot_output", bot=bot.name, text=text)

    def _read(self, bot: Bot) -> tuple[Entry, float]:
        if bot.version is None:
            return read_entry(bot.name), START_SECONDS
        found = versions.select(self._league, "id = ?", bot.version) if self._league else []
        if not (self._league and found and found[0].label == bot.name):
            raise DelveError("The server no longer runs the league that it belongs to.")
        if not self.can_host(bot):
            raise DelveError(f"There is no sandbox to run it in. {self._sandbox_problem()}")
        is_built_in = bot.version == versions.GREEDY
        seconds = START_SECONDS if is_built_in else self._league.rules.start_time
        return versions.entry_of(self._league, found[0]), seconds


def _add_to_log(league: League, version: int, text: str) -> None:
    try:
        logs.add_logs(league, {version: text})
    except DelveError as error:
        server_log.warning("log_not_stored", reason=str(error))
