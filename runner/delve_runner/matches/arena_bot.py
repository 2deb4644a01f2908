"""Joins a supervised bot to an Arena in this process."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable, Collection

from delve_runner.packaging.entries import Entry
from delve_runner.processes.installation import Installation
from delve_runner.processes.supervised import Credentials, RestartPolicy, SupervisedBot
from delve_server.bot_socket import bot_socket
from delve_server.dispatch import Dispatcher
from delve_server.matches import Player

EXIT_SECONDS = 1.0
"""How long a bot whose stream has closed has to print its error or hear its last endings, and exit."""


class ArenaBot(SupervisedBot):
    """A supervised bot that plays for one player of an Arena in this process.

    Each of its processes has a token of its own, and is stopped when its stream closes.
    """

    def __init__(
        self,
        entry: Entry,
        installation: Installation,
        dispatcher: Dispatcher,
        player: Player,
        *,
        policy: RestartPolicy,
        log: Callable[[str], object],
        start_seconds: float,
        configurations: Collection[str],
        target: str | None = None,
    ) -> None:
        """The caller holds a lease on `player` until the bot is closed.

        A process that is in a sandbox, or has no `target`, joins through a socket of its own. There it is
        told only of `configurations`, which are ids.
        """
        super().__init__(entry, installation, policy=policy, log=log, start_seconds=start_seconds)
        self.player = player
        self._dispatcher, self._configurations, self._target = dispatcher, configurations, target
        self._has_joined = asyncio.Event()
        player.on_turns, player.on_leave = self._note_turns, self._note_left
        player.may_blame_game = not entry.sandbox

    async def _connect(self, resources: contextlib.AsyncExitStack) -> Credentials:
        self._has_joined.clear()
        if self.entry.sandbox or not (target := self._target):
            target = await resources.enter_async_context(bot_socket(self._dispatcher, self._configurations))
        return Credentials(target, self.player.token)

    async def _wait_until_joined(self) -> None:
        await self._has_joined.wait()

    def _note_turns(self, has_turns: bool) -> None:
        if self._process:
            self._has_joined.set()
            self._process.set_running(has_turns)

    def _note_left(self, needs_time: bool) -> None:
        if self._has_joined.is_set():  # Otherwise the stream belonged to an earlier process.
            self.stop(grace_seconds=EXIT_SECONDS if needs_time else 0.0)

    def stop(self, grace_seconds: float = 0.0) -> None:
        if self._process:
            self._dispatcher.arena.change_token(self.player)
        super().stop(grace_seconds)

    async def close(self) -> None:
        """Its open turns, if it has any, count as no fault."""
        self._dispatcher.dismiss(self.player)
        await super().close()
