"""Whether this machine can run submitted bots."""

from __future__ import annotations

import asyncio
from collections.abc import Callable

from delve_hub import server_log
from delve_hub.league.folder import League
from delve_runner.processes.confinement import sandbox_problem

RETRY_SECONDS = 30.0
_ON_A_CLUSTER = "submitted bots play only on other nodes, and not against people or remote bots"


class SandboxStatus:
    """The result of the last test of a league's sandbox. While `problem` is set, no bot starts here."""

    def __init__(self, league: League, say: Callable[[str], None], *, has_cluster: bool = False) -> None:
        """Tests the sandbox, and tells the organiser if it is off or broken."""
        self._sandbox, self._has_cluster = league.sandbox, has_cluster
        self.problem = asyncio.run(sandbox_problem(self._sandbox)) if self._sandbox else None
        if not self._sandbox:
            say("Submitted bots run WITHOUT a sandbox, so authors can do all that you can on this machine.")
            server_log.warning("sandbox_off")
        elif problem := self.problem:
            effect = _ON_A_CLUSTER if has_cluster else "the league refuses submissions, and none plays"
            say(f"There is no sandbox here, so {effect}. {problem}")
            say(f"It is tried again every {RETRY_SECONDS:g} seconds.")
            server_log.warning("no_sandbox", reason=problem)

    @property
    def refuses_uploads(self) -> bool:
        """Whether no upload could be tried. On a cluster, one can always wait for a node with a sandbox."""
        return bool(self.problem) and not self._has_cluster

    def retry(self) -> None:
        """Tests the sandbox again, if its last test failed."""
        if self._sandbox and self.problem:
            self.problem = asyncio.run(sandbox_problem(self._sandbox))
            if not self.problem:
                server_log.info("sandbox_works")
