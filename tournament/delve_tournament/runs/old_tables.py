"""Reads the tables `matches` and `seats`, in which versions 1 and 2 of `results.db` had a row for each."""

from __future__ import annotations

import itertools
import sqlite3
from collections.abc import Iterator

from delve_runner.matches.fixtures import PlayedMatch, SeatResult
from delve_tournament.runs.blocks import BLOCK_MATCHES, Block, encode
from delve_tournament.sqlite_files import stored_version

_KEY = "round, grouping, rotation"
_SEAT_COLUMNS = "bot, rank, points, forfeit, left_at, moves, seconds, longest, withdrawn, problem, luck"


def old_blocks(db: sqlite3.Connection, rounds: range) -> Iterator[tuple[int, Block]]:
    """Yields the matches of these rounds as blocks, each after its edition."""
    notes = "notes" if stored_version(db) > 1 else "NULL"
    chosen, bounds = f"WHERE round >= ? AND round < ? ORDER BY {_KEY}", (rounds.start, rounds.stop)
    rows = db.execute(f"SELECT edition, seed, decisions, actions, {notes} FROM matches {chosen}", bounds)
    seat_rows = db.execute(f"SELECT {_KEY}, {_SEAT_COLUMNS} FROM seats {chosen}, seat", bounds)
    matches = (
        (edition, PlayedMatch(key, int.from_bytes(seed), [SeatResult(*row[3:]) for row in seats], *rest))
        for (edition, seed, *rest), (key, seats) in zip(
            rows, itertools.groupby(seat_rows, lambda row: row[:3]), strict=False
        )
    )
    while page := list(itertools.islice(matches, BLOCK_MATCHES)):
        for edition in {edition for edition, _ in page}:
            yield from ((edition, block) for block in encode(match for own, match in page if own == edition))
