"""Opponents that the server does not have. Each runs on the player's machine, in a friend's seat."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterator

from delve_bots.launch import Entry
from delve_bots.launch.standalone import installed
from delve_bots.sdk.channels import Server
from delve_clients.play.backstage import running

RESTART_SECONDS, MAX_RESTART_SECONDS = 0.2, 10.0


class OwnBot:
    """Its process is started again whenever it ends."""

    def __init__(self, entry: Entry, name: str, token: str, locate: Callable[[], Server]) -> None:
        self._entry, self._name, self._token, self._locate = entry, name, token, locate
        self._last_line = ""
        self.problem = ""
        """How its last process ended."""

    @contextlib.contextmanager
    def playing(self) -> Iterator[Callable[[], None]]:
        """Yields what waits until the bot is built. That raises DelveError if it cannot be."""
        is_built = asyncio.Event()
        with running(self._keep(is_built)) as ended:

            def await_build() -> None:
                while not is_built.is_set():
                    with contextlib.suppress(TimeoutError):
                        ended.result(timeout=0.05)

            yield await_build

    def _hear(self, text: str) -> None:
        self._last_line = text.strip().rpartition("\n")[2] or self._last_line

    async def _keep(self, is_built: asyncio.Event) -> None:
        pause = RESTART_SECONDS
        while True:
            server = self._locate()
            async with installed(self._entry, server, self._hear) as play:
                is_built.set()
                while self._locate() == server:
                    self._last_line, began = "", time.monotonic()
                    process = await play(self._token, asyncio.Future())
                    words = f": {self._last_line[:200]}" if self._last_line else "."
                    self.problem = f"{self._name} {process.how_it_ended()}, and is restarted{words}"
                    lasted = time.monotonic() - began > MAX_RESTART_SECONDS
                    pause = RESTART_SECONDS if lasted else min(2 * pause, MAX_RESTART_SECONDS)
                    await asyncio.sleep(pause)
