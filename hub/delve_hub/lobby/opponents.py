"""The bots that the server plays. One process serves all the tables of one bot at one game."""

from __future__ import annotations

import asyncio
import contextlib
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from delve_games.background import delaying_cancellation
from delve_games.durations import format_duration
from delve_games.errors import DelveError
from delve_games.results import Forfeit
from delve_hub import server_log
from delve_hub.league import logs, versions
from delve_hub.league.folder import League
from delve_hub.lobby.settings import LobbySettings
from delve_hub.lobby.table import Bot, Table
from delve_runner.matches.arena_bot import ArenaBot
from delve_runner.packaging.entries import Entry, read_entry
from delve_runner.processes.installation import Installation
from delve_server.clock import Clock
from delve_server.matches import Match, Player
from delve_server.open_play import OpenPlay

START_SECONDS = 600.0
"""The time to start for a built-in bot, which may have to compile its search."""
MAX_CONFIGURATIONS = 64
"""A process keeps what it has prepared for each configuration, so it is replaced after this many."""


class Opponent:
    """A bot that the server plays at some tables. Its seats belong to one player, across restarts."""

    def __init__(
        self,
        bot: Bot,
        play: OpenPlay,
        settings: LobbySettings,
        read: Callable[[], tuple[Entry, float]],
        log: Callable[[str], object],
    ) -> None:
        """`read` returns its entry and the seconds that it has to start. `log` is given what it prints."""
        self.bot, self._play, self._settings, self._read, self._log = bot, play, settings, read, log
        self.player = play.arena.enrol()
        self.player.on_missed_turn = self._note_lapse
        self.lease = play.arena.lease(self.player)
        self._tables: set[Table] = set()
        self._configurations: set[str] = set()
        """The ids of its tables' configurations. The bot's socket reads this set, so it is never replaced."""
        self.needed_at = self._starting_since = settings.monotonic()
        self.due_at = 0.0
        """It is not started before this time. Of the bots that wait to start, the earliest goes first."""
        self._prepared: set[str] = set()
        """The ids of all the configurations that its present process has had."""
        self._lapses: Counter[tuple[str, int]] = Counter()
        self._task: asyncio.Task[None] | None = None
        self._supervised: ArenaBot | None = None
        self._failure: str | None = None
        self._logged: str | None = None

    @property
    def is_running(self) -> bool:
        return self._task is not None and not self._task.done()

    @property
    def is_awaited(self) -> bool:
        return any(table.awaited is self.player for table in self._tables)

    @property
    def failure(self) -> str | None:
        """Why it cannot be started, if it cannot."""
        return self._supervised.start_problem if self._supervised else self._failure

    def add_table(self, table: Table) -> None:
        self._tables.add(table)
        self._configurations.add(table.configuration.id)
        self.needed_at = self._settings.monotonic()

    def remove_table(self, table: Table) -> None:
        self._tables.discard(table)
        self._configurations &= {other.configuration.id for other in self._tables}
        table.report(self, None)

    def start(self) -> None:
        self._prepared.clear()
        self._task = asyncio.create_task(self._run())

    def stop(self) -> None:
        if self._task and not self._task.cancelling():
            self._failure, self.due_at = self.failure, self._settings.monotonic()
            if self._failure:
                self.due_at += self._settings.restarts.longest_delay
            self._task.cancel()

    async def close(self) -> None:
        self.stop()
        if self._task:
            await asyncio.wait([self._task])
        self.player.on_missed_turn = None
        self.lease.release()

    async def _run(self) -> None:
        try:
            entry, start_seconds = await asyncio.to_thread(self._read)
            async with contextlib.AsyncExitStack() as stack:
                games = {table.configuration.game for table in self._tables} or None
                self._supervised = ArenaBot(
                    entry,
                    stack.enter_context(contextlib.closing(Installation(claims_core=False, games=games))),
                    self._play,
                    self.player,
                    policy=self._settings.restarts,
                    log=self._log,
                    start_seconds=start_seconds,
                    configurations=self._configurations,
                )
                stack.push_async_callback(self._supervised.close)
                await self._supervised.keep_running()
        except (DelveError, OSError) as error:
            self._failure = str(error)
            self.due_at = self._settings.monotonic() + self._settings.restarts.longest_delay
        finally:
            self._supervised = None

    def _note_lapse(self, match: Match) -> None:
        if self._supervised and self._supervised.is_up:
            self._play.dismiss(self.player)  # Its other open turns are not at fault.
            self._supervised.stop()
        if match.id in self._play.arena.matches and (seat := match.mover) is not None:
            self._lapses[turn := (match.id, match.decisions)] += 1
            if self._lapses[turn] >= self._settings.max_lapses and match.players[seat] is self.player:
                server_log.warning("bot_forfeited", bot=self.bot.name, decision=match.decisions)
                self._play.arena.forfeit(match, seat, Forfeit.CRASH)

    def check(self) -> None:
        """Replaces a hung built-in bot, stops an idle bot, and reports to the tables what holds them up."""
        now, thinking = self._settings.monotonic(), self._play.thinking_for(self.player)
        if self.is_awaited:
            self.needed_at = now
        else:
            self._starting_since = now
        if self._supervised and self._supervised.is_up:
            self._starting_since, self._failure = now, None
            self._prepared.update(self._configurations)
            if self.bot.version is None and thinking > self._settings.bot_hung_seconds:
                self._supervised.stop()
        if now - self.needed_at > self._settings.bot_idle_seconds or len(self._prepared) > MAX_CONFIGURATIONS:
            self.stop()
        if self.failure != self._logged and self.failure:
            server_log.warning("bot_not_started", bot=self.bot.name, reason=self.failure)
        self._logged = self.failure
        in_play = {table.record.match_id for table in self._tables}
        self._lapses = Counter({turn: count for turn, count in self._lapses.items() if turn[0] in in_play})
        problem = self._problem(thinking, now - self._starting_since)
        for table in self._tables:
            table.report(self, problem if table.awaited is self.player else None)

    def _problem(self, thinking: float, starting: float) -> str | None:
        name = self.bot.name
        if self.failure:  # What a league's bot prints is for its author and the organiser alone.
            reason = "The server's log says why." if self.bot.version else self.failure[:1000]
            return f"{name} cannot be started, and the server keeps trying. {reason}"
        if starting > self._settings.bot_slow_seconds:
            return f"{name} is still starting. The first time on a machine, that can take a minute or two."
        if thinking > self._settings.bot_slow_seconds and self.bot.version is None:
            allowed = format_duration(self._settings.bot_hung_seconds)
            return f"{name} is slow to answer. After {allowed}, it is started afresh."
        return None


def _key(bot: Bot, table: Table) -> tuple[Bot, str]:
    """Tables with one key share a process. A league's bot is timed, so it has one per configuration."""
    return bot, table.configuration.id if bot.version else table.configuration.game.name


class Opponents:
    """All the bots that the server plays. It starts them when they are needed, within the limit."""

    def __init__(
        self,
        play: OpenPlay,
        league: League | None,
        sandbox_problem: Callable[[], str | None],
        settings: LobbySettings,
    ) -> None:
        self._play, self._league, self._settings = play, league, settings
        self._sandbox_problem = sandbox_problem
        self._all: dict[tuple[Bot, str], Opponent] = {}
        self._log_writer = ThreadPoolExecutor(1, "opponent-logs")

    def can_host(self, bot: Bot) -> bool:
        return bot.version in (None, versions.GREEDY) or not self._sandbox_problem()

    def clock(self, bot: Bot) -> Clock:
        return self._league.rules.clock() if self._league and bot.version else Clock()

    def player(self, bot: Bot, table: Table) -> Player:
        if (key := _key(bot, table)) not in self._all:
            self._all[key] = Opponent(
                bot, self._play, self._settings, lambda: self._read(bot), lambda text: self._log(bot, text)
            )
        return self._all[key].player

    def _at(self, table: Table) -> list[Opponent]:
        keys = {_key(chair.bot, table) for chair in table.record.chairs if chair.bot}
        return [self._all[key] for key in keys if key in self._all]

    def never_started(self, table: Table) -> bool:
        """Whether a table waits for a bot that cannot be started, and that has made no move there."""
        failed = [opponent.player for opponent in self._at(table) if opponent.failure]
        if not (match := table.match) or table.awaited not in failed:
            return False
        return all(match.players[match.mover_at(at)] is not table.awaited for at in range(match.decisions))

    def start_for(self, table: Table) -> None:
        """Starts a table's bots, if they are not running."""
        for opponent in self._at(table):
            opponent.add_table(table)
            self._start(opponent)

    def remove_table(self, table: Table) -> None:
        for opponent in self._at(table):
            opponent.remove_table(table)

    def _start(self, opponent: Opponent) -> None:
        if opponent.is_running or self._settings.monotonic() < opponent.due_at:
            return
        running = [other for other in self._all.values() if other.bot.version and other.is_running]
        if opponent.bot.version is None or len(running) < self._settings.max_league_bots:
            opponent.start()
        elif opponent.is_awaited and (idle := [o for o in running if o.failure or not o.is_awaited]):
            min(idle, key=lambda other: other.needed_at).stop()

    def check(self) -> None:
        for key, opponent in sorted(self._all.items(), key=lambda item: item[1].due_at):
            opponent.check()
            if opponent.is_awaited:
                self._start(opponent)
            elif opponent.lease.is_last and not opponent.is_running:  # It has no seat left.
                self._all.pop(key).lease.release()

    def stop_versions(self, stopped: set[int]) -> None:
        """Stops these league bots, which deletes their copies."""
        for opponent in self._all.values():
            if opponent.bot.version in stopped:
                opponent.stop()

    async def aclose(self) -> None:
        await delaying_cancellation(asyncio.gather(*(opponent.close() for opponent in self._all.values())))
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
        # Only the part after the author's name is compared, since the author may have been renamed.
        if not (self._league and found and found[0].label.split("/")[-1] == bot.name.split("/")[-1]):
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
