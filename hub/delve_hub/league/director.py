"""The thread that keeps a league's workers busy: it submits the chosen jobs, and has their results stored."""

from __future__ import annotations

import contextlib
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any, NamedTuple

from delve_games.errors import DelveError
from delve_hub import server_log
from delve_hub.league.folder import League
from delve_hub.league.job_choice import JobChooser
from delve_hub.league.job_results import record_matches, record_trial
from delve_hub.league.jobs import LeagueJob, MatchesJob
from delve_hub.league.maintenance import Maintenance
from delve_hub.league.sandbox_status import SandboxStatus
from delve_tournament.checkup import Checkup
from delve_tournament.workers.executor import Executor, open_executor
from delve_tournament.workers.worker import WorkerLostError

STUCK_SECONDS, STUCK_MOVES, STUCK_BANKS = 3600.0, 50_000, 500
"""A job has hung when it outlasts the sum of these seconds, move times and banks, and one build."""
MAX_LOST_TRIALS = 3


class Timing(NamedTuple):
    """The director's clock, and how long it waits after a failure."""

    now: Callable[[], float] = time.monotonic
    recovery_seconds: float = 10.0


DEFAULT_TIMING = Timing()


class _Running(NamedTuple):
    job: LeagueJob
    future: Future[Any]
    began: float


class Director:
    """The loop that runs a league's trials and matches on Ray, in a thread of its own."""

    def __init__(self, league: League, workers: int, sandbox: SandboxStatus, timing: Timing) -> None:
        self._league, self._workers, self._sandbox = league, workers, sandbox
        self._now, self._recovery_seconds = timing
        self._chooser = JobChooser(league, workers, timing.now)
        self._maintenance = Maintenance(league, sandbox, timing.now)
        self._stopping = threading.Event()
        self._lost_trials: Counter[int] = Counter()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Runs the loop, for which Ray must be up. Matches that are in play at the end count for nobody."""
        thread = threading.Thread(target=self._run, name="director", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            thread.join(timeout=10)

    def _run(self) -> None:
        """A league is unattended, so any error is logged, and the loop starts again with new workers."""
        while not self._stopping.is_set():
            try:
                # Even one worker is a process of its own, so that no call to the server can slow its clocks.
                with open_executor(self._workers, isolated=True, say=_log_notice) as executor:
                    self._keep_busy(executor)
            except Exception as error:
                seconds = self._recovery_seconds
                server_log.warning("league_paused", reason=server_log.reason_for(error), seconds=seconds)
                self._stopping.wait(seconds)

    def _keep_busy(self, executor: Executor) -> None:
        running: list[_Running] = []
        while not self._stopping.is_set():
            self._maintenance.run_due_tasks()
            while executor.idle and not self._sandbox.problem:
                if not (job := self._chooser.next_job([each.job for each in running])):
                    break
                running.append(_Running(job, executor.submit(job), self._now()))
            executor.wait()
            for finished in [each for each in running if each.future.done()]:
                running.remove(finished)
                self._record(finished.job, finished.future)
            if running and self._now() - running[0].began > self._longest_job_seconds:
                self._note_failure(running[0].job, WorkerLostError("Its worker has hung."))
                raise DelveError("A worker has hung, so all are replaced.")

    @property
    def _longest_job_seconds(self) -> float:
        rules = self._league.rules
        playing = STUCK_MOVES * (rules.move_time + rules.increment) + STUCK_BANKS * rules.bank
        return STUCK_SECONDS + rules.sandbox.build_time + playing

    def _record(self, job: LeagueJob, future: Future[Any]) -> None:
        if error := future.exception():
            self._note_failure(job, error)
        elif isinstance(job, MatchesJob):
            record_matches(self._league, job, future.result(), self._workers)
        else:
            record_trial(self._league, job.version, future.result())

    def _note_failure(self, job: LeagueJob, error: BaseException) -> None:
        """A failed job is tried again, unless it is a trial that keeps losing workers."""
        self._chooser.postpone(job, self._recovery_seconds)
        if isinstance(job, MatchesJob):
            server_log.warning("matches_failed", bots=job.names, reason=server_log.reason_for(error))
            return
        server_log.warning("trial_failed", bot=job.entry.name, reason=server_log.reason_for(error))
        if isinstance(error, WorkerLostError):
            self._lost_trials[job.version] += 1
        if self._lost_trials[job.version] >= MAX_LOST_TRIALS:
            problem = "Its trial kept losing the league's worker. Tell the organiser."
            record_trial(self._league, job.version, Checkup(job.entry.name, problem))


def _log_notice(text: str) -> None:
    server_log.info("ray", text=text)
