"""Finished matches, held in columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from delve_games.errors import InputError

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

# The fit keeps dense player-by-player and seat-by-seat matrices.
MAX_PLAYERS = 2000
MAX_SEATS = 500

UNKNOWN = -1  # in `round` and `play`, for a match that no run played


@dataclass(frozen=True, eq=False)
class Results:
    """The results of matches, in columns with one row for each seat. A player may hold several seats.

    Raises:
        InputError: if the columns do not fit together, or there are too many players or seats.
    """

    players: tuple[str, ...]
    starts: Ints  # match m is rows starts[m] up to starts[m + 1]
    player: Ints  # for each row, an index into `players`
    rank: Ints  # for each row; lower is better, and equal ranks tie
    cluster: Ints | None = None  # for each match; matches that share a seed share an id
    seated: bool = True  # whether each match's rows are in seat order
    faults: Bools | None = None  # for each row
    skipped: int = 0  # matches that have no rows: unfinished ones, and those of `self_play`
    luck: Floats | None = None  # for each row, the part of its score that the cards and dice gave it
    round: Ints | None = None  # for each match, its round in its run
    play: Ints | None = None  # for each match; matches with the same actions share an id
    withdrawn: tuple[str, ...] = ()  # players whose matches have been left out
    sequential: bool = False  # whether a sequential test chose when to stop
    self_play: int = 0  # the skipped matches in which one player had every seat
    notes: tuple[str, ...] = ()  # sentences on how a file was read

    def __post_init__(self) -> None:
        object.__setattr__(self, "players", tuple(self.players))
        for column in ("starts", "player", "rank", "cluster", "round", "play"):
            if (values := getattr(self, column)) is not None:
                object.__setattr__(self, column, _whole_numbers(column, values))
        if self.faults is not None:
            object.__setattr__(self, "faults", np.asarray(self.faults, dtype=np.bool_))
        self._check_players()
        self._check_lengths()

    def _check_players(self) -> None:
        count = len(self.players)
        if count > MAX_PLAYERS:
            raise InputError(f"These results have {count:,} players, over the limit of {MAX_PLAYERS:,}.")
        if repeated := [name for name, times in Counter(self.players).items() if times > 1]:
            raise InputError(f"Two players are called {repeated[0]!r}. Rename one.")
        if np.any((self.player < 0) | (self.player >= count)):
            raise InputError(f"`player` must hold indices into the {count} names of `players`.")

    def _check_lengths(self) -> None:
        rows = len(self.player)
        if len(self.starts) == 0 or self.starts[0] != 0 or self.starts[-1] != rows:
            raise InputError(f"`starts` must run from 0 to the number of rows, {rows}.")
        if len(self.rank) != rows or (self.faults is not None and self.faults.shape != (rows,)):
            raise InputError(f"`rank` and `faults` must have {rows} rows, as `player` has.")
        if self.luck is not None and (self.luck.shape != (rows,) or not np.isfinite(self.luck).all()):
            raise InputError(f"`luck` must have a number for each of the {rows} rows.")
        for column in ("cluster", "round", "play"):
            if (values := getattr(self, column)) is not None and len(values) != self.matches:
                raise InputError(f"`{column}` must have one id for each of the {self.matches} matches.")
        if np.any((self.sizes < 2) | (self.sizes > MAX_SEATS)):
            raise InputError(f"Every match must have from 2 to {MAX_SEATS} seats.")

    @classmethod
    def from_matches(
        cls, matches: Iterable[Mapping[str, int]], *, cluster: Sequence[int] | None = None
    ) -> Results:
        """Builds results from one mapping of name to rank for each match, in seat order."""
        index: dict[str, int] = {}
        starts = [0]
        player: list[int] = []
        rank: list[int] = []
        for match in matches:
            player.extend(index.setdefault(name, len(index)) for name in match)
            rank.extend(match.values())
            starts.append(len(player))
        ids = None if cluster is None else np.array(cluster)
        return cls(tuple(index), np.array(starts), np.array(player), np.array(rank), ids)

    @classmethod
    def concatenate(cls, parts: Sequence[Results]) -> Results:
        """Joins results. Equal names are one player, and no two parts share a cluster."""
        if not parts:
            return cls.from_matches([])
        index: dict[str, int] = {}
        player, cluster, faults = [], [], []
        matches_before = 0
        for part in parts:
            renumber = np.array([index.setdefault(name, len(index)) for name in part.players], np.int64)
            player.append(renumber[part.player])
            ids = np.arange(part.matches) if part.cluster is None else part.cluster
            cluster.append(matches_before + np.unique(ids, return_inverse=True)[1])
            faults.append(np.zeros(len(part.player), np.bool_) if part.faults is None else part.faults)
            matches_before += part.matches
        luck = [part.luck for part in parts if part.luck is not None]

        def joined(columns: list[Ints | None]) -> Ints | None:
            if all(column is None for column in columns):
                return None
            pairs = zip(parts, columns, strict=True)
            return np.concatenate([np.full(p.matches, UNKNOWN) if c is None else c for p, c in pairs])

        return cls(
            players=tuple(index),
            starts=np.concatenate([[0], *(part.sizes for part in parts)]).cumsum(),
            player=np.concatenate(player),
            rank=np.concatenate([part.rank for part in parts]),
            cluster=np.concatenate(cluster) if any(part.cluster is not None for part in parts) else None,
            seated=all(part.seated for part in parts),
            faults=np.concatenate(faults) if any(part.faults is not None for part in parts) else None,
            skipped=sum(part.skipped for part in parts),
            luck=np.concatenate(luck) if len(luck) == len(parts) else None,
            round=joined([part.round for part in parts]),
            play=joined([part.play for part in parts]),
            withdrawn=tuple(sorted({name for part in parts for name in part.withdrawn})),
            sequential=any(part.sequential for part in parts),
            self_play=sum(part.self_play for part in parts),
            notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        )

    def head(self, matches: int) -> Results:
        """Returns the first `matches` matches, or all if there are fewer. `players` stays as it is."""
        if matches < 0:
            raise InputError(f"Cannot take the first {matches} matches. Ask for 0 or more.")
        return self.select(np.arange(self.matches) < matches)

    def select(self, kept: Bools) -> Results:
        """Returns the matches at which `kept` is true. `players` stays as it is."""
        rows = np.repeat(kept, self.sizes)
        return replace(
            self,
            starts=np.append(0, self.sizes[kept].cumsum()),
            player=self.player[rows],
            rank=self.rank[rows],
            cluster=None if self.cluster is None else self.cluster[kept],
            faults=None if self.faults is None else self.faults[rows],
            luck=None if self.luck is None else self.luck[rows],
            round=None if self.round is None else self.round[kept],
            play=None if self.play is None else self.play[kept],
        )

    def withdraw(self, names: Collection[str]) -> Results:
        """Returns the matches in which none of these players sat."""
        if not names:
            return self
        is_out = np.array([name in names for name in self.players], np.bool_)
        kept = np.bincount(self.match, is_out[self.player], self.matches) == 0
        return replace(self.select(kept), withdrawn=tuple(sorted({*self.withdrawn, *names})))

    def kinds(self, column: Ints) -> Ints:
        """Returns an id for each match. Two share one if their rows have the same values in `column`."""
        kinds = np.zeros(self.matches, np.int64)
        for rows in rows_by_size(self.starts):
            lines = column[rows] - column.min()
            kinds[self.sizes == rows.shape[1]] = kinds.max() + 1 + distinct_lines(lines)[1]
        return kinds

    @property
    def matches(self) -> int:
        return len(self.starts) - 1

    @property
    def sizes(self) -> Ints:
        """The number of seats in each match."""
        return np.diff(self.starts)

    @property
    def match(self) -> Ints:
        """The match of each row."""
        return np.repeat(np.arange(self.matches), self.sizes)

    @property
    def seat(self) -> Ints:
        """The position of each row in its match, from 0."""
        return np.arange(len(self.player)) - np.repeat(self.starts[:-1], self.sizes)

    def opponents(self) -> Iterator[tuple[Ints, Ints]]:
        """Yields every pair of rows that share a match once, as arrays of (earlier rows, later rows)."""
        for rows in rows_by_size(self.starts):
            for distance in range(1, rows.shape[1]):
                yield rows[:, :-distance].ravel(), rows[:, distance:].ravel()


def rows_by_size(starts: Ints) -> Iterator[Ints]:
    """Yields, for each number of seats from 2 up, a matrix with the rows of one such match on each line."""
    sizes = np.diff(starts)
    for size in np.flatnonzero(np.bincount(sizes)):
        if size >= 2:
            yield starts[:-1][sizes == size, None] + np.arange(size)


def distinct_lines(matrix: Ints) -> tuple[Ints, Ints]:
    """Returns an example of each distinct line, and each line's kind. `np.unique(axis=0)` is far slower."""
    base = int(matrix.max(initial=0)) + 1
    key = np.zeros(len(matrix), np.int64)
    for column in matrix.T:
        if (int(key.max(initial=0)) + 1) * base >= 1 << 63:
            key = np.unique(key, return_inverse=True)[1]
        key = key * base + column
    kinds, kind = np.unique(key, return_inverse=True)
    example = np.empty(len(kinds), np.int64)
    example[kind] = np.arange(len(kind))
    return example, kind


def _whole_numbers(column: str, values: ArrayLike) -> Ints:
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise InputError(f"`{column}` must be a flat array of integers.")
    return array.astype(np.int64, copy=False)
