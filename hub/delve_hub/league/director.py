"""The thread that keeps a league's workers busy: it submits the chosen jobs, and has their results stored."""

from __future__ import annotations

import contextlib
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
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
from delve_hub.league.worker_report import WorkerReport, write_report
from delve_hub.league.workers import open_workers
from delve_server.refusals import NotFoundError
from delve_tournament.checkup import Checkup
from delve_tournament.workers.executor import Executor, Machine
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

    def __init__(
        self,
        league: League,
        workers: int | None,
        ray_address: str | None,
        sandbox: SandboxStatus,
        timing: Timing,
    ) -> None:
        self._league, self._sandbox = league, sandbox
        self._workers, self._ray_address = workers, ray_address
        self._now, self._recovery_seconds = timing
        self._chooser = JobChooser(league, timing.now)
        self._maintenance = Maintenance(league, sandbox, timing.now)
        self._stopping = threading.Event()
        self._lost_trials: Counter[int] = Counter()
        self._failure = ""
        """Why the last job failed, if it did."""
        self._reported: WorkerReport | None = None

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
                with open_workers(self._league, self._workers, self._ray_address, _log_notice) as executor:
                    self._keep_busy(executor)
            except Exception as error:
                seconds = self._recovery_seconds
                server_log.warning("league_paused", reason=server_log.reason_for(error), seconds=seconds)
                self._failure = _one_line(error)
                self._report([])
                self._stopping.wait(seconds)

    def _keep_busy(self, executor: Executor) -> None:
        running: list[_Running] = []
        while not self._stopping.is_set():
            self._maintenance.run_due_tasks()
            self._report(machines := executor.machines)
            workers = sum(machine.workers for machine in machines)
            while executor.idle and not self._sandbox.refuses_uploads:
                if not (job := self._next_job(running, workers)):
                    break
                running.append(_Running(job, executor.submit(job), self._now()))
            executor.wait()
            for finished in [each for each in running if each.future.done()]:
                running.remove(finished)
                self._record(finished.job, finished.future)
            if running and self._now() - running[0].began > self._longest_job_seconds:
                self._note_failure(running[0].job, WorkerLostError("Its worker has hung."))
                raise DelveError("A worker has hung, so all are replaced.")

    def _next_job(self, running: Sequence[_Running], workers: int) -> LeagueJob | None:
        try:
            return self._chooser.next_job([each.job for each in running], workers)
        except NotFoundError:  # A chosen bot was removed just now, so the next choice will not have it.
            return None

    def _report(self, machines: Sequence[Machine]) -> None:
        """Publishes the state of the workers, if it has changed."""
        if self._sandbox.refuses_uploads:
            problem = f"It has no sandbox. {self._sandbox.problem}"
            machines = [machine._replace(workers=0, problem=problem) for machine in machines]
        if (report := WorkerReport(tuple(machines), self._failure)) != self._reported:
            self._reported = report
            write_report(self._league, report)

    @property
    def _longest_job_seconds(self) -> float:
        rules = self._league.rules
        playing = STUCK_MOVES * (rules.move_time + rules.increment) + STUCK_BANKS * rules.bank
        return STUCK_SECONDS + rules.sandbox.build_time + playing

    def _record(self, job: LeagueJob, future: Future[Any]) -> None:
        self._failure = ""
        if error := future.exception():
            self._note_failure(job, error)
        elif isinstance(job, MatchesJob):
            record_matches(self._league, job, result := future.result())
            if result.mistakes and not result.played:  # Its bots stay first in line, and would hold all up.
                self._chooser.postpone(job, self._recovery_seconds)
                self._failure = _one_line(result.mistakes[0])
        else:
            record_trial(self._league, job.version, future.result())

    def _note_failure(self, job: LeagueJob, error: BaseException) -> None:
        """A failed job is tried again, unless it is a trial that keeps losing workers."""
        self._chooser.postpone(job, self._recovery_seconds)
        self._failure = _one_line(error)
        if isinstance(job, MatchesJob):
            server_log.warning("matches_failed", bots=job.names, reason=server_log.reason_for(error))
            return
        server_log.warning("trial_failed", bot=job.entry.name, reason=server_log.reason_for(error))
        if isinstance(error, WorkerLostError):
            self._lost_trials[job.version] += 1
        if self._lost_trials[job.version] >= MAX_LOST_TRIALS:
            problem = "Its trial kept losing the league's worker. Tell the organiser."
            record_trial(self._league, job.version, Checkup(job.entry.name, problem))


def _one_line(error: BaseException) -> str:
    return " ".join(str(error).split())[:500] or type(error).__name__


def _log_notice(text: str) -> None:
    server_log.info("ray", text=text)
