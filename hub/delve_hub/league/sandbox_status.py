"""Whether this machine can run submitted bots."""

from __future__ import annotations

import asyncio
import contextlib
import threading
from collections.abc import Callable, Iterator

from delve_hub import server_log
from delve_hub.league.folder import League
from delve_runner.sandbox.bubblewrap import Sandbox
from delve_runner.sandbox.confinement import sandbox_problem

RETRY_SECONDS = 30.0


class SandboxStatus:
    """The result of the last test of a league's sandbox. While `problem` is set, no submitted bot starts."""

    def __init__(self, league: League) -> None:
        self._sandbox = league.sandbox
        self.problem: str | None = None

    @contextlib.contextmanager
    def watching(self, say: Callable[[str], None]) -> Iterator[SandboxStatus]:
        """Tests the sandbox now, and if it fails, again from time to time until it works."""
        stopping = threading.Event()
        if not self._sandbox:
            say("Submitted bots run WITHOUT a sandbox, so authors can do all that you can on this machine.")
            server_log.warning("sandbox_off")
        elif problem := asyncio.run(sandbox_problem(self._sandbox)):
            self.problem = problem
            say(f"There is no sandbox here, so the league refuses submissions, and none plays. {problem}")
            say(f"It is tried again every {RETRY_SECONDS:g} seconds.")
            server_log.warning("no_sandbox", reason=problem)
            threading.Thread(target=self._retry, args=(self._sandbox, stopping), daemon=True).start()
        try:
            yield self
        finally:
            stopping.set()

    def _retry(self, sandbox: Sandbox, stopping: threading.Event) -> None:
        while self.problem and not stopping.wait(RETRY_SECONDS):
            self.problem = asyncio.run(sandbox_problem(sandbox))
        if not self.problem:
            server_log.info("sandbox_works")
