"""Plays what a generation is missing, on an executor's workers."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import NamedTuple

from delve_games.errors import DelveError
from delve_runner.matches.fixtures import Chunk, ChunkResult, Key
from delve_runner.matches.lineup import Lineup
from delve_tournament.adjudicator import FAILED_FROM_THE_START
from delve_tournament.backlog import LONGEST_CHUNK_SECONDS, MAX_CHUNK, MAX_GROWTH, PROCESSES_PER_SEAT
from delve_tournament.plan import Plan
from delve_tournament.runs.logs import Logs
from delve_tournament.schedule import NEW, OLD
from delve_tournament.tuning.generations import Generation, Outcome
from delve_tournament.tuning.space import Values
from delve_tournament.tuning.store import TuningStore
from delve_tournament.workers.executor import Executor
from delve_tournament.workers.worker import Worker, WorkerLostError


class BrokenBotError(DelveError):
    """The error of a tuning whose first matches, with the default options, all ended in a fault."""


@dataclass(frozen=True)
class PlayCandidate:
    """A job that plays a chunk, with a candidate's options given to NEW."""

    options: Values
    chunk: Chunk

    async def run(self, worker: Worker) -> ChunkResult:
        await worker.runner.set_options(NEW, self.options)
        return await worker.runner.play(self.chunk)


class _Assignment(NamedTuple):
    """What a worker has been given: some matches of one candidate."""

    candidate: int
    matches: Mapping[Key, int]


def lineup_of(plan: Plan, batch: int) -> Lineup:
    return Lineup(
        configuration=plan.configuration.to_json(),
        entries=plan.entries,
        clock=plan.clock,
        start_seconds=plan.start_seconds,
        batch=batch,
        max_processes=PROCESSES_PER_SEAT * plan.configuration.seats,
        luck=plan.luck,
    )


def opponents_of(plan: Plan) -> list[int]:
    return list(range(OLD + 1, len(plan.entries))) or [OLD]


class GenerationPlayer:
    """Hands a generation's matches to workers in chunks, and stores their outcomes.

    A worker stays with a candidate while it has matches left, since the next one needs a new process.
    """

    def __init__(self, plan: Plan, store: TuningStore, executor: Executor) -> None:
        self._plan, self._store, self._executor = plan, store, executor
        self._logs = Logs(store.folder, plan.names)
        self._size = FAILED_FROM_THE_START
        self._saved_at = time.monotonic()

    def play(self, generation: Generation, report: Callable[[], object]) -> None:
        """Returns when the generation is finished. `report` is called several times a second.

        Raises:
            BrokenBotError: if the bots cannot finish a match with the default options.
        """
        missing = [
            deque(
                match for match in range(generation.length) if (candidate, match) not in generation.outcomes
            )
            for candidate in range(len(generation.candidates))
        ]
        last_of: dict[int, int] = {}
        playing: dict[Future[ChunkResult], _Assignment] = {}
        while any(missing) or playing:
            for worker in self._executor.idle:
                if any(missing):
                    if worker not in last_of or not missing[last_of[worker]]:
                        last_of[worker] = max(range(len(missing)), key=lambda at: len(missing[at]))
                    future, assignment = self._submit(generation, worker, last_of[worker], missing)
                    playing[future] = assignment
            report()
            self._executor.wait()
            for future in [future for future in playing if future.done()]:
                candidate, matches = assignment = playing.pop(future)
                if not isinstance(future.exception(), WorkerLostError):
                    self._save(generation, assignment, future.result())
                due = sorted([*matches.values(), *missing[candidate]])
                missing[candidate] = deque(at for at in due if (candidate, at) not in generation.outcomes)
        report()

    def _submit(
        self, generation: Generation, worker: int, candidate: int, missing: list[deque[int]]
    ) -> tuple[Future[ChunkResult], _Assignment]:
        fair_share = math.ceil(generation.matches / len(self._executor))
        size = min(self._size, fair_share, len(missing[candidate]))
        matches = [missing[candidate].popleft() for _ in range(size)]
        fixtures = [generation.fixture(self._plan, match) for match in matches]
        job = PlayCandidate(generation.candidates[candidate], Chunk(fixtures, {}))
        by_key = {fixture.key: match for fixture, match in zip(fixtures, matches, strict=True)}
        return self._executor.submit(job, worker), _Assignment(candidate, by_key)

    def _save(self, generation: Generation, assignment: _Assignment, result: ChunkResult) -> None:
        candidate, now = assignment.candidate, time.monotonic()
        self._logs.add(result.output)
        new = {(candidate, assignment.matches[match.key]): Outcome.of(match) for match in result.played}
        new = {place: outcome for place, outcome in new.items() if place not in generation.outcomes}
        if any(match < FAILED_FROM_THE_START for _, match in new):
            new |= self._judge_start(generation, candidate, generation.outcomes | new)
        self._store.put(generation, new, now - self._saved_at)
        self._saved_at = now
        fitting = math.ceil(len(result.played) * LONGEST_CHUNK_SECONDS / max(result.seconds, 1e-6))
        self._size = max(1, min(fitting, MAX_GROWTH * self._size, MAX_CHUNK))

    def _judge_start(
        self, generation: Generation, candidate: int, known: Mapping[tuple[int, int], Outcome]
    ) -> dict[tuple[int, int], Outcome]:
        """Returns a forfeit for each later match of a candidate that has failed all its first ones.

        They replace any that were played meanwhile, so the results do not depend on the workers.
        """
        count = min(FAILED_FROM_THE_START, generation.length)
        first = [known.get((candidate, match)) for match in range(count)]
        faults = [(each.faulty, each.problem) for each in first if each and each.faulty is not None]
        if len(faults) < count:
            return {}
        if generation.number == candidate == 0:
            bot, problem = faults[0]
            name = self._plan.names[bot if bot > OLD else NEW]
            command = "delve match --sandbox" if self._plan.sandbox else "delve bot check"
            raise BrokenBotError(
                f"With the default options, the first {count} matches all ended in a fault. "
                f"Try {name} with `{command}`. In the first: {problem}"
            )
        if any(bot != NEW for bot, _ in faults):
            return {}
        forfeit = Outcome(0.0, faulty=NEW)
        return {(candidate, match): forfeit for match in range(count, generation.length)}
