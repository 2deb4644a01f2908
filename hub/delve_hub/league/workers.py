"""Opens a league's workers: on this machine, or on each node of a cluster that can run its bots safely."""

from __future__ import annotations

import asyncio
import contextlib
import functools
from collections.abc import Callable, Iterator

from delve_games.cores import usable_cores
from delve_games.wording import join_words
from delve_hub.league.folder import League
from delve_hub.league.languages import languages_in
from delve_runner.packaging.requirements import System
from delve_runner.processes.confinement import sandbox_problem
from delve_runner.processes.in_use import is_in_use, mark_in_use
from delve_runner.sandbox.bubblewrap import Sandbox
from delve_tournament.workers.executor import Executor, open_executor
from delve_tournament.workers.ray_runtime import ray_session

_MARKS_MARKER = "marks-on-cluster"


def local_workers(wanted: int | None) -> int:
    """Returns how many workers a league has without a cluster. By default one core is left to the server."""
    return wanted or max(usable_cores() - 1, 1)


@contextlib.contextmanager
def open_workers(
    league: League,
    workers: int | None,
    ray_address: str | None,
    say: Callable[[str], object],
    *,
    for_marks: bool = False,
) -> Iterator[Executor]:
    """Yields an executor whose workers are still opening. On a cluster, their number changes with the nodes.

    Even a server's only worker is a process of its own, so that no call to the server can slow its clocks.
    A server makes way on its cluster for as long as workers are open there `for_marks`.
    """
    if not ray_address:
        with open_executor(local_workers(workers), isolated=not for_marks, say=say) as executor:
            yield executor
        return
    (marker := league.folder / _MARKS_MARKER).touch(mode=0o600)
    with ray_session(ray_address), mark_in_use(marker) if for_marks else contextlib.nullcontext():
        from delve_tournament.workers.cluster import ClusterExecutor

        def must_make_way() -> bool:
            return not for_marks and is_in_use(marker)

        test = functools.partial(node_problem, league.sandbox, System.here(), _languages(league.sandbox))
        with contextlib.closing(ClusterExecutor(test, workers, say, must_make_way)) as cluster:
            yield cluster


def node_problem(sandbox: Sandbox | None, server: System, languages: frozenset[str]) -> str | None:
    """Returns why the machine that calls this cannot run the league's bots, if it cannot.

    A bot that passed its trial on one node must start on all, so each needs the server's `languages`.
    """
    if (machine := System.here().machine) != server.machine:
        return f"Its processor is {machine}, but the league's bots are built for {server.machine}."
    if sandbox and (problem := asyncio.run(sandbox_problem(sandbox))):
        return f"It has no sandbox. {problem}"
    if lacking := sorted(languages - _languages(sandbox)):
        return f"It cannot run {join_words(lacking)}, as the server can. Install the same toolchains there."
    return None


def _languages(sandbox: Sandbox | None) -> frozenset[str]:
    return frozenset(language.title for language in languages_in(sandbox))
