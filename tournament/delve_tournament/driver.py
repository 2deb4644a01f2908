"""Plays what a stored run is missing. Only this writes to the store, whole chunks to a transaction."""

from __future__ import annotations

import contextlib
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

import numpy as np

from delve_runner.matches.lineup import Lineup
from delve_tournament.adjudicator import Adjudicator
from delve_tournament.backlog import Backlog
from delve_tournament.chunk_jobs import EncodedChunk, PlayChunk, StartBots, StopBots
from delve_tournament.comparison import Comparison
from delve_tournament.plan import Plan
from delve_tournament.runs.blocks import Block
from delve_tournament.runs.logs import Logs
from delve_tournament.runs.store import ALL_ROUNDS, Store
from delve_tournament.schedule import Keys
from delve_tournament.spec import RunSpec
from delve_tournament.workers.executor import POLL_SECONDS, Executor, open_executor, uses_ray
from delve_tournament.workers.ray_runtime import StartCancelledError
from delve_tournament.workers.worker import WorkerLostError

MATCHES_PER_SAVE = 50_000
"""A transaction ends with the chunk that reaches this. No worker is given a chunk while one is written."""
MAX_UNSAVED_PER_WORKER = 2
"""The most chunks in play or waiting to be stored, for each worker. This bounds the driver's memory."""


class Progress:
    """Hears how a run is going. This one ignores it all; override what you want to show."""

    def notice(self, text: str) -> None:
        """Something that the user should know."""

    def preparing(self, doing: str) -> None:
        """A step of start-up has begun."""

    def playing(self, done: int, total: int, comparison: Comparison | None) -> None:
        """Called several times a second in play, with the number of matches stored so far."""


class RunInterrupted(KeyboardInterrupt):
    """The run was stopped by Ctrl-C or SIGTERM. Its finished matches are stored, and it can be resumed."""

    def __init__(self, folder: Path, matches: int, *, has_begun: bool = True) -> None:
        saved = f"Stopped, with {matches:,} matches saved in {folder}."
        super().__init__(saved if has_begun else "Stopped before play began, with nothing changed.")
        self.folder, self.matches, self.has_begun = folder, matches, has_begun


class Driver:
    """Hands a run's missing matches to workers in chunks, and stores their results."""

    def __init__(self, store: Store, spec: RunSpec, progress: Progress) -> None:
        self._store, self._spec, self._progress = store, spec, progress
        self._logs = Logs(store.folder, self._plan.names)
        self._adjudicator, self._backlog = Adjudicator(store), Backlog(store)
        self._unsaved: dict[Future[EncodedChunk], Keys] = {}
        """The chunks that are in play or waiting to be stored, oldest first."""
        self._done = 0
        self._saved_at = 0.0
        self.has_begun = False
        """Whether every bot has started, and play has begun."""
        self.is_interrupted = False

    @property
    def _plan(self) -> Plan:
        """The adjudicator changes it when the pilot ends."""
        return self._store.plan()

    def run(self) -> None:
        """Returns when the run is complete, or `is_interrupted`."""
        self._adjudicator.catch_up()
        self._rewind()
        if self._adjudicator.is_decided or not self._backlog:
            self._begin()
            return
        # Ray takes SIGTERM for itself as it starts, so the signals are taken again.
        with (
            contextlib.suppress(StartCancelledError),
            self._taking_signals(),
            self._open_executor() as executor,
            self._taking_signals(),
        ):
            self._start_bots(executor)
            if not self.is_interrupted:
                self._begin()
                self._play(executor)
                self._stop_bots(executor)
        self._adjudicator.catch_up()

    def _open_executor(self) -> contextlib.AbstractContextManager[Executor]:
        plan, spec = self._plan, self._spec
        if uses_ray(spec.workers, spec.ray_address):
            self._progress.preparing("Joining Ray" if spec.ray_address else "Starting Ray")
        lineup = Lineup(
            configuration=plan.configuration.to_json(),
            entries=plan.entries,
            clock=plan.clock,
            start_seconds=plan.start_seconds,
            batch=spec.batch,
            max_processes=self._backlog.max_processes,
            luck=plan.luck,
            keeps_notes=True,
        )
        return open_executor(
            spec.workers,
            ray_address=spec.ray_address,
            lineup=lineup,
            most_jobs=len(plan.schedule) - self._done,
            say=self._progress.notice,
            is_cancelled=lambda: self.is_interrupted,
        )

    def _start_bots(self, executor: Executor) -> None:
        """Raises DelveError, before any match, if a bot cannot be built or started on some machine."""
        self._progress.preparing("Starting the bots")
        while not (executor.is_ready or self.is_interrupted):
            executor.wait()
        shares = self._bots_to_start(executor)
        starts = [executor.submit(StartBots(bots), worker) for worker, bots in shares.items()]
        while starts and not self.is_interrupted:
            executor.wait()
            for start in [start for start in starts if start.done()]:
                starts.remove(start)
                with contextlib.suppress(WorkerLostError):
                    start.result()

    def _bots_to_start(self, executor: Executor) -> dict[int, list[int]]:
        """Each worker starts all its processes if they fit. If not, a machine tries each program once."""
        entries = self._plan.entries
        active = [bot for bot in self._plan.playing if bot not in self._adjudicator.withdrawn]
        processes = [bot for bot in active for _ in range(self._backlog.processes[bot])]
        if len(processes) <= self._backlog.max_processes:
            return dict.fromkeys(executor.idle, processes)
        programs, shares = list({entries[bot].source: bot for bot in active}.values()), {}
        for worker in executor.idle:
            beside = [other for other in executor.idle if executor.host(other) == executor.host(worker)]
            shares[worker] = programs[beside.index(worker) :: len(beside)]
        return shares

    def _begin(self) -> None:
        """Added bots are stored only now, so that one which never starts cannot spoil the run."""
        self._store.save_plan(self._plan)
        self.has_begun, self._saved_at = True, time.monotonic()

    def _play(self, executor: Executor) -> None:
        while not (self.is_interrupted or self._adjudicator.is_decided) and (self._backlog or self._unsaved):
            self._hand_out(executor)
            self._report()
            executor.wait(0 if self._next_to_save() else POLL_SECONDS)
            if finished := self._next_to_save():
                self._receive(executor, finished)
        self._report()
        executor.halt()
        self._save([future.result() for future in self._unsaved if future.done() and not future.exception()])

    def _next_to_save(self) -> list[Future[EncodedChunk]]:
        """Returns the oldest finished chunks, as many as one transaction takes."""
        finished, matches = [], 0
        for future, keys in self._unsaved.items():
            if matches < MATCHES_PER_SAVE and future.done():
                finished.append(future)
                matches += len(keys)
        return finished

    def _hand_out(self, executor: Executor, arriving: int = 0) -> None:
        """`arriving` is the number of matches that have come back, and are not stored yet."""
        schedule = replace(self._plan.schedule)  # A copy has none of the caches, which cannot be pickled.
        left = len(self._plan.schedule) - self._done - arriving - sum(map(len, self._unsaved.values()))
        withdrawn = {bot: withdrawal.forfeit for bot, withdrawal in self._adjudicator.withdrawn.items()}
        for worker in executor.idle:
            if not self._backlog or len(self._unsaved) >= MAX_UNSAVED_PER_WORKER * len(executor):
                return
            keys = self._backlog.take(worker, left, len(executor))
            narrow = keys.astype(np.min_scalar_type(keys.max()))  # Ray is far slower over 100 kB.
            job = PlayChunk(schedule, narrow, withdrawn, self._plan.luck_bots)
            self._unsaved[executor.submit(job, worker)] = keys
            left -= len(keys)

    def _receive(self, executor: Executor, finished: Sequence[Future[EncodedChunk]]) -> None:
        """Stores chunks. Any of their matches that are missing, as when a worker is lost, go out again."""
        results, handed_out = [], 0
        for future in finished:
            handed_out += len(keys := self._unsaved.pop(future))
            if not isinstance(future.exception(), WorkerLostError):
                results.append(result := future.result())
                self._backlog.note_pace(result.matches, result.seconds, result.round_trips)
                if result.matches < len(keys):
                    self._backlog.note_cut_short(result.blocks)
        if sum(result.matches for result in results) == handed_out:
            self._hand_out(executor, handed_out)  # First, so that no worker waits for the disk.
        kept = self._save(results)
        withdrawn, had_luck = set(self._adjudicator.withdrawn), self._plan.luck
        unfinished = (int(keys[0, 0]) + 1 for keys in self._unsaved.values())
        if self._adjudicator.catch_up(ALL_ROUNDS[: min(unfinished, default=None)]) or kept < handed_out:
            self._rewind()
        if had_luck and not self._plan.luck and self._plan.luck_choice:
            self._progress.notice(self._plan.luck_choice.reason)
        for bot in self._adjudicator.withdrawn.keys() - withdrawn:
            faults = self._adjudicator.withdrawn[bot].faults
            self._progress.notice(
                f"{self._plan.names[bot]} is withdrawn: it failed {faults} matches in a row."
            )

    def _stop_bots(self, executor: Executor) -> None:
        stops = [executor.submit(StopBots(), worker) for worker in executor.idle]
        executor.drain(stops)
        for stop in stops:
            if stop.done() and not stop.exception():
                self._logs.add(stop.result())

    def _save(self, results: Sequence[EncodedChunk]) -> int:
        """Returns how many of the matches were kept."""
        if not results:
            return 0
        chunks, now = [self._adjudicator.standing(result.blocks) for result in results], time.monotonic()
        self._done += self._store.add(chunks, now - self._saved_at)
        self._saved_at = now
        for result, blocks in zip(results, chunks, strict=True):
            self._logs.add(result.output)
            self._log_problems(blocks)
        return sum(block.matches for blocks in chunks for block in blocks)

    def _log_problems(self, blocks: Sequence[Block]) -> None:
        for match in (match for block in blocks for match in block.with_problems()):
            for seat in match.seats:
                if seat.problem:
                    number = self._plan.schedule.number(match.key)
                    self._logs.add({seat.bot: f"[delve] Match {number}: {seat.problem}\n"})

    def _rewind(self) -> None:
        self._done = self._store.matches
        self._backlog.rewind(self._adjudicator.judged, list(self._unsaved.values()))

    def _report(self) -> None:
        tally = self._adjudicator.tally
        self._progress.playing(self._done, len(self._plan.schedule), tally.comparison if tally else None)

    @contextlib.contextmanager
    def _taking_signals(self) -> Iterator[None]:
        """Makes Ctrl-C a request to stop, so that it cannot cut a chunk off on its way to the store."""

        def interrupt(*_: object) -> None:
            if not (self.is_interrupted or self.has_begun):
                self._progress.preparing("Stopping")
            self.is_interrupted = True

        with contextlib.ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGINT, signal.SIGTERM):
                    stack.callback(signal.signal, number, signal.signal(number, interrupt) or signal.SIG_DFL)
            yield
