"""A bot's folder as the opponent of a Gymnasium environment.

The environment holds the matches. The bot plays copies of them on an Arena of its own, which are rebuilt from
their seeds and actions whenever it is started. So an environment can be pickled, and outlives a crash.
"""

from __future__ import annotations

import asyncio
import contextlib
import functools
import os
import threading
import weakref
from collections.abc import Coroutine, Sequence
from typing import Any, TypeVar

import numpy as np

from delve_bots.environments.opponents import Episode
from delve_games.background import in_thread
from delve_games.durations import format_duration
from delve_games.errors import DelveError
from delve_games.game import Configuration
from delve_runner.matches.arena_bot import ArenaBot
from delve_runner.packaging.entries import Entry
from delve_runner.processes.installation import Installation
from delve_runner.processes.process import with_log
from delve_runner.processes.supervised import RestartPolicy
from delve_server.admission import compile_for_play
from delve_server.arena import Arena, NewMatch
from delve_server.clock import Clock
from delve_server.matches import Match
from delve_server.open_play import OpenPlay

T = TypeVar("T")

START_SECONDS = 600.0
"""There is no flag to raise this, and a bot that fails says so at once."""
TRIES = 3
"""How often a bot is asked for the same move. Nobody is rated here, so a passing fault costs it nothing."""


class FolderOpponent:
    """An environment's opponent that runs in a process of its own, from its first move until `close`."""

    def __init__(self, entry: Entry, configuration: Configuration, move_time: float) -> None:
        self._entry, self._configuration, self._clock = entry, configuration, Clock(move_time)
        self._host = _BotHost(entry, configuration, self._clock)
        weakref.finalize(self, _stop_soon, self._host)

    def __reduce__(self) -> tuple[Any, ...]:
        return FolderOpponent, (self._entry, self._configuration, self._clock.move)

    def choose(self, episodes: Sequence[Episode]) -> list[int]:
        """Raises DelveError, with the end of the bot's log, if it cannot start or keeps failing."""
        seats = [[opponent is self for opponent in episode.opponents] for episode in episodes]
        return _run(self._host.choose(episodes, seats))

    def finish(self, episodes: Sequence[Episode]) -> None:
        if self._host.is_open:
            _run(self._host.finish(episodes))

    def close(self) -> None:
        if self._host.is_open:
            _run(self._host.close())


class _BotHost:
    """An Arena and one supervised bot, with a match for each episode in which the bot has been asked."""

    def __init__(self, entry: Entry, configuration: Configuration, clock: Clock) -> None:
        self._entry, self._configuration, self._clock = entry, configuration, clock
        self._resources = contextlib.AsyncExitStack()
        self._matches: dict[int, Match] = {}
        """By the `id` of their episodes, which refer to the opponent and so would keep it alive."""
        self._opened_in: int | None = None

    @property
    def is_open(self) -> bool:
        """A forked process does not share its parent's bot."""
        return self._opened_in == os.getpid()

    def _open(self) -> None:
        self._resources, self._matches = contextlib.AsyncExitStack(), {}
        compile_for_play(self._configuration)
        self._play = OpenPlay(arena := Arena())
        self._resources.enter_context(arena.reserving(self._configuration))
        installation = Installation(games=[self._configuration.game])
        self._resources.callback(installation.close)
        player, self._others = arena.enrol(), arena.enrol()
        for each in (player, self._others):
            each.on_missed_turn = lambda match: None  # So the Arena times neither while it has no stream.
            arena.lease(each)
        self._bot = ArenaBot(
            self._entry,
            installation,
            self._play,
            player,
            policy=RestartPolicy(),
            log=lambda text: None,
            start_seconds=START_SECONDS,
            configurations=[self._configuration.id],
        )
        self._resources.push_async_callback(self._bot.close)
        self._opened_in = os.getpid()

    async def choose(self, episodes: Sequence[Episode], seats: Sequence[Sequence[bool]]) -> list[int]:
        """`seats` says, for each episode, which are the bot's."""
        try:
            for _ in range(TRIES):
                if not self.is_open:
                    self._open()
                    await self._bot.start_once()
                matches = [self._catch_up(*pair) for pair in zip(episodes, seats, strict=True)]
                decisions = {
                    match: len(each.match.actions) for match, each in zip(matches, episodes, strict=True)
                }
                if not (problem := await self._wait_for_moves(decisions)):
                    return [match.actions[decision] for match, decision in decisions.items()]
                await self.close()
            raise DelveError(problem)
        except BaseException:
            await self.close()
            raise

    def _catch_up(self, episode: Episode, seats: Sequence[bool]) -> Match:
        """Returns an episode's match, with all its actions. The bot may have made further moves there."""
        if id(episode) not in self._matches:
            players = tuple(self._bot.player if is_own else self._others for is_own in seats)
            names = tuple(self._entry.name if is_own else "other" for is_own in seats)
            new = NewMatch(episode.seed, names, players)
            (self._matches[id(episode)],) = self._play.arena.start(self._configuration, [new], self._clock)
        self._take_actions(match := self._matches[id(episode)], episode)
        return match

    def _take_actions(self, match: Match, episode: Episode) -> None:
        if not match.departures:
            for action in episode.match.actions[match.decisions :]:
                self._play.arena.answer(match.turn(), np.array([action]), 0.0)

    async def _wait_for_moves(self, decisions: dict[Match, int]) -> str:
        """Waits until the bot has made a decision in each match. Returns what went wrong, if anything did."""

        def is_due() -> bool:
            return all(match.decisions > decision or match.over for match, decision in decisions.items())

        failed = f"{self._entry.name} failed at the same move {TRIES} times. The last time, it"
        if await self._play.play_until(is_due, [self._bot.player]):
            report = await self._bot.wait()
            return with_log(f"{failed} {report.description}.", report.log_tail)
        if any(match.departures for match in decisions):
            return f"{failed} took over {format_duration(self._clock.move)}. Raise move_time."
        return ""

    async def finish(self, episodes: Sequence[Episode]) -> None:
        """Plays their matches to the end, for a bot that hears endings, and forgets them."""
        for episode in episodes:
            if match := self._matches.pop(id(episode), None):
                self._take_actions(match, episode)
                self._play.arena.remove([match])

    async def close(self) -> None:
        self._opened_in = None
        await self._resources.aclose()


@functools.cache
def _event_loop(pid: int) -> asyncio.AbstractEventLoop:
    """Returns the loop that all of a process's opponents share, since gRPC serves only one loop well."""
    loop = asyncio.new_event_loop()
    in_thread(loop.run_forever)
    return loop


def _run(coroutine: Coroutine[Any, Any, T]) -> T:
    future = asyncio.run_coroutine_threadsafe(coroutine, _event_loop(os.getpid()))
    try:
        return future.result()
    finally:
        future.cancel()  # For Ctrl-C.


def _stop_soon(host: _BotHost) -> None:
    """Stops the bot of an environment that was never closed. The loop's own thread cannot wait for that."""
    if host.is_open:
        closing = asyncio.run_coroutine_threadsafe(host.close(), _event_loop(os.getpid()))
        if threading.current_thread() is threading.main_thread():
            closing.result()
