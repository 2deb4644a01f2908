"""Starts all that a server needs to run a league, and stops it again."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator

from delve_hub.league import authors
from delve_hub.league.director import DEFAULT_TIMING, Director, Timing
from delve_hub.league.folder import League
from delve_hub.league.organiser_service import CONTRACT as ORGANISER
from delve_hub.league.organiser_service import OrganiserService
from delve_hub.league.receiving import UploadReceiver
from delve_hub.league.remote_bots import RemoteBots
from delve_hub.league.sandbox_status import SandboxStatus
from delve_hub.league.service import CONTRACT, LeagueService
from delve_hub.league.worker_report import WorkerReport, write_report
from delve_hub.league.workers import local_workers
from delve_server.dispatch import Dispatcher
from delve_server.hosting import Services
from delve_tournament.workers.ray_runtime import ray_session


class RunningLeague:
    """A league whose director is running, and what the server needs of it."""

    def __init__(self, league: League, sandbox: SandboxStatus) -> None:
        self.league, self._sandbox = league, sandbox
        self._remote_bots: RemoteBots | None = None

    @property
    def sandbox_problem(self) -> str | None:
        return self._sandbox.problem

    def holder_of(self, token: str) -> str | None:
        author = authors.holder_of(self.league, token)
        return author.name if author else None

    def services(self, dispatcher: Dispatcher) -> Services:
        self._remote_bots = RemoteBots(self.league, dispatcher, self._sandbox)
        uploads = UploadReceiver(self.league, self._sandbox)
        return {
            CONTRACT: LeagueService(self.league, self._remote_bots, uploads),
            ORGANISER: OrganiserService(self.league, uploads),
        }

    async def stop_remote_bots(self) -> None:
        if self._remote_bots:
            await self._remote_bots.close()


@contextlib.contextmanager
def run_league(
    folder: str | os.PathLike[str],
    workers: int | None,
    say: Callable[[str], None],
    timing: Timing = DEFAULT_TIMING,
    *,
    ray_address: str | None = None,
) -> Iterator[RunningLeague]:
    """Runs a league, by default on all cores but one, or on all the CPUs of the cluster at `ray_address`.

    Raises:
        DelveError: if another server has the league, or the cluster cannot be joined.
    """
    league = League(folder)
    with contextlib.ExitStack() as stack:
        stack.callback(league.db.close)
        stack.enter_context(league.server_lock())
        write_report(league, WorkerReport())  # A server that was killed has left its own.
        sandbox = SandboxStatus(league, say, has_cluster=bool(ray_address))
        stack.enter_context(ray_session(ray_address, local_workers(workers)))
        stack.enter_context(Director(league, workers, ray_address, sandbox, timing).running())
        yield RunningLeague(league, sandbox)
