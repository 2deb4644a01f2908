"""Starts all that a server needs to run a league, and stops it again."""

from __future__ import annotations

import asyncio
import contextlib
import os
from collections.abc import Callable, Iterator

from delve_bots.launch.confinement import sandbox_problem
from delve_games.cores import usable_cores
from delve_hub import journal
from delve_hub.league import authors
from delve_hub.league.folder import League
from delve_hub.league.service import CONTRACT, LeagueService
from delve_hub.league.visitors import Visitors
from delve_server.dispatch import Dispatcher
from delve_server.hosting import Services
from delve_tournament.workers.ray_runtime import ray_session


class RunningLeague:
    def __init__(self, league: League, problem: str | None) -> None:
        self.league, self._problem = league, problem
        self._visitors: Visitors | None = None

    @property
    def sandbox_problem(self) -> str | None:
        return self._problem

    def holder_of(self, token: str) -> str | None:
        author = authors.holder_of(self.league, token)
        return author.name if author else None

    def services(self, dispatcher: Dispatcher) -> Services:
        self._visitors = Visitors(self.league, dispatcher, can_host=not self._problem)
        return {CONTRACT: LeagueService(self.league, self._visitors, self._problem)}

    async def stop_visits(self) -> None:
        if self._visitors:
            await self._visitors.close()


@contextlib.contextmanager
def run_league(
    folder: str | os.PathLike[str], workers: int | None, say: Callable[[str], None]
) -> Iterator[RunningLeague]:
    """By default, one core is left to the server. Raises InputError if another server has the league."""
    league = League(folder)
    with contextlib.ExitStack() as stack:
        stack.callback(league.db.close)
        stack.enter_context(league.held())
        problem = _check_sandbox(league, say)
        workers = workers or max(usable_cores() - 1, 1)
        stack.enter_context(ray_session(cpus=workers))
        from delve_hub.league.director import Director

        stack.enter_context(Director(league, workers, can_host=not problem).running())
        yield RunningLeague(league, problem)


def _check_sandbox(league: League, say: Callable[[str], None]) -> str | None:
    if not league.sandbox:
        say("Submitted bots run WITHOUT a sandbox, so every author can do all that you can on this machine.")
        journal.alarm("sandbox_off")
        return None
    if problem := asyncio.run(sandbox_problem(league.sandbox)):
        say(f"There is no sandbox here, so the league refuses submissions, and none plays. {problem}")
        say("Mend that, and start the server again.")
        journal.alarm("no_sandbox", reason=problem)
    return problem
