"""Played matches as the bytes that are stored. A worker encodes them, to spare the driver.

docs/formats.md gives the layout, which is part of the format of `results.db`.
"""

from __future__ import annotations

import functools
import hashlib
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from delve_games.seeds import SEED_BYTES
from delve_runner.matches.fixtures import PlayedMatch, SeatResult, unpack_actions
from delve_tournament.schedule import Keys

BLOCK_MATCHES = 512
"""The most matches in a block. To read one match is to read its whole block."""

MATCH = np.dtype(
    [
        ("round", "<i8"),
        ("grouping", "<i8"),
        ("rotation", "i1"),
        ("seed", f"V{SEED_BYTES}"),
        ("decisions", "<i4"),
        ("play", "<i8"),  # A hash of the actions.
        ("start", "<i4"),  # Where its actions begin in `replays`. Its notes follow them.
        ("actions_bytes", "<i4"),
        ("notes_bytes", "<i4"),
    ]
)
SEAT = np.dtype(
    [
        ("bot", "<i2"),
        ("rank", "i1"),
        ("points", "<f8"),
        ("forfeit", "i1"),
        ("left_at", "<i4"),
        ("moves", "<i4"),
        ("seconds", "<f8"),
        ("longest", "<f8"),
        ("withdrawn", "?"),
        ("has_problem", "?"),
        ("luck", "<f8"),  # NaN if it was not measured.
    ]
)

Records = NDArray[np.void]
"""A record for each match: the fields of MATCH, and then `seats`, with a SEAT for each."""


class Block(NamedTuple):
    """Some played matches in schedule order, as a row of the table `blocks`."""

    first_round: int
    last_round: int
    matches: int
    packed: bytes
    """The bytes of its `records`."""
    problems: str | None
    """If any seat has one, a JSON object by the match's place in the block and the seat, as in "3/0"."""
    replays: bytes

    @property
    def records(self) -> Records:
        seats = (len(self.packed) // self.matches - MATCH.itemsize) // SEAT.itemsize
        return read_records([self.packed], seats)

    def played(self, chosen: NDArray[np.bool_]) -> Iterator[PlayedMatch]:
        """Yields the matches for which `chosen` is true."""
        records, problems = self.records.compress(chosen), json.loads(self.problems or "{}")
        fields = ("seed", "decisions", "start", "actions_bytes", "notes_bytes")
        for place, key, seats, seed, decisions, start, actions, notes in zip(
            np.flatnonzero(chosen).tolist(),
            keys_of(records).tolist(),
            seat_results(records),
            *(records[name].tolist() for name in fields),
            strict=True,
        ):
            if problems:
                seats[:] = (s._replace(problem=problems.get(f"{place}/{at}")) for at, s in enumerate(seats))
            end = start + actions
            replay = self.replays[start:end], self.replays[end : end + notes] or None
            yield PlayedMatch(tuple(key), int.from_bytes(seed), seats, decisions, *replay)

    def with_problems(self) -> Iterator[PlayedMatch]:
        if self.problems:
            yield from self.played(np.count_nonzero(self.records["seats"]["has_problem"], axis=1) > 0)

    def select(self, chosen: NDArray[np.bool_]) -> list[Block]:
        """Returns a block of the matches for which `chosen` is true, or no block if there are none."""
        return [self] if chosen.all() else encode(self.played(chosen))


def encode(played: Iterable[PlayedMatch]) -> list[Block]:
    ordered = sorted(played, key=lambda match: match.key)
    return [_block(ordered[at : at + BLOCK_MATCHES]) for at in range(0, len(ordered), BLOCK_MATCHES)]


def _block(played: Sequence[PlayedMatch]) -> Block:
    count, seats = len(played), len(played[0].seats)
    records = np.zeros(count, _record(seats))
    records["round"], records["grouping"], records["rotation"] = zip(*(m.key for m in played), strict=True)
    records["seed"] = np.frombuffer(b"".join([m.seed.to_bytes(SEED_BYTES) for m in played]), MATCH["seed"])
    records["decisions"] = [m.decisions for m in played]
    records["play"] = [_play_hash(m.actions) for m in played]
    parts = [part for m in played for part in (m.actions, m.notes or b"")]
    sizes = np.array([len(part) for part in parts])
    records["start"] = (sizes.cumsum() - sizes)[::2]
    records["actions_bytes"], records["notes_bytes"] = sizes[::2], sizes[1::2]
    by_field = zip(*(seat for m in played for seat in m.seats), strict=True)
    columns: dict[str, Sequence[Any]] = dict(zip(SeatResult._fields, by_field, strict=True))
    texts = columns.pop("problem")
    columns["has_problem"] = [text is not None for text in texts]
    for name, column in columns.items():
        records["seats"][name] = np.array(column, SEAT[name]).reshape(count, seats)
    problems = {f"{at // seats}/{at % seats}": text for at, text in enumerate(texts) if text is not None}
    return Block(
        first_round=played[0].key[0],
        last_round=played[-1].key[0],
        matches=count,
        packed=records.tobytes(),
        problems=json.dumps(problems) if problems else None,
        replays=b"".join(parts),
    )


def _play_hash(actions: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(unpack_actions(actions).tobytes()).digest()[:6])


@functools.cache
def _record(seats: int) -> np.dtype[np.void]:
    return np.dtype([*MATCH.descr, ("seats", SEAT, (seats,))])


def read_records(packed: Iterable[bytes], seats: int) -> Records:
    """Returns the records of several blocks, one after another."""
    return np.frombuffer(b"".join(packed), _record(seats))


def keys_of(records: Records) -> Keys:
    return np.column_stack([records["round"], records["grouping"], records["rotation"]])


def seat_results(records: Records) -> Iterator[list[SeatResult]]:
    """Yields each match's seats, without the text of their problems."""
    seats = records["seats"].ravel()
    columns = {name: seats[name].tolist() for name in SeatResult._fields if name != "problem"}
    columns["points"] = listed_points(seats["points"])
    columns["problem"] = [None] * len(seats)
    columns["luck"] = [None if math.isnan(luck) else luck for luck in columns["luck"]]
    results = list(map(SeatResult, *(columns[name] for name in SeatResult._fields)))
    size = records["seats"].shape[1]
    return (results[at : at + size] for at in range(0, len(results), size))


def listed_points(points: NDArray[np.float64]) -> list[float]:
    """Returns the points, with each whole number as an int."""
    return [int(each) if each.is_integer() and abs(each) < 2**63 else each for each in points.tolist()]
