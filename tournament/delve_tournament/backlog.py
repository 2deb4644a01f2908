"""The matches that have yet to be handed out, cut into chunks of a second or a few.

If a worker can keep every bot's processes running, the matches go out in schedule order. Otherwise they are
taken a window at a time, and ordered so that a worker needs few bots at once and seldom starts another.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator

from delve_runner.matches.fixtures import ChunkResult, Fixture, Key
from delve_runner.matches.lineup import MAX_PROCESSES
from delve_tournament.runs.store import Store

CHUNK_SECONDS = 1.0
"""Long enough to hide Ray's cost for a call, and short enough to lose little with a worker."""
ROUND_TRIP_SECONDS, LONGEST_CHUNK_SECONDS = 0.015, 4.0
"""A chunk may take this long for each of its round trips, of which more matches need hardly any more."""
FIRST_CHUNK, MAX_CHUNK, MAX_GROWTH = 4, 16_384, 8
MAX_TAPER = 8
"""The last chunks are at most this many times smaller than the rest."""
PROCESSES_PER_SEAT = 8
"""A worker keeps this many bot processes running, for each seat of the game."""
WINDOW_PER_BOT, MAX_WINDOW = 1000, 100_000
"""The matches in a window. A larger one starts fewer processes, but leaves an unfinished run less even."""


class Backlog:
    """The queue of a run's missing matches, from which each worker takes its next chunk."""

    def __init__(self, store: Store) -> None:
        plan = store.plan()
        self._store, self._schedule = store, plan.schedule
        seats = self._schedule.seats
        on_one_seed = 1 if plan.secret is not None else seats
        self.processes = [1 if entry.built_in else on_one_seed for entry in plan.entries]
        """How many processes each bot needs to play a seed in every rotation."""
        self.max_processes = MAX_PROCESSES if plan.test else PROCESSES_PER_SEAT * seats
        """For each worker. A comparison has more, since it must play in schedule order to stop promptly."""
        self._is_reordered = not plan.test and sum(self.processes) > self.max_processes
        self._by_rotation = max(self.processes) > 1
        self._block = (self.max_processes - 2) // (seats - 1)
        self._largest_window = self._window = min(WINDOW_PER_BOT * len(plan.entries), MAX_WINDOW)
        self._size = FIRST_CHUNK
        self._missing: Iterator[Fixture] = iter(())
        self._queues: defaultdict[int, deque[Fixture]] = defaultdict(deque)
        """The matches that have been read from `_missing`, by the worker that will take them."""

    def __bool__(self) -> bool:
        if not any(self._queues.values()):
            self._read_more()
        return any(self._queues.values())

    def rewind(self, after: Key, in_hand: Collection[Key]) -> None:
        """Starts again with the matches past `after` that are neither stored nor with a worker."""
        self._missing = map(self._schedule.fixture, self._missing_keys(after, in_hand))
        self._queues.clear()

    def _missing_keys(self, after: Key, in_hand: Collection[Key]) -> Iterator[Key]:
        stored = self._store.keys(after)
        next_stored = next(stored, None)
        for key in self._schedule.keys_after(after):
            while next_stored is not None and next_stored < key:
                next_stored = next(stored, None)
            if key != next_stored and key not in in_hand:
                yield key

    def _read_more(self) -> None:
        if self._is_reordered:
            self._queues[0].extend(sorted(itertools.islice(self._missing, self._window), key=self._order))
            self._window = min(2 * self._window, self._largest_window)
        else:
            self._queues[0].extend(itertools.islice(self._missing, self._size - len(self._queues[0])))

    def _order(self, fixture: Fixture) -> tuple[object, ...]:
        """The order of a block nested-loop join: blocks of bots stay, while each other bot meets them.

        A folder bot has another process for each rotation, so then the rotations are played one by one.
        """
        *staying, visiting = sorted(fixture.bots)
        blocks = [bot // self._block for bot in staying]
        return fixture.key[2] if self._by_rotation else 0, blocks, visiting, staying

    def take(self, worker: int, fair_share: int) -> list[Fixture]:
        """Returns a worker's next chunk. Its `fair_share` of what is left makes the last ones smaller."""
        size = min(self._size, max(fair_share, self._size // MAX_TAPER, 1))
        queue = self._queue_of(worker, size)
        fixtures: list[Fixture] = []
        processes: set[tuple[int, int]] = set()
        while queue and len(fixtures) < size:
            (_, _, rotation), _, bots = queue[0]
            processes.update((bot, rotation % self.processes[bot]) for bot in bots)
            if len(processes) > self.max_processes:
                break
            fixtures.append(queue.popleft())
        return sorted(fixtures)

    def _queue_of(self, worker: int, size: int) -> deque[Fixture]:
        """In a window, a worker that has run out takes the later half of the longest queue."""
        if not self._is_reordered:
            if len(self._queues[0]) < size:
                self._read_more()
            return self._queues[0]
        if not (own := self._queues[worker]):
            longest = max(self._queues.values(), key=len)
            own.extendleft([longest.pop() for _ in range(math.ceil(len(longest) / 2))])
        return own

    def note_pace(self, result: ChunkResult) -> None:
        """Sizes the next chunks by the pace of this one."""
        played = len(result.played)
        wanted = min(max(CHUNK_SECONDS, result.round_trips * ROUND_TRIP_SECONDS), LONGEST_CHUNK_SECONDS)
        fitting = math.ceil(played * wanted / max(result.seconds, 1e-6))
        self._size = max(1, min(fitting, MAX_GROWTH * max(played, 1), MAX_CHUNK))

    def note_cut_short(self, result: ChunkResult) -> None:
        """If a bot failed all its matches, the next window is one round, so that it is soon withdrawn."""
        seats = [seat for match in result.played for seat in match.seats if seat.moves or seat.problem]
        played, failed = Counter(s.bot for s in seats), Counter(s.bot for s in seats if s.problem)
        if any(count > 1 and count == played[bot] for bot, count in failed.items()):
            self._window = min(self._schedule.matches_per_round, self._largest_window)
