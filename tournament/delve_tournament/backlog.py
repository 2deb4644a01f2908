"""The matches that have yet to be handed out, cut into chunks of a second or a few.

If a worker can keep every bot's processes running, the matches go out in schedule order. Otherwise they are
taken a window at a time, and ordered so that a worker needs few bots at once and seldom starts another.
"""

from __future__ import annotations

import math
import time
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from delve_runner.matches.lineup import MAX_PROCESSES
from delve_tournament.runs.blocks import Block, keys_of, read_records
from delve_tournament.runs.store import Store
from delve_tournament.schedule import Keys, is_among

CHUNK_SECONDS = 1.0
"""Long enough to hide Ray's cost for a call, and short enough to lose little with a worker."""
ROUND_TRIP_SECONDS, LONGEST_CHUNK_SECONDS = 0.03, 6.0
"""A chunk may take this long for each of its round trips, of which more matches need hardly any more."""
FIRST_CHUNK, MAX_CHUNK, MAX_GROWTH = 4, 16_384, 8
MAX_TAPER = 8
"""The last chunks are at most this many times smaller than the rest."""
LAST_CHUNK_STRETCH = 1.25
"""A worker's last chunk may be this much larger. A small one needs as many round trips as a large one."""
PROCESSES_PER_SEAT = 8
"""A worker keeps this many bot processes running, for each seat of the game."""
WINDOW_PER_BOT, MAX_WINDOW = 1000, 100_000
"""The matches in a window. A larger one starts fewer processes, but leaves an unfinished run less even."""
_LOOK_AHEAD = 2048
"""The store is asked about at least this many matches at a time."""
_NO_KEYS: Keys = np.zeros((0, 3), np.int64)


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
        self._pace = 1.0
        """The matches a second of the last chunk."""
        self._taken: dict[int, tuple[int, float]] = {}
        """For each worker, the size of its last chunk and when it took that."""
        self._next = len(self._schedule)
        """The place in the schedule from which to look for more missing matches."""
        self._in_hand = self._missing = _NO_KEYS
        self._queues: defaultdict[int, Keys] = defaultdict(lambda: _NO_KEYS)
        """The matches that have been taken from `_missing`, by the worker that will take them."""

    def __bool__(self) -> bool:
        if not any(map(len, self._queues.values())):
            self._read_more()
        return any(map(len, self._queues.values()))

    def rewind(self, done: int, in_hand: Sequence[Keys]) -> None:
        """Starts again with the matches past the first `done` that are neither stored nor with a worker."""
        self._next, self._in_hand, self._missing = done, np.concatenate([_NO_KEYS, *in_hand]), _NO_KEYS
        self._queues.clear()

    def _take_missing(self, count: int) -> Keys:
        while len(self._missing) < count and self._next < len(self._schedule):
            due = self._schedule.keys(range(self._next, self._next + max(count, _LOOK_AHEAD)))
            self._next += len(due)
            stored = keys_of(self._store.records(range(int(due[0, 0]), int(due[-1, 0]) + 1)))
            in_hand = self._in_hand[(self._in_hand[:, 0] >= due[0, 0]) & (self._in_hand[:, 0] <= due[-1, 0])]
            missing = due[~is_among(due, np.concatenate([stored, in_hand]))]
            self._missing = np.concatenate([self._missing, missing])
        taken, self._missing = self._missing[:count], self._missing[count:]
        return taken

    def _read_more(self) -> None:
        if self._is_reordered:
            self._queues[0] = self._reordered(self._take_missing(self._window))
            self._window = min(2 * self._window, self._largest_window)
        else:
            more = self._take_missing(math.ceil(LAST_CHUNK_STRETCH * self._size) - len(self._queues[0]))
            self._queues[0] = np.concatenate([self._queues[0], more])

    def _reordered(self, keys: Keys) -> Keys:
        """The order of a block nested-loop join: blocks of bots stay, while each other bot meets them.

        A folder bot has another process for each rotation, so then the rotations are played one by one.
        """
        *staying, visiting = self._schedule.bots(keys).T
        order = [*(bots // self._block for bots in staying), visiting, *staying]
        if self._by_rotation:
            order.insert(0, keys[:, 2])
        return keys[np.lexsort(order[::-1])]

    def take(self, worker: int, left: int, workers: int) -> Keys:
        """Returns a worker's next chunk. `left` is the number of matches that have yet to be handed out."""
        self._taken.pop(worker, None)
        share = self._fair_share(left, workers)
        size = (
            self._size if share > LAST_CHUNK_STRETCH * self._size else max(share, self._size // MAX_TAPER, 1)
        )
        owner = self._fill_queue(worker, size)
        queue = self._queues[owner]
        size = self._count_fitting(queue[:size])
        keys, self._queues[owner] = queue[:size], queue[size:]
        self._taken[worker] = size, time.monotonic()
        return keys[np.lexsort(keys.T[::-1])]

    def _fair_share(self, left: int, workers: int) -> int:
        """Returns a chunk's size if all workers are to end together, given what the others have in hand."""
        now = time.monotonic()
        in_hand = sum(max(size - (now - at) * self._pace, 0) for size, at in self._taken.values())
        return math.ceil((left + in_hand) / workers)

    def _count_fitting(self, keys: Keys) -> int:
        """Returns how many of these matches, from the first, a worker has enough processes for."""
        if sum(self.processes) <= self.max_processes:
            return len(keys)
        bots, seats = self._schedule.bots(keys), self._schedule.seats
        processes = bots * seats + keys[:, 2:] % np.array(self.processes)[bots]
        first_needed = np.sort(np.unique(processes, return_index=True)[1]) // seats
        return int(first_needed[self.max_processes]) if len(first_needed) > self.max_processes else len(keys)

    def _fill_queue(self, worker: int, size: int) -> int:
        """Returns which queue is the worker's. In a window, an empty one takes half of the longest."""
        if not self._is_reordered:
            if len(self._queues[0]) < size:
                self._read_more()
            return 0
        if not len(self._queues[worker]):
            other, longest = max(self._queues.items(), key=lambda item: len(item[1]))
            self._queues[other], self._queues[worker] = np.split(longest, [len(longest) // 2])
        return worker

    def note_pace(self, played: int, seconds: float, round_trips: int) -> None:
        """Sizes the next chunks by the pace of this one."""
        wanted = min(max(CHUNK_SECONDS, round_trips * ROUND_TRIP_SECONDS), LONGEST_CHUNK_SECONDS)
        self._pace = played / max(seconds, 1e-6)
        fitting = math.ceil(self._pace * wanted)
        if played < self._schedule.matches_per_round:  # It may have had only the quickest bots.
            fitting = min(fitting, MAX_GROWTH * played)
        self._size = max(1, min(fitting, MAX_CHUNK))

    def note_cut_short(self, blocks: Sequence[Block]) -> None:
        """If a bot failed all its matches, the next window is one round, so that it is soon withdrawn."""
        seats = read_records((block.packed for block in blocks), self._schedule.seats)["seats"]
        played, failed = (
            np.bincount(seats["bot"][chosen], minlength=len(self.processes))
            for chosen in ((seats["moves"] > 0) | seats["has_problem"], seats["has_problem"])
        )
        if ((failed > 1) & (failed == played)).any():
            self._window = min(self._schedule.matches_per_round, self._largest_window)
