"""Reads the tables `matches` and `seats`, in which versions 1 and 2 of `results.db` had a row for each."""

from __future__ import annotations

import itertools
import sqlite3
from collections.abc import Iterator
from typing import Any

from delve_runner.matches.fixtures import PlayedMatch, SeatResult
from delve_tournament.runs.blocks import BLOCK_MATCHES, Block, encode
from delve_tournament.sqlite_files import stored_version

_KEY = "round, grouping, rotation"
_SEAT_COLUMNS = "bot, rank, points, forfeit, left_at, moves, seconds, longest, withdrawn, problem, luck"


def old_blocks(db: sqlite3.Connection, rounds: range) -> Iterator[tuple[int, Block]]:
    """Yields the matches of these rounds as blocks, each after its edition."""
    notes = "notes" if stored_version(db) > 1 else "NULL"
    rows = db.execute(
        f"SELECT {_KEY}, edition, seed, decisions, actions, {notes}, {_SEAT_COLUMNS} "
        f"FROM matches JOIN seats USING ({_KEY}) WHERE round >= ? AND round < ? ORDER BY {_KEY}, seat",
        (rounds.start, rounds.stop),
    )
    matches = (_match_of(list(seats)) for _, seats in itertools.groupby(rows, lambda row: row[:3]))
    while page := list(itertools.islice(matches, BLOCK_MATCHES)):
        for edition in {edition for edition, _ in page}:
            yield from ((edition, block) for block in encode(match for own, match in page if own == edition))


def _match_of(rows: list[Any]) -> tuple[int, PlayedMatch]:
    """Returns a match's edition and the match, from a row for each of its seats."""
    key, (edition, seed, *rest) = rows[0][:3], rows[0][3:8]
    return edition, PlayedMatch(key, int.from_bytes(seed), [SeatResult(*row[8:]) for row in rows], *rest)
