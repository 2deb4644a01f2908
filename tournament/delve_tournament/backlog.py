"""The matches that have yet to be handed out, cut into chunks of a second or a few."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator

from delve_tournament.fixtures import ChunkResult, Fixture, Key
from delve_tournament.lineup import MAX_RUNNING
from delve_tournament.runs.store import Store

CHUNK_SECONDS = 1.0
"""Long enough to hide Ray's cost for a call, and short enough to lose little with a worker."""
ROUND_TRIP_SECONDS, LONGEST_CHUNK_SECONDS = 0.015, 4.0
"""A chunk may take this long for each of its round trips, of which more matches need hardly any more."""
FIRST_CHUNK, MAX_CHUNK, MAX_GROWTH = 4, 16_384, 8
MAX_TAPER = 8
"""The last chunks are at most this many times smaller than the rest."""


class Backlog:
    def __init__(self, store: Store) -> None:
        self._store, self._schedule = store, store.plan().schedule
        self._fixtures: Iterator[Fixture] = iter(())
        self._next: Fixture | None = None
        self._size = FIRST_CHUNK

    def __bool__(self) -> bool:
        return self._next is not None

    def rewind(self, after: Key, in_hand: Collection[Key]) -> None:
        """Starts again with the matches past `after` that are neither stored nor with a worker."""
        self._fixtures = map(self._schedule.fixture, self._missing(after, in_hand))
        self._next = next(self._fixtures, None)

    def _missing(self, after: Key, in_hand: Collection[Key]) -> Iterator[Key]:
        stored = self._store.keys(after)
        next_stored = next(stored, None)
        for key in self._schedule.keys_after(after):
            while next_stored is not None and next_stored < key:
                next_stored = next(stored, None)
            if key != next_stored and key not in in_hand:
                yield key

    def take(self, fair_share: int) -> list[Fixture]:
        """`fair_share` is a worker's share of the backlog. It tapers the chunks, so that all end together."""
        fixtures: list[Fixture] = []
        bots: set[int] = set()
        size = min(self._size, max(fair_share, self._size // MAX_TAPER, 1))
        while self._next and len(fixtures) < size:
            bots.update(self._next.bots)
            if len(bots) > MAX_RUNNING:
                break
            fixtures.append(self._next)
            self._next = next(self._fixtures, None)
        return fixtures

    def note_pace(self, result: ChunkResult) -> None:
        played = len(result.played)
        wanted = min(max(CHUNK_SECONDS, result.round_trips * ROUND_TRIP_SECONDS), LONGEST_CHUNK_SECONDS)
        fitting = math.ceil(played * wanted / max(result.seconds, 1e-6))
        self._size = max(1, min(fitting, MAX_GROWTH * max(played, 1), MAX_CHUNK))
