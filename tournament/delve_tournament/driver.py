"""Plays what a stored run is missing. Only this writes to the store, a chunk to a transaction."""

from __future__ import annotations

import contextlib
import signal
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from delve_tournament.backlog import Backlog
from delve_tournament.comparison import Comparison
from delve_tournament.fixtures import Chunk, ChunkResult
from delve_tournament.judge import Judge
from delve_tournament.lineup import Lineup
from delve_tournament.runs.logs import Logs
from delve_tournament.runs.store import Store
from delve_tournament.spec import RunSpec
from delve_tournament.workers.ray_runtime import StartCancelledError, ray_session

if TYPE_CHECKING:
    from delve_tournament.workers.crew import Crew

_POLL_SECONDS = 0.2


class Progress:
    """Hears how a run is going. This one ignores it all; override what you want to show."""

    def notice(self, text: str) -> None:
        """Something that the user should know."""

    def preparing(self, doing: str) -> None:
        """A step of start-up has begun."""

    def playing(self, done: int, total: int, comparison: Comparison | None) -> None:
        """So many matches are stored."""


class RunInterrupted(KeyboardInterrupt):
    """The run was stopped by Ctrl-C or SIGTERM. Its finished matches are stored, and it can be resumed."""

    def __init__(self, folder: Path, matches: int, *, has_begun: bool = True) -> None:
        saved = f"Stopped, with {matches:,} matches saved in {folder}."
        super().__init__(saved if has_begun else "Stopped before play began, with nothing changed.")
        self.folder, self.matches, self.has_begun = folder, matches, has_begun


class Driver:
    def __init__(self, store: Store, spec: RunSpec, progress: Progress) -> None:
        self._store, self._spec, self._progress = store, spec, progress
        self._plan = store.plan()
        self._logs = Logs(store.folder, self._plan.names)
        self._judge, self._backlog = Judge(store), Backlog(store)
        self._done = 0
        self._saved_at = 0.0
        self.has_begun = False
        """Whether every bot has started, and play has begun."""
        self.is_interrupted = False

    def run(self) -> None:
        """Returns when the run is complete, or `is_interrupted`."""
        self._judge.catch_up()
        self._rewind([])
        if self._judge.is_decided or not self._backlog:
            self._begin()
            return
        self._progress.preparing("Joining Ray" if self._spec.ray_address else "Starting Ray")
        # Ray takes SIGTERM for itself as it starts, so the signals are taken again.
        with (
            contextlib.suppress(StartCancelledError),
            self._taking_signals(),
            ray_session(self._spec.ray_address, self._spec.workers, is_cancelled=lambda: self.is_interrupted),
            self._taking_signals(),
        ):
            if self.is_interrupted:
                return
            crew = self._hire()
            try:
                self._play(crew)
                for result in crew.halt():
                    self._save(result)
            finally:
                for output in crew.close():
                    self._logs.add(output)
        self._judge.catch_up()

    def _begin(self) -> None:
        """Added bots are stored only now, so that one which never starts cannot spoil the run."""
        self._store.save_plan(self._plan)
        self.has_begun, self._saved_at = True, time.monotonic()

    def _hire(self) -> Crew[Chunk]:
        from delve_tournament.workers.crew import Crew, usual_workers

        plan = self._plan
        lineup = Lineup(
            configuration=plan.configuration.to_json(),
            entries=plan.entries,
            clock=plan.clock,
            start_seconds=plan.start_seconds,
            batch=self._spec.batch,
            luck=plan.luck,
        )
        self._progress.preparing("Starting the bots")
        size = self._spec.workers or usual_workers(len(plan.schedule) - self._done)
        active = [bot for bot in range(len(plan.entries)) if bot not in self._judge.withdrawn]
        return Crew(lineup, size, active, self._progress.notice)

    def _play(self, crew: Crew[Chunk]) -> None:
        while not (crew.is_ready or self.is_interrupted):
            list(crew.wait(_POLL_SECONDS))
        if self.is_interrupted:
            return
        self._begin()
        while not (self.is_interrupted or self._judge.is_decided) and (self._backlog or crew.jobs):
            self._hand_out(crew)
            self._report()
            for chunk, result in crew.wait(_POLL_SECONDS):
                self._receive(crew, chunk, result)
        self._report()

    def _receive(self, crew: Crew[Chunk], chunk: Chunk, result: ChunkResult | None) -> None:
        kept = 0
        if result:
            self._backlog.note_pace(result)
            if len(result.played) == len(chunk.fixtures):
                # First, so that no worker waits for the disk.
                self._hand_out(crew, arriving=len(result.played))
            kept = self._save(result)
        withdrawn = set(self._judge.withdrawn)
        if self._judge.catch_up() or kept < len(chunk.fixtures):
            self._rewind(crew.jobs)
        for bot in self._judge.withdrawn.keys() - withdrawn:
            faults = self._judge.withdrawn[bot].faults
            self._progress.notice(
                f"{self._plan.names[bot]} is withdrawn: it failed {faults} matches in a row."
            )

    def _hand_out(self, crew: Crew[Chunk], arriving: int = 0) -> None:
        while self._backlog and crew.has_idle:
            in_hand = sum(len(chunk.fixtures) for chunk in crew.jobs)
            left = len(self._plan.schedule) - self._done - arriving - in_hand
            withdrawn = {bot: withdrawal.forfeit for bot, withdrawal in self._judge.withdrawn.items()}
            crew.assign(Chunk(self._backlog.take(-(-left // len(crew))), withdrawn))

    def _save(self, result: ChunkResult) -> int:
        """Returns how many of the matches were kept."""
        played, now = list(filter(self._judge.stands, result.played)), time.monotonic()
        self._done += self._store.add(played, now - self._saved_at)
        self._saved_at = now
        self._logs.add(result.output)
        for match in played:
            for seat in match.seats:
                if seat.problem:
                    number = self._plan.schedule.number(match.key)
                    self._logs.add({seat.bot: f"[delve] Match {number}: {seat.problem}\n"})
        return len(played)

    def _rewind(self, in_hand: list[Chunk]) -> None:
        self._done = self._store.matches
        self._backlog.rewind(
            self._judge.judged, {fixture.key for chunk in in_hand for fixture in chunk.fixtures}
        )

    def _report(self) -> None:
        tally = self._judge.tally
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
