"""Finds the number of workers at which a tournament's driver becomes the limit.

The driver, its executor, the store and the adjudicator are real, and each chunk and its results cross
Ray. Only the play is simulated: a worker waits for as long as a real one takes, and returns copies of real
matches. All the workers share one Ray actor, which uses this machine's CPU too.
"""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import tempfile
import time
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from delve_runner.matches.fixtures import BEFORE_ALL
from delve_runner.matches.lineup import Lineup
from delve_tournament import run_tournament
from delve_tournament.chunk_jobs import EncodedChunk, PlayChunk
from delve_tournament.comparison import Comparison
from delve_tournament.driver import Driver, Progress
from delve_tournament.plan import Plan
from delve_tournament.runs.blocks import BLOCK_MATCHES, Block, encode
from delve_tournament.runs.folder import write_files
from delve_tournament.runs.results import read_results
from delve_tournament.runs.store import Store
from delve_tournament.runs.summary import summarise
from delve_tournament.schedule import Keys
from delve_tournament.spec import MAX_ROUNDS, TournamentSpec
from delve_tournament.workers.executor import Executor
from delve_tournament.workers.ray_runtime import ray_session
from delve_tournament.workers.worker import Job, R_co, WorkerHandle

WARM_UP_SECONDS = 6.0
"""The chunks have grown to their full size by then."""
ROUND_TRIPS_A_SECOND = 2000
"""About what a real worker of random bots makes. The driver sizes its chunks by this too."""
KEEPS_UP = 0.9
"""The driver is the limit once the workers play for less than this share of the time."""


class RealWorker(NamedTuple):
    """What one real worker did in a tournament of two random bots."""

    plan: Plan
    rate: float
    """Its matches a second."""
    block: Block


class Load(NamedTuple):
    """What the driver did with some simulated workers."""

    busy: float
    """The share of the time that the workers spent playing. For the rest, they waited for the driver."""
    cpu_rate: float
    """The matches that the driver stored in each second of its process's CPU time, with Ray's threads."""


def measure_real_worker(rounds: int) -> RealWorker:
    """Two workers play at once, so that on two cores each has one, as it would on a cluster."""
    with tempfile.TemporaryDirectory() as folder:
        run = run_tournament(["random", "random"], rounds=rounds, workers=2, batch=1024, seed=1, out=folder)
        with Store.read(run.folder) as store:
            block = encode(store.played(itertools.islice(store.keys(BEFORE_ALL), BLOCK_MATCHES)))[0]
            return RealWorker(store.plan(), run.matches / run.seconds / 2, block)


class SimulatedWorkers:
    """The actor that answers for every worker."""

    def __init__(self, rate: float, block: Block) -> None:
        self._rate, self._block = rate, block
        self._plays: list[tuple[float, float]] = []

    async def run(self, job: object) -> EncodedChunk | Mapping[int, str]:
        if not isinstance(job, PlayChunk):
            return {}
        began, keys, size = time.monotonic(), job.keys, self._block.matches
        blocks = [self._copy(keys[at : at + size]) for at in range(0, len(keys), size)]
        seconds = len(keys) / self._rate
        self._plays.append((began, began + seconds))
        await asyncio.sleep(began + seconds - time.monotonic())
        return EncodedChunk(blocks, {}, seconds, round(ROUND_TRIPS_A_SECOND * seconds))

    async def seconds_played(self, start: float, end: float) -> float:
        """Returns the workers' total time in play between two readings of the monotonic clock."""
        return sum(max(0.0, min(ended, end) - max(began, start)) for began, ended in self._plays)

    def _copy(self, keys: Keys) -> Block:
        records = self._block.records.take(range(len(keys)))
        records["round"], records["grouping"], records["rotation"] = keys.T
        end = records[-1]["start"] + records[-1]["actions_bytes"]
        replays = bytes(memoryview(self._block.replays)[:end])  # Pickle would send one shared object once.
        return Block(int(keys[0, 0]), int(keys[-1, 0]), len(keys), records.tobytes(), None, replays)


class _Handle(WorkerHandle):
    """A handle on one of the actor's workers."""

    def __init__(self, actor: Any) -> None:
        self._actor = actor

    def open(self, lineup: Lineup | None) -> Future[None]:
        opened: Future[None] = self._actor.run.remote(None).future()
        return opened

    def run(self, job: Job[R_co]) -> Future[R_co]:
        result: Future[R_co] = self._actor.run.remote(job).future()
        return result

    def halt(self) -> None:
        """A simulated chunk ends within a few seconds by itself."""

    def kill(self) -> None:
        """The actor outlives the run."""


class _Stopwatch(Progress):
    """Times a driver's play after the warm-up, and then stops it."""

    def __init__(self, seconds: float) -> None:
        self.driver: Driver
        self.marks: list[tuple[int, float, float]] = []
        self._seconds, self._began = seconds, 0.0

    def playing(self, done: int, total: int, comparison: Comparison | None) -> None:
        self._began = self._began or time.monotonic()
        elapsed = time.monotonic() - self._began
        if elapsed > WARM_UP_SECONDS and not self.driver.is_interrupted:
            self.marks.append((done, time.monotonic(), time.process_time()))
            self.driver.is_interrupted = elapsed > WARM_UP_SECONDS + self._seconds


def drive(store: Store, actor: Any, workers: int, seconds: float) -> Load:
    """Runs a driver, and times the workers' play. Stored matches come in waves, so they are a poor guide."""

    class SimulatedDriver(Driver):
        def _open_executor(self) -> contextlib.AbstractContextManager[Executor]:
            return contextlib.closing(Executor(lambda: _Handle(actor), workers, None, print))

    watch = _Stopwatch(seconds)
    watch.driver = SimulatedDriver(store, TournamentSpec.gather(None, {}), watch)
    watch.driver.run()
    (stored_before, start, cpu_before), (stored, end, cpu) = watch.marks[0], watch.marks[-1]
    played = actor.seconds_played.remote(start, end).future().result()
    return Load(played / (workers * (end - start)), (stored - stored_before) / (cpu - cpu_before))


def find_limit(counts: list[int], seconds: float, rounds: int = 30_000) -> None:
    with ray_session(cpus=2):
        real = measure_real_worker(rounds)
        print(f"A real worker plays {real.rate:,.0f} matches of random bots a second")
        import ray

        actor_class: Any = ray.remote(SimulatedWorkers)
        actor = actor_class.options(max_concurrency=max(counts)).remote(real.rate, real.block)
        for workers in counts:
            with tempfile.TemporaryDirectory() as folder, Store(Path(folder), writable=True) as store:
                store.save_plan(replace(real.plan, rounds=MAX_ROUNDS))
                load = drive(store, actor, workers, seconds)
                print(
                    f"{workers} simulated workers play for {load.busy:.0%} of the time, which is the work of "
                    f"{load.busy * workers:.0f}, or {load.busy * workers * real.rate:,.0f} matches a second. "
                    f"The driver stores {load.cpu_rate:,.0f} in a second of its CPU time",
                    flush=True,
                )
                if load.busy < KEEPS_UP:
                    print(f"  The driver is the limit: they play for less than {KEEPS_UP:.0%} of the time")
                if workers == counts[0]:
                    _time_the_end(store)


def _time_the_end(store: Store) -> None:
    began = time.perf_counter()
    write_files(store)
    written = time.perf_counter()
    summarise(store, read_results(store))
    csv, ratings = (1e6 * part / store.matches for part in (written - began, time.perf_counter() - written))
    print(f"  After play, a million matches take {csv:.1f} s for results.csv, and {ratings:.1f} s to rate")
