"""A bot on this machine that plays on a server in another process."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator, Callable

from delve_bots.sdk.channels import Server
from delve_games.background import run_to_end
from delve_games.errors import DelveError
from delve_runner.packaging.entries import Entry
from delve_runner.processes.installation import Installation
from delve_runner.processes.supervised import Credentials, RestartPolicy, SupervisedBot
from delve_runner.processes.tunnel import tunnel


class RemoteBot(SupervisedBot):
    """A supervised bot whose server is elsewhere, so that only its process can be watched."""

    token = ""
    """For its next process."""

    def __init__(
        self,
        entry: Entry,
        installation: Installation,
        locate: Callable[[], Server | str],
        *,
        policy: RestartPolicy,
        log: Callable[[str], object],
    ) -> None:
        """`locate` returns the server, before each start. One that is text is handed to the bot as it is."""
        super().__init__(entry, installation, policy=policy, log=log)
        self._locate = locate

    async def _connect(self, resources: contextlib.AsyncExitStack) -> Credentials:
        if not isinstance(server := self._locate(), str):
            server = await resources.enter_async_context(tunnel(server, self._log))
        return Credentials(server, self.token)


@contextlib.asynccontextmanager
async def remote_bot(
    entry: Entry, locate: Callable[[], Server | str], *, policy: RestartPolicy, log: Callable[[str], object]
) -> AsyncIterator[RemoteBot]:
    """Yields a bot that is built, and not yet started. Raises DelveError if it cannot be built."""
    with contextlib.closing(Installation()) as installation:
        await installation.prepare(entry)
        bot = RemoteBot(entry, installation, locate, policy=policy, log=log)
        try:
            yield bot
        finally:
            await bot.close()


def run_bot(entry: Entry, server: Server | str, token: str, *, on_output: Callable[[str], object]) -> None:
    """Runs a bot once, and passes on what it prints. Raises DelveError if it fails."""

    async def run() -> None:
        async with remote_bot(entry, lambda: server, policy=RestartPolicy(), log=on_output) as bot:
            bot.token = token
            await bot.start_once()
            report = await bot.wait()
        if report.status != 0:
            raise DelveError(f"{entry.name} {report.description}.")

    run_to_end(run())
