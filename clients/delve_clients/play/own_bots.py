"""Opponents that the server does not have. Each runs on the player's machine, in a friend's seat."""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future

from delve_bots.sdk.channels import Server
from delve_clients.play import saved
from delve_games.background import in_event_loop
from delve_runner.packaging.entries import Entry
from delve_runner.processes.remote import remote_bot
from delve_runner.processes.supervised import ExitReport, RestartPolicy
from delve_tournament.runs.logs import LOGS, Logs, log_paths

_RESTARTS = RestartPolicy(first_delay=0.4, longest_delay=10.0, healthy_seconds=10.0)


class OwnBot:
    """A player's own opponent, which is supervised from a thread beside the terminal's."""

    def __init__(self, entry: Entry, name: str, token: str, locate: Callable[[], Server]) -> None:
        self._entry, self.name, self._token, self._locate = entry, name, token, locate
        folder = saved.private_folder(LOGS).parent
        self._logs, (self.log_path,) = Logs(folder, [name]), log_paths(folder, [name])
        self._built: Future[None] = Future()
        self._seated: Future[None] = Future()
        self.problem = ""
        """How its last process ended."""

    @contextlib.contextmanager
    def building(self) -> Iterator[Callable[[], None]]:
        """Yields a function that waits until the bot is built, and raises DelveError if it cannot be."""
        with in_event_loop(self._run()) as ended:

            def await_build() -> None:
                concurrent.futures.wait([self._built, ended], return_when=FIRST_COMPLETED)
                if ended.done():
                    ended.result()

            yield await_build

    def start(self) -> None:
        """Starts the bot's process. Call this once its token holds a seat."""
        self._seated.set_result(None)

    async def _run(self) -> None:
        async with remote_bot(self._entry, self._locate, policy=_RESTARTS, log=self._log) as bot:
            self._built.set_result(None)
            await asyncio.wrap_future(self._seated)
            bot.token = self._token
            await bot.keep_running(self._note_exit)

    def _log(self, text: str) -> None:
        self._logs.add({0: text})

    def _note_exit(self, report: ExitReport) -> None:
        last_line = report.log_tail.rpartition("\n")[2][:200]
        ending = f": {last_line}" if last_line else "."
        self.problem = f"{self.name} {report.description}, and is restarted{ending}"
