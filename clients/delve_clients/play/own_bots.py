"""Opponents that the server does not have. Each runs on the player's machine, in a friend's seat."""

from __future__ import annotations

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable, Iterator

from delve_bots.launch import Entry
from delve_bots.launch.standalone import installed
from delve_bots.sdk.channels import Server
from delve_clients.play.link import POLL_SECONDS
from delve_games.background import in_event_loop

RESTART_SECONDS, MAX_RESTART_SECONDS = 0.2, 10.0


class OwnBot:
    """Its process is started again whenever it ends."""

    def __init__(self, entry: Entry, name: str, token: str, locate: Callable[[], Server]) -> None:
        self._entry, self._name, self._token, self._locate = entry, name, token, locate
        self._last_line = ""
        self._is_built, self._is_seated = threading.Event(), threading.Event()
        self.problem = ""
        """How its last process ended."""

    @contextlib.contextmanager
    def building(self) -> Iterator[Callable[[], None]]:
        """Yields what waits until the bot is built. That raises DelveError if it cannot be."""
        with in_event_loop(self._keep()) as ended:

            def await_build() -> None:
                while not self._is_built.wait(POLL_SECONDS):
                    if ended.done():
                        ended.result()

            yield await_build

    def start(self) -> None:
        """Call this once its token holds a seat."""
        self._is_seated.set()

    def _hear(self, text: str) -> None:
        self._last_line = text.strip().rpartition("\n")[2] or self._last_line

    async def _keep(self) -> None:
        pause = RESTART_SECONDS
        while True:
            server = self._locate()
            async with installed(self._entry, server, self._hear) as play:
                self._is_built.set()
                while not self._is_seated.is_set():
                    await asyncio.sleep(POLL_SECONDS)
                while self._locate() == server:
                    self._last_line, began = "", time.monotonic()
                    process = await play(self._token, asyncio.Future())
                    words = f": {self._last_line[:200]}" if self._last_line else "."
                    self.problem = f"{self._name} {process.how_it_ended()}, and is restarted{words}"
                    lasted = time.monotonic() - began > MAX_RESTART_SECONDS
                    pause = RESTART_SECONDS if lasted else min(2 * pause, MAX_RESTART_SECONDS)
                    await asyncio.sleep(pause)
