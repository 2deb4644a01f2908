"""Starts all that a server needs to run a league, and stops it again."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator

from delve_games.cores import usable_cores
from delve_hub.league import authors
from delve_hub.league.director import USUAL_TIMING, Director, Timing
from delve_hub.league.folder import League
from delve_hub.league.sandbox_status import SandboxStatus
from delve_hub.league.service import CONTRACT, LeagueService
from delve_hub.league.visitors import Visitors
from delve_server.dispatch import Dispatcher
from delve_server.hosting import Services
from delve_tournament.workers.ray_runtime import ray_session


class RunningLeague:
    def __init__(self, league: League, sandbox: SandboxStatus) -> None:
        self.league, self._sandbox = league, sandbox
        self._visitors: Visitors | None = None

    @property
    def sandbox_problem(self) -> str | None:
        return self._sandbox.problem

    def holder_of(self, token: str) -> str | None:
        author = authors.holder_of(self.league, token)
        return author.name if author else None

    def services(self, dispatcher: Dispatcher) -> Services:
        self._visitors = Visitors(self.league, dispatcher, self._sandbox)
        return {CONTRACT: LeagueService(self.league, self._visitors, self._sandbox)}

    async def stop_visits(self) -> None:
        if self._visitors:
            await self._visitors.close()


@contextlib.contextmanager
def run_league(
    folder: str | os.PathLike[str],
    workers: int | None,
    say: Callable[[str], None],
    timing: Timing = USUAL_TIMING,
) -> Iterator[RunningLeague]:
    """By default, one core is left to the server. Raises InputError if another server has the league."""
    league = League(folder)
    with contextlib.ExitStack() as stack:
        stack.callback(league.db.close)
        stack.enter_context(league.held())
        sandbox = stack.enter_context(SandboxStatus(league).watching(say))
        workers = workers or max(usable_cores() - 1, 1)
        stack.enter_context(ray_session(cpus=workers))
        stack.enter_context(Director(league, workers, sandbox, timing).running())
        yield RunningLeague(league, sandbox)
